//! An id that is used ahead of its definition must get one.

use std::ops::Range;

use crate::builder::prelude::*;
use crate::decode::{Instruction, instructions};

#[derive(Default)]
pub struct ForwardUses {
    /// The offsets among which each OpName is.
    names: Range<u32>,
    /// The offset of a non-semantic instruction, and an id that it uses.
    non_semantic: Vec<(u32, Id)>,
    /// The offset of each OpTypeForwardPointer, and its id.
    pointers: Vec<(u32, Id)>,
}

impl Builder<'_> {
    /// Notes the current instruction, which is an OpName with this many operands.
    #[inline(always)]
    pub fn note_name(&mut self, operands: usize) {
        let (at, names) = (self.origin.word, &mut self.forward_uses.names);
        *names = if names.end == 0 { at } else { names.start }..at + 1 + operands as u32;
    }

    pub fn check_names(&mut self) -> Result {
        if self.options.picks_entry_points() {
            return Ok(());
        }
        let names = &self.forward_uses.names;
        let is_dangling = |&(_, mut name): &(u32, Instruction<'_>)| {
            let target = name.operands.optional().filter(|_| name.is(Spv::Name));
            target.is_some_and(|id| matches!(self.ids.get(id).meaning, Meaning::Undefined))
        };
        let mut names = instructions(&self.words[..names.end as usize], names.start);
        match names.find(is_dangling) {
            Some((at, _)) => {
                self.origin.word = at;
                self.tolerate(error!(Invalid, "its target is never defined"))
            }
            None => Ok(()),
        }
    }

    /// The operands of a non-semantic instruction are ids, which need not be defined yet.
    pub fn note_non_semantic_uses(&mut self, mut operands: Operands<'_>) {
        for &id in operands.rest() {
            if matches!(self.ids.get(id).meaning, Meaning::Undefined) {
                self.forward_uses.non_semantic.push((self.origin.word, id));
            }
        }
    }

    pub fn check_non_semantic_uses(&mut self) -> Result {
        let mut uses =
            self.forward_uses.non_semantic.iter().filter(|_| !self.options.picks_entry_points());
        let dangling = uses.find(|(_, id)| matches!(self.ids.get(*id).meaning, Meaning::Undefined));
        let Some(&(at, id)) = dangling else { return Ok(()) };
        self.origin = spv2ir_ir::Origin::default();
        self.origin.word = at;
        self.tolerate(error!(Invalid, "%{id} is never defined"))
    }

    pub fn note_forward_pointer(&mut self, id: Id) {
        self.forward_uses.pointers.push((self.origin.word, id));
    }

    pub fn has_forward_pointers(&self) -> bool {
        !self.forward_uses.pointers.is_empty()
    }

    /// For when all types have been read.
    pub fn check_forward_pointers(&mut self) -> Result {
        for &(at, id) in &self.forward_uses.pointers {
            if let Kind::Forward(_) = self.kind(self.type_id(id)?) {
                self.origin.word = at;
                invalid!("no OpTypePointer defines %{id}");
            }
        }
        Ok(())
    }
}
