//! Running passes, with a check and a report after each.

use std::time::{Duration, Instant};

use spv2ir_ir::{Module, Substitution};

use crate::rewrite::query::bodies;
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

    /// Runs a pass, and returns whether it changed the module.
    pub fn run(
        &mut self,
        module: &mut Module,
        pass: Pass<impl FnMut(&mut Module) -> Result<bool, Error>>,
    ) -> Result<bool, Error> {
        self.run_with(module, pass.name(), pass.run)
    }

    /// Runs a closure as a pass of this name, such as a lowering with a driver's own options.
    pub fn run_with(
        &mut self,
        module: &mut Module,
        pass: &'static str,
        run: impl FnOnce(&mut Module) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        self.run_deferring(module, pass, &mut Substitution::new(), |module, _| run(module))
    }

    /// Runs a pass that leaves its replacements in `pending`, for a later pass's walk to make. The
    /// observer and the verifier see a copy in which they are made, so watching changes nothing.
    pub(crate) fn run_deferring(
        &mut self,
        module: &mut Module,
        pass: &'static str,
        pending: &mut Substitution,
        run: impl FnOnce(&mut Module, &mut Substitution) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let start = self.observer.is_some().then(Instant::now);
        let progress = run(module, pending)?;
        let verifies = cfg!(debug_assertions) && progress;
        if start.is_none() && !verifies {
            return Ok(progress);
        }
        let time = start.map_or(Duration::ZERO, |start| start.elapsed());
        let copy = (!pending.is_empty()).then(|| substituted(module, pending.clone()));
        let module = copy.as_ref().unwrap_or(module);
        if let Some(observer) = &mut self.observer {
            observer(Step { pass, progress, time, module });
        }
        if verifies {
            module.verify().map_err(|error| Error::Invalid { pass, reason: error.to_string() })?;
        }
        Ok(progress)
    }
}

#[cold]
fn substituted(module: &Module, mut substitution: Substitution) -> Module {
    let mut copy = module.clone();
    bodies(module).into_iter().for_each(|body| substitution.apply_in(&mut copy, body));
    copy
}
