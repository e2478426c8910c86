//! Arithmetic, logic, comparisons and conversions.

use rspirv::grammar::OperandKind;
use spirv::Capability;

use super::prelude::*;

handlers! {
    Functions {
        Dot => dot(),
        VectorTimesScalar => vector_times_scalar(),
        IAddCarry => two_results(Op::IAdd, Op::UAddCarry),
        ISubBorrow => two_results(Op::ISub, Op::USubBorrow),
        UMulExtended => two_results(Op::IMul, Op::UMulHigh),
        SMulExtended => two_results(Op::IMul, Op::SMulHigh),
        UDot => integer_dot::<2>(Op::UDot),
        SDot => integer_dot::<2>(Op::SDot),
        SUDot => integer_dot::<2>(Op::SUDot),
        UDotAccSat => integer_dot::<3>(Op::UDotAddSat),
        SDotAccSat => integer_dot::<3>(Op::SDotAddSat),
        SUDotAccSat => integer_dot::<3>(Op::SUDotAddSat),

        Not => bitwise::<1>(Op::Not, false),
        BitwiseAnd => bitwise::<2>(Op::And, false),
        BitwiseOr => bitwise::<2>(Op::Or, false),
        BitwiseXor => bitwise::<2>(Op::Xor, false),
        IEqual => bitwise::<2>(Op::IEq, false),
        INotEqual => bitwise::<2>(Op::INe, false),
        LogicalNot => bitwise::<1>(Op::Not, true),
        LogicalAnd => bitwise::<2>(Op::And, true),
        LogicalOr => bitwise::<2>(Op::Or, true),
        LogicalEqual => bitwise::<2>(Op::IEq, true),
        LogicalNotEqual => bitwise::<2>(Op::INe, true),
        Any => reduce_bools(Op::Any),
        All => reduce_bools(Op::All),

        UGreaterThan => swapped(Op::ULt),
        UGreaterThanEqual => swapped(Op::ULe),
        SGreaterThan => swapped(Op::SLt),
        SGreaterThanEqual => swapped(Op::SLe),
        FOrdGreaterThan => swapped(Op::FLt),
        FUnordGreaterThan => swapped(Op::FLtU),
        FOrdGreaterThanEqual => swapped(Op::FLe),
        FUnordGreaterThanEqual => swapped(Op::FLeU),

        UConvert => resize_conversion(Op::UConvert),
        SConvert => resize_conversion(Op::SConvert),
        FConvert => resize_conversion(Op::FConvert),
        Bitcast => bitcast(),

        AssumeTrueKHR => direct(Op::Assume),
        ExpectKHR => direct(Op::Expect),
    }
}

/// The opcodes that are one ALU op, with the same operands in the same order.
pub(super) mod direct {
    use crate::builder::prelude::*;

    macro_rules! direct {
        ($($($from:ident)|+ => $to:ident,)*) => {
            handlers! { Functions { $($($from)|+ => direct_alu(Op::$to),)* } }

            pub(in crate::builder) fn op_of(opcode: Spv) -> Option<Op> {
                match opcode {
                    $($(Spv::$from)|+ => Some(Op::$to),)*
                    _ => None,
                }
            }
        };
    }

    direct! {
        SNegate => INeg,
        FNegate => FNeg,
        IAdd => IAdd,
        ISub => ISub,
        IMul => IMul,
        UDiv => UDiv,
        SDiv => SDiv,
        UMod => URem,
        SRem => SRem,
        SMod => SMod,
        FAdd => FAdd,
        FSub => FSub,
        FMul => FMul,
        FDiv => FDiv,
        FRem => FRem,
        FMod => FMod,
        FmaKHR => Fma,
        ShiftLeftLogical => Shl,
        ShiftRightLogical => UShr,
        ShiftRightArithmetic => SShr,
        BitFieldInsert => BitfieldInsert,
        BitFieldSExtract => SBitfieldExtract,
        BitFieldUExtract => UBitfieldExtract,
        BitReverse => BitReverse,
        BitCount => BitCount,
        ULessThan => ULt,
        ULessThanEqual => ULe,
        SLessThan => SLt,
        SLessThanEqual => SLe,
        FOrdEqual => FEq,
        FUnordEqual => FEqU,
        FOrdNotEqual | LessOrGreater => FNe,
        FUnordNotEqual => FNeU,
        FOrdLessThan => FLt,
        FUnordLessThan => FLtU,
        FOrdLessThanEqual => FLe,
        FUnordLessThanEqual => FLeU,
        Ordered => Ordered,
        Unordered => Unordered,
        IsNan => IsNan,
        IsInf => IsInf,
        IsFinite => IsFinite,
        IsNormal => IsNormal,
        SignBitSet => SignBit,
        ConvertFToU => FToU,
        ConvertFToS => FToS,
        ConvertUToF => UToF,
        ConvertSToF => SToF,
        SatConvertSToU => SToUSat,
        SatConvertUToS => UToSSat,
        QuantizeToF16 => QuantizeF16,
        ArithmeticFenceEXT => Fence,
    }
}

