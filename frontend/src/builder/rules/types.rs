//! What a type's declaration must meet, and when an operand has the type that it must have.

use hashbrown::HashMap;
use spirv::{Capability, StorageClass};
use spv2ir_ir::Member;

use super::repeats::Sieve;
use crate::builder::dispatch::row_of;
use crate::builder::prelude::*;
use crate::decode::{HEADER_WORDS, instructions};

/// The types that may be declared only once.
#[derive(Default)]
pub struct UniqueTypes(Sieve);

#[inline(always)]
fn may_have_twin(kind: Kind) -> bool {
    matches!(kind, Kind::Array(_) | Kind::Struct(_) | Kind::Pointer(_) | Kind::Forward(..))
}

impl Builder<'_> {
    /// Notes the current instruction, if no other may declare the same type.
    #[inline(always)]
    pub fn note_type(&mut self, kind: Kind, memory: Option<Type>) {
        let key = match kind {
            _ if may_have_twin(kind) => return,
            Kind::Function(result, params) => {
                let params = self.type_lists[params.range()].iter();
                params.fold(!u64::from(result.0) << 32, |sum, ty| {
                    sum.rotate_left(13) ^ u64::from(ty.0)
                })
            }
            _ => memory.map_or(u64::MAX, |ty| ty.bits().into()),
        };
        self.unique_types.0.add(key);
    }

    /// For when all types have been read, which end at this offset.
    pub fn check_unique_types(&mut self, end: u32) -> Result {
        if !self.unique_types.0.may_repeat {
            return Ok(());
        }
        let mut seen = HashMap::new();
        for (at, mut instruction) in instructions(&self.words[..end as usize], HEADER_WORDS as u32)
        {
            let row = row_of(instruction.opcode);
            if row.is_some_and(|row| row.info.has_result && !row.info.has_type)
                && let [id, ref definition @ ..] = *instruction.operands.rest()
                && matches!(self.ids.get(id).meaning, Meaning::Type(ty, _) if !may_have_twin(self.kind(ty)))
                && let Some(first) = seen.insert((instruction.opcode, definition), id)
            {
                self.origin.word = at;
                return self.tolerate(error!(Invalid, "%{first} is already this type"));
            }
        }
        Ok(())
    }

    pub fn check_signedness(&mut self, signedness: u32) -> Result {
        let is_allowed = signedness == 0 || !self.declared.has(Capability::Kernel);
        should!(self, is_allowed, "with the capability Kernel the signedness must be 0")
    }

    pub fn check_built_in_members(&mut self, members: &[Member]) -> Result {
        let count = members.iter().filter(|member| member.qualifiers.builtin.is_some()).count();
        should!(
            self,
            count == 0 || count == members.len(),
            "either all of its members are built-ins, or none is"
        )
    }

    /// Checks that `what` has the type that it must have.
    #[inline(always)]
    pub fn check_type(&mut self, found: TypeId, expected: TypeId, what: &str) -> Result {
        if found == expected { Ok(()) } else { self.check_distinct_types(found, expected, what) }
    }

    #[cold]
    fn check_distinct_types(&mut self, found: TypeId, expected: TypeId, what: &str) -> Result {
        let (a, b) = (*self.info(found), *self.info(expected));
        let error = self.wrong_type(found, expected, what);
        match (a.kind, b.kind) {
            (Kind::Pointer(from), Kind::Pointer(to)) if from.class != to.class => {
                Err(self.class_mismatch(from.class, to.class, what))
            }
            (Kind::Pointer(from), Kind::Pointer(to)) if from.pointee == to.pointee => Ok(()),
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) => Err(error),
            // A second declaration, or the other signedness: the bits mean the same.
            _ if a.value.is_some() && a.value == b.value => self.tolerate(error),
            _ if a.memory.is_some() && a.memory == b.memory => self.tolerate(error),
            _ => Err(error),
        }
    }

    #[cold]
    pub fn wrong_type(&self, found: TypeId, expected: TypeId, what: &str) -> crate::Error {
        let (found, expected) = (self.info(found).id, self.info(expected).id);
        error!(Invalid, "{what} must have the type %{expected}, but has %{found}")
    }

    /// Whether two aggregates differ at most in layout, names and signs.
    pub fn are_twins(&self, a: TypeId, b: TypeId) -> bool {
        let types = &self.module.types;
        self.info(a).memory.zip(self.info(b).memory).is_some_and(|(a, b)| {
            types.is_aggregate(a)
                && types.is_aggregate(b)
                && types.same_shape(a, b)
                && types.split_count(a) == types.split_count(b)
        })
    }

    /// An object that must have the given type.
    #[inline]
    pub fn object_of_type(&mut self, id: Id, expected: TypeId, what: &str) -> Result<Object> {
        let mut object = self.object(id)?;
        if object.ty != expected {
            match (self.kind(object.ty), self.kind(expected), self.placeholder(object)) {
                (Kind::Pointer(from), Kind::Pointer(to), Some(content))
                    if self.options.fix_storage_class && from.pointee == to.pointee =>
                {
                    object.repr =
                        Repr::One(self.module.constant(self.value_type(expected)?, content));
                }
                _ => self.check_type(object.ty, expected, what)?,
            }
        }
        Ok(object)
    }

    #[cold]
    pub fn class_mismatch(
        &self,
        found: StorageClass,
        expected: StorageClass,
        what: &str,
    ) -> crate::Error {
        let advice = if self.options.fix_storage_class {
            ""
        } else {
            "; --fix-storage-class makes a pointer follow its variable"
        };
        error!(
            Invalid,
            "{what} has the storage class {found:?}, but the type calls for {expected:?}{advice}"
        )
    }
}
