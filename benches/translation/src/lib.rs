//! What the timing and the counting benchmarks share: their modules, and the work that they measure.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use spv2ir::Options;
use spv2ir::passes::{Profile, optimize, prepare};

/// How far a module is taken.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// To the IR.
    Translate,
    /// Through `-O`.
    Optimize,
    /// Through `prepare`, with the default profile.
    Prepare,
}

impl Work {
    /// Each, with its heading in a table.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Translate, "translate"), (Self::Optimize, "with -O"), (Self::Prepare, "prepare")];
}

/// A driver makes its profile once.
static PROFILE: LazyLock<Profile> = LazyLock::new(Profile::default);

/// A module in memory.
pub struct Sample {
    /// Where it came from.
    pub path: PathBuf,
    /// Its content.
    pub words: Vec<u32>,
}

impl Sample {
    /// Reads a module, which must be one that translates and optimizes.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || -> Result<Vec<u32>> {
            let words = spv2ir::words_from_bytes(&std::fs::read(path)?)?;
            optimize(&mut spv2ir::translate(&words, &Options::default())?.module)?;
            Ok(words)
        };
        Ok(Self { path: path.into(), words: read().with_context(|| path.display().to_string())? })
    }

    /// The options that take only its first entry point, as a driver does, or else all of a library.
    pub fn first_entry_point(&self) -> Result<Options> {
        let module = spv2ir::translate(&self.words, &Options::default())?.module;
        Ok(module.entry_points.first().map_or_else(Options::default, |entry| {
            Options::default().entry_point(module.text(entry.name)).stage(entry.stage)
        }))
    }

    /// Does the work with the default options, and frees the result.
    pub fn run(&self, work: Work) {
        self.run_with(&Options::default(), work);
    }

    /// As [`Self::run`], with other options. Returns whether it succeeded.
    pub fn run_with(&self, options: &Options, work: Work) -> bool {
        let translation = black_box(spv2ir::translate(black_box(&self.words), options));
        translation.is_ok_and(|mut translation| match work {
            Work::Translate => true,
            Work::Optimize => optimize(&mut translation.module).is_ok(),
            Work::Prepare => prepare(&mut translation.module, &PROFILE).is_ok(),
        })
    }
}

/// Every `.spv` file at or under these paths, in a fixed order.
pub fn read_samples(paths: &[PathBuf]) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "spv") {
            samples.push(Sample::read(&path)?);
        }
    }
    ensure!(!samples.is_empty(), "there is no .spv file at these paths");
    Ok(samples)
}

/// Prints how much more each `SHAPE-large.spv` in a folder costs than its `SHAPE-small.spv`, and
/// returns the worst ratio.
pub fn print_growth(folder: &Path, cost: impl Fn(&Sample, Work) -> f64) -> Result<f64> {
    let samples = read_samples(&[folder.into()])?;
    println!("{:<14}{}", "shape", Work::ALL.map(|it| format!("{:>12}", it.1)).concat());
    let mut worst: f64 = 0.0;
    for small in &samples {
        let name = small.path.file_name().unwrap_or_default().to_string_lossy();
        let Some(shape) = name.strip_suffix("-small.spv") else { continue };
        let large = Sample::read(&small.path.with_file_name(format!("{shape}-large.spv")))?;
        let ratios = Work::ALL.map(|(work, _)| cost(&large, work) / cost(small, work));
        println!("{shape:<14}{}", ratios.map(|ratio| format!("{ratio:>11.1}x")).concat());
        worst = ratios.into_iter().fold(worst, f64::max);
    }
    ensure!(worst > 0.0, "there is no SHAPE-small.spv in {}", folder.display());
    Ok(worst)
}
