//! A function as basic blocks with phis.

use spv2ir::ir::{InstRef, Value};
use spv2ir::passes::analysis::{self, BlockRef, Move, Terminator, order_copies};

use crate::handles::*;
use crate::module::View;
use crate::pointers::*;
use crate::status::*;

/// How a block ends.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum spv2ir_terminator {
    /// It has no successor. `source` is a `return`, an `unreachable`, or an op that ends the invocation.
    SPV2IR_TERMINATOR_END = 0,
    /// It goes to `next`.
    SPV2IR_TERMINATOR_JUMP = 1,
    /// It goes to the block of its one case if the bool `selector` holds, and otherwise to `next`.
    SPV2IR_TERMINATOR_BRANCH = 2,
    /// It goes to the block of the case that equals the integer `selector`, and otherwise to `next`.
    SPV2IR_TERMINATOR_SWITCH = 3,
}

/// Where a block goes when its selector has a value.
#[repr(C)]
pub struct spv2ir_case {
    /// It is zero-extended.
    value: u64,
    block: usize,
}

/// A copy between values. A null handle stands for a spare register, which breaks cycles.
#[repr(C)]
pub struct spv2ir_copy {
    to: spv2ir_value,
    from: spv2ir_value,
}

/// A basic block. Blocks are numbered from 0, the entry. Every block is reachable, no edge is critical,
/// and only a loop's back edge leads to an earlier block. An `escape` is a plain copy.
#[repr(C)]
pub struct spv2ir_block_info {
    /// None is a construct or a terminator.
    insts: *const spv2ir_inst,
    inst_count: usize,
    /// The values that it receives, all at once.
    phis: *const spv2ir_value,
    phi_count: usize,
    /// Phi `i` takes `phi_sources[i * predecessor_count + j]` from `predecessors[j]`.
    phi_sources: *const spv2ir_value,
    predecessors: *const usize,
    predecessor_count: usize,
    successors: *const usize,
    successor_count: usize,
    /// What gives the phis of its successors their values, in an order that is safe, just before it ends.
    copies: *const spv2ir_copy,
    copy_count: usize,
    cases: *const spv2ir_case,
    case_count: usize,
    /// Where it goes when no case holds.
    next: usize,
    selector: spv2ir_value,
    /// The construct or terminator that it ends with. It is null if the block only splits an edge.
    source: spv2ir_inst,
    /// The `loop` whose first block it is, or null.
    heads: spv2ir_inst,
    /// The last other block on every path to it. The entry has `SIZE_MAX`.
    immediate_dominator: usize,
    /// The first block of the innermost loop around it, or `SIZE_MAX`.
    loop_header: usize,
    loop_depth: u32,
    terminator: spv2ir_terminator,
}

/// A block that does not borrow its module, in the arrays that C reads.
pub struct Block {
    insts: Vec<spv2ir_inst>,
    phis: Vec<spv2ir_value>,
    phi_sources: Vec<spv2ir_value>,
    predecessors: Vec<usize>,
    successors: Vec<usize>,
    copies: Vec<spv2ir_copy>,
    cases: Vec<spv2ir_case>,
    next: usize,
    selector: spv2ir_value,
    source: spv2ir_inst,
    heads: spv2ir_inst,
    immediate_dominator: usize,
    loop_header: usize,
    loop_depth: u32,
    terminator: spv2ir_terminator,
}

/// A step's destination and source, with none for the spare.
fn ends<L>(step: Move<L>) -> (Option<L>, Option<L>) {
    match step {
        Move::Copy { to, from } => (Some(to), Some(from)),
        Move::Save(from) => (None, Some(from)),
        Move::Restore(to) => (Some(to), None),
    }
}

