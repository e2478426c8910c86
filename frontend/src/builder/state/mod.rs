//! What the walk knows and writes: ids, types, objects, open regions, instructions and failures.

pub mod accesses;
mod aggregates;
pub mod body;
pub mod budget;
mod constant_addresses;
mod constructs;
pub mod derefs;
mod emit;
mod empty_arrays;
pub mod fail;
mod fold;
pub mod ids;
pub mod notes;
pub mod objects;
pub mod open_constants;
mod open_regions;
pub mod outcome;
mod scopes;
pub mod type_info;
mod vectors;
