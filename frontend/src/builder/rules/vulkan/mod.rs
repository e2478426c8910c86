//! The rules of Vulkan's environment for SPIR-V.

pub mod accesses;
pub mod block_layout;
pub mod built_in_table;
pub mod built_ins;
pub mod environment;
pub mod images;
pub mod locations;
pub mod memory;
pub mod microscaling;
pub mod objects;
pub mod resources;
pub mod scopes;
pub mod stage_variables;
pub mod transform_feedback;
