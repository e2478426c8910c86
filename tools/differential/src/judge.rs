//! Decides whether two runs gave the same results.
//!
//! SPIR-V leaves the order of a dot product or a matrix product open, and lets a driver fuse
//! operations, so equal programs may round differently. A float therefore has a tolerance. Where a
//! shader magnifies rounding (a hash, a threshold, a near-singular inverse), no fixed tolerance
//! serves; there the original's own response to nudged inputs and constants says how much is noise.

use std::collections::BTreeMap;
use std::fmt;

use spv2ir_backends::draw::Port;

use crate::blocks::{Block, Cell};

/// The bytes of each block.
pub type Memory = Vec<Vec<u8>>;

/// What a run leaves.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub memory: Memory,
    /// What the interpreter gives for a stage that runs alone. Those that are missing count as 0,
    /// as undefined values do.
    pub outputs: BTreeMap<Output, (Cell, u64)>,
}

impl From<Memory> for Outcome {
    fn from(memory: Memory) -> Self {
        Self { memory, ..Self::default() }
    }
}

/// One number that a stage gives for the input or workgroup with this position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Output(pub usize, pub Part);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Value(Port, u32),
    OfVertex(usize, Port, u32),
    OfPrimitive(usize, Port, u32),
    Vertices,
    Primitives,
    StripEnd(usize),
    StripStream(usize),
    MeshGroups(usize),
    PayloadByte(usize),
}

/// Where a cell is.
#[derive(Clone, Copy, Debug)]
enum Site<'a> {
    Byte { block: usize, label: &'a str, offset: usize },
    Output(Output),
}

impl Outcome {
    fn bits(&self, site: Site<'_>, cell: Cell) -> u64 {
        match site {
            Site::Byte { block, offset, .. } => cell.bits(&self.memory[block][offset..]),
            Site::Output(output) => self.outputs.get(&output).map_or(0, |it| it.1),
        }
    }

    /// Its outputs, and the cells of the blocks in which `other` is not the same.
    fn cells<'a>(
        &self,
        blocks: &'a [Block],
        other: &Memory,
    ) -> impl Iterator<Item = (Site<'a>, Cell)> {
        let changed = (blocks.iter().enumerate())
            .filter(|&(block, it)| it.is_output && self.memory[block] != other[block]);
        let in_blocks = changed.flat_map(|(block, Block { label, cells, .. })| {
            cells.iter().map(move |&(offset, cell)| (Site::Byte { block, label, offset }, cell))
        });
        in_blocks.chain(self.outputs.iter().map(|(&output, it)| (Site::Output(output), it.0)))
    }
}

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
    site: Site<'a>,
    cell: Cell,
    original: u64,
    rewritten: u64,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [original, rewritten] =
            [self.original, self.rewritten].map(|bits| self.cell.number(bits));
        match self.site {
            Site::Byte { label, offset, .. } => write!(f, "byte {offset} of {label}")?,
            Site::Output(Output(position, part)) => write!(f, "{part:?} of output {position}")?,
        }
        write!(f, " holds {rewritten}, not {original}")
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

pub fn differences<'a>(
    blocks: &'a [Block],
    original: &Outcome,
    rewritten: &Outcome,
) -> Vec<Difference<'a>> {
    let compare = |(site, cell)| {
        let [original, rewritten] = [original, rewritten].map(|run| run.bits(site, cell));
        let difference = Difference { site, cell, original, rewritten };
        (!agree(cell, original, rewritten)).then_some(difference)
    };
    original.cells(blocks, &rewritten.memory).filter_map(compare).collect()
}

impl Difference<'_> {
    /// Whether the original moved about as far in a run that should have been all but equal.
    pub fn is_noise(&self, nudged: &Outcome) -> bool {
        let gap = distance(self.cell, self.original, self.rewritten);
        gap <= NOISE_MARGIN * distance(self.cell, self.original, nudged.bits(self.site, self.cell))
    }
}

/// The cells that both runs changed to one number that is finite and not zero.
pub fn evidence(
    blocks: &[Block],
    initial: &Memory,
    original: &Outcome,
    rewritten: &Outcome,
) -> impl Iterator<Item = Cell> {
    let counts = |&(site, cell): &(Site<'_>, Cell)| {
        let bits = original.bits(site, cell);
        let is_changed = match site {
            Site::Byte { block, offset, .. } => bits != cell.bits(&initial[block][offset..]),
            Site::Output(_) => true,
        };
        let number = cell.number(bits);
        is_changed
            && number.is_finite()
            && number != 0.0
            && agree(cell, bits, rewritten.bits(site, cell))
    };
    original.cells(blocks, initial).filter(counts).map(|(_, cell)| cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(values: &[f32]) -> Outcome {
        vec![values.iter().flat_map(|value| value.to_le_bytes()).collect()].into()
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
        assert_eq!(
            found.iter().map(|d| d.to_string()[..7].to_owned()).collect::<Vec<_>>(),
            ["byte 12", "byte 16", "byte 20"]
        );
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
        assert_eq!(evidence(&block(4), &initial.memory, &result, &result).count(), 1);
    }
}
