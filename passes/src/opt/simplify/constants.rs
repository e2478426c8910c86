//! Constant folding.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Class, Def, Flags, Inst, InstRef, Module, Op, Properties, Space, Value, Values,
};

use super::Change;
use super::traits::Traits;
use crate::rewrite::query::{is_observable, signed_index};

/// The operands of an op have one of these traits whenever arithmetic is folded.
pub(super) const fn triggers(op: Op) -> Traits {
    // A constant cannot ask for an op's class, so only the commonest of the others are left out.
    match op {
        Op::Member | Op::Index | Op::Load | Op::Store | Op::Local => Traits::NONE,
        _ => Traits::FOLDABLE.and(Traits::CHOICE),
    }
}

#[inline(always)]
pub(super) fn rewrite(module: &mut Module, inst: Inst, op: Op, traits: Traits) -> Option<Change> {
    if op == Op::Load {
        return load(module, inst).map(Change::Equals);
    }
    let constant =
        traits.contains(Traits::FOLDABLE).then(|| module.fold_inst(inst, None)).flatten();
    let has_choice = traits.contains(Traits::CHOICE);
    constant.map(Change::Equals).or_else(|| has_choice.then(|| fold_into_select(module, inst))?)
}

/// Folds an op into both sides of a choice between constants, if its other operands are constant.
#[inline(never)]
fn fold_into_select(module: &mut Module, inst: Inst) -> Option<Change> {
    let view = Some(module.inst(inst)).filter(|it| it.info().class == Class::Alu)?;
    let is_constant = |&value: &Value| module.as_bits(value).is_some();
    let position = view.operands().iter().position(|it| !is_constant(it))?;
    let choice = module.producer(view.operands()[position]).filter(|it| it.op() == Op::Select)?;
    let &[condition, then, otherwise] = choice.operands() else { return None };
    let count = |value| module.type_of(value).count();
    let fits = count(view.result()) == count(choice.result())
        && (count(condition) == 1 || view.op().is(Properties::COMPONENTWISE));
    let mut later = view.operands()[position + 1..].iter();
    (fits && later.all(is_constant) && [then, otherwise].iter().all(is_constant)).then_some(())?;
    let mut operands = Values::from_slice(view.operands());
    let [then, otherwise] = [then, otherwise].map(|side| {
        operands[position] = side;
        module.fold_inst(inst, Some(&operands))
    });
    module.rewrite(inst, Op::Select, &[condition, then?, otherwise?], &[]);
    module.set_flags(inst, Flags::empty());
    Some(Change::Revisit(inst))
}

/// Whether it loads from a space in which an initializer can decide the result.
#[inline(always)]
pub(super) fn is_constant_load(module: &Module, inst: InstRef<'_>) -> bool {
    let points_into = |space| module.type_of(inst.operands()[0]).points_into(space);
    inst.op() == Op::Load && (points_into(Space::Private) || points_into(Space::Constant))
}

#[inline(never)]
fn load(module: &mut Module, inst: Inst) -> Option<Value> {
    let view =
        Some(module.inst(inst)).filter(|&it| is_constant_load(module, it) && !is_observable(it))?;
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
