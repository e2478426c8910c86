//! Translates SPIR-V into a typed, structured SSA IR at the level of Mesa's NIR.
//!
//! [`ir`] is the IR itself, [`passes`] optimizes and lowers it, and [`backends`] consumes it.
#![forbid(unsafe_code)]

#[doc(inline)]
pub use spv2ir_backends as backends;
pub use spv2ir_frontend::*;
#[doc(inline)]
pub use spv2ir_ir as ir;
#[doc(inline)]
pub use spv2ir_passes as passes;
