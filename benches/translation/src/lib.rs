//! What the timing and the counting benchmarks share: their modules, and the work that they measure.

use std::hint::black_box;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use spv2ir::Options;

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
            spv2ir::passes::optimize(&mut spv2ir::translate(&words, &Options::default())?.module)?;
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

    /// Translates it with the default options, optimizes it if asked, and frees the result.
    pub fn translate(&self, optimizes: bool) {
        self.translate_with(&Options::default(), optimizes);
    }

    /// As [`Self::translate`], with other options.
    pub fn translate_with(&self, options: &Options, optimizes: bool) {
        let translation = spv2ir::translate(black_box(&self.words), options);
        if let (Ok(mut translation), true) = (black_box(translation), optimizes) {
            black_box(spv2ir::passes::optimize(&mut translation.module).is_ok());
        }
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
pub fn print_growth(folder: &Path, cost: impl Fn(&Sample, bool) -> f64) -> Result<f64> {
    let samples = read_samples(&[folder.into()])?;
    println!("{:<14}{:>12}{:>12}", "shape", "translate", "with -O");
    let mut worst: f64 = 0.0;
    for small in &samples {
        let name = small.path.file_name().unwrap_or_default().to_string_lossy();
        let Some(shape) = name.strip_suffix("-small.spv") else { continue };
        let large = Sample::read(&small.path.with_file_name(format!("{shape}-large.spv")))?;
        let [plain, optimized] =
            [false, true].map(|optimizes| cost(&large, optimizes) / cost(small, optimizes));
        println!("{shape:<14}{plain:>11.1}x{optimized:>11.1}x");
        worst = worst.max(plain).max(optimized);
    }
    ensure!(worst > 0.0, "there is no SHAPE-small.spv in {}", folder.display());
    Ok(worst)
}
