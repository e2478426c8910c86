//! Access chains, and the casts and comparisons of pointers.

use spirv::{MemorySemantics, StorageClass};

use crate::builder::prelude::*;
use crate::builder::rules::composites::check_index_count;

handlers! {
    Functions {
        AccessChain | InBoundsAccessChain => access_chain(true, false),
        PtrAccessChain | InBoundsPtrAccessChain => access_chain(true, true),
        UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => access_chain(false, false),
        UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR => access_chain(false, true),
        ArrayLength => array_length(true),
        UntypedArrayLengthKHR => array_length(false),
        BufferPointerEXT => buffer_pointer(),
        PtrEqual => compare_pointers(true),
        PtrNotEqual => compare_pointers(false),
        PtrDiff => pointer_difference(),
        ConvertPtrToU => address_conversion(Op::PtrToInt),
        ConvertUToPtr => address_conversion(Op::IntToPtr),
        PtrCastToGeneric => generic_cast(Op::Cast, true),
        GenericCastToPtr => generic_cast(Op::Cast, false),
        GenericCastToPtrExplicit => generic_cast(Op::TryCast, false),
        GenericPtrMemSemantics => generic_semantics(),
        SizeOf => size_of(),
    }
}

impl<'w> Builder<'w> {
    /// The base of an access, and the type that it starts from. An untyped form names that first.
    #[inline(always)]
    fn chain_base(
        &mut self,
        operands: &mut Operands<'w>,
        is_typed: bool,
    ) -> Result<(Pointer, TypeId)> {
        let named = if is_typed { None } else { Some(self.type_id(operands.id()?)?) };
        let mut base = self.pointer(operands.id()?)?;
        let Some(ty) = named.or(base.ty.pointee) else {
            invalid!("the base must be a typed pointer")
        };
        if !is_typed {
            base.value = self.view_as(base.value, self.memory_type(ty)?)?;
        }
        Ok((base, ty))
    }

    #[inline(always)]
    fn access_chain(
        &mut self,
        operands: &mut Operands<'w>,
        is_typed: bool,
        has_element: bool,
    ) -> Result {
        let result = self.pointer_type(self.outcome.ty)?;
        let (mut base, mut ty) = self.chain_base(operands, is_typed)?;
        if self.folding && has_element && operands.len() == 1 {
            (base, ty) = self.retype_constant_step(base, ty, result)?;
        }
        if base.ty.class != result.class {
            return Err(self.class_mismatch(base.ty.class, result.class, "the base"));
        }
        let mut pointer = base.value;
        self.outcome.access |= base.access;
        if has_element {
            let element = self.value(operands.id()?)?;
            pointer =
                self.step_pointer(pointer, element, self.pointer_stride(pointer, base.ty.stride)?)?;
        }
        check_index_count(operands.len())?;
        while let Some(id) = operands.optional() {
            let child = if let Kind::Struct(_) = self.kind(ty) {
                let member = self.constant_int(id)?.try_into().unwrap_or(u32::MAX);
                ty = self.child_type(ty, member)?;
                self.child_pointer(pointer, self.pointee(pointer)?, member)?
            } else {
                let mut index = self.value(id)?;
                self.check_index(id, base.value)?;
                if self.info(ty).is_empty_array {
                    index = self.module.zero(self.type_of(index));
                }
                ty = self.child_type(ty, 0)?;
                self.element_pointer(pointer, self.pointee(pointer)?, index)?
            };
            pointer = child.pointer;
            self.outcome.access |= child.access;
        }
        match result.pointee {
            Some(pointee) if is_typed => {
                self.check_type(pointee, ty, "what the result points to")?
            }
            None if !is_typed => {}
            _ => invalid!(
                "the result type must be {} pointer",
                if is_typed { "a typed" } else { "an untyped" }
            ),
        }
        self.define_value(pointer)
    }

    /// LLVM's pointers have no pointee, and its translator leaves out the cast before a constant
    /// step. The step is in units of what the result points to.
    #[cold]
    fn retype_constant_step(
        &mut self,
        mut base: Pointer,
        ty: TypeId,
        result: PointerType,
    ) -> Result<(Pointer, TypeId)> {
        match result.pointee {
            Some(unit) if self.is_kernel() && self.tolerate_step_type(unit, ty)? => {
                base.value = self.view_as(base.value, self.memory_type(unit)?)?;
                base.ty.stride = result.stride;
                Ok((base, unit))
            }
            _ => Ok((base, ty)),
        }
    }

