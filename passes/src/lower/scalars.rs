//! Vectors to scalars.

use std::fmt;

use spv2ir_ir::{
    Attr, Builder, Class, Cursor, Inst, InstBuf, InstRef, Module, NewInst, Op, Properties, Type,
    Value, Values,
};

use super::Alu;
use crate::Error;
use crate::rewrite::edit::make_vector;
use crate::rewrite::query::{moves_between_invocations, require_specialized};
use crate::rewrite::{Lowering, Rewriter, Splitting, split_phis, split_phis_unswept};

/// Splits arithmetic, derivatives, subgroup ops and phis on vectors into one for each component.
///
/// `vector` and `extract` remain around what takes or gives a whole vector: memory, textures,
/// calls, and the ops that mix components, such as `length`, which [`Alu`](super::Alu) expands.
#[derive(Clone)]
pub struct Scalars<K = fn(&Module, InstRef<'_>) -> bool> {
    keeps: K,
    splits_phis: bool,
    extracts: Extracts,
}

impl Default for Scalars {
    fn default() -> Self {
        Self { keeps: |_, _| false, splits_phis: true, extracts: Extracts::default() }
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
        Scalars { keeps, splits_phis: self.splits_phis, extracts: self.extracts }
    }

    /// Whether to split the vectors that constructs and jumps carry. By default, yes.
    pub fn split_phis(self, splits_phis: bool) -> Self {
        Self { splits_phis, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-scalars")?;
        let split = self.splits_phis && Scalars::phis(module)?;
        let mut extracts = Extracts::default();
        let lowered = Rewriter::only(&|module, inst| self.accepts(module, inst))
            .run(module, |b, inst| Ok(extracts.lower(b, inst)))?;
        Ok(split || lowered)
    }
}

/// It leaves phis as they are.
impl<K: Fn(&Module, InstRef<'_>) -> bool> Lowering for Scalars<K> {
    fn wants(&self, op: Op) -> bool {
        op != Op::Vector
            && !matches!(op.info().class, Class::Memory | Class::Texture | Class::Control)
    }

    fn needs_vector(&self, op: Op) -> bool {
        op != Op::Dot
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let (&[result], &[first, ..]) = (inst.results(), inst.operands()) else { return false };
        let is_split = match inst.op() {
            Op::Extract => {
                module.producer(first).map_or(module.is_constant(first), |it| it.op() == Op::Vector)
            }
            Op::Dot => true,
            _ => module.type_of(result).is_vector() || module.type_of(first).is_vector(),
        };
        is_split && !(self.keeps)(module, inst)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        Ok(self.extracts.lower(b, inst).map(Into::into))
    }
}

impl Scalars {
    /// Splits only the vectors that constructs and jumps carry.
    pub fn phis(module: &mut Module) -> Result<bool, Error> {
        split_phis(module, &Components)
    }

    pub(crate) fn phis_unswept(module: &mut Module) -> Result<bool, Error> {
        split_phis_unswept(module, &Components)
    }

    /// Splits one instruction, if it works on vectors, for use in a [`Rewriter`].
    pub fn split(b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
        let mut components = Values::new();
        Extracts::default().split(b, inst, &mut components).or_else(|| join(b, &components))
    }
}

/// The latest `extract`s that were written, so that most components are taken out only once.
#[derive(Clone)]
struct Extracts([Option<Inst>; 128]);

impl Default for Extracts {
    fn default() -> Self {
        Self([None; 128])
    }
}

impl Extracts {
    /// Splits an instruction, which usually stays as the `vector` of its components.
    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
        let mut components = Values::new();
        let whole = self.split(b, inst, &mut components);
        if components.iter().all(|&it| b.module.is_constant(it)) {
            return whole.or_else(|| join(b, &components));
        }
        make_vector(b.module, inst.id(), &components);
        None
    }

    #[inline(always)]
    fn component(&mut self, b: &mut Builder<'_>, whole: Value, at: u32) -> Value {
        match b.module.producer(whole) {
            Some(made) if made.op() == Op::Vector => made.operands()[at as usize],
            _ => self.extract(b, whole, at),
        }
    }

