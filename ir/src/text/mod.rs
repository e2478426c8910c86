//! The text form, which holds a whole module. `docs/ir.md` describes it.

mod number;
mod parse;
mod print;

pub use parse::ParseError;
pub use print::{PrintOptions, Printer};

use crate::{InstRef, Op, RegionRef};

/// The version that IR text opens with. Text of this version or an earlier one can be read.
pub const FORMAT_VERSION: u32 = 1;

/// Whether a character may stand in a name that has no quotes.
fn is_name_char(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.')
}

/// The terminator that a region gets when its text has none. It carries no values.
fn implied_terminator(region: RegionRef<'_>) -> Op {
    match (region.construct().map(InstRef::op), region.position()) {
        (None, _) => Op::Return,
        (Some(Op::Loop), 0) => Op::Continue,
        (Some(Op::Loop), _) => Op::Repeat,
        _ => Op::Exit,
    }
}
