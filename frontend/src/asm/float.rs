//! Floating-point literals of every format, rounded once, to nearest and ties to even.
//!
//! Infinities and NaNs are written as hexadecimal floats whose exponent is one above the format's
//! largest: for 32 bits, `0x1p+128` is infinity and `0x1.8p+128` the quiet NaN.

use std::cmp::Ordering;

use spirv::FPEncoding;

use super::number::{NumberError, split_sign, strip_hex_prefix};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FloatFormat {
    exponent_bits: u8,
    fraction_bits: u8,
}

/// The number `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Binary {
    significand: u128,
    exponent: i64,
}

impl Binary {
    /// The power of two that the highest set bit stands for.
    fn leading_exponent(self) -> Option<i64> {
        Some(self.exponent + i64::from(self.significand.checked_ilog2()?))
    }
}

impl FloatFormat {
    pub const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    pub const SINGLE: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    const BFLOAT16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    /// It has no infinity, and only all ones is NaN.
    const E4M3: Self = Self { exponent_bits: 4, fraction_bits: 3 };

    /// The format that OpTypeFloat's operands name.
    pub fn declared(width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        Some(match (width, encoding) {
            (64, None) => Self::DOUBLE,
            (32, None) => Self::SINGLE,
            (16, None) => Self::HALF,
            (16, Some(FPEncoding::BFloat16KHR)) => Self::BFLOAT16,
            (8, Some(FPEncoding::Float8E5M2EXT)) => Self::E5M2,
            (8, Some(FPEncoding::Float8E4M3EXT)) => Self::E4M3,
            _ => return None,
        })
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::DOUBLE => "a 64-bit float",
            Self::SINGLE => "a 32-bit float",
            Self::HALF => "a 16-bit float",
            Self::BFLOAT16 => "a bfloat16",
            Self::E5M2 => "an E5M2 float",
            _ => "an E4M3 float",
        }
    }

    pub fn width(self) -> u32 {
        u32::from(1 + self.exponent_bits + self.fraction_bits)
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn infinity(self) -> Option<u64> {
        (self != Self::E4M3).then(|| self.sign_bit() - (1 << self.fraction_bits))
    }

    fn largest_finite(self) -> u64 {
        self.infinity().unwrap_or(self.sign_bit() - 1) - 1
    }

    pub fn parse(self, text: &str) -> Result<u64, NumberError> {
        let (negative, text) = split_sign(text);
        let magnitude = match strip_hex_prefix(text) {
            Some(digits) => self.parse_hexadecimal(digits)?,
            None => self.parse_decimal(text)?,
        };
        Ok(if negative { magnitude | self.sign_bit() } else { magnitude })
    }

    fn parse_hexadecimal(self, text: &str) -> Result<u64, NumberError> {
        let value = read_hexadecimal(text).ok_or(NumberError::Malformed)?;
        let (rounded, all_ones) = (self.round(value), self.sign_bit() - 1);
        match self.infinity() {
            Some(infinity) if value.leading_exponent() > Some(self.bias() + 1) => Ok(infinity),
            // A NaN whose payload rounds up stays a NaN.
            Some(_) => Ok(rounded.min(all_ones)),
            None if rounded <= all_ones => Ok(rounded),
            None => Err(NumberError::OutOfRange),
        }
    }

    fn parse_decimal(self, text: &str) -> Result<u64, NumberError> {
        // Rust would also take `inf`, `nan` and a second sign.
        let is_numeral = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let double =
            text.parse::<f64>().ok().filter(|_| is_numeral).ok_or(NumberError::Malformed)?;
        let Binary { significand, exponent } = Self::DOUBLE.unpack(double.to_bits());
        let nudged = |side: Ordering| {
            let significand = (significand << 2).saturating_add_signed(side as i128);
            self.round(Binary { significand, exponent: exponent - 2 })
        };
        // Rounding twice is wrong only where the double is a tie, and there the digits decide.
        let is_tie = nudged(Ordering::Less) != nudged(Ordering::Greater) && self != Self::DOUBLE;
        let bits = nudged(if is_tie { compare_digits(text, double) } else { Ordering::Equal });
        if bits <= self.largest_finite() { Ok(bits) } else { Err(NumberError::OutOfRange) }
    }

    /// The nearest magnitude, as if the exponent field had no top. A result that overflows a
    /// `u64` saturates.
    fn round(self, value: Binary) -> u64 {
        let Some(leading) = value.leading_exponent() else { return 0 };
        let lowest_normal = 1 - self.bias();
        let exponent = leading.max(lowest_normal);
        let dropped = exponent - i64::from(self.fraction_bits) - value.exponent;
        let kept = match dropped {
            ..=0 => value.significand << -dropped,
            1..128 => {
                let odd = value.significand >> dropped & 1;
                (value.significand + (1 << (dropped - 1)) - 1 + odd) >> dropped
            }
            128.. => 0,
        };
        // The implicit bit, and a carry out of the fraction, each add one to the exponent field.
        let field = u128::from(exponent.abs_diff(lowest_normal));
        u64::try_from((field << self.fraction_bits) + kept).unwrap_or(u64::MAX)
    }

    fn unpack(self, magnitude: u64) -> Binary {
        let implicit_bit = 1 << self.fraction_bits;
        let field = (magnitude >> self.fraction_bits).cast_signed();
        let significand = magnitude % implicit_bit + if field == 0 { 0 } else { implicit_bit };
        let exponent = field.max(1) - self.bias() - i64::from(self.fraction_bits);
        Binary { significand: significand.into(), exponent }
    }

    /// Text that reads back as the same bits: decimal for a finite value.
    pub fn format(self, bits: u64) -> String {
        let sign = if bits & self.sign_bit() == 0 { "" } else { "-" };
        let magnitude = bits & !self.sign_bit();
        if magnitude > self.largest_finite() {
            let fraction = format!(".{:016x}", magnitude << (64 - self.fraction_bits));
            let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
            return format!("{sign}0x1{fraction}p+{}", self.bias() + 1);
        }
        if self == Self::DOUBLE {
            return format!("{:?}", f64::from_bits(bits));
        }
        let single = Self::SINGLE.round(self.unpack(magnitude));
        format!("{sign}{:?}", f32::from_bits(single as u32))
    }
}

/// Reads what follows the `0x` of `0x1.8p-3`. Digits past the 120th bit only mark it inexact.
fn read_hexadecimal(text: &str) -> Option<Binary> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut value = Binary { significand: 0, exponent };
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if value.significand >> 120 == 0 {
            value.significand = value.significand << 4 | digit;
        } else {
            value.significand |= u128::from(digit != 0);
            value.exponent += 4;
        }
    }
    (whole.len() + fraction.len() > 0).then_some(value)
}

/// Compares a decimal numeral with the double nearest to it, which is a tie of a narrower format.
fn compare_digits(text: &str, double: f64) -> Ordering {
    fn significant(numeral: &str) -> String {
        let digits = numeral.split(['e', 'E']).next().unwrap_or_default().replace('.', "");
        digits.trim_matches('0').to_owned()
    }
    // No tie of 32 bits or fewer has more than 113 significant digits, so this is exact.
    let (written, exact) = (significant(text), significant(&format!("{double:.120e}")));
    // The two are so close that their decimal exponents differ only as those of 99.9… and 100 do.
    if exact == "1" && written.starts_with('9') { Ordering::Less } else { written.cmp(&exact) }
}
