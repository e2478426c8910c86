//! How a matrix instruction spreads an operand over the lanes of a subgroup.

use std::fmt;
use std::str::FromStr;

use crate::vocabulary::Word;
use crate::{Lanes, Scalar, Type};

/// The operand of a matrix instruction: its component type, its size, and where each component is.
///
/// Each bit of a component's row and column is a bit of its lane's number, or of its index among
/// that lane's components. The text has the type, the row's bits and the column's bits, each from
/// the lowest. Lanes whose numbers differ only in bits that it does not name hold the same components.
///
/// ```
/// # use spv2ir_ir::Tile;
/// // The row is `lane / 16 + 2 * index`, and the column is `lane % 16`.
/// let tile: Tile = "f32_l4i0i1i2_l0l1l2l3".parse()?;
/// assert_eq!((tile.size(), tile.length()), ([16, 16], 8));
/// assert_eq!(tile.coordinate(19, 2), [5, 3]);
/// # Ok::<(), spv2ir_ir::ParseTileError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    component: Scalar,
    row_bits: u8,
    /// A bit of the lane's number, or [`INDEX`] plus a bit of the index.
    sources: Lanes,
}

const INDEX: u32 = 8;
/// A subgroup has up to 128 lanes.
const LANE_BITS: u32 = 7;

/// Why a text is no [`Tile`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a tile is written as `f16_l2l3l4i1_i0l0l1`, names no bit twice, and fills 1 to 16 words")]
#[non_exhaustive]
pub struct ParseTileError;

impl Tile {
    /// The type of a component.
    pub fn component(self) -> Scalar {
        self.component
    }

    /// Its rows and columns.
    pub fn size(self) -> [u32; 2] {
        let row_bits = u32::from(self.row_bits);
        [1 << row_bits, 1 << (self.sources.iter().len() as u32 - row_bits)]
    }

    /// How many components a lane holds.
    pub fn length(self) -> u32 {
        1 << (self.mask() >> INDEX).count_ones()
    }

    /// The bits of a lane's number that it names.
    pub fn lane_mask(self) -> u32 {
        self.mask() % (1 << INDEX)
    }

    /// The type of the 32-bit words that hold a lane's components, the first in the lowest bits.
    pub fn words(self) -> Type {
        Type::I32.with_count(self.length() * self.component.bits() / 32)
    }

    /// The row and the column of a lane's component.
    pub fn coordinate(self, lane: u32, index: u32) -> [u32; 2] {
        let place = (lane % (1 << INDEX)) | index << INDEX;
        let bits = self.sources.iter().zip(0..).map(|(source, to)| (place >> source & 1) << to);
        let both: u32 = bits.sum();
        [both % (1 << self.row_bits), both >> self.row_bits]
    }

    /// The first lane that holds a component, and its index there.
    pub fn place(self, [row, column]: [u32; 2]) -> (u32, u32) {
        let both = row | column << self.row_bits;
        let bits = self.sources.iter().zip(0..).map(|(source, from)| (both >> from & 1) << source);
        let place: u32 = bits.sum();
        (place % (1 << INDEX), place >> INDEX)
    }

    /// Whether these can be the operands of `a * b + c`: their sizes agree, they are all integers
    /// or all floats, and no two lanes of `c` hold the same component.
    pub fn multiply([a, b, c]: [Self; 3]) -> bool {
        let ([rows, inner], [depth, columns]) = (a.size(), b.size());
        (inner, [rows, columns]) == (depth, c.size())
            && [a, b].iter().all(|it| it.component.is_int() == c.component.is_int())
            && (c.lane_mask() + 1).is_power_of_two()
            && (a.lane_mask() | b.lane_mask()) <= c.lane_mask()
    }

    fn mask(self) -> u32 {
        self.sources.iter().fold(0, |mask, source| mask | 1 << source)
    }
}

impl fmt::Display for Tile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.component.name())?;
        let mut sources = self.sources.iter();
        for count in [self.row_bits.into(), usize::MAX] {
            f.write_str("_")?;
            for source in sources.by_ref().take(count) {
                write!(f, "{}{}", if source < INDEX { 'l' } else { 'i' }, source % INDEX)?;
            }
        }
        Ok(())
    }
}

impl Word for Tile {
    fn parse(word: &str) -> Option<Self> {
        let (component, bits) = word.split_once('_')?;
        let (component, (row, column)) = (Scalar::from_name(component)?, bits.split_once('_')?);
        let source = |name: &[u8]| match *name {
            [b'l', digit] => char::from(digit).to_digit(LANE_BITS),
            [b'i', digit] => Some(INDEX + char::from(digit).to_digit(INDEX)?),
            _ => None,
        };
        let names = [row, column].into_iter().flat_map(|it| it.as_bytes().chunks(2));
        let sources: Vec<u32> = names.map(source).collect::<Option<_>>()?;
        let (count, row_bits) = (sources.len(), u8::try_from(row.len() / 2).ok()?);
        let tile = Self { component, row_bits, sources: Lanes::new(sources) };
        let is_valid = tile.mask().count_ones() as usize == count
            && (tile.mask() >> INDEX) + 1 == tile.length()
            && (component != Scalar::Bool && !component.is_microscaling())
            && (32..=32 * Type::MAX_COMPONENTS).contains(&(tile.length() * component.bits()));
        is_valid.then_some(tile)
    }
}

impl FromStr for Tile {
    type Err = ParseTileError;

    fn from_str(text: &str) -> Result<Self, ParseTileError> {
        Self::parse(text).ok_or(ParseTileError)
    }
}
