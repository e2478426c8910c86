//! The writer's state: its output, and the tables that grow as things are mentioned.

use std::fmt::{Display, Write};

use hashbrown::HashMap;
use slotmap::SecondaryMap;

use super::LONG;
use super::stored::Stored;
use crate::brand::Brand;
use crate::{Function, Intrinsic, Module, Name, OpenWalk, SourceFile, Type, Variable};

/// The number of what has none. No table is that long, so the file will not load.
pub(super) const MISSING: u32 = u32::MAX;

/// Strings end to end.
#[derive(Default)]
struct Strings {
    text: String,
    lengths: Vec<usize>,
}

impl Strings {
    fn add(&mut self, text: &str) -> u32 {
        self.text.push_str(text);
        self.lengths.push(text.len());
        self.lengths.len() as u32 - 1
    }
}

pub(crate) struct Writer<'m> {
    pub(super) module: &'m Module,
    pub(super) out: Vec<u8>,
    /// The definitions of types, variables and constants, each after its parts.
    pub(super) data: Vec<u8>,
    words: Strings,
    word_numbers: HashMap<String, u32>,
    spelling: String,
    names: Strings,
    name_numbers: HashMap<Name, u32>,
    pub(super) types: Vec<Type>,
    pub(super) type_numbers: HashMap<Type, u32>,
    pub(super) global_count: u32,
    /// By a value's index, its position among those that are visible where it is defined.
    pub(super) positions: Vec<u32>,
    pub(super) open: OpenWalk,
    variables: SecondaryMap<Variable, u32>,
    functions: SecondaryMap<Function, u32>,
}

impl<'m> Writer<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        Self {
            module,
            out: Vec::with_capacity(10 * module.inst_count()),
            data: Vec::new(),
            words: Strings::default(),
            word_numbers: HashMap::new(),
            spelling: String::new(),
            names: Strings::default(),
            name_numbers: HashMap::new(),
            types: Vec::new(),
            type_numbers: HashMap::new(),
            global_count: 0,
            positions: vec![MISSING; module.value_count()],
            open: OpenWalk::default(),
            variables: module.variables.keys().zip(0..).collect(),
            functions: module.functions.keys().zip(0..).collect(),
        }
    }

    /// Adds the module to `header`. The tables come first in the file, but are known last.
    pub(super) fn finish(mut self, header: Vec<u8>) -> Vec<u8> {
        self.name_number(Name::EMPTY);
        let rest = self.apart(|to| {
            to.declarations();
            to.bodies();
        });
        let module = self.module;
        let size = self.apart(|to| _ = to.put(&module.environment()).put(&module.inst_count()));
        let (words, names) = (std::mem::take(&mut self.words), std::mem::take(&mut self.names));
        self.out = header;
        self.text(&words.text).list(&words.lengths).out.extend(size);
        self.text(&names.text).list(&names.lengths);
        self.out.append(&mut self.data);
        self.number(super::data::END).out.extend(rest);
        self.out
    }

    /// What `write` writes, which stays out of the output.
    pub(super) fn apart(&mut self, write: impl FnOnce(&mut Self)) -> Vec<u8> {
        let outer = std::mem::take(&mut self.out);
        write(self);
        std::mem::replace(&mut self.out, outer)
    }

    pub fn put(&mut self, item: &impl Stored) -> &mut Self {
        item.store(self);
        self
    }

    pub(super) fn list(&mut self, items: &[impl Stored]) -> &mut Self {
        self.put(&items.len());
        items.iter().for_each(|item| item.store(self));
        self
    }

    /// Seven bits a byte, lowest first. The top bit says that more follow.
    pub(super) fn number(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.out.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.out.push(number as u8);
        self
    }

    /// A number in code, where nearly all take two bytes and so are read without a branch.
    pub(super) fn short(&mut self, number: u64) {
        let short = u16::try_from(number).unwrap_or(LONG);
        self.out.extend(short.to_le_bytes());
        if short == LONG {
            self.number(number);
        }
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.put(&text.len()).out.extend(text.as_bytes());
        self
    }

    /// A word of the IR's vocabulary.
    pub fn word(&mut self, word: impl Display) -> &mut Self {
        self.spelling.clear();
        // Writing to a string does not fail.
        let _ = write!(self.spelling, "{word}");
        let word = self.spelling.as_str();
        let number = *self.word_numbers.entry_ref(word).or_insert_with(|| self.words.add(word));
        self.put(&number)
    }

    pub(super) fn name_number(&mut self, name: Name) -> u32 {
        let name = if name.is_empty() { Name::EMPTY } else { name };
        *self.name_numbers.entry(name).or_insert_with(|| self.names.add(self.module.text(name)))
    }

    pub(super) fn variable_number(&self, variable: Variable) -> u32 {
        self.variables.get(variable).copied().unwrap_or(MISSING)
    }

    pub(super) fn function_number(&self, function: Function) -> u32 {
        self.functions.get(function).copied().unwrap_or(MISSING)
    }

    pub(super) fn intrinsic_number(&self, intrinsic: Intrinsic) -> u32 {
        <Brand>::strip(intrinsic.0) as u32
    }

    pub(super) fn file_number(&self, file: SourceFile) -> u32 {
        file.0
    }
}
