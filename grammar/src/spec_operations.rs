//! The operations of specialization constants, which the grammar's files do not list.

/// Whether OpSpecConstantOp may hold this opcode, in a shader and in a kernel.
#[rustfmt::skip]
pub fn is_spec_operation(op: spirv::Op, is_kernel: bool) -> bool {
    use spirv::Op::*;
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
