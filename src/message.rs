//! One type for the errors and warnings of every step, for programs that report them all alike.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::backends::terminal::is_active;
use crate::backends::{interp, llvm, spirv};
use crate::ir::{BinaryError, InstRef, Module, Owner, Printer, Space};
use crate::passes::{self, LinkError};
use crate::{Diagnostic, Severity, SourcePosition};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<Message>>;

/// A line that is longer than this many characters is shown only in part.
const MAX_EXCERPT: usize = 240;

/// An error or a warning, with all that is known of its place. It displays as plain text that is
/// safe for a terminal, and its serialized form is that of `--message-format json`.
///
/// The errors of translation, the passes and the backends convert to a `Box<Message>`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Message {
    /// Whether the work has stopped.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::severity"))]
    pub severity: Severity,
    /// One of the kinds that `docs/cli.md` lists, such as `invalid` or `limit`.
    pub kind: &'static str,
    /// What is wrong.
    pub message: String,
    /// The name of the broken rule in the Vulkan specification.
    pub vuid: Option<String>,
    /// The input's name, if the caller has set it.
    pub file: Option<String>,
    /// The line in a text input, counted from 1.
    pub line: Option<usize>,
    /// The character in that line, counted from 1.
    pub column: Option<usize>,
    /// The position in the SPIR-V, in words.
    pub word_offset: Option<usize>,
    /// The function that contains the instruction.
    pub function: Option<String>,
    /// The place that the module's debug information gives.
    #[cfg_attr(feature = "serde", serde(serialize_with = "json::source"))]
    pub source: Option<SourcePosition>,
    /// The instruction, or the line of text, that is at fault.
    pub excerpt: Option<String>,
    /// The characters of the excerpt to underline.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub underline: Range<usize>,
    /// The setting that may help.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub remedy: Option<Remedy>,
    /// The input's further errors.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub others: Vec<Message>,
}

/// A setting that may get past an error. A program words the advice in terms of its own interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// A higher [`Options::memory_limit`](crate::Options::memory_limit).
    MemoryLimit,
    /// [`spirv::Options::add_features`].
    AddFeatures,
    /// A higher [`interp::Options::max_steps`].
    MaxSteps,
    /// A higher [`interp::Options::max_memory`].
    MaxMemory,
    /// The pass `lower-robust-addresses`, if the shader relies on robust buffer access.
    RobustAccess,
}

impl Message {
    /// An error with no place.
    pub fn error(kind: &'static str, message: impl Display) -> Box<Self> {
        Box::new(Self {
            severity: Severity::Error,
            kind,
            message: message.to_string(),
            vuid: None,
            file: None,
            line: None,
            column: None,
            word_offset: None,
            function: None,
            source: None,
            excerpt: None,
            underline: 0..0,
            remedy: None,
            others: Vec::new(),
        })
    }

    /// A warning with no place.
    pub fn warning(kind: &'static str, message: impl Display) -> Self {
        Self { severity: Severity::Warning, ..*Self::error(kind, message) }
    }

    /// What stopped the interpreter. `module` is that of the error's [stage](interp::Error::stage).
    pub fn of_run(module: &Module, error: &interp::Error) -> Box<Self> {
        use interp::ErrorKind;
        let (cause, inst) = (error.message(), error.inst().map(|inst| module.inst(inst)));
        let mut message = match error.kind() {
            ErrorKind::Dispatch => Self::error("job", cause),
            ErrorKind::Unsupported => Self::error("unsupported", cause),
            ErrorKind::StepLimit => Self::error("limit", cause).with(Remedy::MaxSteps),
            ErrorKind::MemoryLimit => Self::error("limit", cause).with(Remedy::MaxMemory),
            ErrorKind::OutOfBounds if inst.is_some_and(|inst| uses_buffer(module, inst)) => {
                Self::error("fault", cause).with(Remedy::RobustAccess)
            }
            ErrorKind::Divergence => Self::internal(cause),
            ErrorKind::Log => Self::error("io", cause),
            _ => Self::error("fault", cause),
        };
        let Some(inst) = inst else { return message };
        let text = error.inst_text();
        message.show(text.chars(), 0..text.chars().count());
        message.word_offset = Some(inst.origin().word as usize).filter(|&word| word != 0);
        message.source = (inst.origin().line.map(|id| module.source_line(id)))
            .map(|it| SourcePosition::new(module.source_path(it.file), it.line, it.column));
        let regions = std::iter::successors(Some(module.region(inst.parent())), |region| {
            Some(module.region(region.construct()?.parent()))
        });
        if let Some(Owner::Function(function)) = regions.last().map(|region| region.owner()) {
            message.function = Some(Printer::new(module).function(function).to_string());
        }
        message
    }

