//! Adding, moving, changing and removing instructions. Each region is a doubly linked list.

use crate::inst::InstData;
use crate::list::List;
use crate::region::RegionData;
use crate::value::StoredDef;
use crate::value_list::ValueList;
use crate::{Attr, Flags, Inst, Module, Op, Origin, Owner, Region, Type, Value};

/// A place for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// Before all that a region holds.
    Start(Region),
    /// After all that a region holds.
    End(Region),
    /// Just before an instruction.
    Before(Inst),
    /// Just after an instruction.
    After(Inst),
}

/// An instruction that is not yet in a module.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NewInst<'a> {
    /// What it does.
    pub op: Op,
    /// Its operands.
    pub operands: &'a [Value],
    /// The types of its results.
    pub results: &'a [Type],
    /// Its attributes.
    pub attrs: &'a [Attr],
    /// Its qualifiers.
    pub flags: Flags,
}

impl<'a> NewInst<'a> {
    /// An instruction with no attributes and no flags.
    #[inline]
    pub fn new(op: Op, operands: &'a [Value], results: &'a [Type]) -> Self {
        Self { op, operands, results, attrs: &[], flags: Flags::empty() }
    }

    /// The same with these attributes.
    #[inline]
    pub fn attrs(self, attrs: &'a [Attr]) -> Self {
        Self { attrs, ..self }
    }

    /// The same with these flags.
    #[inline]
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }
}

impl Module {
    /// Adds an instruction, unchecked. A construct then needs [`Self::add_regions`].
    pub fn insert(&mut self, at: Cursor, new: NewInst<'_>, origin: Origin) -> Inst {
        self.insert_inlined(at, new, origin).0
    }

    /// As [`Self::insert`], but always inlined: with lists of known lengths it compiles to a few
    /// stores. It also returns the first result, which means nothing when there is none.
    #[doc(hidden)]
    #[inline(always)]
    pub fn insert_inlined(
        &mut self,
        at: Cursor,
        new: NewInst<'_>,
        origin: Origin,
    ) -> (Inst, Value) {
        let inst = self.insts.next_handle();
        let (region, prev, next) = self.link_new(at, inst);
        let first_result = self.values.next();
        let operands = ValueList::new(new.operands, &mut self.value_lists);
        let mut results = ValueList::EMPTY;
        match *new.results {
            [] => {}
            [ty] => {
                self.values.add(ty, StoredDef::Result(inst));
                results = ValueList::new(&[first_result], &mut self.value_lists);
            }
            _ => results = self.extended(results, new.results, StoredDef::Result(inst)),
        }
        let attrs = if new.attrs.is_empty() { List::EMPTY } else { self.attrs.add(new.attrs) };
        let (op, flags, regions) = (new.op, new.flags, List::EMPTY);
        self.op_index.push(op);
        self.insts.insert(InstData {
            op,
            flags,
            operands,
            results,
            attrs,
            regions,
            region,
            prev,
            next,
            origin,
        });
        (inst, first_result)
    }

    /// Gives a new construct its empty regions.
    pub fn add_regions(&mut self, construct: Inst, count: usize) -> &[Region] {
        self.region_lists.start_with(self.regions.capacity());
        let new = |position: usize| {
            self.regions.insert(RegionData::new(Owner::Construct(construct), position))
        };
        let regions = self.region_lists.collect((0..count).map(new));
        self.insts[construct].regions = regions;
        &self.region_lists[regions]
    }

    pub(crate) fn add_region(&mut self, owner: Owner, position: usize) -> Region {
        self.regions.insert(RegionData::new(owner, position))
    }

    /// Adds parameters after those that a region has, and returns the new ones.
    pub fn add_params(&mut self, region: Region, types: &[Type]) -> &[Value] {
        let list = self.extended(self.regions[region].params, types, StoredDef::Param(region));
        self.regions[region].params = list;
        let params = self.regions[region].params.get(&self.value_lists);
        &params[params.len() - types.len()..]
    }

    /// Adds results after those that an instruction has, and returns the new ones.
    pub fn add_results(&mut self, inst: Inst, types: &[Type]) -> &[Value] {
        let list = self.extended(self.insts[inst].results, types, StoredDef::Result(inst));
        self.insts[inst].results = list;
        let results = self.insts[inst].results.get(&self.value_lists);
        &results[results.len() - types.len()..]
    }

