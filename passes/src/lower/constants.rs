//! A constant of any type as stores of its leaves.

use spv2ir_ir::{Constant, Module, NewInst, Op, TypeKind, Value};

use super::copies::{Part, child, pointee};
use super::term::Term;
use crate::Error;
use crate::support::is_undef;

/// The most equal scalars or vectors in a row that are stored without a loop.
const MAX_UNROLLED: u32 = 4;

/// How equal elements that follow each other in an array are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Runs {
    /// One by one, so that every index is constant.
    Unrolled,
    Looped,
}

/// Writes the stores that put `constant` where `pointer` points. What is undefined is left out.
pub(super) fn store_constant(pointer: Term<'_>, constant: Value, runs: Runs) -> Result<(), Error> {
    let (e, whole) = (pointer.emitter, pointee(pointer));
    e.module().check_room(0)?;
    if is_undef(&e.module(), constant) {
        return Ok(());
    }
    let Some(count) = e.module().types.child_count(whole) else {
        store_leaf(pointer, constant);
        return Ok(());
    };
    let may_loop =
        runs == Runs::Looped && matches!(e.module().types.kind(whole), TypeKind::Array(_));
    let mut index = 0;
    while index < count {
        let Some(part) = e.builder().module.constant_child(constant, index) else { break };
        let run = if may_loop { run_length(&e.module(), constant, index, count) } else { 1 };
        let is_leaf = !e.module().types.is_aggregate(e.term(part).ty());
        let store = |at| store_constant(child(pointer, at)?.0, part, runs);
        if run > if is_leaf { MAX_UNROLLED } else { 1 } {
            let mut outcome = Ok(());
            e.repeat(run, [], |step, []| {
                outcome = store(Part::Dynamic(step + i64::from(index)));
                []
            });
            outcome?;
        } else {
            (index..index + run).try_for_each(|at| store(Part::Fixed(at)))?;
        }
        index += run;
    }
    Ok(())
}

/// How many of an array's `count` elements, from `first` on, are the same.
fn run_length(module: &Module, array: Value, first: u32, count: u32) -> u32 {
    match module.as_constant(array) {
        Some(Constant::Aggregate(elements)) => {
            let rest = &elements[first as usize..];
            rest.iter().take_while(|&&it| it == rest[0]).count() as u32
        }
        _ => count - first,
    }
}

fn store_leaf(pointer: Term<'_>, mut value: Value) {
    let e = pointer.emitter;
    let Some(ty) = e.module().types.value_type(pointee(pointer)) else { return };
    if ty.is_pointer() && ty != e.term(value).ty() {
        value = e.value(Op::Cast, &[value], &[], ty).value;
    }
    e.inst(NewInst::new(Op::Store, &[pointer.value, value], &[]));
}
