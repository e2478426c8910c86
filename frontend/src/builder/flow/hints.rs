//! What a merge instruction asks of its construct.

use rspirv::grammar::OperandKind;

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
    pub fn selection_hints(&mut self, block: NodeId) -> Result<Attrs> {
        let (node, at) = (&self.graph[block], self.origin.word);
        let hints = match (node.merge, node.continue_target) {
            (Some(_), None) => self.read_hints(block, false)?,
            (Some(_), Some(_)) if !node.is_loop => {
                self.read_hints(block, true).map(|_| Attrs::new())?
            }
            _ => Attrs::new(),
        };
        self.origin.word = at;
        Ok(hints)
    }

    pub fn loop_hints(&mut self, header: NodeId) -> Result<Attrs> {
        if self.graph[header].ending != Ending::Dispatch {
            self.origin.word = self.graph.span(header).end;
        }
        if self.graph[header].continue_target.is_some() {
            self.read_hints(header, true)
        } else {
            Ok(Attrs::new())
        }
    }

    fn read_hints(&mut self, block: NodeId, is_loop: bool) -> Result<Attrs> {
        let mut operands = self.read(self.graph.span(block).end)?.operands;
        let (_merge, _continue_target) =
            (operands.optional(), is_loop.then(|| operands.optional()));
        let mask = operands.literal()?;
        let (kind, hints, counts) = if is_loop {
            let hints = pairs::flags_of(mask, pairs::LoopHints::ALL);
            (OperandKind::LoopControl, hints, pairs::LOOP_COUNTS)
        } else {
            let hints = pairs::flags_of(mask, pairs::SelectionHints::ALL);
            (OperandKind::SelectionControl, hints, &[][..])
        };
        self.check_mask(kind, mask, CORE_CONTROLS)?;
        let mut attrs: Attrs =
            (!hints.is_empty()).then_some(Attr::Hints(hints)).into_iter().collect();
        for (_, attr, _) in counts.iter().filter(|(control, ..)| mask & control.bits() != 0) {
            attrs.push(attr(operands.literal()?));
        }
        operands.end().map(|()| attrs)
    }
}
