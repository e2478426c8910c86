//! The SPIR-V grammar, indexed for look-up.
//!
//! `rspirv` holds the data, but searches it linearly and allocates for each question about an
//! enumerant. Here each table is indexed once, on first use; after that no look-up allocates.

mod debug_info;
mod enumerations;
mod extensions;
pub(crate) mod newer;
mod versions;

#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use hashbrown::HashMap;
use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, LogicalOperand, OperandKind};
use spirv::{Capability, Op};

pub(crate) use enumerations::{Enumerant, Enumeration};
pub(crate) use extensions::Extension;

/// What a module needs before it may use an opcode or an enumerant.
///
/// It needs one of `capabilities`, if there are any. It also needs a version in `since..=until`,
/// or, before `since`, one of `extensions`. What is never core and lists no extension comes with
/// its capability, or with the instruction that takes it as an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Requirement {
    /// Any one of these. For a capability itself, the ones that declaring it implies.
    pub capabilities: &'static [Capability],
    /// Any one of these.
    pub extensions: &'static [&'static str],
    /// The header's version word from which this is core, or `u32::MAX` for never.
    pub since: u32,
    /// The last version that has it, or `u32::MAX`.
    pub until: u32,
}

impl Requirement {
    /// In [`Self::sufficient`], the bit that every module has.
    pub const NOTHING: u64 = 1 << 63;

    #[inline]
    pub fn is_in_every_version(&self) -> bool {
        self.since <= crate::decode::Version::new(1, 0).0 && self.until == u32::MAX
    }

    /// A bit for each of the first capabilities that meets it alone, in any version.
    pub fn sufficient(&self) -> u64 {
        match self.capabilities {
            [] if self.is_in_every_version() => Self::NOTHING,
            listed
                if self.is_in_every_version()
                    || self.extensions.is_empty() && self.until == u32::MAX =>
            {
                let first = listed.iter().map(|&it| it as u32).filter(|&number| number < 63);
                first.fold(0, |bits, number| bits | 1 << number)
            }
            _ => 0,
        }
    }
}

/// The grammar of one core instruction.
#[derive(Debug)]
pub(crate) struct OpcodeInfo {
    pub number: u16,
    /// Without the `Op` in front.
    pub name: &'static str,
    pub has_type: bool,
    pub has_result: bool,
    pub requirement: Requirement,
    /// The result type and the result included.
    pub operands: &'static [LogicalOperand],
}

impl OpcodeInfo {
    fn new(
        number: u16,
        name: &'static str,
        requirement: Requirement,
        operands: &'static [LogicalOperand],
    ) -> Self {
        let has = |kind| operands.iter().take(2).any(|operand| operand.kind == kind);
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
        Self { number, name, has_type, has_result, requirement, operands }
    }

    fn of(instruction: &'static Instruction<'static>) -> Self {
        let (since, until) = versions::of_opcode(instruction.opcode);
        let Instruction { opcode, opname, capabilities, extensions, operands } = *instruction;
        let requirement = newer::opcode_requirement(opcode).unwrap_or(Requirement {
            capabilities,
            extensions,
            since,
            until,
        });
        Self::new(opcode as u16, opname, requirement, newer::operands(opcode).unwrap_or(operands))
    }

    /// None for an opcode that is [`newer`] than the `spirv` crate.
    pub fn op(&self) -> Option<Op> {
        Op::from_u32(self.number.into())
    }
}

/// Opcodes, enumerants and extensions, by number and by name.
pub(crate) struct Grammar {
    opcodes: Vec<OpcodeInfo>,
    by_number: DenseIndex,
    by_name: OnceLock<HashMap<&'static str, u16>>,
}

/// The grammar, which is indexed on the first call.
#[inline]
pub(crate) fn grammar() -> &'static Grammar {
    static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
        let opcodes: Vec<_> =
            INSTRUCTION_TABLE.iter().map(OpcodeInfo::of).chain(newer::opcodes()).collect();
        let by_number = DenseIndex::new(opcodes.iter().map(|info| usize::from(info.number)));
        Grammar { opcodes, by_number, by_name: OnceLock::new() }
    });
    &GRAMMAR
}

