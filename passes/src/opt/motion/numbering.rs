//! Value numbers. Two values have one number when they are the same formula of the same values,
//! wherever they stand. So one may replace the other if it dominates it.

use spv2ir_ir::{Inst, InstRef, Module, Value};

use crate::opt::expressions::Expressions;
use crate::rewrite::SideTable;

#[derive(Default)]
pub(super) struct Numbering {
    /// For a value that equals an earlier one, the first of those.
    firsts: SideTable<Value, Option<Value>>,
    /// An instruction for each formula.
    table: Expressions,
}

impl Numbering {
    pub(super) fn new(module: &Module) -> Self {
        let mut numbering =
            Self { firsts: SideTable::with_len(module.value_count()), ..Self::default() };
        numbering.table.reserve(module);
        numbering
    }

    pub(super) fn equate(&mut self, value: Value, earlier: Value) {
        self.firsts[value] = Some(self.firsts[earlier].unwrap_or(earlier));
    }

    /// Numbers the result of an instruction. It gives the entry for an earlier one with the same
    /// formula, or else makes one for this.
    #[inline(always)]
    pub(super) fn find_or_add(&mut self, module: &Module, inst: InstRef<'_>) -> Option<&mut Inst> {
        let number = |value: Value| self.firsts[value].unwrap_or(value);
        let entry = self.table.find_or_add(module, inst, number)?;
        self.firsts[inst.result()] = Some(number(module.inst(*entry).result()));
        Some(entry)
    }
}
