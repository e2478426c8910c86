//! Names and other strings, kept in one buffer for the whole module.

use crate::Module;

/// A string in a [`Module`]. The default is the empty string, which stands for "no name".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    start: u32,
    len: u32,
}

impl Name {
    /// Whether there is no name.
    pub const fn is_empty(self) -> bool {
        self.len == 0
    }
}

impl Module {
    /// Stores a string. Equal strings get distinct handles, so compare names by [`Module::text`].
    #[inline]
    pub fn add_name(&mut self, text: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(text);
        Name { start, len: text.len() as u32 }
    }

    /// The string behind a name.
    pub fn text(&self, name: Name) -> &str {
        &self.names[name.start as usize..][..name.len as usize]
    }
}
