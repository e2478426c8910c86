//! Decides where each block's code goes.
//!
//! Each block gets an owner: the common ancestor, among owners, of the blocks that lead to it. A
//! block with one way in is written where that jump would be. Any other follows a construct that
//! its owner opens, the latest block outermost, so every jump to it is an exit (after Ramsey,
//! "Beyond Relooper"). A declared merge or continue target moves up to its header; without merges,
//! a block that is not in a loop moves up to follow that loop.

use smallvec::SmallVec;

use super::graph::{Ending, Graph, NodeId, slice};
use crate::builder::prelude::*;
use crate::limits;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    /// Where the one jump to it would be.
    #[default]
    Inline,
    /// After a construct that opens at its owner's terminator.
    Follower,
    /// After its owner's loop.
    AfterLoop,
    /// In its owner's continuing region.
    Continuing,
    /// In a case of its owner's switch, which the case before falls through to.
    Fallthrough,
}

#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub place: Place,
    /// The outermost of its followers, and of the blocks after its loop.
    pub followers: Option<NodeId>,
    pub after_loop: Option<NodeId>,
    /// The next block inward in the list that it is in.
    pub inner: Option<NodeId>,
    pub continuing: Option<NodeId>,
    /// The switch's edge to the case that it falls through to.
    pub next_case: Option<u32>,
    /// The number of blocks that it owns, directly or not.
    pub owned: u32,
    /// The header that declares it, and as what.
    pub claim: Option<(NodeId, Place)>,
    /// The innermost loop around it, other than its own.
    outer_loop: Option<NodeId>,
}

impl Graph {
    #[inline(always)]
    fn forward_edges(&self, node: NodeId) -> impl Iterator<Item = u32> {
        let is_forward =
            move |from: NodeId| self[from].rank.is_some() && !self.is_back_edge(from, node);
        slice(&self.incoming, &self[node].incoming)
            .iter()
            .copied()
            .filter(move |&edge| is_forward(self.edge(edge).from))
    }

    /// Finds natural loops from the inside out. A node's mark leads toward the outermost loop found
    /// around it so far, so that each is stepped over at once.
    fn find_loops(&mut self) {
        self.nodes.iter_mut().zip(0..).for_each(|(node, number)| node.mark = number);
        let mut pending: SmallVec<[NodeId; 32]> = SmallVec::new();
        for place in (0..self.order.len()).rev() {
            let header = self.order[place];
            if !self[header].is_loop {
                continue;
            }
            pending
                .extend(self.predecessors(header).filter(|&from| self.is_back_edge(from, header)));
            while let Some(mut node) = pending.pop() {
                while self[node].mark != node {
                    let further = self[self[node].mark].mark;
                    self[node].mark = further;
                    node = further;
                }
                if node != header {
                    (self[node].mark, self[node].placement.outer_loop) = (header, Some(header));
                    pending.extend(self.forward_edges(node).map(|edge| self.edge(edge).from));
                }
            }
        }
    }

    /// The outermost loop that holds `owner` and not `node`.
    fn loop_left(&self, owner: NodeId, node: NodeId) -> Option<NodeId> {
        let innermost =
            if self[owner].is_loop { Some(owner) } else { self[owner].placement.outer_loop };
        let loops = std::iter::successors(innermost, |&header| self[header].placement.outer_loop);
        loops.take_while(|&header| Some(header) != self[node].placement.outer_loop).last()
    }

    /// Makes `node` the case that another of `owner`'s falls through to, if only that one does.
    fn try_fallthrough(&mut self, owner: NodeId, node: NodeId) -> Option<()> {
        let from = |edge: u32| self.edge(edge).from;
        let direct = self.forward_edges(node).find(|&edge| from(edge) == owner)?;
        let others = self.forward_edges(node).filter(|&edge| edge != direct).map(from);
        let source =
            others.reduce(|a, b| self.tree.meet(a, b)).filter(|&source| source != owner)?;
        let case = self.tree.child_toward(owner, source);
        let case = &mut self[case].placement;
        let is_free_case =
            matches!(case.place, Place::Inline | Place::Fallthrough) && case.next_case.is_none();
        is_free_case.then(|| case.next_case = Some(direct))
    }

