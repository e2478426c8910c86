//! Ray tracing, ray queries and hit objects. NVIDIA's forms are written where the input had no other.

use spirv::{Capability, Op as Spv};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{Hit, InstRef, Op, RayProperty, Roles};
use spv2ir_passes::rewrite::query;

use super::Writer;
use super::section::Words;

impl Writer<'_> {
    pub(super) fn has_nv_rays(&self) -> bool {
        self.needs.keeps_to(Capability::RayTracingNV, Capability::RayTracingKHR)
    }

    pub(super) fn has_nv_hit_objects(&self) -> bool {
        use Capability::{ShaderInvocationReorderEXT, ShaderInvocationReorderNV};
        self.needs.keeps_to(ShaderInvocationReorderNV, ShaderInvocationReorderEXT)
    }

    /// NVIDIA's instructions end the invocation, and not their block.
    pub(super) fn end_nv_ray(&mut self, op: Op) {
        let op =
            if op == Op::TerminateRay { Spv::TerminateRayNV } else { Spv::IgnoreIntersectionNV };
        self.effect(op, &[]);
        self.leave_with_any_result();
    }

    /// Gives NVIDIA's opcode for an instruction, and makes the operands those that it takes.
    fn nv_form(&mut self, inst: InstRef<'_>, operands: &mut Words) -> Option<Spv> {
        let (op, has_time) = (inst.op(), inst.operand(Roles::TIME).is_some());
        let either = |still, moving| Some(if has_time { moving } else { still });
        match op {
            Op::TraceRay | Op::ExecuteCallable if self.has_nv_rays() => {
                // These name their payload by its location.
                let payload = *inst.operands().iter().rev().nth(has_time.into())?;
                let variable = query::root_variable(self.module, self.values.resolve(payload))?;
                *operands.last_mut()? =
                    self.uint(self.module.variable(variable).qualifiers.location?);
                match op {
                    Op::TraceRay => either(Spv::TraceNV, Spv::TraceMotionNV),
                    _ => Some(Spv::ExecuteCallableNV),
                }
            }
            _ if !self.has_nv_hit_objects() => None,
            Op::HitObjectRecordMiss => {
                self.module.as_scalar(inst.operands()[1]).filter(|&flags| flags == 0)?;
                operands.remove(1);
                either(Spv::HitObjectRecordMissNV, Spv::HitObjectRecordMissMotionNV)
            }
            Op::HitObjectReorder => Some(Spv::ReorderThreadWithHitObjectNV),
            _ if has_time => pairs::other_name(pairs::MotionTraces::ALL, op),
            _ => pairs::other_name(pairs::Traces::ALL, op)
                .or(pairs::other_name(pairs::RayOps::ALL, op)),
        }
    }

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
        let op = self.nv_form(inst, &mut operands).unwrap_or(op);
        self.with_operands(inst, op, &operands);
    }

    fn ray_property(&mut self, inst: InstRef<'_>, property: RayProperty) {
        let (found, names_hit) = match (inst.op(), pairs::QueryProperties::to_spirv(property)) {
            (Op::RayQueryGet, None) => (pairs::IntersectionProperties::to_spirv(property), true),
            (Op::RayQueryGet, found) => (found, false),
            _ => {
                let nv = pairs::other_name(pairs::HitObjectProperties::ALL, property);
                let nv = nv.filter(|_| self.has_nv_hit_objects());
                (nv.or(pairs::HitObjectProperties::to_spirv(property)), false)
            }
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
