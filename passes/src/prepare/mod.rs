//! A driver's whole pipeline, from a profile.
//!
//! This file has the order of the steps. Each subject's steps are methods of [`Job`] in a file of
//! its own, and what a GPU has of that subject is in the file of the same name under `profile/`.

mod arithmetic;
mod check;
mod groups;
mod io;
mod matrices;
mod memory;
mod pipeline;
pub mod profile;
mod textures;

use spv2ir_ir::{Builder, Module, Value};

pub use self::pipeline::prepare_pipeline;

use self::profile::Profile;
use crate::lower::Descriptor;
use crate::opt::regroup;
use crate::rewrite::query::require_specialized;
use crate::rewrite::{Lowering, lower_together};
use crate::{Error, Runner};

/// About how many instructions the lowerings write for each that they are given.
const GROWTH: usize = 4;

/// A module with more instructions grows only as it must, since that much room comes as fresh pages.
const MAX_RESERVING: usize = 1 << 14;

/// Optimizes a module, and lowers it to what the profile's GPU has.
///
/// # Errors
/// When the module needs something that the GPU lacks and no lowering supplies, or outgrows its
/// memory limit.
///
/// # Examples
/// ```
/// # use spv2ir_ir::{Module, Op};
/// # use spv2ir_passes::{Profile, prepare};
/// let mut module: Module = r#"
///     fn @f(%a: f32x3) -> f32 export="f" {
///       %length = length %a
///       return %length
///     }"#
/// .parse()?;
/// prepare(&mut module, &Profile::default())?;
/// assert!(module.has_op(Op::Sqrt));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn prepare(module: &mut Module, profile: &Profile) -> Result<(), Error> {
    Prepare::new(profile).run(module).map(drop)
}

type DescriptorCallback<'p> = dyn FnMut(&mut Builder<'_>, &Descriptor) -> Option<Value> + 'p;

/// [`prepare`] with a driver's callbacks. [`Runner::prepare`] runs it under an observer.
pub struct Prepare<'p> {
    profile: &'p Profile,
    descriptors: Option<Box<DescriptorCallback<'p>>>,
    lowerings: Vec<Box<dyn Lowering + 'p>>,
    libraries: &'p [&'p Module],
    /// The layout that a pipeline's stages share, when the profile has none.
    shared_layout: Option<crate::lower::Layout>,
}

impl<'p> Prepare<'p> {
    /// For this profile, with no callbacks.
    pub fn new(profile: &'p Profile) -> Self {
        Self {
            profile,
            descriptors: None,
            lowerings: Vec::new(),
            libraries: &[],
            shared_layout: None,
        }
    }

    /// Lets `callback` write each descriptor, as
    /// [`Bindings::callback`](crate::lower::Bindings::callback) describes.
    pub fn descriptors(
        self,
        callback: impl FnMut(&mut Builder<'_>, &Descriptor) -> Option<Value> + 'p,
    ) -> Self {
        Self { descriptors: Some(Box::new(callback)), ..self }
    }

    /// Adds a driver's own lowering to the walk that lowers arithmetic, where it is asked first.
    /// Inputs, descriptors and addresses are lowered by then.
    pub fn lowering(mut self, lowering: impl Lowering + 'p) -> Self {
        self.lowerings.push(Box::new(lowering));
        self
    }

    /// Takes a kernel's math from libclc, as [`Libclc`](crate::lower::Libclc) does.
    pub fn libraries(self, libraries: &'p [&'p Module]) -> Self {
        Self { libraries, ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&mut self, module: &mut Module) -> Result<bool, Error> {
        Runner::new().prepare(module, self)
    }
}

impl Runner<'_> {
    /// Runs the steps of [`prepare`], and returns whether any changed the module.
    pub fn prepare(&mut self, module: &mut Module, how: &mut Prepare<'_>) -> Result<bool, Error> {
        let early = Job::new(module, how, self).before_linking()?;
        Ok(Job::new(module, how, self).after_linking()? || early)
    }
}

/// The work on one module, on one side of linking.
struct Job<'j, 'p, 'o> {
    module: &'j mut Module,
    profile: &'p Profile,
    callbacks: &'j mut Prepare<'p>,
    runner: &'j mut Runner<'o>,
    progress: bool,
}

impl<'j, 'p, 'o> Job<'j, 'p, 'o> {
    fn new(module: &'j mut Module, how: &'j mut Prepare<'p>, runner: &'j mut Runner<'o>) -> Self {
        Self { module, profile: how.profile, callbacks: how, runner, progress: false }
    }

    /// Leaves optimized code whose inputs and outputs are named by location.
    fn before_linking(mut self) -> Result<bool, Error> {
        require_specialized(self.module, "prepare")?;
        self.profile
            .check_ranges()
            .map_err(|reason| Error::Unsupported { pass: "prepare", reason })?;
        self.link_math()?;
        self.add_output_temporaries()?;
        self.optimize()?;
        self.lower_matrices()?;
        if self.profile.tuning.unroll_loops {
            self.unroll()?;
        }
        self.remove_dynamic_indices()?;
        let floats = self.profile.tuning.goal().floats;
        self.step("regroup-floats", |it| Ok(regroup::run(it, floats)))?;
        if self.module.inst_count() <= MAX_RESERVING {
            self.module.reserve(GROWTH * self.module.inst_count());
        }
        self.check_interface()?;
        self.lower_io()?;
        Ok(self.progress)
    }

    /// Leaves what instruction selection reads.
    fn after_linking(mut self) -> Result<bool, Error> {
        self.check_images()?;
        self.lower_textures()?;
        self.lower_rasterization()?;
        self.lower_groups()?;
        self.lower_memory()?;
        self.lower_arithmetic()?;
        self.lower_rounding()?;
        self.progress |= self.runner.tidy(self.module, self.profile.tuning.goal())?;
        self.split_selects()?;
        let wide = self.profile.arithmetic.int64 && !self.profile.arithmetic.lanes.is_scalar();
        self.step("move-code", |it| Ok(crate::opt::motion::run(it, wide)))?;
        self.fuse()?;
        let profile = self.profile;
        self.step("check-profile", |it| profile.check(it).map(|()| false))?;
        Ok(self.progress)
    }

    fn unroll(&mut self) -> Result<(), Error> {
        let goal = self.profile.tuning.goal();
        self.progress |=
            self.runner.unroll(self.module, Default::default(), |runner, module, _| {
                runner.optimize_for(module, goal).map(drop)
            })?;
        Ok(())
    }

    fn optimize(&mut self) -> Result<(), Error> {
        self.progress |= self.runner.optimize_for(self.module, self.profile.tuning.goal())?;
        Ok(())
    }

    /// Runs a pass under a name, and returns whether it changed the module.
    fn step(
        &mut self,
        name: &'static str,
        pass: impl FnOnce(&mut Module) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let progress = self.runner.run_with(self.module, name, pass)?;
        self.progress |= progress;
        Ok(progress)
    }

    /// Runs lowerings in one walk, unless the module has no op that one of them wants.
    fn walk(
        &mut self,
        name: &'static str,
        lowerings: &mut [&mut dyn Lowering],
    ) -> Result<bool, Error> {
        let has_work = self.module.has_any_op(|op| lowerings.iter().any(|it| it.wants(op)));
        Ok(has_work && self.step(name, |module| lower_together(module, lowerings))?)
    }
}
