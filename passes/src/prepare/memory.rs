//! The steps for descriptors, addresses and robustness.

use spv2ir_ir::{InstRef, Op, Space};

use super::Job;
use super::profile::{AddressFormat, Memory, Predicates, Profile};
use crate::opt::arrays;
use crate::rewrite::query::bodies;
use crate::rewrite::remove_unused;
use crate::set::Set;
use crate::{Error, MemoryOptimizer, lower};

impl Job<'_, '_, '_> {
    /// Checks texels. It comes before the other lowerings of textures, which its queries may need.
    pub(super) fn check_images(&mut self) -> Result<(), Error> {
        let robustness = &self.profile.robustness;
        let images = lower::RobustImages::default().null_descriptors(robustness.null_images);
        if robustness.images
            && !self.profile.textures.in_memory
            && self.module.has_any_op(|op| images.wants(op))
        {
            self.step("lower-robust-images", |it| images.run(it))?;
        }
        Ok(())
    }

    /// Clamps the indices into inputs and outputs, whose derefs `lower-io` then removes.
    pub(super) fn check_interface(&mut self) -> Result<(), Error> {
        let checked = &self.profile.robustness.spaces;
        let spaces =
            || [Space::Input, Space::Output].into_iter().filter(|&it| checked.contains(it));
        let may_stray = |index: InstRef<'_>| {
            spaces().any(|it| self.module.type_of(index.result()).points_into(it))
                && !lower::is_in_range(self.module, index)
        };
        if !checked.is_empty()
            && !self.module.environment().is_kernel()
            && self.module.insts_of(Op::Index).any(may_stray)
        {
            let clamps = lower::Addresses::only([]).check_bounds(spaces());
            self.step("clamp-io-indices", |it| clamps.run_unswept(it))?;
        }
        Ok(())
    }

    pub(super) fn lower_memory(&mut self) -> Result<(), Error> {
        let (memory, robustness) = (&self.profile.memory, &self.profile.robustness);
        if self.module.has_any_op(lower::is_atomic) {
            self.step("lower-unshared-atomics", lower::lower_unshared_atomics)?;
        }
        let has_private = self.module.variables().any(|(_, def)| def.space() == Space::Private);
        if memory.constant_data && (has_private || self.module.has_op(Op::Local)) {
            self.step("lower-tables", |it| lower::Tables::default().run_unswept(it))?;
        }
        self.step("lower-descriptors", |it| lower::Descriptors::default().run_unswept(it))?;
        let mut checked = self.profile.checked_spaces();
        // `lower-bindings` bounds only accesses at an offset, which a matrix's is not.
        let has_matrices = self.module.has_any_op(|op| matches!(op, Op::CmatLoad | Op::CmatStore));
        if has_matrices {
            memory.bounded_spaces().iter().for_each(|it| checked.insert(it));
        }
        let addresses = lower::Addresses::only(Space::ALL.iter().copied())
            .buffer_align(memory.buffer_align)
            .check_bounds(checked.iter())
            .predicated(true)
            .size_aligns(robustness.uniform_size_align, robustness.storage_size_align);
        self.step("lower-addresses", |module| {
            let is_changed = addresses.run_unswept(module)?;
            // The steps since `lower-io` have left their derefs to this one.
            remove_unused(module, &bodies(module));
            Ok(is_changed)
        })?;
        let pointers = lower::Pointers::default().keep_offsets(memory.pointer_offsets);
        self.step("lower-pointers", |it| pointers.run(it))?;
        // Bindings tell what may alias, but only a callback's answer tells whether it gives a bound.
        let has_callback = self.callbacks.descriptors.is_some();
        if !has_callback {
            self.optimize_memory(memory.bounded_spaces(), !robustness.spaces.is_empty())?;
        }
        self.lower_non_uniform()?;
        self.lower_bindings(checked)?;
        if has_callback {
            self.optimize_memory(Set::new(), true)?;
        }
        self.lower_accesses()
    }

    /// Frees local arrays of their dynamic indices, unless those are to be checked.
    pub(super) fn remove_dynamic_indices(&mut self) -> Result<(), Error> {
        if self.module.has_op(Op::Local)
            && !self.profile.checked_spaces().contains(Space::Function)
            && self.step("index-arrays", |it| Ok(arrays::remove_dynamic_indices(it)))?
        {
            self.optimize()?;
        }
        Ok(())
    }

    /// `checked_later` has the spaces whose bounds checks are still to come. Accesses are compared by
    /// their bases and conditions, so `has_repeats` first makes equal ones one value.
    fn optimize_memory(
        &mut self,
        checked_later: Set<Space>,
        has_repeats: bool,
    ) -> Result<(), Error> {
        if has_repeats {
            self.step("simplify", |it| Ok(crate::simplify(it)))?;
        }
        let optimizer = MemoryOptimizer::default()
            .sizes(self.profile.memory.lowering())
            .checked_later(checked_later.iter());
        self.step("optimize-memory", |it| Ok(optimizer.run(it))).map(drop)
    }

    fn lower_non_uniform(&mut self) -> Result<(), Error> {
        let has = &self.profile.descriptors;
        let any_images = has.non_uniform_images || self.profile.textures.in_memory;
        let loops =
            lower::NonUniform::default().buffers(!has.non_uniform_buffers).images(!any_images);
        if !(has.non_uniform_buffers && any_images)
            && self.step("lower-non-uniform", |it| loops.run(it))?
        {
            // The loops have subgroup ops, which the GPU may lack too.
            self.lower_groups()?;
        }
        Ok(())
    }

    fn lower_bindings(&mut self, checked: Set<Space>) -> Result<(), Error> {
        let profile = self.profile;
        let mut bindings = lower::Bindings::default()
            .layout(profile.descriptors.layout.as_ref().or(self.callbacks.shared_layout.as_ref()))
            .formats(profile.memory.uniform_format, profile.memory.storage_format)
            .already_checked(checked.iter())
            .clamp_indices(
                profile.descriptors.layout.is_some()
                    && profile.robustness.spaces.contains(Space::Resource),
            );
        if let Some(callback) = &mut self.callbacks.descriptors {
            bindings = bindings.callback(callback);
        }
        self.progress |=
            self.runner.run_with(self.module, "lower-bindings", move |it| bindings.run(it))?;
        Ok(())
    }

    /// Lowers the variables that a step adds after [`Self::lower_memory`].
    pub(super) fn lower_late_variables(&mut self) -> Result<(), Error> {
        let addresses = lower::Addresses::only([Space::Function, Space::Private]);
        if self.step("lower-addresses", |it| addresses.run(it))? {
            self.lower_accesses()?;
        }
        Ok(())
    }

    fn lower_accesses(&mut self) -> Result<(), Error> {
        let memory = &self.profile.memory;
        // Accesses share a branch only once their equal conditions are one value.
        if memory.predicates != Predicates::Native && !self.profile.robustness.spaces.is_empty() {
            self.step("simplify", |it| Ok(crate::simplify(it)))?;
        }
        let accesses = memory.lowering();
        self.step("lower-accesses", |it| accesses.run(it)).map(drop)
    }
}

