//! Atomics and barriers. The scopes 1 to 3 are Device, Workgroup and Subgroup.

cases! {
    integers: "
        %n = OpVariable %Workgroup.u32 Workgroup
        %loaded = OpAtomicLoad %u32 %n %u32_2 %u32_0x102
        OpAtomicStore %n %u32_2 %u32_0x104 %u32_7
        %* = OpAtomic{Exchange IAdd ISub UMin UMax SMin SMax And Or Xor} %u32 %n %u32_1 %u32_0 %u32_7
        %* = OpAtomic{IIncrement IDecrement} %u32 %n %u32_3 %u32_0
        %nine_if_seven = OpAtomicCompareExchange %u32 %n %u32_2 %u32_0x108 %u32_0x102 %u32_9 %u32_7"

    floats_and_wide_integers: "
        OpCapability {AtomicFloat32AddEXT AtomicFloat32MinMaxEXT Int64Atomics AtomicFloat16VectorNV}
        %x = OpVariable %Workgroup.f32 Workgroup
        %n = OpVariable %Workgroup.u64 Workgroup
        %pair = OpVariable %Workgroup.v2f16 Workgroup
        %* = OpAtomic{FAddEXT FMinEXT FMaxEXT Exchange} %f32 %x %u32_2 %u32_0 %f32_2
        %wide = OpAtomicIIncrement %u64 %n %u32_2 %u32_0
        %both = OpAtomicFAddEXT %v2f16 %pair %u32_2 %u32_0 %v2f16_1_2"

    half_vectors_need_only_their_own_extension: "
        OpCapability AtomicFloat16VectorNV
        %pair = OpVariable %Workgroup.v2f16 Workgroup
        %* = OpAtomic{FAddEXT FMinEXT FMaxEXT Exchange} %v2f16 %pair %u32_2 %u32_0 %v2f16_1_2"

    texels: "
        OpDecorate %plain Coherent
        %image = OpTypeImage %u32 2D 0 0 0 2 R32ui
        %multisampled = OpTypeImage %u32 2D 0 0 1 2 R32ui
        %plain = OpVariable %UniformConstant.image UniformConstant
        %samples = OpVariable %UniformConstant.multisampled UniformConstant
        OpCapability StorageImageMultisample
        %texel = OpImageTexelPointer %Image.u32 %plain %v2i32_4_5 %u32_0
        %sample = OpImageTexelPointer %Image.u32 %samples %v2i32_4_5 %u32_3
        %old-* = OpAtomicIAdd %u32 %{texel sample} %u32_1 %u32_0 %u32_7"

    counters: "
        OpCapability {AtomicStorage AtomicStorageOps}
        OpDecorate %counter Binding 1
        OpDecorate %counter Offset 8
        %counter = OpVariable %AtomicCounter.u32 AtomicCounter
        %old = OpAtomicIIncrement %u32 %counter %u32_1 %u32_0x408"

    barriers: "
        OpCapability {VulkanMemoryModel VulkanMemoryModelDeviceScope RayTracingKHR}
        OpMemoryModel Logical Vulkan
        OpControlBarrier %u32_2 %u32_2 %u32_0x108
        OpControlBarrier %u32_3 %u32_4 %u32_0
        OpMemoryBarrier %u32_1 %u32_0x2844
        OpMemoryBarrier %u32_5 %u32_0x5002
        OpMemoryBarrier %u32_6 %u32_0x48"

    kernels: "
        ; Version: 1.2
        OpCapability Kernel
        %n = OpFunctionParameter %CrossWorkgroup.u32
        %{scope order} = OpFunctionParameter %u32
        %was_set = OpAtomicFlagTestAndSet %bool %n %u32_0 %u32_0x210
        OpAtomicFlagClear %n %u32_1 %u32_0x204
        %weak = OpAtomicCompareExchangeWeak %u32 %n %u32_1 %u32_0 %u32_0 %u32_9 %u32_7
        %strongest = OpAtomicLoad %u32 %n %scope %order"

    split_barriers: "
        OpCapability SplitBarrierEXT
        OpExtension \"SPV_EXT_split_barrier\"
        OpControlBarrierArriveEXT %u32_2 %u32_2 %u32_0x104
        OpControlBarrierWaitEXT %u32_2 %u32_2 %u32_0x102"
}

/// Revision 3 of SPV_KHR_untyped_pointers allows this, and spirv-val does not yet.
#[test]
fn flags_through_untyped_pointers() {
    let text = "
        OpCapability {Kernel UntypedPointersKHR}
        %flag = OpFunctionParameter %CrossWorkgroup.untyped
        %was_set = OpAtomicFlagTestAndSet %bool %flag %u32_1 %u32_0
        OpAtomicFlagClear %flag %u32_1 %u32_0";
    super::pin(
        module_path!(),
        "flags_through_untyped_pointers",
        &super::ir(text, Default::default()),
    );
}
