//! Running passes, with a check and a report after each.

use std::time::{Duration, Instant};

use spv2ir_ir::Module;

use crate::{Error, Pass};

/// What a [`Runner`] tells its observer after a pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'m> {
    /// The name of the pass.
    pub pass: &'static str,
    /// Whether it changed the module.
    pub progress: bool,
    /// How long it took, without verification.
    pub time: Duration,
    /// The module as the pass left it.
    pub module: &'m Module,
}

/// Runs passes. In a debug build it verifies the module after each one that changed it.
#[derive(Default)]
pub struct Runner<'o> {
    observer: Option<&'o mut dyn FnMut(Step<'_>)>,
}

impl<'o> Runner<'o> {
    /// A runner that nothing observes.
    pub fn new() -> Self {
        Self::default()
    }

    /// A runner that calls `observer` after each pass.
    pub fn observed(observer: &'o mut dyn FnMut(Step<'_>)) -> Self {
        Self { observer: Some(observer) }
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    /// Runs a pass, and returns whether it changed the module.
    pub fn run(&mut self, module: &mut Module, pass: Pass) -> Result<bool, Error> {
        self.run_with(module, pass.name(), pass.run)
    }

    /// Runs a closure as a pass of this name, such as a lowering with a driver's own options.
    pub fn run_with(
        &mut self,
        module: &mut Module,
        pass: &'static str,
        run: impl FnOnce(&mut Module) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let start = self.observer.is_some().then(Instant::now);
        let progress = run(module)?;
        if let (Some(observer), Some(start)) = (&mut self.observer, start) {
            observer(Step { pass, progress, time: start.elapsed(), module });
        }
        if cfg!(debug_assertions) && progress {
            module.verify().map_err(|error| Error::Invalid { pass, reason: error.to_string() })?;
        }
        Ok(progress)
    }
}
