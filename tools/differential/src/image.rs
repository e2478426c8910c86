//! The size and the format of the images that a shader is given.

use ash::vk::{self, Format};
use spv2ir_ir::{Dim, Image, ImageFlags, ImageFormat, Scalar, Sign, Type};

use crate::blocks::{Block, Cell};
use crate::plan::Sides;

/// The width and the height of render targets on a device.
pub const TARGET_SIZE: u32 = 16;
/// The samples of a multisampled image.
pub const SAMPLES: u32 = 4;

/// A format, with the number and the kind of its channels.
#[derive(Clone, Copy, Debug)]
pub struct Texel(pub Format, pub usize, pub Cell);

pub const DEPTH: Texel = Texel(Format::D32_SFLOAT, 1, Cell::Depth);

macro_rules! formats {
    ($($cell:expr => [$($name:ident $format:ident $channels:literal),*])*) => {
        &[$($((ImageFormat::$name, Texel(Format::$format, $channels, $cell)),)*)*]
    };
}

const FORMATS: &[(ImageFormat, Texel)] = formats! {
    Cell::Float(4) => [Rgba32f R32G32B32A32_SFLOAT 4, Rg32f R32G32_SFLOAT 2, R32f R32_SFLOAT 1]
    Cell::Float(2) => [Rgba16f R16G16B16A16_SFLOAT 4, Rg16f R16G16_SFLOAT 2, R16f R16_SFLOAT 1]
    Cell::Normalized(1) => [Rgba8 R8G8B8A8_UNORM 4, Rg8 R8G8_UNORM 2, R8 R8_UNORM 1,
        Rgba8Snorm R8G8B8A8_SNORM 4, Rg8Snorm R8G8_SNORM 2, R8Snorm R8_SNORM 1]
    Cell::Normalized(2) => [Rgba16 R16G16B16A16_UNORM 4, Rg16 R16G16_UNORM 2, R16 R16_UNORM 1,
        Rgba16Snorm R16G16B16A16_SNORM 4, Rg16Snorm R16G16_SNORM 2, R16Snorm R16_SNORM 1]
    Cell::Int(8) => [R64ui R64_UINT 1, R64i R64_SINT 1]
    Cell::Int(4) => [Rgba32i R32G32B32A32_SINT 4, Rg32i R32G32_SINT 2, R32i R32_SINT 1,
        Rgba32ui R32G32B32A32_UINT 4, Rg32ui R32G32_UINT 2, R32ui R32_UINT 1,
        Rgb10a2ui A2B10G10R10_UINT_PACK32 1, Rgb10A2 A2B10G10R10_UNORM_PACK32 1,
        R11fG11fB10f B10G11R11_UFLOAT_PACK32 1]
    Cell::Int(2) => [Rgba16i R16G16B16A16_SINT 4, Rg16i R16G16_SINT 2, R16i R16_SINT 1,
        Rgba16ui R16G16B16A16_UINT 4, Rg16ui R16G16_UINT 2, R16ui R16_UINT 1]
    Cell::Int(1) => [Rgba8i R8G8B8A8_SINT 4, Rg8i R8G8_SINT 2, R8i R8_SINT 1,
        Rgba8ui R8G8B8A8_UINT 4, Rg8ui R8G8_UINT 2, R8ui R8_UINT 1]
};

impl Texel {
    /// Four 32-bit channels of the kind of `ty`.
    pub fn holding(ty: Type) -> Self {
        match ty.sign() {
            _ if ty.is_float() => Self(Format::R32G32B32A32_SFLOAT, 4, Cell::Float(4)),
            Some(Sign::Signed) => Self(Format::R32G32B32A32_SINT, 4, Cell::Int(4)),
            _ => Self(Format::R32G32B32A32_UINT, 4, Cell::Int(4)),
        }
    }

    fn declared(format: ImageFormat) -> Option<Self> {
        FORMATS.iter().find(|row| row.0 == format).map(|row| row.1)
    }

