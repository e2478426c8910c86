//! The command line. `batch` takes each input through `pipeline`, which loads, transforms and emits it.

mod args;
mod batch;
mod console;
mod emit;
mod files;
mod input;
mod link;
mod load;
mod memory;
mod message;
mod output;
mod pipeline;
mod render;
mod run;
mod shipping;
mod skeleton;
mod transform;
mod validation;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use self::console::Console;
use self::message::{Log, Result};

/// Runs the command with these arguments, of which the first is its name, and gives its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let mut console = Console::new(cli.message_format);
    let mut log = Log::default();
    let done = match &mut cli.command {
        None if cli.list_passes => output::to_stdout(transform::list().as_bytes()).map(drop),
        None => batch::run(&cli.args, &mut console),
        Some(Command::Run(args)) => run::run(args, &mut console),
        Some(Command::NewJob(args)) => skeleton::run(args, &mut console),
        Some(Command::Completions { shell }) => completions(*shell),
    };
    log.finish(done);
    console.show(&log);
    console.exit_status()
}

fn completions(shell: clap_complete::Shell) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "spv2ir", &mut script);
    output::to_stdout(&script).map(drop)
}
