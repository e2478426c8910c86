//! Reads the header, instructions and operands from borrowed words.

use std::borrow::Cow;

use spv2ir_ir::{Module, Name};

use crate::diagnostic::{Error, Result, error};
use crate::limits;

pub(crate) const HEADER_WORDS: usize = 5;

/// A SPIR-V id, not yet known to be defined or within the bound.
pub(crate) type Id = u32;

/// The words of a SPIR-V file in either byte order, in the host's order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>, Error> {
    let (words, rest) = bytes.as_chunks::<4>();
    let big_endian = match words.first() {
        _ if bytes.is_empty() => return Err(empty()),
        Some(&magic) if magic == spirv::MAGIC_NUMBER.to_le_bytes() => false,
        Some(&magic) if magic == spirv::MAGIC_NUMBER.to_be_bytes() => true,
        _ => return Err(not_spirv()),
    };
    if !rest.is_empty() {
        return Err(error!(
            Malformed,
            "the module is truncated: {} bytes are not a whole number of words",
            bytes.len()
        ));
    }
    check_size(words.len())?;
    Ok(words
        .iter()
        .map(|&word| if big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
        .collect())
}

fn empty() -> Error {
    error!(Malformed, "the input is empty")
}

fn not_spirv() -> Error {
    error!(
        Malformed,
        "the input is not SPIR-V: it does not start with the magic number {:#010x}",
        spirv::MAGIC_NUMBER
    )
}

fn check_size(words: usize) -> Result {
    if words > limits::MODULE_WORDS {
        return Err(error!(
            Limit,
            "the module has {words} words, over the limit of {}",
            limits::MODULE_WORDS
        ));
    }
    Ok(())
}

/// A version as the header holds it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub u32);

impl Version {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self(major << 16 | minor << 8)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}", self.0 >> 16, self.0 >> 8 & 0xff)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub version: Version,
    pub bound: u32,
}

impl Header {
    pub fn read(words: &[u32]) -> Result<Self> {
        let (version, bound) = match *words {
            [] => return Err(empty()),
            [magic, ..] if magic != spirv::MAGIC_NUMBER => return Err(not_spirv()),
            [_magic, version, _generator, bound, _schema, ..] => (Version(version), bound),
            _ => {
                return Err(error!(
                    Malformed,
                    "the module is truncated: it ends inside its header"
                ));
            }
        };
        check_size(words.len())?;
        if version.0 & 0xff00_00ff != 0 {
            return Err(error!(
                Malformed,
                "the header's version word {:#010x} is not a version", version.0
            ));
        }
        if !(Version::new(1, 0)..=Version::new(1, 6)).contains(&version) {
            return Err(error!(
                Unsupported,
                "Unhandled SPIR-V version: {version} (1.0 to 1.6 are translated)"
            ));
        }
        if bound > limits::ID_BOUND {
            return Err(error!(
                Limit,
                "the id bound {bound} is over the limit of {}",
                limits::ID_BOUND
            ));
        }
        Ok(Self { version, bound })
    }

    /// How many ids a table by id is dense for. It follows the module's length, so a huge bound
    /// costs nothing, with slack for the small modules that an optimizer has left gaps in.
    pub fn dense_ids(self, words: &[u32]) -> usize {
        (self.bound as usize).min(words.len() + words.len().min(1 << 13))
    }
}

/// One instruction, whose words are all there.
#[derive(Clone, Copy)]
pub(crate) struct Instruction<'w> {
    pub opcode: u16,
    pub operands: Operands<'w>,
    /// The offset of the instruction after it.
    pub next: u32,
}

impl<'w> Instruction<'w> {
    #[inline]
    pub fn read(words: &'w [u32], at: u32) -> Result<Self> {
        let first = words.get(at as usize).copied().unwrap_or(0);
        let next = at + (first >> 16);
        match words.get(at as usize + 1..next as usize) {
            Some(operands) => Ok(Self { opcode: first as u16, operands: Operands(operands), next }),
            None if next == at => Err(error!(Malformed, "the instruction has a word count of 0")),
            None => {
                Err(error!(Malformed, "the module is truncated: it ends inside this instruction"))
            }
        }
    }

    #[inline]
    pub fn is(&self, op: spirv::Op) -> bool {
        self.opcode == op as u16
    }
}