    #[inline(always)]
    fn settle(&mut self, node: NodeId, owner: NodeId, place: Place) {
        self.tree.attach(node, owner);
        let owner = &mut self[owner].placement;
        let inner = match place {
            Place::Follower => owner.followers.replace(node),
            Place::AfterLoop => owner.after_loop.replace(node),
            Place::Continuing => owner.continuing.replace(node),
            Place::Inline | Place::Fallthrough => None,
        };
        (self[node].placement.place, self[node].placement.inner) = (place, inner);
    }
}

impl Builder<'_> {
    pub fn place_blocks(&mut self, is_structured: bool) -> Result {
        if !is_structured {
            self.graph.find_loops();
            self.check_loop_nesting()?;
        }
        for rank in 0..self.graph.order.len() {
            let node = self.graph.order[rank];
            if rank > 0 {
                let (owner, place) = self.choose_place(node, is_structured)?;
                self.graph.settle(node, owner, place);
            }
            if is_structured {
                self.claim_declared(node)?;
            }
        }
        let Graph { nodes, order, tree, .. } = &mut self.graph;
        for &node in order[1..].iter().rev() {
            nodes[tree.parent(node).unwrap_or(0) as usize].placement.owned +=
                1 + nodes[node as usize].placement.owned;
        }
        Ok(())
    }

    fn check_loop_nesting(&mut self) -> Result {
        let Graph { nodes, order, .. } = &mut self.graph;
        for &node in order.iter() {
            let outer = nodes[node as usize]
                .placement
                .outer_loop
                .map_or(0, |header| nodes[header as usize].mark);
            nodes[node as usize].mark = outer + u32::from(nodes[node as usize].is_loop);
            if nodes[node as usize].mark > limits::LOOP_NESTING {
                return Err(error!(
                    Limit,
                    "loops nest deeper than the limit of {}",
                    limits::LOOP_NESTING
                ));
            }
        }
        Ok(())
    }

    fn choose_place(&mut self, node: NodeId, is_structured: bool) -> Result<(NodeId, Place)> {
        let graph = &self.graph;
        let mut sources = graph.forward_edges(node).map(|edge| graph.edge(edge).from);
        let (mut owner, mut is_join) = (sources.next().unwrap_or(0), false);
        for source in sources {
            (owner, is_join) = (graph.tree.meet(owner, source), true);
        }
        match graph[node].placement.claim {
            Some((header, place)) if graph.tree.contains(header, owner) => {
                return Ok((header, place));
            }
            Some((header, _)) => {
                self.tolerate_structure(header, node, "can be reached from outside its construct")?
            }
            None if !is_structured => {
                if let Some(header) = graph.loop_left(owner, node) {
                    return Ok((header, Place::AfterLoop));
                }
            }
            None => {}
        }
        if !is_join {
            return Ok((owner, Place::Inline));
        }
        let falls_through = self.graph[owner].ending == Ending::Switch
            && self.graph.try_fallthrough(owner, node).is_some();
        Ok((owner, if falls_through { Place::Fallthrough } else { Place::Follower }))
    }

    /// The first claim on a block wins, so a loop keeps a continue target that is also a merge inside it.
    fn claim_declared(&mut self, header: NodeId) -> Result {
        let node = &self.graph[header];
        let (after, continuing) = if node.is_loop {
            (Place::AfterLoop, Place::Continuing)
        } else {
            (Place::Follower, Place::Follower)
        };
        for (claimed, place) in [
            (node.merge, after),
            (node.continue_target.filter(|&target| target != header), continuing),
        ] {
            let Some(claimed) = claimed else { continue };
            let is_earlier =
                self.graph[claimed].rank.is_some() && self.graph.is_back_edge(header, claimed);
            if is_earlier || self.graph[claimed].placement.claim.is_some() {
                self.tolerate_structure(header, claimed, "already belongs to another construct")?;
            } else {
                self.graph[claimed].placement.claim = Some((header, place));
            }
        }
        Ok(())
    }
}
