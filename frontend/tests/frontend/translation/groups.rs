//! Operations across quads, subgroups (the scope 3) and workgroups (the scope 2).

cases! {
    votes_and_ballots: "
        OpCapability GroupNonUniform{Vote Ballot}
        %c = OpFunctionParameter %bool
        %Elect = OpGroupNonUniformElect %bool %u32_3
        %* = OpGroupNonUniform{All Any AllEqual} %bool %u32_3 %c
        %ballot = OpGroupNonUniformBallot %v4u32 %u32_3 %c
        %mine = OpGroupNonUniformInverseBallot %bool %u32_3 %ballot
        %fifth = OpGroupNonUniformBallotBitExtract %bool %u32_3 %ballot %u32_5
        %* = OpGroupNonUniformBallot{FindLSB FindMSB} %u32 %u32_3 %ballot
        %* = OpGroupNonUniformBallotBitCount %u32 %u32_3 {Reduce InclusiveScan ExclusiveScan} %ballot"

    amd_reductions_need_only_groups: "
        OpCapability Groups
        %* = OpGroupIAdd %u32 %u32_3 {Reduce InclusiveScan} %u32_7
        %least = OpGroupFMinNonUniformAMD %f32 %u32_3 ExclusiveScan %f32_7"

    exchanges: "
        OpCapability GroupNonUniform{Ballot Shuffle ShuffleRelative Quad RotateKHR}
        OpCapability QuadControlKHR
        %x = OpFunctionParameter %v2f32
        %First = OpGroupNonUniformBroadcastFirst %v2f32 %u32_3 %x
        %* = OpGroupNonUniform{Broadcast Shuffle ShuffleXor ShuffleUp ShuffleDown QuadBroadcast
            QuadSwap RotateKHR} %v2f32 %u32_3 %x %u32_2
        %clustered = OpGroupNonUniformRotateKHR %v2f32 %u32_3 %x %u32_1 %u32_8
        %* = OpGroupNonUniform{QuadAll QuadAny}KHR %bool %true"

    reductions_and_scans: "
        OpCapability GroupNonUniform{Arithmetic Clustered PartitionedEXT}
        %* = OpGroupNonUniform{IAdd IMul SMin UMin SMax UMax BitwiseAnd BitwiseOr BitwiseXor} %u32 %u32_3 Reduce %u32_7
        %* = OpGroupNonUniform{FAdd FMul FMin FMax} %f32 %u32_3 InclusiveScan %f32_7
        %* = OpGroupNonUniform{LogicalAnd LogicalOr LogicalXor} %bool %u32_3 ExclusiveScan %true
        %clustered = OpGroupNonUniformIAdd %u32 %u32_3 ClusteredReduce %u32_7 %u32_4
        %alike = OpGroupNonUniformPartitionEXT %v4u32 %u32_7
        %* = OpGroupNonUniformIAdd %u32 %u32_3 Partitioned{Reduce InclusiveScan ExclusiveScan}EXT %u32_7 %alike"

    older_subgroup_extensions: "
        OpCapability {SubgroupBallotKHR SubgroupVoteKHR Groups GroupNonUniformBallot}
        %ballot = OpSubgroupBallotKHR %v4u32 %true
        %first = OpSubgroupFirstInvocationKHR %f32 %f32_7
        %second = OpSubgroupReadInvocationKHR %f32 %f32_7 %u32_1
        %* = OpSubgroup{All Any AllEqual}KHR %bool %true
        %* = OpGroup{IAdd UMin SMin UMax SMax}NonUniformAMD %u32 %u32_3 Reduce %u32_7
        %* = OpGroup{FAdd FMin FMax}NonUniformAMD %f32 %u32_3 ExclusiveScan %f32_7"

    kernel_groups: "
        OpCapability {Kernel Groups GroupUniformArithmeticKHR}
        %* = OpGroup{All Any} %bool %u32_2 %true
        %in_subgroup = OpGroupAny %bool %u32_3 %true
        %by_local_id = OpGroupBroadcast %f32 %u32_2 %f32_7 %v2u64_1_2
        %by_lane = OpGroupBroadcast %f32 %u32_3 %f32_7 %u32_1
        %* = OpGroup{IAdd UMin SMin UMax SMax IMulKHR BitwiseAndKHR BitwiseOrKHR BitwiseXorKHR} %u32 %u32_2 Reduce %u32_7
        %* = OpGroup{FAdd FMin FMax FMulKHR} %f32 %u32_3 InclusiveScan %f32_7
        %* = OpGroup{LogicalAnd LogicalOr LogicalXor}KHR %bool %u32_2 ExclusiveScan %true"

    intel_shuffles_and_blocks: "
        OpCapability {Kernel SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL}
        %{first second} = OpFunctionParameter %f32
        %n = OpFunctionParameter %u32
        %block = OpFunctionParameter %CrossWorkgroup.u16
        %* = OpSubgroup{Shuffle ShuffleXor}INTEL %f32 %first %n
        %* = OpSubgroupShuffle{Down Up}INTEL %f32 %first %second %n
        %read = OpSubgroupBlockReadINTEL %v2u16 %block
        OpSubgroupBlockWriteINTEL %block %read"
}
