//! The ops that belong to one graphics stage.

use spirv::{
    Capability, GlslStd450Op as Glsl, Op as Spv, SpvAmdShaderExplicitVertexParameterOp as Amd,
};
use spv2ir_ir::{InstRef, Op, Scalar};

use super::Writer;
use super::alu::{GLSL, table};

pub(super) fn derivative(op: Op) -> Option<Spv> {
    table! { op, Spv:
        Ddx => DPdx, Ddy => DPdy, Fwidth => Fwidth,
        DdxFine => DPdxFine, DdyFine => DPdyFine, FwidthFine => FwidthFine,
        DdxCoarse => DPdxCoarse, DdyCoarse => DPdyCoarse, FwidthCoarse => FwidthCoarse,
    }
}

impl Writer<'_> {
    pub(super) fn stage(&mut self, inst: InstRef<'_>) {
        let plain = table! { inst.op(), Spv:
            Demote => DemoteToHelperInvocation, IsHelper => IsHelperInvocationEXT,
            BeginInterlock => BeginInvocationInterlockEXT, EndInterlock => EndInvocationInterlockEXT,
            ReadDepth => DepthAttachmentReadEXT, ReadStencil => StencilAttachmentReadEXT,
            EmitVertex => EmitVertex, EndPrimitive => EndPrimitive,
            SetMeshOutputs => SetMeshOutputsEXT, WritePackedIndices => WritePackedPrimitiveIndices4x8NV,
        };
        let interpolation = table! { inst.op(), Glsl:
            InterpolateAtCentroid => InterpolateAtCentroid,
            InterpolateAtSample => InterpolateAtSample,
            InterpolateAtOffset => InterpolateAtOffset,
        };
        let of_stream = table! { inst.op(), Spv:
            EmitVertex => EmitStreamVertex, EndPrimitive => EndStreamPrimitive,
        };
        if let Some((op, stream @ 1..)) = of_stream.zip(inst.stream()) {
            let stream = self.uint(stream);
            self.effect(op, &[stream]);
        } else if let Some(op) = derivative(inst.op()) {
            self.differentiate(inst, op);
        } else if let Some(op) = plain {
            self.plain(inst, op);
        } else if let Some(op) = interpolation {
            self.needs.capability(Capability::InterpolationFunction);
            self.plain_extended(inst, GLSL, op as u32);
        } else if inst.op() == Op::InterpolateAtVertex {
            let set = "SPV_AMD_shader_explicit_vertex_parameter";
            self.plain_extended(inst, set, Amd::InterpolateAtVertexAMD as u32);
        } else if inst.op() == Op::ReadColor {
            self.read_texel(inst);
        } else {
            self.unsupported(inst);
        }
    }

    /// SPIR-V takes derivatives of 32-bit floats only.
    fn differentiate(&mut self, inst: InstRef<'_>, op: Spv) {
        let wide = self.result_type_of(inst).with_element(Scalar::F32);
        if wide == self.result_type_of(inst) {
            return self.plain(inst, op);
        }
        let narrow = self.get(inst.operands()[0]);
        let widened = self.value(Spv::FConvert, wide, &[narrow]);
        let change = self.value(op, wide, &[widened]);
        self.with_operands(inst, Spv::FConvert, &[change]);
    }
}
