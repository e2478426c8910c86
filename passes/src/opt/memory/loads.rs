//! Loads that become one. The walk puts each in a group, whose one load is written at the end, in
//! the place of its first member.

use std::ops::Range;

use spv2ir_ir::{Attr, Builder, Cursor, Inst, Lanes, Module, Op, Value};

use super::access::{Access, Bytes, Guard, MAX_BYTES, Moment};
use super::{MemoryParts, Walker};
use crate::analysis::aliases::{Address, Reach};
use crate::rewrite::query::align_after;

/// How many groups a load is compared with, of read-only memory and of other memory.
const MAX_OPEN: [usize; 2] = [48, 24];

/// Loads near each other. Its ranges count bytes from the address of the first.
struct Group {
    first: Access,
    moment: Moment,
    /// What its members use.
    range: Range<i64>,
    /// What nothing can have written since the first.
    unchanged: Bytes,
    /// The greatest alignment that a member states, and where that member lies.
    aligned: (u32, i64),
    /// The load that stands for all members, once that is written.
    whole: Option<Value>,
}

struct Member {
    inst: Inst,
    group: usize,
    start: i64,
}

/// A group that a later load may still join.
#[derive(Clone, Copy)]
struct Open {
    /// The low bits of its constant offset, by which a search passes most groups over.
    constant: u32,
    group: u32,
}

pub(super) struct Loads {
    groups: Vec<Group>,
    /// All but the first of each group.
    members: Vec<Member>,
    /// Those of read-only memory, and the others, with the latest last.
    open: [Vec<Open>; 2],
}

impl Group {
    fn align_at(&self, start: i64) -> u32 {
        align_after(self.aligned.0, (start - self.aligned.1) as u64)
    }

    /// The load that stands for all members. The first is left to take its own part from that.
    fn whole(&mut self, module: &mut Module) -> Value {
        if let Some(whole) = self.whole {
            return whole;
        }
        let (first, Range { start, end }) = (self.first, self.range.clone());
        let mut whole = module.inst(first.inst).result();
        if self.range != (0..first.bytes()) {
            let mut load = module.inst(first.inst).to_buf();
            let b = &mut Builder::new(module, Cursor::Before(first.inst));
            load.operands_mut()[1] = super::offsets::moved(b, load.operands()[1], start);
            load.types_mut()[0] = first.ty.with_count(((end - start) / first.lane_bytes()) as u32);
            load.set_attr(Attr::Align(self.align_at(start)));
            whole = b.results(load.as_new())[0];
            take_part(module, first.inst, whole, -start / first.lane_bytes());
        }
        *self.whole.insert(whole)
    }
}

/// Turns a load into the components of `whole` from `first` on. One that is not there is unused.
fn take_part(module: &mut Module, load: Inst, whole: Value, first: i64) {
    let (ty, from) = (module.type_of(module.inst(load).result()), module.type_of(whole));
    let lanes = (first..).take(ty.count() as usize);
    let lanes = lanes.map(|it| it.clamp(0, i64::from(from.count()) - 1) as u32);
    let (op, attr) = match (from.count(), ty.count()) {
        (1, 1) => (Op::Bitcast, None),
        (1, _) => (Op::Splat, None),
        (_, 1) => (Op::Extract, Some(Attr::Index(first as u32))),
        _ => (Op::Swizzle, Some(Attr::Lanes(Lanes::new(lanes)))),
    };
    let part = from.with_count(ty.count());
    if part == ty {
        module.rewrite(load, op, &[whole], attr.as_slice());
    } else {
        let b = &mut Builder::new(module, Cursor::Before(load));
        let bits =
            if op == Op::Bitcast { whole } else { b.value(op, &[whole], attr.as_slice(), part) };
        module.rewrite(load, Op::Bitcast, &[bits], &[]);
    }
    module.set_flags(load, Default::default());
}

impl Loads {
    /// With room for about this many.
    pub fn with_capacity(loads: usize) -> Self {
        let open = MAX_OPEN.map(|most| Vec::with_capacity(most.min(loads)));
        Self { groups: Vec::with_capacity(loads), members: Vec::new(), open }
    }

    pub fn overwrite(&mut self, store: &Address) {
        self.open[1].retain(|open| {
            let group = &mut self.groups[open.group as usize];
            group.unchanged.overwrite(&group.first.address, store);
            !group.unchanged.is_empty()
        });
    }

    pub fn forget(&mut self, reach: Reach) {
        let groups = &self.groups;
        self.open[1].retain(|it| !reach.includes(groups[it.group as usize].first.address.space()));
    }

