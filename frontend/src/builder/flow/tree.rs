//! A tree that grows by its leaves, and finds ancestors in logarithmic time.
//!
//! Besides its parent, each node has one longer link, placed so that the links' lengths form a
//! skew-binary number (Myers, "An applicative random-access stack").

#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    parent: u32,
    skip: u32,
    depth: u32,
}

/// Node 0 is the root.
#[derive(Default)]
pub(super) struct Tree(Vec<Link>);

impl Tree {
    pub fn reset(&mut self, nodes: usize) {
        self.0.clear();
        self.0.resize(nodes, Link::default());
    }

    fn link(&self, node: u32) -> Link {
        self.0[node as usize]
    }

    pub fn attach(&mut self, node: u32, parent: u32) {
        let above = self.link(parent);
        let further = self.link(above.skip);
        let is_even = above.depth - further.depth == further.depth - self.link(further.skip).depth;
        self.0[node as usize] = Link {
            parent,
            skip: if is_even { further.skip } else { parent },
            depth: above.depth + 1,
        };
    }

    pub fn parent(&self, node: u32) -> u32 {
        self.link(node).parent
    }

    fn ancestor_at(&self, mut node: u32, depth: u32) -> u32 {
        while self.link(node).depth > depth {
            let Link { parent, skip, .. } = self.link(node);
            node = if self.link(skip).depth >= depth { skip } else { parent };
        }
        node
    }

    /// Whether `node` is `ancestor`, or below it.
    pub fn contains(&self, ancestor: u32, node: u32) -> bool {
        self.ancestor_at(node, self.link(ancestor).depth) == ancestor
    }

    /// The child of `ancestor` that leads to a node below it.
    pub fn child_toward(&self, ancestor: u32, node: u32) -> u32 {
        self.ancestor_at(node, self.link(ancestor).depth + 1)
    }

    pub fn common_ancestor(&self, a: u32, b: u32) -> u32 {
        let depth = self.link(a).depth.min(self.link(b).depth);
        let (mut a, mut b) = (self.ancestor_at(a, depth), self.ancestor_at(b, depth));
        while a != b {
            let (from_a, from_b) = (self.link(a), self.link(b));
            (a, b) = if from_a.skip == from_b.skip {
                (from_a.parent, from_b.parent)
            } else {
                (from_a.skip, from_b.skip)
            };
        }
        a
    }
}
