//! Loads, stores and copies.

use rspirv::grammar::OperandKind;
use spirv::{MemoryAccess as Mask, StorageClass};

use crate::builder::prelude::*;

handlers! {
    Functions {
        Load => load(),
        Store => store(),
        CopyMemory => copy_memory(),
        CopyMemorySized => copy_memory_sized(),
        LifetimeStart => lifetime(Op::LifetimeStart),
        LifetimeStop => lifetime(Op::LifetimeEnd),
        UntypedPrefetchKHR => prefetch(),
    }
}

/// Whether an access has no memory operands and no qualifiers, and is of the pointer's own type.
#[inline(always)]
fn is_plain(pointer: Pointer, ty: TypeId, rest: &Operands<'_>) -> bool {
    rest.is_empty() && pointer.access.is_empty() && pointer.ty.pointee == Some(ty)
}

impl<'w> Builder<'w> {
    /// Reads optional memory operands, for an access through `pointer`.
    #[inline(always)]
    pub fn memory_access(
        &mut self,
        operands: &mut Operands<'w>,
        pointer: Pointer,
        writes: bool,
    ) -> Result<MemoryAccess> {
        let inherited = MemoryAccess { access: pointer.access, ..MemoryAccess::default() };
        if operands.is_empty() {
            return Ok(inherited);
        }
        let (read, write) = self.memory_operands(operands)?;
        let (own, other) = if writes { (write, read) } else { (read, write) };
        ensure!(
            other.scope.is_none(),
            "only a write can make a pointer available, and only a read can make it visible"
        );
        Ok(self.access_through(pointer, own))
    }

    /// A logical pointer's alignment follows from its layout, so a promise could only be false.
    #[inline(always)]
    fn access_through(&self, pointer: Pointer, stated: MemoryAccess) -> MemoryAccess {
        let is_address =
            self.is_kernel() || pointer.ty.class == StorageClass::PhysicalStorageBuffer;
        let align = stated.align.filter(|_| is_address);
        MemoryAccess { access: stated.access | pointer.access, align, ..stated }
    }

    /// What one set of memory operands asks of a read, and of a write.
    #[inline(always)]
    pub fn memory_operands(
        &mut self,
        operands: &mut Operands<'w>,
    ) -> Result<(MemoryAccess, MemoryAccess)> {
        let mask = operands.optional().unwrap_or(0);
        self.check_mask(
            OperandKind::MemoryAccess,
            mask,
            (Mask::all() - Mask::ALIAS_SCOPE_INTEL_MASK - Mask::NO_ALIAS_INTEL_MASK).bits(),
        )?;
        let align = if mask & Mask::ALIGNED.bits() != 0 { Some(operands.literal()?) } else { None };
        ensure!(align.is_none_or(u32::is_power_of_two), "the alignment must be a power of two");
        let unscoped = MemoryAccess {
            access: pairs::flags_of(mask, pairs::MemoryAccesses::ALL),
            align,
            scope: None,
        };
        let mut scoped = |bit: Mask| -> Result<MemoryAccess> {
            if mask & bit.bits() == 0 {
                return Ok(unscoped);
            }
            Ok(MemoryAccess {
                access: unscoped.access | pairs::flags_of(bit.bits(), pairs::ScopedAccesses::ALL),
                scope: Some(self.memory_scope(operands.id()?)?),
                align,
            })
        };
        let write = scoped(Mask::MAKE_POINTER_AVAILABLE)?;
        Ok((scoped(Mask::MAKE_POINTER_VISIBLE)?, write))
    }

    /// As [`Self::pointer_to`], with the type that the memory holds.
    #[inline(always)]
    fn accessed(&mut self, pointer: Pointer, ty: TypeId, what: &str) -> Result<(Value, TypeId)> {
        let held = pointer.ty.pointee.unwrap_or(ty);
        if held != ty && self.tolerate_held_type(ty, held, what)? {
            return Ok((pointer.value, held));
        }
        Ok((self.pointer_to(pointer, ty, what)?, held))
    }

    #[inline(always)]
    fn load(&mut self, operands: &mut Operands<'w>) -> Result {
        let id = operands.id()?;
        if self.is_robust_chain(id) {
            return self.robust_access(id, Op::LoadIf, operands.rest().into());
        }
        let pointer = self.pointer(id)?;
        match self.outcome.value {
            Some(ty) if is_plain(pointer, self.outcome.ty, operands) && !ty.is_pointer() => {
                let value = self.load_value(pointer.value, ty, MemoryAccess::default())?;
                self.define_value(value)
            }
            _ => self.load_qualified(pointer, operands.rest().into()),
        }
    }

    #[inline(never)]
    fn load_qualified(&mut self, pointer: Pointer, mut operands: Operands<'w>) -> Result {
        let mut access = self.memory_access(&mut operands, pointer, false)?;
        let (from, held) = self.accessed(pointer, self.outcome.ty, "the result")?;
        // An image's qualifiers are about its texels, not its handle.
        if !pointer.access.is_empty()
            && self.kind(self.innermost_element(self.outcome.ty)) == Kind::Handle
        {
            self.outcome.access |= pointer.access;
            access.access -= pointer.access;
        }
        match self.outcome.value {
            Some(ty) if held == self.outcome.ty && !ty.is_pointer() => {
                let value = self.load_value(from, ty, access)?;
                self.define_value(value)?
            }
            _ => self.load_converted(from, held, access)?,
        }
        operands.end()
    }

