//! Input attachments as textures.

use spv2ir_ir::{
    Builder, BuiltIn, Dim, ImageFlags, InstBuf, InstRef, Module, Op, Roles, Scalar, Sign, Type,
    Values,
};

use super::texture::{Texture, has_dim};
use crate::Error;
use crate::lower::run_alone;
use crate::rewrite::Lowering;

/// Turns each read of an input attachment into a `tex_fetch` from an `image_view` with layers, at
/// the fragment's own position and layer. A read that names a memory scope stays an `image_load`.
#[derive(Clone, Debug, Default)]
pub struct InputAttachments {
    multiview: bool,
}

impl InputAttachments {
    /// Whether the layer is the view index, as it is under multiview. By default, no.
    pub fn multiview(self, multiview: bool) -> Self {
        Self { multiview }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-input-attachments", self.clone())
    }
}

impl Lowering for InputAttachments {
    fn wants(&self, op: Op) -> bool {
        matches!(op, Op::ImageLoad | Op::FragmentFetch | Op::FragmentMaskFetch)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        has_dim(module, inst, Dim::Subpass)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let layer = if self.multiview { BuiltIn::ViewIndex } else { BuiltIn::Layer };
        let fetches = inst.op() == Op::ImageLoad && inst.memory_scope().is_none();
        Texture::lower(b, inst, |texture| {
            let (f, mut flags) = (texture.f, texture.image.flags | ImageFlags::ARRAYED);
            if fetches {
                flags = (flags - ImageFlags::STORAGE) | ImageFlags::SAMPLED;
            }
            let mut new = texture.on_view(flags)?;
            let centre =
                f.build(|b| b.system_value(0, BuiltIn::FragCoord, Type::F32.with_count(4)));
            let offset = f.term(inst.operands()[1]).resize(Sign::Signed, Scalar::I32);
            let [x, y] =
                [0, 1].map(|axis| centre.get(axis).to(Op::FToS, Scalar::I32) + offset.get(axis));
            let layer = f.build(|b| b.system_value(0, layer, Type::I32));
            new.operands_mut()[1] = f.vector([x, y, layer]).value;
            if fetches {
                new.set_op(Op::TexFetch);
                let has_levels = !flags.contains(ImageFlags::MULTISAMPLED);
                new.set_operand(Roles::LOD, has_levels.then(|| layer.constant(0).value));
            }
            Ok(texture.write(&new))
        })
    }
}
