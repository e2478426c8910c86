//! Raw access chains, which point a number of bytes into a buffer.
//!
//! A robust one is no value in the IR. Each load or store through it becomes a `load_if` or a
//! `store_if`, whose condition is that the access lies in the buffer.

use rspirv::grammar::OperandKind;
use spirv::{RawAccessChainOperands as Robustness, StorageClass};

use crate::builder::prelude::*;

handlers! {
    Functions { RawAccessChainNV => raw_access_chain(), }
}

#[derive(Clone, Copy)]
pub struct RobustChain {
    base: Id,
    /// The bytes from the base.
    offset: Object,
    pointee: TypeId,
    access: Access,
    /// An element is all inside the buffer or all outside, so a vector in one needs only one test.
    is_per_element: bool,
}

impl<'w> Builder<'w> {
    fn raw_access_chain(&mut self, operands: &mut Operands<'w>) -> Result {
        let base_id = operands.id()?;
        let (base, stride) = (self.pointer(base_id)?, self.constant_u32(operands.id()?)?);
        let ([index, offset], result) =
            (self.values(operands)?, self.pointer_type(self.outcome.ty)?);
        let mask = operands.optional().unwrap_or(0);
        self.check_mask(OperandKind::RawAccessChainOperands, mask, Robustness::all().bits())?;
        if base.ty.class != result.class {
            return Err(self.class_mismatch(base.ty.class, result.class, "the base"));
        }
        let Some(pointee) = result.pointee else {
            invalid!("the result type must be a typed pointer")
        };
        self.outcome.access |= base.access;
        let start = match mask {
            0 => self.view_as(base.value, self.memory_type(pointee)?)?,
            _ => base.value,
        };
        let step = self.int32(stride);
        let element = self.compute(Op::IMul, &[index, step])?;
        let mut bytes = self.compute(Op::IAdd, &[element, offset])?;
        if mask == 0 {
            if result.class == StorageClass::PhysicalStorageBuffer {
                bytes = self.resize(bytes, Type::I64)?;
            }
            let pointer = self.step_pointer(start, bytes, 1)?;
            return self.define_value(pointer);
        }
        self.check_robust_chain(start, pointee, mask, stride)?;
        if self.outcome.is_non_uniform {
            self.non_uniform.insert(start);
        }
        let chain = RobustChain {
            base: base_id,
            offset: self.object_here(Repr::One(bytes)),
            pointee,
            access: self.outcome.access,
            is_per_element: mask == Robustness::ROBUSTNESS_PER_ELEMENT_NV.bits(),
        };
        self.robust_chains.insert(self.outcome.id, chain);
        self.define_as(Meaning::Nothing)
    }

    fn check_robust_chain(&self, start: Value, pointee: TypeId, mask: u32, stride: u32) -> Result {
        ensure!(mask.is_power_of_two(), "it cannot be robust both per component and per element");
        ensure!(
            stride != 0 || mask != Robustness::ROBUSTNESS_PER_ELEMENT_NV.bits(),
            "Stride cannot be 0 with robustness per element"
        );
        ensure!(
            matches!(self.type_of(start).space(), Some(Space::Storage | Space::Uniform)),
            "only a buffer that has a descriptor can be accessed robustly"
        );
        let (types, whole) = (&self.module.types, self.pointee(start)?);
        ensure!(types.is_block(types.innermost(whole)), "the base must point to a block");
        let is_number = self.info(pointee).value.is_some_and(|ty| ty.is_int() || ty.is_float());
        if !is_number {
            return Err(error!(Unsupported, "Unhandled robust access to what is not a number"));
        }
        Ok(())
    }

    #[inline(always)]
    pub fn is_robust_chain(&self, id: Id) -> bool {
        !self.robust_chains.is_empty() && self.robust_chains.contains_key(&id)
    }

    /// Loads through a robust chain, or stores the object that follows it among the operands.
    #[cold]
    pub fn robust_access(&mut self, id: Id, op: Op, mut operands: Operands<'w>) -> Result {
        let chain = self.robust_chains[&id];
        let (stored, ty) = match op {
            Op::StoreIf => self.typed_value(operands.id()?).map(|it| (Some(it.0), it.1.ty))?,
            _ => (None, self.outcome.ty),
        };
        self.check_type(
            ty,
            chain.pointee,
            if stored.is_some() { "the object" } else { "the result" },
        )?;
        let Repr::One(offset) = self.usable(id, chain.offset)?.repr else {
            return Err(self.not_a(id, "a pointer"));
        };
        let (base, ty) = (self.pointer(chain.base)?, self.value_type(ty)?);
        // The layout says nothing of an offset in bytes, so here the stated alignment counts.
        let stated = self.memory_operands(&mut operands.clone())?.0.align;
        let pointer = Pointer { access: chain.access, ..base };
        let access = self.memory_access(&mut operands, pointer, stored.is_some())?;
        operands.end()?;
        let start = self.first_buffer(base.value)?;
        let (part, size) = (ty.with_count(1), ty.element().map_or(0, Scalar::bytes));
        let align = stated.unwrap_or(size);
        let mut loaded = Values::new();
        for index in 0..if chain.is_per_element { 1 } else { ty.count() } {
            let part = if chain.is_per_element { ty } else { part };
            let mut offset = offset;
            if index != 0 {
                let distance = self.int32(index * size);
                offset =
                    self.write(Op::IAdd, &[offset, distance], &[], Flags::empty(), &[Type::I32])?;
            }
            let mut values = Values::from_slice(&[start, offset]);
            let extent = [Attr::Stride(size * part.count())];
            let fits = self.write(Op::InBuffer, &values, &extent, Flags::empty(), &[Type::BOOL])?;
            let align = Some(1 << (align | (index * size)).trailing_zeros());
            let attrs = MemoryAccess { align, ..access }.attrs();
            if let Some(whole) = stored {
                values.push(match part == ty {
                    true => whole,
                    false => self.rearrange(Op::Extract, &[whole], &[Attr::Index(index)], part)?,
                });
            }
            values.push(fits);
            match stored {
                Some(_) => self.effect(op, &values, &attrs)?,
                None => loaded.push(self.produce(op, &values, &attrs, part)?),
            }
        }
        match loaded[..] {
            [] => Ok(()),
            [whole] => self.define_value(whole),
            _ => self.define_op(Op::Vector, &loaded, &[]),
        }
    }

    /// The address of an array of buffers is that of the first.
    fn first_buffer(&mut self, mut pointer: Value) -> Result<Value> {
        while let TypeKind::Array(_) = self.module.types.kind(self.pointee(pointer)?) {
            pointer = self.child_pointer(pointer, self.pointee(pointer)?, 0)?.pointer;
        }
        Ok(pointer)
    }
}
