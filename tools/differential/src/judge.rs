//! Decides whether two runs gave the same results.
//!
//! SPIR-V leaves the order of a dot product or a matrix product open, and lets a driver fuse
//! operations, so equal programs may round differently. A float therefore has a tolerance. Where a
//! shader magnifies rounding (a hash, a threshold, a near-singular inverse), no fixed tolerance
//! serves; there the original's own response to nudged inputs and constants says how much is noise.

use std::fmt;

use crate::blocks::{Block, Cell};

/// The bytes of each block.
pub type Memory = Vec<Vec<u8>>;

/// Two floats agree within this part of the larger, or of [`FLOOR`].
const TOLERANCE: f64 = 1e-4;
/// The same for 16-bit floats: two units in the last place.
const HALF_TOLERANCE: f64 = 2e-3;
/// A sum of inputs near 1 can cancel, and keeps the error of its terms.
const FLOOR: f64 = 0.1;
/// A difference is noise up to this many times the most that nudging moved the original.
const NOISE_MARGIN: f64 = 4.0;

/// A cell in which two runs disagree.
#[derive(Clone, Copy, Debug)]
pub struct Difference<'a> {
    block: (usize, &'a Block),
    offset: usize,
    cell: Cell,
    original: u64,
    rewritten: u64,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [original, rewritten] =
            [self.original, self.rewritten].map(|bits| self.cell.number(bits));
        write!(
            f,
            "byte {} of {} holds {rewritten}, not {original}",
            self.offset, self.block.1.label
        )
    }
}

/// How far apart two cells are; without bound when just one is finite.
fn distance(cell: Cell, a: u64, b: u64) -> f64 {
    let (x, y) = (cell.number(a), cell.number(b));
    match (x - y).abs() {
        _ if a == b || x.is_nan() && y.is_nan() => 0.0,
        gap if gap.is_nan() => f64::INFINITY,
        // Wide integers that differ may be one float.
        gap if matches!(cell, Cell::Int(_) | Cell::Address(_)) => gap.max(1.0),
        gap => gap,
    }
}

fn agree(cell: Cell, a: u64, b: u64) -> bool {
    let scale = cell.number(a).abs().max(cell.number(b).abs()).max(FLOOR);
    let allowed = match cell {
        Cell::Int(_) | Cell::Address(_) => 0.0,
        Cell::Normalized(_) => 1.0,
        Cell::Float(2) => HALF_TOLERANCE * scale,
        _ => TOLERANCE * scale,
    };
    let gap = distance(cell, a, b);
    gap.is_finite() && gap <= allowed
}

fn output_cells(blocks: &[Block]) -> impl Iterator<Item = ((usize, &Block), usize, Cell)> {
    let outputs = blocks.iter().enumerate().filter(|(_, block)| block.is_output);
    outputs.flat_map(|block| block.1.cells.iter().map(move |&(offset, cell)| (block, offset, cell)))
}

pub fn differences<'a>(
    blocks: &'a [Block],
    original: &Memory,
    rewritten: &Memory,
) -> Vec<Difference<'a>> {
    let compare = |(block, offset, cell): ((usize, &'a Block), usize, Cell)| {
        let [original, rewritten] =
            [original, rewritten].map(|run| cell.bits(&run[block.0][offset..]));
        let difference = Difference { block, offset, cell, original, rewritten };
        (!agree(cell, original, rewritten)).then_some(difference)
    };
    output_cells(blocks).filter_map(compare).collect()
}

impl Difference<'_> {
    /// Whether the original moved about as far in a run that should have been all but equal.
    pub fn is_noise(&self, nudged: &Memory) -> bool {
        let moved = self.cell.bits(&nudged[self.block.0][self.offset..]);
        let gap = distance(self.cell, self.original, self.rewritten);
        gap <= NOISE_MARGIN * distance(self.cell, self.original, moved)
    }
}

/// The number of cells that both runs changed to one number that is finite and not zero.
pub fn evidence(
    blocks: &[Block],
    initial: &Memory,
    original: &Memory,
    rewritten: &Memory,
) -> usize {
    let counts = |&(block, offset, cell): &((usize, &Block), usize, Cell)| {
        let [initial, original, rewritten] =
            [initial, original, rewritten].map(|run| cell.bits(&run[block.0][offset..]));
        let number = cell.number(original);
        original != initial
            && number.is_finite()
            && number != 0.0
            && agree(cell, original, rewritten)
    };
    output_cells(blocks).filter(counts).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(values: &[f32]) -> Memory {
        vec![values.iter().flat_map(|value| value.to_le_bytes()).collect()]
    }

    fn block(count: usize) -> [Block; 1] {
        [Block::packed("out".into(), vec![Cell::Float(4); count], true)]
    }

    #[test]
    fn rounding_and_nans_agree_and_nothing_else_does() {
        let original = floats(&[1.0, f32::NAN, 0.0, 1.0, f32::INFINITY, 2.0]);
        let rewritten = floats(&[1.00001, -f32::NAN, -0.0, 1.001, 1e30, f32::NAN]);
        let blocks = block(6);
        let found = differences(&blocks, &original, &rewritten);
        assert_eq!(found.iter().map(|d| d.offset).collect::<Vec<_>>(), [12, 16, 20]);
    }

    #[test]
    fn a_difference_is_noise_only_where_the_original_is_as_sensitive() {
        let blocks = block(2);
        let found = differences(&blocks, &floats(&[1.0, 1.0]), &floats(&[1.5, 1.5]));
        let nudged = floats(&[0.7, 1.00001]);
        assert_eq!(found.iter().map(|d| d.is_noise(&nudged)).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn zero_nan_and_untouched_outputs_are_no_evidence() {
        let (initial, result) = (floats(&[0.5; 4]), floats(&[0.0, f32::NAN, 0.5, 2.0]));
        assert_eq!(evidence(&block(4), &initial, &result, &result), 1);
    }
}
