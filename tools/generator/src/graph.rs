//! Control-flow graphs, and their dominators by Cooper, Harvey and Kennedy's iteration.

use crate::random::Random;

pub type BlockId = usize;

pub const ENTRY: BlockId = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    #[default]
    Unreachable,
    Return,
    Branch,
    /// The targets are the true one, then the false one.
    Conditional,
    /// The first target is the default.
    Switch,
}

/// When a branch takes one particular target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Steering {
    /// Seldom, so that the code after an early exit runs too.
    Seldom,
    /// At the latest after a few trips round the loop with this header.
    AfterTrips(BlockId),
    /// Always, once the function's fuel is spent.
    OutOfFuel,
}

#[derive(Default)]
pub struct Node {
    pub terminator: Terminator,
    pub targets: Vec<BlockId>,
    pub merge: Option<BlockId>,
    pub continue_target: Option<BlockId>,
    /// A target, and when it is taken.
    pub steering: Option<(BlockId, Steering)>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
}

/// Which edges count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    Branches,
    /// Also those from a header to its merge block and continue target.
    Structural,
}

impl Graph {
    pub fn add(&mut self) -> BlockId {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    pub fn terminate(&mut self, block: BlockId, terminator: Terminator, targets: &[BlockId]) {
        self.nodes[block].terminator = terminator;
        self.nodes[block].targets = targets.to_vec();
    }

    fn successors(&self, block: BlockId, edges: Edges) -> impl Iterator<Item = BlockId> {
        let node = &self.nodes[block];
        let declared = node.merge.into_iter().chain(node.continue_target);
        declared.filter(move |_| edges == Edges::Structural).chain(node.targets.iter().copied())
    }

    /// Each block's predecessors, each named once.
    pub fn predecessors(&self, edges: Edges) -> Vec<Vec<BlockId>> {
        let mut lists = vec![Vec::new(); self.nodes.len()];
        for block in 0..self.nodes.len() {
            for successor in self.successors(block, edges) {
                if lists[successor].last() != Some(&block) {
                    lists[successor].push(block);
                }
            }
        }
        lists
    }

    /// The blocks that `start` reaches, itself first.
    pub fn reverse_postorder(&self, start: BlockId, edges: Edges) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut seen = vec![false; self.nodes.len()];
        let mut stack = vec![(start, self.successors(start, edges))];
        seen[start] = true;
        while let Some((block, successors)) = stack.last_mut() {
            if let Some(next) = successors.find(|&next| !seen[next]) {
                seen[next] = true;
                stack.push((next, self.successors(next, edges)));
            } else {
                order.push(*block);
                stack.pop();
            }
        }
        order.reverse();
        order
    }

    /// Each block's immediate dominator: itself for the entry, and none if it is unreachable.
    pub fn dominators(&self, edges: Edges) -> Vec<Option<BlockId>> {
        let order = self.reverse_postorder(ENTRY, edges);
        let rank = ranks(&order, self.nodes.len());
        let predecessors = self.predecessors(edges);
        let mut parents = vec![None; self.nodes.len()];
        parents[ENTRY] = Some(ENTRY);
        loop {
            let before = parents.clone();
            for &block in &order[1..] {
                let known = predecessors[block].iter().filter(|&&from| parents[from].is_some());
                parents[block] = known.copied().reduce(|mut left, mut right| {
                    while left != right {
                        let later = if rank[left] > rank[right] { &mut left } else { &mut right };
                        *later = parents[*later].unwrap_or(ENTRY);
                    }
                    left
                });
            }
            if parents == before {
                return parents;
            }
        }
    }
}

fn ranks(order: &[BlockId], blocks: usize) -> Vec<usize> {
    let mut rank = vec![usize::MAX; blocks];
    for (place, &block) in order.iter().enumerate() {
        rank[block] = place;
    }
    rank
}

/// The dominator tree, with the unreachable blocks hung below the constructs that hold them.
/// A stray block is one that not even a merge instruction leads to.
pub struct Tree {
    pub parents: Vec<BlockId>,
    pub reachable: Vec<bool>,
    /// Every block, after its parent. Only the edges of cycles and of stray blocks go backwards.
    pub order: Vec<BlockId>,
    pub rank: Vec<usize>,
}

impl Tree {
    pub fn new(graph: &Graph) -> Self {
        let real = graph.dominators(Edges::Branches);
        let structural = graph.dominators(Edges::Structural);
        let blocks = 0..graph.nodes.len();
        let mut parents: Vec<BlockId> =
            blocks.clone().map(|at| real[at].or(structural[at]).unwrap_or(ENTRY)).collect();
        let mut order = graph.reverse_postorder(ENTRY, Edges::Structural);
        // A chain of parents keeps a stray region in order, with each definition before its uses.
        for root in blocks.filter(|&block| structural[block].is_none()) {
            let mut parent = ENTRY;
            for stray in graph.reverse_postorder(root, Edges::Structural) {
                if !order.contains(&stray) {
                    parents[stray] = std::mem::replace(&mut parent, stray);
                    order.push(stray);
                }
            }
        }
        Self {
            parents,
            reachable: real.iter().map(Option::is_some).collect(),
            rank: ranks(&order, graph.nodes.len()),
            order,
        }
    }

    /// `block`, and then each block that dominates it.
    pub fn ancestors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(block), |&at| (at != ENTRY).then(|| self.parents[at]))
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.ancestors(below).any(|block| block == above)
    }

    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.order[1..].iter().copied().filter(move |&child| self.parents[child] == block)
    }

    /// Any order that keeps a block before those that it dominates.
    pub fn shuffled_order(&self, random: &mut Random) -> Vec<BlockId> {
        let (mut order, mut ready) = (Vec::new(), vec![ENTRY]);
        while !ready.is_empty() {
            let block = ready.swap_remove(random.below(ready.len()));
            order.push(block);
            ready.extend(self.children(block));
        }
        order
    }
}
