//! Pointer operands, and the pointers to their parts.

use spv2ir_ir::{Constant, TypeError};

use crate::builder::prelude::*;

#[derive(Clone, Copy)]
pub struct Pointer {
    pub value: Value,
    pub ty: PointerType,
    pub access: Access,
}

/// A part of what a pointer points to.
pub struct Child {
    pub pointer: Value,
    pub ty: Type,
    /// The qualifiers that a member adds to each access.
    pub access: Access,
}

impl Builder<'_> {
    #[inline(always)]
    pub fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let (mut value, object) = self.typed_value(id)?;
        let Kind::Pointer(ty) = self.kind(object.ty) else {
            return Err(self.not_a(id, "a pointer"));
        };
        // It came from memory whose type was declared before its own.
        if self.type_of(value).is_untyped_pointer() && ty.pointee.is_some() {
            value = self.recast(value, self.value_type(object.ty)?)?;
        }
        Ok(Pointer { value, ty, access: object.access() })
    }

    /// A pointer through which an object of this type is accessed.
    #[inline(always)]
    pub fn pointer_to(&mut self, pointer: Pointer, ty: TypeId, what: &str) -> Result<Value> {
        Ok(match pointer.ty.pointee {
            Some(pointee) => self.check_type(ty, pointee, what).map(|()| pointer.value)?,
            None => self.view_as(pointer.value, self.memory_type(ty)?)?,
        })
    }

    /// The same address with this pointee. A matrix keeps the layout of the member that it is in.
    #[cold]
    pub fn view_as(&mut self, pointer: Value, pointee: Type) -> Result<Value> {
        let (ty, types) = (self.type_of(pointer), &mut self.module.types);
        let keeps_layout = |current: Type| {
            matches!(types.kind(current), TypeKind::Matrix(_) | TypeKind::Strided(..))
        };
        if types.pointee(ty).is_some_and(|current| {
            current == pointee || keeps_layout(current) && types.same_shape(current, pointee)
        }) {
            return Ok(pointer);
        }
        let cast = types.pointer(ty.space().unwrap_or(Space::Function), pointee)?;
        self.note_loose_pointer();
        self.produce(Op::Cast, &[pointer], &[], cast)
    }

    /// A value as exactly this type, which only a pointer's pointee may differ from.
    #[inline(always)]
    pub fn coerce(&mut self, value: Value, ty: Type) -> Result<Value> {
        let found = self.type_of(value);
        if found == ty || self.module.types.value_type(ty) == Some(found) {
            Ok(value)
        } else {
            self.recast(value, ty)
        }
    }

    #[cold]
    fn recast(&mut self, value: Value, ty: Type) -> Result<Value> {
        let (found, types) = (self.type_of(value), &self.module.types);
        let names = (self.module.display_type(found), self.module.display_type(ty));
        ensure!(
            found.is_pointer() && found.space() == ty.space(),
            "a value has the type {}, where {} is needed",
            names.0,
            names.1
        );
        let has_layout = |ty| types.pointee(ty).is_some_and(|it| self.has_matrix_layout(it));
        if has_layout(found) || has_layout(ty) {
            return Err(error!(
                Unsupported,
                "Unhandled pointer: {} would lose its matrix layout as {}", names.0, names.1
            ));
        }
        drop(names);
        self.note_loose_pointer();
        match self.module.as_constant(value) {
            Some(Constant::Zero | Constant::Undef) => {
                self.fold(Op::Cast, &[value], &[], Flags::empty(), &[ty])
            }
            _ => self.produce(Op::Cast, &[value], &[], ty),
        }
    }

    fn has_matrix_layout(&self, ty: Type) -> bool {
        match self.module.types.kind(ty) {
            TypeKind::Array(array) => self.has_matrix_layout(array.element),
            TypeKind::Matrix(matrix) => matrix.layout.is_some(),
            kind => matches!(kind, TypeKind::Strided(..)),
        }
    }

    #[inline(always)]
    pub fn pointee(&self, pointer: Value) -> Result<Type> {
        self.module
            .types
            .pointee(self.type_of(pointer))
            .ok_or_else(|| error!(Invalid, "the pointer has no type to access"))
    }

    /// An untyped pointer points to a byte.
    pub fn pointee_size(&self, pointer: Value) -> Result<u32> {
        let types = &self.module.types;
        self.fix_sizes(self.type_of(pointer));
        let size = types.pointee(self.type_of(pointer)).map_or(1, |pointee| types.size(pointee));
        size.try_into().map_err(|_| TypeError::TooLarge.into())
    }

    /// A pointer to a member, element, column or component, by a literal index.
    #[inline(always)]
    pub fn child_pointer(&mut self, pointer: Value, whole: Type, index: u32) -> Result<Child> {
        let Some(member) = self.module.types.members(whole).get(index as usize) else {
            let index = self.int32(index);
            return self.element_pointer(pointer, whole, index);
        };
        let (ty, access) = (member.ty, member.qualifiers.access & Access::INHERITED);
        let pointer = self.deref(Op::Member, &[pointer], &[Attr::Index(index)], ty)?;
        Ok(Child { pointer, ty, access })
    }

    /// As [`Self::child_pointer`], by any index. In both, `whole` is what `pointer` points to.
    #[inline(always)]
    pub fn element_pointer(&mut self, pointer: Value, whole: Type, index: Value) -> Result<Child> {
        let access = Access::empty();
        // A vector of one component is a scalar in the IR.
        if whole.is_scalar() {
            return Ok(Child { pointer, ty: whole, access });
        }
        let Some(ty) = self.module.types.element(whole) else {
            invalid!("it indexes what has no elements")
        };
        Ok(Child { pointer: self.deref(Op::Index, &[pointer, index], &[], ty)?, ty, access })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(
        &mut self,
        op: Op,
        operands: &[Value],
        attrs: &[Attr],
        pointee: Type,
    ) -> Result<Value> {
        let space = self.type_of(operands[0]).space().unwrap_or(Space::Function);
        let ty = self.module.types.pointer(space, pointee)?;
        // The result's type comes from the base's, so only an index can be wrong.
        let is_index =
            |&index: &Value| self.type_of(index).is_int() && self.type_of(index).is_scalar();
        if operands[1..].iter().all(is_index) && !self.folding {
            return Ok(self.write_sound(NewInst::new(op, operands, &[ty]).attrs(attrs)));
        }
        self.write(op, operands, attrs, Flags::empty(), &[ty])
    }

    /// The pointer `index` strides further on.
    pub fn step_pointer(&mut self, pointer: Value, index: Value, stride: u32) -> Result<Value> {
        if self.module.as_scalar(index) == Some(0) && self.type_of(index).is_int() {
            return Ok(pointer);
        }
        let (attrs, ty) = ([Attr::Stride(stride)], self.type_of(pointer));
        self.note_loose_pointer();
        self.write_inlined(Op::Element, &[pointer, index], &attrs, Flags::empty(), &[ty])
    }
}
