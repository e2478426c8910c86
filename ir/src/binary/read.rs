//! The reader's state: the bytes that are left, the module so far, and the file's tables.

use super::stored::Stored;
use super::{BinaryError, LONG, Result, invalid, unknown};
use crate::value::ValueTable;
use crate::verify::Proved;
use crate::vocabulary::Word;
use crate::{
    Environment, Function, Intrinsic, MemoryLimitError, Module, Name, SourceFile, Type, Value,
    Variable,
};

/// Each use of a longer name counts against the memory limit, since it costs whoever reads it.
const FREE_NAME_BYTES: usize = 256;

pub(crate) struct Reader<'b> {
    pub(super) bytes: &'b [u8],
    pub(super) module: Module,
    /// What is left of the memory limit. Memory is taken from it before it is allocated.
    pub(super) room: usize,
    words: Vec<&'b str>,
    names: Vec<Name>,
    pub(super) types: Vec<Type>,
    /// The values that an operand may name here: variables and constants, and then those of each
    /// open region.
    pub(super) visible: Vec<(Value, Type)>,
    pub(super) variables: Vec<Variable>,
    pub(super) functions: Vec<Function>,
}

#[cold]
fn cut_short() -> Box<BinaryError> {
    invalid("it ends too soon")
}

impl<'b> Reader<'b> {
    pub(super) fn new(bytes: &'b [u8], memory_limit: usize) -> Self {
        let mut module = Module::new(Environment::Shader);
        module.memory_limit = memory_limit;
        Self {
            bytes,
            module,
            room: memory_limit,
            words: Vec::new(),
            names: Vec::new(),
            types: Vec::with_capacity(64),
            visible: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
        }
    }

    pub(super) fn finish(mut self) -> Result<Module> {
        self.words = self.strings()?;
        let (environment, limit) = (self.get()?, self.module.memory_limit);
        // The count only sizes the pools, and each instruction takes its own room later.
        let insts = self.count(0)?.min(limit / Module::BYTES_PER_INST);
        self.module = Module::with_capacity(environment, insts);
        self.module.memory_limit = limit;
        // Prepared code has many constants, and nearly every instruction has a result.
        self.module.values = ValueTable::with_capacity(insts + insts / 2 + 64, self.module.brand);
        self.visible.reserve(insts + 128);
        self.names = self.strings()?.into_iter().map(|it| self.add_name(it)).collect();
        self.data()?;
        self.declarations()?;
        let runs = self.bodies()?;
        if !self.bytes.is_empty() {
            return Err(invalid("it goes on after its end"));
        }
        self.module.check_room(0).map_err(BinaryError::from)?;
        let globals = self.visible.iter().map(|&(value, _)| value).collect();
        self.module.verify_rest(&Proved { runs, globals, types: self.types }).map_err(invalid)?;
        Ok(self.module)
    }

    fn add_name(&mut self, text: &str) -> Name {
        if text.is_empty() { Name::EMPTY } else { self.module.add_name(text) }
    }

    fn strings(&mut self) -> Result<Vec<&'b str>> {
        let mut rest = self.text()?;
        let count = self.count(size_of::<&str>())?;
        let mut strings = Vec::with_capacity(count);
        for _ in 0..count {
            let parts = rest.split_at_checked(self.get()?);
            let (string, after) = parts.ok_or_else(|| invalid("a string has the wrong length"))?;
            strings.push(string);
            rest = after;
        }
        Ok(strings)
    }

    #[inline]
    pub fn get<T: Stored>(&mut self) -> Result<T> {
        T::load(self)
    }

    #[inline]
    pub(super) fn take_room(&mut self, bytes: usize) -> Result {
        let limit = self.module.memory_limit;
        let over = || Box::new(BinaryError::Memory(MemoryLimitError { limit }));
        self.room = self.room.checked_sub(bytes).ok_or_else(over)?;
        Ok(())
    }

    /// The length of a list whose items take at least a byte in the file, and this many in memory.
    #[inline]
    pub(super) fn count(&mut self, bytes_each: usize) -> Result<usize> {
        let count: usize = self.get()?;
        if count > self.bytes.len() {
            return Err(cut_short());
        }
        self.take_room(count.saturating_mul(bytes_each))?;
        Ok(count)
    }

    #[inline]
    pub(super) fn number(&mut self) -> Result<u64> {
        match *self.bytes {
            [only @ ..0x80, ref rest @ ..] => {
                self.bytes = rest;
                Ok(only.into())
            }
            [low, high @ ..0x80, ref rest @ ..] => {
                self.bytes = rest;
                Ok(u64::from(low & 0x7f) | u64::from(high) << 7)
            }
            _ => self.long_number(),
        }
    }

    #[inline(never)]
    fn long_number(&mut self) -> Result<u64> {
        let mut number = 0;
        for (position, &byte) in self.bytes.iter().take(10).enumerate() {
            number |= u64::from(byte & 0x7f) << (7 * position);
            if byte < 0x80 {
                self.bytes = &self.bytes[position + 1..];
                return Ok(number);
            }
        }
        Err(cut_short())
    }

    #[inline]
    pub(super) fn short(&mut self) -> Result<u64> {
        let (&short, rest) = self.bytes.split_first_chunk().ok_or_else(cut_short)?;
        self.bytes = rest;
        match u16::from_le_bytes(short) {
            LONG => self.long_number(),
            short => Ok(short.into()),
        }
    }

    pub(super) fn text(&mut self) -> Result<&'b str> {
        let length = self.count(1)?;
        let (text, rest) = self.bytes.split_at(length);
        self.bytes = rest;
        str::from_utf8(text).map_err(|_| invalid("a string is not UTF-8"))
    }

    #[inline]
    pub fn word(&mut self) -> Result<&'b str> {
        let position: usize = self.get()?;
        self.words.get(position).copied().ok_or_else(|| invalid("a word is not in its table"))
    }

    #[inline]
    pub fn parsed_word<T: Word>(&mut self) -> Result<T> {
        let word = self.word()?;
        self.take_room(word.len().saturating_sub(FREE_NAME_BYTES))?;
        T::parse(word).ok_or_else(|| unknown(word))
    }

    #[inline]
    pub(super) fn name_at(&mut self, position: usize) -> Result<Option<Name>> {
        let name = self.names.get(position).copied();
        self.take_room(name.map_or(0, Name::len).saturating_sub(FREE_NAME_BYTES))?;
        Ok(name)
    }

    #[inline]
    pub(super) fn type_at(&self, position: usize) -> Result<Option<Type>> {
        Ok(self.types.get(position).copied())
    }

    /// Only declarations name a value in this way, so no other is visible yet.
    pub(super) fn global_at(&self, position: usize) -> Result<Option<Value>> {
        Ok(self.visible.get(position).map(|&(value, _)| value))
    }

    pub(super) fn variable_at(&self, position: usize) -> Result<Option<Variable>> {
        Ok(self.variables.get(position).copied())
    }

    pub(super) fn function_at(&self, position: usize) -> Result<Option<Function>> {
        Ok(self.functions.get(position).copied())
    }

    pub(super) fn intrinsic_at(&self, position: usize) -> Result<Option<Intrinsic>> {
        let module = &self.module;
        Ok((position < module.intrinsics.len()).then(|| Intrinsic(module.brand.stamp(position))))
    }

    pub(super) fn file_at(&self, position: usize) -> Result<Option<SourceFile>> {
        Ok((position < self.module.source_files.len()).then_some(SourceFile(position as u32)))
    }
}
