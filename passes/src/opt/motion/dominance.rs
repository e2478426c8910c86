//! The dominator tree of a function's straight runs, grown during a forward walk.

use spv2ir_ir::tree::Tree;
use spv2ir_ir::{Destination, InstRef, Module};

use crate::rewrite::walk::Arrivals;

/// The number of a straight run.
pub(super) type Run = u32;

#[derive(Default)]
pub(super) struct Dominance {
    tree: Tree,
    arrivals: Arrivals<Run>,
    root: Run,
    pub current: Run,
}

impl Dominance {
    pub(super) fn start_function(&mut self) {
        self.root = self.tree.add(None);
        self.current = self.root;
    }

    /// Ends the current run at its branch.
    pub(super) fn leave(&mut self, module: &Module, branch: InstRef<'_>) {
        self.arrivals.add(module, branch, self.current);
    }

    /// Starts the run at a place. A loop's back edge comes too late to be seen, and changes nothing.
    pub(super) fn arrive(&mut self, module: &Module, at: Destination) {
        let sources = self.arrivals.at(module, at).map(|it| it.note);
        let parent = sources.reduce(|a, b| self.tree.meet(a, b));
        self.current = self.tree.add(Some(parent.unwrap_or(self.root)));
    }

    pub(super) fn dominates_current(&self, run: Run) -> bool {
        self.tree.contains(run, self.current)
    }
}
