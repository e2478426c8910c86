//! Promotes locals to SSA values.
//!
//! A survey lists the branches and the uses of locals, and one pass over that list follows the
//! value of each local. Where edges meet with different values, and the local may still be read,
//! the destination gets a parameter or a result. A value that all edges agree on is not carried: a
//! load that cannot see it becomes an `escape`. A loop's body gets a parameter for each live local
//! that the loop writes.

mod survey;
mod versions;

use std::ops::Range;

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Builder, Cursor, Destination, Inst, Module, Op, Region, Substitution, Type, Value, Values,
};

use super::locals::Locals;
use crate::rewrite::edit::inherit_name;
use crate::rewrite::query::bodies;
use crate::rewrite::walk::{Arrivals, Visibility, place_after};
use survey::{Step, Survey};
use versions::{Version, Versions};

/// Turns locals into values, where they hold no aggregate and are only loaded and stored.
///
/// A local that holds a handle is promoted only when no load can see two different stores.
pub fn promote_variables(module: &mut Module) -> bool {
    promote_chosen(module, &|_| true)
}

/// As [`promote_variables`], for the locals whose pointers are `chosen`.
pub(crate) fn promote_chosen(module: &mut Module, chosen: &dyn Fn(Value) -> bool) -> bool {
    let mut substitution = Substitution::new();
    let progress = Locals::of(module).may_promote && run(module, chosen, &mut substitution);
    bodies(module).into_iter().for_each(|body| substitution.apply_in(module, body));
    progress
}

/// Promotes, and leaves it to the caller to replace the results of the loads that went.
pub(super) fn run(
    module: &mut Module,
    chosen: &dyn Fn(Value) -> bool,
    substitution: &mut Substitution,
) -> bool {
    let mut promoter = Promoter { survey: Survey::new(module), ..Promoter::default() };
    let mut progress = false;
    for body in bodies(module) {
        if promoter.survey.run(module, body, chosen) {
            promoter.run(module, body, substitution);
            progress = true;
        }
    }
    progress
}

/// The state in which an edge is taken.
#[derive(Clone, Copy, Default)]
struct Departure {
    version: Version,
    /// When it left, by the clock of [`Visibility`].
    time: u32,
}

/// An open switch, whose operands are rebuilt case by case.
struct Switch {
    /// Where they start in [`Promoter::switch_operands`].
    start: usize,
    /// How many of the old ones have been copied.
    copied: usize,
}

#[derive(Default)]
struct Promoter {
    survey: Survey,
    versions: Versions,
    visibility: Visibility,
    arrivals: Arrivals<Departure>,
    position: u32,
    loops_seen: usize,
    /// For each open loop, where in [`Survey::written`] the slots that it carries are.
    open_loops: Vec<Range<usize>>,
    open_switches: Vec<Switch>,
    switch_operands: Vec<Value>,
    components: SmallVec<[Inst; 8]>,
    /// During a merge: the slots that may differ, and a row of their values for each edge.
    candidates: SmallVec<[u32; 8]>,
    rows: SmallVec<[Value; 16]>,
}

impl Promoter {
    #[inline(never)]
    fn run(&mut self, module: &mut Module, body: Region, substitution: &mut Substitution) {
        self.versions.reset(self.survey.slots.len(), self.survey.stores);
        self.visibility.start_function(body);
        substitution.reserve(module);
        self.loops_seen = 0;
        for position in 0..self.survey.steps.len() {
            match self.survey.steps[position] {
                Step::Use(_, slot) if self.survey.slots[slot as usize].pinned => {}
                Step::Use(user, slot) => match module.inst(user).op() {
                    Op::Load => self.load(module, user, slot, substitution),
                    Op::Store => self.store(module, user, slot, substitution),
                    Op::Index => self.components.push(user),
                    _ => module.remove(user),
                },
                Step::Branch(branch) => {
                    self.position = position as u32;
                    self.branch(module, branch);
                }
            }
        }
        let locals = self.survey.slots.iter().filter(|slot| !slot.pinned).map(|slot| slot.local);
        self.components.drain(..).chain(locals).for_each(|inst| module.remove(inst));
    }

    #[inline(never)]
    fn branch(&mut self, module: &mut Module, branch: Inst) {
        self.depart(module, branch);
        let branch = module.inst(branch);
        if branch.regions().is_empty() {
            self.visibility.close(branch.parent());
        }
        match place_after(module, branch) {
            Some(Destination::Start(region)) => self.enter(module, region),
            Some(Destination::End(construct)) => self.end(module, construct),
            None => {}
        }
    }

