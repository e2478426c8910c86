//! How the image formats encode a texel.

use spv2ir_ir::{Channel, ImageFormat, Scalar};

/// The channels of a format, from the lowest bit up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TexelLayout {
    pub channel: Channel,
    pub widths: &'static [u32],
}

impl TexelLayout {
    pub fn of(format: ImageFormat) -> Option<Self> {
        Some(Self { channel: format.channel()?, widths: format.widths() })
    }

    pub fn bytes(self) -> usize {
        self.widths.iter().sum::<u32>() as usize / 8
    }

    pub fn is_integer(self) -> bool {
        matches!(self.channel, Channel::Signed | Channel::Unsigned)
    }

    /// The four components of a texel as `scalar`s. Missing ones are 0, but for an alpha of 1.
    pub fn decode(self, mut texel: u128, scalar: Scalar) -> [u64; 4] {
        let one = if scalar.is_float() { scalar.encode_float(1.0) } else { 1 };
        let mut components = [0, 0, 0, one];
        for (component, &width) in components.iter_mut().zip(self.widths) {
            let bits = texel as u64 & ones(width);
            let signed = (bits << (64 - width)) as i64 >> (64 - width);
            *component = match self.channel {
                Channel::Unsigned => bits & scalar.mask(),
                Channel::Signed => signed as u64 & scalar.mask(),
                Channel::Unorm => scalar.encode_float(bits as f64 / ones(width) as f64),
                Channel::Snorm => {
                    scalar.encode_float((signed as f64 / ones(width - 1) as f64).max(-1.0))
                }
                Channel::Float if width == scalar.bits() => bits,
                Channel::Float => scalar.encode_float(match width {
                    32 => Scalar::F32.decode_float(bits),
                    16 => Scalar::F16.decode_float(bits),
                    _ => Scalar::F16.decode_float(bits << (15 - width)),
                }),
            };
            texel >>= width;
        }
        components
    }

    /// The texel nearest to `components`, which are `scalar`s.
    pub fn encode(self, components: [u64; 4], scalar: Scalar) -> u128 {
        self.widths.iter().zip(components).rev().fold(0, |texel, (&width, bits)| {
            let real = || scalar.decode_float(bits);
            let greatest = ones(width - 1) as i64;
            let channel = match self.channel {
                Channel::Unsigned => bits.min(ones(width)),
                Channel::Signed => scalar.sign_extend(bits).clamp(-greatest - 1, greatest) as u64,
                Channel::Unorm => {
                    (real().clamp(0.0, 1.0) * ones(width) as f64).round_ties_even() as u64
                }
                Channel::Snorm => {
                    (real().clamp(-1.0, 1.0) * greatest as f64).round_ties_even() as i64 as u64
                }
                Channel::Float if width == scalar.bits() => bits,
                Channel::Float if width == 32 => Scalar::F32.encode_float(real()),
                Channel::Float if width == 16 => Scalar::F16.encode_float(real()),
                Channel::Float => small_float(real(), width),
            };
            texel << width | u128::from(channel & ones(width))
        })
    }
}

fn ones(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}

/// The unsigned floats of 10 and 11 bits are the top of a half float. Finite values stay finite.
fn small_float(x: f64, width: u32) -> u64 {
    let in_range = if x.is_nan() || x == f64::INFINITY { x } else { x.clamp(0.0, 65504.0).abs() };
    Scalar::F16.encode_float(in_range) >> (15 - width)
}
