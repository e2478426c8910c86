//! Explicit derivatives as a level of detail.

use spv2ir_ir::{
    Builder, Dim, InstBuf, InstRef, Module, Op, Roles, Scalar, Type, TypeError, Values,
};

use super::cubes::Face;
use super::texture::{Texture, image_of};
use crate::Error;
use crate::lower::run_alone;
use crate::rewrite::{Lowering, Term};
use crate::set::Set;

/// Replaces the derivatives of `tex_sample_lod` with the level of detail that they give. The
/// sampler's bias and clamps still apply, but the sample is no longer anisotropic.
#[derive(Clone, Debug)]
pub struct Gradients {
    dims: Set<Dim>,
    comparisons: bool,
}

impl Default for Gradients {
    /// For every sample.
    fn default() -> Self {
        Self::only(Dim::ALL.iter().copied())
    }
}

impl Gradients {
    /// For images of these shapes.
    pub fn only(dims: impl IntoIterator<Item = Dim>) -> Self {
        Self { dims: dims.into_iter().collect(), comparisons: false }
    }

    /// Whether it also lowers each sample that compares depths, whatever its shape.
    pub fn comparisons(self, comparisons: bool) -> Self {
        Self { comparisons, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-gradients", self.clone())
    }
}

impl Lowering for Gradients {
    fn wants(&self, op: Op) -> bool {
        op == Op::TexSampleLod && (self.comparisons || self.dims != Set::new())
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let has = |role| inst.operand(role).is_some();
        let image = || image_of(module, inst.operands()[0]);
        has(Roles::DDX)
            && (self.comparisons && has(Roles::COMPARE)
                || image().is_some_and(|it| self.dims.contains(it.dim)))
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        Texture::lower(b, inst, |texture| sample_at_level(texture, inst.clone()))
    }
}

fn sample_at_level(texture: Texture<'_>, mut new: InstBuf) -> Result<Values, TypeError> {
    let [handle, coordinate] = [0, 1].map(|at| texture.f.term(new.operands()[at]));
    let step =
        |role| texture.operand(role).map(|it| it.convert(Scalar::F32)).ok_or(TypeError::Malformed);
    let mut steps = [step(Roles::DDX)?, step(Roles::DDY)?];
    if texture.image.dim == Dim::Cube {
        let face = Face::of(texture.position(coordinate).convert(Scalar::F32));
        steps = steps.map(|step| face.derivative(step));
    }
    if texture.image.dim != Dim::Rect {
        let size =
            texture.extent(texture.without_sampler(handle)?, texture.f.constant(Type::I32, 0));
        steps = steps.map(|step| step * size);
    }
    new.set_operand(Roles::DDX, None);
    new.set_operand(Roles::DDY, None);
    new.set_operand(Roles::LOD, Some(level_of_detail(steps).value));
    Ok(texture.write(&new))
}

/// The level of detail for these derivatives, which are in texels. It is finite when they are zero.
pub(in crate::lower) fn level_of_detail(steps: [Term<'_>; 2]) -> Term<'_> {
    let [x, y] = steps.map(|step| step.dot(step));
    x.nmax(y).nmax(f64::from(f32::MIN_POSITIVE)).apply(Op::Log2) * 0.5
}
