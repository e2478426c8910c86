//! The shape of an image, and the state of a sampler.

use std::fmt;

use spv2ir_ir::{Dim, Image, ImageFlags, ImageFormat};

use super::TexelLayout;

/// The shape of an image. Its bytes hold level after level, each with all its layers, and x runs
/// fastest. The samples of a texel lie next to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texels {
    /// The encoding of a texel. Depth is [`ImageFormat::R32f`] or [`ImageFormat::R16`].
    pub format: ImageFormat,
    /// The extent of level 0 along each coordinate. Layers and cube faces take the one after the
    /// last.
    pub size: [u32; 3],
    /// The number of levels. Each is half the size of the one before, rounded down.
    pub levels: u32,
    /// The number of samples in a texel.
    pub samples: u32,
    /// Which coordinates shrink from level to level. Without it, x and y do.
    pub kind: Option<ImageKind>,
}

impl Texels {
    /// An image of this format and size, with one level and one sample.
    pub fn new(format: ImageFormat, size: [u32; 3]) -> Self {
        Self { format, size, levels: 1, samples: 1, kind: None }
    }

    /// The number of coordinates that shrink from level to level.
    pub(crate) fn axes(&self) -> usize {
        self.kind.map_or(2, ImageKind::axes)
    }

    /// The extent of a level.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        let halved = |axis: usize| self.size[axis].checked_shr(level).unwrap_or(0).max(1);
        [0, 1, 2].map(|axis| if axis < self.axes() { halved(axis) } else { self.size[axis] })
    }

    /// Whether its levels lie as they do in an image of this kind.
    pub(crate) fn can_be(&self, kind: ImageKind) -> bool {
        let as_declared = Self { kind: Some(kind), ..*self };
        self.kind.map_or_else(
            || self.levels == 1 || self.level_size(1) == as_declared.level_size(1),
            |given| given == kind,
        )
    }

    /// The number of levels that it takes to reach one texel.
    pub fn most_levels(&self) -> u32 {
        self.size[..self.axes()].iter().fold(1, |most, &n| most.max(n)).ilog2() + 1
    }

    /// The number of samples in the levels before this one.
    pub(crate) fn level_start(&self, level: u32) -> u128 {
        let texels = |level| self.level_size(level).map(u128::from).iter().product::<u128>();
        (0..level).map(texels).sum::<u128>().saturating_mul(self.samples.into())
    }

    /// The number of bytes that it takes, or what is wrong with it.
    pub(crate) fn bytes(&self) -> Result<u128, String> {
        let (Self { size, levels, samples, .. }, most) = (*self, self.most_levels());
        let layout = TexelLayout::of(self.format).ok_or("needs a format")?;
        match self.kind {
            _ if size.contains(&0) => Err("has no texels".into()),
            Some(kind) if !kind.allows(size) => Err(format!(
                "has the `size` {size:?}, but the `kind` {kind} needs {}",
                kind.size_pattern()
            )),
            _ if !(1..=most).contains(&levels) => {
                Err(format!("has {levels} `levels`, but its size allows 1 to {most}"))
            }
            _ if !samples.is_power_of_two() || samples > 64 => {
                Err(format!("has {samples} `samples`, but needs a power of two up to 64"))
            }
            _ => Ok(self.level_start(levels) * layout.bytes() as u128),
        }
    }
}

/// The dimensions of an image, and whether it has layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageKind {
    /// A row, or a texel buffer.
    D1,
    /// A rectangle.
    D2,
    /// A volume.
    D3,
    /// Six square faces, in the order +x, -x, +y, -y, +z, -z.
    Cube,
    /// Layers of rows.
    D1Array,
    /// Layers of rectangles.
    D2Array,
    /// Layers of cubes.
    CubeArray,
}

impl ImageKind {
    /// Each kind, with its name in a job.
    pub(crate) const NAMED: [(&str, Self); 7] = [
        ("1d", Self::D1),
        ("2d", Self::D2),
        ("3d", Self::D3),
        ("cube", Self::Cube),
        ("1d_array", Self::D1Array),
        ("2d_array", Self::D2Array),
        ("cube_array", Self::CubeArray),
    ];

    /// The kind of image that a type stands for.
    pub fn of(image: Image) -> Self {
        match (image.dim, image.flags.contains(ImageFlags::ARRAYED)) {
            (Dim::D1 | Dim::Buffer, false) => Self::D1,
            (Dim::D1 | Dim::Buffer, true) => Self::D1Array,
            (Dim::D3, _) => Self::D3,
            (Dim::Cube, false) => Self::Cube,
            (Dim::Cube, true) => Self::CubeArray,
            (_, false) => Self::D2,
            (_, true) => Self::D2Array,
        }
    }

    /// The number of coordinates of a texel within its layer or face.
    pub(crate) fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }

    pub(crate) fn allows(self, [x, y, z]: [u32; 3]) -> bool {
        match self {
            Self::D1 => y == 1 && z == 1,
            Self::D2 | Self::D1Array => z == 1,
            Self::D3 | Self::D2Array => true,
            Self::Cube => x == y && z == 6,
            Self::CubeArray => x == y && z % 6 == 0,
        }
    }

    pub(crate) fn size_pattern(self) -> &'static str {
        match self {
            Self::D1 => "[width]",
            Self::D2 => "[width, height]",
            Self::D3 => "[width, height, depth]",
            Self::Cube => "[side, side, 6]",
            Self::D1Array => "[width, layers]",
            Self::D2Array => "[width, height, layers]",
            Self::CubeArray => "[side, side, 6 * cubes]",
        }
    }
}

impl fmt::Display for ImageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMED[*self as usize].0)
    }
}

/// What a Vulkan sampler has beyond a kernel's: how it picks levels and compares depths.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// Whether two levels are blended. By default, the nearest is read.
    pub mip_linear: bool,
    /// What is added to every level of detail.
    pub lod_bias: f32,
    /// The least level of detail; 0 by default.
    pub min_lod: f32,
    /// The greatest level of detail; infinite by default.
    pub max_lod: f32,
    /// The test for an op that has a depth reference.
    pub compare: Option<Compare>,
}

impl Default for Sampling {
    fn default() -> Self {
        let max_lod = f32::INFINITY;
        Self { mip_linear: false, lod_bias: 0.0, min_lod: 0.0, max_lod, compare: None }
    }
}

/// A test of a reference, on the left, against a stored depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "job", derive(serde::Deserialize), serde(rename_all = "snake_case"))]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

impl Compare {
    pub(crate) fn holds(self, reference: f64, stored: f64) -> bool {
        match self {
            Self::Never => false,
            Self::Less => reference < stored,
            Self::Equal => reference == stored,
            Self::LessEqual => reference <= stored,
            Self::Greater => reference > stored,
            Self::NotEqual => reference != stored,
            Self::GreaterEqual => reference >= stored,
            Self::Always => true,
        }
    }
}
