//! Which lane holds which component of a matrix.
//!
//! A matrix is cut into equal tiles, whose sides are powers of two. Within a tile, each bit of a
//! lane's number and of an index stands for one bit of the row or of the column. So the maps
//! between coordinates and places are sums over bits, and what differs between lanes can be
//! computed apart from what does not.

use smallvec::SmallVec;
use spv2ir_ir::Tile;

/// A row and a column.
pub(super) type Coordinate = [u32; 2];

/// What each bit of a number adds to a coordinate.
pub(super) type Steps = SmallVec<[Coordinate; 8]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub size: Coordinate,
    pub tile: Coordinate,
    /// Lanes that differ only in bits which add nothing hold the same components.
    pub lanes: Steps,
    /// The bits of an index within a tile. The higher ones count tiles, in row-major order.
    pub indices: Steps,
}

impl Layout {
    /// Gives each lane one component of a tile that is as wide as the columns allow. With a power of
    /// two of columns, that deals the components out in row-major order, as the interpreter does.
    pub fn dealt(size: Coordinate, lanes: u32) -> Self {
        let width = 1 << size[1].trailing_zeros().min(lanes.ilog2());
        let steps = (0..lanes.ilog2()).map(|bit| [(1 << bit) / width, (1 << bit) % width]);
        Self { size, tile: [lanes / width, width], lanes: steps.collect(), indices: Steps::new() }
    }

    /// Repeats an instruction's tile, if that fills the size.
    pub fn tiled(size: Coordinate, tile: Tile, lanes: u32) -> Option<Self> {
        (0..2).all(|axis| size[axis].is_multiple_of(tile.size()[axis])).then(|| Self {
            size,
            tile: tile.size(),
            lanes: (0..lanes.ilog2()).map(|bit| tile.coordinate(1 << bit, 0)).collect(),
            indices: (0..tile.length().ilog2()).map(|bit| tile.coordinate(0, 1 << bit)).collect(),
        })
    }

    /// The tiles down and across.
    pub fn tiles(&self) -> Coordinate {
        [0, 1].map(|axis| self.size[axis].div_ceil(self.tile[axis]))
    }

    /// How many components a lane holds.
    pub fn length(&self) -> u32 {
        (self.tiles()[0] * self.tiles()[1]) << self.indices.len()
    }

    /// Whether the last tiles reach below the last row.
    pub fn is_padded(&self) -> bool {
        !self.size[0].is_multiple_of(self.tile[0])
    }

    /// The bits in which lanes that hold the same components differ.
    pub fn copy_bits(&self) -> u32 {
        self.lanes.iter().zip(0..).map(|(&step, bit)| u32::from(step == [0, 0]) << bit).sum()
    }

    /// The first lane that holds a component.
    pub fn lane_of(&self, at: Coordinate) -> u32 {
        select_bits(&self.lanes, at)
    }

    /// The index of a component in its lane. Outside the matrix it is any number.
    pub fn index_of(&self, at: Coordinate) -> u32 {
        let [down, across] = [0, 1].map(|axis| at[axis] / self.tile[axis]);
        let tile = down.wrapping_mul(self.tiles()[1]).wrapping_add(across);
        tile << self.indices.len() | select_bits(&self.indices, at)
    }

    /// How many components, from a multiple of that number on, are neighbours along an axis.
    pub fn run_along(&self, axis: usize) -> u32 {
        1 << self.indices.iter().zip(0..).take_while(|&(step, bit)| step[axis] == 1 << bit).count()
    }
}

/// The number that has a bit for each step which is part of a coordinate.
fn select_bits(steps: &Steps, [row, column]: Coordinate) -> u32 {
    let is_part = |step: &Coordinate| step[0] & row != 0 || step[1] & column != 0;
    steps.iter().zip(0..).map(|(step, bit)| u32::from(is_part(step)) << bit).sum()
}
