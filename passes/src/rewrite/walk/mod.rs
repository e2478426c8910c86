//! The parts of a forward walk, for a pass that must be quick or must follow control flow.
//!
//! Code is a series of straight runs, each of which ends in a branch: the head of a construct, or
//! a terminator. Following runs is cheaper than a [`Walk`](spv2ir_ir::Walk), but needs
//! complete regions.
//!
//! ```
//! # use spv2ir_ir::{Module, Region};
//! # use spv2ir_passes::rewrite::walk::{Arrivals, for_each_inst, is_branch};
//! /// The edges that lead to each region and to the end of each construct.
//! fn predecessors(module: &Module, body: Region) -> Arrivals {
//!     let mut arrivals = Arrivals::default();
//!     for_each_inst(module, body, |inst| if is_branch(inst.op()) { arrivals.add(module, inst, ()) });
//!     arrivals
//! }
//! ```

mod arrivals;
mod visibility;

use spv2ir_ir::{Destination, Inst, InstRef, Module, Op, Properties, Region};

pub use arrivals::{Arrival, Arrivals};
pub use visibility::Visibility;

/// Whether an op ends a straight run.
#[inline(always)]
pub fn is_branch(op: Op) -> bool {
    op.info().properties.intersects(Properties::CONSTRUCT | Properties::TERMINATOR)
}

/// The place that follows a branch in the text, unless its function ends there.
#[inline]
pub fn place_after(module: &Module, branch: InstRef<'_>) -> Option<Destination> {
    match branch.regions().first() {
        Some(&first) => Some(Destination::Start(first)),
        None => place_after_region(module, branch.parent()),
    }
}

/// The place that follows a region in the text, unless its function ends there.
#[inline]
pub fn place_after_region(module: &Module, region: Region) -> Option<Destination> {
    let region = module.region(region);
    let construct = region.construct()?;
    let sibling = construct.regions().get(region.position() + 1);
    Some(sibling.map_or(Destination::End(construct.id()), |&next| Destination::Start(next)))
}

/// The first instruction of the run that starts at a place.
#[inline]
pub fn first_at(module: &Module, place: Destination) -> Option<Inst> {
    match place {
        Destination::Start(region) => module.region(region).first(),
        Destination::End(construct) => module.inst(construct).next(),
    }
}

/// Visits a function's instructions, other than arithmetic on numbers, which is most of them.
#[inline(always)]
pub fn for_each_non_arithmetic<'m>(
    module: &'m Module,
    body: Region,
    mut visit: impl FnMut(InstRef<'m>),
) {
    for_each_inst(
        module,
        body,
        #[inline(always)]
        |inst| {
            if super::query::may_use_pointer(inst.op()) {
                visit(inst);
            }
        },
    );
}

/// Visits every instruction of a function.
#[inline(always)]
pub fn for_each_inst<'m>(module: &'m Module, body: Region, mut visit: impl FnMut(InstRef<'m>)) {
    let mut next = module.region(body).first();
    while let Some(inst) = next.map(|inst| module.inst(inst)) {
        visit(inst);
        next = match inst.next() {
            Some(next) if !inst.has_regions() => Some(next),
            _ => run_after(module, inst.id()),
        };
    }
}

#[inline(never)]
fn run_after(module: &Module, branch: Inst) -> Option<Inst> {
    first_at(module, place_after(module, module.inst(branch))?)
}

/// The next instruction of a walk back from a function's end, which meets each use before its
/// definition. A construct comes before what it holds.
#[inline(always)]
pub fn step_back(module: &Module, inst: InstRef<'_>) -> Option<Inst> {
    match inst.prev() {
        Some(prev) if !inst.has_regions() => Some(prev),
        _ => step_back_across(module, inst.id()),
    }
}

#[inline(never)]
fn step_back_across(module: &Module, inst: Inst) -> Option<Inst> {
    let mut inst = module.inst(inst);
    if let Some(&last) = inst.regions().last() {
        return module.region(last).last();
    }
    while inst.prev().is_none() {
        let region = module.region(inst.parent());
        inst = region.construct()?;
        if let Some(earlier) = region.position().checked_sub(1) {
            return module.region(inst.regions()[earlier]).last();
        }
    }
    inst.prev()
}

/// Visits the instructions of every function, in the order of the text.
#[inline(always)]
#[expect(clippy::redundant_closure, reason = "a call through `&mut` is not inlined")]
pub fn for_each_in_module<'m>(module: &'m Module, mut visit: impl FnMut(InstRef<'m>)) {
    for body in super::query::bodies(module) {
        for_each_inst(
            module,
            body,
            #[inline(always)]
            |inst| visit(inst),
        );
    }
}
