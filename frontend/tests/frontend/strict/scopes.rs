use super::{COMPUTE, FRAGMENT, VULKAN, check};

const MODEL: &str =
    "OpCapability {VulkanMemoryModel VulkanMemoryModelDeviceScope}; OpMemoryModel Logical Vulkan";

#[test]
fn a_scope_suits_its_instruction() {
    check(
        VULKAN,
        COMPUTE,
        "valid: OpControlBarrier %u32_2 %u32_2 %u32_264
         VUID-StandaloneSpirv-None-04636: OpControlBarrier %u32_1 %u32_2 %u32_0
         VUID-StandaloneSpirv-None-04638: OpControlBarrier %u32_2 %u32_0 %u32_0
         VUID-StandaloneSpirv-None-04641: OpControlBarrier %u32_2 %u32_4 %u32_264
         VUID-StandaloneSpirv-None-04642: OpCapability GroupNonUniform; %r = OpGroupNonUniformElect %bool %u32_2
         VUID-StandaloneSpirv-OpReadClockKHR-04652: OpCapability ShaderClockKHR; %r = OpReadClockKHR %u64 %u32_2
         VUID-StandaloneSpirv-OpControlBarrierArriveEXT-13553: OpCapability SplitBarrierINTEL
            OpControlBarrierArriveINTEL %u32_4 %u32_2 %u32_0
         VUID-StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685: OpCapability GroupNonUniform{Ballot Clustered}
            %r = OpGroupNonUniformBallotBitCount %u32 %u32_3 ClusteredReduce %v4u32_0_0_0_0
         VUID-StandaloneSpirv-None-04686: %v = OpVariable %Private.u32 Private; %r = OpAtomicLoad %u32 %v %u32_2 %u32_0",
    );
    check(
        VULKAN,
        &format!("{COMPUTE}; {MODEL}"),
        "VUID-StandaloneSpirv-Scope-12243: OpCapability CooperativeMatrixKHR
            %m = OpTypeCooperativeMatrixKHR %f32 %u32_1 %u32_8 %u32_8 %u32_0
         VUID-StandaloneSpirv-None-04638: %v = OpVariable %Workgroup.u32 Workgroup
            %r = OpLoad %u32 %v MakePointerVisible|NonPrivatePointer %u32_0",
    );
    check(
        "--target-env vulkan1.0",
        COMPUTE,
        "VUID-StandaloneSpirv-SubgroupVoteKHR-07951: #Version: 1.0; OpMemoryBarrier %u32_3 %u32_264
         valid: #Version: 1.0; OpCapability SubgroupVoteKHR; OpMemoryBarrier %u32_3 %u32_264",
    );
}

#[test]
fn a_scope_suits_its_stage() {
    check(
        VULKAN,
        FRAGMENT,
        "valid: OpControlBarrier %u32_3 %u32_1 %u32_0
         VUID-StandaloneSpirv-OpControlBarrier-04682: OpControlBarrier %u32_2 %u32_1 %u32_0
         VUID-StandaloneSpirv-None-07321: OpMemoryBarrier %u32_2 %u32_72
         VUID-StandaloneSpirv-None-04640: OpCapability RayTracingKHR; OpMemoryBarrier %u32_6 %u32_72
         VUID-StandaloneSpirv-None-04637: OpCapability SplitBarrierINTEL; OpControlBarrierWaitINTEL %u32_2 %u32_1 %u32_0
         VUID-StandaloneSpirv-SplitBarrierEXT-13552: OpCapability SplitBarrierINTEL; OpControlBarrierWaitINTEL %u32_3 %u32_1 %u32_0",
    );
    check(
        VULKAN,
        r#"OpCapability Tessellation; OpEntryPoint TessellationControl %main "main"
           OpExecutionMode %main OutputVertices 3; OpMemoryBarrier %u32_2 %u32_72"#,
        &format!("VUID-StandaloneSpirv-ExecutionModel-07320: OpNop\nvalid: {MODEL}"),
    );
}

