//! Opcodes, and the operands that the grammar gives them.

use super::{body, error, last_operands};

#[test]
fn the_type_comes_before_the_result() {
    assert_eq!(body("%1 = OpIAdd %2 %3 %4"), [0x5_0080, 2, 1, 3, 4]);
}

#[test]
fn mask_parameters_follow_the_order_of_the_bits() {
    let load = "%1 = OpLoad %2 %3 MakePointerVisible|Aligned 16 %4";
    assert_eq!(last_operands(load), [2, 1, 3, 0x12, 16, 4]);
    let copy = "OpCopyMemory %1 %2 Aligned 4 Aligned|Volatile 8";
    assert_eq!(last_operands(copy), [1, 2, 2, 4, 3, 8]);
}

#[test]
fn enumerants_bring_their_parameters() {
    assert_eq!(last_operands("OpDecorate %1 LinkageAttributes \"f\" Import"), [1, 41, 0x66, 1]);
    assert_eq!(last_operands("OpDecorate %1 BankBitsALTERA 4 5 6"), [1, 5835, 4, 5, 6]);
    assert_eq!(last_operands("OpSource OpenCL_C 120"), [3, 120]);
}

#[test]
fn aliases_mean_the_present_names() {
    for (alias, present) in [
        (
            "OpDecorateStringGOOGLE %1 HlslSemanticGOOGLE \"\"",
            "OpDecorateString %1 UserSemantic \"\"",
        ),
        ("%1 = OpFPGARegINTEL %2 %3", "%1 = OpFPGARegALTERA %2 %3"),
        ("OpStore %1 %2 NonPrivatePointerKHR", "OpStore %1 %2 NonPrivatePointer"),
        ("OpLoopMerge %1 %2 NoFusionINTEL", "OpLoopMerge %1 %2 NoFusionALTERA"),
        ("%1 = OpFunction %2 OptNoneINTEL %3", "%1 = OpFunction %2 OptNoneEXT %3"),
    ] {
        assert_eq!(body(alias), body(present));
    }
}

#[test]
fn switch_literals_are_as_wide_as_the_selector() {
    let switch = |ty| last_operands(&format!("%1 = {ty} %2 = OpUndef %1 OpSwitch %2 %3 -2 %4"));
    assert_eq!(switch("OpTypeInt 16 1"), [2, 3, 0xffff_fffe, 4]);
    assert_eq!(switch("OpTypeInt 64 1"), [2, 3, 0xffff_fffe, 0xffff_ffff, 4]);
}

#[test]
fn a_specialization_op_takes_its_opcodes_operands() {
    let shuffle = "%1 = OpSpecConstantOp %2 VectorShuffle %3 %4 0 7";
    assert_eq!(last_operands(shuffle), [2, 1, 79, 3, 4, 0, 7]);
}

#[test]
fn extended_instructions_follow_their_sets() {
    for (set, instruction, expected) in [
        ("GLSL.std.450", "Sqrt %4", &[31, 4][..]),
        ("GLSL.std.450", "31 %4", &[31, 4]),
        ("OpenCL.std", "vstore_half_r %4 %5 %6 RTZ", &[176, 4, 5, 6, 1]),
        ("DebugInfo", "DebugTypeBasic %4 %5 Float", &[2, 4, 5, 4]),
        ("OpenCL.DebugInfo.100", "DebugTypeBasic %4 %5 Float", &[2, 4, 5, 3]),
        ("OpenCL.DebugInfo.100", "DebugTypeFunction FlagIsPublic|FlagIsLocal %4", &[8, 7, 4]),
        ("NonSemantic.Shader.DebugInfo.102", "DebugTypeVectorIdEXT %4 %5", &[109, 4, 5]),
        ("NonSemantic.Shader.DebugInfo.101", "DebugTypeBasic %4 %5 %6 %7 %8", &[2, 4, 5, 6, 7, 8]),
        ("NonSemantic.ClspvReflection.5", "Kernel %4 %5", &[1, 4, 5]),
        ("NonSemantic.Anything", "77 %4 %5", &[77, 4, 5]),
    ] {
        let text = format!("%1 = OpExtInstImport \"{set}\" %2 = OpExtInst %3 %1 {instruction}");
        assert_eq!(last_operands(&text)[3..], *expected, "{text}");
    }
}

#[test]
fn raw_words_switch_the_grammar_off() {
    assert_eq!(body("OpCapability !9999 2 \"a\" %3"), [0x5_0011, 9999, 2, 0x61, 3]);
    assert_eq!(body("%1 = OpVariable !2 7"), [0x4_003b, 2, 1, 7]);
    assert_eq!(body("OpNop !0x00020011 1"), [0x1_0000, 0x2_0011, 1]);
}

#[test]
fn an_unknown_instruction_is_written_as_given() {
    let words = body("OpUnknown(9999, 4) %1 1.5 -1 OpNop");
    assert_eq!(words, [0x4_270f, 1, 0x3fc0_0000, u32::MAX, 0x1_0000]);
}

#[test]
fn an_instruction_longer_than_its_word_count_can_say_is_refused() {
    let members = |count| format!("%1 = OpTypeStruct{}", " %2".repeat(count));
    assert_eq!(body(&members(65533))[0], 0xffff_001e);
    assert_eq!(
        error(&members(65534)),
        "1:1: OpTypeStruct takes 65536 words, and the limit is 65535"
    );
}

#[test]
fn bad_instructions_are_named_and_placed() {
    for (text, message) in [
        ("OpAdd", "1:1: unknown opcode `OpAdd`"),
        ("OpLabel", "1:1: OpLabel needs `%id =` before it"),
        ("%1 = OpReturn", "1:1: OpReturn has no result"),
        ("OpStore %1\n%2 = OpLabel", "1:1: OpStore lacks an operand: expected an id"),
        ("OpStore %1 %2 Aligned", "1:1: OpStore lacks an operand: expected a number"),
        ("OpMemoryModel Logical", "1:1: OpMemoryModel lacks an operand: expected its MemoryModel"),
        ("OpReturn %1", "1:10: expected the next instruction after OpReturn, found `%1`"),
        ("OpStore %1 %2 Volatile|Fast", "1:15: unknown MemoryAccess `Fast`"),
        ("OpCapability 1", "1:14: unknown Capability `1`; write a number with `!` before it"),
        ("OpUnknown(1 2)", "1:13: expected `,`, found `2`"),
        (
            "OpSwitch %1 %2 3 %4",
            "1:16: this literal needs a selector that is an integer, defined earlier",
        ),
        (
            "%1 = OpExtInstImport \"GLSL.std.450\"\n%2 = OpExtInst %3 %1 sqrt %4",
            "2:22: the set has no instruction `sqrt`",
        ),
    ] {
        assert_eq!(error(text), message);
    }
}
