//! What a GPU has of stage inputs and outputs.

subject! {
    /// What a GPU has of stage inputs and outputs.
    Io {

    }
}

impl Io {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
