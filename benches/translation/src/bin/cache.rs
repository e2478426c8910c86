//! Compares loading prepared code from the binary form with translating and preparing it again.
//!
//! With `--once` it runs each round a single time, for callgrind to count:
//! `valgrind --tool=callgrind --toggle-collect='*load_round*' cache --once FOLDER`.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use spv2ir::ir::Module;
use spv2ir::passes::{Profile, prepare};
use spv2ir::{CacheKey, Options};

#[derive(Parser)]
struct Args {
    /// SPIR-V files, and folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Run each round once, and not seven times
    #[arg(long)]
    once: bool,
    /// Fail unless loading is at least this many times as fast as compiling
    #[arg(long, default_value_t = 0.0)]
    ratio: f64,
}

fn compile(words: &[u32], profile: &Profile) -> Result<Module> {
    let mut module = spv2ir::translate(words, &Options::default())?.module;
    prepare(&mut module, profile)?;
    Ok(module)
}

#[inline(never)]
fn load_round(entries: &[Vec<u8>]) {
    entries.iter().for_each(|bytes| drop(black_box(Module::from_binary(black_box(bytes)))));
}

fn main() -> Result<()> {
    let (args, profile) = (Args::parse(), Profile::default());
    let samples = spv2ir_bench::read_samples(&args.paths)?;
    let inputs = || samples.iter().map(|sample| black_box(&sample.words));
    let modules = inputs().map(|words| compile(words, &profile)).collect::<Result<Vec<_>>>()?;
    let entries: Vec<_> = modules.iter().map(Module::to_binary).collect();
    for ((module, bytes), sample) in modules.iter().zip(&entries).zip(&samples) {
        let is_same = Module::from_binary(bytes)?.to_string() == module.to_string();
        ensure!(is_same, "{} loads as another module", sample.path.display());
    }
    let insts: usize = modules.iter().map(Module::inst_count).sum();
    let (spirv, binary): (usize, usize) =
        (inputs().map(|words| 4 * words.len()).sum(), entries.iter().map(Vec::len).sum());
    println!("{} modules, {insts} instructions", modules.len());
    println!("{spirv} bytes of SPIR-V, {binary} bytes of binary IR");

    let time = |name: &str, round: &dyn Fn()| {
        let once = |_| {
            let start = Instant::now();
            round();
            start.elapsed().as_secs_f64()
        };
        let best = (0..if args.once { 1 } else { 7 }).map(once).fold(f64::INFINITY, f64::min);
        println!("{name:<22}{:>9.2} ms", best * 1e3);
        best
    };
    let compiling = time("translate and prepare", &|| {
        inputs().for_each(|words| drop(black_box(compile(words, &profile))));
    });
    let key = |words: &Vec<u32>| CacheKey::module(words, &Options::default(), &profile);
    time("make the key", &|| inputs().for_each(|words| _ = black_box(key(words))));
    time("store", &|| modules.iter().for_each(|module| drop(black_box(module.to_binary()))));
    let ratio = compiling / time("load", &|| load_round(&entries));
    println!("loading is {ratio:.1} times as fast");
    ensure!(ratio >= args.ratio, "that is less than {}", args.ratio);
    Ok(())
}
