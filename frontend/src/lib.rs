//! SPIR-V in: the assembler, and the walk that checks a module and translates it into IR.
//!
//! Use it through the `spv2ir` crate, at its root. Items that these pages hide serve the other
//! crates of spv2ir, and may change in any release.
#![forbid(unsafe_code)]

mod asm;
mod builder;
mod decode;
mod diagnostic;
mod environment;
pub mod limits;
mod options;
#[cfg(test)]
mod support_page;
#[cfg(test)]
mod vuid_page;

use spv2ir_grammar as grammar;

pub use asm::{
    Assembly, AssemblyError, TextPosition, assemble, disassemble, disassemble_instruction,
};
pub use decode::words_from_bytes;
pub use diagnostic::{Diagnostic, DiagnosticKind, Error, Severity, SourcePosition};
pub use environment::TargetEnv;
pub use options::Options;
pub use spv2ir_ir::{ParseSpecValueError, SpecValue};

/// A translated module, and what was odd about its input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// The IR.
    pub module: spv2ir_ir::Module,
    /// At most [`limits::WARNINGS`] warnings, each message once.
    pub warnings: Vec<Diagnostic>,
}

/// Checks a SPIR-V module, given as words in either byte order, and translates it.
///
/// ```
/// # use spv2ir_frontend as spv2ir;
/// use spv2ir::{DiagnosticKind, Options, assemble, translate};
///
/// let library = assemble("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450")?;
/// let translation = translate(library.words(), &Options::default())?;
/// assert!(translation.warnings.is_empty());
/// assert!(translation.module.entry_points.is_empty());
///
/// let error = translate(&[1, 2, 3], &Options::default()).unwrap_err();
/// assert_eq!(error.diagnostic().kind, DiagnosticKind::Malformed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn translate(words: &[u32], options: &Options) -> Result<Translation, Error> {
    if words.first() == Some(&spirv::MAGIC_NUMBER.swap_bytes()) {
        let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
        return builder::translate(&swapped, options);
    }
    builder::translate(words, options)
}

/// As [`translate`], for the bytes of a file.
pub fn translate_bytes(bytes: &[u8], options: &Options) -> Result<Translation, Error> {
    builder::translate(&words_from_bytes(bytes)?, options)
}
