//! The rules of Vulkan's environment for SPIR-V.

pub mod environment;
