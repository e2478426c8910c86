//! Compares many modules, each entry point in a process of its own, and sums up.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use spv2ir_frontend::{Options, Translation, translate, words_from_bytes};
use spv2ir_ir::Stage;

use crate::compare::{Pair, Verdict, compare};
use crate::vulkan::Device;

/// Starts a child's line that gives the verdict in case it ends without another.
const PROVISIONAL: &str = "if cut off, ";

#[derive(clap::Args)]
pub struct Survey {
    /// SPIR-V binaries, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Optimize before writing SPIR-V
    #[arg(short = 'O')]
    optimize: bool,
    /// The time limit for the original, and again for the rewritten shader, in seconds
    #[arg(long, default_value_t = 30)]
    seconds: u64,
    /// Fail unless this percentage of the entry points is compared
    #[arg(long, default_value_t = 0.0, value_name = "PERCENT")]
    at_least: f64,
}

#[derive(clap::Args)]
pub struct One {
    /// A SPIR-V binary
    path: PathBuf,
    /// The position of the entry point in the module
    #[arg(long, default_value_t = 0)]
    entry: usize,
    /// Optimize before writing SPIR-V
    #[arg(short = 'O')]
    optimize: bool,
    /// Compare with this binary in place of the rewritten module
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
}

fn read_words(path: &Path) -> Result<Vec<u32>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(words_from_bytes(&bytes)?)
}

fn load(path: &Path) -> Result<(Vec<u32>, Translation)> {
    let words = read_words(path)?;
    let translation = translate(&words, &Options::default())?;
    Ok((words, translation))
}

impl One {
    /// Prints the verdict, and tells whether it is free of differences.
    pub fn run(&self, device: &Device) -> Result<bool> {
        let (original, Translation { module, .. }) = load(&self.path)?;
        let entry = module.entry_points.get(self.entry).context("there is no such entry point")?;
        let rewritten = match &self.against {
            Some(path) => read_words(path)?,
            None => {
                let mut copy = module.clone();
                if self.optimize {
                    spv2ir_passes::optimize(&mut copy)?;
                }
                spv2ir_backends::spirv::emit(&copy)?
            }
        };
        let pair = Pair { module: &module, entry, original: &original, rewritten: &rewritten };
        let verdict = compare(device, &pair, |verdict| println!("{PROVISIONAL}{verdict}"));
        println!("{verdict}");
        Ok(!matches!(verdict, Verdict::Differs(_)))
    }
}

impl Survey {
    /// Prints each verdict that is not `same`, then the counts, and tells whether the survey passes.
    pub fn run(&self, device: usize) -> Result<bool> {
        println!("device: {}", Device::open(device)?.name);
        let mut files = Vec::new();
        for path in &self.paths {
            for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
                files.extend(
                    Some(entry?.into_path())
                        .filter(|path| path.extension() == Some("spv".as_ref())),
                );
            }
        }
        ensure!(!files.is_empty(), "there is no .spv file to compare");
        let results =
            files.par_iter().map(|path| self.module(path, device)).collect::<Result<Vec<_>>>()?;
        Ok(self.sum_up(&results.concat()))
    }

    fn module(&self, path: &Path, device: usize) -> Result<Vec<(Option<Stage>, Verdict)>> {
        let mut verdicts = Vec::new();
        match load(path) {
            Ok((_, Translation { module, .. })) => {
                for (position, entry) in module.entry_points.iter().enumerate() {
                    verdicts.push((Some(entry.stage), self.child(path, position, device)?));
                }
            }
            Err(_) => verdicts.push((None, Verdict::NotCompared("it does not translate".into()))),
        }
        for (position, (_, verdict)) in
            verdicts.iter().enumerate().filter(|(_, row)| row.1 != Verdict::Same)
        {
            println!("{} --entry {position}: {verdict}", path.display());
        }
        Ok(verdicts)
    }

    fn child(&self, path: &Path, entry: usize, device: usize) -> Result<Verdict> {
        let mut child = Command::new(std::env::current_exe()?)
            .args([format!("--device={device}"), "one".into(), format!("--entry={entry}")])
            .args(self.optimize.then_some("-O"))
            .arg("--")
            .arg(path)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().context("the child has no output")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });

        // Each verdict restarts the clock, so that a slow original takes no time from the other.
        let limit = Duration::from_secs(self.seconds);
        let (mut last, mut deadline) = (String::new(), Instant::now() + limit);
        let ending = loop {
            match lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) if line.starts_with(PROVISIONAL) || Verdict::parse(&line).is_some() => {
                    (last, deadline) = (line, Instant::now() + limit);
                }
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => break "crashed",
                Err(RecvTimeoutError::Timeout) => {
                    child.kill()?;
                    break "ran out of time";
                }
            }
        };
        child.wait()?;
        let line = last
            .strip_prefix(PROVISIONAL)
            .map_or(last.clone(), |start| format!("{start} {ending}"));
        Ok(Verdict::parse(&line).unwrap_or(Verdict::Differs("it could not be rewritten".into())))
    }

    fn sum_up(&self, verdicts: &[(Option<Stage>, Verdict)]) -> bool {
        let is_compared = |verdict: &Verdict| !matches!(verdict, Verdict::NotCompared(_));
        let (mut by_stage, mut by_verdict) = (BTreeMap::new(), BTreeMap::new());
        for (stage, verdict) in verdicts {
            let (compared, all) =
                by_stage.entry(stage.map_or("unknown", Stage::name)).or_insert((0, 0));
            (*compared, *all) = (*compared + usize::from(is_compared(verdict)), *all + 1);
            let kind = if let Verdict::Differs(_) = verdict {
                "differs".into()
            } else {
                verdict.to_string()
            };
            *by_verdict.entry(kind).or_insert(0) += 1;
        }
        by_stage.iter().for_each(|(stage, (compared, all))| {
            println!("{compared:6} of {all} {stage} compared")
        });
        by_verdict.iter().for_each(|(kind, count)| println!("{count:6} {kind}"));
        let compared = verdicts.iter().filter(|row| is_compared(&row.1)).count();
        let (share, differing) =
            (100.0 * compared as f64 / verdicts.len().max(1) as f64, by_verdict.get("differs"));
        println!(
            "{compared} of {} entry points compared ({share:.1}%), {} differ",
            verdicts.len(),
            differing.unwrap_or(&0)
        );
        differing.is_none() && share >= self.at_least && compared > 0
    }
}