impl Block {
    fn new(block: BlockRef<'_, '_>, stamp: Stamp) -> Self {
        use spv2ir_terminator::*;
        let (terminator, selector, cases, next): (_, Option<Value>, _, _) = match block.terminator()
        {
            Terminator::End(_) => (SPV2IR_TERMINATOR_END, None, Vec::new(), None),
            Terminator::Jump(next) => (SPV2IR_TERMINATOR_JUMP, None, Vec::new(), Some(next)),
            Terminator::Branch { condition, then, otherwise } => {
                (SPV2IR_TERMINATOR_BRANCH, Some(condition), vec![(1, then)], Some(otherwise))
            }
            Terminator::Switch { selector, cases, default } => {
                (SPV2IR_TERMINATOR_SWITCH, Some(selector), cases, Some(default))
            }
        };
        let number = |block: Option<analysis::Block>| block.map_or(usize::MAX, |it| it.index());
        let copy = |(to, from)| spv2ir_copy { to: stamp.give(to), from: stamp.give(from) };
        Self {
            insts: stamp.give_all(block.insts().iter().map(|it| it.id())),
            phis: stamp.give_all(block.phis().map(|it| it.result())),
            phi_sources: stamp.give_all(block.phis().flat_map(|it| it.incoming()).map(|it| it.1)),
            predecessors: block.predecessors().map(|it| it.index()).collect(),
            successors: block.successors().iter().map(|it| it.index()).collect(),
            copies: block.copies().into_iter().map(ends).map(copy).collect(),
            cases: cases
                .into_iter()
                .map(|(value, to)| spv2ir_case { value, block: to.index() })
                .collect(),
            next: number(next),
            selector: stamp.give(selector),
            source: stamp.give(block.source().map(InstRef::id)),
            heads: stamp.give(block.heads().map(InstRef::id)),
            immediate_dominator: number(block.immediate_dominator()),
            loop_header: number(block.loop_header()),
            loop_depth: block.loop_depth(),
            terminator,
        }
    }

    fn lend(&self) -> spv2ir_block_info {
        spv2ir_block_info {
            insts: self.insts.as_ptr(),
            inst_count: self.insts.len(),
            phis: self.phis.as_ptr(),
            phi_count: self.phis.len(),
            phi_sources: self.phi_sources.as_ptr(),
            predecessors: self.predecessors.as_ptr(),
            predecessor_count: self.predecessors.len(),
            successors: self.successors.as_ptr(),
            successor_count: self.successors.len(),
            copies: self.copies.as_ptr(),
            copy_count: self.copies.len(),
            cases: self.cases.as_ptr(),
            case_count: self.cases.len(),
            next: self.next,
            selector: self.selector,
            source: self.source,
            heads: self.heads,
            immediate_dominator: self.immediate_dominator,
            loop_header: self.loop_header,
            loop_depth: self.loop_depth,
            terminator: self.terminator,
        }
    }
}

impl View {
    fn blocks(&self, function: spv2ir_function) -> Result<&[Block]> {
        let facts = self.function(function)?;
        let convert =
            |cfg: analysis::Cfg<'_>| cfg.blocks().map(|it| Block::new(it, self.stamp)).collect();
        Ok(facts.blocks.get_or_init(|| self.cfg(facts).map(convert).unwrap_or_default()))
    }
}

/// Gives the number of a function's basic blocks. An imported function has none.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_function_block_count(
    module: spv2ir_module,
    function: spv2ir_function,
    count: *mut usize,
) -> spv2ir_status {
    unsafe { answer(count, || module.view(|view| Ok(view.blocks(function)?.len()))) }
}

/// Gives a basic block of a function.
///
/// Ownership: the module lends the handles and the arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_function_block(
    module: spv2ir_module,
    function: spv2ir_function,
    block: usize,
    info: *mut spv2ir_block_info,
    info_size: usize,
) -> spv2ir_status {
    unsafe {
        answer_sized(info, info_size, || {
            module.view(|view| Ok(nth(view.blocks(function)?, block)?.lend()))
        })
    }
}

/// A copy between a driver's registers. `SPV2IR_NONE` stands for a spare one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct spv2ir_move {
    to: u32,
    from: u32,
}

/// Orders copies that happen all at once, so that none overwrites what a later one reads. It is for
/// phis after registers have been allocated. No destination may be given twice. `steps` has room for
/// `count + count / 2`, and may be `copies`.
///
/// Ownership: both arrays are the caller's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_order_copies(
    copies: *const spv2ir_move,
    count: usize,
    steps: *mut spv2ir_move,
    step_count: *mut usize,
) -> spv2ir_status {
    let order = || {
        let ordered =
            order_copies(unsafe { slice(copies, count) }?.iter().map(|it| (it.to, it.from)));
        if ordered.len() > count + count / 2 {
            return Err(SPV2IR_ERROR_ARGUMENT);
        }
        if steps.is_null() && count > 0 {
            return Err(SPV2IR_ERROR_NULL);
        }
        for (place, (to, from)) in ordered.iter().copied().map(ends).enumerate() {
            let [to, from] = [to, from].map(|it| it.unwrap_or(SPV2IR_NONE));
            unsafe { steps.add(place).write_unaligned(spv2ir_move { to, from }) };
        }
        Ok(ordered.len())
    };
    unsafe { answer(step_count, order) }
}
