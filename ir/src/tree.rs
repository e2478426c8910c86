//! A tree that grows by leaves and finds ancestors in logarithmic time.
//!
//! Besides its parent, a node keeps one jump further up. The lengths of the jumps follow the
//! skew-binary numbers (Myers, 1983), so any ancestor is O(log n) steps away.

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    jump: u32,
    depth: u32,
}

/// Nodes are numbered in the order in which they are added, or by the caller after [`Self::reset`].
#[derive(Clone, Debug, Default)]
pub struct Tree(Vec<Node>);

/// A step up a [`Tree`].
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The node that it leaves.
    pub from: u32,
    /// Whether it goes to the node's jump, not to its parent.
    pub jumps: bool,
}

impl Tree {
    /// Adds a leaf, or a root.
    pub fn add(&mut self, parent: Option<u32>) -> u32 {
        let id = self.0.len() as u32;
        let root = Node { parent: id, jump: id, depth: 0 };
        self.0.push(parent.map_or(root, |parent| self.below(parent)));
        id
    }

    /// Starts again with this many nodes, of which 0 is the root and the rest await [`Self::attach`].
    pub fn reset(&mut self, nodes: usize) {
        self.0.clear();
        self.0.resize(nodes, Node { parent: 0, jump: 0, depth: 0 });
    }

    /// Makes a node a leaf under `parent`.
    #[inline]
    pub fn attach(&mut self, id: u32, parent: u32) {
        self.0[id as usize] = self.below(parent);
    }

    #[inline]
    fn below(&self, parent: u32) -> Node {
        let near = self.node(parent);
        let far = self.node(near.jump);
        let doubles = near.depth - far.depth == far.depth - self.depth(far.jump);
        Node { parent, jump: if doubles { far.jump } else { parent }, depth: near.depth + 1 }
    }

    #[inline]
    fn node(&self, id: u32) -> Node {
        self.0[id as usize]
    }

    /// The steps from a node to its root.
    #[inline]
    pub fn depth(&self, id: u32) -> u32 {
        self.node(id).depth
    }

    /// None for a root.
    #[inline]
    pub fn parent(&self, id: u32) -> Option<u32> {
        Some(self.node(id).parent).filter(|&parent| parent != id)
    }

    /// The node's parent, or else the jump of its parent's jump.
    #[inline]
    pub fn jump(&self, id: u32) -> u32 {
        self.node(id).jump
    }

    /// Climbs to the ancestor at `depth`, and tells `visit` of each step.
    #[inline]
    pub fn climb(&self, mut id: u32, depth: u32, mut visit: impl FnMut(Step)) -> u32 {
        while self.depth(id) > depth {
            let node = self.node(id);
            let jumps = self.depth(node.jump) >= depth;
            visit(Step { from: id, jumps });
            id = if jumps { node.jump } else { node.parent };
        }
        id
    }

    /// The ancestor at `depth`, or the node itself when it lies no deeper.
    #[inline]
    pub fn ancestor(&self, id: u32, depth: u32) -> u32 {
        self.climb(id, depth, |_| {})
    }

    /// Whether a node is `ancestor`, or below it.
    #[inline]
    pub fn contains(&self, ancestor: u32, id: u32) -> bool {
        self.ancestor(id, self.depth(ancestor)) == ancestor
    }

    /// The child of `ancestor` that leads to a node below it.
    pub fn child_toward(&self, ancestor: u32, id: u32) -> u32 {
        self.ancestor(id, self.depth(ancestor) + 1)
    }

    /// The deepest common ancestor of two nodes under one root.
    pub fn meet(&self, a: u32, b: u32) -> u32 {
        let (mut a, mut b) = (self.ancestor(a, self.depth(b)), self.ancestor(b, self.depth(a)));
        while a != b && self.depth(a) > 0 {
            let (x, y) = (self.node(a), self.node(b));
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        a
    }
}
