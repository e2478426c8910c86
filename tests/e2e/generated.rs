//! Generated programs give their expected results through the frontend and the interpreter.
//!
//! `PROGRAMS=100000 cargo test --release --test e2e generated::` tries that many of each kind, from
//! `FIRST_SEED` on.

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::interp;
use spv2ir::ir::Module;
use spv2ir_generator::{Binding, Program, structured, unstructured};

pub fn translations(
    kind: fn(u64) -> Program,
    seeds: u64,
) -> impl Iterator<Item = (Program, Module)> {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    (setting("FIRST_SEED", 0)..).take(setting("PROGRAMS", seeds) as usize).map(kind).map(
        |program| match spv2ir::translate(program.words(), &spv2ir::Options::default().strict(true))
        {
            Ok(translation) => (program, translation.module),
            Err(error) => panic!("{}: {error}", program.name()),
        },
    )
}

/// A shader and a kernel for each seed, with their translations.
pub fn programs(seeds: u64) -> impl Iterator<Item = (Program, Module)> {
    translations(structured, seeds).chain(translations(unstructured, seeds))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Runs a program's module, and checks the divergence analysis on the way.
#[track_caller]
pub fn assert_result(program: &Program, module: &Module, subgroup_size: u32, context: &str) {
    let place = |binding: u32| match program.is_kernel() {
        true => Place::Argument(binding),
        false => Place::Descriptor { set: 0, binding, index: 0 },
    };
    let mut dispatch = Dispatch::default();
    dispatch.local = program.is_kernel().then_some([program.invocations(), 1, 1]);
    dispatch.subgroup_size = Some(subgroup_size);
    dispatch.buffers.push(Buffer::new(place(0), bytes(program.input())));
    dispatch.buffers.push(Buffer::new(place(1), bytes(program.initial_output())));
    dispatch.buffers[1].also.extend(program.aliases().iter().map(|&alias| match alias {
        Binding::Numbered(number) => place(number),
        Binding::Address(offset) => Place::PushAddress(offset),
    }));
    let options = interp::Options::default().check_divergence(true).check_alignment(true);
    interp::run(module, &mut dispatch, &options, &mut std::io::sink())
        .unwrap_or_else(|error| panic!("{context}: {error}"));
    let is_right = dispatch.buffers[1].bytes == bytes(program.expected_output());
    assert!(is_right, "{context}: the result is wrong");
}

fn assert_results(kind: fn(u64) -> Program) {
    let sizes = [32, 1, 2, 4, 8, 128].into_iter().cycle();
    for ((program, module), size) in translations(kind, 300).zip(sizes) {
        let context = format!("{} in subgroups of {size}", program.name());
        module.verify().unwrap_or_else(|error| panic!("{context}: {error}"));
        assert_result(&program, &module, size, &context);
    }
}

#[test]
fn structured_shaders_give_their_results() {
    assert_results(structured);
}

#[test]
fn unstructured_and_irreducible_kernels_give_their_results() {
    assert_results(unstructured);
}
