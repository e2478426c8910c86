//! The capabilities, extensions and version that each opcode and operand needs.

use std::fmt::Display;

use rspirv::grammar::OperandKind;
use smallvec::SmallVec;
use spirv::Capability;

use crate::builder::prelude::*;
use crate::builder::state::fail::{enumerant_name, kind_name};
use crate::decode::Version;
use crate::grammar::{self, Enumerant, Requirement};

/// What the module has declared.
pub struct Declared {
    /// A bit for each of the first capabilities, which most checks ask about, and
    /// [`Requirement::NOTHING`].
    core: u64,
    /// One of the capabilities needs a version or an extension.
    pub has_later_feature: bool,
    later: SmallVec<[u32; 8]>,
    extensions: SmallVec<[&'static str; 4]>,
}

impl Default for Declared {
    fn default() -> Self {
        let (later, extensions) = Default::default();
        Self { core: Requirement::NOTHING, has_later_feature: false, later, extensions }
    }
}

impl Declared {
    /// Whether it has one of [`Requirement::sufficient`].
    #[inline]
    pub fn suffices(&self, sufficient: u64) -> bool {
        self.core & sufficient != 0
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

    /// As [`Self::add`] for the capability Shader.
    #[inline]
    pub fn add_shader(&mut self) {
        self.core |= 1 << Capability::Shader as u32 | 1 << Capability::Matrix as u32;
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
pub struct Subject(pub OperandKind, pub u32);

impl Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {} {}", kind_name(self.0), enumerant_name(self.0, self.1))
    }
}

impl Builder<'_> {
    #[inline(never)]
    pub fn require(&mut self, needs: &Requirement, subject: &dyn Display) -> Result {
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
        self.tolerate(error!(Invalid, "{subject} needs the capability {names}"))?;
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
    pub fn require_version(&mut self, needs: &Requirement, subject: &dyn Display) -> Result {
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
        self.tolerate(error)
    }

    /// An enumerant that is known, and that this module may use.
    #[inline(always)]
    pub fn enumerant(&mut self, kind: OperandKind, value: u32) -> Result<&'static Enumerant> {
        let Some(enumerant) = grammar::enumerant(kind, value) else {
            return Err(self.fail_with_enum(kind, value));
        };
        if !self.declared.suffices(enumerant.sufficient) {
            self.require(&enumerant.requirement, &Subject(kind, value))?;
        }
        Ok(enumerant)
    }

    /// As [`Self::enumerant`], converted by a function that knows the values that are translated.
    #[inline]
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
    #[inline]
    pub fn check_mask(&mut self, kind: OperandKind, mask: u32, translated: u32) -> Result {
        let mut rest = mask;
        while rest != 0 {
            let bit = 1 << rest.trailing_zeros();
            self.enum_value(kind, bit, |bit| (translated & bit != 0).then_some(()))?;
            rest -= bit;
        }
        Ok(())
    }
}
