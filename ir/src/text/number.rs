//! Scalars as text, in both directions. What is written reads back as the same bits.

use std::fmt::{self, Write};

use crate::{Scalar, Sign, Type};

/// A signless integer of greater magnitude is more likely a bit pattern than a quantity.
const LARGEST_DECIMAL: u64 = 1 << 24;

/// Writes one component of `ty`.
pub(super) fn write(out: &mut impl Write, ty: Type, bits: u64) -> fmt::Result {
    let scalar = ty.element().unwrap_or(Scalar::I64);
    let signed = scalar.sign_extend(bits);
    match (scalar, ty.sign()) {
        _ if bits > scalar.mask() => write!(out, "{bits:#x}"),
        (Scalar::Bool, _) => write!(out, "{}", bits != 0),
        _ if scalar.is_float() => Float(scalar).write(out, bits),
        (_, Some(Sign::Unsigned)) => write!(out, "{bits}"),
        (_, None) if signed.unsigned_abs() > LARGEST_DECIMAL => write!(out, "{bits:#x}"),
        _ => write!(out, "{signed}"),
    }
}

/// The bits of a scalar. Hexadecimal gives the bits themselves, for floats too.
pub(super) fn parse(scalar: Scalar, word: &str) -> Option<u64> {
    let fits = |bits: &u64| *bits <= scalar.mask();
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().filter(fits);
    }
    match scalar {
        Scalar::Bool => word.parse::<bool>().ok().map(u64::from),
        _ if scalar.is_float() => Float(scalar).parse(word),
        _ => word.parse().ok().filter(fits).or_else(|| {
            let signed: i64 = word.parse().ok()?;
            let bits = signed as u64 & scalar.mask();
            (scalar.sign_extend(bits) == signed).then_some(bits)
        }),
    }
}

/// A float format. A magnitude is the bits without the sign, and magnitudes sort as their values do.
#[derive(Clone, Copy)]
struct Float(Scalar);

impl Float {
    fn fraction_bits(self) -> u32 {
        match self.0 {
            Scalar::E5M2 => 2,
            Scalar::E4M3 => 3,
            Scalar::BF16 => 7,
            Scalar::F16 => 10,
            Scalar::F32 => 23,
            _ => 52,
        }
    }

    fn sign_bit(self) -> u64 {
        1 << (self.0.bits() - 1)
    }

    fn infinity(self) -> Option<u64> {
        (self.0 != Scalar::E4M3).then(|| self.sign_bit() - (1 << self.fraction_bits()))
    }

    fn quiet_nan(self) -> u64 {
        let quiet = 1 << (self.fraction_bits() - 1);
        self.infinity().map_or(self.sign_bit() - 1, |infinity| infinity | quiet)
    }

    /// The least magnitude that is not finite.
    fn limit(self) -> u64 {
        self.infinity().unwrap_or(self.quiet_nan())
    }

    fn write(self, out: &mut impl Write, bits: u64) -> fmt::Result {
        let magnitude = bits & !self.sign_bit();
        out.write_str(if magnitude == bits { "" } else { "-" })?;
        match self.0 {
            _ if Some(magnitude) == self.infinity() => out.write_str("inf"),
            _ if magnitude == self.quiet_nan() => out.write_str("nan"),
            _ if magnitude > self.limit() => write!(out, "nan.{:#x}", magnitude - self.limit()),
            Scalar::F32 => write!(out, "{:?}", f32::from_bits(magnitude as u32)),
            Scalar::F64 => write!(out, "{:?}", f64::from_bits(magnitude)),
            _ => write!(out, "{:?}", self.shortest(magnitude)),
        }
    }

    fn parse(self, word: &str) -> Option<u64> {
        let (sign, word) = word.strip_prefix('-').map_or((0, word), |rest| (self.sign_bit(), rest));
        let magnitude = match (word, word.strip_prefix("nan.0x")) {
            ("inf", _) => self.infinity()?,
            ("nan", _) => self.quiet_nan(),
            (_, Some(digits)) => {
                let payload = u64::from_str_radix(digits, 16).ok()?;
                let fits = payload != 0 && payload >> self.fraction_bits() == 0;
                self.infinity().filter(|_| fits)? | payload
            }
            _ if !word.starts_with(|first: char| first.is_ascii_digit()) => return None,
            _ => Some(match self.0 {
                Scalar::F32 => word.parse::<f32>().ok()?.to_bits().into(),
                Scalar::F64 => word.parse::<f64>().ok()?.to_bits(),
                _ => self.nearest(word.parse().ok()?),
            })
            .filter(|&magnitude| magnitude < self.limit())?,
        };
        Some(sign | magnitude)
    }

    /// The value of a magnitude of 16 bits or fewer, read as finite.
    fn value(self, magnitude: u64) -> f64 {
        let fraction_bits = self.fraction_bits();
        let bias = (1 << (self.0.bits() - fraction_bits - 2)) - 1;
        let exponent = (magnitude >> fraction_bits).max(1);
        let significand = magnitude - ((exponent - 1) << fraction_bits);
        libm::ldexp(significand as f64, exponent as i32 - bias - fraction_bits as i32)
    }

    /// The inverse of [`Self::value`], with ties to even. Overflow gives [`Self::limit`].
    fn nearest(self, value: f64) -> u64 {
        let (mut low, mut high) = (0, self.limit());
        while low < high {
            let middle = low.midpoint(high);
            let tie = self.value(middle).midpoint(self.value(middle + 1));
            if value < tie || value == tie && middle % 2 == 0 {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        low
    }

    /// A whole number as it is, or else the value with the fewest digits that rounds to `magnitude`.
    fn shortest(self, magnitude: u64) -> f64 {
        let exact = self.value(magnitude);
        if exact.fract() == 0.0 && exact < LARGEST_DECIMAL as f64 {
            return exact;
        }
        let mut rounded = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
        rounded.find(|&value| self.nearest(value) == magnitude).unwrap_or(exact)
    }
}
