//! Finding the instructions of one op without a walk.
//!
//! Each instruction's op is also kept in a dense list, which vector compares search far sooner than
//! a walk could. A pass with nothing to do therefore costs next to nothing.

use crate::{Inst, InstRef, Module, Op};

/// What stands in the list for a slot with no instruction.
const NONE: u16 = u16::MAX;

/// How many slots are passed over at once.
const CHUNK: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct OpIndex {
    /// For each slot of the module's instructions.
    ops: Vec<u16>,
    /// A bit for each op that an instruction has ever had.
    seen: [u64; Op::ALL.len().div_ceil(64)],
}

impl OpIndex {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut ops = Vec::with_capacity(capacity + 1);
        ops.push(NONE);
        Self { ops, seen: Default::default() }
    }

    /// Notes the op of the next slot.
    #[inline(always)]
    pub fn push(&mut self, op: Op) {
        self.ops.push(op as u16);
        self.see(op);
    }

    #[inline]
    pub fn set(&mut self, inst: Inst, op: Op) {
        self.ops[inst.index()] = op as u16;
        self.see(op);
    }

    #[inline(always)]
    pub fn remove(&mut self, inst: Inst) {
        self.ops[inst.index()] = NONE;
    }

    #[inline(always)]
    fn see(&mut self, op: Op) {
        self.seen[op as usize / 64] |= 1 << (op as usize % 64);
    }

    #[inline]
    fn has_seen(&self, op: Op) -> bool {
        self.seen[op as usize / 64] >> (op as usize % 64) & 1 != 0
    }

    pub fn reserve(&mut self, additional: usize) {
        self.ops.reserve_exact(additional);
    }

    /// The first slot from `slot` on that has this op.
    #[inline]
    fn find(&self, op: Op, mut slot: usize) -> Option<usize> {
        let has_op =
            |chunk: &[u16; CHUNK]| chunk.iter().fold(false, |has, &it| has | (it == op as u16));
        loop {
            if slot.is_multiple_of(CHUNK) {
                let chunks = self.ops.get(slot..)?.as_chunks().0;
                slot += CHUNK * chunks.iter().position(has_op).unwrap_or(chunks.len());
            }
            if *self.ops.get(slot)? == op as u16 {
                return Some(slot);
            }
            slot += 1;
        }
    }
}

impl Module {
    /// The instructions of all functions that have this op, in no particular order.
    #[inline]
    pub fn insts_of(&self, op: Op) -> impl Iterator<Item = InstRef<'_>> {
        let index = &self.op_index;
        let mut slot = if index.has_seen(op) { 0 } else { index.ops.len() };
        std::iter::from_fn(move || {
            let found = index.find(op, slot)?;
            slot = found + 1;
            Some(self.inst(self.insts.handle_at(found)))
        })
    }

    /// Whether an instruction has this op.
    #[inline]
    pub fn has_op(&self, op: Op) -> bool {
        self.op_index.has_seen(op) && self.op_index.find(op, 0).is_some()
    }

    /// The ops that instructions have, or once had.
    #[inline]
    pub fn seen_ops(&self) -> impl Iterator<Item = Op> + use<'_> {
        let mut words = self.op_index.seen.iter().enumerate();
        let (mut start, mut bits) = (0, 0_u64);
        std::iter::from_fn(move || {
            while bits == 0 {
                let (position, &word) = words.next()?;
                (start, bits) = (64 * position, word);
            }
            let op = Op::ALL[start + bits.trailing_zeros() as usize];
            bits &= bits - 1;
            Some(op)
        })
    }

    /// Whether an instruction has an op that `is_wanted` accepts.
    #[inline]
    pub fn has_any_op(&self, mut is_wanted: impl FnMut(Op) -> bool) -> bool {
        self.seen_ops().any(|op| is_wanted(op) && self.has_op(op))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Builder, Cursor, Module, Op};

    #[test]
    fn the_instructions_of_an_op_are_found_through_every_kind_of_edit() {
        let mut module: Module = "fn @f(%x: f32, %c: bool) {\n return\n}".parse().unwrap();
        let body = module.functions().find_map(|(_, it)| it.body()).unwrap();
        let &[x, condition] = module.region(body).params() else { panic!() };
        let b = &mut Builder::new(&mut module, Cursor::Start(body));
        for position in 0..200 {
            match position % 67 {
                0 | 31 | 32 => _ = b.cos(x),
                1 => _ = b.when(condition, |b| b.sqrt(x).into()),
                _ => _ = b.sin(x),
            }
        }
        let all = |module: &Module, op| module.insts_of(op).map(|it| it.id()).collect::<Vec<_>>();
        let sines = all(&module, Op::Sin);
        module.set_op(sines[40], Op::Floor);
        module.rewrite(sines[150], Op::FAdd, &[x, x], &[]);
        module.remove(sines[90]);
        all(&module, Op::If).into_iter().for_each(|it| module.remove(it));
        for &op in Op::ALL {
            let walked = module.insts().filter(|it| it.op() == op).map(|it| it.id());
            assert_eq!(all(&module, op), walked.collect::<Vec<_>>(), "{op}");
            assert_eq!(module.has_any_op(|it| it == op), !all(&module, op).is_empty(), "{op}");
        }
        assert_eq!((all(&module, Op::Cos).len(), module.has_op(Op::Sqrt)), (9, false));
    }
}
