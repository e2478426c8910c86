//! The rules of Vulkan's environment for SPIR-V.

pub mod accesses;
pub mod block_layout;
pub mod environment;
pub mod images;
pub mod memory;
pub mod objects;
pub mod scopes;
