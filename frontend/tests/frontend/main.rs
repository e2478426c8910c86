//! Tests of the frontend, on assembly text.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod coverage;
mod shorthand;
mod translation;
