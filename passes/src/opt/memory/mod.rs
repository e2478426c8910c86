//! Fewer and wider memory accesses, in one forward walk over code whose addresses are lowered.
//!
//! The walk keeps short lists of the latest loads, stores and samples that are visible, so its time
//! is linear. What an arm of a branch overwrites stays forgotten in the other arms and afterwards.
//! A loop may write anything, so only facts about read-only memory enter one.

mod access;
mod loads;
mod offsets;
mod samples;
mod stores;

use spv2ir_ir::{
    Class, Event, Inst, InstRef, Module, Op, Properties, Space, Stage, Substitution, Walk,
};

use self::access::{Access, Moment, UsedLanes};
use self::loads::Loads;
use self::samples::Samples;
use self::stores::Stores;
use crate::analysis::aliases::{Aliases, Reach};
use crate::lower::{AccessSizes, Accesses};
use crate::rewrite::query::bodies;
use crate::set::Set;

bitflags::bitflags! {
    /// What [`MemoryOptimizer`] does.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct MemoryParts: u8 {
        /// A load takes what was stored or loaded before, and a repeated sample is merged.
        const FORWARD = 1;
        /// A store goes if nothing can read it.
        const DEAD_STORES = 1 << 1;
        /// Neighbouring loads become one, and so do neighbouring stores.
        const JOIN = 1 << 2;
        /// A load leaves out the unused components at its ends.
        const SHRINK = 1 << 3;
        /// An offset's constants are gathered in its last addition.
        const OFFSETS = 1 << 4;
    }
}

/// Forwards, merges, removes, joins and shrinks the accesses that
/// [`Addresses`](crate::lower::Addresses) leaves. Run `-O` afterwards, to clear up its moves.
#[derive(Clone, Debug)]
pub struct MemoryOptimizer {
    parts: MemoryParts,
    sizes: Accesses,
    checked_later: Set<Space>,
}

impl Default for MemoryOptimizer {
    /// Every part, for the default sizes of accesses.
    fn default() -> Self {
        Self::only(MemoryParts::all())
    }
}

impl MemoryOptimizer {
    /// With these parts alone.
    pub fn only(parts: MemoryParts) -> Self {
        Self { parts, sizes: Accesses::new(AccessSizes::default()), checked_later: Set::new() }
    }

    /// Makes only accesses that this lowering would leave whole.
    pub fn sizes(self, sizes: Accesses) -> Self {
        Self { sizes, ..self }
    }

    /// Names the spaces whose accesses get their bounds checks afterwards, from an address format
    /// or from the hardware. Those accesses keep their sizes, and their stores are not forwarded.
    pub fn checked_later(self, spaces: impl IntoIterator<Item = Space>) -> Self {
        Self { checked_later: spaces.into_iter().collect(), ..self }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> bool {
        let has_accesses = module.has_any_op(access::is_plain);
        let sample_ops = || module.seen_ops().filter(|&op| samples::is_sample(op));
        if !has_accesses && sample_ops().flat_map(|op| module.insts_of(op)).nth(1).is_none() {
            return false;
        }
        let has_helpers = module.entry_points.iter().any(|it| it.stage == Stage::Fragment)
            || module.has_op(Op::Demote);
        let shrinks = has_accesses && self.has(MemoryParts::SHRINK);
        let mut walker = Walker {
            options: self,
            aliases: Aliases::of(module),
            used: if shrinks { UsedLanes::of(module) } else { UsedLanes::default() },
            has_helpers,
            now: Moment::default(),
            loads: Loads::with_capacity(if has_accesses { module.inst_count() / 8 + 8 } else { 0 }),
            stores: Stores::default(),
            samples: Samples::default(),
            substitution: Substitution::new(),
            progress: false,
            module,
        };
        for body in bodies(walker.module) {
            let mut walk = Walk::new(body);
            while let Some(event) = walk.step_to(walker.module, |inst| {
                !is_arithmetic(inst) || walker.substitution.changes(inst)
            }) {
                match event {
                    Event::Inst(inst) => walker.inst(inst),
                    Event::Enter(_) => walker.now.depth += 1,
                    Event::Leave(_) => walker.leave(),
                    Event::End(_) => {}
                }
            }
        }
        walker.loads.write(walker.module) || walker.progress
    }

    fn has(&self, part: MemoryParts) -> bool {
        self.parts.contains(part)
    }
}

#[inline(always)]
fn is_arithmetic(inst: InstRef<'_>) -> bool {
    matches!(inst.info().class, Class::Alu | Class::Deref)
}

struct Walker<'w> {
    module: &'w mut Module,
    options: &'w MemoryOptimizer,
    aliases: Aliases,
    used: UsedLanes,
    /// A helper invocation's stores to shared memory do nothing, so it cannot read them back.
    has_helpers: bool,
    now: Moment,
    loads: Loads,
    stores: Stores,
    samples: Samples,
    substitution: Substitution,
    progress: bool,
}

impl Walker<'_> {
    #[inline(always)]
    fn inst(&mut self, inst: Inst) {
        self.substitution.apply(self.module, inst);
        if !is_arithmetic(self.module.inst(inst)) {
            self.other_than_arithmetic(inst);
        }
    }

    fn other_than_arithmetic(&mut self, inst: Inst) {
        let view = self.module.inst(inst);
        let (op, properties) = (view.op(), view.properties());
        if properties.contains(Properties::PURE) && !properties.contains(Properties::READS) {
            return;
        }
        if let Some(access) = Access::of(self.module, view, &self.aliases, self.options) {
            if self.options.has(MemoryParts::OFFSETS) {
                self.progress |= offsets::gather_constants(self.module, &access);
            }
            match op {
                Op::LoadAt | Op::LoadIf => self.load(&access),
                _ => self.store(access),
            }
        } else if op == Op::Loop {
            self.forget(Reach::Everything);
        } else if properties.contains(Properties::TERMINATOR) {
            let construct = self.module.region(view.parent()).construct().map(InstRef::id);
            if op != Op::Exit || view.target() != construct {
                if op == Op::Return {
                    self.drop_stores_to_locals();
                }
                self.now.stretch += 1;
            }
        } else if !properties.contains(Properties::CONSTRUCT) {
            match Reach::of(self.module, view) {
                Reach::Nothing if samples::is_sample(op) && self.merge_sample(inst) => {}
                Reach::Nothing if op == Op::ImageLoad => self.stores.note_reads(Reach::Device),
                Reach::Nothing if properties.contains(Properties::READS) => {
                    self.stores.note_reads(Reach::Everything);
                }
                Reach::Nothing => {}
                reach => self.forget(reach),
            }
        }
    }

    fn forget(&mut self, reach: Reach) {
        self.loads.forget(reach);
        self.stores.forget(reach);
        self.samples.forget_texels();
        // A call or a loop may never come back.
        self.now.stretch += u32::from(reach > Reach::Device);
    }

    fn leave(&mut self) {
        self.now.depth -= 1;
        self.loads.leave(self.now.depth);
        self.stores.leave(self.now.depth);
        self.samples.leave(self.now.depth);
    }
}
