//! The rules of control flow, most of which are about a shader's structure.
//!
//! Placement writes any reducible graph faithfully, so a break of these rules is tolerated.

use crate::builder::flow::graph::{Ending, Graph, NONE, NodeId};
use crate::builder::flow::placement::Place;
use crate::builder::prelude::*;
use crate::decode::Version;

/// The headers of the constructs that a branch may leave, or [`NONE`].
#[derive(Clone, Copy, Default)]
pub struct Enclosing {
    innermost: NodeId,
    repeating: NodeId,
    /// A switch, unless a loop inside it is nearer.
    switch: NodeId,
}

impl Graph {
    /// What encloses a block's terminator, which is inside the construct that the block opens.
    #[inline(always)]
    fn around_branch(&self, block: NodeId) -> Enclosing {
        let node = &self[block];
        match (node.merge, node.continue_target, node.ending) {
            (None, ..) => node.enclosing,
            (_, Some(_), _) => Enclosing { innermost: block, repeating: block, switch: NONE },
            (.., Ending::Switch) => Enclosing { innermost: block, switch: block, ..node.enclosing },
            _ => Enclosing { innermost: block, ..node.enclosing },
        }
    }

    fn find_enclosing(&mut self) {
        self[0].enclosing = Enclosing { innermost: NONE, repeating: NONE, switch: NONE };
        for rank in 1..self.order.len() {
            let block = self.order[rank];
            let owner = self.tree.parent(block).unwrap_or(0);
            self[block].enclosing = if self[owner].merge == Some(block) {
                self[owner].enclosing
            } else {
                self.around_branch(owner)
            };
        }
    }

    #[inline(always)]
    fn is_structured_edge(&self, from: NodeId, to: NodeId) -> bool {
        let Enclosing { innermost, repeating, switch } = self.around_branch(from);
        match self[to].placement.claim {
            _ if self.is_back_edge(from, to) => true,
            Some((header, _)) => [innermost, repeating, switch].contains(&header),
            None => self[to].enclosing.innermost == innermost,
        }
    }

    /// Whether a branch chooses between two blocks, neither of which it leaves a construct for.
    fn selects(&self, block: NodeId) -> bool {
        let is_own = |&to: &NodeId| {
            self[to].placement.claim.is_none()
                && self.tree.parent(to).unwrap_or(0) == block
                && to != block
        };
        self.successors(block).filter(is_own).count() == 2
    }

    /// A block that nothing reaches may still hold a loop's one back edge.
    fn has_one_back_edge(&self, header: NodeId) -> bool {
        let sources = self.predecessors(header).filter(|&from| self.is_back_edge(from, header));
        match sources.count() {
            0 => self.predecessors(header).any(|from| self[from].rank.is_none()),
            count => count == 1,
        }
    }

    #[inline(always)]
    fn broken_rule(&self, block: NodeId) -> Option<&'static str> {
        let node = &self[block];
        let is_selection = node.merge.is_some() && node.continue_target.is_none();
        let joins_cases = node.placement.place == Place::Follower
            && node.placement.claim.is_none()
            && self[self.tree.parent(block).unwrap_or(0)].ending == Ending::Switch;
        Some(match node.ending {
            Ending::Switch if !is_selection => "it needs an OpSelectionMerge before it",
            Ending::Conditional if !is_selection && self.selects(block) => {
                "it needs an OpSelectionMerge before it, as neither target leaves a construct"
            }
            _ if node.continue_target.is_some() && !self.has_one_back_edge(block) => {
                "exactly one block must branch back to this loop's header"
            }
            _ if joins_cases => "its block is shared by the cases of a switch",
            _ => return None,
        })
    }

    /// The block of the case that this case of a switch falls through to.
    fn fallthrough_of(&self, switch: NodeId, case: NodeId) -> Option<NodeId> {
        let edge = self[case]
            .placement
            .next_case
            .filter(|_| self.tree.parent(case).unwrap_or(0) == switch)?;
        Some(self.edge(edge).to)
    }
}

