//! What an entry point uses, and how.

mod interface;
mod trace;

use spv2ir_ir::{CallGraph, EntryPoint, Function, Module, Variable};

use super::MemoryLayout;
use crate::{EntryPointLimitError, entry_budget};
pub use interface::Slots;

bitflags::bitflags! {
    /// The ways in which code uses a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Uses: u32 {
        /// Its memory, or the image that it names, is read.
        const READ = 1 << 0;
        /// Its memory, or the image that it names, is written.
        const WRITE = 1 << 1;
        /// Some of those accesses are atomic.
        const ATOMIC = 1 << 2;
        /// It is an image or a sampler that takes part in sampling.
        const SAMPLE = 1 << 3;
        /// Some of that sampling compares with a depth reference.
        const COMPARE = 1 << 4;
        /// Its size, or another of its properties, is asked for.
        const QUERY = 1 << 5;
    }
}

/// The functions, variables, interface slots and memory that one entry point uses.
///
/// It follows pointers and handles through phis, calls and memory. Where it cannot tell, it
/// reports too much.
#[derive(Clone, Debug)]
pub struct Usage {
    functions: Vec<Function>,
    variables: Vec<(Variable, Uses)>,
    slots: interface::Interface,
    memory: MemoryLayout,
    steps: usize,
}

impl Usage {
    /// Analyses the code that an entry point reaches.
    pub fn of(module: &Module, entry_point: &EntryPoint) -> Self {
        Self::with_bindings(module, entry_point, &trace::Bindings::default())
    }

    /// Analyses each entry point in turn, in time that follows the code that each one reaches.
    pub fn of_each(module: &Module) -> impl Iterator<Item = Self> {
        let bindings = trace::Bindings::default();
        module.entry_points.iter().map(move |entry| Self::with_bindings(module, entry, &bindings))
    }

    /// Like [`Self::of_each`], with an error once the entry points are too much work together.
    pub fn try_of_each(
        module: &Module,
    ) -> impl Iterator<Item = Result<Self, EntryPointLimitError>> {
        let mut spent = 0_usize;
        Self::of_each(module).map(move |usage| {
            spent = spent.saturating_add(usage.steps);
            entry_budget::check_steps(module, spent).map(|()| usage)
        })
    }

    fn with_bindings(
        module: &Module,
        entry_point: &EntryPoint,
        bindings: &trace::Bindings,
    ) -> Self {
        let calls = calls_from(module, entry_point.function);
        let functions = calls.callees_first([entry_point.function]).unwrap_or_default();
        let (variables, steps) = trace::variables(module, &functions, bindings);
        let slots = interface::Interface::of(module, entry_point, &functions, &variables);
        let defs = variables.iter().map(|&(variable, _)| module.variable(variable));
        let memory = MemoryLayout::of(module, defs, &calls, &functions);
        Self { functions, variables, slots, memory, steps }
    }

    /// The instructions, operands and constants that were read. Entry points may share them, so a
    /// walk over all entry points counts these against a budget.
    #[doc(hidden)]
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The functions that it reaches, each after all that it calls, and so itself last.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The variables that its code names, sorted, each with its uses. A `descriptor` op names the
    /// variables that have its set and binding.
    pub fn variables(&self) -> &[(Variable, Uses)] {
        &self.variables
    }

    /// How it uses a variable, unless it never names it.
    pub fn uses(&self, variable: Variable) -> Option<Uses> {
        let position = self.variables.binary_search_by_key(&variable, |&(it, _)| it).ok()?;
        Some(self.variables[position].1)
    }

    /// The inputs and system values that it reads.
    pub fn inputs_read(&self) -> &Slots {
        &self.slots.inputs_read
    }

    /// The outputs that it writes, or that have an initializer.
    pub fn outputs_written(&self) -> &Slots {
        &self.slots.outputs_written
    }

    /// The outputs that it reads back.
    pub fn outputs_read(&self) -> &Slots {
        &self.slots.outputs_read
    }

    /// Its workgroup memory and scratch memory.
    pub fn memory(&self) -> &MemoryLayout {
        &self.memory
    }
}

/// The part of the call graph that `root` reaches.
fn calls_from(module: &Module, root: Function) -> CallGraph {
    let (mut calls, mut pending) = (Vec::new(), vec![root]);
    let mut seen = hashbrown::HashSet::<Function>::from([root]);
    while let Some(caller) = pending.pop() {
        let Some(body) = module.function(caller).body() else { continue };
        for callee in module.insts_in(body).filter_map(|inst| inst.callee()) {
            calls.push((caller, callee));
            pending.extend(seen.insert(callee).then_some(callee));
        }
    }
    CallGraph::from_calls(calls)
}
