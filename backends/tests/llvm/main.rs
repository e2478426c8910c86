//! Tests of the LLVM backend, and of the lowerings that it is built on.
//!
//! Those that need clang, llc or ptxas are ignored here, and run by `.ci/checks/llvm-ops`.
#![allow(clippy::unwrap_used, clippy::panic)]

mod arithmetic;
mod groups;
mod images;
mod launch;
mod memory;
mod reconvergence;
mod refusals;
mod small_floats;
mod tools;

use spv2ir_backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir_backends::interp;
use spv2ir_backends::llvm::{self, Options, Target};
use spv2ir_ir::Module;

#[track_caller]
fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn emit(module: &Module, target: Target) -> String {
    llvm::emit(module, &Options::new(target)).unwrap().text
}

/// A kernel's dispatch, with a buffer of 64-bit words for each argument.
fn dispatch(local: [u32; 3], buffers: &[&[u64]]) -> Dispatch {
    let mut dispatch = Dispatch::default();
    dispatch.local = Some(local);
    for (words, argument) in buffers.iter().zip(0..) {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        dispatch.buffers.push(Buffer::new(Place::Argument(argument), bytes));
    }
    dispatch
}

/// The words of the first buffer.
fn output(dispatch: &Dispatch) -> Vec<u64> {
    dispatch.buffers[0].bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

fn interpret(module: &Module, dispatch: &Dispatch) -> Vec<u64> {
    module.verify().unwrap();
    let mut dispatch = dispatch.clone();
    interp::run(module, &mut dispatch, &interp::Options::default(), &mut std::io::sink()).unwrap();
    output(&dispatch)
}