impl<'w> Builder<'w> {
    /// Defines the result as one ALU op, which on cooperative matrices applies to each component.
    #[inline(never)]
    pub(super) fn define_alu(&mut self, op: Op, operands: &[Value]) -> Result {
        let ty = self.result_type()?;
        if !ty.is_numeric() && matches!(self.kind(self.outcome.ty), Kind::CooperativeMatrix(_)) {
            return self.define_matrix_map(op, operands);
        }
        let value = self.alu(op, operands, ty)?;
        self.define_repr(Repr::One(value))
    }

    /// For an opcode that is one ALU op with the same operands in the same order.
    pub(super) fn direct_alu(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let values = self.remaining_values(operands)?;
        self.define_alu(op, &values)
    }

    fn swapped(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let [a, b] = self.values(operands)?;
        self.define_alu(op, &[b, a])
    }

    /// The IR has one op for integers and bools, where SPIR-V has one for each.
    fn bitwise<const N: usize>(
        &mut self,
        operands: &mut Operands<'w>,
        op: Op,
        on_bools: bool,
    ) -> Result {
        let values = self.values::<N>(operands)?;
        ensure!(
            self.type_of(values[0]).is_bool() == on_bools,
            "the operands must be {}",
            if on_bools { "bools" } else { "integers" }
        );
        self.define_alu(op, &values)
    }

    fn reduce_bools(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let [vector] = self.values(operands)?;
        ensure!(self.can_be_vector(self.type_of(vector)), "the operand must be a vector");
        self.define_alu(op, &[vector])
    }

    fn dot(&mut self, operands: &mut Operands<'w>) -> Result {
        let [a, b] = self.values(operands)?;
        ensure!(self.can_be_vector(self.type_of(a)), "the operands must be vectors");
        self.define_alu(Op::Dot, &[a, b])
    }

    fn vector_times_scalar(&mut self, operands: &mut Operands<'w>) -> Result {
        let [vector, scalar] = self.values(operands)?;
        ensure!(
            self.can_be_vector(self.type_of(vector)) && self.type_of(scalar).is_scalar(),
            "the operands must be a vector and a scalar"
        );
        let factor = self.splat(scalar, self.type_of(vector).count())?;
        self.define_alu(Op::FMul, &[vector, factor])
    }

    fn two_results(&mut self, operands: &mut Operands<'w>, low: Op, high: Op) -> Result {
        let values = self.values::<2>(operands)?;
        let results = [self.compute(low, &values)?, self.compute(high, &values)?];
        self.define_pair(results)
    }

    /// Defines the result as a struct of two members.
    pub(super) fn define_pair(&mut self, members: [Value; 2]) -> Result {
        ensure!(
            matches!(self.kind(self.outcome.ty), Kind::Struct(list) if list.len == 2),
            "the result type must be a struct of two members"
        );
        self.define_leaves(&members)
    }

    fn integer_dot<const N: usize>(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let (values, format) = (self.values::<N>(operands)?, operands.optional());
        ensure!(
            format.is_some() == self.type_of(values[0]).is_scalar(),
            "scalar operands, and only those, need a packed vector format"
        );
        if let Some(format) = format {
            self.enumerant(OperandKind::PackedVectorFormat, format)?;
            self.require_any(&[Capability::DotProductInput4x8BitPacked], &"a packed operand")?;
        }
        self.define_alu(op, &values)
    }

    fn resize_conversion(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let [value] = self.values(operands)?;
        if self.type_of(value) == self.result_type()? {
            self.tolerate(error!(Invalid, "the result must have another width than the operand"))?;
        }
        self.define_alu(op, &[value])
    }

    fn bitcast(&mut self, operands: &mut Operands<'w>) -> Result {
        let ((value, object), to) = (self.typed_value(operands.id()?)?, self.result_type()?);
        let (from, address) = (self.type_of(value), self.module.environment().address_type());
        let result = match (self.kind(object.ty), self.kind(self.outcome.ty)) {
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                ensure!(source.class == target.class, "both pointers must have one storage class");
                self.outcome.access |= object.access();
                let to = to.in_space(from.space().unwrap_or(Space::Function));
                if from == to { value } else { self.produce(Op::Cast, &[value], &[], to)? }
            }
            (Kind::Pointer(_), _) => {
                self.check_has_address(from)?;
                ensure!(to.is_int(), "a pointer can become only a pointer or integers");
                let bits = self.produce(Op::PtrToInt, &[value], &[], address)?;
                self.reinterpret(bits, to)?
            }
            (_, Kind::Pointer(_)) => {
                self.check_has_address(to)?;
                ensure!(from.is_int(), "only a pointer or integers can become a pointer");
                let bits = self.reinterpret(value, address)?;
                self.produce(Op::IntToPtr, &[bits], &[], to)?
            }
            (_, Kind::CooperativeMatrix(_)) => {
                return self.define_matrix_map(Op::Bitcast, &[value]);
            }
            _ => self.reinterpret(value, to)?,
        };
        self.define_repr(Repr::One(result))
    }
}
