//! What a function returns, and the guard that keeps panics out of C.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use spv2ir_status::*;

/// The outcome of a call. After an error, the call's outputs are zero, except for its diagnostics.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv2ir_status {
    /// It succeeded.
    SPV2IR_OK = 0,
    /// The input was refused, and the diagnostics say why.
    SPV2IR_ERROR_REFUSED = 1,
    /// A pointer or a handle that is needed is null.
    SPV2IR_ERROR_NULL = 2,
    /// A handle is stale, belongs to another module or callback, or is of another kind.
    SPV2IR_ERROR_HANDLE = 3,
    /// An index is past the end of its list. A loop over a list can end on this.
    SPV2IR_ERROR_INDEX = 4,
    /// An enum, a flag, a size or a name is not one that this release knows, an array is misaligned,
    /// or a string is not UTF-8.
    SPV2IR_ERROR_ARGUMENT = 5,
    /// Another call is changing the object, or is using what this one would change or destroy.
    SPV2IR_ERROR_BUSY = 6,
    /// A pass has failed on the module, which can now only be destroyed.
    SPV2IR_ERROR_BROKEN = 7,
    /// The descriptor callback failed, or gave a value that is not its builder's.
    SPV2IR_ERROR_CALLBACK = 8,
    /// spv2ir has a bug, and has described it on standard error.
    SPV2IR_ERROR_INTERNAL = 9,
}

pub type Result<T = ()> = std::result::Result<T, spv2ir_status>;

impl From<Result> for spv2ir_status {
    fn from(result: Result) -> Self {
        result.err().unwrap_or(SPV2IR_OK)
    }
}

/// Turns a panic into an error. What a panic could leave half changed is a module, and
/// `module::change` has taken that out of its handle.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(SPV2IR_ERROR_INTERNAL))
}

// No input is known to cause a panic, so `.ci/checks/c` compiles this file alone to test the guard.
#[test]
fn a_panic_becomes_an_error() {
    assert_eq!(spv2ir_status::from(guard(|| panic!("a bug"))), SPV2IR_ERROR_INTERNAL);
    assert_eq!(spv2ir_status::from(guard(|| Ok(()))), SPV2IR_OK);
}
