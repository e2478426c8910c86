//! The stages of a graphics pipeline, prepared together.

use spv2ir_ir::Module;

use super::profile::Profile;
use super::{Job, Prepare};
use crate::link::pipeline_order;
use crate::{Error, Runner, StageLinker};

/// Does to each stage of a graphics pipeline what [`prepare`](super::prepare) does, and halfway
/// [links](StageLinker) them. Each module has one entry point, and they may come in any order.
///
/// # Errors
/// As for `prepare`, and when the modules are not one pipeline or their interfaces do not match.
pub fn prepare_pipeline(stages: &mut [Module], profile: &Profile) -> Result<(), Error> {
    Prepare::new(profile).run_pipeline(stages)
}

impl Prepare<'_> {
    /// Runs it as [`prepare_pipeline`] does.
    pub fn run_pipeline(&mut self, stages: &mut [Module]) -> Result<(), Error> {
        Runner::new().prepare_pipeline(stages, self)
    }
}

impl Runner<'_> {
    /// Runs the steps of [`prepare_pipeline`].
    pub fn prepare_pipeline(
        &mut self,
        stages: &mut [Module],
        how: &mut Prepare<'_>,
    ) -> Result<(), Error> {
        let (order, Profile { io, tuning, .. }) = (pipeline_order(stages)?, how.profile);
        for module in &mut *stages {
            Job::new(module, how, self).before_linking()?;
        }
        let linker = StageLinker::default().pack(io.packing).vectors(io.vectors);
        linker.goal(tuning.goal()).link_lowered(stages, &order, self)?;
        how.shared_layout = Some(crate::lower::Layout::of(&*stages));
        let outcome = stages
            .iter_mut()
            .try_for_each(|module| Job::new(module, how, self).after_linking().map(drop));
        how.shared_layout = None;
        outcome
    }
}
