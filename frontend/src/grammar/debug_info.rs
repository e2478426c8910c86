//! The enumerations of the DebugInfo and OpenCL.DebugInfo.100 sets, which rspirv only names.

use std::sync::LazyLock;

use rspirv::grammar::debuginfo::ExtOperandKind as Original;
use rspirv::grammar::opencl_debuginfo_100::ExtOperandKind as OpenCl;
use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::versions::{NEVER, V1_0};
use super::{Enumerant, Enumeration, Requirement};

// Names in the order of their values. The two sets share a table where OpenCL's only adds to it.
const FLAG_NAMES: &str = "None FlagIsProtected FlagIsPrivate FlagIsLocal FlagIsDefinition \
    FlagFwdDecl FlagArtificial FlagExplicit FlagPrototyped FlagObjectPointer FlagStaticMember \
    FlagIndirectVariable FlagLValueReference FlagRValueReference FlagIsOptimized FlagIsEnumClass \
    FlagTypePassByValue FlagTypePassByReference";
const ENCODING_NAMES: &str =
    "Unspecified Address Boolean Float Signed SignedChar Unsigned UnsignedChar";
const OPERATION_NAMES: &str =
    "Deref Plus Minus PlusUconst BitPiece Swap Xderef StackValue Constu Fragment";

type Table = LazyLock<Enumeration>;

static FLAGS: Table = Table::new(|| {
    let values = [0].into_iter().chain((0..u32::BITS).map(|bit| 1 << bit));
    let both_access_bits = |name: &str| (name == "FlagIsPublic").then_some(0b11);
    Enumeration::new(enumerants(FLAG_NAMES, values), true, both_access_bits)
});
static ORIGINAL_ENCODINGS: Table =
    Table::new(|| plain(ENCODING_NAMES, (0..).filter(|&value| value != 3)));
static OPENCL_ENCODINGS: Table = Table::new(|| plain(ENCODING_NAMES, 0..));
static COMPOSITES: Table = Table::new(|| plain("Class Structure Union", 0..));
static QUALIFIERS: Table =
    Table::new(|| plain("ConstType VolatileType RestrictType AtomicType", 0..));
static OPERATIONS: Table = Table::new(|| plain(OPERATION_NAMES, 0..));
static IMPORTS: Table = Table::new(|| plain("ImportedModule ImportedDeclaration", 0..));

pub(super) fn of_kind(kind: OperandKind) -> Option<&'static Table> {
    Some(match kind {
        OperandKind::Debuginfo(kind) => match kind {
            Original::DebugInfoFlags => &FLAGS,
            Original::DebugBaseTypeAttributeEncoding => &ORIGINAL_ENCODINGS,
            Original::DebugCompositeType => &COMPOSITES,
            Original::DebugTypeQualifier => &QUALIFIERS,
            Original::DebugOperation => &OPERATIONS,
        },
        OperandKind::OpenclDebuginfo100(kind) => match kind {
            OpenCl::DebugInfoFlags => &FLAGS,
            OpenCl::DebugBaseTypeAttributeEncoding => &OPENCL_ENCODINGS,
            OpenCl::DebugCompositeType => &COMPOSITES,
            OpenCl::DebugTypeQualifier => &QUALIFIERS,
            OpenCl::DebugOperation => &OPERATIONS,
            OpenCl::DebugImportedEntity => &IMPORTS,
        },
        _ => return None,
    })
}

fn plain(names: &'static str, values: impl Iterator<Item = u32>) -> Enumeration {
    Enumeration::new(enumerants(names, values), false, |_| None)
}

fn enumerants(names: &'static str, values: impl Iterator<Item = u32>) -> Vec<Enumerant> {
    const INTEGER: LogicalOperand =
        LogicalOperand { kind: OperandKind::LiteralInteger, quantifier: OperandQuantifier::One };
    let requirement = Requirement { capabilities: &[], extensions: &[], since: V1_0, until: NEVER };
    let enumerant = |(name, value)| {
        let parameters: &[_] = match name {
            "PlusUconst" | "Constu" => &[INTEGER],
            "BitPiece" | "Fragment" => &[INTEGER, INTEGER],
            _ => &[],
        };
        Enumerant::new(name, value, requirement, parameters)
    };
    names.split(' ').zip(values).map(enumerant).collect()
}
