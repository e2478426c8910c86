//! Projective and offset texture forms to plain ones. The other lowerings of textures and images
//! each have a file here.

mod attachments;
mod cubes;
mod gradients;
mod one_dimension;
mod sizes;
mod texture;
mod ycbcr;

use spv2ir_ir::{
    Builder, Dim, Image, InstBuf, InstRef, Module, Op, Roles, Scalar, Sign, Type, TypeError, Values,
};

pub use attachments::InputAttachments;
pub use cubes::Cubes;
pub use gradients::Gradients;
pub use one_dimension::Images1d;
pub use sizes::ImageSizes;
pub use ycbcr::{Swizzle, Ycbcr, YcbcrConversion, YcbcrModel};

pub(super) use self::cubes::Face;
pub(super) use self::gradients::level_of_detail;
pub(super) use self::texture::image_of;
use self::texture::{Texture, widened, worst_residency};
use super::run_alone;
use crate::Error;
use crate::rewrite::{Lowering, Term};

/// Folds a texture op's projector and offsets into its coordinate, where that gives the same result.
#[derive(Clone, Debug)]
pub struct Textures {
    projectors: bool,
    offsets: bool,
    gather_offsets: bool,
    approximate: bool,
}

impl Default for Textures {
    fn default() -> Self {
        Self { projectors: true, offsets: true, gather_offsets: true, approximate: false }
    }
}

impl Textures {
    /// Whether to divide by the projector. By default, yes.
    pub fn projectors(self, projectors: bool) -> Self {
        Self { projectors, ..self }
    }

    /// Whether to add the offset to the coordinate. By default, yes.
    pub fn offsets(self, offsets: bool) -> Self {
        Self { offsets, ..self }
    }

    /// Whether to fold offsets even where the result can change. By default, no.
    ///
    /// A sample then moves by texels of the nearest level, as far as the shader can tell which that
    /// is, and a sparse gather with four offsets asks that sixteen texels be resident.
    pub fn approximate(self, approximate: bool) -> Self {
        Self { approximate, ..self }
    }

    /// Whether to split a gather with four offsets into four gathers. By default, yes.
    pub fn gather_offsets(self, gather_offsets: bool) -> Self {
        Self { gather_offsets, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-textures", self.clone())
    }

    /// Whether an op has offsets that this removes, whatever later passes learn of their values.
    pub(crate) fn must_fold(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let has = |role| inst.operand(role).is_some();
        let is_exact = |image| inst.op() != Op::TexSample && has_one_scale(module, inst, image);
        self.gather_offsets && has(Roles::OFFSETS) && inst.results().len() == 1
            || self.offsets
                && has(Roles::OFFSET)
                && image_of(module, inst.operands()[0]).is_some_and(is_exact)
    }
}

impl Lowering for Textures {
    fn wants(&self, op: Op) -> bool {
        op.info().roles.intersects(Roles::PROJECTOR | Roles::OFFSET)
    }

