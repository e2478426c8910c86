//! The control-flow graph of the function being translated. Its vectors are reused for the next.

use std::ops::{Index, IndexMut, Range};

use hashbrown::HashSet;
use smallvec::SmallVec;
use spirv::Capability;

use super::dispatchers::Dispatcher;
use super::phis::Phi;
use super::placement::Placement;
use super::skim::{Call, Span};
use super::structure::{Jump, Task};
use crate::builder::prelude::*;
use crate::builder::rules::control_flow::Enclosing;
use crate::limits;
use spv2ir_ir::tree::Tree;

/// A block's place in its function, or a dispatcher, which comes after all blocks.
pub type NodeId = u32;

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Leave,
    Branch,
    /// Its first edge is taken on true. It has only one when both targets are the same.
    Conditional,
    /// Its first edge is the default.
    Switch,
    /// The one entry of a cycle that had several. It has an edge to each of them.
    Dispatch,
}

#[derive(Clone, Default)]
pub struct Node {
    pub ending: Ending,
    /// Its part of [`Graph::edges`], [`Graph::incoming`], [`Graph::phis`] and [`Graph::cases`].
    pub edges: Range<u32>,
    pub incoming: Range<u32>,
    pub phis: Range<u32>,
    pub cases: Range<u32>,
    pub merge: Option<NodeId>,
    pub continue_target: Option<NodeId>,
    /// Its place in [`Graph::order`], if it is reachable.
    pub rank: Option<u32>,
    /// The numbers of the nodes that it dominates, its own first.
    pub dominated: Range<u32>,
    /// A reachable edge leads back to it.
    pub is_loop: bool,
    pub placement: Placement,
    pub enclosing: Enclosing,
    /// How to get to it, while the construct that allows that is open.
    pub jump: Option<Jump>,
    /// The same for an edge that leads back to it.
    pub back_jump: Option<Jump>,
    /// Scratch for one step of an algorithm.
    pub mark: u32,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// The block whose phis it feeds: `to`, unless that is a dispatcher.
    pub block: NodeId,
    /// Where its operand for each of those phis starts in [`Graph::phi_operands`].
    pub phi_operands: u32,
}

#[derive(Default)]
pub struct Graph {
    /// The blocks and calls of all functions.
    pub spans: SmallVec<[Span; 16]>,
    pub calls: Vec<Call>,
    /// The current function's part of `spans`.
    pub blocks: Range<u32>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Edges, grouped by the node that they lead to.
    pub incoming: Vec<u32>,
    /// Each literal of a switch with its edge, sorted by edge.
    pub cases: Vec<(u32, u64)>,
    pub phis: Vec<Phi>,
    pub phi_operands: Vec<Id>,
    /// One for each node after the blocks.
    pub dispatchers: Vec<Dispatcher>,
    /// The reachable nodes, each after all that have a forward edge to it.
    pub order: Vec<NodeId>,
    /// The dominator tree, and later the tree of placements.
    pub tree: Tree,
    pub tasks: SmallVec<[Task; 8]>,
    /// What the jump into the current block carried, and how much of it phis have taken.
    pub carried: Values,
    pub taken: usize,
    pub next_phi: u32,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }
}

impl IndexMut<NodeId> for Graph {
    #[inline]
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node as usize]
    }
}

#[inline]
pub fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Graph {
    pub fn start_function(&mut self, blocks: Range<u32>) {
        self.blocks = blocks;
        self.nodes.clear();
        self.edges.clear();
        self.cases.clear();
        self.phis.clear();
        self.phi_operands.clear();
    }

    /// Whether the function is one block, which needs no graph.
    pub fn is_straight(&self) -> bool {
        self.blocks.len() == 1 && !self.span(0).branches && self.span(0).phis == 0
    }

    #[inline]
    pub fn span(&self, block: NodeId) -> Span {
        self.spans[(self.blocks.start + block) as usize]
    }

    /// The offset of the instruction after a block's label.
    pub fn start_of(&self, block: u32) -> u32 {
        self.spans[block as usize].start
    }

    #[inline]
    pub fn edge(&self, edge: u32) -> Edge {
        self.edges[edge as usize]
    }

    #[inline]
    pub fn successors(&self, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
        slice(&self.edges, &self[node].edges).iter().map(|edge| edge.to)
    }

    #[inline]
    pub fn predecessors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        slice(&self.incoming, &self[node].incoming).iter().map(|&edge| self.edge(edge).from)
    }

    #[inline]
    pub fn is_back_edge(&self, from: NodeId, to: NodeId) -> bool {
        self[from].rank >= self[to].rank
    }

    #[inline]
    pub fn is_in_function(&self, block: u32) -> bool {
        self.blocks.contains(&block)
    }

    #[inline]
    pub fn is_reachable(&self, block: u32) -> bool {
        self[block - self.blocks.start].rank.is_some()
    }

    #[inline]
    pub fn dominates(&self, above: u32, block: u32) -> bool {
        self[above - self.blocks.start]
            .dominated
            .contains(&self[block - self.blocks.start].dominated.start)
    }

    /// Adds an edge from the node being read, or finds the one that it already has.
    #[inline]
    pub fn add_edge(&mut self, from: NodeId, to: NodeId) -> u32 {
        let latest = self[to].mark;
        if self.edges.get(latest as usize).is_some_and(|edge| edge.from == from && edge.to == to) {
            return latest;
        }
        self[to].mark = self.edges.len() as u32;
        self.edges.push(Edge { from, to, block: to, phi_operands: 0 });
        self[to].mark
    }

    /// Groups the edges by target, with a counting sort.
    pub fn index_incoming(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.incoming = 0..0);
        self.edges.iter().for_each(|edge| self.nodes[edge.to as usize].incoming.end += 1);
        let mut start = 0;
        for node in &mut self.nodes {
            (node.incoming, start) = (start..start, start + node.incoming.end);
        }
        self.incoming.resize(self.edges.len(), 0);
        for (edge, number) in self.edges.iter().zip(0..) {
            let end = &mut self.nodes[edge.to as usize].incoming.end;
            self.incoming[*end as usize] = number;
            *end += 1;
        }
    }
}

