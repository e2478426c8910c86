//! The numbers in a job, and their bytes.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use spv2ir_ir::{Format, ImageFormat, Scalar, Sign};

use crate::dispatch::{Channel, TexelLayout};
use crate::reflect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
    BF16,
    E4M3,
    E5M2,
    E8M0,
    MxInt8,
    E2M3,
    E3M2,
    E2M1,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub enum Element {
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    /// It is written with no more digits than it has.
    Single(f32),
    Double(f64),
}

impl TryFrom<Value> for Element {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let special = value.as_str().filter(|text| ["nan", "inf", "-inf"].contains(text));
        (value.as_u64().map(Self::Unsigned))
            .or(value.as_i64().map(Self::Signed))
            .or(value.as_f64().or(special.and_then(|text| text.parse().ok())).map(Self::Double))
            .or(value.as_bool().map(Self::Bool))
            .ok_or(r#"expected a number, "nan", "inf" or "-inf""#)
    }
}

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            _ if self.real().is_nan() => serializer.serialize_str("nan"),
            _ if self.real().is_infinite() => serializer.collect_str(&self.real()),
            Self::Bool(flag) => serializer.serialize_bool(flag),
            Self::Signed(n) => serializer.serialize_i64(n),
            Self::Unsigned(n) => serializer.serialize_u64(n),
            Self::Single(x) => serializer.serialize_f32(x),
            Self::Double(x) => serializer.serialize_f64(x),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.json().trim_matches('"'))
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Element {
    pub fn json(self) -> String {
        serde_json::to_string(&self).unwrap_or_default()
    }

    pub fn real(self) -> f64 {
        match self {
            Self::Bool(flag) => flag.into(),
            Self::Signed(n) => n as f64,
            Self::Unsigned(n) => n as f64,
            Self::Single(x) => x.into(),
            Self::Double(x) => x,
        }
    }
}

impl ElementType {
    pub fn of(reflect::Element { scalar, sign }: reflect::Element) -> Self {
        use ElementType::*;
        let signless = [Bool, F16, F32, F64, BF16, E4M3, E5M2, E8M0, MxInt8, E2M3, E3M2, E2M1];
        let found = signless.into_iter().find(|it| it.scalar() == scalar);
        found.unwrap_or_else(|| Self::integer(scalar.bits(), sign == Some(Sign::Signed)))
    }

    /// The type of a channel, or of a whole texel if its channels differ in width.
    pub fn of_texels(format: ImageFormat) -> Option<Self> {
        let TexelLayout { channel, widths } = TexelLayout::of(format)?;
        Some(match channel {
            _ if !widths[0].is_power_of_two() => Self::U32,
            Channel::Float => Self::float(widths[0]),
            _ => Self::integer(widths[0], matches!(channel, Channel::Signed | Channel::Snorm)),
        })
    }

    fn float(bits: u32) -> Self {
        [Self::F16, Self::F32, Self::F64][(bits / 16).ilog2() as usize]
    }

    fn integer(bits: u32, is_signed: bool) -> Self {
        use ElementType::*;
        let sizes = if is_signed { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
        sizes[bits.div_ceil(8).ilog2() as usize]
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Bool => Scalar::Bool,
            Self::U8 | Self::I8 => Scalar::I8,
            Self::U16 | Self::I16 => Scalar::I16,
            Self::U32 | Self::I32 => Scalar::I32,
            Self::U64 | Self::I64 => Scalar::I64,
            Self::F16 => Scalar::F16,
            Self::F32 => Scalar::F32,
            Self::F64 => Scalar::F64,
            Self::BF16 => Scalar::BF16,
            Self::E4M3 => Scalar::E4M3,
            Self::E5M2 => Scalar::E5M2,
            Self::E8M0 => Scalar::E8M0,
            Self::MxInt8 => Scalar::MxInt8,
            Self::E2M3 => Scalar::E2M3,
            Self::E3M2 => Scalar::E3M2,
            Self::E2M1 => Scalar::E2M1,
        }
    }

    fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn size(self) -> usize {
        self.scalar().bytes() as usize
    }

    /// The bits of an element, which must be a value of this type.
    pub fn encode(self, element: Element) -> Result<u64, String> {
        let scalar = self.scalar();
        let least = if self.is_signed() { -1 << (scalar.bits() - 1) } else { 0 };
        let whole = |n: i128| {
            (0..=scalar.mask().into()).contains(&(n - least)).then_some(n as u64 & scalar.mask())
        };
        let bits = match element {
            Element::Bool(flag) => (self == Self::Bool).then_some(flag.into()),
            _ if scalar.is_microscaling() => Format::new(scalar).encode_in_range(element.real()),
            _ if scalar.is_float() => Some(scalar.encode_float(element.real())).filter(|&bits| {
                let (held, given) = (scalar.decode_float(bits), element.real());
                (held.is_finite(), held.is_nan()) == (given.is_finite(), given.is_nan())
            }),
            Element::Signed(n) => whole(n.into()),
            Element::Unsigned(n) => whole(n.into()),
            // Some writers give every number a point. Past 2^53 a float may have lost digits.
            Element::Single(_) | Element::Double(_) => Some(element.real())
                .filter(|x| x.fract() == 0.0 && x.abs() < 2f64.powi(53))
                .and_then(|x| whole(x as i128)),
        };
        bits.ok_or_else(|| format!("{element} is out of range for {self}"))
    }

    pub fn decode(self, bits: u64) -> Element {
        match self {
            Self::Bool => Element::Bool(bits != 0),
            Self::F16 => Element::Single(Scalar::F16.decode_float(bits) as f32),
            Self::F32 => Element::Single(f32::from_bits(bits as u32)),
            _ if self.scalar().is_float() => Element::Double(self.scalar().decode_float(bits)),
            _ if self.is_signed() => Element::Signed(self.scalar().sign_extend(bits)),
            _ => Element::Unsigned(bits),
        }
    }

    /// The bits of each element in `bytes`.
    pub fn split(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let join =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks_exact(self.size()).map(join)
    }

    pub fn matches(self, got: u64, want: u64, tolerance: f64) -> bool {
        if !self.scalar().is_float() {
            return got == want;
        }
        match [got, want].map(|bits| self.scalar().decode_float(bits)) {
            [got, want] if want.is_nan() => got.is_nan(),
            [got, want] if want.is_infinite() => got == want,
            [got, want] => (got - want).abs() <= tolerance * want.abs().max(1.0),
        }
    }
}
