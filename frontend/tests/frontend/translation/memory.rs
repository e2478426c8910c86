//! Access chains, loads, stores and copies, through every kind of pointer.

cases! {
    row_major_matrices: "
        OpDecorate %block Block
        OpDecorate %a2m2v3f32 ArrayStride 48
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 0 ColMajor
        OpMemberDecorate %block 1 Offset 32
        OpMemberDecorate %block 1 RowMajor
        OpMemberDecorate %block {0 1} MatrixStride 16
        %block = OpTypeStruct %m2v3f32 %a2m2v3f32
        %buffer = OpVariable %StorageBuffer.block StorageBuffer
        %n = OpFunctionParameter %u32
        %by_columns = OpAccessChain %StorageBuffer.m2v3f32 %buffer %u32_0
        %by_rows = OpInBoundsAccessChain %StorageBuffer.m2v3f32 %buffer %u32_1 %n
        %matrix = OpLoad %m2v3f32 %by_rows
        OpStore %by_columns %matrix
        OpCopyMemory %by_rows %by_columns
        %cell = OpAccessChain %StorageBuffer.f32 %by_rows %u32_1 %n
        OpStore %cell %f32_1"

    runtime_arrays: "
        OpDecorate %block Block
        OpDecorate %list ArrayStride 12
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        OpMemberDecorate %block 1 Coherent
        %list = OpTypeRuntimeArray %u32
        %block = OpTypeStruct %u32 %list
        %buffer = OpVariable %StorageBuffer.block StorageBuffer
        %length = OpArrayLength %u32 %buffer 1
        %cell = OpAccessChain %StorageBuffer.u32 %buffer %u32_1 %u64_5
        OpStore %cell %length"

    memory_operands: "
        OpCapability VulkanMemoryModel
        OpMemoryModel Logical Vulkan
        %pair = OpTypeStruct %u32 %u32
        %{a b} = OpVariable %Workgroup.pair Workgroup
        %value = OpLoad %pair %a Volatile|Aligned|Nontemporal 8
        OpStore %b %value MakePointerAvailable|NonPrivatePointer %u32_2
        OpCopyMemory %a %b MakePointerAvailable|MakePointerVisible|NonPrivatePointer %u32_2 %u32_5
        OpCopyMemory %a %b Volatile Nontemporal"

    volatile_declarations: "
        OpDecorate %{cell helper} Volatile
        OpDecorate %helper BuiltIn HelperInvocation
        OpMemberDecorate %pair 1 Volatile
        %pair = OpTypeStruct %bool %bool
        %helper = OpVariable %Input.bool Input
        %both = OpVariable %Workgroup.pair Workgroup
        %cell = OpVariable %Function.bool Function
        %now = OpLoad %bool %helper
        %same = OpCopyObject %Function.bool %cell
        OpStore %same %now
        %members = OpLoad %pair %both"

    variable_pointers: "
        OpCapability VariablePointers
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %{a8u32 StorageBuffer.u32} ArrayStride 16
        %block = OpTypeStruct %a8u32
        %buffer = OpVariable %StorageBuffer.block StorageBuffer
        %null = OpConstantNull %StorageBuffer.u32
        %c = OpFunctionParameter %bool
        %holder = OpVariable %Function.StorageBuffer.u32 Function
        %first = OpAccessChain %StorageBuffer.u32 %buffer %u32_0 %u32_0
        %third = OpPtrAccessChain %StorageBuffer.u32 %first %i32_2
        %chosen = OpSelect %StorageBuffer.u32 %c %third %null
        OpStore %holder %chosen
        %* = OpPtr{Equal NotEqual} %bool %chosen %first
        %distance = OpPtrDiff %i32 %third %first"

    buffer_device_addresses: "
        OpCapability PhysicalStorageBufferAddresses
        OpMemoryModel PhysicalStorageBuffer64 GLSL450
        OpDecorate %node Block
        OpMemberDecorate %node 0 Offset 0
        OpMemberDecorate %node 1 Offset 8
        OpDecorate %head RestrictPointer
        OpTypeForwardPointer %link PhysicalStorageBuffer
        %node = OpTypeStruct %u32 %link
        %link = OpTypePointer PhysicalStorageBuffer %node
        %head = OpVariable %Private.link Private
        %address = OpFunctionParameter %u64
        %first = OpConvertUToPtr %link %address
        %field = OpAccessChain %PhysicalStorageBuffer.link %first %u32_1
        %second = OpLoad %link %field Aligned 8
        OpStore %field %first Aligned 8
        OpStore %head %second
        %number = OpConvertPtrToU %u64 %second
        %halves = OpBitcast %v2u32 %second
        %again = OpBitcast %link %halves"

    untyped_pointers: "
        OpCapability {UntypedPointersKHR VariablePointersStorageBuffer}
        OpDecorate %block Block
        OpDecorate %list ArrayStride 4
        OpDecorate %StorageBuffer.untyped ArrayStride 8
        OpMemberDecorate %block 0 Offset 16
        %list = OpTypeRuntimeArray %u32
        %block = OpTypeStruct %list
        %buffer = OpUntypedVariableKHR %StorageBuffer.untyped StorageBuffer %block
        %n = OpFunctionParameter %u32
        %cell = OpUntypedVariableKHR %Function.untyped Function %u32 %u32_7
        %length = OpUntypedArrayLengthKHR %u32 %block %buffer 0
        %* = OpUntyped{AccessChain InBoundsAccessChain}KHR %StorageBuffer.untyped %block %buffer %u32_0 %n
        %next = OpUntypedPtrAccessChainKHR %StorageBuffer.untyped %u32 %AccessChain %n
        %pair = OpLoad %v2f32 %next
        OpStore %buffer %pair
        %old = OpAtomicIAdd %u32 %buffer %u32_1 %u32_0 %n
        %bytes = OpPtrDiff %u32 %next %AccessChain
        OpCopyMemorySized %next %AccessChain %u32_4"

    untyped_pointers_in_kernels: "
        OpCapability {Kernel UntypedPointersKHR GenericPointer}
        %pair = OpTypeStruct %u8 %u32
        %base = OpFunctionParameter %CrossWorkgroup.untyped
        %typed = OpFunctionParameter %CrossWorkgroup.pair
        %second = OpUntypedInBoundsPtrAccessChainKHR %CrossWorkgroup.untyped %pair %base %u64_3 %u32_1
        %generic = OpPtrCastToGeneric %Generic.untyped %second
        %bytes = OpPtrDiff %u64 %second %base
        OpCopyMemory %base %typed"

    descriptor_heaps: "
        OpCapability {DescriptorHeapEXT UntypedPointersKHR}
        OpDecorate %resources BuiltIn ResourceHeapEXT
        OpDecorate %samplers BuiltIn SamplerHeapEXT
        OpDecorateId %buffers ArrayStrideIdEXT %buffer_size
        OpMemberDecorateIdEXT %material 0 OffsetIdEXT %sampler_size
        OpMemberDecorateIdEXT %material 1 OffsetIdEXT %twice
        OpDecorate %data {Coherent NonReadable}
        %buffer = OpTypeBufferEXT StorageBuffer
        %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %sampler = OpTypeSampler
        %*_size = OpConstantSizeOfEXT %u32 %{buffer image sampler}
        %twice = OpSpecConstantOp %u32 IMul %image_size %u32_2
        %buffers = OpTypeRuntimeArray %buffer
        %material = OpTypeStruct %buffer %image
        %{resources samplers} = OpUntypedVariableKHR %UniformConstant.untyped UniformConstant
        %n = OpFunctionParameter %u32
        %descriptor = OpUntypedAccessChainKHR %UniformConstant.untyped %buffers %resources %n
        %data = OpBufferPointerEXT %StorageBuffer.untyped %descriptor
        OpStore %data %n
        %filter = OpLoad %sampler %samplers
        %picture = OpUntypedAccessChainKHR %UniformConstant.untyped %material %resources %u32_1
        %texel = OpUntypedImageTexelPointerEXT %Image.untyped %image %picture %v2i32_1_2 %u32_0
        %old = OpAtomicIAdd %u32 %texel %u32_1 %u32_0 %n"

    raw_access_chains: "
        OpCapability RawAccessChainsNV
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %cell Coherent
        %block = OpTypeStruct %u32
        %buffer = OpVariable %StorageBuffer.block StorageBuffer
        %{index offset} = OpFunctionParameter %u32
        %cell = OpRawAccessChainNV %StorageBuffer.v2f32 %buffer %u32_24 %index %offset
        %pair = OpLoad %v2f32 %cell Aligned 4"

    robust_raw_access_chains: "
        OpCapability {RawAccessChainsNV ShaderNonUniform}
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %element NonUniform
        OpDecorate %element Coherent
        %block = OpTypeStruct %u32
        %blocks = OpTypeArray %block %u32_4
        %buffers = OpVariable %StorageBuffer.blocks StorageBuffer
        %{index offset} = OpFunctionParameter %u32
        %first = OpAccessChain %StorageBuffer.block %buffers %u32_0
        %picked = OpAccessChain %StorageBuffer.block %buffers %index
        %bytes = OpRawAccessChainNV %StorageBuffer.v2f32 %first %u32_0 %u32_0 %offset RobustnessPerComponentNV
        %element = OpRawAccessChainNV %StorageBuffer.v2f32 %picked %u32_24 %index %u32_8 RobustnessPerElementNV
        %pair = OpLoad %v2f32 %bytes Aligned 8
        OpStore %element %pair Aligned 8"
}
