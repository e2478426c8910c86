//! The table of passes.

use spv2ir_ir::Module;

use crate::Error;

/// A pass under a name, for a [`Runner`](crate::Runner).
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    name: &'static str,
    summary: &'static str,
    pub(crate) run: fn(&mut Module) -> Result<bool, Error>,
}

/// Every pass of this crate. One that takes options is listed with its defaults.
const PASSES: &[Pass] = &[];

impl Pass {
    /// Names a function that changes a module and returns whether it did.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Module) -> Result<bool, Error>,
    ) -> Self {
        Self { name, summary, run }
    }

    /// Every pass of this crate. One that takes options runs with its defaults.
    pub fn all() -> &'static [Self] {
        PASSES
    }

    /// The pass of this crate that has this name.
    pub fn named(name: &str) -> Option<Self> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }

    /// The word for it on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }
}
