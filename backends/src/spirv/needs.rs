//! The capabilities, the extensions and the version of the output.
//!
//! A module that came from SPIR-V keeps what that declared, and the writer picks the forms that stay
//! within it. Code that needs more is refused, unless it is allowed to add that. The grammar says what
//! each opcode and enumerant needs, often as a choice. Choices are settled last, so that one which is
//! already met adds nothing. An extension is preferred to a newer version.

use std::collections::BTreeSet;
use std::fmt::Display;

use spirv::{Capability, Op as Spv};
use spv2ir_grammar::{self as grammar, OperandKind, Requirement};
use spv2ir_ir::{Features, Module, Version};

use super::header::{Header, capability_needs, imply, version_of};
use super::{Error, Options};

#[derive(Default)]
pub(super) struct Needs {
    /// What the input declared, and then what the output does.
    header: Header,
    /// The input's version.
    original: Option<Version>,
    /// All of the input's extensions, which are the first choice.
    familiar: Vec<&'static str>,
    /// The version that the user asked for.
    asked: Option<Version>,
    /// What the output must stay within.
    limit: Option<Features>,
    /// The input's capabilities, with those that they imply.
    granted: BTreeSet<u32>,
    capabilities: BTreeSet<u32>,
    extensions: BTreeSet<&'static str>,
    enumerants: Vec<(OperandKind, u32)>,
    /// Lists of capabilities, of each of which one will do.
    alternatives: BTreeSet<&'static [Capability]>,
    /// The lowest version that serves, and what needs it.
    least: Option<(Version, String)>,
}

/// What leaves a choice of capabilities or of extensions.
struct Choice {
    name: String,
    capabilities: Vec<u32>,
    needs: Option<&'static Requirement>,
}

impl Needs {
    pub fn new(module: &Module, options: &Options) -> Result<Self, Error> {
        let asked = options.version;
        let (header, features) = (Header::kept(module, asked)?, &module.features);
        let mut granted = BTreeSet::new();
        header.capabilities.iter().for_each(|&capability| imply(&mut granted, capability));
        let familiar = features.names().filter_map(grammar::extension).map(|it| it.name).collect();
        let may_add = options.add_features || features.names().any(|it| it == Features::INCOMPLETE);
        let original = features.version;
        let limit = original.filter(|_| !may_add).map(|_| features.clone());
        Ok(Self { header, familiar, original, asked, limit, granted, ..Self::default() })
    }

    /// The version that the output is to have, unless it gets the lowest that serves.
    pub fn target(&self) -> Option<Version> {
        self.asked.or(self.original)
    }

    /// Whether the output is to have a version before `1.minor`.
    pub fn is_before(&self, minor: u8) -> bool {
        self.target().is_some_and(|version| version < Version::new(1, minor))
    }

    pub fn is_granted(&self, capability: Capability) -> bool {
        self.granted.contains(&(capability as u32))
    }

    pub fn is_extension_granted(&self, name: &str) -> bool {
        self.header.extensions.contains(name)
    }

    /// Whether the module came from SPIR-V that did without a capability.
    pub fn lacks(&self, capability: Capability) -> bool {
        self.original.is_some() && !self.is_granted(capability)
    }

    /// Whether the input declared an older or a vendor's capability, and not its successor.
    pub fn keeps_to(&self, older: Capability, successor: Capability) -> bool {
        self.is_granted(older) && !self.is_granted(successor)
    }

    pub fn capability(&mut self, capability: Capability) {
        self.numbered_capability(capability as u32);
    }

    /// A capability that the specification asks for, and that compilers leave out and validators
    /// let pass. Where the input ran without it, so does the output.
    pub fn unless_omitted(&mut self, capability: Capability) {
        if self.original.is_none() {
            self.capability(capability);
        }
    }

    pub fn one_of(&mut self, capabilities: &'static [Capability]) {
        self.alternatives.insert(capabilities);
    }

    /// For a capability that the `spirv` crate lacks.
    pub fn numbered_capability(&mut self, number: u32) {
        self.capabilities.insert(number);
    }

    /// Whether the code that has been written needs a capability.
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    /// Needs version `1.minor` for `what`.
    pub fn version(&mut self, minor: u8, what: impl Display) {
        self.at_least(Version::new(1, minor), what);
    }

    fn at_least(&mut self, version: Version, what: impl Display) {
        if self.least.as_ref().is_none_or(|least| least.0 < version) {
            self.least = Some((version, what.to_string()));
        }
    }

    /// Needs the capability of each bit of a mask, or else the version in which it became core.
    pub fn bits(&mut self, kind: OperandKind, mask: u32) {
        let bits = grammar::enumeration(kind).into_iter().flat_map(|it| it.enumerants());
        for bit in bits.filter(|bit| mask & bit.value != 0) {
            match *bit.requirement.capabilities {
                [] => self.enumerant(kind, bit.value),
                [only] => self.numbered_capability(only),
                // The instruction that takes the mask needs one of these itself.
                _ => {}
            }
        }
    }

