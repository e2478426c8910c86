//! Tests of the analyses, the lowerings and linking, through the public API.
#![allow(clippy::unwrap_used, clippy::panic)]

mod addresses;
mod arithmetic;
mod cfg;
mod descriptors;
mod divergence;
mod io;
mod libclc;
mod link;
mod machine;
mod repeats;
mod rewrite;
mod scalars;
mod textures;
mod usage;

use spv2ir_ir::{Function, Module, Value};
use spv2ir_passes::Error;

#[track_caller]
fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// The functions of a module after a pass, which must leave it valid and have no more to do.
#[track_caller]
fn lowered(text: &str, mut pass: impl FnMut(&mut Module) -> Result<bool, Error>) -> String {
    let mut module = parse(text);
    assert!(pass(&mut module).unwrap());
    let text = checked_text(&module);
    assert!(!pass(&mut module).unwrap(), "a second run made\n{module}");
    text[text.find("\nfn ").unwrap() + 1..].into()
}

/// The text of a module that verifies and reads back.
#[track_caller]
fn checked_text(module: &Module) -> String {
    module.verify().unwrap_or_else(|error| panic!("{error}\n{module}"));
    let text = module.to_string();
    assert_eq!(parse(&text).to_string(), text);
    text
}

fn function(module: &Module, name: &str) -> Function {
    module.functions().find(|(_, def)| module.text(def.name) == name).unwrap().0
}

/// Each named parameter and result, in the order of the text.
fn named_values(module: &Module) -> Vec<(&str, Value)> {
    use spv2ir_ir::Event;
    let bodies = module.functions().filter_map(|(_, def)| def.body());
    let values = bodies.flat_map(|body| module.events(body)).flat_map(|event| match event {
        Event::Enter(region) => module.region(region).params(),
        Event::Inst(inst) => module.inst(inst).results(),
        _ => &[],
    });
    let named = values.map(|&value| (module.text(module.value_name(value)), value));
    named.filter(|(name, _)| !name.is_empty()).collect()
}
