//! Passes keep the results of generated programs, alone and in any order.
//!
//! `PROGRAMS=5000 cargo test --test e2e passes` tries more programs than the usual few.

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::interp;
use spv2ir::ir::{InstRef, Module, Op};
use spv2ir::passes::{Pass, Runner, lower_exits, optimize};
use spv2ir_generator::{Program, structured, unstructured};

/// A shader and a kernel for each seed, with their translations.
fn programs(seeds: u64) -> impl Iterator<Item = (Program, Module)> {
    let seeds = std::env::var("PROGRAMS").map_or(seeds, |count| count.parse().unwrap());
    (0..seeds).flat_map(|seed| [structured(seed), unstructured(seed)]).map(|program| {
        match spv2ir::translate(program.words(), &spv2ir::Options::default()) {
            Ok(translation) => (program, translation.module),
            Err(error) => panic!("{}: {error}", program.name()),
        }
    })
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The program's output buffer, as this module leaves it.
fn output(program: &Program, module: &Module) -> Result<Vec<u8>, interp::Error> {
    let place = |binding: u32| match program.is_kernel() {
        true => Place::Argument(binding),
        false => Place::Descriptor { set: 0, binding, index: 0 },
    };
    let mut dispatch = Dispatch::default();
    dispatch.local = program.is_kernel().then_some([program.invocations(), 1, 1]);
    dispatch.buffers.push(Buffer::new(place(0), bytes(program.input())));
    dispatch.buffers.push(Buffer::new(place(1), bytes(program.initial_output())));
    let options = interp::Options::default().check_divergence(true);
    interp::run(module, &mut dispatch, &options, &mut std::io::sink())?;
    Ok(dispatch.buffers.swap_remove(1).bytes)
}

#[track_caller]
fn assert_keeps_result(program: &Program, mut module: Module, passes: &[Pass]) {
    let names: Vec<_> = passes.iter().map(Pass::name).collect();
    let context = format!("{} with --passes {}", program.name(), names.join(","));
    for &pass in passes {
        Runner::new().run(&mut module, pass).unwrap_or_else(|error| panic!("{context}: {error}"));
    }
    let output = output(program, &module).unwrap_or_else(|error| panic!("{context}: {error}"));
    assert!(output == bytes(program.expected_output()), "{context}: the result is wrong");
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
