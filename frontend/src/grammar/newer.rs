//! What the registry has gained since the `spirv` crate's release, of KHR, EXT and what is translated.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use spirv::Capability::{BFloat16TypeKHR, Float8EXT, Float16};
use spirv::{Capability, Op};

use super::versions::NEVER;
use super::{Enumerant, OpcodeInfo, Requirement};

const fn operand(kind: OperandKind, quantifier: OperandQuantifier) -> LogicalOperand {
    LogicalOperand { kind, quantifier }
}

const TYPE: LogicalOperand = operand(OperandKind::IdResultType, OperandQuantifier::One);
const RESULT: LogicalOperand = operand(OperandKind::IdResult, OperandQuantifier::One);
const ID: LogicalOperand = operand(OperandKind::IdRef, OperandQuantifier::One);
const WORDS: LogicalOperand = operand(OperandKind::LiteralInteger, OperandQuantifier::ZeroOrMore);

const ABORT: &[&str] = &["SPV_KHR_abort"];
const DATA: &[&str] = &["SPV_KHR_constant_data"];
const DOT: &[&str] = &["SPV_VALVE_mixed_float_dot_product"];
const MATRIX: &[&str] = &["SPV_EXT_cooperative_matrix_maintenance1"];
const MATRIX_OR_NV: &[&str] = &[MATRIX[0], "SPV_NV_cooperative_matrix2"];
const MICROMAP: &[&str] = &["SPV_KHR_opacity_micromap"];
const POISON: &[&str] = &["SPV_KHR_poison_freeze"];
const SCALING: &[&str] = &["SPV_EXT_ocp_microscaling_types"];

/// A [`Requirement`] cannot name a newer capability, so it names the extension alone.
const fn needs(extensions: &'static [&str], implied: &'static [Capability]) -> Requirement {
    Requirement { capabilities: implied, extensions, since: NEVER, until: NEVER }
}

macro_rules! opcodes {
    ($($name:ident = $number:literal, $extension:ident, $operands:expr;)*) => {
        /// The opcodes that [`spirv::Op`] lacks.
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(u16)]
        pub(crate) enum NewerOp {
            $($name = $number,)*
        }

        impl NewerOp {
            pub fn from_number(number: u16) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }

        pub(super) fn opcodes() -> impl Iterator<Item = OpcodeInfo> {
            [$(OpcodeInfo::new($number, stringify!($name), needs($extension, &[]), $operands),)*].into_iter()
        }
    };
}

opcodes! {
    BitcastExtractEXT = 4195, SCALING, &[TYPE, RESULT, ID, ID];
    AbortKHR = 5121, ABORT, &[ID, ID];
    ConstantDataKHR = 5147, DATA, &[TYPE, RESULT, WORDS];
    SpecConstantDataKHR = 5148, DATA, &[TYPE, RESULT, WORDS];
    PoisonKHR = 5158, POISON, &[TYPE, RESULT];
    FreezeKHR = 5159, POISON, &[TYPE, RESULT, ID];
    CooperativeMatrixGetCoordinateEXT = 5363, MATRIX, &[TYPE, RESULT, ID, ID];
    FDot2MixAcc32VALVE = 6916, DOT, &[TYPE, RESULT, ID, ID, ID];
    FDot2MixAcc16VALVE = 6917, DOT, &[TYPE, RESULT, ID, ID, ID];
    FDot4MixAcc32VALVE = 6918, DOT, &[TYPE, RESULT, ID, ID, ID];
}

pub(crate) const ARITHMETIC_POISON: u32 = 5157;
pub(crate) const MATRIX_CONVERSIONS: u32 = 5429;
pub(crate) const MATRIX_TRANSPOSE: u32 = 5440;
pub(crate) const POISON_FREEZE: u32 = 5156;
pub(crate) const UTF_ENCODED: u32 = 5145;

