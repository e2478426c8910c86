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

#[test]
fn a_location_names_the_variable_of_the_entry_point_at_hand() {
    use spv2ir_frontend::{Options, translate};
    let callables = |in_a: &str, options: Options| {
        let text = format!(
            "OpCapability RayTracingNV
            OpEntryPoint RayGenerationNV %main \"a\" %of_a
            OpEntryPoint RayGenerationNV %b \"b\" %of_b
            OpDecorate %{{of_a of_b}} Location 0
            %{{of_a of_b}} = OpVariable %CallableDataKHR.f32 CallableDataKHR
            %signature = OpTypeFunction %void
            {in_a}
            %b = OpFunction %void None %signature
            %_b = OpLabel
            %_call = OpFunctionCall %void %helper
            OpReturn
            OpFunctionEnd
            %helper = OpFunction %void None %signature
            %_helper = OpLabel
            OpExecuteCallableNV %u32_1 %u32_0
            OpReturn
            OpFunctionEnd"
        );
        let ir = translate(&super::words(&text), &options)?.module.to_string();
        let lines = ir.lines().filter(|line| line.contains("execute_callable"));
        let mut lines: Vec<_> = lines.map(|line| line.trim().to_owned()).collect();
        lines.sort();
        Ok::<_, spv2ir_frontend::Error>(lines)
    };
    let (own, shared) = ("OpExecuteCallableNV %u32_0 %u32_0", "%_ = OpFunctionCall %void %helper");
    let [a, b] = ["execute_callable i32 0, @of_a", "execute_callable i32 1, @of_b"];
    assert_eq!(callables(own, Options::default()).unwrap(), [a, b]);
    assert_eq!(callables(shared, Options::default().entry_point("b")).unwrap(), [b]);
    let error = callables(shared, Options::default()).unwrap_err().to_string();
    assert!(error.contains("do not list the same one"), "{error}");
}
