//! Which texels a sample or a gather reads, and with what weights, by the formulas of Vulkan's
//! chapter on sampling. It loops over levels and texels, so that it reads in just one place.

use smallvec::SmallVec;
use spv2ir_ir::{Dim, Op, Scalar, Type};

use super::code::{bounded, fold, has_bit, int, to_int};
use super::descriptor::kind;
use super::image::{Level, Stored};
use super::sampler::Sampler;
use super::texels::Texels;
use crate::lower::textures::Face;
use crate::rewrite::{Formula, Term};

/// A point of an image, seen through a sampler.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'f, 'l> {
    texels: Texels<'l>,
    image: Stored<'f>,
    sampler: Sampler<'f>,
    /// In a layer, or on the face of a cube.
    position: Term<'f>,
    face: Option<Face<'f>>,
    layer: Option<Term<'f>>,
    /// In texels of each level that is read.
    offset: Term<'f>,
    reference: Option<Term<'f>>,
}

impl<'f, 'l> Lookup<'f, 'l> {
    /// `coordinate` ends with a layer if it has more components than the shape needs.
    pub fn new(
        texels: Texels<'l>,
        (image, dim): (Stored<'f>, Dim),
        sampler: Sampler<'f>,
        [coordinate, offset]: [Term<'f>; 2],
        reference: Option<Term<'f>>,
    ) -> Self {
        let count = dim.coordinates();
        let given = coordinate.formula.vector((0..count).map(|at| coordinate.get(at)));
        let face = (dim == Dim::Cube).then(|| Face::of(given));
        let layer = (coordinate.ty().count() > count).then(|| coordinate.get(count));
        let reference = reference.map(|it| {
            let is_unorm = image.kind().eq(i64::from(kind::NORMALIZED));
            it.except(is_unorm, within(it, it.constant(0.0), it.constant(1.0)))
        });
        Self {
            texels,
            image,
            sampler,
            position: face.map_or(given, |face| face.position(given)),
            face,
            layer: layer.map(|it| to_int(it.apply(Op::RoundEven))),
            offset,
            reference,
        }
    }

    /// The filtered value at a [level](Sampler::level). Integers are never filtered.
    pub fn sample(self, level: Term<'f>) -> Term<'f> {
        let (f, finer) = (level.formula, level.to(Op::FToS, Scalar::I32));
        if self.texels.scalar.is_int() {
            return self.footprint(finer, self.sampler.is_linear.constant(0)).tap(int(f, 0));
        }
        let fraction = level - level.apply(Op::Floor);
        let levels = int(f, 2).or_else(fraction.gt(0.0), 1);
        let blend = fold(levels, Blend::empty(f, self.texels.ty()).0, |step, blend| {
            let footprint = self.footprint(finer + step, self.sampler.is_linear);
            let corners = int(f, 1 << footprint.axes.len()).or_else(self.sampler.is_linear, 1);
            let share = part(fraction, step.ne(0));
            fold(corners, blend, |corner, blend| {
                let weight = footprint.weight(corner) * share;
                let (Blend(more), counts) =
                    (Blend(blend).with(footprint.tap(corner), weight), weight.gt(0.0));
                // A texel without weight is left out, so that its NaN does not spread.
                [0, 1, 2].map(|at| blend[at].except(counts, more[at]))
            })
        });
        Blend(blend).mean()
    }

    /// One component of each texel of the square that a linear filter would read.
    pub fn gather(self, level: Option<Term<'f>>, component: Term<'f>) -> Term<'f> {
        /// Two bits for each corner, in the order of the result from the lowest up.
        const CORNERS: i64 = 0b00_01_11_10;
        let f = component.formula;
        let level = level.map_or(int(f, 0), |it| it.to(Op::FToS, Scalar::I32));
        let footprint = self.footprint(level, self.sampler.is_linear.constant(1));
        let [gathered] = fold(int(f, 4), [f.constant(self.texels.ty(), 0)], |place, [gathered]| {
            let texel = footprint.tap(place.constant(CORNERS) >> (place * 2) & 3);
            let picked = texel.with(Op::ExtractDynamic, component & 3);
            [f.build(|b| b.insert_dynamic(gathered, picked, place))]
        });
        gathered
    }

    fn footprint(self, level: Term<'f>, is_linear: Term<'f>) -> Footprint<'f, 'l> {
        let (level, count) = (self.image.level(Some(level)), self.position.ty().count());
        let axis = |axis: u32| {
            let size = level.size[axis as usize];
            let (position, extent) = (self.position.get(axis), size.to(Op::UToF, Scalar::F32));
            let scale = match self.face {
                Some(_) => extent,
                None => extent.or_else(self.sampler.is_normalized, 1.0),
            };
            let at = position * scale - position.constant(0.5).or_else(is_linear, 0.0);
            // A cube's direction is often NaN or zero, and then reads the first texel of a face.
            let at = bounded(at).or_else(at.eq(at), 0.0);
            let whole = at.apply(Op::Floor);
            let first = whole.to(Op::FToS, Scalar::I32) + self.offset.get(axis);
            let ends = match self.face {
                Some(_) => {
                    let first = first.smin(size - 1).smax(size.constant(-1).or_else(is_linear, 0));
                    [first, first + 1]
                }
                None => self.sampler.wrap(first, size),
            };
            Axis { ends, fraction: (at - whole).or_else(is_linear, 0.0) }
        };
        let faces = if self.face.is_some() { 6 } else { 1 };
        let layer = self.layer.zip(level.size.get(count as usize));
        let layer = layer.map(|(layer, &size)| layer.smin(size / faces - 1).smax(0) * faces);
        Footprint { lookup: self, level, axes: (0..count).map(axis).collect(), layer }
    }
}

/// A weighted sum of texels, then the least and the greatest of them.
#[derive(Clone, Copy)]
struct Blend<'f>([Term<'f>; 3]);

