//! Random SPIR-V programs, each with the result that it must give.
//!
//! [`structured`] makes compute shaders with nested loops, switches that fall through, early exits,
//! dead code, phis and calls. [`unstructured`] makes OpenCL kernels whose graphs are arbitrary, and
//! often irreducible. Each invocation keeps a hash of the blocks that it runs and the values that
//! they compute, and writes it to its own part of the output. Every program terminates and has one
//! right result, whatever the subgroup size.
//!
//! Programs compute with integers, floats and vectors of both. Their float results are exact however
//! a compiler fuses or regroups them, or else are marked exact and round to the nearest even. Their
//! loads and stores may alias: through dynamic indices, through several variables at one binding,
//! through one buffer at several bindings, arguments or device addresses,
//! through pointers that are cast, selected or passed to calls, and in function, private, workgroup
//! and buffer memory. Some accesses are atomic, and invocations exchange values across barriers.
//! Formulas and conditions recur across blocks, in the shapes that optimizers look for.
//!
//! # In another crate's tests
//!
//! Add `spv2ir-generator.workspace = true` to `[dev-dependencies]`. Run the entry point `main` as
//! one workgroup over the two buffers, with the second also at each of [`Program::aliases`]. Compare
//! that one, and name the seed in the message:
//!
//! ```
//! use spv2ir_generator::{Program, structured, unstructured};
//!
//! /// `run` is the code under test, which changes the output.
//! fn check(run: impl Fn(&Program, &mut [u32])) {
//!     for program in (0..200).flat_map(|seed| [structured(seed), unstructured(seed)]) {
//!         let mut output = program.initial_output().to_vec();
//!         run(&program, &mut output);
//!         assert_eq!(output, program.expected_output(), "{}", program.name());
//!     }
//! }
//! ```
//!
//! A test that takes jobs can use [`Program::job_json`] instead. To look into a failure, or to give
//! programs to another tool, write them out. This makes `jobs/structured_17.spv` and its job:
//!
//! ```text
//! cargo run -p spv2ir-generator -- structured 17 1 jobs
//! ```
//!
//! A seed gives the same program on every platform, but not across changes to this crate. Keep a
//! program that found a fault as a reduced test, never as its seed.
//!
//! Lavapipe 26.2 gets about one shader in a hundred wrong. It mistranslates a valid selection in
//! which one arm branches conditionally, either to the merge block or to a block that the other arm
//! also reaches.
//!
//! # How a program is made
//!
//! `shape` draws a control-flow graph, `fill` gives its blocks instructions and phis, `evaluate`
//! runs it, and `encode` writes its words. None of them shares code with the translator, so the
//! expected result is an independent oracle.

mod encode;
mod evaluate;
mod fill;
mod graph;
mod model;
mod operations;
mod random;
mod shape;
mod specialize;
mod types;

#[cfg(test)]
mod tests;

use serde_json::{Value, json};

pub use model::Binding;
use model::{CELLS_PER_INVOCATION, Flavor, INPUTS_PER_INVOCATION, Module};
use random::Random;

/// A valid GLCompute shader, for SPIR-V 1.3 and Vulkan 1.1, with structured control flow. It may
/// need variable pointers, device addresses and `SPV_KHR_float_controls`.
pub fn structured(seed: u64) -> Program {
    Program::new(Flavor::Shader, seed)
}

/// A valid Physical64 OpenCL kernel with arbitrary control flow, reducible or not.
pub fn unstructured(seed: u64) -> Program {
    Program::new(Flavor::Kernel, seed)
}

/// A module whose entry point `main` runs as one workgroup, with its input and its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    flavor: Flavor,
    seed: u64,
    words: Vec<u32>,
    invocations: u32,
    input: Vec<u32>,
    initial_output: Vec<u32>,
    expected_output: Vec<u32>,
    aliases: Vec<Binding>,
}

impl Program {
    fn new(flavor: Flavor, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let module = fill::module(flavor, &mut random);
        let invocations = module.invocations;
        let mut buffer = |each: u32| -> Vec<u32> {
            (0..invocations * each).map(|_| random.integer(32) as u32).collect()
        };
        let input = buffer(INPUTS_PER_INVOCATION);
        let initial_output = buffer(CELLS_PER_INVOCATION);
        let expected_output = evaluate::run(&module, &input, &initial_output);
        let words = encode::words(&module);
        let aliases = module.rebound.iter().map(|it| it.1).collect();
        Self { flavor, seed, words, invocations, input, initial_output, expected_output, aliases }
    }

    /// Its kind and its seed, such as `structured_17`.
    pub fn name(&self) -> String {
        let kind = if self.is_kernel() { "unstructured" } else { "structured" };
        format!("{kind}_{}", self.seed)
    }

    /// The SPIR-V binary.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The binary with most of its constants and array lengths as specialization constants, and the
    /// bytes for each SpecId. It gives the expected result with those, and not with its defaults.
    pub fn with_spec_constants(&self) -> (Vec<u32>, Vec<(u32, Vec<u8>)>) {
        specialize::open(&self.words, self.is_kernel(), &mut Random::new(self.seed))
    }

    /// Whether the entry point is an OpenCL kernel, and not a compute shader.
    pub fn is_kernel(&self) -> bool {
        self.flavor == Flavor::Kernel
    }

    /// The workgroup's size along x. A shader declares it; a kernel leaves it to the caller.
    pub fn invocations(&self) -> u32 {
        self.invocations
    }

    /// The buffer at set 0, binding 0, or a kernel's argument 0. The program only reads it.
    pub fn input(&self) -> &[u32] {
        &self.input
    }

    /// The buffer at set 0, binding 1, or a kernel's argument 1, before the run.
    pub fn initial_output(&self) -> &[u32] {
        &self.initial_output
    }

    /// The other places at which that buffer must be bound.
    pub fn aliases(&self) -> &[Binding] {
        &self.aliases
    }

    /// That buffer after the run.
    pub fn expected_output(&self) -> &[u32] {
        &self.expected_output
    }

    /// A job for `spv2ir run` that checks the result, given the file that holds [`Self::words`].
    pub fn job_json(&self, module_file_name: &str) -> String {
        let mut output = self.buffer_json(1, &self.initial_output);
        output["expect"] = json!(self.expected_output);
        if !self.aliases.is_empty() {
            output["also"] = self.aliases.iter().map(|&it| self.place_json(it)).collect();
        }
        let mut job = json!({
            "about": format!("The generated program {}.", self.name()),
            "module": module_file_name,
            "entry": Module::ENTRY_NAME,
            "buffers": [self.buffer_json(0, &self.input), output],
        });
        if self.is_kernel() {
            job["local"] = json!([self.invocations, 1, 1]);
        }
        format!("{job}\n")
    }

    fn buffer_json(&self, place: u32, data: &[u32]) -> Value {
        let mut buffer = self.place_json(Binding::Numbered(place));
        (buffer["type"], buffer["data"]) = (json!("u32"), json!(data));
        buffer
    }

    fn place_json(&self, place: Binding) -> Value {
        match place {
            Binding::Numbered(argument) if self.is_kernel() => json!({"arg": argument}),
            Binding::Numbered(binding) => json!({"set": 0, "binding": binding}),
            Binding::Address(offset) => json!({"address_in": {"push_offset": offset}}),
        }
    }
}
