//! Constant folding.

use smallvec::SmallVec;
use spv2ir_ir::{Access, Def, Inst, InstRef, Module, Op, Space, Value, Values};

use super::traits::Traits;
use crate::rewrite::query::{fold_with, is_observable, signed_index};

/// The operands of an op have one of these traits whenever [`evaluate`] folds arithmetic.
pub(super) const fn triggers(op: Op) -> Traits {
    // A constant cannot ask for an op's class, so only the commonest of the others are left out.
    match op {
        Op::Member | Op::Index | Op::Load | Op::Store | Op::Local => Traits::NONE,
        _ => Traits::FOLDABLE,
    }
}

/// The constant that an instruction gives, if it is known.
pub(super) fn evaluate(module: &mut Module, inst: Inst, traits: Traits) -> Option<Value> {
    let view = module.inst(inst);
    if is_constant_load(module, view) {
        return load(module, inst);
    }
    let is_constant = |&operand: &Value| module.as_constant(operand).is_some();
    (traits.contains(Traits::FOLDABLE) && view.operands().iter().all(is_constant)).then_some(())?;
    fold_with(module, inst, &Values::from_slice(view.operands()))
}

/// Whether it loads from a space in which an initializer can decide the result.
#[inline(always)]
pub(super) fn is_constant_load(module: &Module, inst: InstRef<'_>) -> bool {
    let space = || module.type_of(inst.operands()[0]).space();
    inst.op() == Op::Load && matches!(space(), Some(Space::Private | Space::Constant))
}

#[inline(never)]
fn load(module: &mut Module, inst: Inst) -> Option<Value> {
    let view = Some(module.inst(inst)).filter(|&view| !is_observable(view))?;
    let (pointer, ty) = (view.operands()[0], module.type_of(view.result()));
    initial_content(module, pointer).filter(|&content| module.type_of(content) == ty)
}

/// What constant indices pick from the initializer of a variable that is never written.
fn initial_content(module: &mut Module, mut pointer: Value) -> Option<Value> {
    let mut path = SmallVec::<[u32; 8]>::new();
    while let Some(deref) = module.producer(pointer) {
        path.push(match (deref.op(), deref.operands()) {
            (Op::Member, _) => deref.index()?,
            (Op::Index, &[_, index]) => signed_index(module, index)?,
            _ => return None,
        });
        pointer = deref.operands()[0];
    }
    let Def::Variable(variable) = module.def(pointer) else { return None };
    let def = module.variable(variable);
    let is_fixed =
        def.space() == Space::Constant || def.qualifiers.access.contains(Access::READ_ONLY);
    let whole = def.initializer.filter(|_| is_fixed)?;
    path.into_iter().rev().try_fold(whole, |content, index| child(module, content, index))
}

fn child(module: &mut Module, parent: Value, index: u32) -> Option<Value> {
    let ty = module.type_of(parent);
    if let Some(components) = module.as_bits(parent) {
        let bits = *components.get(index as usize)?;
        return Some(module.splat(ty.with_count(1), bits));
    }
    (index < module.types.child_count(ty)?).then(|| module.constant_child(parent, index))?
}
