//! What an entry point uses.

use std::sync::OnceLock;

use spv2ir::passes::analysis::{Slots, Usage};

use crate::handles::*;
use crate::module::View;
use crate::numbers::*;
use crate::pointers::*;
use crate::status::*;

/// The locations from `start` up to, but without, `end`.
#[repr(C)]
pub struct spv2ir_locations {
    start: u32,
    end: u32,
}

/// A set of locations and built-ins. Both arrays are sorted.
#[repr(C)]
pub struct spv2ir_slots {
    runs: *const spv2ir_locations,
    run_count: usize,
    builtins: *const spv2ir_built_in,
    builtin_count: usize,
}

/// What the code of an entry point uses. Where the analysis cannot tell, it reports too much.
#[repr(C)]
pub struct spv2ir_usage_info {
    /// The bytes of workgroup memory, without what a kernel's arguments bring.
    shared_size: u64,
    /// The bytes that one invocation needs for its private variables and its deepest calls.
    scratch_size: u64,
    /// Each comes after all that it calls, so the entry point's own is last.
    functions: *const spv2ir_function,
    function_count: usize,
    /// The variables that it names, and how it uses each. A `descriptor` op names those of its binding.
    variables: *const spv2ir_value,
    uses: *const spv2ir_uses,
    variable_count: usize,
    inputs_read: spv2ir_slots,
    outputs_written: spv2ir_slots,
    outputs_read: spv2ir_slots,
}

/// A [`Usage`], with the arrays that C reads.
pub struct Used {
    usage: Usage,
    functions: Vec<spv2ir_function>,
    variables: Vec<spv2ir_value>,
    uses: Vec<spv2ir_uses>,
    slots: [(Vec<spv2ir_locations>, Vec<spv2ir_built_in>); 3],
}

impl Used {
    fn new(View { module, stamp, .. }: &View, usage: Usage) -> Self {
        let convert = |slots: &Slots| {
            let runs = slots
                .locations()
                .iter()
                .map(|it| spv2ir_locations { start: it.start, end: it.end });
            (runs.collect(), slots.builtins().iter().map(|it| it.number()).collect())
        };
        Self {
            functions: stamp.give_all(usage.functions().iter().copied()),
            variables: stamp
                .give_all(usage.variables().iter().map(|it| module.variable(it.0).pointer())),
            uses: usage.variables().iter().map(|it| it.1.number()).collect(),
            slots: [usage.inputs_read(), usage.outputs_written(), usage.outputs_read()]
                .map(convert),
            usage,
        }
    }
}

impl View {
    fn used(&self, entry_point: usize) -> Result<&Used> {
        let entries = &self.module.entry_points;
        let all =
            self.facts.usage.get_or_init(|| entries.iter().map(|_| OnceLock::new()).collect());
        let analyse = || Used::new(self, Usage::of(&self.module, &entries[entry_point]));
        Ok(nth(all, entry_point)?.get_or_init(analyse))
    }
}

/// Gives what an entry point uses.
///
/// Ownership: the module lends the arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_usage_get(
    module: spv2ir_module,
    entry_point: usize,
    info: *mut spv2ir_usage_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let used = view.used(entry_point)?;
        let [inputs_read, outputs_written, outputs_read] =
            used.slots.each_ref().map(|(runs, builtins)| spv2ir_slots {
                runs: runs.as_ptr(),
                run_count: runs.len(),
                builtins: builtins.as_ptr(),
                builtin_count: builtins.len(),
            });
        Ok(spv2ir_usage_info {
            shared_size: used.usage.memory().shared_size(),
            scratch_size: used.usage.memory().scratch_size(),
            functions: used.functions.as_ptr(),
            function_count: used.functions.len(),
            variables: used.variables.as_ptr(),
            uses: used.uses.as_ptr(),
            variable_count: used.variables.len(),
            inputs_read,
            outputs_written,
            outputs_read,
        })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// Gives where a variable or a `local` lies in an entry point's workgroup memory or scratch memory, or
/// `SPV2IR_ERROR_INDEX` if it is in neither.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_usage_offset(
    module: spv2ir_module,
    entry_point: usize,
    pointer: spv2ir_value,
    offset: *mut u64,
) -> spv2ir_status {
    let find = |view: &View| {
        let pointer = view.take(pointer)?;
        view.used(entry_point)?.usage.memory().offset(pointer).ok_or(SPV2IR_ERROR_INDEX)
    };
    unsafe { answer(offset, || module.view(find)) }
}
