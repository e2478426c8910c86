//! Shortcuts for arithmetic, and for making vectors and taking them apart. Where an operand is a
//! constant and the handler would fold, they leave that to it.

use spv2ir_ir::{Lanes, Rule};

use super::{Shortcut, Take, given};
use crate::builder::code::ext::{Set, glsl_op};
use crate::builder::prelude::*;
use crate::grammar::{OPCODES, Requirement, opcode_place};

/// The most components of a vector that is made by a shortcut.
const COMPONENTS: usize = 4;

/// Adds the shortcut of each opcode that is one ALU op, and that any module may use.
pub(super) const fn with_alu<const N: usize>(mut table: [Shortcut; N]) -> [Shortcut; N] {
    let mut rest = pairs::Alu::ALL;
    while let &[(opcode, op), ref later @ ..] = rest {
        let take: Take = match (op.info().operands, op.info().results) {
            ([_, second], [Rule::Same]) if matches!(second.rule, Rule::Same) => {
                |builder, operands, op| builder.quick_binary(operands, op)
            }
            _ => |builder, operands, op| builder.quick_direct(operands, op),
        };
        let needs = &OPCODES[opcode_place(opcode as u16)].requirement;
        if needs.sufficient() == Requirement::NOTHING {
            table[opcode as usize] = Shortcut { take: Some(take), op };
        }
        rest = later;
    }
    table
}

