//! The C interface of spv2ir, which `docs/c.md` describes. cbindgen makes the header from the
//! declarations here, so their names are C's and their comments speak to a C programmer.
//!
//! An exported function only checks its arguments, calls the Rust library and converts the answer.
//! All of them share one contract for safety: a pointer that is not null points to as much memory as
//! the header says. Handles need no such promise.
#![allow(unsafe_code, non_camel_case_types)]

mod handles;
mod numbers;
mod objects;
mod pointers;
mod status;

// The header has the functions in this order.
mod translate;

mod diagnostics;
mod module;
mod profile;

mod passes;

mod builder;
mod emit;
mod key;
mod names;
mod read;
mod reflection;
