//! What a GPU has of floats.

subject! {
    /// What a GPU has of floats.
    Floats {

    }
}

impl Floats {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
