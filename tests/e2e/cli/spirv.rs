//! SPIR-V as input: its forms, the flags of translation, and its diagnostics.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SHADER: &str = r#"OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpEntryPoint Vertex %other "other"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "sum.comp"
OpName %main "main"
OpDecorate %step SpecId 7
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%step = OpSpecConstant %int 3
%main = OpFunction %void None %fn
%start = OpLabel
OpLine %file 12 5
%sum = OpIAdd %int %step %step
OpReturn
OpFunctionEnd
%other = OpFunction %void None %fn
%other_start = OpLabel
OpReturn
OpFunctionEnd
"#;

fn binary(text: &str, order: fn(u32) -> [u8; 4]) -> Vec<u8> {
    spv2ir::assemble(text).unwrap().into_words().into_iter().flat_map(order).collect()
}

fn ill_typed() -> String {
    SHADER.replace("OpIAdd", "OpFAdd")
}

/// The drawing of the error in [`ill_typed`], whose wording is the frontend's concern.
fn below_the_title(stderr: &str) -> &str {
    stderr.strip_prefix("error: OpFAdd").and_then(|rest| rest.split_once('\n')).unwrap().1
}

#[test]
fn every_form_of_a_module_gives_the_same_ir() {
    let sandbox = Sandbox::new();
    let print = |input: &[u8]| sandbox.run_with_stdin("--print -", input).success();
    let expected = print(&binary(SHADER, u32::to_le_bytes));
    assert!(expected.contains("= iadd i32 3, i32 3 at 0:12:5"), "{expected}");
    for input in [
        binary(SHADER, u32::to_be_bytes),
        SHADER.into(),
        format!("\u{feff}; A note.\n\n{}", SHADER.trim_end()).replace('\n', "\r\n\t").into(),
        [b"; caf\xe9\n", SHADER.as_bytes()].concat(),
        expected.clone().into(),
    ] {
        assert_eq!(print(&input), expected);
    }
}

#[test]
fn flags_pick_entry_points_and_set_constants() {
    let sandbox = Sandbox::new().with("a.spvasm", SHADER);
    let print = |flags: &str| sandbox.run(&format!("--print {flags} a.spvasm")).success();
    let entries = |flags: &str| print(flags).matches("\nentry ").count();
    assert_eq!([entries(""), entries("--entry other"), entries("--stage compute")], [2, 1, 1]);
    assert!(print("--spec 7=-2").contains("iadd i32 -2, i32 -2"));
    assert!(print("--spec 7=-0x10").contains("iadd i32 -16, i32 -16"));
    sandbox.run("--spec 7=0x-10 a.spvasm").failure(2);
    assert!(print("--origins").contains("  ; word "));
    assert!(sandbox.run("--entry nope a.spvasm").failure(1).contains("other"));
    sandbox.run("--spec 8=1 a.spvasm").failure(1);
    sandbox.run("--spec 7=0.5 a.spvasm").failure(1);
}

