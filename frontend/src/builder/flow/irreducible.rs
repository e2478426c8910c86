//! Gives each cycle one entry, without copying a block.
//!
//! Where a strongly connected component has several entries, every edge to them is led through a
//! new dispatcher, which switches on a value that the edge carries. The rest of the component is
//! then split in the same way. Dominance among the original blocks does not change.

use super::graph::{Edge, Ending, Graph, NONE, Node, NodeId, slice};
use crate::builder::prelude::*;

/// The scratch state of a node in Tarjan's algorithm.
#[derive(Clone, Copy)]
struct Visit {
    number: u32,
    low: u32,
    /// It is in the set being split, and in no component yet.
    is_free: bool,
}

impl Graph {
    /// The components of the subgraph on `nodes` that have more than one node.
    fn components(&self, nodes: &[NodeId], visits: &mut [Visit]) -> Vec<Vec<NodeId>> {
        nodes.iter().for_each(|&node| {
            visits[node as usize] = Visit { number: NONE, low: NONE, is_free: true }
        });
        let (mut components, mut unassigned, mut path, mut count) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for &root in nodes {
            if visits[root as usize].number == NONE {
                path.push((root, self.successors(root), unassigned.len()));
            }
            while let Some((node, successors, start)) = path.last_mut() {
                let (node, start) = (*node as usize, *start);
                if visits[node].number == NONE {
                    (visits[node].number, visits[node].low) = (count, count);
                    count += 1;
                    unassigned.push(node as NodeId);
                }
                match successors
                    .find(|&next| visits.get(next as usize).is_some_and(|visit| visit.is_free))
                {
                    Some(next) if visits[next as usize].number == NONE => {
                        path.push((next, self.successors(next), unassigned.len()))
                    }
                    Some(next) => {
                        visits[node].low = visits[node].low.min(visits[next as usize].number)
                    }
                    None => {
                        path.pop();
                        if visits[node].low == visits[node].number {
                            let component = unassigned.split_off(start);
                            component
                                .iter()
                                .for_each(|&member| visits[member as usize].is_free = false);
                            components.extend((component.len() > 1).then_some(component));
                        } else if let Some(&(parent, ..)) = path.last() {
                            visits[parent as usize].low =
                                visits[parent as usize].low.min(visits[node].low);
                        }
                    }
                }
            }
        }
        components
    }

    fn add_dispatcher(&mut self, entries: &[NodeId]) {
        let (dispatcher, first_edge) = (self.nodes.len() as NodeId, self.edges.len() as u32);
        for (&entry, case) in entries.iter().zip(0..) {
            for &edge in slice(&self.incoming, &self.nodes[entry as usize].incoming) {
                self.edges[edge as usize].to = dispatcher;
            }
            if case > 0 {
                self.cases.push((self.edges.len() as u32, case));
            }
            self.edges.push(Edge { from: dispatcher, to: entry, block: entry, phi_operands: 0 });
        }
        let (edges, end) = (first_edge..self.edges.len() as u32, self.cases.len() as u32);
        let cases = end + 1 - entries.len() as u32..end;
        self.nodes.push(Node { ending: Ending::Dispatch, edges, cases, ..Node::default() });
    }
}

impl Builder<'_> {
    /// Needs the ranks of an attempt to find dominators, which tell what is reachable.
    pub fn add_dispatchers(&mut self) -> Result {
        let mut visits =
            vec![Visit { number: NONE, low: NONE, is_free: false }; self.graph.nodes.len()];
        let mut is_member = vec![false; visits.len()];
        let mut pending = vec![self.graph.order.clone()];
        while let Some(nodes) = pending.pop() {
            let graph = &self.graph;
            self.charge(
                nodes
                    .iter()
                    .map(|&node| 1 + graph[node].edges.len() + graph[node].incoming.len())
                    .sum::<usize>()
                    / 4,
            )?;
            for component in self.graph.components(&nodes, &mut visits) {
                component.iter().for_each(|&node| is_member[node as usize] = true);
                let graph = &self.graph;
                let is_entry = |&node: &NodeId| {
                    graph
                        .predecessors(node)
                        .any(|from| graph[from].rank.is_some() && !is_member[from as usize])
                };
                let (mut entries, rest): (Vec<NodeId>, Vec<NodeId>) =
                    component.iter().copied().partition(is_entry);
                component.iter().for_each(|&node| is_member[node as usize] = false);
                if entries.len() > 1 {
                    entries.sort_unstable();
                    self.graph.add_dispatcher(&entries);
                }
                pending.push(rest);
            }
        }
        self.graph.index_incoming();
        let added = self.graph.blocks.len() as NodeId..self.graph.nodes.len() as NodeId;
        self.graph.dispatchers =
            added.map(|node| self.plan_dispatcher(node)).collect::<Result<_>>()?;
        Ok(())
    }
}
