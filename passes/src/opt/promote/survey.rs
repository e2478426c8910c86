//! Finds the locals that can be promoted, their uses, where each is live, and which of them each
//! loop writes.

use std::ops::Range;

use spv2ir_ir::{Destination, Inst, InstRef, Module, Op, Region, Type, TypeKind, Value};

use crate::rewrite::SideTable;
use crate::rewrite::query::{can_merge, is_observable, pointee};
use crate::rewrite::walk::{for_each_non_arithmetic, is_branch, place_after};

/// The most that one more operand on a jump costs, since it may need an `escape`.
const BYTES_PER_MERGE: usize = size_of::<Value>() + Module::BYTES_PER_INST;

/// An instruction that promotion must see. Positions are places in the list of these.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// It uses a pointer into this slot.
    Use(Inst, u32),
    Branch(Inst),
}

/// A local.
pub(super) struct Slot {
    pub local: Inst,
    pub pointer: Value,
    /// The type of its value.
    pub ty: Type,
    /// It stays in memory.
    pub pinned: bool,
    /// Some load may see more than one store.
    needs_merge: bool,
    /// The first store, for as long as it dominates every load.
    first_store: Option<Place>,
    last_store: Option<Place>,
    /// The last load that may need a merge, and the outermost loop that can bring a value to it.
    last_load: Option<(u32, Option<u32>)>,
    /// The positions at which a merge can matter.
    pub live: Range<u32>,
    /// The last list of slots that it was put in.
    pub mark: u32,
}

#[derive(Clone, Copy)]
struct Place {
    region: Region,
    position: u32,
}

#[derive(Clone, Copy, Default)]
struct Entered {
    has_ended: bool,
    /// The number of stores before the region.
    stores: u32,
}

pub(super) struct Loop {
    span: Range<u32>,
    /// Where its slots are in [`Survey::written`].
    pub written: Range<usize>,
}

#[derive(Default)]
pub(super) struct Survey {
    pub steps: Vec<Step>,
    pub slots: Vec<Slot>,
    /// For a local, and for a pointer to one of its components.
    slot_of: SideTable<Value, Option<u32>>,
    /// In the order of the text.
    pub loops: Vec<Loop>,
    pub written: Vec<u32>,
    pub stores: usize,
    /// The open loops, each with the start of its part of `written_so_far`.
    open_loops: Vec<(u32, usize)>,
    written_so_far: Vec<u32>,
    regions: SideTable<Region, Entered>,
    /// How many more operands the jumps have room for; none once they may need more than that.
    merges_left: Option<usize>,
    pub marks: u32,
}

impl Survey {
    pub(super) fn new(module: &Module) -> Self {
        Self {
            steps: Vec::with_capacity(module.inst_count()),
            slots: Vec::with_capacity(16),
            slot_of: SideTable::with_len(module.value_count()),
            ..Self::default()
        }
    }

    /// Surveys a function, and returns whether it has a local to promote among those `chosen`.
    #[inline(never)]
    pub(super) fn run(
        &mut self,
        module: &Module,
        body: Region,
        chosen: &dyn Fn(Value) -> bool,
    ) -> bool {
        self.slots.clear();
        self.loops.clear();
        self.written.clear();
        self.steps.clear();
        (self.stores, self.merges_left) = (0, Some(module.memory_left() / BYTES_PER_MERGE));
        for_each_non_arithmetic(module, body, |inst| {
            if self.slot_of.has_any(inst.operands()) {
                self.note_uses(module, inst.id());
            }
            if is_branch(inst.op()) {
                self.branch(module, inst.id());
            } else if inst.op() == Op::Local && chosen(inst.result()) {
                self.declare(module, inst.id());
            }
        });
        for slot in &mut self.slots {
            slot.pinned |=
                slot.needs_merge && (self.merges_left.is_none() || !can_merge(module, slot.ty));
            if let Some((load, around)) =
                slot.last_load.filter(|_| slot.needs_merge && !slot.pinned)
            {
                let end = around.map_or(load, |around| self.loops[around as usize].span.end);
                slot.live = slot.first_store.map_or(0, |store| store.position)..end;
            }
        }
        self.slots.iter().any(|slot| !slot.pinned)
    }

    fn position(&self) -> u32 {
        self.steps.len() as u32
    }

    #[inline(never)]
    fn note_uses(&mut self, module: &Module, user: Inst) {
        let user = module.inst(user);
        for (position, &operand) in user.operands().iter().enumerate() {
            if let Some(slot) = self.slot_of[operand] {
                self.note_use(module, user, position, slot);
            }
        }
    }

    fn note_use(&mut self, module: &Module, user: InstRef<'_>, position: usize, slot: u32) {
        match (user.op(), position) {
            (Op::Load, 0) if !is_observable(user) => self.load(slot),
            (Op::Store, 0) if !is_observable(user) => {
                if user.operands()[0] != self.slots[slot as usize].pointer {
                    self.load(slot);
                }
                self.store(slot, user.parent());
            }
            (Op::Index, 0) if picks_component(module, user) => {
                self.slot_of[user.result()] = Some(slot);
            }
            (Op::LifetimeStart | Op::LifetimeEnd, 0) => {}
            _ => return self.slots[slot as usize].pinned = true,
        }
        self.steps.push(Step::Use(user.id(), slot));
    }

