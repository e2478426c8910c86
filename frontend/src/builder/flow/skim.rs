//! A first pass over all functions, which declares them and finds their blocks and calls.

use spv2ir_ir::Function;

use crate::builder::dispatch::row_of;
use crate::builder::prelude::*;
use crate::decode::{Instruction, instructions};
use crate::grammar::numbers::op;

/// Where a block's parts are, as word offsets.
#[derive(Clone, Copy)]
pub struct Span {
    pub label: Id,
    /// Its first instruction after the label.
    pub start: u32,
    /// Its merge instruction, or else its terminator.
    pub end: u32,
    pub terminator: u32,
    pub phis: u32,
    pub branches: bool,
}

pub struct Call {
    pub caller: Function,
    pub callee: Id,
    pub at: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Ordinary,
    Phi,
    Call,
    Merge,
    Branch,
    Leave,
    /// It cannot be inside a block.
    Boundary,
}

#[inline]
const fn role_of(opcode: u16) -> Role {
    macro_rules! roles {
        ($($role:ident: $($op:ident)*;)*) => {
            $(if $(opcode == op::$op as u16)||* {
                return Role::$role;
            })*
        };
    }
    roles! {
        Phi: Phi;
        Call: FunctionCall CooperativeMatrixPerElementOpNV CooperativeMatrixReduceNV;
        Merge: SelectionMerge LoopMerge;
        Branch: Branch BranchConditional Switch;
        Leave: Return ReturnValue Kill Unreachable TerminateInvocation IgnoreIntersectionKHR TerminateRayKHR EmitMeshTasksEXT AbortKHR;
        Boundary: Label Function FunctionParameter FunctionEnd;
    }
    Role::Ordinary
}

/// The offset of the first instruction from `at` on that is not ordinary, or is the last.
#[inline(always)]
fn skip_ordinary(words: &[u32], at: u32) -> u32 {
    static IS_ORDINARY: [bool; 1 << 8] = {
        let (mut table, mut opcode) = ([false; 1 << 8], 0);
        while opcode < table.len() {
            table[opcode] = matches!(role_of(opcode as u16), Role::Ordinary);
            opcode += 1;
        }
        table
    };
    let (mut at, mut next) = (at as usize, at as usize);
    while let Some(&first) = words.get(next) {
        at = next;
        if first < 1 << 16 || IS_ORDINARY.get(usize::from(first as u16)) != Some(&true) {
            break;
        }
        next += (first >> 16) as usize;
    }
    at as u32
}

impl<'w> Builder<'w> {
    #[inline(never)]
    pub fn skim_functions(&mut self, mut at: u32) -> Result {
        while (at as usize) < self.words.len() {
            let instruction = self.read(at)?;
            at = if instruction.is(Spv::Function) {
                self.skim_function(at)?
            } else {
                self.skim_stray(instruction, "outside a function")?
            };
        }
        Ok(())
    }

    /// Only debug information may stand between blocks and between functions.
    fn skim_stray(&mut self, instruction: Instruction<'w>, place: &str) -> Result<u32> {
        if !self.is_debug_only(instruction) {
            self.check_opcode(self.row(instruction.opcode)?)?;
            return Err(self.misplaced(instruction.opcode, place));
        }
        self.translate_local(instruction)?;
        self.origin.line = None;
        Ok(instruction.next)
    }

    pub fn is_debug_only(&self, instruction: Instruction<'w>) -> bool {
        instruction.is(Spv::Line)
            || instruction.is(Spv::NoLine)
            || self.is_non_semantic(instruction)
    }

