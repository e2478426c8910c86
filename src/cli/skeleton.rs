//! `spv2ir new-job`: writes a job for some shaders.

use std::path::{Component, Path, PathBuf};

use spv2ir::backends::job::skeleton;
use spv2ir::ir::Module;

use super::console::Console;
use super::load::{LoadArgs, load};
use super::message::{Log, Message, Result};
use super::output::{self, Sources};
use super::transform::PassArgs;
use super::{files, input};
use crate::message::PrintableJson;

#[derive(clap::Args)]
pub struct SkeletonArgs {
    /// A compute shader or a kernel, or a vertex shader with or without a fragment shader
    #[arg(required = true, value_name = "FILE")]
    shaders: Vec<PathBuf>,
    /// Write the job to this new file, rather than to standard output
    #[arg(short, long, value_name = "JOB")]
    output: Option<PathBuf>,
    #[command(flatten)]
    load: LoadArgs,
}

pub fn run(args: &SkeletonArgs, console: &mut Console) -> Result {
    let output = args.output.as_deref().filter(|path| !input::is_standard(path));
    if args.shaders.iter().any(|path| input::is_standard(path)) {
        return Err(Message::usage("a job names its modules, so each must be a file"));
    }
    // It may hold a person's work, which no command can make again.
    if let Some(old) = output.filter(|path| path.is_file()) {
        let old = old.display();
        return Err(Message::usage(format_args!(
            "{old} exists; remove it, or choose another name"
        )));
    }
    Sources::of(&args.shaders).check_stdout()?;
    let mut log = Log::default();
    let modules: Result<Vec<_>> =
        args.shaders.iter().map(|path| args.module(path, &mut log)).collect();
    console.show(&log);
    let modules = modules?;
    let paths: Vec<_> = args.shaders.iter().map(|path| as_seen_from(output, path)).collect();
    let named: Vec<_> = paths.iter().map(String::as_str).zip(&modules).collect();
    let job = skeleton(&named).map_err(|error| Message::error("job", error))?;
    let job = PrintableJson(&job).to_string();
    match output {
        Some(path) => {
            files::write(path, job.as_bytes()).map_err(|it| Message::io("write", path, it))
        }
        None => output::to_stdout(job.as_bytes()).map(drop),
    }
}

impl SkeletonArgs {
    fn module(&self, path: &Path, log: &mut Log) -> Result<Module> {
        let no_passes = PassArgs::default();
        let mut loaded = load(path, &self.load.options(None, &no_passes), log)?;
        if loaded.is_from_ir() {
            self.load.apply_to_text(&mut loaded.module, &no_passes, log)?;
            loaded.module.spec_constants.clear();
        }
        Ok(loaded.module)
    }
}

/// The path by which the job in a file reaches a module.
fn as_seen_from(job: Option<&Path>, module: &Path) -> String {
    let Some(job) = job.filter(|_| module.is_relative()) else {
        return module.display().to_string();
    };
    let [job, module] = [job, module].map(files::in_real_folder);
    let shared = input::common_ancestor(&job.with_file_name(""), &module).components().count();
    let up = job.components().skip(shared + 1).map(|_| Component::ParentDir);
    up.chain(module.components().skip(shared)).collect::<PathBuf>().display().to_string()
}
