//! The signedness of the operands of group operations, and which of them are constants.

use super::survey::prelude::*;
use crate::grammar::{OpcodeInfo, OperandKind};

pub fn check(s: &Survey<'_>) {
    invocations(s);
    reductions(s);
    signs(s);
}

fn invocations(s: &Survey<'_>) {
    use Spv::*;
    let naming_an_invocation = &[
        GroupNonUniformBroadcast,
        GroupNonUniformQuadBroadcast,
        GroupNonUniformBallotBitExtract,
        GroupNonUniformShuffle,
        GroupNonUniformShuffleXor,
        GroupNonUniformShuffleUp,
        GroupNonUniformShuffleDown,
        GroupNonUniformQuadSwap,
        GroupNonUniformRotateKHR,
    ];
    for inst in s.each(naming_an_invocation) {
        let keeps_type =
            inst.op == GroupNonUniformBallotBitExtract || s.def(inst.arg(1)).ty == inst.ty;
        require!(s, inst, keeps_type, "the value must have the result's type");
        let invocation = s.def(inst.arg(2));
        require!(
            s,
            inst,
            is_unsigned(s.def(invocation.ty)),
            "%{} must be an unsigned integer",
            invocation.id
        );
        if matches!(inst.op, GroupNonUniformBroadcast | GroupNonUniformQuadBroadcast) {
            let is_known = invocation.is_constant() || s.version >= Version::new(1, 5);
            require!(s, inst, is_known, "before SPIR-V 1.5 the invocation must be a constant");
        }
    }
}

fn reductions(s: &Survey<'_>) {
    use Spv::*;
    let is_reduction =
        |info: &OpcodeInfo| info.operands.iter().any(|it| it.kind == OperandKind::GroupOperation);
    for inst in s.each_where(is_reduction).filter(|it| it.op != GroupNonUniformBallotBitCount) {
        require!(
            s,
            inst,
            s.def(inst.arg(2)).ty == inst.ty,
            "the value must have the result's type"
        );
    }
    for inst in s.each_where(|info| info.name.starts_with("GroupNonUniform")) {
        let is_clustered = inst.op == GroupNonUniformRotateKHR
            || inst.arg(1) == spirv::GroupOperation::ClusteredReduce as u32;
        if let (true, Some(&size)) = (is_clustered, inst.args.get(3)) {
            require!(s, inst, s.def(size).is_constant(), "the cluster size must be a constant");
            require!(
                s,
                inst,
                is_unsigned(s.type_of(size)),
                "the cluster size must be an unsigned integer"
            );
        }
    }
}

fn signs(s: &Survey<'_>) {
    use Spv::*;
    for inst in s.each(&[
        GroupNonUniformUMin,
        GroupNonUniformUMax,
        GroupNonUniformBallot,
        GroupNonUniformBallotBitCount,
        GroupNonUniformBallotFindLSB,
        GroupNonUniformBallotFindMSB,
    ]) {
        require!(s, inst, is_unsigned(s.scalar_of(inst.ty)), "the result must be unsigned");
    }
    for (op, place) in [
        (GroupNonUniformInverseBallot, 1),
        (GroupNonUniformBallotBitExtract, 1),
        (GroupNonUniformBallotBitCount, 2),
        (GroupNonUniformBallotFindLSB, 1),
        (GroupNonUniformBallotFindMSB, 1),
    ] {
        for inst in s.each_numbered(op as u16) {
            require!(
                s,
                inst,
                is_unsigned(s.scalar_of(s.def(inst.arg(place)).ty)),
                "the ballot must be unsigned"
            );
        }
    }
}

fn is_unsigned(ty: &Inst<'_>) -> bool {
    ty.op == Spv::TypeInt && ty.arg(1) == 0
}
