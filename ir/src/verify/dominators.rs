//! A dominator tree that grows as the text is walked.
//!
//! In structured flow every edge into a stretch of code, back edges aside, comes from earlier text,
//! so its immediate dominator is known when it starts: the common ancestor of those edges' sources.
//! Each node has a skew-binary jump pointer (Myers, 1983), which finds an ancestor in O(log n).

/// A stretch of code with one way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(u32);

#[derive(Clone, Copy)]
struct Links {
    parent: Node,
    jump: Node,
    depth: u32,
}

pub(super) struct Dominators(Vec<Links>);

impl Dominators {
    pub const ROOT: Node = Node(0);

    pub fn new() -> Self {
        Self(vec![Links { parent: Self::ROOT, jump: Self::ROOT, depth: 0 }])
    }

    fn links(&self, node: Node) -> Links {
        self.0[node.0 as usize]
    }

    pub fn add(&mut self, parent: Node) -> Node {
        let above = self.links(parent);
        let far = self.links(above.jump);
        let is_even = above.depth - far.depth == far.depth - self.links(far.jump).depth;
        let jump = if is_even { far.jump } else { parent };
        self.0.push(Links { parent, jump, depth: above.depth + 1 });
        Node(self.0.len() as u32 - 1)
    }

    /// The nearest of `node` and its ancestors that is no deeper than `other`.
    fn level_with(&self, mut node: Node, other: Node) -> Node {
        let depth = self.links(other).depth;
        while self.links(node).depth > depth {
            let Links { parent, jump, .. } = self.links(node);
            node = if self.links(jump).depth >= depth { jump } else { parent };
        }
        node
    }

    pub fn dominates(&self, ancestor: Node, node: Node) -> bool {
        self.level_with(node, ancestor) == ancestor
    }

    /// What dominates a place that both lead to. `None` is unreachable, and leads nowhere.
    pub fn meet(&self, a: Option<Node>, b: Option<Node>) -> Option<Node> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        let (mut a, mut b) = (self.level_with(a, b), self.level_with(b, a));
        while a != b {
            let (x, y) = (self.links(a), self.links(b));
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        Some(a)
    }
}