#[test]
fn an_error_in_a_binary_shows_the_instruction_and_its_places() {
    let sandbox = Sandbox::new().with("a.spv", binary(&ill_typed(), u32::to_le_bytes));
    insta::assert_snapshot!(below_the_title(&sandbox.run("a.spv").failure(1)), @r"
    |
    | %9 = OpFAdd %7 %4 %4
    | ^^^^^^^^^^^^^^^^^^^^
    |
    = note: in a.spv, at word 63, in function main, from sum.comp:12:5
    ");
}

#[test]
fn an_error_in_assembly_shows_its_line() {
    let sandbox = Sandbox::new().with("a.spvasm", ill_typed());
    insta::assert_snapshot!(below_the_title(&sandbox.run("a.spvasm").failure(1)), @r"
      --> a.spvasm:16:1
       |
    16 | %sum = OpFAdd %int %step %step
       | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
       |
       = note: at word 63, in function main, from sum.comp:12:5
    ");
    let sandbox = sandbox.with("a.spvasm", SHADER.replace("OpIAdd", "OpFrob"));
    assert!(sandbox.run("a.spvasm").failure(1).contains("--> a.spvasm:16:8\n"));
}

#[test]
fn messages_come_as_json_one_a_line() {
    let sandbox = Sandbox::new().with("a.spvasm", ill_typed()).with("b.spvasm", SHADER);
    let stderr = sandbox.run("--message-format json a.spvasm b.spvasm").failure(1);
    let lines: Vec<Value> = stderr.lines().map(|line| line.parse().unwrap()).collect();
    let message = lines[0]["message"].as_str().filter(|text| text.starts_with("OpFAdd")).unwrap();
    let error = json!({
        "severity": "error", "kind": "invalid", "message": message, "vuid": null,
        "file": "a.spvasm", "line": 16, "column": 1, "word_offset": 63, "function": "main",
        "source": { "file": "sum.comp", "line": 12, "column": 5 },
        "excerpt": "%sum = OpFAdd %int %step %step",
    });
    assert_eq!(lines, [error, json!({ "summary": { "succeeded": 1, "warned": 0, "failed": 1 } })]);
}

#[test]
fn a_target_environment_gives_each_error_its_vuid() {
    let text = r#"OpCapability Shader OpCapability Int64 OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginLowerLeft %void = OpTypeVoid %f = OpTypeFunction %void
        %long = OpTypeInt 64 0 %one = OpConstant %long 1
        %main = OpFunction %void None %f %start = OpLabel %r = OpBitCount %long %one OpReturn OpFunctionEnd"#;
    let sandbox = Sandbox::new().with("a.spvasm", text);
    let vuids = |flags: &str| -> Vec<Value> {
        let stderr = sandbox.run(&format!("--message-format json {flags} a.spvasm")).failure(1);
        stderr.lines().map(|line| line.parse::<Value>().unwrap()["vuid"].take()).collect()
    };
    let origin = "VUID-StandaloneSpirv-OriginLowerLeft-04653";
    assert_eq!(vuids("--target-env vulkan1.3"), [origin, "VUID-RuntimeSpirv-None-10824"]);
    assert_eq!(vuids("--target-env vulkan1.3 --allow-vulkan-32-bit-bitwise"), [origin]);
    assert!(sandbox.run("--target-env vulkan1.3 a.spvasm").failure(1).contains(origin));
    sandbox.run("--target-env vulkan2.0 a.spvasm").failure(2);
}

#[test]
fn a_module_cut_short_anywhere_gets_one_error() {
    let whole = binary(SHADER, u32::to_le_bytes);
    let cut =
        |sandbox: Sandbox, length| sandbox.with(&format!("in/{length}.spv"), &whole[..length]);
    let stderr = (0..whole.len()).fold(Sandbox::new(), cut).run("in").failure(1);
    assert!(stderr.ends_with(&format!("\n0 succeeded, {} failed\n", whole.len())));
    assert_eq!(stderr.lines().filter(|line| line.starts_with("error: ")).count(), whole.len());
    assert!(!stderr.contains("internal error"), "{stderr}");
}

#[test]
fn a_warning_succeeds_unless_the_run_is_strict() {
    // The selection shares its merge block with the loop's continue target, as compilers ship it.
    let flow = "OpBranch %head
        %head = OpLabel
        OpLoopMerge %end %next None
        OpBranch %body
        %body = OpLabel
        OpSelectionMerge %next None
        OpBranchConditional %yes %end %next
        %next = OpLabel
        OpBranch %head
        %end = OpLabel";
    let text = SHADER
        .replace("%main = OpF", "%bool = OpTypeBool\n%yes = OpConstantTrue %bool\n%main = OpF")
        .replace("OpLine %file 12 5", flow);
    let sandbox = Sandbox::new().with("in/a.spvasm", text);
    let run = sandbox.run("in");
    assert!(run.status == 0 && run.stderr.starts_with("warning: "), "{run:?}");
    assert!(run.stderr.ends_with("\n1 succeeded (1 with warnings), 0 failed\n"));
    assert!(sandbox.run("--strict in").failure(1).starts_with("error: "));
}

#[test]
fn a_storage_class_is_repaired_only_on_request() {
    let declarations = "%private = OpTypePointer Private %int
        %local = OpTypePointer Function %int
        %variable = OpVariable %private Private
        %main = OpF";
    let text = SHADER
        .replace("%main = OpF", declarations)
        .replace(
            "OpLine %file 12 5",
            "%pointer = OpAccessChain %local %variable\nOpStore %pointer %step",
        )
        .replace("\"main\"\nOpEntryPoint", "\"main\" %variable\nOpEntryPoint");
    let sandbox = Sandbox::new().with("a.spvasm", text);
    assert!(sandbox.run("a.spvasm").failure(1).contains("--fix-storage-class"));
    assert!(sandbox.run("--print --fix-storage-class a.spvasm").success().contains("store @"));
}
