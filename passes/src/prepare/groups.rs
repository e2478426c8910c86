//! The steps for subgroups, workgroups and helper invocations.

use super::Job;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_groups(&mut self) -> Result<(), Error> {
        let groups = &self.profile.groups;
        if !groups.native {
            self.step("lower-groups", |it| lower::Groups::new(groups.subgroup_size).run(it))?;
        }
        Ok(())
    }
}
