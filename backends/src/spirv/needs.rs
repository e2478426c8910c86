//! The capabilities, the extensions and the version that the output needs.
//!
//! The grammar says what each opcode and enumerant needs, often as a choice. Choices are settled
//! last, so that one which is already met adds nothing. An extension is preferred to a newer version.

use std::collections::BTreeSet;

use spirv::Capability;
use spv2ir_grammar::{self as grammar, OperandKind, Requirement};

use super::Error;

/// The minor number of a version of SPIR-V.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub u32);

impl Version {
    fn of_word(word: u32) -> Self {
        Self(word >> 8 & 0xff)
    }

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

/// The first version in which a capability may be declared. For most, it is that of its extension.
fn first_version(capability: u32) -> Version {
    use Capability::*;
    let extensions = needs_of(capability).into_iter().flat_map(|needs| needs.extensions);
    let earliest = extensions.filter_map(|name| grammar::extension(name)).map(|it| it.since).min();
    match Capability::from_u32(capability) {
        Some(FloatControls2) => Version(2),
        Some(GroupNonUniform | GroupNonUniformPartitionedEXT) => Version(3),
        Some(CooperativeMatrixKHR | QuadControlKHR) => Version(3),
        Some(RayTracingKHR | DescriptorHeapEXT) => Version(4),
        Some(CooperativeMatrixConversionsNV | CooperativeMatrixReductionsNV) => Version(6),
        _ => earliest.map_or(Version(0), Version::of_word),
    }
}

#[derive(Default)]
pub(super) struct Needs {
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    enumerants: Vec<Requirement>,
    /// Lists of capabilities, of each of which one will do.
    alternatives: BTreeSet<&'static [Capability]>,
    version: Version,
}

/// What the module's header declares.
pub(super) struct Declared {
    pub capabilities: BTreeSet<u32>,
    pub extensions: BTreeSet<&'static str>,
    pub version: Version,
}

impl Needs {
    pub fn capability(&mut self, capability: Capability) {
        self.numbered_capability(capability as u32);
    }

    pub fn one_of(&mut self, capabilities: &'static [Capability]) {
        self.alternatives.insert(capabilities);
    }

    /// For a capability that the `spirv` crate lacks.
    pub fn numbered_capability(&mut self, number: u32) {
        self.capabilities.insert(number);
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    pub fn version(&mut self, minor: u32) {
        self.version = self.version.max(Version(minor));
    }

    /// Needs the capability of each bit of a mask, or else the version in which it became core.
    pub fn bits(&mut self, kind: OperandKind, mask: u32) {
        let bits = grammar::enumeration(kind).into_iter().flat_map(|it| it.enumerants());
        for bit in bits.filter(|bit| mask & bit.value != 0) {
            match *bit.requirement.capabilities {
                [] => self.version(Version::of_word(bit.requirement.since).0),
                [only] => self.numbered_capability(only),
                // The instruction that takes the mask needs one of these itself.
                _ => {}
            }
        }
    }

    /// Needs the capabilities and extensions that the grammar lists for an enumerant.
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) {
        let needs = grammar::enumerant(kind, value).map(|enumerant| enumerant.requirement);
        self.enumerants.extend(needs.filter(|needs| !self.enumerants.contains(needs)));
    }

    /// Declares an enumerant's capability, even where another implies it.
    pub fn capability_of(&mut self, kind: OperandKind, value: u32) {
        let options = grammar::enumerant(kind, value).map(|it| it.requirement.capabilities);
        self.capabilities.extend(options.and_then(choose));
    }

    pub fn settle(mut self, opcodes: impl Iterator<Item = u16>) -> Result<Declared, Error> {
        self.capability(Capability::Shader);
        let numbers = |options: &[Capability]| options.iter().map(|&it| it as u32).collect();
        let mut choices: Vec<(Vec<u32>, &[&str])> =
            self.alternatives.iter().map(|options| (numbers(options), &[][..])).collect();
        let opcodes = opcodes.collect::<BTreeSet<_>>().into_iter().filter_map(grammar::opcode);
        for needs in self.enumerants.iter().chain(opcodes.map(|info| &info.requirement)) {
            choices.push((needs.capabilities.to_vec(), needs.extensions));
        }
        // What leaves no choice goes first, since it may meet the others.
        choices.sort_by_key(|(capabilities, _)| capabilities.len());

        let mut implied = BTreeSet::new();
        self.capabilities.iter().for_each(|&capability| imply(&mut implied, capability));
        for (options, _) in &choices {
            if !options.is_empty() && !options.iter().any(|option| implied.contains(option)) {
                let chosen = choose(options).ok_or_else(|| {
                    let name = grammar::capability_name(options[0]);
                    Error::Unsupported(format!("what needs the capability {name}"))
                })?;
                self.capabilities.insert(chosen);
                imply(&mut implied, chosen);
            }
        }
        let version = implied.iter().copied().map(first_version).fold(self.version, Version::max);

        let is_core = |name: &str| PROMOTED.iter().any(|row| row.0 == name && row.1 <= version);
        let of_capabilities =
            implied.iter().filter_map(|&it| needs_of(it)).map(|needs| needs.extensions);
        let mut extensions = self.extensions;
        for options in of_capabilities.chain(choices.into_iter().map(|choice| choice.1)) {
            if !options.iter().any(|name| is_core(name) || extensions.contains(name)) {
                extensions.extend(options.iter().min_by_key(|name| vendor_rank(name)));
            }
        }
        extensions.retain(|name| !is_core(name));
        Ok(Declared { capabilities: self.capabilities, extensions, version })
    }
}

fn needs_of(capability: u32) -> Option<&'static Requirement> {
    grammar::enumerant(OperandKind::Capability, capability).map(|it| &it.requirement)
}

/// Adds a capability and those that declaring it declares.
fn imply(implied: &mut BTreeSet<u32>, capability: u32) {
    let mut pending = vec![capability];
    while let Some(capability) = pending.pop() {
        if implied.insert(capability) {
            pending.extend(needs_of(capability).into_iter().flat_map(|needs| needs.capabilities));
        }
    }
}

/// The oldest capability that a shader may have, and NVIDIA's only when there is no other.
fn choose(options: &[u32]) -> Option<u32> {
    use Capability::*;
    let is_among = |option, listed: [Capability; 2]| listed.map(|it| it as u32).contains(&option);
    let allowed = options.iter().copied().filter(|&option| !is_among(option, [Kernel, Addresses]));
    allowed.min_by_key(|&option| (is_among(option, [MeshShadingNV, RayTracingNV]), option))
}

/// KHR comes before EXT, and that before a vendor, unless drivers have had the other for longer.
fn vendor_rank(extension: &str) -> usize {
    const RECENT: &[&str] =
        &["SPV_EXT_cooperative_matrix_maintenance1", "SPV_KHR_opacity_micromap"];
    let rank = ["SPV_KHR", "SPV_EXT"].iter().position(|prefix| extension.starts_with(prefix));
    if RECENT.contains(&extension) { usize::MAX } else { rank.unwrap_or(2) }
}
