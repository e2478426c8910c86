//! Subgroup and workgroup operations.

use spirv::{Capability, GroupOperation, Op as Spv, SpvAmdShaderBallotOp};
use spv2ir_grammar::{pairs, sets};
use spv2ir_ir::{InstRef, Op, Roles, Scan, Scope, Type};

use super::Writer;

/// The opcode that takes a scope and then the same operands.
fn scoped_opcode(op: Op) -> Option<Spv> {
    match op {
        Op::BallotCount => Some(Spv::GroupNonUniformBallotBitCount),
        Op::QuadSwap => Some(Spv::GroupNonUniformQuadSwap),
        Op::SubgroupRotate => Some(Spv::GroupNonUniformRotateKHR),
        _ => pairs::SubgroupOps::to_spirv(op).or(pairs::WorkgroupOps::to_spirv(op)),
    }
}

/// The opcode that combines with an op, over a workgroup or a subgroup.
fn reduction_opcode(op: Op, of_bools: bool, is_wide: bool) -> Option<Spv> {
    let op = match op {
        Op::FMin => Op::NMin,
        Op::FMax => Op::NMax,
        _ => op,
    };
    match (is_wide, of_bools) {
        (false, false) => pairs::SubgroupReductions::to_spirv(op),
        (false, true) => pairs::SubgroupBoolReductions::to_spirv(op),
        (true, false) => pairs::WorkgroupReductions::to_spirv(op),
        (true, true) => pairs::WorkgroupBoolReductions::to_spirv(op),
    }
}

fn group_operation(inst: InstRef<'_>) -> (GroupOperation, Capability) {
    use {Capability::*, GroupOperation::*};
    if inst.operand(Roles::PARTITION).is_some() {
        let scan = inst.scan().and_then(pairs::PartitionedScans::to_spirv);
        return (scan.unwrap_or(PartitionedReduceEXT), GroupNonUniformPartitionedEXT);
    }
    match inst.scan().and_then(pairs::Scans::to_spirv) {
        None if inst.cluster().is_some() => (ClusteredReduce, GroupNonUniformClustered),
        scan => (scan.unwrap_or(Reduce), GroupNonUniformArithmetic),
    }
}

impl Writer<'_> {
    pub(super) fn group(&mut self, inst: InstRef<'_>) {
        let op = inst.op();
        if let Some(opcode) = pairs::UnscopedGroupOps::to_spirv(op) {
            self.plain(inst, opcode);
        } else if let Some(amd) = pairs::AmdGroupOps::to_spirv(op) {
            self.plain_extended(inst, sets::AMD_BALLOT, amd as u32);
        } else if let Some(older) = self.older_opcode(inst) {
            self.plain(inst, older);
        } else if op == Op::BallotCount
            && self.has_only_amd(Capability::GroupNonUniformBallot)
            && inst.scan() == Some(Scan::Exclusive)
        {
            self.count_lower_bits(inst);
        } else if op == Op::SubgroupReduce && inst.scan().is_some() && inst.cluster().is_some() {
            self.refuse("a scan within clusters");
        } else {
            self.scoped(inst);
        }
    }

    /// The opcode of SPV_KHR_shader_ballot or SPV_KHR_subgroup_vote, where the input relied on it.
    fn older_opcode(&self, inst: InstRef<'_>) -> Option<Spv> {
        use Capability::*;
        let (op, needs) = (inst.op(), &self.needs);
        let takes_any_index = self.has_varying_index(inst) && needs.is_before(5);
        let ballots = needs.keeps_to(SubgroupBallotKHR, GroupNonUniformBallot)
            || takes_any_index && needs.is_granted(SubgroupBallotKHR);
        let votes = needs.keeps_to(SubgroupVoteKHR, GroupNonUniformVote);
        let ballot = pairs::OlderBallots::to_spirv(op).filter(|_| ballots);
        ballot.or(pairs::OlderVotes::to_spirv(op).filter(|_| votes))
    }

    /// The opcode of `Groups` for an op on a subgroup, where the input relied on it.
    fn groups_opcode(&self, inst: InstRef<'_>) -> Option<Spv> {
        use Capability::*;
        let (opcode, successor) = match inst.op() {
            Op::SubgroupAll => (Spv::GroupAll, GroupNonUniformVote),
            Op::SubgroupAny => (Spv::GroupAny, GroupNonUniformVote),
            Op::SubgroupBroadcast => (Spv::GroupBroadcast, GroupNonUniformBallot),
            Op::SubgroupReduce if group_operation(inst).1 == GroupNonUniformArithmetic => {
                let (alu, of_bools) = (inst.alu()?, self.result_type_of(inst).is_bool());
                let is_amd = self.has_only_amd(GroupNonUniformArithmetic);
                let amd = pairs::other_name(pairs::SubgroupReductions::ALL, alu).filter(|_| is_amd);
                (amd.or(reduction_opcode(alu, of_bools, true))?, GroupNonUniformArithmetic)
            }
            _ => return None,
        };
        self.needs.keeps_to(Groups, successor).then_some(opcode)
    }

    fn has_only_amd(&self, successor: Capability) -> bool {
        self.needs.is_extension_granted(sets::AMD_BALLOT) && self.needs.lacks(successor)
    }

    fn has_varying_index(&self, inst: InstRef<'_>) -> bool {
        matches!(inst.op(), Op::SubgroupBroadcast | Op::QuadBroadcast)
            && !self.is_number(inst.operands()[1])
    }

    /// AMD's subgroups have at most 64 invocations.
    fn count_lower_bits(&mut self, inst: InstRef<'_>) {
        let ballot = self.get(inst.operands()[0]);
        let mask = if self.needs.lacks(Capability::Int64) {
            self.value(Spv::CompositeExtract, Type::I32, &[ballot, 0])
        } else {
            let words =
                self.value(Spv::VectorShuffle, Type::I32.with_count(2), &[ballot, ballot, 0, 1]);
            self.value(Spv::Bitcast, Type::I64, &[words])
        };
        let ty = self.bare(Type::I32);
        let id =
            self.extended(sets::AMD_BALLOT, SpvAmdShaderBallotOp::MbcntAMD as u32, ty, &[mask]);
        self.define(inst.result(), id);
    }

    fn scoped(&mut self, inst: InstRef<'_>) {
        use Op::{WorkgroupAll, WorkgroupAny, WorkgroupBroadcast, WorkgroupReduce};
        let is_wide =
            matches!(inst.op(), WorkgroupAll | WorkgroupAny | WorkgroupBroadcast | WorkgroupReduce);
        let of_bools = self.result_type_of(inst).is_bool();
        let reduction = inst.alu().and_then(|alu| reduction_opcode(alu, of_bools, is_wide));
        let older = self.groups_opcode(inst);
        let Some(op) = older.or(reduction).or(scoped_opcode(inst.op())) else {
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
        if (inst.op() == Op::SubgroupReduce || is_later) && older.is_none() {
            self.needs.capability(capability);
        }
        operands.extend(self.get_all(inst.operands()));
        operands.extend(inst.cluster().or(inst.index()).map(|number| self.uint(number)));
        if self.has_varying_index(inst) && older.is_none() {
            self.needs.version(5, "a broadcast from an invocation that is not a constant");
        }
        self.with_operands(inst, op, &operands);
    }
}
