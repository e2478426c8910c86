//! `spv2ir run`: the job format, the output and the reports.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

/// Each of four invocations doubles a float.
const DOUBLE: &str = r#"
file 0 "double.comp"
struct $Data block { values: [f32 stride=4] offset=0 }
var @data: storage $Data set=0 binding=1
var @id: input u32 builtin=local_invocation_index
entry compute "main" @main workgroup_size=4x1x1
fn @main() {
  %i = load @id
  %values: ptr<storage [f32 stride=4]> = member @data index=0
  %value: ptr<storage f32> = index %values, %i
  %x = load %value at 0:7
  %twice = fadd %x, %x at 0:8
  store %value, %twice at 0:8
}
"#;

fn run_text(flags: &str, job: &str) -> Run {
    let sandbox = Sandbox::new().with("jobs/double.ir", DOUBLE).with("jobs/job.json", job);
    sandbox.run(&format!("run {flags} jobs/job.json"))
}

/// A job whose one buffer has these fields beside its place and type.
fn job(fields: Value) -> Value {
    let mut buffer = json!({"set": 0, "binding": 1, "type": "f32", "data": [1, 2, 3, 4]});
    buffer.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"module": "double.ir", "buffers": [buffer]})
}

fn run(flags: &str, job: &Value) -> Run {
    run_text(flags, &job.to_string())
}

/// The first line of the error that a job gets.
fn refusal(job: &Value) -> String {
    run("", job).failure(1).lines().next().unwrap().into()
}

