//! What a jump to a dispatcher carries: the case of its entry, and the values of that entry's phis.
//!
//! A jump feeds only one entry, so the entries share their slots, type by type. The jump leaves the
//! other slots undefined. A slot that few jumps fill is a local, and costs the others nothing.

use hashbrown::HashMap;

use super::graph::{Graph, NodeId, slice};
use crate::builder::prelude::*;

/// The most jumps that carry a slot for each one that fills it.
const JUMPS_PER_USE: usize = 32;

#[derive(Clone, Copy)]
enum Slot {
    /// A place among the values that a jump carries.
    Carried(usize),
    Local(Value),
}

pub struct Dispatcher {
    /// The types of what a jump carries, the selector's first.
    pub types: Vec<Type>,
    /// For each case, the slot of each leaf of its entry's phis.
    slots: Vec<Vec<Slot>>,
}

/// A slot, by its type and the number of earlier leaves of that type in the same entry.
type Key = (Type, usize);

impl Graph {
    pub fn dispatcher(&self, node: NodeId) -> &Dispatcher {
        &self.dispatchers[node as usize - self.blocks.len()]
    }

    /// A dispatcher's edges are in the order of their blocks.
    fn case_of(&self, dispatcher: NodeId, entry: NodeId) -> usize {
        slice(&self.edges, &self[dispatcher].edges).partition_point(|edge| edge.block < entry)
    }
}

impl Builder<'_> {
    pub fn plan_dispatcher(&mut self, node: NodeId) -> Result<Dispatcher> {
        let graph = &self.graph;
        let keys: Vec<Vec<Key>> = graph.successors(node).map(|entry| self.keys(entry)).collect();
        let jumps = slice(&graph.incoming, &graph[node].incoming);
        let mut uses: HashMap<Key, usize> = HashMap::new();
        for &jump in jumps {
            for &key in &keys[graph.case_of(node, graph.edge(jump).block)] {
                *uses.entry(key).or_default() += 1;
            }
        }
        let enough = jumps.len().div_ceil(JUMPS_PER_USE);
        let (mut types, mut known) = (vec![Type::I32], HashMap::new());
        for &key @ (ty, _) in keys.iter().flatten() {
            if known.contains_key(&key) {
                continue;
            }
            let slot = if uses[&key] >= enough {
                types.push(ty);
                Slot::Carried(types.len() - 1)
            } else {
                Slot::Local(self.temporary(ty)?)
            };
            known.insert(key, slot);
        }
        let slots = keys.iter().map(|keys| keys.iter().map(|key| known[key]).collect()).collect();
        Ok(Dispatcher { types, slots })
    }

    fn keys(&self, entry: NodeId) -> Vec<Key> {
        let mut counts: HashMap<Type, usize> = HashMap::new();
        let key = |ty: Type| {
            let count = counts.entry(ty).or_default();
            (ty, std::mem::replace(count, *count + 1))
        };
        self.carried_types(entry).into_iter().map(key).collect()
    }

    /// Adds what a jump carries along an edge that a dispatcher has taken over.
    #[cold]
    pub fn push_dispatched(&mut self, number: u32, out: &mut Values) -> Result {
        let (edge, start, mut leaves) = (self.graph.edge(number), out.len(), Values::new());
        let case = self.graph.case_of(edge.to, edge.block);
        self.push_phi_operands(number, &mut leaves)?;
        out.push(self.int32(case as u32));
        let dispatcher = self.graph.dispatcher(edge.to);
        out.extend(dispatcher.types[1..].iter().map(|&ty| self.module.undef(ty)));
        for (slot, leaf) in dispatcher.slots[case].clone().into_iter().zip(leaves) {
            match slot {
                Slot::Carried(place) => out[start + place] = leaf,
                Slot::Local(local) => {
                    self.store_object(local, Repr::One(leaf), MemoryAccess::default())?
                }
            }
        }
        self.charge((out.len() - start) / 4)
    }

    /// The values of the phis at the end of a dispatcher's edge, given the body of its loop.
    #[cold]
    pub fn dispatched(&mut self, number: u32, body: spv2ir_ir::Region) -> Result<Values> {
        let edge = self.graph.edge(number);
        let case = self.graph.case_of(edge.from, edge.to);
        let slots = self.graph.dispatcher(edge.from).slots[case].clone();
        let mut leaves = Values::new();
        for slot in slots {
            match slot {
                Slot::Carried(place) => leaves.push(self.module.region(body).params()[place]),
                Slot::Local(local) => {
                    self.push_leaves(Repr::Memory(local), self.pointee(local)?, &mut leaves)?
                }
            }
        }
        Ok(leaves)
    }
}
