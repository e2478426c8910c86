//! Rewrites that need to know which values an integer or a bool can have.

use spv2ir_ir::{Inst, Module, Op};

use super::Change;
use super::conditions::Conditions;
use super::traits::Traits;
use crate::analysis::Known;
use crate::analysis::freedom::Freedoms;

/// The operands of an op have one of these traits whenever [`rewrite`] does anything.
pub(super) const fn triggers(op: Op) -> Traits {
    use Op::*;
    match op {
        And | Or | Not | Select | UShr | SShr | UDiv | URem | SDiv | SRem | SMod | IAbs => {
            Traits::ANY
        }
        ULt | ULe | SLt | SLe | IEq | INe | UMin | UMax | SMin | SMax | FAbs => Traits::ANY,
        FMin | FMax | NMin | NMax => Traits::CONSTANT,
        _ => Traits::NONE,
    }
}

pub(super) fn rewrite(
    module: &mut Module,
    inst: Inst,
    conditions: &Conditions,
    freedoms: &Freedoms,
) -> Option<Change> {
    let view = module.inst(inst);
    let &first = view.operands().first().filter(|_| !triggers(view.op()).is_empty())?;
    let ty = module.type_of(first);
    if ty.is_bool() {
        let tested = if view.op() == Op::Select { 1 } else { view.operands().len() };
        let mut operands = view.operands()[..tested].iter().enumerate();
        let (position, truth) =
            operands.find_map(|(at, &it)| Some((at, conditions.constant(it)?)))?;
        module.operands_mut(inst)[position] = module.splat(ty, truth);
        Some(Change::Revisit(inst))
    } else if ty.is_float() {
        super::intervals::idle_operand(module, view, freedoms).map(Change::Equals)
    } else {
        integers(module, inst, conditions)
    }
}

fn integers(module: &mut Module, inst: Inst, conditions: &Conditions) -> Option<Change> {
    use Op::*;
    let view = module.inst(inst);
    let (op, ty) = (view.op(), module.type_of(view.result()));
    let (x, y) = (view.operands()[0], *view.operands().last()?);
    // What a constant decides alone, the rules do.
    [x, y].iter().any(|&it| conditions.may_know(module, it)).then_some(())?;
    let [a, b] = [x, y].map(|it| conditions.known(module, it));
    let decided = |op| Known::compared(op, a, b);
    let pick = |is_first: bool| Change::Equals(if is_first { x } else { y });
    let constant = match op {
        ULt | ULe | SLt | SLe | IEq | INe => decided(op).map(u64::from),
        _ => Known::after(op, a, b).constant(),
    };
    if let Some(bits) = constant {
        return Some(Change::Equals(module.splat(ty, bits)));
    }
    let covers = |mask: Known, value: Known| value.possible_bits() & !mask.set_bits() == 0;
    let unsigned = match op {
        UMin | UMax => return decided(ULe).map(|it| pick(it == (op == UMin))),
        SMin | SMax => return decided(SLe).map(|it| pick(it == (op == SMin))),
        And | Or if covers(b, a) => return Some(pick(op == And)),
        And | Or if covers(a, b) => return Some(pick(op == Or)),
        And => return drop_masked(module, inst, b.possible_bits(), conditions),
        UShr => {
            let kept = u64::MAX.checked_shl(u32::try_from(b.unsigned()[0]).ok()?)?;
            return drop_masked(module, inst, kept, conditions);
        }
        URem => return decided(ULt).filter(|&is_less| is_less).map(pick),
        IAbs => return a.is_non_negative().then(|| pick(true)),
        SShr => UShr,
        SDiv => UDiv,
        SRem | SMod => URem,
        _ => return None,
    };
    (a.is_non_negative() && (op == SShr || b.is_non_negative())).then_some(())?;
    module.set_op(inst, unsigned);
    Some(Change::Revisit(inst))
}

/// Looks through an op on the first operand that changes none of the bits in `kept`.
fn drop_masked(module: &mut Module, inst: Inst, kept: u64, facts: &Conditions) -> Option<Change> {
    let inner = module.producer(module.inst(inst).operands()[0])?;
    let &[x, y] = inner.operands() else { return None };
    // A carry moves up, so an addend must have no bit below the highest that is kept.
    let reach = u64::MAX.checked_shr(kept.leading_zeros()).unwrap_or(0);
    let is_idle = |value| match inner.op() {
        Op::Or | Op::Xor => facts.known(module, value).possible_bits() & kept == 0,
        Op::IAdd => facts.known(module, value).possible_bits() & reach == 0,
        Op::And => {
            let mask = module.type_of(value).element().map_or(0, |it| it.mask());
            module.as_scalar(value).is_some_and(|bits| kept & mask & !bits == 0)
        }
        _ => false,
    };
    let rest = if is_idle(y) { x } else { is_idle(x).then_some(y)? };
    module.operands_mut(inst)[0] = rest;
    Some(Change::Revisit(inst))
}
