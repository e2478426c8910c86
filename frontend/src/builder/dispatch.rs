//! From an opcode to its handler, with the checks that all instructions share.

use spv2ir_ir::{FastMath, Rounding};

use super::prelude::*;
use super::rules::Stages;
use super::state::fail::spaced_words;
use crate::decode::Instruction;
use crate::grammar::{self, OPCODES, OpcodeInfo};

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

/// Reads the operands that follow the result id. The number is the opcode's place in its [`Entry`].
pub type Handler = for<'w> fn(&mut Builder<'w>, &mut Operands<'w>, usize) -> Result;

/// The opcodes that share a handler.
pub struct Entry {
    pub section: Section,
    pub opcodes: &'static [u16],
    pub handler: Handler,
}

/// A subject's table: for each section, opcodes and the method call that handles them.
/// A row `name in PAIRS` takes each opcode of a table of [`pairs`], and names its counterpart.
macro_rules! handlers {
    ($($section:ident {
        $($($name:ident)|+ $(in $pairs:path)? => $method:ident $(::<$count:literal>)? ($($argument:expr),*),)*
    })*) => {
        pub const HANDLERS: &[$crate::builder::dispatch::Entry] = &[$($(
            $crate::builder::dispatch::Entry {
                section: $crate::builder::dispatch::Section::$section,
                opcodes: handlers!(@opcodes $($name)|+ $(=> $pairs)?),
                handler: |builder, operands, _place| {
                    handlers!(@counterpart _place $($name)|+ $(=> $pairs)?);
                    builder.$method$(::<$count>)?(operands $(, $argument)*)
                },
            },
        )*)*];
    };
    (@opcodes $($op:ident)|+) => { &[$($crate::grammar::numbers::op::$op as u16),+] };
    (@opcodes $name:ident => $pairs:path) => {
        &$crate::builder::dispatch::opcodes_of::<_, { $pairs.len() }>($pairs)
    };
    (@counterpart $place:ident $($op:ident)|+) => {};
    (@counterpart $place:ident $name:ident => $pairs:path) => { let $name = $pairs[$place].1; };
}

pub const fn opcodes_of<T, const N: usize>(pairs: &[(Spv, T)]) -> [u16; N] {
    let (mut opcodes, mut place) = ([0; N], 0);
    while place < N {
        opcodes[place] = pairs[place].0 as u16;
        place += 1;
    }
    opcodes
}

const SUBJECTS: &[&[Entry]] = {
    use super::*;
    &[
        declare::preamble::HANDLERS,
        declare::entry_points::HANDLERS,
        declare::debug::HANDLERS,
        declare::decorations::HANDLERS,
        declare::types::HANDLERS,
        declare::structs::HANDLERS,
        declare::constants::HANDLERS,
        declare::variables::HANDLERS,
        flow::functions::HANDLERS,
        flow::HANDLERS,
        code::pointers::HANDLERS,
        code::memory::HANDLERS,
        code::composites::HANDLERS,
        code::alu::HANDLERS,
        code::matrix::HANDLERS,
        code::texture::HANDLERS,
        code::atomics::HANDLERS,
        code::groups::HANDLERS,
        code::graphics::HANDLERS,
        code::rays::HANDLERS,
        code::cooperative::HANDLERS,
        code::intel::HANDLERS,
        code::ext::HANDLERS,
    ]
};

pub struct Row {
    pub info: &'static OpcodeInfo,
    handler: Handler,
    /// The opcode's place in its [`Entry`].
    place: u8,
    pub section: Section,
    has_type: bool,
    has_result: bool,
    /// As [`Requirement::sufficient`](crate::grammar::Requirement::sufficient).
    sufficient: u64,
    forbidden: Stages,
}

/// For each of [`OPCODES`], its row if it is translated.
static ROWS: [Option<Row>; OPCODES.len()] = {
    let (mut rows, mut subjects) = ([const { None }; OPCODES.len()], SUBJECTS);
    while let [subject, later @ ..] = subjects {
        let mut entries = *subject;
        while let [entry, later @ ..] = entries {
            add_rows(&mut rows, entry);
            entries = later;
        }
        subjects = later;
    }
    rows
};

