//! The float formats, and the operations that IEEE 754 wants correctly rounded.
//!
//! An `f64` holds every value of every format, so ops pass floats around as `f64`.
//!
//! Each format is read as a sign and a *magnitude*, which counts its values up from zero. `mxint8`
//! has the magnitudes of a float with one bit of exponent, and `e8m0` those of one with no fraction.

use super::wide::Wide;
use crate::{Rounding, Scalar};

/// An element type, with the rules for reading and writing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Format {
    pub scalar: Scalar,
    pub rounding: Rounding,
    /// Denormals are read and written as zero.
    pub flushes: bool,
    /// What is too large becomes the largest finite value.
    pub saturates: bool,
}

impl Scalar {
    /// The value of a float of this format.
    pub fn decode_float(self, bits: u64) -> f64 {
        Format::new(self).decode(bits)
    }

    /// The bits of the nearest float of this format.
    pub fn encode_float(self, value: f64) -> u64 {
        Format::new(self).encode(value)
    }
}

impl Format {
    pub const fn new(scalar: Scalar) -> Self {
        Self { scalar, rounding: Rounding::NearestEven, flushes: false, saturates: false }
    }

    /// Whether it follows the rules of the host's own arithmetic.
    pub fn is_plain(self) -> bool {
        self == Self::new(self.scalar)
    }

    pub fn fraction_bits(self) -> u32 {
        match self.scalar {
            Scalar::F64 => 52,
            Scalar::F32 => 23,
            Scalar::F16 => 10,
            Scalar::BF16 => 7,
            Scalar::MxInt8 => 6,
            Scalar::E4M3 | Scalar::E2M3 => 3,
            Scalar::E2M1 => 1,
            Scalar::E8M0 => 0,
            _ => 2,
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.scalar.bits() - 1)
    }

    /// What the exponent field of a magnitude holds for 1.0.
    pub fn bias(self) -> i32 {
        match self.scalar {
            Scalar::F64 => 1023,
            Scalar::E8M0 => 128,
            Scalar::F32 | Scalar::BF16 => 127,
            Scalar::F16 | Scalar::E5M2 => 15,
            Scalar::E4M3 => 7,
            Scalar::E3M2 => 3,
            _ => 1,
        }
    }

    pub fn has_infinity(self) -> bool {
        self.scalar != Scalar::E4M3 && !self.scalar.is_microscaling()
    }

    pub fn has_nan(self) -> bool {
        self.scalar == Scalar::E8M0 || !self.scalar.is_microscaling()
    }

    /// The exponent of the last place of a denormal.
    pub fn least_exponent(self) -> i32 {
        1 - self.bias() - self.fraction_bits() as i32
    }

    /// The magnitude after the largest finite one. A format with no infinity has its NaN there, if any.
    pub fn infinity(self) -> u64 {
        let ones = self.sign_bit() - 1;
        match self.scalar {
            Scalar::E4M3 => ones,
            Scalar::E8M0 => 256,
            scalar if scalar.is_microscaling() => ones + 1,
            _ => ones >> self.fraction_bits() << self.fraction_bits(),
        }
    }

    /// The greatest magnitude that rounding may give.
    pub fn limit(self, stays_finite: bool) -> u64 {
        self.infinity() - u64::from(stays_finite || self.saturates || !self.has_nan())
    }

    /// The bits that a NaN becomes, which are those of zero in a format that has none.
    pub fn nan(self) -> u64 {
        match self.scalar {
            Scalar::E8M0 => 0xff,
            _ if !self.has_nan() => 0,
            _ => self.infinity() | 1 << (self.fraction_bits() - 1),
        }
    }

    pub fn is_normal(self, bits: u64) -> bool {
        (1 << self.fraction_bits()..self.infinity()).contains(&(bits & !self.sign_bit()))
    }

    pub fn flush(self, bits: u64) -> u64 {
        let is_denormal = (bits & !self.sign_bit()) >> self.fraction_bits() == 0;
        if self.flushes && is_denormal { bits & self.sign_bit() } else { bits }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        let bits = if self.flushes { self.flush(bits) } else { bits };
        match self.scalar {
            Scalar::F64 => f64::from_bits(bits),
            Scalar::F32 => f64::from(f32::from_bits(bits as u32)),
            _ => self.decode_narrow(bits),
        }
    }

