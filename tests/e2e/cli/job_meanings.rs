//! A job's numbers reach the shader with the meaning that they were given, or are refused.

use std::fs;

use serde_json::{Value, json};

use super::jobs::{blocks, data, npy, with_buffers};
use crate::sandbox::Sandbox;

/// One grey pixel of 4 bits, which is 3.
const GREY_4: &[u8] =
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x04\0\0\0\0\xff\x8e\x76\x54\
    \0\0\0\nIDAT\x78\x9c\x63\x30\0\0\0\x32\0\x31\x69\xc8\x98\xfa\0\0\0\0IEND\xae\x42\x60\x82";

fn refusal(sandbox: Sandbox, buffer: Value, expected: &str) {
    let message = with_buffers(sandbox, json!([buffer])).run("run jobs/job.json").failure(1);
    assert!(message.contains(expected), "{message}");
}

fn with_floats(shape: &str, values: &[f32]) -> Sandbox {
    let bytes: Vec<_> = values.iter().flat_map(|it| it.to_le_bytes()).collect();
    Sandbox::new().with("jobs/in.npy", npy("<f4", "False", shape, &bytes))
}

/// A module with two variables at one binding, which uses `@a` and does `more`.
fn aliases(a: &str, b: &str, more: &str, members: Value) -> Sandbox {
    let module = format!(
        r#"struct $A block {{ {a} }}
        struct $B block {{ {b} }}
        var @a: storage $A set=0 binding=0
        var @b: storage $B set=0 binding=0
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {{
          %a = member @a index=0
          {more}
        }}"#
    );
    let job = json!({"module": "m.ir", "buffers": [{"set": 0, "binding": 0, "members": members}]});
    Sandbox::new().with("m.ir", module).with("job.json", job.to_string())
}

const USE_B: &str = "%b = member @b index=0";

#[test]
fn a_member_has_the_type_of_the_aliases_that_are_used() {
    let with = |more| aliases("x: f32 offset=0", "x: u32 offset=0", more, json!({"x": 1}));
    let sandbox = with("");
    sandbox.run("run job.json --save 0=out.bin").success();
    assert_eq!(fs::read(sandbox.path("out.bin")).unwrap(), 1f32.to_le_bytes());
    let message = with(USE_B).run("run job.json").failure(1);
    assert!(message.contains("members.x: it is declared with two different types"), "{message}");
}

