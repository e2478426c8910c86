//! What is taken as input, and what is said of the rest.

use super::{BAD_IR, IR};
use crate::sandbox::Sandbox;

#[test]
fn a_good_input_is_checked_in_silence() {
    assert_eq!(Sandbox::new().with("a.ir", IR).run("a.ir").success(), "");
}

#[test]
fn ir_text_is_known_by_its_content() {
    assert_eq!(Sandbox::new().with("a.txt", IR).run("--print a.txt").success(), IR);
    assert_eq!(Sandbox::new().run_with_stdin("--emit ir -", IR.as_bytes()).success(), IR);
}

#[test]
fn ir_text_may_open_with_any_declaration() {
    for text in [
        "module\tkernel64",
        "descriptor_sizes image=64",
        "file 0 \"a.comp\"",
        "string 0 \"%d\"",
        "spec 0 _: u32 = 1",
        "struct $S { x: f32 }",
        "type $T = [2 x f32]",
        "const &c = f32 1.0",
        "var  @v: private f32",
        "intrinsic @i(i32)",
        "entry vertex \"main\" @main\nfn @main() {}",
    ] {
        Sandbox::new().run_with_stdin("-", text.as_bytes()).success();
    }
}

#[test]
fn ir_text_takes_an_entry_point_but_no_specialization() {
    let sandbox = Sandbox::new().with("a.ir", format!("{IR}entry vertex \"other\" @main"));
    assert_eq!(sandbox.run("--print --entry main a.ir").success(), IR);
    assert!(
        sandbox
            .run("--stage mesh a.ir")
            .failure(1)
            .contains(r#"["main" (compute), "other" (vertex)]"#)
    );
    assert!(sandbox.run("--spec 0=1 a.ir").failure(1).contains("--spec does not apply to IR text"));
}

#[test]
fn an_error_in_ir_text_is_underlined() {
    insta::assert_snapshot!(Sandbox::new().with("a.ir", BAD_IR).run("a.ir").failure(1), @r"
    error: operand 2 must be of the first operand's type
     --> a.ir:2:10
      |
    2 |   %sum = iadd i32 1, f32 2
      |          ^^^^
    ");
}

#[test]
fn files_given_by_mistake_are_named() {
    let utf16 = |mark: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}OpCapability Shader").encode_utf16().flat_map(order).collect()
    };
    for (content, complaint) in [
        (&b""[..], "the input is empty"),
        (b"; SPIR-V\rOpCapability Shader\r", "CR alone"),
        (b"; SPIR-V\0\nOpCapability Shader\n", "NUL byte"),
        (b"; nothing\n\n", "only comments"),
        (&utf16("\u{feff}", u16::to_le_bytes), "UTF-16"),
        (&utf16("", u16::to_be_bytes), "UTF-16"),
        (b"// A shader.\n#version 450\nvoid main() {}", "GLSL"),
        (b"float4 main() : SV_Target { return 0; }", "HLSL"),
        (b"\t// 1115.1.0\n\t0x07230203,0x00010000", "spelt as numbers"),
        (b"{\"module\": \"a.spv\"}", "`spv2ir run`"),
        (b"DXBC\x01\x02\0\0", "DXIL"),
        (b"\x89PNG\r\n\x1a\n\0\0", "magic number 0x07230203"),
    ] {
        for name in ["a.spv", "a.spvasm", "a.ir"] {
            let stderr = Sandbox::new().with(name, content).run(name).failure(1);
            assert!(
                stderr.contains(complaint) && stderr.contains("expected a SPIR-V binary"),
                "{stderr}"
            );
        }
    }
}

#[test]
fn an_excerpt_is_short_and_inert_whatever_the_line_holds() {
    let lines = [
        "frob \u{1b}[2J \u{9b} \u{202e}".to_owned(),
        format!("frob {}", "語\u{301}\t".repeat(9000)),
        format!("{}frob", " ".repeat(9000)),
        format!("{}\"{}", "\t".repeat(239), "語".repeat(9)),
        String::new(),
    ];
    for line in lines {
        let stderr =
            Sandbox::new().with("a.ir", format!("fn @f() {{\r\n{line}")).run("a.ir").failure(1);
        assert!(stderr.contains("a.ir:2:") && stderr.len() < 4000, "{stderr}");
        assert!(!stderr.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']));
    }
}

#[test]
fn colour_is_off_unless_the_stream_wants_it() {
    let sandbox = Sandbox::new().with("a.ir", BAD_IR);
    let is_coloured = |variables: &[&str]| {
        let output =
            sandbox.command("a.ir").envs(variables.iter().map(|name| (name, "1"))).output();
        output.unwrap().stderr.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn damage_on_the_way_is_named() {
    // The constant has a line feed and a byte that is not ASCII.
    let assembly = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
        %uint = OpTypeInt 32 0\n%c = OpConstant %uint 0xe90a\n%float = OpTypeFloat 32\n";
    let words = spv2ir::assemble(assembly).unwrap().into_words();
    let binary: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let swapped: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    let latin1: String = binary.iter().map(|&byte| char::from(byte)).collect();
    let utf16 = format!("\u{feff}{latin1}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let crlf = latin1.replace('\n', "\r\n").chars().map(|letter| letter as u8).collect();
    let second = format!("a second module starts at byte {}", binary.len());
    let padded = format!("trailing zeros; keep only its first {} bytes", binary.len());
    Sandbox::new().run_with_stdin("-", &binary).success();
    for (content, cause) in [
        ([&binary[..], &[0; 64]].concat(), &*padded),
        ([&swapped[..], &[0; 3]].concat(), &padded),
        ([&binary[..], &[0xff; 64]].concat(), "padded with 0xff"),
        (binary.iter().copied().filter(|&byte| byte != 0).collect(), "lost its NUL bytes"),
        ([&binary[..], b"\n"].concat(), "stray newline"),
        (binary.repeat(2), &second),
        ([&binary[..], b"\r\n", &binary].concat(), "a second module"),
        (binary[..binary.len() - 2].to_vec(), "truncated"),
        (utf16, "PowerShell"),
        (format!("\u{feff}{latin1}").into_bytes(), "PowerShell"),
        (crlf, "converted to CRLF"),
        (String::from_utf8_lossy(&binary).as_bytes().to_vec(), "replacement characters"),
        (latin1.clone().into_bytes(), "re-encoded as UTF-8"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 9\n".to_vec(), "git lfs pull"),
        (format!("\u{1b}[1;30m; SPIR-V\n\u{1b}[0m{assembly}").into_bytes(), "colour codes"),
        (assembly.replace("%uint", "\u{1b}[34m%uint\u{1b}[0m").into_bytes(), "colour codes"),
        (assembly.repeat(2).into_bytes(), "a second module starts at line 7"),
        (IR.repeat(2).into_bytes(), "a second module starts at line 9"),
    ] {
        let stderr = Sandbox::new().with("a.spv", content).run("a.spv").failure(1);
        assert!(stderr.contains(cause), "{cause}: {stderr}");
    }
}
