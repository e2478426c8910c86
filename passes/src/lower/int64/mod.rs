//! 64-bit integers to pairs of 32-bit ones.

mod arithmetic;
mod convert;

use hashbrown::HashMap;
use spv2ir_ir::{Builder, Class, Inst, InstBuf, InstRef, Module, Op, Scalar, Type, Value, Values};

use super::{Alu, Scalars};
use crate::Error;
use crate::rewrite::query::{moves_between_invocations, require_specialized};
use crate::rewrite::{Formula, Lowering, Splitting, Term, formula, lower_together, split_phis};
use crate::set::Set;
pub(super) use arithmetic::divide;

/// Replaces arithmetic, conversions, switches, shuffles and phis on 64-bit integers with 32-bit ones.
///
/// A 64-bit value remains, as a `bitcast` of its two halves, only where it is moved whole: to and
/// from memory, atomics, addresses, other subgroup ops and calls.
#[derive(Clone, Debug, Default)]
pub struct Int64 {
    kept: Set<Op>,
}

impl Int64 {
    /// Lowers all but these ops, which a target has in 64 bits. Phis are then kept whole too.
    pub fn except(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { kept: ops.into_iter().collect() }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-int64")?;
        let split = self.kept.is_empty() && Self::phis(module)?;
        Ok(lower_together(module, &mut [&mut self.clone()])? || split)
    }

    /// Splits only the values that constructs and jumps carry.
    pub fn phis(module: &mut Module) -> Result<bool, Error> {
        split_phis(module, &Halves)
    }
}

/// It leaves phis to [`Int64::phis`].
impl Lowering for Int64 {
    fn wants(&self, op: Op) -> bool {
        (op.info().class == Class::Alu || op == Op::Switch || moves_between_invocations(op))
            && !self.kept.contains(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let mut values = inst.operands().iter().chain(inst.results());
        is_glue(inst.op()) || values.any(|&value| is_wide(module, value))
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        if inst.op() == Op::Switch && is_wide(b.module, inst.operands()[0]) {
            formula(b, |f| narrow_switch(f, inst.id()));
        }
        super::precision::allow_large_steps(b);
        Ok(lower(b, inst).map(Into::into))
    }
}

const PAIR: Type = Type::vector(Scalar::I32, 2);

struct Halves;

impl Splitting for Halves {
    fn parts(&self, ty: Type) -> Option<(Type, u32)> {
        (ty.element() == Some(Scalar::I64)).then(|| (Type::I32, 2 * ty.count()))
    }

    fn split(&self, b: &mut Builder<'_>, whole: Value) -> Values {
        formula(b, |f| f.term(whole).components().flat_map(halves).map(|it| it.value).collect())
    }

    fn join(&self, b: &mut Builder<'_>, parts: &[Value], _: Type) -> Value {
        formula(b, |f| f.vector(parts.chunks(2).map(|it| join(f.term(it[0]), f.term(it[1])))).value)
    }
}

/// The low and the high half of a scalar.
fn halves(whole: Term<'_>) -> [Term<'_>; 2] {
    let pair = whole.bitcast(PAIR);
    [pair.get(0), pair.get(1)]
}

fn join<'e>(low: Term<'e>, high: Term<'e>) -> Term<'e> {
    low.formula.vector([low, high]).bitcast(Type::I64)
}

fn is_wide(module: &Module, value: Value) -> bool {
    module.type_of(value).element() == Some(Scalar::I64)
}

/// Whether an op may be part of the joining and splitting that stands between two lowered ops.
fn is_glue(op: Op) -> bool {
    matches!(op, Op::Extract | Op::Bitcast | Op::Vector)
}

fn lower(b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
    let (op, operands) = (inst.op(), inst.operands());
    if is_glue(op) {
        let source = b.module.producer(operands[0]).map(InstRef::op);
        matches!(source, Some(Op::Bitcast | Op::Vector)).then_some(())?;
        return b.module.known_result(&inst.as_new());
    }
    let is_moved = moves_between_invocations(op) && inst.ty().element() == Some(Scalar::I64);
    (is_moved || op.info().class == Class::Alu).then_some(())?;
    Scalars::split(b, inst).or_else(|| Alu::expand(b, inst)).or_else(|| {
        formula(b, |f| {
            let terms: Vec<Term<'_>> = operands.iter().map(|&operand| f.term(operand)).collect();
            let result = match is_moved {
                true => convert::redo(inst, terms[0].bitcast(PAIR), PAIR).bitcast(Type::I64),
                false => {
                    convert::lower(inst, terms[0]).or_else(|| arithmetic::lower(op, &terms))?
                }
            };
            Some(result.value)
        })
    })
}

/// Switches on the place, among all the cases, of the one that the selector equals.
fn narrow_switch(f: Formula<'_>, switch: Inst) {
    let regions = f.module().inst(switch).regions().to_vec();
    let cases: Vec<Vec<u64>> =
        regions.iter().map(|&it| f.module().region(it).cases().to_vec()).collect();
    let selector = f.module().inst(switch).operands()[0];
    let [low, high] = halves(f.term(selector));
    let (mut places, mut narrow) = (HashMap::new(), low.constant(-1));
    for (place, &case) in (0..).zip(cases.iter().flatten()) {
        narrow = narrow.except(low.eq(case as i64) & high.eq((case >> 32) as i64), place);
        places.insert(case, place as u64);
    }
    let module = &mut *f.builder().module;
    module.operands_mut(switch)[0] = narrow.value;
    for (region, cases) in regions.into_iter().zip(cases) {
        let places: Vec<u64> = cases.iter().map(|case| places[case]).collect();
        module.set_cases(region, &places, module.region(region).is_default());
    }
}
