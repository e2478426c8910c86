//! `spv2ir run` on draws and on stages that run alone.

use insta::assert_snapshot;
use serde_json::{Value, json};
use spv2ir::backends::job::Job;

use crate::sandbox::{Run, Sandbox};

const PLACE: &str = r#"
var @corner: input f32x4 location=0
var @position: output f32x4 builtin=position
var @across: output f32 location=0 offset=0 xfb_buffer=1 xfb_stride=4
entry vertex "main" @main (@corner, @position, @across) transform_feedback
fn @main() {
  %corner = load @corner
  store @position, %corner
  %x = extract %corner index=0
  store @across, %x
}
"#;

const SHADE: &str = r#"
file 0 "shade.frag"
var @across: input f32 location=0
var @grey: output f32 location=0
entry fragment "main" @main (@across, @grey)
fn @main() {
  %x = load @across at 0:4
  store @grey, %x at 0:5
}
"#;

const WIDEN: &str = r#"
var @width: input [1 x f32] location=0
var @tag: input [1 x u32] location=1
var @end: output f32 location=0 component=1
var @label: output u32 location=1
entry geometry "main" @main (@width, @tag, @end, @label) output_primitive=line_strip output_vertices=2
fn @main() {
  %first = index @width, i32 0
  %width = load %first
  store @end, %width
  emit_vertex
  %tag = index @tag, i32 0
  copy @label, %tag
  emit_vertex
}
"#;

fn run(flags: &str, job: &Value) -> Run {
    let sandbox = Sandbox::new().with("place.ir", PLACE).with("shade.ir", SHADE);
    let sandbox = sandbox.with("stray.ir", SHADE.replacen("location=0", "location=3", 1));
    let sandbox = sandbox.with("widen.ir", WIDEN).with("job.json", job.to_string());
    sandbox.run(&format!("run {flags} job.json"))
}

fn draw() -> Value {
    json!({
        "stages": [{"module": "place.ir"}, {"module": "shade.ir"}],
        "draw": {"vertices": 3, "size": [2, 1]},
        "buffers": [
            {"attribute": {"location": 0, "format": "rg32f"}, "type": "f32", "data": [-1, -1, 3, -1, -1, 3]},
            {"target": {"location": 0, "format": "r32f"}, "type": "f32", "data": [9, 9]},
            {"target": {"format": "d32f"}, "type": "f32", "data": [1, 1]},
            {"feedback": {"buffer": 1}, "type": "f32", "data": [9, 9, 9, 9]},
        ],
    })
}

fn alone() -> Value {
    let vertex = json!({"0": [0.1], "1": {"type": "u32", "data": [u32::MAX]}});
    json!({"stages": [{"module": "widen.ir"}], "inputs": [{"vertices": [vertex]}]})
}

fn changed(mut job: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    job.pointer_mut(parent).unwrap()[key] = value;
    job
}

