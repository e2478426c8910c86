//! Turns an input of any kind into a verified module.

mod damage;
mod sniff;

use std::path::Path;

#[cfg(feature = "cli")]
pub(crate) use self::sniff::is_shader;
use self::sniff::{Content, sniff};
use crate::ir::{Modes, Module, Stage};
use crate::message::{Message, Result, verify};
use crate::{Diagnostic, Options, limits};

/// What [`load`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// It verifies.
    pub module: Module,
    /// The SPIR-V that it came from, in the host's byte order; empty for IR.
    pub words: Vec<u32>,
    /// The violations that were tolerated.
    pub warnings: Vec<Message>,
}

impl Loaded {
    /// Whether the input was IR text or binary IR.
    pub fn is_from_ir(&self) -> bool {
        self.words.is_empty()
    }
}

/// Reads a SPIR-V binary in either byte order, SPIR-V assembly, IR text or binary IR, as the command
/// does. The content tells which it is; the extension of `path` only helps with text that opens badly.
///
/// Of the options, only the memory limit applies to IR. For the rest, use [`choose_entry_points`] and
/// [`specialize`](crate::passes::specialize). A driver that has SPIR-V should call
/// [`translate`](crate::translate), which does less.
///
/// # Errors
/// The input is refused. The message quotes the line or the instruction, or names the accident, such
/// as GLSL in place of SPIR-V.
///
/// # Examples
/// ```
/// let options = spv2ir::Options::default();
/// let loaded = spv2ir::load(b"fn @main() { return }", None, &options)?;
/// assert!(loaded.is_from_ir());
///
/// let error = spv2ir::load(b"#version 450", None, &options).unwrap_err();
/// assert!(error.message.contains("GLSL"));
/// # Ok::<(), Box<spv2ir::Message>>(())
/// ```
pub fn load(bytes: &[u8], path: Option<&Path>, options: &Options) -> Result<Loaded> {
    load_undamaged(bytes, path.unwrap_or(Path::new("")), options)
        .map_err(|error| damage::explain(bytes).unwrap_or(error))
}

fn load_undamaged(bytes: &[u8], path: &Path, options: &Options) -> Result<Loaded> {
    let from_ir = |module| Loaded { module, words: Vec::new(), warnings: Vec::new() };
    match sniff(path, bytes)? {
        Content::Ir(text) => match Module::parse_within(&text, options.max_bytes()) {
            Ok(module) => Ok(from_ir(module)),
            Err(error) if error.is_over_limit() => Err(Message::over_limit(error.message())),
            Err(error) => {
                Err(Message::error("invalid", error.message()).in_text(&text, error.span()))
            }
        },
        Content::BinaryIr => Ok(from_ir(Module::from_binary_within(bytes, options.max_bytes())?)),
        Content::Binary => {
            let words = crate::words_from_bytes(bytes)?;
            let (module, warnings) = translate(&words, options, |mut message, offset| {
                message.show(crate::disassemble_instruction(&words, offset).chars(), 0..usize::MAX);
                message
            })?;
            Ok(Loaded { module, words, warnings })
        }
        Content::Assembly(text) if text.len() > options.max_bytes() / limits::MEMORY_PER_BYTE => {
            Err(Message::over_limit("the assembly is too long for the memory limit"))
        }
        Content::Assembly(text) => {
            let assembly = crate::assemble(&text).map_err(|error| {
                Message::error("malformed", error.message())
                    .in_text(&text, error.position().byte_range())
            })?;
            let point = |message: Box<Message>, offset| match assembly.position(offset) {
                Some(position) => message.in_text(&text, position.byte_range()),
                None => message,
            };
            let (module, warnings) = translate(assembly.words(), options, point)?;
            Ok(Loaded { module, words: assembly.into_words(), warnings })
        }
    }
}

/// `point` makes a message show the instruction at a word offset.
fn translate(
    words: &[u32],
    options: &Options,
    point: impl Fn(Box<Message>, usize) -> Box<Message>,
) -> Result<(Module, Vec<Message>)> {
    let placed = |diagnostic: Diagnostic| {
        *diagnostic.word_offset.into_iter().fold(diagnostic.into(), &point)
    };
    let translation = crate::translate(words, options).map_err(|error| {
        let others = error.diagnostics().skip(1).cloned().map(placed).collect();
        Box::new(Message { others, ..placed(error.into()) })
    })?;
    verify(&translation.module, "translation")?;
    Ok((translation.module, translation.warnings.into_iter().map(placed).collect()))
}

/// Keeps only the entry points of this name and stage, as the options do in translation. The
/// functions of the others stay.
///
/// # Errors
/// There is no such entry point. The module is then unchanged.
pub fn choose_entry_points(
    module: &mut Module,
    name: Option<&str>,
    stage: Option<Stage>,
) -> Result {
    if name.is_none() && stage.is_none() {
        return Ok(());
    }
    let (chosen, others): (Vec<_>, Vec<_>) =
        module.entry_points.iter().cloned().partition(|entry| {
            name.is_none_or(|name| name == module.text(entry.name))
                && stage.is_none_or(|stage| stage == entry.stage)
        });
    if chosen.is_empty() {
        let names: Vec<_> = others
            .iter()
            .map(|entry| format!("{:?} ({})", module.text(entry.name), entry.stage))
            .collect();
        return Err(Message::error(
            "options",
            format_args!("there is no such entry point; the module has [{}]", names.join(", ")),
        ));
    }
    // As in translation, a kernel keeps those that it depends on.
    let around_kernels = Modes::INITIALIZER | Modes::FINALIZER;
    let needed = others.into_iter().filter(|it| it.info.modes.intersects(around_kernels));
    module.entry_points = chosen.into_iter().chain(needed).collect();
    Ok(())
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}
