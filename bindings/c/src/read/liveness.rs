//! Where values are live. Constants and pointers to variables are never counted.

use spv2ir::passes::analysis::{Cfg, LiveRanges, Liveness};

use crate::handles::*;
use crate::module::View;
use crate::pointers::*;
use crate::status::*;

/// The values that are live at the start of a block, and those at its end.
pub type LiveSets = [Vec<spv2ir_value>; 2];

/// The values that are live before a block's phis and after its terminator, each sorted by `id`.
#[repr(C)]
pub struct spv2ir_liveness_info {
    live_in: *const spv2ir_value,
    live_in_count: usize,
    live_out: *const spv2ir_value,
    live_out_count: usize,
}

fn live_sets(cfg: &Cfg<'_>, stamp: Stamp) -> Vec<LiveSets> {
    let liveness = Liveness::of(cfg);
    let sets = cfg.blocks().map(|it| [liveness.live_in(it.id()), liveness.live_out(it.id())]);
    sets.map(|both| both.map(|set| stamp.give_all(set.iter().copied()))).collect()
}

/// Gives the exact live values of a block. The first call for a function costs the total size of all
/// its sets, and `spv2ir_value_live_range` is cheaper.
///
/// Ownership: the module lends the arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_function_liveness(
    module: spv2ir_module,
    function: spv2ir_function,
    block: usize,
    info: *mut spv2ir_liveness_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let facts = view.function(function)?;
        let analyse = || view.cfg(facts).map(|it| live_sets(&it, view.stamp)).unwrap_or_default();
        let [live_in, live_out] = nth(facts.live_sets.get_or_init(analyse), block)?;
        Ok(spv2ir_liveness_info {
            live_in: live_in.as_ptr(),
            live_in_count: live_in.len(),
            live_out: live_out.as_ptr(),
            live_out_count: live_out.len(),
        })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// The blocks from a value's definition to the last in which it may be live.
#[repr(C)]
pub struct spv2ir_live_range {
    first: usize,
    last: usize,
}

/// Gives what a linear-scan allocator needs, or `SPV2IR_ERROR_INDEX` for a value that the function's
/// blocks do not define.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_value_live_range(
    module: spv2ir_module,
    function: spv2ir_function,
    value: spv2ir_value,
    range: *mut spv2ir_live_range,
) -> spv2ir_status {
    let find = |view: &View| {
        let (facts, value) = (view.function(function)?, view.take(value)?);
        let ranges = facts.live_ranges.get_or_init(|| view.cfg(facts).as_ref().map(LiveRanges::of));
        let range = ranges.as_ref().and_then(|it| it.range(value)).ok_or(SPV2IR_ERROR_INDEX)?;
        Ok(spv2ir_live_range { first: range.start().index(), last: range.end().index() })
    };
    unsafe { answer(range, || module.view(find)) }
}
