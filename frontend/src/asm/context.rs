//! What earlier instructions say about how to read later ones: the types of literals, and the
//! extended instruction sets.

use hashbrown::HashMap;
use rspirv::grammar::{ExtInstOp, InstructionTable, LogicalOperand, ext_inst_table};
use spirv::{FPEncoding, Op};

use super::float::FloatFormat;
use super::number::NumberType;
use super::{opcode_of, string};
use crate::grammar::grammar;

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
        let info = grammar().opcode(opcode_of(first))?;
        match (info.op().unwrap_or(Op::Nop), operands) {
            (Op::TypeInt, &[result, width @ 1..=64, signedness]) => {
                let integer = NumberType::Integer { width, signed: signedness != 0 };
                self.scalar_types.insert(result, integer);
            }
            (Op::TypeFloat, &[result, width, ref encoding @ ..]) => {
                let encoding = match encoding.first() {
                    Some(&number) => Some(FPEncoding::from_u32(number)?),
                    None => None,
                };
                let format = FloatFormat::declared(width, encoding)?;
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

const SHADER_DEBUG_INFO: &str = "NonSemantic.Shader.DebugInfo.";
const CLSPV_REFLECTION: &str = "NonSemantic.ClspvReflection";
const VKSP_REFLECTION: &str = "NonSemantic.VkspReflection";

/// Instructions of NonSemantic.Shader.DebugInfo after version 100, the only one that rspirv has.
const LATER_DEBUG_INSTRUCTIONS: &[(&str, u32)] =
    &[("DebugTypeVectorIdEXT", 109), ("DebugTypeCooperativeMatrixKHR", 110)];

pub(super) struct ExtendedSet {
    table: &'static InstructionTable<ExtInstOp>,
    additions: &'static [(&'static str, u32)],
    non_semantic: bool,
}

impl ExtendedSet {
    fn named(name: &str) -> Option<Self> {
        // These three sets end their names with a version.
        let (table, additions) = if name.starts_with(SHADER_DEBUG_INFO) {
            ("NonSemantic.Shader.DebugInfo.100", LATER_DEBUG_INSTRUCTIONS)
        } else {
            let mut versioned = [CLSPV_REFLECTION, VKSP_REFLECTION].into_iter();
            (versioned.find(|stem| name.starts_with(stem)).unwrap_or(name), &[][..])
        };
        let non_semantic = name.starts_with("NonSemantic.");
        Some(Self { table: ext_inst_table(table)?, additions, non_semantic })
    }

    fn instructions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        let listed = self.table.iter().map(|entry| (entry.opname, entry.opcode.into()));
        listed.chain(self.additions.iter().copied())
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.instructions().find_map(|(known, number)| (known == name).then_some(number))
    }

    pub fn name(&self, number: u32) -> Option<&'static str> {
        self.instructions().find_map(|(name, known)| (known == number).then_some(name))
    }

    /// `None` stands for any number of ids. That is all that a non-semantic instruction takes, and
    /// later versions of its set may add to them.
    pub fn operands(&self, number: u32) -> Option<&'static [LogicalOperand]> {
        let entry = self.table.lookup_opcode(number).filter(|_| !self.non_semantic)?;
        Some(entry.operands)
    }
}
