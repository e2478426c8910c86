//! AMD's four extended sets.

use spirv::{
    SpvAmdGcnShaderOp as Gcn, SpvAmdShaderBallotOp as Ballot,
    SpvAmdShaderExplicitVertexParameterOp as VertexParameter,
    SpvAmdShaderTrinaryMinmaxOp as Trinary,
};
use spv2ir_ir::{Scan, Scope};

use super::{Set, fail_with_instruction};
use crate::builder::prelude::*;

impl<'w> Builder<'w> {
    pub(super) fn amd_gcn(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        if number == Gcn::TimeAMD as u32 {
            self.remember(spv2ir_grammar::sets::AMD_CLOCK);
            return self.define_op(Op::Clock, &[], &[Attr::Scope(Scope::Subgroup)]);
        }
        let op = Gcn::from_u32(number).and_then(pairs::GcnAlu::to_ir);
        self.direct_alu(operands, op.ok_or_else(|| fail_with_instruction(Set::AmdGcn, number))?)
    }

    pub(super) fn amd_ballot(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        if number == Ballot::MbcntAMD as u32 {
            return self.count_lower_bits(operands);
        }
        let op = Ballot::from_u32(number).and_then(pairs::AmdGroupOps::to_ir);
        self.direct(operands, op.ok_or_else(|| fail_with_instruction(Set::AmdBallot, number))?)
    }

    fn count_lower_bits(&mut self, operands: &mut Operands<'w>) -> Result {
        let ([mask], mut words) = (self.values(operands)?, Values::new());
        let mask = self.resize(mask, Type::I64)?;
        let halves = self.reinterpret(mask, Type::I32.with_count(2))?;
        self.push_components(halves, &mut words)?;
        words.resize(4, self.int32(0));
        let ballot = self.gather(&words, Type::I32.with_count(4))?;
        self.define_op(Op::BallotCount, &[ballot], &[Attr::Scan(Scan::Exclusive)])
    }

    pub(super) fn amd_vertex_parameter(
        &mut self,
        number: u32,
        operands: &mut Operands<'w>,
    ) -> Result {
        match VertexParameter::from_u32(number)
            .ok_or_else(|| fail_with_instruction(Set::AmdVertexParameter, number))?
        {
            VertexParameter::InterpolateAtVertexAMD => {
                self.direct(operands, Op::InterpolateAtVertex)
            }
        }
    }

    pub(super) fn amd_trinary(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        let (op, opposite) = match Trinary::from_u32(number)
            .ok_or_else(|| fail_with_instruction(Set::AmdTrinary, number))?
        {
            Trinary::FMin3AMD => (Op::FMin, None),
            Trinary::UMin3AMD => (Op::UMin, None),
            Trinary::SMin3AMD => (Op::SMin, None),
            Trinary::FMax3AMD => (Op::FMax, None),
            Trinary::UMax3AMD => (Op::UMax, None),
            Trinary::SMax3AMD => (Op::SMax, None),
            Trinary::FMid3AMD => (Op::FMax, Some(Op::FMin)),
            Trinary::UMid3AMD => (Op::UMax, Some(Op::UMin)),
            Trinary::SMid3AMD => (Op::SMax, Some(Op::SMin)),
        };
        let [a, b, c] = self.values(operands)?;
        let outer = self.compute(op, &[a, b])?;
        let Some(min) = opposite else { return self.define_alu(op, &[outer, c]) };
        // The median is the greater of the lesser of a and b, and what is left of c below the other.
        let candidates = [self.compute(min, &[a, b])?, self.compute(min, &[outer, c])?];
        self.define_alu(op, &candidates)
    }
}
