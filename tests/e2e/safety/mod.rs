//! With bounds checks on, no shader that is accepted leaves its objects or breaks an alignment.
//!
//! `MUTANTS=100000 cargo test --release --test e2e safety::` tries that many of each kind. With
//! `SHADERS=folder`, the binaries in that folder are mutated too.

use spv2ir::ir::Module;
use spv2ir::passes::lower::Addresses;
use spv2ir_safety::{Verdict, judge, judge_prepared, mutate};

fn own_shaders() -> Vec<Vec<u32>> {
    let assemble = |text| spv2ir::assemble(text).unwrap().words().to_vec();
    [include_str!("memory.spvasm"), include_str!("untyped.spvasm")].map(assemble).into()
}

/// How many mutants of these shaders ran safely, and what the others did.
fn survey(
    shaders: &[Vec<u32>],
    mutants: u64,
    judge: impl Fn(Module, u64) -> Verdict,
) -> (u64, Vec<String>) {
    let (mut safe, mut faults) = (0, Vec::new());
    for (words, seed) in shaders.iter().cycle().zip(0..mutants) {
        let mutant = mutate(words, seed).unwrap_or_default();
        let Ok(translation) = spv2ir::translate(&mutant, &spv2ir::Options::default()) else {
            continue;
        };
        let verdict = match translation.module.verify() {
            Ok(()) => judge(translation.module, seed),
            Err(error) => Verdict::Unsafe(format!("it does not verify: {error}")),
        };
        match verdict {
            Verdict::NotRun => {}
            Verdict::Safe => safe += 1,
            Verdict::Unsafe(fault) => faults.push(format!("seed {seed}: {fault}")),
        }
    }
    (safe, faults)
}

#[track_caller]
fn assert_safe(shaders: &[Vec<u32>], mutants: u64, judge: impl Fn(Module, u64) -> Verdict) {
    let mutants = std::env::var("MUTANTS").map_or(mutants, |text| text.parse().unwrap());
    let (safe, faults) = survey(shaders, mutants, judge);
    println!("{safe} of {mutants} mutants ran safely, and {} did not", faults.len());
    let causes: Vec<_> = faults.iter().flat_map(|fault| fault.lines().take(2)).take(20).collect();
    assert!(faults.is_empty(), "{}\n\n{}", causes.join("\n"), faults[0]);
    assert!(safe > mutants / 5, "only {safe} of {mutants} mutants ran");
}

#[test]
fn mutants_of_small_shaders_stay_inside_their_objects() {
    assert_safe(&own_shaders(), 1000, judge_robust);
}

#[test]
fn prepared_mutants_stay_inside_their_objects() {
    assert_safe(&own_shaders(), 500, judge_prepared);
}

fn judge_robust(module: Module, seed: u64) -> Verdict {
    judge(module, &Addresses::robust(), seed)
}

#[test]
fn mutants_of_generated_shaders_stay_inside_their_objects() {
    let generate = |seed| spv2ir_generator::structured(seed).words().to_vec();
    let mut shaders: Vec<_> = (0..100).map(generate).collect();
    let given = std::env::var_os("SHADERS").into_iter().flat_map(walkdir::WalkDir::new);
    for path in given.map(|entry| entry.unwrap().into_path()) {
        if path.extension().is_some_and(|it| it == "spv") {
            shaders.push(spv2ir::words_from_bytes(&std::fs::read(path).unwrap()).unwrap().to_vec());
        }
    }
    assert_safe(&shaders, 200, judge_robust);
    assert_safe(&shaders, 60, judge_prepared);
}

#[test]
fn mutants_leave_their_objects_in_each_space_that_is_not_checked() {
    use spv2ir::ir::Space;
    for open in [Space::Function, Space::Private, Space::Workgroup, Space::Storage] {
        let others = Space::ALL.iter().copied().filter(|&space| space != open);
        let lowering = Addresses::default().check_bounds(others);
        let (_, faults) =
            survey(&own_shaders(), 100, |module, seed| judge(module, &lowering, seed));
        assert!(!faults.is_empty(), "nothing was found in {open} memory");
    }
}
