//! The text around instructions: ids, comments, versions, strings and positions.

use super::{Random, SAMPLE, assemble, body, error, last_operands};

#[test]
fn numeric_ids_keep_their_numbers_and_names_fill_the_gaps() {
    let assembly = assemble("%a = OpTypeStruct %b %2 %a %c %731 %0 %02").unwrap();
    assert_eq!(assembly.words()[6..], [1, 3, 2, 1, 4, 731, 5, 6]);
    assert_eq!(assembly.words()[3], 732);
}

#[test]
fn an_id_too_large_for_a_bound_is_a_name() {
    assert_eq!(last_operands("%4294967295 = OpTypeStruct %99999999999"), [1, 2]);
}

#[test]
fn text_with_no_version_gets_the_newest_that_suits_it() {
    for (interface, decorations, code, version) in [
        ("%v", "", "", 0x1_0600),
        ("%v", "", "%x = OpLessOrGreater %bool %one %one", 0x1_0500),
        ("", "", "", 0x1_0300),
        ("", "OpDecorate %s BufferBlock", "", 0x1_0300),
        ("", "", "%x = OpFNegate %bool %one", 0x1_0600),
    ] {
        let text = format!(
            r#"OpCapability Shader OpCapability Kernel OpMemoryModel Logical GLSL450
            OpEntryPoint Vertex %main "main" {interface} {decorations}
            %void = OpTypeVoid %signature = OpTypeFunction %void %bool = OpTypeBool
            %f32 = OpTypeFloat 32 %one = OpConstant %f32 1 %s = OpTypeStruct %f32
            %pointer = OpTypePointer Private %f32 %v = OpVariable %pointer Private
            %main = OpFunction %void None %signature %start = OpLabel
            OpStore %v %one {code} OpReturn OpFunctionEnd"#
        );
        assert_eq!(assemble(&text).unwrap().words()[1], version, "{text}");
    }
}

#[test]
fn the_version_comes_from_the_opening_comments() {
    for (comments, version) in [
        ("", 0x1_0600),
        ("; SPIR-V\r\n; Version: 1.3\r\n", 0x1_0300),
        ("; A test.\n; spirv-as --target-env spv1.0\n", 0x1_0000),
        ("; --target-env=vulkan1.2\n", 0x1_0500),
        ("; --target-env vulkan1.1spv1.4 x.spvasm\n", 0x1_0400),
        ("; --target-env spv1.0\n; Version: 1.2\n", 0x1_0200),
        ("; Version: none\n", 0x1_0600),
        ("OpNop\n; Version: 1.1\n", 0x1_0600),
    ] {
        assert_eq!(
            assemble(&format!("{comments}OpNop")).unwrap().words()[1],
            version,
            "{comments}"
        );
    }
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = "; Version: 1.1\nOpNop ; \"why\n%s = OpString \"two;\nlines\"\n";
    let saved = "\u{feff}; Version: 1.1\r\n\r\n\tOpNop; \"why\r\n%s\t=\tOpString \"two;\r\nlines\"";
    assert_eq!(assemble(saved).unwrap().words(), assemble(clean).unwrap().words());
}

#[test]
fn a_string_keeps_its_crlf_in_a_file_that_has_plain_newlines() {
    assert_eq!(last_operands("OpNop\nOpSourceExtension \"a\r\n\""), [0x000a_0d61]);
}

#[test]
fn strings_are_unescaped_terminated_and_padded() {
    let words = |string: &str| last_operands(&format!("OpSourceExtension {string}"));
    assert_eq!(words(r#""""#), [0]);
    assert_eq!(words(r#""abcd""#), [0x6463_6261, 0]);
    assert_eq!(words(r#""\"\n\\""#), [0x005c_6e22]);
    assert_eq!(words(r#""é\x{1b}""#), [0x001b_a9c3]);
}

#[test]
fn line_breaks_mean_nothing() {
    assert_eq!(body("%a =\nOpTypeStruct\n%b %c = OpTypeBool"), [0x3_001e, 1, 2, 0x2_0014, 3]);
}

#[test]
fn each_word_knows_the_text_of_its_instruction() {
    let text = "\u{feff}OpNop\n%s = OpString \"é\" %t = OpTypeInt\n 8 0 ; byte\n";
    let assembly = assemble(text).unwrap();
    let place = |offset| {
        assembly.position(offset).map(|at| (at.line(), at.column(), &text[at.byte_range()]))
    };
    assert_eq!(place(4), None);
    assert_eq!(place(5), Some((1, 1, "OpNop")));
    assert_eq!(place(8), Some((2, 1, "%s = OpString \"é\"")));
    assert_eq!(place(12), Some((2, 19, "%t = OpTypeInt\n 8 0")));
    assert_eq!(place(13), None);
}

#[test]
fn bad_text_is_named_and_placed() {
    for (text, message) in [
        ("OpNop\n OpName %a \"b", "2:12: this string has no closing quote"),
        ("OpName %a \"\\x{00}\"", "1:11: a string cannot hold a zero byte"),
        ("OpName %a \u{1b}[0m", "1:11: expected a string, found `\\u{1b}[0m`"),
        ("OpName %a+b \"\"", "1:8: expected an id, such as `%name` or `%12`, found `%a+b`"),
        ("%a =", "1:1: expected an opcode, but the text ends"),
        (
            "#version 450",
            "1:1: expected an instruction, which starts with `Op…` or `%id =`, found `#version`",
        ),
    ] {
        assert_eq!(error(text), message);
    }
}

#[test]
fn damaged_text_assembles_or_gets_an_error_inside_it() {
    let mut random = Random(1);
    let replacements: Vec<char> = "\"\\%!=();|-.0x9pé\n ".chars().collect();
    for _ in 0..2000 {
        let mut characters: Vec<char> = SAMPLE.chars().collect();
        let at = random.below(characters.len());
        characters[at] = replacements[random.below(replacements.len())];
        let text: String = characters.into_iter().collect();
        if let Err(error) = assemble(&text) {
            assert!(text.get(error.position().byte_range()).is_some_and(|part| !part.is_empty()));
        }
    }
}
