//! The capabilities, extensions and version that each opcode and operand needs.

use std::fmt::Display;

use rspirv::grammar::OperandKind;
use smallvec::SmallVec;
use spirv::Capability;
use spv2ir_ir::{Features, MemoryModel};

use crate::builder::prelude::*;
use crate::builder::state::fail::{enumerant_name, kind_name};
use crate::decode::{HEADER_WORDS, Text, Version, instructions};
use crate::grammar::{self, Enumerant, Extension, Requirement};

/// What the module has declared.
#[derive(Default)]
pub struct Declared {
    /// A bit for each of the first capabilities, which most checks ask about.
    core: u64,
    /// One of the capabilities needs a version or an extension.
    has_later_feature: bool,
    later: SmallVec<[u32; 8]>,
    extensions: SmallVec<[&'static str; 4]>,
}

impl Declared {
    /// Whether it has one of [`Requirement::sufficient`].
    #[inline(always)]
    pub fn suffices(&self, sufficient: u64) -> bool {
        (self.core | Requirement::NOTHING) & sufficient != 0
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.has_number(capability as u32)
    }

    #[inline]
    pub fn has_number(&self, capability: u32) -> bool {
        if capability < 63 {
            self.core >> capability & 1 != 0
        } else {
            self.later.contains(&capability)
        }
    }

    /// Adds a capability, and those that it implies.
    pub fn add(&mut self, capability: u32) {
        if self.has_number(capability) {
            return;
        }
        self.insert(capability);
        if let Some(enumerant) = grammar::enumerant(OperandKind::Capability, capability) {
            self.has_later_feature |= !enumerant.requirement.is_in_every_version();
            enumerant.requirement.capabilities.iter().for_each(|&implied| self.add(implied));
        }
    }

    fn insert(&mut self, capability: u32) {
        if capability < 63 { self.core |= 1 << capability } else { self.later.push(capability) }
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(&name)
    }

    pub fn add_extension(&mut self, name: &'static str) {
        if !self.has_extension(name) {
            self.extensions.push(name);
        }
    }
}

/// Names an enumerant only if a message needs it.
struct Subject(OperandKind, u32);

impl Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} {}", kind_name(self.0), enumerant_name(self.0, self.1))
    }
}

