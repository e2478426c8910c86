//! `spv2ir run`: reads a job, gives its dispatch to an engine, and prints and checks the buffers.

mod compiler;
mod element;
mod file;
mod interpreter;
mod job;

use std::path::PathBuf;

use spv2ir::Options;
use spv2ir::ir::{Module, PrintOptions};

use self::compiler::CompilerArgs;
use self::interpreter::InterpreterArgs;
use self::job::Job;
use super::console::Console;
use super::load::load;
use super::message::{Log, Message, Result, Severity};
use super::output;
use super::transform::PassArgs;

#[derive(clap::Args)]
pub struct RunArgs {
    /// A JSON file that names a module and gives its buffers, or - for standard input
    #[arg(value_name = "JOB")]
    job: PathBuf,
    /// What runs the dispatch
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Use subgroups of this size, in place of the job's
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    #[command(flatten)]
    passes: PassArgs,
    #[command(flatten)]
    interpreter: InterpreterArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Engine {
    /// The reference interpreter
    #[default]
    Interp,
    /// Native code for this CPU, through LLVM IR and clang
    Llvm,
}

pub fn run(args: &RunArgs, console: &mut Console) -> Result {
    args.run(console).map_err(|mut error| {
        error.attribute_to(&args.job);
        error
    })
}

impl RunArgs {
    fn run(&self, console: &mut Console) -> Result {
        let mut job = Job::read(&self.job)?;
        job.dispatch.subgroup_size = self.subgroup_size.or(job.dispatch.subgroup_size);
        // Warnings come before whatever the program prints.
        let mut log = Log::default();
        let module = self.module(&job, &mut log);
        console.show(&log);
        let module = module?;
        match self.engine {
            Engine::Interp => self.interpreter.run(&module, &job.module, &mut job.dispatch)?,
            Engine::Llvm => self.compiler.run(&module, &mut job.dispatch)?,
        }
        let _ = output::to_stdout(job.output().as_bytes())?;
        job.check()
    }

    fn module(&self, job: &Job, log: &mut Log) -> Result<Module> {
        let mut options = job.dispatch.entry.iter().fold(Options::default(), Options::entry_point);
        for (id, bytes) in &job.spec {
            options = options.specialize_bytes(*id, bytes);
        }
        let mut loaded = load(&job.module, &options, log)?;
        if loaded.words.is_empty() && !job.spec.is_empty() {
            return Err(Message::error(
                "job",
                "`spec` does not apply to IR text, whose constants are already set",
            ));
        }
        let known = &loaded.module.spec_constants;
        for (id, _) in job.spec.iter().filter(|(id, _)| known.iter().all(|spec| spec.id != *id)) {
            let text = format!("`spec` sets the id {id}, which the module does not have");
            log.messages
                .push(Message { severity: Severity::Warning, ..*Message::error("job", text) });
        }
        self.passes.apply(&mut loaded.module, PrintOptions::default(), log)?;
        Ok(loaded.module)
    }
}
