//! What a GPU has of textures and images.

use spv2ir_ir::Dim;

use super::Set;
pub use crate::lower::{Swizzle, YcbcrConversion, YcbcrModel};

subject! {
    /// What a GPU has of textures and images.
    Textures {
        /// Whether it has no texture unit, and reaches texels as global memory. The fields from
        /// `offsets` to `cube_array_sizes` then make no difference.
        in_memory: bool = false,
        /// With `in_memory`: whether samples and unknown formats stay calls to shared functions. If
        /// not, those are inlined like any other.
        shared_functions: bool = true,
        /// Whether a texture op can have an offset. If not, exact offsets join the coordinate.
        offsets: bool = true,
        /// The shapes of image that it cannot sample with explicit derivatives.
        no_gradients: Set<Dim> = Set::new(),
        /// Whether a sample that compares depths can have explicit derivatives.
        compare_gradients: bool = true,
        /// Whether it finds a cube's face from a direction. If not, a cube is six layers.
        cubes: bool = true,
        /// Whether it has one-dimensional images. If not, they are one texel high.
        images_1d: bool = true,
        /// Whether it gives the size of any level, and not only of level 0.
        level_sizes: bool = true,
        /// Whether it gives the number of cubes in an array, and not that of faces.
        cube_array_sizes: bool = true,
        /// The bindings whose samplers have a YCbCr conversion that the shader must do.
        ycbcr: Vec<YcbcrConversion> = Vec::new(),
    }
}

impl Textures {
    pub(super) fn minimal() -> Self {
        Self {
            offsets: false,
            no_gradients: [Dim::D1, Dim::D2, Dim::D3, Dim::Cube, Dim::Rect].into(),
            compare_gradients: false,
            cubes: false,
            images_1d: false,
            level_sizes: false,
            cube_array_sizes: false,
            ..Self::default()
        }
    }

    pub(super) fn vector() -> Self {
        let no_gradients = [Dim::Cube].into();
        Self { no_gradients, compare_gradients: false, cube_array_sizes: false, ..Self::default() }
    }
}
