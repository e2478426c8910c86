//! The order of the text, for the passes that `-O` runs over every instruction.
//!
//! Code is a series of straight runs, each of which ends in a branch: the head of a construct, or
//! a terminator. Following runs is cheaper than a `Walk`, but needs complete regions.

use spv2ir_ir::{Class, Destination, Inst, InstRef, Module, Op, Properties, Region};

#[inline(always)]
pub(crate) fn is_branch(op: Op) -> bool {
    op.info().properties.intersects(Properties::CONSTRUCT | Properties::TERMINATOR)
}

/// The place that follows a branch in the text, unless its function ends there.
#[inline]
pub(crate) fn place_after(module: &Module, branch: InstRef<'_>) -> Option<Destination> {
    match branch.regions().first() {
        Some(&first) => Some(Destination::Start(first)),
        None => place_after_region(module, branch.parent()),
    }
}

#[inline]
pub(crate) fn place_after_region(module: &Module, region: Region) -> Option<Destination> {
    let region = module.region(region);
    let construct = region.construct()?;
    let sibling = construct.regions().get(region.position() + 1);
    Some(sibling.map_or(Destination::End(construct.id()), |&next| Destination::Start(next)))
}

/// The first instruction of the run that starts at a place.
#[inline]
pub(crate) fn first_at(module: &Module, place: Destination) -> Option<Inst> {
    match place {
        Destination::Start(region) => module.region(region).first(),
        Destination::End(construct) => module.inst(construct).next(),
    }
}

/// Visits a function's instructions, other than arithmetic on numbers, which is most of them.
#[inline(always)]
pub(crate) fn for_each_non_arithmetic<'m>(
    module: &'m Module,
    body: Region,
    mut visit: impl FnMut(InstRef<'m>),
) {
    for_each_inst(
        module,
        body,
        #[inline(always)]
        |inst| {
            // A `select` may choose between pointers.
            if inst.info().class != Class::Alu || inst.op() == Op::Select {
                visit(inst);
            }
        },
    );
}

/// Visits every instruction of a function.
#[inline(always)]
pub(crate) fn for_each_inst<'m>(
    module: &'m Module,
    body: Region,
    mut visit: impl FnMut(InstRef<'m>),
) {
    let mut next = module.region(body).first();
    while let Some(inst) = next.map(|inst| module.inst(inst)) {
        let is_last = is_branch(inst.op());
        visit(inst);
        next = if is_last { run_after(module, inst.id()) } else { inst.next() };
    }
}

#[inline(never)]
fn run_after(module: &Module, branch: Inst) -> Option<Inst> {
    first_at(module, place_after(module, module.inst(branch))?)
}
