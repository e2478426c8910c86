//! Storage class repair: a pointer takes the class of the variable that it derives from.
//!
//! The classes flow forward through a function before it is translated, so a phi knows its class
//! before the loop that feeds it is read. The handlers then see the repaired result types.

use hashbrown::HashMap;
use spirv::StorageClass;
use spv2ir_ir::Constant;

use crate::builder::prelude::*;
use crate::builder::state::type_info::PointerType;

/// A pointer that derives from others.
struct Derived {
    id: Id,
    at: u32,
    declared: TypeId,
    class: Option<StorageClass>,
}

/// The operands that an instruction's pointer derives from.
fn sources(op: Spv, operands: &[Id]) -> Option<impl Iterator<Item = &Id>> {
    let (skipped, step, count) = match op {
        Spv::AccessChain
        | Spv::InBoundsAccessChain
        | Spv::PtrAccessChain
        | Spv::InBoundsPtrAccessChain
        | Spv::CopyObject => (0, 1, 1),
        Spv::Select => (1, 1, 2),
        Spv::Phi => (0, 2, usize::MAX),
        _ => return None,
    };
    Some(operands.iter().skip(skipped).step_by(step).take(count))
}

impl Builder<'_> {
    pub fn repair_storage_classes(&mut self, function: usize) -> Result {
        let mut derived: Vec<Derived> = Vec::new();
        let mut users: HashMap<Id, Vec<usize>> = HashMap::new();
        let mut known: Vec<(Id, StorageClass)> = Vec::new();
        self.for_each_result(function, |builder, op, declared, id, operands| {
            let Kind::Pointer(pointer) = builder.kind(declared) else { return };
            let Some(sources) = sources(op, operands) else {
                return known.extend((op != Spv::Undef).then_some((id, pointer.class)));
            };
            for &source in sources {
                let users = users.entry(source).or_default();
                known.extend(
                    builder
                        .class_of_global(source)
                        .filter(|_| users.is_empty())
                        .map(|class| (source, class)),
                );
                users.push(derived.len());
            }
            derived.push(Derived { id, at: builder.origin.word, declared, class: None });
        })?;
        while let Some((source, class)) = known.pop() {
            for user in users.remove(&source).unwrap_or_default() {
                let user = &mut derived[user];
                match user.class.replace(class) {
                    None => known.push((user.id, class)),
                    Some(other) if other == class => {}
                    Some(other) => {
                        self.origin.word = user.at;
                        invalid!(
                            "pointers into the storage classes {other:?} and {class:?} meet here, and no one class serves both"
                        );
                    }
                }
            }
        }
        for Derived { id, declared, class, .. } in derived {
            let pointer = self.pointer_type(declared)?;
            if let Some(class) = class.filter(|&class| class != pointer.class) {
                let pointer = PointerType { class, ..pointer };
                let ty = self.ir_pointer(pointer)?;
                let repaired =
                    self.add_type(self.info(declared).id, Kind::Pointer(pointer), Some(ty));
                self.repaired.insert(id, repaired);
            }
        }
        Ok(())
    }

    /// Null and undefined pointers suit any class.
    fn class_of_global(&self, id: Id) -> Option<StorageClass> {
        let object = self.ids.get(id).meaning.object()?;
        self.pointer_type(object.ty)
            .ok()
            .filter(|_| self.placeholder(object).is_none())
            .map(|pointer| pointer.class)
    }

    fn placeholder(&self, object: Object) -> Option<Constant<'static>> {
        let Repr::One(value) = object.repr else { return None };
        match self.module.as_constant(value)? {
            Constant::Zero => Some(Constant::Zero),
            Constant::Undef => Some(Constant::Undef),
            _ => None,
        }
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
