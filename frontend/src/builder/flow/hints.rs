//! What a merge instruction asks of its construct.

use rspirv::grammar::OperandKind;
use spv2ir_ir::Hints;

use super::graph::{Ending, NodeId};
use crate::builder::prelude::*;

/// The bits above these belong to FPGA extensions.
const CORE_CONTROLS: u32 = 0xffff;

impl Builder<'_> {
    /// Only a merge instruction that has been rejected is left among a block's code.
    pub fn rejected_merge(&mut self, operands: &mut Operands<'_>) -> Result {
        operands.rest();
        Ok(())
    }

    /// Also checks the hints of a loop that never repeats, which have nothing to go on.
    #[inline(always)]
    pub fn selection_hints(&mut self, block: NodeId) -> Result<Option<Attr>> {
        let (node, at) = (&self.graph[block], self.origin.word);
        let hints = match (node.merge, node.continue_target) {
            (Some(_), None) => self.read_selection_control(block)?,
            (Some(_), Some(_)) if !node.is_loop => self.read_loop_control(block).map(|_| None)?,
            _ => None,
        };
        self.origin.word = at;
        Ok(hints)
    }

    pub fn loop_hints(&mut self, header: NodeId) -> Result<Attrs> {
        if self.graph[header].ending != Ending::Dispatch {
            self.origin.word = self.graph.span(header).end;
        }
        if self.graph[header].continue_target.is_some() {
            self.read_loop_control(header)
        } else {
            Ok(Attrs::new())
        }
    }

    fn read_selection_control(&mut self, block: NodeId) -> Result<Option<Attr>> {
        let mut operands = self.read(self.graph.span(block).end)?.operands;
        let (_merge, mask) = (operands.optional(), operands.literal()?);
        self.check_mask(OperandKind::SelectionControl, mask, CORE_CONTROLS)?;
        operands.end().map(|()| attr_of(pairs::flags_of(mask, pairs::SelectionHints::ALL)))
    }

    fn read_loop_control(&mut self, block: NodeId) -> Result<Attrs> {
        let mut operands = self.read(self.graph.span(block).end)?.operands;
        let (_merge, _continue_target) = (operands.optional(), operands.optional());
        let mask = operands.literal()?;
        self.check_mask(OperandKind::LoopControl, mask, CORE_CONTROLS)?;
        let mut attrs = Attrs::from_iter(attr_of(pairs::flags_of(mask, pairs::LoopHints::ALL)));
        for (_, attr, _) in pairs::LOOP_COUNTS.iter().filter(|it| mask & it.0.bits() != 0) {
            attrs.push(attr(operands.literal()?));
        }
        operands.end().map(|()| attrs)
    }
}

fn attr_of(hints: Hints) -> Option<Attr> {
    (!hints.is_empty()).then_some(Attr::Hints(hints))
}
