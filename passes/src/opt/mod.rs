//! The optimizations, and the order in which `-O` runs them.

pub(crate) mod arrays;
mod dead_code;
mod expressions;
mod inline;
mod invariance;
mod localize;
mod locals;
mod memory;
pub(crate) mod motion;
mod promote;
pub(crate) mod regroup;
mod simplify;
mod split;
mod unroll;

use spv2ir_ir::{Module, Substitution};

pub use arrays::{read_in_place, select_elements};
pub use dead_code::remove_dead_code;
pub use inline::{InlineOptions, inline};
pub(crate) use invariance::has_invariant_output;
pub use invariance::propagate_invariance;
pub use localize::localize_variables;
pub use memory::{MemoryOptimizer, MemoryParts};
pub use motion::move_code;
pub(crate) use promote::promote_chosen;
pub use promote::promote_variables;
pub use regroup::regroup_floats;
pub use simplify::{
    fold_constants, merge_common_subexpressions, propagate_copies, simplify, simplify_algebra,
    simplify_control_flow,
};
pub use split::split_variables;
pub use unroll::{UnrollOptions, unroll_loops};

use self::locals::Locals;
use crate::analysis::freedom::Freedom;
use crate::rewrite::query::bodies;
use crate::{Error, Runner};

/// A fixed bound keeps the time linear. Few modules need a third round.
const MAX_ROUNDS: usize = 8;

/// What the code is optimized for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Goal {
    /// The freedoms of floats to use where Vulkan implies them.
    pub floats: Freedom,
    /// How many scalar ops may run needlessly to save a branch.
    pub flatten: u32,
}

impl Goal {
    /// What suits any target, and rounds as the input did.
    pub(crate) const PORTABLE: Self = Self { floats: Freedom::empty(), flatten: 2 };
}

/// Runs the standard optimizations, as `-O` does. The module's interface stays as it is.
///
/// # Errors
/// When a function calls itself, directly or not, or the module outgrows its memory limit.
///
/// # Examples
/// ```
/// # use spv2ir_passes as passes;
/// let mut module = r#"
///     fn @answer() -> i32 export="answer" {
///       %product = imul i32 6, 7
///       return %product
///     }"#
/// .parse()?;
/// passes::optimize(&mut module)?;
/// assert!(module.to_string().contains("return i32 42"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn optimize(module: &mut Module) -> Result<(), Error> {
    Runner::new().optimize(module).map(drop)
}

impl Runner<'_> {
    /// Runs the passes of [`optimize`], and returns whether any changed the module.
    pub fn optimize(&mut self, module: &mut Module) -> Result<bool, Error> {
        self.optimize_for(module, Goal::PORTABLE)
    }

    pub(crate) fn optimize_for(&mut self, module: &mut Module, goal: Goal) -> Result<bool, Error> {
        let mut progress =
            self.run_with(module, "inline", |it| inline(it, &InlineOptions::default()))?;
        let (mut substitution, mut unsettled) = (Substitution::new(), true);
        // Folding makes indices constant, and removing code frees variables of their last tie.
        for round in 0..MAX_ROUNDS {
            let promoted = self.leave_memory(module, &mut substitution)?;
            // Any earlier, it would mark all that is ever stored to a local.
            if round == 0 && has_invariant_output(module) {
                bodies(module).into_iter().for_each(|body| substitution.apply_in(module, body));
                progress |= self
                    .run_with(module, "propagate-invariance", |it| Ok(propagate_invariance(it)))?;
            }
            if !promoted && !unsettled {
                break;
            }
            let swept = self.simplify_and_sweep(module, goal, std::mem::take(&mut substitution))?;
            let changed = promoted || swept.progress;
            progress |= changed;
            unsettled = swept.unsettled;
            if !(unsettled || changed && swept.may_hold_variables) {
                break;
            }
        }
        Ok(progress)
    }

    /// Simplifies and removes dead code until nothing changes. It is for code with no variable
    /// left to promote and no call left to inline.
    pub(crate) fn tidy(&mut self, module: &mut Module, goal: Goal) -> Result<bool, Error> {
        let mut progress = false;
        for _ in 0..MAX_ROUNDS {
            let outcome = self.simplify_and_sweep(module, goal, Substitution::new())?;
            progress |= outcome.progress;
            if !outcome.unsettled {
                break;
            }
        }
        Ok(progress)
    }

    fn simplify_and_sweep(
        &mut self,
        module: &mut Module,
        goal: Goal,
        substitution: Substitution,
    ) -> Result<Outcome, Error> {
        let simplified = self.settle(module, "simplify", |it| {
            simplify::run(it, simplify::Parts::ALL, goal, substitution)
        })?;
        let mut outcome = self.settle(module, "dead-code", dead_code::run)?;
        outcome.progress |= simplified.progress;
        outcome.unsettled |= simplified.unsettled;
        Ok(outcome)
    }

    /// Runs the passes that turn variables into values. The walk of `simplify`, which comes next,
    /// replaces the results of the loads that went: they are left in `substitution`.
    fn leave_memory(
        &mut self,
        module: &mut Module,
        substitution: &mut Substitution,
    ) -> Result<bool, Error> {
        let localized =
            self.run_with(module, "localize-variables", |it| Ok(localize_variables(it)))?;
        let locals = Locals::of(module);
        let split = locals.may_split
            && self.run_with(module, "split-variables", |it| split::run(it, substitution))?;
        let promoted = (locals.may_promote || split)
            && self.run_deferring(module, "promote-variables", substitution, |it, pending| {
                Ok(promote::run(it, &|_| true, pending))
            })?;
        Ok(localized || split || promoted)
    }

    fn settle(
        &mut self,
        module: &mut Module,
        name: &'static str,
        pass: impl FnOnce(&mut Module) -> Outcome,
    ) -> Result<Outcome, Error> {
        let mut outcome = Outcome::default();
        self.run_with(module, name, |module| {
            outcome = pass(module);
            Ok(outcome.progress)
        })?;
        Ok(outcome)
    }
}

/// What a pass did.
#[derive(Clone, Copy, Default)]
struct Outcome {
    progress: bool,
    /// It saw something that another round would simplify.
    unsettled: bool,
    /// It left a local or a private variable.
    may_hold_variables: bool,
}
