//! Tests of the IR through its public interface, a module for each subject.
#![allow(clippy::panic, clippy::unwrap_used)]

mod binary;
mod builder;
mod copying;
mod dominance;
mod handles;
mod interfaces;
mod intrinsics;
mod numbers;
mod open;
mod parsing;
mod printing;
mod signatures;
mod types;
mod verifier;

use spv2ir_ir::{Inst, Module, Op, ParseError};

/// A module that uses every form of the text, as the printer writes it.
const TOUR: &str = include_str!("tour.ir");

#[track_caller]
fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn refusal(text: &str) -> ParseError {
    match text.parse::<Module>() {
        Ok(module) => panic!("accepted:\n{module}"),
        Err(error) => error,
    }
}

/// The text of a module, which must read back as the same text.
#[track_caller]
fn round_trip(module: &Module) -> String {
    let text = module.to_string();
    assert_eq!(parse(&text).to_string(), text);
    text
}

/// The first instruction with this op.
fn find(module: &Module, op: Op) -> Inst {
    let bodies = module.functions().filter_map(|(_, def)| def.body());
    bodies.flat_map(|body| module.insts_in(body)).find(|inst| inst.op() == op).unwrap().id()
}
