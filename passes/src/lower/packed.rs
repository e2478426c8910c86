//! Long vectors to short ones.

use spv2ir_ir::{
    Builder, Class, InstBuf, InstRef, Lanes, Module, Op, Properties, Scalar, Value, Values,
};

use super::{Scalars, run_alone};
use crate::Error;
use crate::rewrite::Lowering;
use crate::rewrite::query::moves_between_invocations;

/// Splits arithmetic on vectors into pieces of as many components as a target works on at once,
/// such as two for packed 16-bit math. Subgroup ops are split into scalars.
#[derive(Clone)]
pub struct Packed<L> {
    lanes: L,
}

impl<L> std::fmt::Debug for Packed<L> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Packed").finish_non_exhaustive()
    }
}

impl<L: Fn(Scalar) -> u32> Packed<L> {
    /// `lanes` gives the number of components for each type of them.
    pub fn new(lanes: L) -> Self {
        Self { lanes }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-packed", Packed::new(&self.lanes))
    }

    /// The components that an instruction has, and the most that it may have.
    fn widths(&self, module: &Module, inst: InstRef<'_>) -> (u32, u32) {
        let types = || inst.operands().iter().chain(inst.results()).map(|&it| module.type_of(it));
        let count =
            types().map(|ty| if ty.is_vector() { ty.count() } else { 1 }).max().unwrap_or(1);
        if inst.info().class == Class::Group {
            return (module.type_of(inst.operands()[0]).count(), 1);
        }
        // The bools of a comparison or a selection go with what is compared or selected.
        let numbers = types().filter_map(|ty| ty.element()).filter(|&it| it != Scalar::Bool);
        let most = numbers.map(&self.lanes).min().unwrap_or_else(|| (self.lanes)(Scalar::Bool));
        (count, most.max(1))
    }
}

/// Whether an op works on each component of its vectors, or mixes them by arithmetic.
pub(crate) fn computes(op: Op) -> bool {
    use Op::*;
    op.is(Properties::COMPONENTWISE)
        || moves_between_invocations(op)
        || matches!(op, Dot | Any | All | SubgroupReduce | WorkgroupReduce)
}

impl<L: Fn(Scalar) -> u32> Lowering for Packed<L> {
    fn wants(&self, op: Op) -> bool {
        computes(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let (count, most) = self.widths(module, inst);
        count > most
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let (count, most) = self.widths(b.module, b.module.inst(inst.id()));
        if most == 1 || !inst.op().is(Properties::COMPONENTWISE) {
            return Ok(Scalars::split(b, inst).map(Into::into));
        }
        let mut components = Values::new();
        for first in (0..count).step_by(most as usize) {
            let length = most.min(count - first);
            let mut piece = inst.clone();
            piece.types_mut()[0] = inst.ty().with_count(length);
            piece.operands_mut().iter_mut().for_each(|it| *it = part(b, *it, first, length));
            let piece = b.fold(piece.as_new());
            components.extend((0..length).map(|at| b.extract(piece, at)));
        }
        Ok(Some(b.vector(&components).into()))
    }
}

/// Some neighbouring components. A scalar serves as any.
fn part(b: &mut Builder<'_>, whole: Value, first: u32, length: u32) -> Value {
    let ty = b.module.type_of(whole);
    match length {
        _ if !ty.is_vector() => whole,
        1 => b.extract(whole, first),
        _ => b.swizzle(whole, Lanes::new(first..first + length), ty.with_count(length)),
    }
}
