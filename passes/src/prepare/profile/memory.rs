//! How a GPU addresses memory.

subject! {
    /// How a GPU addresses memory.
    Memory {
        /// Buffers and push constants start at a multiple of this many bytes.
        buffer_align: u32 = 16,
    }
}

impl Memory {
    pub(super) fn minimal() -> Self {
        Self { buffer_align: 4 }
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
