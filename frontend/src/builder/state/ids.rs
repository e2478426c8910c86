//! The table from an id to what it means.

use hashbrown::HashMap;
use spv2ir_ir::Name;

use super::objects::Single;

use crate::builder::prelude::*;
use crate::decode::Text;

#[derive(Clone, Copy, Default)]
pub enum Meaning {
    #[default]
    Undefined,
    /// With its [`TypeInfo::value`](super::type_info::TypeInfo::value), which most uses want.
    Type(TypeId, Option<Type>),
    Single(Single),
    /// Any other object.
    Object(Object),
    /// A place in [`Builder::functions`].
    Function(u32),
    /// A parameter of a function that has no body, or is not translated so far.
    Parameter(TypeId),
    /// A block's number among those of all functions.
    Label(u32),
    /// A place in [`Builder::strings`].
    String(u32),
    /// A source file of a debug set, by the place of its path in [`Builder::strings`].
    DebugSource(u32),
    Set(Set),
    DecorationGroup,
    /// The result of a void call, a non-semantic instruction or a robust raw access chain.
    Nothing,
}

/// An extended instruction set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Set {
    Glsl,
    OpenCl,
    AmdGcn,
    AmdBallot,
    AmdVertexParameter,
    AmdTrinary,
    DebugPrintf,
    ShaderDebugInfo,
    /// It cannot change what the program does.
    NonSemantic,
    /// As that, with literals among its operands.
    OlderDebugInfo,
}

impl Meaning {
    #[inline(always)]
    pub fn object(self) -> Option<Object> {
        match self {
            Self::Single(single) => Some(single.into()),
            Self::Object(object) => Some(object),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub meaning: Meaning,
    pub name: Name,
    /// One more than the place of its latest note, or 0.
    pub notes: u32,
}

const _: () = assert!(size_of::<Entry>() <= 32);

impl Entry {
    pub const BLANK: Self = Self { meaning: Meaning::Undefined, name: Name::EMPTY, notes: 0 };
}

/// Dense as far as [`Header::dense_ids`](crate::decode::Header::dense_ids) says.
pub struct IdTable<'w> {
    bound: u32,
    dense: &'w mut [Entry],
    sparse: HashMap<Id, Entry>,
}

impl<'w> IdTable<'w> {
    pub fn new(bound: u32, dense: &'w mut [Entry]) -> Self {
        Self { bound, dense, sparse: HashMap::new() }
    }

    #[inline(always)]
    pub fn dense(&self, id: Id) -> Option<&Entry> {
        self.dense.get(id as usize)
    }

    /// Whether an id can be seen at once to have no definition and no notes.
    #[inline(always)]
    pub fn is_blank(&self, id: Id) -> bool {
        matches!(self.dense(id), Some(Entry { meaning: Meaning::Undefined, notes: 0, .. }))
    }

    /// The entry of an id that can be seen at once to be free for a definition.
    #[inline(always)]
    pub fn vacant(&mut self, id: Id) -> Option<&mut Entry> {
        let entry = self.dense.get_mut(id as usize)?;
        (id != 0 && matches!(entry.meaning, Meaning::Undefined)).then_some(entry)
    }

    #[inline(always)]
    pub fn get(&self, id: Id) -> &Entry {
        self.dense(id).unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    fn get_sparse(&self, id: Id) -> &Entry {
        self.sparse.get(&id).unwrap_or(&Entry::BLANK)
    }

    #[inline(always)]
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
        Ok(self.sparse.entry(id).or_insert(Entry::BLANK))
    }
}

impl Builder<'_> {
    /// Defines an id, and returns its name.
    #[inline(always)]
    pub fn bind(&mut self, id: Id, meaning: Meaning) -> Result<Name> {
        let entry = self.ids.get_mut(id)?;
        if !matches!(entry.meaning, Meaning::Undefined) {
            return Err(defined_twice(id));
        }
        entry.meaning = meaning;
        Ok(entry.name)
    }

    #[inline(always)]
    pub fn check_undefined(&self, id: Id) -> Result {
        match self.ids.get(id).meaning {
            Meaning::Undefined => Ok(()),
            _ => self.check_only_announced(id),
        }
    }

    /// A pointer type that is only announced has yet to be defined.
    #[cold]
    fn check_only_announced(&self, id: Id) -> Result {
        match self.ids.get(id).meaning {
            Meaning::Type(ty, _) if matches!(self.kind(ty), Kind::Forward(..)) => Ok(()),
            _ => Err(defined_twice(id)),
        }
    }

    /// Defines the current instruction's result as something that is not an object.
    #[inline(always)]
    pub fn define_as(&mut self, meaning: Meaning) -> Result {
        self.bind(self.outcome.id, meaning).map(drop)
    }

    #[cold]
    pub fn not_a(&self, id: Id, expected: &str) -> crate::Error {
        match self.ids.get(id).meaning {
            Meaning::Undefined => error!(Invalid, "%{id} is not defined before this use"),
            _ if self.deferred.contains(&id) => error!(
                Unsupported,
                "%{id} depends on the length of a cooperative matrix, so it cannot be used as {expected} here"
            ),
            _ if self.robust_chains.contains_key(&id) => {
                error!(Invalid, "only OpLoad and OpStore can use the raw access chain %{id}")
            }
            _ => error!(Invalid, "%{id} is not {expected}"),
        }
    }

    #[inline]
    pub fn name_of(&self, id: Id) -> Name {
        self.ids.get(id).name
    }

    /// Stores a string in the module.
    #[inline(always)]
    pub fn add_text(&mut self, text: Text<'_>) -> Name {
        match text.is_ascii {
            true => text.store(&mut self.module),
            false => self.add_unicode(text),
        }
    }

    #[cold]
    fn add_unicode(&mut self, text: Text<'_>) -> Name {
        text.read(|text| self.module.add_name(text))
    }

    #[inline]
    pub fn function_place(&self, id: Id) -> Result<usize> {
        match self.ids.get(id).meaning {
            Meaning::Function(place) => Ok(place as usize),
            _ => Err(self.not_a(id, "a function")),
        }
    }
}

#[cold]
fn defined_twice(id: Id) -> crate::Error {
    error!(Invalid, "%{id} is defined twice")
}
