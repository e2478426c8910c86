//! Image types, and the instructions that read or write texels, with their operands by name.

use spirv::{Dim, ImageFormat, ImageOperands};

use super::prelude::*;
use crate::grammar::{self, OperandKind};

/// The operands of an OpTypeImage.
#[derive(Clone, Copy)]
pub struct ImageType {
    pub texel: Id,
    pub dim: Dim,
    pub depth: u32,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// 1 for sampling, 2 for storage, and 0 if only the run tells.
    pub sampled: u32,
    pub format: ImageFormat,
}

/// An instruction that may have image operands.
pub struct TexelAccess<'s, 'w> {
    pub inst: &'s Inst<'w>,
    /// Its opcode's name, such as `ImageSparseDrefGather`.
    pub name: &'static str,
    pub image: ImageType,
    pub mask: ImageOperands,
    /// The ids that follow the mask.
    ids: &'w [Id],
}

impl TexelAccess<'_, '_> {
    pub fn is_gather(&self) -> bool {
        self.name.ends_with("Gather")
    }

    pub fn is_fetch(&self) -> bool {
        matches!(self.inst.op, Spv::ImageFetch | Spv::ImageSparseFetch)
    }

    pub fn is_read(&self) -> bool {
        matches!(self.inst.op, Spv::ImageRead | Spv::ImageSparseRead)
    }

    pub fn is_read_or_write(&self) -> bool {
        self.is_read() || self.inst.op == Spv::ImageWrite
    }

    /// The depth that it compares with.
    pub fn reference(&self) -> Option<Id> {
        let compares = ["DrefImplicitLod", "DrefExplicitLod", "DrefGather"];
        compares.iter().any(|end| self.name.ends_with(end)).then(|| self.inst.arg(2))
    }

    /// The ids of one of the operands from Bias to MinLod, or none if it lacks that operand.
    pub fn operand(&self, bit: ImageOperands) -> &[Id] {
        let words = |bits: u32| {
            let present = self.mask & ImageOperands::from_bits_retain(bits);
            present.bits().count_ones() as usize
                + usize::from(present.contains(ImageOperands::GRAD))
        };
        let start = words(bit.bits() - 1);
        self.ids.get(start..start + words(bit.bits())).unwrap_or_default()
    }
}

impl<'w> Survey<'w> {
    /// An image type, or that of a sampled image.
    pub fn image_type(&self, ty: Id) -> Option<ImageType> {
        let ty = self.def(ty);
        let ty = if ty.op == Spv::TypeSampledImage { self.def(ty.arg(0)) } else { ty };
        match (ty.op, ty.args) {
            (Spv::TypeImage, &[texel, dim, depth, arrayed, multisampled, sampled, format, ..]) => {
                Some(ImageType {
                    texel,
                    dim: Dim::from_u32(dim)?,
                    depth,
                    is_arrayed: arrayed != 0,
                    is_multisampled: multisampled != 0,
                    sampled,
                    format: ImageFormat::from_u32(format)?,
                })
            }
            _ => None,
        }
    }

    /// Each OpTypeImage or OpTypeSampledImage, with its image type.
    pub fn image_types(&self, op: Spv) -> impl Iterator<Item = (&Inst<'w>, ImageType)> {
        self.each_numbered(op as u16).filter_map(|ty| Some((ty, self.image_type(ty.id)?)))
    }

    /// The type of the image that is an instruction's first operand.
    pub fn image_of(&self, inst: &Inst<'w>) -> Option<ImageType> {
        self.image_type(self.def(inst.arg(0)).ty)
    }

    /// The type of the image that an OpImageTexelPointer, typed or not, points into.
    pub fn image_behind(&self, texel_pointer: &Inst<'w>) -> Option<ImageType> {
        match texel_pointer.op {
            Spv::ImageTexelPointer => {
                self.image_type(self.type_of(texel_pointer.arg(0)).pointee()?)
            }
            _ => self.image_type(texel_pointer.arg(0)),
        }
    }

    pub fn texel_accesses(&self) -> impl Iterator<Item = TexelAccess<'_, 'w>> {
        let has_mask = |info: &grammar::OpcodeInfo| {
            info.operands.last().is_some_and(|last| last.kind == OperandKind::ImageOperands)
        };
        self.each_where(has_mask).filter_map(|inst| {
            let info = grammar::opcode(inst.opcode)?;
            let place =
                info.operands.len() - 1 - usize::from(info.has_type) - usize::from(info.has_result);
            let (mask, ids) =
                (ImageOperands::from_bits_retain(inst.arg(place)), inst.args_from(place + 1));
            Some(TexelAccess { inst, name: info.name, image: self.image_of(inst)?, mask, ids })
        })
    }
}
