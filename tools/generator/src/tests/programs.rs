//! What a user of the crate can count on.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::model::CELLS_PER_INVOCATION;
use crate::{Binding, Program, structured, unstructured};

fn programs() -> impl Iterator<Item = Program> {
    (0..100).flat_map(|seed| [structured(seed), unstructured(seed)])
}

#[test]
fn a_seed_gives_one_program_and_each_seed_another() {
    assert!(programs().eq(programs()));
    assert_eq!(programs().map(|program| program.words).collect::<HashSet<_>>().len(), 200);
}

#[test]
fn each_invocation_reports_a_hash_of_its_own() {
    let step = CELLS_PER_INVOCATION as usize;
    for program in programs() {
        let hashes: HashSet<_> = program.expected_output().iter().step_by(step).collect();
        assert_eq!(hashes.len(), program.invocations() as usize, "{}", program.name());
        let mut before = program.initial_output().iter().step_by(step);
        assert!(!before.any(|word| hashes.contains(word)), "{}", program.name());
    }
}

#[test]
fn a_shaders_job_binds_its_buffers() {
    let program = programs().find(|it| !it.is_kernel() && it.aliases().is_empty()).unwrap();
    let job: Value = serde_json::from_str(&program.job_json("a \"b\".spv")).unwrap();
    let expected = json!({
        "about": format!("The generated program {}.", program.name()),
        "module": "a \"b\".spv",
        "entry": "main",
        "buffers": [
            {"set": 0, "binding": 0, "type": "u32", "data": program.input()},
            {"set": 0, "binding": 1, "type": "u32", "data": program.initial_output(),
                "expect": program.expected_output()},
        ],
    });
    assert_eq!(job, expected);
}

#[test]
fn a_kernels_job_gives_its_arguments_and_its_workgroup_size() {
    let program = unstructured(3);
    let job: Value = serde_json::from_str(&program.job_json("a.spv")).unwrap();
    assert_eq!(job["local"], json!([program.invocations(), 1, 1]));
    assert_eq!(job["buffers"][0], json!({"arg": 0, "type": "u32", "data": program.input()}));
    assert_eq!(job["buffers"][1]["arg"], 1);
}

#[test]
fn a_job_binds_the_output_wherever_the_program_wants_it() {
    let all =
        [Binding::Numbered(2), Binding::Numbered(3), Binding::Address(0), Binding::Address(8)];
    let program = programs().find(|it| it.aliases() == all).unwrap();
    let job: Value = serde_json::from_str(&program.job_json("a.spv")).unwrap();
    assert_eq!(job["buffers"][1]["also"][1], json!({"set": 0, "binding": 3}));
    assert_eq!(job["buffers"][1]["also"][3], json!({"address_in": {"push_offset": 8}}));
}
