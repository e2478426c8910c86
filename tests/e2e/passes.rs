//! Passes keep the results of generated programs, alone and in any order.
//!
//! `PROGRAMS=5000 cargo test --test e2e passes` tries more programs than the usual few.

use spv2ir::ir::{InstRef, Module, Op};
use spv2ir::passes::{Pass, Runner, lower_exits, optimize};
use spv2ir_generator::Program;

use crate::generated::{assert_result, programs};

#[track_caller]
fn assert_keeps_result(program: &Program, mut module: Module, passes: &[Pass]) {
    let names: Vec<_> = passes.iter().map(Pass::name).collect();
    let context = format!("{} with --passes {}", program.name(), names.join(","));
    for &pass in passes {
        Runner::new().run(&mut module, pass).unwrap_or_else(|error| panic!("{context}: {error}"));
    }
    assert_result(program, &module, 32, &context);
}

#[test]
fn each_pass_alone_keeps_the_result() {
    for (program, module) in programs(8) {
        for &pass in Pass::all() {
            assert_keeps_result(&program, module.clone(), &[pass]);
        }
    }
}

#[test]
fn random_orders_of_passes_keep_the_result() {
    let mut random = fastrand::Rng::with_seed(0);
    for (program, module) in programs(60) {
        let length = random.usize(2..=16);
        let passes: Vec<Pass> =
            (0..length).filter_map(|_| random.choice(Pass::all()).copied()).collect();
        assert_keeps_result(&program, module, &passes);
    }
}

/// Whether a jump is a `break`, a `continue`, or the natural end of its region.
fn is_plain(module: &Module, jump: InstRef<'_>) -> bool {
    let parent = |inst: &InstRef<'_>| module.region(inst.parent()).construct();
    let innermost = |ops: &[Op]| {
        let mut around = std::iter::successors(parent(&jump), parent);
        around.find(|construct| ops.contains(&construct.op())).map(InstRef::id)
    };
    let is_natural = parent(&jump).map(InstRef::id) == jump.target();
    match jump.op() {
        Op::Exit => is_natural || innermost(&[Op::Loop, Op::Switch]) == jump.target(),
        Op::Continue => innermost(&[Op::Loop]) == jump.target(),
        Op::Fallthrough | Op::Return => is_natural,
        op => op != Op::Scope,
    }
}

#[test]
fn lowered_exits_are_all_plain_and_need_no_memory() {
    for (program, mut module) in programs(60) {
        optimize(&mut module).unwrap();
        let locals = |module: &Module| module.insts().filter(|it| it.op() == Op::Local).count();
        let before = locals(&module);
        lower_exits(&mut module).unwrap();
        assert!(module.insts().all(|inst| is_plain(&module, inst)), "{}", program.name());
        assert!(locals(&module) <= before, "{}", program.name());
        assert_keeps_result(&program, module, &[]);
    }
}
