//! Names and other strings, kept in one buffer for the whole module.

use crate::Module;

/// A string in a [`Module`]. The default is the empty string, which stands for "no name".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    start: u32,
    len: u32,
}

impl Name {
    /// No name.
    pub const EMPTY: Self = Self { start: 0, len: 0 };

    /// Whether there is no name.
    pub const fn is_empty(self) -> bool {
        self.len == 0
    }

    pub(crate) const fn len(self) -> usize {
        self.len as usize
    }
}

impl Module {
    /// Stores a string. Equal strings get distinct handles, so compare names by [`Module::text`].
    pub fn add_name(&mut self, text: &str) -> Name {
        let start = self.brand.stamp(self.names.len());
        let (whole, rest) = text.as_bytes().as_chunks();
        self.names.extend_from_slice(whole);
        self.names.push(std::array::from_fn(|place| rest.get(place).copied().unwrap_or(0)));
        Name { start, len: text.len() as u32 }
    }

    /// As [`Self::add_name`], for the first `len` bytes of some words, lowest first, which the
    /// caller knows to be UTF-8. Most names are too short to repay a call to memcpy.
    #[doc(hidden)]
    #[inline(always)]
    pub fn add_packed_name(&mut self, words: &[u32], len: usize) -> Name {
        let start = self.brand.stamp(self.names.len());
        words.iter().for_each(|word| self.names.push(word.to_le_bytes()));
        Name { start, len: len as u32 }
    }

    /// The string behind a name.
    pub fn text(&self, name: Name) -> &str {
        // The empty name belongs to every module.
        let start = if name.is_empty() { 0 } else { self.brand.index(name.start) };
        // Most names are stored and never read, so UTF-8 is proved here.
        str::from_utf8(&self.names[start..].as_flattened()[..name.len as usize]).unwrap_or_default()
    }
}