    /// The index of the component that a pointer into a slot picks, unless it points to the whole.
    #[inline(always)]
    fn component(&self, module: &Module, pointer: Value, slot: u32) -> Option<Value> {
        (pointer != self.survey.slots[slot as usize].pointer).then_some(())?;
        Some(module.producer(pointer)?.operands()[1])
    }

    fn load(
        &mut self,
        module: &mut Module,
        load: Inst,
        slot: u32,
        substitution: &mut Substitution,
    ) {
        let (pointer, result) = (module.inst(load).operands()[0], module.inst(load).result());
        let component = self.component(module, pointer, slot);
        let whole = self.value_before(module, load, slot);
        match component {
            None => {
                substitution.replace(result, whole);
                module.remove(load);
            }
            Some(index) => match (module.type_of(whole).is_vector(), module.as_scalar(index)) {
                (true, Some(at)) => {
                    module.rewrite(load, Op::Extract, &[whole], &[Attr::Index(at as u32)])
                }
                (true, None) => module.rewrite(load, Op::ExtractDynamic, &[whole, index], &[]),
                (false, _) => module.rewrite(load, Op::CmatExtract, &[whole, index], &[]),
            },
        }
    }

    fn store(
        &mut self,
        module: &mut Module,
        store: Inst,
        slot: u32,
        substitution: &mut Substitution,
    ) {
        let operands = module.inst(store).operands();
        let mut value = substitution.resolve(operands[1]);
        if let Some(index) = self.component(module, operands[0], slot) {
            let whole = self.value_before(module, store, slot);
            let ty = module.type_of(whole);
            let (at, b) =
                (module.as_scalar(index), &mut Builder::new(module, Cursor::Before(store)));
            value = match (ty.is_vector(), at) {
                (true, Some(at)) => {
                    b.value(Op::Insert, &[whole, value], &[Attr::Index(at as u32)], ty)
                }
                (true, None) => b.value(Op::InsertDynamic, &[whole, value, index], &[], ty),
                (false, _) => b.value(Op::CmatInsert, &[whole, value, index], &[], ty),
            };
        }
        self.assign(module, slot, value);
        module.remove(store);
    }

    /// A value with no name of its own takes the local's.
    #[inline(always)]
    fn assign(&mut self, module: &mut Module, slot: u32, value: Value) {
        inherit_name(module, self.survey.slots[slot as usize].pointer, value);
        self.versions.set(slot, value);
    }

    fn type_of(&self, slot: u32) -> Type {
        self.survey.slots[slot as usize].ty
    }

    #[inline(always)]
    fn value(&self, module: &mut Module, slot: u32) -> Value {
        self.versions.get(slot).unwrap_or_else(|| module.undef(self.type_of(slot)))
    }

    /// The current value of a slot, in a form that the current instruction can use.
    #[inline(always)]
    fn value_before(&self, module: &mut Module, inst: Inst, slot: u32) -> Value {
        let value = self.value(module, slot);
        self.make_visible(module, value, inst, self.visibility.now())
    }

    #[inline(always)]
    fn make_visible(&self, module: &mut Module, value: Value, user: Inst, time: u32) -> Value {
        if self.visibility.saw(module, value, time) {
            return value;
        }
        let ty = module.type_of(value);
        Builder::new(module, Cursor::Before(user)).value(Op::Escape, &[value], &[], ty)
    }

    /// Notes the version on each edge that leaves a construct's head or a jump.
    fn depart(&mut self, module: &mut Module, from: Inst) {
        let op = module.inst(from).op();
        match op {
            Op::Loop => self.start_loop(module, from),
            Op::Repeat | Op::RepeatIf => self.repeat(module, from),
            Op::Switch => {
                self.open_switches.push(Switch { start: self.switch_operands.len(), copied: 1 });
                self.switch_operands.push(module.inst(from).operands()[0]);
            }
            _ => {}
        }
        let departure = Departure { version: self.versions.current(), time: self.visibility.now() };
        self.arrivals.add(module, module.inst(from), departure);
    }

    fn start_loop(&mut self, module: &mut Module, head: Inst) {
        let written = self.survey.loops[self.loops_seen].written.clone();
        self.loops_seen += 1;
        let mut carried = written.start..written.start;
        let mut initial = Values::new();
        for position in written {
            let slot = self.survey.written[position];
            if self.survey.slots[slot as usize].live.contains(&self.position) {
                self.survey.written[carried.end] = slot;
                carried.end += 1;
                initial.push(self.value_before(module, head, slot));
            }
        }
        module.add_operands(head, &initial);
        let body = module.inst(head).regions()[0];
        for position in carried.clone() {
            self.receive(module, Destination::Start(body), self.survey.written[position]);
        }
        self.open_loops.push(carried);
    }

