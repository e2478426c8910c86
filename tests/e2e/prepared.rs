//! Generated programs keep their results under `prepare`, and under any order of its optimizations.
//!
//! The two tests run side by side, and each takes `PROGRAMS` programs from `FIRST_SEED` on.

use spv2ir::ir::Module;
use spv2ir::passes::{Pass, Profile, Runner, prepare};
use spv2ir_generator::{Program, structured, unstructured};

use crate::generated::{assert_result, translations};

/// The optimizations, and the lowerings that change what they find.
const PASSES: &str = "optimize simplify algebra cse control-flow dead-code unroll-loops \
    regroup-floats move-code move-code fuse-fma lower-alu lower-scalars lower-addresses \
    lower-addresses read-in-place select-elements optimize-memory optimize-memory forward-memory \
    dead-stores join-accesses shrink-loads fold-offsets";

fn assert_prepared(program: &Program, mut module: Module, name: &str) {
    let context = format!("{} under {name}", program.name());
    prepare(&mut module, &Profile::named(name).unwrap())
        .unwrap_or_else(|error| panic!("{context}: {error}"));
    assert_result(program, &module, 32, &context);
}

fn assert_reordered(program: &Program, mut module: Module) {
    // The order follows from the program, so that a failure can be run again by itself.
    let mut random = fastrand::Rng::with_seed(program.expected_output()[0].into());
    let all: Vec<&str> = PASSES.split(' ').collect();
    let mut names = vec!["inline", "split-variables", "promote-variables"];
    names.extend((0..random.usize(2..=12)).filter_map(|_| random.choice(&all).copied()));
    let context = format!("{} with --passes {}", program.name(), names.join(","));
    for name in names {
        let done = Runner::new().run(&mut module, Pass::named(name).unwrap());
        done.unwrap_or_else(|error| panic!("{context}: {error}"));
    }
    assert_result(program, &module, 32, &context);
}

fn assert_results(kind: fn(u64) -> Program) {
    for (program, module) in translations(kind, 20) {
        Profile::SHIPPED.iter().for_each(|name| assert_prepared(&program, module.clone(), name));
        assert_reordered(&program, module);
    }
}

#[test]
fn shaders_keep_their_results() {
    assert_results(structured);
}

#[test]
fn kernels_keep_their_results() {
    assert_results(unstructured);
}
