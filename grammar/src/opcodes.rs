//! The core instructions, by number and by name.

use rspirv::grammar::LogicalOperand;

use crate::generated::opcodes::BY_NAME;
use crate::{OPCODES, Requirement};

/// The grammar of one core instruction.
#[derive(Debug)]
pub struct OpcodeInfo {
    /// The low half of the instruction's first word.
    pub number: u16,
    /// Without the `Op` in front.
    pub name: &'static str,
    /// Whether its operands start with a result type.
    pub has_type: bool,
    /// Whether it defines an id.
    pub has_result: bool,
    /// What a module needs before it may use it.
    pub requirement: Requirement,
    /// The result type and the result included.
    pub operands: &'static [LogicalOperand],
}

const NUMBERS: usize = OPCODES[OPCODES.len() - 1].number as usize + 1;

static PLACES: [u16; NUMBERS] = {
    let (mut places, mut place) = ([u16::MAX; NUMBERS], 0);
    while place < OPCODES.len() {
        places[OPCODES[place].number as usize] = place as u16;
        place += 1;
    }
    places
};

/// Where an opcode is in [`OPCODES`]. For an unknown one, that is past the end.
#[inline]
pub const fn opcode_place(number: u16) -> usize {
    if (number as usize) < NUMBERS { PLACES[number as usize] as usize } else { usize::MAX }
}

/// The opcode that has this number.
#[inline]
pub fn opcode(number: u16) -> Option<&'static OpcodeInfo> {
    OPCODES.get(opcode_place(number))
}

/// Finds an opcode by its name or an alias, without the `Op` in front.
pub fn opcode_named(name: &str) -> Option<&'static OpcodeInfo> {
    opcode(BY_NAME[BY_NAME.binary_search_by_key(&name, |row| row.0).ok()?].1)
}
