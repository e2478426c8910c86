//! One forward walk that propagates copies, folds constants, applies the algebraic rules, merges
//! common subexpressions and simplifies control flow.
//!
//! An instruction's operands are simplified before it is, and a branch is decided before its arms
//! are entered, so each kind of rewrite feeds the others within the one walk. Only what comes
//! around a loop takes another.

mod algebra;
mod conditions;
mod constants;
mod control;
mod cse;
mod divisors;
mod flatten;
mod intervals;
mod propagation;
mod ranges;
mod reversal;
mod rules;
#[cfg(test)]
mod tests;
mod traits;

use std::cell::OnceCell;

use smallvec::SmallVec;
use spv2ir_ir::{Destination, Event, Inst, InstRef, Module, Op, Region, Substitution, Value};

use super::{Goal, Outcome};
use crate::analysis::freedom::Freedoms;
use crate::rewrite::query::bodies;
use crate::rewrite::walk::{Arrivals, Visibility, first_at, is_branch, place_after_region};
pub(super) use algebra::{rewrite_sole_uses, sole_use_candidate};
pub(super) use control::{has_invariant_param, keep_only};
pub(super) use cse::is_repeatable;
use traits::Traits;

/// Runs [`propagate_copies`], [`fold_constants`], [`simplify_algebra`],
/// [`merge_common_subexpressions`] and [`simplify_control_flow`] together, in one walk.
pub fn simplify(module: &mut Module) -> bool {
    run_alone(module, Parts::ALL)
}

/// Looks through whatever only moves a value: vectors that are taken apart again, casts that undo
/// each other, escapes of visible values, and parameters and results that always get one value.
pub fn propagate_copies(module: &mut Module) -> bool {
    run_alone(module, Parts { copies: true, ..Parts::default() })
}

/// Evaluates ALU ops on constants, and loads from read-only variables with an initializer.
pub fn fold_constants(module: &mut Module) -> bool {
    run_alone(module, Parts { constants: true, ..Parts::default() })
}

/// Applies algebraic identities, as far as exactness and float controls allow, and uses what is
/// known of a value's bits and range.
pub fn simplify_algebra(module: &mut Module) -> bool {
    run_alone(module, Parts { algebra: true, ..Parts::default() })
}

/// Replaces a pure op, or a load from memory that never changes, by an equal one that it can see.
pub fn merge_common_subexpressions(module: &mut Module) -> bool {
    run_alone(module, Parts { cse: true, ..Parts::default() })
}

/// Removes unreachable code, decides constant branches, turns a small `if` into selects, merges
/// neighbouring tests, and dissolves the scopes that nothing leaves early and the loops that never repeat.
pub fn simplify_control_flow(module: &mut Module) -> bool {
    run_alone(module, Parts { control_flow: true, ..Parts::default() })
}

/// The kinds of rewrite that a walk makes.
#[derive(Clone, Copy, Default)]
pub(super) struct Parts {
    copies: bool,
    constants: bool,
    algebra: bool,
    cse: bool,
    control_flow: bool,
}

impl Parts {
    pub(super) const ALL: Self =
        Self { copies: true, constants: true, algebra: true, cse: true, control_flow: true };
}

fn run_alone(module: &mut Module, parts: Parts) -> bool {
    run(module, parts, Goal::PORTABLE, Substitution::new()).progress
}

/// Simplifies, and applies what an earlier pass has left in `substitution`.
pub(super) fn run(
    module: &mut Module,
    parts: Parts,
    goal: Goal,
    substitution: Substitution,
) -> Outcome {
    let freedoms = Freedoms::of(module, goal.floats);
    let mut simplifier =
        Simplifier { parts, goal, freedoms, substitution, ..Simplifier::default() };
    if parts.cse {
        simplifier.expressions.table.reserve(module);
    }
    for body in bodies(module) {
        simplifier.run(module, body);
    }
    simplifier.outcome
}

/// For one op: each kind of rewrite is worth trying only if the operands have one of its traits.
#[derive(Clone, Copy)]
struct Triggers {
    any: Traits,
    copies: Traits,
    rules: Traits,
    ranges: Traits,
}

/// For each op, in a shader and in a kernel.
static TRIGGERS: [[Triggers; Op::ALL.len()]; 2] = [triggers(false), triggers(true)];

const fn triggers(is_kernel: bool) -> [Triggers; Op::ALL.len()] {
    let none = Traits::NONE;
    let mut table =
        [Triggers { any: none, copies: none, rules: none, ranges: none }; Op::ALL.len()];
    let mut ops = Op::ALL;
    while let &[op, ref rest @ ..] = ops {
        let (copies, rules) = (propagation::triggers(op, is_kernel), rules::triggers(op));
        let ranges = if matches!(op, Op::FDiv) { Traits::ANY } else { ranges::triggers(op) };
        let any = copies.and(constants::triggers(op)).and(rules).and(ranges);
        table[op as usize] = Triggers { any, copies, rules, ranges };
        ops = rest;
    }
    table
}

/// The traits of an instruction's operands, unless they show that no rewrite applies.
#[inline(always)]
fn promising_traits(module: &Module, inst: InstRef<'_>, triggers: Traits) -> Option<Traits> {
    let traits =
        if triggers.is_empty() { Traits::NONE } else { Traits::of(module, inst.operands()) };
    (traits.intersects(triggers) || constants::is_constant_load(module, inst)).then_some(traits)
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
    goal: Goal,
    freedoms: Freedoms,
    conditions: conditions::Conditions,
    divisors: divisors::Divisors,
    outcome: Outcome,
    substitution: Substitution,
    visibility: Visibility,
    expressions: cse::Subexpressions,
    arrivals: Arrivals,
    has_vector_ops: OnceCell<bool>,
    /// The open regions of constructs. That of a dissolved scope stays open for as long as the one around it.
    open: SmallVec<[Region; 16]>,
    dissolved: SmallVec<[Inst; 4]>,
}

