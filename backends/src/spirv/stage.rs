//! The ops that belong to one graphics stage.

use spirv::{Capability, Op as Spv, SpvAmdShaderExplicitVertexParameterOp as Amd};
use spv2ir_grammar::{pairs, sets};
use spv2ir_ir::{InstRef, Op, Scalar};

use super::Writer;

impl Writer<'_> {
    pub(super) fn stage(&mut self, inst: InstRef<'_>) {
        let op = inst.op();
        let plain = pairs::StageOps::to_spirv(op).or(pairs::AttachmentReads::to_spirv(op));
        if let Some((op, stream @ 1..)) = pairs::StreamOps::to_spirv(op).zip(inst.stream()) {
            let stream = self.uint(stream);
            self.effect(op, &[stream]);
        } else if let Some(op) = pairs::Derivatives::to_spirv(op) {
            self.differentiate(inst, op);
        } else if op == Op::ReadColor {
            self.read_texel(inst);
        } else if let Some(op) = plain {
            self.plain(inst, op);
        } else if let Some(op) = pairs::Interpolations::to_spirv(op) {
            self.needs.capability(Capability::InterpolationFunction);
            self.plain_extended(inst, sets::GLSL, op as u32);
        } else if op == Op::InterpolateAtVertex {
            self.plain_extended(
                inst,
                sets::AMD_VERTEX_PARAMETER,
                Amd::InterpolateAtVertexAMD as u32,
            );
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
