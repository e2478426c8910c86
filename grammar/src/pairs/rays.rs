//! Ray tracing, ray queries and hit objects. NVIDIA's forms are written only where the input had no other.

use spirv::Op as Spv;
use spv2ir_ir::{Op, RayProperty};

pairs! {
    /// The opcode takes the op's operands.
    RayOps: Spv => Op {
        ExecuteCallableKHR => ExecuteCallable,
        ReportIntersectionKHR => ReportIntersection,
        ConvertUToAccelerationStructureKHR => AccelerationStructure,
        RayQueryInitializeKHR => RayQueryInitialize,
        RayQueryProceedKHR => RayQueryProceed,
        RayQueryTerminateKHR => RayQueryTerminate,
        RayQueryConfirmIntersectionKHR => RayQueryConfirm,
        RayQueryGenerateIntersectionKHR => RayQueryGenerate,
        HitObjectRecordMissEXT => HitObjectRecordMiss,
        HitObjectRecordEmptyEXT | HitObjectRecordEmptyNV => HitObjectRecordEmpty,
        HitObjectSetShaderBindingTableRecordIndexEXT => HitObjectSetRecord,
        HitObjectExecuteShaderEXT | HitObjectExecuteShaderNV => HitObjectExecute,
        HitObjectGetAttributesEXT | HitObjectGetAttributesNV => HitObjectAttributes,
        ReorderThreadWithHintEXT | ReorderThreadWithHintNV => Reorder,
    }
    /// Traces of a ray that has no time.
    Traces: Spv => Op {
        TraceRayKHR => TraceRay,
        HitObjectTraceRayEXT | HitObjectTraceRayNV => HitObjectTrace,
    }
    /// Traces of a ray at a time, which the opcode has before the payload.
    MotionTraces: Spv => Op {
        TraceRayMotionNV => TraceRay,
        HitObjectTraceRayMotionEXT | HitObjectTraceRayMotionNV => HitObjectTrace,
    }
    /// What a ray query knows without naming an intersection.
    QueryProperties: Spv => RayProperty {
        RayQueryGetRayTMinKHR => TMin,
        RayQueryGetRayFlagsKHR => Flags,
        RayQueryGetWorldRayOriginKHR => WorldOrigin,
        RayQueryGetWorldRayDirectionKHR => WorldDirection,
        RayQueryGetIntersectionCandidateAABBOpaqueKHR => AabbOpaque,
    }
    /// What a ray query knows of its candidate or its committed intersection.
    IntersectionProperties: Spv => RayProperty {
        RayQueryGetIntersectionTypeKHR => IntersectionType,
        RayQueryGetIntersectionTKHR => T,
        RayQueryGetIntersectionInstanceCustomIndexKHR => InstanceCustomIndex,
        RayQueryGetIntersectionInstanceIdKHR => InstanceId,
        RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => RecordOffset,
        RayQueryGetIntersectionGeometryIndexKHR => GeometryIndex,
        RayQueryGetIntersectionPrimitiveIndexKHR => PrimitiveIndex,
        RayQueryGetIntersectionBarycentricsKHR => Barycentrics,
        RayQueryGetIntersectionFrontFaceKHR => FrontFace,
        RayQueryGetIntersectionObjectRayOriginKHR => ObjectOrigin,
        RayQueryGetIntersectionObjectRayDirectionKHR => ObjectDirection,
        RayQueryGetIntersectionObjectToWorldKHR => ObjectToWorld,
        RayQueryGetIntersectionWorldToObjectKHR => WorldToObject,
        RayQueryGetIntersectionTriangleVertexPositionsKHR => VertexPositions,
    }
    /// What a hit object knows.
    HitObjectProperties: Spv => RayProperty {
        HitObjectGetRayFlagsEXT => Flags,
        HitObjectGetRayTMinEXT | HitObjectGetRayTMinNV => TMin,
        HitObjectGetRayTMaxEXT | HitObjectGetRayTMaxNV => T,
        HitObjectGetCurrentTimeEXT | HitObjectGetCurrentTimeNV => Time,
        HitObjectGetWorldRayOriginEXT | HitObjectGetWorldRayOriginNV => WorldOrigin,
        HitObjectGetWorldRayDirectionEXT | HitObjectGetWorldRayDirectionNV => WorldDirection,
        HitObjectGetObjectRayOriginEXT | HitObjectGetObjectRayOriginNV => ObjectOrigin,
        HitObjectGetObjectRayDirectionEXT | HitObjectGetObjectRayDirectionNV => ObjectDirection,
        HitObjectGetObjectToWorldEXT | HitObjectGetObjectToWorldNV => ObjectToWorld,
        HitObjectGetWorldToObjectEXT | HitObjectGetWorldToObjectNV => WorldToObject,
        HitObjectGetHitKindEXT | HitObjectGetHitKindNV => HitKind,
        HitObjectGetInstanceCustomIndexEXT | HitObjectGetInstanceCustomIndexNV => InstanceCustomIndex,
        HitObjectGetInstanceIdEXT | HitObjectGetInstanceIdNV => InstanceId,
        HitObjectGetGeometryIndexEXT | HitObjectGetGeometryIndexNV => GeometryIndex,
        HitObjectGetPrimitiveIndexEXT | HitObjectGetPrimitiveIndexNV => PrimitiveIndex,
        HitObjectGetShaderBindingTableRecordIndexEXT | HitObjectGetShaderBindingTableRecordIndexNV => RecordIndex,
        HitObjectGetShaderRecordBufferHandleEXT | HitObjectGetShaderRecordBufferHandleNV => RecordAddress,
        HitObjectGetIntersectionTriangleVertexPositionsEXT => VertexPositions,
        HitObjectIsEmptyEXT | HitObjectIsEmptyNV => IsEmpty,
        HitObjectIsHitEXT | HitObjectIsHitNV => IsHit,
        HitObjectIsMissEXT | HitObjectIsMissNV => IsMiss,
    }
}
