//! Common subexpressions. An instruction is replaced only by one that it can see, which therefore
//! dominates it, so nothing moves and nothing has to escape.

use std::hash::BuildHasher;

use hashbrown::DefaultHashBuilder;
use spv2ir_ir::{
    Access, Attr, BuiltIn, Class, Inst, InstRef, Module, Op, Properties, Space, Value,
};

use crate::rewrite::query::{
    changes_at_repack, depends_on_subgroup, is_observable, may_repack, root_variable,
};
use crate::rewrite::walk::Visibility;

/// The latest instruction of each kind, in a table with linear probing that is at most half full.
/// One whose region has ended stays until an equal one takes its place.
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
    /// Whether the module may repack, once that has mattered.
    repacks: Option<bool>,
}

impl Expressions {
    pub(super) fn reserve(&mut self, module: &Module) {
        self.seeds = [0u8, 1].map(|number| self.hasher.hash_one(number));
        self.start_afresh((2 * module.inst_count() + 2).next_power_of_two());
    }

    fn start_afresh(&mut self, len: usize) {
        (self.tags, self.insts, self.room) = (vec![0; len], vec![Inst::default(); len], len / 2);
    }

    #[cold]
    fn grow(&mut self, module: &Module) {
        let (tags, insts) = (std::mem::take(&mut self.tags), std::mem::take(&mut self.insts));
        self.start_afresh(2 * tags.len());
        self.room /= 2;
        for (tag, inst) in tags.into_iter().zip(insts).filter(|&(tag, _)| tag != 0) {
            let (position, _) = self.find(module, module.inst(inst));
            (self.tags[position], self.insts[position]) = (tag, inst);
        }
    }

    /// The entry of an equal instruction, or else the empty one for this, and the tag for it.
    #[inline(always)]
    fn find(&self, module: &Module, inst: InstRef<'_>) -> (usize, u8) {
        let (hash, mask) = (self.hash(module, inst), self.tags.len() - 1);
        let (mut position, tag) = (hash as usize & mask, (hash >> 56) as u8 | 1);
        while self.tags[position] != 0
            && (self.tags[position] != tag || !are_equal(module, inst.id(), self.insts[position]))
        {
            position = (position + 1) & mask;
        }
        (position, tag)
    }

    /// A visible instruction that gives what `inst` does. If there is none, `inst` is noted.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        module: &Module,
        view: InstRef<'_>,
        visibility: &Visibility,
    ) -> Option<Inst> {
        let inst = view.id();
        if !is_repeatable(module, view) {
            return None;
        }
        let (position, tag) = self.find(module, view);
        let is_new = std::mem::replace(&mut self.tags[position], tag) == 0;
        let earlier = &mut self.insts[position];
        if !is_new && visibility.is_open(module.inst(*earlier).parent()) {
            let is_plain = matches!(view.info().class, Class::Alu | Class::Deref | Class::Memory);
            return Some(*earlier)
                .filter(|&earlier| earlier != inst && (is_plain || self.may_merge(module, view)));
        }
        *earlier = inst;
        self.room -= usize::from(is_new);
        if self.room == 0 {
            self.grow(module);
        }
        None
    }

    /// The rare exceptions to [`is_repeatable`], which are looked for only once there is a match.
    #[inline(never)]
    fn may_merge(&mut self, module: &Module, inst: InstRef<'_>) -> bool {
        let repacks = || module.insts().any(|it| may_repack(module, it));
        let may_change = depends_on_subgroup(inst) && *self.repacks.get_or_insert_with(repacks);
        !may_change && !is_observable(inst)
    }

    #[inline(always)]
    fn hash(&self, module: &Module, inst: InstRef<'_>) -> u64 {
        let mix = |a: u64, b: u64| {
            let product = u128::from(a ^ self.seeds[0]) * u128::from(b ^ self.seeds[1]);
            product as u64 ^ (product >> 64) as u64
        };
        let word = |value: &Value| value.index() as u64;
        // Sorting the first two operands serves for the ops that may swap them.
        let operands = match inst.operands() {
            [a] => word(a),
            [a, b, others @ ..] => {
                let pair = word(a).min(word(b)) << 32 | word(a).max(word(b));
                others.iter().fold(pair, |sum, operand| mix(sum, word(operand)))
            }
            [] => 0,
        };
        let others = match inst.attrs() {
            [] if !is_cast(inst.op()) => 0,
            &[Attr::Index(index)] => index.into(),
            &[Attr::Lanes(lanes)] => lanes.iter().fold(0, |sum, lane| sum * 5 + u64::from(lane)),
            _ => self.hash_details(module, inst.id()),
        };
        mix(operands, others << 16 | inst.op() as u64)
    }

    #[inline(never)]
    fn hash_details(&self, module: &Module, inst: Inst) -> u64 {
        let inst = module.inst(inst);
        self.hasher.hash_one((module.type_of(inst.result()), inst.attrs()))
    }
}