    fn array_length(&mut self, operands: &mut Operands<'w>, is_typed: bool) -> Result {
        let (block, _) = self.chain_base(operands, is_typed)?;
        self.define_op(Op::ArrayLength, &[block.value], &[Attr::Index(operands.literal()?)])
    }

    fn buffer_pointer(&mut self, operands: &mut Operands<'w>) -> Result {
        let descriptor = self.pointer(operands.id()?)?;
        self.outcome.access |= descriptor.access;
        self.define_op(Op::BufferPointer, &[descriptor.value], &[])
    }

    /// Two pointers as one type, and the first as it was declared.
    fn pointer_pair(&mut self, operands: &mut Operands<'w>) -> Result<([Value; 2], Pointer)> {
        let (a, b) = (self.pointer(operands.id()?)?, self.pointer(operands.id()?)?);
        let is_alike = a.ty.pointee.zip(b.ty.pointee).is_none_or(|(a, b)| a == b);
        ensure!(a.ty.class == b.ty.class && is_alike, "both pointers must have one type");
        let ty = self.type_of(a.value);
        let is_same = self.type_of(b.value) == ty;
        let b = if is_same { b.value } else { self.produce(Op::Cast, &[b.value], &[], ty)? };
        Ok(([a.value, b], a))
    }

    fn compare_pointers(&mut self, operands: &mut Operands<'w>, wants_equal: bool) -> Result {
        let (pointers, _) = self.pointer_pair(operands)?;
        let is_equal = self.produce(Op::PtrEq, &pointers, &[], Type::BOOL)?;
        let result = if wants_equal { is_equal } else { self.compute(Op::Not, &[is_equal])? };
        self.define(result)
    }

    fn pointer_difference(&mut self, operands: &mut Operands<'w>) -> Result {
        let (pointers, first) = self.pointer_pair(operands)?;
        // Untyped pointers are into an array of bytes, whatever their ArrayStride.
        let stride = match first.ty.pointee {
            Some(_) => self.pointer_stride(first.value, first.ty.stride)?,
            None => 1,
        };
        self.define_op(Op::PtrDiff, &pointers, &[Attr::Stride(stride)])
    }

    fn address_conversion(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let value = self.value(operands.id()?)?;
        self.check_has_address(self.type_of(value))?;
        self.check_has_address(self.result_type()?)?;
        self.define_op(op, &[value], &[])
    }

    fn generic_cast(&mut self, operands: &mut Operands<'w>, op: Op, to_generic: bool) -> Result {
        let (from, to) = (self.pointer(operands.id()?)?, self.pointer_type(self.outcome.ty)?);
        let is_generic = |class: StorageClass| class == StorageClass::Generic;
        let direction = if to_generic { "to" } else { "from" };
        ensure!(
            is_generic(to.class) == to_generic && is_generic(from.ty.class) != to_generic,
            "it must cast {direction} the storage class Generic"
        );
        if let Some((from, to)) = from.ty.pointee.zip(to.pointee) {
            self.check_type(to, from, "what the result points to")?;
        }
        ensure!(
            op != Op::TryCast || operands.literal()? == to.class as u32,
            "the storage class must be that of the result type"
        );
        self.outcome.access |= from.access;
        self.note_loose_pointer();
        self.define_op(op, &[from.value], &[])
    }

    fn generic_semantics(&mut self, operands: &mut Operands<'w>) -> Result {
        let pointer = self.pointer(operands.id()?)?.value;
        let mut semantics = self.int32(0);
        for (space, mask) in [
            (Space::Workgroup, MemorySemantics::WORKGROUP_MEMORY),
            (Space::Global, MemorySemantics::CROSS_WORKGROUP_MEMORY),
        ] {
            let ty = self.type_of(pointer).in_space(space);
            let (cast, null) =
                (self.produce(Op::TryCast, &[pointer], &[], ty)?, self.module.zero(ty));
            let (is_elsewhere, mask) =
                (self.produce(Op::PtrEq, &[cast, null], &[], Type::BOOL)?, self.int32(mask.bits()));
            semantics = self.alu(Op::Select, &[is_elsewhere, semantics, mask], Type::I32)?;
        }
        self.define(semantics)
    }

    fn size_of(&mut self, operands: &mut Operands<'w>) -> Result {
        let pointer = self.pointer(operands.id()?)?.value;
        self.pointee(pointer)?;
        let size = self.int32(self.pointee_size(pointer)?);
        self.define(size)
    }
}
