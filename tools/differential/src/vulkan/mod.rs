//! Runs a [`Plan`](crate::plan::Plan) on a Vulkan device.
//!
//! Every `unsafe` block here is a Vulkan call on handles of the one device, with structures that
//! outlive the call. Objects are never destroyed: a process compares one shader, or a few small
//! ones, and exits. A shader can still do harm with seeded data, which is why it gets a process.
#![allow(unsafe_code)]

mod commands;
mod descriptors;
mod device;
mod pipeline;
mod resources;

pub use commands::Bench;
pub use device::Device;
