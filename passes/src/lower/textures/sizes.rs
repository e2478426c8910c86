//! The sizes of levels and of arrays of cubes, from the one size that a descriptor holds.

use spv2ir_ir::{Builder, Dim, ImageFlags, InstBuf, InstRef, Module, Op, Roles, Sign, Values};

use super::texture::{Texture, image_of};
use crate::Error;
use crate::lower::run_alone;
use crate::rewrite::{Lowering, Term};

/// Computes what `image_size` gives from the size of the first level, and from a count of faces.
#[derive(Clone, Debug)]
pub struct ImageSizes {
    levels: bool,
    cube_arrays: bool,
}

impl Default for ImageSizes {
    fn default() -> Self {
        Self { levels: true, cube_arrays: true }
    }
}

impl ImageSizes {
    /// Whether to ask only for the size of level 0, and halve that. By default, yes.
    pub fn levels(self, levels: bool) -> Self {
        Self { levels, ..self }
    }

    /// Whether to count the cubes of an array as a sixth of an `image_view`'s layers. By default, yes.
    pub fn cube_arrays(self, cube_arrays: bool) -> Self {
        Self { cube_arrays, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-image-sizes", self.clone())
    }

    fn counts_faces(&self, module: &Module, inst: InstRef<'_>) -> bool {
        let image = image_of(module, inst.operands()[0]).filter(|_| self.cube_arrays);
        image.is_some_and(|it| it.dim == Dim::Cube && it.flags.contains(ImageFlags::ARRAYED))
    }
}

impl Lowering for ImageSizes {
    fn wants(&self, op: Op) -> bool {
        op == Op::ImageSize && (self.levels || self.cube_arrays)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        self.levels && inst.operand(Roles::LOD).is_some_and(|it| module.as_scalar(it) != Some(0))
            || self.counts_faces(module, inst)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let counts_faces = self.counts_faces(b.module, b.module.inst(inst.id()));
        Texture::lower(b, inst, |texture| {
            Ok(match texture.operand(Roles::LOD).filter(|_| !counts_faces) {
                Some(level) => level_size(texture, inst.clone(), level),
                None => cube_size(texture, texture.on_view(texture.image.flags)?),
            })
        })
    }
}

/// The size of a cube, or of an array of them, from the same query on its view.
pub(super) fn cube_size(texture: Texture<'_>, mut query: InstBuf) -> Values {
    query.types_mut()[0] = query.ty().with_count(3);
    let size = texture.f.term(texture.write(&query)[0]);
    let cubes = texture.image.flags.contains(ImageFlags::ARRAYED).then(|| size.get(2) / 6);
    texture.f.vector([size.get(0), size.get(1)].into_iter().chain(cubes)).value.into()
}

fn level_size<'f>(texture: Texture<'f>, mut query: InstBuf, level: Term<'f>) -> Values {
    query.set_operand(Roles::LOD, Some(level.constant(0).value));
    let base = texture.f.term(texture.write(&query)[0]);
    let level = level.resize(Sign::Unsigned, base.scalar());
    let axes = base.ty().count() - u32::from(texture.image.flags.contains(ImageFlags::ARRAYED));
    // A null descriptor has the size 0 at every level.
    let halve = |(axis, size): (u32, Term<'f>)| {
        if axis < axes { (size >> level).umax(1).umin(size) } else { size }
    };
    texture.f.vector((0..).zip(base.components()).map(halve)).value.into()
}