    /// A bug of ours, whatever the input.
    pub(crate) fn internal(message: impl Display) -> Box<Self> {
        Self::error("internal", format_args!("internal error: {message}"))
    }

    /// An error that the module's memory limit caused.
    pub(crate) fn over_limit(error: impl Display) -> Box<Self> {
        Self::error("limit", error).with(Remedy::MemoryLimit)
    }

    fn with(mut self: Box<Self>, remedy: Remedy) -> Box<Self> {
        self.remedy = Some(remedy);
        self
    }

    /// Points at these bytes of the input's text.
    pub(crate) fn in_text(mut self: Box<Self>, text: &str, span: Range<usize>) -> Box<Self> {
        let Some((before, after)) = text.split_at_checked(span.start) else { return self };
        let start = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        let rest = after.lines().next().unwrap_or_default();
        let column = start.chars().count();
        let length = rest.char_indices().take_while(|&(at, _)| at < span.len()).count();
        (self.line, self.column) = (Some(before.matches('\n').count() + 1), Some(column + 1));
        if column < MAX_EXCERPT {
            self.show(start.chars().chain(rest.chars()), column..column + length);
        }
        self
    }

    /// Sets the excerpt, and which of its characters are underlined.
    pub(crate) fn show(&mut self, mut line: impl Iterator<Item = char>, underline: Range<usize>) {
        let start: String = line.by_ref().take(MAX_EXCERPT).collect();
        self.excerpt = Some(if line.next().is_some() { start + "..." } else { start });
        self.underline = underline;
    }

    /// Its place in the module and in the source, after that in `file`.
    pub(crate) fn whereabouts(&self, file: Option<String>) -> Option<String> {
        let source = self.source.as_ref().map(|source| match source.column {
            0 => format!("from {}:{}", source.file, source.line),
            column => format!("from {}:{}:{column}", source.file, source.line),
        });
        let word = self.word_offset.map(|offset| format!("at word {offset}"));
        let function = self.function.as_ref().map(|name| format!("in function {name}"));
        [file.map(|file| format!("in {file}")), word, function, source]
            .into_iter()
            .flatten()
            .reduce(|all, part| all + ", " + &part)
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = match (&self.file, self.line.zip(self.column)) {
            (Some(file), Some((line, column))) => Some(format!("{file}:{line}:{column}")),
            (None, Some((line, column))) => Some(format!("line {line}, column {column}")),
            (file, None) => file.clone(),
        };
        f.write_str(&printable(&self.message))?;
        let details = [self.excerpt.clone(), self.whereabouts(file)];
        details.iter().flatten().try_for_each(|line| write!(f, "\n  {}", printable(line.trim())))
    }
}

impl std::error::Error for Message {}

/// The same text, character for character, with nothing that a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    text.replace(is_active, "\u{fffd}")
}

/// Displays JSON with the same meaning, and with nothing that a terminal would act on.
#[cfg(feature = "serde")]
pub(crate) struct PrintableJson<'j>(pub &'j str);

