use crate::sandbox::Sandbox;

const FOLDABLE: &str = "fn @f(%n: i32) -> i32 export=\"f\" {
  %0: i32 = imul i32 6, i32 7
  %1: i32 = ineg %n
  %2: i32 = iadd %n, %0
  return %2
}
";

fn sandbox() -> Sandbox {
    Sandbox::new().with("a.ir", FOLDABLE)
}

#[test]
fn only_the_named_passes_run() {
    let text = sandbox().run("--print --passes fold-constants,cse a.ir").success();
    assert!(text.contains("iadd %n, i32 42") && text.contains("ineg"), "{text}");
}

#[test]
fn optimize_is_also_the_name_of_a_pass() {
    let text = sandbox().run("--print -O a.ir").success();
    assert!(text.contains("iadd %n, i32 42") && !text.contains("ineg"), "{text}");
    assert_eq!(sandbox().run("--print --passes optimize a.ir").success(), text);
}

#[test]
fn an_unknown_pass_is_a_usage_error() {
    assert!(sandbox().run("--passes cse,frob a.ir").failure(2).contains("--list-passes"));
}

#[test]
fn a_flag_that_no_pass_reads_is_a_usage_error() {
    for flag in ["--robust", "--profile minimal"] {
        for command in [format!("-O {flag} a.ir"), format!("run {flag} job.json")] {
            assert!(sandbox().run(&command).failure(2).contains("--passes prepare"), "{command}");
        }
        sandbox().run(&format!("--passes prepare {flag} a.ir")).success();
    }
    sandbox().run("--passes lower-groups --profile minimal a.ir").success();
}

#[test]
fn the_list_of_passes_needs_no_input() {
    let list = Sandbox::new().run("--list-passes").success();
    assert_eq!(list.lines().count(), spv2ir::passes::Pass::all().len());
    assert!(list.lines().any(|line| line.starts_with("dead-code ")));
}

#[test]
fn a_trace_skips_idle_passes_and_keeps_the_numbers_of_values() {
    let trace =
        sandbox().run("--print-after-each --passes cse,fold-constants,dead-code a.ir").stderr;
    let lines = |part: &'static str| trace.lines().filter(move |line| line.contains(part));
    assert!(lines("; ").eq(["; before the passes", "; after fold-constants", "; after dead-code"]));
    let sums: Vec<_> = lines("iadd").map(|line| line.split(':').next()).collect();
    assert_eq!(sums, [sums[0]; 3]);
}

#[test]
fn timings_count_the_runs_and_the_changes_of_each_pass() {
    let table = sandbox().run("--time-passes --passes dead-code,cse,dead-code a.ir").stderr;
    let rows: Vec<Vec<&str>> =
        table.lines().map(|row| row.split_whitespace().skip(1).collect()).collect();
    assert_eq!(rows[1..], [&["2", "1", "dead-code"][..], &["1", "0", "cse"], &["total"]]);
}

#[test]
fn in_a_batch_traces_and_timings_follow_the_name_of_their_input() {
    let stderr = sandbox().with("b.ir", FOLDABLE).run("--time-passes -O a.ir b.ir").stderr;
    let headings: Vec<_> = stderr.lines().filter(|line| line.starts_with(';')).collect();
    assert_eq!(headings, ["; a.ir", "; b.ir"]);
}

#[test]
fn a_refusal_of_open_constants_names_the_flag_that_fixes_them() {
    let scale = include_str!("../../../examples/kernels/scale.spvasm");
    let sandbox = Sandbox::new().with("a.spvasm", scale);
    sandbox.run("--keep-spec-open -o open.ir a.spvasm").success();
    for arguments in ["--passes lower-alu -o z.spv a.spvasm", "--target host -o z.ll open.ir"] {
        let message = sandbox.run(arguments).failure(1);
        assert!(message.contains("; --freeze-spec fixes"), "{message}");
        sandbox.run(&format!("--freeze-spec {arguments}")).success();
    }
}