impl<'f> Blend<'f> {
    /// Its zero leaves even a lone texel's sign as it is.
    fn empty(f: Formula<'f>, ty: Type) -> Self {
        Self([-0.0, f64::INFINITY, f64::NEG_INFINITY].map(|it| f.constant(ty, it)))
    }

    fn with(self, texel: Term<'f>, weight: Term<'f>) -> Self {
        let [sum, least, greatest] = self.0;
        Self([sum + texel * weight, least.nmin(texel), greatest.nmax(texel)])
    }

    /// Rounded weights do not add up to one, yet equal texels must blend to just their value.
    fn mean(self) -> Term<'f> {
        let [sum, least, greatest] = self.0;
        within(sum, least, greatest)
    }
}

/// A clamp that keeps a NaN.
fn within<'f>(real: Term<'f>, least: Term<'f>, greatest: Term<'f>) -> Term<'f> {
    real.nmax(least).nmin(greatest).or_else(real.eq(real), real)
}

/// The share of the second of two neighbours, or of the first.
fn part<'f>(fraction: Term<'f>, is_second: Term<'f>) -> Term<'f> {
    fraction.or_else(is_second, fraction.constant(1.0) - fraction)
}

/// The two texels around a point along one axis.
#[derive(Clone, Copy)]
struct Axis<'f> {
    ends: [Term<'f>; 2],
    /// The weight of the second.
    fraction: Term<'f>,
}

/// The texels around a point in one level. A corner has a bit for each axis.
struct Footprint<'f, 'l> {
    lookup: Lookup<'f, 'l>,
    level: Level<'f>,
    axes: SmallVec<[Axis<'f>; 3]>,
    /// In an array of cubes, that of the first face.
    layer: Option<Term<'f>>,
}

impl<'f> Footprint<'f, '_> {
    /// Each axis, and whether the corner is at its second end.
    fn sides(&self, corner: Term<'f>) -> impl Iterator<Item = (Axis<'f>, Term<'f>)> {
        self.axes.iter().zip(0..).map(move |(&axis, at)| (axis, has_bit(corner, 1 << at)))
    }

    fn weight(&self, corner: Term<'f>) -> Term<'f> {
        let parts = self.sides(corner).map(|(axis, is_second)| part(axis.fraction, is_second));
        parts.reduce(|a, b| a * b).unwrap_or(corner)
    }

    /// The value at a corner.
    fn tap(&self, corner: Term<'f>) -> Term<'f> {
        let ends =
            self.sides(corner).map(|(it, is_second)| it.ends[1].or_else(is_second, it.ends[0]));
        let mut position: SmallVec<[_; 3]> = ends.collect();
        if let Some(face) = self.lookup.face {
            return self.cube_tap(face, [position[0], position[1]]);
        }
        position.extend(self.layer);
        self.read(&position)
    }

    /// A texel, or the outcome of its comparison.
    fn read(&self, position: &[Term<'f>]) -> Term<'f> {
        let Lookup { texels, image, sampler, reference, .. } = self.lookup;
        let texel = texels.read(image, self.level.spot(position));
        reference.map_or(texel, |reference| {
            let passes = sampler.compare(reference, texel.get(0));
            texel
                .formula
                .vector([passes].into_iter().chain([0, 0, 1].map(|it| passes.constant(it))))
        })
    }

    /// Past an edge lies the next face, and past a corner the mean of the three texels there.
    fn cube_tap(&self, face: Face<'f>, texel: [Term<'f>; 2]) -> Term<'f> {
        let (f, side) = (texel[0].formula, self.level.size[0]);
        let inner = texel.map(|at| at.smin(side - 1).smax(0));
        let is_corner = texel[0].ne(inner[0]) & texel[1].ne(inner[1]);
        // Of the three, the first lies on this face, and each other one past one edge.
        let read = |which: Term<'f>| {
            let at = [0, 1]
                .map(|axis| texel[axis].except(is_corner & which.ne(axis as i64 + 1), inner[axis]));
            let (face, [x, y]) = across_edge(face, at, side);
            self.read(&[x, y, self.layer.map_or(face, |first| first + face)])
        };
        if self.lookup.texels.scalar.is_int() {
            return read(int(f, 0));
        }
        let count = int(f, 3).or_else(is_corner, 1);
        let weight = f.constant(Type::F32, 1.0 / 3.0).or_else(is_corner, 1.0);
        let Blend(empty) = Blend::empty(f, self.lookup.texels.ty());
        Blend(fold(count, empty, |which, blend| Blend(blend).with(read(which), weight).0)).mean()
    }
}

/// The number of the face, and the position there, of a texel that may lie just past one edge.
fn across_edge<'f>(
    face: Face<'f>,
    texel: [Term<'f>; 2],
    side: Term<'f>,
) -> (Term<'f>, [Term<'f>; 2]) {
    let (f, real) = (side.formula, |it: Term<'f>| it.to(Op::SToF, Scalar::F32));
    // In half texels from the cube's centre, the texel's centre is folded around the edge.
    let along = f.vector(texel.map(|at| real((at * 2 + 1 - side).smin(side).smax(-side))));
    let is_inside = texel[0].ult(side) & texel[1].ult(side);
    let centre = face.direction_to(along, real(side.or_else(is_inside, side - 1)));
    let next = Face::of(centre);
    let along = next.resolve(centre).0.to(Op::FToS, Scalar::I32);
    (next.layer().to(Op::FToS, Scalar::I32), [0, 1].map(|axis| (along.get(axis) + side - 1) >> 1))
}
