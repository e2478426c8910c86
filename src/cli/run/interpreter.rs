//! The interpreter as an engine for jobs.

use std::io::{LineWriter, Write};

use spv2ir::backends::interp::{Invocation, Options};
use spv2ir::backends::job::Job;
use spv2ir::ir::Module;

use super::progress::Bar;
use crate::cli::console::Console;
use crate::cli::message::{Message, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Interpreter")]
pub struct InterpreterArgs {
    /// Stop after this many steps; a step is about one instruction for one subgroup
    #[arg(long, value_name = "N", default_value_t = Options::DEFAULT_MAX_STEPS)]
    max_steps: u64,
    /// Refuse to use more than this many MiB
    #[arg(long, value_name = "MIB", default_value_t = Options::DEFAULT_MAX_MEMORY >> 20)]
    max_memory: u64,
    /// Report two unsynchronized accesses to one location
    #[arg(long)]
    check_races: bool,
    /// Report an access that lacks the alignment it declares
    #[arg(long)]
    check_alignment: bool,
    /// Report a value that the divergence analysis wrongly calls uniform
    #[arg(long)]
    check_divergence: bool,
    /// Print each instruction that an invocation runs: a global id X,Y,Z, a pixel X,Y, or vertex:N[,INSTANCE]
    #[arg(long, value_name = "INVOCATION", value_parser = invocation)]
    trace: Option<Invocation>,
}

fn invocation(text: &str) -> std::result::Result<Invocation, &'static str> {
    let (kind, list) = text.split_once(':').unwrap_or(("", text));
    let numbers: Option<Vec<u32>> =
        list.split(',').map(|number| number.trim().parse().ok()).collect();
    Ok(match (kind.trim(), numbers.as_deref()) {
        ("", Some(&[x, y, z])) => Invocation::Global([x, y, z]),
        ("" | "pixel", Some(&[x, y])) => Invocation::Pixel([x, y]),
        ("helper", Some(&[x, y])) => Invocation::Helper([x, y]),
        ("vertex", Some(&[index])) => Invocation::Vertex { index, instance: 0 },
        ("vertex", Some(&[index, instance])) => Invocation::Vertex { index, instance },
        _ => return Err("expected three numbers, such as 5,0,0, or in a draw 5,0 or vertex:5"),
    })
}

impl InterpreterArgs {
    /// A flag that asks for a check or a trace, which no other engine can give.
    pub fn inspection(&self) -> Option<&'static str> {
        let flags = [
            (self.check_races, "--check-races"),
            (self.check_alignment, "--check-alignment"),
            (self.check_divergence, "--check-divergence"),
            (self.trace.is_some(), "--trace"),
        ];
        flags.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
    }

    pub fn max_bytes(&self) -> u64 {
        self.max_memory.saturating_mul(1 << 20)
    }

    pub fn run(&self, modules: &[Module], job: &mut Job, console: &Console) -> Result {
        let options = Options::default()
            .max_steps(self.max_steps)
            .max_memory(self.max_bytes())
            .check_races(self.check_races)
            .check_alignment(self.check_alignment)
            .check_divergence(self.check_divergence)
            .trace_invocation(self.trace);
        let bar = Bar::new();
        let options = if console.is_watched() { bar.watch(options) } else { options };
        let mut log = LineWriter::new(bar.clone());
        let outcome = job.interpret(&modules.iter().collect::<Vec<_>>(), &options, &mut log);
        bar.clear();
        let _ = log.flush();
        outcome.map_err(|error| {
            let mut message = Message::of_run(&modules[error.stage()], &error);
            if error.inst().is_some() {
                message.attribute_to(&job.stages[error.stage()].module);
            }
            message
        })
    }
}