pub(super) fn enumerants(kind: OperandKind) -> impl Iterator<Item = Enumerant> {
    type Row = (&'static str, u32, &'static [&'static str], &'static [Capability]);
    let rows: &[Row] = match kind {
        OperandKind::Capability => &[
            ("Float6EXT", 4228, SCALING, &[]),
            ("Float4EXT", 4229, SCALING, &[]),
            ("Float8UnsignedE8M0EXT", 4230, SCALING, &[]),
            ("MXInt8EXT", 4231, SCALING, &[]),
            ("BitcastExtractEXT", 4232, SCALING, &[]),
            ("AbortKHR", 5120, ABORT, &[]),
            ("ConstantDataKHR", 5146, DATA, &[]),
            ("PoisonFreezeKHR", POISON_FREEZE, POISON, &[]),
            ("CooperativeMatrixConversionsEXT", MATRIX_CONVERSIONS, MATRIX, &[]),
            ("CooperativeMatrixGetCoordinateEXT", 5438, MATRIX, &[]),
            ("RayTracingOpacityMicromapExecutionModeKHR", 6032, MICROMAP, &[]),
            ("DotProductFloat16AccFloat32VALVE", 6912, DOT, &[Float16]),
            ("DotProductFloat16AccFloat16VALVE", 6913, DOT, &[Float16]),
            ("DotProductBFloat16AccVALVE", 6914, DOT, &[BFloat16TypeKHR]),
            ("DotProductFloat8AccFloat32VALVE", 6915, DOT, &[Float8EXT]),
        ],
        OperandKind::Decoration => &[
            ("UTFEncodedKHR", UTF_ENCODED, DATA, &[]),
            ("CooperativeMatrixTransposeEXT", MATRIX_TRANSPOSE, MATRIX, &[]),
        ],
        OperandKind::ExecutionMode => &[("ArithmeticPoisonKHR", ARITHMETIC_POISON, POISON, &[])],
        _ => &[],
    };
    rows.iter().map(|&(name, value, extensions, implied)| {
        Enumerant::new(name, value, needs(extensions, implied), &[])
    })
}

/// The newer capabilities whose instructions are translated.
pub(crate) fn is_translated_capability(number: u32) -> bool {
    let requirement =
        super::grammar().enumerant(OperandKind::Capability, number).map(|it| it.requirement);
    requirement.is_some_and(|needs| [ABORT, DATA, DOT, MATRIX, POISON].contains(&needs.extensions))
}

/// What an opcode needs, where more can now enable it.
pub(super) fn opcode_requirement(op: Op) -> Option<Requirement> {
    // Its handler asks for one of two capabilities.
    (op == Op::CooperativeMatrixConvertNV).then_some(needs(MATRIX_OR_NV, &[]))
}

/// Adds the extension that a capability has been promoted to.
pub(super) fn promoted(kind: OperandKind, mut enumerant: Enumerant) -> Enumerant {
    use Capability::{CooperativeMatrixPerElementOperationsNV, CooperativeMatrixReductionsNV};
    let shared = [CooperativeMatrixPerElementOperationsNV, CooperativeMatrixReductionsNV];
    if kind == OperandKind::Capability && shared.iter().any(|&it| it as u32 == enumerant.value) {
        enumerant.requirement.extensions = MATRIX_OR_NV;
    }
    enumerant
}

/// The operands of an opcode that has gained some.
pub(super) fn operands(op: Op) -> Option<&'static [LogicalOperand]> {
    const OPTIONAL: LogicalOperand = operand(OperandKind::IdRef, OperandQuantifier::ZeroOrOne);
    (op == Op::HitObjectRecordFromQueryEXT).then_some(&[ID, ID, ID, ID, OPTIONAL])
}

/// The names that opcodes took when they were promoted.
pub(super) const OPCODE_NAMES: &[(&str, Op)] = &[
    ("ControlBarrierArriveEXT", Op::ControlBarrierArriveINTEL),
    ("ControlBarrierWaitEXT", Op::ControlBarrierWaitINTEL),
    ("CooperativeMatrixConvertUseEXT", Op::CooperativeMatrixConvertNV),
    ("CooperativeMatrixPerElementOpEXT", Op::CooperativeMatrixPerElementOpNV),
    ("CooperativeMatrixReduceEXT", Op::CooperativeMatrixReduceNV),
];

/// The name that an enumerant had before it was promoted.
pub(super) fn earlier_name(name: &str) -> &str {
    match name {
        "CooperativeMatrixPerElementOperationsEXT" => "CooperativeMatrixPerElementOperationsNV",
        "CooperativeMatrixReductionsEXT" => "CooperativeMatrixReductionsNV",
        "ForceOpacityMicromap2StateKHR" => "ForceOpacityMicromap2StateEXT",
        "RayTracingOpacityMicromapKHR" => "RayTracingOpacityMicromapEXT",
        "SplitBarrierEXT" => "SplitBarrierINTEL",
        _ => name,
    }
}

/// Promoted extensions, and the earlier ones that they count as.
pub(super) const PROMOTED_EXTENSIONS: &[(&str, &str)] = &[
    ("SPV_EXT_split_barrier", "SPV_INTEL_split_barrier"),
    ("SPV_KHR_opacity_micromap", "SPV_EXT_opacity_micromap"),
];
