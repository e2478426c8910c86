//! What makes a job easy to write: files, fills, members, chosen results and skeletons.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const BLOCKS: &str = r#"
struct $Light { colour: f32x3 offset=0, level: s16 offset=12 }
struct $Scene block {
  turn: matrix<2 x f32x2 stride=16 row_major> offset=0
  lights: [2 x $Light stride=16] offset=32
}
struct $Push block { scale: f32 offset=4 }
struct $Data block { values: [f32 stride=4] offset=0 }
var @scene: uniform $Scene set=0 binding=0
var @data: storage $Data set=0 binding=1
var @push: push_constant $Push
entry compute "main" @main workgroup_size=1x1x1
fn @main() {
  %turn = member @scene index=0
  %factor = member @push index=0
  %scale = load %factor
  %values = member @data index=0
  %first = index %values, i32 0
  store %first, %scale
}"#;

const KERNEL: &str = r#"
module kernel64 memory_model=opencl
entry kernel "k" @k
fn @k(%out: ptr<global i32>, %n: i32, %scratch: ptr<workgroup f32x4>) {
  store %out, %n
}"#;

/// A job that runs nothing, and has a buffer with each of these sets of fields.
pub fn with_buffers(sandbox: Sandbox, buffers: Value) -> Sandbox {
    let mut job = json!({"module": "idle.ir", "buffers": buffers});
    for (binding, buffer) in job["buffers"].as_array_mut().unwrap().iter_mut().enumerate() {
        (buffer["set"], buffer["binding"]) = (0.into(), binding.into());
    }
    sandbox.with("jobs/idle.ir", super::IR).with("jobs/job.json", job.to_string())
}

pub fn data(sandbox: Sandbox, buffer: Value) -> Value {
    let output = with_buffers(sandbox, json!([buffer])).run("run jobs/job.json").success();
    serde_json::from_str::<Value>(&output).unwrap()["buffers"][0]["data"].take()
}

/// As NumPy writes it.
pub fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

#[test]
fn a_fill_repeats_to_a_count_or_over_an_image() {
    let filled = |buffer| data(Sandbox::new(), buffer);
    assert_eq!(filled(json!({"type": "i8", "count": 3})), json!([0, 0, 0]));
    let halves = json!({"type": "f16", "count": 4, "fill": [0.5, 2049]});
    assert_eq!(filled(halves), json!([0.5, 2048.0, 0.5, 2048.0]));
    let image = json!({"format": "r8_snorm", "size": [2, 2], "levels": 2});
    assert_eq!(filled(json!({"image": image, "fill": -2})), json!([-2, -2, -2, -2, -2]));
}

#[test]
fn a_file_gives_its_bytes_and_an_array_its_values() {
    let from = |content: &[u8], buffer| data(Sandbox::new().with("jobs/in", content), buffer);
    assert_eq!(from(&[1, 2, 0, 0x3c], json!({"type": "u16", "file": "in"})), json!([513, 15360]));
    let big_endian = npy(">i2", "False", "(2, 1)", &[1, 2, 255, 254]);
    assert_eq!(from(&big_endian, json!({"file": "in"})), json!([258, -2]));
    let double = npy("<f8", "False", "(1,)", &0.25f64.to_le_bytes());
    assert_eq!(from(&double, json!({"type": "f16", "file": "in"})), json!([0.25]));
}

#[test]
fn a_saved_buffer_reads_back_in_each_form() {
    let texels = json!([0, 255, 10, 255, 100, 1, 20, 255]);
    let image = json!({"format": "rgba8", "size": [2, 1]});
    for file in ["out.bin", "out.npy", "out.PNG"] {
        let buffers = json!([{"image": image, "data": texels, "save": file}]);
        let sandbox = with_buffers(Sandbox::new(), buffers);
        assert_eq!(sandbox.run("run jobs/job.json").success(), "");
        let checked = json!([{"image": image, "data": texels, "expect_file": file}]);
        let sandbox = with_buffers(sandbox, checked);
        sandbox.run("run jobs/job.json").success();
        assert_eq!(data(sandbox, json!({"image": image, "file": file})), texels, "{file}");
    }
}

