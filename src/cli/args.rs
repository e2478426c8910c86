//! The flags and subcommands.

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};

use super::emit::EmitArgs;
use super::load::LoadArgs;
use super::message::{Message, Result};
use super::render::MessageFormat;
use super::run::RunArgs;
use super::shipping::ShippingArgs;
use super::skeleton::SkeletonArgs;
use super::transform::PassArgs;

const EXAMPLES: &str = "\
Examples:
  spv2ir shader.spv                       Check a module; silent when all is well
  spv2ir --target-env vulkan1.3 a.spv     The same, with Vulkan's rules too
  spv2ir --print shader.spv               Print its IR
  spv2ir --print --spec 0=64 shader.spv   The same, with a specialization constant set
  spv2ir --emit ir -o out shaders         Translate a folder into a tree of .ir files
  spv2ir --print --passes prepare a.spv   Print what a driver's instruction selection reads
  spv2ir -O -o small.spv shader.spv       Optimize a shader, and write it as SPIR-V
  spv2ir --emit json shader.spv           List its inputs, outputs and bindings
  spv2ir -O -o shader.html shader.spv     Explore the SPIR-V, the IR and the passes in a browser
  spv2ir new-job -o job.json shader.spv   Write a job for a shader, to fill in
  spv2ir run job.json                     Run that job on the CPU

Exit status: 0 success, 1 an input is refused, 2 a usage or I/O error.";

/// Translates SPIR-V into a NIR-style SSA IR, and checks it on the way.
#[derive(Parser)]
#[command(name = "spv2ir", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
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
    /// Run a compute shader, a kernel or a draw on the CPU, and print its buffers
    Run(Box<RunArgs>),
    /// Write a job for `run` from what some shaders declare
    NewJob(Box<SkeletonArgs>),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

/// What to do with each input, when there is no subcommand.
#[derive(clap::Args)]
pub struct Args {
    /// A SPIR-V binary, SPIR-V assembly, IR as text or binary, a folder of them, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub load: LoadArgs,
    #[command(flatten)]
    pub passes: PassArgs,
    #[command(flatten)]
    pub shipping: ShippingArgs,
    #[command(flatten)]
    pub emit: EmitArgs,
}

impl Args {
    /// After a flag, a subcommand's name is parsed as an input.
    pub fn check_for_a_late_subcommand(&self) -> Result {
        let command = Cli::command();
        let mut missing = self.inputs.iter().filter(|path| !path.exists());
        match missing.find_map(|path| command.find_subcommand(path)) {
            None => Ok(()),
            Some(late) => Err(Message::usage(format_args!(
                "the subcommand comes first, as in `spv2ir {} [OPTIONS] ...`",
                late.get_name()
            ))),
        }
    }
}
