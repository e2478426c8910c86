//! What a GPU has of integers, vectors, composite ops and atomics.

use spv2ir_ir::Op;

use super::Set;

subject! {
    /// What a GPU has of integers, vectors, composite ops and atomics.
    Arithmetic {
        /// The ops that it has, among those that [`Alu`](crate::lower::Alu) can expand.
        composite_ops: Set<Op> = Set::new(),
        /// Whether it computes on vectors.
        vectors: bool = false,
        /// Whether it computes on 64-bit integers.
        int64: bool = true,
    }
}

impl Arithmetic {
    pub(super) fn minimal() -> Self {
        Self { int64: false, ..Self::default() }
    }

    pub(super) fn vector() -> Self {
        Self { composite_ops: [Op::Dot, Op::Fract].into(), vectors: true, ..Self::default() }
    }
}
