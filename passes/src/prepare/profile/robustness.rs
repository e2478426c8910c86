//! What an access out of bounds does.

use spv2ir_ir::Space;

use super::Set;

subject! {
    /// What an access out of bounds does.
    Robustness {
        /// The spaces whose accesses are checked.
        spaces: Set<Space> = Set::new(),
        /// Accesses to the texels of images and texel buffers are checked.
        images: bool = false,
        /// With `images`: a null image has a size of zero, and the GPU must not touch it.
        null_images: bool = false,
        /// A uniform buffer can be read up to the next multiple of this many bytes after its end.
        uniform_size_align: u32 = 1,
        /// The same for reads and writes of a storage buffer.
        storage_size_align: u32 = 1,
    }
}

impl Robustness {
    /// Checks every space and every image, as `--robust` does.
    pub fn check_everything(&mut self) {
        (self.spaces, self.images) = (Set::all(), true);
    }

    pub(super) fn minimal() -> Self {
        Self::default()
    }

    pub(super) fn vector() -> Self {
        Self::default()
    }
}