    #[inline(never)]
    fn extract(&mut self, b: &mut Builder<'_>, whole: Value, at: u32) -> Value {
        let ty = b.module.type_of(whole);
        if !ty.is_vector() {
            return whole;
        }
        let slot = &mut self.0[(whole.index() * 4 + at as usize) % self.0.len()];
        if let (Some(earlier), Cursor::Before(user)) = (*slot, b.cursor)
            && b.module.contains_inst(earlier)
            && let earlier = b.module.inst(earlier)
            && earlier.op() == Op::Extract
            && (earlier.operands()[0], earlier.index()) == (whole, Some(at))
            && earlier.parent() == b.module.inst(user).parent()
        {
            return earlier.result();
        }
        let types = [ty.with_count(1)];
        let part = b.fold(NewInst::new(Op::Extract, &[whole], &types).attrs(&[Attr::Index(at)]));
        *slot = b.module.producer(part).map(InstRef::id);
        part
    }

    fn dot(&mut self, b: &mut Builder<'_>, x: Value, y: Value) -> Option<Value> {
        let (mut sum, ty) = (None, b.module.type_of(x).with_count(1));
        for at in 0..b.module.type_of(x).count() {
            let factors = [self.component(b, x, at), self.component(b, y, at)];
            let product = b.apply_with(Op::FMul, &factors, &[], ty);
            sum = Some(sum.map_or(product, |sum| b.apply_with(Op::FAdd, &[sum, product], &[], ty)));
        }
        sum
    }

    /// Gives what stands for the result, or else fills in its components, or does neither.
    fn split(
        &mut self,
        b: &mut Builder<'_>,
        inst: &InstBuf,
        components: &mut Values,
    ) -> Option<Value> {
        let (&[ty], operands) = (inst.types(), inst.operands()) else { return None };
        let has_vector = operands.iter().any(|&it| b.module.type_of(it).is_vector());
        match inst.op() {
            Op::Dot if inst.rounding().is_none() => return self.dot(b, operands[0], operands[1]),
            _ if !has_vector && !ty.is_vector() => return None,
            Op::Extract => return b.module.known_result(&inst.as_new()),
            Op::Any | Op::All | Op::ExtractDynamic | Op::InsertDynamic => {
                return Alu::expand(b, inst);
            }
            Op::Bitcast if b.module.type_of(operands[0]).count() != ty.count() => {
                return regroup(b, operands[0], ty);
            }
            _ => {}
        }
        let first = *operands.first()?;
        let vectors = vector_operands(inst, b.module.type_of(first))?;
        let count = if ty.is_vector() { ty.count() } else { b.module.type_of(first).count() };
        let lanes = 0..count;
        match inst.op() {
            Op::Splat => lanes.for_each(|_| components.push(first)),
            Op::Insert => lanes.for_each(|at| {
                let is_set = inst.index() == Some(at);
                components.push(if is_set { operands[1] } else { self.component(b, first, at) });
            }),
            Op::Swizzle => {
                inst.lanes()?.iter().for_each(|at| components.push(self.component(b, first, at)));
            }
            op => {
                let (mut parts, types) = (Values::new(), [ty.with_count(1)]);
                operands.iter().for_each(|&it| parts.push(it));
                let parts = &mut parts[..];
                for at in lanes {
                    for (part, &whole) in parts[..vectors].iter_mut().zip(operands) {
                        *part = self.component(b, whole, at);
                    }
                    let new = NewInst::new(op, parts, &types).attrs(inst.attrs());
                    components.push(b.fold(new.flags(inst.flags())));
                }
            }
        }
        (inst.op() == Op::SubgroupAllEqual).then_some(())?;
        let each = b.vector(&std::mem::take(components));
        Some(b.all(each))
    }
}

fn join(b: &mut Builder<'_>, components: &[Value]) -> Option<Value> {
    let ty = b.module.type_of(*components.first()?).with_count(components.len() as u32);
    Some(b.fold(NewInst::new(Op::Vector, components, &[ty])))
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
        match b.module.producer(whole) {
            Some(made) if made.op() == Op::Vector => Values::from_slice(made.operands()),
            _ => (0..b.module.type_of(whole).count()).map(|at| b.extract(whole, at)).collect(),
        }
    }

    fn join(&self, b: &mut Builder<'_>, parts: &[Value], ty: Type) -> Value {
        b.fold(NewInst::new(Op::Vector, parts, &[ty]))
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
