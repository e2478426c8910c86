use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use spirv::{Capability, Decoration, ImageOperands, Op};

use super::enumerations::KINDS;
use super::versions::{NEVER, V1_0, V1_3, V1_4, V1_5, V1_6};
use super::{Enumerant, grammar};

fn enumerant(kind: OperandKind, value: u32) -> &'static Enumerant {
    grammar().enumerant(kind, value).unwrap()
}

#[test]
fn every_opcode_is_found_by_number_and_by_name() {
    for instruction in INSTRUCTION_TABLE.iter() {
        assert_eq!(
            grammar().opcode(instruction.opcode as u16).unwrap().op(),
            Some(instruction.opcode)
        );
        assert_eq!(
            grammar().opcode_named(instruction.opname).unwrap().op(),
            Some(instruction.opcode)
        );
    }
    assert!(grammar().opcode(9).is_none());
    assert!(grammar().opcode(u16::MAX).is_none());
}

#[test]
fn opcodes_know_their_results_and_versions() {
    let facts = |op: Op| {
        let info = grammar().opcode(op as u16).unwrap();
        (info.has_type, info.has_result, info.requirement.since, info.requirement.until)
    };
    assert_eq!(facts(Op::Label), (false, true, V1_0, NEVER));
    assert_eq!(facts(Op::CopyLogical), (true, true, V1_4, NEVER));
    assert_eq!(facts(Op::LessOrGreater), (true, true, V1_0, V1_5));
    assert_eq!(facts(Op::TerminateInvocation), (false, false, V1_6, NEVER));
    assert_eq!(facts(Op::TraceRayKHR), (false, false, NEVER, NEVER));
}

#[test]
fn every_enumerant_is_found_by_value_and_by_name() {
    for &kind in KINDS {
        let enumeration = grammar().enumeration(kind).unwrap();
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
    assert!(grammar().enumerant(OperandKind::Dim, 7).is_none());
    assert!(grammar().enumerant(OperandKind::Dim, u32::MAX).is_none());
    assert!(grammar().enumerant(OperandKind::ImageOperands, 3).is_none());
    assert!(grammar().enumerant(OperandKind::ImageOperands, 1 << 31).is_none());
    assert!(grammar().enumerant(OperandKind::IdRef, 0).is_none());
}

#[test]
fn enumerants_know_their_requirements() {
    let multi_view = enumerant(OperandKind::Capability, Capability::MultiView as u32).requirement;
    assert_eq!(multi_view.capabilities, [Capability::Shader]);
    assert_eq!((multi_view.extensions, multi_view.since), (&["SPV_KHR_multiview"][..], V1_3));
    let buffer_block = enumerant(OperandKind::Decoration, Decoration::BufferBlock as u32);
    assert_eq!(buffer_block.requirement.until, V1_3);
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
    let enumerants = KINDS.iter().flat_map(|&k| grammar().enumeration(k).unwrap().enumerants());
    for name in enumerants.flat_map(|enumerant| enumerant.requirement.extensions) {
        assert!(grammar().extension(name).is_some(), "{name}");
    }
}

#[test]
fn extensions_know_their_lowest_version() {
    let since = |name| grammar().extension(name).map(|extension| extension.since);
    assert_eq!(since("SPV_KHR_non_semantic_info"), Some(V1_0));
    assert_eq!(since("SPV_EXT_mesh_shader"), Some(V1_4));
    assert_eq!(since("SPV_KHR_nothing"), None);
}
