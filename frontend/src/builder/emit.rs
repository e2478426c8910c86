//! Writes IR instructions, each checked against its op's signature.

use spv2ir_ir::{Class, Cursor, Inst, Lanes, Roles, SignatureError};

use super::prelude::*;

/// The optional operands of an instruction, gathered in any order.
#[derive(Default)]
pub(super) struct Optional {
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
    #[inline]
    pub(super) fn append(&mut self, new: NewInst<'_>) -> Inst {
        self.module.insert(Cursor::End(self.region), new, self.origin)
    }

    #[inline]
    pub(super) fn check(&self, new: &NewInst<'_>) -> Result {
        self.module.check_signature(new).map_err(|error| self.mismatch(new, error))
    }

    #[cold]
    fn mismatch(&self, new: &NewInst<'_>, error: SignatureError) -> crate::Error {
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

    /// Writes an instruction that is not ALU, with the decorations that apply to it.
    pub(super) fn emit(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        results: &[Type],
    ) -> Result<Inst> {
        let mut flags = self.outcome.flags & (Flags::RELAXED | Flags::EXACT | Flags::NON_UNIFORM);
        if !flags.is_empty() {
            let space = operands.first().and_then(|&first| self.type_of(first).space());
            let uses_descriptor = matches!(op.info().class, Class::Texture | Class::Ray)
                || op != Op::Member
                    && matches!(
                        space,
                        Some(Space::Uniform | Space::Storage | Space::Resource | Space::Texel)
                    );
            if !uses_descriptor {
                flags -= Flags::NON_UNIFORM;
            }
            if results.first().is_none_or(|ty| !ty.is_numeric()) {
                flags &= Flags::NON_UNIFORM;
            }
        }
        let new = NewInst::new(op, operands, results).attrs(attrs).flags(flags);
        self.check(&new)?;
        if self.folding {
            return Err(self.not_constant(op));
        }
        Ok(self.append(new))
    }

    /// Writes an instruction that has one result.
    #[inline]
    pub(super) fn produce(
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
    pub(super) fn define_op(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Result {
        let value = self.produce(op, operands, attrs, self.result_type()?)?;
        self.define_repr(Repr::One(value))
    }

    /// Writes an instruction that has no result.
    #[inline]
    pub(super) fn effect(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Result {
        self.emit(op, operands, attrs, &[]).map(drop)
    }

    /// For an opcode that is one op with the same operands in the same order.
    pub(super) fn direct(&mut self, operands: &mut Operands<'_>, op: Op) -> Result {
        self.direct_with(operands, op, &[])
    }

    pub(super) fn direct_with(
        &mut self,
        operands: &mut Operands<'_>,
        op: Op,
        attrs: &[Attr],
    ) -> Result {
        let values = self.remaining_values(operands)?;
        if op.info().results.is_empty() {
            self.effect(op, &values, attrs)
        } else {
            self.define_op(op, &values, attrs)
        }
    }

    /// Writes arithmetic, under the current instruction's decorations.
    #[inline]
    pub(super) fn alu(&mut self, op: Op, operands: &[Value], ty: Type) -> Result<Value> {
        let flags = self.outcome.flags - Flags::NON_UNIFORM;
        if self.outcome.rounding.is_none() && self.outcome.fast_math.is_none() {
            return self.pure(NewInst::new(op, operands, &[ty]).flags(flags));
        }
        self.pure(NewInst::new(op, operands, &[ty]).flags(flags).attrs(&self.float_attrs()))
    }

    pub(super) fn float_attrs(&self) -> Attrs {
        let rounding = self.outcome.rounding.map(Attr::Rounding);
        rounding.into_iter().chain(self.outcome.fast_math.map(Attr::FastMath)).collect()
    }

    /// As [`Self::alu`], for an op whose result type follows from its first operand.
    pub(super) fn compute(&mut self, op: Op, operands: &[Value]) -> Result<Value> {
        let first = self.type_of(operands[0]);
        let ty = op.info().results[0].implied(&self.module.types, first).unwrap_or(first);
        self.alu(op, operands, ty)
    }

    /// Writes an ALU instruction just as it is given.
    #[inline]
    pub(super) fn pure(&mut self, new: NewInst<'_>) -> Result<Value> {
        if self.folding {
            return self.fold(new);
        }
        self.check(&new)?;
        let inst = self.append(new);
        Ok(self.module.inst(inst).result())
    }

    /// Writes an op that only moves bits, or gives its result when the operands are constants.
    #[inline]
    pub(super) fn rearrange(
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

    pub(super) fn extract(&mut self, vector: Value, index: u32) -> Result<Value> {
        self.rearrange(
            Op::Extract,
            &[vector],
            &[Attr::Index(index)],
            self.type_of(vector).with_count(1),
        )
    }

    /// Some components of a vector: one to sixteen of them, each below sixteen.
    pub(super) fn swizzle(
        &mut self,
        vector: Value,
        lanes: impl IntoIterator<Item = u32>,
    ) -> Result<Value> {
        let (lanes, ty) = (Lanes::new(lanes), self.type_of(vector));
        let count = lanes.iter().len() as u32;
        if lanes.iter().eq(0..ty.count()) {
            return Ok(vector);
        }
        match lanes.iter().next() {
            Some(lane) if count == 1 => self.extract(vector, lane),
            _ => {
                self.rearrange(Op::Swizzle, &[vector], &[Attr::Lanes(lanes)], ty.with_count(count))
            }
        }
    }

    /// A scalar repeated to `count` components. A vector stays as it is.
    pub(super) fn splat(&mut self, value: Value, count: u32) -> Result<Value> {
        let ty = self.type_of(value);
        if count == 1 || !ty.is_scalar() {
            Ok(value)
        } else {
            self.rearrange(Op::Splat, &[value], &[], ty.with_count(count))
        }
    }

    /// Adds a scalar, or each component of a vector, to `out`.
    pub(super) fn push_components(&mut self, value: Value, out: &mut Values) -> Result {
        match self.type_of(value).count() {
            1 => out.push(value),
            count => (0..count).try_for_each(|index| {
                self.extract(value, index).map(|component| out.push(component))
            })?,
        }
        Ok(())
    }

    /// A vector of these components, or the only one.
    pub(super) fn gather(&mut self, components: &[Value], ty: Type) -> Result<Value> {
        match *components {
            [only] if ty.is_scalar() => Ok(only),
            _ => self.rearrange(Op::Vector, components, &[], ty),
        }
    }

    pub(super) fn int32(&mut self, value: u32) -> Value {
        self.module.splat(Type::I32, value.into())
    }

    /// An unsigned integer at the width of `ty`.
    pub(super) fn resize(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty {
            Ok(value)
        } else {
            self.rearrange(Op::UConvert, &[value], &[], ty)
        }
    }

    /// The same bits as another scalar or vector type.
    pub(super) fn reinterpret(&mut self, value: Value, ty: Type) -> Result<Value> {
        if self.type_of(value) == ty && ty.is_numeric() && !ty.is_bool() {
            Ok(value)
        } else {
            self.rearrange(Op::Bitcast, &[value], &[], ty)
        }
    }
}
