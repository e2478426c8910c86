use super::check;

#[test]
fn a_task_emits_unsigned_counts_and_its_one_payload() {
    check(
        r#"OpCapability MeshShadingEXT; OpEntryPoint TaskEXT %main "main""#,
        "valid: %p = OpVariable %TaskPayloadWorkgroupEXT.u32 TaskPayloadWorkgroupEXT
            OpEmitMeshTasksEXT %u32_1 %u32_1 %u32_1 %p
         must be a variable in TaskPayloadWorkgroupEXT: %p = OpVariable %Workgroup.u32 Workgroup
            OpEmitMeshTasksEXT %u32_1 %u32_1 %u32_1 %p
         it can have only one task payload: %{p q} = OpVariable %TaskPayloadWorkgroupEXT.u32 TaskPayloadWorkgroupEXT
         variable in TaskPayloadWorkgroupEXT cannot have an initializer: %p = OpVariable %TaskPayloadWorkgroupEXT.u32 TaskPayloadWorkgroupEXT %u32_1
         valid: OpEmitMeshTasksEXT %u32_1 %u32_1 %u32_1
         must be unsigned: OpEmitMeshTasksEXT %u32_1 %u32_1 %i32_1",
    );
}

#[test]
fn a_mesh_keeps_within_its_declared_outputs() {
    check(
        r#"OpCapability MeshShadingEXT; OpEntryPoint MeshEXT %main "main"
         OpExecutionMode %main OutputPoints
         OpExecutionMode %main {OutputVertices OutputPrimitivesEXT} 1"#,
        "valid: OpSetMeshOutputsEXT %u32_1 %u32_1
         must be unsigned: OpSetMeshOutputsEXT %u32_1 %i32_1
         5 is over the 1 of OutputPrimitivesEXT: OpSetMeshOutputsEXT %u32_1 %u32_5",
    );
}

#[test]
fn payloads_and_queries_are_variables_of_their_class() {
    check(
        r#"OpCapability {RayTracingKHR RayQueryKHR}; OpEntryPoint RayGenerationKHR %main "main"
         %AS = OpTypeAccelerationStructureKHR; %as = OpUndef %AS; %o = OpUndef %v3f32
         %Q = OpTypeRayQueryKHR; %q = OpVariable %Private.Q Private"#,
        "valid: %p = OpVariable %RayPayloadKHR.u32 RayPayloadKHR
            OpTraceRayKHR %as %i32_0 %i32_0 %i32_0 %i32_0 %i32_0 %o %f32_0 %o %f32_0 %p
         must be a variable in CallableDataKHR: %p = OpVariable %RayPayloadKHR.u32 RayPayloadKHR
            OpExecuteCallableKHR %u32_0 %p
         must be unsigned: %p = OpVariable %RayPayloadKHR.u32 RayPayloadKHR
            OpExecuteCallableKHR %i32_0 %p
         must be a variable in RayPayloadKHR: %p = OpVariable %CallableDataKHR.u32 CallableDataKHR
            OpTraceRayKHR %as %i32_0 %i32_0 %i32_0 %i32_0 %i32_0 %o %f32_0 %o %f32_0 %p
         valid: %c = OpSpecConstant %u32 1; %r = OpRayQueryGetIntersectionTKHR %f32 %q %c
         the intersection must be a 32-bit integer: %c = OpConstant %u64 1
            %r = OpRayQueryGetIntersectionTKHR %f32 %q %c
         valid: %x = OpLoad %Q %q
         must be unsigned: %x = OpConvertUToAccelerationStructureKHR %AS %i64_1
         a variable, a parameter or an OpAccessChain: %c = OpCopyObject %Private.Q %q
            OpRayQueryTerminateKHR %c",
    );
}

#[test]
fn a_hit_kind_is_unsigned() {
    check(
        "OpCapability RayTracingKHR",
        r#"valid: OpEntryPoint IntersectionKHR %main "main"
            %r = OpReportIntersectionKHR %bool %f32_1 %u32_1
         must be unsigned: OpEntryPoint IntersectionKHR %main "main"
            %r = OpReportIntersectionKHR %bool %f32_1 %i32_1"#,
    );
}

#[test]
fn the_two_kinds_of_mesh_shading_do_not_mix() {
    check(
        r#"OpCapability MeshShading{EXT NV}; OpEntryPoint TaskNV %main "main""#,
        r#"valid: OpReturn
         cannot have both: OpEntryPoint TaskEXT %main "other"
         cannot be used with TaskNV: OpEmitMeshTasksEXT %u32_1 %u32_1 %u32_1"#,
    );
}
