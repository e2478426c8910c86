//! Runs passes that were chosen by name, with the settings that some of them take.

use crate::ir::{Module, Specialization};
use crate::message::{Message, Result, verify};
use crate::passes::{self, Error, Pass, Prepare, Profile, Runner, StageLinker, lower};

/// The name under which `-O` can stand among other passes.
pub(crate) const OPTIMIZE: &str = "optimize";
/// The pass that draws on the profile.
pub(crate) const PREPARE: &str = "prepare";
/// The pass that draws on the profile's subgroup size.
const GROUPS: &str = "lower-groups";
/// The pass that draws on the profile's subgroup size and matrix instructions.
const MATRICES: &str = "lower-matrices";
/// All the passes that draw on the profile.
#[cfg(feature = "cli")]
pub(crate) const PROFILED: [&str; 3] = [PREPARE, GROUPS, MATRICES];
/// The pass that draws on the libraries.
const LIBCLC: &str = "lower-libclc";
/// The pass that takes the values of specialization constants.
pub(crate) const SPECIALIZE: &str = "specialize";

/// Passes in order, as `--passes` takes them, and their settings.
///
/// ```
/// use spv2ir::passes::{Pass, Profile, Runner};
///
/// let mut modules = ["entry compute \"main\" @main workgroup_size=1x1x1\nfn @main() { return }".parse()?];
/// let mut plan = spv2ir::Plan::default();
/// plan.passes.extend(Pass::named("prepare"));
/// plan.profile = Profile::named("minimal").ok_or("no such profile")?;
/// plan.run(&mut modules, &mut Runner::new(), &mut Vec::new())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan<'p> {
    /// What runs on each module.
    pub passes: Vec<Pass>,
    /// For `prepare`, `lower-groups` and `lower-matrices`.
    pub profile: Profile,
    /// Where `prepare` and `lower-libclc` find libclc.
    pub libraries: &'p [&'p Module],
    /// For `specialize`, the values of each module in turn. The other constants take their defaults.
    pub values: &'p [Specialization],
    /// Whether the modules are the stages of a pipeline. They are then linked within `prepare`, or
    /// else after the last pass.
    pub link_stages: bool,
}

impl Plan<'_> {
    /// Runs the passes, verifies the result, and tells whether anything has changed.
    ///
    /// # Errors
    /// A pass fails. The modules are then of no further use.
    pub fn run(
        &self,
        modules: &mut [Module],
        runner: &mut Runner<'_>,
        warnings: &mut Vec<Message>,
    ) -> Result<bool> {
        let (mut progress, mut is_unlinked) = (self.link_stages, self.link_stages);
        let defaults = Specialization::default();
        for &pass in &self.passes {
            if pass.name() == PREPARE && std::mem::take(&mut is_unlinked) {
                runner.prepare_pipeline(modules, &mut Prepare::new(&self.profile))?;
                continue;
            }
            for (position, module) in modules.iter_mut().enumerate() {
                let values = self.values.get(position).unwrap_or(&defaults);
                progress |= self.run_one(module, pass, values, warnings, runner)?;
            }
        }
        if is_unlinked {
            StageLinker::default().run_in(runner, modules)?;
        }
        if progress {
            modules.iter().try_for_each(|module| verify(module, "the last pass"))?;
        }
        Ok(progress)
    }

    fn run_one(
        &self,
        module: &mut Module,
        pass: Pass,
        values: &Specialization,
        warnings: &mut Vec<Message>,
        runner: &mut Runner<'_>,
    ) -> std::result::Result<bool, Error> {
        let Self { profile, libraries, .. } = self;
        match pass.name() {
            OPTIMIZE => runner.optimize(module),
            PREPARE => runner.prepare(module, &mut Prepare::new(profile).libraries(libraries)),
            GROUPS => runner.run_with(module, GROUPS, |module| {
                let groups = lower::Groups::for_module(module, profile.groups.subgroup_size)?;
                groups.global_offset(true).run(module)
            }),
            MATRICES => runner.run_with(module, MATRICES, |module| {
                let matrices = lower::Matrices::for_module(module, profile.groups.subgroup_size)?;
                matrices.instructions(profile.matrices.instructions.iter().copied()).run(module)
            }),
            LIBCLC => runner.run_with(module, LIBCLC, |module| {
                lower::Libclc::default().libraries(libraries).run(module)
            }),
            SPECIALIZE => {
                runner.run_with(module, SPECIALIZE, |it| specialize(it, values, warnings))
            }
            _ => runner.run(module, pass),
        }
    }
}

pub(crate) fn specialize(
    module: &mut Module,
    values: &Specialization,
    warnings: &mut Vec<Message>,
) -> std::result::Result<bool, Error> {
    let done = passes::specialize(module, values)?;
    warnings.extend(done.warnings.iter().map(|text| Message::warning("invalid", text)));
    Ok(done.progress)
}