impl Builder<'_> {
    pub fn check_structure(&mut self) -> Result {
        self.graph.find_enclosing();
        for rank in 0..self.graph.order.len() {
            let (graph, block) = (&self.graph, self.graph.order[rank]);
            let (rule, ending) = (graph.broken_rule(block), graph[block].ending);
            let stray = graph.successors(block).find(|&to| !graph.is_structured_edge(block, to));
            self.origin.word = graph.span(block).terminator;
            if let Some(rule) = rule {
                self.tolerate(error!(Invalid, "{rule}"))?;
            } else if let Some(to) = stray {
                let label = graph.span(to).label;
                self.tolerate(error!(
                    Invalid,
                    "the branch to %{label} is not a way out of the construct around it"
                ))?;
            } else if ending == Ending::Switch {
                self.check_case_order(block)?;
            } else if ending == Ending::Conditional
                && graph[block].edges.len() == 1
                && self.version >= Version::new(1, 6)
            {
                self.tolerate(error!(Invalid, "from SPIR-V 1.6 on its two targets must differ"))?;
            }
        }
        Ok(())
    }

    /// A case is listed just before the one that it falls through to, if need be by way of the
    /// default.
    fn check_case_order(&mut self, switch: NodeId) -> Result {
        let [_selector, default, cases @ ..] = self.read(self.origin.word)?.operands.rest() else {
            return Ok(());
        };
        let (graph, default) = (&self.graph, self.node_of(*default)?);
        let words_per_case = cases.len().checked_div(graph[switch].cases.len()).unwrap_or(2);
        let targets = cases.chunks_exact(words_per_case);
        let targets = targets.filter_map(|case| self.node_of(*case.last()?).ok());
        let is_default_listed = targets.clone().any(|target| target == default);
        let following = targets.clone().skip(1).map(Some).chain([None]);
        let misplaced = targets.zip(following).find(|&(case, next)| {
            let wanted = match graph.fallthrough_of(switch, case) {
                Some(to) if to == default && !is_default_listed => graph.fallthrough_of(switch, to),
                other => other,
            };
            wanted.is_some() && next != wanted && next != Some(case)
        });
        let Some((case, _)) = misplaced else { return Ok(()) };
        self.tolerate(error!(
            Invalid,
            "the case %{} must be listed just before the one that it falls through to",
            self.graph.span(case).label
        ))
    }

    /// For a merge instruction that does not fit its block. A kernel's is only a hint, which the
    /// LLVM translator repeats and misplaces, so that one is left out with a warning.
    #[cold]
    pub fn reject_merge(&mut self, problem: &str) -> Result {
        let error = error!(Invalid, "{problem}");
        if self.is_kernel() { self.tolerate(error) } else { Err(error) }
    }

    pub fn check_block_order(&mut self) -> Result {
        let (graph, count) = (&self.graph, self.graph.blocks.len() as u32);
        let is_early =
            |&&node: &&NodeId| (node + 1..count).contains(&graph.tree.parent(node).unwrap_or(0));
        let Some(&early) = graph.order.iter().find(is_early) else { return Ok(()) };
        self.origin.word = graph.span(early).terminator;
        self.tolerate(error!(
            Invalid,
            "the block %{} comes before a block that dominates it",
            graph.span(early).label
        ))
    }

    #[cold]
    pub fn tolerate_structure(&mut self, header: NodeId, block: NodeId, problem: &str) -> Result {
        self.origin.word = self.graph.span(header).end;
        self.tolerate(error!(Invalid, "the block %{} {problem}", self.graph.span(block).label))
    }

    #[cold]
    pub fn tolerate_unstructured(&mut self, block: NodeId, problem: &str) -> Result {
        self.origin.word = self.graph.span(block).terminator;
        self.tolerate(error!(Invalid, "{problem}, so the control flow is not structured"))
    }

    /// For a phi that gives a block the same value twice.
    #[cold]
    pub fn tolerate_repeated_parent(&mut self, label: Id) -> Result {
        self.tolerate(error!(Invalid, "it lists the block %{label} twice"))
    }

    pub fn tolerate_second_terminator(&mut self, at: u32) -> Result {
        self.origin.word = at;
        self.tolerate(error!(Invalid, "OpEmitMeshTasksEXT has already ended the block"))
    }
}
