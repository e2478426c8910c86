//! Writes compute shaders and kernels as LLVM IR text, for AMD and NVIDIA GPUs and for the CPU.
//! `docs/llvm.md` gives the launch ABI.
//!
//! It is built as a driver would be. `profile` tells [`prepare`] what to leave, `write` walks each
//! function's [`Cfg`](spv2ir_passes::analysis::Cfg), and `targets` holds all that the three differ in.
//!
//! ```
//! use spv2ir_backends::llvm::{self, Options, Target};
//!
//! let module = r#"entry compute "main" @main workgroup_size=64x1x1
//!                 fn @main() {}"#.parse()?;
//! let program = llvm::emit(&module, &Options::new(Target::Amdgpu))?;
//! assert!(program.text.contains("define amdgpu_kernel void @main("));
//! assert_eq!(program.kernels[0].workgroup_size, Some([64, 1, 1]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod abi;
mod engine;
mod profile;
mod staging;
mod syntax;
mod targets;
mod write;

use spv2ir_ir::{Module, Op};
use spv2ir_passes::prepare;

pub use abi::{Argument, ArgumentKind, Binding, Kernel};
pub use engine::{Engine, RunError};
#[doc(no_inline)]
pub use spv2ir_passes::lower::MatrixUnit;
pub use staging::Staging;

/// What the code is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// AMD GPUs under HSA, with ROCm's device libraries.
    Amdgpu,
    /// NVIDIA GPUs from `sm_70` on, with libdevice.
    Nvptx,
    /// A 64-bit little-endian CPU, with C's math library and the runtime that [`Engine`] links.
    Host,
}

impl Target {
    /// Those that it can have, the default first.
    fn matrix_units(self) -> &'static [MatrixUnit] {
        match self {
            Self::Amdgpu => &[MatrixUnit::Gfx11],
            Self::Nvptx => &[MatrixUnit::Sm80, MatrixUnit::Sm75],
            Self::Host => &[],
        }
    }
}

/// What [`emit`] writes.
#[derive(Clone, Debug)]
pub struct Options {
    target: Target,
    subgroup_size: u32,
    global_offset: bool,
    matrix_unit: Option<MatrixUnit>,
}

impl Options {
    /// For this target, with subgroups of 32.
    pub fn new(target: Target) -> Self {
        let matrix_unit = target.matrix_units().first().copied();
        Self { target, subgroup_size: 32, global_offset: false, matrix_unit }
    }

    /// The GPUs whose matrix instructions a product of cooperative matrices may use. By default,
    /// those from `sm_80` on, or `gfx11`. With none, the code runs on every GPU of the target.
    #[must_use]
    pub fn matrix_unit(self, matrix_unit: Option<MatrixUnit>) -> Self {
        Self { matrix_unit, ..self }
    }

    /// Sets the size of a subgroup. The host takes any power of two up to 64, and the GPUs only 32.
    #[must_use]
    pub fn subgroup_size(self, subgroup_size: u32) -> Self {
        Self { subgroup_size, ..self }
    }

    /// Whether the launch of an OpenCL kernel can have a global offset. If so, each takes an
    /// [`ArgumentKind::Range`]. By default, no.
    #[must_use]
    pub fn global_offset(self, global_offset: bool) -> Self {
        Self { global_offset, ..self }
    }
}

/// An LLVM module, and how to launch what it holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Program {
    /// The module, as LLVM 19 reads it.
    pub text: String,
    /// One for each entry point, in order.
    pub kernels: Vec<Kernel>,
}

/// Why a module cannot be written as LLVM IR.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It holds something, named here, that this backend has no form for.
    #[error("the LLVM backend does not support {0}")]
    Unsupported(String),
    /// The text would pass the module's memory limit.
    #[error(transparent)]
    Memory(#[from] spv2ir_ir::MemoryLimitError),
    /// A lowering failed.
    #[error(transparent)]
    Pass(#[from] spv2ir_passes::Error),
}

type Result<T = (), E = Error> = std::result::Result<T, E>;

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Error::Unsupported(what.to_string()))
}

/// The most invocations in a workgroup, on both vendors' GPUs.
const MAX_INVOCATIONS: u32 = 1024;

/// Writes each entry point of a module as a kernel.
///
/// # Panics
/// May panic when `module` does not pass the verifier.
pub fn emit(module: &Module, options: &Options) -> Result<Program, Error> {
    let mut module = profile::kernels_of(module, options)?;
    let kernels = Kernel::of_each(&module, options)?;
    let profile = profile::profile(options, module.environment());
    prepare(&mut module, &profile)?;
    let mut program = write::program(&module, kernels, options.target)?;
    if let Some(unit) = options.matrix_unit.filter(|_| module.has_op(Op::TileMulAdd)) {
        let note = "For another GPU, write it again with --matrix-unit.";
        program.text.insert_str(
            0,
            &format!("; It has the matrix instructions of {}. {note}\n", unit.name()),
        );
    }
    Ok(program)
}