impl Profile {
    /// The spaces that it checks, and those that a step may move their objects to.
    fn checked_spaces(&self) -> Set<Space> {
        let moves = [
            (Space::Output, Space::Private, !self.io.output_memory),
            (Space::Private, Space::Function, true),
            (Space::Function, Space::Constant, self.memory.constant_data),
        ];
        let mut spaces = self.robustness.spaces;
        for (from, to, is_made) in moves {
            if is_made && spaces.contains(from) {
                spaces.insert(to);
            }
        }
        spaces
    }
}

impl Memory {
    fn bounded_spaces(&self) -> Set<Space> {
        let formats =
            [(Space::Uniform, self.uniform_format), (Space::Storage, self.storage_format)];
        formats
            .into_iter()
            .filter(|it| it.1 == AddressFormat::BoundedAddress)
            .map(|it| it.0)
            .collect()
    }

    /// Whether it lacks every form of an op.
    pub(super) fn lacks(&self, op: Op) -> bool {
        match op {
            Op::BufferStart | Op::PtrDiff | Op::PtrEq | Op::ArrayLength | Op::InBuffer => true,
            Op::Copy | Op::CopyBytes => true,
            Op::LoadIf | Op::StoreIf => self.predicates != Predicates::Native,
            _ => false,
        }
    }

    pub(super) fn lowering(&self) -> lower::Accesses {
        lower::Accesses::new(self.accesses)
            .sizes_in([Space::Workgroup, Space::TaskPayload], self.workgroup_accesses)
            .sizes_in([Space::Function, Space::Private], self.scratch_accesses)
            .predicates(self.predicates)
    }
}
