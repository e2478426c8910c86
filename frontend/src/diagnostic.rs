//! Errors and warnings, as data.

use std::fmt;

/// Whether a diagnostic stops the translation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The module is translated all the same.
    Warning,
    /// The module is refused.
    Error,
}

/// What kind of problem a diagnostic reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// The input is not a sequence of SPIR-V instructions.
    Malformed,
    /// The module breaks a rule of the specification.
    Invalid,
    /// The module uses something that is not translated, or that the driver lacks.
    Unsupported,
    /// The module passes one of the [`limits`](crate::limits).
    Limit,
    /// The options do not fit the module.
    Options,
    /// The translator made IR that does not verify.
    Internal,
}

impl DiagnosticKind {
    /// Its name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::Invalid => "invalid",
            Self::Unsupported => "unsupported",
            Self::Limit => "limit",
            Self::Options => "options",
            Self::Internal => "internal",
        }
    }
}

/// A place in the source that the module was compiled from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourcePosition {
    /// The file's path, as the module gives it.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The column, or 0 when it is unknown.
    pub column: u32,
}

impl SourcePosition {
    /// A place in this file.
    pub fn new(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column }
    }
}

/// An error or a warning. It displays as its message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the module is refused.
    pub severity: Severity,
    /// What kind of problem it is.
    pub kind: DiagnosticKind,
    /// One line, in which text from the module is quoted and escaped.
    pub message: String,
    /// The word offset of the instruction at fault.
    pub word_offset: Option<usize>,
    /// The name of the function that it is in, or else `%` and its id.
    pub function: Option<String>,
    /// The source line that it came from.
    pub source: Option<SourcePosition>,
    /// With a target environment, the name of the rule in the Vulkan specification, such as
    /// `VUID-StandaloneSpirv-None-04633`. The message ends with it too.
    pub vuid: Option<String>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Why a module is refused. It displays as its first diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.first)]
pub struct Error(pub(crate) Box<Errors>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Errors {
    pub first: Diagnostic,
    others: Vec<Diagnostic>,
}

impl Error {
    /// The builder adds the place as the error leaves it.
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: DiagnosticKind, message: fmt::Arguments<'_>) -> Self {
        let (severity, message) = (Severity::Error, message.to_string());
        let first = Diagnostic {
            severity,
            kind,
            message,
            word_offset: None,
            function: None,
            source: None,
            vuid: None,
        };
        Self(Box::new(Errors { first, others: Vec::new() }))
    }

    /// Names the rule of Vulkan's that is broken: in full, or as `None-04633` for one of
    /// StandaloneSpirv. The name is shown only with a target environment.
    #[cold]
    pub(crate) fn with_vuid(mut self, vuid: impl fmt::Display) -> Self {
        let vuid = vuid.to_string();
        let family = if vuid.starts_with("VUID-") { "" } else { "VUID-StandaloneSpirv-" };
        self.0.first.vuid = Some(format!("{family}{vuid}"));
        self
    }

    /// None if there are no errors.
    pub(crate) fn from_all(errors: Vec<Diagnostic>) -> Option<Self> {
        let mut errors = errors.into_iter().take(crate::limits::ERRORS);
        Some(Self(Box::new(Errors { first: errors.next()?, others: errors.collect() })))
    }

    /// The first problem and its place.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.first
    }

    /// Every problem that was found. Only [strict](crate::Options::strict) mode looks for more than
    /// one, and it stops at [`limits::ERRORS`](crate::limits::ERRORS).
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        std::iter::once(&self.0.first).chain(&self.0.others)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        error.0.first
    }
}

impl From<spv2ir_ir::MemoryLimitError> for Error {
    #[cold]
    fn from(error: spv2ir_ir::MemoryLimitError) -> Self {
        Self::new(DiagnosticKind::Limit, format_args!("{error}"))
    }
}

impl From<spv2ir_ir::SpecializationError> for Error {
    #[cold]
    fn from(error: spv2ir_ir::SpecializationError) -> Self {
        Self::new(DiagnosticKind::Options, format_args!("{error}"))
    }
}

pub(crate) type Result<T = (), E = Error> = std::result::Result<T, E>;

/// An error of a kind.
macro_rules! error {
    ($kind:ident, $($message:tt)*) => {
        $crate::Error::new($crate::DiagnosticKind::$kind, format_args!($($message)*))
    };
}

/// Returns an error that says which rule the module breaks.
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err($crate::diagnostic::error!(Invalid, $($message)*))
    };
}

/// As [`invalid`], unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            $crate::diagnostic::invalid!($($message)*);
        }
    };
}

pub(crate) use {ensure, error, invalid};