/// Older names of opcodes, other than those that went from `INTEL` to `ALTERA`.
const OPCODE_ALIASES: &[(&str, Op)] = &[
    ("DecorateStringGOOGLE", Op::DecorateString),
    ("DemoteToHelperInvocationEXT", Op::DemoteToHelperInvocation),
    ("GroupNonUniformPartitionNV", Op::GroupNonUniformPartitionEXT),
    ("MemberDecorateStringGOOGLE", Op::MemberDecorateString),
    ("RayQueryGetClusterIdNV", Op::RayQueryGetIntersectionClusterIdNV),
    ("ReportIntersectionNV", Op::ReportIntersectionKHR),
    ("SDotAccSatKHR", Op::SDotAccSat),
    ("SDotKHR", Op::SDot),
    ("SUDotAccSatKHR", Op::SUDotAccSat),
    ("SUDotKHR", Op::SUDot),
    ("TypeAccelerationStructureNV", Op::TypeAccelerationStructureKHR),
    ("TypeCooperativeVectorNV", Op::TypeVectorIdEXT),
    ("UDotAccSatKHR", Op::UDotAccSat),
    ("UDotKHR", Op::UDot),
];

impl Grammar {
    #[inline]
    pub(crate) fn opcode(&self, number: u16) -> Option<&OpcodeInfo> {
        self.opcodes.get(self.by_number.get(usize::from(number))?)
    }

    pub(crate) fn opcodes(&self) -> &[OpcodeInfo] {
        &self.opcodes
    }

    /// Finds an opcode by its name or an alias, without the `Op` in front.
    pub(crate) fn opcode_named(&self, name: &str) -> Option<&OpcodeInfo> {
        let by_name = self.by_name.get_or_init(|| {
            let names = self.opcodes.iter().map(|info| (info.name, info.number));
            let aliases = OPCODE_ALIASES.iter().chain(newer::OPCODE_NAMES);
            names.chain(aliases.map(|&(name, op)| (name, op as u16))).collect()
        });
        self.opcode(*by_name.get(name).or_else(|| by_name.get(altera_name(name)?.as_str()))?)
    }

    /// The values of `kind`, if it is an enumeration or a mask.
    #[inline]
    pub(crate) fn enumeration(&self, kind: OperandKind) -> Option<&'static Enumeration> {
        enumerations::of_kind(kind)
    }

    /// One value of an enumeration, or one bit of a mask.
    #[inline]
    pub(crate) fn enumerant(&self, kind: OperandKind, value: u32) -> Option<&'static Enumerant> {
        self.enumeration(kind)?.get(value)
    }

    /// A known extension.
    pub(crate) fn extension(&self, name: &str) -> Option<Extension> {
        extensions::named(name)
    }

    /// Each known extension, by each of its names.
    #[cfg(test)]
    pub(crate) fn extensions(&self) -> impl Iterator<Item = (&'static str, Extension)> {
        extensions::all()
    }
}

/// The present name of an FPGA opcode or mask bit that once ended in `INTEL`.
fn altera_name(name: &str) -> Option<String> {
    name.strip_suffix("INTEL").map(|stem| format!("{stem}ALTERA"))
}

/// Maps small keys to their places in a list.
struct DenseIndex(Vec<u16>);

impl DenseIndex {
    const ABSENT: u16 = u16::MAX;

    fn new(keys: impl Iterator<Item = usize> + Clone) -> Self {
        let mut places = vec![Self::ABSENT; keys.clone().max().map_or(0, |last| last + 1)];
        for (key, place) in keys.zip(0..) {
            places[key] = place;
        }
        Self(places)
    }

    #[inline]
    fn get(&self, key: usize) -> Option<usize> {
        self.0.get(key).filter(|&&place| place != Self::ABSENT).map(|&place| usize::from(place))
    }
}
