//! The ops that name a texel by integers, and the queries.

use smallvec::SmallVec;
use spv2ir_ir::{Dim, Image, ImageFlags, InstBuf, Op, Roles, Scalar, Sign, Type, Value};

use super::code::{Library, Manner, int};
use super::image::{Spot, Stored};
use super::texels::{Texels, narrowed};
use crate::rewrite::{Formula, Term};

/// An op on an image, and the place where its replacement is written.
#[derive(Clone, Copy)]
pub(super) struct Operation<'f, 'l> {
    pub f: Formula<'f>,
    pub inst: &'l InstBuf,
    pub library: &'l Library,
    pub ty: Image,
    pub image: Stored<'f>,
    /// Whether derivatives are those of fragments, and not those of a compute shader's quads.
    pub has_fragments: bool,
}

/// A signed integer in 32 bits. One that does not fit stays outside every image.
pub(super) fn coordinate(number: Term<'_>) -> Term<'_> {
    let [least, greatest] = [i32::MIN, i32::MAX].map(i64::from);
    let bounded = if number.width() > 32 { number.smax(least).smin(greatest) } else { number };
    bounded.resize(Sign::Signed, Scalar::I32)
}

impl<'f, 'l> Operation<'f, 'l> {
    /// Writes the op, and gives its first result. `sampler` is the handle of its sampler.
    pub fn write(self, sampler: Term<'f>) -> Option<Term<'f>> {
        let (inst, image) = (self.inst, self.image);
        let result = match inst.op() {
            Op::ImageStore => {
                let texel = self.f.term(inst.operands()[2]);
                self.texels(texel.ty()).write(image, self.spot(), texel);
                return None;
            }
            Op::TexFetch | Op::ImageLoad => self.texels(inst.ty()).read(image, self.spot()),
            Op::ImageOutside => self.texels(inst.ty()).read_at(image, image.zeros()),
            Op::ImageSize => self.size(),
            Op::ImageLevels => image.levels(),
            Op::ImageSamples => image.samples(),
            Op::ImageChannelOrder => image.channel_order(),
            Op::ImageChannelType => image.channel_type(),
            Op::TexQueryLod => self.query_lod(sampler),
            _ => self.sample(sampler),
        };
        Some(narrowed(result, inst.ty()))
    }

    /// The address of a `texel_pointer`, and the bytes that may be touched there.
    pub fn texel_pointer(self) -> [Value; 2] {
        let (spot, bytes) = (self.spot(), self.image.texel_bytes());
        [spot.address(bytes).value, bytes.or_else(spot.is_inside, 0).value]
    }

    pub fn operand(self, role: Roles) -> Option<Term<'f>> {
        self.inst.operand(role).map(|value| self.f.term(value))
    }

    pub fn texels(self, texel: Type) -> Texels<'l> {
        Texels::new(self.library, Manner::of(self.inst), self.ty, texel)
    }

    fn spot(self) -> Spot<'f> {
        let given = coordinate(self.f.term(self.inst.operands()[1]));
        let mut position: SmallVec<[_; 3]> =
            given.components().take(self.ty.texel_coordinates() as usize).collect();
        let [offset, level, sample] =
            [Roles::OFFSET, Roles::LOD, Roles::SAMPLE].map(|it| self.operand(it).map(coordinate));
        for (at, step) in position.iter_mut().zip(offset.into_iter().flat_map(Term::components)) {
            *at = *at + step;
        }
        let mut spot = self.image.level(level).spot(&position);
        if let Some(level) = level.filter(|it| it.as_scalar() != Some(0)) {
            spot = spot.provided(level.ult(self.image.levels()));
        }
        if self.ty.flags.contains(ImageFlags::MULTISAMPLED) {
            spot = spot.sample(sample.unwrap_or(int(self.f, 0)), self.image.samples());
        }
        spot
    }

    fn size(self) -> Term<'f> {
        let [x, y, z] = self.image.level(self.operand(Roles::LOD).map(coordinate)).size;
        self.f.vector([x, y, if self.ty.dim == Dim::Cube { z / 6 } else { z }])
    }
}
