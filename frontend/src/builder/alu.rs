//! Arithmetic, logic, comparisons and conversions.

use rspirv::grammar::OperandKind;
use spirv::Capability;

use super::prelude::*;

handlers! {
    Functions {
        SNegate => arithmetic::<1>(Op::INeg),
        FNegate => arithmetic::<1>(Op::FNeg),
        IAdd => arithmetic::<2>(Op::IAdd),
        ISub => arithmetic::<2>(Op::ISub),
        IMul => arithmetic::<2>(Op::IMul),
        UDiv => arithmetic::<2>(Op::UDiv),
        SDiv => arithmetic::<2>(Op::SDiv),
        UMod => arithmetic::<2>(Op::URem),
        SRem => arithmetic::<2>(Op::SRem),
        SMod => arithmetic::<2>(Op::SMod),
        FAdd => arithmetic::<2>(Op::FAdd),
        FSub => arithmetic::<2>(Op::FSub),
        FMul => arithmetic::<2>(Op::FMul),
        FDiv => arithmetic::<2>(Op::FDiv),
        FRem => arithmetic::<2>(Op::FRem),
        FMod => arithmetic::<2>(Op::FMod),
        FmaKHR => arithmetic::<3>(Op::Fma),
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

        ShiftLeftLogical => arithmetic::<2>(Op::Shl),
        ShiftRightLogical => arithmetic::<2>(Op::UShr),
        ShiftRightArithmetic => arithmetic::<2>(Op::SShr),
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
        BitFieldInsert => direct_alu(Op::BitfieldInsert),
        BitFieldSExtract => direct_alu(Op::SBitfieldExtract),
        BitFieldUExtract => direct_alu(Op::UBitfieldExtract),
        BitReverse => direct_alu(Op::BitReverse),
        BitCount => direct_alu(Op::BitCount),
        Any => reduce_bools(Op::Any),
        All => reduce_bools(Op::All),

        ULessThan => arithmetic::<2>(Op::ULt),
        ULessThanEqual => arithmetic::<2>(Op::ULe),
        SLessThan => arithmetic::<2>(Op::SLt),
        SLessThanEqual => arithmetic::<2>(Op::SLe),
        UGreaterThan => swapped(Op::ULt),
        UGreaterThanEqual => swapped(Op::ULe),
        SGreaterThan => swapped(Op::SLt),
        SGreaterThanEqual => swapped(Op::SLe),
        FOrdEqual => arithmetic::<2>(Op::FEq),
        FUnordEqual => arithmetic::<2>(Op::FEqU),
        FOrdNotEqual | LessOrGreater => arithmetic::<2>(Op::FNe),
        FUnordNotEqual => arithmetic::<2>(Op::FNeU),
        FOrdLessThan => arithmetic::<2>(Op::FLt),
        FUnordLessThan => arithmetic::<2>(Op::FLtU),
        FOrdLessThanEqual => arithmetic::<2>(Op::FLe),
        FUnordLessThanEqual => arithmetic::<2>(Op::FLeU),
        FOrdGreaterThan => swapped(Op::FLt),
        FUnordGreaterThan => swapped(Op::FLtU),
        FOrdGreaterThanEqual => swapped(Op::FLe),
        FUnordGreaterThanEqual => swapped(Op::FLeU),
        Ordered => direct_alu(Op::Ordered),
        Unordered => direct_alu(Op::Unordered),
        IsNan => direct_alu(Op::IsNan),
        IsInf => direct_alu(Op::IsInf),
        IsFinite => direct_alu(Op::IsFinite),
        IsNormal => direct_alu(Op::IsNormal),
        SignBitSet => direct_alu(Op::SignBit),

        ConvertFToU => arithmetic::<1>(Op::FToU),
        ConvertFToS => arithmetic::<1>(Op::FToS),
        ConvertUToF => arithmetic::<1>(Op::UToF),
        ConvertSToF => arithmetic::<1>(Op::SToF),
        UConvert => resize_conversion(Op::UConvert),
        SConvert => resize_conversion(Op::SConvert),
        FConvert => resize_conversion(Op::FConvert),
        SatConvertSToU => direct_alu(Op::SToUSat),
        SatConvertUToS => direct_alu(Op::UToSSat),
        QuantizeToF16 => direct_alu(Op::QuantizeF16),
        Bitcast => bitcast(),

        ArithmeticFenceEXT => direct_alu(Op::Fence),
        AssumeTrueKHR => direct(Op::Assume),
        ExpectKHR => direct(Op::Expect),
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

    #[inline(never)]
    fn arithmetic<const N: usize>(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        self.inlined_arithmetic::<N>(operands, op)
    }

    #[inline(always)]
    pub(super) fn inlined_arithmetic<const N: usize>(
        &mut self,
        operands: &mut Operands<'w>,
        op: Op,
    ) -> Result {
        let (values, ty) = (self.values::<N>(operands)?, self.result_type()?);
        match self.plain_alu(op, values, ty) {
            Some(value) => self.define_repr(Repr::One(value)),
            None => self.define_alu(op, &values),
        }
    }

    /// For an opcode that is one ALU op with the same operands in the same order.
    pub(super) fn direct_alu(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        match operands.len() {
            1 => self.arithmetic::<1>(operands, op),
            2 => self.arithmetic::<2>(operands, op),
            _ => self.remaining_values(operands).and_then(|values| self.define_alu(op, &values)),
        }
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
