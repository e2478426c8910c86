//! What earlier instructions say about how to read later ones: the types of literals, and the
//! extended instruction sets.

use hashbrown::HashMap;
use spirv::Op;

use super::float::FloatFormat;
use super::number::NumberType;
use super::{opcode_of, string};
use crate::grammar::{self, sets::ExtendedSet};

#[derive(Default)]
pub(super) struct Context {
    scalar_types: HashMap<u32, NumberType>,
    /// The values that OpSwitch can select on, with their types.
    integers: HashMap<u32, NumberType>,
    sets: HashMap<u32, ExtendedSet>,
}

impl Context {
    /// Takes note of a whole instruction, which may be malformed.
    pub fn observe(&mut self, instruction: &[u32]) -> Option<()> {
        let (&first, operands) = instruction.split_first()?;
        let info = grammar::opcode(opcode_of(first))?;
        match (Op::from_u32(info.number.into()).unwrap_or(Op::Nop), operands) {
            (Op::TypeInt, &[result, width @ 1..=64, signedness]) => {
                let integer = NumberType::Integer { width, signed: signedness != 0 };
                self.scalar_types.insert(result, integer);
            }
            (Op::TypeFloat, &[result, width, ref encoding @ ..]) => {
                let format = FloatFormat::declared(width, encoding.first().copied())?;
                self.scalar_types.insert(result, NumberType::Float(format));
            }
            (Op::ExtInstImport, &[result, ref name @ ..]) => {
                let name = string::decode(name)?;
                self.sets.insert(result, ExtendedSet::named(str::from_utf8(&name).ok()?)?);
            }
            (_, &[ty, result, ..]) if info.has_type => {
                if let &integer @ NumberType::Integer { .. } = self.scalar_types.get(&ty)? {
                    self.integers.insert(result, integer);
                }
            }
            _ => {}
        }
        Some(())
    }

    /// The type of the literals of the constant or OpSwitch that starts with these words.
    pub fn literal_type(&self, instruction: &[u32]) -> Option<NumberType> {
        match *instruction {
            [first, selector, ..] if is_switch(first) => self.integers.get(&selector).copied(),
            [_, ty, ..] => self.scalar_types.get(&ty).copied(),
            _ => None,
        }
    }

    /// The set of the OpExtInst that starts with these words, if its grammar is known.
    pub fn set(&self, instruction: &[u32]) -> Option<&ExtendedSet> {
        let [_, _result_type, _result, set, ..] = instruction else { return None };
        self.sets.get(set)
    }
}

pub(super) fn is_switch(first_word: u32) -> bool {
    opcode_of(first_word) == Op::Switch as u16
}
