//! Tests of the whole product, a module for each subject.
#![allow(clippy::panic, clippy::unwrap_used)]

mod cache_key;
mod cli;
mod compute;
mod docs;
mod generated;
mod images;
mod irreducible;
mod kernels;
mod memory;
mod non_uniform;
mod passes;
mod pictures;
mod pointers;
mod prepared;
mod profiles;
mod promises;
mod reflection;
mod runner;
mod safety;
mod sandbox;
mod specialization;
mod spirv_output;
mod stages;
mod tolerated;
