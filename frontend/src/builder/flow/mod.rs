//! From a function's blocks to structured regions.
//!
//! `skim` finds the blocks and `graph` their edges. `order` sorts them and finds dominators, after
//! `irreducible` has given each cycle one entry. `placement` then decides where each block's code
//! goes, and `structure` writes it there, with `phis` and `dispatchers` supplying what each jump carries.

mod blocks;
mod dispatchers;
pub mod functions;
pub mod graph;
mod hints;
mod irreducible;
mod order;
mod phis;
pub mod placement;
mod skim;
mod structure;
mod translate_functions;

pub use graph::Graph;

use super::prelude::*;

/// Stands for the block of a constant or of a module's variable.
pub const MODULE_LEVEL: u32 = u32::MAX;

handlers! {
    Functions {
        Phi => phi(),
        Unreachable => direct(Op::Unreachable),
        SelectionMerge | LoopMerge => rejected_merge(),
    }
    Structure { Label | Branch | BranchConditional | Switch => ignore(), }
}

impl Builder<'_> {
    pub fn translate_blocks(&mut self, function: usize) -> Result {
        self.graph.start_function(self.functions[function].blocks.clone());
        if self.graph.is_straight() {
            self.translate_instructions(0)?;
            return self.leave_function(0);
        }
        self.read_graph(function)?;
        let is_structured = self.sort_blocks()?;
        self.place_blocks(is_structured)?;
        if is_structured {
            self.check_structure()?;
        }
        self.write_structure()?;
        self.check_unreachable_blocks()
    }
}
