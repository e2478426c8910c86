//! Passes from IR to IR, and the analyses that they and backends use.
//!
//! [`prepare()`] is a driver's whole pipeline, for the GPU that a [`Profile`] describes. Its parts
//! also run alone: [`optimize`] is `-O`, and [`lower`] has the lowerings. [`analysis`] has what a
//! backend asks, and [`rewrite`] is the toolkit for a pass of your own.
//!
//! Use it through the `spv2ir` crate, as `spv2ir::passes`. Items that these pages hide serve the
//! other crates of spv2ir, and may change in any release.
#![forbid(unsafe_code)]

pub mod analysis;
mod entry_budget;
mod error;
mod link;
pub mod lower;
mod opt;
mod prepare;
mod registry;
mod remap;
pub mod rewrite;
mod runner;
mod set;
mod specialize;

pub use entry_budget::EntryPointLimitError;
pub use error::Error;
pub use link::{LinkError, Linker, StageLinker, link, link_stages};
pub use lower::exits::lower_exits;
pub use opt::{
    InlineOptions, MemoryOptimizer, MemoryParts, UnrollOptions, fold_constants, inline,
    localize_variables, merge_common_subexpressions, move_code, optimize, promote_variables,
    propagate_copies, propagate_invariance, read_in_place, regroup_floats, remove_dead_code,
    select_elements, simplify, simplify_algebra, simplify_control_flow, split_variables,
    unroll_loops,
};
pub use prepare::profile::{self, Profile};
pub use prepare::{Prepare, prepare, prepare_pipeline};
pub use registry::Pass;
pub use remap::{BindingPoint, remap_bindings};
pub use runner::{Runner, Step};
pub use specialize::{Specialized, specialize};
