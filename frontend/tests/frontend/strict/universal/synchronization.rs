use super::check;

#[test]
fn early_versions_have_barriers_only_in_workgroups() {
    check(
        "",
        r#"valid: #Version: 1.2; OpEntryPoint GLCompute %main "main"
            OpControlBarrier %u32_2 %u32_2 %u32_0
         cannot be used in the vertex stage: #Version: 1.2; OpEntryPoint Vertex %main "main"
            OpControlBarrier %u32_2 %u32_2 %u32_0"#,
    );
}

#[test]
fn the_vulkan_memory_model_limits_scopes_and_semantics() {
    check(
        "%v = OpVariable %Workgroup.u32 Workgroup; OpCapability VulkanMemoryModel
         OpMemoryModel Logical Vulkan",
        "valid: OpMemoryBarrier %u32_2 %u32_258
         the memory semantics need an order: OpMemoryBarrier %u32_2 %u32_0
         order, but no memory that Vulkan has: OpMemoryBarrier %u32_2 %u32_2
         the memory semantics cannot be SequentiallyConsistent: OpMemoryBarrier %u32_2 %u32_16
         memory semantics must release, to have MakeAvailable: OpMemoryBarrier %u32_2 %u32_8450
         memory semantics must acquire, to have MakeVisible: OpMemoryBarrier %u32_2 %u32_16644
         semantics of a barrier cannot be Volatile: OpMemoryBarrier %u32_2 %u32_33026
         a kind of memory, but no order: OpControlBarrier %u32_2 %u32_2 %u32_256
         valid: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_0 %u32_1 %u32_1
         a stronger order than the Equal ones: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_258 %u32_1 %u32_1
         the Unequal semantics cannot release: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_260 %u32_1 %u32_1
         the Equal ones must agree on Volatile: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_32768 %u32_1 %u32_1
         have MakeVisible, which the Equal ones lack: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_258 %u32_16642 %u32_1 %u32_1
         memory that the Equal ones do not: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_258 %u32_66 %u32_1 %u32_1
         valid: %c = OpConstantNull %u32; OpControlBarrier %c %u32_2 %u32_0
         must be an OpConstant: %c = OpSpecConstant %u32 2; OpControlBarrier %c %u32_2 %u32_0",
    );
}

#[test]
fn atomics_have_suitable_types_and_orders() {
    check(
        "%v = OpVariable %Workgroup.u32 Workgroup",
        "valid: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_0 %u32_1 %u32_1
         nor be stronger than the Equal ones: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_2 %u32_1 %u32_1
         valid: %w = OpVariable %Workgroup.f32 Workgroup; OpCapability AtomicFloat32AddEXT
            %x = OpAtomicFAddEXT %f32 %w %u32_2 %u32_0 %f32_1
         it needs the capability AtomicFloat16AddEXT: %w = OpVariable %Workgroup.f16 Workgroup
            OpCapability AtomicFloat32AddEXT; %x = OpAtomicFAddEXT %f16 %w %u32_2 %u32_0 %f16_1
         valid: OpCapability {AtomicFloat16VectorNV AtomicFloat16AddEXT}
            %w = OpVariable %Workgroup.v2f16 Workgroup; %u = OpUndef %v2f16
            %x = OpAtomicFAddEXT %v2f16 %w %u32_2 %u32_0 %u
         vector, of 2 or 4 16-bit floats: OpCapability {AtomicFloat16VectorNV AtomicFloat16AddEXT}
            %w = OpVariable %Workgroup.v2f16 Workgroup; %u = OpUndef %v2f16
            %x = OpAtomicLoad %v2f16 %w %u32_2 %u32_0
         valid: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_0 %u32_1 %u32_1
         must have the result's type: %x = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_0 %u32_1 %i32_1",
    );
}
