//! How a driver binds resources.

subject! {
    /// How a driver binds resources.
    Descriptors {

    }
}

impl Descriptors {
    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
