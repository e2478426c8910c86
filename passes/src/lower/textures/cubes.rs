//! A cube as six layers.

use spv2ir_ir::{
    Builder, Dim, ImageFlags, InstBuf, InstRef, Module, Op, Roles, Scalar, Type, TypeError, Values,
};

use super::sizes::cube_size;
use super::texture::{Texture, has_dim, uses_image};
use crate::Error;
use crate::lower::run_alone;
use crate::rewrite::{Lowering, Term};

/// Turns each op on a cube into one on an `image_view` with six layers for each cube. A direction
/// becomes a position and a face, and an implicit level of detail becomes derivatives on that face.
///
/// The descriptor is still a cube's, and the hardware must still filter across its edges.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Cubes;

impl Cubes {
    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-cubes", self)
    }
}

impl Lowering for Cubes {
    fn wants(&self, op: Op) -> bool {
        uses_image(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        has_dim(module, inst, Dim::Cube)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let has_direction =
            inst.operands().get(1).is_some_and(|&it| b.module.type_of(it).is_float());
        Texture::lower(b, inst, |texture| {
            let mut new = texture.on_view(texture.image.flags | ImageFlags::ARRAYED)?;
            match inst.op() {
                Op::ImageSize => return Ok(cube_size(texture, new)),
                Op::TexQueryLod => flatten_quad(texture, &mut new),
                _ if has_direction => pick_face(texture, &mut new)?,
                _ => {}
            }
            Ok(texture.write(&new))
        })
    }
}

/// The face that a direction points at.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Face<'f> {
    direction: Term<'f>,
    is_z: Term<'f>,
    /// It counts only when the axis is not z.
    is_y: Term<'f>,
    is_negative: Term<'f>,
}

impl<'f> Face<'f> {
    /// On an edge, z wins over y, and y over x.
    pub fn of(direction: Term<'f>) -> Self {
        let [x, y, z] = [0, 1, 2].map(|at| direction.get(at));
        let (is_z, is_y) = (x.abs().nmax(y.abs()).fle(z.abs()), x.abs().fle(y.abs()));
        Self { direction, is_z, is_y, is_negative: z.or_else(is_z, y.or_else(is_y, x)).lt(0.0) }
    }

    fn by_axis(self, [x, y, z]: [Term<'f>; 3]) -> Term<'f> {
        z.or_else(self.is_z, y.or_else(self.is_y, x))
    }

    /// A vector's two components along the face, and the one towards it.
    pub fn resolve(self, vector: Term<'f>) -> (Term<'f>, Term<'f>) {
        let [x, y, z] = [0, 1, 2].map(|at| vector.get(at));
        let signed = |it: Term<'f>| it.except(self.is_negative, -it);
        let (signed_z, down) = (signed(z), -y);
        let along = [self.by_axis([-signed_z, x, signed(x)]), self.by_axis([down, signed_z, down])];
        (vector.formula.vector(along), signed(self.by_axis([x, y, z])))
    }

    /// The inverse of [`Self::resolve`].
    pub fn direction_to(self, along: Term<'f>, towards: Term<'f>) -> Term<'f> {
        let signed = |it: Term<'f>| it.except(self.is_negative, -it);
        let (s, t, out) = (along.get(0), along.get(1), signed(towards));
        let (signed_s, up) = (signed(s), -t);
        let by_axis = [[out, s, signed_s], [up, out, up], [-signed_s, signed(t), out]];
        along.formula.vector(by_axis.map(|it| self.by_axis(it)))
    }

    /// Where a direction meets the face's plane, from 0 to 1 within the face.
    pub fn position(self, direction: Term<'f>) -> Term<'f> {
        let (along, towards) = self.resolve(direction);
        along / towards * 0.5 + 0.5
    }

    /// How that position changes as the direction does.
    pub fn derivative(self, step: Term<'f>) -> Term<'f> {
        let ((along, towards), (step_along, step_towards)) =
            (self.resolve(self.direction), self.resolve(step));
        (step_along - along / towards * step_towards) / towards * 0.5
    }

    pub fn layer(self) -> Term<'f> {
        let first =
            self.by_axis([0.0, 2.0, 4.0].map(|it| self.direction.formula.constant(Type::F32, it)));
        first.except(self.is_negative, first + 1.0)
    }
}

fn pick_face(texture: Texture<'_>, new: &mut InstBuf) -> Result<(), TypeError> {
    let f = texture.f;
    let coordinate = f.term(new.operands()[1]).convert(Scalar::F32);
    let direction = texture.position(coordinate);
    let face = Face::of(direction);
    let mut layer = face.layer();
    if texture.image.flags.contains(ImageFlags::ARRAYED) {
        // Clamping the layer, as the hardware would, could change the face.
        let image = texture.without_sampler(f.term(new.operands()[0]))?;
        let size = texture.query(
            Op::ImageSize,
            &[image, f.constant(Type::I32, 0)],
            Type::I32.with_count(3),
        );
        let last = size.get(2).to(Op::UToF, Scalar::F32) - 6.0;
        layer = (coordinate.get(3).apply(Op::RoundEven) * 6.0).nmin(last).nmax(0.0) + layer;
    }
    new.operands_mut()[1] = f.vector(face.position(direction).components().chain([layer])).value;
    // Neighbours may be on other faces, so the hardware's own derivatives would be wrong.
    let is_implicit = new.op() == Op::TexSample;
    let scale = texture.operand(Roles::BIAS).filter(|_| is_implicit);
    let scale = scale.map(|bias| bias.convert(Scalar::F32).apply(Op::Exp2));
    if is_implicit {
        new.set_operand(Roles::BIAS, None);
        new.set_op(Op::TexSampleLod);
    }
    for (role, op) in [(Roles::DDX, Op::DdxCoarse), (Roles::DDY, Op::DdyCoarse)] {
        let step = texture.operand(role).or_else(|| is_implicit.then(|| direction.apply(op)));
        if let Some(step) = step.map(|it| face.derivative(it.convert(Scalar::F32))) {
            new.set_operand(role, Some(scale.map_or(step, |scale| step * scale).value));
        }
    }
    Ok(())
}

/// Gives a query the positions of a whole quad in the plane of one face.
fn flatten_quad(texture: Texture<'_>, new: &mut InstBuf) {
    let direction = texture.f.term(new.operands()[1]).convert(Scalar::F32);
    let face = Face::of(texture.f.build(|b| b.quad_broadcast(direction, 0)));
    new.operands_mut()[1] = face.position(direction).value;
}
