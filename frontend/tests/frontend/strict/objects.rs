use super::{COMPUTE, FRAGMENT, VULKAN, check};

const UNTYPED: &str = "OpCapability UntypedPointersKHR";
const BOUND: &str = "OpDecorate %v {DescriptorSet Binding} 0";

#[test]
fn a_type_is_one_that_vulkan_has() {
    check(
        VULKAN,
        FRAGMENT,
        &format!(
            "VUID-StandaloneSpirv-None-04643: %p = OpTypePointer CrossWorkgroup %u32
             VUID-StandaloneSpirv-OpTypeForwardPointer-04711: OpCapability PhysicalStorageBufferAddresses
                OpTypeForwardPointer %p StorageBuffer; %s = OpTypeStruct %u32; %p = OpTypePointer StorageBuffer %s
             VUID-StandaloneSpirv-OpTypeUntypedPointerKHR-11417: {UNTYPED}; %p = OpTypeUntypedPointerKHR Private
             VUID-StandaloneSpirv-None-12295: %t = OpTypeVector %f32 8
             VUID-StandaloneSpirv-Type-12297: OpCapability LongVectorEXT; %v = OpVariable %Input.a2v8f32 Input; OpDecorate %v Location 0
             valid: OpCapability LongVectorEXT; %p = OpTypePointer Private %a2v8f32
             VUID-StandaloneSpirv-None-04667: %t = OpTypeSampler; %a = OpTypeArray %t %u32_2; %s = OpTypeStruct %a
             valid: OpCapability DescriptorHeapEXT; {UNTYPED}; %t = OpTypeSampler; %s = OpTypeStruct %t
             VUID-StandaloneSpirv-DescriptorHeapEXT-11482: OpCapability DescriptorHeapEXT; {UNTYPED}
                %i = OpTypeImage %f32 2D 0 0 0 1 Unknown; %t = OpTypeSampledImage %i; %s = OpTypeStruct %t
             warns VUID-StandaloneSpirv-OpUndef-12464: %t = OpTypeSampler; %u = OpUndef %t"
        ),
    );
}

#[test]
fn a_variable_has_a_type_and_an_initializer_that_suit_its_class() {
    check(
        VULKAN,
        &format!("{COMPUTE}; {UNTYPED}; %null = OpConstantNull %u32"),
        &format!(
            "valid: %v = OpVariable %Workgroup.u32 Workgroup %null
             VUID-StandaloneSpirv-OpVariable-04734: %v = OpVariable %Workgroup.u32 Workgroup %u32_0
             VUID-StandaloneSpirv-OpVariable-04651: %v = OpVariable %Uniform.u32 Uniform %null
             VUID-StandaloneSpirv-OpUntypedVariableKHR-11167: {BOUND}; %v = OpUntypedVariableKHR %StorageBuffer.untyped StorageBuffer
             VUID-StandaloneSpirv-OpUntypedVariableKHR-11347: {BOUND}; %v = OpUntypedVariableKHR %UniformConstant.untyped UniformConstant"
        ),
    );
}

#[test]
fn handles_and_uniform_blocks_are_not_written() {
    check(
        VULKAN,
        &format!("{COMPUTE}; {BOUND}"),
        "VUID-StandaloneSpirv-OpTypeImage-06924: %t = OpTypeSampler; %v = OpVariable %UniformConstant.t UniformConstant
            %copy = OpVariable %Function.t Function; %r = OpLoad %t %v; OpStore %copy %r
         VUID-StandaloneSpirv-Uniform-06925: %s = OpTypeStruct %u32; OpDecorate %s Block; OpMemberDecorate %s 0 Offset 0
            %v = OpVariable %Uniform.s Uniform; %p = OpAccessChain %Uniform.u32 %v %u32_0; OpStore %p %u32_0",
    );
}

#[test]
fn a_descriptor_comes_from_its_own_heap() {
    check(
        VULKAN,
        &format!(
            "{COMPUTE}; {UNTYPED}; OpCapability {{DescriptorHeapEXT RayQueryKHR}}
             %heap = OpUntypedVariableKHR %UniformConstant.untyped UniformConstant; %r = OpLoad %t %heap"
        ),
        "valid: %t = OpTypeSampler; OpDecorate %heap BuiltIn SamplerHeapEXT
         VUID-StandaloneSpirv-Result-11336: %t = OpTypeSampler; OpDecorate %heap BuiltIn ResourceHeapEXT
         VUID-StandaloneSpirv-Result-11337: %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; OpDecorate %heap BuiltIn SamplerHeapEXT
         VUID-StandaloneSpirv-Result-11339: %t = OpTypeAccelerationStructureKHR; OpDecorate %heap BuiltIn SamplerHeapEXT",
    );
}

#[test]
fn a_cooperative_matrix_is_loaded_from_memory_that_its_group_shares() {
    check(
        VULKAN,
        &format!(
            "{COMPUTE}; OpCapability {{CooperativeMatrixKHR VulkanMemoryModel}}; OpMemoryModel Logical Vulkan
             %m = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_0; %r = OpCooperativeMatrixLoadKHR %m %v %u32_0 %u32_8"
        ),
        "valid: %v = OpVariable %Workgroup.f32 Workgroup
         VUID-StandaloneSpirv-Pointer-08973: %v = OpVariable %Private.f32 Private",
    );
}

#[test]
fn addresses_have_64_bits_and_bit_fields_32() {
    check(
        VULKAN,
        COMPUTE,
        "VUID-StandaloneSpirv-PhysicalStorageBuffer64-04710: OpCapability PhysicalStorageBufferAddresses
            OpMemoryModel PhysicalStorageBuffer64 GLSL450; %p = OpConvertUToPtr %PhysicalStorageBuffer.u32 %u32_0
         VUID-RuntimeSpirv-None-10824: %r = OpBitCount %u32 %u64_1",
    );
    check(
        &format!("{VULKAN} --allow-vulkan-32-bit-bitwise"),
        COMPUTE,
        "valid: %r = OpBitCount %u32 %u64_1",
    );
}

#[test]
fn a_microscaling_format_is_only_unpacked_and_widened() {
    check(
        VULKAN,
        &format!(
            "{COMPUTE}; OpCapability {{Float4EXT MXInt8EXT BitcastExtractEXT}}
             OpExtension \"SPV_EXT_ocp_microscaling_types\"
             %n = OpTypeFloat 4 Float4E2M1EXT; %m = OpTypeFloat 8 MXInt8EXT
             %x = OpBitcastExtractEXT %n %u32_7 %u32_0"
        ),
        "valid: %r = OpFConvert %f32 %x
         VUID-StandaloneSpirv-OpConvertFToU-12465: %r = OpConvertFToU %u32 %x
         VUID-StandaloneSpirv-OpConvertFToU-12465: %r = OpConvertUToF %n %u32_1
         VUID-StandaloneSpirv-OpFConvert-12466: %r = OpFConvert %n %f32_1
         VUID-StandaloneSpirv-OpFConvert-12467: %r = OpFConvert %m %x
         VUID-StandaloneSpirv-Result-12468: %r = OpBitcastExtractEXT %m %u32_7 %u32_0
         VUID-StandaloneSpirv-Base-12469: %r = OpBitcastExtractEXT %n %f32_1 %u32_0",
    );
}
