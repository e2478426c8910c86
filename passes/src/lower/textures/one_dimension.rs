//! A one-dimensional image as one row of a two-dimensional one.

use spv2ir_ir::{Builder, Dim, InstBuf, InstRef, Module, Op, Roles, TypeError, Values};

use super::texture::{Texture, has_dim, uses_image};
use crate::Error;
use crate::lower::run_alone;
use crate::rewrite::{Lowering, Term};

/// Turns each op on a one-dimensional image into one on an `image_view` that is one texel high.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Images1d;

impl Images1d {
    /// Runs it, and returns whether it changed the module.
    pub fn run(self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-1d-images", self)
    }
}

impl Lowering for Images1d {
    fn wants(&self, op: Op) -> bool {
        uses_image(op)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        has_dim(module, inst, Dim::D1)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        Texture::lower(b, inst, add_row)
    }
}

fn add_row<'f>(texture: Texture<'f>) -> Result<Values, TypeError> {
    let (f, mut new) = (texture.f, texture.on_view(texture.image.flags)?);
    if new.op() == Op::ImageSize {
        new.types_mut()[0] = new.ty().with_count(new.ty().count() + 1);
        let size = f.term(texture.write(&new)[0]);
        let kept = (0..size.ty().count()).filter(|&axis| axis != 1);
        return Ok(f.vector(kept.map(|axis| size.get(axis))).value.into());
    }
    let with_row = |whole: Term<'f>, row: Term<'f>| {
        let layer = (whole.ty().count() > 1).then(|| whole.get(1));
        f.vector([whole.get(0), row].into_iter().chain(layer)).value
    };
    if let Some(coordinate) = new.operands().get(1).map(|&it| f.term(it)) {
        // At the row's centre, a linear filter takes nothing from the border. An integer is 0.
        let centre = f.constant(coordinate.ty().with_count(1), 0.5);
        let projector = texture.operand(Roles::PROJECTOR);
        let row = projector.map_or(centre, |it| it.convert(centre.scalar()) * centre);
        new.operands_mut()[1] = with_row(coordinate, row);
    }
    for role in [Roles::DDX, Roles::DDY, Roles::OFFSET] {
        if let Some(step) = texture.operand(role) {
            new.set_operand(role, Some(with_row(step, step.constant(0))));
        }
    }
    Ok(texture.write(&new))
}
