//! The instructions inside a block, by subject.

pub mod alu;
pub mod async_copies;
pub mod atomics;
pub mod composites;
pub mod cooperative;
mod direct;
pub mod ext;
pub mod graphics;
pub mod groups;
pub mod intel;
pub mod matrix;
pub mod memory;
pub mod pointers;
pub mod raw_chains;
pub mod rays;
pub mod strides;
pub mod texture;
