//! Value numbers. Two values have one number when they are the same formula of the same values,
//! wherever they stand. So one may replace the other if it dominates it.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use spv2ir_ir::{Inst, InstRef, Module, Properties, Value};

use crate::rewrite::SideTable;

#[derive(Default)]
pub(super) struct Numbering {
    /// The first value of each one's formula, unless that is itself.
    firsts: SideTable<Value, Option<Value>>,
    /// An instruction for each formula, with its hash.
    table: HashTable<(u32, Inst)>,
    hasher: DefaultHashBuilder,
}

fn number(firsts: &SideTable<Value, Option<Value>>, value: Value) -> Value {
    firsts[value].unwrap_or(value)
}

/// The table takes its tags from the high bits, and its positions from the low ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Numbering {
    pub(super) fn new(module: &Module) -> Self {
        Self { table: HashTable::with_capacity(module.inst_count()), ..Self::default() }
    }

    pub(super) fn equate(&mut self, value: Value, earlier: Value) {
        self.firsts[value] = Some(number(&self.firsts, earlier));
    }

    /// Numbers the result of an instruction. It gives the entry for an earlier one with the same
    /// formula, or else makes one for this.
    #[inline(always)]
    pub(super) fn find_or_add(&mut self, module: &Module, inst: InstRef<'_>) -> Option<&mut Inst> {
        let Self { firsts, table, hasher } = self;
        let mut state = hasher.build_hasher();
        let (pair, rest) = split(firsts, inst);
        (inst.op(), pair).hash(&mut state);
        rest.iter().for_each(|&it| number(firsts, it).hash(&mut state));
        (module.type_of(inst.result()), inst.attrs()).hash(&mut state);
        let hash = state.finish() as u32;
        let is_same =
            |it: &(u32, Inst)| it.0 == hash && are_same(module, firsts, inst, module.inst(it.1));
        match table.entry(spread(hash), is_same, |it| spread(it.0)) {
            Entry::Occupied(entry) => {
                let earlier = &mut entry.into_mut().1;
                firsts[inst.result()] = Some(number(firsts, module.inst(*earlier).result()));
                Some(earlier)
            }
            Entry::Vacant(entry) => {
                entry.insert((hash, inst.id()));
                None
            }
        }
    }
}

/// The numbers of two operands that may be swapped, in one order, and the other operands.
#[inline(always)]
fn split<'m>(
    firsts: &SideTable<Value, Option<Value>>,
    inst: InstRef<'m>,
) -> (Option<(Value, Value)>, &'m [Value]) {
    match inst.operands() {
        [a, b, rest @ ..] if inst.op().is(Properties::COMMUTATIVE) => {
            let (a, b) = (number(firsts, *a), number(firsts, *b));
            (Some((a.min(b), a.max(b))), rest)
        }
        all => (None, all),
    }
}

fn are_same(
    module: &Module,
    firsts: &SideTable<Value, Option<Value>>,
    a: InstRef<'_>,
    b: InstRef<'_>,
) -> bool {
    let ((pair, xs), (other_pair, ys)) = (split(firsts, a), split(firsts, b));
    let number = |&it: &Value| number(firsts, it);
    (a.op(), a.flags(), a.attrs(), pair) == (b.op(), b.flags(), b.attrs(), other_pair)
        && module.type_of(a.result()) == module.type_of(b.result())
        && xs.iter().map(number).eq(ys.iter().map(number))
}
