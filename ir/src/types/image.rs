//! Image types.

use crate::Type;

registry_enum! {
    /// The shape of an image.
    Dim {
        D1 = 0 => "d1",
        D2 = 1 => "d2",
        D3 = 2 => "d3",
        Cube = 3 => "cube",
        Rect = 4 => "rect",
        Buffer = 5 => "buffer",
        Subpass = 6 => "subpass",
        Tile = 4173 => "tile",
    }
}

impl Dim {
    /// The number of components of a position in one layer; for a cube, of a direction.
    pub const fn coordinates(self) -> u32 {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 | Self::Rect | Self::Subpass | Self::Tile => 2,
            Self::D3 | Self::Cube => 3,
        }
    }
}

named_flags! {
    /// What is known of an image beyond its shape.
    ImageFlags: u32 {
        /// It has layers.
        ARRAYED = 0,
        /// It has several samples a texel.
        MULTISAMPLED = 1,
        /// It holds depth.
        DEPTH = 2,
        /// It is read through texture ops.
        SAMPLED = 3,
        /// It is read and written through image ops.
        STORAGE = 4,
        /// A kernel may read it.
        READABLE = 5,
        /// A kernel may write it.
        WRITABLE = 6,
    }
}

/// An image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Image {
    /// Its shape.
    pub dim: Dim,
    /// The scalar type of a texel's components, with its sign. A kernel's images have none.
    pub texel: Option<Type>,
    /// Its storage format.
    pub format: ImageFormat,
    /// Layers, samples and use.
    pub flags: ImageFlags,
}

impl Image {
    /// An image type of this shape and content.
    pub const fn new(
        dim: Dim,
        texel: Option<Type>,
        format: ImageFormat,
        flags: ImageFlags,
    ) -> Self {
        Self { dim, texel, format, flags }
    }

    const fn layer_coordinates(self) -> u32 {
        self.flags.contains(ImageFlags::ARRAYED) as u32
    }

    /// The number of components of a sampling coordinate, the layer included.
    pub const fn sample_coordinates(self) -> u32 {
        self.dim.coordinates() + self.layer_coordinates()
    }

    /// The number of components of a texel's integer position. A cube's face and layer share one.
    pub const fn texel_coordinates(self) -> u32 {
        if matches!(self.dim, Dim::Cube) { 3 } else { self.sample_coordinates() }
    }

    /// The number of components of its size, the count of layers included.
    pub const fn size_components(self) -> u32 {
        self.sample_coordinates() - matches!(self.dim, Dim::Cube) as u32
    }
}

registry_enum! {
    /// How a storage image's texels are encoded.
    ImageFormat {
        Unknown = 0 => "unknown",
        Rgba32f = 1 => "rgba32f",
        Rgba16f = 2 => "rgba16f",
        R32f = 3 => "r32f",
        Rgba8 = 4 => "rgba8",
        Rgba8Snorm = 5 => "rgba8_snorm",
        Rg32f = 6 => "rg32f",
        Rg16f = 7 => "rg16f",
        R11fG11fB10f = 8 => "r11fg11fb10f",
        R16f = 9 => "r16f",
        Rgba16 = 10 => "rgba16",
        Rgb10A2 = 11 => "rgb10a2",
        Rg16 = 12 => "rg16",
        Rg8 = 13 => "rg8",
        R16 = 14 => "r16",
        R8 = 15 => "r8",
        Rgba16Snorm = 16 => "rgba16_snorm",
        Rg16Snorm = 17 => "rg16_snorm",
        Rg8Snorm = 18 => "rg8_snorm",
        R16Snorm = 19 => "r16_snorm",
        R8Snorm = 20 => "r8_snorm",
        Rgba32i = 21 => "rgba32i",
        Rgba16i = 22 => "rgba16i",
        Rgba8i = 23 => "rgba8i",
        R32i = 24 => "r32i",
        Rg32i = 25 => "rg32i",
        Rg16i = 26 => "rg16i",
        Rg8i = 27 => "rg8i",
        R16i = 28 => "r16i",
        R8i = 29 => "r8i",
        Rgba32ui = 30 => "rgba32ui",
        Rgba16ui = 31 => "rgba16ui",
        Rgba8ui = 32 => "rgba8ui",
        R32ui = 33 => "r32ui",
        Rgb10a2ui = 34 => "rgb10a2ui",
        Rg32ui = 35 => "rg32ui",
        Rg16ui = 36 => "rg16ui",
        Rg8ui = 37 => "rg8ui",
        R16ui = 38 => "r16ui",
        R8ui = 39 => "r8ui",
        R64ui = 40 => "r64ui",
        R64i = 41 => "r64i",
    }
}

