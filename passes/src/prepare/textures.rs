//! The steps for textures and images.

use spv2ir_ir::Class;

use super::Job;
use crate::{Error, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_textures(&mut self) -> Result<(), Error> {
        if self.census.has_any(|op| op.info().class == Class::Texture) {
            let textures = lower::Textures::default().offsets(!self.profile.textures.offsets);
            self.step("lower-textures", |it| textures.run(it))?;
        }
        Ok(())
    }
}
