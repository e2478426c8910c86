//! Which images an instruction can work on.

use spirv::Capability;
use spv2ir_ir::{Dim, Image, ImageFlags, Roles};

use crate::builder::prelude::*;
use crate::decode::Version;

/// What an op with these optional operands asks of an image, if this one is not that.
fn unmet_need(image: Image, op: Op, roles: Roles) -> Option<&'static str> {
    let (dim, multisampled) = (image.dim, image.flags.contains(ImageFlags::MULTISAMPLED));
    let has_levels = matches!(dim, Dim::D1 | Dim::D2 | Dim::D3 | Dim::Cube);
    let uses_levels = matches!(op, Op::TexQueryLod | Op::ImageLevels)
        || roles.intersects(Roles::LOD | Roles::BIAS | Roles::MIN_LOD);
    match op {
        Op::TexGather if !matches!(dim, Dim::D2 | Dim::Cube | Dim::Rect) => {
            Some("have Dim 2D, Cube or Rect")
        }
        Op::TexFetch if dim == Dim::Cube => Some("not have Dim Cube"),
        Op::ImageSamples if !multisampled => Some("be multisampled"),
        _ if uses_levels && !has_levels => Some("have Dim 1D, 2D, 3D or Cube, which have levels"),
        _ if roles.contains(Roles::LOD) && multisampled => {
            Some("not be multisampled, to have levels")
        }
        _ if roles.intersects(Roles::OFFSET | Roles::OFFSETS) && dim == Dim::Cube => {
            Some("not have Dim Cube, to take an offset")
        }
        _ => None,
    }
}

fn storage_capability(image: Image) -> Option<Capability> {
    let has = |flags: ImageFlags| image.flags.contains(flags);
    match image.dim {
        _ if !has(ImageFlags::STORAGE) => None,
        Dim::D1 => Some(Capability::Image1D),
        Dim::Rect => Some(Capability::ImageRect),
        Dim::Buffer => Some(Capability::ImageBuffer),
        Dim::Cube if has(ImageFlags::ARRAYED) => Some(Capability::ImageCubeArray),
        _ => None,
    }
}

impl Builder<'_> {
    pub fn check_image_use(&mut self, image: Image, op: Op, roles: Roles) -> Result {
        if let Some(need) = unmet_need(image, op, roles) {
            self.tolerate(error!(Invalid, "the image must {need}"))?;
        }
        let needed =
            storage_capability(image).filter(|_| matches!(op, Op::ImageLoad | Op::ImageStore));
        self.require_any(needed.as_slice(), &"this storage image")
    }

    pub fn check_coordinate(&mut self, image: Image, op: Op, coordinate: Value) -> Result {
        let samples = !matches!(op, Op::TexFetch | Op::ImageLoad);
        if samples && self.type_of(coordinate).element().is_some_and(|it| it.bits() != 32) {
            return self.tolerate(error!(Invalid, "the coordinate must have 32-bit components"));
        }
        let is_zero = |bits: &[u64]| bits.iter().all(|&bits| bits == 0);
        let suits = image.dim != Dim::Subpass
            || self.module.as_bits(self.module.at_defaults(coordinate)).is_some_and(is_zero);
        should!(self, suits, "the coordinate for Dim SubpassData must be the constant (0, 0)")
    }

    pub fn check_texel(&mut self, image: Image, texel: Type, op: Op) -> Result {
        let is_storage_op = matches!(op, Op::ImageLoad | Op::ImageStore);
        let (wrong_use, purpose) = if is_storage_op {
            (ImageFlags::SAMPLED, "sampling")
        } else {
            (ImageFlags::STORAGE, "storage")
        };
        ensure!(!image.flags.contains(wrong_use), "the image is declared for {purpose} only");
        let suits = image.texel.is_none_or(|declared| declared.element() == texel.element())
            || self.declared.has(Capability::Float16ImageAMD);
        should!(self, suits, "the texel's components must be of the image's sampled type")
    }

    pub fn check_sampled_dim(&mut self, image: Image, operand: &str) -> Result {
        match image.dim {
            Dim::Subpass => invalid!("{operand} must not have Dim SubpassData"),
            Dim::Buffer if self.version >= Version::new(1, 6) => {
                invalid!("{operand} must not have Dim Buffer from SPIR-V 1.6 on")
            }
            Dim::Buffer => {
                self.warn(error!(Invalid, "{operand} has Dim Buffer, which SPIR-V 1.6 forbids"))
            }
            _ => {}
        }
        Ok(())
    }

    pub fn check_constant_offset(&mut self, id: Id, offset: Value) -> Result {
        should!(self, self.module.is_constant(offset), "%{id} is not a constant")
    }
}
