//! Tests of the frontend, on assembly text.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod allocations;
mod coverage;
mod damage;
mod diagnostics;
mod edge_cases;
mod limits;
mod shorthand;
mod strict;
mod translation;
