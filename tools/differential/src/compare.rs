//! Compares one entry point of two binaries.

use std::fmt;

use anyhow::Result;
use spv2ir_ir::{EntryPoint, Module};

use crate::blocks::TRIALS;
use crate::judge::{Difference, Memory, differences, evidence};
use crate::plan::Plan;
use crate::variant::variant;
use crate::vulkan::{Bench, Device};

/// How many times the original is run on nudged inputs before a difference stands.
const NUDGES: u64 = 24;
/// How many variants of the original those runs take turns with. Each has to be compiled.
const VARIANTS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// The same, but for outputs in which the original is undefined, or as sensitive to rounding.
    SameButNoise,
    /// With the first difference.
    Differs(String),
    /// With the reason.
    NotCompared(String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same => f.write_str("same"),
            Self::SameButNoise => f.write_str("same but for noise"),
            Self::Differs(how) => write!(f, "differs: {how}"),
            Self::NotCompared(why) => write!(f, "not compared: {why}"),
        }
    }
}

impl Verdict {
    /// The inverse of its `Display`.
    pub fn parse(line: &str) -> Option<Self> {
        match line.split_once(": ") {
            Some(("differs", how)) => Some(Self::Differs(how.into())),
            Some(("not compared", why)) => Some(Self::NotCompared(why.into())),
            _ => [Self::Same, Self::SameButNoise]
                .into_iter()
                .find(|verdict| verdict.to_string() == line),
        }
    }
}

/// The shader under test.
pub struct Pair<'a> {
    /// The translation of `original`, which gives the interface.
    pub module: &'a Module,
    pub entry: &'a EntryPoint,
    pub original: &'a [u32],
    pub rewritten: &'a [u32],
}

/// `if_cut_off` is told, before each step that may crash or hang, the verdict that would then hold.
pub fn compare(device: &Device, pair: &Pair<'_>, if_cut_off: impl Fn(Verdict)) -> Verdict {
    run(device, pair, if_cut_off).unwrap_or_else(|reason| Verdict::NotCompared(reason.to_string()))
}

fn run(device: &Device, pair: &Pair<'_>, if_cut_off: impl Fn(Verdict)) -> Result<Verdict> {
    let plan = Plan::new(pair.module, pair.entry, pair.original)?;
    anyhow::ensure!(plan.blocks.iter().any(|block| block.is_output), "it has no output");
    if_cut_off(Verdict::NotCompared("the original".into()));
    let mut bench = Bench::new(device, &plan)?;
    let original =
        bench.pipeline(pair.original).map_err(|e| e.context("the driver refuses the original"))?;
    let mut runs = Vec::new();
    for trial in TRIALS {
        let inputs = bench.inputs(trial);
        runs.push((trial, bench.run(original, &inputs)?, inputs));
    }

    if_cut_off(Verdict::Differs("the rewritten shader".into()));
    let rewritten = bench.pipeline(pair.rewritten).and_then(|pipeline| {
        runs.iter().map(|(_, _, inputs)| bench.run(pipeline, inputs)).collect::<Result<Vec<_>>>()
    });
    let results = match rewritten {
        Ok(results) => results,
        Err(error) => {
            return Ok(Verdict::Differs(format!("the rewritten shader does not run: {error}")));
        }
    };

    let mut variants = Vec::new();
    let (mut agreeing, mut noisy) = (0, 0);
    for (number, ((trial, expected, inputs), result)) in runs.iter().zip(&results).enumerate() {
        let open = differences(&plan.blocks, expected, result);
        noisy += open.len();
        let run_nudged = |nudge: u64| {
            if variants.len() < VARIANTS.min(nudge as usize) {
                variants.push(bench.pipeline(&variant(pair.original, nudge))?);
            }
            bench.run(variants[(nudge as usize - 1) % VARIANTS], &bench.inputs(trial.nudged(nudge)))
        };
        if let Some(verdict) = unexplained(number, open, run_nudged, &if_cut_off) {
            return Ok(verdict);
        }
        agreeing += evidence(&plan.blocks, inputs, expected, result);
    }
    Ok(match (agreeing, noisy) {
        (0, 0) => Verdict::NotCompared("every output is zero, NaN or untouched".into()),
        (_, 0) => Verdict::Same,
        _ if noisy > agreeing => Verdict::NotCompared("most outputs are noise".into()),
        _ => Verdict::SameButNoise,
    })
}

/// The verdict on a trial's differences, unless nudged runs of the original show all to be noise.
/// They stand until then, so a run that fails, crashes or hangs hides none.
fn unexplained(
    trial: usize,
    mut open: Vec<Difference<'_>>,
    mut run_nudged: impl FnMut(u64) -> Result<Memory>,
    if_cut_off: impl Fn(Verdict),
) -> Option<Verdict> {
    let differs = |open: &[Difference<'_>], then: &str| {
        let (first, count) = (open.first()?, open.len());
        Some(Verdict::Differs(format!("in trial {trial}, {first} ({count} such){then}")))
    };
    for nudge in 1..=NUDGES {
        if_cut_off(differs(&open, ", and the nudged original")?);
        match run_nudged(nudge) {
            Ok(nudged) => open.retain(|difference| !difference.is_noise(&nudged)),
            Err(error) => {
                return differs(&open, &format!(", and the nudged original does not run: {error}"));
            }
        }
    }
    differs(&open, "")
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::blocks::{Block, Cell};

    fn word(number: u32) -> Memory {
        vec![number.to_le_bytes().into()]
    }

    /// The verdict where the rewritten shader gives 2 for 1, and the last for being cut off.
    fn verdicts(run_nudged: impl FnMut(u64) -> Result<Memory>) -> [Option<String>; 2] {
        let blocks = [Block::packed("out".into(), vec![Cell::Int(4)], true)];
        let (open, last) = (differences(&blocks, &word(1), &word(2)), RefCell::new(None));
        let verdict = unexplained(0, open, run_nudged, |verdict| drop(last.replace(Some(verdict))));
        [verdict, last.take()].map(|verdict| verdict.map(|it| it.to_string()))
    }

    #[test]
    fn a_difference_stands_when_a_nudged_run_fails_or_is_cut_off() {
        let start =
            "differs: in trial 0, byte 0 of out holds 2, not 1 (1 such), and the nudged original";
        assert_eq!(
            verdicts(|_| anyhow::bail!("device lost")),
            [Some(format!("{start} does not run: device lost")), Some(start.into())]
        );
    }

    #[test]
    fn a_difference_stands_unless_a_nudged_run_moves_as_far() {
        let standing = "differs: in trial 0, byte 0 of out holds 2, not 1 (1 such)";
        assert_eq!(verdicts(|_| Ok(word(1)))[0].as_deref(), Some(standing));
        assert_eq!(verdicts(|nudge| Ok(word(if nudge == NUDGES { 2 } else { 1 })))[0], None);
    }
}
