//! New modules that stand for the same input as their source: a compact one, or one entry point's.

use super::{Copier, Copies, Result};
use crate::{EntryPoint, Modes, Module};

impl Module {
    /// Gives back the memory of removed code, and of the constants, types and names that nothing
    /// uses. The module's text stays the same, but all of its handles change: the result tells
    /// how. Until it returns, both the old module and the new one are in memory.
    ///
    /// # Errors
    /// Only when the module does not verify. It then stays as it was.
    pub fn compact(&mut self) -> Result<Copies> {
        let (compact, copies) = self.rebuild(|copier, target| {
            for file in self.source_files() {
                copier.source_file(target, file);
            }
            // Declaring them all first keeps their order.
            self.variables()
                .try_for_each(|(it, _)| copier.declare_variable(target, it).map(drop))?;
            self.functions()
                .try_for_each(|(it, _)| copier.declare_function(target, it).map(drop))?;
            for (old, _) in self.intrinsics() {
                let def = copier.intrinsic_def(target, old)?;
                copier.copies.intrinsics.insert(old, target.push_intrinsic(def));
            }
            self.variables().try_for_each(|(it, _)| copier.define_variable(target, it))?;
            self.functions().try_for_each(|(it, _)| copier.define_function(target, it))?;
            self.entry_points.iter().try_for_each(|entry| copier.entry_point(target, entry))
        })?;
        *self = compact;
        Ok(copies)
    }

    /// One of the entry points as a module of its own, with its interface and all that it reaches.
    /// As in translation, a kernel brings the initializers and finalizers, which follow it.
    ///
    /// # Errors
    /// Only when the module does not verify.
    pub fn extract(&self, entry: &EntryPoint) -> Result<Module> {
        let comes_along = |other: &&EntryPoint| {
            other.info.modes.intersects(Modes::INITIALIZER | Modes::FINALIZER)
                && (other.stage, self.text(other.name)) != (entry.stage, self.text(entry.name))
        };
        let mut entries =
            std::iter::once(entry).chain(self.entry_points.iter().filter(comes_along));
        let copied = self
            .rebuild(|copier, target| entries.try_for_each(|it| copier.entry_point(target, it)));
        copied.map(|(module, _)| module)
    }

    /// A module with the same settings and specialization constants, and what `fill` copies.
    fn rebuild(
        &self,
        fill: impl FnOnce(&mut Copier<'_>, &mut Module) -> Result,
    ) -> Result<(Module, Copies)> {
        let mut copier =
            Copier { keeps_words: true, has_spec_constants: true, ..Copier::new(self) };
        let mut target = Module::new(self.environment());
        (target.memory_model, target.descriptor_sizes) = (self.memory_model, self.descriptor_sizes);
        target.features.clone_from(&self.features);
        // It holds no more than its source, and may be how that gets back within the limit.
        target.memory_limit = usize::MAX;
        self.spec_constants.iter().for_each(|spec| copier.spec_constant(&mut target, spec));
        fill(&mut copier, &mut target)?;
        target.memory_limit = self.memory_limit;
        Ok((target, copier.copies))
    }
}
