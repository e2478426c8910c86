//! Translates the functions, and keeps what the chosen entry points and exports reach.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{CallGraph, Constant, Def, Function, Module};

use crate::builder::prelude::*;
use crate::limits;

impl Builder<'_> {
    /// With no entry point chosen, a function that nothing reaches is still checked.
    pub fn translate_functions(&mut self) -> Result {
        if let [only] = self.functions.as_slice()
            && only.is_entry_point
            && self.graph.calls.is_empty()
            && self.entry_points.len() == 1
        {
            return self.translate_function(0);
        }
        let calls = self.call_graph()?;
        let picks = self.options.picks_entry_points();
        let exports = self
            .module
            .functions()
            .filter(|(_, function)| !picks && function.linkage.is_exported());
        let roots = self
            .module
            .entry_points
            .iter()
            .map(|entry| entry.function)
            .chain(exports.map(|(function, _)| function));
        let reached: HashSet<Function> =
            calls.callees_first(roots).unwrap_or_default().into_iter().collect();
        for place in self.skipped_functions..self.functions.len() {
            if !picks || reached.contains(&self.functions[place].ir) {
                self.translate_function(place)?;
            }
        }
        for function in self.functions.iter().filter(|function| !reached.contains(&function.ir)) {
            self.module.remove_function(function.ir);
        }
        if self.module.entry_points.len() < self.entry_points.len() {
            remove_unused_variables(&mut self.module);
        }
        Ok(())
    }

    /// The calls, which must not form a cycle or too long a chain.
    fn call_graph(&mut self) -> Result<CallGraph> {
        let mut calls = Vec::with_capacity(self.graph.calls.len());
        for call in &self.graph.calls {
            self.origin.word = call.at;
            calls.push((call.caller, self.functions[self.function_place(call.callee)?].ir));
        }
        let calls = CallGraph::from_calls(calls);
        let order = calls
            .callees_first(self.functions.iter().map(|function| function.ir))
            .map_err(|recursive| self.recursion(&calls, recursive))?;
        self.spread_stages(&calls, &order);
        if order.len() > limits::CALL_DEPTH as usize {
            let mut depths: HashMap<Function, u32> = HashMap::new();
            for function in order {
                let depth = 1 + calls
                    .callees(function)
                    .filter_map(|callee| depths.get(&callee).copied())
                    .max()
                    .unwrap_or(0);
                if depth > limits::CALL_DEPTH {
                    self.point_at(function);
                    return Err(error!(
                        Limit,
                        "calls nest deeper than the limit of {}",
                        limits::CALL_DEPTH
                    ));
                }
                depths.insert(function, depth);
            }
        }
        Ok(calls)
    }

    /// SPIR-V leaves recursion to the client API, and Vulkan forbids it only under an entry point.
    #[cold]
    fn recursion(&mut self, calls: &CallGraph, recursive: Function) -> crate::Error {
        let roots = self.functions.iter().filter(|it| it.is_entry_point).map(|it| it.ir);
        let forbidden =
            calls.callees_first(roots).err().filter(|_| self.options.target_env.is_some());
        self.point_at(forbidden.unwrap_or(recursive));
        let fault = "the function calls itself, directly or not";
        match forbidden {
            Some(_) => {
                error!(Invalid, "{fault}, and recursion is not allowed").with_vuid("None-04634")
            }
            None => error!(Unsupported, "Unhandled recursion: {fault}"),
        }
    }

    fn point_at(&mut self, function: Function) {
        self.origin.word = self
            .functions
            .iter()
            .find(|declared| declared.ir == function)
            .map_or(0, |declared| declared.at);
    }
}

/// Removes the variables that belong to entry points that were not chosen.
fn remove_unused_variables(module: &mut Module) {
    let interfaces = module.entry_points.iter().flat_map(|entry| &entry.interface);
    let bodies = module.functions().filter_map(|(_, function)| function.body());
    let operands = bodies
        .flat_map(|body| module.insts_in(body))
        .flat_map(|inst| inst.operands().iter().copied());
    let mut pending: Vec<Value> =
        interfaces.map(|&variable| module.variable(variable).pointer()).chain(operands).collect();
    let mut is_used = vec![false; module.value_count()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_used[value.index()], true) {
            continue;
        }
        match module.def(value) {
            Def::Variable(variable) => pending.extend(module.variable(variable).initializer),
            Def::Constant(Constant::Aggregate(children)) => pending.extend_from_slice(children),
            Def::Constant(Constant::Repeat(child) | Constant::Address(child, _)) => {
                pending.push(child)
            }
            _ => {}
        }
    }
    let unused: Vec<_> = module
        .variables()
        .filter(|(_, def)| !is_used[def.pointer().index()])
        .map(|(variable, _)| variable)
        .collect();
    unused.into_iter().for_each(|variable| module.remove_variable(variable));
}
