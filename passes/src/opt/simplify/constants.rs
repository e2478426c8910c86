//! Constant folding.

use smallvec::SmallVec;
use spv2ir_ir::{Access, Class, Def, Inst, Module, Op, Space, Value};

use crate::support::{Values, fold, is_observable};

/// The constant that an instruction gives, if it is known.
#[inline]
pub(super) fn evaluate(module: &mut Module, inst: Inst, op: Op) -> Option<Value> {
    if op == Op::Load {
        return load(module, inst);
    }
    let operands = (op.info().class == Class::Alu).then(|| module.inst(inst).operands())?;
    let is_constant = |&operand: &Value| module.as_constant(operand).is_some();
    let operands = operands.iter().all(is_constant).then(|| Values::from_slice(operands))?;
    fold(module, inst, &operands)
}

#[inline]
fn load(module: &mut Module, inst: Inst) -> Option<Value> {
    let view = module.inst(inst);
    let (pointer, ty) = (view.operands()[0], module.type_of(view.result()));
    let space = module.type_of(pointer).space();
    if !matches!(space, Some(Space::Private | Space::Constant)) || is_observable(view) {
        return None;
    }
    initial_content(module, pointer).filter(|&content| module.type_of(content) == ty)
}

/// What constant indices pick from the initializer of a variable that is never written.
fn initial_content(module: &mut Module, mut pointer: Value) -> Option<Value> {
    let mut path = SmallVec::<[u32; 8]>::new();
    while let Some(deref) = module.producer(pointer) {
        path.push(match (deref.op(), deref.operands()) {
            (Op::Member, _) => deref.index()?,
            (Op::Index, &[_, index]) => module
                .type_of(index)
                .element()?
                .sign_extend(module.as_scalar(index)?)
                .try_into()
                .ok()?,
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
