//! Everything that consumes the IR. No backend looks at the SPIR-V input.
//!
//! [`spirv`] and [`llvm`] write code, and [`reflect`] and [`pictures`] describe a module. [`interp`]
//! runs one, on the data of [`dispatch`] and [`draw`].
//!
//! Use it through the `spv2ir` crate, as `spv2ir::backends`. Items that these pages hide serve the
//! other crates of spv2ir, and may change in any release.
#![forbid(unsafe_code)]

pub mod dispatch;
pub mod draw;
mod inspect;
pub mod interp;
#[cfg(feature = "job")]
pub mod job;
pub mod llvm;
pub mod pictures;
mod printf;
pub mod reflect;
pub mod spirv;
#[doc(hidden)]
pub mod terminal;
