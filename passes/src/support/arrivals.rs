//! The edges that lead to each destination, gathered during a walk.

use spv2ir_ir::{Destination, Module, Region};

use super::Dense;

/// A list of `T` for each [`Destination`], all in one vector.
pub(crate) struct Arrivals<T> {
    /// The latest link for a region's start, and for the end of the construct that it is first in.
    heads: Dense<Region, [Option<u32>; 2]>,
    links: Vec<(T, Option<u32>)>,
}

impl<T> Default for Arrivals<T> {
    fn default() -> Self {
        Self { heads: Dense::default(), links: Vec::new() }
    }
}

fn key(module: &Module, at: Destination) -> (Region, usize) {
    match at {
        Destination::Start(region) => (region, 0),
        Destination::End(construct) => (module.inst(construct).regions()[0], 1),
    }
}

impl<T: Copy> Arrivals<T> {
    pub(crate) fn add(&mut self, module: &Module, at: Destination, arrival: T) {
        let (region, side) = key(module, at);
        let earlier = self.heads[region][side].replace(self.links.len() as u32);
        self.links.push((arrival, earlier));
    }

    /// What has arrived, latest first.
    pub(crate) fn at(
        &self,
        module: &Module,
        at: Destination,
    ) -> impl Iterator<Item = T> + Clone + use<'_, T> {
        let (region, side) = key(module, at);
        let link = |number: Option<u32>| number.map(|number| self.links[number as usize]);
        std::iter::successors(link(self.heads[region][side]), move |last| link(last.1))
            .map(|(arrival, _)| arrival)
    }

    /// Drops what is known of a region, whose number may have belonged to a removed one.
    pub(crate) fn forget(&mut self, region: Region) {
        self.heads[region] = [None; 2];
    }
}
