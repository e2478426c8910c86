//! Division, roots and rounding of doubles, from their sums and products.

use spv2ir_ir::{Builder, InstBuf, InstRef, Module, Op, Scalar, Sign, Values};

use super::{Scalars, run_alone};
use crate::Error;
use crate::rewrite::{Lowering, Term, formula};
use crate::set::Set;

const FRACTION_BITS: i64 = 52;

/// Computes `fdiv`, `sqrt`, `rsqrt` and rounding on 64-bit floats from their `fadd`, `fmul` and
/// `fma`, and an estimate in 32 bits. All but `rsqrt` are rounded correctly, as OpenCL requires.
///
/// It writes composite ops and 64-bit integers, so run [`Alu`](super::Alu) and
/// [`Int64`](super::Int64) after it or with it.
#[derive(Clone, Debug, Default)]
pub struct Doubles {
    kept: Set<Op>,
}

impl Doubles {
    /// The ops that it can lower.
    pub const OPS: [Op; 7] =
        [Op::FDiv, Op::Sqrt, Op::Rsqrt, Op::Floor, Op::Ceil, Op::Trunc, Op::RoundEven];

    /// Lowers all but these ops, which a target has for doubles.
    pub fn except(ops: impl IntoIterator<Item = Op>) -> Self {
        Self { kept: ops.into_iter().collect() }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-doubles", self.clone())
    }
}

impl Lowering for Doubles {
    fn wants(&self, op: Op) -> bool {
        Self::OPS.contains(&op) && !self.kept.contains(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        module.type_of(inst.result()).element() == Some(Scalar::F64)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        if inst.rounding().is_some() {
            return Ok(None);
        }
        if let Some(whole) = Scalars::split(b, inst) {
            return Ok(Some(whole.into()));
        }
        super::precision::forget_freedoms(b);
        Ok(Some(formula(b, |f| {
            let a = f.term(inst.operands()[0]).exact();
            let result = match inst.op() {
                Op::FDiv => divide(a, f.term(inst.operands()[1])),
                Op::Sqrt => root(a),
                Op::Rsqrt => a.constant(1.0) / a.apply(Op::Sqrt),
                Op::Trunc => trunc(a),
                op => round(op, a, a.apply(Op::Trunc)),
            };
            result.value.into()
        })))
    }
}

/// Clears the bits below the point, which unlike adding 2^52 works in any rounding mode.
fn trunc(a: Term<'_>) -> Term<'_> {
    let bits = a.bits();
    let exponent = ((bits >> FRACTION_BITS).resize(Sign::Unsigned, Scalar::I32) & 0x7ff) - 1023;
    let dropped = exponent.constant(FRACTION_BITS) - exponent.smin(FRACTION_BITS);
    (bits & bits.constant(-1) << dropped.except(exponent.lt(0), 63)).bitcast(a.ty())
}

fn round<'f>(op: Op, a: Term<'f>, whole: Term<'f>) -> Term<'f> {
    match op {
        Op::Floor => whole.except(a.lt(whole), whole - 1.0),
        Op::Ceil => whole.except(whole.lt(a), whole + 1.0),
        _ => {
            let (fraction, half) = ((a - whole).abs(), whole * 0.5);
            let is_odd = half.apply(Op::Trunc).ne(half);
            let goes_out = fraction.gt(0.5) | fraction.eq(0.5) & is_odd;
            whole.except(goes_out, whole + a.constant(1.0).copysign(a))
        }
    }
}

/// A fraction in 0.5..1 and its exponent. Zero, infinity and NaN are their own fractions.
fn apart(a: Term<'_>) -> (Term<'_>, Term<'_>) {
    (a.apply(Op::FrexpFraction), a.to(Op::FrexpExponent, Scalar::I32))
}

/// The float that lies this many places further from zero.
fn beside<'f>(a: Term<'f>, places: Term<'f>) -> Term<'f> {
    (a.bits() + places).bitcast(a.ty())
}

fn is_ordinary(fraction: Term<'_>) -> Term<'_> {
    fraction.gt(0.0) & fraction.lt(f64::INFINITY)
}

fn divide<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let ((x, x_exponent), (y, y_exponent)) = (apart(a), apart(b));
    let narrow = y.convert(Scalar::F32);
    let estimate = (narrow.constant(1.0) / narrow).convert(Scalar::F64);
    // This has the right sign, and is the whole answer for zeros, infinities and NaN.
    let rough = x * estimate;
    let (x, y, mut inverse) = (x.abs(), y.abs(), estimate.abs());
    for _ in 0..2 {
        inverse = inverse.fma((-y).fma(inverse, 1.0), inverse);
    }
    let residual = |quotient: Term<'f>| (-y).fma(quotient, x);
    let first = x * inverse;
    let exponent = x_exponent - y_exponent;
    let near = residual(first).fma(inverse, first).with(Op::Ldexp, exponent);
    // That may be one place off: close to a tie, or where a denormal was rounded twice.
    let error = |candidate: Term<'f>| residual(candidate.with(Op::Ldexp, -exponent));
    let missing = error(near);
    let other = beside(near, near.bits().constant(-1).or_else(missing.lt(0.0), 1));
    let is_better = error(other).abs().lt(missing.abs()) & near.lt(f64::INFINITY);
    near.except(is_better, other).copysign(rough).or_else(is_ordinary(rough.abs()), rough)
}

fn root(a: Term<'_>) -> Term<'_> {
    let (fraction, exponent) = apart(a);
    let x = fraction.except((exponent & 1).ne(0), fraction + fraction);
    let narrow = x.convert(Scalar::F32);
    let estimate = narrow.apply(Op::Rsqrt).convert(Scalar::F64);
    // Goldschmidt's iteration refines the root and half of its reciprocal together.
    let (root, half) = (x * estimate, estimate * 0.5);
    let error = (-half).fma(root, 0.5);
    let (mut root, half) = (root.fma(error, root), half.fma(error, half));
    for _ in 0..2 {
        root = (-root).fma(root, x).fma(half, root);
    }
    // Tuckerman's test: the nearest root has `x` between its products with its two neighbours.
    let [below, above] = [-1, 1].map(|places| beside(root, root.bits().constant(places)));
    let exceeds = |neighbour| (-root).fma(neighbour, x).gt(0.0);
    let nearest = root.or_else(exceeds(below), below).except(exceeds(above), above);
    let scale = exponent.sshr(1).resize(Sign::Signed, Scalar::I64) << FRACTION_BITS;
    beside(nearest, scale).or_else(is_ordinary(x), narrow.apply(Op::Sqrt).convert(Scalar::F64))
}
