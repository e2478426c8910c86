//! Common subexpressions. An instruction is replaced only by one that it can see, which therefore
//! dominates it, so nothing moves and nothing has to escape.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use spv2ir_ir::{Attr, BuiltIn, Def, Inst, InstRef, Module, Op, Properties, Space, Value};

use crate::support::{Visibility, is_observable};

/// The latest instruction of each kind, with its hash. One whose region has ended stays until an
/// equal one takes its place.
#[derive(Default)]
pub(super) struct Expressions {
    table: HashTable<(Inst, u32)>,
    hasher: DefaultHashBuilder,
    seed: u64,
}

/// The table wants well-mixed bits at both ends.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Expressions {
    pub(super) fn reserve(&mut self, module: &Module) {
        self.seed = self.hasher.hash_one(0u8);
        self.table.reserve(module.inst_count(), |entry| spread(entry.1));
    }

    /// A visible instruction that gives what `inst` does. If there is none, `inst` is noted.
    #[inline(always)]
    pub(super) fn find_or_add(
        &mut self,
        module: &Module,
        inst: Inst,
        visibility: &Visibility,
    ) -> Option<Inst> {
        let view = module.inst(inst);
        if !is_repeatable(module, view) {
            return None;
        }
        let hash = self.hash(module, view);
        let is_same = |&(other, other_hash): &(Inst, u32)| {
            other_hash == hash && are_equal(module, view, module.inst(other))
        };
        match self.table.find_mut(spread(hash), is_same) {
            Some((earlier, _)) if visibility.is_open(module.inst(*earlier).parent()) => {
                return Some(*earlier).filter(|&earlier| earlier != inst);
            }
            Some((ended, _)) => *ended = inst,
            None => {
                self.table.insert_unique(spread(hash), (inst, hash), |entry| spread(entry.1));
            }
        }
        None
    }

    #[inline(always)]
    fn hash(&self, module: &Module, inst: InstRef<'_>) -> u32 {
        let mix = |sum: u64, word: usize| {
            (sum ^ sum >> 29 ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        // Sorting the first two operands serves for the ops that may swap them.
        let operands = match inst.operands() {
            [a, b, others @ ..] => {
                let pair = mix(mix(self.seed, a.min(b).index()), a.max(b).index());
                others.iter().fold(pair, |sum, operand| mix(sum, operand.index()))
            }
            [a] => mix(self.seed, a.index()),
            [] => self.seed,
        };
        let attrs = match inst.attrs() {
            // Only a pointer can be turned into any number of types.
            [] if matches!(
                inst.op(),
                Op::Cast | Op::TryCast | Op::IntToPtr | Op::BufferPointer | Op::PointerAt
            ) =>
            {
                self.hasher.hash_one(module.type_of(inst.result())) as usize
            }
            [] => 0,
            &[Attr::Index(index)] => index as usize,
            attrs => self.hasher.hash_one(attrs) as usize,
        };
        (mix(operands, attrs << 10 ^ inst.op() as usize) >> 32) as u32
    }
}

/// The operands that may be swapped, in a fixed order, and the others.
#[inline]
fn operands(inst: InstRef<'_>) -> (Option<(Value, Value)>, &[Value]) {
    match inst.operands() {
        [a, b, others @ ..] if inst.properties().contains(Properties::COMMUTATIVE) => {
            (Some((*a.min(b), *a.max(b))), others)
        }
        all => (None, all),
    }
}

fn are_equal(module: &Module, a: InstRef<'_>, b: InstRef<'_>) -> bool {
    let type_of = |&value: &Value| module.type_of(value);
    (a.op(), a.flags(), a.attrs()) == (b.op(), b.flags(), b.attrs())
        && operands(a) == operands(b)
        && a.results().iter().map(type_of).eq(b.results().iter().map(type_of))
}

/// Whether it gives the same results wherever it runs on the same operands.
#[inline]
fn is_repeatable(module: &Module, inst: InstRef<'_>) -> bool {
    let varying = Properties::CONVERGENT | Properties::READS | Properties::WRITES;
    match inst.op() {
        Op::Escape => true,
        Op::Load | Op::LoadAt => is_fixed(module, inst.operands()[0]) && !is_observable(inst),
        _ => {
            inst.properties() & (varying | Properties::PURE) == Properties::PURE
                && !inst.results().is_empty()
        }
    }
}

/// Whether what a pointer points to stays the same while the invocation runs.
fn is_fixed(module: &Module, mut pointer: Value) -> bool {
    use BuiltIn::*;
    let space = module.type_of(pointer).space();
    if space != Some(Space::Input) {
        return space.is_some_and(Space::is_read_only);
    }
    while let Some(deref) =
        module.producer(pointer).filter(|it| matches!(it.op(), Op::Member | Op::Index))
    {
        pointer = deref.operands()[0];
    }
    // `demote` and the ray ops change these, and older modules do not declare them volatile.
    let Def::Variable(variable) = module.def(pointer) else { return false };
    !matches!(
        module.variable(variable).qualifiers.builtin,
        Some(
            HelperInvocation
                | RayTmax
                | SubgroupSize
                | SubgroupLocalInvocationId
                | SubgroupEqMask
                | SubgroupGeMask
                | SubgroupGtMask
                | SubgroupLeMask
                | SubgroupLtMask
                | WarpId
                | SmId
        )
    )
}