impl<'w> Builder<'w> {
    #[inline(always)]
    pub fn node_of(&self, label: Id) -> Result<NodeId> {
        match self.ids.get(label).meaning {
            Meaning::Label(block) if self.graph.is_in_function(block) => {
                Ok(block - self.graph.blocks.start)
            }
            _ => invalid!("%{label} is not a block of this function"),
        }
    }

    #[inline(always)]
    fn target_of(&self, label: Id) -> Result<NodeId> {
        let node = self.node_of(label)?;
        ensure!(node != 0, "%{label} is the function's first block, which nothing may lead to");
        Ok(node)
    }

    pub fn read_graph(&mut self, function: usize) -> Result {
        let count = self.graph.blocks.len();
        self.graph.nodes.resize(count, Node::default());
        self.graph.edges.reserve(count * 3 / 2);
        let mut wide_results = None;
        for block in 0..count as NodeId {
            let first_edge = self.graph.edges.len() as u32;
            let span = self.graph.span(block);
            if span.branches {
                self.read_branch(block, function, &mut wide_results)?;
            }
            self.graph[block].edges = first_edge..self.graph.edges.len() as u32;
            if span.end != span.terminator {
                self.read_merge(block)?;
            }
        }
        self.graph.index_incoming();
        for block in 0..count as NodeId {
            if self.graph.span(block).phis != 0 {
                self.read_phis(block)?;
            }
        }
        Ok(())
    }

    fn read_branch(
        &mut self,
        block: NodeId,
        function: usize,
        wide_results: &mut Option<HashSet<Id>>,
    ) -> Result {
        let at = self.graph.span(block).terminator;
        let instruction = self.read(at)?;
        let mut operands = instruction.operands;
        let (ending, targets) = match instruction {
            _ if instruction.is(Spv::Branch) => (Ending::Branch, 1),
            _ if instruction.is(Spv::BranchConditional) => (Ending::Conditional, 2),
            _ => (Ending::Switch, 1),
        };
        self.graph[block].ending = ending;
        let chooser = if ending == Ending::Branch { 0 } else { operands.id()? };
        for _ in 0..targets {
            self.graph.add_edge(block, self.target_of(operands.id()?)?);
        }
        match ending {
            Ending::Switch => {
                let bits = if self.is_wide(chooser, function, wide_results)? { 64 } else { 32 };
                self.origin.word = at;
                self.read_cases(block, operands, bits)
            }
            // Two branch weights are a hint.
            Ending::Conditional if operands.len() == 2 => Ok(()),
            _ => operands.end(),
        }
    }

    fn read_cases(&mut self, block: NodeId, mut operands: Operands<'w>, bits: u32) -> Result {
        let start = self.graph.cases.len();
        while !operands.is_empty() {
            let literal = operands.number(bits)?;
            let edge = self.graph.add_edge(block, self.target_of(operands.id()?)?);
            self.graph.cases.push((edge, literal));
        }
        if self.graph.cases.len() - start > limits::MEMBERS {
            return Err(error!(Limit, "it has more than the limit of {} cases", limits::MEMBERS));
        }
        self.graph.cases[start..].sort_by_key(|case| case.0);
        self.graph[block].cases = start as u32..self.graph.cases.len() as u32;
        Ok(())
    }

    /// Whether a selector has 64 bits. A switch cannot be read without knowing, and the selector is
    /// not yet translated.
    fn is_wide(
        &mut self,
        selector: Id,
        function: usize,
        wide_results: &mut Option<HashSet<Id>>,
    ) -> Result<bool> {
        if let Some(object) = self.ids.get(selector).meaning.object() {
            return Ok(self.info(object.ty).value == Some(Type::I64));
        }
        if wide_results.is_none() && self.declared.has(Capability::Int64) {
            let wide = wide_results.insert(HashSet::new());
            self.for_each_result(function, |builder, _, ty, id, _| {
                wide.extend((builder.info(ty).value == Some(Type::I64)).then_some(id))
            })?;
        }
        Ok(wide_results.as_ref().is_some_and(|wide| wide.contains(&selector)))
    }

    fn read_merge(&mut self, block: NodeId) -> Result {
        let instruction = self.read(self.graph.span(block).end)?;
        let (mut operands, ending) = (instruction.operands, self.graph[block].ending);
        let merge = self.target_of(operands.id()?)?;
        let is_loop = instruction.is(Spv::LoopMerge);
        let continue_target = is_loop.then(|| self.target_of(operands.id()?)).transpose()?;
        let problem = match ending {
            _ if merge == block => "a block cannot be its own merge block",
            Ending::Switch if is_loop => "OpSwitch cannot follow it",
            Ending::Branch if !is_loop => "OpBranch cannot follow it",
            _ if continue_target == Some(merge) => {
                "the merge block and the continue target must differ"
            }
            _ => {
                let node = &mut self.graph[block];
                (node.merge, node.continue_target) = (Some(merge), continue_target);
                return Ok(());
            }
        };
        self.reject_merge(problem)
    }
}
