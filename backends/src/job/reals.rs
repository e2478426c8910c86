//! Floats for an image whose channels are stored as something else: normalized, or packed.

use spv2ir_ir::Scalar;

use super::element::{Element, ElementType};
use crate::dispatch::{Channel, TexelLayout, Texels};

/// Turns the values that a shader is to read into the elements of an image.
#[derive(Clone, Copy)]
pub struct Reals(
    /// The channels in one element.
    TexelLayout,
);

impl Reals {
    /// With a `type`, a job gives the stored elements themselves.
    pub fn of(ty: Option<ElementType>, image: Option<Texels>) -> Option<Self> {
        let TexelLayout { channel, widths } =
            TexelLayout::of(image.filter(|_| ty.is_none())?.format)?;
        let is_packed = !widths[0].is_power_of_two();
        let applies = matches!(channel, Channel::Unorm | Channel::Snorm)
            || is_packed && channel == Channel::Float;
        applies.then(|| {
            Self(TexelLayout { channel, widths: if is_packed { widths } else { &widths[..1] } })
        })
    }

    pub fn channels(self) -> usize {
        self.0.widths.len()
    }

    pub fn bytes(self, values: usize) -> usize {
        values / self.channels() * self.0.bytes()
    }

    /// Whether a list holds values to read, rather than stored elements.
    pub fn are_meant(list: &[Element]) -> Result<bool, String> {
        let has_float = list.iter().any(|it| matches!(it, Element::Double(_)));
        let largest = list.iter().map(|it| it.real().abs()).fold(0.0, f64::max);
        match has_float || largest != 1.0 {
            true => Ok(has_float),
            false => Err("1 is ambiguous in this format; write 1.0 for the value that a shader \
                reads, or give a `type` for the stored number"
                .into()),
        }
    }

    pub fn encode(self, values: impl Iterator<Item = Element>) -> Result<Vec<u8>, String> {
        let least = if self.0.channel == Channel::Snorm { -1.0 } else { 0.0 };
        let (mut bytes, mut texel, mut filled) = (Vec::new(), [0; 4], 0);
        for (index, value) in values.enumerate() {
            if self.0.channel != Channel::Float && !(least..=1.0).contains(&value.real()) {
                return Err(format!(
                    "element {index}: floats for a normalized format run from {least} to 1, and \
                     {value} does not; give a `type` if they are the stored numbers"
                ));
            }
            texel[filled] = value.real().to_bits();
            filled = (filled + 1) % self.channels();
            if filled == 0 {
                bytes.extend(&self.0.encode(texel, Scalar::F64).to_le_bytes()[..self.0.bytes()]);
            }
        }
        match filled {
            0 => Ok(bytes),
            _ => Err(format!("it needs {} floats for each texel", self.channels())),
        }
    }
}