impl Builder<'_> {
    /// For an opcode that is one ALU op, whose two operands and result have one type.
    #[inline(always)]
    fn quick_binary(&mut self, operands: &[u32], op: Op) -> Option<()> {
        let &[ty, id, a, b] = operands else { return None };
        let ((result, ty), a, b) = (self.fresh(ty, id)?, self.operand(a)?, self.operand(b)?);
        given(a.1 == result.ty && b.1 == result.ty && op.info().is_plain_on(ty))?;
        let value = self.append_plain(op, &[a.0, b.0], &[], ty);
        self.finish(result, value)
    }

    /// For any other opcode that is one ALU op.
    #[inline(always)]
    fn quick_direct(&mut self, operands: &[u32], op: Op) -> Option<()> {
        let &[ty, id, ref rest @ ..] = operands else { return None };
        self.quick_alu(op, ty, id, rest)
    }

    #[inline(always)]
    pub(super) fn quick_dot(&mut self, operands: &[u32]) -> Option<()> {
        given(self.type_of(self.operand(*operands.last()?)?.0).is_vector())?;
        self.quick_direct(operands, Op::Dot)
    }

    #[inline(always)]
    pub(super) fn quick_glsl(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, set, number, ref rest @ ..] = operands else { return None };
        given(matches!(self.ids.dense(set)?.meaning, Meaning::Set(Set::Glsl)))?;
        self.quick_alu(glsl_op(number)?, ty, id, rest)
    }

    #[inline(always)]
    fn quick_alu(&mut self, op: Op, ty: Id, id: Id, operands: &[Id]) -> Option<()> {
        let (result, ty) = self.fresh(ty, id).filter(|(_, ty)| ty.is_numeric())?;
        let value = |id: Id| self.at_hand(id).map(|plain| plain.value);
        let value = match *operands {
            [a] => self.append_checked(op, [value(a)?], ty),
            [a, b] => self.append_checked(op, [value(a)?, value(b)?], ty),
            [a, b, c] => self.append_checked(op, [value(a)?, value(b)?, value(c)?], ty),
            _ => None,
        };
        self.finish(result, value?)
    }

    fn append_checked<const N: usize>(
        &mut self,
        op: Op,
        values: [Value; N],
        ty: Type,
    ) -> Option<Value> {
        self.module.check_signature(&NewInst::new(op, &values, &[ty])).ok()?;
        Some(self.append_plain(op, &values, &[], ty))
    }

    #[inline(always)]
    pub(super) fn quick_scale(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, vector, scalar] = operands else { return None };
        let (result, ty) = self.fresh(ty, id)?;
        let (vector, scalar) = (self.operand(vector)?.0, self.operand(scalar)?.0);
        given(ty.is_vector() && ty.is_float())?;
        given(self.type_of(vector) == ty && self.type_of(scalar) == ty.with_count(1))?;
        let factor = match self.module.as_scalar(scalar) {
            Some(bits) => self.module.splat(ty, bits),
            None => self.append_plain(Op::Splat, &[scalar], &[], ty),
        };
        let value = self.append_plain(Op::FMul, &[vector, factor], &[], ty);
        self.finish(result, value)
    }

    #[inline(always)]
    pub(super) fn quick_extract(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, composite, index] = operands else { return None };
        let ((result, component), (vector, ty)) = (self.fresh(ty, id)?, self.operand(composite)?);
        given(matches!(self.kind(ty), Kind::Vector(component) if component == result.ty))?;
        let ty = self.type_of(vector);
        given(ty.is_vector() && index < ty.count() && self.module.as_bits(vector).is_none())?;
        let value = self.append_extract(vector, index, component);
        self.finish(result, value)
    }

    #[inline(always)]
    fn append_extract(&mut self, vector: Value, index: u32, component: Type) -> Value {
        self.append_plain(Op::Extract, &[vector], &[Attr::Index(index)], component)
    }

    #[inline(always)]
    pub(super) fn quick_vector(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, ref ids @ ..] = operands else { return None };
        let (result, ty) = self.fresh(ty, id)?;
        given(ty.is_vector() && ty.count() as usize <= COMPONENTS)?;
        let component = ty.with_count(1);
        let (mut count, mut is_constant) = (ids.len() as u32, true);
        let mut values = [self.operand(*ids.first()?)?.0; COMPONENTS];
        let parts = values.get_mut(..ids.len())?;
        for (part, &id) in parts.iter_mut().zip(ids) {
            *part = self.operand(id)?.0;
            let (ty, has_bits) = (self.type_of(*part), self.module.as_bits(*part).is_some());
            if ty != component {
                given(ty.with_count(1) == component && !has_bits)?;
                count += ty.count() - 1;
            }
            is_constant &= has_bits;
        }
        given(count == ty.count() && !is_constant)?;
        if ids.len() < count as usize {
            values = self.spread(values, ids.len(), component);
        }
        let value = self.append_plain(Op::Vector, &values[..count as usize], &[], ty);
        self.finish(result, value)
    }

    /// The components of the first `count` of some scalars and vectors.
    fn spread(
        &mut self,
        parts: [Value; COMPONENTS],
        count: usize,
        component: Type,
    ) -> [Value; COMPONENTS] {
        let mut components = parts;
        let mut slots = components.iter_mut();
        for &part in &parts[..count] {
            let width = self.type_of(part).count();
            for (index, slot) in (0..width).zip(&mut slots) {
                *slot = if width == 1 { part } else { self.append_extract(part, index, component) };
            }
        }
        components
    }

    /// For a shuffle that reads only its first vector.
    #[inline(always)]
    pub(super) fn quick_swizzle(&mut self, operands: &[u32]) -> Option<()> {
        let &[ty, id, first, second, ref lanes @ ..] = operands else { return None };
        let (result, ty) = self.fresh(ty, id)?;
        let vector = self.operand(first)?.0;
        let from = self.type_of(vector);
        given(first == second || self.type_of(self.operand(second)?.0) == from)?;
        given(ty.is_vector() && from.is_vector() && from.with_count(ty.count()) == ty)?;
        given(lanes.len() == ty.count() as usize && lanes.iter().all(|&lane| lane < from.count()))?;
        let is_identity = ty == from && lanes.iter().zip(0..).all(|(&lane, place)| lane == place);
        given(!is_identity && self.module.as_bits(vector).is_none())?;
        let lanes = [Attr::Lanes(Lanes::new(lanes.iter().copied()))];
        let value = self.append_plain(Op::Swizzle, &[vector], &lanes, ty);
        self.finish(result, value)
    }
}
