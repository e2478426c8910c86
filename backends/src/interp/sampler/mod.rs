//! Which texels a sample reads and with what weights, by the formulas of Vulkan's chapter on
//! sampling. It knows neither instructions nor memory, and computes in 64 bits.

mod cube;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;
use spv2ir_ir::{LiteralSampler, SamplerAddressing};

use crate::dispatch::{ImageKind, Sampling, Texels};

/// One texel's share of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tap {
    /// The texel's number in the image, or none for the border.
    pub texel: Option<u64>,
    pub weight: f64,
}

/// The most is two levels of a volume, so this never allocates.
pub type Taps = SmallVec<[Tap; 16]>;

/// One level of an image.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub size: [i64; 3],
    samples: i64,
    start: u64,
}

impl Level {
    pub fn of(image: &Texels, level: i64) -> Option<Self> {
        let level = u32::try_from(level).ok().filter(|&level| level < image.levels)?;
        Some(Self::existing(image, level))
    }

    fn existing(image: &Texels, level: u32) -> Self {
        let (size, start) = (image.level_size(level), image.level_start(level) as u64);
        Self { size: size.map(i64::from), samples: image.samples.into(), start }
    }

    /// The number in the image of one sample of a texel, if there is such a sample.
    pub fn texel(&self, [x, y, z]: [i64; 3], sample: i64) -> Option<u64> {
        let [width, height, depth] = self.size;
        let mut bounds = [(z, depth), (y, height), (x, width), (sample, self.samples)].into_iter();
        let index = bounds
            .try_fold(0, |index, (at, size)| (0..size).contains(&at).then(|| index * size + at));
        Some(self.start + index? as u64)
    }
}

/// Where to sample.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// The position in a layer, or the direction from a cube's centre.
    pub position: [f64; 3],
    pub layer: f64,
    /// In texels of each level that is read.
    pub offset: [i64; 3],
}

/// An image of some kind, seen through a sampler.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    pub image: Texels,
    pub kind: ImageKind,
    /// Its kind is an array of rectangles, but those are faces of cubes, with their edges joined.
    pub has_faces: bool,
    pub sampler: LiteralSampler,
    pub sampling: Sampling,
}

impl Texture {
    /// The level of detail of a position that changes by `gradients` along x and y.
    pub fn lod(&self, position: [f64; 3], gradients: [[f64; 3]; 2]) -> f64 {
        let [x, y] = gradients.map(|mut step| {
            if self.kind.is_cube() {
                step = cube::project_gradient(position, step);
            }
            let in_texels = |axis: usize| step[axis] * self.scale(self.image.size[axis].into());
            (0..self.kind.axes()).map(|axis| in_texels(axis).powi(2)).sum::<f64>()
        });
        libm::log2(x.max(y)) / 2.0
    }

    /// A level of detail with the sampler's bias.
    pub fn biased(&self, lod: f64) -> f64 {
        lod + f64::from(self.sampling.lod_bias)
    }

    /// The level that is read at a level of detail. A fraction blends in the next.
    pub fn level(&self, lod: f64, min_lod: f64) -> f64 {
        let Sampling { min_lod: least, max_lod: most, mip_linear, .. } = self.sampling;
        let last = if self.sampler.normalized { self.image.levels - 1 } else { 0 };
        let lod = self.biased(lod).max(min_lod.max(least.into())).min(most.into());
        let level = lod.clamp(0.0, last.into());
        if mip_linear { level } else { (level + 0.5).ceil() - 1.0 }
    }

    /// Adds the taps of a filtered sample at a [level](Self::level).
    pub fn sample(&self, point: &Point, level: f64, taps: &mut Taps) {
        let (finer, fraction) = (level as u32, level.fract());
        for (level, share) in [(finer, 1.0 - fraction), (finer + 1, fraction)] {
            if share > 0.0 {
                self.footprint(point, level, self.sampler.linear).filter(share, taps);
            }
        }
    }

    /// Adds the taps of one texel of the square that a linear filter would read. There are
    /// several only at a cube's corner.
    pub fn gather(&self, point: &Point, level: u32, [i, j]: [i64; 2], taps: &mut Taps) {
        self.footprint(point, level, true).tap([i, j, 0], 1.0, taps);
    }

    fn is_seamless(&self) -> bool {
        self.kind.is_cube() || self.has_faces
    }

