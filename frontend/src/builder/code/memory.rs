//! Loads, stores and copies.

use rspirv::grammar::OperandKind;
use spirv::{MemoryAccess as Mask, StorageClass};
use spv2ir_ir::Scope;

use super::pointers::Pointer;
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
        GroupAsyncCopy => async_copy(),
        UntypedGroupAsyncCopyKHR => untyped_async_copy(),
        GroupWaitEvents => wait_events(),
    }
}

/// How one access is made.
#[derive(Clone, Copy, Default)]
pub struct MemoryAccess {
    pub access: Access,
    pub align: Option<u32>,
    pub scope: Option<Scope>,
}

impl MemoryAccess {
    #[inline]
    pub fn is_plain(self) -> bool {
        self.access.is_empty() && self.align.is_none() && self.scope.is_none()
    }

    #[inline]
    pub fn attrs(self) -> Attrs {
        self.attrs_as(Attr::Access, Attr::Align, Attr::MemoryScope)
    }

    pub fn source_attrs(self) -> Attrs {
        self.attrs_as(Attr::SourceAccess, Attr::SourceAlign, Attr::SourceScope)
    }

    /// The attributes of a copy that writes this way.
    pub fn copying_from(self, read: Self) -> Attrs {
        self.attrs().into_iter().chain(read.source_attrs()).collect()
    }

    #[inline]
    fn attrs_as(
        self,
        access: fn(Access) -> Attr,
        align: fn(u32) -> Attr,
        scope: fn(Scope) -> Attr,
    ) -> Attrs {
        let mut attrs = Attrs::new();
        if !self.access.is_empty() {
            attrs.push(access(self.access));
        }
        if let Some(bytes) = self.align {
            attrs.push(align(bytes));
        }
        if let Some(set) = self.scope {
            attrs.push(scope(set));
        }
        attrs
    }

    /// The same access to a part that lies this far into the object.
    pub fn at_offset(self, offset: u64) -> Self {
        Self {
            align: self.align.map(|align| 1 << (offset | u64::from(align)).trailing_zeros()),
            ..self
        }
    }
}

