//! The binary form of a module, for caches. `docs/cache.md` describes the format.
//!
//! Ops, attributes, enums, flags and the fields of records are stored by their words in IR text, so
//! adding one moves nothing. Every other number is written out in this folder, and never changes.

mod data;
mod declarations;
mod read;
mod read_code;
pub(crate) mod stored;
mod write;
mod write_code;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use self::read::Reader;
pub(crate) use self::write::Writer;
use crate::{MemoryLimitError, Module};

/// The version of the binary form that this release writes. It reads all earlier ones too.
pub const BINARY_VERSION: u32 = 1;

/// The bytes that the binary form starts with. As in PNG, a transfer as text changes them.
pub const BINARY_MAGIC: [u8; 8] = *b"\x89IRB\r\n\x1a\n";

/// In place of a 16-bit number in code, it says that a longer one follows.
const LONG: u16 = u16::MAX;

/// The low bits of the number that gives an instruction's word offset.
mod note {
    /// Its source line is not that of the instruction before.
    pub const NEW_LINE: u64 = 1;
    /// Its results have names.
    pub const NAMED: u64 = 2;
    pub const BITS: u32 = 2;
}

/// Why bytes are not a module in the binary form. To a cache, each of these is a miss.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BinaryError {
    /// They do not start with [`BINARY_MAGIC`].
    #[error("this is not binary IR")]
    NotBinary,
    /// They have this version, which is above [`BINARY_VERSION`].
    #[error(
        "this is version {0} of binary IR, and this release of spv2ir reads up to version {BINARY_VERSION}"
    )]
    NewerVersion(u32),
    /// They have changed since they were written.
    #[error("the binary IR is damaged or cut short: its checksum does not match")]
    Damaged,
    /// They use an op or another word that this release does not have.
    #[error("the binary IR uses the unknown word {0:?}, so a later release may have written it")]
    UnknownWord(String),
    /// Their checksum matches, but they break this rule of the format or of the IR.
    #[error("the binary IR is invalid: {0}")]
    Invalid(String),
    /// The module would outgrow its memory limit.
    #[error(transparent)]
    Memory(#[from] MemoryLimitError),
}

pub(crate) type Result<T = ()> = std::result::Result<T, Box<BinaryError>>;

#[cold]
#[inline(never)]
fn invalid(rule: impl ToString) -> Box<BinaryError> {
    Box::new(BinaryError::Invalid(rule.to_string()))
}

#[cold]
#[inline(never)]
pub(crate) fn unknown(word: &str) -> Box<BinaryError> {
    Box::new(BinaryError::UnknownWord(word.chars().take(64).collect()))
}

const VERSION_AT: usize = BINARY_MAGIC.len();
const CHECKSUM_AT: usize = VERSION_AT + size_of::<u32>();
const CONTENT_AT: usize = CHECKSUM_AT + size_of::<u64>();

fn checksum(version: u32, content: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(content, version.into()).to_le_bytes()
}

/// Writes the header that suits the rest of `bytes`, which lets a fuzzer past the checksum.
#[doc(hidden)]
pub fn seal_binary(bytes: &mut [u8]) {
    let Some((header, content)) = bytes.split_at_mut_checked(CONTENT_AT) else { return };
    header[..VERSION_AT].copy_from_slice(&BINARY_MAGIC);
    header[VERSION_AT..CHECKSUM_AT].copy_from_slice(&BINARY_VERSION.to_le_bytes());
    header[CHECKSUM_AT..].copy_from_slice(&checksum(BINARY_VERSION, content));
}

/// What follows a sound header.
fn content(bytes: &[u8]) -> std::result::Result<&[u8], BinaryError> {
    let rest = bytes.strip_prefix(&BINARY_MAGIC).ok_or(BinaryError::NotBinary)?;
    let (&version, rest) = rest.split_first_chunk().ok_or(BinaryError::Damaged)?;
    let version = u32::from_le_bytes(version);
    if version > BINARY_VERSION {
        return Err(BinaryError::NewerVersion(version));
    }
    match rest.split_first_chunk() {
        Some((&stored, content)) if stored == checksum(version, content) => Ok(content),
        _ => Err(BinaryError::Damaged),
    }
}

impl Module {
    /// The module in the binary form, which every later release reads. It has all that the text
    /// has, and word offsets too. The module must verify.
    ///
    /// ```
    /// use spv2ir_ir::Module;
    ///
    /// let module: Module = "fn @same(%x: i32) -> i32 { return %x }".parse()?;
    /// let loaded = Module::from_binary(&module.to_binary())?;
    /// assert_eq!(loaded.to_string(), module.to_string());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_binary(&self) -> Vec<u8> {
        let mut bytes = Writer::new(self).finish(vec![0; CONTENT_AT]);
        seal_binary(&mut bytes);
        bytes
    }

    /// Loads the binary form. Any bytes give a module that verifies, or an error.
    pub fn from_binary(bytes: &[u8]) -> std::result::Result<Self, BinaryError> {
        Self::from_binary_within(bytes, Self::DEFAULT_MEMORY_LIMIT)
    }

    /// As [`Self::from_binary`], for a module with this [`Self::memory_limit`].
    pub fn from_binary_within(
        bytes: &[u8],
        memory_limit: usize,
    ) -> std::result::Result<Self, BinaryError> {
        Reader::new(content(bytes)?, memory_limit).finish().map_err(|error| *error)
    }
}
