//! The flags and subcommands.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::emit::EmitArgs;
use super::load::LoadArgs;
use super::render::MessageFormat;
use super::run::RunArgs;
use super::transform::PassArgs;

const EXAMPLES: &str = "\
Examples:
  spv2ir shader.spv                       Check a module; silent when all is well
  spv2ir --print shader.spv               Print its IR
  spv2ir --print --spec 0=64 shader.spv   The same, with a specialization constant set
  spv2ir --emit ir -o out shaders         Translate a folder into a tree of .ir files

Exit status: 0 success, 1 an input is refused, 2 a usage or I/O error.";

/// Translates SPIR-V into a NIR-style SSA IR, and checks it on the way.
#[derive(Parser)]
#[command(name = "spv2ir", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub args: Args,
    /// List the passes that --passes can name
    #[arg(long, exclusive = true, help_heading = "Passes")]
    pub list_passes: bool,
    /// How to write errors and warnings
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        default_value = "human",
        help_heading = "Diagnostics"
    )]
    pub message_format: MessageFormat,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a compute shader or a kernel on the CPU, and print its buffers
    Run(Box<RunArgs>),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

/// What to do with each input, when there is no subcommand.
#[derive(clap::Args)]
pub struct Args {
    /// A SPIR-V binary, SPIR-V assembly, IR text, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub load: LoadArgs,
    #[command(flatten)]
    pub passes: PassArgs,
    #[command(flatten)]
    pub emit: EmitArgs,
}
