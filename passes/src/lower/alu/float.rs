//! The expansions of componentwise float ops that keep the op's own precision.

use std::f64::consts::PI;

use spv2ir_ir::{Op, Scalar, Sign, Type};

use super::Expansion;
use crate::rewrite::Term;

/// Whether an op's formula holds for these types. Those that take a float apart need an IEEE one.
pub(super) fn suits(op: Op, operand: Type, result: Type) -> bool {
    use Op::*;
    let float = if op == Nan { result } else { operand };
    let takes_apart = matches!(
        op,
        FractClamped | FrexpFraction | FrexpExponent | Ilogb | Logb | Ldexp | Nan | IsNormal
    );
    match float.element() {
        _ if float.is_microscaling() => matches!(op, ExtractDynamic | InsertDynamic),
        Some(Scalar::E4M3) => !takes_apart && !matches!(op, IsInf | IsFinite | ModfFraction),
        Some(Scalar::BF16 | Scalar::E5M2) => !takes_apart,
        // The series for the inverse tangent stops at single precision.
        Some(Scalar::F64) => !matches!(op, Asin | Acos | Atan | Atan2),
        _ => true,
    }
}

pub(super) fn expansion(op: Op) -> Option<Expansion> {
    arithmetic(op).or_else(|| comparison(op)).or_else(|| representation(op))
}

fn arithmetic(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::FMad => |[a, b, c, _], _| a * b + c,
        Op::FClamp => |[a, b, c, _], _| a.with(Op::FMax, b).with(Op::FMin, c),
        Op::NClamp => |[a, b, c, _], _| a.nmax(b).nmin(c),
        Op::Mix => |[a, b, c, _], _| a * (c.constant(1.0) - c) + b * c,
        Op::Step => |[a, b, ..], _| a.constant(0.0).or_else(b.lt(a), 1.0),
        Op::SmoothStep => |[a, b, c, _], _| {
            let t = ((c - a) / (b - a)).nmax(0.0).nmin(1.0);
            t * t * (t.constant(3.0) - t * 2.0)
        },
        // The product keeps a zero's sign, and makes a zero of a denormal that compares as one.
        Op::FSign => |[a, ..], _| {
            (a * 0.0).or_else(a.eq(0.0), 0.0).except(a.gt(0.0), 1.0).except(a.lt(0.0), -1.0)
        },
        Op::FDim => |[a, b, ..], _| (a - b).except(a.fle(b), 0.0),
        Op::Fract => |[a, ..], _| a - a.apply(Op::Floor),
        Op::FractClamped => |[a, ..], _| {
            let fraction = a.apply(Op::Fract);
            let below_one = 1.0 - power_of_two(-fraction_bits(a) - 1);
            let is_signed_zero = a.eq(0.0) | a.apply(Op::IsInf);
            fraction.except(fraction.eq(1.0), below_one).except(is_signed_zero, signed_zero(a))
        },
        Op::ModfFraction => {
            |[a, ..], _| (a - a.apply(Op::Trunc)).except(a.apply(Op::IsInf), 0.0).copysign(a)
        }
        Op::Round => |[a, ..], _| {
            let whole = a.exact().apply(Op::Trunc);
            whole
                .except(a.constant(0.5).fle((a - whole).abs()), whole + a.constant(1.0).copysign(a))
        },
        Op::Radians => |[a, ..], _| a * (PI / 180.0),
        Op::Degrees => |[a, ..], _| a * (180.0 / PI),
        Op::MinMag => |[a, b, ..], _| {
            let (x, y) = (a.abs(), b.abs());
            a.nmin(b).except(x.lt(y), a).except(y.lt(x), b)
        },
        Op::MaxMag => |[a, b, ..], _| {
            let (x, y) = (a.abs(), b.abs());
            a.nmax(b).except(x.lt(y), b).except(y.lt(x), a)
        },
        Op::Fwidth => |[a, ..], _| a.apply(Op::Ddx).abs() + a.apply(Op::Ddy).abs(),
        Op::FwidthFine => |[a, ..], _| a.apply(Op::DdxFine).abs() + a.apply(Op::DdyFine).abs(),
        Op::FwidthCoarse => {
            |[a, ..], _| a.apply(Op::DdxCoarse).abs() + a.apply(Op::DdyCoarse).abs()
        }
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::FNe => |[a, b, ..], _| a.exact().lt(b) | b.lt(a),
        Op::FEqU => |[a, b, ..], _| !a.with(Op::FNe, b),
        Op::FLtU => |[a, b, ..], _| !b.exact().fle(a),
        Op::FLeU => |[a, b, ..], _| !b.exact().lt(a),
        Op::Ordered => |[a, b, ..], _| !a.with(Op::Unordered, b),
        Op::Unordered => |[a, b, ..], _| a.apply(Op::IsNan) | b.apply(Op::IsNan),
        Op::IsNan => |[a, ..], _| a.exact().with(Op::FNeU, a),
        Op::IsInf => |[a, ..], _| a.exact().abs().eq(f64::INFINITY),
        Op::IsFinite => |[a, ..], _| a.exact().abs().lt(f64::INFINITY),
        Op::IsNormal => |[a, ..], _| a.apply(Op::IsFinite) & exponent_field(a).ne(0),
        Op::SignBit => |[a, ..], _| a.bits().lt(0),
        _ => return None,
    })
}

