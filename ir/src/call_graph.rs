//! Which function calls which.

use hashbrown::HashMap;

use crate::{Function, Module};

/// The calls of a module.
#[derive(Clone, Debug)]
pub struct CallGraph {
    /// Caller and callee, sorted.
    calls: Vec<(Function, Function)>,
}

impl CallGraph {
    /// The graph of a module's call instructions.
    pub fn of(module: &Module) -> Self {
        let bodies = module.functions().filter_map(|(caller, def)| Some((caller, def.body()?)));
        let calls = bodies.flat_map(|(caller, body)| {
            module.insts_in(body).filter_map(move |inst| Some((caller, inst.callee()?)))
        });
        Self::from_calls(calls.collect())
    }

    /// The graph of these pairs of caller and callee.
    pub fn from_calls(mut calls: Vec<(Function, Function)>) -> Self {
        calls.sort_unstable();
        calls.dedup();
        Self { calls }
    }

    /// The functions that `caller` calls, each once.
    pub fn callees(&self, caller: Function) -> impl Iterator<Item = Function> {
        let start = self.calls.partition_point(|call| call.0 < caller);
        self.calls[start..].iter().take_while(move |call| call.0 == caller).map(|call| call.1)
    }

    /// The functions that `roots` reach, each after all that it calls.
    ///
    /// # Errors
    /// A function that calls itself, directly or not.
    pub fn callees_first(
        &self,
        roots: impl IntoIterator<Item = Function>,
    ) -> Result<Vec<Function>, Function> {
        // A table of all functions would make a walk from each of many roots quadratic.
        let mut finished: HashMap<Function, bool> = HashMap::new();
        let (mut order, mut path) = (Vec::new(), Vec::new());
        for root in roots {
            if !finished.contains_key(&root) {
                finished.insert(root, false);
                path.push((root, self.callees(root)));
            }
            while let Some((caller, callees)) = path.last_mut() {
                match callees.next().map(|callee| (callee, finished.get(&callee))) {
                    Some((_, Some(true))) => {}
                    Some((callee, Some(false))) => return Err(callee),
                    Some((callee, None)) => {
                        finished.insert(callee, false);
                        path.push((callee, self.callees(callee)));
                    }
                    None => {
                        finished.insert(*caller, true);
                        order.push(*caller);
                        path.pop();
                    }
                }
            }
        }
        Ok(order)
    }
}
