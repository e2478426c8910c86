//! Compares one entry point in this process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use spv2ir_frontend::{Options, translate, words_from_bytes};
use spv2ir_ir::Stage;

use crate::blocks::TRIALS;
use crate::checks::Case;
use crate::compare::Verdict;
use crate::interpreter::STEPS;
use crate::rewrites::Rewrite;
use crate::vulkan::Device;

/// Starts a line that gives the verdict in case the process ends without another.
pub const PROVISIONAL: &str = "if cut off, ";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Check {
    /// The device runs the original and spv2ir's SPIR-V output
    Output,
    /// The device and the interpreter run a vertex or fragment shader
    Interpreter,
    /// The interpreter runs the original, and what the passes and each profile make of it
    Passes,
    /// The same for NAME.vert.spv and NAME.frag.spv, drawn together and linked
    Linking,
    /// The interpreter and the LLVM engine run a compute shader
    Llvm,
}

impl Check {
    pub fn needs_device(self) -> bool {
        matches!(self, Self::Output | Self::Interpreter)
    }

    /// Whether it is about an entry point of this stage in this file.
    pub fn covers(self, path: &Path, stage: Stage) -> bool {
        match self {
            Self::Output | Self::Passes => true,
            Self::Interpreter => matches!(stage, Stage::Vertex | Stage::Fragment),
            Self::Llvm => stage == Stage::Compute,
            Self::Linking => stage == Stage::Vertex && fragment_shader_of(path).is_some(),
        }
    }
}

#[derive(clap::Args)]
pub struct Method {
    /// What to compare
    #[arg(long, value_enum, default_value_t = Check::Output)]
    pub check: Check,
    /// Optimize before writing SPIR-V
    #[arg(short = 'O')]
    pub optimize: bool,
    /// How many sets of inputs to try
    #[arg(long, default_value_t = TRIALS.len())]
    pub trials: usize,
    /// The interpreter's step limit for each run of the original
    #[arg(long, default_value_t = STEPS)]
    steps: u64,
    /// Try only these rewrites in the interpreter, as a report names them
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Try these passes in their place
    #[arg(long, value_name = "NAMES", conflicts_with = "only")]
    passes: Option<String>,
}

impl Method {
    fn case(&self, path: &Path, entry: usize) -> Result<Case> {
        let (binaries, entries) = (vec![read_words(path)?], vec![entry]);
        let mut case = Case { binaries, entries, trials: self.trials, steps: self.steps };
        if self.check == Check::Linking {
            let fragment = fragment_shader_of(path).context("no fragment shader has its name")?;
            case.binaries.push(read_words(&fragment)?);
            case.entries.push(0);
        }
        Ok(case)
    }

    /// The verdict of a check that needs no device.
    pub fn interpret(&self, path: &Path, entry: usize) -> Result<Verdict> {
        if self.check == Check::Llvm {
            return Ok(Verdict::or_not_compared(self.case(path, entry)?.against_llvm()));
        }
        let mut rewrites = Rewrite::all(self.check == Check::Linking);
        rewrites.retain(|it| self.only.is_empty() || self.only.contains(&it.name));
        let rewrites = self.passes.as_deref().map_or(rewrites, |it| vec![Rewrite::passes(it)]);
        Ok(Verdict::or_not_compared(self.case(path, entry)?.against_rewrites(&rewrites)))
    }
}

fn fragment_shader_of(vertex: &Path) -> Option<PathBuf> {
    let name = vertex.file_name()?.to_str()?.strip_suffix(".vert.spv")?;
    Some(vertex.with_file_name(format!("{name}.frag.spv"))).filter(|path| path.exists())
}

pub fn read_words(path: &Path) -> Result<Vec<u32>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(words_from_bytes(&bytes)?)
}

#[derive(clap::Args)]
pub struct One {
    /// A SPIR-V binary
    path: PathBuf,
    /// The position of the entry point in the module
    #[arg(long, default_value_t = 0)]
    entry: usize,
    /// Compare with this binary in place of the SPIR-V output
    #[arg(long, value_name = "PATH", conflicts_with = "check")]
    against: Option<PathBuf>,
    #[command(flatten)]
    method: Method,
}

impl One {
    /// Prints the verdict, and tells whether it is free of differences.
    pub fn run(&self, device: usize) -> Result<bool> {
        let verdict = match self.method.check.needs_device() {
            true => self.on_device(&Device::open(device)?)?,
            false => self.method.interpret(&self.path, self.entry)?,
        };
        println!("{verdict}");
        Ok(!matches!(verdict, Verdict::Differs(_)))
    }

    fn on_device(&self, device: &Device) -> Result<Verdict> {
        let case = self.method.case(&self.path, self.entry)?;
        let if_cut_off = |verdict| println!("{PROVISIONAL}{verdict}");
        Ok(Verdict::or_not_compared(match (self.method.check, &self.against) {
            (Check::Interpreter, _) => case.against_interpreter(device, if_cut_off),
            (_, Some(path)) => case.against_binary(device, read_words(path)?, if_cut_off),
            (_, None) => case.against_binary(device, self.output(&case.binaries[0])?, if_cut_off),
        }))
    }

    /// What the command writes, in which specialization constants stay open.
    fn output(&self, original: &[u32]) -> Result<Vec<u32>> {
        let mut module = translate(original, &Options::default().open_spec_constants(true))?.module;
        if self.method.optimize {
            spv2ir_passes::optimize(&mut module)?;
        }
        Ok(spv2ir_backends::spirv::emit(&module)?)
    }
}
