//! What only reflection needs: HLSL's strings and counter buffers, and the pointees of the
//! forward-declared pointers in structs.

use spirv::Decoration::{self, CounterBuffer, UserSemantic, UserTypeGOOGLE};
use spv2ir_ir::{Annotated, Def, Variable};

use crate::builder::prelude::*;

/// Whether a decoration becomes an annotation.
#[inline(always)]
pub fn is_annotation(decoration: Decoration) -> bool {
    matches!(decoration, CounterBuffer | UserSemantic | UserTypeGOOGLE)
}

impl<'w> Builder<'w> {
    /// For when all types and module variables have been read.
    #[inline]
    pub fn annotate(&mut self) -> Result {
        if self.has_forward_pointers() {
            self.annotate_pointees();
        }
        if self.has_annotations { self.annotate_decorated() } else { Ok(()) }
    }

    #[cold]
    fn annotate_pointees(&mut self) {
        for holder in &self.types {
            let (Kind::Struct(list), Some(ty)) = (holder.kind, holder.memory) else { continue };
            for (position, &member) in (0..).zip(&self.type_lists[list.range()]) {
                let types = &self.module.types;
                let held = types.members(ty).get(position as usize);
                if held.is_some_and(|held| types.innermost(held.ty).is_untyped_pointer())
                    && let Some(pointee) = self.innermost_pointee(member)
                {
                    self.module.annotation_mut(Annotated::Member(ty, position)).pointee =
                        Some(pointee);
                }
            }
        }
    }

    fn innermost_pointee(&self, mut ty: TypeId) -> Option<Type> {
        while let Kind::Array(element) = self.kind(ty) {
            ty = element;
        }
        let Kind::Pointer(pointer) = self.kind(ty) else { return None };
        self.info(pointer.pointee?).memory
    }

    #[cold]
    fn annotate_decorated(&mut self) -> Result {
        for place in 0..self.notes.len() {
            let Note { kind, target, member, mut operands, .. } = self.notes[place];
            let NoteKind::Decoration(decoration) = kind else { continue };
            let subject = is_annotation(decoration).then(|| self.annotated(target, member));
            let Some(subject) = subject.flatten() else { continue };
            self.charge(operands.len())?;
            if decoration == CounterBuffer {
                let counter = self.module_variable_named(operands.id()?);
                self.module.annotation_mut(subject).counter = counter;
                continue;
            }
            let text = self.add_text(operands.string()?);
            let annotation = self.module.annotation_mut(subject);
            match decoration {
                UserSemantic => annotation.semantics.push(text),
                _ => annotation.user_type = text,
            }
        }
        Ok(())
    }

    fn annotated(&self, target: Id, member: Option<u32>) -> Option<Annotated> {
        let Some(member) = member else {
            return self.module_variable_named(target).map(Annotated::Variable);
        };
        let Meaning::Type(ty, _) = self.ids.get(target).meaning else { return None };
        Some(Annotated::Member(self.info(ty).memory?, member))
    }

    fn module_variable_named(&self, id: Id) -> Option<Variable> {
        let Repr::One(value) = self.ids.get(id).meaning.object()?.repr else { return None };
        if let Def::Variable(variable) = self.module.def(value) { Some(variable) } else { None }
    }
}