/// What the bits of a texel's component stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// A float.
    Float,
    /// A fraction from 0 to 1.
    Unorm,
    /// A fraction from -1 to 1.
    Snorm,
    /// A signed integer.
    Signed,
    /// An unsigned integer.
    Unsigned,
}

impl ImageFormat {
    /// What its components are, unless the format is unknown.
    pub const fn channel(self) -> Option<Channel> {
        use ImageFormat::*;
        Some(match self {
            Unknown => return None,
            Rgba32f | Rg32f | R32f | Rgba16f | Rg16f | R16f | R11fG11fB10f => Channel::Float,
            Rgba16 | Rg16 | R16 | Rgba8 | Rg8 | R8 | Rgb10A2 => Channel::Unorm,
            Rgba16Snorm | Rg16Snorm | R16Snorm | Rgba8Snorm | Rg8Snorm | R8Snorm => Channel::Snorm,
            Rgba32i | Rg32i | R32i | Rgba16i | Rg16i | R16i | Rgba8i | Rg8i | R8i | R64i => {
                Channel::Signed
            }
            _ => Channel::Unsigned,
        })
    }

    /// The bits in each of its components, from a texel's lowest bit up. An unknown format has none.
    pub const fn widths(self) -> &'static [u32] {
        use ImageFormat::*;
        match self {
            Unknown => &[],
            R64i | R64ui => &[64],
            Rgba32f | Rgba32i | Rgba32ui => &[32; 4],
            Rg32f | Rg32i | Rg32ui => &[32; 2],
            R32f | R32i | R32ui => &[32],
            Rgba16f | Rgba16 | Rgba16Snorm | Rgba16i | Rgba16ui => &[16; 4],
            Rg16f | Rg16 | Rg16Snorm | Rg16i | Rg16ui => &[16; 2],
            R16f | R16 | R16Snorm | R16i | R16ui => &[16],
            Rgba8 | Rgba8Snorm | Rgba8i | Rgba8ui => &[8; 4],
            Rg8 | Rg8Snorm | Rg8i | Rg8ui => &[8; 2],
            R8 | R8Snorm | R8i | R8ui => &[8],
            R11fG11fB10f => &[11, 11, 10],
            Rgb10A2 | Rgb10a2ui => &[10, 10, 10, 2],
        }
    }

    /// The bytes in a texel.
    pub fn texel_bytes(self) -> u32 {
        self.widths().iter().sum::<u32>() / 8
    }

    /// What `image_channel_order` gives for it: SPIR-V's number for R, RG, RGB or RGBA.
    pub const fn channel_order(self) -> u32 {
        [0, 0, 2, 4, 5][self.widths().len()]
    }

    /// What `image_channel_type` gives for it. In SPIR-V, wider types follow narrower ones.
    pub const fn channel_type(self) -> u32 {
        let (Some(channel), &[width, ..]) = (self.channel(), self.widths()) else { return 0 };
        let wider = (width / 8).ilog2();
        match channel {
            Channel::Unorm if width == 10 => 16,
            Channel::Snorm => wider,
            Channel::Unorm => 2 + wider,
            Channel::Signed => 7 + wider,
            Channel::Unsigned => 10 + wider,
            Channel::Float if width == 32 => 14,
            Channel::Float => 13,
        }
    }

    /// Whether its components are whole numbers.
    pub const fn is_integer(self) -> bool {
        matches!(self.channel(), Some(Channel::Signed | Channel::Unsigned))
    }

    /// Whether its components are fractions, from 0 or -1 to 1.
    pub const fn is_normalized(self) -> bool {
        matches!(self.channel(), Some(Channel::Unorm | Channel::Snorm))
    }
}