    /// From a coordinate to texels.
    fn scale(&self, size: i64) -> f64 {
        if self.sampler.normalized || self.is_seamless() { size as f64 } else { 1.0 }
    }

    fn footprint(&self, point: &Point, level: u32, is_linear: bool) -> Footprint<'_> {
        let (level, axes) = (Level::existing(&self.image, level), self.kind.axes());
        let (mut position, mut face, mut faces) = (point.position, 0, 1);
        if self.kind.is_cube() {
            let (chosen, [s, t]) = cube::project(position);
            (position, face, faces) = ([s, t, 0.0], chosen, 6);
        }
        let (mut first, mut fractions) = ([0; 3], [0.0; 3]);
        for axis in 0..axes {
            let centre = if is_linear { 0.5 } else { 0.0 };
            let size = level.size[axis];
            let at = position[axis] * self.scale(size) + point.offset[axis] as f64 - centre;
            first[axis] = at.floor() as i64;
            fractions[axis] = if is_linear && at.is_finite() { at - at.floor() } else { 0.0 };
            if self.is_seamless() {
                first[axis] = first[axis].clamp(-i64::from(is_linear), size - 1);
            }
        }
        if let Some(size) = level.size.get(axes) {
            let layer = point.layer.round_ties_even() as i64;
            first[axes] = layer.min(size / faces - 1).max(0) * faces;
        }
        if self.has_faces {
            (face, first[2]) = ((first[2] % 6) as usize, first[2] / 6 * 6);
        }
        Footprint { texture: self, level, face, first, fractions }
    }
}

/// The texels around a point in one level.
struct Footprint<'t> {
    texture: &'t Texture,
    level: Level,
    face: usize,
    /// The texel with the least coordinates, before wrapping. In a cube, its layer is face 0.
    first: [i64; 3],
    /// The weight of the second texel along each axis.
    fractions: [f64; 3],
}

impl Footprint<'_> {
    fn filter(&self, share: f64, taps: &mut Taps) {
        // The order decides how the sum rounds, and stored jobs depend on it.
        for corner in (0..8).step_by(8 >> self.texture.kind.axes()) {
            let step = [corner >> 2, corner >> 1 & 1, corner & 1];
            let [x, y, z] = [0, 1, 2].map(|axis| match step[axis] {
                0 => 1.0 - self.fractions[axis],
                _ => self.fractions[axis],
            });
            // A texel without weight is not read, so that its NaN does not spread.
            if x * y * z > 0.0 {
                self.tap(step, share * x * y * z, taps);
            }
        }
    }

    /// Adds the texel that lies `step` past the first.
    fn tap(&self, step: [i64; 3], weight: f64, taps: &mut Taps) {
        let Texture { kind, sampler, .. } = self.texture;
        let mut at = [0, 1, 2].map(|axis| self.first[axis].saturating_add(step[axis]));
        if self.texture.is_seamless() {
            return self.cube_tap([at[0], at[1]], weight, taps);
        }
        for (at, size) in at.iter_mut().zip(self.level.size).take(kind.axes()) {
            *at = wrap(*at, size, sampler.addressing);
        }
        taps.push(Tap { texel: self.level.texel(at, 0), weight });
    }

    /// Past an edge lies the next face, and past a corner the mean of the three texels there.
    fn cube_tap(&self, [x, y]: [i64; 2], weight: f64, taps: &mut Taps) {
        let side = self.level.size[0];
        let [inner_x, inner_y] = [x, y].map(|at| at.clamp(0, side - 1));
        let texels: &[[i64; 2]] = match x != inner_x && y != inner_y {
            true => &[[inner_x, inner_y], [x, inner_y], [inner_x, y]],
            false => &[[x, y]],
        };
        for &texel in texels {
            let (face, [x, y]) = cube::across_edge(self.face, texel, side);
            let texel = self.level.texel([x, y, self.first[2] + face as i64], 0);
            taps.push(Tap { texel, weight: weight / texels.len() as f64 });
        }
    }
}

fn wrap(texel: i64, size: i64, addressing: SamplerAddressing) -> i64 {
    match addressing {
        _ if (0..size).contains(&texel) => texel,
        SamplerAddressing::Clamp => texel,
        SamplerAddressing::Repeat => texel.rem_euclid(size),
        SamplerAddressing::RepeatMirrored => {
            let turn = texel.rem_euclid(2 * size);
            turn.min(2 * size - 1 - turn)
        }
        _ => texel.clamp(0, size - 1),
    }
}
