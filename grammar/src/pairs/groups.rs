//! Operations across a quad, a subgroup or a workgroup.

use spirv::{GroupOperation, Op as Spv, SpvAmdShaderBallotOp as Amd};
use spv2ir_ir::{Op, Scan};

pairs! {
    /// The opcode takes the subgroup's scope, and then the op's operands.
    SubgroupOps: Spv => Op {
        GroupNonUniformElect => SubgroupElect,
        GroupNonUniformAll => SubgroupAll,
        GroupNonUniformAny => SubgroupAny,
        GroupNonUniformAllEqual => SubgroupAllEqual,
        GroupNonUniformBroadcast => SubgroupBroadcast,
        GroupNonUniformBroadcastFirst => SubgroupFirst,
        GroupNonUniformBallot => SubgroupBallot,
        GroupNonUniformInverseBallot => InverseBallot,
        GroupNonUniformBallotBitExtract => BallotBit,
        GroupNonUniformBallotFindLSB => BallotLsb,
        GroupNonUniformBallotFindMSB => BallotMsb,
        GroupNonUniformShuffle => SubgroupShuffle,
        GroupNonUniformShuffleXor => SubgroupShuffleXor,
        GroupNonUniformShuffleUp => SubgroupShuffleUp,
        GroupNonUniformShuffleDown => SubgroupShuffleDown,
        GroupNonUniformQuadBroadcast => QuadBroadcast,
    }
    /// As [`SubgroupOps`], with the workgroup's scope.
    WorkgroupOps: Spv => Op {
        GroupAll => WorkgroupAll, GroupAny => WorkgroupAny, GroupBroadcast => WorkgroupBroadcast,
    }
    /// The opcode takes just the op's operands.
    UnscopedGroupOps: Spv => Op {
        GroupNonUniformQuadAllKHR => QuadAll,
        GroupNonUniformQuadAnyKHR => QuadAny,
        GroupNonUniformPartitionEXT => SubgroupPartition,
    }
    /// As [`UnscopedGroupOps`], in `SPV_KHR_shader_ballot`.
    OlderBallots: Spv => Op {
        SubgroupBallotKHR => SubgroupBallot,
        SubgroupFirstInvocationKHR => SubgroupFirst,
        SubgroupReadInvocationKHR => SubgroupBroadcast,
    }
    /// As [`UnscopedGroupOps`], in `SPV_KHR_subgroup_vote`.
    OlderVotes: Spv => Op {
        SubgroupAllKHR => SubgroupAll, SubgroupAnyKHR => SubgroupAny,
        SubgroupAllEqualKHR => SubgroupAllEqual,
    }
    /// As [`UnscopedGroupOps`], in `SPV_AMD_shader_ballot`.
    AmdGroupOps: Amd => Op {
        SwizzleInvocationsAMD => QuadSwizzle,
        SwizzleInvocationsMaskedAMD => MaskedSwizzle,
        WriteInvocationAMD => WriteInvocation,
    }
    /// Reductions of numbers that are written for a subgroup, and the op that combines.
    SubgroupReductions: Spv => Op {
        GroupNonUniformIAdd | GroupIAddNonUniformAMD => IAdd, GroupNonUniformIMul => IMul,
        GroupNonUniformFAdd | GroupFAddNonUniformAMD => FAdd, GroupNonUniformFMul => FMul,
        GroupNonUniformSMin | GroupSMinNonUniformAMD => SMin,
        GroupNonUniformUMin | GroupUMinNonUniformAMD => UMin,
        GroupNonUniformFMin | GroupFMinNonUniformAMD => NMin,
        GroupNonUniformSMax | GroupSMaxNonUniformAMD => SMax,
        GroupNonUniformUMax | GroupUMaxNonUniformAMD => UMax,
        GroupNonUniformFMax | GroupFMaxNonUniformAMD => NMax,
        GroupNonUniformBitwiseAnd => And, GroupNonUniformBitwiseOr => Or,
        GroupNonUniformBitwiseXor => Xor,
    }
    /// As [`SubgroupReductions`], for a workgroup.
    WorkgroupReductions: Spv => Op {
        GroupIAdd => IAdd, GroupIMulKHR => IMul, GroupFAdd => FAdd, GroupFMulKHR => FMul,
        GroupSMin => SMin, GroupUMin => UMin, GroupFMin => NMin,
        GroupSMax => SMax, GroupUMax => UMax, GroupFMax => NMax,
        GroupBitwiseAndKHR => And, GroupBitwiseOrKHR => Or, GroupBitwiseXorKHR => Xor,
    }
    /// As [`SubgroupReductions`], of bools.
    SubgroupBoolReductions: Spv => Op {
        GroupNonUniformLogicalAnd => And, GroupNonUniformLogicalOr => Or,
        GroupNonUniformLogicalXor => Xor,
    }
    /// As [`WorkgroupReductions`], of bools.
    WorkgroupBoolReductions: Spv => Op {
        GroupLogicalAndKHR => And, GroupLogicalOrKHR => Or, GroupLogicalXorKHR => Xor,
    }
    /// Scans of a whole group.
    Scans: GroupOperation => Scan { InclusiveScan => Inclusive, ExclusiveScan => Exclusive }
    /// Scans of each part of a partition.
    PartitionedScans: GroupOperation => Scan {
        PartitionedInclusiveScanEXT => Inclusive, PartitionedExclusiveScanEXT => Exclusive,
    }
}
