//! The steps for textures and images.

use spv2ir_ir::{EntryPoint, Scalar};

use super::Job;
use crate::rewrite::Lowering;
use crate::{Error, InlineOptions, lower};

impl Job<'_, '_, '_> {
    pub(super) fn lower_textures(&mut self) -> Result<(), Error> {
        let (has, io) = (&self.profile.textures, &self.profile.io);
        let attachments = &mut lower::InputAttachments::default().multiview(io.view_mask != 0);
        let ycbcr = &mut lower::Ycbcr::new(&has.ycbcr);
        if has.in_memory {
            self.walk("lower-textures", &mut [attachments, ycbcr])?;
            return self.lower_images();
        }
        let plain = &mut lower::Textures::default().offsets(!has.offsets);
        let gradients = &mut lower::Gradients::only(has.no_gradients.iter())
            .comparisons(!has.compare_gradients);
        let sizes = &mut lower::ImageSizes::default()
            .levels(!has.level_sizes)
            .cube_arrays(!has.cube_array_sizes);
        let (cubes, rows) = (&mut lower::Cubes, &mut lower::Images1d);
        // Gradients go by an image's own shape, so they come before the lowerings that change it.
        let all: [(bool, &mut dyn Lowering); 7] = [
            (!io.input_attachments, attachments),
            (true, ycbcr),
            (true, plain),
            (true, gradients),
            (!has.cubes, cubes),
            (!has.images_1d, rows),
            (true, sizes),
        ];
        let mut wanted: smallvec::SmallVec<[_; 7]> =
            all.into_iter().filter(|it| it.0).map(|it| it.1).collect();
        if self.walk("lower-textures", &mut wanted)? {
            // What they wrote may feed an invariant output.
            self.step("propagate-invariance", |it| Ok(crate::propagate_invariance(it)))?;
        }
        Ok(())
    }

    fn lower_images(&mut self) -> Result<(), Error> {
        if !self.module.has_any_op(lower::Images::replaces) {
            return Ok(());
        }
        self.step("lower-images", |it| lower::Images.run(it))?;
        // Later steps lower a function for one derivative group and one rounding mode.
        let modes = |it: &EntryPoint| {
            let controls =
                [Scalar::F16, Scalar::F32, Scalar::F64].map(|ty| it.info.float_controls(ty));
            (it.info.derivative_group, controls)
        };
        let agree =
            self.module.entry_points.windows(2).all(|pair| modes(&pair[0]) == modes(&pair[1]));
        // A function's only call takes no budget.
        let all = InlineOptions::default();
        let options =
            if self.profile.textures.shared_functions && agree { all.budget(0) } else { all };
        self.step("inline", |it| crate::inline(it, &options))?;
        self.step("simplify", |it| Ok(crate::simplify(it)))?;
        self.step("dead-code", |it| Ok(crate::remove_dead_code(it)))?;
        self.step("propagate-invariance", |it| Ok(crate::propagate_invariance(it)))?;
        Ok(())
    }
}
