//! One forward walk that propagates copies, folds constants, applies the algebraic rules, merges
//! common subexpressions and simplifies control flow.
//!
//! An instruction's operands are simplified before it is, and a branch is decided before its arms
//! are entered, so each kind of rewrite feeds the others within the one walk. Only what comes
//! around a loop takes another.

mod algebra;
mod constants;
mod control;
mod copies;
mod cse;
mod rules;
#[cfg(test)]
mod tests;

use spv2ir_ir::{Event, Inst, Module, Op, Properties, Region, Substitution, Value, Walk};

pub(super) use control::is_selection;

use super::Outcome;
use crate::support::{Arrivals, Visibility, bodies};

/// Runs [`propagate_copies`], [`fold_constants`], [`simplify_algebra`],
/// [`merge_common_subexpressions`] and [`simplify_control_flow`] together, in one walk.
pub fn simplify(module: &mut Module) -> bool {
    run(module, Parts::ALL).progress
}

/// Looks through whatever only moves a value: vectors that are taken apart again, casts that undo
/// each other, escapes of visible values, and parameters and results that always get one value.
pub fn propagate_copies(module: &mut Module) -> bool {
    run(module, Parts { copies: true, ..Parts::default() }).progress
}

/// Evaluates ALU ops on constants, and loads from read-only variables with an initializer.
pub fn fold_constants(module: &mut Module) -> bool {
    run(module, Parts { constants: true, ..Parts::default() }).progress
}

/// Applies algebraic identities, as far as exactness and float controls allow.
pub fn simplify_algebra(module: &mut Module) -> bool {
    run(module, Parts { algebra: true, ..Parts::default() }).progress
}

/// Replaces a pure op, or a load from memory that never changes, by an equal one that it can see.
pub fn merge_common_subexpressions(module: &mut Module) -> bool {
    run(module, Parts { cse: true, ..Parts::default() }).progress
}

/// Removes unreachable code, decides constant branches, turns an empty `if` into a `select`, and
/// dissolves the scopes that nothing leaves early and the loops that never repeat.
pub fn simplify_control_flow(module: &mut Module) -> bool {
    run(module, Parts { control_flow: true, ..Parts::default() }).progress
}

/// The kinds of rewrite that a walk makes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parts {
    copies: bool,
    constants: bool,
    algebra: bool,
    cse: bool,
    control_flow: bool,
}

impl Parts {
    pub(crate) const ALL: Self =
        Self { copies: true, constants: true, algebra: true, cse: true, control_flow: true };
}

pub(crate) fn run(module: &mut Module, parts: Parts) -> Outcome {
    let mut simplifier = Simplifier { parts, ..Simplifier::default() };
    simplifier.substitution.reserve(module);
    if parts.cse {
        simplifier.expressions.reserve(module);
    }
    for body in bodies(module) {
        simplifier.run(module, body);
    }
    simplifier.outcome
}

/// What a rewrite did with an instruction that has one result.
enum Change {
    /// It found a value that the result equals.
    Equals(Value),
    /// It changed the instruction, and the walk goes on at this one: itself, or one added before it.
    Revisit(Inst),
}

#[derive(Default)]
struct Simplifier {
    parts: Parts,
    outcome: Outcome,
    substitution: Substitution,
    visibility: Visibility,
    expressions: cse::Expressions,
    arrivals: Arrivals<control::Arrival>,
    /// The open regions. That of a dissolved scope stays open for as long as the one around it.
    open: smallvec::SmallVec<[Region; 16]>,
    dissolved: Vec<Inst>,
}

impl Simplifier {
    fn run(&mut self, module: &mut Module, body: Region) {
        let mut walk = Walk::new(body);
        while let Some(event) = walk.step(module) {
            // A step that changes what lies ahead says where the walk goes on.
            let resumption = match event {
                Event::Enter(region) => self.enter(module, region),
                Event::Inst(inst) => self.inst(module, inst),
                Event::Leave(region) => self.leave(module, region),
                Event::End(construct) => self.end(module, construct),
            };
            if let Some(event) = resumption {
                self.outcome.progress = true;
                walk.resume(event);
            }
        }
        self.splice_dissolved(module);
    }

    #[inline(always)]
    fn inst(&mut self, module: &mut Module, inst: Inst) -> Option<Event> {
        for operand in module.operands_mut(inst) {
            let resolved = self.substitution.resolve(*operand);
            self.outcome.progress |= resolved != *operand;
            *operand = resolved;
        }
        let op = module.inst(inst).op();
        if op.info().properties.intersects(Properties::CONSTRUCT | Properties::TERMINATOR) {
            return self.branch(module, inst);
        }
        match self.rewrite(module, inst, op) {
            Some(Change::Revisit(first)) => return Some(Event::Inst(first)),
            Some(Change::Equals(value)) => {
                self.substitution.replace(module.inst(inst).result(), value)
            }
            None if self.parts.cse => {
                let earlier = self.expressions.find_or_add(module, inst, &self.visibility)?;
                self.replace_all(module.inst(inst).results(), module.inst(earlier).results());
            }
            None => return None,
        }
        module.remove(inst);
        self.outcome.progress = true;
        None
    }

    #[inline]
    fn rewrite(&mut self, module: &mut Module, inst: Inst, op: Op) -> Option<Change> {
        if self.parts.copies
            && let Some(change) = copies::rewrite(module, inst, op, &self.visibility)
        {
            return Some(change);
        }
        if self.parts.constants
            && let Some(constant) = constants::evaluate(module, inst, op)
        {
            return Some(Change::Equals(constant));
        }
        if self.parts.algebra { algebra::rewrite(module, inst, rules::for_op(op)) } else { None }
    }

    fn replace_all(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.substitution.replace(old, new));
    }
}
