//! Subgroup and workgroup operations.

use spirv::{Capability, GroupOperation, Op as Spv};
use spv2ir_grammar::{pairs, sets};
use spv2ir_ir::{InstRef, Op, Roles, Scope};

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
        } else if op == Op::SubgroupReduce && inst.scan().is_some() && inst.cluster().is_some() {
            self.refuse("a scan within clusters");
        } else {
            self.scoped(inst);
        }
    }

    fn scoped(&mut self, inst: InstRef<'_>) {
        use Op::{WorkgroupAll, WorkgroupAny, WorkgroupBroadcast, WorkgroupReduce};
        let is_wide =
            matches!(inst.op(), WorkgroupAll | WorkgroupAny | WorkgroupBroadcast | WorkgroupReduce);
        let of_bools = self.result_type_of(inst).is_bool();
        let reduction = inst.alu().and_then(|alu| reduction_opcode(alu, of_bools, is_wide));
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
            && !self.is_number(id)
        {
            self.needs.version(5);
        }
        self.with_operands(inst, op, &operands);
    }
}
