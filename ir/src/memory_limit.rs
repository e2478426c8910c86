//! The ceiling on a module's memory. Whatever can make much code from little checks it as it goes.

use crate::inst::InstData;
use crate::value::ValueData;
use crate::{Annotated, Annotation, FunctionDef, Module, VariableDef};

/// A module, or what is made from it, needs more memory than [`Module::memory_limit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the module needs more than its memory limit of {} MiB", *limit as f64 / f64::from(1 << 20))]
#[non_exhaustive]
pub struct MemoryLimitError {
    /// The limit, in bytes.
    pub limit: usize,
}

impl Module {
    /// The memory limit of a new module: 256 MiB, which holds about three million instructions.
    pub const DEFAULT_MEMORY_LIMIT: usize = 256 << 20;

    /// What an instruction with one result adds to [`Self::memory_used`], at the least.
    pub const BYTES_PER_INST: usize = size_of::<InstData>() + size_of::<ValueData>();

    /// The most bytes that passes let this module grow to, and that a backend writes from it.
    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// Sets [`Self::memory_limit`].
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit = bytes;
    }

    /// The bytes that the module holds, in constant time. Removed code still counts.
    pub fn memory_used(&self) -> usize {
        self.insts.bytes()
            + self.regions.bytes()
            + self.values.bytes()
            + self.value_lists.bytes()
            + self.region_lists.bytes()
            + self.attrs.bytes()
            + self.bits.bytes()
            + self.types.bytes()
            + size_of_val(self.names.as_slice())
            + self.variables.len() * size_of::<VariableDef>()
            + self.annotations.len() * size_of::<(Annotated, Annotation)>()
            + self.functions.len() * size_of::<FunctionDef>()
    }

    /// The bytes that the module may still grow by.
    pub fn memory_left(&self) -> usize {
        self.memory_limit.saturating_sub(self.memory_used())
    }

    /// Checks that the module is within its limit, and would be with this many more bytes.
    ///
    /// ```
    /// use spv2ir_ir::{Environment, Module};
    ///
    /// let module = Module::new(Environment::Shader);
    /// assert!(module.check_room(1_000 * Module::BYTES_PER_INST).is_ok());
    /// assert!(module.check_room(10_000_000 * Module::BYTES_PER_INST).is_err());
    /// ```
    pub fn check_room(&self, bytes: usize) -> Result<(), MemoryLimitError> {
        self.check_size(self.memory_used().saturating_add(bytes))
    }

    /// Checks the size of something apart from the module, such as a backend's output.
    pub fn check_size(&self, bytes: usize) -> Result<(), MemoryLimitError> {
        let limit = self.memory_limit;
        if bytes <= limit { Ok(()) } else { Err(MemoryLimitError { limit }) }
    }
}