impl Builder<'_> {
    #[inline(never)]
    fn require(&mut self, needs: &Requirement, subject: &dyn Display) -> Result {
        let is_declared = |&number: &u32| self.declared.has_number(number);
        if !needs.capabilities.is_empty() && !needs.capabilities.iter().any(is_declared) {
            self.lacks_capability(needs.capabilities, subject)?;
        }
        // What lists a capability and no extension comes with whatever brought that capability.
        let comes_with_capability = !needs.capabilities.is_empty() && needs.extensions.is_empty();
        if comes_with_capability && self.version.0 <= needs.until {
            return Ok(());
        }
        self.require_version(needs, subject)
    }

    /// Requires one of these capabilities, if there are any.
    #[inline(always)]
    pub fn require_any(&mut self, capabilities: &[Capability], subject: &dyn Display) -> Result {
        if capabilities.is_empty()
            || capabilities.iter().any(|&capability| self.declared.has(capability))
        {
            return Ok(());
        }
        let numbers: SmallVec<[u32; 8]> = capabilities.iter().map(|&it| it as u32).collect();
        self.lacks_capability(&numbers, subject)
    }

    /// Goes on as if one of these capabilities had been declared, which the driver must then have.
    #[cold]
    pub fn lacks_capability(&mut self, choices: &[u32], subject: &dyn Display) -> Result {
        let names = choices.iter().map(|&number| grammar::capability_name(number));
        let names = names.collect::<Vec<_>>().join(" or ");
        self.tolerate_undeclared(error!(Invalid, "{subject} needs the capability {names}"))?;
        self.check_driver_has(choices);
        if let &[only] = choices {
            self.declared.insert(only);
        }
        Ok(())
    }

    /// Warns unless the driver has one of these capabilities.
    pub fn check_driver_has(&mut self, choices: &[u32]) {
        let Some(listed) = &self.options.capabilities else { return };
        if !choices.iter().any(|number| listed.contains(number)) {
            let names = choices.iter().map(|&it| enumerant_name(OperandKind::Capability, it));
            let names = names.collect::<Vec<_>>().join(" or ");
            self.warn(error!(Unsupported, "the driver lacks the capability {names}"));
        }
    }

    /// As [`Self::require`]. An opcode also comes with any extension's capability that it lists,
    /// though the grammar names only the extension that first had it.
    #[inline(never)]
    pub fn require_opcode(&mut self, needs: &Requirement) -> Result {
        let brings_it = |&capability: &u32| {
            let enumerant = grammar::enumerant(OperandKind::Capability, capability);
            self.declared.has_number(capability)
                && enumerant.is_some_and(|it| it.requirement.since == u32::MAX)
        };
        if needs.capabilities.iter().any(brings_it) { Ok(()) } else { self.require(needs, &"it") }
    }

    #[inline]
    fn require_version(&mut self, needs: &Requirement, subject: &dyn Display) -> Result {
        if (needs.since..=needs.until).contains(&self.version.0) {
            Ok(())
        } else {
            self.require_extension(needs, subject)
        }
    }

    #[cold]
    fn require_extension(&mut self, needs: &Requirement, subject: &dyn Display) -> Result {
        let (since, extensions) = (Version(needs.since), needs.extensions);
        let error = if self.version.0 > needs.until {
            error!(Invalid, "{subject} was removed after SPIR-V {}", Version(needs.until))
        } else if extensions.iter().any(|name| self.declared.has_extension(name)) {
            return Ok(());
        } else {
            match (needs.since == u32::MAX, extensions.is_empty()) {
                (true, true) => return Ok(()),
                (true, false) => {
                    error!(Invalid, "{subject} needs the extension {}", extensions.join(" or "))
                }
                (false, true) => error!(Invalid, "{subject} needs SPIR-V {since}"),
                (false, false) => error!(
                    Invalid,
                    "{subject} needs SPIR-V {since} or the extension {}",
                    extensions.join(" or ")
                ),
            }
        };
        self.tolerate_undeclared(error)
    }

    #[cold]
    fn tolerate_undeclared(&mut self, error: crate::Error) -> Result {
        self.remember(Features::INCOMPLETE);
        self.tolerate(error)
    }

    /// An enumerant that is known, and that this module may use.
    #[inline(always)]
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) -> Result<&'static Enumerant> {
        let Some(enumerant) = grammar::enumerant(kind, value) else {
            return Err(self.fail_with_enum(kind, value));
        };
        if !self.declared.suffices(enumerant.sufficient) {
            self.require_enumerant(kind, enumerant)?;
        }
        Ok(enumerant)
    }

    #[cold]
    fn require_enumerant(&mut self, kind: OperandKind, enumerant: &Enumerant) -> Result {
        self.require(&enumerant.requirement, &Subject(kind, enumerant.value))
    }

    /// As [`Self::enumerant`], converted by a function that knows the values that are translated.
    #[inline(always)]
    pub fn enum_value<T>(
        &mut self,
        kind: OperandKind,
        value: u32,
        convert: impl FnOnce(u32) -> Option<T>,
    ) -> Result<T> {
        let Some(converted) = convert(value) else { return Err(self.fail_with_enum(kind, value)) };
        self.enumerant(kind, value)?;
        Ok(converted)
    }

    /// Checks each bit of a mask, of which those in `translated` are.
    #[inline(always)]
    pub fn check_mask(&mut self, kind: OperandKind, mask: u32, translated: u32) -> Result {
        let mut rest = mask;
        while rest != 0 {
            let bit = 1 << rest.trailing_zeros();
            self.enum_value(kind, bit, |bit| (translated & bit != 0).then_some(()))?;
            rest -= bit;
        }
        Ok(())
    }

    /// A capability may come with an extension, and those are declared after it. So this waits for
    /// the memory model, which is the current instruction.
    pub fn check_capability_versions(&mut self) -> Result {
        let end = self.origin.word;
        let declarations =
            if self.declared.has_later_feature { &self.words[..end as usize] } else { &[] };
        for (at, mut instruction) in instructions(declarations, HEADER_WORDS as u32) {
            if instruction.is(Spv::Capability) {
                let (kind, number) = (OperandKind::Capability, instruction.operands.literal()?);
                if let Some(enumerant) = grammar::enumerant(kind, number) {
                    self.origin.word = at;
                    self.require_version(&enumerant.requirement, &Subject(kind, number))?;
                }
            }
        }
        self.origin.word = end;
        Ok(())
    }

    pub fn check_extension_version(&mut self, extension: Extension) -> Result {
        let (name, since) = (extension.name, Version(extension.since));
        if self.version >= since {
            return Ok(());
        }
        self.tolerate_undeclared(error!(Invalid, "{name} needs SPIR-V {since}"))
    }

    pub fn check_memory_model(&mut self) -> Result {
        let suits = self.module.memory_model == MemoryModel::Vulkan
            || !self.declared.has(Capability::VulkanMemoryModel);
        should!(self, suits, "the capability VulkanMemoryModel needs the Vulkan memory model")
    }

    pub fn require_non_semantic_info(&mut self, set: Text<'_>) -> Result {
        let extension = "SPV_KHR_non_semantic_info";
        if self.version >= Version::new(1, 6) || self.declared.has_extension(extension) {
            return Ok(());
        }
        let error = error!(Invalid, "{set} needs SPIR-V 1.6 or the extension {extension}");
        self.tolerate_undeclared(error)
    }

    pub fn tolerate_unregistered_set(&mut self, set: Text<'_>) -> Result {
        self.tolerate(error!(Invalid, "{set} is not a registered set"))
    }
}
