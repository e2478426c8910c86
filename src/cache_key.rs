//! The key under which a driver keeps prepared code.

use std::fmt;
use std::hash::{Hash, Hasher};

use sha2::{Digest, Sha256};

use crate::Options;
use crate::passes::Profile;

/// The SHA-256 of all that prepared code depends on: the words, the options, the profile and this
/// release. It is the same on every platform, and displays in hexadecimal.
///
/// ```
/// use spv2ir::{CacheKey, Options, passes::Profile};
///
/// let (words, profile) = ([0x0723_0203, 0x0001_0000], Profile::default());
/// let key = |count| CacheKey::module(&words, &Options::default().specialize(0, count), &profile);
/// assert_eq!(key(4), key(4));
/// assert_ne!(key(4), key(8));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CacheKey([u8; 32]);

impl CacheKey {
    /// The key of what [`translate`](crate::translate) and [`prepare`](crate::passes::prepare)
    /// make of a module.
    pub fn module(words: &[u32], options: &Options, profile: &Profile) -> Self {
        Self::of("module", [(words, options)], profile)
    }

    /// The key of what [`prepare_pipeline`](crate::passes::prepare_pipeline) makes of these stages,
    /// in this order. Linking makes each stage's code depend on all of them.
    pub fn pipeline<'s>(
        stages: impl IntoIterator<Item = (&'s [u32], &'s Options)>,
        profile: &Profile,
    ) -> Self {
        Self::of("pipeline", stages, profile)
    }

    /// A key that also depends on `data`: the driver's own version, the state that its callbacks
    /// read, or the name of one stage of a pipeline.
    #[must_use]
    pub fn with(self, data: impl AsRef<[u8]>) -> Self {
        let mut hasher = Portable::default();
        ("with", self.0, data.as_ref()).hash(&mut hasher);
        hasher.key()
    }

    /// Its bytes.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The key that has these bytes.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// `Hash` is derived for options and profiles, so a new field joins the key by itself.
    fn of<'s>(
        kind: &str,
        stages: impl IntoIterator<Item = (&'s [u32], &'s Options)>,
        profile: &Profile,
    ) -> Self {
        let mut hasher = Portable::default();
        (kind, env!("CARGO_PKG_VERSION"), profile).hash(&mut hasher);
        for (words, options) in stages {
            (options, words.len()).hash(&mut hasher);
            hasher.write_words(words);
        }
        hasher.key()
    }
}

impl fmt::Display for CacheKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Takes each integer with its lowest byte first, and each length as 64 bits.
#[derive(Default)]
struct Portable(Sha256);

impl Portable {
    fn write_words(&mut self, words: &[u32]) {
        let mut buffer = [[0; 4]; 256];
        for chunk in words.chunks(buffer.len()) {
            buffer.iter_mut().zip(chunk).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
            self.write(buffer[..chunk.len()].as_flattened());
        }
    }

    fn key(self) -> CacheKey {
        CacheKey(self.0.finalize().into())
    }
}

/// The signed integers go through these too.
macro_rules! little_endian {
    ($($method:ident: $ty:ty as $stored:ty,)*) => {$(
        fn $method(&mut self, number: $ty) {
            self.write(&(number as $stored).to_le_bytes());
        }
    )*};
}

impl Hasher for Portable {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize().iter().take(8).fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    little_endian! {
        write_u16: u16 as u16,
        write_u32: u32 as u32,
        write_u64: u64 as u64,
        write_u128: u128 as u128,
        write_usize: usize as u64,
        write_isize: isize as i64,
    }
}
