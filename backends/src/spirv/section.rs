//! A run of encoded instructions.

use smallvec::SmallVec;
use spirv::Op as Spv;

/// The operands of one instruction.
pub(super) type Words = SmallVec<[u32; 8]>;

/// The most words in an instruction.
pub(super) const MAX_WORDS: usize = 0xffff;

#[derive(Default)]
pub(super) struct Section {
    words: Vec<u32>,
    overflowed: bool,
}

impl Section {
    pub fn push(&mut self, op: Spv, operands: &[u32]) {
        self.push_parts(op, &[operands]);
    }

    pub fn push_parts(&mut self, op: Spv, parts: &[&[u32]]) {
        self.push_numbered(op as u16, parts);
    }

    pub fn push_numbered(&mut self, opcode: u16, parts: &[&[u32]]) {
        let count = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
        if count > MAX_WORDS {
            self.overflowed = true;
            return;
        }
        self.words.push((count as u32) << 16 | u32::from(opcode));
        parts.iter().for_each(|part| self.words.extend_from_slice(part));
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Overwrites operands that were not known when their instruction was written.
    pub fn patch(&mut self, at: usize, operands: &[u32]) {
        self.words[at..][..operands.len()].copy_from_slice(operands);
    }

    /// Appends `other`, with each of `insertions` at its position in it.
    pub fn append(&mut self, other: &Self, mut insertions: Vec<(usize, Self)>) {
        insertions.sort_by_key(|insertion| insertion.0);
        let mut copied = 0;
        for (at, inserted) in insertions {
            self.words.extend_from_slice(&other.words[copied..at]);
            self.words.extend_from_slice(&inserted.words);
            copied = at;
        }
        self.words.extend_from_slice(&other.words[copied..]);
        self.overflowed |= other.overflowed;
    }

    pub fn opcodes(&self) -> impl Iterator<Item = u16> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let first = *rest.first()?;
            rest = &rest[(first >> 16) as usize..];
            Some(first as u16)
        })
    }

    /// Its words, unless an instruction was too long to encode.
    pub fn words(&self) -> Option<&[u32]> {
        (!self.overflowed).then_some(&self.words)
    }
}

/// A literal string. SPIR-V has no way to hold a NUL in one, so those are left out.
pub(super) fn string(text: &str) -> Words {
    let mut words = Words::new();
    for (position, byte) in text.bytes().filter(|&byte| byte != 0).chain([0]).enumerate() {
        if position % 4 == 0 {
            words.push(0);
        }
        words[position / 4] |= u32::from(byte) << (position % 4 * 8);
    }
    words
}