    fn extended(&mut self, mut list: ValueList<1>, types: &[Type], def: StoredDef) -> ValueList<1> {
        let new = types.iter().map(|&ty| self.values.add(ty, def));
        list.extend(new, &mut self.value_lists);
        list
    }

    /// Sets which selector values lead to a case of a switch.
    pub fn set_cases(&mut self, region: Region, cases: &[u64], is_default: bool) {
        let data = &mut self.regions[region];
        self.bits.replace(&mut data.cases, cases);
        data.is_default = is_default;
    }

    /// The operands of an instruction, to change in place.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Value] {
        self.insts[inst].operands.get_mut(&mut self.value_lists)
    }

    /// Replaces the operands of an instruction.
    pub fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.insts[inst].operands.replace(operands, &mut self.value_lists);
    }

    /// Replaces the attributes of an instruction.
    pub fn set_attrs(&mut self, inst: Inst, attrs: &[Attr]) {
        self.attrs.replace(&mut self.insts[inst].attrs, attrs);
    }

    /// Replaces the flags of an instruction.
    #[inline]
    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.insts[inst].flags = flags;
    }

    /// Changes what an instruction does. It keeps its operands, attributes, results and regions.
    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.insts[inst].op = op;
        self.op_index.set(inst, op);
    }

    /// Changes what an instruction does and takes. It keeps its flags, results and regions.
    pub fn rewrite(&mut self, inst: Inst, op: Op, operands: &[Value], attrs: &[Attr]) {
        let data = &mut self.insts[inst];
        data.op = op;
        self.op_index.set(inst, op);
        data.operands.replace(operands, &mut self.value_lists);
        self.attrs.replace(&mut data.attrs, attrs);
    }

    /// The attributes of an instruction, to change in place.
    pub fn attrs_mut(&mut self, inst: Inst) -> &mut [Attr] {
        &mut self.attrs[self.insts[inst].attrs]
    }

    /// Changes the type of a result or a parameter. Its uses must suit the new type.
    #[inline]
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }

    /// Adds operands after those that an instruction has.
    pub fn add_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.insts[inst].operands.extend(operands.iter().copied(), &mut self.value_lists);
    }

    /// Keeps the operands that `keep` accepts, given the position and the value of each.
    pub fn retain_operands(&mut self, inst: Inst, keep: impl FnMut(usize, Value) -> bool) {
        self.insts[inst].operands.retain(keep, &mut self.value_lists);
    }

    /// Keeps the results that `keep` accepts. The caller changes the jumps that carry them.
    pub fn retain_results(&mut self, inst: Inst, keep: impl FnMut(usize, Value) -> bool) {
        self.insts[inst].results.retain(keep, &mut self.value_lists);
    }

    /// Keeps the parameters that `keep` accepts. The caller changes the jumps that carry them.
    pub fn retain_params(&mut self, region: Region, keep: impl FnMut(usize, Value) -> bool) {
        self.regions[region].params.retain(keep, &mut self.value_lists);
    }

    /// Keeps the regions of a construct that `keep` accepts, and removes the others with all that
    /// they hold.
    pub fn retain_regions(&mut self, construct: Inst, mut keep: impl FnMut(usize, Region) -> bool) {
        let mut removed = Vec::new();
        self.region_lists.retain(&mut self.insts[construct].regions, |position, region| {
            let kept = keep(position, region);
            match kept {
                true => self.regions[region].position = (position - removed.len()) as u32,
                false => removed.push(region),
            }
            kept
        });
        self.delete_regions(removed);
    }

    /// Moves an instruction, with all that its regions hold.
    pub fn move_inst(&mut self, inst: Inst, to: Cursor) {
        self.move_run(inst, inst, to);
    }

    /// Moves the instructions of one region from `first` to `last`. `to` must not name one of them.
    pub fn move_run(&mut self, first: Inst, last: Inst, to: Cursor) {
        let (from, before, after) =
            (self.insts[first].region, self.insts[first].prev, self.insts[last].next);
        self.link(from, before, after, after, before);
        let (region, prev, next) = self.neighbours(to);
        self.insts[last].next = None;
        let mut moved = Some(first).filter(|_| region != from);
        while let Some(inst) = moved {
            self.insts[inst].region = region;
            moved = self.insts[inst].next;
        }
        self.insts[first].prev = prev;
        self.insts[last].next = next;
        self.link(region, prev, next, Some(first), Some(last));
    }

    /// Removes an instruction, and all that its regions hold. Its results must have no uses left.
    #[inline]
    pub fn remove(&mut self, inst: Inst) {
        let InstData { region, prev, next, regions, .. } = self.insts[inst];
        self.insts.remove(inst);
        self.op_index.remove(inst);
        self.link(region, prev, next, next, prev);
        if !regions.is_empty() {
            self.delete_listed_regions(regions);
        }
    }

    #[cold]
    fn delete_listed_regions(&mut self, regions: List<Region>) {
        self.delete_regions(self.region_lists[regions].to_vec());
    }

    /// Removes all that follows an instruction in its region.
    pub fn remove_after(&mut self, inst: Inst) {
        while let Some(next) = self.insts[inst].next {
            self.remove(next);
        }
    }

    /// Whether an instruction has not been removed.
    #[inline]
    pub fn contains_inst(&self, inst: Inst) -> bool {
        self.insts.contains(inst)
    }

    /// Whether a region has not been removed.
    #[inline]
    pub fn contains_region(&self, region: Region) -> bool {
        self.regions.contains(region)
    }

    pub(crate) fn delete_regions(&mut self, mut pending: Vec<Region>) {
        while let Some(region) = pending.pop() {
            let mut next = self.regions.remove(region).and_then(|data| data.first);
            while let Some((inst, data)) = next.and_then(|it| Some((it, self.insts.remove(it)?))) {
                self.op_index.remove(inst);
                pending.extend_from_slice(&self.region_lists[data.regions]);
                next = data.next;
            }
        }
    }

    /// Makes room for an instruction, and returns its region and its neighbours.
    #[inline(always)]
    fn link_new(&mut self, at: Cursor, inst: Inst) -> (Region, Option<Inst>, Option<Inst>) {
        let (region, prev, next) = match at {
            Cursor::End(region) => (region, self.regions[region].last.replace(inst), None),
            Cursor::Before(next) => {
                let data = &mut self.insts[next];
                (data.region, data.prev.replace(inst), Some(next))
            }
            _ => return self.link_new_elsewhere(at, inst),
        };
        match prev {
            Some(prev) => self.insts[prev].next = Some(inst),
            None => self.regions[region].first = Some(inst),
        }
        (region, prev, next)
    }

    #[inline(never)]
    fn link_new_elsewhere(
        &mut self,
        at: Cursor,
        inst: Inst,
    ) -> (Region, Option<Inst>, Option<Inst>) {
        let (region, prev, next) = self.neighbours(at);
        self.link(region, prev, next, Some(inst), Some(inst));
        (region, prev, next)
    }

    #[inline(always)]
    fn neighbours(&self, at: Cursor) -> (Region, Option<Inst>, Option<Inst>) {
        match at {
            Cursor::Start(region) => (region, None, self.regions[region].first),
            Cursor::End(region) => (region, self.regions[region].last, None),
            Cursor::Before(inst) => (self.insts[inst].region, self.insts[inst].prev, Some(inst)),
            Cursor::After(inst) => (self.insts[inst].region, Some(inst), self.insts[inst].next),
        }
    }

    /// Makes `first` follow `prev` and `last` precede `next`, where none stands for the region's end.
    #[inline(always)]
    fn link(
        &mut self,
        region: Region,
        prev: Option<Inst>,
        next: Option<Inst>,
        first: Option<Inst>,
        last: Option<Inst>,
    ) {
        match prev {
            Some(prev) => self.insts[prev].next = first,
            None => self.regions[region].first = first,
        }
        match next {
            Some(next) => self.insts[next].prev = last,
            None => self.regions[region].last = last,
        }
    }
}

impl RegionData {
    fn new(owner: Owner, position: usize) -> Self {
        let (params, cases) = (ValueList::EMPTY, List::EMPTY);
        Self {
            owner,
            position: position as u32,
            params,
            first: None,
            last: None,
            cases,
            is_default: false,
        }
    }
}
