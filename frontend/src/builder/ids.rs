//! The table from an id to what it means.

use hashbrown::HashMap;
use spv2ir_ir::Name;

use super::ext::Set;
use super::prelude::*;
use crate::decode::{Instruction, Text};

#[derive(Clone, Copy, Default)]
pub(super) enum Meaning {
    #[default]
    Undefined,
    Type(TypeId),
    Object(Object),
    /// A place in [`Builder::functions`].
    Function(u32),
    /// A block's number among those of all functions.
    Label(u32),
    /// A place in [`Builder::strings`].
    String(u32),
    /// A source file of a debug set, by the place of its path in [`Builder::strings`].
    DebugSource(u32),
    Set(Set),
    DecorationGroup,
    /// The result of a void call or a non-semantic instruction.
    Nothing,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub meaning: Meaning,
    /// The offset of its OpName, or 0.
    pub name: u32,
    /// One more than the place of its latest note, or 0.
    pub notes: u32,
    /// One of its notes may apply to the instruction that defines it.
    pub qualifies_result: bool,
}

const _: () = assert!(size_of::<Entry>() <= 32);

/// Dense for as many ids as the module has words, so a huge bound costs nothing.
pub(super) struct IdTable {
    bound: u32,
    dense: Vec<Entry>,
    sparse: HashMap<Id, Entry>,
    /// How many ids have a name and no definition yet.
    awaited: usize,
}

impl IdTable {
    pub fn new(bound: u32, dense: usize) -> Self {
        Self { bound, dense: vec![Entry::default(); dense], sparse: HashMap::new(), awaited: 0 }
    }

    #[inline]
    pub fn get(&self, id: Id) -> &Entry {
        self.dense.get(id as usize).unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    fn get_sparse(&self, id: Id) -> &Entry {
        self.sparse.get(&id).unwrap_or(&Entry {
            meaning: Meaning::Undefined,
            name: 0,
            notes: 0,
            qualifies_result: false,
        })
    }

    #[inline]
    pub fn get_mut(&mut self, id: Id) -> Result<&mut Entry> {
        if id != 0 && (id as usize) < self.dense.len() {
            Ok(&mut self.dense[id as usize])
        } else {
            self.get_sparse_mut(id)
        }
    }

    #[cold]
    fn get_sparse_mut(&mut self, id: Id) -> Result<&mut Entry> {
        ensure!(
            id != 0 && id < self.bound,
            "the id {id} is not between 0 and the bound {}",
            self.bound
        );
        Ok(self.sparse.entry(id).or_default())
    }

    #[inline]
    pub fn set_name(&mut self, id: Id, at: u32) -> Result {
        let entry = self.get_mut(id)?;
        let is_new = std::mem::replace(&mut entry.name, at) == 0
            && matches!(entry.meaning, Meaning::Undefined);
        self.awaited += usize::from(is_new);
        Ok(())
    }

    /// Lets an id that was only reserved be defined.
    pub fn undefine(&mut self, id: Id) -> Result {
        let entry = self.get_mut(id)?;
        let was_defined = !matches!(std::mem::take(&mut entry.meaning), Meaning::Undefined);
        let is_awaited_again = was_defined && entry.name != 0;
        self.awaited += usize::from(is_awaited_again);
        Ok(())
    }

    /// The first OpName of an id that nothing defines.
    pub fn first_dangling_name(&self) -> Option<u32> {
        if self.awaited == 0 {
            return None;
        }
        let entries = self.dense.iter().chain(self.sparse.values());
        entries
            .filter(|entry| entry.name != 0 && matches!(entry.meaning, Meaning::Undefined))
            .map(|entry| entry.name)
            .min()
    }
}

impl<'w> Builder<'w> {
    /// Defines an id, and tells whether it has a name.
    #[inline(always)]
    pub(super) fn bind(&mut self, id: Id, meaning: Meaning) -> Result<bool> {
        let entry = self.ids.get_mut(id)?;
        ensure!(matches!(entry.meaning, Meaning::Undefined), "%{id} is defined twice");
        entry.meaning = meaning;
        let is_named = entry.name != 0;
        if is_named {
            self.ids.awaited -= 1;
        }
        Ok(is_named)
    }

    /// Defines the current instruction's result as something that is not an object.
    #[inline]
    pub(super) fn define_as(&mut self, meaning: Meaning) -> Result {
        self.bind(self.outcome.id, meaning).map(drop)
    }

    #[cold]
    pub(super) fn not_a(&self, id: Id, expected: &str) -> crate::Error {
        match self.ids.get(id).meaning {
            Meaning::Undefined => error!(Invalid, "%{id} is not defined before this use"),
            _ => error!(Invalid, "%{id} is not {expected}"),
        }
    }

    #[inline]
    pub(super) fn name_of(&self, id: Id) -> Option<Text<'w>> {
        let at = Some(self.ids.get(id).name).filter(|&at| at != 0)?;
        let mut operands = Instruction::read(self.words, at).ok()?.operands;
        let _target = operands.optional();
        Some(operands.checked_string())
    }

    /// Stores an id's name in the module.
    pub(super) fn add_name_of(&mut self, id: Id) -> Name {
        self.name_of(id).map(|text| self.add_text(text)).unwrap_or_default()
    }

    pub(super) fn add_text(&mut self, text: Text<'_>) -> Name {
        text.with_bytes(|bytes| self.module.add_name_from_bytes(bytes))
    }
}