    fn decode_narrow(self, bits: u64) -> f64 {
        let (negative, magnitude) = match self.scalar {
            Scalar::E8M0 => (false, (bits & 0xff) + 1),
            Scalar::MxInt8 => ((bits as i8) < 0, (bits as i8).unsigned_abs().into()),
            _ => (bits & self.sign_bit() != 0, bits & (self.sign_bit() - 1)),
        };
        let value = if magnitude < self.infinity() || !self.has_nan() {
            let scale = (magnitude >> self.fraction_bits()).saturating_sub(1);
            let mantissa = magnitude - (scale << self.fraction_bits());
            libm::scalbn(mantissa as f64, self.least_exponent() + scale as i32)
        } else if magnitude == self.infinity() && self.has_infinity() {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if negative { -value } else { value }
    }

    #[inline]
    pub fn encode(self, x: f64) -> u64 {
        match self.scalar {
            _ if x.is_nan() => self.nan(),
            Scalar::F64 if self.is_plain() => x.to_bits(),
            Scalar::F32 if self.is_plain() => u64::from((x as f32).to_bits()),
            _ if x.is_infinite() => self.signed(x < 0.0, self.limit(false)),
            _ => self.round(Wide::new(x)),
        }
    }

    fn signed(self, negative: bool, magnitude: u64) -> u64 {
        match self.scalar {
            Scalar::E8M0 => magnitude.saturating_sub(1),
            _ if !negative => magnitude,
            Scalar::MxInt8 => magnitude.wrapping_neg() & 0xff,
            Scalar::E4M3 if magnitude == self.nan() => magnitude,
            _ => magnitude | self.sign_bit(),
        }
    }

    /// The bits of a microscaling format's nearest value, unless `x` is outside its range.
    pub fn encode_in_range(self, x: f64) -> Option<u64> {
        let exact = (0..=self.scalar.mask()).find(|&bits| self.decode(bits).total_cmp(&x).is_eq());
        let least = if self.scalar == Scalar::E8M0 { self.decode(0) } else { f64::MIN };
        let fits = || x.is_finite() && self.magnitude(Wide::new(x)) < self.infinity().into();
        exact.or_else(|| (x >= least && fits()).then(|| self.encode(x)))
    }

    pub(super) fn round(self, x: Wide) -> u64 {
        let stops_short = self.rounding != Rounding::NearestEven && !self.rounds_outward(x);
        let limit = self.limit(stops_short);
        self.flush(self.signed(x.negative, self.magnitude(x).min(u128::from(limit)) as u64))
    }

    fn rounds_outward(self, x: Wide) -> bool {
        self.rounding == if x.negative { Rounding::Down } else { Rounding::Up }
    }

    /// The bits of the rounded magnitude, as if the exponent field had no top.
    pub fn magnitude(self, x: Wide) -> u128 {
        if x.mantissa == 0 {
            return 0;
        }
        let top = x.exponent + x.mantissa.ilog2() as i32;
        let last_place = (top - self.fraction_bits() as i32).max(self.least_exponent());
        // What is dropped is scaled so that `HALF` is half of the last place.
        const HALF: u128 = 1 << 127;
        let (kept, dropped) = match last_place - x.exponent {
            shift @ ..=0 => (x.mantissa << -shift, 0),
            shift @ 1..=127 => (x.mantissa >> shift, x.mantissa << (128 - shift)),
            _ => (0, 1),
        };
        let carries = match self.rounding {
            Rounding::NearestEven => dropped | (kept & 1) > HALF,
            _ => self.rounds_outward(x) && dropped != 0,
        };
        // The mantissa's leading bit, and a carry out of it, add to the exponent field.
        let scale = (last_place - self.least_exponent()) as u128;
        (scale << self.fraction_bits()) + kept + u128::from(carries)
    }

    /// `x` rounded to this format.
    #[inline]
    pub fn snap(self, x: f64) -> f64 {
        self.decode(self.encode(x))
    }

    /// Rounds a sum, product, quotient or root, of which `nearest` is the host's result. Rounding
    /// that again to the nearest is harmless, as an `f64` has over twice the digits of the others.
    #[inline]
    fn basic(self, nearest: f64, is_finite: bool, exact: impl FnOnce() -> Wide) -> f64 {
        if self.rounding == Rounding::NearestEven || !is_finite {
            self.snap(nearest)
        } else {
            self.decode(self.round(exact()))
        }
    }

    pub fn add(self, a: f64, b: f64) -> f64 {
        let exact = || Wide::new(a).plus(Wide::new(b), self.rounding == Rounding::Down);
        self.basic(a + b, a.is_finite() && b.is_finite(), exact)
    }

    pub fn sub(self, a: f64, b: f64) -> f64 {
        self.add(a, -b)
    }

    pub fn mul(self, a: f64, b: f64) -> f64 {
        self.basic(a * b, a.is_finite() && b.is_finite(), || Wide::new(a).times(Wide::new(b)))
    }

    pub fn div(self, a: f64, b: f64) -> f64 {
        let is_finite = a.is_finite() && b.is_finite() && b != 0.0;
        self.basic(a / b, is_finite, || Wide::new(a).over(Wide::new(b)))
    }

    pub fn sqrt(self, a: f64) -> f64 {
        self.basic(a.sqrt(), a.is_finite() && a > 0.0, || Wide::new(a).sqrt())
    }

    pub fn fma(self, a: f64, b: f64, c: f64) -> f64 {
        if !(a.is_finite() && b.is_finite() && c.is_finite()) {
            return self.snap(a.mul_add(b, c));
        }
        let product = Wide::new(a).times(Wide::new(b));
        self.decode(self.round(product.plus(Wide::new(c), self.rounding == Rounding::Down)))
    }

    /// The bits of `a * 2^n`.
    pub fn scale(self, a: f64, n: i64) -> u64 {
        if !a.is_finite() {
            return self.encode(a);
        }
        let wide = Wide::new(a);
        self.round(Wide { exponent: wide.exponent + n.clamp(-4096, 4096) as i32, ..wide })
    }
}
