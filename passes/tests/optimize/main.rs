//! Tests of the optimizations and the control-flow passes, on IR text.
#![allow(clippy::panic, clippy::unwrap_used)]

mod exceptions;
mod intrinsics;
mod limits;

use spv2ir_ir::{Module, Op};

#[track_caller]
fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|inst| inst.op() == op).count()
}
