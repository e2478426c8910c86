//! Between a small float's bits and `f32`, which holds each of its values.
//!
//! A wider number first becomes an `f32` whose last bit is set if anything was lost. Rounding that
//! to far fewer digits gives what rounding once would, in every direction. No step depends on how
//! the GPU rounds.

use spv2ir_ir::{FloatControls, Format, Op, Rounding, Scalar, Sign, Type};

use crate::lower::widen::has_control;
use crate::rewrite::Term;

const FRACTION_BITS: i64 = 23;
const BIAS: i64 = 127;
const SIGN: i64 = 1 << 31;
const INFINITY: i64 = 0xff << FRACTION_BITS;
/// As a fraction it makes a NaN quiet, and alone it is 2^-127, the least `e8m0`.
const HALF: i64 = 1 << (FRACTION_BITS - 1);

fn single(bits: Term<'_>) -> Term<'_> {
    bits.to(Op::Bitcast, Scalar::F32)
}

/// The value of a float of this format.
pub(super) fn decode(bits: Term<'_>, scalar: Scalar) -> Term<'_> {
    let format = Format::new(scalar);
    let last_place = f64::from(format.least_exponent()).exp2();
    if scalar == Scalar::MxInt8 {
        return bits.resize(Sign::Signed, Scalar::I32).to(Op::SToF, Scalar::F32) * last_place;
    }
    let bits = bits.resize(Sign::Unsigned, Scalar::I32);
    let gap = FRACTION_BITS - i64::from(format.fraction_bits());
    match scalar {
        Scalar::BF16 => return single(bits << gap),
        Scalar::E8M0 => {
            return single((bits << gap).umax(HALF).except(bits.eq(0xff), INFINITY | HALF));
        }
        _ => {}
    }
    let magnitude = bits & (format.sign_bit() as i64 - 1);
    let normal = (magnitude << gap) + ((BIAS - i64::from(format.bias())) << FRACTION_BITS);
    let denormal = (magnitude.to(Op::UToF, Scalar::F32) * last_place).bits();
    let mut wide = denormal.or_else(magnitude.ult(1 << format.fraction_bits()), normal);
    if format.has_nan() {
        wide = wide.or_else(magnitude.ult(format.infinity() as i64), normal | INFINITY);
    }
    single(wide | (bits << (32 - i64::from(scalar.bits()))) & SIGN)
}

/// An `f32` as an entry point that flushes denormals sees it. The comparison flushes only in those.
pub(super) fn flushed(a: Term<'_>) -> Term<'_> {
    if !has_control(&a.formula.module(), Scalar::F32, FloatControls::FLUSH_DENORMS) {
        return a;
    }
    single(a.bits().except(a.eq(0.0), a.bits() & SIGN))
}

pub(super) fn odd_of_float(a: Term<'_>) -> Term<'_> {
    match a.scalar() {
        Scalar::F32 => flushed(a),
        Scalar::F64 => {
            let near = a.convert(Scalar::F32);
            let back = near.convert(Scalar::F64);
            let inward = near.bits().except(back.abs().gt(a.abs()), near.bits() - 1);
            single(inward.except(back.ne(a), inward | 1))
        }
        _ => a.convert(Scalar::F32),
    }
}

pub(super) fn odd_of_integer(a: Term<'_>, sign: Sign) -> Term<'_> {
    let to_float = if sign == Sign::Signed { Op::SToF } else { Op::UToF };
    if a.width() <= FRACTION_BITS {
        return a.resize(sign, Scalar::I32).to(to_float, Scalar::F32);
    }
    let magnitude = if sign == Sign::Signed { a.abs() } else { a };
    let top = (magnitude | 1 << FRACTION_BITS).apply(Op::UFindMsb);
    let dropped = top.resize(Sign::Unsigned, Scalar::I32) - FRACTION_BITS;
    let kept = magnitude >> dropped;
    let digits = kept.resize(Sign::Unsigned, Scalar::I32);
    let odd = digits.or_else((kept << dropped).eq(magnitude), digits | 1);
    let bits = odd.to(Op::UToF, Scalar::F32).bits() + (dropped << FRACTION_BITS);
    single(if sign == Sign::Signed { bits.except(a.lt(0), bits | SIGN) } else { bits })
}

/// A small format, with the rounding and the saturation that an instruction asks for.
#[derive(Clone, Copy)]
pub(super) struct Target(Format);

impl Target {
    pub fn new(ty: Type, rounding: Option<Rounding>, saturates: bool) -> Self {
        let format = Format::new(ty.element().unwrap_or(Scalar::BF16));
        Self(Format { rounding: rounding.unwrap_or(format.rounding), saturates, ..format })
    }

    /// The bits of an `f32` in this format, in an `i32`.
    pub fn encode(self, a: Term<'_>) -> Term<'_> {
        let Self(format) = self;
        let (bits, nan) = (a.bits(), format.nan() as i64);
        let size = bits & !SIGN;
        let magnitude = self.magnitude(size, bits.lt(0));
        let sign = (bits >> (32 - i64::from(format.scalar.bits()))) & format.sign_bit() as i64;
        let signed = match format.scalar {
            Scalar::E8M0 => magnitude.umax(1) - 1,
            Scalar::MxInt8 => magnitude.except(bits.lt(0), -magnitude),
            Scalar::E4M3 if !format.saturates => (magnitude | sign).except(magnitude.eq(nan), nan),
            _ => magnitude | sign,
        };
        signed.or_else(size.ule(INFINITY), nan)
    }

    /// The rounded magnitude, as [`Format`] counts it, of the `f32` whose unsigned bits are `size`.
    fn magnitude<'f>(self, size: Term<'f>, is_negative: Term<'f>) -> Term<'f> {
        let Self(format) = self;
        let (digits, shift) = self.aligned(size);
        let limit = |stays_finite| size.constant(format.limit(stays_finite) as i64);
        let unit = size.constant(1) << shift;
        if format.rounding == Rounding::NearestEven {
            // Each power of two is odd, as its one digit is 1.
            let last = if format.scalar == Scalar::E8M0 {
                size.constant(1)
            } else {
                (digits >> shift) & 1
            };
            let nearest = (digits + ((unit >> 1) - 1) + last) >> shift;
            // A finite `f32` rounds to no more than the infinity of a `bf16`.
            let fits = format.scalar == Scalar::BF16 && !format.saturates;
            return if fits { nearest } else { nearest.umin(limit(false)) };
        }
        let inward = (digits >> shift).umin(limit(true)).except(size.eq(INFINITY), limit(false));
        let outward = || ((digits + (unit - 1)) >> shift).umin(limit(false));
        match format.rounding {
            Rounding::Up => inward.or_else(is_negative, outward()),
            Rounding::Down => inward.except(is_negative, outward()),
            _ => inward,
        }
    }

    /// The unrounded magnitude in fixed point, and how many bits it has below the point.
    fn aligned(self, size: Term<'_>) -> (Term<'_>, Term<'_>) {
        let gap = FRACTION_BITS - i64::from(self.0.fraction_bits());
        // The exponent field that the least normal number has as an `f32`.
        let least = BIAS + 1 - i64::from(self.0.bias());
        match least {
            0 => (size + size.umin(1 << FRACTION_BITS), size.constant(gap)),
            1 => (size, size.constant(gap)),
            _ => {
                let field = (size >> FRACTION_BITS).umax(1).umin(least);
                let shift = (size.constant(gap + least) - field).umin(FRACTION_BITS + 2);
                (size - ((field - 1) << FRACTION_BITS), shift)
            }
        }
    }
}
