//! A table that finds an earlier instruction with the same op, operands and attributes.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use spv2ir_ir::{Attr, Inst, InstRef, Module, Op, Properties, Value};

/// One instruction of each kind, in a table with linear probing that is at most half full.
///
/// Nearly every search ends in adding, which this does at the place where the search stopped.
#[derive(Default)]
pub(super) struct Expressions {
    /// For each entry, a few bits of its hash, or 0 when it is empty. A search reads little else, so
    /// it stays in the cache on a long function. The length is a power of two.
    tags: Vec<u8>,
    insts: Vec<Inst>,
    /// How many more it may take.
    room: usize,
    hasher: DefaultHashBuilder,
    /// Unknown to whoever wrote the module, who therefore cannot make hashes collide.
    seeds: [u64; 2],
}

/// Gives what an operand is compared as.
pub(super) trait Number: Fn(Value) -> Value + Copy {}

impl<F: Fn(Value) -> Value + Copy> Number for F {}

impl Expressions {
    pub(super) fn reserve(&mut self, module: &Module) {
        self.seeds = [0u8, 1].map(|number| self.hasher.hash_one(number));
        self.start_afresh((2 * module.inst_count() + 2).next_power_of_two());
    }

    fn start_afresh(&mut self, len: usize) {
        (self.tags, self.insts, self.room) = (vec![0; len], vec![Inst::default(); len], len / 2);
    }

    #[cold]
    fn grow(&mut self, module: &Module, number: impl Number) {
        let (tags, insts) = (std::mem::take(&mut self.tags), std::mem::take(&mut self.insts));
        self.start_afresh(2 * tags.len());
        self.room /= 2;
        for (tag, inst) in tags.into_iter().zip(insts).filter(|&(tag, _)| tag != 0) {
            let (position, _) = self.find(module, module.inst(inst), number);
            (self.tags[position], self.insts[position]) = (tag, inst);
        }
    }

    /// The entry of an equal instruction. If there is none, this one gets an entry.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        module: &Module,
        inst: InstRef<'_>,
        number: impl Number,
    ) -> Option<&mut Inst> {
        let (position, tag) = self.find(module, inst, number);
        if std::mem::replace(&mut self.tags[position], tag) != 0 {
            return Some(&mut self.insts[position]);
        }
        self.insts[position] = inst.id();
        self.room -= 1;
        if self.room == 0 {
            self.grow(module, number);
        }
        None
    }

    /// The entry of an equal instruction, or else the empty one for this, and the tag for it.
    #[inline(always)]
    fn find(&self, module: &Module, inst: InstRef<'_>, number: impl Number) -> (usize, u8) {
        let (hash, mask) = (self.hash(module, inst, number), self.tags.len() - 1);
        let (mut position, tag) = (hash as usize & mask, (hash >> 56) as u8 | 1);
        while self.tags[position] != 0
            && (self.tags[position] != tag
                || !are_equal(module, inst.id(), self.insts[position], number))
        {
            position = (position + 1) & mask;
        }
        (position, tag)
    }

    /// It must cover all in which any number of instructions can differ, or else a module could make
    /// the searches quadratic.
    #[inline(always)]
    fn hash(&self, module: &Module, inst: InstRef<'_>, number: impl Number) -> u64 {
        let mix = |a: u64, b: u64| {
            let product = u128::from(a ^ self.seeds[0]) * u128::from(b ^ self.seeds[1]);
            product as u64 ^ (product >> 64) as u64
        };
        let word = |&value: &Value| number(value).index() as u64;
        // Sorting the first two operands serves for the ops that may swap them.
        let operands = match inst.operands() {
            [a] => word(a),
            [a, b, others @ ..] => {
                let (a, b) = (word(a), word(b));
                others.iter().fold(a.min(b) << 32 | a.max(b), |sum, it| mix(sum, word(it)))
            }
            [] => 0,
        };
        let others = match inst.attrs() {
            [] if !has_free_type(inst.op()) => 0,
            &[Attr::Index(index)] => index.into(),
            &[Attr::Align(align)] => {
                u64::from(align) << 32 | u64::from(module.type_of(inst.result()).bits())
            }
            &[Attr::Lanes(lanes)] => lanes.iter().fold(0, |all, lane| all << 4 | u64::from(lane)),
            _ => self.hash_details(module, inst.id()),
        };
        mix(operands, others.rotate_left(16) ^ inst.op() as u64)
    }

    #[inline(never)]
    fn hash_details(&self, module: &Module, inst: Inst) -> u64 {
        let inst = module.inst(inst);
        self.hasher.hash_one((module.type_of(inst.result()), inst.attrs()))
    }
}

/// Whether it can give any number of types for the same operands.
fn has_free_type(op: Op) -> bool {
    use Op::*;
    matches!(op, Cast | TryCast | IntToPtr | BufferPointer | PointerAt | CmatSplat)
}

/// Whether two instructions do the same to operands with the same numbers.
#[inline(never)]
pub(super) fn are_equal(module: &Module, a: Inst, b: Inst, number: impl Number) -> bool {
    let (a, b) = (module.inst(a), module.inst(b));
    let same = |x: &Value, y: &Value| number(*x) == number(*y);
    let have_same_operands = match (a.operands(), b.operands()) {
        ([x], [y]) => same(x, y),
        ([x0, x1, xs @ ..], [y0, y1, ys @ ..]) => {
            let may_swap = || a.properties().contains(Properties::COMMUTATIVE);
            (same(x0, y0) && same(x1, y1) || same(x0, y1) && same(x1, y0) && may_swap())
                && xs.len() == ys.len()
                && xs.iter().zip(ys).all(|(x, y)| same(x, y))
        }
        (xs, ys) => xs.is_empty() && ys.is_empty(),
    };
    have_same_operands && do_the_same(module, a, b)
}

/// Whether two instructions are equal but for their operands.
#[inline(always)]
pub(super) fn do_the_same(module: &Module, a: InstRef<'_>, b: InstRef<'_>) -> bool {
    let have_one_type = |(&a, &b): (&Value, &Value)| module.type_of(a) == module.type_of(b);
    (a.op(), a.flags(), a.results().len()) == (b.op(), b.flags(), b.results().len())
        && a.results().iter().zip(b.results()).all(have_one_type)
        && match (a.attrs(), b.attrs()) {
            ([Attr::Index(x)], [Attr::Index(y)]) => x == y,
            (xs, ys) => xs == ys,
        }
}

#[cfg(test)]
mod tests {
    use hashbrown::HashSet;
    use spv2ir_ir::Module;

    use super::Expressions;

    #[test]
    fn instructions_that_differ_only_in_type_or_lanes_have_different_hashes() {
        let lines = (1..=15).map(|n| {
            format!(
                "%a{n}: ptr<global [{n} x i32]> = load_at %p, i32 0 align=8
                 %b{n}: cmat<{n} x 8 x f32 subgroup accumulator> = cmat_splat %x
                 %c{n}: f32x16 = swizzle %v lanes=s{n:x}000000000000000
                 %d{n}: f32x16 = swizzle %v lanes=s0{n:x}00000000000000\n"
            )
        });
        let head = "fn @f(%p: ptr<uniform>, %x: f32, %v: f32x16)";
        let text = format!("{head} {{\n{}return\n}}", lines.collect::<String>());
        let (module, mut table): (Module, _) = (text.parse().unwrap(), Expressions::default());
        table.reserve(&module);
        let hashes: HashSet<_> =
            module.insts().map(|it| table.hash(&module, it, |it| it)).collect();
        assert_eq!(hashes.len(), module.inst_count());
    }
}
