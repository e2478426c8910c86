//! What an access out of bounds does.

use spv2ir_ir::Space;

use super::Set;

subject! {
    /// What an access out of bounds does.
    Robustness {
        /// The spaces whose accesses are checked.
        spaces: Set<Space> = Set::new(),
    }
}

impl Robustness {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
