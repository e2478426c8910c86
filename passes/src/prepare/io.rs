//! The steps for stage inputs and outputs.

use super::Job;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_io(&mut self) -> Result<(), Error> {
        self.step("lower-system-values", |it| lower::SystemValues::default().run(it))?;
        self.step("lower-io", |it| lower::Io::default().run(it))?;
        Ok(())
    }
}
