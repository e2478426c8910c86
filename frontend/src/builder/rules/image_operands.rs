//! What SPIR-V asks of image types and image operands, beyond what their translation needs.

use spirv::{Dim, ImageFormat, ImageOperands as Mask};

use super::survey::prelude::*;
use super::survey::{ImageType, TexelAccess};

pub fn check(s: &Survey<'_>) {
    if s.each(&[Spv::TypeImage]).next().is_none() {
        return;
    }
    s.image_types(Spv::TypeImage).for_each(|(ty, image)| image_type(s, ty, image));
    for (ty, image) in s.image_types(Spv::TypeSampledImage) {
        require!(s, ty, image.sampled != 2, "a storage image cannot be sampled");
    }
    for access in s.texel_accesses() {
        accessed_image(s, &access);
        operand_places(s, &access);
        operand_widths(s, &access);
        let texel = if access.inst.op == Spv::ImageWrite {
            s.def(access.inst.arg(2)).ty
        } else {
            access.inst.ty
        };
        texel_type(s, access.inst, access.image, texel);
    }
    for inst in s.each(&[Spv::ColorAttachmentReadEXT]) {
        s.image_of(inst).into_iter().for_each(|image| texel_type(s, inst, image, inst.ty));
    }
    for inst in s.each(&[
        Spv::ImageQueryLod,
        Spv::ImageQuerySizeLod,
        Spv::ImageTexelPointer,
        Spv::UntypedImageTexelPointerEXT,
    ]) {
        let id = inst.arg(if inst.op == Spv::UntypedImageTexelPointerEXT { 2 } else { 1 });
        require!(s, inst, has_32_bits(s, id), "%{id} must have 32-bit components");
    }
    for inst in s.each(&[Spv::ImageQuerySize]) {
        let has_levels = s.image_of(inst).is_some_and(|it| {
            matches!(it.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimCube)
                && it.sampled == 1
                && !it.is_multisampled
        });
        require!(s, inst, !has_levels, "the image has levels, so it needs OpImageQuerySizeLod");
    }
    for inst in s.each(&[Spv::ImageTexelPointer, Spv::UntypedImageTexelPointerEXT]) {
        let Some(image) = s.image_behind(inst) else { continue };
        require!(s, inst, !is_attachment(image), "a texel of an attachment has no address");
        let sample = inst.args.last().and_then(|&sample| s.constant(sample));
        require!(
            s,
            inst,
            image.is_multisampled || sample == Some(0),
            "the sample must be the constant 0"
        );
    }
    sampled_images_stay_in_their_blocks(s);
}

fn is_attachment(image: ImageType) -> bool {
    matches!(image.dim, Dim::DimSubpassData | Dim::DimTileImageDataEXT)
}

fn needs(s: &Survey<'_>, inst: &Inst<'_>, capability: Capability, what: &str) {
    require!(s, inst, s.has(capability), "{what} needs the capability {capability:?}");
}

fn image_type(s: &Survey<'_>, ty: &Inst<'_>, image: ImageType) {
    if is_attachment(image) {
        require!(s, ty, image.sampled == 2, "an attachment's Sampled must be 2");
        require!(
            s,
            ty,
            image.format == ImageFormat::Unknown,
            "an attachment's format must be Unknown"
        );
    } else if image.is_multisampled && image.sampled == 2 {
        needs(s, ty, Capability::StorageImageMultisample, "a multisampled storage image");
    }
    if image.dim == Dim::DimTileImageDataEXT {
        let is_plain =
            image.depth == 0 && !image.is_arrayed && s.def(image.texel).op != Spv::TypeVoid;
        require!(s, ty, is_plain, "a tile image needs a sampled type, and Depth and Arrayed of 0");
    }
}

fn accessed_image(s: &Survey<'_>, access: &TexelAccess<'_, '_>) {
    let TexelAccess { inst, image, .. } = *access;
    require!(s, inst, image.sampled == 1 || !access.is_fetch(), "the image's Sampled must be 1");
    require!(s, inst, image.dim != Dim::DimTileImageDataEXT, "it cannot work on a tile image");
    if access.is_read_or_write() && image.is_multisampled && image.is_arrayed && image.sampled == 2
    {
        needs(s, inst, Capability::ImageMSArray, "a multisampled array of storage images");
    }
    if image.dim == Dim::DimSubpassData {
        require!(
            s,
            inst,
            inst.op == Spv::ImageRead,
            "only OpImageRead can work on Dim SubpassData"
        );
        if let Some(stage) = s.stages(inst).outside(&[Stage::Fragment]) {
            require!(s, inst, false, "Dim SubpassData cannot be read in the {stage} stage");
        }
    }
}

