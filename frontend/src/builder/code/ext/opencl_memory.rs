//! OpenCL.std's vector loads and stores, and its prefetch.

use rspirv::grammar::OperandKind;
use spirv::OpenclStd100Op as Cl;
use spv2ir_ir::Rounding;

use super::{Set, fail_with_instruction};
use crate::builder::prelude::*;

/// How the vectors lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    /// End to end, as their own components.
    Components,
    /// End to end, as 16-bit floats.
    Halves,
    /// As vectors of 16-bit floats, aligned and padded.
    AlignedHalves,
}

impl<'w> Builder<'w> {
    pub(super) fn opencl_memory(&mut self, instruction: Cl, operands: &mut Operands<'w>) -> Result {
        match instruction {
            Cl::vloadn => self.vector_load(operands, Packing::Components, true),
            Cl::vload_half => self.vector_load(operands, Packing::Halves, false),
            Cl::vload_halfn => self.vector_load(operands, Packing::Halves, true),
            Cl::vloada_halfn => self.vector_load(operands, Packing::AlignedHalves, true),
            Cl::vstoren => self.vector_store(operands, Packing::Components, false),
            Cl::vstore_half | Cl::vstore_halfn => {
                self.vector_store(operands, Packing::Halves, false)
            }
            Cl::vstore_half_r | Cl::vstore_halfn_r => {
                self.vector_store(operands, Packing::Halves, true)
            }
            Cl::vstorea_halfn => self.vector_store(operands, Packing::AlignedHalves, false),
            Cl::vstorea_halfn_r => self.vector_store(operands, Packing::AlignedHalves, true),
            Cl::prefetch => self.prefetch_elements(operands),
            _ => Err(fail_with_instruction(Set::OpenCl, instruction as u32)),
        }
    }

    /// Reads an offset and a pointer, and returns a pointer to the vector that stands for a `ty`.
    fn vector_address(
        &mut self,
        operands: &mut Operands<'w>,
        ty: Type,
        packing: Packing,
    ) -> Result<(Value, MemoryAccess)> {
        let (offset, base) = (self.value(operands.id()?)?, self.pointer(operands.id()?)?);
        ensure!(
            if packing == Packing::Components {
                ty.is_numeric() && !ty.is_bool()
            } else {
                ty.is_float()
            },
            "the data has a type that it cannot move"
        );
        let stored = if packing == Packing::Components { ty } else { ty.with_element(Scalar::F16) };
        let component = stored.with_count(1);
        ensure!(
            base.ty.pointee.is_none_or(|pointee| self.info(pointee).value == Some(component)),
            "the pointer must point to {component}"
        );
        let bytes = self.module.types.stride(stored);
        let (stride, align) = if packing == Packing::AlignedHalves {
            (self.module.types.align(stored), None)
        } else {
            (bytes * ty.count(), Some(bytes))
        };
        let start = self.step_pointer(base.value, offset, stride)?;
        Ok((self.view_as(start, stored)?, MemoryAccess { access: base.access, align, scope: None }))
    }

    fn vector_load(
        &mut self,
        operands: &mut Operands<'w>,
        packing: Packing,
        has_count: bool,
    ) -> Result {
        let ty = self.result_type()?;
        let (pointer, access) = self.vector_address(operands, ty, packing)?;
        let count = if has_count { operands.literal()? } else { 1 };
        ensure!(count == ty.count(), "the result must have {count} components");
        let stored = self.pointee(pointer)?;
        let value = self.produce(Op::Load, &[pointer], &access.attrs(), stored)?;
        if stored == ty { self.define(value) } else { self.define_alu(Op::FConvert, &[value]) }
    }

    fn vector_store(
        &mut self,
        operands: &mut Operands<'w>,
        packing: Packing,
        has_rounding: bool,
    ) -> Result {
        let [mut data] = self.values(operands)?;
        let (pointer, access) = self.vector_address(operands, self.type_of(data), packing)?;
        if has_rounding {
            self.outcome.rounding = Some(self.enum_value(
                OperandKind::FPRoundingMode,
                operands.literal()?,
                Rounding::from_code,
            )?);
        }
        if self.pointee(pointer)? != self.type_of(data) {
            data = self.alu(Op::FConvert, &[data], self.pointee(pointer)?)?;
        }
        self.store_object(pointer, Repr::One(data), access)?;
        self.define_as(Meaning::Nothing)
    }

    fn prefetch_elements(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, count) = (self.pointer(operands.id()?)?.value, self.value(operands.id()?)?);
        ensure!(self.type_of(count).is_int(), "the count must be an integer");
        let size =
            self.module.splat(self.type_of(count), self.module.types.size(self.pointee(pointer)?));
        let bytes = self.compute(Op::IMul, &[count, size])?;
        self.effect(Op::Prefetch, &[pointer, bytes], &[])?;
        self.define_as(Meaning::Nothing)
    }
}
