//! Everything that consumes the IR. No backend looks at the SPIR-V input.
#![forbid(unsafe_code)]

pub mod dispatch;
pub mod interp;
pub mod llvm;
mod printf;
pub mod spirv;
