use rspirv::dr::Operand;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use spirv::{Capability, Decoration, ImageOperands, Op};

use crate::generated::enumerations::KINDS;
use crate::requirement::version;
use crate::{Enumerant, OPCODES, Requirement, enumeration, extension, opcode, opcode_named};

const NEVER: u32 = u32::MAX;

fn enumerant(kind: OperandKind, value: u32) -> &'static Enumerant {
    crate::enumerant(kind, value).unwrap()
}

/// What Khronos has corrected since the grammar that `rspirv` was made from.
const CORRECTED: &[&str] = &[
    "CompositeConstructContinuedINTEL",
    "Int64ImageEXT",
    "ReadPipeBlockingALTERA",
    "WritePipeBlockingALTERA",
];

/// A later grammar may let more capabilities and extensions enable something, but not fewer.
fn assert_extends(ours: &Requirement, capabilities: &[Capability], extensions: &[&str], of: &str) {
    assert_eq!(ours.capabilities.is_empty(), capabilities.is_empty(), "{of}");
    assert!(capabilities.iter().all(|&it| ours.capabilities.contains(&(it as u32))), "{of}");
    assert!(extensions.iter().all(|it| ours.extensions.contains(it)), "{of}");
}

#[test]
fn opcodes_agree_with_rspirv() {
    for theirs in INSTRUCTION_TABLE.iter().filter(|it| !CORRECTED.contains(&it.opname)) {
        let ours = opcode_named(theirs.opname).unwrap();
        assert_eq!(ours.number, theirs.opcode as u16);
        assert_extends(&ours.requirement, theirs.capabilities, theirs.extensions, ours.name);
        let (shared, added) = ours.operands.split_at(theirs.operands.len());
        assert_eq!(shared, theirs.operands, "{}", ours.name);
        assert!(added.iter().all(|it| it.quantifier != OperandQuantifier::One), "{}", ours.name);
    }
}

#[test]
fn enumerants_agree_with_rspirv() {
    fn check(kind: OperandKind, value: u32, theirs: Operand) {
        let ours = enumerant(kind, value);
        if CORRECTED.contains(&ours.name) {
            return;
        }
        let (capabilities, extensions) =
            (theirs.required_capabilities(), theirs.required_extensions());
        assert_extends(&ours.requirement, &capabilities, &extensions, ours.name);
        let kinds = theirs.additional_operands().into_iter().map(|it| it.kind);
        assert!(kinds.eq(ours.parameters.iter().map(|it| it.kind)), "{}", ours.name);
    }
    macro_rules! kinds {
        (values: $($value:ident)*; masks: $($mask:ident)*;) => {
            $(for theirs in (0..1 << 13).filter_map(spirv::$value::from_u32) {
                let name = format!("{theirs:?}").replacen("Dim", "", usize::from(stringify!($value) == "Dim"));
                let named = enumeration(OperandKind::$value).unwrap().value_named(&name);
                assert_eq!(named, Some(theirs as u32), "{name}");
                check(OperandKind::$value, theirs as u32, theirs.into());
            })*
            $(for theirs in spirv::$mask::all().iter() {
                check(OperandKind::$mask, theirs.bits(), theirs.into());
            })*
        };
    }
    kinds! {
        values: AccessQualifier AddressingModel BuiltIn Capability Decoration Dim ExecutionMode
            ExecutionModel FPEncoding FPRoundingMode FunctionParameterAttribute GroupOperation
            ImageFormat LinkageType MemoryModel PackedVectorFormat RayQueryIntersection
            SamplerAddressingMode SamplerFilterMode Scope SourceLanguage StorageClass;
        masks: CooperativeMatrixOperands FPFastMathMode FunctionControl ImageOperands LoopControl
            MemoryAccess MemorySemantics RawAccessChainOperands RayFlags SelectionControl;
    }
}

#[test]
fn the_codes_of_the_ir_are_those_of_the_grammar() {
    macro_rules! coded {
        ($($ir:ident => $kind:ident),*) => {$(
            for it in spv2ir_ir::$ir::ALL {
                assert!(crate::enumerant(OperandKind::$kind, it.code()).is_some(), "{it}");
            }
        )*};
    }
    coded!(BuiltIn => BuiltIn, Dim => Dim, Rounding => FPRoundingMode, Hit => RayQueryIntersection);
    for format in spv2ir_ir::ImageFormat::ALL {
        let name = enumerant(OperandKind::ImageFormat, format.code()).name;
        assert!(name.eq_ignore_ascii_case(&format!("{format:?}")), "{name}");
    }
    for scope in spv2ir_ir::Scope::ALL {
        let name = enumerant(OperandKind::Scope, scope.code()).name;
        assert_eq!(name.trim_end_matches("KHR"), format!("{scope:?}"));
    }
}

