//! What stops a run.

use std::fmt::{self, Write};

use spv2ir_ir::{Inst, Module, Printer};

use crate::dispatch::Mismatch;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The dispatch does not fit the module, or lacks a binding that the program uses.
    Dispatch,
    /// The module uses something that has no meaning here, such as a ray query.
    Unsupported,
    /// An access lies outside its object.
    OutOfBounds,
    /// An access lacks the alignment that it declares.
    Misaligned,
    /// Some invocations do not reach a barrier, or another op that needs them all.
    Barrier,
    /// The program did something else that is undefined, such as reaching `unreachable`.
    Undefined,
    /// Two accesses race.
    Race,
    /// The divergence analysis is wrong.
    Divergence,
    /// The step limit was reached.
    StepLimit,
    /// The memory limit was reached.
    MemoryLimit,
    /// The log could not be written.
    Log,
}

/// A stopped run. It displays as the cause, and then the invocation, instruction and source line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.message, .0.context)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    context: String,
    inst: Option<Inst>,
    invocation: Option<[u32; 3]>,
}

pub(super) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// Why the run stopped.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The instruction at which it stopped.
    pub fn inst(&self) -> Option<Inst> {
        self.0.inst
    }

    /// The global id of the invocation at fault.
    pub fn invocation(&self) -> Option<[u32; 3]> {
        self.0.invocation
    }

    #[cold]
    pub(super) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let (message, context) = (message.to_string(), String::new());
        Self(Box::new(Details { kind, message, context, inst: None, invocation: None }))
    }

    pub(super) fn unsupported(what: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, format_args!("the interpreter cannot run {what}"))
    }

    /// Names the invocation, unless one is named already.
    #[cold]
    pub(super) fn by(mut self, global_id: [u32; 3]) -> Self {
        self.0.invocation.get_or_insert(global_id);
        self
    }

    /// Names the instruction, and completes the text.
    #[cold]
    pub(super) fn at(mut self, module: &Module, inst: Inst) -> Self {
        self.0.inst = Some(inst);
        self.0.context = site(module, inst, self.0.invocation);
        self
    }

    /// Adds a second site to a completed text.
    pub(super) fn beside(mut self, heading: &str, site: &str) -> Self {
        let _ = write!(self.0.context, "\n{heading}{site}");
        self
    }
}

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        Self::new(ErrorKind::Dispatch, mismatch)
    }
}

/// Indented lines, each after a line break.
pub(super) fn site(module: &Module, inst: Inst, invocation: Option<[u32; 3]>) -> String {
    let mut text = String::new();
    if let Some([x, y, z]) = invocation {
        let _ = write!(text, "\n   invocation: {x},{y},{z}");
    }
    let _ = write!(text, "\n  instruction: {}", Printer::new(module).inst(inst));
    if let Some(line) = source_line(module, inst) {
        let _ = write!(text, "\n       source: {line}");
    }
    text
}

pub(super) fn source_line(module: &Module, inst: Inst) -> Option<String> {
    let line = module.source_line(module.inst(inst).origin().line?);
    Some(format!("{}:{}", module.source_path(line.file).escape_debug(), line.line))
}
