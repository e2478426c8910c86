//! The rules that only strict mode or a target environment checks, and the errors that they find.
//!
//! They read a [`Survey`] of the whole module, whichever entry points are chosen. The survey rests
//! on nothing that translation has checked, so it also finds the other errors of a module that
//! translation has refused.

use spv2ir_ir::Origin;

use super::survey::Survey;
use super::*;
use crate::builder::state::ids::Entry;
use crate::decode::Header;
use crate::{Diagnostic, DiagnosticKind, Error, Options, Severity, limits};

type Subject = fn(&Survey<'_>);

/// What SPIR-V asks of every module.
const UNIVERSAL: &[Subject] = &[
    image_operands::check,
    group_operands::check,
    explicit_layout::check,
    logical_pointers::check,
    universal::check,
];

/// What Vulkan adds.
const VULKAN: &[Subject] = &[
    vulkan::accesses::check,
    vulkan::block_layout::check,
    vulkan::built_ins::check,
    vulkan::environment::check,
    vulkan::images::check,
    vulkan::locations::check,
    vulkan::memory::check,
    vulkan::microscaling::check,
    vulkan::objects::check,
    vulkan::resources::check,
    vulkan::scopes::check,
    vulkan::stage_variables::check,
    vulkan::transform_feedback::check,
];

/// The numbers of the VUIDs that spirv-val does not enforce. Shaders that break them are in use, so
/// they draw only a warning.
const UNENFORCED: &[&str] = &[
    "04326", "04342", "04343", "04344", "04415", "04417", "04672", "04673", "04674", "04678",
    "04679", "04681", "04687", "04689", "04690", "04691", "04692", "04693", "04694", "04696",
    "04697", "04709", "10127", "10128", "10129", "10130", "10131", "10132", "10133", "10584",
    "10585", "10604", "12464",
];

/// The built-ins of which spirv-val enforces no rule.
const UNENFORCED_BUILT_INS: &[&str] = &[
    "AMD-",
    "PerViewNV-",
    "MeshView",
    "TaskCountNV",
    "PrimitiveCountNV",
    "PrimitiveIndicesNV",
    "VUID-ViewportMaskNV",
    "CurrentRayTimeNV",
];

/// Whether a rule of this name draws only a warning.
pub fn is_unenforced(vuid: &str) -> bool {
    UNENFORCED.iter().any(|number| vuid.ends_with(number))
        || UNENFORCED_BUILT_INS.iter().any(|part| vuid.contains(part))
}

/// The survey of a module in which the rules find something. Any other is freed at once, so that
/// translation reuses its memory.
#[inline(never)]
pub fn find_faults<'w>(
    words: &'w [u32],
    header: Header,
    options: &'w Options,
) -> Option<Box<Survey<'w>>> {
    let survey = Survey::new(words, header, options);
    let vulkan = if options.target_env.is_some() { VULKAN } else { &[] };
    UNIVERSAL.iter().chain(vulkan).for_each(|check| check(&survey));
    survey.has_findings().then(|| Box::new(survey))
}

impl Builder<'_> {
    /// Ends a strict translation, which has come to `outcome`, with all of the module's errors.
    #[inline(never)]
    pub fn check_strictly(&mut self, outcome: Result, faults: Option<&Survey<'_>>) -> Result {
        let stop = outcome.err().map(Diagnostic::from);
        let kind = stop.as_ref().map_or(DiagnosticKind::Invalid, |error| error.kind);
        let stopped_at = stop.as_ref().and_then(|error| error.word_offset);
        self.errors.extend(stop);
        if kind == DiagnosticKind::Invalid {
            self.check_later_functions(stopped_at);
        }
        if let (DiagnosticKind::Invalid | DiagnosticKind::Unsupported, Some(survey)) =
            (kind, faults)
        {
            self.add_faults(survey, kind == DiagnosticKind::Invalid);
        }
        let hazard = self.hazards.found.take().filter(|_| self.errors.is_empty());
        self.errors.extend(hazard.map(Diagnostic::from));
        Error::from_all(std::mem::take(&mut self.errors)).map_or(Ok(()), Err)
    }

    /// An error leaves the builder in the middle of a function, so a new one reads those after it.
    fn check_later_functions(&mut self, mut stopped_at: Option<usize>) {
        let Ok(header) = Header::read(self.words) else { return };
        while let Some(at) = stopped_at.take().filter(|_| self.errors.len() < limits::ERRORS) {
            let skipped = self.functions.partition_point(|it| it.at as usize <= at);
            let Some(next) = self.functions.get(skipped).filter(|_| skipped > 0) else { return };
            let mut ids = vec![Entry::BLANK; header.dense_ids(self.words)];
            let mut builder = Builder::new(self.words, self.options, header, &mut ids);
            builder.skipped_functions = skipped;
            let stop = builder.run().err().map(|error| Diagnostic::from(builder.locate(error)));
            let is_later = |error: &Diagnostic| error.word_offset >= Some(next.at as usize);
            let stop = stop.filter(is_later);
            stopped_at = stop.as_ref().and_then(|error| error.word_offset);
            for error in builder.errors.into_iter().filter(is_later).chain(stop) {
                if !self.errors.contains(&error) {
                    self.errors.push(error);
                }
            }
        }
    }

    /// The rules know only the features that are translated. So in a module that has others, they
    /// may only say that Vulkan forbids what translation has refused.
    fn add_faults(&mut self, survey: &Survey<'_>, knows_all_features: bool) {
        let translation = self.errors.len();
        for (at, error) in survey.take_errors() {
            self.origin = self.origin_of(at);
            if error.diagnostic().severity == Severity::Warning {
                self.warn(error);
                continue;
            }
            let found = Diagnostic::from(self.locate(error));
            // Translation may have met the same fault, which it knows no VUID for.
            let mut earlier = self.errors[..translation].iter_mut();
            match earlier.find(|it| it.word_offset == found.word_offset && it.vuid.is_none()) {
                Some(same) if found.vuid.is_some() && survey.has_its_operands(at) => *same = found,
                None if knows_all_features => self.errors.push(found),
                _ => {}
            }
        }
    }

    /// The place of an instruction, with its source line if it has left code.
    fn origin_of(&self, at: u32) -> Origin {
        let bodies = self.module.functions().filter_map(|(_, function)| function.body());
        let mut origins = bodies.flat_map(|body| self.module.insts_in(body)).map(|it| it.origin());
        let mut bare = Origin::default();
        bare.word = at;
        origins.find(|origin| origin.word == at).unwrap_or(bare)
    }
}
