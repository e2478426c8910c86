//! Vulkan's images, and what can be done with them.

use spirv::{Dim, ImageFormat, ImageOperands as Mask};

use crate::builder::rules::survey::prelude::*;
use crate::builder::rules::survey::{ImageType, TexelAccess};

/// What a shader sees in each component of a format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Component {
    Float,
    Int { bits: u32, is_signed: bool },
}

fn component_of(format: ImageFormat) -> Option<Component> {
    use ImageFormat::*;
    Some(match format {
        Unknown => return None,
        R64i | R64ui => Component::Int { bits: 64, is_signed: format == R64i },
        _ if format >= Rgba32i => Component::Int { bits: 32, is_signed: format < Rgba32ui },
        _ => Component::Float,
    })
}

pub fn check(s: &Survey<'_>) {
    if s.each(&[Spv::TypeImage]).next().is_none() {
        return;
    }
    s.image_types(Spv::TypeImage).for_each(|(ty, image)| image_type(s, ty, image));
    for (ty, image) in s.image_types(Spv::TypeSampledImage) {
        let is_sampled = image.sampled == 1;
        require!(s, ty, is_sampled, ["OpTypeSampledImage-06671"], "the image's Sampled must be 1");
    }
    for access in s.texel_accesses() {
        operands(s, &access);
        texel(s, &access);
    }
    for inst in s.each(&[Spv::ImageQuerySizeLod, Spv::ImageQueryLod, Spv::ImageQueryLevels]) {
        let is_sampled = s.image_of(inst).is_none_or(|image| image.sampled == 1);
        require!(
            s,
            inst,
            is_sampled,
            ["OpImageQuerySizeLod-04659"],
            "the image's Sampled must be 1"
        );
    }
    s.each(&[Spv::ImageTexelPointer, Spv::UntypedImageTexelPointerEXT])
        .for_each(|inst| atomic_format(s, inst));
}

fn image_type(s: &Survey<'_>, ty: &Inst<'_>, image: ImageType) {
    let texel = s.def(image.texel);
    let is_taken = texel.is_float(32) || texel.is_int(32) || texel.is_int(64);
    require!(
        s,
        ty,
        is_taken,
        ["OpTypeImage-04656"],
        "the sampled type must be a 32-bit float, or an integer of 32 or 64 bits"
    );
    let suits_format = component_of(image.format).is_none_or(|component| match component {
        Component::Float => texel.is_float(32),
        Component::Int { bits, .. } => texel.is_int(bits),
    });
    require!(
        s,
        ty,
        suits_format || !is_taken,
        ["Image-04965"],
        "the sampled type does not suit the format {:?}",
        image.format
    );
    require!(s, ty, image.sampled != 0, ["OpTypeImage-04657"], "Sampled must be 1 or 2");
    require!(
        s,
        ty,
        image.dim != Dim::DimRect,
        ["OpTypeImage-09638"],
        "Vulkan does not have Dim Rect"
    );
    require!(
        s,
        ty,
        image.dim != Dim::DimSubpassData || !image.is_arrayed && image.sampled == 2,
        ["OpTypeImage-06214"],
        "Dim SubpassData needs Arrayed 0 and Sampled 2"
    );
}

fn operands<'w>(s: &Survey<'w>, access: &TexelAccess<'_, 'w>) {
    let TexelAccess { inst, image, mask, .. } = *access;
    require!(
        s,
        inst,
        !mask.contains(Mask::OFFSET)
            || access.is_gather()
            || s.options.features.allow_offset_texture_operand,
        ["VUID-RuntimeSpirv-Offset-10213"],
        "only a gather can have the operand Offset, without --allow-offset-texture-operand"
    );
    require!(
        s,
        inst,
        image.sampled == 1
            || access.is_read_or_write()
            || !mask.intersects(Mask::OFFSET | Mask::CONST_OFFSET | Mask::CONST_OFFSETS),
        ["Offset-04865"],
        "an offset needs an image whose Sampled is 1"
    );
    require!(
        s,
        inst,
        image.dim != Dim::Dim3D || access.reference().is_none(),
        ["OpImage-04777"],
        "an image of Dim 3D has no depth to compare"
    );
    if matches!(inst.op, Spv::ImageGather | Spv::ImageSparseGather) {
        require!(
            s,
            inst,
            s.def(inst.arg(2)).is_constant(),
            ["OpImageGather-04664"],
            "the component must be a constant"
        );
    }
    if image.dim == Dim::DimSubpassData {
        let coordinate = s.def(inst.arg(1));
        let is_zero = coordinate.op == Spv::ConstantNull
            || coordinate.op == Spv::ConstantComposite
                && coordinate.args.iter().all(|&it| s.constant(it) == Some(0));
        require!(
            s,
            inst,
            is_zero,
            ["SubpassData-04660"],
            "the coordinate for Dim SubpassData must be the constant (0, 0)"
        );
    }
}

fn texel(s: &Survey<'_>, access: &TexelAccess<'_, '_>) {
    let TexelAccess { inst, image, mask, .. } = *access;
    if access.is_read() {
        let result = s.def(inst.ty);
        let texel = if result.op == Spv::TypeStruct { s.def(result.arg(1)) } else { result };
        let count = if texel.op == Spv::TypeVector {
            Some(texel.arg(1).into())
        } else {
            s.constant(texel.arg(1))
        };
        require!(s, inst, count == Some(4), ["Result-04780"], "the texel must have 4 components");
    }
    match component_of(image.format) {
        None if access.is_read_or_write() && image.dim != Dim::DimSubpassData => {
            let needed = match access.is_read() {
                true => Capability::StorageImageReadWithoutFormat,
                false => Capability::StorageImageWriteWithoutFormat,
            };
            require!(
                s,
                inst,
                s.has(needed),
                "an image without a format needs the capability {needed:?}"
            );
        }
        Some(Component::Int { is_signed, .. }) if s.def(image.texel).op == Spv::TypeInt => {
            let extends_sign = mask.contains(Mask::SIGN_EXTEND)
                || !mask.contains(Mask::ZERO_EXTEND) && s.def(image.texel).arg(1) == 1;
            require!(
                s,
                inst,
                extends_sign == is_signed,
                ["Image-04965"],
                "its signedness does not suit the format {:?}",
                image.format
            );
        }
        _ => {}
    }
}

fn atomic_format<'w>(s: &Survey<'w>, inst: &Inst<'w>) {
    use ImageFormat::*;
    let Some(ImageType { format, .. }) = s.image_behind(inst) else { return };
    let vuid = match inst.op {
        Spv::ImageTexelPointer => "OpImageTexelPointer-04658",
        _ => "OpUntypedImageTexelPointerEXT-11416",
    };
    require!(
        s,
        inst,
        matches!(format, R64i | R64ui | R32f | R32i | R32ui)
            || matches!(format, Rg16f | Rgba16f) && s.has(Capability::AtomicFloat16VectorNV),
        [vuid],
        "atomics cannot work on the format {format:?}"
    );
}
