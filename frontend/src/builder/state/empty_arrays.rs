//! Accesses to memory that holds an array whose length is specialized to 0.
//!
//! One element stands in for none. It may have no room in a declared layout, so every index picks it
//! and no copy of a whole object touches it.

use crate::builder::prelude::*;

impl Builder<'_> {
    /// As [`Self::load_object`], for memory of a type that holds an empty array.
    #[cold]
    pub fn load_around_empty_arrays(
        &mut self,
        from: Value,
        ty: TypeId,
        access: MemoryAccess,
    ) -> Result<Repr> {
        let (memory, direct) = (self.memory_type(ty)?, MemoryAccess::default());
        ensure!(!self.has_runtime_length(memory), "an object cannot hold a runtime array");
        let temporary = self.temporary(memory)?;
        self.copy_around_empty_arrays([(temporary, direct), (from, access)], ty)?;
        self.load_object(temporary, direct)
    }

    /// As [`Self::store_object`], for memory of a type that holds an empty array.
    #[cold]
    pub fn store_around_empty_arrays(
        &mut self,
        to: Value,
        ty: TypeId,
        repr: Repr,
        access: MemoryAccess,
    ) -> Result {
        let from = self.spill(repr, self.memory_type(ty)?)?;
        self.copy_around_empty_arrays([(to, access), (from, MemoryAccess::default())], ty)
    }

    /// Copies all but the stand-in elements. The target's side comes first.
    pub fn copy_around_empty_arrays(
        &mut self,
        sides: [(Value, MemoryAccess); 2],
        ty: TypeId,
    ) -> Result {
        let info = *self.info(ty);
        if !info.holds.empty_array {
            let [(to, write), (from, read)] = sides;
            return self.effect(Op::Copy, &[to, from], &write.copying_from(read));
        }
        let count = self.module.types.child_count(self.memory_type(ty)?);
        for index in 0..count.filter(|_| !info.is_empty_array).unwrap_or(0) {
            self.charge(1)?;
            let mut parts = sides;
            for (pointer, access) in &mut parts {
                let (child, part) =
                    self.child_access(*pointer, self.pointee(*pointer)?, *access, index)?;
                (*pointer, *access) = (child.pointer, part);
            }
            self.copy_around_empty_arrays(parts, self.child_type(ty, index)?)?;
        }
        Ok(())
    }
}