#[test]
fn an_array_is_saved_with_the_header_that_numpy_reads() {
    let sandbox = Sandbox::new().with("jobs/in.npy", npy("<u2", "False", "(1, 2)", &[1, 0, 2, 0]));
    let sandbox = with_buffers(sandbox, json!([{"type": "u8", "file": "in.npy"}]));
    sandbox.run("run jobs/job.json --save 0=out.npy").success();
    let header = "{'descr': '<u1', 'fortran_order': False, 'shape': (1,2,)}";
    let header = format!("{header:117}\n");
    let expected = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &[1, 2]].concat();
    assert_eq!(fs::read(sandbox.path("out.npy")).unwrap(), expected);
}

#[test]
fn a_picture_takes_the_format_of_its_image_and_fills_its_levels() {
    let read = |image: Value| {
        let grey = json!({"image": {"format": "r8", "size": [2, 2]}, "data": [0, 255, 51, 102]});
        let sandbox = with_buffers(Sandbox::new(), json!([grey]));
        sandbox.run("run jobs/job.json --save 0=jobs/grey.png").success();
        data(sandbox, json!({"image": image, "file": "grey.png"}))
    };
    assert_eq!(read(json!({"format": "r32f", "levels": 2})), json!([0.0, 1.0, 0.2, 0.4, 0.4]));
    let layers = json!({"format": "r16ui", "size": [2, 2], "kind": "1d_array", "levels": 2});
    assert_eq!(read(layers), json!([0, 255, 51, 102, 128, 77]));
    assert_eq!(read(json!({})).as_array().unwrap()[8..12], [51, 51, 51, 255]);
}

#[test]
fn a_mistake_in_a_buffer_s_content_is_named() {
    let files = [
        ("odd.bin", vec![0; 3]),
        ("list.csv", b"1,2\n".into()),
        ("text.png", b"1,2\n".into()),
        ("short.npy", npy("<f4", "False", "(4294967296, 4294967296)", &[])),
        ("columns.npy", npy("|u1", "True", "(2, 2)", &[0; 4])),
        ("complex.npy", npy("<c8", "False", "(0,)", &[])),
        ("minus.npy", npy("|i1", "False", "(2,)", &[1, 255])),
    ];
    let cases = [
        (json!({}), "buffers[0]: missing field `data`, or `file`"),
        (json!({"data": [], "fill": 0}), "`data` and `fill` exclude each other"),
        (json!({"fill": 0}), "buffers[0]: missing field `count`"),
        (json!({"count": 3, "fill": [1, 2]}), "buffers[0].fill: its 2 elements do not repeat"),
        (json!({"count": 3, "fill": []}), "buffers[0].fill: its 0 elements"),
        (json!({"count": u64::MAX}), "bytes take the job over its memory limit"),
        (json!({"file": "odd.bin"}), "odd.bin: its 3 bytes are no whole number of u16"),
        (json!({"file": "list.csv"}), "a .csv file is not supported"),
        (json!({"file": "text.png"}), "no valid PNG file"),
        (json!({"file": "short.npy"}), "but it holds 0"),
        (json!({"file": "columns.npy"}), "Fortran order"),
        (json!({"file": "complex.npy"}), "its dtype \"<c8\""),
        (json!({"file": "minus.npy"}), "element 1: -1 is out of range for u16"),
        (json!({"count": 1, "save": "a.png"}), "buffers[0].save: only an image or a target"),
        (json!({"count": 1, "save": "../a.bin"}), "buffers[0].save: it must be a .bin"),
        (json!({"count": 1, "save": "build.rs"}), "buffers[0].save: it must be a .bin"),
        (json!({"members": {}}), "buffers[0].members: the module has no such block"),
    ];
    for (mut buffer, expected) in cases {
        buffer["type"] = "u16".into();
        let add =
            |sandbox: Sandbox, (name, bytes): &(_, _)| sandbox.with(&format!("jobs/{name}"), bytes);
        let sandbox = with_buffers(files.iter().fold(Sandbox::new(), add), json!([buffer]));
        let message = sandbox.run("run jobs/job.json").failure(1);
        assert!(message.contains(expected), "{message}");
    }
    let sandbox = with_buffers(Sandbox::new(), json!([{"file": "none.npy"}]));
    assert!(sandbox.run("run jobs/job.json").failure(2).contains("buffers[0].file: cannot read"));
}

