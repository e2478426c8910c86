//! Subgroup and workgroup operations.

use spirv::{Capability, GroupOperation, Op as Spv, SpvAmdShaderBallotOp as Amd};
use spv2ir_ir::{InstRef, Op, Roles, Scan, Scope};

use super::Writer;
use super::alu::table;

const AMD_BALLOT: &str = "SPV_AMD_shader_ballot";

/// The opcode that takes a scope and then the same operands.
fn scoped_opcode(op: Op) -> Option<Spv> {
    table! { op, Spv:
        SubgroupElect => GroupNonUniformElect, SubgroupAllEqual => GroupNonUniformAllEqual,
        SubgroupAll => GroupNonUniformAll, SubgroupAny => GroupNonUniformAny,
        SubgroupFirst => GroupNonUniformBroadcastFirst, SubgroupBroadcast => GroupNonUniformBroadcast,
        SubgroupBallot => GroupNonUniformBallot, InverseBallot => GroupNonUniformInverseBallot,
        BallotBit => GroupNonUniformBallotBitExtract, BallotCount => GroupNonUniformBallotBitCount,
        BallotLsb => GroupNonUniformBallotFindLSB, BallotMsb => GroupNonUniformBallotFindMSB,
        SubgroupShuffle => GroupNonUniformShuffle, SubgroupShuffleXor => GroupNonUniformShuffleXor,
        SubgroupShuffleUp => GroupNonUniformShuffleUp, SubgroupShuffleDown => GroupNonUniformShuffleDown,
        SubgroupRotate => GroupNonUniformRotateKHR,
        QuadBroadcast => GroupNonUniformQuadBroadcast, QuadSwap => GroupNonUniformQuadSwap,
        WorkgroupAll => GroupAll, WorkgroupAny => GroupAny, WorkgroupBroadcast => GroupBroadcast,
    }
}

/// The opcodes that combine with an op over a subgroup and over a workgroup.
fn reductions(op: Op, of_bools: bool) -> [Spv; 2] {
    use Spv::*;
    match op {
        Op::And if of_bools => [GroupNonUniformLogicalAnd, GroupLogicalAndKHR],
        Op::Or if of_bools => [GroupNonUniformLogicalOr, GroupLogicalOrKHR],
        Op::Xor if of_bools => [GroupNonUniformLogicalXor, GroupLogicalXorKHR],
        Op::And => [GroupNonUniformBitwiseAnd, GroupBitwiseAndKHR],
        Op::Or => [GroupNonUniformBitwiseOr, GroupBitwiseOrKHR],
        Op::Xor => [GroupNonUniformBitwiseXor, GroupBitwiseXorKHR],
        Op::IMul => [GroupNonUniformIMul, GroupIMulKHR],
        Op::UMin => [GroupNonUniformUMin, GroupUMin],
        Op::UMax => [GroupNonUniformUMax, GroupUMax],
        Op::SMin => [GroupNonUniformSMin, GroupSMin],
        Op::SMax => [GroupNonUniformSMax, GroupSMax],
        Op::FAdd => [GroupNonUniformFAdd, GroupFAdd],
        Op::FMul => [GroupNonUniformFMul, GroupFMulKHR],
        Op::FMin | Op::NMin => [GroupNonUniformFMin, GroupFMin],
        Op::FMax | Op::NMax => [GroupNonUniformFMax, GroupFMax],
        _ => [GroupNonUniformIAdd, GroupIAdd],
    }
}

fn group_operation(inst: InstRef<'_>) -> (GroupOperation, Capability) {
    use {Capability::*, GroupOperation::*};
    match (inst.scan(), inst.operand(Roles::PARTITION).is_some()) {
        (None, true) => (PartitionedReduceEXT, GroupNonUniformPartitionedEXT),
        (Some(Scan::Inclusive), true) => {
            (PartitionedInclusiveScanEXT, GroupNonUniformPartitionedEXT)
        }
        (Some(_), true) => (PartitionedExclusiveScanEXT, GroupNonUniformPartitionedEXT),
        (None, false) if inst.cluster().is_some() => (ClusteredReduce, GroupNonUniformClustered),
        (None, false) => (Reduce, GroupNonUniformArithmetic),
        (Some(Scan::Inclusive), false) => (InclusiveScan, GroupNonUniformArithmetic),
        (Some(_), false) => (ExclusiveScan, GroupNonUniformArithmetic),
    }
}

impl Writer<'_> {
    pub(super) fn group(&mut self, inst: InstRef<'_>) {
        match inst.op() {
            Op::SubgroupPartition => self.plain(inst, Spv::GroupNonUniformPartitionEXT),
            Op::QuadAll => self.plain(inst, Spv::GroupNonUniformQuadAllKHR),
            Op::QuadAny => self.plain(inst, Spv::GroupNonUniformQuadAnyKHR),
            Op::QuadSwizzle => {
                self.plain_extended(inst, AMD_BALLOT, Amd::SwizzleInvocationsAMD as u32)
            }
            Op::MaskedSwizzle => {
                self.plain_extended(inst, AMD_BALLOT, Amd::SwizzleInvocationsMaskedAMD as u32);
            }
            Op::WriteInvocation => {
                self.plain_extended(inst, AMD_BALLOT, Amd::WriteInvocationAMD as u32)
            }
            Op::SubgroupReduce if inst.scan().is_some() && inst.cluster().is_some() => {
                self.refuse("a scan within clusters");
            }
            _ => self.scoped(inst),
        }
    }

    fn scoped(&mut self, inst: InstRef<'_>) {
        use Op::{WorkgroupAll, WorkgroupAny, WorkgroupBroadcast, WorkgroupReduce};
        let is_wide =
            matches!(inst.op(), WorkgroupAll | WorkgroupAny | WorkgroupBroadcast | WorkgroupReduce);
        let of_bools = self.result_type_of(inst).is_bool();
        let reduction = inst.alu().map(|alu| reductions(alu, of_bools)[usize::from(is_wide)]);
        let Some(op) = reduction.or(scoped_opcode(inst.op())) else {
            return self.unsupported(inst);
        };

        let mut operands =
            vec![self.scope(if is_wide { Scope::Workgroup } else { Scope::Subgroup })];
        let (operation, capability) = group_operation(inst);
        if reduction.is_some() || inst.op() == Op::BallotCount {
            operands.push(operation as u32);
        }
        // `Groups` allows the group operation only in the opcodes that it brings itself.
        let is_later = matches!(inst.alu(), Some(Op::And | Op::Or | Op::Xor | Op::IMul | Op::FMul));
        if inst.op() == Op::SubgroupReduce || is_later {
            self.needs.capability(capability);
        }
        operands.extend(self.get_all(inst.operands()));
        operands.extend(inst.cluster().or(inst.index()).map(|number| self.uint(number)));
        if let (Op::SubgroupBroadcast | Op::QuadBroadcast, &[_, id]) = (inst.op(), inst.operands())
            && self.module.as_bits(self.values.resolve(id)).is_none()
        {
            self.needs.version(5);
        }
        self.with_operands(inst, op, &operands);
    }
}
