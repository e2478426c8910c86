//! 64-bit integers to pairs of 32-bit ones.

mod arithmetic;
mod convert;

use hashbrown::HashMap;
use spv2ir_ir::{Class, Cursor, Inst, InstRef, Module, Op, Scalar, Type, Value};

use super::alu;
use super::emit::{Emitter, shortcut};
use super::phis::Splitting;
use super::rewrite::{Lowered, Old, replaced_by, rewrite};
use super::scalars::{moves_between_invocations, scalarize};
use super::term::Term;
use crate::Error;
use crate::support::Values;

/// Replaces arithmetic, conversions, switches, shuffles and phis on 64-bit integers with 32-bit ones.
///
/// A 64-bit value remains, as a `bitcast` of its two halves, only where it is moved whole: to and
/// from memory, atomics, addresses, other subgroup ops and calls.
#[derive(Clone, Debug, Default)]
pub struct Int64 {
    kept: Vec<Op>,
}

impl Int64 {
    /// Lowers all but these ops, which a target has in 64 bits. Phis are then kept whole too.
    pub fn except(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { kept: ops.into_iter().collect() }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        let mut progress = self.kept.is_empty() && HALVES.run(module)?;
        let lowered = rewrite(module, |module, inst| match module.inst(inst) {
            view if self.kept.contains(&view.op()) => Ok(None),
            view if view.op() == Op::Switch && is_wide(module, view.operands()[0]) => {
                progress = true;
                narrow_switch(module, inst);
                Ok(None)
            }
            _ => lower(module, inst),
        })?;
        Ok(progress || lowered)
    }
}

const PAIR: Type = Type::vector(Scalar::I32, 2);

const HALVES: Splitting = Splitting {
    parts: |ty| (ty.element() == Some(Scalar::I64)).then(|| (Type::I32, 2 * ty.count())),
    split: |whole| whole.components().flat_map(halves).map(|half| half.value).collect(),
    join: |parts, _| parts[0].emitter.vector(parts.chunks_exact(2).map(|it| join(it[0], it[1]))),
};

/// The low and the high half of a scalar.
fn halves(whole: Term<'_>) -> [Term<'_>; 2] {
    let pair = whole.bitcast(PAIR);
    [pair.get(0), pair.get(1)]
}

fn join<'e>(low: Term<'e>, high: Term<'e>) -> Term<'e> {
    low.emitter.vector([low, high]).bitcast(Type::I64)
}

fn is_wide(module: &Module, value: Value) -> bool {
    module.type_of(value).element() == Some(Scalar::I64)
}

fn lower(module: &mut Module, inst: Inst) -> Lowered {
    let view = module.inst(inst);
    let op = view.op();
    if matches!(op, Op::Extract | Op::Bitcast | Op::Vector) {
        return Ok(forward(module, inst).map(|value| Values::from_slice(&[value])));
    }
    let is_moved = moves_between_invocations(op) && is_wide(module, view.result());
    let mut values = view.operands().iter().chain(view.results());
    if !is_moved && (view.info().class != Class::Alu || !values.any(|&it| is_wide(module, it))) {
        return Ok(None);
    }
    for simplify in [scalarize, alu::expand] {
        if let Some(values) = simplify(module, inst)? {
            return Ok(Some(values));
        }
    }
    let (mut old, rounding) = (Old::of(module, inst), module.inst(inst).rounding());
    let e = Emitter::replacing(module, inst);
    let first = e.term(old.operands[0]);
    let result = if is_moved {
        (old.operands[0], old.results[0]) = (first.bitcast(PAIR).value, PAIR);
        Some(e.flagged(old.as_new()).bitcast(Type::I64))
    } else {
        let operands: Vec<Term<'_>> = old.operands.iter().map(|&value| e.term(value)).collect();
        convert::lower(&old, &operands, rounding).or_else(|| arithmetic::lower(op, &operands))
    };
    result.map_or(Ok(None), |result| replaced_by(result.value))
}

/// Sees through the joining and splitting that stands between two lowered ops.
fn forward(module: &mut Module, inst: Inst) -> Option<Value> {
    let source = module.producer(module.inst(inst).operands()[0]).map(InstRef::op);
    if !matches!(source, Some(Op::Bitcast | Op::Vector)) {
        return None;
    }
    let old = Old::of(module, inst);
    shortcut(module, &old.as_new())
}

/// Switches on the place, among all the cases, of the one that the selector equals.
fn narrow_switch(module: &mut Module, switch: Inst) {
    let regions = module.inst(switch).regions().to_vec();
    let cases: Vec<Vec<u64>> =
        regions.iter().map(|&it| module.region(it).cases().to_vec()).collect();
    let selector = module.inst(switch).operands()[0];
    let e = Emitter::at(module, Cursor::Before(switch));
    let [low, high] = halves(e.term(selector));
    let (mut places, mut narrow) = (HashMap::new(), low.constant(-1));
    for (place, &case) in (0..).zip(cases.iter().flatten()) {
        narrow = narrow.except(low.eq(case as i64) & high.eq((case >> 32) as i64), place);
        places.insert(case, place as u64);
    }
    let narrow = narrow.value;
    module.operands_mut(switch)[0] = narrow;
    for (region, cases) in regions.into_iter().zip(cases) {
        let places: Vec<u64> = cases.iter().map(|case| places[case]).collect();
        module.set_cases(region, &places, module.region(region).is_default());
    }
}
