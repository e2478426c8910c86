//! Counts allocations and bytes. These repeat exactly, so a limit on them can guard speed in CI.

use std::path::PathBuf;

use allocation_counter::measure;
use anyhow::{Result, ensure};
use clap::Parser;
use spv2ir_bench::{Work, print_growth, read_samples};

#[derive(Parser)]
enum Benchmark {
    /// The mean allocations of a module, and the peak memory of the largest, its input included
    Count {
        /// Fail above this many allocations a module, to translate, with -O, and to prepare
        #[arg(long, num_args = 3)]
        allocations: Vec<f64>,
        /// Fail when a translation without -O needs more than this
        #[arg(long)]
        megabytes: Option<f64>,
        /// Modules, or folders of them
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
    /// How the peak memory grows from each SHAPE-small.spv in a folder to its SHAPE-large.spv
    Growth {
        /// Fail above this ratio
        #[arg(long)]
        ratio: Option<f64>,
        folder: PathBuf,
    },
}

fn check(what: &str, found: f64, limit: Option<f64>) -> Result<()> {
    ensure!(
        limit.is_none_or(|limit| found <= limit),
        "{what} is {found:.1}, over the limit of {}",
        limit.unwrap_or(0.0)
    );
    Ok(())
}

fn main() -> Result<()> {
    match Benchmark::parse() {
        Benchmark::Count { allocations, megabytes, paths } => {
            let samples = read_samples(&paths)?;
            for (place, (work, name)) in Work::ALL.into_iter().enumerate() {
                let (mut count, mut peak) = (0, 0);
                for sample in &samples {
                    let used = measure(|| sample.run(work));
                    count += used.count_total;
                    peak = peak.max(used.bytes_max + size_of_val(sample.words.as_slice()) as u64);
                }
                let (mean, peak) = (count as f64 / samples.len() as f64, peak as f64 / 1e6);
                println!("{name}: {mean:.1} allocations a module, {peak:.1} MB at the peak");
                check("the number of allocations", mean, allocations.get(place).copied())?;
                check("the peak in MB", peak, megabytes.filter(|_| work == Work::Translate))?;
            }
            Ok(())
        }
        Benchmark::Growth { ratio, folder } => {
            let worst = print_growth(&folder, |sample, work| {
                measure(|| sample.run(work)).bytes_max as f64
            })?;
            check("the worst growth", worst, ratio)
        }
    }
}
