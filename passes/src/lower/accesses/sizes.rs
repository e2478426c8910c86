//! How an access is cut into those that the hardware has.

use spv2ir_ir::{Scalar, Type};

use crate::rewrite::query::align_after;

/// The loads and stores that a GPU has for some memory. All sizes are in bytes. Every GPU has an
/// aligned word of four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields, expecting = "an object"))]
#[non_exhaustive]
pub struct AccessSizes {
    /// It has each power of two from this size, which is 1, 2 or 4.
    pub narrowest: u32,
    /// It has each power of two up to this size, which is from 4 to 64.
    pub widest: u32,
    /// An access must be aligned to its size, or to this if that is less.
    pub align: u32,
    /// It also has an access of 12 bytes, which is aligned as one of 16 is.
    pub three_words: bool,
}

impl Default for AccessSizes {
    /// From 1 to 16 bytes, with no more alignment than a word's.
    fn default() -> Self {
        Self { narrowest: 1, widest: 16, align: 4, three_words: true }
    }
}

/// A part of an access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    pub start: u32,
    pub bytes: u32,
    /// The type to access, unless the piece is too narrow, and is taken from its word.
    pub ty: Option<Type>,
}

impl Piece {
    pub fn whole(ty: Type) -> Self {
        Self { start: 0, bytes: ty.element().map_or(0, Scalar::bytes) * ty.count(), ty: Some(ty) }
    }
}

impl AccessSizes {
    /// Only single, aligned words.
    pub const WORDS: Self = Self { narrowest: 4, widest: 4, align: 4, three_words: false };

    /// The pieces of a number at an address with this alignment, each as wide as it can be.
    pub(super) fn pieces(self, ty: Type, align: u32) -> impl Iterator<Item = Piece> {
        let (total, mut start) = (Piece::whole(ty).bytes, 0);
        std::iter::from_fn(move || {
            let piece = (start < total)
                .then(|| self.piece(ty, start, total - start, align_after(align, start.into())))?;
            start += piece.bytes;
            Some(piece)
        })
    }

    fn piece(self, whole: Type, start: u32, left: u32, align: u32) -> Piece {
        let scalar = whole.element().map_or(1, Scalar::bytes);
        let (narrowest, widest) = (self.narrowest.min(4), self.widest.max(4));
        let exists = |bytes: u32| {
            (narrowest..=widest.min(left)).contains(&bytes)
                && align >= bytes.next_power_of_two().min(self.align)
                && (bytes != 12 || self.three_words && scalar <= 4)
        };
        let mut sizes = [64, 32, 16, 12, 8, 4, 2, 1].into_iter().skip_while(|&it| it > left);
        let Some(bytes) = sizes.find(|&it| exists(it)) else {
            return Piece { start, bytes: align.min(left).min(2), ty: None };
        };
        let ty = match bytes {
            _ if (narrowest..=bytes).contains(&scalar) && start.is_multiple_of(scalar) => {
                whole.with_count(bytes / scalar)
            }
            1 => Type::scalar(Scalar::I8),
            2 => Type::scalar(Scalar::I16),
            _ => Type::I32.with_count(bytes / 4),
        };
        Piece { start, bytes, ty: Some(ty) }
    }
}