/// The instructions from an offset to the end of `words` or the first that cannot be read, each
/// with its offset.
#[inline(always)]
pub(crate) fn instructions(
    words: &[u32],
    mut at: u32,
) -> impl Iterator<Item = (u32, Instruction<'_>)> {
    let mut rest = words.get(at as usize..).unwrap_or_default();
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        let (own, later) = rest.split_at_checked((first >> 16) as usize)?;
        let (operands, next) = (Operands(own.get(1..)?), at + (first >> 16));
        rest = later;
        Some((
            std::mem::replace(&mut at, next),
            Instruction { opcode: first as u16, operands, next },
        ))
    })
}

/// The operands of an instruction that are still to be read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Operands<'w>(&'w [u32]);

impl<'w> From<&'w [u32]> for Operands<'w> {
    fn from(words: &'w [u32]) -> Self {
        Self(words)
    }
}

impl<'w> Operands<'w> {
    #[inline]
    pub fn literal(&mut self) -> Result<u32> {
        self.optional().ok_or_else(|| error!(Invalid, "it has too few operands"))
    }

    #[inline]
    pub fn id(&mut self) -> Result<Id> {
        self.literal()
    }

    #[inline]
    pub fn optional(&mut self) -> Option<u32> {
        let (&first, rest) = self.0.split_first()?;
        self.0 = rest;
        Some(first)
    }

    /// A number that takes two words when it has more than 32 bits.
    #[inline]
    pub fn number(&mut self, bits: u32) -> Result<u64> {
        let low = u64::from(self.literal()?);
        Ok(if bits > 32 { low | u64::from(self.literal()?) << 32 } else { low })
    }

    #[inline(always)]
    pub fn string(&mut self) -> Result<Text<'w>> {
        // A byte that is zero or not ASCII leaves a high bit.
        let is_text = |&&word: &&u32| (word | word.wrapping_sub(0x0101_0101)) & HIGH_BITS == 0;
        let mut last = self.0.iter().take_while(is_text).count();
        let is_ascii = self.0.get(last).is_some_and(|word| word & HIGH_BITS == 0);
        if !is_ascii {
            let found = self.0.iter().position(|&word| zero_bytes(word) != 0);
            last = found.ok_or_else(|| error!(Invalid, "a string has no terminating zero"))?;
        }
        let (words, rest) = self.0.split_at(last + 1);
        self.0 = rest;
        Ok(Text { words, is_ascii })
    }

    #[inline]
    pub fn rest(&mut self) -> &'w [u32] {
        std::mem::take(&mut self.0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn end(&self) -> Result {
        if self.0.is_empty() { Ok(()) } else { Err(error!(Invalid, "it has too many operands")) }
    }
}

const HIGH_BITS: u32 = 0x8080_8080;

/// Its lowest set bit is in the word's first zero byte, if there is one.
#[inline]
fn zero_bytes(word: u32) -> u32 {
    word.wrapping_sub(0x0101_0101) & !word & HIGH_BITS
}

/// A string operand, still packed in its words.
#[derive(Clone, Copy, Default)]
pub(crate) struct Text<'w> {
    words: &'w [u32],
    pub is_ascii: bool,
}

impl Text<'_> {
    /// Calls `with` on the string. What is not UTF-8 is read lossily.
    #[inline]
    pub fn read<T>(self, with: impl FnOnce(&str) -> T) -> T {
        self.with_bytes(|bytes| match str::from_utf8(bytes) {
            Ok(text) => with(text),
            Err(_) => with(&String::from_utf8_lossy(bytes)),
        })
    }

    /// Adds a string that is UTF-8 to a module.
    #[inline(always)]
    pub fn store(self, module: &mut Module) -> Name {
        module.add_packed_name(self.words, self.len())
    }

    /// In bytes.
    #[inline(always)]
    fn len(self) -> usize {
        let in_last_word = |&word: &u32| zero_bytes(word).trailing_zeros() as usize / 8;
        self.words.split_last().map_or(0, |(last, whole)| 4 * whole.len() + in_last_word(last))
    }

    #[inline]
    pub fn with_bytes<T>(self, with: impl FnOnce(&[u8]) -> T) -> T {
        let words: Cow<'_, [u32]> = match cfg!(target_endian = "little") {
            true => self.words.into(),
            false => self.words.iter().map(|word| word.to_le()).collect(),
        };
        with(&bytemuck::cast_slice(&words)[..self.len()])
    }
}

/// Quoted and escaped, for a message.
impl std::fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.read(|text| write!(f, "{text:?}"))
    }
}
