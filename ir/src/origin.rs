//! Where an instruction came from: its place in the input, and its line in the source.

use std::num::NonZeroU32;

use crate::{Module, Name};

/// The provenance of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The word offset of the input instruction, or 0 when there is none.
    pub word: u32,
    /// The source line, when the input gave one.
    pub line: Option<SourceLineId>,
}

/// A source file of a [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceFile(pub(crate) u32);

/// A [`SourceLine`] stored in a [`Module`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceLineId(NonZeroU32);

/// A position in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file.
    pub file: SourceFile,
    /// The line, counted from 1.
    pub line: u32,
    /// The column, or 0 when it is unknown.
    pub column: u32,
}

impl SourceLine {
    /// A position for [`Module::add_source_line`].
    pub const fn new(file: SourceFile, line: u32, column: u32) -> Self {
        Self { file, line, column }
    }
}

impl Module {
    /// Adds a source file by its path.
    pub fn add_source_file(&mut self, path: Name) -> SourceFile {
        self.source_files.push(path);
        SourceFile(self.source_files.len() as u32 - 1)
    }

    pub(crate) fn source_files(&self) -> impl Iterator<Item = SourceFile> {
        (0..self.source_files.len() as u32).map(SourceFile)
    }

    /// The path of a source file.
    pub fn source_path(&self, file: SourceFile) -> &str {
        self.text(self.source_files[file.0 as usize])
    }

    /// Stores a source line, for use in an [`Origin`].
    pub fn add_source_line(&mut self, line: SourceLine) -> SourceLineId {
        let id = SourceLineId(NonZeroU32::MIN.saturating_add(self.source_lines.len() as u32));
        self.source_lines.push(line);
        id
    }

    /// The source line behind an id.
    pub fn source_line(&self, id: SourceLineId) -> SourceLine {
        self.source_lines[id.0.get() as usize - 1]
    }
}
