//! What the branches that lead to the current instruction say about values.

use std::cell::RefCell;

use smallvec::SmallVec;
use spv2ir_ir::{InstRef, Module, Op, Scalar, Value};

use crate::analysis::{Known, Memo};

/// Only the latest are consulted, which keeps a long run of early exits linear.
const CONSULTED: usize = 12;

/// How deep in a condition's `and`s and `or`s facts are looked for.
const DEPTH: u32 = 2;

/// A stack of facts, each of which holds until the region that it was learnt in ends.
#[derive(Default)]
pub(super) struct Conditions {
    facts: Vec<(Value, Known)>,
    learnt: SmallVec<[Learnt; 16]>,
    /// How many facts there have been.
    count: u32,
    memo: RefCell<Memo>,
}

/// When a fact was learnt.
#[derive(Clone, Copy)]
struct Learnt {
    /// How many regions were open.
    depth: u32,
    /// Its number, which stands for the whole stack up to it.
    number: u32,
}

impl Conditions {
    pub(super) fn facts(&self) -> &[(Value, Known)] {
        &self.facts[self.facts.len().saturating_sub(CONSULTED)..]
    }

    pub(super) fn known(&self, module: &Module, value: Value) -> Known {
        let context = self.learnt.last().map_or(0, |it| it.number);
        self.memo.borrow_mut().known(module, value, self.facts(), context)
    }

    /// Whether anything may be known of a value that is no constant.
    pub(super) fn may_know(&self, module: &Module, value: Value) -> bool {
        module.producer(value).is_some_and(|it| Known::follows(it.op()))
            || self.facts().iter().any(|fact| fact.0 == value)
    }

    /// The bits of a scalar, if a branch has tested it for them.
    pub(super) fn constant(&self, value: Value) -> Option<u64> {
        self.facts().iter().rfind(|fact| fact.0 == value)?.1.constant()
    }

    /// Forgets what was learnt while more than `depth` regions were open.
    pub(super) fn close(&mut self, depth: usize) {
        while self.learnt.last().is_some_and(|it| it.depth as usize > depth) {
            self.learnt.pop();
            self.facts.pop();
        }
    }

    pub(super) fn clear(&mut self) {
        self.facts.clear();
        self.learnt.clear();
    }

    pub(super) fn add(&mut self, value: Value, known: Known, depth: usize) {
        if self.facts.capacity() == 0 {
            self.facts.reserve(CONSULTED);
        }
        self.facts.push((value, known));
        self.count += 1;
        self.learnt.push(Learnt { depth: depth as u32, number: self.count });
    }

    /// Learns all that follows from the outcome of a condition.
    pub(super) fn assume(&mut self, module: &Module, condition: Value, holds: bool, depth: usize) {
        self.assume_within(module, (condition, holds), depth, DEPTH);
    }

    fn assume_within(&mut self, module: &Module, outcome: (Value, bool), depth: usize, rest: u32) {
        let (condition, holds) = outcome;
        if module.is_constant(condition) {
            return;
        }
        if let Some(test) = module.producer(condition) {
            self.assume_test(module, (test, holds), depth, rest);
        }
        self.add(condition, Known::exactly(Scalar::Bool, holds.into()), depth);
    }

    fn assume_test(
        &mut self,
        module: &Module,
        outcome: (InstRef<'_>, bool),
        depth: usize,
        rest: u32,
    ) {
        let (test, holds) = outcome;
        match (test.op(), holds, test.operands()) {
            (Op::Not, _, &[a]) if rest > 0 => {
                self.assume_within(module, (a, !holds), depth, rest - 1);
            }
            (Op::And, true, &[a, b]) | (Op::Or, false, &[a, b]) if rest > 0 => {
                self.assume_within(module, (a, holds), depth, rest - 1);
                self.assume_within(module, (b, holds), depth, rest - 1);
            }
            (op @ (Op::ULt | Op::SLt | Op::ULe | Op::SLe), _, &[a, b]) => {
                let is_strict = matches!(op, Op::ULt | Op::SLt) == holds;
                let order = if holds { [a, b] } else { [b, a] };
                self.assume_order(module, order, matches!(op, Op::SLt | Op::SLe), is_strict, depth);
            }
            (Op::IEq, true, &[a, b]) | (Op::INe, false, &[a, b]) => {
                for (value, other) in [(a, b), (b, a)] {
                    if module.as_bits(other).is_some() && !module.is_constant(value) {
                        self.add(value, Known::of(module, other), depth);
                    }
                }
            }
            _ => {}
        }
    }

    fn assume_order(
        &mut self,
        module: &Module,
        [low, high]: [Value; 2],
        is_signed: bool,
        is_strict: bool,
        depth: usize,
    ) {
        let Some(any) = module.type_of(low).element().map(Known::any) else { return };
        let range = |known: Known| match is_signed {
            true => known.signed().map(i128::from),
            false => known.unsigned().map(i128::from),
        };
        let ([least, most], gap) = (range(any), i128::from(is_strict));
        let [from, to] = [low, high].map(|it| range(self.known(module, it)));
        for (value, bounds) in [(low, [least, to[1] - gap]), (high, [from[0] + gap, most])] {
            let known =
                if is_signed { any.within_signed(bounds) } else { any.within_unsigned(bounds) };
            if known != any && !module.is_constant(value) {
                self.add(value, known.tightened(), depth);
            }
        }
    }
}
