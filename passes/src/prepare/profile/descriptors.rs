//! How a driver binds resources.

pub use crate::lower::{Binding, Layout};

subject! {
    /// How a driver binds resources.
    Descriptors {
        /// The pipeline's layout. Without one, it is derived from the module.
        layout: Option<Layout> = None,
        /// The invocations of a subgroup can use different buffers in one instruction.
        non_uniform_buffers: bool = true,
        /// They can use different images and samplers in one instruction.
        non_uniform_images: bool = true,
    }
}

impl Descriptors {
    pub(super) fn minimal() -> Self {
        Self { non_uniform_buffers: false, non_uniform_images: false, ..Self::default() }
    }

    pub(super) fn vector() -> Self {
        Self { non_uniform_images: false, ..Self::default() }
    }
}
