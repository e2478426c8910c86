//! What the command has to say about an input, as data.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use serde::Serialize;

/// An error ends the work on one input.
pub type Result<T = ()> = std::result::Result<T, Box<Message>>;

/// A line that is longer than this many characters is shown only in part.
const MAX_EXCERPT: usize = 240;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    #[default]
    Error,
}

/// An error or a warning. Its serialized form is that of `--message-format json`.
#[derive(Debug, Default, Serialize)]
pub struct Message {
    pub severity: Severity,
    pub kind: &'static str,
    pub message: String,
    pub vuid: Option<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub word_offset: Option<usize>,
    pub function: Option<String>,
    pub source: Option<SourcePosition>,
    /// The instruction, or the line of text, that is at fault.
    pub excerpt: Option<String>,
    /// The characters of the excerpt to underline.
    #[serde(skip)]
    pub underline: Range<usize>,
    /// The input's further errors, which [`Log::finish`] puts after this one.
    #[serde(skip)]
    pub others: Vec<Message>,
}

/// A place in the source that a module was compiled from.
#[derive(Debug, Serialize)]
pub struct SourcePosition {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Message {
    /// An error of one of the kinds that `docs/cli.md` lists.
    pub fn error(kind: &'static str, message: impl Display) -> Box<Self> {
        Box::new(Self { kind, message: message.to_string(), ..Self::default() })
    }

    /// The flags make no sense together.
    pub fn usage(message: impl Display) -> Box<Self> {
        Self::error("usage", message)
    }

    /// A file cannot be read or written; `action` says which.
    pub fn io(action: &str, path: &Path, error: impl Display) -> Box<Self> {
        Self::error("io", format_args!("cannot {action} {}: {error}", path.display()))
    }

    /// A bug of ours, whatever the input.
    pub fn internal(message: impl Display) -> Box<Self> {
        Self::error("internal", format_args!("internal error: {message}"))
    }

    pub fn exit_status(&self) -> u8 {
        match (self.severity, self.kind) {
            (Severity::Warning, _) => 0,
            (Severity::Error, "usage" | "io") => 2,
            (Severity::Error, _) => 1,
        }
    }

    /// Says which input it is about, unless it already does.
    pub fn attribute_to(&mut self, path: &Path) {
        if self.file.is_none() {
            self.file = Some(super::input::name(path));
        }
        self.others.iter_mut().for_each(|other| other.attribute_to(path));
    }

    /// Points at these bytes of the input's text.
    pub fn in_text(mut self: Box<Self>, text: &str, span: Range<usize>) -> Box<Self> {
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
    pub fn show(&mut self, mut line: impl Iterator<Item = char>, underline: Range<usize>) {
        let start: String = line.by_ref().take(MAX_EXCERPT).collect();
        self.excerpt = Some(if line.next().is_some() { start + "..." } else { start });
        self.underline = underline;
    }
}

/// What one input has for standard error. It is held back so that inputs never interleave.
#[derive(Default)]
pub struct Log {
    pub messages: Vec<Message>,
    /// Text to show as it is, after the warnings and before the error: traces, timings and the like.
    pub text: String,
}

impl Log {
    /// Records the error that ended the work, if one did.
    pub fn finish<T>(&mut self, result: Result<T>) -> Option<T> {
        let record = |mut error: Box<Message>| {
            let others = std::mem::take(&mut error.others);
            self.messages.extend(std::iter::once(*error).chain(others));
        };
        result.map_err(record).ok()
    }

    /// Says which input the messages so far are about, where they do not.
    pub fn attribute_to(&mut self, path: &Path) {
        self.messages.iter_mut().for_each(|message| message.attribute_to(path));
    }
}
