//! From an opcode to its one handler, with the checks that all instructions share.

use super::prelude::*;
use super::rules::stages::Stages;
use crate::decode::{HEADER_WORDS, Instruction, instructions};
use crate::grammar::{self, OPCODES, OpcodeInfo};

/// Reads the operands that follow the result id. The number is the opcode's place in its [`Entry`].
pub type Handler = for<'w> fn(&mut Builder<'w>, Operands<'w>, usize) -> Result;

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
                section: Section::$section,
                opcodes: handlers!(@opcodes $($name)|+ $(=> $pairs)?),
                handler: {
                    #[inline(always)]
                    fn handler<'w>(builder: &mut Builder<'w>, mut operands: Operands<'w>, _place: usize) -> Result {
                        handlers!(@counterpart _place $($name)|+ $(=> $pairs)?);
                        builder.$method$(::<$count>)?(&mut operands $(, $argument)*)?;
                        operands.end()
                    }
                    handler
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
        flow::calls::HANDLERS,
        flow::HANDLERS,
        code::pointers::HANDLERS,
        code::memory::HANDLERS,
        code::async_copies::HANDLERS,
        code::composites::HANDLERS,
        code::alu::HANDLERS,
        code::matrix::HANDLERS,
        code::texture::HANDLERS,
        code::atomics::HANDLERS,
        code::groups::HANDLERS,
        code::graphics::HANDLERS,
        code::raw_chains::HANDLERS,
        code::rays::HANDLERS,
        code::cooperative::HANDLERS,
        code::intel::HANDLERS,
        code::ext::HANDLERS,
    ]
};

#[derive(Clone, Copy)]
pub struct Row {
    pub info: &'static OpcodeInfo,
    handler: Handler,
    /// The opcode's place in its [`Entry`].
    place: u8,
    section: Section,
    has_type: bool,
    has_result: bool,
    /// As [`Requirement::sufficient`](crate::grammar::Requirement::sufficient).
    sufficient: u64,
    forbidden: Stages,
}

/// For each of [`OPCODES`], its row if it is translated.
static ROWS: [Option<Row>; OPCODES.len()] = {
    let (mut rows, mut subjects) = ([None; OPCODES.len()], SUBJECTS);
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
pub const fn row_of(opcode: u16) -> Option<&'static Row> {
    let place = grammar::opcode_place(opcode);
    if place < ROWS.len() { ROWS[place].as_ref() } else { None }
}

/// Calls a method with an instruction's row and operands. For each listed opcode the row is a
/// constant, so the compiler drops the shared checks that cannot apply and inlines the handler.
/// The list changes nothing but speed.
macro_rules! with_row {
    ($builder:ident.$method:ident($instruction:ident), commonest: $($op:ident)*) => {
        match $instruction.opcode {
            $(opcode if opcode == Spv::$op as u16 => {
                let row = const { *row_of(Spv::$op as u16).unwrap() };
                $builder.$method(&row, $instruction.operands)?
            })*
            opcode => $builder.$method($builder.row(opcode)?, $instruction.operands)?,
        }
    };
}

impl<'w> Builder<'w> {
    /// Translates all that comes before the first function, and returns that function's offset.
    #[inline(never)]
    pub fn translate_globals(&mut self) -> Result<u32> {
        let mut end = HEADER_WORDS as u32;
        for (at, instruction) in instructions(self.words, end) {
            self.origin.word = at;
            if instruction.is(Spv::Function) {
                return Ok(at);
            }
            with_row!(self.handle_global(instruction), commonest:
                Capability ExtInstImport MemoryModel EntryPoint ExecutionMode Source Name MemberName
                Decorate MemberDecorate TypeVoid TypeInt TypeFloat TypeVector TypeArray TypeStruct
                TypePointer TypeFunction Constant ConstantComposite Variable);
            end = instruction.next;
        }
        if (end as usize) < self.words.len() {
            self.read(end)?;
        }
        Ok(end)
    }

    /// Translates the instructions of a block that lie between two offsets.
    #[inline(never)]
    pub fn translate_locals(&mut self, start: u32, end: u32) -> Result {
        for (at, instruction) in instructions(&self.words[..end as usize], start) {
            self.origin.word = at;
            with_row!(self.handle_local(instruction), commonest:
                Variable Load Store AccessChain CompositeExtract CompositeConstruct VectorShuffle
                FAdd FSub FMul FDiv IAdd IMul VectorTimesScalar ExtInst Phi);
        }
        Ok(())
    }

    /// Translates one instruction of a function.
    pub fn translate_local(&mut self, instruction: Instruction<'w>) -> Result {
        self.handle_local(self.row(instruction.opcode)?, instruction.operands)
    }

    #[inline(always)]
    pub fn row(&self, opcode: u16) -> Result<&'static Row> {
        row_of(opcode).ok_or_else(|| self.fail_with_opcode(opcode))
    }

    /// Checks that this module, and the stages that run this function, may use an opcode.
    #[inline(always)]
    pub fn check_opcode(&mut self, row: &Row) -> Result {
        if !self.declared.suffices(row.sufficient) {
            self.require_opcode(&row.info.requirement)?;
        }
        self.check_runs_outside(row.forbidden)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn handle_global(&mut self, row: &Row, operands: Operands<'w>) -> Result {
        self.check_opcode(row)?;
        self.enter_section(row.section, row.info)?;
        self.handle(row, operands)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn handle_local(&mut self, row: &Row, operands: Operands<'w>) -> Result {
        self.check_opcode(row)?;
        if !matches!(row.section, Section::Either | Section::Functions) {
            return Err(self.misplaced(row.info.number, "inside a block"));
        }
        self.handle(row, operands)?;
        self.charge(0)
    }

    #[inline(always)]
    fn handle(&mut self, row: &Row, mut operands: Operands<'w>) -> Result {
        if row.has_type {
            let (ty, value) = self.type_and_value(operands.id()?)?;
            self.start_result(operands.id()?, ty, value)?;
        } else if row.has_result {
            self.start_declaration(operands.id()?)?;
        } else if row.section == Section::Functions {
            // What it writes must not get the decorations of the instruction before.
            self.outcome = Outcome::default();
        }
        self.run_handler(row, operands)
    }

    #[inline(always)]
    pub fn run_handler(&mut self, row: &Row, operands: Operands<'w>) -> Result {
        (row.handler)(self, operands, row.place.into())
    }

    /// For an instruction that changes nothing about the program's meaning.
    pub fn ignore(&mut self, _: &mut Operands<'w>) -> Result {
        Ok(())
    }
}
