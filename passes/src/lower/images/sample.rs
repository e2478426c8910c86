//! The ops that go through a sampler. Each finds its level of detail, and calls a shared function.

use spv2ir_ir::{Dim, ImageFlags, Op, Roles, Scalar, Type};

use super::access::{Operation, coordinate};
use super::code::int;
use super::filter::Lookup;
use super::image::Stored;
use super::sampler::Sampler;
use super::texels::narrowed;
use crate::lower::textures::{Face, level_of_detail};
use crate::rewrite::Term;

fn single(number: Term<'_>) -> Term<'_> {
    if number.ty().is_int() {
        number.to(Op::SToF, Scalar::F32)
    } else {
        number.convert(Scalar::F32)
    }
}

impl<'f> Operation<'f, '_> {
    /// A sample or a gather.
    pub fn sample(self, sampler: Term<'f>) -> Term<'f> {
        let (f, dim, texels) = (self.f, self.ty.dim, self.texels(self.inst.ty()));
        let has = |role| self.inst.operand(role).is_some();
        let (gathers, compares) = (self.inst.op() == Op::TexGather, has(Roles::COMPARE));
        let has_lod = !gathers || has(Roles::LOD) || has(Roles::BIAS);
        let traits = [
            (self.ty.flags.contains(ImageFlags::ARRAYED), "_array"),
            (compares, "_compare"),
            (gathers && has_lod, "_lod"),
        ];
        let traits: String = traits.iter().filter(|it| it.0).map(|it| it.1).collect();
        let verb = if gathers { "gather" } else { "sample" };
        let name = format!("image_{verb}_{dim}{traits}_{}", texels.scalar);

        let real = |role| self.operand(role).map_or(f.constant(Type::F32, 0), single);
        let mut lod = if has_lod { self.lod() } else { real(Roles::LOD) };
        if has(Roles::BIAS) {
            lod = lod + real(Roles::BIAS);
        }
        let offset = self.operand(Roles::OFFSET).map_or(int(f, 0), coordinate);
        let arguments = [
            self.image.0,
            sampler,
            self.position(self.ty.sample_coordinates()),
            narrowed(offset, Type::I32.with_count(dim.coordinates())),
            lod,
            real(Roles::MIN_LOD),
            real(Roles::COMPARE),
            self.operand(Roles::COMPONENT).map_or(int(f, 0), coordinate),
        ];
        self.library.value((name, texels.manner, texels.ty()), arguments, |params| {
            let [image, sampler, coordinate, offset, lod, min_lod, reference, component] = params;
            let (image, mut sampler) = (Stored(image), Sampler::load(sampler, dim));
            if gathers || texels.scalar.is_int() {
                sampler = sampler.one_level();
            }
            let reference = compares.then_some(reference);
            let lookup =
                Lookup::new(texels, (image, dim), sampler, [coordinate, offset], reference);
            let level = || sampler.level(image, lod, min_lod);
            if gathers {
                lookup.gather(has_lod.then(level), component)
            } else {
                lookup.sample(level())
            }
        })
    }

    pub fn query_lod(self, sampler: Term<'f>) -> Term<'f> {
        let (sampler, lod) = (Sampler::load(sampler, self.ty.dim), self.lod());
        self.f.vector([sampler.level(self.image, lod, lod.constant(0)), lod + sampler.bias])
    }

    /// The first components of the coordinate.
    fn position(self, count: u32) -> Term<'f> {
        narrowed(single(self.f.term(self.inst.operands()[1])), Type::F32.with_count(count))
    }

    /// The level of detail before any bias.
    fn lod(self) -> Term<'f> {
        if let Some(lod) = self.operand(Roles::LOD) {
            return single(lod);
        }
        let position = self.position(self.ty.dim.coordinates());
        let mut steps = match [Roles::DDX, Roles::DDY].map(|role| self.operand(role)) {
            [Some(x), Some(y)] => [x, y].map(|step| narrowed(single(step), position.ty())),
            _ if self.inst.op() == Op::TexSampleLod => return self.f.constant(Type::F32, 0),
            _ => self.derivatives(position),
        };
        if self.ty.dim == Dim::Cube {
            let face = Face::of(position);
            steps = steps.map(|step| face.derivative(step));
        }
        let size = self.image.level(None).size.map(|it| it.to(Op::UToF, Scalar::F32));
        let size = narrowed(self.f.vector(size), steps[0].ty());
        level_of_detail(steps.map(|step| step * size))
    }

    fn derivatives(self, position: Term<'f>) -> [Term<'f>; 2] {
        if self.has_fragments {
            return [Op::DdxCoarse, Op::DdyCoarse].map(|op| position.apply(op));
        }
        let [first, right, below] = [0, 1, 2].map(|lane| position.with(Op::QuadBroadcast, lane));
        [right - first, below - first]
    }
}
