//! Regroups float arithmetic where that saves ops only because a value has no other use.

mod matrices;

use spv2ir_ir::{Inst, Module, Op, Value};

use super::simplify::{rewrite_sole_uses, sole_use_candidate};
use crate::analysis::freedom::{Freedom, Freedoms};
use crate::rewrite::query::bodies;
use crate::rewrite::walk::for_each_inst;
use crate::rewrite::{remove_unused, use_counts};

/// Each round takes one matrix out of a chain of products.
const MAX_ROUNDS: usize = 4;

/// Applies a chain of matrices to a vector one at a time, takes out common factors, and gathers
/// constants, wherever the module lets floats be regrouped. Results may round differently.
pub fn regroup_floats(module: &mut Module) -> bool {
    run(module, Freedom::ROUNDING)
}

/// The same, with only the freedoms that a target wants used.
pub(crate) fn run(module: &mut Module, wanted: Freedom) -> bool {
    if !module.has_any_op(|op| matches!(op, Op::FMul | Op::Dot)) {
        return false;
    }
    let freedoms = Freedoms::of(module, wanted);
    let mut progress = false;
    for _ in 0..MAX_ROUNDS {
        let (products, others) = candidates(module, &freedoms);
        if products.is_empty() && others.is_empty() {
            break;
        }
        let uses = use_counts(module);
        let moved_matrices = matrices::regroup(module, &products, &uses);
        let mut changed = moved_matrices;
        for inst in others.into_iter().filter(|_| !moved_matrices) {
            changed |= rewrite_sole_uses(module, inst, &freedoms, &uses);
        }
        if changed {
            remove_unused(module, &bodies(module));
        }
        progress |= changed;
        if !moved_matrices {
            break;
        }
    }
    progress
}

/// The products of a product of matrices with a vector, and the ops that a rule may match, in order.
fn candidates(module: &Module, freedoms: &Freedoms) -> (Vec<matrices::Product>, Vec<Inst>) {
    let (mut products, mut others) = (Vec::new(), Vec::<Inst>::new());
    for body in bodies(module) {
        for_each_inst(module, body, |inst| {
            if !matches!(inst.op(), Op::FAdd | Op::FSub | Op::FMul | Op::Dot) {
                return;
            }
            matrices::Product::note(module, inst, freedoms, &mut products);
            // A rewrite makes a product, which may then match at the next sum.
            let follows =
                |&it: &Value| module.producer(it).map(|it| it.id()) == others.last().copied();
            if inst.op() != Op::Dot && !others.is_empty() && inst.operands().iter().any(follows)
                || sole_use_candidate(module, inst, freedoms)
            {
                others.push(inst.id());
            }
        });
    }
    (products, others)
}