#[test]
fn one_buffer_is_bound_in_several_places() {
    let module = r#"struct $A block { x: u32 offset=0 }
        var @a: storage $A set=0 binding=0 aliased
        var @b: storage $A set=0 binding=1 aliased
        entry compute "main" @main workgroup_size=1x1x1
        fn @main() {
          store_at @a, i32 0, i32 5 align=4
          %x: i32 = load_at @b, i32 0 align=4
          %y = iadd %x, 1
          store_at @b, i32 0, %y align=4
        }"#;
    let run = |also: Value| {
        let buffer = json!({"set": 0, "binding": 0, "also": [also], "type": "u32", "data": [0], "expect": [6]});
        let job = json!({"module": "m.ir", "buffers": [buffer]});
        Sandbox::new().with("m.ir", module).with("job.json", job.to_string()).run("run job.json")
    };
    run(json!({"set": 0, "binding": 1})).success();
    for (also, problem) in [
        (json!({"set": 0, "binding": 0}), "set 0 binding 0 is given twice"),
        (json!({"binding": 1}), "buffers[0].also[0]: it needs just one of"),
    ] {
        let message = run(also).failure(1);
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn the_views_of_a_block_are_merged() {
    let members = json!({"b": 5, "a": {"count": 2, "fill": 1}});
    let sandbox = aliases("a: [2 x f32 stride=8] offset=0", "b: u32 offset=4", USE_B, members);
    let output = sandbox.run("run job.json").success();
    assert!(output.contains(r#"{"a": [1.0,1.0], "b": 5}"#), "{output}");
    let skeleton = sandbox.run("new-job m.ir").success();
    assert!(skeleton.contains(r#"{"a": {"count": 2, "fill": 0}, "b": 0}"#), "{skeleton}");
}

#[test]
fn a_block_is_saved_as_an_array_of_its_one_type() {
    let sandbox = blocks(json!({"members": {}}), json!({"members": {"values": [0, 2]}}));
    let sandbox = sandbox.with("jobs/out.npy", "");
    sandbox.run("run job.json --save 1=jobs/out.npy").success();
    let message = sandbox.run("run job.json --save 0=mixed.npy").failure(1);
    assert!(message.contains("give the buffer a `type`"), "{message}");
    assert_eq!(data(sandbox, json!({"file": "out.npy"})), json!([1.5, 2.0]));
}

#[test]
fn a_fill_of_members_costs_only_its_bytes() {
    let filled = |count: u64| {
        blocks(json!({"members": {}}), json!({"members": {"values": {"count": count, "fill": 2}}}))
    };
    let sandbox = filled(150_000);
    sandbox.run("run job.json --max-memory 1 --save 1=out.bin").success();
    assert!(fs::read(sandbox.path("out.bin")).unwrap()[4..] == 2f32.to_le_bytes().repeat(149_999));
    let message = filled(1 << 60).run("run job.json").failure(1);
    assert!(message.contains("over its memory limit"), "{message}");
}

#[test]
fn floats_for_a_normalized_image_are_what_a_shader_reads() {
    let image = |format| json!({"format": format, "size": [1, 1]});
    let filled = |format, fill| data(Sandbox::new(), json!({"image": image(format), "fill": fill}));
    assert_eq!(filled("rgba8", json!([0.2, 0, 0, 1])), json!([51, 0, 0, 255]));
    assert_eq!(filled("rg8", json!([1, 2])), json!([1, 2]));
    assert_eq!(filled("r16_snorm", json!(-1.0)), json!([-32767]));
    assert_eq!(filled("rgb10a2", json!(1.0)), json!([u32::MAX]));
    let file = json!({"image": image("rg8"), "file": "in.npy", "expect_file": "in.npy"});
    assert_eq!(data(with_floats("(1, 1, 2)", &[1.0, 0.2]), file.clone()), json!([255, 51]));
    refusal(with_floats("(2,)", &[255.0, 0.0]), file, "give a `type` if they are the stored");
    refusal(Sandbox::new(), json!({"image": image("r8"), "fill": 1}), "1 is ambiguous");
    let stored = json!({"image": image("r8"), "type": "u8", "data": [1.0]});
    assert_eq!(data(Sandbox::new(), stored), json!([1]));
    let expected = json!({"image": image("rg8"), "data": [255, 7], "expect": [1.0, null]});
    assert_eq!(data(Sandbox::new(), expected), json!([255, 7]));
}

#[test]
fn an_integer_image_takes_a_picture_s_own_numbers() {
    let from = |format| json!({"image": {"format": format}, "file": "in.png"});
    let grey = || Sandbox::new().with("jobs/in.png", GREY_4);
    assert_eq!(data(grey(), from("r8ui")), json!([3]));
    assert_eq!(data(grey(), from("r8")), json!([51]));
    let wide = json!({"image": {"format": "r16ui", "size": [1]}, "data": [300], "save": "in.png"});
    let sandbox = with_buffers(Sandbox::new(), json!([wide]));
    sandbox.run("run jobs/job.json").success();
    refusal(sandbox, from("r8ui"), "it holds 300, and the image's channel at most 255");
}

#[test]
fn an_array_has_the_shape_of_its_image() {
    let buffer = json!({"image": {"format": "r32f", "size": [2, 3]}, "file": "in.npy"});
    for shape in ["(6,)", "(3, 2)", "(1, 3, 2, 1)", "(6, 1)"] {
        assert_eq!(data(with_floats(shape, &[0.5; 6]), buffer.clone()), json!(vec![0.5; 6]));
    }
    refusal(with_floats("(2, 3)", &[0.5; 6]), buffer, "is [2, 3], but the image needs [3, 2]");
}

#[test]
fn a_wrong_length_names_the_fields_that_the_job_has() {
    let sandbox = with_floats("(1,)", &[0.0]).with("jobs/out.bin", [0; 8]);
    let buffer = json!({"file": "in.npy", "expect_file": "out.bin"});
    refusal(sandbox, buffer, "expect_file: it has 2 elements, and `file` has 1");
}

#[test]
fn a_data_file_may_be_longer_than_a_module() {
    let sandbox = with_buffers(Sandbox::new(), json!([{"type": "u64", "file": "in.bin"}]));
    fs::File::create(sandbox.path("jobs/in.bin")).unwrap().set_len((256 << 20) + 1).unwrap();
    let message = sandbox.run("run jobs/job.json --max-memory 300").failure(1);
    assert!(message.contains("its 268435457 bytes are no whole number"), "{message}");
}

#[test]
fn a_constant_of_the_other_kind_gets_a_warning() {
    let module = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %x SpecId 4
        OpDecorate %n SpecId 5
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %int = OpTypeInt 32 1
        %x = OpSpecConstant %float 1
        %n = OpSpecConstant %int 1
        %fn = OpTypeFunction %void
        %main = OpFunction %void None %fn
        %start = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let warnings = |[x, n]: [&str; 2]| {
        let spec = json!([{"id": 4, "type": x, "value": 2}, {"id": 5, "type": n, "value": 2}]);
        let job = json!({"module": "m.spvasm", "spec": spec}).to_string();
        let run = Sandbox::new().with("m.spvasm", module).with("job.json", job).run("run job.json");
        assert_eq!(run.status, 0, "{}", run.stderr);
        run.stderr
    };
    assert_eq!(warnings(["f32", "u32"]), "");
    let both = warnings(["u32", "f32"]);
    assert!(both.contains("but the constant is f32, so it gets the bits"), "{both}");
    assert!(both.contains("the id 4 as u32") && both.contains("the id 5 as f32"), "{both}");
}

#[test]
fn the_skeleton_of_a_lone_vertex_shader_runs() {
    let module = r#"
        var @corner: input f32x4 location=2
        var @number: input i32 location=3
        var @position: output f32x4 builtin=position
        entry vertex "place" @place (@corner, @number, @position)
        fn @place() {
          %number = load @number
          copy @position, @corner
        }"#;
    let sandbox = Sandbox::new().with("m.ir", module);
    sandbox.run("new-job m.ir -o job.json").success();
    let output = sandbox.run("run job.json").success();
    assert!(output.contains(r#""position":[0.0,0.0,0.0,0.0]"#), "{output}");
}

#[test]
fn every_integer_of_a_job_may_have_a_point() {
    let job = |groups: &str| {
        let job = format!(
            r#"{{"module": "idle.ir", "groups": [{groups}], "print": [1.0, 0e0,], /* 1.0 */
            "buffers": [
              {{"set": 0.0, "binding": 1.00, "type": "f32", "count": 2.0, "fill": -0.0}},
              {{"set": 0, "binding": 2, "image": {{"format": "r8", "size": [1.0]}}, "data": [1.0]}},
            ]}}"#
        );
        let sandbox = Sandbox::new().with("idle.ir", super::IR);
        sandbox.with("job.json", format!("\u{feff}{job}")).run("run job.json")
    };
    let output: Value = serde_json::from_str(&job("2.0").success()).unwrap();
    assert_eq!(output["buffers"].to_string(), r#"[{"data":[255]},{"data":[-0.0,-0.0]}]"#);
    for groups in ["1.5", "-1.0", "9007199254740993.0"] {
        let message = job(groups).failure(1);
        assert!(message.contains("groups: invalid"), "{message}");
    }
    let members = json!({"a": {"count": 2.0, "fill": -0.0}, "b": 5.0});
    let sandbox = aliases("a: [2 x f32 stride=8] offset=0", "b: u32 offset=4", USE_B, members);
    let output = sandbox.run("run job.json").success();
    assert!(output.contains(r#"{"a": [-0.0,-0.0], "b": 5}"#), "{output}");
}

#[test]
fn a_small_float_is_given_and_printed_by_its_value() {
    let member =
        |ty, x| aliases(&format!("x: {ty} offset=0"), "y: u8 offset=0", "", json!({"x": x}));
    for (ty, two, beyond) in [
        ("bf16", &[0, 0x40][..], json!(1e39)),
        ("e4m3", &[0x40], json!("inf")),
        ("e5m2", &[0x40], json!(65536)),
        ("e8m0", &[0x80], json!(0)),
        ("e2m3", &[0x10], json!("nan")),
        ("e3m2", &[0x10], json!(64)),
        ("e2m1", &[0x4], json!(8)),
    ] {
        let bits = two.iter().rev().fold(0, |bits, &byte: &u8| bits << 8 | u32::from(byte));
        for given in [json!(2.0), json!(2), json!(format!("{bits:#x}"))] {
            let sandbox = member(ty, given);
            let output = sandbox.run("run job.json --save 0=out.bin --print 0").success();
            assert!(output.contains(r#"{"x": 2.0}"#), "{ty}: {output}");
            assert_eq!(fs::read(sandbox.path("out.bin")).unwrap(), two, "{ty}");
        }
        let sandbox = member(ty, beyond);
        let message = sandbox.run("run job.json").failure(1);
        assert!(message.contains(&format!("is out of range for {ty}")), "{message}");
        sandbox.run("new-job m.ir -o new.json").success();
        sandbox.run("run new.json").success();
    }
    let message = member("e2m1", json!("0x10")).run("run job.json").failure(1);
    assert!(message.contains("members.x: \"0x10\" is not the bits of one e2m1"), "{message}");
    let listed = |buffer| data(Sandbox::new(), buffer);
    assert_eq!(listed(json!({"type": "bf16", "data": [257, -0.5]})), json!([256.0, -0.5]));
    assert_eq!(listed(json!({"type": "mxint8", "data": [-2, 0.26]})), json!([-2.0, 0.265625]));
    assert_eq!(listed(json!({"type": "e8m0", "count": 1})), json!([2f64.powi(-127)]));
}

#[test]
fn an_input_that_is_a_small_float_gets_its_value() {
    let module = r#"
        var @given: input bf16 location=0
        var @passed: output bf16 location=0
        entry vertex "main" @main (@given, @passed)
        fn @main() {
          copy @passed, @given
        }"#;
    let job = json!({"stages": [{"module": "m.ir"}], "inputs": [{"values": {"0": 2.5}}]});
    let sandbox = Sandbox::new().with("m.ir", module).with("job.json", job.to_string());
    let output = sandbox.run("run job.json").success();
    assert!(output.contains(r#""0":[2.5]"#), "{output}");
}
