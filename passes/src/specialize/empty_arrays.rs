//! Accesses to memory that holds an array whose length turns out to be 0.
//!
//! As in translation, one element stands in for none. It may have no room in a declared layout, so
//! every index picks it and no copy of a whole object touches it.

use spv2ir_ir::{Builder, Inst, InstRef, Module, Op, Type, TypeError};

use super::Closing;
use crate::Error;
use crate::rewrite::copy::{Part, copy_part};
use crate::rewrite::query::pointee;

/// Changes those accesses, while their types still tell an empty array from one of one element.
pub(super) fn guard(module: &mut Module, closing: &mut Closing) -> Result<(), Error> {
    let accesses = module.insts().filter(|inst| matches!(inst.op(), Op::Index | Op::Copy));
    for inst in accesses.map(InstRef::id).collect::<Vec<_>>() {
        let [first, second] = [0, 1].map(|position| module.inst(inst).operands()[position]);
        let Some(whole) = pointee(module, first) else { continue };
        closing.ty(module, whole)?;
        if module.inst(inst).op() == Op::Index {
            if closing.is_empty_array(whole) {
                module.operands_mut(inst)[1] = module.zero(module.type_of(second));
            }
            continue;
        }
        let sides = [first, second].map(Part::whole);
        if types_of(module, closing, sides)?.iter().any(|&ty| closing.holds_empty_array(ty)) {
            copy_around(&mut Builder::replacing(module, inst), closing, inst, sides)?;
            module.remove(inst);
        }
    }
    Ok(())
}

/// The open types of a copy's target and source, which `closing` then knows.
fn types_of(
    module: &mut Module,
    closing: &mut Closing,
    sides: [Part; 2],
) -> Result<[Type; 2], Error> {
    let [to, from] = sides.map(|side| pointee(module, side.pointer).ok_or(TypeError::Malformed));
    let types = [to?, from?];
    types.iter().try_for_each(|&ty| closing.ty(module, ty).map(drop))?;
    Ok(types)
}

fn copy_around(
    b: &mut Builder<'_>,
    closing: &mut Closing,
    copy: Inst,
    [to, from]: [Part; 2],
) -> Result<(), Error> {
    b.module.check_room(0)?;
    let types = types_of(b.module, closing, [to, from])?;
    if types.iter().any(|&ty| closing.is_empty_array(ty)) {
        return Ok(());
    }
    if !types.iter().any(|&ty| closing.holds_empty_array(ty)) {
        copy_part(b, copy, to, from);
        return Ok(());
    }
    let closed = closing.ty(b.module, types[0])?;
    let count = b.module.types.child_count(closed).unwrap_or(0);
    if b.module.types.element(closed).is_none() {
        return (0..count).try_for_each(|index| {
            let members = [to.child(b, index)?, from.child(b, index)?];
            copy_around(b, closing, copy, members)
        });
    }
    let first = b.int(Type::I32, 0);
    let (head, counter) = b.begin_loop(&[first]);
    let elements = [to.element(b, counter[0])?, from.element(b, counter[0])?];
    copy_around(b, closing, copy, elements)?;
    b.end_counted_loop(head, count, &[]);
    Ok(())
}
