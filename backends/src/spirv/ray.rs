//! Ray tracing, ray queries and hit objects, in their KHR and EXT forms.

use spirv::{Capability, Op as Spv};
use spv2ir_ir::{Hit, InstRef, Op, RayProperty, Roles};

use super::Writer;
use super::alu::table;

/// The opcode that asks a ray query for a property, and whether it names an intersection.
fn query_opcode(property: RayProperty) -> Option<(Spv, bool)> {
    use {RayProperty as P, Spv::*};
    Some(match property {
        P::Flags => (RayQueryGetRayFlagsKHR, false),
        P::TMin => (RayQueryGetRayTMinKHR, false),
        P::WorldOrigin => (RayQueryGetWorldRayOriginKHR, false),
        P::WorldDirection => (RayQueryGetWorldRayDirectionKHR, false),
        P::AabbOpaque => (RayQueryGetIntersectionCandidateAABBOpaqueKHR, false),
        P::T => (RayQueryGetIntersectionTKHR, true),
        P::ObjectOrigin => (RayQueryGetIntersectionObjectRayOriginKHR, true),
        P::ObjectDirection => (RayQueryGetIntersectionObjectRayDirectionKHR, true),
        P::ObjectToWorld => (RayQueryGetIntersectionObjectToWorldKHR, true),
        P::WorldToObject => (RayQueryGetIntersectionWorldToObjectKHR, true),
        P::IntersectionType => (RayQueryGetIntersectionTypeKHR, true),
        P::InstanceCustomIndex => (RayQueryGetIntersectionInstanceCustomIndexKHR, true),
        P::InstanceId => (RayQueryGetIntersectionInstanceIdKHR, true),
        P::RecordOffset => (RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, true),
        P::GeometryIndex => (RayQueryGetIntersectionGeometryIndexKHR, true),
        P::PrimitiveIndex => (RayQueryGetIntersectionPrimitiveIndexKHR, true),
        P::Barycentrics => (RayQueryGetIntersectionBarycentricsKHR, true),
        P::FrontFace => (RayQueryGetIntersectionFrontFaceKHR, true),
        P::VertexPositions => (RayQueryGetIntersectionTriangleVertexPositionsKHR, true),
        _ => return None,
    })
}

fn hit_object_opcode(property: RayProperty) -> Option<Spv> {
    use {RayProperty as P, Spv::*};
    Some(match property {
        P::Flags => HitObjectGetRayFlagsEXT,
        P::TMin => HitObjectGetRayTMinEXT,
        P::T => HitObjectGetRayTMaxEXT,
        P::Time => HitObjectGetCurrentTimeEXT,
        P::WorldOrigin => HitObjectGetWorldRayOriginEXT,
        P::WorldDirection => HitObjectGetWorldRayDirectionEXT,
        P::ObjectOrigin => HitObjectGetObjectRayOriginEXT,
        P::ObjectDirection => HitObjectGetObjectRayDirectionEXT,
        P::ObjectToWorld => HitObjectGetObjectToWorldEXT,
        P::WorldToObject => HitObjectGetWorldToObjectEXT,
        P::HitKind => HitObjectGetHitKindEXT,
        P::InstanceCustomIndex => HitObjectGetInstanceCustomIndexEXT,
        P::InstanceId => HitObjectGetInstanceIdEXT,
        P::RecordIndex => HitObjectGetShaderBindingTableRecordIndexEXT,
        P::RecordAddress => HitObjectGetShaderRecordBufferHandleEXT,
        P::GeometryIndex => HitObjectGetGeometryIndexEXT,
        P::PrimitiveIndex => HitObjectGetPrimitiveIndexEXT,
        P::VertexPositions => HitObjectGetIntersectionTriangleVertexPositionsEXT,
        P::IsEmpty => HitObjectIsEmptyEXT,
        P::IsHit => HitObjectIsHitEXT,
        P::IsMiss => HitObjectIsMissEXT,
        _ => return None,
    })
}

impl Writer<'_> {
    pub(super) fn ray(&mut self, inst: InstRef<'_>) {
        if let Some(property) = inst.property() {
            return self.ray_property(inst, property);
        }
        let still = table! { inst.op(), Spv:
            AccelerationStructure => ConvertUToAccelerationStructureKHR, TraceRay => TraceRayKHR,
            ExecuteCallable => ExecuteCallableKHR, ReportIntersection => ReportIntersectionKHR,
            RayQueryInitialize => RayQueryInitializeKHR, RayQueryProceed => RayQueryProceedKHR,
            RayQueryConfirm => RayQueryConfirmIntersectionKHR, RayQueryTerminate => RayQueryTerminateKHR,
            RayQueryGenerate => RayQueryGenerateIntersectionKHR,
            HitObjectTrace => HitObjectTraceRayEXT, HitObjectRecordMiss => HitObjectRecordMissEXT,
            HitObjectRecordEmpty => HitObjectRecordEmptyEXT,
            HitObjectRecordQuery => HitObjectRecordFromQueryEXT,
            HitObjectSetRecord => HitObjectSetShaderBindingTableRecordIndexEXT,
            HitObjectExecute => HitObjectExecuteShaderEXT, HitObjectAttributes => HitObjectGetAttributesEXT,
            HitObjectReorder => ReorderThreadWithHitObjectEXT, Reorder => ReorderThreadWithHintEXT,
        };
        let moving = table! { inst.op(), Spv:
            TraceRay => TraceRayMotionNV, HitObjectTrace => HitObjectTraceRayMotionEXT,
            HitObjectRecordMiss => HitObjectRecordMissMotionEXT,
        };
        let has_time = inst.operand(Roles::TIME).is_some();
        let Some(op) = (if has_time { moving } else { still }) else {
            return self.unsupported(inst);
        };
        let mut operands = self.operands(inst);
        let scene = inst.info().operands.iter().position(|operand| operand.name == "scene");
        if let Some(scene) = scene.filter(|_| inst.is_non_uniform()) {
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
        self.need_ray_flags(inst);
        self.with_operands(inst, op, &operands);
    }

    /// Some ray flags need a capability.
    fn need_ray_flags(&mut self, inst: InstRef<'_>) {
        let position = inst.info().operands.iter().position(|operand| operand.name == "flags");
        let Some(flags) = position.and_then(|at| self.module.as_scalar(inst.operands()[at])) else {
            return;
        };
        let flags = spirv::RayFlags::from_bits_truncate(flags as u32);
        if flags.intersects(spirv::RayFlags::SKIP_TRIANGLES_KHR | spirv::RayFlags::SKIP_AAB_BS_KHR)
        {
            self.needs.capability(Capability::RayTraversalPrimitiveCullingKHR);
        }
        if flags.contains(spirv::RayFlags::FORCE_OPACITY_MICROMAP2_STATE_EXT) {
            self.needs.capability(Capability::RayTracingOpacityMicromapEXT);
        }
    }

    fn ray_property(&mut self, inst: InstRef<'_>, property: RayProperty) {
        let found = match inst.op() {
            Op::RayQueryGet => query_opcode(property),
            _ => hit_object_opcode(property).map(|op| (op, false)),
        };
        let Some((op, names_hit)) = found else {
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
