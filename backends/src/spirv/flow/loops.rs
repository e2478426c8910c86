//! Loops: the header, its phis and the back edge.

use spirv::{LoopControl, Op as Spv};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{InstRef, Op, OpenLength, Type};

use super::{Cargo, Frame, Goal, Kind, Route};
use crate::spirv::section::Words;
use crate::spirv::{Id, Writer};

impl Writer<'_> {
    pub(super) fn begin_loop(&mut self, inst: InstRef<'_>) {
        let initial = self.get_all_working(inst.operands());
        let before = self.body.block.unwrap_or(0);
        let (header, continuing) = (self.join(None), self.join(None));
        self.end_block(Spv::Branch, &[header.label]);
        self.begin_block(header.label);

        let params = self.module.region(inst.regions()[0]).params();
        let (mut phis, mut slots) = (Words::new(), Vec::new());
        for (&param, first) in params.iter().zip(initial) {
            let ty = self.working_type(self.module.type_of(param));
            phis.push(self.phi(ty, &[first, before, 0, 0]));
            slots.push(self.body.code.len() - 2);
        }
        self.define_all(params, &phis);

        let (merge, body) = (self.fresh(), self.fresh());
        let control = self.loop_control(inst);
        self.body.code.push_parts(Spv::LoopMerge, &[&[merge, continuing.label], &control]);
        self.end_block(Spv::Branch, &[body]);
        let goal = Some(Goal::End(inst.id()));
        self.open(Kind::Loop, goal, merge, Some(inst.id()), vec![header, continuing]);
        if let Some(frame) = self.body.flow.frames.last_mut() {
            frame.back_edge_slots = slots;
        }
        self.begin_block(body);
    }

    fn loop_control(&mut self, inst: InstRef<'_>) -> Words {
        let hints = inst.hints().unwrap_or_default();
        let mut words =
            Words::from_slice(&[pairs::mask_of(hints, pairs::LoopHints::WRITTEN).bits()]);
        for (control, _, number_of) in pairs::LOOP_COUNTS {
            if let Some(number) = number_of(inst) {
                words[0] |= control.bits();
                words.push(number);
            }
        }
        self.needs.bits(OperandKind::LoopControl, words[0]);
        words
    }

    pub(super) fn repeat(&mut self, inst: InstRef<'_>) {
        let ids = self.get_all_working(inst.operands());
        let Some(frame) = self.body.flow.frames.last_mut() else { return };
        let (header, merge) = (frame.regions[0].label, frame.merge.label);
        if inst.op() == Op::Repeat {
            self.fill_header(&ids);
            return self.end_block(Spv::Branch, &[header]);
        }
        let (params, results) = ids[1..].split_at(frame.back_edge_slots.len());
        frame
            .merge
            .edges
            .extend(self.body.block.map(|block| (block, Cargo::Values(results.into()))));
        self.fill_header(params);
        self.end_block(Spv::BranchConditional, &[ids[0], header, merge]);
    }

    /// Makes the open block the back edge in the innermost loop's phis.
    fn fill_header(&mut self, ids: &[Id]) {
        let (Some(frame), Some(block)) = (self.body.flow.frames.last(), self.body.block) else {
            return;
        };
        for (&slot, &id) in frame.back_edge_slots.iter().zip(ids) {
            self.body.code.patch(slot, &[id, block]);
        }
    }

    /// Ends a block that is never run. In a continue construct, even that must lead to the back edge.
    pub(super) fn dead_end(&mut self) {
        let frames = &self.body.flow.frames;
        match frames.last() {
            Some(frame) if frame.is_in_continuing() => {
                let header = frame.regions[0].label;
                let body = frame.owner.map(|owner| self.module.inst(owner).regions()[0]);
                let params = body.map_or(&[][..], |body| self.module.region(body).params());
                let ids = self.get_all_working(params);
                self.fill_header(&ids);
                self.end_block(Spv::Branch, &[header]);
            }
            _ if frames.iter().any(Frame::is_in_continuing) => {
                self.branch(Route::Merge(frames.len() - 1), Cargo::Nothing);
            }
            _ => self.end_block(Spv::Unreachable, &[]),
        }
    }

    /// Writes a loop that runs `write` with each index below `count`, which is not 0.
    pub(in crate::spirv) fn counted_loop(
        &mut self,
        count: u32,
        open: Option<OpenLength>,
        write: impl FnOnce(&mut Self, Id),
    ) {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.fresh());
        let [zero, one] = [0, 1].map(|number| self.uint(number));
        let mut count = self.length(count, open);
        if open.is_some_and(|it| self.module.type_of(it.value) != Type::I32) {
            count = self.value(Spv::SConvert, Type::I32, &[count]);
        }
        let has_elements = open.map(|_| self.value(Spv::SLessThan, Type::BOOL, &[zero, count]));
        let before = self.body.block.unwrap_or(0);
        self.end_block(Spv::Branch, &[header]);
        self.begin_block(header);
        let index = self.phi(Type::I32, &[zero, before, 0, continuing]);
        let slot = self.body.code.len() - 2;
        self.effect(Spv::LoopMerge, &[merge, continuing, LoopControl::NONE.bits()]);
        match has_elements {
            Some(enters) => self.end_block(Spv::BranchConditional, &[enters, body, merge]),
            None => self.end_block(Spv::Branch, &[body]),
        }
        self.begin_block(body);
        write(self, index);
        self.end_block(Spv::Branch, &[continuing]);
        self.begin_block(continuing);
        let next = self.value(Spv::IAdd, Type::I32, &[index, one]);
        self.body.code.patch(slot, &[next]);
        let goes_on = self.value(Spv::ULessThan, Type::BOOL, &[next, count]);
        self.end_block(Spv::BranchConditional, &[goes_on, header, merge]);
        self.begin_block(merge);
    }
}
