//! Spreads a few bits along the edges of a graph until nothing changes, in linear time.

use crate::{Module, Value};

/// A node of a [`BitGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(u32);

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self(value.index() as u32)
    }
}

const NO_EDGE: u32 = u32::MAX;

/// A graph with a node for each value of a module, and any others that are added. At all times, a
/// node holds the bits of every node that has an edge to it.
#[derive(Clone, Debug, Default)]
pub struct BitGraph {
    bits: Vec<u8>,
    first_edge: Vec<u32>,
    /// The head of each edge, and the next edge with the same tail.
    edges: Vec<(Node, u32)>,
    pending: Vec<Node>,
}

impl BitGraph {
    pub fn new(module: &Module) -> Self {
        let values = module.value_count();
        let (edges, pending) = (Vec::new(), Vec::new());
        Self { bits: vec![0; values], first_edge: vec![NO_EDGE; values], edges, pending }
    }

    pub fn add_node(&mut self) -> Node {
        self.bits.push(0);
        self.first_edge.push(NO_EDGE);
        Node(self.bits.len() as u32 - 1)
    }

    pub fn bits(&self, node: impl Into<Node>) -> u8 {
        self.bits[node.into().0 as usize]
    }

    /// The bits of each value, by its index.
    pub fn value_bits(&self, module: &Module) -> &[u8] {
        &self.bits[..module.value_count()]
    }

    pub fn connect(&mut self, from: impl Into<Node>, to: impl Into<Node>) {
        let (from, to) = (from.into(), to.into());
        let next =
            std::mem::replace(&mut self.first_edge[from.0 as usize], self.edges.len() as u32);
        self.edges.push((to, next));
        self.mark(to, self.bits(from));
    }

    pub fn mark(&mut self, node: impl Into<Node>, bits: u8) {
        self.pending.push(node.into());
        while let Some(Node(node)) = self.pending.pop() {
            let held = &mut self.bits[node as usize];
            if *held & bits == bits {
                continue;
            }
            *held |= bits;
            let mut edge = self.first_edge[node as usize];
            while let Some(&(head, next)) = self.edges.get(edge as usize) {
                self.pending.push(head);
                edge = next;
            }
        }
    }
}
