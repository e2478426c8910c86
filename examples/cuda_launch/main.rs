//! Launches a job's PTX on an NVIDIA GPU, prints its buffers and checks its `expect`.
//! `docs/llvm.md` says how to make the PTX. This example has been compiled, but has not yet run on
//! a GPU.
//!
//! ```text
//! cargo run --example cuda_launch JOB.json KERNEL.ptx
//! ```

mod driver;

use std::ffi::CString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use spv2ir::backends::job::Job;
use spv2ir::backends::llvm::{self, Staging, Target};

use driver::Cuda;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [job, ptx] = &arguments[..] else {
        return Err("usage: cuda_launch JOB.json KERNEL.ptx".into());
    };
    let mut job =
        Job::parse_with(&fs::read_to_string(job)?, Path::new(job), u64::MAX, |it| fs::read(it))?;
    let (stage, mut options) = (&job.stages[0], spv2ir::Options::default());
    for (id, bytes) in &stage.spec {
        options = options.specialize_bytes(*id, bytes);
    }
    let module = spv2ir::translate_bytes(&fs::read(&stage.module)?, &options)?.module;
    job.lay_out(&[&module])?;
    let launch = job.dispatch.launch(&module)?;
    job.dispatch.check_images(&module, launch.entry)?;

    // The PTX came from this same call, which also says how to launch it.
    let has_offset = job.dispatch.global_offset != [0; 3];
    let program =
        llvm::emit(&module, &llvm::Options::new(Target::Nvptx).global_offset(has_offset))?;
    if program.kernels.iter().any(|it| it.is_initializer || it.is_finalizer) {
        return Err("the module has an initializer or a finalizer, and a job is one launch".into());
    }
    let name = module.text(launch.entry.name);
    let kernel = program.kernels.iter().find(|it| it.name == name).ok_or("no such kernel")?;
    let staging = Staging::new(kernel, &job.dispatch)?;

    let ptx = fs::read_to_string(ptx)?;
    let has_parameter = |position| ptx.contains(&format!(" {}_param_{position}", kernel.symbol));
    if (0..kernel.arguments.len() + 1).position(|it| !has_parameter(it))
        != Some(kernel.arguments.len())
    {
        return Err(
            "the PTX takes other arguments; it needs --global-offset just if the job has one"
                .into(),
        );
    }

    let cuda = Cuda::open()?;
    let function = cuda.function(&CString::new(ptx)?, &CString::new(&*kernel.symbol)?)?;
    let address = cuda.allocate(staging.size())?;
    cuda.upload(address, &staging.memory(address))?;
    let (groups, shared) = (job.dispatch.groups, staging.shared_bytes());
    cuda.launch(function, groups, launch.local, shared, &staging.arguments(address))?;
    job.dispatch.buffers = staging.read_back(&cuda.download(address, staging.size())?);
    for file in job.files() {
        let (path, bytes) = file?;
        // Whatever has the name already may be an input.
        fs::File::create_new(path)?.write_all(&bytes)?;
    }
    print!("{}", job.output());
    Ok(job.check()?)
}
