//! Passes from IR to IR, and the analyses that they and backends use.
#![forbid(unsafe_code)]

pub mod analysis;
mod error;
mod registry;
mod runner;

pub use error::Error;
pub use registry::Pass;
pub use runner::{Runner, Step};
