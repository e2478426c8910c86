//! The edges that lead to each destination, gathered during a walk.

use std::num::NonZeroU32;

use spv2ir_ir::{Attr, Destination, Inst, InstRef, Module, Op, Region, Value};

use crate::rewrite::SideTable;

/// The start of an edge, with what a pass noted there.
#[derive(Clone, Copy)]
pub struct Arrival<T = ()> {
    /// The branch that it leaves.
    pub from: Inst,
    first_operand: u32,
    /// What [`Arrivals::add`] was given.
    pub note: T,
}

impl<T> Arrival<T> {
    /// What it carries to the parameter or result at this position.
    #[inline]
    pub fn source(&self, module: &Module, position: usize) -> Value {
        module.inst(self.from).operands()[self.first_operand as usize + position]
    }
}

/// One more than a position in [`Arrivals::links`].
type Link = Option<NonZeroU32>;

/// A list of edges for each [`Destination`], all in one vector.
#[derive(Default)]
pub struct Arrivals<T = ()> {
    /// The latest link for a region's start, and for the end of the construct that it is first in.
    heads: SideTable<Region, [Link; 2]>,
    links: Vec<(Arrival<T>, Link)>,
}

#[inline(always)]
fn key(module: &Module, at: Destination) -> (Region, usize) {
    match at {
        Destination::Start(region) => (region, 0),
        Destination::End(construct) => (module.inst(construct).regions()[0], 1),
    }
}

impl<T: Copy> Arrivals<T> {
    /// Adds the edges that leave a branch.
    pub fn add(&mut self, module: &Module, from: InstRef<'_>, note: T) {
        // Most branches are of the first three kinds.
        match (from.op(), from.attrs(), from.regions()) {
            (Op::Return, ..) => {}
            (Op::Exit, &[Attr::Target(target)], _) => {
                self.link(key(module, Destination::End(target)), from.id(), 0, note);
            }
            (Op::If, _, &[then, otherwise]) => {
                self.link((then, 0), from.id(), 1, note);
                self.link((otherwise, 0), from.id(), 1, note);
            }
            _ => self.add_edges(module, from.id(), note),
        }
    }

    #[inline(never)]
    fn add_edges(&mut self, module: &Module, from: Inst, note: T) {
        for edge in module.edges(from) {
            self.link(key(module, edge.to), from, edge.operands.start as u32, note);
        }
    }

    #[inline(always)]
    fn link(&mut self, (region, side): (Region, usize), from: Inst, first_operand: u32, note: T) {
        if self.links.len() == self.links.capacity() {
            self.links.reserve(self.links.len().max(32));
        }
        let next = NonZeroU32::new(self.links.len() as u32 + 1);
        let earlier = std::mem::replace(&mut self.heads[region][side], next);
        self.links.push((Arrival { from, first_operand, note }, earlier));
    }

    /// What has arrived, latest first.
    #[inline(always)]
    pub fn at(
        &self,
        module: &Module,
        at: Destination,
    ) -> impl Iterator<Item = Arrival<T>> + Clone + use<'_, T> {
        let (region, side) = key(module, at);
        let mut link = self.heads[region][side];
        std::iter::from_fn(move || {
            let arrival;
            (arrival, link) = self.links[link?.get() as usize - 1];
            Some(arrival)
        })
    }
}
