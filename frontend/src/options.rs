//! What the caller chooses about a translation.

use std::collections::BTreeSet;

use spv2ir_ir::{Module, SpecValue, Specialization, Stage};

use crate::TargetEnv;

/// The choices for [`translate`](crate::translate). The default takes every entry point and export.
///
/// ```
/// # use spv2ir_frontend as spv2ir;
/// let assembly = spv2ir::assemble(
///     "OpCapability Shader
///      OpCapability Linkage
///      OpMemoryModel Logical GLSL450
///      OpDecorate %samples SpecId 3
///      %uint = OpTypeInt 32 0
///      %samples = OpSpecConstant %uint 4",
/// )?;
/// let options = spv2ir::Options::default().specialize(3, 8).strict(true);
/// let samples = spv2ir::translate(assembly.words(), &options)?.module.spec_constants[0];
/// assert_eq!((samples.default, samples.value), (4, 8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Hash)]
pub struct Options {
    pub(crate) entry_point: Option<String>,
    pub(crate) stage: Option<Stage>,
    pub(crate) specialization: Specialization,
    pub(crate) open_spec_constants: bool,
    pub(crate) requires_open: bool,
    /// The SpecIds that each earlier try has found that it cannot leave open.
    pub(crate) fixed: Vec<BTreeSet<u32>>,
    pub(crate) capabilities: Option<BTreeSet<u32>>,
    pub(crate) image_descriptor_size: u32,
    pub(crate) sampler_descriptor_size: u32,
    pub(crate) buffer_descriptor_size: u32,
    pub(crate) fix_storage_class: bool,
    pub(crate) strict: bool,
    pub(crate) target_env: Option<TargetEnv>,
    pub(crate) features: Features,
    pub(crate) memory_limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            entry_point: None,
            stage: None,
            specialization: Specialization::default(),
            open_spec_constants: false,
            requires_open: false,
            fixed: Vec::new(),
            capabilities: None,
            image_descriptor_size: 64,
            sampler_descriptor_size: 32,
            buffer_descriptor_size: 64,
            fix_storage_class: false,
            strict: false,
            target_env: None,
            features: Features::default(),
            memory_limit: Module::DEFAULT_MEMORY_LIMIT,
        }
    }
}

impl Options {
    /// Takes only the entry points of this name, and what they reach. The module's initializer and
    /// finalizer kernels follow them, since every kernel depends on those.
    #[must_use]
    pub fn entry_point(self, name: impl Into<String>) -> Self {
        Self { entry_point: Some(name.into()), ..self }
    }

    /// Takes only the entry points of this stage, and what they reach.
    #[must_use]
    pub fn stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Sets a specialization constant. The module must have this id, with a type that holds the value.
    #[must_use]
    pub fn specialize(self, id: u32, value: impl Into<SpecValue>) -> Self {
        Self { specialization: self.specialization.set(id, value), ..self }
    }

    /// Sets a specialization constant as Vulkan does: to as many bytes as its type has (four for a
    /// bool), in the host's order. An id that the module lacks is ignored.
    #[must_use]
    pub fn specialize_bytes(self, id: u32, bytes: &[u8]) -> Self {
        Self { specialization: self.specialization.set_bytes(id, bytes), ..self }
    }

    /// Leaves open the specialization constants that are not set here, for the pass `specialize` or
    /// for SPIR-V output. One whose value translation needs, as it does a scope's, keeps its default,
    /// with a warning that names it.
    #[must_use]
    pub fn open_spec_constants(self, open_spec_constants: bool) -> Self {
        Self { open_spec_constants, requires_open: false, ..self }
    }

    /// As [`Self::open_spec_constants`], but a shader is refused if one of them cannot stay open.
    /// Use it for SPIR-V output, where a pipeline's value for a fixed constant would be ignored.
    #[must_use]
    pub fn require_open_spec_constants(self) -> Self {
        Self { open_spec_constants: true, requires_open: true, ..self }
    }

    /// Lists the SPIR-V capabilities that the driver has, by number. A module that declares
    /// another, or uses another without declaring it, gets a warning.
    #[must_use]
    pub fn capabilities(self, numbers: impl IntoIterator<Item = u32>) -> Self {
        Self { capabilities: Some(numbers.into_iter().collect()), ..self }
    }

    /// Sets the bytes that an image, a sampler and a buffer or acceleration structure take in a
    /// descriptor heap. The defaults are 64, 32 and 64.
    #[must_use]
    pub fn descriptor_sizes(self, image: u32, sampler: u32, buffer: u32) -> Self {
        Self {
            image_descriptor_size: image,
            sampler_descriptor_size: sampler,
            buffer_descriptor_size: buffer,
            ..self
        }
    }

    /// Gives each pointer the storage class of the variable that it derives from, whatever its type says.
    #[must_use]
    pub fn fix_storage_class(self, fix_storage_class: bool) -> Self {
        Self { fix_storage_class, ..self }
    }

    /// Checks all of SPIR-V's rules, refuses the invalid modules that otherwise get a warning, and
    /// looks for [more than one error](crate::Error::diagnostics).
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Self { strict: strict || self.target_env.is_some(), ..self }
    }

    /// Adds the rules of a version of Vulkan to those of [strict](Self::strict) mode, which it implies.
    #[must_use]
    pub fn target_env(self, target_env: TargetEnv) -> Self {
        Self { target_env: Some(target_env), strict: true, ..self }
    }

    /// Sets the most bytes that the IR may take, in translation and in the passes and backends that
    /// follow: its [`Module::memory_limit`]. The default is 256 MiB.
    #[must_use]
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// What [`Self::memory_limit`] has set.
    #[doc(hidden)]
    pub fn max_bytes(&self) -> usize {
        self.memory_limit
    }

    pub(crate) fn picks_entry_points(&self) -> bool {
        self.entry_point.is_some() || self.stage.is_some()
    }
}

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What the device takes beyond its target environment.
        #[derive(Clone, Copy, Debug, Default, Hash)]
        pub(crate) struct Features {
            $(pub $name: bool,)*
        }

        /// These loosen the rules of a [target environment](Self::target_env), as spirv-val's flags
        /// of the same names do. All are off by default.
        impl Options {
            $($(#[$doc])*
            #[must_use]
            pub fn $name(mut self, is_on: bool) -> Self {
                self.features.$name = is_on;
                self
            })*
        }
    };
}

features! {
    /// Lets a vector in a block be aligned as its components are, as Vulkan 1.1 and later do.
    relax_block_layout,
    /// Lets a uniform buffer be laid out as a storage buffer is.
    uniform_buffer_standard_layout,
    /// Lets the members of buffers and push constants be aligned as their scalars are.
    scalar_block_layout,
    /// Lets the members of workgroup blocks be aligned as their scalars are.
    workgroup_scalar_block_layout,
    /// Leaves out Vulkan's rules for the layout of blocks.
    skip_block_layout,
    /// Allows the mode LocalSizeId, as Vulkan 1.3 and later do.
    allow_localsizeid,
    /// Allows the image operand Offset outside gathers.
    allow_offset_texture_operand,
    /// Allows bit counts, reversals and fields of integers that do not have 32 bits.
    allow_vulkan_32_bit_bitwise,
}
