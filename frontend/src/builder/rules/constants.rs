//! The literals of constants, and the operations of specialization constants.

use spv2ir_grammar::is_spec_operation;

use crate::builder::prelude::*;
use crate::builder::state::fail::{named, opcode_name};

impl Builder<'_> {
    /// A literal that is narrower than a word fills the rest of it with its sign.
    #[inline(always)]
    pub fn check_high_bits(&mut self, literal: u64, scalar: Scalar, is_negative: bool) -> Result {
        let unused = !scalar.mask() as u32;
        let extends = literal as u32 & unused == if is_negative { unused } else { 0 };
        should!(self, extends, "the unused high bits of the literal do not extend its value")
    }

    pub fn check_spec_operation(&mut self, number: u32) -> Result<Spv> {
        let Some(op) = Spv::from_u32(number).filter(|&op| is_spec_operation(op, true)) else {
            let name = named(number.try_into().ok().and_then(opcode_name), number);
            invalid!("the operation cannot be {name}");
        };
        let is_allowed = is_spec_operation(op, self.is_kernel());
        should!(self, is_allowed, "only a kernel's operation can be Op{op:?} ({number})")?;
        Ok(op)
    }
}
