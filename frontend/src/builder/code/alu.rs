//! Arithmetic, logic, comparisons and conversions.

use rspirv::grammar::OperandKind;
use spirv::Capability;

use crate::builder::prelude::*;

handlers! {
    Functions {
        op in pairs::Alu::ALL => arithmetic(op),
        Ordered => direct_alu(Op::Ordered),
        Unordered => direct_alu(Op::Unordered),
        IsFinite => direct_alu(Op::IsFinite),
        IsNormal => direct_alu(Op::IsNormal),
        SignBitSet => direct_alu(Op::SignBit),
        SatConvertSToU => direct_alu(Op::SToUSat),
        SatConvertUToS => direct_alu(Op::UToSSat),

        Dot => dot(),
        FDot2MixAcc32VALVE | FDot2MixAcc16VALVE => mixed_dot(2),
        FDot4MixAcc32VALVE => mixed_dot(4),
        VectorTimesScalar => vector_times_scalar(),
        high in pairs::HighHalves::ALL => two_results(high),
        op in pairs::IntegerDots::ALL => integer_dot::<2>(op),
        op in pairs::AccumulatingDots::ALL => integer_dot::<3>(op),

        op in pairs::Bitwise::ALL => bitwise(op, false),
        op in pairs::Logical::ALL => bitwise(op, true),
        op in pairs::BoolReductions::ALL => reduce_bools(op),

        UGreaterThan => swapped(Op::ULt),
        UGreaterThanEqual => swapped(Op::ULe),
        SGreaterThan => swapped(Op::SLt),
        SGreaterThanEqual => swapped(Op::SLe),
        FOrdGreaterThan => swapped(Op::FLt),
        FUnordGreaterThan => swapped(Op::FLtU),
        FOrdGreaterThanEqual => swapped(Op::FLe),
        FUnordGreaterThanEqual => swapped(Op::FLeU),

        op in pairs::Resizes::ALL => resize_conversion(op),
        Bitcast => bitcast(),
        BitcastExtractEXT => bitcast_extract(),

        op in pairs::Assumptions::ALL => direct(op),
    }
}

impl<'w> Builder<'w> {
    /// Most arithmetic has two operands, so that case is compiled into the caller.
    #[inline(always)]
    fn arithmetic(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        match operands.len() {
            2 => self.alu_of::<2>(operands, op),
            _ => self.direct_alu(&mut operands.rest().into(), op),
        }
    }

    fn swapped(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let [a, b] = self.values(operands)?;
        self.define_alu(op, &[b, a])
    }

    /// The IR has one op for integers and bools, where SPIR-V has one for each.
    fn bitwise(&mut self, operands: &mut Operands<'w>, op: Op, on_bools: bool) -> Result {
        let first = self.value(operands.id()?)?;
        let values: &[Value] = match op {
            Op::Not => &[first],
            _ => &[first, self.value(operands.id()?)?],
        };
        ensure!(
            self.type_of(first).is_bool() == on_bools,
            "the operands must be {}",
            if on_bools { "bools" } else { "integers" }
        );
        self.define_alu(op, values)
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

    fn mixed_dot(&mut self, operands: &mut Operands<'w>, count: u32) -> Result {
        let ([mut a, mut b, sum], ty) = (self.values(operands)?, self.result_type()?);
        ensure!(ty.is_scalar() && ty.is_float(), "the result type must be a float scalar");
        for vector in [&mut a, &mut b] {
            if self.type_of(*vector) != ty.with_count(count) {
                *vector = self.alu(Op::FConvert, &[*vector], ty.with_count(count))?;
            }
        }
        let product = self.compute(Op::Dot, &[a, b])?;
        self.define_alu(Op::FAdd, &[product, sum])
    }

    #[inline(always)]
    fn vector_times_scalar(&mut self, operands: &mut Operands<'w>) -> Result {
        let [vector, scalar] = self.values(operands)?;
        ensure!(
            self.can_be_vector(self.type_of(vector)) && self.type_of(scalar).is_scalar(),
            "the operands must be a vector and a scalar"
        );
        let factor = self.splat(scalar, self.type_of(vector).count())?;
        self.define_alu_inlined(Op::FMul, &[vector, factor])
    }

    fn two_results(&mut self, operands: &mut Operands<'w>, high: Op) -> Result {
        let low = match high {
            Op::UAddCarry => Op::IAdd,
            Op::USubBorrow => Op::ISub,
            _ => Op::IMul,
        };
        let values = self.values::<2>(operands)?;
        let results = [self.compute(low, &values)?, self.compute(high, &values)?];
        self.define_pair(results)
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
        self.check_changes_width(value)?;
        self.define_alu(op, &[value])
    }

    fn bitcast_extract(&mut self, operands: &mut Operands<'w>) -> Result {
        let ([base, offset], to) = (self.values(operands)?, self.result_type()?);
        let (from, offset_type) = (self.type_of(base), self.type_of(offset));
        let width = |ty: Type| ty.element().filter(|_| !ty.is_bool()).map(Scalar::bits);
        let Some((wide, narrow)) = width(from).zip(width(to)).filter(|it| it.0 > it.1) else {
            invalid!("Base and the result must be numbers, and Base the wider")
        };
        ensure!(from.count() == to.count(), "Base and the result must have as many components");
        ensure!(
            offset_type.is_int() && offset_type.is_scalar(),
            "Offset must be an integer scalar"
        );
        let integers = |bits| from.with_element(Scalar::int(bits).unwrap_or(Scalar::I8));
        let mut bits = match from.is_sub_byte() {
            true => self.alu(Op::FToBits, &[base], integers(wide))?,
            false => self.reinterpret(base, integers(wide))?,
        };
        if self.module.as_scalar(offset) != Some(0) {
            let offset = self.splat(offset, from.count())?;
            bits = self.compute(Op::UShr, &[bits, offset])?;
        }
        if to.is_sub_byte() {
            return self.define_alu(Op::BitsToF, &[bits]);
        }
        let field = self.alu(Op::UConvert, &[bits], integers(narrow))?;
        let result = self.reinterpret(field, to)?;
        self.define_value(result)
    }

    fn bitcast(&mut self, operands: &mut Operands<'w>) -> Result {
        let ((value, object), to) = (self.typed_value(operands.id()?)?, self.result_type()?);
        let (from, address) = (self.type_of(value), self.module.environment().address_type());
        let result = match (self.kind(object.ty), self.kind(self.outcome.ty)) {
            (Kind::Pointer(source), Kind::Pointer(target)) => {
                ensure!(source.class == target.class, "both pointers must have one storage class");
                self.check_pointer_bitcast(source, target)?;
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
        self.define_value(result)
    }
}
