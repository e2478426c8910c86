//! A dominator tree that grows as the text is walked.
//!
//! In structured flow every edge into a stretch of code, back edges aside, comes from earlier text,
//! so its immediate dominator is known when it starts: the common ancestor of those edges' sources.

use crate::tree::Tree;

/// A stretch of code with one way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

pub(super) struct Dominators(Tree);

impl Dominators {
    pub const ROOT: Node = Node(0);

    pub fn new() -> Self {
        let mut tree = Tree::default();
        tree.add(None);
        Self(tree)
    }

    pub fn add(&mut self, parent: Node) -> Node {
        Node(self.0.add(Some(parent.0)))
    }

    pub fn dominates(&self, ancestor: Node, node: Node) -> bool {
        self.0.contains(ancestor.0, node.0)
    }

    /// What dominates a place that both lead to. `None` is unreachable, and leads nowhere.
    pub fn meet(&self, a: Option<Node>, b: Option<Node>) -> Option<Node> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        Some(Node(self.0.meet(a.0, b.0)))
    }
}