fn representation(op: Op) -> Option<Expansion> {
    Some(match op {
        Op::CopySign => |[a, b, ..], to| {
            let sign = 1_i64 << (a.width() - 1);
            (a.bits() & !sign | b.bits() & sign).bitcast(to.ty)
        },
        Op::Nan => |[a, ..], to| {
            let quiet = a.formula.constant(to.ty, f64::NAN);
            let payload = a.resize(Sign::Unsigned, quiet.bits().scalar());
            (payload & ((1 << fraction_bits(quiet)) - 1) | quiet.bits()).bitcast(to.ty)
        },
        Op::NextAfter => |[a, b, ..], to| {
            let bits = a.exact().bits();
            let step = bits.constant(1).or_else(a.lt(b).eq(a.gt(0.0)), -1);
            let next = (bits + step).except(a.eq(0.0), signed_zero(b).bits() | 1).bitcast(to.ty);
            next.except(a.eq(b), b).except(a.with(Op::Unordered, b), f64::NAN)
        },
        Op::QuantizeF16 => |[a, ..], to| {
            let rounded = a.exact().to(Op::FConvert, Scalar::F16).to(Op::FConvert, to.scalar);
            rounded.except(a.abs().lt(power_of_two(-14)), signed_zero(a))
        },
        Op::FrexpFraction => |[a, ..], to| {
            let (normal, _) = normalized(a);
            let field = (2 * bias(a) + 1) << fraction_bits(a);
            let fraction = normal.bits() & !field | a.constant(0.5).bits();
            fraction.bitcast(to.ty).or_else(is_scalable(a), a)
        },
        Op::FrexpExponent => |[a, ..], to| {
            (exponent(a) + 1).or_else(is_scalable(a), 0).resize(Sign::Signed, to.scalar)
        },
        Op::Ilogb => |[a, ..], to| {
            let greatest = (to.scalar.mask() >> 1) as i64;
            let exponent = exponent(a).resize(Sign::Signed, to.scalar);
            exponent.or_else(a.apply(Op::IsFinite), greatest).except(a.eq(0.0), !greatest)
        },
        Op::Logb => |[a, ..], to| {
            let exponent = exponent(a).to(Op::SToF, to.scalar);
            exponent.or_else(a.apply(Op::IsFinite), a.abs()).except(a.eq(0.0), f64::NEG_INFINITY)
        },
        Op::Ldexp => |[a, n, ..], to| match to.scalar {
            Scalar::F16 => {
                ldexp(a.exact().to(Op::FConvert, Scalar::F32), n).to(Op::FConvert, to.scalar)
            }
            _ => ldexp(a.exact(), n),
        },
        _ => return None,
    })
}

pub(super) fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn fraction_bits(a: Term<'_>) -> i64 {
    match a.scalar() {
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        _ => 52,
    }
}

fn bias(a: Term<'_>) -> i64 {
    (1 << (a.width() - fraction_bits(a) - 2)) - 1
}

fn signed_zero(a: Term<'_>) -> Term<'_> {
    a.constant(0.0).copysign(a)
}

fn exponent_field(a: Term<'_>) -> Term<'_> {
    a.bits() >> fraction_bits(a) & (2 * bias(a) + 1)
}

/// Whether `a` is finite and not zero.
fn is_scalable(a: Term<'_>) -> Term<'_> {
    a.apply(Op::IsFinite) & !a.eq(0.0)
}

/// `a`, scaled up if it is denormal, and whether it was.
fn normalized(a: Term<'_>) -> (Term<'_>, Term<'_>) {
    let is_denormal = exponent_field(a.exact()).eq(0);
    (a.except(is_denormal, a * power_of_two(fraction_bits(a))), is_denormal)
}

/// The exponent of the leading bit of `a`.
fn exponent(a: Term<'_>) -> Term<'_> {
    let (normal, was_scaled) = normalized(a);
    let field = exponent_field(normal);
    field - field.constant(bias(a) + fraction_bits(a)).or_else(was_scaled, bias(a))
}

/// Scales in three steps, since the power itself may not be a float. A step down stops a whole
/// fraction above the denormals, so that only the last one rounds.
fn ldexp<'e>(mut a: Term<'e>, n: Term<'e>) -> Term<'e> {
    let (greatest, least) = (bias(a), 1 - bias(a));
    let n = if n.width() > 32 { n.smax(-4096).smin(4096) } else { n };
    let mut n = n.resize(Sign::Signed, Scalar::I32);
    let power = |n: Term<'e>, like: Term<'e>| {
        let field = (n + greatest).resize(Sign::Signed, like.bits().scalar());
        (field << fraction_bits(like)).bitcast(like.ty())
    };
    for _ in 0..2 {
        let down = n.constant(least + fraction_bits(a) + 1).or_else(n.lt(least), 0);
        let step = down.except(n.gt(greatest), greatest);
        (a, n) = (a * power(step, a), n - step);
    }
    a * power(n.smax(least).smin(greatest), a)
}
