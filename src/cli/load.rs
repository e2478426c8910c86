//! Turns one input, of any kind, into a verified module.

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spv2ir::ir::{BinaryError, Modes, Module, Specialization, Stage};
use spv2ir::{Diagnostic, Options, SpecValue, limits};

use super::emit::Format;
use super::memory::{MemoryArgs, over_limit};
use super::message::{Log, Message, Result, Severity, SourcePosition};
use super::sniff::{Content, sniff};
use super::transform::{PassArgs, pass_failure, specialize};
use super::validation::ValidationArgs;
use super::{damage, input};

#[derive(clap::Args)]
#[command(next_help_heading = "Translation")]
pub struct LoadArgs {
    /// Take only the entry point of this name
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Take only the entry points of this stage
    #[arg(long, value_parser = stages())]
    stage: Option<Stage>,
    /// Set a specialization constant to true, false, an integer or a float
    #[arg(long, value_name = "ID=VALUE", value_parser = specialization)]
    spec: Vec<(u32, SpecValue)>,
    /// Leave the other specialization constants open, as SPIR-V output does anyway
    #[arg(long, conflicts_with = "freeze_spec")]
    keep_spec_open: bool,
    /// Fix the other specialization constants at their defaults, even in SPIR-V output
    #[arg(long)]
    freeze_spec: bool,
    /// Give each pointer the storage class of the variable that it derives from
    #[arg(long)]
    fix_storage_class: bool,
    #[command(flatten)]
    memory: MemoryArgs,
    #[command(flatten)]
    validation: ValidationArgs,
}

fn stages() -> impl TypedValueParser<Value = Stage> {
    let names = PossibleValuesParser::new(Stage::ALL.iter().map(|stage| stage.name()));
    names.try_map(|name| Stage::from_name(&name).ok_or("there is no such stage"))
}

fn specialization(text: &str) -> anyhow::Result<(u32, SpecValue)> {
    use anyhow::Context;
    let (id, value) = text.split_once('=').context("expected ID=VALUE, such as 0=64")?;
    Ok((id.trim().parse().context("the id must be a number")?, value.parse()?))
}

impl LoadArgs {
    /// How to read. A library takes these alone, as it has no entry point to choose.
    pub fn library_options(&self, format: Option<Format>, passes: &PassArgs) -> Options {
        let options = self.validation.options();
        let options = match format {
            _ if self.freeze_spec => options,
            Some(Format::Spirv) if !passes.specializes() => options.require_open_spec_constants(),
            _ => options.open_spec_constants(self.keep_spec_open || passes.specializes()),
        };
        options.fix_storage_class(self.fix_storage_class).memory_limit(self.memory.bytes())
    }

    /// `--spec` is left to the pass `specialize`, if that is to run.
    pub fn options(&self, format: Option<Format>, passes: &PassArgs) -> Options {
        let mut options = self.library_options(format, passes);
        options = self.entry.iter().fold(options, Options::entry_point);
        options = self.stage.into_iter().fold(options, Options::stage);
        let early = self.spec.iter().filter(|_| self.freeze_spec || !passes.specializes());
        early.fold(options, |options, &(id, value)| options.specialize(id, value))
    }

    pub fn specialization(&self) -> Specialization {
        self.spec.iter().fold(Specialization::default(), |all, &(id, value)| all.set(id, value))
    }

