//! What a GPU has of cooperative matrices.

pub use crate::lower::{MatrixInstruction, MatrixUnit};

subject! {
    /// What a GPU has of cooperative matrices.
    Matrices {
        /// Whether the backend takes cooperative matrices as they are. If not, they are
        /// [lowered](crate::lower::Matrices).
        opaque: bool = true,
        /// The matrix instructions that the lowering may use, the best first.
        instructions: Vec<MatrixInstruction> = Vec::new(),
    }
}

impl Matrices {
    pub(super) fn minimal() -> Self {
        Self { opaque: false, ..Self::default() }
    }
}
