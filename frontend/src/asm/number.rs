//! Numeric literals, between text and bits.

use std::fmt;
use std::num::IntErrorKind;

use super::float::FloatFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberError {
    Malformed,
    OutOfRange,
}

/// The type of a literal. An integer's width is from 1 to 64.
#[derive(Clone, Copy)]
pub(super) enum NumberType {
    Integer { width: u32, signed: bool },
    Float(FloatFormat),
}

impl NumberType {
    pub const WORD: Self = Self::Integer { width: 32, signed: false };
    pub const SINGLE: Self = Self::Float(FloatFormat::SINGLE);

    fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(format) => format.width(),
        }
    }

    pub fn word_count(self) -> usize {
        self.width().div_ceil(32) as usize
    }

    /// The literal's bits. Only the lowest `word_count` words matter.
    pub fn parse(self, text: &str) -> Result<u64, NumberError> {
        let (width, signed) = match self {
            Self::Integer { width, signed } => (width, signed),
            Self::Float(format) => return format.parse(text),
        };
        let (negative, digits) = split_sign(text);
        let (magnitude, radix) = parse_magnitude(digits)?;
        let value = if negative { -i128::from(magnitude) } else { i128::from(magnitude) };
        let lowest = if signed { -(1 << (width - 1)) } else { 0 };
        // Hexadecimal gives the bits, so it may set the sign bit.
        let limit = if signed && radix != 16 { 1 << (width - 1) } else { 1 << width };
        if (lowest..limit).contains(&value) {
            Ok(self.extend(value as u64))
        } else {
            Err(NumberError::OutOfRange)
        }
    }

    /// The text of the literal at the start of `words`, unless they are too few or have stray bits.
    pub fn format(self, words: &[u32]) -> Option<String> {
        let words = words.get(..self.word_count())?;
        let stored = words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        let bits = self.extend(stored);
        words.iter().copied().eq(self.words(bits)).then(|| match self {
            Self::Integer { signed: true, .. } => bits.cast_signed().to_string(),
            Self::Integer { signed: false, .. } => bits.to_string(),
            Self::Float(format) => format.format(bits),
        })
    }

    pub fn words(self, bits: u64) -> impl Iterator<Item = u32> {
        [bits as u32, (bits >> 32) as u32].into_iter().take(self.word_count())
    }

    /// Fills the bits above the width: with the sign for a signed integer, else with zeros.
    fn extend(self, bits: u64) -> u64 {
        let spare = u64::BITS - self.width();
        match self {
            Self::Integer { signed: true, .. } => {
                ((bits << spare).cast_signed() >> spare).cast_unsigned()
            }
            _ => bits << spare >> spare,
        }
    }

    /// Reads a literal that has no declared type, as the first of these that holds it.
    pub fn infer(text: &str) -> Option<(Self, u64)> {
        let integers = [(32, false), (32, true), (64, false), (64, true)];
        let integers = integers.map(|(width, signed)| Self::Integer { width, signed });
        let mut types =
            integers.into_iter().chain([Self::SINGLE, Self::Float(FloatFormat::DOUBLE)]);
        types.find_map(|ty| Some((ty, ty.parse(text).ok()?)))
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Integer { width, signed: true } => write!(f, "a signed {width}-bit integer"),
            Self::Integer { width, signed: false } => write!(f, "an unsigned {width}-bit integer"),
            Self::Float(format) => f.write_str(format.description()),
        }
    }
}

/// Whether there is a minus sign, and what follows the sign.
pub(super) fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

pub(super) fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix('0')?.strip_prefix(['x', 'X'])
}

/// The value and the radix of digits written as in C: hexadecimal, octal or decimal.
fn parse_magnitude(text: &str) -> Result<(u64, u32), NumberError> {
    let (digits, radix) = match strip_hex_prefix(text) {
        Some(digits) => (digits, 16),
        None if text.starts_with('0') => (text, 8),
        None => (text, 10),
    };
    match u64::from_str_radix(digits, radix) {
        Ok(value) if !digits.starts_with('+') => Ok((value, radix)),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => Err(NumberError::OutOfRange),
        _ => Err(NumberError::Malformed),
    }
}