#[test]
fn every_opcode_is_found_by_number_and_by_name() {
    for info in &OPCODES {
        assert_eq!(opcode(info.number).unwrap().name, info.name);
        assert_eq!(opcode_named(info.name).unwrap().number, info.number);
    }
    assert!(opcode(9).is_none());
    assert!(opcode(u16::MAX).is_none());
}

#[test]
fn opcodes_know_their_results_and_versions() {
    let facts = |op: Op| {
        let info = opcode(op as u16).unwrap();
        (info.has_type, info.has_result, info.requirement.since, info.requirement.until)
    };
    assert_eq!(facts(Op::Label), (false, true, version(1, 0), NEVER));
    assert_eq!(facts(Op::CopyLogical), (true, true, version(1, 4), NEVER));
    assert_eq!(facts(Op::LessOrGreater), (true, true, version(1, 0), version(1, 5)));
    assert_eq!(facts(Op::TerminateInvocation), (false, false, version(1, 6), NEVER));
    assert_eq!(facts(Op::TraceRayKHR), (false, false, NEVER, NEVER));
}

#[test]
fn every_enumerant_is_found_by_value_and_by_name() {
    for &kind in KINDS {
        let enumeration = enumeration(kind).unwrap();
        for expected in enumeration.enumerants() {
            assert_eq!(enumerant(kind, expected.value).name, expected.name);
            assert_eq!(enumeration.value_named(expected.name), Some(expected.value));
        }
    }
}

#[test]
fn enumerants_are_spelled_as_in_the_specification() {
    for (kind, value, name) in [
        (OperandKind::Dim, 1, "2D"),
        (OperandKind::Dim, 6, "SubpassData"),
        (OperandKind::ImageOperands, 8, "ConstOffset"),
        (OperandKind::FPFastMathMode, 1, "NotNaN"),
        (OperandKind::RayFlags, 0x200, "SkipAABBsKHR"),
        (OperandKind::CooperativeMatrixReduce, 4, "2x2"),
        (OperandKind::ComponentType, 1_000_491_003, "FloatE5M2NV"),
    ] {
        assert_eq!(enumerant(kind, value).name, name);
    }
}

#[test]
fn unknown_values_and_several_bits_are_no_enumerant() {
    assert!(crate::enumerant(OperandKind::Dim, 7).is_none());
    assert!(crate::enumerant(OperandKind::Dim, u32::MAX).is_none());
    assert!(crate::enumerant(OperandKind::ImageOperands, 3).is_none());
    assert!(crate::enumerant(OperandKind::ImageOperands, 1 << 31).is_none());
    assert!(crate::enumerant(OperandKind::IdRef, 0).is_none());
}

#[test]
fn enumerants_know_their_requirements() {
    let multi_view = enumerant(OperandKind::Capability, Capability::MultiView as u32).requirement;
    assert_eq!(multi_view.capabilities, [Capability::Shader as u32]);
    assert_eq!(
        (multi_view.extensions, multi_view.since),
        (&["SPV_KHR_multiview"][..], version(1, 3))
    );
    let buffer_block = enumerant(OperandKind::Decoration, Decoration::BufferBlock as u32);
    assert_eq!(buffer_block.requirement.until, version(1, 3));
}

#[test]
fn enumerants_know_their_parameters() {
    let gradient = enumerant(OperandKind::ImageOperands, ImageOperands::GRAD.bits());
    assert_eq!(gradient.parameters.len(), 2);
    let bank_bits = enumerant(OperandKind::Decoration, Decoration::BankBitsALTERA as u32);
    assert_eq!(bank_bits.parameters[0].quantifier, OperandQuantifier::ZeroOrMore);
}

#[test]
fn every_extension_that_an_enumerant_needs_is_known() {
    let enumerants = KINDS.iter().flat_map(|&k| enumeration(k).unwrap().enumerants());
    for name in enumerants.flat_map(|enumerant| enumerant.requirement.extensions) {
        assert!(extension(name).is_some(), "{name}");
    }
}

#[test]
fn extensions_know_their_lowest_version() {
    let since = |name| extension(name).map(|extension| extension.since);
    assert_eq!(since("SPV_KHR_non_semantic_info"), Some(version(1, 0)));
    assert_eq!(since("SPV_EXT_mesh_shader"), Some(version(1, 4)));
    assert_eq!(since("SPV_KHR_nothing"), None);
}
