use super::check;

#[test]
fn accesses_and_chains_suit_their_pointers() {
    check(
        "%S = OpTypeStruct %u32; OpDecorate %S Block; OpMemberDecorate %S 0 Offset 0
         %b = OpVariable %StorageBuffer.S StorageBuffer; %v = OpVariable %Private.u32 Private
         %p = OpAccessChain %StorageBuffer.u32 %b %u32_0; OpCapability VulkanMemoryModel
         OpMemoryModel Logical Vulkan",
        "valid: %x = OpLoad %u32 %p NonPrivatePointer
         a pointer available or visible needs NonPrivatePointer: %x = OpLoad %u32 %p !16 %u32_2
         memory scope Device needs the capability VulkanMemoryModelDeviceScope: %x = OpLoad %u32 %p !48 %u32_1
         NonPrivatePointer cannot be used with Private: %x = OpLoad %u32 %v NonPrivatePointer
         valid: OpCopyMemory %p %p !56 %u32_2 %u32_2
         made available, and only the source visible: OpCopyMemory %p %p None !40 %u32_2
         set of memory operands needs SPIR-V 1.4: #Version: 1.3; OpCopyMemory %p %p None None
         valid: %x = OpAccessChain %StorageBuffer.u32 %b %u64_0
         member, so it must be an OpConstant: %c = OpSpecConstant %u32 0
            %x = OpAccessChain %StorageBuffer.u32 %b %c
         valid: %w = OpVariable %Output.u32 Output; OpStore %w %u32_1
         an atomic cannot work on Input: %w = OpVariable %Input.u32 Input
            %x = OpAtomicLoad %u32 %w %u32_2 %u32_0
         valid: OpCapability VariablePointersStorageBuffer
            %w = OpVariable %Workgroup.u32 Workgroup; %x = OpPtrEqual %bool %p %p
         capability lets it compare pointers into StorageBuffer: %w = OpVariable %Workgroup.u32 Workgroup
            %x = OpPtrEqual %bool %p %p
         valid: OpCapability VariablePointersStorageBuffer
            OpDecorate %StorageBuffer.u32 ArrayStride 4
            %x = OpPtrAccessChain %StorageBuffer.u32 %p %u32_1
         the base's type needs an ArrayStride: OpCapability VariablePointersStorageBuffer
            %x = OpPtrAccessChain %StorageBuffer.u32 %p %u32_1
         valid: OpCapability VariablePointers; OpDecorate %StorageBuffer.S ArrayStride 4
            %x = OpPtrAccessChain %StorageBuffer.S %b %u32_0
         Element must be 0 for a block: OpCapability VariablePointers
            OpDecorate %StorageBuffer.S ArrayStride 4
            %x = OpPtrAccessChain %StorageBuffer.S %b %u32_1
         both pointers must have one type: OpCapability VariablePointers
            %t = OpTypePointer StorageBuffer %u32; %q = OpAccessChain %t %b %u32_0
            %x = OpPtrEqual %bool %p %q
         valid: OpCapability UntypedPointersKHR
            %q = OpUntypedAccessChainKHR %StorageBuffer.untyped %S %b %u32_0
            OpCopyMemorySized %q %q %u32_4
         size must be a multiple of 4: OpCapability UntypedPointersKHR
            %q = OpUntypedAccessChainKHR %StorageBuffer.untyped %S %b %u32_0
            OpCopyMemorySized %q %q %u32_2
         the size must be above 0: OpCapability UntypedPointersKHR
            %q = OpUntypedAccessChainKHR %StorageBuffer.untyped %S %b %u32_0
            OpCopyMemorySized %q %q %u32_0
         valid: %R = OpTypeRuntimeArray %u32; OpDecorate %R ArrayStride 4; %T = OpTypeStruct %R
            OpDecorate %T Block; OpMemberDecorate %T 0 Offset 0
            %t = OpVariable %StorageBuffer.T StorageBuffer; OpCapability UntypedPointersKHR
            %x = OpArrayLength %u32 %t 0
         result must have 32 or 64 bits: %R = OpTypeRuntimeArray %u32; OpDecorate %R ArrayStride 4
            %T = OpTypeStruct %R; OpDecorate %T Block; OpMemberDecorate %T 0 Offset 0
            %t = OpVariable %StorageBuffer.T StorageBuffer; OpCapability UntypedPointersKHR
            %x = OpArrayLength %u16 %t 0
         the pointer must be untyped: %R = OpTypeRuntimeArray %u32; OpDecorate %R ArrayStride 4
            %T = OpTypeStruct %R; OpDecorate %T Block; OpMemberDecorate %T 0 Offset 0
            %t = OpVariable %StorageBuffer.T StorageBuffer; OpCapability UntypedPointersKHR
            %x = OpUntypedArrayLengthKHR %u32 %T %t 0
         valid: OpCapability RawAccessChainsNV
            %x = OpRawAccessChainNV %StorageBuffer.u32 %b %u32_4 %u32_0 %u32_0
         an array, a matrix or a struct: OpCapability RawAccessChainsNV
            %x = OpRawAccessChainNV %StorageBuffer.S %b %u32_4 %u32_0 %u32_0
         both per component and per element: OpCapability RawAccessChainsNV
            %x = OpRawAccessChainNV %StorageBuffer.u32 %b %u32_4 %u32_0 %u32_0 RobustnessPerComponentNV|RobustnessPerElementNV
         Stride cannot be 0: OpCapability RawAccessChainsNV
            %x = OpRawAccessChainNV %StorageBuffer.u32 %b %u32_0 %u32_0 %u32_0 RobustnessPerElementNV
         only OpLoad and OpStore can use: OpCapability RawAccessChainsNV
            %x = OpRawAccessChainNV %StorageBuffer.u32 %b %u32_4 %u32_0 %u32_0 RobustnessPerElementNV
            %y = OpCopyObject %StorageBuffer.u32 %x #spirv-val takes it
         it must point into a buffer: OpCapability RawAccessChainsNV
            %x = OpRawAccessChainNV %Private.u32 %v %u32_4 %u32_0 %u32_0",
    );
}

