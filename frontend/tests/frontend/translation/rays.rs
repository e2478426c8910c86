//! Ray tracing, ray queries and hit objects. The constants count the operands in SPIR-V's order.

cases! {
    tracing: "
        OpCapability {RayTracingKHR RayTracingMotionBlurNV}
        OpEntryPoint ClosestHitKHR %main \"main\"
        OpDecorate %t BuiltIn RayTmaxKHR
        OpDecorate %record Block
        OpMemberDecorate %record 0 Offset 0
        %structure = OpTypeAccelerationStructureKHR
        %record = OpTypeStruct %u64
        %t = OpVariable %Input.f32 Input
        %* = OpVariable %*KHR.f32 {RayPayload IncomingRayPayload CallableData HitAttribute}KHR
        %binding = OpVariable %ShaderRecordBufferKHR.record ShaderRecordBufferKHR
        %scene = OpConvertUToAccelerationStructureKHR %structure %u64_4096
        OpTraceRayKHR %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %RayPayload
        OpTraceRayMotionNV %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %f32_10 %RayPayload
        OpExecuteCallableKHR %u32_1 %CallableData"

    tracing_by_location: "
        OpCapability {RayTracingNV RayTracingMotionBlurNV}
        OpEntryPoint RayGenerationNV %main \"main\"
        OpDecorate %{first data} Location 0
        OpDecorate %second Location 1
        %structure = OpTypeAccelerationStructureKHR
        %bound = OpVariable %UniformConstant.structure UniformConstant
        %{first second} = OpVariable %RayPayloadKHR.f32 RayPayloadKHR
        %data = OpVariable %CallableDataKHR.f32 CallableDataKHR
        %scene = OpLoad %structure %bound
        OpTraceNV %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %u32_1
        OpTraceMotionNV %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %f32_10 %u32_0
        OpExecuteCallableNV %u32_1 %u32_0"

    intersections: "
        OpCapability RayTracingKHR
        OpEntryPoint IntersectionKHR %main \"main\"
        %accepted = OpReportIntersectionKHR %bool %f32_1 %u32_2"

    any_hit_endings: "
        OpCapability {RayTracingKHR RayTracingNV}
        %c = OpFunctionParameter %bool
        OpSelectionMerge %merge None
        OpBranchConditional %c %ignore %merge
        %ignore = OpLabel
        OpTerminateRayNV
        OpIgnoreIntersectionKHR
        %merge = OpLabel
        OpIgnoreIntersectionNV
        OpTerminateRayKHR"

    queries: "
        OpCapability {RayQueryKHR RayQueryPositionFetchKHR}
        %structure = OpTypeAccelerationStructureKHR
        %query = OpTypeRayQueryKHR
        %scene = OpFunctionParameter %structure
        %q = OpVariable %Function.query Function
        OpRayQueryInitializeKHR %q %scene %u32_1 %u32_2 %v3f32_3_3_3 %f32_4 %v3f32_5_5_5 %f32_6
        %* = OpRayQuery{Proceed GetIntersectionCandidateAABBOpaque}KHR %bool %q
        OpRayQueryGenerateIntersectionKHR %q %f32_1
        OpRayQuery{ConfirmIntersection Terminate}KHR %q
        %TMin = OpRayQueryGetRayTMinKHR %f32 %q
        %Flags = OpRayQueryGetRayFlagsKHR %u32 %q
        %* = OpRayQueryGet{WorldRayOrigin WorldRayDirection}KHR %v3f32 %q
        %* = OpRayQueryGetIntersection{Type InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex
            InstanceShaderBindingTableRecordOffset}KHR %u32 %q %u32_1
        %T = OpRayQueryGetIntersectionTKHR %f32 %q %u32_0
        %Barycentrics = OpRayQueryGetIntersectionBarycentricsKHR %v2f32 %q %u32_0
        %FrontFace = OpRayQueryGetIntersectionFrontFaceKHR %bool %q %u32_0
        %* = OpRayQueryGetIntersection{ObjectRayOrigin ObjectRayDirection}KHR %v3f32 %q %u32_0
        %* = OpRayQueryGetIntersection{ObjectToWorld WorldToObject}KHR %m4v3f32 %q %u32_1
        %corners = OpRayQueryGetIntersectionTriangleVertexPositionsKHR %a3v3f32 %q %u32_1"

    hit_objects: "
        OpCapability {RayTracingKHR RayQueryKHR ShaderInvocationReorderEXT RayTracingMotionBlurNV}
        %structure = OpTypeAccelerationStructureKHR
        %query = OpTypeRayQueryKHR
        %object = OpTypeHitObjectEXT
        %payload = OpVariable %RayPayloadKHR.f32 RayPayloadKHR
        %attributes = OpVariable %HitObjectAttributeEXT.v2f32 HitObjectAttributeEXT
        %scene = OpFunctionParameter %structure
        %h = OpVariable %Function.object Function
        %q = OpVariable %Function.query Function
        OpHitObject{TraceRay TraceReorderExecute}EXT %h %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %payload
        OpHitObjectTraceRayMotionEXT %h %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %f32_10 %payload
        OpHitObjectTraceMotionReorderExecuteEXT %h %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %f32_10 %payload %u32_11 %u32_12
        OpHitObjectRecordMissEXT %h %u32_1 %u32_2 %v3f32_3_3_3 %f32_4 %v3f32_5_5_5 %f32_6
        OpHitObjectRecordMissMotionEXT %h %u32_1 %u32_2 %v3f32_3_3_3 %f32_4 %v3f32_5_5_5 %f32_6 %f32_7
        OpHitObjectRecordEmptyEXT %h
        OpHitObjectRecordFromQueryEXT %h %q %u32_1 %attributes
        OpHitObjectRecordFromQueryEXT %h %q %u32_1 %attributes %u32_2
        OpHitObjectSetShaderBindingTableRecordIndexEXT %h %u32_1
        OpHitObject{ExecuteShader ReorderExecuteShader}EXT %h %payload
        OpHitObjectGetAttributesEXT %h %attributes
        OpReorderThreadWithHitObjectEXT %h %u32_1 %u32_2
        OpReorderThreadWithHintEXT %u32_1 %u32_2"

    hit_object_properties: "
        OpCapability {RayTracingKHR ShaderInvocationReorderEXT RayTracingMotionBlurNV RayTracingPositionFetchKHR}
        %object = OpTypeHitObjectEXT
        %h = OpVariable %Function.object Function
        %* = OpHitObjectGet{RayFlags HitKind InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex
            ShaderBindingTableRecordIndex}EXT %u32 %h
        %* = OpHitObjectGet{RayTMin RayTMax CurrentTime}EXT %f32 %h
        %* = OpHitObjectGet{WorldRayOrigin WorldRayDirection ObjectRayOrigin ObjectRayDirection}EXT %v3f32 %h
        %* = OpHitObjectGet{ObjectToWorld WorldToObject}EXT %m4v3f32 %h
        %address = OpHitObjectGetShaderRecordBufferHandleEXT %v2u32 %h
        %corners = OpHitObjectGetIntersectionTriangleVertexPositionsEXT %a3v3f32 %h
        %* = OpHitObject{IsEmpty IsHit IsMiss}EXT %bool %h"

    hit_objects_in_their_nv_form: "
        OpCapability {RayTracingKHR ShaderInvocationReorderNV RayTracingMotionBlurNV}
        %structure = OpTypeAccelerationStructureKHR
        %object = OpTypeHitObjectNV
        %payload = OpVariable %RayPayloadKHR.f32 RayPayloadKHR
        %attributes = OpVariable %HitObjectAttributeNV.v2f32 HitObjectAttributeNV
        %scene = OpFunctionParameter %structure
        %h = OpVariable %Function.object Function
        OpHitObjectTraceRayNV %h %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %payload
        OpHitObjectTraceRayMotionNV %h %scene %u32_1 %u32_2 %u32_3 %u32_4 %u32_5 %v3f32_6_6_6 %f32_7 %v3f32_8_8_8 %f32_9 %f32_10 %payload
        OpHitObjectRecordMissNV %h %u32_1 %v3f32_2_2_2 %f32_3 %v3f32_4_4_4 %f32_5
        OpHitObjectRecordMissMotionNV %h %u32_1 %v3f32_2_2_2 %f32_3 %v3f32_4_4_4 %f32_5 %f32_6
        Op{HitObjectRecordEmpty ReorderThreadWithHitObject}NV %h
        OpHitObjectExecuteShaderNV %h %payload
        OpHitObjectGetAttributesNV %h %attributes
        OpReorderThreadWithHintNV %u32_1 %u32_2
        %* = OpHitObjectGet{HitKind InstanceCustomIndex InstanceId GeometryIndex PrimitiveIndex
            ShaderBindingTableRecordIndex}NV %u32 %h
        %* = OpHitObjectGet{RayTMin RayTMax CurrentTime}NV %f32 %h
        %* = OpHitObjectGet{WorldRayOrigin WorldRayDirection ObjectRayOrigin ObjectRayDirection}NV %v3f32 %h
        %* = OpHitObjectGet{ObjectToWorld WorldToObject}NV %m4v3f32 %h
        %address = OpHitObjectGetShaderRecordBufferHandleNV %v2u32 %h
        %* = OpHitObject{IsEmpty IsHit IsMiss}NV %bool %h"
}
