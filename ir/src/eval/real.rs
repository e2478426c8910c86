//! Componentwise ops on floats.
//!
//! An op that is defined by a formula rounds each step of it. The transcendental ones are `libm`'s
//! in `f64`, which gives the same result on every host.

use std::f64::consts::PI;

use super::wide::Wide;
use super::{Code, Context, Format, rows};
use crate::{Op, Rounding, Scalar};

pub(super) fn code(op: Op, context: &Context) -> Option<Code> {
    native(op, context)
        .or_else(|| arithmetic(op).or_else(|| transcendental(op)).map(Code::Real))
        .or_else(|| comparison(op).or_else(|| mixed(op)).map(Code::Component))
}

/// Faster code for the commonest ops on `f32`, where the host's arithmetic gives the same bits.
fn native(op: Op, context: &Context) -> Option<Code> {
    let float = |format: Format| format == Format::new(Scalar::F32);
    let word = |format: Format| format == Format::new(Scalar::I32);
    let plain = context.rounding.is_none() && context.to.is_plain();
    let (from_float, from_word) = (plain && float(context.from), plain && word(context.from));
    Some(match op {
        Op::UToF if from_word && float(context.to) => rows!(|_, a| bits(a as u32 as f32)),
        Op::SToF if from_word && float(context.to) => rows!(|_, a| bits(a as i32 as f32)),
        _ if !from_float => return None,
        Op::FToU if word(context.to) => rows!(|_, a| (single(a) as u32).into()),
        Op::FToS if word(context.to) => rows!(|_, a| (single(a) as i32 as u32).into()),
        Op::FAdd => rows!(|_, a, b| bits(single(a) + single(b))),
        Op::FSub => rows!(|_, a, b| bits(single(a) - single(b))),
        Op::FMul => rows!(|_, a, b| bits(single(a) * single(b))),
        Op::FDiv => rows!(|_, a, b| bits(single(a) / single(b))),
        Op::Sqrt => rows!(|_, a| bits(single(a).sqrt())),
        Op::Fma => rows!(|_, a, b, c| bits(single(a).mul_add(single(b), single(c)))),
        Op::FMad => rows!(|_, a, b, c| bits(single(a) * single(b) + single(c))),
        Op::FEq => rows!(|_, a, b| (single(a) == single(b)).into()),
        Op::FLt => rows!(|_, a, b| (single(a) < single(b)).into()),
        Op::FLe => rows!(|_, a, b| (single(a) <= single(b)).into()),
        _ => return None,
    })
}

#[inline]
fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline]
fn bits(x: f32) -> u64 {
    u64::from(if x.is_nan() { 0x7fc0_0000 } else { x.to_bits() })
}

