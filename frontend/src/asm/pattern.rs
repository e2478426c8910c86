//! The operands that an instruction still expects. They change as it is read: an enumerant brings
//! its parameters, and an extended instruction or OpSpecConstantOp's opcode brings its operands.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::context::Context;
use crate::grammar::{self, OpcodeInfo};

#[derive(Default)]
pub(super) struct Pattern {
    /// The next operand is last.
    stack: Vec<LogicalOperand>,
}

impl Pattern {
    /// Expects the operands that follow the result type and the result.
    pub fn start(&mut self, info: &OpcodeInfo) {
        self.stack.clear();
        self.push(&info.operands[usize::from(info.has_type) + usize::from(info.has_result)..]);
    }

    pub fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    /// The operand that the instruction cannot end without, if there is one.
    pub fn missing(&self) -> Option<OperandKind> {
        let next = self.stack.last().filter(|next| next.quantifier == OperandQuantifier::One)?;
        Some(next.kind)
    }

    /// Takes the kind of the next operand. A pair comes as its two halves.
    pub fn take(&mut self) -> Option<OperandKind> {
        use OperandKind::*;
        let kind = self.stack.last()?.kind;
        self.stack.pop_if(|next| next.quantifier != OperandQuantifier::ZeroOrMore);
        let (first, second) = match kind {
            PairIdRefIdRef => (IdRef, IdRef),
            PairIdRefLiteralInteger => (IdRef, LiteralInteger),
            // Only OpSwitch has this pair, and its literals are as wide as its selector.
            PairLiteralIntegerIdRef => (LiteralContextDependentNumber, IdRef),
            _ => return Some(kind),
        };
        self.stack.push(LogicalOperand { kind: second, quantifier: OperandQuantifier::One });
        Some(first)
    }

    /// Expects what an operand brings with it. `instruction` ends with that operand.
    pub fn follow(&mut self, kind: OperandKind, instruction: &[u32], context: &Context) {
        let Some(&value) = instruction.last() else { return };
        if let Some(enumeration) = grammar::enumeration(kind) {
            let parameters = |value| enumeration.get(value).map_or(&[][..], |e| e.parameters);
            if enumeration.is_mask() {
                bits(value).rev().for_each(|bit| self.push(parameters(bit)));
            } else {
                self.push(parameters(value));
            }
        } else if kind == OperandKind::LiteralExtInstInteger
            && let Some(operands) = context.set(instruction).and_then(|set| set.operands(value))
        {
            self.stack.clear();
            self.push(operands);
        } else if kind == OperandKind::LiteralSpecConstantOpInteger
            && let Some(info) = opcode_operand(value)
        {
            self.start(info);
        }
    }

    fn push(&mut self, operands: &[LogicalOperand]) {
        self.stack.extend(operands.iter().rev().cloned());
    }
}

/// The bits set in a mask, lowest first.
pub(super) fn bits(mask: u32) -> impl DoubleEndedIterator<Item = u32> {
    (0..u32::BITS).map(|shift| 1 << shift).filter(move |bit| mask & bit != 0)
}

/// The opcode that OpSpecConstantOp holds in a word.
pub(super) fn opcode_operand(word: u32) -> Option<&'static OpcodeInfo> {
    grammar::opcode(word.try_into().ok()?)
}

pub(super) fn is_id(kind: OperandKind) -> bool {
    use OperandKind::*;
    matches!(kind, IdResultType | IdResult | IdRef | IdScope | IdMemorySemantics)
}
