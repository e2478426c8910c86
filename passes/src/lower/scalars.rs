//! Vectors to scalars.

use spv2ir_ir::{Class, Inst, InstRef, Module, NewInst, Op, Properties, Type};

use super::alu;
use super::emit::{Emitter, shortcut};
use super::phis::Splitting;
use super::rewrite::{Lowered, Old, replaced_by, rewrite};
use crate::Error;
use crate::support::Values;

/// Splits arithmetic, derivatives, subgroup ops and phis on vectors into one for each component.
///
/// `vector` and `extract` remain around what takes or gives a whole vector: memory, textures,
/// calls, and the ops that mix components, such as `length`, which [`Alu`](super::Alu) expands.
#[derive(Clone, Debug)]
pub struct Scalars {
    keeps: fn(&Module, InstRef<'_>) -> bool,
    splits_phis: bool,
}

impl Default for Scalars {
    fn default() -> Self {
        Self { keeps: |_, _| false, splits_phis: true }
    }
}

impl Scalars {
    /// Leaves the instructions that `keeps` accepts, such as those that have a packed form.
    pub fn keep(self, keeps: fn(&Module, InstRef<'_>) -> bool) -> Self {
        Self { keeps, ..self }
    }

    /// Whether to split the vectors that constructs and jumps carry. By default, yes.
    pub fn split_phis(self, splits_phis: bool) -> Self {
        Self { splits_phis, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        let split = self.splits_phis && COMPONENTS.run(module)?;
        let lowered =
            rewrite(module, |module, inst| match (self.keeps)(module, module.inst(inst)) {
                true => Ok(None),
                false => scalarize(module, inst),
            })?;
        Ok(split || lowered)
    }
}

const COMPONENTS: Splitting = Splitting {
    parts: |ty| ty.is_vector().then(|| (ty.with_count(1), ty.count())),
    split: |vector| vector.components().map(|component| component.value).collect(),
    join: |parts, _| parts[0].emitter.vector(parts.iter().copied()),
};

/// Lowers one instruction, if it works on vectors.
pub(super) fn scalarize(module: &mut Module, inst: Inst) -> Lowered {
    let view = module.inst(inst);
    let mut values = view.operands().iter().chain(view.results());
    if view.results().len() != 1 || !values.any(|&value| module.type_of(value).is_vector()) {
        return Ok(None);
    }
    let old = Old::of(module, inst);
    let ty = old.results[0];
    match old.op {
        Op::Extract => {
            return Ok(shortcut(module, &old.as_new()).map(|it| Values::from_slice(&[it])));
        }
        Op::Dot | Op::Any | Op::All | Op::ExtractDynamic | Op::InsertDynamic => {
            return alu::expand(module, inst);
        }
        _ => {}
    }
    let lanes = module.inst(inst).lanes().unwrap_or_default();
    let index = module.inst(inst).index();
    let Some(vectors) = vector_operands(module, &old) else { return Ok(None) };
    let e = Emitter::replacing(module, inst);
    let first = e.term(old.operands[0]);
    let component = |position: u32| {
        let mut operands = old.operands.clone();
        operands[..vectors].iter_mut().for_each(|it| *it = e.term(*it).get(position).value);
        let results = [ty.with_count(1)];
        e.flagged(NewInst::new(old.op, &operands, &results).attrs(&old.attrs).flags(old.flags))
    };
    let inserted = |at| if Some(at) == index { e.term(old.operands[1]) } else { first.get(at) };
    let all = 0..first.ty().count().max(ty.count());
    let result = match old.op {
        Op::Splat => e.vector(all.map(|_| first)),
        Op::Swizzle => e.vector(lanes.iter().map(|lane| first.get(lane))),
        Op::Insert => e.vector(all.map(inserted)),
        Op::SubgroupAllEqual => e.vector(all.map(component)).apply(Op::All),
        _ => e.vector(all.map(component)),
    };
    replaced_by(result.value)
}

/// How many operands, from the first, are taken apart, if the instruction can be.
fn vector_operands(module: &Module, old: &Old) -> Option<usize> {
    let first = module.type_of(*old.operands.first()?);
    let result: Type = old.results[0];
    match old.op {
        Op::Splat | Op::Swizzle | Op::Insert => Some(1),
        Op::Bitcast => (first.count() == result.count()).then_some(1),
        Op::SubgroupAllEqual => Some(1),
        Op::WriteInvocation | Op::Expect => first.is_vector().then_some(2),
        op if op.is(Properties::COMPONENTWISE) => Some(old.operands.len()),
        op if moves_between_invocations(op)
            || matches!(op, Op::SubgroupReduce | Op::WorkgroupReduce) =>
        {
            first.is_vector().then_some(1)
        }
        _ => None,
    }
}

/// Whether an op gives its first operand as some other invocation has it.
pub(super) fn moves_between_invocations(op: Op) -> bool {
    let info = op.info();
    info.class == Class::Group
        && info.results == [spv2ir_ir::Rule::Same]
        && !matches!(op, Op::SubgroupReduce | Op::WorkgroupReduce | Op::WriteInvocation)
}
