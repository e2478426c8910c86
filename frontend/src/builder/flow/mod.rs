//! Functions, and the way from their blocks to structured regions.
//!
//! `translate_functions` takes each function in turn, which `functions` starts.
//!
//! `skim` finds the blocks and `graph` their edges. `order` sorts them and finds dominators, after
//! `irreducible` has given each cycle one entry. `placement` then decides where each block's code
//! goes, and `structure` writes it there, with `phis` and `dispatchers` supplying what each jump carries.

mod blocks;
pub mod calls;
mod dispatchers;
pub mod functions;
pub mod graph;
mod hints;
mod irreducible;
mod order;
mod phis;
pub mod placement;
mod skim;
mod storage_class_repair;
mod structure;
mod translate_functions;

use super::prelude::*;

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
