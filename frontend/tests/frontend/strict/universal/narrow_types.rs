use super::check;

/// Results are unnamed, as a name counts as a use.
#[test]
fn a_type_that_is_only_stored_can_only_be_moved_and_resized() {
    check(
        "OpCapability StorageBuffer16BitAccess; %h = OpTypeFloat 16; %S = OpTypeStruct %h
         OpDecorate %S Block; OpMemberDecorate %S 0 Offset 0
         %b = OpVariable %StorageBuffer.S StorageBuffer
         %p = OpAccessChain %StorageBuffer.h %b %u32_0; %_x = OpLoad %h %p",
        "valid: OpStore %p %_x; %r = OpFConvert %f32 %_x
         valid: OpCapability Float16; %_r = OpFAdd %h %_x %_x
         can only be stored or resized: %_r = OpFAdd %h %_x %_x
         can only be stored or resized: %r = OpConvertFToU %u32 %_x
         its result cannot be 16-bit: %_r = OpConvertUToF %h %u32_1
         its result cannot be 16-bit: %_r = OpConstant %h 1
         its result cannot be 16-bit: %_r = OpUndef %h
         its result cannot be 16-bit: %_r = OpLoad %S %b
         it cannot copy 16-bit: OpCopyMemory %b %b",
    );
}

#[test]
fn each_storage_class_has_its_own_capability() {
    check(
        "OpCapability StorageBuffer8BitAccess; %byte = OpTypeInt 8 0; %S = OpTypeStruct %byte
         OpMemberDecorate %S 0 Offset 0",
        "valid: #Version: 1.3; OpDecorate %S BufferBlock; %v = OpVariable %Uniform.S Uniform
         lets Uniform hold 8-bit data: OpDecorate %S Block; %v = OpVariable %Uniform.S Uniform
         valid: OpCapability StoragePushConstant8; OpDecorate %S Block
            %v = OpVariable %PushConstant.S PushConstant
         lets PushConstant hold: OpDecorate %S Block; %v = OpVariable %PushConstant.S PushConstant
         lets Private hold: %v = OpVariable %Private.byte Private",
    );
}

#[test]
fn encoded_floats_are_converted_but_not_computed_with() {
    check(
        "OpCapability BFloat16TypeKHR; %h = OpTypeFloat 16 BFloat16KHR
         %x = OpUndef %h; %pair = OpUndef %v2h",
        "valid: %r = OpConvertFToU %u32 %x
         cannot compute with floats that are BFloat16KHR: %r = OpFOrdEqual %bool %x %x
         cannot compute with floats that are BFloat16KHR: %r = OpExtInst %h %glsl FAbs %x
         valid: OpCapability BFloat16DotProductKHR; %r = OpDot %h %pair %pair
         only those of BFloat16DotProductKHR: %r = OpDot %h %pair %pair
         need the capability BFloat16CooperativeMatrixKHR: OpMemoryModel Logical Vulkan
            OpCapability {CooperativeMatrixKHR VulkanMemoryModel}
            %M = OpTypeCooperativeMatrixKHR %h %u32_3 %u32_8 %u32_8 %u32_0",
    );
}

#[test]
fn a_float_of_under_8_bits_is_only_in_an_invocations_own_memory() {
    check(
        "OpCapability Float4EXT; OpExtension \"SPV_EXT_ocp_microscaling_types\"
         %n = OpTypeFloat 4 Float4E2M1EXT; %s = OpTypeStruct %n",
        "valid: %v = OpVariable %Private.s Private
         only Function and Private can hold: %v = OpVariable %Workgroup.s Workgroup
         can only be moved and converted: %x = OpUndef %n; %r = OpFAdd %n %x %x",
    );
}
