//! Composite ALU ops to basic ones.

mod approximate;
mod convert;
mod float;
mod integer;
mod precise;
mod vector;

use spv2ir_ir::{Flags, Inst, Module, Op, Rounding, Scalar, Type};

use super::emit::Emitter;
use super::rewrite::{Lowered, Old, replaced_by, rewrite};
use super::term::Term;
use crate::Error;

/// Expands composite ops, such as `smoothstep`, `uadd_sat` and `asin`, into basic ones.
///
/// In a kernel, it leaves the ops whose expansion has only Vulkan's precision, unless they are
/// flagged as native. [`Libclc`](super::Libclc) lowers those.
///
/// ```
/// # use spv2ir_ir::Op;
/// # use spv2ir_passes::lower;
/// let mut module = "
///     fn @f(%a: f32x3) -> f32 {
///       %square = dot %a, %a
///       return %square
///     }"
/// .parse()?;
/// assert!(lower::Alu::only([Op::Dot]).run(&mut module)?);
/// assert!(module.insts().all(|inst| inst.op() != Op::Dot));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Alu {
    /// The ops that are treated unlike the rest.
    listed: Vec<Op>,
    lowers_rest: bool,
    relies_on_c: bool,
}

impl Default for Alu {
    fn default() -> Self {
        Self::except([])
    }
}

impl Alu {
    /// Expands all but these ops, which a target has.
    pub fn except(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { listed: ops.into_iter().collect(), lowers_rest: true, relies_on_c: false }
    }

    /// Expands these ops alone.
    pub fn only(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { listed: ops.into_iter().collect(), lowers_rest: false, relies_on_c: false }
    }

    /// For a target that has C's math library. It also expands what that library lacks into what
    /// it has, at OpenCL's precision: `length`, `sinpi`, `rootn` and the like, and the rounding of
    /// a conversion to a float.
    pub fn with_c_library(self) -> Self {
        Self { relies_on_c: true, ..self }
    }

    /// The ops that it can expand. A conversion is expanded only to drop its saturation, or the
    /// rounding of a float to an integer.
    pub fn ops() -> impl Iterator<Item = Op> {
        let expands = |&op: &Op| exact(op).or_else(|| approximate::formula(op)).is_some();
        Op::ALL.iter().copied().filter(expands)
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        rewrite(module, |module, inst| {
            let is_picked = self.listed.contains(&module.inst(inst).op()) != self.lowers_rest;
            if !is_picked {
                return Ok(None);
            }
            match expand(module, inst)? {
                None if self.relies_on_c => {
                    let formula = precise::formula(module.inst(inst));
                    apply(module, inst, formula)
                }
                lowered => Ok(lowered),
            }
        })
    }
}

/// What a formula knows of its instruction besides the operands.
#[derive(Clone, Copy)]
struct Wanted {
    ty: Type,
    scalar: Scalar,
    rounding: Option<Rounding>,
}

/// An expansion. Operands that the op lacks repeat its first.
type Formula = for<'e> fn([Term<'e>; 4], Wanted) -> Term<'e>;

fn exact(op: Op) -> Option<Formula> {
    [integer::formula, float::formula, vector::formula, convert::formula]
        .iter()
        .find_map(|table| table(op))
}

/// Expands one instruction by one step, if it is composite.
pub(super) fn expand(module: &mut Module, inst: Inst) -> Lowered {
    let view = module.inst(inst);
    let (op, rounding) = (view.op(), view.rounding());
    let is_loose = !module.environment().is_kernel() || view.flags().contains(Flags::NATIVE);
    let formula = match op {
        _ if convert::is_plain(op) => convert::qualified(view),
        // A formula's steps would round in their own way.
        _ if rounding.is_some() && op != Op::PackHalf2x16 => None,
        _ => exact(op).or_else(|| approximate::formula(op).filter(|_| is_loose)),
    };
    apply(module, inst, formula)
}

fn apply(module: &mut Module, inst: Inst, formula: Option<Formula>) -> Lowered {
    let Some(formula) = formula else { return Ok(None) };
    let (old, rounding) = (Old::of(module, inst), module.inst(inst).rounding());
    let ty = old.results[0];
    if !float::suits(old.op, module.type_of(old.operands[0]), ty) {
        return Ok(None);
    }
    let wanted = Wanted { ty, scalar: ty.element().unwrap_or(Scalar::I32), rounding };
    let emitter = Emitter::replacing(module, inst);
    let operand = |position| emitter.term(*old.operands.get(position).unwrap_or(&old.operands[0]));
    replaced_by(formula(std::array::from_fn(operand), wanted).value)
}
