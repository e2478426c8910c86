//! Aggregate objects: split into leaves when small, kept in memory when large.

use crate::builder::prelude::*;

impl Builder<'_> {
    /// Whether objects of this type stay in memory.
    #[inline]
    pub fn is_large(&self, ty: Type) -> bool {
        self.module.types.split_count(ty).is_none()
    }

    /// Adds the value type of each leaf of a type that is not large.
    pub fn push_leaf_types(&self, ty: Type, out: &mut LeafTypes) {
        let types = &self.module.types;
        match types.value_type(ty) {
            Some(leaf) => out.push(leaf),
            None => types.for_each_leaf(ty, 0, &mut |leaf, _| self.push_leaf_types(leaf, out)),
        }
    }

    pub fn split(&mut self, leaves: &[Value]) -> Result<Repr> {
        self.charge(leaves.len() / 4)?;
        let start = self.leaves.len() as u32;
        leaves.iter().for_each(|&leaf| self.leaves.push(leaf));
        Ok(Repr::Split(start))
    }

    /// The object of a type that is not large, from its leaves.
    #[inline]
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

    pub fn temporary(&mut self, ty: Type) -> Result<Value> {
        ensure!(!self.has_runtime_length(ty), "an object cannot hold a runtime array");
        self.local(ty, &[], Flags::empty())
    }

    /// A new temporary that holds a copy of an object.
    pub fn spill(&mut self, repr: Repr, ty: Type) -> Result<Value> {
        let temporary = self.temporary(ty)?;
        self.store_object(temporary, repr, MemoryAccess::default())?;
        Ok(temporary)
    }

    /// Adds the leaves of an object, with pointers of exactly the types that `ty` splits into.
    pub fn push_conformed(&mut self, repr: Repr, ty: Type, out: &mut Values) -> Result {
        if let Repr::One(value) = repr {
            return self.coerce(value, ty.signless()).map(|value| out.push(value));
        }
        let (start, mut types) = (out.len(), LeafTypes::new());
        self.push_leaves(repr, ty, out)?;
        self.push_leaf_types(ty, &mut types);
        ensure!(
            out.len() - start == types.len(),
            "an aggregate does not have the shape of its type"
        );
        for (leaf, ty) in out[start..].iter_mut().zip(types) {
            *leaf = self.coerce(*leaf, ty)?;
        }
        Ok(())
    }

    /// A pointer constant as the type that memory holds, which may be untyped.
    #[inline]
    pub fn constant_as_child(
        &mut self,
        constant: Value,
        parent: Type,
        index: u32,
    ) -> Result<Value> {
        if parent.is_numeric() {
            return Ok(constant);
        }
        match self.module.types.child(parent, index) {
            Some((ty, _)) if ty.is_pointer() && ty != self.type_of(constant) => {
                self.fold(Op::Cast, &[constant], &[], Flags::empty(), &[ty])
            }
            _ => Ok(constant),
        }
    }
}
