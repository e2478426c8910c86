//! The steps for descriptors, addresses and robustness.

use super::Job;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_memory(&mut self) -> Result<(), Error> {
        let mut descriptors = match &mut self.callbacks.descriptors {
            Some(callback) => lower::Descriptors::new(callback),
            None => lower::Descriptors::default(),
        };
        self.progress |= self
            .runner
            .run_with(self.module, "lower-descriptors", move |it| descriptors.run(it))?;
        let addresses = lower::Addresses::default()
            .buffer_align(self.profile.memory.buffer_align)
            .check_bounds(self.profile.robustness.spaces.iter());
        self.step("lower-addresses", |it| addresses.run(it))?;
        Ok(())
    }
}
