//! Ray tracing, ray queries and hit objects, in their KHR and EXT forms.

use spirv::{Capability, Op as Spv};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{Hit, InstRef, Op, RayProperty, Roles};

use super::Writer;

impl Writer<'_> {
    pub(super) fn ray(&mut self, inst: InstRef<'_>) {
        if let Some(property) = inst.property() {
            return self.ray_property(inst, property);
        }
        let has_time = inst.operand(Roles::TIME).is_some();
        let found = match (inst.op(), has_time) {
            (Op::HitObjectRecordMiss, true) => Some(Spv::HitObjectRecordMissMotionEXT),
            (op, true) => pairs::MotionTraces::to_spirv(op),
            (Op::HitObjectRecordQuery, _) => Some(Spv::HitObjectRecordFromQueryEXT),
            (Op::HitObjectReorder, _) => Some(Spv::ReorderThreadWithHitObjectEXT),
            (op, _) => pairs::Traces::to_spirv(op).or(pairs::RayOps::to_spirv(op)),
        };
        let Some(op) = found else {
            return self.unsupported(inst);
        };
        let mut operands = self.operands(inst);
        let position = |name| inst.info().operands.iter().position(|operand| operand.name == name);
        if let Some(scene) = position("scene").filter(|_| inst.is_non_uniform()) {
            self.decorate(operands[scene], spirv::Decoration::NonUniform, &[]);
        }
        if has_time {
            self.needs.capability(Capability::RayTracingMotionBlurNV);
            if let ([.., payload, time], false) =
                (&mut operands[..], inst.op() == Op::HitObjectRecordMiss)
            {
                std::mem::swap(payload, time);
            }
        }
        if let Some(flags) =
            position("flags").and_then(|at| self.module.as_scalar(inst.operands()[at]))
        {
            self.needs.bits(OperandKind::RayFlags, flags as u32);
        }
        self.with_operands(inst, op, &operands);
    }

    fn ray_property(&mut self, inst: InstRef<'_>, property: RayProperty) {
        let (found, names_hit) = match (inst.op(), pairs::QueryProperties::to_spirv(property)) {
            (Op::RayQueryGet, None) => (pairs::IntersectionProperties::to_spirv(property), true),
            (Op::RayQueryGet, found) => (found, false),
            _ => (pairs::HitObjectProperties::to_spirv(property), false),
        };
        let Some(op) = found else {
            self.refuse(format_args!("`{}` of `{property}`", inst.op()));
            return;
        };
        let mut operands = self.operands(inst);
        if names_hit {
            operands.push(self.uint(inst.hit().unwrap_or(Hit::Committed).code()));
        }
        if property == RayProperty::Time {
            self.needs.capability(Capability::RayTracingMotionBlurNV);
        }
        let (ty, count) = property.values();
        let whole_type = match property {
            _ if count == 1 => return self.with_operands(inst, op, &operands),
            RayProperty::VertexPositions => self.array_of(ty, count as u32),
            _ => {
                let column = self.bare(ty);
                self.declare_type(Spv::TypeMatrix, &[column, count as u32])
            }
        };
        let whole = self.typed(op, whole_type, &operands);
        for (index, &result) in (0..).zip(inst.results()) {
            let part = self.value(Spv::CompositeExtract, ty, &[whole, index]);
            self.define(result, part);
        }
    }
}