    /// Needs what the grammar lists for an enumerant.
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) {
        if !self.enumerants.contains(&(kind, value)) {
            self.enumerants.push((kind, value));
        }
    }

    /// Declares an enumerant's capability, even where another implies it.
    pub fn capability_of(&mut self, kind: OperandKind, value: u32) {
        let Some(enumerant) = grammar::enumerant(kind, value) else { return };
        let options = enumerant.requirement.capabilities;
        if !options.iter().any(|option| self.granted.contains(option)) {
            self.capabilities.extend(choose(options));
        }
    }

    pub fn settle(mut self, opcodes: impl Iterator<Item = u16>) -> Result<Header, Error> {
        self.capability(Capability::Shader);
        let choices = self.choices(opcodes);
        let added = self.settle_capabilities(&choices)?;
        // What a declared capability only implies needs no extension of its own.
        let own: Vec<_> = added.union(&self.header.capabilities).copied().collect();
        self.settle_version(&choices, &own)?;
        self.settle_extensions(&choices, &own);
        self.limit.iter().try_for_each(|features| self.header.check_within(features))?;
        Ok(self.header)
    }

    fn choices(&self, opcodes: impl Iterator<Item = u16>) -> Vec<Choice> {
        let alternatives = self.alternatives.iter().map(|options| Choice {
            name: String::new(),
            capabilities: options.iter().map(|&it| it as u32).collect(),
            needs: None,
        });
        let enumerants = self.enumerants.iter().filter_map(|&(kind, value)| {
            grammar::enumerant(kind, value).map(|it| (it.name.to_owned(), &it.requirement))
        });
        let opcodes = opcodes.collect::<BTreeSet<_>>().into_iter().filter_map(grammar::opcode);
        let opcodes = opcodes.map(|info| (format!("Op{}", info.name), &info.requirement));
        let listed = enumerants.chain(opcodes).map(|(name, needs)| Choice {
            name,
            capabilities: needs.capabilities.to_vec(),
            needs: Some(needs),
        });
        let mut choices: Vec<_> = alternatives.chain(listed).collect();
        // What leaves no choice goes first, since it may meet the others.
        choices.sort_by_key(|choice| choice.capabilities.len());
        choices
    }

    /// Declares the capabilities that are missing. Gives them, with the new ones that they imply.
    fn settle_capabilities(&mut self, choices: &[Choice]) -> Result<BTreeSet<u32>, Error> {
        let mut implied = self.granted.clone();
        for &capability in self.capabilities.difference(&self.granted) {
            self.header.capabilities.insert(capability);
            imply(&mut implied, capability);
        }
        for Choice { capabilities: options, .. } in choices {
            if !options.is_empty() && !options.iter().any(|option| implied.contains(option)) {
                let chosen = choose(options).ok_or_else(|| {
                    let name = grammar::capability_name(options[0]);
                    Error::Unsupported(format!("what needs the capability {name}"))
                })?;
                self.header.capabilities.insert(chosen);
                imply(&mut implied, chosen);
            }
        }
        Ok(&implied - &self.granted)
    }

    fn settle_version(&mut self, choices: &[Choice], capabilities: &[u32]) -> Result<(), Error> {
        for choice in choices.iter().filter(|choice| choice.capabilities.is_empty()) {
            let core = choice.needs.filter(|it| it.extensions.is_empty() && it.since != u32::MAX);
            core.into_iter().for_each(|it| self.at_least(version_of(it.since), &choice.name));
        }
        let is_lowered = self.asked.is_some() && self.asked < self.original;
        for &capability in capabilities {
            let Some(needs) = capability_needs(capability) else { continue };
            let is_proven = self.granted.contains(&capability) && !is_lowered;
            let extensions = needs.extensions.iter().filter_map(|name| grammar::extension(name));
            let firsts = extensions.map(|it| if is_proven { it.since } else { it.written_for });
            if let Some(first) = firsts.chain([needs.since]).min().filter(|&it| it != u32::MAX) {
                let name = grammar::capability_name(capability);
                self.at_least(version_of(first), format_args!("the capability {name}"));
            }
        }
        for extension in self.header.extensions.clone().into_iter().filter_map(grammar::extension) {
            self.at_least(version_of(extension.since), extension.name);
        }
        let (needed, what) = self.least.take().unwrap_or((Version::new(1, 0), String::new()));
        self.header.version = match self.asked {
            Some(asked) if asked < needed => return Err(Error::Version { what, needed, asked }),
            None if self.limit.is_some() && self.original < Some(needed) => {
                return Err(Error::Undeclared(format!("SPIR-V {needed} (for {what})")));
            }
            _ => self.target().map_or(needed, |target| target.max(needed)),
        };
        Ok(())
    }

    fn settle_extensions(&mut self, choices: &[Choice], capabilities: &[u32]) {
        if self.header.version >= Version::new(1, 6) {
            self.extensions.remove("SPV_KHR_non_semantic_info");
        }
        self.header.extensions.append(&mut self.extensions);
        let of_capabilities = capabilities.iter().filter_map(|&it| capability_needs(it));
        let listed = choices.iter().filter_map(|choice| choice.needs);
        let listed: Vec<_> = listed.filter(|needs| !self.comes_with_capability(needs)).collect();
        for needs in of_capabilities.chain(listed) {
            let Header { version, extensions, .. } = &mut self.header;
            let rank = |name: &&&str| (!self.familiar.contains(name), vendor_rank(name));
            let is_core = needs.since != u32::MAX && version_of(needs.since) <= *version;
            if !is_core && !needs.extensions.iter().any(|name| extensions.contains(name)) {
                extensions.extend(needs.extensions.iter().min_by_key(rank));
            }
        }
    }

    /// The grammar names only the extension that first had an opcode, and later ones reuse it.
    fn comes_with_capability(&self, needs: &Requirement) -> bool {
        let is_float_add = |it: &grammar::OpcodeInfo| it.requirement == *needs;
        let is_declared = |capability: &&u32| self.header.capabilities.contains(capability);
        let mut declared = needs.capabilities.iter().filter(is_declared);
        if self.original.is_none()
            && grammar::opcode(Spv::AtomicFAddEXT as u16).is_some_and(is_float_add)
        {
            // The extension for halves builds on the first, and the one for vectors does not.
            return declared.all(|&it| it == Capability::AtomicFloat16VectorNV as u32);
        }
        declared.any(|&it| capability_needs(it).is_some_and(|needs| needs.since == u32::MAX))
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
