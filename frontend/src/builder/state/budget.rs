//! The limits on a translation's work and memory.

use spv2ir_ir::{Environment, Module};

use crate::builder::prelude::*;
use crate::{Options, limits};

/// The most steps, values and instructions between two looks at the module's memory.
const REVIEW_INTERVAL: usize = 1 << 10;

/// The limits are reviewed only now and then, so that a charge is one comparison.
pub struct Budget {
    steps: usize,
    /// The [`Builder::made`] at which the next review is due. Each step brings it nearer.
    next_review: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: 0, next_review: REVIEW_INTERVAL }
    }
}

/// A module with room for the translation of this many words, as far as its limit allows.
#[inline(always)]
pub fn empty_module(environment: Environment, words: usize, options: &Options) -> Module {
    let insts = (words / 4).min(options.memory_limit / Module::BYTES_PER_INST);
    let mut module = Module::with_capacity(environment, insts);
    module.set_memory_limit(options.memory_limit);
    module
}

impl Builder<'_> {
    /// Counts work that the module's length does not bound by itself.
    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> Result {
        self.budget.steps = self.budget.steps.saturating_add(steps);
        self.budget.next_review = self.budget.next_review.saturating_sub(steps);
        if self.made() < self.budget.next_review { Ok(()) } else { self.review_budget() }
    }

    #[inline(always)]
    fn made(&self) -> usize {
        self.module.value_count() + self.module.inst_count()
    }

    #[cold]
    fn review_budget(&mut self) -> Result {
        let allowed = limits::FREE_WORK + limits::WORK_PER_WORD * self.words.len();
        let work = self.budget.steps.saturating_add(self.module.value_count());
        if work >= allowed {
            return Err(error!(
                Limit,
                "the module needs more than the limit of {} steps of work for each of its words",
                limits::WORK_PER_WORD
            ));
        }
        self.module.check_room(size_of_val(self.leaves.as_slice()))?;
        self.budget.next_review = self.made() + (allowed - work).min(REVIEW_INTERVAL);
        Ok(())
    }
}
