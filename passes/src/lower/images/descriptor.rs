//! The bytes of a descriptor, as a driver writes them. `docs/images.md` gives the same layout.

use spv2ir_ir::{Channel, ImageFormat, LiteralSampler};

/// Where each group of four words starts in a descriptor.
pub(super) mod at {
    /// The [mode](super::mode), the bias, and the least and greatest level of detail.
    pub const SAMPLER: usize = 0;
    /// The numbers of levels and of samples, the bytes in a texel, and its [kind](super::kind).
    pub const COUNTS: usize = 16;
    /// The bits in each component, or 0 for one that the format lacks.
    pub const WIDTHS: usize = 32;
    /// The first bit of each component.
    pub const STARTS: usize = 48;
    /// A kernel's channel order and channel type.
    pub const CHANNELS: usize = 64;
    /// What a read outside the image takes as its texel.
    pub const ZEROS: usize = 80;
    /// The first level's size and row pitch. Its address and slice pitch follow.
    pub const LEVELS: usize = 96;
    /// From one level to the next.
    pub const LEVEL_BYTES: usize = 32;
}

/// The bits of a sampler's first word.
pub(super) mod mode {
    /// Marks a handle that is the word itself, and so no address.
    pub const LITERAL: u32 = 1;
    pub const NORMALIZED: u32 = 2;
    pub const LINEAR: u32 = 4;
    pub const MIP_LINEAR: u32 = 8;
    /// The first bits of two fields of [`FIELD_MASK`].
    pub const ADDRESSING_SHIFT: u32 = 4;
    pub const COMPARE_SHIFT: u32 = 8;
    pub const FIELD_MASK: u32 = 7;
}

/// The bits that say what a component stands for.
pub(super) mod kind {
    pub const SIGNED: u32 = 1;
    pub const NORMALIZED: u32 = 2;
}

/// How a format's components lie in a texel.
pub(super) struct Fields {
    pub kind: u32,
    pub widths: [u32; 4],
    pub starts: [u32; 4],
}

impl Fields {
    pub fn of(format: ImageFormat) -> Self {
        let kind = match format.channel() {
            Some(Channel::Signed) => kind::SIGNED,
            Some(Channel::Unorm) => kind::NORMALIZED,
            Some(Channel::Snorm) => kind::SIGNED | kind::NORMALIZED,
            _ => 0,
        };
        let (mut fields, mut end) = (Self { kind, widths: [0; 4], starts: [0; 4] }, 0);
        for (component, &width) in format.widths().iter().enumerate() {
            // Only an op on 64-bit texels reads more than a word, and it needs no fields.
            (fields.widths[component], fields.starts[component]) = (width.min(32), end);
            end += width;
        }
        fields
    }
}

/// The state of a sampler, as code that [`Images`](super::Images) has lowered reads it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplerDescriptor {
    /// Its addressing, its kind of coordinates and its filter.
    pub modes: LiteralSampler,
    /// Whether two levels are blended. By default, the nearest is read.
    pub mip_linear: bool,
    /// What is added to every level of detail.
    pub lod_bias: f32,
    /// The least level of detail; 0 by default.
    pub min_lod: f32,
    /// The greatest level of detail; infinite by default.
    pub max_lod: f32,
    /// The test for an op that has a depth reference, numbered as `VkCompareOp` is.
    pub compare: u32,
}

impl SamplerDescriptor {
    /// One with these modes, and the defaults for the rest.
    pub const fn new(modes: LiteralSampler) -> Self {
        let max_lod = f32::INFINITY;
        Self { modes, mip_linear: false, lod_bias: 0.0, min_lod: 0.0, max_lod, compare: 0 }
    }

    /// The handle of a sampler that a kernel spells out. It holds the modes, and is no address.
    pub fn literal_handle(modes: LiteralSampler) -> u64 {
        (Self::new(modes).words()[0] | mode::LITERAL).into()
    }

