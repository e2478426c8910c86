//! The optimizations, and the order in which `-O` runs them.

mod dead_code;
mod inline;
mod localize;
mod promote;
mod simplify;
mod split;

use std::ops::BitOrAssign;

use spv2ir_ir::{Module, Op};

pub use dead_code::remove_dead_code;
pub use inline::{InlineOptions, inline};
pub use localize::localize_variables;
pub(crate) use promote::promote_chosen;
pub use promote::promote_variables;
pub use simplify::{
    fold_constants, merge_common_subexpressions, propagate_copies, simplify, simplify_algebra,
    simplify_control_flow,
};
pub use split::split_variables;

use crate::{Error, Runner};

/// A fixed bound keeps the time linear. Few modules need a third round.
const MAX_ROUNDS: usize = 8;

/// Runs the standard optimizations, as `-O` does. The module's interface stays as it is.
///
/// # Errors
/// When a function calls itself, directly or not.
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
        let progress =
            self.run_with(module, "inline", |it| inline(it, &InlineOptions::default()))?;
        let mut last = Outcome { progress, unsettled: true };
        for _ in 0..MAX_ROUNDS {
            // Folding makes indices constant, and removing code frees variables of their last tie.
            let mut promoted =
                self.run_with(module, "localize-variables", |it| Ok(localize_variables(it)))?;
            if module.insts().any(|inst| matches!(inst.op(), Op::Local | Op::Copy)) {
                promoted |= self.run_with(module, "split-variables", split_variables)?;
                promoted |=
                    self.run_with(module, "promote-variables", |it| Ok(promote_variables(it)))?;
            }
            if !promoted && !last.unsettled {
                break;
            }
            last = Outcome { progress: last.progress || promoted, unsettled: false };
            last |=
                self.settle(module, "simplify", |it| simplify::run(it, simplify::Parts::ALL))?;
            last |= self.settle(module, "dead-code", dead_code::run)?;
        }
        Ok(last.progress)
    }

    fn settle(
        &mut self,
        module: &mut Module,
        name: &'static str,
        pass: fn(&mut Module) -> Outcome,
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
pub(crate) struct Outcome {
    progress: bool,
    /// It saw something that another round would simplify.
    unsettled: bool,
}

impl BitOrAssign for Outcome {
    fn bitor_assign(&mut self, other: Self) {
        self.progress |= other.progress;
        self.unsettled |= other.unsettled;
    }
}
