//! Aggregate objects: split into leaves when small, kept in memory when large.

use smallvec::SmallVec;
use spv2ir_ir::{Constant, Cursor};

use crate::builder::code::memory::MemoryAccess;
use crate::builder::prelude::*;

pub type LeafTypes = SmallVec<[Type; 16]>;

impl Builder<'_> {
    /// Whether objects of this type stay in memory.
    #[inline]
    pub fn is_large(&self, ty: Type) -> bool {
        self.module.types.split_count(ty).is_none()
    }

    /// Adds the value type of each leaf of a type that is not large.
    pub fn push_leaf_types(&self, ty: Type, out: &mut LeafTypes) {
        let types = &self.module.types;
        types.for_each_leaf(ty, 0, &mut |leaf, _| out.extend(types.value_type(leaf)));
    }

    pub fn split(&mut self, leaves: &[Value]) -> Result<Repr> {
        self.charge(leaves.len() / 4)?;
        let start = self.leaves.len() as u32;
        leaves.iter().for_each(|&leaf| self.leaves.push(leaf));
        Ok(Repr::Split(start))
    }

    /// The object of a type that is not large, from its leaves.
    pub fn assemble(&mut self, ty: Type, leaves: &[Value]) -> Result<Repr> {
        match *leaves {
            [only] if !self.module.types.is_aggregate(ty) => Ok(Repr::One(only)),
            _ => self.split(leaves),
        }
    }

    /// Defines the current instruction's result by its leaves, which must fit the result type.
    pub fn define_leaves(&mut self, leaves: &[Value]) -> Result {
        let (ty, mut expected) = (self.memory_type(self.outcome.ty)?, LeafTypes::new());
        ensure!(!self.is_large(ty), "the result type is too large an aggregate");
        self.push_leaf_types(ty, &mut expected);
        if !leaves.iter().map(|&leaf| self.type_of(leaf)).eq(expected) {
            let types: Vec<_> = leaves
                .iter()
                .map(|&leaf| self.module.display_type(self.type_of(leaf)).to_string())
                .collect();
            invalid!("the result type must be made of {}", types.join(", "));
        }
        let repr = self.assemble(ty, leaves)?;
        self.define_repr(repr)
    }

    pub fn leaves_of(&mut self, object: Object) -> Result<Values> {
        let mut leaves = Values::new();
        self.push_leaves(object.repr, self.memory_type(object.ty)?, &mut leaves)?;
        Ok(leaves)
    }

    /// Adds the leaves of an object whose type is not large.
    pub fn push_leaves(&mut self, repr: Repr, ty: Type, out: &mut Values) -> Result {
        let Some(count) = self.module.types.split_count(ty) else {
            invalid!("an operand is too large an aggregate")
        };
        match repr {
            Repr::One(value) => out.push(value),
            Repr::Split(start) => {
                out.extend_from_slice(&self.leaves[start as usize..(start + count) as usize])
            }
            Repr::Memory(pointer) => self.load_leaves(pointer, MemoryAccess::default(), out)?,
            Repr::Constant(constant) => self.push_constant_leaves(constant, out)?,
        }
        Ok(())
    }

    fn push_constant_leaves(&mut self, constant: Value, out: &mut Values) -> Result {
        self.charge(1)?;
        let Some(count) = self.module.types.child_count(self.type_of(constant)) else {
            out.push(constant);
            return Ok(());
        };
        (0..count).try_for_each(|index| match self.module.constant_child(constant, index) {
            Some(child) => self.push_constant_leaves(child, out),
            None => invalid!("a constant lacks a constituent"),
        })
    }

    /// How a constant of any type is held.
    pub fn constant_repr(&self, constant: Value) -> Repr {
        if self.module.types.is_aggregate(self.type_of(constant)) {
            Repr::Constant(constant)
        } else {
            Repr::One(constant)
        }
    }

    /// New function memory.
    pub fn local(&mut self, ty: Type, attrs: &[Attr], flags: Flags) -> Result<Value> {
        let Some(at) = self.body.locals else { return Err(self.not_constant(Op::Local)) };
        let results = [self.module.types.pointer(Space::Function, ty)?];
        let new = NewInst::new(Op::Local, &[], &results).attrs(attrs).flags(flags);
        let inst = self.module.insert(at, new, self.origin);
        self.body.locals = Some(Cursor::After(inst));
        Ok(self.module.inst(inst).result())
    }

    pub fn temporary(&mut self, ty: Type) -> Result<Value> {
        self.local(ty, &[], Flags::empty())
    }

    /// A new temporary that holds a copy of an object.
    pub fn spill(&mut self, repr: Repr, ty: Type) -> Result<Value> {
        let temporary = self.temporary(ty)?;
        self.store_object(temporary, repr, MemoryAccess::default())?;
        Ok(temporary)
    }

    /// A pointer to a read-only variable that holds a constant.
    fn constant_in_memory(&mut self, constant: Value) -> Result<Value> {
        if let Some(&pointer) = self.constant_memory.get(&constant) {
            return Ok(pointer);
        }
        let space = if self.is_kernel() { Space::Constant } else { Space::Private };
        let variable = self.module.add_variable(space, Some(self.type_of(constant)))?;
        let variable = self.module.variable_mut(variable);
        variable.initializer = Some(constant);
        variable.qualifiers.access = Access::READ_ONLY;
        self.constant_memory.insert(constant, variable.pointer());
        Ok(variable.pointer())
    }

    #[inline]
    pub fn pointee(&self, pointer: Value) -> Result<Type> {
        self.module
            .types
            .pointee(self.type_of(pointer))
            .ok_or_else(|| error!(Invalid, "the pointer has no type to access"))
    }

    /// Reads the object that a typed pointer points to.
    #[inline(always)]
    pub fn load_object(&mut self, pointer: Value, access: MemoryAccess) -> Result<Repr> {
        let ty = self.pointee(pointer)?;
        if let Some(value_type) = self.module.types.value_type(ty) {
            return Ok(Repr::One(self.load_leaf(pointer, value_type, access)));
        }
        self.load_aggregate(pointer, ty, access)
    }

    /// `ty` must be the value type of the pointee.
    #[inline(always)]
    fn load_leaf(&mut self, pointer: Value, ty: Type, access: MemoryAccess) -> Value {
        let flags = self.flags_for(Some(ty));
        if access.is_plain() {
            return self.append_value(Op::Load, &[pointer], &[], flags, ty);
        }
        let inst = self
            .append(NewInst::new(Op::Load, &[pointer], &[ty]).attrs(&access.attrs()).flags(flags));
        self.module.inst(inst).result()
    }

    #[inline(never)]
    fn load_aggregate(&mut self, pointer: Value, ty: Type, access: MemoryAccess) -> Result<Repr> {
        if !self.is_large(ty) {
            let mut leaves = Values::new();
            self.load_leaves(pointer, access, &mut leaves)?;
            return self.split(&leaves);
        }
        ensure!(!self.has_runtime_length(ty), "an object cannot hold a runtime array");
        if self.type_of(pointer).space().is_some_and(Space::is_read_only)
            && access.access.is_empty()
        {
            return Ok(Repr::Memory(pointer));
        }
        let temporary = self.temporary(ty)?;
        self.effect(Op::Copy, &[temporary, pointer], &access.source_attrs())?;
        Ok(Repr::Memory(temporary))
    }

    pub fn has_runtime_length(&self, mut ty: Type) -> bool {
        while let Some(last) = self.module.types.members(ty).last() {
            ty = last.ty;
        }
        matches!(self.module.types.kind(ty), TypeKind::Array(array) if array.length.is_none())
    }

    fn load_leaves(&mut self, pointer: Value, access: MemoryAccess, out: &mut Values) -> Result {
        let ty = self.pointee(pointer)?;
        if let TypeKind::Matrix(matrix) = self.module.types.kind(ty)
            && let (Some(space), Some(column)) =
                (self.type_of(pointer).space(), self.module.types.element(ty))
            && access.is_plain()
            && self.outcome.flags.is_empty()
        {
            // Matrices are most of the aggregates that shaders load.
            let (none, to_column) = (Flags::empty(), self.module.types.pointer(space, column)?);
            for index in 0..matrix.columns {
                let operands = [pointer, self.int32(index)];
                let from = self.append_value(Op::Index, &operands, &[], none, to_column);
                out.push(self.append_value(Op::Load, &[from], &[], none, matrix.column));
            }
            return Ok(());
        }
        self.for_each_leaf_pointer(pointer, access, &mut |builder, pointer, ty, access| {
            out.push(builder.load_leaf(pointer, ty, access));
            Ok(())
        })
    }

    /// Writes an object through a pointer to a type of its shape.
    #[inline(always)]
    pub fn store_object(&mut self, pointer: Value, repr: Repr, access: MemoryAccess) -> Result {
        let ty = self.pointee(pointer)?;
        match repr {
            Repr::One(value) => self.store_leaf(pointer, value, ty.signless(), access),
            _ => self.store_aggregate(pointer, repr, ty, access),
        }
    }

    #[inline(never)]
    fn store_aggregate(
        &mut self,
        pointer: Value,
        repr: Repr,
        ty: Type,
        access: MemoryAccess,
    ) -> Result {
        let from = match repr {
            Repr::Constant(constant)
                if self.module.as_constant(constant) == Some(Constant::Undef) =>
            {
                return Ok(());
            }
            Repr::Constant(constant) if self.is_large(ty) => self.constant_in_memory(constant)?,
            Repr::Memory(from) => from,
            Repr::Constant(_) | Repr::Split(_) | Repr::One(_) => {
                let mut leaves = Values::new();
                self.push_leaves(repr, ty, &mut leaves)?;
                let mut leaves = leaves.into_iter();
                return self.for_each_leaf_pointer(
                    pointer,
                    access,
                    &mut |builder, pointer, ty, access| {
                        leaves
                            .next()
                            .map_or(Ok(()), |leaf| builder.store_leaf(pointer, leaf, ty, access))
                    },
                );
            }
        };
        self.effect(Op::Copy, &[pointer, from], &access.attrs())
    }

    #[inline]
    fn store_leaf(
        &mut self,
        pointer: Value,
        value: Value,
        ty: Type,
        access: MemoryAccess,
    ) -> Result {
        let value = self.coerce(value, ty)?;
        if access.is_plain()
            && self.outcome.flags.is_empty()
            && !self.type_of(pointer).space().is_some_and(Space::is_read_only)
        {
            self.append_effect(Op::Store, &[pointer, value], &[]);
            return Ok(());
        }
        self.effect(Op::Store, &[pointer, value], &access.attrs())
    }

    fn for_each_leaf_pointer(
        &mut self,
        pointer: Value,
        access: MemoryAccess,
        visit: &mut impl FnMut(&mut Self, Value, Type, MemoryAccess) -> Result,
    ) -> Result {
        let ty = self.pointee(pointer)?;
        if let Some(value_type) = self.module.types.value_type(ty) {
            return visit(self, pointer, value_type, access);
        }
        self.charge(0)?;
        for index in 0..self.module.types.child_count(ty).unwrap_or(0) {
            let (child, access) = self.child_access(pointer, access, index)?;
            self.for_each_leaf_pointer(child, access, visit)?;
        }
        Ok(())
    }

    /// The part of an access that reaches one member, element or column.
    #[inline]
    pub fn child_access(
        &mut self,
        pointer: Value,
        access: MemoryAccess,
        index: u32,
    ) -> Result<(Value, MemoryAccess)> {
        let ty = self.pointee(pointer)?;
        let offset = self.module.types.child(ty, index).map_or(0, |(_, offset)| offset);
        let mut access = access.at_offset(offset);
        access.access |= self.member_access(ty, index);
        Ok((self.child_pointer(pointer, index)?, access))
    }
}
