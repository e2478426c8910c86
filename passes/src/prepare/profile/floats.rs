//! What a GPU has of floats.

use spv2ir_ir::{Op, Scalar};

use super::Set;
use crate::lower::Doubles;

subject! {
    /// What a GPU has of floats.
    Floats {
        /// Whether it computes on 16-bit floats.
        float16: bool = true,
        /// The formats that it has, among those that [`SmallFloats`](crate::lower::SmallFloats) can lower.
        small_formats: Set<Scalar> = [Scalar::BF16, Scalar::E4M3, Scalar::E5M2].into(),
        /// The ops that it has for doubles, among those that [`Doubles`] can lower.
        double_ops: Set<Op> = Doubles::OPS.into(),
        /// The types whose products and sums are fused into `fma`, where the module allows it.
        fuse: Set<Scalar> = [Scalar::F16, Scalar::F32, Scalar::F64].into(),
        /// Whether the backend supplies C's math library to a kernel.
        c_library: bool = true,
        /// Whether it has the mode `round_to_zero`, and conversions to floats in each direction.
        directed_rounding: bool = true,
    }
}

impl Floats {
    pub(super) fn minimal() -> Self {
        Self {
            float16: false,
            small_formats: Set::new(),
            double_ops: Set::new(),
            fuse: Set::new(),
            ..Self::default()
        }
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
