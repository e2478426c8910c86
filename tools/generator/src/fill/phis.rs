//! Phis. They are declared with their block, and get their operands once every block is filled.

use spirv::Op;

use super::{Filler, State};
use crate::graph::{BlockId, Tree};
use crate::model::{Phi, Value};
use crate::types::{Data, Type};

/// What a phi takes from each predecessor.
#[derive(Clone, Copy)]
pub enum Source {
    Hash,
    Fuel,
    /// The loop's next count of trips on its back edge, and zero on entry.
    Trips,
    /// Another phi of the block where that is in scope, so that the phis swap or rotate.
    Sibling(Value),
    Pool,
}

impl Filler<'_> {
    fn phi(&mut self, ty: impl Into<Type>) -> Value {
        let result = self.module.new_value(ty.into());
        self.block.phis.push(Phi { result, incoming: Vec::new() });
        result
    }

    /// Declares the phis of a block, and adds those that statements may use to the pool.
    pub fn declare_phis(&mut self, block: BlockId, is_loop_header: bool) -> Vec<Source> {
        let mut sources = Vec::new();
        if self.frame.hash_variable.is_none() {
            self.state.hash = self.phi(Data::U32);
            sources.push(Source::Hash);
        }
        if self.state.fuel.is_some() && self.frame.fuel_variable.is_none() {
            self.state.fuel = Some(self.phi(Data::U32));
            sources.push(Source::Fuel);
        }
        if is_loop_header {
            let made = self.phi(Data::U32);
            let next = self.apply(Op::IAdd, made, 1);
            self.frame.trips.insert(block, [made, next]);
            self.state.pool.push(made);
            self.state.subjects.push(made);
            sources.push(Source::Trips);
        }
        for _ in 0..self.random.pick(&[0, 0, 1, 1, 2]) {
            let (ty, count) = (self.any_type(), self.random.pick(&[1, 1, 1, 2, 2, 3]));
            let group: Vec<Value> = (0..count).map(|_| self.phi(ty)).collect();
            let rotates = count > 1 && !self.random.one_in(3);
            sources.extend((1..=count).map(|next| {
                if rotates { Source::Sibling(group[next % count]) } else { Source::Pool }
            }));
            self.state.pool.extend(group);
        }
        sources
    }

    /// What `phi`, of block `to`, takes on the edge from `from`, whose final state is `state`.
    pub fn incoming(
        &mut self,
        phi: Value,
        source: Source,
        [from, to]: [BlockId; 2],
        tree: &Tree,
        state: &mut State,
    ) -> Value {
        let ty = self.module.type_of(phi);
        match source {
            _ if !tree.reachable[from] && !ty.is_pointer() && self.random.one_in(2) => {
                self.declare(Op::Undef, ty.data(), &[], &[])
            }
            Source::Hash => state.hash,
            Source::Fuel => state.fuel.unwrap_or(phi),
            Source::Trips if tree.rank[from] >= tree.rank[to] => self.frame.trips[&to][1],
            Source::Trips => self.u32(0),
            Source::Sibling(sibling) if tree.dominates(to, from) => sibling,
            Source::Sibling(_) | Source::Pool => {
                std::mem::swap(&mut self.state, state);
                let value = self.operand(ty);
                std::mem::swap(&mut self.state, state);
                value
            }
        }
    }
}
