//! Blocks of memory that know what each of their bytes is, so that they can be seeded and compared.

use fastrand::Rng;
use half::f16;
use spv2ir_ir::Scalar;

/// What a few bytes of a block hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// A float of this many bytes.
    Float(usize),
    /// An integer of this many bytes.
    Int(usize),
    /// A normalized integer of this many bytes.
    Normalized(usize),
    /// A 32-bit float in 0..1.
    Depth,
    /// A 32-bit float that no trial changes.
    Fixed(f32),
    /// The device address of another block.
    Address(usize),
}

impl Cell {
    pub fn holding(scalar: Scalar) -> Self {
        let size = scalar.bits().div_ceil(8) as usize;
        if scalar.is_float() && size > 1 { Self::Float(size) } else { Self::Int(size) }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Float(size) | Self::Int(size) | Self::Normalized(size) => size,
            Self::Depth | Self::Fixed(_) => 4,
            Self::Address(_) => 8,
        }
    }

    /// The bits of the cell that starts `bytes`.
    pub fn bits(self, bytes: &[u8]) -> u64 {
        bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// The number that some bits stand for. A normalized integer counts in its own steps.
    pub fn number(self, bits: u64) -> f64 {
        match self {
            Self::Float(2) => f16::from_bits(bits as u16).into(),
            Self::Float(8) => f64::from_bits(bits),
            Self::Float(_) | Self::Depth | Self::Fixed(_) => f32::from_bits(bits as u32).into(),
            _ => bits as f64,
        }
    }
}

/// A buffer, the texels of an image, or the push constants.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// What a report calls it.
    pub label: String,
    pub size: usize,
    /// Each cell with its offset.
    pub cells: Vec<(usize, Cell)>,
    /// Whether a shader can write to it.
    pub is_output: bool,
}

impl Block {
    /// A block of cells with no gaps between them.
    pub fn packed(label: String, cells: impl IntoIterator<Item = Cell>, is_output: bool) -> Self {
        let mut block = Self { label, is_output, ..Self::default() };
        for cell in cells {
            block.cells.push((block.size, cell));
            block.size += cell.size();
        }
        block
    }

    /// Adds the cells of another view of the same memory, where it has none.
    pub fn cover(&mut self, other: &Self) {
        self.size = self.size.max(other.size);
        let mut is_taken = vec![false; self.size];
        self.cells.iter().for_each(|&(offset, cell)| is_taken[offset..][..cell.size()].fill(true));
        let is_free =
            |&&(offset, cell): &&(usize, Cell)| !is_taken[offset..][..cell.size()].contains(&true);
        self.cells.extend(other.cells.iter().filter(is_free));
    }
}

/// One choice of inputs.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    seed: u64,
    floats: (f64, f64),
    ints: (u64, u64),
    /// If not 0, the seed by which each float is then moved a little.
    nudge: u64,
}

/// Positive floats keep roots and powers defined, and signed ones reach the other side of each test.
/// Integers are small because most are counts, indices and switches.
pub const TRIALS: [Trial; 6] = [
    Trial { seed: 1, floats: (0.1, 1.0), ints: (1, 1), nudge: 0 },
    Trial { seed: 2, floats: (-1.0, 1.0), ints: (0, 1), nudge: 0 },
    Trial { seed: 3, floats: (0.0, 1.0), ints: (0, 0), nudge: 0 },
    Trial { seed: 4, floats: (0.1, 2.0), ints: (1, 3), nudge: 0 },
    Trial { seed: 5, floats: (-2.0, 2.0), ints: (0, 3), nudge: 0 },
    Trial { seed: 6, floats: (0.5, 4.0), ints: (2, 5), nudge: 0 },
];

/// The most that a nudge moves a float, relative to it: about eight units in the last place.
const NUDGE: f64 = 1e-6;

impl Trial {
    /// The same inputs, but for rounding.
    pub fn nudged(self, seed: u64) -> Self {
        Self { nudge: seed, ..self }
    }

    /// The bytes of each block. `addresses` holds each block's device address.
    pub fn fill(self, blocks: &[Block], addresses: &[u64]) -> Vec<Vec<u8>> {
        let (mut random, mut nudges) = (Rng::with_seed(self.seed), Rng::with_seed(self.nudge));
        let mut fill = |block: &Block| {
            let mut bytes = vec![0; block.size];
            for &(offset, cell) in &block.cells {
                let shift = if self.nudge == 0 { 0.0 } else { (nudges.f64() * 2.0 - 1.0) * NUDGE };
                let bits = self.draw(cell, &mut random, 1.0 + shift, addresses).to_le_bytes();
                bytes[offset..][..cell.size()].copy_from_slice(&bits[..cell.size()]);
            }
            bytes
        };
        blocks.iter().map(&mut fill).collect()
    }

    fn draw(self, cell: Cell, random: &mut Rng, scale: f64, addresses: &[u64]) -> u64 {
        let (low, high) = self.floats;
        let mut float = || (low + random.f64() * (high - low)) * scale;
        match cell {
            Cell::Float(2) => f16::from_f64(float()).to_bits().into(),
            Cell::Float(8) => float().to_bits(),
            Cell::Float(_) => (float() as f32).to_bits().into(),
            Cell::Depth => random.f32().to_bits().into(),
            Cell::Fixed(value) => value.to_bits().into(),
            Cell::Int(_) => random.u64(self.ints.0..=self.ints.1),
            Cell::Normalized(_) => random.u64(..),
            Cell::Address(block) => addresses[block],
        }
    }
}
