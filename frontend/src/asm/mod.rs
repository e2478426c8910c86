//! SPIR-V assembly text, as spirv-dis writes it and spirv-as reads it.
//!
//! Both directions walk an instruction with the same `Pattern` and learn about earlier ones from
//! the same `Context`, so what one writes the other reads.

mod assembler;
mod context;
mod disassembler;
mod float;
mod ids;
mod lexer;
mod number;
mod pattern;
mod string;
mod version;

#[cfg(test)]
mod tests;

use std::ops::Range;

pub use assembler::assemble;
pub use disassembler::{disassemble, disassemble_instruction};

const HEADER_WORDS: usize = 5;

/// An assembled module, which remembers where in the text each instruction was.
#[derive(Clone, Debug)]
pub struct Assembly {
    words: Vec<u32>,
    /// Each instruction's first word and its place in the text, in order.
    instructions: Vec<(usize, TextPosition)>,
}

impl Assembly {
    /// The module, header included.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The module, header included.
    pub fn into_words(self) -> Vec<u32> {
        self.words
    }

    /// The text of the instruction that holds a word; `None` in the header and past the end.
    pub fn position(&self, word_offset: usize) -> Option<TextPosition> {
        let after = self.instructions.partition_point(|&(start, _)| start <= word_offset);
        let &(_, position) = self.instructions.get(after.checked_sub(1)?)?;
        (word_offset < self.words.len()).then_some(position)
    }
}

/// A stretch of assembly text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextPosition {
    line: usize,
    column: usize,
    start: usize,
    end: usize,
}

impl TextPosition {
    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column at which it starts, in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// Its bytes in the text that was given to [`assemble`].
    pub fn byte_range(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// Why a text is not SPIR-V assembly.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {message}", position.line, position.column)]
pub struct AssemblyError {
    message: String,
    position: TextPosition,
}

impl AssemblyError {
    fn new(position: TextPosition, message: impl Into<String>) -> Self {
        Self { message: message.into(), position }
    }

    /// What is wrong, without the position. Text that it quotes is escaped.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The offending text.
    pub fn position(&self) -> TextPosition {
        self.position
    }
}

type Result<T, E = AssemblyError> = std::result::Result<T, E>;

/// The opcode in an instruction's first word.
fn opcode_of(first_word: u32) -> u16 {
    first_word as u16
}

/// The word count in an instruction's first word.
fn word_count_of(first_word: u32) -> usize {
    (first_word >> 16) as usize
}

fn first_word(opcode: u16, word_count: u16) -> u32 {
    u32::from(word_count) << 16 | u32::from(opcode)
}
