//! Why a pass fails.

/// Why a pass failed. The module may then be partly changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The module has something that a pass cannot handle.
    #[error("{pass}: {reason}")]
    Unsupported {
        /// The name of the pass.
        pass: &'static str,
        /// What it met.
        reason: String,
    },
    /// A pass left IR that does not verify, which is a bug in the pass.
    #[error("internal error: the IR is invalid after {pass}: {reason}")]
    #[non_exhaustive]
    Invalid {
        /// The name of the pass.
        pass: &'static str,
        /// What the verifier said.
        reason: String,
    },
    /// A library that a pass draws on cannot be linked.
    #[error(transparent)]
    Link(#[from] crate::LinkError),
    /// The values for specialization constants do not fit the module.
    #[error(transparent)]
    Specialization(#[from] spv2ir_ir::SpecializationError),
    /// The module would outgrow its memory limit.
    #[error(transparent)]
    Memory(#[from] spv2ir_ir::MemoryLimitError),
    /// The entry points are too much work together.
    #[error(transparent)]
    EntryPoints(#[from] crate::EntryPointLimitError),
    /// A type that a pass needs cannot be made.
    #[error(transparent)]
    Type(#[from] spv2ir_ir::TypeError),
}