fn arithmetic(op: Op) -> Option<fn(Format, [f64; 3]) -> f64> {
    Some(match op {
        Op::FConvert => |_, [a, ..]| a,
        Op::FAdd => |f, [a, b, _]| f.add(a, b),
        Op::FSub => |f, [a, b, _]| f.sub(a, b),
        Op::FMul => |f, [a, b, _]| f.mul(a, b),
        Op::FDiv => |f, [a, b, _]| f.div(a, b),
        Op::Sqrt => |f, [a, ..]| f.sqrt(a),
        Op::Fma => |f, [a, b, c]| f.fma(a, b, c),
        Op::FMad => |f, [a, b, c]| f.add(f.mul(a, b), c),
        Op::FRem => |_, [a, b, _]| libm::fmod(a, b),
        Op::FMod => |f, [a, b, _]| match libm::fmod(a, b) {
            rest if rest != 0.0 && (rest < 0.0) != (b < 0.0) => f.add(rest, b),
            rest => rest.copysign(b),
        },
        Op::Remainder => |_, [a, b, _]| libm::remainder(a, b),
        Op::FDim => |f, [a, b, _]| if a <= b { 0.0 } else { f.sub(a, b) },
        Op::FSign => |_, [a, ..]| match a {
            _ if a.is_nan() => 0.0,
            0.0 => a,
            _ => a.signum(),
        },
        Op::Floor => |_, [a, ..]| a.floor(),
        Op::Ceil => |_, [a, ..]| a.ceil(),
        Op::Trunc => |_, [a, ..]| a.trunc(),
        Op::Round => |_, [a, ..]| a.round(),
        Op::RoundEven => |_, [a, ..]| a.round_ties_even(),
        Op::Fract => |f, [a, ..]| f.sub(a, a.floor()),
        Op::FractClamped => |f, [a, ..]| match f.sub(a, a.floor()) {
            _ if a == 0.0 || a.is_infinite() => 0f64.copysign(a),
            1.0 => f.decode(f.encode(1.0) - 1),
            fraction => fraction,
        },
        Op::ModfFraction => |_, [a, ..]| if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a),
        Op::FrexpFraction => |_, [a, ..]| libm::frexp(a).0,
        Op::QuantizeF16 => |_, [a, ..]| {
            let is_denormal = a.abs() < 1.0 / 16384.0;
            if is_denormal { 0f64.copysign(a) } else { Format::new(Scalar::F16).snap(a) }
        },
        Op::FMin | Op::NMin => |_, [a, b, _]| min(a, b),
        Op::FMax | Op::NMax => |_, [a, b, _]| max(a, b),
        Op::MinMag => |_, [a, b, _]| by_magnitude(a, b).map_or(min(a, b), |(lesser, _)| lesser),
        Op::MaxMag => |_, [a, b, _]| by_magnitude(a, b).map_or(max(a, b), |(_, greater)| greater),
        Op::FClamp | Op::NClamp => |_, [a, b, c]| min(max(a, b), c),
        Op::Step => |_, [a, b, _]| if b < a { 0.0 } else { 1.0 },
        Op::Mix => |f, [a, b, c]| f.add(f.mul(a, f.sub(1.0, c)), f.mul(b, c)),
        Op::SmoothStep => |f, [a, b, c]| {
            let t = min(max(f.div(f.sub(c, a), f.sub(b, a)), 0.0), 1.0);
            f.mul(f.mul(t, t), f.sub(3.0, f.mul(2.0, t)))
        },
        _ => return None,
    })
}

