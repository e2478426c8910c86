//! What a job or a module from somebody else cannot do.

use serde_json::{Value, json};

use super::IR;
use super::jobs::with_buffers;
use crate::sandbox::Sandbox;

#[test]
fn a_job_reads_data_only_in_its_folder_and_in_those_allowed() {
    let sandbox = || Sandbox::new().with("jobs2/note", "A").with("other/note", "B");
    let check = |sandbox: Sandbox, buffer: Value| {
        let sandbox = with_buffers(sandbox, json!([buffer]));
        for flags in ["", "--data-folder other"] {
            let message = sandbox.run(&format!("run jobs/job.json {flags}")).failure(1);
            assert!(message.contains("pass its folder to --data-folder"), "{message}");
        }
        let allowed = sandbox.run("run jobs/job.json --data-folder other --data-folder jobs2");
        assert!(allowed.success().contains("[65]"));
    };
    check(sandbox(), json!({"type": "u8", "file": "../jobs2/note"}));
    check(sandbox(), json!({"type": "u8", "data": [65], "expect_file": "../jobs2/note"}));
    let absolute = sandbox();
    let note = absolute.path("jobs2/note");
    check(absolute, json!({"type": "u8", "file": note}));
    #[cfg(unix)]
    for (to, file) in [("../jobs2/note", "link"), ("../jobs2", "link/note")] {
        let sandbox = sandbox().with("jobs/job.json", "");
        std::os::unix::fs::symlink(to, sandbox.path("jobs/link")).unwrap();
        check(sandbox, json!({"type": "u8", "file": file}));
    }
}

#[test]
fn a_dash_in_a_job_is_a_file() {
    let job =
        r#"{"module": "-", "buffers": [{"set": 0, "binding": 0, "type": "u8", "file": "-"}]}"#;
    let output = Sandbox::new().with("-", IR).with("job.json", job).run("run job.json").success();
    assert_eq!(output.parse::<Value>().unwrap()["buffers"][0]["data"], json!(IR.as_bytes()));
}

#[test]
#[cfg(unix)]
fn a_job_saves_through_a_link_only_to_the_same_kind_of_file_in_its_folder() {
    for (to, file, complaint) in [
        ("../old.bin", "old.bin", Some("a link out of the job's folder")),
        ("build.sh", "jobs/build.sh", Some("a link to a file with another extension")),
        ("old.bin", "jobs/old.bin", None),
    ] {
        let buffers = json!([{"type": "u8", "data": [65], "save": "out.bin"}]);
        let sandbox = with_buffers(Sandbox::new().with(file, "kept"), buffers);
        std::os::unix::fs::symlink(to, sandbox.path("jobs/out.bin")).unwrap();
        let run = sandbox.run("run jobs/job.json");
        assert!(run.stderr.contains(complaint.unwrap_or("")), "{}", run.stderr);
        let expected = if complaint.is_some() { (1, "kept") } else { (0, "A") };
        assert_eq!((run.status, &*sandbox.read(file)), expected);
    }
}

#[test]
fn json_has_nothing_that_a_terminal_would_act_on() {
    let name = r#""é\u{7f}\u{9b}\u{202e}""#;
    let module = format!(
        "struct $Data block {{ {name}: u32 offset=0 }}
        var @data: storage $Data set=0 binding=0
        entry compute \"main\" @main workgroup_size=1x1x1
        fn @main() {{
          %value = member @data index=0
          store %value, i32 7
        }}"
    );
    let sandbox = Sandbox::new().with("a.ir", module).with("bad.ir", "frob é\u{7f}\u{9b}\u{202e}");
    sandbox.run("new-job -o job.json a.ir").success();
    for json in [
        sandbox.run("--emit json a.ir").success(),
        sandbox.run("new-job a.ir").success(),
        sandbox.run("run job.json").success(),
        sandbox.run("--message-format json bad.ir").failure(1),
    ] {
        assert!(json.contains(r"é\u007f\u009b\u202e"), "{json}");
        assert!(!json.contains(['\u{7f}', '\u{9b}', '\u{202e}']), "{json}");
    }
}
