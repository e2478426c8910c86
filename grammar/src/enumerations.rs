//! The values of each enumeration and mask, with their names, requirements and parameters.

use rspirv::grammar::{LogicalOperand, OperandKind};

use crate::{Requirement, enumeration};

/// One value of an enumeration, or one bit of a mask.
#[derive(Debug)]
pub struct Enumerant {
    /// As the specification spells it.
    pub name: &'static str,
    /// Its earlier names.
    pub aliases: &'static [&'static str],
    /// The word that stands for it.
    pub value: u32,
    /// What a module needs before it may use it.
    pub requirement: Requirement,
    /// As [`Requirement::sufficient`].
    pub sufficient: u64,
    /// The operands that follow it. Those of a mask come in the order of its bits, lowest first.
    pub parameters: &'static [LogicalOperand],
}

/// The values that are found without a search, which are nearly all of those in the core.
const INDEXED: usize = 128;

/// All the values of one operand kind.
pub struct Enumeration {
    enumerants: &'static [Enumerant],
    places: [u8; INDEXED],
    is_mask: bool,
}

impl Enumeration {
    pub(crate) const fn values(enumerants: &'static [Enumerant]) -> Self {
        let (mut places, mut place) = ([u8::MAX; INDEXED], 0);
        while place < enumerants.len() && (enumerants[place].value as usize) < INDEXED {
            places[enumerants[place].value as usize] = place as u8;
            place += 1;
        }
        Self { enumerants, places, is_mask: false }
    }

    pub(crate) const fn mask(enumerants: &'static [Enumerant]) -> Self {
        Self { is_mask: true, ..Self::values(enumerants) }
    }

    /// Whether its values are bits that combine.
    pub fn is_mask(&self) -> bool {
        self.is_mask
    }

    /// By rising value.
    pub fn enumerants(&self) -> &'static [Enumerant] {
        self.enumerants
    }

    /// The enumerant that has this value.
    #[inline]
    pub fn get(&self, value: u32) -> Option<&'static Enumerant> {
        match self.places.get(value as usize) {
            Some(&u8::MAX) => None,
            Some(&place) => self.enumerants.get(usize::from(place)),
            None => self.search(value),
        }
    }

    #[inline(never)]
    fn search(&self, value: u32) -> Option<&'static Enumerant> {
        self.enumerants.get(self.enumerants.binary_search_by_key(&value, |it| it.value).ok()?)
    }

    /// The value that has this name or alias. Every mask takes `None`.
    pub fn value_named(&self, name: &str) -> Option<u32> {
        let found = self.enumerants.iter().find(|it| it.name == name || it.aliases.contains(&name));
        found.map(|it| it.value).or((self.is_mask && name == "None").then_some(0))
    }
}

/// One value of an enumeration, or one bit of a mask.
#[inline]
pub fn enumerant(kind: OperandKind, value: u32) -> Option<&'static Enumerant> {
    enumeration(kind)?.get(value)
}

/// The name of a capability that a [`Requirement`] lists.
pub fn capability_name(number: u32) -> &'static str {
    enumerant(OperandKind::Capability, number).map_or("", |capability| capability.name)
}
