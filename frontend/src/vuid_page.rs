//! Writes the table of `docs/vulkan-rules.md`.
//!
//! `vuid_page.txt` lists every VUID, in paragraphs. Each starts with a status, a colon and a reason.

use std::collections::BTreeSet;

use crate::builder::is_unenforced;
use crate::support_page::check_page;

struct Rule {
    vuid: &'static str,
    status: &'static str,
    reason: &'static str,
}

fn rules() -> Vec<Rule> {
    let (mut rules, mut heading) = (Vec::new(), ("", ""));
    for line in include_str!("vuid_page.txt").lines().filter(|line| !line.is_empty()) {
        match line.split_once(':') {
            Some(next) => heading = next,
            None => rules.push(Rule { vuid: line, status: heading.0, reason: heading.1 }),
        }
    }
    rules.sort_by_key(|rule| (!rule.vuid.contains("StandaloneSpirv"), rule.vuid));
    rules
}

/// The VUIDs that the tests of the strict rules name. `.ci/checks/strict-cases` shows that they draw them.
fn tested() -> BTreeSet<String> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frontend/strict"));
    let files = files.unwrap().map(|file| file.unwrap().path()).filter(|path| path.is_file());
    let text: String = files.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-');
    words.filter(|word| word.starts_with("VUID-")).map(String::from).collect()
}

/// A rule is listed as tested exactly if a test names it.
fn check_tests() {
    let tested = tested();
    let is_wrong = |rule: &Rule| tested.contains(rule.vuid) != (rule.status == "tested");
    let wrong: Vec<_> = rules().into_iter().filter(is_wrong).map(|rule| rule.vuid).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
#[ignore = "needs the repository's docs, which the packaged crate lacks"]
fn the_vuid_page_is_current() {
    check_tests();
    let rules = rules();
    let count = |status| rules.iter().filter(|rule| rule.status == status).count();
    let (all, applying) = (rules.len(), rules.len() - count("refused"));
    let checked = count("tested") + count("checked");
    let warnings = rules.iter().filter(|rule| is_unenforced(rule.vuid)).count();
    let mut page = format!(
        "\nOf these {all} rules, {applying} apply to what spv2ir translates. It checks {checked} of them, or {:.1}%, and\n\
         {warnings} of those draw a warning.\n\n| VUID | status |\n|---|---|\n",
        100.0 * checked as f64 / applying as f64
    );
    for Rule { vuid, status, reason } in rules {
        let status = match status {
            "tested" if is_unenforced(vuid) => "Checked, with a warning.",
            "tested" | "checked" => "Checked.",
            "unchecked" => "Not checked.",
            _ => "Does not apply.",
        };
        page += &format!("| `{vuid}` | {status}{reason} |\n");
    }
    check_page("vulkan-rules.md", &page);
}