    /// The interpreter's name for it, in which depth is a float like any other.
    pub fn image_format(self) -> ImageFormat {
        FORMATS.iter().find(|row| row.1.0 == self.0).map_or(ImageFormat::R32f, |row| row.0)
    }

    /// The colour of a multisampled image, into which nothing can be copied.
    pub fn flat_colour(self) -> [u32; 4] {
        match self.2 {
            Cell::Int(_) => [1, 2, 3, 4],
            _ => [0.3, 0.5, 0.7, 0.9].map(f32::to_bits),
        }
    }

    /// The format for an image type, which `is_compared` with a depth reference or not.
    pub fn of(image: Image, is_compared: bool) -> Self {
        let ty = image.texel.unwrap_or(Type::F32);
        let wide =
            if ty.sign() == Some(Sign::Signed) { Format::R64_SINT } else { Format::R64_UINT };
        match Self::declared(image.format) {
            _ if is_compared => DEPTH,
            Some(texel) => texel,
            None if ty.element() == Some(Scalar::I64) => Self(wide, 1, Cell::Int(8)),
            None => Self::holding(ty),
        }
    }
}

/// An image to make.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub texel: Texel,
    pub view: vk::ImageViewType,
    pub usage: vk::ImageUsageFlags,
    pub extent: [u32; 3],
    pub layers: u32,
    pub levels: u32,
    pub is_multisampled: bool,
}

impl Shape {
    /// An attachment of the render pass.
    pub fn attachment(texel: Texel, usage: vk::ImageUsageFlags, sides: Sides) -> Self {
        let (view, extent) =
            (vk::ImageViewType::TYPE_2D, [sides.target_size(), sides.target_size(), 1]);
        Self { texel, view, usage, extent, layers: 1, levels: 1, is_multisampled: false }
    }

    /// An image of this type. Its sides differ where they may, so that swapping them shows.
    pub fn of(image: Image, texel: Texel, sides: Sides) -> Self {
        use vk::ImageViewType as View;
        let has = |flag| image.flags.contains(flag);
        let (view, extent, layers) = match (image.dim, has(ImageFlags::ARRAYED)) {
            (Dim::Subpass, _) => {
                return Self::attachment(texel, vk::ImageUsageFlags::INPUT_ATTACHMENT, sides);
            }
            (Dim::D1, false) => (View::TYPE_1D, [32, 1, 1], 1),
            (Dim::D1, true) => (View::TYPE_1D_ARRAY, [32, 1, 1], 3),
            (Dim::D3, _) => (View::TYPE_3D, [16, 8, 4], 1),
            (Dim::Cube, false) => (View::CUBE, [16, 16, 1], 6),
            (Dim::Cube, true) => (View::CUBE_ARRAY, [16, 16, 1], 12),
            (_, false) => (View::TYPE_2D, [32, 24, 1], 1),
            (_, true) => (View::TYPE_2D_ARRAY, [32, 24, 1], 3),
        };
        let (is_storage, is_multisampled) =
            (has(ImageFlags::STORAGE), has(ImageFlags::MULTISAMPLED));
        let usage =
            if is_storage { vk::ImageUsageFlags::STORAGE } else { vk::ImageUsageFlags::SAMPLED };
        // Vulkan lets a device approximate the level of detail, so only its own runs agree on one.
        let levels = if is_storage || is_multisampled || sides == Sides::Mixed { 1 } else { 5 };
        Self { texel, view, usage, extent, layers, levels, is_multisampled }
    }

    pub fn level_extent(&self, level: u32) -> [u32; 3] {
        self.extent.map(|side| (side >> level).max(1))
    }

    /// The number of cells in all the layers of a level.
    pub fn level_cells(&self, level: u32) -> usize {
        (self.level_extent(level).iter().product::<u32>() * self.layers) as usize * self.texel.1
    }

    /// Its texels, level after level.
    pub fn block(&self, label: String, is_output: bool) -> Block {
        let count = (0..self.levels).map(|level| self.level_cells(level)).sum();
        Block::packed(label, std::iter::repeat_n(self.texel.2, count), is_output)
    }
}
