//! `spv2ir run`: reads a job, gives its dispatch to an engine, and prints and checks the buffers.

mod compiler;
mod interpreter;
mod job_file;
mod progress;
mod results;

use spv2ir::Options;
use spv2ir::backends::job::{Job, JobStage, Work};
use spv2ir::ir::{Module, PrintOptions};

use self::compiler::CompilerArgs;
use self::interpreter::InterpreterArgs;
use self::job_file::JobArgs;
use self::results::ResultArgs;
use super::console::Console;
use super::link::Libraries;
use super::load::load;
use super::memory::MemoryArgs;
use super::message::{Log, Message, Result};
use super::transform::PassArgs;
use super::{input, output};

const EXAMPLE: &str = r#"A job:
  {
    "module": "scale.spv",
    "groups": [2, 1, 1],
    "buffers": [{"set": 0, "binding": 0, "type": "f32", "data": [2, 4], "expect": [1, 2]}]
  }"#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct RunArgs {
    #[command(flatten)]
    job: JobArgs,
    /// What runs the job
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Use subgroups of this size, in place of the job's
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// Link the stages of a draw: within the pass `prepare`, or else after the last pass
    #[arg(long)]
    link_stages: bool,
    #[command(flatten)]
    memory: MemoryArgs,
    #[command(flatten)]
    results: ResultArgs,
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

pub fn run(args: &mut RunArgs, console: &mut Console) -> Result {
    args.passes.check_that_flags_are_read()?;
    input::check_stdin_is_named_once(args.passes.libraries.iter().chain([&args.job.path]))?;
    if let (Engine::Llvm, Some(flag)) = (args.engine, args.interpreter.inspection()) {
        return Err(Message::usage(format_args!("{flag} is only for --engine interp")));
    }
    args.run(console).map_err(|mut error| {
        error.attribute_to(&args.job.path);
        error
    })
}

/// IR text is read with all of its entry points, and linking takes one for each stage.
fn keep_entry_point(module: &mut Module, stage: &JobStage) {
    let mut entries = module.entry_points.clone();
    entries.retain(|it| stage.entry.as_deref().is_none_or(|name| name == module.text(it.name)));
    if !entries.is_empty() {
        module.entry_points = entries;
    }
}

impl RunArgs {
    fn run(&mut self, console: &mut Console) -> Result {
        let (mut job, mut read) = self.job.read(self.interpreter.max_bytes())?;
        read.extend(job.stages.iter().map(|stage| stage.module.clone()));
        let read = read.iter().chain(self.passes.files()).chain([&self.job.path]);
        self.results.choose(&mut job, &self.job.folder(), &output::Sources::of(read))?;
        job.dispatch.subgroup_size = self.subgroup_size.or(job.dispatch.subgroup_size);
        job.dispatch.subgroup_size.into_iter().for_each(|size| self.passes.set_subgroup_size(size));
        let options = Options::default().memory_limit(self.memory.bytes());
        let libraries = Libraries::load(&self.passes.libraries, &options, console)?;
        // Warnings come before whatever the program prints.
        let mut log = Log::default();
        let modules = self.modules(&mut job, &libraries, &mut log);
        log.attribute_to(&self.job.path);
        console.show(&log);
        let modules = modules?;
        if modules.iter().flat_map(|it| &it.entry_points).all(|it| it.info.subgroup_size.is_none())
        {
            job.dispatch.subgroup_size = Some(self.passes.profile().groups.subgroup_size);
        }
        match (self.engine, &job.work) {
            (Engine::Interp, _) => self.interpreter.run(&modules, &mut job, console)?,
            (Engine::Llvm, Work::Dispatch) => self.compiler.run(&modules[0], &mut job.dispatch)?,
            (Engine::Llvm, _) => {
                return Err(Message::usage("a job with `stages` is only for --engine interp"));
            }
        }
        results::deliver(&job)
    }

    /// The module of each stage, in order and ready to run.
    fn modules(&self, job: &mut Job, libraries: &Libraries, log: &mut Log) -> Result<Vec<Module>> {
        let modules = job.stages.iter().map(|stage| self.load(stage, log));
        let mut modules = modules.collect::<Result<Vec<_>>>()?;
        job.lay_out(&Vec::from_iter(&modules)).map_err(|error| Message::error("job", error))?;
        let links = self.link_stages && matches!(job.work, Work::Draw(_));
        let all_values: Vec<_> = job.stages.iter().map(JobStage::specialization).collect();
        for ((module, stage), values) in modules.iter_mut().zip(&job.stages).zip(&all_values) {
            if links {
                keep_entry_point(module, stage);
            } else {
                self.passes.apply(module, libraries, values, PrintOptions::default(), log, None)?;
            }
        }
        if links {
            self.passes.apply_and_link(&mut modules, &all_values, libraries, log)?;
        }
        Ok(modules)
    }

    fn load(&self, stage: &JobStage, log: &mut Log) -> Result<Module> {
        let is_late = self.passes.specializes();
        let mut options =
            Options::default().memory_limit(self.memory.bytes()).open_spec_constants(is_late);
        for (id, bytes) in stage.spec.iter().filter(|_| !is_late) {
            options = options.specialize_bytes(*id, bytes);
        }
        let options = stage.entry.iter().fold(options, Options::entry_point);
        let loaded = load(&stage.module, &options, log)?;
        if loaded.is_from_ir() && !stage.spec.is_empty() {
            self.passes.check_that_text_takes_values(&loaded.module, "job", "`spec`")?;
        }
        for text in stage.spec_warnings(&loaded.module) {
            log.messages.push(Message::warning("job", text));
        }
        Ok(loaded.module)
    }
}
