//! The literals of constants, and the operations of specialization constants.

use crate::builder::prelude::*;
use crate::builder::state::fail::{named, opcode_name};

/// Whether OpSpecConstantOp may hold this opcode, in a shader and in a kernel.
#[rustfmt::skip]
fn is_foldable(op: Spv, is_kernel: bool) -> bool {
    use Spv::*;
    match op {
        SConvert | UConvert | FConvert | SNegate | Not | IAdd | ISub | IMul | UDiv | SDiv | UMod
        | SRem | SMod | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical | BitwiseOr
        | BitwiseXor | BitwiseAnd | VectorShuffle | CompositeExtract | CompositeInsert | LogicalOr
        | LogicalAnd | LogicalNot | LogicalEqual | LogicalNotEqual | Select | IEqual | INotEqual
        | ULessThan | SLessThan | UGreaterThan | SGreaterThan | ULessThanEqual | SLessThanEqual
        | UGreaterThanEqual | SGreaterThanEqual | QuantizeToF16 | CooperativeMatrixLengthKHR => true,
        ConvertFToS | ConvertSToF | ConvertFToU | ConvertUToF | ConvertPtrToU | ConvertUToPtr
        | GenericCastToPtr | PtrCastToGeneric | Bitcast | FNegate | FAdd | FSub | FMul | FDiv | FRem
        | FMod | AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain
        | UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR => is_kernel,
        _ => false,
    }
}

impl Builder<'_> {
    /// A literal that is narrower than a word fills the rest of it with its sign.
    #[inline(always)]
    pub fn check_high_bits(&mut self, literal: u64, scalar: Scalar, is_negative: bool) -> Result {
        let unused = !scalar.mask() as u32;
        let extends = literal as u32 & unused == if is_negative { unused } else { 0 };
        should!(self, extends, "the unused high bits of the literal do not extend its value")
    }

    pub fn check_spec_operation(&mut self, number: u32) -> Result<Spv> {
        let Some(op) = Spv::from_u32(number).filter(|&op| is_foldable(op, true)) else {
            let name = named(number.try_into().ok().and_then(opcode_name), number);
            invalid!("the operation cannot be {name}");
        };
        let is_allowed = is_foldable(op, self.is_kernel());
        should!(self, is_allowed, "only a kernel's operation can be Op{op:?} ({number})")?;
        Ok(op)
    }
}
