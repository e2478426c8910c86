//! What a GPU has of textures and images.

subject! {
    /// What a GPU has of textures and images.
    Textures {
        /// Whether a texture op can have an offset. If not, exact offsets join the coordinate.
        offsets: bool = true,
    }
}

impl Textures {
    pub(super) fn minimal() -> Self {
        Self { offsets: false }
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
