//! Removes what no effect depends on: `marks` finds what is live, and the rest is swept here.

mod marks;

use smallvec::SmallVec;
use spv2ir_ir::{Function, Inst, Module, Value, Variable, VariableDef};

use super::Outcome;
use super::simplify::has_invariant_param;
use crate::rewrite::query::selection_exits;
use marks::{Marks, is_internal};

/// Removes dead instructions, parameters, results and constructs, the locals and private variables
/// that are never read, and the functions that no entry point or export reaches.
pub fn remove_dead_code(module: &mut Module) -> bool {
    run(module).progress
}

pub(super) fn run(module: &mut Module) -> Outcome {
    let marks = Marks::of(module);
    let before = module.inst_count();
    let mut outcome = Outcome { may_hold_variables: marks.has_locals, ..Outcome::default() };
    // An instruction comes before its construct in this list, so none has gone by its turn.
    for &inst in marks.doubtful.iter().filter(|&&inst| !marks.needs_inst(inst)) {
        module.remove(inst);
    }
    if marks.received.iter().any(|&value| !marks.needs(value)) {
        outcome.progress = trim(module, &marks);
    }
    let mut constructs = marks.constructs.iter().filter(|&&inst| module.contains_inst(inst));
    outcome.unsettled = constructs.any(|&inst| {
        let construct = module.inst(inst);
        selection_exits(module, construct).is_some() || has_invariant_param(module, construct)
    });
    outcome.progress |= module.inst_count() < before;
    outcome.progress |= sweep_functions(module, &marks);
    if marks.has_internal_variables {
        outcome.progress |= sweep_variables(module, &marks);
        outcome.may_hold_variables = true;
    }
    outcome
}

/// Drops the dead parameters and results, and returns whether there were any.
fn trim(module: &mut Module, marks: &Marks) -> bool {
    for &inst in &marks.carriers {
        if module.contains_inst(inst) {
            trim_edges(module, inst, marks);
        }
    }
    let mut progress = false;
    for &inst in &marks.constructs {
        progress |= module.contains_inst(inst) && trim_construct(module, inst, marks);
    }
    progress
}

/// Drops the operands that go to dead parameters and results.
fn trim_edges(module: &mut Module, inst: Inst, marks: &Marks) {
    let count = module.inst(inst).operands().len();
    let mut kept = SmallVec::<[bool; 32]>::from_elem(true, count);
    for edge in module.edges(inst) {
        for (position, &value) in edge.operands.zip(module.received(edge.to)) {
            kept[position] = marks.needs(value);
        }
    }
    module.retain_operands(inst, |position, _| kept[position]);
}

fn trim_construct(module: &mut Module, construct: Inst, marks: &Marks) -> bool {
    let mut progress = false;
    let mut keep = |_, value: Value| {
        progress |= !marks.needs(value);
        marks.needs(value)
    };
    module.retain_results(construct, &mut keep);
    for position in 0..module.inst(construct).regions().len() {
        module.retain_params(module.inst(construct).regions()[position], &mut keep);
    }
    progress
}

fn sweep_functions(module: &mut Module, marks: &Marks) -> bool {
    let functions = module.functions().map(|(function, _)| function);
    let dead: Vec<Function> = functions.filter(|&it| !marks.needs_function(it)).collect();
    dead.iter().for_each(|&function| module.remove_function(function));
    !dead.is_empty()
}

fn sweep_variables(module: &mut Module, marks: &Marks) -> bool {
    let is_dead = |def: &VariableDef| is_internal(def) && !marks.needs(def.pointer());
    let dead = module.variables().filter(|(_, def)| is_dead(def));
    let dead: Vec<Variable> = dead.map(|(variable, _)| variable).collect();
    if dead.is_empty() {
        return false;
    }
    let mut entry_points = std::mem::take(&mut module.entry_points);
    for entry in &mut entry_points {
        entry.interface.retain(|&variable| !is_dead(module.variable(variable)));
    }
    module.entry_points = entry_points;
    dead.into_iter().for_each(|variable| module.remove_variable(variable));
    true
}