const fn add_rows(rows: &mut [Option<Row>], entry: &Entry) {
    let mut place = 0;
    while place < entry.opcodes.len() {
        let at = grammar::opcode_place(entry.opcodes[place]);
        let info = &OPCODES[at];
        assert!(rows[at].is_none(), "an opcode has two handlers");
        rows[at] = Some(Row {
            info,
            handler: entry.handler,
            place: place as u8,
            section: entry.section,
            has_type: info.has_type,
            has_result: info.has_result,
            sufficient: info.requirement.sufficient(),
            forbidden: Stages::forbidding(info),
        });
        place += 1;
    }
}

/// The row of an opcode that is translated.
#[inline]
pub fn row_of(opcode: u16) -> Option<&'static Row> {
    ROWS.get(grammar::opcode_place(opcode))?.as_ref()
}

/// The result that the current instruction is to define, and what its decorations ask.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub id: Id,
    pub ty: TypeId,
    pub flags: Flags,
    pub is_non_uniform: bool,
    pub access: Access,
    pub rounding: Option<Rounding>,
    pub fast_math: Option<FastMath>,
}

impl<'w> Builder<'w> {
    /// Translates an instruction that comes before the functions.
    #[inline(always)]
    pub fn translate_global(&mut self, instruction: Instruction<'w>) -> Result {
        let row = self.row(instruction.opcode)?;
        let section =
            if row.section == Section::Either { Section::Declarations } else { row.section };
        let last = if self.section < Section::MemoryModel {
            Section::MemoryModel
        } else {
            Section::Declarations
        };
        if (self.section..=last).contains(&section) {
            self.section = section;
        } else {
            self.out_of_order(section, instruction.opcode)?;
        }
        self.handle(row, instruction.operands)
    }

    /// Translates an instruction of a block.
    #[inline(always)]
    pub fn translate_local(&mut self, instruction: Instruction<'w>) -> Result {
        let row = self.row(instruction.opcode)?;
        if !matches!(row.section, Section::Either | Section::Functions) {
            return Err(self.misplaced(instruction.opcode, "inside a block"));
        }
        self.handle(row, instruction.operands)?;
        self.charge(0)
    }

    /// The row of an opcode that is translated, and that this module may use.
    #[inline(always)]
    pub fn row(&mut self, opcode: u16) -> Result<&'static Row> {
        let Some(row) = row_of(opcode) else { return Err(self.fail_with_opcode(opcode)) };
        if !self.declared.suffices(row.sufficient) {
            self.require_opcode(&row.info.requirement)?;
        }
        self.check_runs_outside(row.forbidden)?;
        Ok(row)
    }

    #[inline(always)]
    fn handle(&mut self, row: &Row, mut operands: Operands<'w>) -> Result {
        self.start_instruction(row.has_type, row.has_result, &mut operands)?;
        self.run_handler(row, &mut operands)
    }

    #[inline(always)]
    fn start_instruction(
        &mut self,
        has_type: bool,
        has_result: bool,
        operands: &mut Operands<'w>,
    ) -> Result {
        let ty = if has_type { self.type_id(operands.id()?)? } else { TypeId::default() };
        self.outcome = Outcome { ty, ..Outcome::default() };
        if has_result {
            self.outcome.id = operands.id()?;
            // Else the handler would blame it for the decorations of the first definition.
            self.check_undefined(self.outcome.id)?;
        }
        if has_type { self.start_result(self.outcome.id) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn run_handler(&mut self, row: &Row, operands: &mut Operands<'w>) -> Result {
        (row.handler)(self, operands, row.place.into())?;
        operands.end()
    }

    #[inline(always)]
    pub fn start_result(&mut self, id: Id) -> Result {
        self.outcome.id = id;
        if self.ids.get(id).notes != 0 {
            self.read_result_decorations(id)?;
        }
        if !self.repaired.is_empty() {
            self.use_repaired_type(id);
        }
        Ok(())
    }

    #[cold]
    fn use_repaired_type(&mut self, id: Id) {
        self.outcome.ty = self.repaired.get(&id).copied().unwrap_or(self.outcome.ty);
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

    /// For an instruction that changes nothing about the program's meaning.
    pub fn ignore(&mut self, _: &mut Operands<'w>) -> Result {
        Ok(())
    }
}
