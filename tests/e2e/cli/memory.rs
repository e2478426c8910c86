//! `--memory-limit`, in translation, the passes and the backends.

use crate::sandbox::Sandbox;

const OVER_THE_LIMIT: &str = "more than its memory limit of 1 MiB";

/// A shader that stores a struct of 32 words this many times. Each store is 64 instructions of IR.
fn struct_stores(count: usize) -> String {
    format!(
        r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %u32 = OpTypeInt 32 0
        %words = OpTypeStruct {}
        %pointer = OpTypePointer Function %words
        %zeros = OpConstantNull %words
        %action = OpTypeFunction %void
        %main = OpFunction %void None %action
        %entry = OpLabel
        %local = OpVariable %pointer Function
        {}
        OpReturn
        OpFunctionEnd"#,
        "%u32 ".repeat(32),
        "OpStore %local %zeros\n".repeat(count)
    )
}

/// A compute shader with these declarations, and this line many times over.
fn repeating(declarations: &str, line: &str, count: usize) -> String {
    let body = format!("{line}\n").repeat(count);
    format!(
        "{declarations}\nentry compute \"main\" @main workgroup_size=1x1x1\nfn @main() {{\n{body}}}"
    )
}

/// The limit refuses it, and a higher one does not.
#[track_caller]
fn assert_needs_over_a_mebibyte(sandbox: &Sandbox, arguments: &str) {
    let refusal = sandbox.run(&format!("{arguments} --memory-limit 1 --message-format json"));
    let refusal = refusal.failure(1);
    assert!(refusal.contains(r#""kind":"limit""#) && refusal.contains(OVER_THE_LIMIT), "{refusal}");
    sandbox.run(&format!("{arguments} --memory-limit 16")).success();
}

#[test]
fn translation_stops_at_the_limit() {
    let sandbox = Sandbox::new()
        .with("long.spvasm", struct_stores(400))
        .with("job.json", r#"{"module": "long.spvasm", "groups": [1, 1, 1]}"#);
    assert_needs_over_a_mebibyte(&sandbox, "long.spvasm");
    assert_needs_over_a_mebibyte(&sandbox, "run job.json");
}

#[test]
fn an_input_may_take_a_quarter_of_the_limit() {
    let text = struct_stores(0).replace("OpReturn", &("OpNop\n".repeat(70_000) + "OpReturn"));
    let words = spv2ir::assemble(&text).unwrap().into_words();
    let binary: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let sandbox = Sandbox::new().with("long.spvasm", text).with("long.spv", binary);
    assert_needs_over_a_mebibyte(&sandbox, "long.spv");
    assert!(
        sandbox.run("long.spvasm --memory-limit 1").failure(1).contains("too long for the memory")
    );
}

#[test]
fn reading_ir_text_stops_at_the_limit() {
    let text = repeating("module shader\nvar @a: private i32", "store @a, 1", 20_000);
    assert_needs_over_a_mebibyte(&Sandbox::new().with("long.ir", text), "long.ir");
}

#[test]
fn a_pass_stops_at_the_limit() {
    let members: String = (0..30).map(|number| format!("m{number}: f32x4\n")).collect();
    let variables = format!("struct $S {{\n{members}}}\nvar @a: private $S\nvar @b: workgroup $S");
    let sandbox = Sandbox::new().with("copies.ir", repeating(&variables, "copy @b, @a", 200));
    sandbox.run("copies.ir --memory-limit 1").success();
    assert_needs_over_a_mebibyte(&sandbox, "copies.ir --passes lower-addresses");
    assert_needs_over_a_mebibyte(&sandbox, "copies.ir -O");
    assert_needs_over_a_mebibyte(&sandbox, "copies.ir --target amdgpu -o out.ll");
}

#[test]
fn text_stops_at_the_limit_and_leaves_no_file() {
    let name = "n".repeat(200);
    let text =
        repeating(&format!("var @{name}: workgroup i32"), &format!("store @{name}, 1"), 6000);
    let sandbox = Sandbox::new().with("names.ir", text);
    sandbox.run("names.ir --memory-limit 1").success();
    sandbox.run("names.ir --memory-limit 1 -o out.ir").failure(1);
    assert!(!sandbox.path("out.ir").exists());
    assert_needs_over_a_mebibyte(&sandbox, "names.ir -o out.ir");
    assert_needs_over_a_mebibyte(&sandbox, "names.ir -o out.html");
    let trace = sandbox.run("names.ir --memory-limit 1 -O --print-after-each").failure(1);
    assert!(trace.contains(OVER_THE_LIMIT) && trace.len() < 1000, "{trace}");
}

#[test]
fn spir_v_output_stops_at_the_limit() {
    let members: String = (0..100).map(|number| format!("m{number}: f32\n")).collect();
    let variables = format!(
        "struct $A {{\n{members}}}\nstruct $B {{\n{members}}}\n\
         var @a: private $A\nvar @b: private $B"
    );
    let sandbox = Sandbox::new().with("copies.ir", repeating(&variables, "copy @b, @a", 200));
    assert_needs_over_a_mebibyte(&sandbox, "copies.ir -o out.spv");
}
