//! The inner loop, and the steps that it runs itself.

use smallvec::SmallVec;
use spv2ir_ir::Scalar;

use super::{Machine, State, Subgroup};
use crate::interp::error::Result;
use crate::interp::memory::Pointer;
use crate::interp::program::{Advance, Alu, Mask, Register, Step, Switch, lanes_of};
use crate::interp::races::Access;

/// The iterations after which a subgroup lets the others run, in case it is waiting for one of them.
const TURN: u32 = 1024;

impl Machine<'_> {
    /// Runs the current subgroup until it finishes, must wait, or has had its turn.
    pub(super) fn run_subgroup(&mut self) -> Result {
        let (program, mut turn) = (self.program, TURN);
        while turn > 0 {
            self.spend(1)?;
            let subgroup = &mut self.current;
            let mut next = subgroup.step + 1;
            match program.steps[subgroup.step as usize] {
                Step::Alu(ref alu) => subgroup.alu(alu),
                Step::Copy { to, from } => subgroup.copy(to, from),
                Step::Move { to, from } => subgroup.move_active(to, from, program.lanes),
                Step::Offset { base, result, bytes } => subgroup.offset(base, result, bytes),
                Step::Advance(ref advance) => subgroup.advance(advance),
                Step::Load { pointer, result, shape } => self.load(pointer, result, shape)?,
                Step::Store { pointer, value, shape } => self.store(pointer, value, shape)?,
                Step::CopyArgument { to, from, bytes } => self.each_lane(|machine, lane| {
                    let from =
                        machine.access(machine.pointer(from, lane), bytes, lane, Access::Read)?;
                    machine.copy_range(machine.pointer(to, lane), from, bytes, lane)
                })?,
                Step::Other { handler, pointer } => {
                    handler(self, program.module.inst(self.inst()), pointer)?;
                }
                Step::Collective(_) => {
                    subgroup.state = State::Waiting;
                    return Ok(());
                }
                Step::Branch { condition, slot, skip } => {
                    let holds = subgroup.holds(condition);
                    subgroup.parked[slot as usize] |= subgroup.active & !holds;
                    subgroup.active &= holds;
                    next = if subgroup.active == 0 { skip } else { next };
                }
                Step::Switch(ref switch) => subgroup.switch(switch),
                Step::Park(slot) => subgroup.parked[slot as usize] |= subgroup.active,
                Step::Join { slot, skip } => {
                    subgroup.active = std::mem::take(&mut subgroup.parked[slot as usize]);
                    next = if subgroup.active == 0 { skip } else { next };
                }
                Step::Repeat(start) => (next, turn) = (start, turn - 1),
                Step::Call(start) => {
                    subgroup.calls.push(next);
                    next = start;
                }
                Step::Reduce(ref reduce) => {
                    if self.reduce_matrix(reduce)? {
                        self.current.calls.push(self.current.step);
                        next = reduce.start;
                    }
                }
                Step::Return => match subgroup.calls.pop() {
                    Some(back) => next = back,
                    None => (subgroup.state, turn) = (State::Finished, 0),
                },
                Step::Trace { is_heading, ref values } => self.trace(is_heading, values)?,
                Step::CheckUniform(value) => self.check_uniform(value)?,
                Step::CheckAlignment { pointer, align } => self.check_alignment(pointer, align)?,
            }
            self.current.step = next;
        }
        Ok(())
    }
}

impl Subgroup {
    /// The registers before a result, which hold its operands, and the result.
    #[inline]
    pub(super) fn split(&mut self, result: Register) -> (&[u64], &mut [u64]) {
        let (earlier, later) = self.registers.split_at_mut(result.start as usize);
        (earlier, &mut later[..result.len as usize])
    }

    #[inline]
    fn alu(&mut self, alu: &Alu) {
        let (earlier, result) = self.split(alu.result);
        let read = |register: Register| &earlier[register.words()];
        match *alu.operands {
            [a] => alu.evaluator.run(&[read(a)], result),
            [a, b] => alu.evaluator.run(&[read(a), read(b)], result),
            [a, b, c] => alu.evaluator.run(&[read(a), read(b), read(c)], result),
            ref many => {
                let operands: SmallVec<[_; 16]> = many.iter().copied().map(read).collect();
                alu.evaluator.run(&operands, result);
            }
        }
    }

    #[inline]
    fn copy(&mut self, to: Register, from: Register) {
        self.registers.copy_within(from.words(), to.start as usize);
    }

    #[inline]
    fn move_active(&mut self, to: Register, from: Register, lanes: usize) {
        if self.active == self.present {
            return self.copy(to, from);
        }
        for (to, from) in to.words().step_by(lanes).zip(from.words().step_by(lanes)) {
            for lane in lanes_of(self.active) {
                self.registers[to + lane] = self.registers[from + lane];
            }
        }
    }

    fn offset(&mut self, base: Register, result: Register, bytes: u32) {
        let (earlier, result) = self.split(result);
        for (slot, &base) in result.iter_mut().zip(&earlier[base.words()]) {
            *slot = Pointer(base).nudge(bytes.into()).0;
        }
    }

    fn advance(&mut self, step: &Advance) {
        let Advance { stride, signed, bound, .. } = *step;
        let (earlier, result) = self.split(step.result);
        let lanes = result
            .iter_mut()
            .zip(earlier[step.base.words()].iter().zip(&earlier[step.index.words()]));
        let strays = |index: i64| bound.is_some_and(|bound| index as u64 >= bound);
        // The usual index is too small to overflow.
        if signed == Scalar::I32 && stride < 1 << 30 {
            for (slot, (&base, &index)) in lanes {
                let index = i64::from(index as i32);
                *slot = Pointer(base).nudge(index * i64::from(stride)).stray_if(strays(index)).0;
            }
            return;
        }
        for (slot, (&base, &index)) in lanes {
            let index = signed.sign_extend(index);
            *slot = Pointer(base)
                .advance(index.saturating_mul(stride.into()))
                .stray_if(strays(index))
                .0;
        }
    }

    /// The lanes, active or not, in which a bool is true.
    #[inline]
    pub(super) fn holds(&self, condition: Register) -> Mask {
        let half = |lanes: &[u64]| lanes.iter().rev().fold(0, |mask, &bit| mask << 1 | bit & 1);
        let halves = self.registers[condition.words()].chunks(64).rev();
        halves.fold(0, |mask, lanes| mask << 64 | Mask::from(half(lanes)))
    }

    fn switch(&mut self, switch: &Switch) {
        for lane in lanes_of(self.active) {
            let selector = self.registers[switch.selector.start as usize + lane];
            let case = switch.cases.binary_search_by_key(&selector, |&(value, _)| value);
            let slot = case.map_or(switch.default, |case| switch.cases[case].1);
            self.parked[slot as usize] |= 1 << lane;
        }
    }
}
