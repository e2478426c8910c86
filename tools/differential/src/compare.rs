//! Compares the runs of an original with those of another program.

use std::fmt;

use anyhow::{Error, Result, ensure};

use crate::blocks::{Block, TRIALS, Trial};
use crate::judge::{Difference, Memory, Outcome, differences, evidence};
use crate::variant::variant;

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
    /// The verdict of a comparison, or the reason why there was none.
    pub fn or_not_compared(result: Result<Self>) -> Self {
        result.unwrap_or_else(|reason| Self::NotCompared(format!("{reason:#}").replace('\n', "")))
    }

    pub fn does_not_run(error: &Error) -> Self {
        Self::Differs(format!("the rewritten shader does not run: {error:#}").replace('\n', ""))
    }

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

/// What runs the shaders of a plan.
pub trait Engine {
    type Program;

    /// Takes a binary for each stage under test.
    fn load(&self, binaries: &[Vec<u32>]) -> Result<Self::Program>;
    fn inputs(&self, trial: Trial) -> Memory;
    fn run(&self, program: &Self::Program, inputs: &Memory) -> Result<Outcome>;

    /// Has a program make other choices among those that are left to a driver. A device makes its own.
    fn vary(&self, _program: &mut Self::Program, _seed: u64) -> Result<()> {
        Ok(())
    }

    /// The same for the choices of one run.
    fn run_varied(&self, program: &Self::Program, inputs: &Memory, _seed: u64) -> Result<Outcome> {
        self.run(program, inputs)
    }
}

/// The original's runs, which any number of rewritten programs are then held against.
pub struct Reference<'a, E: Engine> {
    engine: &'a E,
    blocks: &'a [Block],
    original: &'a [Vec<u32>],
    runs: Vec<Run>,
    variants: Vec<E::Program>,
    /// Why the original did not finish the trials that have no run.
    pub faults: Vec<Error>,
}

struct Run {
    trial: usize,
    inputs: Memory,
    expected: Outcome,
    nudged: Vec<Outcome>,
}

impl<'a, E: Engine> Reference<'a, E> {
    /// Runs the original in the first `trials` trials.
    pub fn new(
        engine: &'a E,
        blocks: &'a [Block],
        original: &'a [Vec<u32>],
        trials: usize,
    ) -> Result<Self> {
        let program = engine.load(original).map_err(|e| e.context("the original is refused"))?;
        let (mut runs, mut faults) = (Vec::new(), Vec::new());
        for (trial, &seeds) in TRIALS.iter().enumerate().take(trials) {
            let inputs = engine.inputs(seeds);
            match engine.run(&program, &inputs) {
                Ok(expected) => runs.push(Run { trial, inputs, expected, nudged: Vec::new() }),
                Err(fault) => faults.push(fault),
            }
        }
        Ok(Self { engine, blocks, original, runs, variants: Vec::new(), faults })
    }

    /// Fails unless the original finished a trial.
    pub fn check(&self) -> Result<()> {
        let fault = self.faults.first().map_or(String::new(), Error::to_string);
        ensure!(!self.runs.is_empty(), "the original does not run: {fault}");
        Ok(())
    }

    /// `if_cut_off` is told, before each step that may crash or hang, the verdict that would then hold.
    pub fn judge(
        &mut self,
        rewritten: impl Fn(&Memory) -> Result<Outcome>,
        if_cut_off: impl Fn(Verdict),
    ) -> Verdict {
        let results = self.runs.iter().map(|run| rewritten(&run.inputs));
        let results = match results.collect::<Result<Vec<_>>>() {
            Ok(results) => results,
            Err(error) => return Verdict::does_not_run(&error),
        };
        let Self { engine, blocks, original, runs, variants, .. } = self;
        let mut noisy = 0;
        for (Run { trial, expected, nudged, .. }, result) in runs.iter_mut().zip(&results) {
            let open = differences(blocks, expected, result);
            noisy += open.len();
            let run_nudged = |nudge: u64| {
                let position = nudge as usize - 1;
                if variants.len() == position && position < VARIANTS {
                    let binaries = original.iter().map(|words| variant(words, nudge));
                    let mut program = engine.load(&binaries.collect::<Vec<_>>())?;
                    engine.vary(&mut program, nudge)?;
                    variants.push(program);
                }
                if nudged.len() == position {
                    let inputs = engine.inputs(TRIALS[*trial].nudged(nudge));
                    nudged.push(engine.run_varied(
                        &variants[position % VARIANTS],
                        &inputs,
                        nudge,
                    )?);
                }
                Ok(nudged[position].clone())
            };
            if let Some(verdict) = unexplained(*trial, open, run_nudged, &if_cut_off) {
                return verdict;
            }
        }
        let agreeing = (runs.iter().zip(&results))
            .flat_map(|(run, result)| evidence(blocks, &run.inputs, &run.expected, result));
        match (agreeing.take(noisy.max(1)).count(), noisy) {
            (0, 0) => Verdict::NotCompared("every output is zero, NaN or untouched".into()),
            (_, 0) => Verdict::Same,
            (agreeing, _) if noisy > agreeing => {
                Verdict::NotCompared("most outputs are noise".into())
            }
            _ => Verdict::SameButNoise,
        }
    }
}

/// The verdict on a trial's differences, unless nudged runs of the original show all to be noise.
/// They stand until then, so a run that fails, crashes or hangs hides none.
fn unexplained(
    trial: usize,
    mut open: Vec<Difference<'_>>,
    mut run_nudged: impl FnMut(u64) -> Result<Outcome>,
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
    use crate::blocks::Cell;

    fn word(number: u32) -> Outcome {
        vec![number.to_le_bytes().into()].into()
    }

    /// The verdict where the rewritten shader gives 2 for 1, and the last for being cut off.
    fn verdicts(run_nudged: impl FnMut(u64) -> Result<Outcome>) -> [Option<String>; 2] {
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
