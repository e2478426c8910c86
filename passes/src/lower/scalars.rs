//! Vectors to scalars.

use std::fmt;

use spv2ir_ir::{Builder, InstBuf, InstRef, Module, Op, Properties, Type, Value, Values};

use super::Alu;
use crate::Error;
use crate::rewrite::query::moves_between_invocations;
use crate::rewrite::{Lowering, Rewriter, Splitting, split_phis};

/// Splits arithmetic, derivatives, subgroup ops and phis on vectors into one for each component.
///
/// `vector` and `extract` remain around what takes or gives a whole vector: memory, textures,
/// calls, and the ops that mix components, such as `length`, which [`Alu`](super::Alu) expands.
#[derive(Clone)]
pub struct Scalars<K = fn(&Module, InstRef<'_>) -> bool> {
    keeps: K,
    splits_phis: bool,
}

impl Default for Scalars {
    fn default() -> Self {
        Self { keeps: |_, _| false, splits_phis: true }
    }
}

impl<K> fmt::Debug for Scalars<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scalars").field("splits_phis", &self.splits_phis).finish_non_exhaustive()
    }
}

impl<K: Fn(&Module, InstRef<'_>) -> bool> Scalars<K> {
    /// Leaves the instructions that `keeps` accepts, such as those that have a packed form.
    pub fn keep<F: Fn(&Module, InstRef<'_>) -> bool>(self, keeps: F) -> Scalars<F> {
        Scalars { keeps, splits_phis: self.splits_phis }
    }

    /// Whether to split the vectors that constructs and jumps carry. By default, yes.
    pub fn split_phis(self, splits_phis: bool) -> Self {
        Self { splits_phis, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        crate::rewrite::query::require_specialized(module, "lower-scalars")?;
        let split = self.splits_phis && Scalars::phis(module)?;
        let lowered = Rewriter::only(&|module, inst| self.accepts(module, inst))
            .run(module, |b, inst| Ok(Scalars::split(b, inst)))?;
        Ok(split || lowered)
    }
}

/// It leaves phis as they are.
impl<K: Fn(&Module, InstRef<'_>) -> bool> Lowering for Scalars<K> {
    fn wants(&self, _: Op) -> bool {
        true
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let mut values = inst.operands().iter().chain(inst.results());
        values.any(|&value| module.type_of(value).is_vector()) && !(self.keeps)(module, inst)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        Ok(Scalars::split(b, inst).map(Into::into))
    }
}

impl Scalars {
    /// Splits only the vectors that constructs and jumps carry.
    pub fn phis(module: &mut Module) -> Result<bool, Error> {
        split_phis(module, &Components)
    }

    /// Splits one instruction, if it works on vectors, for use in a [`Rewriter`].
    pub fn split(b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
        let (&[ty], operands) = (inst.types(), inst.operands()) else { return None };
        let has_vector = operands.iter().any(|&it| b.module.type_of(it).is_vector());
        match inst.op() {
            _ if !has_vector && !ty.is_vector() => return None,
            Op::Extract => return b.module.known_result(&inst.as_new()),
            Op::Dot | Op::Any | Op::All | Op::ExtractDynamic | Op::InsertDynamic => {
                return Alu::expand(b, inst);
            }
            Op::Bitcast if b.module.type_of(operands[0]).count() != ty.count() => {
                return regroup(b, operands[0], ty);
            }
            _ => {}
        }
        let first = *operands.first()?;
        let vectors = vector_operands(inst, b.module.type_of(first))?;
        let all = 0..b.module.type_of(first).count().max(ty.count());
        let mut scalar = inst.clone();
        scalar.types_mut()[0] = ty.with_count(1);
        let component = |at| match inst.op() {
            Op::Splat => first,
            Op::Insert if inst.index() == Some(at) => operands[1],
            Op::Insert | Op::Swizzle => b.extract(first, at),
            _ => {
                for (part, &whole) in scalar.operands_mut()[..vectors].iter_mut().zip(operands) {
                    *part = b.extract(whole, at);
                }
                b.fold(scalar.as_new())
            }
        };
        let components: Values = match inst.lanes() {
            Some(lanes) => lanes.iter().map(component).collect(),
            None => all.map(component).collect(),
        };
        let whole = b.vector(&components);
        Some(if inst.op() == Op::SubgroupAllEqual { b.all(whole) } else { whole })
    }
}

/// A `bitcast` between vectors of different lengths, as those that pack or unpack one scalar each.
fn regroup(b: &mut Builder<'_>, whole: Value, to: Type) -> Option<Value> {
    let from = b.module.type_of(whole);
    let pieces = Some(from.count().min(to.count())).filter(|&pieces| pieces > 1)?;
    let (taken, made) = (from.count() / pieces, to.count() / pieces);
    let mut components = Values::new();
    for piece in 0..pieces {
        let parts: Values = (0..taken).map(|at| b.extract(whole, piece * taken + at)).collect();
        let joined = b.vector(&parts);
        let cast = b.bitcast(joined, to.with_count(made));
        components.extend((0..made).map(|at| b.extract(cast, at)));
    }
    Some(b.vector(&components))
}

struct Components;

impl Splitting for Components {
    fn parts(&self, ty: Type) -> Option<(Type, u32)> {
        ty.is_vector().then(|| (ty.with_count(1), ty.count()))
    }

    fn split(&self, b: &mut Builder<'_>, whole: Value) -> Values {
        (0..b.module.type_of(whole).count()).map(|at| b.extract(whole, at)).collect()
    }

    fn join(&self, b: &mut Builder<'_>, parts: &[Value], _: Type) -> Value {
        b.vector(parts)
    }
}

/// How many operands, from the first, are taken apart, if the instruction can be.
fn vector_operands(inst: &InstBuf, first: Type) -> Option<usize> {
    match inst.op() {
        Op::Splat | Op::Swizzle | Op::Insert | Op::SubgroupAllEqual => Some(1),
        Op::Bitcast | Op::Freeze => first.is_vector().then_some(1),
        Op::WriteInvocation | Op::Expect => first.is_vector().then_some(2),
        op if op.is(Properties::COMPONENTWISE) => Some(inst.operands().len()),
        op if moves_between_invocations(op)
            || matches!(op, Op::SubgroupReduce | Op::WorkgroupReduce) =>
        {
            first.is_vector().then_some(1)
        }
        _ => None,
    }
}
