//! The SPIR-V frontend.

#[allow(dead_code)]
mod grammar;
