//! The capabilities, the extensions and the version that the output needs.
//!
//! The grammar says what each opcode and enumerant needs, often as a choice. Choices are settled
//! last, so that one which is already met adds nothing. An extension is preferred to a newer version.

use std::collections::BTreeSet;

use rspirv::dr::Operand;
use rspirv::grammar::INSTRUCTION_TABLE;
use spirv::Capability;

use super::Error;

/// The minor number of a version of SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub u32);

impl Version {
    pub fn word(self) -> u32 {
        1 << 16 | self.0 << 8
    }
}

/// Extensions that need no declaration from this version on.
const PROMOTED: &[(&str, Version)] = &[
    ("SPV_KHR_16bit_storage", Version(3)),
    ("SPV_KHR_device_group", Version(3)),
    ("SPV_KHR_multiview", Version(3)),
    ("SPV_KHR_shader_ballot", Version(3)),
    ("SPV_KHR_shader_draw_parameters", Version(3)),
    ("SPV_KHR_storage_buffer_storage_class", Version(3)),
    ("SPV_KHR_variable_pointers", Version(3)),
    ("SPV_KHR_float_controls", Version(4)),
    ("SPV_KHR_no_integer_wrap_decoration", Version(4)),
    ("SPV_EXT_descriptor_indexing", Version(5)),
    ("SPV_KHR_8bit_storage", Version(5)),
    ("SPV_KHR_physical_storage_buffer", Version(5)),
    ("SPV_KHR_vulkan_memory_model", Version(5)),
    ("SPV_KHR_non_semantic_info", Version(6)),
];

/// The first version in which a capability may be declared, whatever the extensions.
fn first_version(capability: Capability) -> Version {
    use Capability::*;
    Version(match capability {
        FloatControls2 => 2,
        GroupNonUniform | VulkanMemoryModel | CooperativeMatrixKHR | QuadControlKHR => 3,
        GroupNonUniformPartitionedEXT => 3,
        RayTracingKHR | MeshShadingEXT | WorkgroupMemoryExplicitLayoutKHR => 4,
        ShaderInvocationReorderEXT | DescriptorHeapEXT => 4,
        TextureSampleWeightedQCOM | TextureBoxFilterQCOM | TextureBlockMatchQCOM => 4,
        CooperativeMatrixConversionsNV | CooperativeMatrixReductionsNV => 6,
        _ => 0,
    })
}

#[derive(Default)]
pub(super) struct Needs {
    capabilities: BTreeSet<Capability>,
    /// The numbers of capabilities that the `spirv` crate lacks.
    newer_capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    enumerants: Vec<Operand>,
    /// Lists of capabilities, of each of which one will do.
    alternatives: BTreeSet<&'static [Capability]>,
    version: Version,
}

/// What the module's header declares.
pub(super) struct Declared {
    pub capabilities: Vec<u32>,
    pub extensions: BTreeSet<&'static str>,
    pub version: Version,
}

impl Needs {
    pub fn capability(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
    }

    pub fn one_of(&mut self, capabilities: &'static [Capability]) {
        self.alternatives.insert(capabilities);
    }

    pub fn newer_capability(&mut self, number: u32) {
        self.newer_capabilities.insert(number);
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    pub fn version(&mut self, minor: u32) {
        self.version = self.version.max(Version(minor));
    }

    /// Needs whatever the grammar says that an enumerant needs.
    pub fn enumerant(&mut self, enumerant: Operand) {
        if !self.enumerants.contains(&enumerant) {
            self.enumerants.push(enumerant);
        }
    }

    pub fn settle(mut self, opcodes: impl Iterator<Item = u16>) -> Result<Declared, Error> {
        self.capability(Capability::Shader);
        let mut choices: Vec<_> =
            self.alternatives.iter().map(|options| (options.to_vec(), Vec::new())).collect();
        for enumerant in &self.enumerants {
            choices.push((enumerant.required_capabilities(), enumerant.required_extensions()));
        }
        let mut opcodes: BTreeSet<_> = opcodes.collect();
        // The grammar knows one of its two capabilities, and its writer has chosen.
        opcodes.remove(&(spirv::Op::CooperativeMatrixConvertNV as u16));
        for row in INSTRUCTION_TABLE.iter().filter(|row| opcodes.contains(&(row.opcode as u16))) {
            choices.push((row.capabilities.to_vec(), row.extensions.to_vec()));
        }
        // What leaves no choice goes first, since it may meet the others.
        choices.sort_by_key(|(capabilities, _)| capabilities.len());

        let mut implied = BTreeSet::new();
        self.capabilities.iter().for_each(|&capability| imply(&mut implied, capability));
        for (options, _) in &choices {
            if !options.is_empty() && !options.iter().any(|option| implied.contains(option)) {
                let chosen = choose(options)?;
                self.capabilities.insert(chosen);
                imply(&mut implied, chosen);
            }
        }
        let version = implied.iter().copied().map(first_version).fold(self.version, Version::max);

        let is_core = |name: &str| PROMOTED.iter().any(|row| row.0 == name && row.1 <= version);
        let of_capabilities = implied.iter().map(|&c| Operand::Capability(c).required_extensions());
        let mut extensions = self.extensions;
        for options in of_capabilities.chain(choices.into_iter().map(|choice| choice.1)) {
            if !options.iter().any(|name| is_core(name) || extensions.contains(name)) {
                extensions.extend(options.into_iter().min_by_key(|name| vendor_rank(name)));
            }
        }
        extensions.retain(|name| !is_core(name));
        let known = self.capabilities.into_iter().map(|capability| capability as u32);
        Ok(Declared {
            capabilities: known.chain(self.newer_capabilities).collect(),
            extensions,
            version,
        })
    }
}

/// Adds a capability and those that declaring it declares.
fn imply(implied: &mut BTreeSet<Capability>, capability: Capability) {
    let mut pending = vec![capability];
    while let Some(capability) = pending.pop() {
        if implied.insert(capability) {
            pending.extend(Operand::Capability(capability).required_capabilities());
        }
    }
}

/// The oldest capability that a shader may have, and NVIDIA's only when there is no other.
fn choose(options: &[Capability]) -> Result<Capability, Error> {
    use Capability::*;
    let allowed = options.iter().copied().filter(|option| !matches!(option, Kernel | Addresses));
    allowed
        .min_by_key(|&option| (matches!(option, MeshShadingNV | RayTracingNV), option))
        .ok_or_else(|| Error::Unsupported(format!("what needs the capability {:?}", options[0])))
}

fn vendor_rank(extension: &str) -> usize {
    ["SPV_KHR", "SPV_EXT"].iter().position(|prefix| extension.starts_with(prefix)).unwrap_or(2)
}
