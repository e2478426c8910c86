//! Storage class repair: a pointer takes the class of the variable that it derives from.
//!
//! The classes flow forward through a function before it is translated, so a phi knows its class
//! before the loop that feeds it is read. The handlers then see the repaired result types.

use hashbrown::HashMap;
use spirv::StorageClass;

use crate::builder::prelude::*;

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
        for Derived { id, at, declared, class } in derived {
            let pointer = self.pointer_type(declared)?;
            if let Some(class) = class.filter(|&class| class != pointer.class) {
                let pointer = PointerType { class, ..pointer };
                let ty = self.ir_pointer(pointer)?;
                let (repaired, _) =
                    self.add_type(self.info(declared).id, Kind::Pointer(pointer), Some(ty));
                self.origin.word = at;
                self.add_note(id, None, NoteKind::Repaired(repaired), Operands::default())?;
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
}
