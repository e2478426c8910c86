//! Images of each kind, their texels, and points in them.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use spv2ir_ir::{Channel, ImageFormat};

use crate::program::Program;

/// The kind and the size of an image.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Its name in a job.
    pub kind: &'static str,
    pub dim: &'static str,
    pub size: &'static [i32],
    pub levels: u32,
}

pub const ROW: Shape = Shape { kind: "1d", dim: "d1", size: &[11], levels: 4 };
pub const RECTANGLE: Shape = Shape { kind: "2d", dim: "d2", size: &[7, 5], levels: 3 };
pub const VOLUME: Shape = Shape { kind: "3d", dim: "d3", size: &[3, 4, 5], levels: 3 };
pub const ROWS: Shape = Shape { kind: "1d_array", dim: "d1", size: &[12, 3], levels: 3 };
pub const RECTANGLES: Shape = Shape { kind: "2d_array", dim: "d2", size: &[4, 6, 3], levels: 2 };
pub const CUBE: Shape = Shape { kind: "cube", dim: "cube", size: &[4, 4, 6], levels: 3 };
pub const CUBES: Shape = Shape { kind: "cube_array", dim: "cube", size: &[3, 3, 12], levels: 2 };
/// It has a texel for each invocation.
pub const CANVAS: Shape = Shape { size: &[8, 4], levels: 1, ..RECTANGLE };
pub const FLAT: [Shape; 5] = [ROW, RECTANGLE, VOLUME, ROWS, RECTANGLES];
pub const ALL: [Shape; 7] = [ROW, RECTANGLE, VOLUME, ROWS, RECTANGLES, CUBE, CUBES];

/// An odd number of 64ths. Its products are exact, and none falls on a texel's edge or centre.
pub fn sixty_fourths(random: &mut Rng, from: i32, to: i32) -> f32 {
    (random.i32(32 * from..32 * to) * 2 + 1) as f32 / 64.0
}

/// What a shader declares a component as, and the type of the value that it gets.
pub fn component(format: ImageFormat) -> (&'static str, &'static str) {
    match format.channel() {
        Some(Channel::Signed) => ("s32", "i32"),
        Some(Channel::Unsigned) => ("u32", "i32"),
        _ => ("f32", "f32"),
    }
}

impl Shape {
    pub fn one_level(self) -> Self {
        Self { levels: 1, ..self }
    }

    pub fn is_cube(self) -> bool {
        self.dim == "cube"
    }

    pub fn is_arrayed(self) -> bool {
        self.kind.ends_with("array")
    }

    /// The number of coordinates within a layer or a face.
    pub fn axes(self) -> usize {
        self.size.len() - usize::from(self.is_cube() || self.is_arrayed())
    }

    pub fn size_at(self, level: u32) -> Vec<i32> {
        let halved = |(axis, &size): (usize, &i32)| {
            if axis < self.axes() { 1.max(size >> level) } else { size }
        };
        self.size.iter().enumerate().map(halved).collect()
    }

    /// What stands between the brackets of an image's type.
    pub fn spelt(self, content: &str, flags: &str) -> String {
        format!("{} {content}{} {flags}", self.dim, if self.is_arrayed() { " arrayed" } else { "" })
    }

    /// An image for a job. Its floats lie between -2 and 2, and are none too small to be normal.
    pub fn image(self, random: &mut Rng, format: ImageFormat) -> Json {
        let texels: i32 = (0..self.levels).map(|it| self.size_at(it).iter().product::<i32>()).sum();
        let mut data: Vec<u8> = Vec::new();
        for _ in 0..texels {
            let texel = format.widths().iter().rev().fold(0_u128, |texel, &width| {
                let bits = match (format.channel(), width) {
                    (Some(Channel::Float), 32) => (random.f32() * 4.0 - 2.0).to_bits().into(),
                    (Some(Channel::Float), 16) => {
                        random.u64(0x400..0x4000) | random.u64(0..2) << 15
                    }
                    (Some(Channel::Float), _) => random.u64(0x400..0x4000) >> (15 - width),
                    _ => random.u64(..) >> (64 - width),
                };
                texel << width | u128::from(bits)
            });
            data.extend(&texel.to_le_bytes()[..format.texel_bytes() as usize]);
        }
        let Self { kind, size, levels, .. } = self;
        let image = json!({"format": format.name(), "kind": kind, "size": size, "levels": levels});
        json!({"image": image, "type": "u8", "data": data})
    }

    /// A texel of a level, or one up to `margin` outside it.
    pub fn texel(self, p: &mut Program, level: u32, margin: i32) -> String {
        let size = self.size_at(level);
        p.ints(|random, _| size.iter().map(|size| random.i32(-margin..size + margin)).collect())
    }

    /// A different texel for each invocation, until there are no more. The rest lie outside.
    pub fn own_texel(self, p: &mut Program) -> String {
        p.ints(|_, mut id| {
            let (last, others) = (self.size.len() - 1, self.size);
            let digit = |axis: usize| {
                let at = if axis == last { id } else { id % others[axis] };
                id /= others[axis];
                at
            };
            (0..=last).map(digit).collect()
        })
    }

    /// A coordinate to sample at, in the image or up to a whole image away.
    pub fn point(self, p: &mut Program) -> String {
        let layers = self.size[self.size.len() - 1] / if self.is_cube() { 6 } else { 1 };
        p.floats(|random| {
            let mut point: Vec<_> = match self.is_cube() {
                true => (0..2).map(|_| sixty_fourths(random, -1, 1) * 4.0).collect(),
                false => (0..self.axes()).map(|_| sixty_fourths(random, -1, 2)).collect(),
            };
            if self.is_cube() {
                point.insert(random.usize(0..3), if random.bool() { 4.0 } else { -4.0 });
            }
            point.extend(self.is_arrayed().then(|| sixty_fourths(random, -1, layers + 1)));
            point
        })
    }

    /// A constant offset.
    pub fn offset(self) -> &'static str {
        ["i32 -3", "i32x2 (2, -1)", "i32x3 (-1, 3, 2)"][self.axes() - 1]
    }
}
