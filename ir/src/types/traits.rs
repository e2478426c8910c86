//! What a type holds and how its parts lie, as far as memory safety turns on it.

use super::{Type, TypeKind, Types};
use crate::Space;

bitflags::bitflags! {
    /// What is true of a type or of any of its parts. It stops at a pointer.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct TypeTraits: u16 {
        /// The size of the widest scalar, less one.
        const WIDEST = 7;
        /// A pointer that is no device address.
        const LOGICAL_POINTER = 1 << 3;
        /// A pointer to function memory.
        const FUNCTION_POINTER = 1 << 4;
        /// The handle of an image, a sampler or a buffer.
        const DESCRIPTOR = 1 << 5;
        /// A runtime array.
        const RUNTIME_ARRAY = 1 << 6;
        /// A runtime array that something follows. An array of blocks is an array of buffers, so
        /// it does not count.
        const EARLY_RUNTIME_ARRAY = 1 << 7;
        /// A stride that is less than what it steps over.
        const SHORT_STRIDE = 1 << 8;
        /// Two members or elements that share a byte, as they are declared.
        const OVERLAP = 1 << 9;
        /// An offset or a stride that leaves a scalar at no multiple of its size.
        const MISALIGNED = 1 << 10;
        /// An offset or a stride that is not declared.
        const IMPLIED_LAYOUT = 1 << 11;
        /// A member that is an array of blocks.
        const INNER_BLOCKS = 1 << 12;
        /// A ray query or a hit object, whose bytes a driver fills with addresses of its own.
        const RAY_STATE = 1 << 13;
        /// A length or a size that an open constant gives. Sizes, strides and offsets that are not
        /// declared then hold only at the defaults.
        const OPEN_SIZE = 1 << 14;
        /// A cooperative matrix.
        const COOPERATIVE_MATRIX = 1 << 15;
        /// What names memory, and so must never be made from bytes.
        const REFERENCE = Self::LOGICAL_POINTER.bits() | Self::DESCRIPTOR.bits();
        /// What no stray write may reach.
        const PROTECTED = Self::REFERENCE.bits() | Self::RAY_STATE.bits();
    }
}

impl TypeTraits {
    /// The size of the widest scalar.
    #[inline]
    pub const fn scalar_align(self) -> u32 {
        (self.bits() & Self::WIDEST.bits()) as u32 + 1
    }

    #[inline]
    pub(super) fn scalar(bytes: u32) -> Self {
        Self::from_bits_retain(bytes.wrapping_sub(1) as u16) & Self::WIDEST
    }

    #[inline]
    pub(super) fn pointer(space: Option<Space>) -> Self {
        match space {
            Some(Space::Global) => Self::empty(),
            Some(Space::Function) => Self::LOGICAL_POINTER | Self::FUNCTION_POINTER,
            _ => Self::LOGICAL_POINTER,
        }
    }

    pub(super) fn handle(kind: TypeKind) -> Self {
        use TypeKind::*;
        Self::DESCRIPTOR.when(matches!(kind, Image(_) | Sampler | SampledImage(_) | Buffer(_)))
            | Self::RAY_STATE.when(matches!(kind, RayQuery | HitObject))
    }

    #[inline]
    pub(super) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    /// Those of a part that lies at this offset, or at its multiples.
    #[inline]
    pub(super) fn at(self, offset: u32) -> Self {
        self | Self::MISALIGNED.when(offset & (self.scalar_align() - 1) != 0)
    }

    /// Those of a part that something follows.
    #[inline]
    pub(super) fn followed(self) -> Self {
        self | Self::EARLY_RUNTIME_ARRAY.when(self.contains(Self::RUNTIME_ARRAY))
    }
}

impl Types {
    /// What a type holds, and how its parts lie.
    #[inline]
    pub fn traits(&self, ty: Type) -> TypeTraits {
        self.facts(ty).traits
    }

    /// The bytes from its start to the end of its last scalar, so without padding at the end.
    pub fn extent(&self, ty: Type) -> u64 {
        self.facts(ty).extent()
    }
}