/// Which instructions each operand may stand in.
fn operand_places(s: &Survey<'_>, access: &TexelAccess<'_, '_>) {
    let TexelAccess { inst, name, mask, .. } = *access;
    if mask.is_empty() {
        return;
    }
    let (implicit, explicit) = (name.ends_with("ImplicitLod"), name.ends_with("ExplicitLod"));
    let amd_gather = matches!(inst.op, Spv::ImageGather | Spv::ImageSparseGather)
        && s.has(Capability::ImageGatherBiasLodAMD);
    let amd_level = access.is_read_or_write() && s.has(Capability::ImageReadWriteLodAMD);
    let is_shared = mask.contains(Mask::NON_PRIVATE_TEXEL);
    for (bit, suits, rule) in [
        (Mask::BIAS, implicit || amd_gather, "Bias needs an implicit level"),
        (
            Mask::LOD,
            explicit || access.is_fetch() || amd_gather || amd_level,
            "Lod needs an explicit level or a fetch",
        ),
        (Mask::GRAD, explicit, "Grad needs an explicit level"),
        (Mask::CONST_OFFSETS, access.is_gather(), "ConstOffsets needs a gather"),
        (
            Mask::MIN_LOD,
            implicit || mask.contains(Mask::GRAD),
            "MinLod needs an implicit level or Grad",
        ),
        (Mask::MAKE_TEXEL_AVAILABLE, is_shared, "MakeTexelAvailable needs NonPrivateTexel"),
        (Mask::MAKE_TEXEL_VISIBLE, is_shared, "MakeTexelVisible needs NonPrivateTexel"),
    ] {
        require!(s, inst, suits || !mask.contains(bit), "the operand {rule}");
    }
    let offsets = mask & (Mask::OFFSET | Mask::CONST_OFFSET | Mask::CONST_OFFSETS | Mask::OFFSETS);
    require!(s, inst, offsets.bits().count_ones() <= 1, "it can have only one kind of offset");
}

fn texel_type(s: &Survey<'_>, inst: &Inst<'_>, image: ImageType, ty: Id) {
    let texel = if s.def(ty).op == Spv::TypeStruct { s.def(ty).arg(1) } else { ty };
    let is_free = s.def(image.texel).op == Spv::TypeVoid || s.has(Capability::Float16ImageAMD);
    require!(
        s,
        inst,
        is_free || s.scalar_of(texel).id == image.texel,
        "the texel's components must be of the image's sampled type"
    );
}

fn has_32_bits(s: &Survey<'_>, object: Id) -> bool {
    let scalar = s.scalar_of(s.without_arrays(s.def(object).ty).id);
    scalar.is_int(32) || scalar.is_float(32)
}

fn operand_widths(s: &Survey<'_>, access: &TexelAccess<'_, '_>) {
    let has_32_bits = |&id: &Id| has_32_bits(s, id);
    require!(
        s,
        access.inst,
        has_32_bits(&access.inst.arg(1)),
        "the coordinate must have 32-bit components"
    );
    let component = matches!(access.inst.op, Spv::ImageGather | Spv::ImageSparseGather)
        .then(|| access.inst.arg(2));
    for (id, name) in [(access.reference(), "the reference"), (component, "the component")] {
        require!(s, access.inst, id.iter().all(has_32_bits), "{name} must have 32 bits");
    }
    for (bit, name) in [
        (Mask::BIAS, "Bias"),
        (Mask::LOD, "Lod"),
        (Mask::GRAD, "Grad"),
        (Mask::CONST_OFFSET, "ConstOffset"),
        (Mask::OFFSET, "Offset"),
        (Mask::CONST_OFFSETS, "ConstOffsets"),
        (Mask::MIN_LOD, "MinLod"),
    ] {
        let is_right = !access.mask.contains(bit) || access.operand(bit).iter().all(has_32_bits);
        require!(s, access.inst, is_right, "the operand {name} must have 32-bit components");
    }
}

fn sampled_images_stay_in_their_blocks(s: &Survey<'_>) {
    if s.each(&[Spv::SampledImage]).next().is_none() {
        return;
    }
    let labels: Vec<u32> = s.each(&[Spv::Label]).map(|label| label.at).collect();
    let shares_block = |a: &Inst<'_>, b: &Inst<'_>| {
        let next_label = labels.get(labels.partition_point(|&at| at < a.at.min(b.at)));
        next_label.is_none_or(|&at| at >= a.at.max(b.at))
    };
    let made = |id: Id| Some(s.def(id)).filter(|def| def.op == Spv::SampledImage);
    for inst in s.each_where(|info| info.name.starts_with("Image")) {
        let is_near = made(inst.arg(0)).is_none_or(|def| shares_block(def, inst));
        require!(s, inst, is_near, "its OpSampledImage must be in the same block");
    }
    for inst in
        s.each(&[Spv::Phi, Spv::Select]).filter(|it| s.def(it.ty).op == Spv::TypeSampledImage)
    {
        require!(
            s,
            inst,
            inst.args.iter().all(|&id| made(id).is_none()),
            "it cannot take the result of an OpSampledImage"
        );
    }
}
