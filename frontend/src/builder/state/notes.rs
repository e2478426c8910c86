//! Decorations, member names and execution modes come before their targets, so each id keeps a
//! list of notes for its definition to read.

use spirv::Decoration;

use crate::builder::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoteKind {
    Decoration(Decoration),
    MemberName(spv2ir_ir::Name),
    /// CooperativeMatrixTransposeEXT, which the `spirv` crate lacks.
    Transpose,
    Mode(spirv::ExecutionMode),
    /// The type of a pointer in the storage class that it really has, where it declares another.
    Repaired(TypeId),
}

/// Something said about an id before its definition.
#[derive(Clone, Copy)]
pub struct Note<'w> {
    pub kind: NoteKind,
    pub member: Option<u32>,
    pub operands: Operands<'w>,
    /// The offset of the instruction that said it.
    pub at: u32,
    pub target: Id,
    earlier: u32,
}

impl<'w> Builder<'w> {
    #[inline(always)]
    pub fn add_note(
        &mut self,
        target: Id,
        member: Option<u32>,
        kind: NoteKind,
        operands: Operands<'w>,
    ) -> Result {
        let entry = self.ids.get_mut(target)?;
        let earlier = std::mem::replace(&mut entry.notes, self.notes.len() as u32 + 1);
        self.notes.push(Note { kind, member, operands, at: self.origin.word, target, earlier });
        Ok(())
    }

    /// An id's notes, the latest first.
    #[inline(always)]
    pub fn notes_of(&self, id: Id) -> impl Iterator<Item = &Note<'w>> {
        self.notes_from(self.ids.get(id).notes)
    }

    /// The notes about the same target that came before this one, the latest first.
    #[inline(always)]
    pub fn notes_before(&self, note: &Note<'w>) -> impl Iterator<Item = &Note<'w>> {
        self.notes_from(note.earlier)
    }

    #[inline(always)]
    fn notes_from(&self, mut link: u32) -> impl Iterator<Item = &Note<'w>> {
        std::iter::from_fn(move || {
            self.notes.get(link.wrapping_sub(1) as usize).inspect(|note| link = note.earlier)
        })
    }

    /// Visits an id's notes, the latest first.
    #[inline(always)]
    pub fn for_each_note(
        &mut self,
        id: Id,
        mut visit: impl FnMut(&mut Self, Note<'w>) -> Result,
    ) -> Result {
        let mut next = self.ids.get(id).notes;
        while let Some(&note) = self.notes.get(next.wrapping_sub(1) as usize) {
            visit(self, note)?;
            next = note.earlier;
        }
        Ok(())
    }

    /// Visits the decorations of an id itself.
    #[inline(always)]
    pub fn for_each_decoration(
        &mut self,
        id: Id,
        mut visit: impl FnMut(&mut Self, Decoration, Operands<'w>) -> Result,
    ) -> Result {
        self.for_each_note(id, |builder, note| match (note.kind, note.member) {
            (NoteKind::Decoration(decoration), None) => visit(builder, decoration, note.operands),
            _ => Ok(()),
        })
    }

    /// The type that a result has in place of the one that it declares.
    #[inline]
    pub fn repaired_type(&self, id: Id) -> Option<TypeId> {
        // Repairs are noted last.
        let NoteKind::Repaired(ty) = self.notes_of(id).next()?.kind else { return None };
        Some(ty)
    }
}
