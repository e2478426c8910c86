//! Words that are not a module, and sections that are out of order.

use spirv::Op;
use spv2ir_frontend::{Options, assemble, translate, translate_bytes};

use super::{diagnose, line, pin_report};

const PREAMBLE: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n";
const FUNCTION_START: &str = "%1 = OpTypeVoid\n%2 = OpTypeFunction %1\n%3 = OpFunction %1 None %2";

fn assembled(text: &str) -> Vec<u32> {
    assemble(text).unwrap().into_words()
}

#[test]
fn framing() {
    let after = |text: &str| assembled(&format!("{PREAMBLE}{text}"));
    let ending = |words: &[u32]| [&after(""), words].concat();
    let first = |op: Op, count: u32| count << 16 | op as u32;
    let with_version = |version: u32| [&[spirv::MAGIC_NUMBER, version], &after("")[2..]].concat();
    let cases = [
        ("empty", vec![]),
        ("magic", vec![1, 2, 3, 4, 5]),
        ("short_header", vec![spirv::MAGIC_NUMBER]),
        ("not_a_version", with_version(1)),
        ("later_version", with_version(0x1_0700)),
        ("no_words", ending(&[0])),
        ("cut_short", ending(&[first(Op::TypeVoid, 2)])),
        ("too_few_operands", ending(&[first(Op::TypeVoid, 1)])),
        ("too_many_operands", ending(&[first(Op::NoLine, 2), 0])),
        ("past_bound", ending(&[first(Op::TypeVoid, 2), 7])),
        ("open_string", ending(&[first(Op::SourceExtension, 2), u32::MAX])),
        ("unknown_opcode", ending(&[1 << 16 | 9999])),
        ("no_memory_model", assembled("OpCapability Shader")),
        ("no_entry_point", assembled("OpCapability Shader\nOpMemoryModel Logical GLSL450")),
        ("early_type", assembled("%void = OpTypeVoid")),
        ("late_capability", after("OpCapability Int64")),
        ("late_name", after("%void = OpTypeVoid\nOpName %void \"void\"")),
        ("no_function_end", after(FUNCTION_START)),
        ("code_outside", after("OpReturn")),
    ];
    let lines = cases.iter().map(|(name, words)| line(name, &diagnose(words)[0]));
    let odd_bytes = translate_bytes(&[3, 2, 0x23, 7, 0], &Options::default()).unwrap_err();
    pin_report(
        "framing",
        &(lines.collect::<String>() + &line("odd_bytes", odd_bytes.diagnostic())),
    );
}

#[test]
fn a_diagnostic_has_the_place_of_its_instruction() {
    let text = crate::shorthand::expand(
        "%file = OpString \"a.frag\"
        OpLine %file 12 3
        %x = OpFNegate %f32 %true",
    );
    let assembly = assemble(&text).unwrap();
    let error = translate(assembly.words(), &Options::default()).unwrap_err();
    let (found, source) = (error.diagnostic(), error.diagnostic().source.as_ref().unwrap());
    let position = assembly.position(found.word_offset.unwrap()).unwrap();
    assert_eq!(&text[position.byte_range()], "%x = OpFNegate %f32 %true");
    assert_eq!(found.function.as_deref(), Some("main"));
    assert_eq!((source.file.as_str(), source.line, source.column), ("a.frag", 12, 3));
}
