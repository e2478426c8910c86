//! Loads and stores objects of any type.

use spv2ir_ir::{Constant, Scope};

use super::derefs::Child;
use crate::builder::prelude::*;

/// How one access is made.
#[derive(Clone, Copy, Default)]
pub struct MemoryAccess {
    pub access: Access,
    pub align: Option<u32>,
    pub scope: Option<Scope>,
}

impl MemoryAccess {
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
}

impl Builder<'_> {
    /// Writes a load or a store of one value.
    #[inline(always)]
    fn access(
        &mut self,
        op: Op,
        operands: &[Value],
        access: MemoryAccess,
        results: &[Type],
    ) -> Result<Value> {
        let flags = self.flags_for(results);
        Ok(match (access.access.is_empty() && access.scope.is_none(), access.align) {
            (true, None) => self.write_inlined(op, operands, &[], flags, results)?,
            (true, Some(bytes)) => {
                self.write_inlined(op, operands, &[Attr::Align(bytes)], flags, results)?
            }
            (false, _) => self.write(op, operands, &access.attrs(), flags, results)?,
        })
    }

    #[inline(always)]
    pub fn load_value(&mut self, pointer: Value, ty: Type, access: MemoryAccess) -> Result<Value> {
        self.access(Op::Load, &[pointer], access, &[ty])
    }

    #[inline(always)]
    pub fn store_value(&mut self, pointer: Value, value: Value, access: MemoryAccess) -> Result {
        self.access(Op::Store, &[pointer, value], access, &[]).map(drop)
    }

    /// Reads the object that a typed pointer points to.
    pub fn load_object(&mut self, pointer: Value, access: MemoryAccess) -> Result<Repr> {
        let ty = self.pointee(pointer)?;
        if !self.is_large(ty) {
            let mut leaves = Values::new();
            self.load_leaves(pointer, access, &mut leaves)?;
            return self.assemble(ty, &leaves);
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

    pub fn load_leaves(
        &mut self,
        pointer: Value,
        access: MemoryAccess,
        out: &mut Values,
    ) -> Result {
        if let Some(ty) = self.module.types.value_type(self.pointee(pointer)?) {
            return self
                .produce(Op::Load, &[pointer], &access.attrs(), ty)
                .map(|leaf| out.push(leaf));
        }
        self.for_each_leaf_pointer(pointer, access, &mut |builder, pointer, ty, access| {
            builder.load_value(pointer, ty, access).map(|leaf| out.push(leaf))
        })
    }

    /// Writes an object through a pointer to a type of its shape.
    pub fn store_object(&mut self, pointer: Value, repr: Repr, access: MemoryAccess) -> Result {
        let ty = self.pointee(pointer)?;
        let from = match repr {
            Repr::One(value) => return self.store_leaf(pointer, value, ty.signless(), access),
            Repr::Constant(constant)
                if self.module.as_constant(constant) == Some(Constant::Undef) =>
            {
                return Ok(());
            }
            Repr::Constant(constant) if self.is_large(ty) => self.constant_in_memory(constant)?,
            Repr::Memory(from) => from,
            Repr::Constant(_) | Repr::Split(_) => {
                let mut leaves = Values::new();
                self.push_leaves(repr, ty, &mut leaves)?;
                let mut leaves = leaves.iter();
                return self.for_each_leaf_pointer(
                    pointer,
                    access,
                    &mut |builder, to, ty, access| {
                        leaves
                            .next()
                            .map_or(Ok(()), |&leaf| builder.store_leaf(to, leaf, ty, access))
                    },
                );
            }
        };
        self.effect(Op::Copy, &[pointer, from], &access.attrs())
    }

    fn store_leaf(
        &mut self,
        pointer: Value,
        value: Value,
        ty: Type,
        access: MemoryAccess,
    ) -> Result {
        let value = self.coerce(value, ty)?;
        self.store_value(pointer, value, access)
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

    /// Visits a pointer to each leaf of an aggregate, with its value type and its part of the access.
    fn for_each_leaf_pointer(
        &mut self,
        pointer: Value,
        access: MemoryAccess,
        visit: &mut impl FnMut(&mut Self, Value, Type, MemoryAccess) -> Result,
    ) -> Result {
        let whole = self.pointee(pointer)?;
        self.charge(0)?;
        for index in 0..self.module.types.child_count(whole).unwrap_or(0) {
            let (child, access) = self.child_access(pointer, whole, access, index)?;
            match self.module.types.value_type(child.ty) {
                Some(leaf) => visit(self, child.pointer, leaf, access)?,
                None => self.for_each_leaf_pointer(child.pointer, access, visit)?,
            }
        }
        Ok(())
    }

    /// As [`Self::child_pointer`], with the part of an access that reaches the child.
    #[inline(always)]
    pub fn child_access(
        &mut self,
        pointer: Value,
        whole: Type,
        mut access: MemoryAccess,
        index: u32,
    ) -> Result<(Child, MemoryAccess)> {
        if let Some(align) = access.align {
            let offset = self.module.types.child(whole, index).map_or(0, |(_, offset)| offset);
            access.align = Some(1 << (offset | u64::from(align)).trailing_zeros());
        }
        let child = self.child_pointer(pointer, whole, index)?;
        access.access |= child.access;
        Ok((child, access))
    }
}
