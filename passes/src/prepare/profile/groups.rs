//! What a GPU has of subgroups, workgroups and helper invocations.

subject! {
    /// What a GPU has of subgroups, workgroups and helper invocations.
    Groups {
        /// The size of a subgroup, which is a power of two.
        subgroup_size: u32 = 32,
        /// Whether it has every group op and compute built-in.
        native: bool = true,
    }
}

impl Groups {
    pub(super) fn minimal() -> Self {
        Self { native: false, ..Self::default() }
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