#[test]
fn only_the_chosen_buffers_are_printed() {
    let buffers = json!([{"type": "u8", "data": [1]}, {"name": "b", "type": "u8", "data": [2]}]);
    let sandbox = with_buffers(Sandbox::new(), buffers);
    assert_snapshot!(sandbox.run("run jobs/job.json --print b,0 --save b=b.bin").success(), @r#"
    {"buffers": [
      {"name": "b", "data": [2]},
      {"data": [1]}
    ]}
    "#);
    let message = sandbox.run("run jobs/job.json --print 2").failure(2);
    assert!(message.contains(r#"give a position below 2, or one of ["b"]"#), "{message}");
}

#[test]
fn saving_replaces_no_input() {
    let buffers = json!([{"type": "u8", "file": "in.bin"}, {"type": "u8", "data": [9]}]);
    let sandbox = with_buffers(Sandbox::new().with("jobs/in.bin", "x"), buffers);
    fs::hard_link(sandbox.path("jobs/job.json"), sandbox.path("twin.bin")).unwrap();
    for (flags, complaint) in [
        ("--save 1=jobs/../jobs/in.bin", "would replace the input jobs/in.bin"),
        ("--save 1=jobs/idle.ir", "would replace the input jobs/idle.ir"),
        ("--save 1=twin.bin", "would replace the input jobs/job.json"),
        ("--save 0=a.bin --save 1=./a.bin", "two buffers would be saved to"),
        ("--save 0=a.bin --save 1=none/a.bin", "cannot write none/a.bin"),
    ] {
        let message = sandbox.run(&format!("run jobs/job.json {flags}")).failure(2);
        assert!(message.contains(complaint), "{message}");
    }
    assert_eq!(
        (sandbox.read("jobs/in.bin").as_str(), sandbox.path("a.bin").exists()),
        ("x", false)
    );
}

#[test]
fn a_shader_in_place_of_a_job_is_pointed_to_new_job() {
    let assembly = "; a/b\nOpCapability Shader";
    let binary = [0x0723_0203_u32, 0x0001_0000].map(u32::to_le_bytes).concat();
    for shader in [assembly.as_bytes(), &binary, super::IR.as_bytes(), b"#version 450\n"] {
        let message = Sandbox::new().with("shader", shader).run("run shader").failure(1);
        assert!(message.contains("not a job; `spv2ir new-job`"), "{message}");
    }
    let job = r#"{"module": "a.ir", "about": "OpCapability Shader, #version 450"}"#;
    Sandbox::new().with("a.ir", super::IR).with("job.json", job).run("run job.json").success();
}

pub fn blocks(scene: Value, data: Value) -> Sandbox {
    let mut buffers = [scene, data];
    for (binding, buffer) in buffers.iter_mut().enumerate() {
        (buffer["set"], buffer["binding"]) = (0.into(), binding.into());
    }
    let job = json!({"module": "m.ir", "push": {"members": {"scale": 1.5}}, "buffers": buffers});
    Sandbox::new().with("m.ir", BLOCKS).with("job.json", job.to_string())
}

#[test]
fn members_are_laid_out_as_the_module_declares() {
    let scene = json!({"turn": [[1, 2], [3, 4]], "lights": [{"colour": [5, 6, 7]}, {"level": -2}]});
    let data = json!({"members": {"values": {"count": 2, "fill": 8}}});
    let sandbox = blocks(json!({"members": scene}), data);
    assert_snapshot!(sandbox.run("run -O job.json --print 0,1 --save 0=scene.bin").success(), @r#"
    {"buffers": [
      {"members": {"turn": [[1.0,2.0],[3.0,4.0]], "lights": [{"colour": [5.0,6.0,7.0], "level": 0},{"colour": [0.0,0.0,0.0], "level": -2}]}},
      {"members": {"values": [1.5,8.0]}}
    ]}
    "#);
    let floats = [1f32, 3.0, 0.0, 0.0, 2.0, 4.0, 0.0, 0.0, 5.0, 6.0, 7.0].map(f32::to_le_bytes);
    let expected = [&floats.concat()[..], &[0; 16], &[0xfe, 0xff, 0, 0]].concat();
    assert_eq!(fs::read(sandbox.path("scene.bin")).unwrap(), expected);
}

#[test]
fn a_mistake_in_members_is_named() {
    for (members, expected) in [
        (json!({"trun": 0}), "members.trun: no such member, expected one of turn, lights"),
        (
            json!({"turn": [1, 2, 3, 4]}),
            "members.turn: it has 4 elements, and the module declares 2",
        ),
        (json!({"lights": [{"colour": [1]}]}), "members.lights[0].colour: it has 1 elements"),
        (json!({"lights": [{}, {"level": 0.5}]}), "lights[1].level: 0.5 is out of range for i16"),
        (json!({"lights": {"count": 3}}), "members.lights: it has 3 elements"),
        (json!([]), "buffers[0].members: expected an object"),
    ] {
        let sandbox = blocks(json!({"members": members}), json!({"type": "f32", "count": 1}));
        let message = sandbox.run("run job.json").failure(1);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_advice_on_robust_buffers_works() {
    let sandbox = blocks(json!({"members": {}}), json!({"type": "f32", "count": 0}));
    let message = sandbox.run("run job.json").failure(1);
    let (_, flags) = message.lines().next().unwrap().split_once("access, add ").unwrap();
    sandbox.run(&format!("run job.json {flags}")).success();
}

#[test]
fn the_skeleton_of_a_shader_runs_and_replaces_nothing() {
    let sandbox = Sandbox::new().with("shaders/m.ir", BLOCKS).with("jobs/other", "");
    sandbox.run("new-job shaders/m.ir -o jobs/job.json").success();
    assert_snapshot!(sandbox.read("jobs/job.json").replace("\\\\", "/"), @r#"
    {
      "module": "../shaders/m.ir",
      "entry": "main",
      "groups": [1, 1, 1],
      "push": {"members": {
        "scale": 0
      }},
      "buffers": [
        {"name": "scene", "set": 0, "binding": 0, "members": {"turn": [[1, 0], [0, 1]], "lights": {"count": 2, "fill": {"colour": [0, 0, 0], "level": 0}}}},
        {"name": "data", "set": 0, "binding": 1, "type": "f32", "count": 64, "fill": 0}
      ]
    }
    "#);
    sandbox.run("run jobs/job.json").success();
    assert!(sandbox.run("new-job shaders/m.ir -o jobs/job.json").failure(2).contains("exists"));
}

#[test]
fn a_kernel_takes_a_value_of_either_sign() {
    let sandbox = Sandbox::new().with("k.ir", KERNEL);
    let job = sandbox.run("new-job k.ir").success().replace(r#""members": 0"#, r#""members": -1"#);
    assert!(job.contains(r#""local_bytes": 1024"#), "{job}");
    let output = sandbox.with("job.json", job).run("run job.json --print out").success();
    assert!(output.contains("[4294967295,0,"), "{output}");
}

#[test]
fn the_skeleton_of_a_draw_paints_a_triangle() {
    let module = r#"
        var @corner: input f32x4 location=2
        var @position: output f32x4 builtin=position
        var @grey: output f32 location=0
        entry fragment "shade" @shade (@grey)
        entry vertex "place" @place (@corner, @position)
        fn @place() { copy @position, @corner }
        fn @shade() { store @grey, f32 0.25 }"#;
    let sandbox = Sandbox::new().with("m.ir", module);
    sandbox.run("new-job m.ir -o job.json").success();
    let output = sandbox.run("run job.json --print grey").success();
    assert_eq!(output.matches("0.25").count(), 72, "half of 12 by 12 pixels");
    assert!(
        sandbox.run("new-job m.ir --entry shade").failure(1).contains("a vertex and a fragment")
    );
}
