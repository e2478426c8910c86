//! Runs a dispatch on the CPU: clang compiles the host target's code, and a child process runs it.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use spv2ir_ir::Module;

use super::abi::MAX_ALIGN;
use super::{Error, Options, Staging, Target, emit, profile, unsupported};
use crate::dispatch::{Dispatch, Mismatch, Place, initializer_or_finalizer};
use crate::printf::escape_controls;

/// Where the child maps the device's memory: free and in range on x86-64 and AArch64.
const ADDRESS: u64 = 1 << 36;
/// The stack that an invocation gets beside its variables, for spills and the math library.
const SPARE_STACK: u64 = 1 << 18;
const SIGALRM: i32 = 14;

/// Why a dispatch did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The dispatch does not fit the module.
    #[error(transparent)]
    Dispatch(#[from] Mismatch),
    /// The program uses a binding that the dispatch lacks.
    #[error("nothing is bound at {0}")]
    Unbound(Place),
    /// The module cannot be written as LLVM IR.
    #[error(transparent)]
    Emit(#[from] Error),
    /// The compiler, which is named here, cannot be started.
    #[error("cannot run {0:?}: {1}")]
    NoCompiler(OsString, io::Error),
    /// The compiler failed, and said this.
    #[error("clang failed: {0}")]
    Compile(String),
    /// The program ended in the way that is given here.
    #[error("the compiled program failed ({0})")]
    Crashed(String),
    /// The program ran for this many seconds.
    #[error("the compiled program did not end within {0} s")]
    TimedOut(u32),
    /// A file in the scratch folder cannot be written, run or read.
    #[error("cannot use the scratch folder: {0}")]
    Io(#[from] io::Error),
}

/// Compiles dispatches for the CPU, and runs them.
///
/// The code is native and unchecked, so it must be trusted as any other program is.
#[derive(Clone, Debug)]
pub struct Engine {
    clang: OsString,
    max_seconds: u32,
}

impl Engine {
    /// What [`Self::max_seconds`] starts as.
    pub const DEFAULT_MAX_SECONDS: u32 = 60;

    /// An engine that compiles with this command, which is clang 19 or later.
    pub fn new(clang: impl Into<OsString>) -> Self {
        Self { clang: clang.into(), max_seconds: Self::DEFAULT_MAX_SECONDS }
    }

    /// Bounds the time that the compiled program runs for. 0 is no bound.
    #[must_use]
    pub fn max_seconds(self, max_seconds: u32) -> Self {
        Self { max_seconds, ..self }
    }

    /// Runs a dispatch of a module that verifies, and leaves the results in its buffers. Its files
    /// stay in the folder `scratch`. Returns what the program printed, with control characters
    /// escaped as the interpreter escapes them.
    pub fn run(
        &self,
        module: &Module,
        dispatch: &mut Dispatch,
        scratch: &Path,
    ) -> Result<String, RunError> {
        profile::check_module(module)?;
        initializer_or_finalizer(module).map_or(Ok(()), unsupported)?;
        let launch = dispatch.launch(module)?;
        dispatch.check_images(module, launch.entry)?;
        profile::check_workgroup_size(launch.local)?;
        let mut chosen = module.clone();
        chosen.entry_points = vec![launch.entry.clone()];
        let options = Options::new(Target::Host)
            .subgroup_size(launch.subgroup_size)
            .global_offset(dispatch.global_offset != [0; 3]);
        let program = emit(&chosen, &options)?;
        let kernel = &program.kernels[0];
        let staging = Staging::new(kernel, dispatch)?;
        self.compile(&program.text, &kernel.symbol, scratch)?;

        let (memory, arguments) = with_arguments(&staging);
        let shared = kernel.shared_bytes.next_multiple_of(MAX_ALIGN) + staging.shared_bytes();
        // LLVM may inline calls whose frames would otherwise overlap.
        let stack = 4 * u64::from(kernel.scratch_bytes) + SPARE_STACK;
        let sizes =
            dispatch.groups.into_iter().chain(launch.local).chain([launch.subgroup_size, shared]);
        let numbers = [ADDRESS, memory.len() as u64, arguments]
            .into_iter()
            .chain(sizes.map(u64::from))
            .chain([stack, self.max_seconds.into()]);
        fs::write(scratch.join("memory"), memory)?;
        let printed = self.execute(scratch, numbers)?;
        dispatch.buffers = staging.read_back(&fs::read(scratch.join("memory"))?);
        Ok(printed)
    }

    fn compile(&self, text: &str, symbol: &str, scratch: &Path) -> Result<(), RunError> {
        let [kernel, runtime] = ["kernel.ll", "runtime.c"].map(|name| scratch.join(name));
        fs::write(&kernel, text)?;
        fs::write(&runtime, include_str!("runtime.c"))?;
        let output = Command::new(&self.clang)
            .args(["-O2", "-w", &format!("-DKERNEL={symbol}"), "-o"])
            .args([scratch.join("kernel"), kernel, runtime])
            .arg("-lm")
            .stdin(Stdio::null())
            .output()
            .map_err(|error| RunError::NoCompiler(self.clang.clone(), error))?;
        match output.status.success() {
            true => Ok(()),
            false => Err(RunError::Compile(String::from_utf8_lossy(&output.stderr).trim().into())),
        }
    }

    fn execute(
        &self,
        scratch: &Path,
        numbers: impl Iterator<Item = u64>,
    ) -> Result<String, RunError> {
        let output = Command::new(scratch.join("kernel"))
            .arg(scratch.join("memory"))
            .args(numbers.map(|number| number.to_string()))
            .stdin(Stdio::null())
            .output()?;
        #[cfg(unix)]
        if std::os::unix::process::ExitStatusExt::signal(&output.status) == Some(SIGALRM) {
            return Err(RunError::TimedOut(self.max_seconds));
        }
        if !output.status.success() {
            let how = format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr));
            return Err(RunError::Crashed(how.trim().into()));
        }
        Ok(escape_controls(&String::from_utf8_lossy(&output.stdout)))
    }
}

/// The device's memory, followed by the arguments and an array of pointers to them, and the
/// address of that array.
fn with_arguments(staging: &Staging<'_>) -> (Vec<u8>, u64) {
    let mut memory = staging.memory(ADDRESS);
    let mut append = |bytes: Vec<u8>| {
        memory.resize(memory.len().next_multiple_of(MAX_ALIGN as usize), 0);
        let address = ADDRESS + memory.len() as u64;
        memory.extend(bytes);
        address
    };
    let pointers = staging
        .arguments(ADDRESS)
        .into_iter()
        .map(&mut append)
        .flat_map(u64::to_le_bytes)
        .collect();
    let array = append(pointers);
    (memory, array)
}
