//! The order of a module's sections, and of a function's variables.

use crate::builder::prelude::*;
use crate::builder::state::fail::spaced_words;
use crate::decode::Instruction;
use crate::grammar::OpcodeInfo;

/// The parts of a module, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Decorations,
    Declarations,
    /// Among the declarations, or in a block.
    Either,
    Functions,
    /// Read by the walk over a function's structure, and never through a handler.
    Structure,
}

/// The offset after the variables that the current function starts with, so far.
#[derive(Default)]
pub struct LeadingVariables(u32);

impl LeadingVariables {
    pub fn at(start: u32) -> Self {
        Self(start)
    }
}

impl Builder<'_> {
    /// Moves on to the section of an instruction that comes before the functions.
    #[inline(always)]
    pub fn enter_section(&mut self, section: Section, opcode: &OpcodeInfo) -> Result {
        let section = if section == Section::Either { Section::Declarations } else { section };
        if section == self.section {
            return Ok(());
        }
        let has_model = self.section >= Section::MemoryModel;
        let last = if has_model { Section::Declarations } else { Section::MemoryModel };
        if !(self.section..=last).contains(&section) {
            return self.out_of_order(section, opcode.number);
        }
        self.section = section;
        Ok(())
    }

    #[cold]
    fn out_of_order(&mut self, section: Section, opcode: u16) -> Result {
        if section > Section::Declarations {
            return Err(self.misplaced(opcode, "outside a function"));
        }
        if section > self.section {
            return Err(self.misplaced(opcode, "before OpMemoryModel"));
        }
        let latest = spaced_words(&format!("{:?}", self.section));
        let error = self.misplaced(opcode, &format!("after the module's {latest}"));
        // Nothing that was read so far depends on these.
        let is_debug = (Section::Sources..=Section::Processes).contains(&section);
        if is_debug { self.tolerate(error) } else { Err(error) }
    }

    /// Checks that only variables and debug information come before the current instruction.
    #[inline]
    pub fn check_variable_is_first(&mut self) -> Result {
        let mut at = self.leading_variables.0;
        while at <= self.origin.word {
            let instruction = Instruction::read(self.words, at)?;
            if at < self.origin.word && !self.is_debug_only(instruction) {
                self.leading_variables.0 = at;
                return self.tolerate(error!(
                    Invalid,
                    "variables must be the first instructions of a function's first block"
                ));
            }
            at = instruction.next;
        }
        self.leading_variables.0 = at;
        Ok(())
    }
}
