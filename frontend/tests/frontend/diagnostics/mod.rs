//! Snapshots of what is said about invalid modules, which are written in
//! [`shorthand`](crate::shorthand). A subject's snapshot has a line for each diagnostic.

mod control_flow;
mod declarations;
mod entry_points;
mod framing;
mod instructions;
mod interfaces;

use spv2ir_frontend::{Diagnostic, Options, Translation, assemble, translate};

use crate::shorthand::expand;

/// The diagnostics of a module. A warning that strict mode leaves as it is gets a mark.
fn diagnose(words: &[u32]) -> Vec<Diagnostic> {
    let diagnostics = match translate(words, &Options::default()) {
        Ok(Translation { module, mut warnings, .. }) => {
            module.verify().unwrap();
            match translate(words, &Options::default().strict(true)) {
                Ok(_) => warnings.iter_mut().for_each(|it| it.message += " (also when strict)"),
                Err(error) => assert_eq!(error.to_string(), warnings[0].message),
            }
            warnings
        }
        Err(error) => vec![error.into()],
    };
    assert_ne!(diagnostics, [], "it is accepted:\n{}", spv2ir_frontend::disassemble(words));
    diagnostics
}

fn line(name: &str, diagnostic: &Diagnostic) -> String {
    format!("{name}: {:?}[{}] {diagnostic}\n", diagnostic.severity, diagnostic.kind.name())
}

/// Each case starts a line with its name and a colon, and gets `common` before it. In both, `; `
/// separates instructions and `#` starts a comment.
fn pin(subject: &str, common: &str, cases: &str) {
    let mut texts: Vec<(&str, String)> = Vec::new();
    for line in cases.trim().lines().map(str::trim) {
        match (line.split_once(": "), texts.last_mut()) {
            (None, Some((_, text))) => text.extend(["\n", line]),
            (case, _) => texts.extend(case.map(|(name, text)| (name, format!("{common}\n{text}")))),
        }
    }
    let mut report = String::new();
    for (name, text) in texts {
        let text = expand(&text.replace("; ", "\n").replace('#', "; "));
        let assembly = assemble(&text).unwrap_or_else(|error| panic!("{name}: {error}\n{text}"));
        report.extend(diagnose(assembly.words()).iter().map(|it| line(name, it)));
    }
    pin_report(subject, &report);
}

fn pin_report(subject: &str, report: &str) {
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(subject, report);
    });
}
