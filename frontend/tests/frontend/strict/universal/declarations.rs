use super::check;

#[test]
fn types_have_what_they_need() {
    check(
        "",
        "valid: OpCapability PhysicalStorageBufferAddresses
            OpMemoryModel PhysicalStorageBuffer64 GLSL450
            OpTypeForwardPointer %p PhysicalStorageBuffer; %S = OpTypeStruct %p
            %p = OpTypePointer PhysicalStorageBuffer %S
         the pointer must point to a struct: OpCapability PhysicalStorageBufferAddresses
            OpMemoryModel PhysicalStorageBuffer64 GLSL450
            OpTypeForwardPointer %p PhysicalStorageBuffer; %S = OpTypeStruct %p
            %p = OpTypePointer PhysicalStorageBuffer %u32
         a shader it needs the capability VulkanMemoryModel: OpCapability CooperativeMatrixKHR",
    );
}

#[test]
fn constants_are_made_of_constants() {
    check(
        "",
        "valid: %s = OpSpecConstant %u32 1; %c = OpSpecConstantComposite %v2u32 %s %s
         specialized, so the composite must be too: %s = OpSpecConstant %u32 1
            %c = OpConstantComposite %v2u32 %s %s
         its type has no null value: %t = OpTypeSampler; %S = OpTypeStruct %t
            %c = OpConstantNull %S
         valid: #Version: 1.3; %c = OpSpecConstantOp %f32 QuantizeToF16 %f32_1
         in a shader UConvert needs SPIR-V 1.4: #Version: 1.3
            %c = OpSpecConstantOp %u64 UConvert %u32_1
         the result type must be unsigned: #Version: 1.3
            %c = OpSpecConstantOp %i32 UDiv %i32_1 %i32_1",
    );
}

#[test]
fn a_storage_class_limits_contents_and_initializers() {
    check(
        "",
        "valid: %v = OpVariable %Input.u32 Input; %n = OpConstantNull %u32
         could hold, unless it is a built-in: %v = OpVariable %Input.bool Input
            %n = OpConstantNull %bool
         valid: %v = OpVariable %Output.u32 Output %u32_1
         variable in Input cannot have an initializer: %v = OpVariable %Input.u32 Input %u32_1
         valid: %u = OpSpecConstant %u32 1; %v = OpVariable %Private.u32 Private %u
         constant or a variable of the module: %u = OpUndef %u32
            %v = OpVariable %Private.u32 Private %u
         valid: OpCapability {CooperativeMatrixKHR VulkanMemoryModel}; OpMemoryModel Logical Vulkan
            %M = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_0
            %v = OpVariable %Private.M Private
         and Private can hold a cooperative matrix: OpCapability {CooperativeMatrixKHR VulkanMemoryModel}
            OpMemoryModel Logical Vulkan
            %M = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_0
            %v = OpVariable %Workgroup.M Workgroup
         valid: OpCapability UntypedPointersKHR
            %v = OpUntypedVariableKHR %Private.untyped Private %u32
         variable in Private needs a data type: OpCapability UntypedPointersKHR
            %v = OpUntypedVariableKHR %Private.untyped Private",
    );
}

#[test]
fn extensions_have_their_own_limits() {
    check(
        "",
        r#"valid: OpCapability LongVectorEXT; %V = OpTypeVectorIdEXT %u32 %u32_2; %u = OpUndef %V
            %r = OpUDiv %V %u %u
         must have the result's component type: OpCapability LongVectorEXT
            %V = OpTypeVectorIdEXT %u32 %u32_2; %u = OpUndef %V
            %r = OpCompositeConstruct %V %u32_1 %i32_1
         the count must have 32 bits: OpCapability LongVectorEXT
            %V = OpTypeVectorIdEXT %u32 %u64_2; %u = OpUndef %V; %r = OpCompositeConstruct %V %u
         these vectors need the capability DotProductInputAll: OpCapability DotProduct
            %r = OpSDot %u32 %v2u32_1_1 %v2u32_1_1
         must be one type: %c = OpSpecConstant %u32 2; %A = OpTypeArray %u32 %c; %u = OpUndef %A
            %x = OpCopyLogical %a2u32 %u
         valid: OpCapability {DescriptorHeapEXT}; %B = OpTypeBufferEXT StorageBuffer
            %c = OpConstantSizeOfEXT %u32 %B
         size must have 32 or 64 bits: OpCapability {DescriptorHeapEXT}
            %B = OpTypeBufferEXT StorageBuffer; %c = OpConstantSizeOfEXT %u16 %B
         valid: OpCapability CooperativeMatrixKHR; OpCapability VulkanMemoryModel
            OpMemoryModel Logical Vulkan
            %M = OpTypeCooperativeMatrixKHR %f32 %u32_2 %u32_8 %u32_8 %u32_0
            OpEntryPoint GLCompute %main "main"; OpExecutionMode %main LocalSize 1 1 1
         the scope Workgroup needs a LocalSize for: OpCapability CooperativeMatrixKHR
            OpCapability VulkanMemoryModel; OpMemoryModel Logical Vulkan
            %M = OpTypeCooperativeMatrixKHR %f32 %u32_2 %u32_8 %u32_8 %u32_0
            OpEntryPoint GLCompute %main "main"
         valid: OpCapability {ShaderInvocationReorderEXT RayTracingKHR}
            OpEntryPoint RayGenerationKHR %main "main"; %H = OpTypeHitObjectEXT
            %h = OpVariable %Function.H Function; %p = OpVariable %RayPayloadKHR.u32 RayPayloadKHR
            OpHitObjectExecuteShaderEXT %h %p
         must be a variable in HitObjectAttributeEXT: OpCapability {ShaderInvocationReorderEXT RayTracingKHR}
            OpEntryPoint RayGenerationKHR %main "main"; %H = OpTypeHitObjectEXT
            %h = OpVariable %Function.H Function; %p = OpVariable %RayPayloadKHR.u32 RayPayloadKHR
            OpHitObjectGetAttributesEXT %h %p
         valid: OpCapability {ShaderInvocationReorderNV RayTracingKHR}
            OpEntryPoint RayGenerationKHR %main "main"; %H = OpTypeHitObjectNV
            %h = OpVariable %Function.H Function; %o = OpUndef %v3f32
            OpHitObjectRecordMissNV %h %u32_0 %o %f32_0 %o %f32_0
         must be unsigned: OpCapability {ShaderInvocationReorderNV RayTracingKHR}
            OpEntryPoint RayGenerationKHR %main "main"; %H = OpTypeHitObjectNV
            %h = OpVariable %Function.H Function; %o = OpUndef %v3f32
            OpHitObjectRecordMissNV %h %i32_0 %o %f32_0 %o %f32_0"#,
    );
}

#[test]
fn a_stored_pointer_is_aliased_or_restricted() {
    check(
        "OpCapability PhysicalStorageBufferAddresses; OpMemoryModel PhysicalStorageBuffer64 GLSL450
         %v = OpVariable %Private.PhysicalStorageBuffer.u32 Private",
        "valid: OpDecorate %v AliasedPointer
         exclude each other: OpDecorate %v {Aliased Restrict}Pointer",
    );
}