#[test]
fn addresses_are_cast_but_not_compared() {
    check(
        "OpCapability PhysicalStorageBufferAddresses
         OpMemoryModel PhysicalStorageBuffer64 GLSL450
         %p = OpConvertUToPtr %PhysicalStorageBuffer.u32 %u64_0
         %v = OpVariable %Private.u32 Private",
        "valid: %x = OpLoad %u32 %p Aligned 4
         pointer's bits must be of 32-bit integers: %x = OpBitcast %v4u16 %p",
    );
}

#[test]
fn a_kernel_has_no_empty_copy_or_shader_semantics() {
    check(
        "OpCapability {Kernel GenericPointer}; %p = OpFunctionParameter %CrossWorkgroup.u32
         %z = OpFunctionParameter %CrossWorkgroup.void
         %k = OpFunctionParameter %UniformConstant.u32; %f = OpVariable %Function.u32 Function",
        "valid: OpCopyMemorySized %p %p %u32_1
         a store cannot acquire: OpAtomicFlagClear %p %u32_2 %u32_2
         UniformMemory needs the capability Shader: OpMemoryBarrier %u32_2 %u32_64",
    );
}

#[test]
fn a_buffer_comes_from_the_resource_heap() {
    check(
        "OpCapability {DescriptorHeapEXT}; %B = OpTypeBufferEXT StorageBuffer
         %R = OpTypeRuntimeArray %B
         %h = OpUntypedVariableKHR %UniformConstant.untyped UniformConstant
         OpDecorate %R ArrayStride 16",
        "valid: OpDecorate %h BuiltIn ResourceHeapEXT
            %p = OpUntypedAccessChainKHR %UniformConstant.untyped %R %h %u32_0
            %b = OpBufferPointerEXT %StorageBuffer.untyped %p
         the descriptor must be in the ResourceHeapEXT: OpDecorate %h BuiltIn SamplerHeapEXT
            %p = OpUntypedAccessChainKHR %UniformConstant.untyped %R %h %u32_0
            %b = OpBufferPointerEXT %StorageBuffer.untyped %p",
    );
}

#[test]
fn an_untyped_chain_does_not_start_from_a_pointer() {
    check(
        "OpCapability {Kernel UntypedPointersKHR}; %p = OpFunctionParameter %Workgroup.untyped",
        "valid: %q = OpUntypedAccessChainKHR %Workgroup.untyped %u32 %p
         cannot be a pointer: %q = OpUntypedAccessChainKHR %Workgroup.untyped %Workgroup.u32 %p",
    );
}