/// Whether it can give any number of types for the same operands.
fn is_cast(op: Op) -> bool {
    matches!(op, Op::Cast | Op::TryCast | Op::IntToPtr | Op::BufferPointer | Op::PointerAt)
}

#[inline(never)]
pub(super) fn are_equal(module: &Module, a: Inst, b: Inst) -> bool {
    let (a, b) = (module.inst(a), module.inst(b));
    let have_one_type = |(&a, &b): (&Value, &Value)| module.type_of(a) == module.type_of(b);
    let have_same_operands = match (a.operands(), b.operands()) {
        ([x], [y]) => x == y,
        ([x0, x1, xs @ ..], [y0, y1, ys @ ..]) => {
            let may_swap = || a.properties().contains(Properties::COMMUTATIVE);
            ((x0, x1) == (y0, y1) || (x0, x1) == (y1, y0) && may_swap()) && xs == ys
        }
        (xs, ys) => xs == ys,
    };
    have_same_operands
        && (a.op(), a.flags(), a.results().len()) == (b.op(), b.flags(), b.results().len())
        && a.results().iter().zip(b.results()).all(have_one_type)
        && match (a.attrs(), b.attrs()) {
            ([Attr::Index(x)], [Attr::Index(y)]) => x == y,
            (xs, ys) => xs == ys,
        }
}

/// Whether it gives the same results wherever it runs on the same operands.
#[inline(always)]
pub(crate) fn is_repeatable(module: &Module, inst: InstRef<'_>) -> bool {
    let varying = Properties::CONVERGENT | Properties::READS | Properties::WRITES;
    let is_pure = |it: Properties| it & (varying | Properties::PURE) == Properties::PURE;
    is_pure(inst.info().properties)
        || match inst.op() {
            Op::Escape => true,
            Op::Load | Op::LoadAt | Op::LoadIf => {
                is_fixed(module, inst.operands()[0]) && !is_observable(inst)
            }
            Op::Intrinsic => is_pure(intrinsic_properties(inst)) && !inst.results().is_empty(),
            _ => false,
        }
}

/// The properties of one use of an intrinsic, which its access qualifiers add to and take from.
#[cold]
fn intrinsic_properties(inst: InstRef<'_>) -> Properties {
    let (properties, access) = (inst.properties(), inst.access().unwrap_or_default());
    let reads_fixed_memory = access.contains(Access::READ_ONLY | Access::RESTRICT)
        && !access.intersects(Access::COHERENT | Access::NON_PRIVATE | Access::ALIASED);
    match properties.contains(Properties::READS) {
        _ if is_observable(inst) => properties - Properties::PURE,
        true if reads_fixed_memory => (properties - Properties::READS) | Properties::PURE,
        _ => properties,
    }
}

/// Whether what a pointer points to stays the same while the invocation runs.
fn is_fixed(module: &Module, pointer: Value) -> bool {
    use BuiltIn::*;
    let space = module.type_of(pointer).space();
    if space != Some(Space::Input) {
        return space.is_some_and(Space::is_read_only);
    }
    // `demote` and the ray ops change these, and older modules do not declare them volatile.
    let Some(variable) = root_variable(module, pointer) else { return false };
    let changes = |it| matches!(it, HelperInvocation | RayTmax | HitT) || changes_at_repack(it);
    !module.variable(variable).qualifiers.builtin.is_some_and(changes)
}