    /// The descriptor of this sampler alone.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words().map(u32::to_le_bytes).concat()
    }

    pub(super) fn words(&self) -> [u32; 4] {
        let bit = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
        let mode = bit(self.modes.normalized, mode::NORMALIZED)
            | bit(self.modes.linear, mode::LINEAR)
            | bit(self.mip_linear, mode::MIP_LINEAR)
            | (self.modes.addressing as u32) << mode::ADDRESSING_SHIFT
            | (self.compare & mode::FIELD_MASK) << mode::COMPARE_SHIFT;
        [mode, self.lod_bias.to_bits(), self.min_lod.to_bits(), self.max_lod.to_bits()]
    }
}

/// Where the texels of one level lie. The samples of a texel are next to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageLevel {
    /// The device address of its first texel, which is a multiple of the size of a sample.
    pub address: u64,
    /// Its extent along each coordinate. Layers and cube faces take the one after the last.
    pub size: [u32; 3],
    /// The texels from one step of the second coordinate to the next.
    pub row_pitch: u32,
    /// The texels from one step of the third coordinate to the next.
    pub slice_pitch: u64,
}

impl ImageLevel {
    /// A level with no gaps between its rows or its slices.
    pub fn packed(address: u64, size: [u32; 3]) -> Self {
        let [width, height, _] = size;
        Self { address, size, row_pitch: width, slice_pitch: u64::from(width) * u64::from(height) }
    }
}

/// An image or a texel buffer, as code that [`Images`](super::Images) has lowered reads it.
///
/// ```
/// # use spv2ir_ir::ImageFormat;
/// # use spv2ir_passes::lower::{ImageDescriptor, ImageLevel};
/// let levels = vec![ImageLevel::packed(0x1000, [2, 2, 1]), ImageLevel::packed(0x1010, [1, 1, 1])];
/// let bytes = ImageDescriptor::new(ImageFormat::Rgba8, levels).to_bytes();
/// assert_eq!(bytes.len(), 160);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImageDescriptor {
    /// The encoding of a texel.
    pub format: ImageFormat,
    /// The number of samples in a texel; 1 by default.
    pub samples: u32,
    /// Its levels, the largest first. With none, it is a null image.
    pub levels: Vec<ImageLevel>,
    /// The sampler of a combined image and sampler.
    pub sampler: Option<SamplerDescriptor>,
}

impl ImageDescriptor {
    /// The address of any descriptor is a multiple of this.
    pub const ALIGN: usize = 16;
    /// This many zeros describe a null image, which has no texels.
    pub const NULL_BYTES: usize = at::LEVELS + at::LEVEL_BYTES;

    /// One with these levels, one sample a texel and no sampler.
    pub fn new(format: ImageFormat, levels: Vec<ImageLevel>) -> Self {
        Self { format, samples: 1, levels, sampler: None }
    }

    /// The descriptor. Its length depends only on the number of levels.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { format, samples, .. } = *self;
        let (Fields { kind, widths, starts }, levels) = (Fields::of(format), self.levels.len());
        let mut bytes = vec![0; at::LEVELS + levels.max(1) * at::LEVEL_BYTES];
        let mut put = |start: usize, words: [u32; 4]| {
            bytes[start..][..16].copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
        };
        put(at::SAMPLER, self.sampler.map_or([0; 4], |sampler| sampler.words()));
        put(at::COUNTS, [levels as u32, samples, format.texel_bytes(), kind]);
        put(at::WIDTHS, widths);
        put(at::STARTS, starts);
        put(at::CHANNELS, [format.channel_order(), format.channel_type(), 0, 0]);
        for (level, start) in self.levels.iter().zip((at::LEVELS..).step_by(at::LEVEL_BYTES)) {
            let ImageLevel { address, size: [x, y, z], row_pitch, slice_pitch } = *level;
            put(start, [x, y, z, row_pitch]);
            let halves = [address, address >> 32, slice_pitch, slice_pitch >> 32];
            put(start + 16, halves.map(|half| half as u32));
        }
        bytes
    }
}