    fn accepts(&self, _: &Module, inst: InstRef<'_>) -> bool {
        inst.roles()
            .is_some_and(|it| it.intersects(Roles::PROJECTOR | Roles::OFFSET | Roles::OFFSETS))
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let module = &*b.module;
        let Some(image) = image_of(module, inst.operands()[0]) else { return Ok(None) };
        // Each of four gathers reports on its whole footprint.
        let splits = self.gather_offsets && (self.approximate || inst.types().len() == 1);
        let displaces = self.offsets
            && (self.approximate || has_one_scale(module, module.inst(inst.id()), image));
        let steps: [(bool, Roles, Step); 3] = [
            (self.projectors, Roles::PROJECTOR, project),
            (splits, Roles::OFFSETS, gather_each),
            (displaces, Roles::OFFSET, displace),
        ];
        let mut wanted = steps.into_iter().filter(|&(is_wanted, ..)| is_wanted);
        let found = wanted.find_map(|(_, role, step)| Some((role, step, inst.operand(role)?)));
        let Some((role, step, removed)) = found else { return Ok(None) };
        let mut new = inst.clone();
        new.set_operand(role, None);
        Texture::lower(b, inst, |texture| step(texture, new, texture.f.term(removed)))
    }
}

/// Whether an op's offset is one known distance in its coordinate. Vulkan adds it in texels of each
/// level that is read, and the sampler's bias, clamps and filter decide which those are.
fn has_one_scale(module: &Module, inst: InstRef<'_>, image: Image) -> bool {
    let has = |role| inst.operand(role).is_some();
    match inst.op() {
        // An offset that varies would change the derivatives.
        Op::TexSample => {
            let offset = inst.operand(Roles::OFFSET);
            image.dim == Dim::Rect && offset.is_some_and(|it| module.as_bits(it).is_some())
        }
        Op::TexSampleLod => image.dim == Dim::Rect || module.type_of(inst.operands()[1]).is_int(),
        Op::TexGather => ![Roles::BIAS, Roles::LOD, Roles::MIN_LOD].into_iter().any(has),
        _ => true,
    }
}

/// Writes an op without one of its operands, which it is given.
type Step = for<'f> fn(Texture<'f>, InstBuf, Term<'f>) -> Result<Values, TypeError>;

impl<'f> Texture<'f> {
    /// The size, as floats like the coordinate, of the level that an op reads.
    fn size(self, new: &InstBuf) -> Result<Term<'f>, TypeError> {
        let (texture, coordinate) =
            (self.f.term(new.operands()[0]), self.f.term(new.operands()[1]));
        let image = self.without_sampler(texture)?;
        let size_at = |level: Term<'f>| self.extent(image, level);
        let base = self.f.constant(Type::I32, 0);
        let single = |float: Term<'f>| float.convert(Scalar::F32);
        let lod =
            match (self.operand(Roles::LOD), self.operand(Roles::DDX), self.operand(Roles::DDY)) {
                (Some(lod), ..) => single(lod),
                (_, Some(ddx), Some(ddy)) => {
                    let size = size_at(base);
                    level_of_detail([ddx, ddy].map(|step| single(step) * size))
                }
                _ if new.op() == Op::TexGather && self.operand(Roles::BIAS).is_none() => {
                    return Ok(size_at(base).convert(coordinate.scalar()));
                }
                _ => {
                    let mut position = self.position(coordinate);
                    if let Some(projector) = self.operand(Roles::PROJECTOR) {
                        position = position / projector.convert(position.scalar());
                    }
                    let lod =
                        self.query(Op::TexQueryLod, &[texture, position], Type::F32.with_count(2));
                    self.operand(Roles::BIAS).map_or(lod.get(0), |bias| lod.get(1) + single(bias))
                }
            };
        let lod = self.operand(Roles::MIN_LOD).map_or(lod, |least| lod.nmax(single(least)));
        let last = self.query(Op::ImageLevels, &[image], Type::I32) - 1;
        let level = (lod.nmax(0.0).nmin(31.0) + 0.5).to(Op::FToS, Scalar::I32).smin(last);
        Ok(size_at(level).convert(coordinate.scalar()))
    }
}

fn project<'f>(
    texture: Texture<'f>,
    mut new: InstBuf,
    projector: Term<'f>,
) -> Result<Values, TypeError> {
    texture.change(&mut new, |position| position / projector.convert(position.scalar()));
    if let Some(reference) = texture.operand(Roles::COMPARE).map(widened) {
        new.set_operand(
            Roles::COMPARE,
            Some((reference / projector.convert(reference.scalar())).value),
        );
    }
    Ok(texture.f.builder().results(new.as_new()))
}

fn displace<'f>(
    texture: Texture<'f>,
    mut new: InstBuf,
    offset: Term<'f>,
) -> Result<Values, TypeError> {
    let coordinate = widened(texture.f.term(new.operands()[1]));
    new.operands_mut()[1] = coordinate.value;
    let mut step = match coordinate.ty().is_int() {
        true => offset.resize(Sign::Signed, coordinate.scalar()),
        false => offset.to(Op::SToF, coordinate.scalar()),
    };
    if coordinate.ty().is_float() && texture.image.dim != Dim::Rect {
        step = step / texture.size(&new)?;
    }
    if let Some(projector) = texture.operand(Roles::PROJECTOR) {
        step = step * projector.convert(step.scalar());
    }
    texture.change(&mut new, |position| position + step);
    Ok(texture.f.builder().results(new.as_new()))
}

/// Each of the four texels is the one at the corner of its own footprint, which a gather gives last.
fn gather_each<'f>(
    texture: Texture<'f>,
    new: InstBuf,
    offsets: Term<'f>,
) -> Result<Values, TypeError> {
    let f = texture.f;
    let gathers = [0, 2, 4, 6].map(|at| {
        let mut one = new.clone();
        one.set_operand(
            Roles::OFFSET,
            Some(f.vector([offsets.get(at), offsets.get(at + 1)]).value),
        );
        f.builder().results(one.as_new())
    });
    let texels = f.vector(gathers.iter().map(|results| f.term(results[0]).get(3)));
    Ok([texels].into_iter().chain(worst_residency(f, &gathers)).map(|term| term.value).collect())
}
