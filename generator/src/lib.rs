//! Random SPIR-V programs, each with the result that it must give.
//!
//! A program is made in four steps: `shape` draws a control-flow graph, `fill` gives its blocks
//! instructions and phis, `evaluate` runs it, and `encode` writes its words. None of them shares code
//! with the translator, so the expected result is an independent oracle.
//!
//! Each invocation keeps a hash of the blocks that it runs and the values that they compute, and
//! writes it to its own part of the output. Every program terminates, and no result is undefined.
//!
//! ```
//! let program = spv2ir_generator::structured(7);
//! assert_ne!(program.initial_output(), program.expected_output());
//! ```

mod encode;
mod evaluate;
mod fill;
mod graph;
mod model;
mod operations;
mod random;
mod shape;
mod types;

use serde_json::{Value, json};

use model::{CELLS_PER_INVOCATION, Flavor, INPUTS_PER_INVOCATION, Module};
use random::Random;

/// A valid GLCompute shader, for SPIR-V 1.3 and Vulkan 1.1, with structured control flow.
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
        Self { flavor, seed, words, invocations, input, initial_output, expected_output }
    }

    /// The SPIR-V binary.
    pub fn words(&self) -> &[u32] {
        &self.words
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

    /// That buffer after the run.
    pub fn expected_output(&self) -> &[u32] {
        &self.expected_output
    }

    /// A job for `spv2ir run` that checks the result, given the file that holds [`Self::words`].
    pub fn job_json(&self, module_file_name: &str) -> String {
        let mut output = self.buffer_json(1, &self.initial_output);
        output["expect"] = json!(self.expected_output);
        let kind = if self.is_kernel() { "unstructured" } else { "structured" };
        let mut job = json!({
            "about": format!("The generated {kind} program of seed {}.", self.seed),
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
        match self.flavor {
            Flavor::Shader => json!({"set": 0, "binding": place, "type": "u32", "data": data}),
            Flavor::Kernel => json!({"arg": place, "type": "u32", "data": data}),
        }
    }
}