    /// Does for a module from IR what the options do for one from SPIR-V, as far as can be.
    pub fn apply_to_text(&self, module: &mut Module, passes: &PassArgs, log: &mut Log) -> Result {
        if self.freeze_spec {
            specialize(module, &self.specialization(), &mut log.messages).map_err(pass_failure)?;
        } else if !self.spec.is_empty() {
            passes.check_that_text_takes_values(module, "options", "--spec")?;
        }
        if self.entry.is_none() && self.stage.is_none() {
            return Ok(());
        }
        let (chosen, others): (Vec<_>, Vec<_>) =
            std::mem::take(&mut module.entry_points).into_iter().partition(|entry| {
                self.entry.as_ref().is_none_or(|name| name == module.text(entry.name))
                    && self.stage.is_none_or(|stage| stage == entry.stage)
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
        module.entry_points = chosen;
        module
            .entry_points
            .extend(others.into_iter().filter(|it| it.info.modes.intersects(around_kernels)));
        Ok(())
    }
}

pub struct Loaded {
    pub module: Module,
    /// The SPIR-V that it came from, in the host's byte order; empty for IR.
    pub words: Vec<u32>,
}

impl Loaded {
    pub fn is_from_ir(&self) -> bool {
        self.words.is_empty()
    }
}

/// Reads, translates and verifies an input. Its warnings go to `log`.
pub fn load(path: &Path, options: &Options, log: &mut Log) -> Result<Loaded> {
    let loaded = input::read(path).and_then(|bytes| {
        load_bytes(path, &bytes, options, log)
            .map_err(|error| damage::explain(&bytes).unwrap_or(error))
    });
    log.attribute_to(path);
    loaded.map_err(|mut error| {
        error.attribute_to(path);
        error
    })
}

fn load_bytes(path: &Path, bytes: &[u8], options: &Options, log: &mut Log) -> Result<Loaded> {
    match sniff(path, bytes)? {
        Content::Ir(text) => match Module::parse_within(&text, options.max_bytes()) {
            Ok(module) => Ok(Loaded { module, words: Vec::new() }),
            Err(error) if error.is_over_limit() => Err(over_limit(error.message())),
            Err(error) => {
                Err(Message::error("invalid", error.message()).in_text(&text, error.span()))
            }
        },
        Content::BinaryIr => match Module::from_binary_within(bytes, options.max_bytes()) {
            Ok(module) => Ok(Loaded { module, words: Vec::new() }),
            Err(BinaryError::Memory(error)) => Err(over_limit(error)),
            Err(error @ BinaryError::Invalid(_)) => Err(Message::error("invalid", error)),
            Err(error @ (BinaryError::NewerVersion(_) | BinaryError::UnknownWord(_))) => {
                Err(Message::error("unsupported", error))
            }
            Err(error) => Err(Message::error("malformed", error)),
        },
        Content::Binary => {
            let words = spv2ir::words_from_bytes(bytes).map_err(|error| describe(error.into()))?;
            let module = translate(&words, options, log, |mut message, offset| {
                message
                    .show(spv2ir::disassemble_instruction(&words, offset).chars(), 0..usize::MAX);
                message
            })?;
            Ok(Loaded { module, words })
        }
        Content::Assembly(text) if text.len() > options.max_bytes() / limits::MEMORY_PER_BYTE => {
            Err(over_limit("the assembly is too long for the memory limit"))
        }
        Content::Assembly(text) => {
            let assembly = spv2ir::assemble(&text).map_err(|error| {
                Message::error("malformed", error.message())
                    .in_text(&text, error.position().byte_range())
            })?;
            let module =
                translate(assembly.words(), options, log, |message, offset| {
                    match assembly.position(offset) {
                        Some(position) => message.in_text(&text, position.byte_range()),
                        None => message,
                    }
                })?;
            Ok(Loaded { module, words: assembly.into_words() })
        }
    }
}

/// `point` makes a message show the instruction at a word offset.
fn translate(
    words: &[u32],
    options: &Options,
    log: &mut Log,
    point: impl Fn(Box<Message>, usize) -> Box<Message>,
) -> Result<Module> {
    let placed = |diagnostic: Diagnostic| {
        diagnostic.word_offset.into_iter().fold(describe(diagnostic), &point)
    };
    let translation = spv2ir::translate(words, options).map_err(|error| {
        let mut errors = error.diagnostics().cloned().map(placed);
        let mut first = errors.next().unwrap_or_default();
        first.others = errors.map(|other| *other).collect();
        first
    })?;
    log.messages.extend(translation.warnings.into_iter().map(|warning| *placed(warning)));
    verify(&translation.module, "translation")?;
    Ok(translation.module)
}

fn describe(diagnostic: Diagnostic) -> Box<Message> {
    let Diagnostic { severity, kind, message, word_offset, function, source, vuid, .. } =
        diagnostic;
    let severity =
        if severity == spv2ir::Severity::Warning { Severity::Warning } else { Severity::Error };
    let source = source.map(|spv2ir::SourcePosition { file, line, column, .. }| SourcePosition {
        file,
        line,
        column,
    });
    Box::new(Message {
        severity,
        kind: kind.name(),
        message,
        word_offset,
        function,
        source,
        vuid,
        ..Message::default()
    })
}

/// Checks IR that we made ourselves, in the step named by `after`.
pub fn verify(module: &Module, after: &str) -> Result {
    module.verify().map_err(|error| {
        Message::internal(format_args!("the IR is invalid after {after}: {error}"))
    })
}