#[cfg(feature = "serde")]
impl Display for PrintableJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut done = 0;
        // A line break is layout. Any other control can only be in a string.
        for (at, letter) in self.0.char_indices().filter(|&(_, it)| it != '\n' && is_active(it)) {
            write!(f, "{}\\u{:04x}", &self.0[done..at], u32::from(letter))?;
            done = at + letter.len_utf8();
        }
        f.write_str(&self.0[done..])
    }
}

/// Checks IR that we made ourselves, in the step named by `after`.
pub(crate) fn verify(module: &Module, after: &str) -> Result {
    module.verify().map_err(|error| {
        Message::internal(format_args!("the IR is invalid after {after}: {error}"))
    })
}

/// Whether an instruction goes through a pointer into a buffer that a descriptor binds.
fn uses_buffer(module: &Module, inst: InstRef<'_>) -> bool {
    let mut spaces = inst.operands().iter().map(|&operand| module.type_of(operand).space());
    spaces.any(|space| matches!(space, Some(Space::Storage | Space::Uniform)))
}

impl From<Diagnostic> for Box<Message> {
    fn from(diagnostic: Diagnostic) -> Self {
        let Diagnostic { severity, kind, message, word_offset, function, source, vuid, .. } =
            diagnostic;
        let plain = *Message::error(kind.name(), message);
        Self::new(Message { severity, word_offset, function, source, vuid, ..plain })
    }
}

impl From<crate::Error> for Box<Message> {
    fn from(error: crate::Error) -> Self {
        let others = error.diagnostics().skip(1).map(|it| *Self::from(it.clone())).collect();
        Self::new(Message { others, ..*Self::from(Diagnostic::from(error)) })
    }
}

impl From<BinaryError> for Box<Message> {
    fn from(error: BinaryError) -> Self {
        use BinaryError::*;
        match error {
            Memory(error) => Message::over_limit(error),
            Invalid(_) => Message::error("invalid", error),
            NewerVersion(_) | UnknownWord(_) => Message::error("unsupported", error),
            _ => Message::error("malformed", error),
        }
    }
}

impl From<passes::Error> for Box<Message> {
    fn from(error: passes::Error) -> Self {
        use passes::Error;
        match error {
            Error::Invalid { .. } => Message::error("internal", error),
            Error::Memory(_) | Error::Link(LinkError::Memory(_)) => Message::over_limit(error),
            Error::EntryPoints(_) | Error::Link(LinkError::EntryPoints(_)) => {
                Message::error("limit", error)
            }
            Error::Specialization(_) => Message::error("options", error),
            Error::Link(error) => Message::error("link", error),
            _ => Message::error("unsupported", error),
        }
    }
}

impl From<spirv::Error> for Box<Message> {
    fn from(error: spirv::Error) -> Self {
        use spirv::Error;
        match error {
            Error::Memory(_) => Message::over_limit(error),
            Error::UnknownVersion(_) => Message::error("options", error),
            Error::Undeclared(_) => Message::error("unsupported", error).with(Remedy::AddFeatures),
            Error::Limit(_) => Message::error("limit", error),
            Error::Expansion(error) => error.into(),
            _ => Message::error("unsupported", error),
        }
    }
}

impl From<llvm::Error> for Box<Message> {
    fn from(error: llvm::Error) -> Self {
        match error {
            llvm::Error::Memory(_) => Message::over_limit(error),
            llvm::Error::Pass(error) => error.into(),
            _ => Message::error("unsupported", error),
        }
    }
}

#[cfg(feature = "serde")]
mod json {
    use serde::{Serialize, Serializer};

    use crate::{Severity, SourcePosition};

    pub fn severity<S: Serializer>(severity: &Severity, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(if *severity == Severity::Warning { "warning" } else { "error" })
    }

    pub fn source<S: Serializer>(it: &Option<SourcePosition>, to: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'s> {
            file: &'s str,
            line: u32,
            column: u32,
        }
        it.as_ref()
            .map(|it| Fields { file: &it.file, line: it.line, column: it.column })
            .serialize(to)
    }
}
