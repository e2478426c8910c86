//! The SPIR-V backend. The strict frontend stands in for a validator, and the interpreter for a driver.

mod arithmetic;
mod coherence;
mod declarations;
mod drop_in;
mod jumps;
mod matrices;
mod memory;
mod packed_data;
mod precision;
mod refusals;
mod round_trip;

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::{interp, spirv};
use spv2ir::ir::Module;
use spv2ir::{Options, disassemble, translate};

fn parse(text: &str) -> Module {
    let text = format!("spv2ir 1\nmodule shader memory_model=glsl\n{text}");
    let module: Module = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    module.verify().unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

/// A compute shader of eight invocations. `%own` points to the invocation's word, which is `%word`.
fn compute(declarations: &str, body: &str) -> Module {
    parse(&format!(
        r#"struct $Words block {{
          all: [u32 stride=4] offset=0
        }}
        {declarations}
        var @words: storage $Words set=0 binding=0
        var @index: input u32 builtin=local_invocation_index
        entry compute "main" @main (@index) workgroup_size=8x1x1
        fn @main() {{
          %all: ptr<storage [u32 stride=4]> = member @words index=0
          %index: i32 = load @index
          %own: ptr<storage u32> = index %all, %index
          %word: i32 = load %own
          {body}
          return
        }}"#
    ))
}

fn assembly(module: &Module) -> String {
    disassemble(&spirv::emit(module).unwrap())
}

/// The module that the backend's output translates to.
fn written_back(module: &Module) -> Module {
    let words = spirv::emit(module).unwrap();
    match translate(&words, &Options::default().strict(true)) {
        Ok(translation) => translation.module,
        Err(error) => panic!("{error}\n{}", disassemble(&words)),
    }
}

/// The buffers of set 0 after one workgroup has run.
fn run(module: &Module, buffers: &[&[u32]]) -> Vec<Vec<u32>> {
    let mut dispatch = Dispatch::default();
    for (binding, words) in (0..).zip(buffers) {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        dispatch.buffers.push(Buffer::new(Place::Descriptor { set: 0, binding, index: 0 }, bytes));
    }
    let outcome =
        interp::run(module, &mut dispatch, &interp::Options::default(), &mut std::io::sink());
    outcome.unwrap_or_else(|error| panic!("{error}\n{module}"));
    let words = |buffer: &Buffer| {
        buffer.bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    };
    dispatch.buffers.iter().map(words).collect()
}