    #[inline(never)]
    fn branch(&mut self, module: &Module, branch: Inst) {
        let branch = module.inst(branch);
        let Some(place) = place_after(module, branch) else { return };
        if branch.op() == Op::Loop {
            self.open_loops.push((self.loops.len() as u32, self.written_so_far.len()));
            self.loops.push(Loop { span: self.position()..0, written: 0..0 });
        } else if branch.regions().is_empty() {
            self.estimate_merge(module, branch);
            self.regions[branch.parent()].has_ended = true;
        }
        match place {
            Destination::Start(region) => self.regions[region].stores = self.stores as u32,
            Destination::End(ended) if module.inst(ended).op() == Op::Loop => self.end_loop(),
            Destination::End(_) => {}
        }
        self.steps.push(Step::Branch(branch.id()));
    }

    #[inline(never)]
    fn declare(&mut self, module: &Module, local: Inst) {
        let local = module.inst(local);
        let ty = pointee(module, local.result()).and_then(|ty| module.types.value_type(ty));
        let is_state =
            |ty| matches!(module.types.kind(ty), TypeKind::RayQuery | TypeKind::HitObject);
        let Some(ty) = ty.filter(|&ty| !is_state(ty)) else { return };
        self.slot_of[local.result()] = Some(self.slots.len() as u32);
        self.slots.push(Slot {
            local: local.id(),
            pointer: local.result(),
            ty,
            pinned: false,
            needs_merge: false,
            first_store: None,
            last_store: None,
            last_load: None,
            live: 0..0,
            mark: 0,
        });
    }

    fn load(&mut self, slot: u32) {
        let Self { steps, slots, regions, loops, open_loops, .. } = self;
        let slot = &mut slots[slot as usize];
        let dominating =
            |store: Option<Place>| store.filter(|store| !regions[store.region].has_ended);
        let outermost_loop_after = |position: u32| {
            let earlier = |&(open, _): &(u32, usize)| loops[open as usize].span.start < position;
            open_loops.get(open_loops.partition_point(earlier)).map(|&(open, _)| open)
        };
        match dominating(slot.last_store) {
            Some(store) if outermost_loop_after(store.position).is_none() => return,
            Some(_) => {}
            None => slot.needs_merge = true,
        }
        slot.first_store = dominating(slot.first_store);
        let around = outermost_loop_after(slot.first_store.map_or(0, |store| store.position));
        slot.last_load = Some((steps.len() as u32, around));
    }

    fn store(&mut self, number: u32, region: Region) {
        let slot = &mut self.slots[number as usize];
        let place = Some(Place { region, position: self.steps.len() as u32 });
        if slot.last_store.is_none() && slot.last_load.is_none() {
            slot.first_store = place;
        }
        slot.last_store = place;
        if let Some((_, Some(around))) = slot.last_load {
            let is_open = self.loops[around as usize].span.end == 0;
            slot.needs_merge |= is_open;
        }
        if !self.open_loops.is_empty() {
            self.written_so_far.push(number);
        }
        self.stores += 1;
    }

    /// A jump carries at most one value for each slot, and for each store since its target began.
    fn estimate_merge(&mut self, module: &Module, jump: InstRef<'_>) {
        let Some(target) = jump.target().map(|target| module.inst(target)) else { return };
        let before = self.regions[target.regions()[0]].stores as usize;
        self.spend(self.slots.len().min(self.stores - before));
    }

    fn spend(&mut self, merges: usize) {
        self.merges_left = self.merges_left.and_then(|left| left.checked_sub(merges));
    }

    /// Lists each slot that the loop writes once, and hands that list on to the loop around it.
    fn end_loop(&mut self) {
        let Some((ended, start)) = self.open_loops.pop() else { return };
        let first = self.written.len();
        if self.merges_left.is_none() {
            // No loop will carry anything.
            self.written_so_far.truncate(start);
        }
        self.marks += 1;
        for slot in self.written_so_far.drain(start..) {
            if std::mem::replace(&mut self.slots[slot as usize].mark, self.marks) != self.marks {
                self.written.push(slot);
            }
        }
        if !self.open_loops.is_empty() {
            self.written_so_far.extend_from_slice(&self.written[first..]);
        }
        self.spend(self.written.len() - first);
        let ended = &mut self.loops[ended as usize];
        (ended.span.end, ended.written) = (self.steps.len() as u32, first..self.written.len());
    }
}

/// Whether an `index` is not known to lie outside the value that it points into.
fn picks_component(module: &Module, index: InstRef<'_>) -> bool {
    let whole = pointee(module, index.operands()[0]).and_then(|ty| module.types.value_type(ty));
    match (whole, module.as_scalar(index.operands()[1])) {
        (Some(vector), Some(component)) if vector.is_vector() => component < vector.count().into(),
        _ => true,
    }
}
