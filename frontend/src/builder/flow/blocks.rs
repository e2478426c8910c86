//! Translates the instructions of one block, wherever it has been placed.

use smallvec::SmallVec;

use super::graph::{Ending, NodeId};
use crate::builder::prelude::*;

impl Builder<'_> {
    #[inline(always)]
    pub fn stand_at_terminator(&mut self, block: NodeId) {
        self.body.block = self.graph.blocks.start + block;
        self.origin.word = self.graph.span(block).terminator;
        self.outcome = Outcome::default();
    }

    /// Translates a block up to its merge instruction or terminator.
    #[inline(always)]
    pub fn translate_instructions(&mut self, block: NodeId) -> Result {
        let span = self.graph.span(block);
        (self.body.block, self.origin.line) = (self.graph.blocks.start + block, None);
        if span.start == span.end { Ok(()) } else { self.translate_locals(span.start, span.end) }
    }

    pub fn leave_function(&mut self, block: NodeId) -> Result {
        let instruction = self.read(self.graph.span(block).terminator)?;
        self.translate_local(instruction)?;
        self.body.open.close(self.region);
        Ok(())
    }

    /// The condition or selector of a block's branch.
    #[inline(always)]
    pub fn chooser(&mut self, block: NodeId) -> Result<Option<Value>> {
        self.stand_at_terminator(block);
        let ending = self.graph[block].ending;
        if ending == Ending::Branch {
            return Ok(None);
        }
        let id = self.read(self.origin.word)?.operands.id()?;
        let value = self.value(id)?;
        let ty = self.type_of(value);
        ensure!(ending == Ending::Switch || ty == Type::BOOL, "the condition %{id} must be a bool");
        ensure!(
            ending != Ending::Switch || ty.is_int() && ty.is_scalar(),
            "the selector %{id} must be an integer scalar"
        );
        Ok(Some(value))
    }

    /// Type-checks the blocks that nothing leads to, in a scope that is then removed.
    pub fn check_unreachable_blocks(&mut self) -> Result {
        if self.graph.order.len() == self.graph.nodes.len() {
            return Ok(());
        }
        let blocks = 0..self.graph.blocks.len() as NodeId;
        let unreachable: SmallVec<[NodeId; 16]> =
            blocks.filter(|&block| self.graph[block].rank.is_none()).collect();
        if unreachable.is_empty() {
            return Ok(());
        }
        let scratch = self.write_control(NewInst::new(Op::Scope, &[], &[]));
        self.region = self.module.add_regions(scratch, 1)[0];
        for &block in &unreachable {
            self.graph.carried =
                self.carried_types(block).into_iter().map(|ty| self.module.undef(ty)).collect();
            (self.graph.taken, self.graph.next_phi) = (0, self.graph[block].phis.start);
            self.translate_instructions(block)?;
            if self.graph[block].ending == Ending::Leave {
                self.leave_function(block)?;
            } else {
                self.chooser(block)?;
            }
        }
        for block in unreachable {
            self.stand_at_terminator(block);
            self.graph[block]
                .edges
                .clone()
                .try_for_each(|edge| self.push_phi_operands(edge, &mut Values::new()))?;
        }
        self.module.remove(scratch);
        Ok(())
    }
}
