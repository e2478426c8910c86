//! Translates SPIR-V into a typed, structured SSA IR at the level of Mesa's NIR.
//!
//! | to | use |
//! |---|---|
//! | validate and translate a module | [`translate`], with [`Options`] |
//! | lower it to what a GPU has | [`passes::prepare()`], with a [`Profile`](passes::Profile) |
//! | select instructions | [`ir::Module`], and [`passes::analysis`] for blocks, liveness and divergence |
//! | cache the result | [`CacheKey`], and [`Module::to_binary`](ir::Module::to_binary) |
//! | write a pass | [`passes::rewrite`] |
//! | run it, reflect it, or write SPIR-V or LLVM IR | [`backends`] |
//! | take the steps that the command takes | [`load()`], [`Plan`] and [`emit`] |
//!
//! A program that follows these pages keeps working, unless `CHANGELOG.md` gives an upgrade step.
//! `docs/library.md` has the terms.
//!
//! ```
//! let words = spv2ir::assemble(
//!     r#"OpCapability Shader
//!        OpMemoryModel Logical GLSL450
//!        OpEntryPoint GLCompute %main "main"
//!        OpExecutionMode %main LocalSize 64 1 1
//!        %void = OpTypeVoid
//!        %signature = OpTypeFunction %void
//!        %main = OpFunction %void None %signature
//!        %start = OpLabel
//!        OpReturn
//!        OpFunctionEnd"#,
//! )?
//! .into_words();
//!
//! let options = spv2ir::Options::default().entry_point("main");
//! let mut module = spv2ir::translate(&words, &options)?.module;
//! spv2ir::passes::prepare(&mut module, &spv2ir::passes::Profile::default())?;
//! assert_eq!(module.entry_points[0].info.workgroup_size, Some([64, 1, 1]));
//! println!("{module}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

// The command names the library as any other program does.
#[cfg(feature = "cli")]
extern crate self as spv2ir;

mod cache_key;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod emit;
mod load;
mod message;
mod plan;

pub use cache_key::CacheKey;
pub use load::{Loaded, choose_entry_points, load};
pub use message::{Message, Remedy};
pub use plan::Plan;
#[doc(inline)]
pub use spv2ir_backends as backends;
#[doc(inline)]
pub use spv2ir_frontend::{
    Assembly, AssemblyError, Diagnostic, DiagnosticKind, Error, Options, ParseSpecValueError,
    Severity, SourcePosition, SpecValue, TargetEnv, TextPosition, Translation, assemble,
    disassemble, disassemble_instruction, limits, translate, translate_bytes, words_from_bytes,
};
#[doc(inline)]
pub use spv2ir_ir as ir;
#[doc(inline)]
pub use spv2ir_passes as passes;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/passes.md")]
struct PassesPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/profiles.md")]
struct ProfilesPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/cache.md")]
struct CachePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/specialization.md")]
struct SpecializationPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/intrinsics.md")]
struct IntrinsicsPage;

#[cfg(doctest)]
#[doc = include_str!("../docs/draws.md")]
struct DrawsPage;
