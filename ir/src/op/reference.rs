//! The op table as Markdown.

use crate::{AttrKey, Class, Op, Rule};

/// The list of ops for the IR reference, as a Markdown table for each class.
#[doc(hidden)]
pub fn op_reference() -> String {
    let section = |&class: &Class| {
        let rows: String =
            Op::ALL.iter().filter(|op| op.info().class == class).map(|&op| row(op)).collect();
        format!(
            "\n## {class}\n\n| op | operands | results | attributes | properties | meaning |\n|---|---|---|---|---|---|\n{rows}"
        )
    };
    Class::ALL.iter().map(section).collect()
}

fn row(op: Op) -> String {
    let info = op.info();
    let fixed =
        info.operands.iter().map(|operand| format!("{}: {}", operand.name, short(operand.rule)));
    let operands = list(fixed.chain(info.roles.iter().map(|role| format!("{role}?"))));
    let results = list(info.results.iter().copied().map(short));
    let optional = |key: &AttrKey| format!("{}?", key.name());
    let attrs =
        list(info.needs.iter().map(|key| key.name().into()).chain(info.may.iter().map(optional)));
    let properties = list(info.properties.iter().map(|property| property.to_string()));
    format!(
        "| `{op}` | {operands} | {results} | {attrs} | {properties} | {} |\n",
        info.summary.replace('|', "\\|")
    )
}

fn short(rule: Rule) -> String {
    match rule {
        Rule::Is(ty) => ty.to_string(),
        _ => format!("{rule:?}"),
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
