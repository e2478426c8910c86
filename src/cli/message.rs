//! What the command has to say about an input, as data.

use std::fmt::Display;
use std::path::Path;

pub use spv2ir::{Message, Severity};

pub(crate) use crate::message::Result;

impl Message {
    /// The flags make no sense together.
    pub(super) fn usage(message: impl Display) -> Box<Self> {
        Self::error("usage", message)
    }

    /// A file cannot be read or written; `action` says which.
    pub(super) fn io(action: &str, path: &Path, error: impl Display) -> Box<Self> {
        Self::error("io", format_args!("cannot {action} {}: {error}", path.display()))
    }

    pub(super) fn exit_status(&self) -> u8 {
        match (self.severity, self.kind) {
            (Severity::Warning, _) => 0,
            (_, "usage" | "io") => 2,
            _ => 1,
        }
    }

    /// Says which input it is about, unless it already does.
    pub(super) fn attribute_to(&mut self, path: &Path) {
        if self.file.is_none() {
            self.file = Some(super::input::name(path));
        }
        self.others.iter_mut().for_each(|other| other.attribute_to(path));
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