impl Simplifier {
    fn run(&mut self, module: &mut Module, body: Region) {
        self.visibility.start_function(body);
        self.conditions.clear();
        let mut next = module.region(body).first().map(Event::Inst);
        while let Some(mut event) = next {
            // A step that changes what lies ahead says where the walk goes on.
            let resumption = match &mut event {
                Event::Enter(region) => self.enter(module, *region),
                Event::Inst(inst) => {
                    *inst = self.straight_run(module, *inst);
                    self.branch(module, *inst)
                }
                Event::Leave(region) => self.leave(module, *region),
                Event::End(construct) => self.end(module, *construct),
            };
            self.outcome.progress |= resumption.is_some();
            next = resumption.or_else(|| event_after(module, event));
        }
        self.splice_dissolved(module);
    }

    /// Simplifies from an instruction on, and gives the branch at which it stops.
    #[inline(never)]
    fn straight_run(&mut self, module: &mut Module, mut inst: Inst) -> Inst {
        let triggers = &TRIGGERS[usize::from(module.environment().is_kernel())];
        loop {
            let mut view = module.inst(inst);
            if self.substitution.changes(view) {
                self.substitution.apply(module, inst);
                (view, self.outcome.progress) = (module.inst(inst), true);
            }
            let Some(next) = view.next().filter(|_| !is_branch(view.op())) else { return inst };
            let triggers = &triggers[view.op() as usize];
            let view = match promising_traits(module, view, triggers.any) {
                None if !cfg!(debug_assertions) => view,
                traits => {
                    if let Some(change) =
                        self.rewrite(module, inst, traits.unwrap_or(Traits::ALL), triggers)
                    {
                        debug_assert!(traits.is_some(), "a rewrite lacks its trigger");
                        inst = self.accept(module, inst, change).unwrap_or(next);
                        continue;
                    }
                    module.inst(inst)
                }
            };
            if self.parts.cse
                && let Some(earlier) = self.expressions.find_or_add(module, view, &self.visibility)
            {
                self.merge(module, inst, earlier);
            }
            inst = next;
        }
    }

    #[inline(never)]
    fn rewrite(
        &mut self,
        module: &mut Module,
        inst: Inst,
        traits: Traits,
        triggers: &Triggers,
    ) -> Option<Change> {
        // A debug build tries everything, to find a rewrite that lacks its trigger.
        let has = |trigger| cfg!(debug_assertions) || traits.intersects(trigger);
        let op = module.inst(inst).op();
        if has(triggers.copies)
            && self.parts.copies
            && let Some(change) =
                propagation::rewrite(module, inst, op, &self.visibility, &self.has_vector_ops)
        {
            return Some(change);
        }
        if self.parts.constants
            && let Some(change) = constants::rewrite(module, inst, op, traits)
        {
            return Some(change);
        }
        self.parts.algebra.then_some(())?;
        let Self { freedoms, conditions, visibility, divisors, .. } = self;
        if has(triggers.rules)
            && let Some(change) =
                algebra::rewrite(module, inst, rules::for_op(op), traits, freedoms)
        {
            return Some(change);
        }
        match op {
            _ if !has(triggers.ranges) => None,
            Op::FDiv => divisors.share(module, inst, visibility, freedoms),
            _ => (op == Op::Or)
                .then(|| reversal::rewrite(module, inst))
                .flatten()
                .or_else(|| ranges::rewrite(module, inst, conditions, freedoms)),
        }
    }

    /// Gives the instruction to go on at, unless that is the next.
    #[inline(never)]
    fn accept(&mut self, module: &mut Module, inst: Inst, change: Change) -> Option<Inst> {
        self.outcome.progress = true;
        match change {
            Change::Revisit(first) => return Some(first),
            Change::Equals(value) => self.replace(module, module.inst(inst).result(), value),
        }
        module.remove(inst);
        None
    }

    #[inline(never)]
    fn merge(&mut self, module: &mut Module, inst: Inst, earlier: Inst) {
        self.replace_all(module, module.inst(inst).results(), module.inst(earlier).results());
        module.remove(inst);
        self.outcome.progress = true;
    }

    #[inline(always)]
    fn replace(&mut self, module: &Module, old: Value, new: Value) {
        self.substitution.reserve(module);
        self.substitution.replace(old, new);
    }

    #[inline]
    fn replace_all(&mut self, module: &Module, old: &[Value], new: &[Value]) {
        for (&old, &new) in old.iter().zip(new) {
            self.replace(module, old, new);
        }
    }
}

/// The step after one that left the code ahead as it was. An `Inst` is a branch.
fn event_after(module: &Module, event: Event) -> Option<Event> {
    match event {
        Event::Enter(region) => first_at(module, Destination::Start(region)).map(Event::Inst),
        Event::End(construct) => first_at(module, Destination::End(construct)).map(Event::Inst),
        Event::Inst(branch) => {
            let branch = module.inst(branch);
            let first = branch.regions().first();
            Some(first.map_or(Event::Leave(branch.parent()), |&first| Event::Enter(first)))
        }
        Event::Leave(region) => Some(match place_after_region(module, region)? {
            Destination::Start(sibling) => Event::Enter(sibling),
            Destination::End(construct) => Event::End(construct),
        }),
    }
}
