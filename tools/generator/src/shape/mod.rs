//! Random control-flow graphs, with no instructions yet.

pub mod structured;
pub mod unstructured;