impl<'w> Builder<'w> {
    /// Reads optional memory operands, for an access through `pointer`.
    #[inline]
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
        Ok(MemoryAccess { access: own.access | inherited.access, ..own })
    }

    /// What one set of memory operands asks of a read, and of a write.
    fn memory_operands(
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
        let plain = MemoryAccess {
            access: pairs::flags_of(mask, pairs::MemoryAccesses::ALL),
            align,
            scope: None,
        };
        let mut scoped = |bit: Mask| -> Result<MemoryAccess> {
            if mask & bit.bits() == 0 {
                return Ok(plain);
            }
            Ok(MemoryAccess {
                access: plain.access | pairs::flags_of(bit.bits(), pairs::ScopedAccesses::ALL),
                scope: Some(self.memory_scope(operands.id()?)?),
                align,
            })
        };
        let write = scoped(Mask::MAKE_POINTER_AVAILABLE)?;
        Ok((scoped(Mask::MAKE_POINTER_VISIBLE)?, write))
    }

    /// Whether an integer is stored to, or loaded from, as many bools.
    #[inline]
    fn is_int_for_bool(&self, object: TypeId, held: TypeId) -> bool {
        object != held
            && (self.info(object).value.zip(self.info(held).value)).is_some_and(|(object, held)| {
                object.is_int() && held.is_bool() && object.count() == held.count()
            })
    }

    /// As [`Self::pointer_to`], with the type that the memory holds. Old compilers load and store an
    /// aggregate as its twin, and a bool as an integer.
    #[inline]
    fn accessed(&mut self, pointer: Pointer, ty: TypeId, what: &str) -> Result<(Value, TypeId)> {
        let held = pointer.ty.pointee.unwrap_or(ty);
        if held != ty && (self.are_twins(ty, held) || self.is_int_for_bool(ty, held)) {
            self.tolerate(self.wrong_type(ty, held, what))?;
            return Ok((pointer.value, held));
        }
        Ok((self.pointer_to(pointer, ty, what)?, held))
    }

    fn load(&mut self, operands: &mut Operands<'w>) -> Result {
        let pointer = self.pointer(operands.id()?)?;
        let mut access = self.memory_access(operands, pointer, false)?;
        let (from, held) = self.accessed(pointer, self.outcome.ty, "the result")?;
        // An image's qualifiers are about its texels, not its handle.
        if self.kind(self.innermost_element(self.outcome.ty)) == Kind::Handle {
            self.outcome.access |= pointer.access;
            access.access -= pointer.access;
        }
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

    fn store(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointer, object) = (self.pointer(operands.id()?)?, self.object(operands.id()?)?);
        let access = self.memory_access(operands, pointer, true)?;
        let (to, held) = self.accessed(pointer, object.ty, "the object")?;
        match object.repr {
            Repr::One(word) if self.is_int_for_bool(object.ty, held) => {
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

    fn copy_attrs(
        &mut self,
        operands: &mut Operands<'w>,
        target: Pointer,
        source: Pointer,
    ) -> Result<Attrs> {
        self.copy_accesses(operands, target, source).map(|(write, read)| write.copying_from(read))
    }

    /// One set of memory operands serves both sides; with two, the target's comes first.
    fn copy_accesses(
        &mut self,
        operands: &mut Operands<'w>,
        target: Pointer,
        source: Pointer,
    ) -> Result<(MemoryAccess, MemoryAccess)> {
        let (mut read, mut write) = self.memory_operands(operands)?;
        if !operands.is_empty() {
            read = self.memory_operands(operands)?.0;
        }
        write.access |= target.access;
        read.access |= source.access;
        Ok((write, read))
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
        let (size, attrs) =
            (self.value(operands.id()?)?, self.copy_attrs(operands, target, source)?);
        self.effect(Op::CopyBytes, &[target.value, source.value, size], &attrs)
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

    fn async_copy(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.group_scope(operands.id()?)?;
        let (to, from) = self.async_pointers(operands)?;
        let element = to
            .ty
            .pointee
            .and_then(|ty| self.info(ty).value)
            .filter(|ty| ty.is_numeric() && !ty.is_bool());
        ensure!(
            element.is_some(),
            "Destination must point to an integer or float scalar or vector"
        );
        ensure!(
            from.ty.pointee == to.ty.pointee,
            "Source must point to the same type as Destination"
        );
        let rest = self.async_operands(operands)?;
        self.define_op(
            Op::AsyncCopy,
            &[&[to.value, from.value], &rest[..]].concat(),
            &[Attr::Scope(scope)],
        )
    }

    /// Copies elements of a given size, as the vector type that has it. The stride is in bytes.
    fn untyped_async_copy(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.group_scope(operands.id()?)?;
        let (to, from) = self.async_pointers(operands)?;
        let size = self.constant_u32(operands.id()?)?;
        let element = match size {
            1 | 2 | 4 | 8 | 16 => Type::vector(Scalar::I8, size),
            32 | 64 | 128 => Type::vector(Scalar::I64, size / 8),
            _ => {
                return Err(error!(
                    Unsupported,
                    "Unhandled element size of an asynchronous copy: {size}"
                ));
            }
        };
        let [target, source] =
            [self.view_as(to.value, element)?, self.view_as(from.value, element)?];
        let [count, stride, event] = self.async_operands(operands)?;
        let (mut write, mut read) = self.copy_accesses(operands, to, from)?;
        // The element's type is ours, so its alignment is no promise of the program's.
        (read.align, write.align) = (read.align.or(Some(1)), write.align.or(Some(1)));
        let accesses = write.copying_from(read);
        let attrs: Attrs =
            [Attr::Scope(scope)].into_iter().chain(accesses).chain([Attr::Stride(1)]).collect();
        self.define_op(Op::AsyncCopy, &[target, source, count, stride, event], &attrs)
    }

    fn async_pointers(&mut self, operands: &mut Operands<'w>) -> Result<(Pointer, Pointer)> {
        let mut named = |name: &str| {
            let id = operands.id()?;
            ensure!(
                self.object(id).map(|object| matches!(self.kind(object.ty), Kind::Pointer(_)))?,
                "{name} must be a pointer"
            );
            self.pointer(id)
        };
        let (to, from) = (named("Destination")?, named("Source")?);
        let other = match to.ty.class {
            StorageClass::Workgroup => StorageClass::CrossWorkgroup,
            StorageClass::CrossWorkgroup => StorageClass::Workgroup,
            class => invalid!(
                "Destination must point into Workgroup or CrossWorkgroup storage, not {class:?}"
            ),
        };
        ensure!(
            from.ty.class == other,
            "Source must point into {other:?} storage, as Destination points into {:?}",
            to.ty.class
        );
        Ok((to, from))
    }

    /// The count, the stride and the event.
    fn async_operands(&mut self, operands: &mut Operands<'w>) -> Result<[Value; 3]> {
        let [count, stride, event] = self.values(operands)?;
        let address = self.module.environment().address_type();
        for (name, value) in [("Num Elements", count), ("Stride", stride)] {
            let bits = address.element().map_or(0, Scalar::bits);
            ensure!(
                self.type_of(value) == address,
                "{name} must be a {bits}-bit integer scalar, as wide as a pointer"
            );
        }
        let is_event =
            |ty: Option<Type>| ty.is_some_and(|ty| self.module.types.kind(ty) == TypeKind::Event);
        ensure!(is_event(self.info(self.outcome.ty).value), "the result type must be OpTypeEvent");
        ensure!(is_event(Some(self.type_of(event))), "Event must be an OpTypeEvent");
        Ok([count, stride, event])
    }

    fn wait_events(&mut self, operands: &mut Operands<'w>) -> Result {
        let scope = self.group_scope(operands.id()?)?;
        self.direct_with(operands, Op::WaitEvents, &[Attr::Scope(scope)])
    }
}
