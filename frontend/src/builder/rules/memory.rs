//! What a pointer may be used for, and the types that it may access.

use smallvec::SmallVec;
use spirv::AddressingModel;

use crate::builder::prelude::*;

/// The signed constants below zero, other than specialization constants.
#[derive(Default)]
pub struct NegativeConstants {
    ids: SmallVec<[Id; 8]>,
    /// A bit for each of them, modulo 64, which spares most indices a search.
    filter: u64,
}

impl NegativeConstants {
    pub fn add(&mut self, id: Id) {
        self.ids.push(id);
        self.filter |= 1 << (id % 64);
    }

    /// For when all constants have been read.
    pub fn finish(&mut self) {
        self.ids.sort_unstable();
    }

    #[inline(always)]
    fn contains(&self, id: Id) -> bool {
        self.filter >> (id % 64) & 1 != 0 && self.ids.binary_search(&id).is_ok()
    }
}

impl Builder<'_> {
    fn has_address(&self, ty: Type) -> bool {
        self.has_physical_addressing() || ty.space().is_none_or(|space| space == Space::Global)
    }

    pub(super) fn has_physical_addressing(&self) -> bool {
        matches!(self.addressing, Some(AddressingModel::Physical32 | AddressingModel::Physical64))
    }

    pub fn check_has_address(&self, ty: Type) -> Result {
        ensure!(self.has_address(ty), "a logical pointer has no address");
        Ok(())
    }

    /// Only a pointer that is an address may step back from the start of an array.
    #[inline(always)]
    pub fn check_index(&mut self, id: Id, base: Value) -> Result {
        let is_negative = self.negative_constants.contains(id);
        should!(
            self,
            !is_negative || self.has_address(self.type_of(base)),
            "the index %{id} must not be negative"
        )
    }

    /// Whether `ty` stands for the different type that memory holds. Old compilers load and store
    /// an aggregate as its twin, and a bool as an integer.
    #[cold]
    pub fn tolerate_held_type(&mut self, ty: TypeId, held: TypeId, what: &str) -> Result<bool> {
        let is_slip = self.are_twins(ty, held) || self.is_int_for_bool(ty, held);
        if is_slip {
            self.tolerate(self.wrong_type(ty, held, what))?;
        }
        Ok(is_slip)
    }

    /// Whether an integer is stored to, or loaded from, as many bools.
    #[inline]
    pub fn is_int_for_bool(&self, object: TypeId, held: TypeId) -> bool {
        object != held
            && (self.info(object).value.zip(self.info(held).value)).is_some_and(|(object, held)| {
                object.is_int() && held.is_bool() && object.count() == held.count()
            })
    }

    /// Whether a constant step from a pointer to `ty` gives a pointer to another type.
    pub fn tolerate_step_type(&mut self, result: TypeId, ty: TypeId) -> Result<bool> {
        match self.check_type(result, ty, "what the result points to") {
            Ok(()) => Ok(false),
            Err(mismatch) => self.tolerate(mismatch).map(|()| true),
        }
    }
}
