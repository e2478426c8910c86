//! Times translation in process, freeing included, as the best of several runs of each module.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use rayon::prelude::*;
use spv2ir::{Options, TargetEnv};
use spv2ir_bench::{Sample, Work, print_growth, read_samples};

const RUNS: usize = 20;
/// Mesa is timed in batches between our own, so that a change in the machine's load falls on both.
const BATCH: usize = 64;

/// A name, and our seconds and theirs for each module.
type Rival = (&'static str, Vec<(f64, f64)>);

#[derive(Parser)]
enum Benchmark {
    /// Our time beside Mesa's, and naga's when built with `--features naga`
    Compare {
        /// The script that times Mesa
        #[arg(long, default_value = "../shared/tools/mesa-time")]
        mesa_time: PathBuf,
        /// Modules, or folders of them
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Our time to translate and to prepare, beside that of Mesa with a driver's passes
    Pipeline {
        /// The script that times Mesa
        #[arg(long, default_value = "../shared/tools/mesa-time")]
        mesa_time: PathBuf,
        /// Modules, or folders of them
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// Our time to validate and translate, beside that of SPIRV-Tools' validator alone
    Validator {
        /// The script that times the validator
        #[arg(long, default_value = "benches/validator/time")]
        timer: PathBuf,
        /// Modules, or folders of them
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// How the time grows from each SHAPE-small.spv in a folder to its SHAPE-large.spv
    Growth { folder: PathBuf },
    /// How much faster two threads translate these modules than one
    Threads {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
}

/// The least seconds that `work` takes.
fn best_time(runs: usize, mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    (0..runs).map(once).min().unwrap_or(Duration::ZERO).as_secs_f64()
}

/// The row that a script prints for each of these modules, in which tabs separate the columns.
fn run_timer(script: &Path, flags: &[&str], samples: &[Sample]) -> Result<Vec<String>> {
    let output = Command::new(script)
        .args(flags)
        .arg(RUNS.to_string())
        .args(samples.iter().map(|sample| &sample.path))
        .output();
    let output = output.with_context(|| format!("cannot run {}", script.display()))?;
    ensure!(
        output.status.success(),
        "{} failed: {}",
        script.display(),
        String::from_utf8_lossy(&output.stderr)
    );
    let rows: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect();
    ensure!(rows.len() == samples.len(), "{} did not give a row for each module", script.display());
    Ok(rows)
}

fn seconds(nanoseconds: &str) -> Option<f64> {
    nanoseconds.parse::<f64>().ok().map(|time| time / 1e9)
}

/// Mesa's seconds without and with its passes, for each module that it accepts.
fn time_mesa(script: &Path, flags: &[&str], samples: &[Sample]) -> Result<Vec<Option<[f64; 2]>>> {
    let row = |line: String| match *line.split('\t').collect::<Vec<_>>() {
        [_path, "ok", plain, optimized] => Some([seconds(plain)?, seconds(optimized)?]),
        _ => None,
    };
    Ok(run_timer(script, flags, samples)?.into_iter().map(row).collect())
}

#[cfg(feature = "naga")]
fn time_naga(sample: &Sample) -> Option<f64> {
    use naga::front::spv::{Frontend, Options};
    let options = Options { strict_capabilities: false, ..Options::default() };
    let parse = || black_box(Frontend::new(sample.words.iter().copied(), &options).parse()).is_ok();
    // It panics on some valid modules, which counts as refusing them.
    std::panic::catch_unwind(parse).unwrap_or(false).then(|| best_time(RUNS, || _ = parse()))
}

#[cfg(not(feature = "naga"))]
fn time_naga(_: &Sample) -> Option<f64> {
    None
}

fn compare(script: &Path, samples: &[Sample]) -> Result<()> {
    let mut rivals: [Rival; 3] =
        ["Mesa", "Mesa with passes, against -O", "naga"].map(|name| (name, Vec::new()));
    std::panic::set_hook(Box::new(|_| {}));
    for batch in samples.chunks(BATCH) {
        for (sample, mesa) in batch.iter().zip(time_mesa(script, &[], batch)?) {
            let first = sample.first_entry_point()?;
            let [plain, optimized] = [Work::Translate, Work::Optimize]
                .map(|work| best_time(RUNS, || _ = sample.run_with(&first, work)));
            let times = [
                mesa.map(|mesa| (plain, mesa[0])),
                // It runs no passes on a library, and gives 0 for them.
                mesa.filter(|mesa| mesa[1] > 0.0).map(|mesa| (optimized, mesa[1])),
                // It cannot pick an entry point.
                time_naga(sample)
                    .map(|naga| (best_time(RUNS, || sample.run(Work::Translate)), naga)),
            ];
            rivals.iter_mut().zip(times).for_each(|((_, pairs), pair)| pairs.extend(pair));
        }
    }
    print_ratios(&rivals);
    Ok(())
}

fn pipeline(script: &Path, samples: &[Sample]) -> Result<()> {
    let mut rivals: [Rival; 2] =
        ["Mesa's translation", "Mesa's pipeline"].map(|name| (name, Vec::new()));
    for batch in samples.chunks(BATCH) {
        for (sample, mesa) in batch.iter().zip(time_mesa(script, &["--driver"], batch)?) {
            let (Some(mesa), first) = (mesa, sample.first_entry_point()?) else { continue };
            ensure!(sample.run_with(&first, Work::Prepare), "{} is refused", sample.path.display());
            let ours = [Work::Translate, Work::Prepare]
                .map(|work| best_time(RUNS, || _ = sample.run_with(&first, work)));
            rivals
                .iter_mut()
                .zip(ours.into_iter().zip(mesa))
                .for_each(|(it, pair)| it.1.push(pair));
        }
    }
    print_ratios(&rivals);
    Ok(())
}

/// Both sides check each module under the strictest rules that the validator finds it to keep.
fn validator(script: &Path, samples: &[Sample]) -> Result<()> {
    let strict = Options::default().strict(true);
    let vulkan = strict.clone().target_env(TargetEnv::Vulkan1_3).scalar_block_layout(true);
    let rivals = || -> [Rival; 3] {
        ["SPIRV-Tools, for Vulkan 1.3", "SPIRV-Tools, for SPIR-V alone", "SPIRV-Tools, in all"]
            .map(|name| (name, Vec::new()))
    };
    let mut settings = [("its default options", rivals()), ("its friendly names off", rivals())];
    for sample in samples {
        let (row, path) =
            (run_timer(script, &[], std::slice::from_ref(sample))?.concat(), sample.path.display());
        let (place, options, times) = match row.split_once('\t') {
            Some(("vulkan", times)) => (0, &vulkan, times),
            Some(("universal", times)) => (1, &strict, times),
            _ => bail!("the validator refuses {path}"),
        };
        let translate = || black_box(spv2ir::translate(black_box(&sample.words), options));
        translate().with_context(|| path.to_string())?;
        let ours = best_time(RUNS, || _ = translate());
        for ((_, rivals), theirs) in settings.iter_mut().zip(times.split('\t')) {
            let pair = (ours, seconds(theirs).context("the validator's time is no number")?);
            rivals[place].1.push(pair);
            rivals[2].1.push(pair);
        }
    }
    for (setting, rivals) in &settings {
        println!("The validator with {setting}:");
        print_ratios(rivals);
    }
    Ok(())
}

fn print_ratios(rivals: &[Rival]) {
    println!(
        "{:<30}{:>8}{:>11}{:>11}{:>9}{:>9}",
        "against", "modules", "ours, ms", "theirs, ms", "total", "geomean"
    );
    for (name, pairs) in rivals.iter().filter(|(_, pairs)| !pairs.is_empty()) {
        let (ours, theirs) =
            pairs.iter().fold((0.0, 0.0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
        let mean = (pairs.iter().map(|(ours, theirs)| (theirs / ours).ln()).sum::<f64>()
            / pairs.len() as f64)
            .exp();
        println!(
            "{name:<30}{:>8}{:>11.2}{:>11.2}{:>8.2}x{mean:>8.2}x",
            pairs.len(),
            ours * 1e3,
            theirs * 1e3,
            theirs / ours
        );
    }
}

fn threads(samples: &[Sample]) -> Result<()> {
    let round = best_time(3, || samples.iter().for_each(|sample| sample.run(Work::Translate)));
    let work: Vec<&Sample> =
        samples.iter().cycle().take(samples.len() * (1.0 / round).ceil() as usize).collect();
    let time_on = |count: usize| -> Result<f64> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build()?;
        Ok(best_time(RUNS, || {
            pool.install(|| work.par_iter().for_each(|sample| sample.run(Work::Translate)))
        }))
    };
    let (one, two) = (time_on(1)?, time_on(2)?);
    println!(
        "{} translations: {one:.3} s on one thread, {two:.3} s on two, {:.2}x",
        work.len(),
        one / two
    );
    Ok(())
}

fn main() -> Result<()> {
    match Benchmark::parse() {
        Benchmark::Compare { mesa_time, paths } => compare(&mesa_time, &read_samples(&paths)?),
        Benchmark::Pipeline { mesa_time, paths } => pipeline(&mesa_time, &read_samples(&paths)?),
        Benchmark::Validator { timer, paths } => validator(&timer, &read_samples(&paths)?),
        Benchmark::Growth { folder } => {
            print_growth(&folder, |sample, work| best_time(RUNS, || sample.run(work))).map(drop)
        }
        Benchmark::Threads { paths } => threads(&read_samples(&paths)?),
    }
}