    #[inline]
    fn read_in_function(&mut self, at: u32, function: usize) -> Result<Instruction<'w>> {
        if at as usize >= self.words.len() {
            self.origin.word = self.functions[function].at;
            invalid!("the module ends before this function's OpFunctionEnd");
        }
        self.read(at)
    }

    fn skim_function(&mut self, at: u32) -> Result<u32> {
        let (function, first_block) = (self.functions.len(), self.graph.spans.len() as u32);
        let mut at = self.declare_function(at)?;
        loop {
            let mut instruction = self.read_in_function(at, function)?;
            if instruction.is(Spv::FunctionEnd) {
                self.functions[function].end = at;
                self.functions[function].blocks = first_block..self.graph.spans.len() as u32;
                return instruction.operands.end().map(|()| instruction.next);
            }
            ensure!(!instruction.is(Spv::Function), "the function before it has no OpFunctionEnd");
            at = if instruction.is(Spv::Label) {
                let label = instruction.operands.id()?;
                instruction.operands.end()?;
                self.bind(label, Meaning::Label(self.graph.spans.len() as u32))?;
                self.skim_block(function, label, instruction.next)?
            } else {
                self.skim_stray(instruction, "outside a block")?
            };
        }
    }

    fn skim_block(&mut self, function: usize, label: Id, start: u32) -> Result<u32> {
        let (mut at, mut phis, mut merge) = (start, 0, None);
        loop {
            if merge.is_none() {
                at = skip_ordinary(self.words, at);
            }
            let instruction = self.read_in_function(at, function)?;
            let role = role_of(instruction.opcode);
            match role {
                Role::Ordinary if merge.is_some() => self.skim_stray(instruction, "").map(drop)?,
                Role::Ordinary => {}
                Role::Phi => phis += 1,
                Role::Merge if self.starts_with_branch(instruction.next) => merge = Some(at),
                Role::Merge => self.reject_merge("it must be just before a branch")?,
                Role::Call => {
                    let callee = super::calls::callee_of(instruction);
                    self.graph.calls.push(Call { caller: self.functions[function].ir, callee, at });
                }
                Role::Boundary => invalid!("the block %{label} before it has no terminator"),
                Role::Branch | Role::Leave => {
                    let (end, branches) = (merge.unwrap_or(at), role == Role::Branch);
                    self.graph.spans.push(Span {
                        label,
                        start,
                        end,
                        terminator: at,
                        phis,
                        branches,
                    });
                    if instruction.is(Spv::EmitMeshTasksEXT) {
                        return self.skip_second_terminator(instruction.next);
                    }
                    return Ok(instruction.next);
                }
            }
            at = instruction.next;
        }
    }

    /// Old compilers did not know that OpEmitMeshTasksEXT ends its block, which is over at `end`.
    #[cold]
    fn skip_second_terminator(&mut self, end: u32) -> Result<u32> {
        match instructions(self.words, end).find(|&(_, it)| !self.is_debug_only(it)) {
            Some((at, second)) if matches!(role_of(second.opcode), Role::Branch | Role::Leave) => {
                self.tolerate_second_terminator(at).map(|()| second.next)
            }
            _ => Ok(end),
        }
    }

    /// Whether the code at this offset is a branch, after any debug information.
    fn starts_with_branch(&self, at: u32) -> bool {
        let mut code = instructions(self.words, at).map(|(_, instruction)| instruction);
        let first = code.find(|&instruction| !self.is_debug_only(instruction));
        // A module that is cut short gets its own error.
        first.is_none_or(|first| role_of(first.opcode) == Role::Branch)
    }

    /// Visits the opcode, type, id and other operands of each result in a function's blocks.
    pub fn for_each_result(
        &mut self,
        function: usize,
        mut visit: impl FnMut(&Self, Spv, TypeId, Id, &'w [u32]),
    ) -> Result {
        for block in self.functions[function].blocks.clone() {
            let Span { start: mut at, end, .. } = self.graph.spans[block as usize];
            while at < end {
                let mut instruction = self.read(at)?;
                if let Some(op) = row_of(instruction.opcode)
                    .filter(|row| row.info.has_type)
                    .and_then(|row| Spv::from_u32(row.info.number.into()))
                {
                    let (ty, id) =
                        (self.type_id(instruction.operands.id()?)?, instruction.operands.id()?);
                    visit(self, op, ty, id, instruction.operands.rest());
                }
                at = instruction.next;
            }
        }
        Ok(())
    }
}
