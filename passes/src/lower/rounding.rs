//! Directed rounding, for a GPU that only rounds to nearest.

use spv2ir_ir::{
    Attr, Builder, EntryPoint, FloatControls, InstBuf, InstRef, Module, Op, Rounding, Scalar, Value,
};

use super::Alu;
use crate::Error;
use crate::rewrite::query::{bodies_under, require_specialized};
use crate::rewrite::{Rewriter, Term, formula};

const NAME: &str = "lower-rounding";
const CONVERSIONS: [Op; 3] = [Op::FConvert, Op::UToF, Op::SToF];

/// Removes the mode `round_to_zero`, and the rounding of each conversion to a float. An op rounds
/// to nearest, and its result moves by one place if that was the wrong way.
///
/// It leaves composite ops, so run [`Alu`] after it. The ops that need not be correctly rounded,
/// such as `fdiv`, go on to round to nearest.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DirectedRounding {}

impl DirectedRounding {
    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, NAME)?;
        let mut progress = false;
        // The widest goes first, since the others compute in it.
        for scalar in [Scalar::F64, Scalar::F32, Scalar::F16] {
            progress |= remove_mode(module, scalar)?;
        }
        Ok(Alu::only(CONVERSIONS).with_c_library().run(module)? || progress)
    }
}

fn remove_mode(module: &mut Module, scalar: Scalar) -> Result<bool, Error> {
    let has_mode = |entry: &EntryPoint| {
        entry.info.float_controls(scalar).contains(FloatControls::ROUND_TO_ZERO)
    };
    if !module.entry_points.iter().any(has_mode) {
        return Ok(false);
    }
    Alu::only([Op::FMad, Op::Dot, Op::Mix]).run(module)?;
    let bodies = bodies_under(module, NAME, "rounding mode", has_mode)?;
    // The builder must fold what follows as the GPU would compute it.
    for info in module.entry_points.iter_mut().map(|entry| &mut entry.info) {
        let controls = match scalar {
            Scalar::F16 => &mut info.f16_controls,
            Scalar::F32 => &mut info.f32_controls,
            _ => &mut info.f64_controls,
        };
        *controls =
            controls.map(|it| it - FloatControls::ROUND_TO_ZERO).filter(|it| !it.is_empty());
    }
    let rounds = |module: &Module, inst: InstRef<'_>| {
        let op = inst.op();
        (matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma) || CONVERSIONS.contains(&op))
            && module.type_of(inst.result()).element() == Some(scalar)
            && inst.rounding().is_none()
    };
    Rewriter::only(&rounds).within(&bodies).revisit(false).run(module, toward_zero)?;
    Ok(true)
}

fn toward_zero(b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Value>, Error> {
    let inward = Attr::Rounding(Rounding::TowardZero);
    if inst.op() == Op::Fma && inst.ty().element() == Some(Scalar::F64) {
        let reason = "an `fma` of doubles cannot be made to round to zero".into();
        return Err(Error::Unsupported { pass: NAME, reason });
    }
    Ok(formula(b, |f| {
        let operand = |position: usize| f.term(inst.operands()[position]);
        let a = operand(0).exact();
        let result = match inst.op() {
            Op::FAdd => sum(a, operand(1)),
            Op::FSub => sum(a, -operand(1)),
            Op::FMul => product(a, operand(1)),
            // The product is exact, and cutting digits off twice is the same as doing so once.
            Op::Fma => {
                let [x, y, z] = [0, 1, 2].map(|position| operand(position).convert(Scalar::F64));
                let wide = sum(x * y, z).value;
                f.build(|b| b.apply_with(Op::FConvert, &[wide], &[inward], inst.ty()))
            }
            Op::FConvert if a.scalar().bits() < inst.ty().element()?.bits() => return None,
            _ => {
                let mut directed = inst.clone();
                directed.set_attr(inward);
                f.build(|b| b.fold(directed.as_new()))
            }
        };
        Some(result.value)
    }))
}

/// What the nearest sum took of the smaller term is exact, as in Dekker's two-sum.
fn sum<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let is_swapped = a.abs().lt(b.abs());
    let (large, small) = (a.except(is_swapped, b), b.except(is_swapped, a));
    let nearest = a + b;
    let taken = nearest - large;
    step_inward(nearest, taken.lt(small) & large.lt(0.0) | taken.gt(small) & large.gt(0.0))
}

/// The error keeps its sign even where it is too small to hold.
fn product<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let nearest = a * b;
    let error = a.abs().fma(b.abs(), -nearest.abs());
    step_inward(nearest, error.apply(Op::SignBit) & error.eq(error))
}

fn step_inward<'f>(nearest: Term<'f>, is_too_far: Term<'f>) -> Term<'f> {
    nearest.except(is_too_far, (nearest.bits() - 1).bitcast(nearest.ty()))
}
