//! The directives in a file's comments.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use spv2ir::passes::{Pass, Profile};

use crate::run::Run;

/// What starts each further line of a directive.
const CONTINUATION: &str = ";   ";

pub struct TestFile<'t> {
    /// The whole file, which is also the module.
    pub text: &'t str,
    pub passes: Vec<Pass>,
    pub profile: Option<Profile>,
    pub runs: Vec<Run>,
    pub library: Option<String>,
    pub expected: Option<String>,
    /// The lines of the `expect` directive, from 0.
    expect_lines: Option<Range<usize>>,
}

struct Directive<'t> {
    name: &'t str,
    lines: Range<usize>,
    /// What follows the colon, then each further line.
    body: String,
}

/// A comment that fills its line is a directive if it starts with a lower-case name and a colon.
fn directives(text: &str) -> Vec<Directive<'_>> {
    let mut found: Vec<Directive<'_>> = Vec::new();
    for (number, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
        let more = line.strip_prefix(CONTINUATION).or((line == ";").then_some(""));
        let open = found.last_mut().filter(|last| last.lines.end == number);
        if let (Some(more), Some(open)) = (more, open) {
            open.body.extend(["\n", more]);
            open.lines.end += 1;
        } else if let Some((name, body)) = line.strip_prefix(';').and_then(|it| it.split_once(':'))
            && name.trim().chars().all(|it| it.is_ascii_lowercase() || it == '-')
        {
            let lines = number..number + 1;
            found.push(Directive { name: name.trim(), lines, body: body.into() });
        }
    }
    found
}

impl<'t> TestFile<'t> {
    pub fn parse(text: &'t str) -> Result<Self> {
        let (passes, profile, runs, library, expected, expect_lines) = Default::default();
        let mut file = Self { text, passes, profile, runs, library, expected, expect_lines };
        for directive in directives(text) {
            let line = directive.lines.start + 1;
            file.read(directive).with_context(|| format!("line {line}"))?;
        }
        ensure!(!file.passes.is_empty(), "there are no `passes`");
        // Nothing runs while a constant is open.
        let specializes = file.passes.iter().any(|pass| pass.name() == "specialize");
        ensure!(file.runs.iter().any(|run| specializes || !run.faults_before), "there is no `run`");
        Ok(file)
    }

    fn read(&mut self, Directive { name, lines, body }: Directive<'_>) -> Result<()> {
        let body = body.trim();
        match name {
            "passes" => {
                for name in body.split(',').map(str::trim).filter(|name| !name.is_empty()) {
                    self.passes.push(Pass::named(name).context(format!("no pass is `{name}`"))?);
                }
            }
            "run" | "run-after" => {
                self.runs.push(Run::parse(body, lines.start + 1, name == "run-after")?);
            }
            "profile" if self.profile.is_none() => {
                self.profile =
                    Some(Profile::named(body).map_or_else(|| Profile::from_json(body), Ok)?);
            }
            "link" if self.library.is_none() => self.library = Some(body.into()),
            "expect" if self.expect_lines.is_none() => {
                self.expected = (!body.is_empty()).then(|| format!("{body}\n"));
                self.expect_lines = Some(lines);
            }
            "profile" | "link" | "expect" => bail!("there is a second `{name}`"),
            _ => bail!("no directive is `{name}`"),
        }
        Ok(())
    }

    /// The file, with this as its expected text.
    pub fn expecting(&self, expected: &str) -> String {
        let mut lines: Vec<String> = self.text.lines().map(Into::into).collect();
        let place = self.expect_lines.clone().unwrap_or_else(|| {
            lines.push(String::new());
            lines.len()..lines.len()
        });
        let body = expected.lines().map(|line| format!("{CONTINUATION}{line}").trim_end().into());
        lines.splice(place, std::iter::once("; expect:".into()).chain(body));
        lines.join("\n") + "\n"
    }
}
