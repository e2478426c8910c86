//! Storage classes, float encodings and decorations.

use spirv::{Decoration, FPEncoding, StorageClass};
use spv2ir_ir::{Access, Flags, QualifierFlags, Qualifiers, Scalar, Space};

use crate::numbers::fp_encoding;

/// The floats that are not IEEE 754's, by the number of their encoding. The `spirv` crate lacks some.
const FLOAT_ENCODINGS: [(u32, Scalar); 8] = [
    (FPEncoding::BFloat16KHR as u32, Scalar::BF16),
    (FPEncoding::Float8E4M3EXT as u32, Scalar::E4M3),
    (FPEncoding::Float8E5M2EXT as u32, Scalar::E5M2),
    (fp_encoding::Float8UnsignedE8M0EXT, Scalar::E8M0),
    (fp_encoding::MXInt8EXT, Scalar::MxInt8),
    (fp_encoding::Float6E2M3EXT, Scalar::E2M3),
    (fp_encoding::Float6E3M2EXT, Scalar::E3M2),
    (fp_encoding::Float4E2M1EXT, Scalar::E2M1),
];

/// The float that has an encoding.
pub fn encoded_float(encoding: u32) -> Option<Scalar> {
    FLOAT_ENCODINGS.iter().find(|pair| pair.0 == encoding).map(|pair| pair.1)
}

/// The encoding of a float, unless it is IEEE 754's.
pub fn float_encoding(scalar: Scalar) -> Option<u32> {
    FLOAT_ENCODINGS.iter().find(|pair| pair.1 == scalar).map(|pair| pair.0)
}

pairs! {
    /// Address spaces. In a kernel, `UniformConstant` is [`Space::Constant`] instead.
    Spaces: StorageClass => Space {
        Function, Private, Input, Output, Uniform, PushConstant, Workgroup, Generic, AtomicCounter,
        UniformConstant => Resource, StorageBuffer => Storage, Image => Texel,
        PhysicalStorageBuffer | CrossWorkgroup => Global,
        TileImageEXT => TileImage, TaskPayloadWorkgroupEXT => TaskPayload,
        RayPayloadKHR => RayPayload, IncomingRayPayloadKHR => IncomingRayPayload,
        CallableDataKHR => CallableData, IncomingCallableDataKHR => IncomingCallableData,
        HitAttributeKHR => HitAttribute, ShaderRecordBufferKHR => ShaderRecord,
        HitObjectAttributeEXT | HitObjectAttributeNV => HitObjectAttribute,
    }
    /// The decorations that are one flag of a declaration.
    QualifierDecorations: Decoration => QualifierFlags {
        Flat => FLAT,
        NoPerspective => NO_PERSPECTIVE,
        Centroid => CENTROID,
        Sample => SAMPLE,
        PerVertexKHR => PER_VERTEX,
        ExplicitInterpAMD => EXPLICIT_INTERPOLATION,
        Patch => PATCH,
        PerPrimitiveEXT => PER_PRIMITIVE,
        PerViewNV => PER_VIEW,
        PerTaskNV => PER_TASK,
        Invariant => INVARIANT,
        RelaxedPrecision => RELAXED,
        PassthroughNV => PASSTHROUGH,
        OverrideCoverageNV => OVERRIDE_COVERAGE,
        ViewportRelativeNV => VIEWPORT_RELATIVE,
        WeightTextureQCOM => WEIGHT_TEXTURE,
        BlockMatchTextureQCOM => BLOCK_MATCH_TEXTURE,
    }
    /// Of a declaration that holds a device address.
    PointerDecorations: Decoration => QualifierFlags {
        RestrictPointer => RESTRICT_POINTER, AliasedPointer => ALIASED_POINTER,
    }
    /// How the memory of a declaration is accessed.
    AccessDecorations: Decoration => Access {
        Volatile => VOLATILE,
        Coherent => COHERENT,
        Restrict => RESTRICT,
        Aliased => ALIASED,
        NonWritable | Constant => READ_ONLY,
        NonReadable => WRITE_ONLY,
    }
    /// The decorations that are one flag of an instruction.
    ResultDecorations: Decoration => Flags {
        RelaxedPrecision => RELAXED, NoContraction => EXACT,
        NoSignedWrap => NO_SIGNED_WRAP, NoUnsignedWrap => NO_UNSIGNED_WRAP,
        SaturatedToLargestFloat8NormalConversionEXT | SaturatedConversion => SATURATE,
    }
}

macro_rules! numbered_qualifiers {
    ($($decoration:ident => $field:ident,)*) => {
        /// The qualifier that holds the literal of a decoration.
        #[inline]
        pub fn qualifier_slot(of: &mut Qualifiers, decoration: Decoration) -> Option<&mut Option<u32>> {
            match decoration {
                $(Decoration::$decoration => Some(&mut of.$field),)*
                _ => None,
            }
        }

        /// The inverse of [`qualifier_slot`]: a decoration and its literal for each one that is filled.
        pub fn qualifier_numbers(of: &Qualifiers) -> impl Iterator<Item = (Decoration, u32)> {
            [$(of.$field.map(|number| (Decoration::$decoration, number)),)*].into_iter().flatten()
        }
    };
}

numbered_qualifiers! {
    DescriptorSet => set, Binding => binding, InputAttachmentIndex => attachment,
    Location => location, Component => component, Index => blend_index, Offset => offset,
    XfbBuffer => xfb_buffer, XfbStride => xfb_stride, Stream => stream,
}