    pub fn leave(&mut self, depth: u32) {
        for open in &mut self.open {
            while open.last().is_some_and(|it| self.groups[it.group as usize].moment.depth > depth)
            {
                open.pop();
            }
        }
    }

    /// Writes each group's load, and returns whether that changed anything.
    pub fn write(&mut self, module: &mut Module) -> bool {
        for member in &self.members {
            let group = &mut self.groups[member.group];
            let (whole, lane) = (group.whole(module), group.first.lane_bytes());
            take_part(module, member.inst, whole, (member.start - group.range.start) / lane);
        }
        let mut progress = !self.members.is_empty();
        for group in self.groups.iter_mut().filter(|it| it.range != (0..it.first.bytes())) {
            group.whole(module);
            progress = true;
        }
        progress
    }
}

impl Walker<'_> {
    pub(super) fn load(&mut self, load: &Access) {
        let result = self.module.inst(load.inst).result();
        let lanes = self.used.span(result, load.ty.count());
        if self.options.has(MemoryParts::FORWARD) && self.forward(load, lanes.clone()) {
            return;
        }
        self.stores.note_read(&load.address);
        let range = self.shrunk(load, lanes);
        let list = usize::from(!load.address.space().is_read_only());
        let constant = load.address.constant() as u32;
        for position in (0..self.loads.open[list].len()).rev() {
            let open = self.loads.open[list][position];
            let is_near =
                (constant.wrapping_sub(open.constant) as i32).unsigned_abs() < MAX_BYTES as u32;
            if is_near && self.join_load(open.group as usize, load, &range).is_some() {
                return;
            }
        }
        let (open, groups) = (&mut self.loads.open[list], &mut self.loads.groups);
        if open.len() == MAX_OPEN[list] {
            open.remove(0);
        }
        open.push(Open { constant, group: groups.len() as u32 });
        let (first, moment, aligned) = (*load, self.now, (load.address.align_at(0), 0));
        groups.push(Group { first, moment, range, unchanged: Bytes::ALL, aligned, whole: None });
    }

    /// The bytes to load for these components. Losing its alignment could split a load in two.
    fn shrunk(&self, load: &Access, lanes: Range<i64>) -> Range<i64> {
        let (lane, whole) = (load.lane_bytes(), 0..load.bytes());
        let used = lanes.start * lane..lanes.end * lane;
        if used == whole || load.kind.guard == Guard::Later {
            return whole;
        }
        let pieces = |it: &Range<i64>| {
            let ty = load.resized(it.end - it.start).unwrap_or(load.ty);
            self.options.sizes.count(load.address.space(), ty, load.address.align_at(it.start))
        };
        let (most, from_start) = (pieces(&whole), 0..used.end);
        [used, from_start].into_iter().find(|it| pieces(it) <= most).unwrap_or(whole)
    }

    /// Makes a load, which uses these bytes of its own, a member of a group.
    fn join_load(&mut self, number: usize, load: &Access, used: &Range<i64>) -> Option<()> {
        let group = &mut self.loads.groups[number];
        let (first, options) = (&group.first, self.options);
        let start = first.lines_up_with(load).filter(|_| first.kind == load.kind)?;
        let used = start + used.start..start + used.end;
        let range = group.range.start.min(used.start)..group.range.end.max(used.end);
        let was_read = range == group.range || 0 <= used.start && used.end <= first.bytes();
        let fits = || range.end - range.start <= options.sizes.widest(load.address.space()).into();
        ((was_read || fits()) && group.unchanged.has(used.clone())).then_some(())?;
        let ty = first.resized(range.end - range.start)?;
        let is_repeat = (start, load.ty) == (0, first.ty);
        let aligned = group.aligned.max((load.address.align_at(0), start));
        if load.kind.guard == Guard::Later && !is_repeat {
            return None;
        } else if was_read {
            options.has(MemoryParts::FORWARD).then_some(())?;
        } else {
            // The wider load must not read what the program might not have.
            (options.has(MemoryParts::JOIN) && group.moment == self.now).then_some(())?;
            let align = align_after(aligned.0, (range.start - aligned.1) as u64);
            options.sizes.is_single(load.address.space(), ty, align).then_some(())?;
            group.aligned = aligned;
        }
        group.range = range;
        if is_repeat {
            let earlier = self.module.inst(group.first.inst).result();
            self.replace_load(load, earlier);
        } else {
            self.loads.members.push(Member { inst: load.inst, group: number, start });
        }
        Some(())
    }

    pub(super) fn replace_load(&mut self, load: &Access, value: Value) {
        self.substitution.replace(self.module.inst(load.inst).result(), value);
        self.module.remove(load.inst);
        self.progress = true;
    }
}
