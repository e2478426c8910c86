//! LLVM's host target as an engine for jobs.

use std::ffi::OsString;
use std::io::{self, Write};

use spv2ir::backends::dispatch::Dispatch;
use spv2ir::backends::llvm::{Engine, RunError};
use spv2ir::ir::Module;

use crate::cli::message::{Message, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "LLVM engine")]
pub struct CompilerArgs {
    /// The command that compiles the job: clang 19 or later
    #[arg(long, value_name = "COMMAND", default_value = "clang-19")]
    clang: OsString,
    /// Stop the compiled program after this many seconds; 0 for never
    #[arg(long, value_name = "N", default_value_t = Engine::DEFAULT_MAX_SECONDS)]
    max_seconds: u32,
}

impl CompilerArgs {
    pub fn run(&self, module: &Module, dispatch: &mut Dispatch) -> Result {
        let scratch = tempfile::tempdir().map_err(|error| report(error.into()))?;
        let engine = Engine::new(&self.clang).max_seconds(self.max_seconds);
        let printed = engine.run(module, dispatch, scratch.path()).map_err(report)?;
        let _ = io::stderr().write_all(printed.as_bytes());
        Ok(())
    }
}

fn report(error: RunError) -> Box<Message> {
    match error {
        RunError::Dispatch(_) | RunError::Unbound(_) => Message::error("job", error),
        RunError::Emit(error) => error.into(),
        RunError::NoCompiler(..) => Message::error(
            "io",
            format_args!("{error}; --engine llvm needs clang 19 or later, which --clang can name"),
        ),
        RunError::TimedOut(_) => {
            Message::error("limit", format_args!("{error}; --max-seconds raises the limit"))
        }
        RunError::Crashed(_) => Message::error(
            "fault",
            format_args!("{error}; the interpreter can tell which access or op is at fault"),
        ),
        _ => Message::error("io", error),
    }
}
