//! Atomics, and workgroup memory that invocations hand to each other across barriers.

use spirv::{MemorySemantics, Op, Scope, StorageClass};

use super::Filler;
use crate::model::Value;
use crate::types::{Data, Type};

/// The order in which invocations apply one of these does not matter.
const COMMUTING: &[Op] =
    &[Op::AtomicIAdd, Op::AtomicAnd, Op::AtomicOr, Op::AtomicXor, Op::AtomicUMax];

impl Filler<'_> {
    pub fn allows_atomics(&self, pointer: Value) -> bool {
        let ty = self.module.type_of(pointer);
        ty == self.module.flavor.cell()
            || ty.is_address()
            || ty == Type::Pointer(StorageClass::Workgroup, Data::U32)
    }

    /// Any atomic, on a word that no other invocation touches.
    pub fn atomic(&mut self, pointer: Value) {
        let commuting = self.random.pick(COMMUTING);
        let op = self.random.pick(&[
            commuting,
            commuting,
            Op::AtomicExchange,
            Op::AtomicCompareExchange,
        ]);
        let old = self.update(op, pointer);
        if !self.random.one_in(3) {
            self.observe(old);
        }
    }

    fn update(&mut self, op: Op, pointer: Value) -> Value {
        let relaxed = self.u32(MemorySemantics::RELAXED.bits() as usize);
        let mut operands =
            vec![pointer, self.u32(Scope::Workgroup as usize), relaxed, self.noise()];
        if op == Op::AtomicCompareExchange {
            operands.insert(2, relaxed);
            let matches = self.random.one_in(2);
            operands.push(if matches { self.load(pointer) } else { self.operand(Data::U32) });
        }
        self.emit(op, Data::U32, &operands)
    }

    fn barrier(&mut self) {
        let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
        let scope = self.u32(Scope::Workgroup as usize);
        let operands = [scope, scope, self.u32(semantics.bits() as usize)];
        self.emit(Op::ControlBarrier, Type::Void, &operands);
    }

    /// A few rounds between barriers. In each, all invocations use their own slots, or all use their
    /// neighbours', or all read, or all update one word. The same pointers serve in every round.
    pub fn share(&mut self, own: Value) {
        let Some(slots) = self.module.slots.filter(|_| !self.random.one_in(3)) else { return };
        let next = self.apply(Op::IAdd, self.frame.invocation, 1);
        let indices = [self.apply(Op::UMod, next, self.module.invocations.into()), self.u32(0)];
        let ty = self.module.type_of(own);
        let [neighbour, first] = indices.map(|it| self.emit(Op::AccessChain, ty, &[slots, it]));
        let element = self.random.below(Data::ShortArray.arity());
        let words = [own, neighbour, first].map(|slot| {
            let array = self.member_of(slot, 0);
            self.member_of(array, element)
        });
        for _ in 0..self.random.within(2..=5) {
            self.barrier();
            match self.random.below(6) {
                0 => {
                    let op = self.random.pick(COMMUTING);
                    self.update(op, words[2]);
                }
                1 | 2 => words.into_iter().for_each(|word| self.observe(word)),
                _ => {
                    let whose = self.random.below(2);
                    let part = self.part_of([own, neighbour][whose]);
                    for _ in 0..self.random.within(1..=3) {
                        let pointer = self.random.pick(&[words[whose], words[whose], part]);
                        self.load_or_store(pointer, 3);
                    }
                }
            }
        }
        self.barrier();
        self.observe(words[0]);
    }
}
