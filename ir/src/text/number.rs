//! Scalars as text, in both directions. What is written reads back as the same bits.

use std::fmt::{self, Write};

use crate::eval::Format;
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
        (Scalar::E8M0, _) if bits == Format::new(scalar).nan() => out.write_str("nan"),
        _ if scalar.is_microscaling() => write!(out, "{:?}", scalar.decode_float(bits)),
        _ if scalar.is_float() => write_float(out, Format::new(scalar), bits),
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
        _ if scalar.is_microscaling() => Format::new(scalar).encode_in_range(word.parse().ok()?),
        _ if scalar.is_float() => parse_float(Format::new(scalar), word),
        _ => word.parse().ok().filter(fits).or_else(|| {
            let signed: i64 = word.parse().ok()?;
            let bits = signed as u64 & scalar.mask();
            (scalar.sign_extend(bits) == signed).then_some(bits)
        }),
    }
}

fn write_float(out: &mut impl Write, format: Format, bits: u64) -> fmt::Result {
    let magnitude = bits & !format.sign_bit();
    out.write_str(if magnitude == bits { "" } else { "-" })?;
    match (format.scalar, magnitude.checked_sub(format.infinity())) {
        _ if magnitude == format.nan() => out.write_str("nan"),
        (_, Some(0)) => out.write_str("inf"),
        (_, Some(payload)) => write!(out, "nan.{payload:#x}"),
        (Scalar::F32, _) => write!(out, "{:?}", f32::from_bits(magnitude as u32)),
        (Scalar::F64, _) => write!(out, "{:?}", f64::from_bits(magnitude)),
        _ => write!(out, "{:?}", shortest(format, magnitude)),
    }
}

/// A narrow float as it is when it is whole, or else with the fewest digits that round to it.
fn shortest(format: Format, magnitude: u64) -> f64 {
    let exact = format.decode(magnitude);
    if exact.fract() == 0.0 && exact < LARGEST_DECIMAL as f64 {
        return exact;
    }
    let mut rounded = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
    rounded.find(|&value| format.encode(value) == magnitude).unwrap_or(exact)
}

fn parse_float(format: Format, word: &str) -> Option<u64> {
    let (sign, word) = word.strip_prefix('-').map_or((0, word), |rest| (format.sign_bit(), rest));
    let infinity = format.has_infinity().then(|| format.infinity());
    let magnitude = match (word, word.strip_prefix("nan.0x")) {
        ("inf", _) => infinity?,
        ("nan", _) => format.nan(),
        (_, Some(digits)) => {
            let fits = |payload: &u64| (1..1 << format.fraction_bits()).contains(payload);
            infinity? | u64::from_str_radix(digits, 16).ok().filter(fits)?
        }
        _ if !word.starts_with(|first: char| first.is_ascii_digit()) => return None,
        _ => {
            let nearest = match format.scalar {
                // Going through an `f64` would round twice.
                Scalar::F32 => word.parse::<f32>().ok()?.to_bits().into(),
                _ => format.encode(word.parse().ok()?),
            };
            (nearest < format.infinity()).then_some(nearest)?
        }
    };
    Some(sign | magnitude)
}
