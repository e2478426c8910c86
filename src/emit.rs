//! Every output format behind one call, for programs that let their users choose one by name.
//!
//! ```
//! use spv2ir::emit::{Format, Options, emit};
//!
//! let module = "fn @main() { return }".parse()?;
//! let format = Format::from_name("dot").ok_or("no such format")?;
//! assert!(emit(&module, format, &Options::default())?.starts_with(b"digraph"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt::Display;
use std::io::{self, Write};

use crate::backends::pictures::{Dot, Explorer};
use crate::backends::{llvm, spirv};
use crate::ir::{Module, PrintOptions, Printer};
use crate::message::{Message, Result};

const HEADER_WORDS: usize = 5;

/// What to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// IR text.
    Ir,
    /// Binary IR.
    Binary,
    /// A little-endian SPIR-V binary.
    Spirv,
    /// LLVM IR as text.
    Llvm,
    /// Reflection, which needs the feature `serde`.
    Json,
    /// A Graphviz graph.
    Dot,
    /// A page with the IR. [`explorer`] makes one that also has the SPIR-V and the passes.
    Html,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] =
        &[Self::Ir, Self::Binary, Self::Spirv, Self::Llvm, Self::Json, Self::Dot, Self::Html];

    /// Its name in `--emit`.
    pub const fn name(self) -> &'static str {
        self.spellings().0
    }

    /// The extension of its files.
    pub const fn extension(self) -> &'static str {
        self.spellings().1
    }

    /// The format that has this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.name() == name)
    }

    const fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::Ir => ("ir", "ir"),
            Self::Binary => ("binary", "irb"),
            Self::Spirv => ("spirv", "spv"),
            Self::Llvm => ("llvm", "ll"),
            Self::Json => ("json", "json"),
            Self::Dot => ("dot", "dot"),
            Self::Html => ("html", "html"),
        }
    }
}

/// The options of each format.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// For IR text and HTML.
    pub print: PrintOptions,
    /// For SPIR-V.
    pub spirv: spirv::Options,
    /// For LLVM, which has no default target.
    pub llvm: Option<llvm::Options>,
}

/// Writes a module that verifies.
///
/// # Errors
/// The format cannot express the module, or the output is over the module's memory limit.
pub fn emit(module: &Module, format: Format, options: &Options) -> Result<Vec<u8>> {
    match format {
        Format::Ir => text(module, Printer::with_options(module, options.print.clone())),
        Format::Binary => Ok(module.to_binary()),
        Format::Spirv => {
            let words = spirv::emit_with(module, &options.spirv)?;
            Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
        }
        Format::Llvm => match &options.llvm {
            Some(options) => Ok(llvm::emit(module, options)?.text.into_bytes()),
            None => Err(Message::error("options", "LLVM output needs a target")),
        },
        #[cfg(feature = "serde")]
        Format::Json => {
            let data = crate::backends::reflect::Reflection::of(module)
                .map_err(|error| Message::error("limit", error))?;
            let json = collect(module, |output| Ok(serde_json::to_writer_pretty(output, &data)?))?;
            let json = String::from_utf8_lossy(&json);
            text(module, format_args!("{}\n", crate::message::PrintableJson(&json)))
        }
        #[cfg(not(feature = "serde"))]
        Format::Json => Err(Message::error("options", "JSON output needs the feature `serde`")),
        Format::Dot => text(module, Dot::new(module)),
        Format::Html => text(module, explorer("module", &[], module, options.print.clone())),
    }
}

/// A page with the disassembly of `words`, if there are any, beside the module that they gave. Add
/// the later steps to it, and then write it with [`text`].
pub fn explorer(title: &str, words: &[u32], module: &Module, options: PrintOptions) -> Explorer {
    let mut page = Explorer::new(title, options);
    if !words.is_empty() {
        let mut offset = HEADER_WORDS;
        for line in crate::disassemble(words).lines() {
            let first_word = words.get(offset).filter(|_| !line.starts_with(';'));
            page.add_input_line(first_word.map_or(0, |_| offset as u32), line);
            offset += first_word.map_or(0, |word| (word >> 16) as usize);
        }
    }
    page.add_step("input", module);
    page
}

/// The UTF-8 of some text about a module.
///
/// # Errors
/// It is over the module's memory limit.
pub fn text(module: &Module, text: impl Display) -> Result<Vec<u8>> {
    collect(module, |output| write!(output, "{text}"))
}

/// Output that is held until it is whole. Writing fails once it would pass a module's limit.
struct Output<'m> {
    module: &'m Module,
    bytes: Vec<u8>,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.module.check_size(self.bytes.len() + bytes.len()).map_err(io::Error::other)?;
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn collect(
    module: &Module,
    write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
) -> Result<Vec<u8>> {
    let mut output = Output { module, bytes: Vec::new() };
    write(&mut output).map_err(Message::over_limit)?;
    Ok(output.bytes)
}