#[test]
fn a_draw_prints_its_targets_with_or_without_passes() {
    let output = run("", &draw()).success();
    assert_snapshot!(output, @r#"
    {"buffers": [
      {"data": [-1.0,-1.0,3.0,-1.0,-1.0,3.0]},
      {"data": [-0.5,0.5]},
      {"data": [0.0,0.0]},
      {"data": [-1.0,3.0,-1.0,9.0]}
    ]}
    "#);
    assert_eq!(run("-O --passes lower-io", &draw()).success(), output);
}

#[test]
fn a_draw_without_a_fragment_shader_writes_depth_and_no_colour() {
    let job = changed(draw(), "/stages", json!([{"module": "place.ir"}]));
    assert!(run("", &job).success().contains("[9.0,9.0]},\n  {\"data\": [0.0,0.0]}"));
}

#[test]
fn a_trace_shows_a_pixel_s_source_lines() {
    assert_snapshot!(run("--trace 1,0", &draw()).stderr, @r"
    pixel 1,0 in triangle 0:
    shade.frag:4: %x: f32 = load @across  => 0.5
    shade.frag:5: store @grey, %x
    return
    ");
    assert!(run("--trace vertex:1", &draw()).stderr.contains("index=0  => 3.0\n"));
}

#[test]
fn a_report_names_the_module_of_its_stage() {
    let report = run("", &changed(draw(), "/stages/1/module", "stray.ir".into())).failure(1);
    for part in ["pixel 0,0: no stage wrote the input at location 3", "stray.ir", "shade.frag:4"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn a_stage_with_open_constants_is_refused() {
    let module = format!("spec 0 n: u32 = 2 open &n\n{WIDEN}").parse().unwrap();
    let mut job = Job::parse(&alone().to_string(), "job.json".as_ref()).unwrap();
    let error = job.interpret(&[&module], &Default::default(), &mut std::io::sink()).unwrap_err();
    assert!(error.message().starts_with("the interpreter cannot run this module"), "{error}");
}

#[test]
fn a_stage_alone_prints_its_outputs() {
    assert_snapshot!(run("", &alone()).success(), @r#"
    {"buffers": [
    ], "outputs": [
      {"strips":[{"stream":0,"vertices":2}],"vertices":[{"0":[null,0.1]},{"0":[null,0.1],"1":[-1]}]}
    ]}
    "#);
}

#[test]
fn outputs_must_match_what_the_job_expects() {
    let expecting =
        |second| run("", &changed(alone(), "/expect", json!([{"vertices": [null, second]}])));
    expecting(json!({"0": [null, 0.1], "1": u32::MAX})).success();
    for (second, message) in [
        (json!({"0": [null, 0.2]}), "outputs[0].vertices[1].0[1]: got 0.1, want 0.2"),
        (json!({"0": [null]}), "outputs[0].vertices[1].0: got 2 elements, want 1"),
        (json!({"position": [1]}), "outputs[0].vertices[1].position: got null, want [1]"),
    ] {
        let Run { status, stderr, .. } = expecting(second);
        assert!(status == 1 && stderr.contains(message), "{stderr}");
    }
}

#[test]
fn a_bad_job_is_told_which_field_is_at_fault() {
    for (job, pointer, value, message) in [
        (draw(), "/module", json!("place.ir"), "stages: each stage has its own `module`"),
        (draw(), "/draw", Value::Null, "stages: it needs `draw`"),
        (draw(), "/draw/size", json!([2]), "draw.size: invalid length 1"),
        (draw(), "/stages/0/module", json!("shade.ir"), "a draw starts with a vertex shader"),
        (draw(), "/buffers/1/target/location", Value::Null, "buffers[1]: a colour `target` needs"),
        (
            draw(),
            "/buffers/1/target/format",
            json!("r32ui"),
            "target 0 is r32ui, but the shader has f32",
        ),
        (
            draw(),
            "/buffers/0/arg",
            json!(0),
            "buffers[0]: `attribute`, `target` and `feedback` each",
        ),
        (draw(), "/buffers/3/feedback/buffer", json!(0), "no output is captured in"),
        (
            alone(),
            "/inputs/0/values",
            json!({"positon": 1}),
            "inputs[0].values.positon: it is neither",
        ),
    ] {
        let report = run("", &changed(job, pointer, value)).failure(1);
        assert!(report.contains(message), "{pointer}: {report}");
    }
}

#[test]
fn linking_stages_keeps_the_picture_and_reports_a_mismatch() {
    let mut job = draw();
    let unlinked = run("", &job).success();
    for flags in ["--link-stages", "--link-stages --passes prepare --profile minimal"] {
        assert_eq!(run(flags, &job).success(), unlinked);
    }
    job["stages"][1]["module"] = json!("stray.ir");
    let error = run("--link-stages", &job).failure(1);
    assert!(error.contains("input \"across\", at location 3 and component 0"), "{error}");
}
