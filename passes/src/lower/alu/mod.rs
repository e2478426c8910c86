//! Composite ALU ops to basic ones.

mod approximate;
mod convert;
mod float;
mod integer;
mod precise;
mod vector;

use spv2ir_ir::{Builder, Flags, InstBuf, Module, Op, Rounding, Scalar, Type, Value, Values};

use super::precision::{allow_large_steps, allow_special_steps};
use super::run_alone;
use crate::Error;
use crate::rewrite::{Lowering, Term, formula};
use crate::set::Set;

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
/// assert!(!module.has_op(Op::Dot));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Alu {
    /// The ops that are treated unlike the rest.
    listed: Set<Op>,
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
        Op::ALL.iter().copied().filter(|&op| is_composite(op))
    }

    /// Whether an op is one of [`Self::ops`].
    pub fn can_expand(op: Op) -> bool {
        is_composite(op)
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-alu", self.clone())
    }

    /// Expands one instruction by one step, if it is composite, for use in a [`Rewriter`](crate::rewrite::Rewriter).
    pub fn expand(b: &mut Builder<'_>, inst: &InstBuf) -> Option<Value> {
        let is_loose = !b.module.environment().is_kernel() || inst.flags().contains(Flags::NATIVE);
        let expansion = match inst.op() {
            op if convert::is_plain(op) => convert::qualified(inst),
            // A formula's steps would round in their own way.
            op if inst.rounding().is_some() && op != Op::PackHalf2x16 => None,
            op => exact(op).or_else(|| approximate::expansion(op).filter(|_| is_loose)),
        };
        apply(b, inst, expansion?)
    }
}

impl Lowering for Alu {
    fn wants(&self, op: Op) -> bool {
        self.listed.contains(op) != self.lowers_rest && (self.relies_on_c || is_composite(op))
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let with_c = || self.relies_on_c.then(|| precise::expansion(inst))?;
        Ok(Self::expand(b, inst).or_else(|| apply(b, inst, with_c()?)).map(Into::into))
    }
}

/// What a formula knows of its instruction besides the operands.
#[derive(Clone, Copy)]
struct Wanted {
    ty: Type,
    scalar: Scalar,
    rounding: Option<Rounding>,
}

/// An op's formula. Operands that the op lacks repeat its first.
type Expansion = for<'e> fn([Term<'e>; 4], Wanted) -> Term<'e>;

fn is_composite(op: Op) -> bool {
    exact(op).or_else(|| approximate::expansion(op)).is_some()
}

fn exact(op: Op) -> Option<Expansion> {
    [integer::expansion, float::expansion, vector::expansion, convert::expansion]
        .iter()
        .find_map(|table| table(op))
}

fn has_large_steps(op: Op) -> bool {
    use Op::*;
    matches!(op, PackUnorm2x16 | PackSnorm2x16 | UnpackUnorm2x16 | UnpackSnorm2x16)
        || matches!(op, Ldexp | FrexpFraction | FrexpExponent | Asinh | Acosh)
}

fn has_special_steps(op: Op) -> bool {
    use Op::*;
    matches!(op, Pow | Powr | Tanh | ModfFraction | FractClamped | FrexpFraction | FrexpExponent)
        || matches!(op, Ilogb | Logb | IsInf | IsFinite | IsNormal)
}

fn apply(b: &mut Builder<'_>, inst: &InstBuf, expansion: Expansion) -> Option<Value> {
    let (operands, ty) = (inst.operands(), inst.ty());
    float::suits(inst.op(), b.module.type_of(operands[0]), ty).then_some(())?;
    let scalar = ty.element().unwrap_or(Scalar::I32);
    let wanted = Wanted { ty, scalar, rounding: inst.rounding() };
    let operands = std::array::from_fn(|position| *operands.get(position).unwrap_or(&operands[0]));
    let b = &mut b.reborrow();
    if has_large_steps(inst.op()) {
        allow_large_steps(b);
    }
    if has_special_steps(inst.op()) {
        allow_special_steps(b);
    }
    Some(formula(b, |f| expansion(operands.map(|operand| f.term(operand)), wanted).value))
}
