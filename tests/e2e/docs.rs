//! The parts of the manual that follow from the code.

use std::fs;
use std::path::{Path, PathBuf};

use spv2ir::ir::{Class, Environment, Module, Op, op_reference};
use spv2ir::passes::{Pass, Profile};

use crate::sandbox::Sandbox;

fn page(name: &str) -> (PathBuf, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    (path, text)
}

/// Checks, or renews, what follows a marker on a page.
fn assert_generated(name: &str, source: &str, generated: &str) {
    let marker = format!("<!-- The rest is generated from {source}. -->\n");
    let (path, text) = page(name);
    let current = format!("{}{marker}{generated}", text.split_once(&marker).unwrap().0);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(
            text == current,
            "docs/{name} is stale: run `UPDATE_DOCS=1 cargo test --test e2e docs`"
        );
    }
}

#[test]
fn the_list_of_ops_is_current() {
    assert_generated("ops.md", "the op table", &op_reference());
}

#[test]
fn the_ops_of_each_profile_are_current() {
    let leaving = |op: Op, environment| -> Vec<&str> {
        let leaves = |name: &&str| Profile::named(name).unwrap().ops(environment).contains(op);
        Profile::SHIPPED.into_iter().filter(leaves).collect()
    };
    let mut text = String::new();
    for &class in Class::ALL {
        let mut rows: Vec<(String, String)> = Vec::new();
        for &op in Op::ALL.iter().filter(|op| op.info().class == class) {
            let who = match (leaving(op, Environment::Shader), leaving(op, Environment::Kernel64)) {
                (_, kernels) if kernels.is_empty() => continue,
                (shaders, kernels) if shaders == kernels => shaders.join(", "),
                (_, kernels) => kernels.join(", ") + ", in a kernel",
            };
            match rows.iter_mut().find(|row| row.0 == who) {
                Some(row) => row.1 += &format!(" `{op}`"),
                None => rows.push((who, format!("`{op}`"))),
            }
        }
        text += &format!("\n## {class}\n\n| profiles | ops |\n|---|---|\n");
        text.extend(rows.iter().map(|(who, ops)| format!("| {who} | {ops} |\n")));
    }
    assert_generated("profile-ops.md", "the profiles", &text);
}

#[test]
fn each_field_of_a_profile_is_in_the_manual() {
    let (text, json) = (page("profiles.md").1, Profile::default().to_json());
    for field in json
        .lines()
        .filter_map(|line| Some(line.split_once("\":")?.0.trim_start_matches([' ', '"'])))
    {
        assert!(text.contains(&format!("{field}`")), "docs/profiles.md lacks {field}");
    }
}

#[test]
fn each_example_of_ir_is_a_valid_module() {
    let text = page("ir.md").1 + &page("intrinsics.md").1;
    let examples: Vec<&str> =
        text.split("```ir\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        example.parse::<Module>().unwrap_or_else(|error| panic!("{error}\n{example}"));
    }
}

#[test]
fn each_pass_is_in_the_manual() {
    let pages = ["passes.md", "lowering.md", "memory.md", "stages.md"];
    let text = pages.map(|name| page(name).1).concat();
    for pass in Pass::all().iter().map(Pass::name) {
        assert!(text.contains(&format!("`{pass}`")), "none of {pages:?} has {pass}");
    }
}

#[test]
fn each_flag_is_in_the_manual() {
    let (main, run) = (page("cli.md").1, page("run.md").1);
    for (arguments, text) in [("--help", main.clone()), ("run --help", main + &run)] {
        let help = Sandbox::new().run(arguments).success();
        for flag in help.split([' ', ',', ';', '[', '\n']).filter(|word| word.starts_with("--")) {
            assert!(text.contains(&format!("`{flag}")), "the manual lacks {flag} of {arguments}");
        }
    }
}

/// The name that a link gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&it| it.is_alphanumeric() || "-_ ".contains(it));
    kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let names = fs::read_dir(page("ir.md").0.with_file_name("")).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let others =
        ["README", "CHANGELOG", "CONTRIBUTING", "tests/files/README", "tests/promises/README"];
    let others = others.map(|name| format!("../{name}.md"));
    for name in names.filter(|name| name.ends_with(".md")).chain(others) {
        let (path, text) = page(&name);
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{name}: {link}");
        }
    }
}
