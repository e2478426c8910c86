//! The SPIR-V frontend.
