//! What the walk knows and writes: ids, types, objects, open regions, instructions and failures.

pub mod aggregates;
pub mod budget;
pub mod constructs;
pub mod emit;
pub mod fail;
pub mod ids;
pub mod objects;
pub mod open_regions;
pub mod type_info;
