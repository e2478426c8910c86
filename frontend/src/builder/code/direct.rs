//! For the many opcodes that are one op, with the same operands in the same order.

use spv2ir_ir::Roles;

use crate::builder::prelude::*;

impl<'w> Builder<'w> {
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

    /// For an opcode whose last operands, which have these roles, may be left out.
    pub fn with_optional(&mut self, operands: &mut Operands<'w>, op: Op, roles: Roles) -> Result {
        let is_given = operands.len() > op.info().operands.len();
        self.direct_with(operands, op, is_given.then_some(Attr::Roles(roles)).as_slice())
    }

    /// Defines the result as that of one instruction.
    pub fn define_op(&mut self, op: Op, operands: &[Value], attrs: &[Attr]) -> Result {
        let value = self.produce(op, operands, attrs, self.result_type()?)?;
        self.define_value(value)
    }

    /// As [`Self::direct`], for arithmetic.
    pub fn direct_alu(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        match operands.len() {
            1 => self.alu_of::<1>(operands, op),
            2 => self.alu_of::<2>(operands, op),
            3 => self.alu_of::<3>(operands, op),
            _ => self.remaining_values(operands).and_then(|values| self.define_alu(op, &values)),
        }
    }

    /// As [`Self::direct_alu`], for a known number of operands.
    #[inline(always)]
    pub fn alu_of<const N: usize>(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let values = self.values::<N>(operands)?;
        self.define_alu_inlined(op, &values)
    }

    /// Defines the result as one ALU op, which on cooperative matrices applies to each component.
    #[inline(never)]
    pub fn define_alu(&mut self, op: Op, operands: &[Value]) -> Result {
        self.define_alu_inlined(op, operands)
    }

    #[inline(always)]
    pub fn define_alu_inlined(&mut self, op: Op, operands: &[Value]) -> Result {
        let ty = self.result_type()?;
        if !ty.is_numeric() && matches!(self.kind(self.outcome.ty), Kind::CooperativeMatrix(_)) {
            return self.define_matrix_map(op, operands);
        }
        let value = self.alu(op, operands, ty)?;
        self.define_value(value)
    }

    /// Defines the result as a struct of two members.
    pub fn define_pair(&mut self, members: [Value; 2]) -> Result {
        ensure!(
            matches!(self.kind(self.outcome.ty), Kind::Struct(list) if list.len == 2),
            "the result type must be a struct of two members"
        );
        self.define_leaves(&members)
    }
}
