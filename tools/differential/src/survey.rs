//! Compares many modules, and sums up. On a device, each entry point has a process of its own.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use spv2ir_frontend::{Options, translate};
use spv2ir_ir::Stage;

use crate::compare::Verdict;
use crate::one::{Check, Method, PROVISIONAL, read_words};
use crate::vulkan::Device;

#[derive(clap::Args)]
pub struct Survey {
    /// SPIR-V binaries, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    method: Method,
    /// Take only every Nth file
    #[arg(long, default_value = "1", value_name = "N")]
    every: std::num::NonZeroUsize,
    /// The time limit on a device for the original, and again for the rewritten shader, in seconds
    #[arg(long, default_value_t = 30)]
    seconds: u64,
    /// Fail unless this percentage of the entry points agrees
    #[arg(long, default_value_t = 0.0, value_name = "PERCENT")]
    at_least: f64,
}

impl Survey {
    /// Prints each verdict that is not `same`, then the counts, and tells whether the survey passes.
    pub fn run(&self, device: usize) -> Result<bool> {
        if self.method.check.needs_device() {
            println!("device: {}", Device::open(device)?.name);
        }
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
        let files = files.par_iter().step_by(self.every.get());
        let results = files.map(|path| self.module(path, device)).collect::<Result<Vec<_>>>()?;
        Ok(self.sum_up(&results.concat()))
    }

    fn module(&self, path: &Path, device: usize) -> Result<Vec<(Option<Stage>, Verdict)>> {
        let translation = read_words(path).and_then(|it| Ok(translate(&it, &Options::default())?));
        let Ok(translation) = translation else {
            let verdict = Verdict::NotCompared("it does not translate".into());
            println!("{}: {verdict}", path.display());
            return Ok(vec![(None, verdict)]);
        };
        let (mut verdicts, check) = (Vec::new(), self.method.check);
        let entries = translation.module.entry_points.iter().enumerate();
        for (position, entry) in entries.filter(|(_, entry)| check.covers(path, entry.stage)) {
            let verdict = match check.needs_device() {
                true => self.child(path, position, device)?,
                false => self.method.interpret(path, position)?,
            };
            if verdict != Verdict::Same {
                println!("{} --entry {position}: {verdict}", path.display());
            }
            verdicts.push((Some(entry.stage), verdict));
        }
        Ok(verdicts)
    }

    fn child(&self, path: &Path, entry: usize, device: usize) -> Result<Verdict> {
        let mut child = Command::new(std::env::current_exe()?)
            .args([format!("--device={device}"), "one".into(), format!("--entry={entry}")])
            .arg(format!("--trials={}", self.method.trials))
            .args((self.method.check == Check::Interpreter).then_some("--check=interpreter"))
            .args(self.method.optimize.then_some("-O"))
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
            let kind = match verdict {
                Verdict::Differs(_) => "differs".into(),
                // What follows a reason is about one shader.
                _ => verdict.to_string().split(": ").take(2).collect::<Vec<_>>().join(": "),
            };
            *by_verdict.entry(kind).or_insert(0) += 1;
        }
        by_stage.iter().for_each(|(stage, (compared, all))| {
            println!("{compared:6} of {all} {stage} compared")
        });
        by_verdict.iter().for_each(|(kind, count)| println!("{count:6} {kind}"));
        let compared = verdicts.iter().filter(|row| is_compared(&row.1)).count();
        let differing = by_verdict.get("differs").copied().unwrap_or(0);
        let (agreeing, all) = (compared - differing, verdicts.len());
        let share = 100.0 * agreeing as f64 / all.max(1) as f64;
        println!(
            "{compared} of {all} entry points compared, {differing} differ, {share:.1}% agree"
        );
        // Vulkan leaves a device choices that the interpreter need not share.
        let may_differ = self.method.check == Check::Interpreter;
        (differing == 0 || may_differ) && share >= self.at_least && agreeing > 0
    }
}