    fn repeat(&mut self, module: &mut Module, jump: Inst) {
        let carried = self.open_loops.last().cloned().unwrap_or_default();
        let Some(edge) = module.edges(jump).next().filter(|_| !carried.is_empty()) else { return };
        let mut operands = Values::from_slice(module.inst(jump).operands());
        let results = operands.len() + carried.len() - edge.operands.end;
        for &slot in &self.survey.written[carried] {
            operands.push(self.value_before(module, jump, slot));
        }
        // The new values go between those for the body and those for the loop's results.
        let old_len = module.inst(jump).operands().len();
        operands[old_len - results..].rotate_left(results);
        module.set_operands(jump, &operands);
    }

    fn enter(&mut self, module: &mut Module, region: Region) {
        self.visibility.open(region);
        let view = module.region(region);
        let switch = view.construct().filter(|construct| construct.op() == Op::Switch);
        if let (Some(switch), Some(Switch { copied, .. })) = (switch, self.open_switches.last_mut())
        {
            self.switch_operands.extend(&switch.operands()[*copied..][..view.params().len()]);
            *copied += view.params().len();
        }
        self.merge(module, Destination::Start(region));
    }

    fn end(&mut self, module: &mut Module, construct: Inst) {
        let op = module.inst(construct).op();
        if op == Op::Loop {
            self.open_loops.pop();
        } else if let Some(switch) = self.open_switches.pop_if(|_| op == Op::Switch) {
            module.set_operands(construct, &self.switch_operands[switch.start..]);
            self.switch_operands.truncate(switch.start);
        }
        self.merge(module, Destination::End(construct));
    }

    /// Makes the current version the one that holds at a destination.
    fn merge(&mut self, module: &mut Module, at: Destination) {
        let Some(common) = self.find_candidates(module, at) else { return };
        let width = self.candidates.len();
        if width == 0 {
            return self.versions.go_to(common);
        }
        self.rows.clear();
        for arrival in self.arrivals.at(module, at) {
            self.versions.go_to(arrival.note.version);
            for &slot in &self.candidates {
                self.rows.push(self.value(module, slot));
            }
        }
        self.versions.go_to(common);
        let mut differing = 0;
        for column in 0..width {
            let (slot, first) = (self.candidates[column], self.rows[column]);
            if self.rows.chunks(width).all(|row| row[column] == first) {
                self.versions.set(slot, first);
            } else {
                self.receive(module, at, slot);
                self.rows.chunks_mut(width).for_each(|row| row[differing] = row[column]);
                differing += 1;
            }
        }
        for (arrival, row) in self.arrivals.at(module, at).zip(self.rows.chunks(width)) {
            let visible =
                |&value: &Value| self.make_visible(module, value, arrival.from, arrival.note.time);
            let values: Values = row[..differing].iter().map(visible).collect();
            match module.inst(arrival.from).op() {
                Op::Switch => self.switch_operands.extend(values),
                _ => module.add_operands(arrival.from, &values),
            }
        }
    }

    /// Lists the live slots in which the edges to a destination may differ, and gives the version
    /// that they all come from. There is none when nothing arrives.
    fn find_candidates(&mut self, module: &Module, at: Destination) -> Option<Version> {
        let mut versions = self.arrivals.at(module, at).map(|arrival| arrival.note.version);
        let mut previous = versions.next()?;
        let mut common = previous;
        self.candidates.clear();
        self.survey.marks += 1;
        for version in versions {
            common = common.min(self.versions.compare(previous, version, |number| {
                let slot = &mut self.survey.slots[number as usize];
                if slot.live.contains(&self.position) && slot.mark != self.survey.marks {
                    slot.mark = self.survey.marks;
                    self.candidates.push(number);
                }
            }));
            previous = version;
        }
        self.candidates.sort_unstable();
        Some(common)
    }

    /// Gives a destination a new parameter or result, which becomes the value of a slot.
    fn receive(&mut self, module: &mut Module, at: Destination, slot: u32) {
        let value = match at {
            Destination::Start(region) => module.add_params(region, &[self.type_of(slot)])[0],
            Destination::End(construct) => module.add_results(construct, &[self.type_of(slot)])[0],
        };
        self.assign(module, slot, value);
    }
}
