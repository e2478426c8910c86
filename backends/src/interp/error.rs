//! What stops a run.

use std::fmt;

use spv2ir_ir::{Inst, Module, Op, Printer};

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

/// An invocation, as reports and traces name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Invocation {
    /// The one with this global id. A stage that runs alone numbers its invocations along x.
    Global([u32; 3]),
    /// A draw's vertex.
    Vertex {
        /// Its vertex index.
        index: u32,
        /// Its instance index.
        instance: u32,
    },
    /// A fragment at this pixel.
    Pixel([u32; 2]),
    /// A fragment that runs at this pixel only to fill its quad.
    Helper([u32; 2]),
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global([x, y, z]) => write!(f, "invocation {x},{y},{z}"),
            Self::Vertex { index, instance: 0 } => write!(f, "vertex {index}"),
            Self::Vertex { index, instance } => write!(f, "vertex {index} of instance {instance}"),
            Self::Pixel([x, y]) => write!(f, "pixel {x},{y}"),
            Self::Helper([x, y]) => write!(f, "the helper at pixel {x},{y}"),
        }
    }
}

/// A stopped run. It displays as its message, and then the instruction and its source line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}", .0.message, .0.context)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    context: String,
    inst_text: String,
    inst: Option<Inst>,
    invocation: Option<Invocation>,
    stage: usize,
}

pub(super) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    /// Why the run stopped.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The invocation and the cause, on one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The instruction at which it stopped.
    pub fn inst(&self) -> Option<Inst> {
        self.0.inst
    }

    /// That instruction as IR text, or nothing.
    pub fn inst_text(&self) -> &str {
        &self.0.inst_text
    }

    /// The global id of the invocation at fault.
    pub fn invocation(&self) -> Option<[u32; 3]> {
        match self.0.invocation? {
            Invocation::Global(id) => Some(id),
            _ => None,
        }
    }

    /// The invocation at fault, which in a draw is a vertex or a pixel.
    pub fn culprit(&self) -> Option<Invocation> {
        self.0.invocation
    }

    /// The position, among a draw's shaders, of the one that [`Self::inst`] belongs to.
    pub fn stage(&self) -> usize {
        self.0.stage
    }

    pub(super) fn in_stage(mut self, stage: usize) -> Self {
        self.0.stage = stage;
        self
    }

    #[cold]
    pub(super) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let (message, (context, inst_text)) = (message.to_string(), Default::default());
        let (inst, invocation) = (None, None);
        Self(Box::new(Details { kind, message, context, inst_text, inst, invocation, stage: 0 }))
    }

    pub(super) fn unsupported(what: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, format_args!("the interpreter cannot run {what}"))
    }

    #[cfg(feature = "job")]
    pub(crate) fn stages(stages: usize, modules: usize) -> Self {
        Self::new(
            ErrorKind::Dispatch,
            format_args!("{modules} modules are given for {stages} stages"),
        )
    }

    /// Names the invocation, unless one is named already.
    #[cold]
    pub(super) fn by(mut self, invocation: Invocation) -> Self {
        if self.0.invocation.is_none() {
            self.0.invocation = Some(invocation);
            self.0.message = format!("{invocation}: {}", self.0.message);
        }
        self
    }

    #[cold]
    pub(super) fn at(mut self, module: &Module, inst: Inst) -> Self {
        self.0.inst = Some(inst);
        let printer = Printer::new(module);
        self.0.inst_text = inst_text(module, &printer, inst);
        self.0.context = format!("\n  at {}", site(module, &printer, inst));
        self
    }
}

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        Self::new(ErrorKind::Dispatch, mismatch)
    }
}

/// An instruction and its source line.
pub(super) fn site(module: &Module, printer: &Printer<'_>, inst: Inst) -> String {
    let line = source_line(module, inst).map_or(String::new(), |line| format!(" from {line}"));
    format!("`{}`{line}", inst_text(module, printer, inst))
}

/// An instruction without its comment, and without the source position that IR text abbreviates.
pub(super) fn inst_text(module: &Module, printer: &Printer<'_>, inst: Inst) -> String {
    let (mut text, inst) = (printer.inst(inst).to_string(), module.inst(inst));
    let comment = text.find("  ; ").filter(|_| inst.op() == Op::Member);
    text.truncate(comment.unwrap_or(text.len()));
    let position = inst.origin().line.and_then(|_| text.rfind(" at "));
    text.truncate(position.unwrap_or(text.len()));
    text
}

pub(super) fn source_line(module: &Module, inst: Inst) -> Option<String> {
    let line = module.source_line(module.inst(inst).origin().line?);
    Some(format!("{}:{}", module.source_path(line.file).escape_debug(), line.line))
}
