//! What a module's header declares, and how much of the input's carries over.

use std::collections::BTreeSet;

use spirv::Capability;
use spv2ir_grammar::{self as grammar, OperandKind, Requirement};
use spv2ir_ir::{Features, Module, Version};

use super::Error;
use super::variables::has_workgroup_blocks;

const NEWEST: Version = Version::new(1, 6);

/// These follow from what is written. The input's may have served what is gone: a linked import, or
/// strings that were stripped.
const WORKED_OUT: &[&str] = &[
    Features::INCOMPLETE,
    grammar::sets::AMD_CLOCK,
    "Linkage",
    "VulkanMemoryModel",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_relaxed_extended_instruction",
    "SPV_GOOGLE_decorate_string",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
];

pub(super) struct Header {
    pub capabilities: BTreeSet<u32>,
    pub extensions: BTreeSet<&'static str>,
    pub version: Version,
}

impl Default for Header {
    fn default() -> Self {
        let (capabilities, extensions) = Default::default();
        Self { capabilities, extensions, version: Version::new(1, 0) }
    }
}

impl Header {
    /// The input's capabilities and extensions. Even those that no instruction needs are kept, since
    /// some change what the code means, and the device is known to have them all.
    pub fn kept(module: &Module, asked: Option<Version>) -> Result<Self, Error> {
        let (features, has_blocks) = (&module.features, has_workgroup_blocks(module));
        let target = asked.or(features.version);
        if let Some(version) = target.filter(|it| it.major != 1 || *it > NEWEST) {
            return Err(Error::UnknownVersion(version));
        }
        let (mut header, capabilities) =
            (Self::default(), grammar::enumeration(OperandKind::Capability));
        for name in features.names().filter(|name| !WORKED_OUT.contains(name)) {
            match (capabilities.and_then(|it| it.value_named(name)), grammar::extension(name)) {
                (Some(capability), _) => {
                    header.capabilities.extend(stand_in(capability, target, has_blocks))
                }
                (_, Some(extension)) => drop(header.extensions.insert(extension.name)),
                _ => return Err(Error::Unsupported(format!("the unknown feature {name:?}"))),
            }
        }
        Ok(header)
    }

    /// Refuses a capability or an extension that the input lacked. In another version, extensions
    /// stand in for what is not core.
    pub fn check_within(&self, features: &Features) -> Result<(), Error> {
        let numbers = grammar::enumeration(OperandKind::Capability);
        let mut granted = BTreeSet::new();
        imply(&mut granted, Capability::Shader as u32);
        for declared in features.names().filter_map(|name| numbers?.value_named(name)) {
            imply(&mut granted, declared);
            granted.extend(stand_in(declared, Some(self.version), true));
        }
        if let Some(&new) = self.capabilities.difference(&granted).next() {
            let name = grammar::capability_name(new);
            return Err(Error::Undeclared(format!("the capability {name}")));
        }
        let is_new = |name: &&&str| features.names().all(|it| it != **name);
        match self.extensions.iter().find(is_new) {
            Some(new) if features.version == Some(self.version) => {
                Err(Error::Undeclared(format!("the extension {new}")))
            }
            _ => Ok(()),
        }
    }

    pub fn version_word(&self) -> u32 {
        u32::from_be_bytes([0, self.version.major, self.version.minor, 0])
    }
}

/// What is declared for one of the input's capabilities.
fn stand_in(capability: u32, target: Option<Version>, has_workgroup_blocks: bool) -> Option<u32> {
    use Capability::*;
    let mut implied = BTreeSet::new();
    imply(&mut implied, capability);
    let implies = |other: Capability| implied.contains(&(other as u32));
    match Capability::from_u32(capability) {
        // It would forbid signed types.
        _ if implies(Kernel) => None,
        // It would ask for strides in workgroup memory, which has a layout only in blocks.
        _ if implies(WorkgroupMemoryExplicitLayoutKHR) && !has_workgroup_blocks => None,
        Some(ShaderLayer | ShaderViewportIndex)
            if target.is_some_and(|version| version < Version::new(1, 5)) =>
        {
            Some(ShaderViewportIndexLayerEXT as u32)
        }
        _ => Some(capability),
    }
}

pub(super) fn version_of(word: u32) -> Version {
    let [_, major, minor, _] = word.to_be_bytes();
    Version::new(major, minor)
}

pub(super) fn capability_needs(capability: u32) -> Option<&'static Requirement> {
    grammar::enumerant(OperandKind::Capability, capability).map(|it| &it.requirement)
}

/// Adds a capability and those that declaring it declares.
pub(super) fn imply(implied: &mut BTreeSet<u32>, capability: u32) {
    let mut pending = vec![capability];
    while let Some(capability) = pending.pop() {
        if implied.insert(capability) {
            pending.extend(capability_needs(capability).into_iter().flat_map(|it| it.capabilities));
        }
    }
}
