//! Storage classes, float encodings and decorations.

use spirv::{Decoration, FPEncoding, StorageClass};
use spv2ir_ir::{Access, Flags, QualifierFlags, Qualifiers, Scalar, Space};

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
    /// The floats that are not IEEE 754's.
    FloatEncodings: FPEncoding => Scalar {
        BFloat16KHR => BF16, Float8E4M3EXT => E4M3, Float8E5M2EXT => E5M2,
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
