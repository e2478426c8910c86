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
}

impl Module {
    /// Stores a string. Equal strings get distinct handles, so compare names by [`Module::text`].
    #[inline]
    pub fn add_name(&mut self, text: &str) -> Name {
        self.add_utf8_name(text.as_bytes())
    }

    /// As [`Self::add_name`], for bytes that the caller knows to be UTF-8.
    #[doc(hidden)]
    #[inline]
    pub fn add_utf8_name(&mut self, utf8: &[u8]) -> Name {
        let start = self.names.len() as u32;
        self.names.extend_from_slice(utf8);
        Name { start, len: utf8.len() as u32 }
    }

    /// The string behind a name.
    pub fn text(&self, name: Name) -> &str {
        // Most names are stored and never read, so UTF-8 is proved here.
        str::from_utf8(&self.names[name.start as usize..][..name.len as usize]).unwrap_or_default()
    }
}
