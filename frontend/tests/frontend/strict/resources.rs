use super::check_variable;

#[test]
fn many_copies_of_a_large_struct_stay_within_the_limit_on_work() {
    let numbers: String = (0..600).map(|number| format!("{number} ")).collect();
    let members = "%f32 ".repeat(600);
    check_variable(
        &format!(
            "%s = OpTypeStruct {members}; OpMemberDecorate %s {{{numbers}}} RelaxedPrecision
            %copy{{{numbers}}} = OpVariable %Private.s Private"
        ),
        "valid: Vertex Output f32; OpDecorate %v Location 0; OpDecorate %v Invariant",
    );
}

#[test]
fn a_resource_has_a_type_that_suits_its_class() {
    check_variable(
        "OpDecorate %v {DescriptorSet Binding} 0; %sampler = OpTypeSampler
         %s = OpTypeStruct %f32; OpMemberDecorate %s 0 Offset 0",
        "valid: Vertex UniformConstant a2sampler
         valid: Vertex Uniform a2s; OpDecorate %s Block
         VUID-StandaloneSpirv-UniformConstant-04655: Vertex UniformConstant f32
         VUID-StandaloneSpirv-UniformConstant-04655: Vertex UniformConstant a2a2sampler
         VUID-StandaloneSpirv-Uniform-06807: Vertex StorageBuffer f32
         VUID-StandaloneSpirv-PushConstant-06675: Vertex StorageBuffer s
         VUID-StandaloneSpirv-Uniform-06676: Vertex Uniform s
         VUID-StandaloneSpirv-DescriptorSet-06491: Vertex Private f32",
    );
}

#[test]
fn a_resource_is_bound_and_push_constants_are_one_block() {
    check_variable(
        "%s = OpTypeStruct %f32; OpMemberDecorate %s 0 Offset 0; OpDecorate %s Block",
        "valid: Vertex PushConstant s
         VUID-StandaloneSpirv-UniformConstant-06677: Vertex Uniform s; OpDecorate %v Binding 0
         VUID-StandaloneSpirv-InputAttachmentIndex-06678: Fragment PushConstant s
            OpCapability InputAttachment; OpDecorate %v InputAttachmentIndex 0
         VUID-StandaloneSpirv-PushConstant-06808: Vertex PushConstant a2s
         VUID-StandaloneSpirv-OpVariable-06673: Vertex PushConstant s
            %w = OpVariable %PushConstant.s PushConstant
         VUID-StandaloneSpirv-OpEntryPoint-06674: Vertex PushConstant s; #Version:1.3
            %w = OpVariable %PushConstant.s PushConstant; %x = OpLoad %s %w",
    );
}

#[test]
fn a_storage_class_belongs_to_some_stages() {
    check_variable(
        "OpCapability {RayTracingKHR MeshShadingEXT}",
        "valid: GLCompute Workgroup f32
         valid: MissKHR IncomingRayPayloadKHR f32
         VUID-StandaloneSpirv-None-04644: GLCompute Output f32; OpDecorate %v Location 0
         VUID-StandaloneSpirv-None-04645: Fragment Workgroup f32
         VUID-StandaloneSpirv-None-04645: Fragment Private f32; OpCapability VariablePointers
            %null = OpConstantNull %Workgroup.f32; %p = OpCopyObject %Workgroup.f32 %null
         VUID-StandaloneSpirv-None-08720: Vertex TileImageEXT image; OpDecorate %v Location 0
            OpCapability TileImageColorReadAccessEXT
            %image = OpTypeImage %f32 TileImageDataEXT 0 0 0 2 Unknown
         cannot use the storage class: GLCompute TaskPayloadWorkgroupEXT f32
         VUID-StandaloneSpirv-RayPayloadKHR-04698: AnyHitKHR RayPayloadKHR f32
         VUID-StandaloneSpirv-IncomingRayPayloadKHR-04699: CallableKHR IncomingRayPayloadKHR f32
         VUID-StandaloneSpirv-HitAttributeKHR-04701: MissKHR HitAttributeKHR f32
         VUID-StandaloneSpirv-HitAttributeKHR-04703: AnyHitKHR HitAttributeKHR f32
            OpStore %v %f32_1
         VUID-StandaloneSpirv-CallableDataKHR-04704: AnyHitKHR CallableDataKHR f32
         VUID-StandaloneSpirv-IncomingCallableDataKHR-04705: MissKHR IncomingCallableDataKHR f32
         VUID-StandaloneSpirv-ShaderRecordBufferKHR-07119: Vertex ShaderRecordBufferKHR s
            %s = OpTypeStruct %f32; OpMemberDecorate %s 0 Offset 0; OpDecorate %s Block",
    );
}

#[test]
fn a_ray_brings_one_payload() {
    check_variable(
        "",
        "VUID-StandaloneSpirv-IncomingRayPayloadKHR-04700: MissKHR IncomingRayPayloadKHR f32
            %w = OpVariable %IncomingRayPayloadKHR.f32 IncomingRayPayloadKHR
         VUID-StandaloneSpirv-HitAttributeKHR-04702: AnyHitKHR HitAttributeKHR f32
            %w = OpVariable %HitAttributeKHR.f32 HitAttributeKHR
         VUID-StandaloneSpirv-IncomingCallableDataKHR-04706: CallableKHR IncomingCallableDataKHR f32
            %w = OpVariable %IncomingCallableDataKHR.f32 IncomingCallableDataKHR",
    );
}