#[test]
fn the_output_lists_each_buffer_in_its_type() {
    let mut job = job(json!({"data": [0.05, "nan", "-inf", -0.0]}));
    let others = [
        json!({"set": 1, "binding": 0, "type": "i8", "data": [-128, 127]}),
        json!({"set": 1, "binding": 1, "type": "u64", "data": [u64::MAX]}),
    ];
    job["buffers"].as_array_mut().unwrap().extend(others);
    assert_snapshot!(run("", &job).success(), @r#"
    {"buffers": [
      {"data": [0.1,"nan","-inf",-0.0]},
      {"data": [-128,127]},
      {"data": [18446744073709551615]}
    ]}
    "#);
}

#[test]
fn a_job_as_an_editor_saves_it_runs_the_same() {
    let job = job(json!({}));
    let saved = format!("\u{feff}{job:#}").replace('\n', "\r\n").replace("  ", "\t");
    assert_eq!(run_text("", &saved), run("", &job));
}

#[test]
fn an_integer_may_have_a_point_while_it_is_exact() {
    let with = |data: f64| {
        let mut job = job(json!({}));
        let buffer = json!({"set": 1, "binding": 0, "type": "i64", "data": [data]});
        job["buffers"].as_array_mut().unwrap().push(buffer);
        run("", &job)
    };
    assert!(with(-3.0).success().contains(r#"{"data": [-3]}"#));
    assert!(with(1e17).failure(1).contains("buffers[1].data[0]"));
}

#[test]
fn a_byte_order_mark_does_not_move_an_error() {
    let job = r#"{"modul": 1}"#;
    assert_eq!(run_text("", &format!("\u{feff}{job}")), run_text("", job));
}

#[test]
fn comments_in_a_job_change_nothing() {
    let commented = r#"// Doubles é.
        {"about": "/* not a comment", "module": ".//double.ir", /* one
         buffer */ "buffers": [{"set": 0, "binding": 1, "type": "f32", "data": [1, 2, 3, 4]}]} // end"#;
    assert_eq!(run_text("", commented).success(), run("", &job(json!({}))).success());
}

#[test]
fn an_error_after_a_comment_keeps_its_line() {
    let error = run_text("", "/* one\ntwo */\n{\"modul\": 1}").failure(1);
    assert!(error.contains("job.json:3:"), "{error}");
}

#[test]
fn expectations_allow_null_nan_either_zero_and_a_tolerance() {
    let fields =
        json!({"data": [1, "nan", 0, 100], "expect": [null, "nan", -0.0, 201], "tolerance": 0.01});
    run("", &job(fields)).success();
}

#[test]
fn a_miss_names_the_first_wrong_element() {
    let run = run("", &job(json!({"expect": [2, 4.5, 6, "inf"]})));
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("[2.0,4.0,6.0,8.0]"));
    assert!(run.stderr.contains("buffers[0][1]: got 4.0, want 4.5 (2 of 4 elements wrong)"));
}

#[test]
fn a_mistake_in_a_job_is_named() {
    let cases = [
        (json!({"bindng": 1}), "buffers[0].bindng: unknown field `bindng`"),
        (json!({"set": -1}), "buffers[0].set: invalid value: integer `-1`"),
        (json!({"type": "f8"}), "buffers[0].type: unknown variant `f8`"),
        (json!({"type": "u8", "data": [1, 256]}), "buffers[0].data[1]: 256 is out of range for u8"),
        (json!({"type": "i32", "data": [0.5]}), "buffers[0].data[0]: 0.5 is out of range for i32"),
        (json!({"data": [1e39]}), "is out of range for f32"),
        (json!({"data": ["NaN"]}), "buffers[0].data[0]: expected a number"),
        (json!({"expect": [1]}), "buffers[0].expect: it has 1 elements, and `data` has 4"),
        (json!({"tolerance": -1}), "buffers[0].tolerance: -1 is below 0"),
        (json!({"arg": 0}), "buffers[0]: it needs just one of"),
        (json!({"binding": 2}), "nothing is bound at set 0 binding 1"),
        (json!({"image": {"format": "rgb8", "size": [4]}}), "unknown name `rgb8`"),
        (json!({"image": {"format": "r32f", "size": [3]}}), "has 16 bytes, but [3, 1, 1] texels"),
    ];
    for (fields, expected) in cases {
        let message = refusal(&job(fields));
        assert!(message.contains(expected), "{message}");
    }
    let top_level = [
        ("group", json!([1, 1, 1]), "unknown field `group`"),
        ("subgroup_size", json!(3), "`subgroup_size` is 3"),
        ("local", json!([2, 1, 1]), "workgroup size is [4, 1, 1], not [2, 1, 1]"),
        ("entry", json!("other"), r#"no entry point is named "other" in ["main"]"#),
        (
            "spec",
            json!([{"id": 0, "type": "bool", "value": 2}]),
            "spec[0].value: 2 is out of range",
        ),
    ];
    for (field, value, expected) in top_level {
        let mut job = job(json!({}));
        job[field] = value;
        assert!(refusal(&job).contains(expected), "{}", refusal(&job));
    }
}

#[test]
fn what_other_tools_write_in_place_of_json_is_named() {
    for (text, cause) in [
        (r#"{"push": {"data": [NaN]}}"#, r#"write "nan""#),
        (r#"{"push": {"data": [-Infinity]}}"#, r#"write "inf" or "-inf""#),
        ("```json\n{}\n```\n", "Markdown fence"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("\n", "the job is empty"),
    ] {
        let message = Sandbox::new().with("job.json", text).run("run job.json").failure(1);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_missing_module_is_an_io_error() {
    assert!(run("", &json!({"module": "none.spv"})).failure(2).contains("none.spv"));
}

#[test]
fn a_fault_shows_the_invocation_the_instruction_and_the_line() {
    let message = run("", &job(json!({"data": [1, 2, 3]}))).failure(1);
    let cause = "invocation 3,0,0: access out of bounds: 4 bytes at offset 12 of buffers[0] \
                 (set 0 binding 1), which has 12";
    for part in [cause, "jobs/double.ir", "%x: f32 = load %value\n", "from double.comp:7"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn the_step_limit_is_a_flag() {
    let message = run("--max-steps 5", &job(json!({}))).failure(1);
    assert!(message.contains("step limit of 5; --max-steps raises it"), "{message}");
}

#[test]
fn races_are_reported_only_on_request() {
    let mut job = job(json!({}));
    job["groups"] = json!([2, 1, 1]);
    run("", &job).success();
    let message = run("--check-races", &job).failure(1);
    assert_snapshot!(message.lines().next().unwrap(), @"error: invocation 4,0,0: data race at offset 0 of buffers[0] (set 0 binding 1): this read is not ordered with the write by invocation 0,0,0 in `store %value, %twice` from double.comp:8");
}

#[test]
fn a_trace_follows_one_invocation() {
    assert_snapshot!(run("--trace 2,0,0", &job(json!({}))).stderr, @r"
    %i: i32 = load @id  => 2
    %values: ptr<storage [f32 stride=4]> = member @data index=0  => offset 0 of buffers[0] (set 0 binding 1)
    %value: ptr<storage f32> = index %values, %i  => offset 8 of buffers[0] (set 0 binding 1)
    double.comp:7: %x: f32 = load %value  => 3.0
    double.comp:8: %twice: f32 = fadd %x, %x  => 6.0
    double.comp:8: store %value, %twice
    return
    ");
    assert!(
        run("--trace 4,0,0", &job(json!({}))).failure(1).contains("cannot trace invocation 4,0,0")
    );
}

#[test]
fn passes_run_before_the_dispatch() {
    let run =
        run("-O --passes lower-addresses --trace 0,0,0", &job(json!({"expect": [2, 4, 6, 8]})));
    assert_eq!(run.status, 0);
    assert!(run.stderr.contains("load_at"), "{}", run.stderr);
}

#[test]
fn choosing_a_kernel_does_not_lose_the_initializer_that_it_depends_on() {
    let module = r#"OpCapability Kernel
        OpCapability Addresses
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %main "main"
        OpEntryPoint Kernel %setup "setup"
        OpExecutionMode %setup Initializer
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %main_start = OpLabel
        OpReturn
        OpFunctionEnd
        %setup = OpFunction %void None %signature
        %setup_start = OpLabel
        OpReturn
        OpFunctionEnd"#;
    let job = json!({"module": "k.spvasm", "entry": "main", "local": [1, 1, 1], "buffers": []});
    let sandbox = Sandbox::new().with("k.spvasm", module).with("job.json", job.to_string());
    for engine in ["interp", "llvm"] {
        let stderr = sandbox.run(&format!("run --engine {engine} job.json")).failure(1);
        assert!(stderr.contains("the initializer kernel \"setup\""), "{stderr}");
    }
}
