//! Reverse postorder, and dominators.
//!
//! In a reducible graph a node's dominator is the common ancestor of its forward predecessors, so
//! one pass finds them all. The same pass shows when the graph is not reducible.

use smallvec::SmallVec;

use super::graph::{Graph, NONE, NodeId, slice};
use crate::builder::prelude::*;

impl Graph {
    /// With `follows_merges`, a construct's blocks come before its continue target and its merge.
    fn sort(&mut self, follows_merges: bool) {
        self.nodes
            .iter_mut()
            .for_each(|node| (node.mark, node.rank, node.is_loop) = (NONE, None, false));
        self.order.clear();
        self.order.reserve(self.nodes.len());
        let mut path: SmallVec<[NodeId; 32]> = SmallVec::new();
        let mut current = 0;
        // A node's mark counts its edges that are left to try. They are tried from the last.
        self[0].mark = self[0].edges.len() as u32;
        loop {
            let node = &self[current];
            let is_new = |&next: &NodeId| self[next].mark == NONE;
            let declared = match node.merge {
                Some(_) if follows_merges => {
                    node.merge.filter(is_new).or(node.continue_target.filter(is_new))
                }
                _ => None,
            };
            let untried = &slice(&self.edges, &node.edges)[..node.mark as usize];
            let last_new = untried.iter().rposition(|edge| is_new(&edge.to));
            match declared.or(last_new.map(|place| untried[place].to)) {
                Some(next) => {
                    self[current].mark = last_new.map_or(0, |place| place as u32 + 1);
                    self[next].mark = self[next].edges.len() as u32;
                    path.push(std::mem::replace(&mut current, next));
                }
                None => {
                    self.order.push(current);
                    let Some(earlier) = path.pop() else { break };
                    current = earlier;
                }
            }
        }
        self.order.reverse();
    }

    /// Drops what is unreachable from the order, and builds the dominator tree. Fails with a node
    /// whose edge leads back to one that does not dominate it.
    fn find_dominators(&mut self) -> Result<(), NodeId> {
        self.tree.reset(self.nodes.len());
        let mut reached = 0;
        for place in 0..self.order.len() {
            let node = self.order[place];
            let earlier = self.predecessors(node).filter(|&from| self[from].rank.is_some());
            match earlier.reduce(|a, b| self.tree.meet(a, b)) {
                Some(dominator) => self.tree.attach(node, dominator),
                None if node != 0 => continue,
                None => {}
            }
            self[node].rank = Some(reached as u32);
            self.order[reached] = node;
            reached += 1;
        }
        self.order.truncate(reached);
        for edge in &self.edges {
            let (from, to) =
                (self.nodes[edge.from as usize].rank, &mut self.nodes[edge.to as usize]);
            if from.is_some() && from >= to.rank {
                if to.rank.is_none() || !self.tree.contains(edge.to, edge.from) {
                    return Err(edge.from);
                }
                to.is_loop = true;
            }
        }
        Ok(())
    }

    /// Numbers the dominator tree in preorder, so that dominance is a range check.
    fn number_dominators(&mut self) {
        let Self { nodes, order, tree, .. } = self;
        order.iter().for_each(|&node| nodes[node as usize].mark = 1);
        for &node in order[1..].iter().rev() {
            nodes[tree.parent(node).unwrap_or(0) as usize].mark += nodes[node as usize].mark;
        }
        // The mark turns from the size of a subtree into the next number that is free in it.
        for &node in order.iter() {
            let size = nodes[node as usize].mark;
            let parent = &mut nodes[tree.parent(node).unwrap_or(0) as usize].mark;
            let start = if node == 0 { 0 } else { std::mem::replace(parent, *parent + size) };
            (nodes[node as usize].dominated, nodes[node as usize].mark) =
                (start..start + size, start + 1);
        }
    }
}

impl Builder<'_> {
    /// Sorts the blocks, and tells whether their merge instructions are to be honoured.
    pub fn sort_blocks(&mut self) -> Result<bool> {
        let is_structured = !self.is_kernel() && self.sort_structured()?;
        if !is_structured {
            self.graph.sort(false);
            if self.graph.find_dominators().is_err() {
                self.add_dispatchers()?;
                self.graph.sort(false);
                self.graph.find_dominators().map_err(|_| {
                    error!(Internal, "internal error: a cycle still has several entries")
                })?;
            }
        }
        self.graph.number_dominators();
        self.check_block_order()?;
        Ok(is_structured)
    }

    fn sort_structured(&mut self) -> Result<bool> {
        self.graph.sort(true);
        let (block, problem) = match self.graph.find_dominators() {
            Err(block) => (block, "it leads into the middle of a construct"),
            Ok(()) => match self
                .graph
                .nodes
                .iter()
                .position(|node| node.is_loop && node.continue_target.is_none())
            {
                Some(header) => (
                    header as NodeId,
                    "a branch leads back to this block, which has no OpLoopMerge",
                ),
                None => return Ok(true),
            },
        };
        self.tolerate_unstructured(block, problem).map(|()| false)
    }
}
