//! The steps for stage inputs and outputs.

use spv2ir_ir::{Space, Stage};

use super::Job;
use crate::rewrite::Lowering;
use crate::{Error, inline, lower};

impl Job<'_, '_, '_> {
    fn has_outputs(&self) -> bool {
        self.module.variables().any(|(_, def)| def.space() == Space::Output)
    }

    /// It comes before optimization, which then turns the temporaries into values.
    pub(super) fn add_output_temporaries(&mut self) -> Result<(), Error> {
        if self.profile.io.output_memory || !self.has_outputs() {
            return Ok(());
        }
        if self.module.functions().nth(1).is_some() {
            self.step("inline", |it| inline(it, &Default::default()))?;
        }
        self.step("lower-output-temporaries", |it| lower::OutputTemporaries.run(it)).map(drop)
    }

    /// Lowers inputs, outputs and system values to their final forms, in one walk.
    pub(super) fn lower_io(&mut self) -> Result<(), Error> {
        let has = &self.profile.io;
        let io = lower::Io::default().select_indices(!has.dynamic_indices).transform_feedback(true);
        let mut forms = (lower::Distances, lower::Io32, lower::IoScalars);
        let forms: [(bool, &mut dyn Lowering); 3] = [
            (has.cull_distances, &mut forms.0),
            (has.all_widths, &mut forms.1),
            (has.vectors, &mut forms.2),
        ];
        let forms = forms.into_iter().filter(|(is_native, _)| !is_native).map(|it| it.1).collect();
        self.step("lower-io", |module| {
            let counted = !has.cull_distances && lower::Distances::count(module)?;
            Ok(io.run_all_unswept(module, forms)? || counted)
        })
        .map(drop)
    }

    /// Lowers what linking has no use for. It follows the input attachments, which read the view.
    pub(super) fn lower_rasterization(&mut self) -> Result<(), Error> {
        let has = &self.profile.io;
        let is_graphics = |stage| !matches!(stage, Stage::Compute | Stage::Kernel);
        if !self.module.entry_points.iter().any(|it| is_graphics(it.stage)) {
            return Ok(());
        }
        let multiview = lower::Multiview::new(has.view_mask);
        if !has.multiview {
            self.step("lower-multiview", |it| multiview.run(it))?;
        }
        if !has.interpolation {
            self.step("lower-barycentrics", |it| lower::Barycentrics.run(it))?;
        }
        Ok(())
    }
}
