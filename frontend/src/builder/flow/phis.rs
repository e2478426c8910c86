//! Phis, which become the values that jumps carry.
//!
//! A large aggregate travels through memory: each edge copies it to the phi's inbox, and the phi
//! copies it on, so that phis which feed each other all see the old values.

use super::graph::{Ending, NONE, NodeId, slice};
use crate::builder::prelude::*;

#[derive(Clone, Copy)]
pub struct Phi {
    at: u32,
    ty: TypeId,
    memory: Type,
    inbox: Option<Value>,
}

impl<'w> Builder<'w> {
    /// Files the operands of a block's phis by edge, so that no jump has to search them.
    pub fn read_phis(&mut self, block: NodeId) -> Result {
        let (span, first) = (self.graph.span(block), self.graph.phis.len() as u32);
        self.graph[block].phis = first..first + span.phis;
        let (incoming, base) = (self.graph[block].incoming.clone(), self.graph.phi_operands.len());
        let cells = incoming.len() * span.phis as usize;
        self.origin.word = span.start;
        ensure!(
            cells <= (span.end - span.start) as usize,
            "the block's phis lack values for some of the blocks that lead to it"
        );
        self.graph.phi_operands.resize(base + cells, NONE);
        for (place, row) in incoming.zip(0..) {
            let number = self.graph.incoming[place as usize];
            let edge = &mut self.graph.edges[number as usize];
            edge.phi_operands = base as u32 + row * span.phis;
            self.graph.nodes[edge.from as usize].mark = number;
        }
        let mut at = span.start;
        while self.graph.phis.len() < (first + span.phis) as usize {
            let instruction = self.read(at)?;
            if instruction.is(Spv::Phi) {
                self.read_phi(block, instruction.operands)?;
            } else if !instruction.is(Spv::LoopMerge) {
                ensure!(
                    self.is_debug_only(instruction),
                    "it cannot come before an OpPhi of its block"
                );
            }
            at = instruction.next;
        }
        Ok(())
    }

    fn read_phi(&mut self, block: NodeId, mut operands: Operands<'w>) -> Result {
        ensure!(block != 0, "it cannot be in a function's first block");
        let column = self.graph.phis.len() as u32 - self.graph[block].phis.start;
        let (declared, id) = (self.type_id(operands.id()?)?, operands.id()?);
        let ty = self.repaired_type(id).unwrap_or(declared);
        self.graph.phis.push(Phi {
            at: self.origin.word,
            ty,
            memory: self.memory_type(ty)?,
            inbox: None,
        });
        let mut missing = self.graph[block].incoming.len();
        while let Some(value) = operands.optional() {
            let label = operands.id()?;
            let parent = self.node_of(label)?;
            let edge = self
                .graph
                .edges
                .get(self.graph[parent].mark as usize)
                .filter(|edge| edge.from == parent && edge.to == block);
            let Some(edge) = edge else { invalid!("the block %{label} does not lead to this one") };
            ensure!(value != NONE, "%{value} is not defined");
            match std::mem::replace(
                &mut self.graph.phi_operands[(edge.phi_operands + column) as usize],
                value,
            ) {
                NONE => missing -= 1,
                earlier if earlier == value => self.tolerate_repeated_parent(label)?,
                _ => invalid!("it has two values for the block %{label}"),
            }
        }
        ensure!(missing == 0, "it has no value for {missing} of the blocks that lead to this one");
        Ok(())
    }

    /// The types of what a jump to this node carries.
    pub fn carried_types(&self, node: NodeId) -> LeafTypes {
        let mut types = LeafTypes::new();
        self.push_carried_types(node, &mut types);
        types
    }

    #[inline]
    pub fn push_carried_types(&self, node: NodeId, out: &mut LeafTypes) {
        if self.graph[node].ending == Ending::Dispatch {
            return out.extend_from_slice(&self.graph.dispatcher(node).types);
        }
        for phi in slice(&self.graph.phis, &self.graph[node].phis) {
            if !self.is_large(phi.memory) {
                self.push_leaf_types(phi.memory, out);
            }
        }
    }

    /// Adds what a jump along this edge carries.
    pub fn push_carried(&mut self, number: u32, out: &mut Values) -> Result {
        let edge = self.graph.edge(number);
        if edge.to == edge.block {
            self.push_phi_operands(number, out)
        } else {
            self.push_dispatched(number, out)
        }
    }

    pub fn push_phi_operands(&mut self, edge: u32, out: &mut Values) -> Result {
        let (edge, at) = (self.graph.edge(edge), self.origin.word);
        for (place, column) in self.graph[edge.block].phis.clone().zip(0..) {
            let phi = self.graph.phis[place as usize];
            self.origin.word = phi.at;
            let object = self.object_of_type(
                self.graph.phi_operands[(edge.phi_operands + column) as usize],
                phi.ty,
                "a value",
            )?;
            if self.is_large(phi.memory) {
                let inbox = self.inbox(place)?;
                self.store_object(inbox, object.repr, MemoryAccess::default())?;
            } else {
                self.push_conformed(object.repr, phi.memory, out)?;
            }
        }
        self.origin.word = at;
        Ok(())
    }

    fn inbox(&mut self, phi: u32) -> Result<Value> {
        let Phi { inbox, memory, .. } = self.graph.phis[phi as usize];
        let inbox = inbox.map_or_else(|| self.temporary(memory), Ok)?;
        self.graph.phis[phi as usize].inbox = Some(inbox);
        Ok(inbox)
    }

    pub fn phi(&mut self, operands: &mut Operands<'w>) -> Result {
        operands.rest();
        let (ty, place) = (self.memory_type(self.outcome.ty)?, self.graph.next_phi);
        self.graph.next_phi += 1;
        let repr = match self.module.types.split_count(ty) {
            Some(count) => {
                let start = self.graph.taken;
                self.graph.taken += count as usize;
                match self.graph.carried[start..self.graph.taken] {
                    [only] => self.assemble(ty, &[only])?,
                    ref leaves => self.assemble(ty, &Values::from_slice(leaves))?,
                }
            }
            None => {
                let inbox = self.inbox(place)?;
                Repr::Memory(self.spill(Repr::Memory(inbox), ty)?)
            }
        };
        self.define_repr(repr)
    }
}