#[test]
fn memory_semantics_suit_their_instruction() {
    check(
        VULKAN,
        &format!("{COMPUTE}; {MODEL}; OpCapability SplitBarrierINTEL; %v = OpVariable %Workgroup.u32 Workgroup"),
        "VUID-StandaloneSpirv-MemorySemantics-10865: OpMemoryBarrier %u32_2 %u32_0x106
         VUID-StandaloneSpirv-MemorySemantics-10866: OpMemoryBarrier %u32_2 %u32_0x110
         VUID-StandaloneSpirv-MemorySemantics-10867: OpAtomicStore %v %u32_2 %u32_0x102 %u32_0
         VUID-StandaloneSpirv-MemorySemantics-10868: %r = OpAtomicLoad %u32 %v %u32_2 %u32_0x104
         VUID-StandaloneSpirv-MemorySemantics-10869: OpMemoryBarrier %u32_2 %u32_0
         VUID-StandaloneSpirv-MemorySemantics-10870: OpMemoryBarrier %u32_2 %u32_0x8
         VUID-StandaloneSpirv-MemorySemantics-10871: OpControlBarrier %u32_2 %u32_2 %u32_0x100
         VUID-StandaloneSpirv-MemorySemantics-10872: OpMemoryBarrier %u32_2 %u32_0x2102
         VUID-StandaloneSpirv-MemorySemantics-10873: OpMemoryBarrier %u32_2 %u32_0x4104
         VUID-StandaloneSpirv-MemorySemantics-13551: OpMemoryBarrier %u32_2 %u32_0x8108
         VUID-StandaloneSpirv-MemorySemantics-13556: OpControlBarrierArriveINTEL %u32_2 %u32_2 %u32_0x102
         VUID-StandaloneSpirv-MemorySemantics-13557: OpControlBarrierWaitINTEL %u32_2 %u32_2 %u32_0x104
         valid: %r = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0x108 %u32_0x102 %u32_0 %u32_0
         VUID-StandaloneSpirv-UnequalMemorySemantics-10875: %r = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0x108 %u32_0x108 %u32_0 %u32_0
         VUID-StandaloneSpirv-UnequalMemorySemantics-10876: %r = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0 %u32_0x102 %u32_0 %u32_0
         VUID-StandaloneSpirv-UnequalMemorySemantics-10877: %r = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0x102 %u32_0x42 %u32_0 %u32_0
         VUID-StandaloneSpirv-UnequalMemorySemantics-10878: %r = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0x102 %u32_0x4102 %u32_0 %u32_0
         VUID-StandaloneSpirv-UnequalMemorySemantics-10879: %r = OpAtomicCompareExchange %u32 %v %u32_2 %u32_0x8000 %u32_0 %u32_0 %u32_0",
    );
}

#[test]
fn an_invocation_a_cluster_and_a_ballot_are_unsigned() {
    check(
        "",
        "OpCapability GroupNonUniform{Ballot Shuffle Clustered}; %open = OpCopyObject %u32 %u32_1",
        "valid: %r = OpGroupNonUniformBroadcast %f32 %u32_3 %f32_0 %open
         before SPIR-V 1.5: #Version: 1.4; %r = OpGroupNonUniformBroadcast %f32 %u32_3 %f32_0 %open
         must be an unsigned integer: %r = OpGroupNonUniformShuffle %f32 %u32_3 %f32_0 %i32_0
         cluster size must be an unsigned: %r = OpGroupNonUniformIAdd %u32 %u32_3 ClusteredReduce %open %i32_2
         cluster size must be a constant: %r = OpGroupNonUniformIAdd %u32 %u32_3 ClusteredReduce %open %open
         the result's type: %r = OpGroupNonUniformIAdd %i32 %u32_3 ClusteredReduce %open %u32_2
         the result's type: %r = OpGroupNonUniformShuffle %i32 %u32_3 %open %open
         result must be unsigned: %r = OpGroupNonUniformBallot %v4i32 %u32_3 %true
         ballot must be unsigned: %r = OpGroupNonUniformInverseBallot %bool %u32_3 %v4i32_0_0_0_0",
    );
}

#[test]
fn a_value_that_is_only_known_is_not_a_constant() {
    check(
        "",
        "%open = OpCopyObject %u32 %u32_0",
        "must be a constant: OpCapability GroupNonUniformQuad; %r = OpGroupNonUniformQuadSwap %f32 %u32_3 %f32_0 %open
         must be a constant: OpCapability GeometryStreams; OpEmitStreamVertex %open
         integer constant: OpCapability RayQueryKHR; %t = OpTypeRayQueryKHR; %q = OpVariable %Private.t Private
            %r = OpRayQueryGetIntersectionTKHR %f32 %q %open",
    );
}
