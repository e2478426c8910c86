//! Derivatives as differences within a quad.

use spv2ir_ir::{
    BuiltIn, DerivativeGroup, EntryPoint, InstBuf, InstRef, Module, Op, Scalar, Sign, Type, Value,
};

use super::Alu;
use crate::Error;
use crate::rewrite::query::{bodies_under, require_specialized};
use crate::rewrite::{Formula, Rewriter, Term, formula};

/// Builds derivatives from `quad_broadcast` and `quad_swap`. Where a compute shader's quads are
/// squares, it also gives the ids of a square to each four invocations that follow each other, so
/// that the GPU need only fill its subgroups in the order of the local index.
///
/// Run it after [`SystemValues`](super::SystemValues), and before [`Groups`](super::Groups).
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Derivatives {}

impl Derivatives {
    /// The ops that it replaces.
    pub const OPS: [Op; 9] = {
        use Op::*;
        [Ddx, Ddy, Fwidth, DdxFine, DdyFine, FwidthFine, DdxCoarse, DdyCoarse, FwidthCoarse]
    };

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-derivatives")?;
        let arranged = arrange_squares(module, "lower-derivatives")?;
        let lowered = Rewriter::only(&|_, inst| Self::OPS.contains(&inst.op()))
            .run(module, |b, inst| {
                Ok(Alu::expand(b, inst).or_else(|| Some(formula(b, |f| difference(f, inst)))))
            })?;
        Ok(arranged || lowered)
    }
}

fn difference(f: Formula<'_>, inst: &InstBuf) -> Value {
    let a = f.term(inst.operands()[0]);
    let axis = u32::from(matches!(inst.op(), Op::Ddy | Op::DdyFine | Op::DdyCoarse));
    if matches!(inst.op(), Op::DdxCoarse | Op::DdyCoarse) {
        let of = |n: i64| f.build(|b| b.quad_broadcast(a, n));
        return (of(1 << axis) - of(0)).value;
    }
    let other = f.build(|b| b.quad_swap(a, axis));
    let lane = f.build(|b| b.system_value(0, BuiltIn::SubgroupLocalInvocationId, Type::I32));
    let is_first = (lane & 1_i64 << axis).eq(0);
    (other.or_else(is_first, a) - a.or_else(is_first, other)).value
}

pub(super) fn has_squares(entry: &EntryPoint) -> bool {
    entry.info.derivative_group == Some(DerivativeGroup::Quads)
        && entry.info.workgroup_size.is_some_and(|[x, y, _]| x % 2 == 0 && y % 2 == 0)
}

/// Gives the ids of a square to each four invocations that follow each other, so that subgroups are
/// filled in the order of the GPU's local index.
pub(super) fn arrange_squares(module: &mut Module, pass: &'static str) -> Result<bool, Error> {
    use BuiltIn::*;
    if !module.entry_points.iter().any(has_squares) {
        return Ok(false);
    }
    let reads_id = |_: &Module, inst: InstRef<'_>| {
        matches!(inst.op(), Op::SystemValue | Op::SystemValueNow)
            && matches!(
                inst.builtin(),
                Some(LocalInvocationId | LocalInvocationIndex | GlobalInvocationId)
            )
    };
    let bodies = bodies_under(module, pass, "derivative group", has_squares)?;
    Rewriter::only(&reads_id)
        .within(&bodies)
        .revisit(false)
        .run(module, |b, inst| Ok(Some(formula(b, |f| id_in_squares(f, inst).value))))?;
    for entry in module.entry_points.iter_mut().filter(|entry| has_squares(entry)) {
        entry.info.derivative_group = Some(DerivativeGroup::Linear);
    }
    Ok(true)
}

fn id_in_squares<'f>(f: Formula<'f>, inst: &InstBuf) -> Term<'f> {
    let triple = |builtin| f.build(|b| b.system_value(0, builtin, Type::vector(Scalar::I32, 3)));
    let (given, size) = (triple(BuiltIn::LocalInvocationId), triple(BuiltIn::WorkgroupSize));
    let (width, height) = (size.get(0), size.get(1));
    let place = (given.get(2) * height + given.get(1)) * width + given.get(0);
    let (square, per_row) = (place >> 2, width >> 1);
    let column = square.with(Op::URem, per_row) * 2 + (place & 1);
    let row = square / per_row * 2 + (place >> 1 & 1);
    let local = || f.vector([column, row.with(Op::URem, height), row / height]);
    let id = match inst.builtin() {
        Some(BuiltIn::LocalInvocationIndex) => row * width + column,
        Some(BuiltIn::LocalInvocationId) => local(),
        _ => triple(BuiltIn::WorkgroupId) * size + local(),
    };
    let scalar = inst.ty().element().unwrap_or(Scalar::I32);
    f.vector(id.components().take(inst.ty().count() as usize)).resize(Sign::Unsigned, scalar)
}
