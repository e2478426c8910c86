//! What a GPU has of stage inputs and outputs.

subject! {
    /// What a GPU has of stage inputs and outputs.
    Io {
        /// Whether a stage whose outputs are its own may read them, and write them many times.
        output_memory: bool = false,
        /// Whether an access may be to a vector.
        vectors: bool = false,
        /// Whether inputs and outputs may have other widths than 32 bits.
        all_widths: bool = true,
        /// Whether an access may have a dynamic offset.
        dynamic_indices: bool = true,
        /// Whether a read of an input interpolates it. If not, it takes barycentric weights.
        interpolation: bool = true,
        /// Whether cull distances have an array of their own.
        cull_distances: bool = true,
        /// Whether it has input attachments. If not, they are read as textures.
        input_attachments: bool = true,
        /// Whether it has multiview. If not, views are layers.
        multiview: bool = true,
        /// The views of the render pass, or 0 without multiview.
        view_mask: u32 = 0,
        /// Whether linking stages may move components, so that they take fewer locations.
        packing: bool = true,
    }
}

impl Io {
    pub(super) fn minimal() -> Self {
        Self {
            all_widths: false,
            dynamic_indices: false,
            interpolation: false,
            cull_distances: false,
            input_attachments: false,
            multiview: false,
            ..Self::default()
        }
    }

    pub(super) fn vector() -> Self {
        Self { vectors: true, cull_distances: false, input_attachments: false, ..Self::default() }
    }
}