fn transcendental(op: Op) -> Option<fn(Format, [f64; 3]) -> f64> {
    Some(match op {
        Op::Rsqrt => |_, [a, ..]| 1.0 / a.sqrt(),
        Op::Cbrt => |_, [a, ..]| libm::cbrt(a),
        Op::Hypot => |_, [a, b, _]| libm::hypot(a, b),
        Op::Exp => |_, [a, ..]| libm::exp(a),
        Op::Exp2 => |_, [a, ..]| libm::exp2(a),
        Op::Exp10 => |_, [a, ..]| libm::exp10(a),
        Op::Expm1 => |_, [a, ..]| libm::expm1(a),
        Op::Log => |_, [a, ..]| libm::log(a),
        Op::Log2 => |_, [a, ..]| libm::log2(a),
        Op::Log10 => |_, [a, ..]| libm::log10(a),
        Op::Log1p => |_, [a, ..]| libm::log1p(a),
        Op::Logb => |_, [a, ..]| match a {
            0.0 => f64::NEG_INFINITY,
            _ if a.is_finite() => libm::ilogb(a).into(),
            _ => a.abs(),
        },
        Op::Pow => |_, [a, b, _]| libm::pow(a, b),
        Op::Powr => |_, [a, b, _]| {
            let has_no_exponent = (b * libm::log(a)).is_nan();
            if has_no_exponent { f64::NAN } else { libm::pow(a.abs(), b) }
        },
        Op::Sin => |_, [a, ..]| libm::sin(a),
        Op::Cos => |_, [a, ..]| libm::cos(a),
        Op::Tan => |_, [a, ..]| libm::tan(a),
        Op::Asin => |_, [a, ..]| libm::asin(a),
        Op::Acos => |_, [a, ..]| libm::acos(a),
        Op::Atan => |_, [a, ..]| libm::atan(a),
        Op::Atan2 => |_, [a, b, _]| libm::atan2(a, b),
        Op::Sinh => |_, [a, ..]| libm::sinh(a),
        Op::Cosh => |_, [a, ..]| libm::cosh(a),
        Op::Tanh => |_, [a, ..]| libm::tanh(a),
        Op::Asinh => |_, [a, ..]| libm::asinh(a),
        Op::Acosh => |_, [a, ..]| if a < 1.0 { f64::NAN } else { libm::acosh(a) },
        Op::Atanh => |_, [a, ..]| libm::atanh(a),
        Op::SinPi => |_, [a, ..]| sin_pi(a),
        Op::CosPi => |_, [a, ..]| cos_pi(a),
        Op::TanPi => |_, [a, ..]| sin_pi(a) / cos_pi(a),
        Op::AsinPi => |_, [a, ..]| libm::asin(a) / PI,
        Op::AcosPi => |_, [a, ..]| libm::acos(a) / PI,
        Op::AtanPi => |_, [a, ..]| libm::atan(a) / PI,
        Op::Atan2Pi => |_, [a, b, _]| libm::atan2(a, b) / PI,
        Op::Erf => |_, [a, ..]| libm::erf(a),
        Op::Erfc => |_, [a, ..]| libm::erfc(a),
        Op::Lgamma => |_, [a, ..]| libm::lgamma(a),
        Op::Tgamma => |_, [a, ..]| libm::tgamma(a),
        Op::Radians => |_, [a, ..]| a.to_radians(),
        Op::Degrees => |_, [a, ..]| a.to_degrees(),
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<fn(&Context, [u64; 4]) -> u64> {
    use std::cmp::Ordering::{Equal, Greater, Less};
    macro_rules! when {
        ($order:pat) => {
            |t, [a, b, ..]| matches!(t.real(a).partial_cmp(&t.real(b)), $order).into()
        };
    }
    Some(match op {
        Op::FEq => when!(Some(Equal)),
        Op::FNe => when!(Some(Less | Greater)),
        Op::FLt => when!(Some(Less)),
        Op::FLe => when!(Some(Less | Equal)),
        Op::FEqU => when!(None | Some(Equal)),
        Op::FNeU => when!(None | Some(Less | Greater)),
        Op::FLtU => when!(None | Some(Less)),
        Op::FLeU => when!(None | Some(Less | Equal)),
        Op::Ordered => when!(Some(Less | Equal | Greater)),
        Op::Unordered => |t, [a, b, ..]| (t.real(a).is_nan() || t.real(b).is_nan()).into(),
        Op::IsNan => |t, [a, ..]| t.real(a).is_nan().into(),
        Op::IsInf => |t, [a, ..]| t.real(a).is_infinite().into(),
        Op::IsFinite => |t, [a, ..]| t.real(a).is_finite().into(),
        Op::IsNormal => |t, [a, ..]| t.from.is_normal(a).into(),
        Op::SignBit => |t, [a, ..]| (a & t.from.sign_bit() != 0).into(),
        _ => return None,
    })
}

/// The ops that work on a float's bits, or that have an integer on one side.
fn mixed(op: Op) -> Option<fn(&Context, [u64; 4]) -> u64> {
    Some(match op {
        Op::Fence => |_, [a, ..]| a,
        Op::BitsToF | Op::FToBits => |t, [a, ..]| a & t.from.scalar.mask() & t.to.scalar.mask(),
        Op::FNeg => |t, [a, ..]| t.to.flush(a ^ t.to.sign_bit()),
        Op::FAbs => |t, [a, ..]| t.to.flush(a & !t.to.sign_bit()),
        Op::CopySign => |t, [a, b, ..]| a & !t.to.sign_bit() | b & t.to.sign_bit(),
        Op::Nan => |t, [a, ..]| t.to.nan() | a & ((1 << t.to.fraction_bits()) - 1),
        Op::NextAfter => |t, [a, b, ..]| match (t.real(a), t.real(b)) {
            (x, y) if x.is_nan() || y.is_nan() => t.to.nan(),
            (x, y) if x == y => b,
            (0.0, _) => b & t.to.sign_bit() | 1,
            (x, y) if (x < y) == (x > 0.0) => a + 1,
            _ => a - 1,
        },
        Op::UToF => |t, [a, ..]| t.to.round(Wide::integer(a.into())),
        Op::SToF => |t, [a, ..]| t.to.round(Wide::integer(t.signed(a).into())),
        Op::FToU => |t, [a, ..]| t.clamp_unsigned(t.whole(a)),
        Op::FToS => |t, [a, ..]| t.clamp_signed(t.whole(a)),
        Op::FrexpExponent => |t, [a, ..]| t.clamp_signed(libm::frexp(t.real(a)).1.into()),
        Op::Ilogb => |t, [a, ..]| match t.real(a) {
            0.0 => t.clamp_signed(i128::MIN),
            a if a.is_finite() => t.clamp_signed(libm::ilogb(a).into()),
            _ => t.clamp_signed(i128::MAX),
        },
        Op::LgammaSign => |t, [a, ..]| match t.real(a) {
            pole if pole <= 0.0 && pole.fract() == 0.0 => 0,
            a => t.clamp_signed(libm::lgamma_r(a).1.into()),
        },
        Op::RemquoQuotient => {
            |t, [a, b, ..]| t.clamp_signed((libm::remquo(t.real(a), t.real(b)).1 % 128).into())
        }
        Op::Ldexp => |t, [a, n, ..]| t.to.scale(t.real(a), t.second.sign_extend(n)),
        Op::Pown => {
            |t, [a, n, ..]| t.to.encode(odd_or_even(t.real(a), n, t.second.sign_extend(n) as f64))
        }
        Op::Rootn => |t, [a, n, ..]| t.to.encode(root(t.real(a), t.second.sign_extend(n))),
        _ => return None,
    })
}

impl Context {
    /// A component of the first operand's type, read as a float.
    #[inline]
    pub(super) fn real(&self, bits: u64) -> f64 {
        self.from.decode(bits)
    }

    /// A float rounded to an integer; NaN gives 0.
    fn whole(&self, bits: u64) -> i128 {
        let x = self.real(bits);
        (match self.rounding.unwrap_or(Rounding::TowardZero) {
            Rounding::NearestEven => x.round_ties_even(),
            Rounding::Up => x.ceil(),
            Rounding::Down => x.floor(),
            Rounding::TowardZero => x,
        }) as i128
    }
}

/// It passes over a NaN, and puts -0 below +0 so that the operands may be swapped.
fn min(a: f64, b: f64) -> f64 {
    if a.is_nan() || b < a || b == a && b.is_sign_negative() { b } else { a }
}

pub(super) fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

/// The lesser and the greater in magnitude, if one is.
fn by_magnitude(a: f64, b: f64) -> Option<(f64, f64)> {
    (a.abs() < b.abs()).then_some((a, b)).or((b.abs() < a.abs()).then_some((b, a)))
}

/// `|a|` to a power, with the sign of `a` when `n` is odd.
fn odd_or_even(a: f64, n: u64, power: f64) -> f64 {
    let magnitude = libm::pow(a.abs(), power);
    if n % 2 == 1 { magnitude.copysign(a) } else { magnitude }
}

fn root(a: f64, n: i64) -> f64 {
    if n == 0 || a < 0.0 && n % 2 == 0 {
        return f64::NAN;
    }
    let estimate = odd_or_even(a, n as u64, 1.0 / n as f64);
    // A step of Newton's method makes up for the rounding of `1 / n`.
    let error = (a / odd_or_even(estimate, n as u64, n as f64) - 1.0) / n as f64;
    if error.abs() < 1e-10 { estimate.mul_add(error, estimate) } else { estimate }
}

/// The argument is reduced exactly, so that multiples of a half give exact results.
fn sin_pi(a: f64) -> f64 {
    let turn = libm::fmod(a.abs(), 2.0);
    let half_turn = turn.fract();
    let magnitude = libm::sin(PI * half_turn.min(1.0 - half_turn));
    if (turn > 1.0) != a.is_sign_negative() { -magnitude } else { magnitude }
}

fn cos_pi(a: f64) -> f64 {
    let turn = libm::fmod(a.abs(), 2.0);
    match turn.min(2.0 - turn) {
        near @ ..0.25 => libm::cos(PI * near),
        far => libm::sin(PI * (0.5 - far)),
    }
}
