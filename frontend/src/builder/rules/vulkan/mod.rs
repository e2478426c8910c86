//! The rules of Vulkan's environment for SPIR-V.

pub mod accesses;
pub mod environment;
pub mod images;
pub mod objects;
pub mod scopes;
