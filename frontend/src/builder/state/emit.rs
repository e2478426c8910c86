//! Writes IR instructions, each checked against its op's signature.

use spv2ir_ir::{Constant, Cursor, Inst, Lanes, Roles, Rule, SignatureError};

use crate::builder::prelude::*;

/// The optional operands of an instruction, gathered in any order.
#[derive(Default)]
pub struct Optional {
    pub roles: Roles,
    values: Values,
}

impl Optional {
    pub fn add(&mut self, role: Roles, value: Value) -> Result {
        ensure!(!self.roles.contains(role), "it has more than one {role} operand");
        self.values.insert((self.roles.bits() & (role.bits() - 1)).count_ones() as usize, value);
        self.roles |= role;
        Ok(())
    }

    /// All the operands of the instruction. Their roles join `attrs`.
    pub fn after(&self, fixed: &[Value], attrs: &mut Attrs) -> Values {
        if !self.roles.is_empty() {
            attrs.insert(0, Attr::Roles(self.roles));
        }
        fixed.iter().chain(&self.values).copied().collect()
    }
}

impl Builder<'_> {
    /// Writes an instruction that is right by construction.
    #[inline(never)]
    pub fn append(&mut self, new: NewInst<'_>) -> Inst {
        self.module.insert_inlined(Cursor::End(self.region), new, self.origin).0
    }

    /// As [`Self::append`], for an instruction that has one result. The commonest instructions
    /// come this way: their handlers have checked all that their signatures ask.
    #[inline(always)]
    pub fn append_value(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        flags: Flags,
        ty: Type,
    ) -> Value {
        let results = [ty];
        let new = NewInst::new(op, operands, &results).attrs(attrs).flags(flags);
        let (_, result) = self.module.insert_inlined(Cursor::End(self.region), new, self.origin);
        result
    }

    /// As [`Self::append_value`], for an instruction that has no result.
    #[inline(always)]
    pub fn append_effect(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) {
        self.module.insert_inlined(
            Cursor::End(self.region),
            NewInst::new(op, operands, &[]).attrs(attrs),
            self.origin,
        );
    }

    #[inline]
    pub fn check(&self, new: &NewInst<'_>) -> Result {
        self.module.check_signature(new).map_err(|error| self.mismatch(new, error))
    }

    #[cold]
    fn mismatch(&self, new: &NewInst<'_>, error: SignatureError) -> crate::Error {
        // Only Vulkan says that a uniform block is read-only.
        if matches!(
            new.op,
            Op::Store | Op::Copy | Op::Atomic | Op::AtomicStore | Op::AtomicCompareExchange
        ) && new
            .operands
            .first()
            .is_some_and(|&to| self.type_of(to).space() == Some(Space::Uniform))
        {
            return error!(
                Unsupported,
                "Unhandled write to a Uniform block, which is read-only memory"
            );
        }
        let list = |types: &mut dyn Iterator<Item = Type>| {
            types
                .take(16)
                .map(|ty| self.module.display_type(ty).to_string())
                .collect::<Vec<_>>()
                .join(", ")
        };
        let operands = list(&mut new.operands.iter().map(|&value| self.type_of(value)));
        let results = list(&mut new.results.iter().copied());
        error!(
            Invalid,
            "{error}, in {}({operands}){}{results}",
            new.op,
            if results.is_empty() { "" } else { " -> " }
        )
    }

    /// The decorations of the current instruction that apply to an op that is not ALU.
    #[inline(always)]
    pub fn flags_for(&self, result: Option<Type>) -> Flags {
        let flags = self.outcome.flags & (Flags::RELAXED | Flags::EXACT);
        if flags.is_empty() || result.is_some_and(Type::is_numeric) {
            flags
        } else {
            Flags::empty()
        }
    }

    /// Writes an instruction that is not ALU, with the decorations that apply to it.
    pub fn emit(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        results: &[Type],
    ) -> Result<Inst> {
        let flags = self.flags_for(results.first().copied());
        let new = NewInst::new(op, operands, results).attrs(attrs).flags(flags);
        self.check(&new)?;
        if self.folding {
            return Err(self.not_constant(op));
        }
        Ok(self.append(new))
    }

    /// Writes an instruction that has one result.
    #[inline(never)]
    pub fn produce(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        ty: Type,
    ) -> Result<Value> {
        if self.folding {
            return self.fold(NewInst::new(op, operands, &[ty]).attrs(attrs));
        }
        let inst = self.emit(op, operands, attrs, &[ty])?;
        Ok(self.module.inst(inst).result())
    }

    /// Writes an instruction whose one result is the current instruction's.
    pub fn define_op(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Result {
        let value = self.produce(op, operands, attrs, self.result_type()?)?;
        self.define_repr(Repr::One(value))
    }

    /// Writes an instruction that has no result.
    #[inline]
    pub fn effect(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Result {
        self.emit(op, operands, attrs, &[]).map(drop)
    }

    /// For an opcode that is one op with the same operands in the same order.
    pub fn direct(&mut self, operands: &mut Operands<'_>, op: Op) -> Result {
        self.direct_with(operands, op, &[])
    }

    pub fn direct_with(&mut self, operands: &mut Operands<'_>, op: Op, attrs: &[Attr]) -> Result {
        let values = self.remaining_values(operands)?;
        if op.info().results.is_empty() {
            self.effect(op, &values, attrs)
        } else {
            self.define_op(op, &values, attrs)
        }
    }

    /// Writes arithmetic, under the current instruction's decorations.
    pub fn alu(&mut self, op: Op, operands: &[Value], ty: Type) -> Result<Value> {
        let flags = self.outcome.flags;
        self.pure(NewInst::new(op, operands, &[ty]).flags(flags).attrs(&self.float_attrs()))
    }

    /// As [`Self::alu`], for two operands and a result that the caller knows to suit the op.
    #[inline(always)]
    pub fn sound_alu(&mut self, op: Op, operands: [Value; 2], ty: Type) -> Result<Value> {
        if self.outcome.rounding.is_some() || self.outcome.fast_math.is_some() {
            return self.alu(op, &operands, ty);
        }
        Ok(self.append_value(op, &operands, &[], self.outcome.flags, ty))
    }

    #[inline]
    pub fn float_attrs(&self) -> Attrs {
        let mut attrs = Attrs::new();
        if let Some(rounding) = self.outcome.rounding {
            attrs.push(Attr::Rounding(rounding));
        }
        if let Some(fast_math) = self.outcome.fast_math {
            attrs.push(Attr::FastMath(fast_math));
        }
        attrs
    }

    /// As [`Self::alu`], for an op whose result type follows from its first operand.
    #[inline]
    pub fn compute(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let first = self.type_of(operands[0]);
        let ty = match op.info().results[0] {
            Rule::Same => first,
            rule => rule.implied(&self.module.types, first).unwrap_or(first),
        };
        self.alu(op, operands, ty)
    }

    /// Writes an ALU instruction just as it is given.
    #[inline(never)]
    pub fn pure(&mut self, new: NewInst<'_>) -> Result<Value> {
        if self.folding {
            return self.fold(new);
        }
        self.check(&new)?;
        let inst = self.append(new);
        Ok(self.module.inst(inst).result())
    }

    /// Writes an op that only moves bits, or gives its result when the operands are constants.
    pub fn rearrange(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        ty: Type,
    ) -> Result<Value> {
        let results = [ty];
        let new = NewInst::new(op, operands, &results)
            .attrs(attrs)
            .flags(self.outcome.flags & Flags::RELAXED);
        if operands.iter().all(|&value| self.module.as_bits(value).is_some()) {
            self.fold(new)
        } else {
            self.pure(new)
        }
    }

    /// As [`Self::rearrange`], with no further check when the caller finds the instruction `is_sound`.
    #[inline(always)]
    fn rearrange_if(
        &mut self,
        is_sound: bool,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        ty: Type,
    ) -> Result<Value> {
        if is_sound && operands.iter().any(|&value| self.module.as_constant(value).is_none()) {
            return Ok(self.append_value(
                op,
                operands,
                attrs,
                self.outcome.flags & Flags::RELAXED,
                ty,
            ));
        }
        self.rearrange(op, operands, attrs, ty)
    }

    pub fn extract(&mut self, vector: Value, index: u32) -> Result<Value> {
        let ty = self.type_of(vector);
        if ty.is_scalar() && index == 0 {
            return Ok(vector);
        }
        self.rearrange_if(
            ty.is_vector() && index < ty.count(),
            Op::Extract,
            &[vector],
            &[Attr::Index(index)],
            ty.with_count(1),
        )
    }

    /// Some components of a vector: one to sixteen of them, each below sixteen.
    #[inline]
    pub fn swizzle(
        &mut self,
        vector: Value,
        lanes: impl IntoIterator<Item = u32, IntoIter: Clone + ExactSizeIterator>,
    ) -> Result<Value> {
        let (lanes, ty) = (lanes.into_iter(), self.type_of(vector));
        let (count, highest) = (lanes.len() as u32, lanes.clone().max().unwrap_or(0));
        if count == ty.count() && lanes.clone().eq(0..count) {
            return Ok(vector);
        }
        if count == 1 {
            self.extract(vector, highest)
        } else {
            self.swizzle_up_to(vector, Lanes::new(lanes), highest)
        }
    }

    fn swizzle_up_to(&mut self, vector: Value, lanes: Lanes, highest: u32) -> Result<Value> {
        let (from, count) = (self.type_of(vector), lanes.iter().len() as u32);
        self.rearrange_if(
            from.is_vector() && highest < from.count(),
            Op::Swizzle,
            &[vector],
            &[Attr::Lanes(lanes)],
            from.with_count(count),
        )
    }

    /// A scalar repeated to `count` components. A vector stays as it is.
    pub fn splat(&mut self, value: Value, count: u32) -> Result<Value> {
        let ty = self.type_of(value);
        if count == 1 || !ty.is_scalar() {
            Ok(value)
        } else {
            self.rearrange_if(true, Op::Splat, &[value], &[], ty.with_count(count))
        }
    }

    /// Adds a scalar, or each component of a vector, to `out`.
    pub fn push_components(&mut self, value: Value, out: &mut Values) -> Result {
        match self.type_of(value).count() {
            1 => out.push(value),
            count => (0..count).try_for_each(|index| {
                self.extract(value, index).map(|component| out.push(component))
            })?,
        }
        Ok(())
    }

    /// A vector of these components, or the only one.
    pub fn gather(&mut self, components: &[Value], ty: Type) -> Result<Value> {
        if let ([only], true) = (components, ty.is_scalar()) {
            return Ok(*only);
        }
        let fits = components.len() == ty.count() as usize
            && components.iter().all(|&value| self.type_of(value) == ty.with_count(1));
        self.rearrange_if(fits && ty.is_vector(), Op::Vector, components, &[], ty)
    }

    #[inline]
    pub fn int32(&mut self, value: u32) -> Value {
        let known = self.small_ints.get(value as usize).copied().flatten();
        known.unwrap_or_else(|| {
            let constant = self.module.constant(Type::I32, Constant::Bits(&[value.into()]));
            self.small_ints.get_mut(value as usize).map_or(constant, |slot| *slot.insert(constant))
        })
    }

    /// An unsigned integer at the width of `ty`.
    pub fn resize(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty {
            Ok(value)
        } else {
            self.rearrange(Op::UConvert, &[value], &[], ty)
        }
    }

    /// How many elements of a size, which is a power of two, cover an unsigned number of bytes.
    pub fn bytes_to_elements(&mut self, bytes: Value, size: u32) -> Result<Value> {
        let ty = self.type_of(bytes);
        ensure!(ty.is_scalar() && ty.is_int(), "Stride must be an integer scalar");
        let [rest, shift] =
            [size - 1, size.ilog2()].map(|number| self.module.splat(ty, number.into()));
        let padded = self.rearrange(Op::IAdd, &[bytes, rest], &[], ty)?;
        self.rearrange(Op::UShr, &[padded, shift], &[], ty)
    }

    /// The same bits as another scalar or vector type.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty && ty.is_numeric() && !ty.is_bool() {
            Ok(value)
        } else {
            self.rearrange(Op::Bitcast, &[value], &[], ty)
        }
    }
}
