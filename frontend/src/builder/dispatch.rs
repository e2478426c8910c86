//! From an opcode to its handler, with the checks that all instructions share.

use std::sync::LazyLock;

use spv2ir_ir::{FastMath, Rounding};

use super::fail::spaced_words;
use super::prelude::*;
use super::rules::Stages;
use crate::decode::Instruction;
use crate::grammar::newer::NewerOp;
use crate::grammar::{OpcodeInfo, grammar};

/// The parts of a module, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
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

/// Reads the operands that follow the result id.
pub(super) type Handler = for<'w> fn(&mut Builder<'w>, &mut Operands<'w>) -> Result;

/// A subject's table: for each section, opcodes and the method call that handles them.
macro_rules! handlers {
    ($($section:ident { $($($op:ident)|+ => $method:ident $(::<$count:literal>)? ($($argument:expr),*),)* })*) => {
        pub(in crate::builder) fn handler(
            op: spirv::Op,
        ) -> Option<($crate::builder::dispatch::Section, $crate::builder::dispatch::Handler)> {
            Some(match op {
                $($($(spirv::Op::$op)|+ => (
                    $crate::builder::dispatch::Section::$section,
                    |builder, operands| builder.$method$(::<$count>)?(operands $(, $argument)*),
                ),)*)*
                _ => return None,
            })
        }
    };
}

type Subject = fn(Spv) -> Option<(Section, Handler)>;

const SUBJECTS: &[Subject] = {
    use super::*;
    &[
        preamble::handler,
        entry_points::handler,
        debug::handler,
        decorations::handler,
        types::handler,
        structs::handler,
        constants::handler,
        variables::handler,
        functions::handler,
        flow::handler,
        pointers::handler,
        memory::handler,
        composites::handler,
        alu::handler,
        alu::direct::handler,
        matrix::handler,
        texture::handler,
        atomics::handler,
        groups::handler,
        stages::handler,
        rays::handler,
        cooperative::handler,
        intel::handler,
        ext::handler,
    ]
};

pub(super) struct Row {
    pub info: &'static OpcodeInfo,
    handler: Handler,
    pub section: Section,
    has_type: bool,
    has_result: bool,
    /// As [`Requirement::sufficient`](crate::grammar::Requirement::sufficient).
    sufficient: u64,
    forbidden: Stages,
}

/// The opcodes that are translated.
pub(super) struct Table {
    rows: Vec<Option<Row>>,
}

pub(super) fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| {
        let mut rows = Vec::new();
        for row in grammar().opcodes().iter().filter_map(row) {
            let number = usize::from(row.info.number);
            rows.resize_with(rows.len().max(number + 1), || None);
            rows[number] = Some(row);
        }
        Table { rows }
    });
    &TABLE
}

fn row(info: &'static OpcodeInfo) -> Option<Row> {
    let (section, handler) = match info.op() {
        Some(op) => SUBJECTS.iter().find_map(|subject| subject(op))?,
        None => super::newer::handler(NewerOp::from_number(info.number)?)?,
    };
    Some(Row {
        info,
        handler,
        section,
        has_type: info.has_type,
        has_result: info.has_result,
        sufficient: info.requirement.sufficient(),
        forbidden: Stages::forbidding(info),
    })
}

impl Table {
    #[inline]
    pub fn get(&self, opcode: u16) -> Option<&Row> {
        self.rows.get(usize::from(opcode))?.as_ref()
    }
}

/// The result that the current instruction is to define, and what its decorations ask.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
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
    pub(super) fn translate_global(&mut self, instruction: Instruction<'w>) -> Result {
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
    pub(super) fn translate_local(&mut self, instruction: Instruction<'w>) -> Result {
        let row = self.row(instruction.opcode)?;
        if !matches!(row.section, Section::Either | Section::Functions) {
            return Err(self.misplaced(instruction.opcode, "inside a block"));
        }
        self.handle(row, instruction.operands)?;
        self.charge(0)
    }

    /// The row of an opcode that is translated, and that this module may use.
    #[inline(always)]
    pub(super) fn row(&mut self, opcode: u16) -> Result<&'static Row> {
        let Some(row) = self.table.get(opcode) else { return Err(self.fail_with_opcode(opcode)) };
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
    pub(super) fn run_handler(&mut self, row: &Row, operands: &mut Operands<'w>) -> Result {
        (row.handler)(self, operands)?;
        operands.end()
    }

    #[inline(always)]
    pub(super) fn start_result(&mut self, id: Id) -> Result {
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
    pub(super) fn ignore(&mut self, _: &mut Operands<'w>) -> Result {
        Ok(())
    }
}