    /// Loads an aggregate, a pointer, or what memory holds as another type.
    #[cold]
    fn load_converted(&mut self, from: Value, held: TypeId, access: MemoryAccess) -> Result {
        let loaded = match self.info(held).holds.empty_array {
            true => self.load_around_empty_arrays(from, held, access)?,
            false => self.load_object(from, access)?,
        };
        let repr = match loaded {
            Repr::One(flag) if self.is_int_for_bool(self.outcome.ty, held) => {
                let ty = self.result_type()?;
                let [one, zero] = [1, 0].map(|bits| self.module.splat(ty, bits));
                Repr::One(self.alu(Op::Select, &[flag, one, zero], ty)?)
            }
            Repr::One(value) => Repr::One(self.coerce(value, self.result_type()?)?),
            aggregate => aggregate,
        };
        self.define_repr(repr)
    }

    #[inline(always)]
    fn store(&mut self, operands: &mut Operands<'w>) -> Result {
        let id = operands.id()?;
        if self.is_robust_chain(id) {
            return self.robust_access(id, Op::StoreIf, operands.rest().into());
        }
        let (pointer, object) = (self.pointer(id)?, self.object(operands.id()?)?);
        match object.repr {
            Repr::One(value)
                if is_plain(pointer, object.ty, operands) && !self.type_of(value).is_pointer() =>
            {
                self.store_value(pointer.value, value, MemoryAccess::default())
            }
            repr => self.store_qualified(pointer, repr, object.ty, operands.rest().into()),
        }
    }

    #[inline(never)]
    fn store_qualified(
        &mut self,
        pointer: Pointer,
        repr: Repr,
        ty: TypeId,
        mut operands: Operands<'w>,
    ) -> Result {
        let access = self.memory_access(&mut operands, pointer, true)?;
        let (to, held) = self.accessed(pointer, ty, "the object")?;
        self.store_converted(to, held, repr, ty, access)?;
        operands.end()
    }

    /// Stores an object in memory that may hold it as another type.
    fn store_converted(
        &mut self,
        to: Value,
        held: TypeId,
        repr: Repr,
        ty: TypeId,
        access: MemoryAccess,
    ) -> Result {
        match repr {
            Repr::One(word) if self.is_int_for_bool(ty, held) => {
                let zero = self.module.zero(self.type_of(word));
                let flag = self.compute(Op::INe, &[word, zero])?;
                self.store_object(to, Repr::One(flag), access)
            }
            repr if self.info(held).holds.empty_array => {
                self.store_around_empty_arrays(to, held, repr, access)
            }
            repr => self.store_object(to, repr, access),
        }
    }

    /// One set of memory operands serves both sides; with two, the target's comes first.
    pub fn copy_accesses(
        &mut self,
        operands: &mut Operands<'w>,
        target: Pointer,
        source: Pointer,
    ) -> Result<(MemoryAccess, MemoryAccess)> {
        let (mut read, write) = self.memory_operands(operands)?;
        if !operands.is_empty() {
            read = self.memory_operands(operands)?.0;
        }
        Ok((self.access_through(target, write), self.access_through(source, read)))
    }

    fn copy_memory(&mut self, operands: &mut Operands<'w>) -> Result {
        let (target, source) = (self.pointer(operands.id()?)?, self.pointer(operands.id()?)?);
        let Some(ty) = target.ty.pointee.or(source.ty.pointee) else {
            invalid!("one of the pointers must be typed")
        };
        let to = self.pointer_to(target, ty, "the target")?;
        let (from, held) = match source.ty.pointee {
            Some(held) if self.are_twins(ty, held) => self.accessed(source, ty, "the target")?,
            _ => (self.pointer_to(source, ty, "the target")?, ty),
        };
        ensure!(!self.has_runtime_length(self.memory_type(ty)?), "it cannot copy a runtime array");
        let (write, read) = self.copy_accesses(operands, target, source)?;
        let ty = if self.info(held).holds.empty_array { held } else { ty };
        self.copy_around_empty_arrays([(to, write), (from, read)], ty)
    }

    fn copy_memory_sized(&mut self, operands: &mut Operands<'w>) -> Result {
        let (target, source) = (self.pointer(operands.id()?)?, self.pointer(operands.id()?)?);
        let size = self.value(operands.id()?)?;
        let (write, read) = self.copy_accesses(operands, target, source)?;
        self.note_loose_pointer();
        self.effect(Op::CopyBytes, &[target.value, source.value, size], &write.copying_from(read))
    }

    /// A lifetime of some bytes only is left out, which makes no defined program behave otherwise.
    fn lifetime(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let (pointer, size) = (self.pointer(operands.id()?)?, operands.literal()?);
        ensure!(
            pointer.ty.class == StorageClass::Function,
            "the pointer must have the storage class Function"
        );
        if size == 0 { self.effect(op, &[pointer.value], &[]) } else { Ok(()) }
    }

    fn prefetch(&mut self, operands: &mut Operands<'w>) -> Result {
        let pointer_and_size = self.values::<2>(operands)?;
        let _cache_hints = self.remaining_values(operands)?;
        self.effect(Op::Prefetch, &pointer_and_size, &[])
    }
}
