//! Floating-point literals of every format, rounded once, to nearest and ties to even.
//!
//! Infinities and NaNs are written as hexadecimal floats whose exponent is one above the format's
//! largest: for 32 bits, `0x1p+128` is infinity and `0x1.8p+128` the quiet NaN.

use std::cmp::Ordering;

use spv2ir_grammar::pairs;
use spv2ir_ir::{Format, Scalar, Wide};

use super::number::{NumberError, split_sign, strip_hex_prefix};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FloatFormat(Format);

/// Every format is zero or infinite long before this exponent.
const MAX_EXPONENT: i64 = 1 << 16;

impl FloatFormat {
    pub const DOUBLE: Self = Self(Format::new(Scalar::F64));
    pub const SINGLE: Self = Self(Format::new(Scalar::F32));

    /// The format that OpTypeFloat's operands name.
    pub fn declared(width: u32, encoding: Option<u32>) -> Option<Self> {
        Some(Self(Format::new(match (width, encoding) {
            (64, None) => Scalar::F64,
            (32, None) => Scalar::F32,
            (16, None) => Scalar::F16,
            _ => pairs::encoded_float(encoding?).filter(|scalar| scalar.bits() == width)?,
        })))
    }

    pub fn description(self) -> &'static str {
        match self.0.scalar {
            Scalar::F64 => "a 64-bit float",
            Scalar::F32 => "a 32-bit float",
            Scalar::F16 => "a 16-bit float",
            Scalar::BF16 => "a bfloat16",
            Scalar::E5M2 => "an E5M2 float",
            Scalar::E4M3 => "an E4M3 float",
            Scalar::E8M0 => "an E8M0 float",
            Scalar::E2M3 => "an E2M3 float",
            Scalar::E3M2 => "an E3M2 float",
            Scalar::E2M1 => "an E2M1 float",
            _ => "an MXINT8 number",
        }
    }

    pub fn width(self) -> u32 {
        self.0.scalar.bits()
    }

    pub fn parse(self, text: &str) -> Result<u64, NumberError> {
        let (negative, text) = split_sign(text);
        if self.0.scalar.is_microscaling() {
            return self.parse_microscaling(negative, text);
        }
        let magnitude = match strip_hex_prefix(text) {
            Some(digits) => self.parse_hexadecimal(digits)?,
            None => self.parse_decimal(text)?,
        };
        Ok(if negative { magnitude | self.0.sign_bit() } else { magnitude })
    }

    fn parse_microscaling(self, negative: bool, text: &str) -> Result<u64, NumberError> {
        let magnitude = f64::from_bits(Self::DOUBLE.parse(text)?);
        match if negative { -magnitude } else { magnitude } {
            _ if text.starts_with(['-', '+']) => Err(NumberError::Malformed),
            value if self.0.has_nan() && value == 2f64.powi(128) => Ok(self.0.nan()),
            value => self.0.encode_in_range(value).ok_or(NumberError::OutOfRange),
        }
    }

    fn parse_hexadecimal(self, text: &str) -> Result<u64, NumberError> {
        let value = read_hexadecimal(text).ok_or(NumberError::Malformed)?;
        let (rounded, all_ones) = (self.0.magnitude(value), self.0.sign_bit() - 1);
        let leading = value.mantissa.checked_ilog2().map(|top| value.exponent + top as i32);
        match self.0.scalar {
            // It has no infinity, and only all ones is NaN.
            Scalar::E4M3 if rounded > all_ones.into() => Err(NumberError::OutOfRange),
            Scalar::E4M3 => Ok(rounded as u64),
            _ if leading > Some(self.0.bias() + 1) => Ok(self.0.infinity()),
            // A NaN whose payload rounds up stays a NaN.
            _ => Ok(rounded.min(all_ones.into()) as u64),
        }
    }

    fn parse_decimal(self, text: &str) -> Result<u64, NumberError> {
        // Rust would also take `inf`, `nan` and a second sign.
        let is_numeral = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let double =
            text.parse::<f64>().ok().filter(|_| is_numeral).ok_or(NumberError::Malformed)?;
        let wide = Wide::new(double);
        let nudged = |side: Ordering| {
            let mantissa = (wide.mantissa << 2).saturating_add_signed(side as i128);
            self.0.magnitude(Wide { mantissa, exponent: wide.exponent - 2, ..wide })
        };
        // Rounding twice is wrong only where the double is a tie, and there the digits decide.
        let is_tie = nudged(Ordering::Less) != nudged(Ordering::Greater) && self != Self::DOUBLE;
        let bits = nudged(if is_tie { compare_digits(text, double) } else { Ordering::Equal });
        if bits < self.0.infinity().into() { Ok(bits as u64) } else { Err(NumberError::OutOfRange) }
    }

    /// Text that reads back as the same bits: decimal for a finite value.
    pub fn format(self, bits: u64) -> String {
        if self.0.scalar.is_microscaling() {
            let value = self.0.decode(bits);
            return if value.is_nan() { "0x1p+128".into() } else { format!("{value:?}") };
        }
        let magnitude = bits & !self.0.sign_bit();
        if magnitude >= self.0.infinity() {
            let sign = if magnitude == bits { "" } else { "-" };
            let fraction = format!(".{:016x}", magnitude << (64 - self.0.fraction_bits()));
            let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
            return format!("{sign}0x1{fraction}p+{}", self.0.bias() + 1);
        }
        let value = self.0.decode(bits);
        if self == Self::DOUBLE { format!("{value:?}") } else { format!("{:?}", value as f32) }
    }
}

/// Reads what follows the `0x` of `0x1.8p-3`. Digits past the 120th bit only mark it inexact.
fn read_hexadecimal(text: &str) -> Option<Wide> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let exponent = exponent.clamp(-MAX_EXPONENT, MAX_EXPONENT) as i32;
    (whole.len() + fraction.len() > 0).then_some(Wide { negative: false, mantissa, exponent })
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
