//! Structured control flow.
//!
//! A jump in the IR may name any enclosing construct. A SPIR-V branch may only end its own
//! selection, fall out of its own case, break from the innermost switch, or break from or continue
//! the innermost loop. Two devices close the gap, and neither moves a point of reconvergence:
//!
//! - A scope, an if or a case that is left from a nested construct gets a *wrapper*: a switch with
//!   only a default, from which that jump is a break.
//! - A jump that is still out of reach is *relayed*. It leaves its values in variables and breaks
//!   from the innermost loop or switch, where a phi tells the code after the merge to send it on.
//!
//! A relayed jump bypasses the rest of the construct that it breaks from, so what is defined there
//! may no longer dominate its later uses. Those go through a variable: see [`Flow::is_bypassed`].

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use spirv::{LoopControl, Op as Spv, SelectionControl};
use spv2ir_ir::{Event, Hints, Inst, InstRef, Module, Op, Region, Type, Value};

use super::section::Words;
use super::{Error, Id, Writer};

/// SPIR-V's limit on nesting, less one level for the selection that relays a jump.
const MAX_NESTING: usize = 1022;

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Goal {
    End(Inst),
    /// A continuing region or a case.
    Start(Region),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Selection,
    Switch,
    Loop,
}

/// What a branch brings to its target.
enum Cargo {
    Values(Words),
    /// The number of the goal that it is on its way to.
    Relay(Id),
    /// It is never taken.
    Nothing,
}

/// A block that has not been written yet, and the branches to it.
struct Join {
    label: Id,
    edges: Vec<(Id, Cargo)>,
}

/// A SPIR-V construct that is open.
struct Frame {
    kind: Kind,
    /// The goal that its merge block stands for.
    goal: Option<Goal>,
    merge: Join,
    /// The construct whose regions it holds, and their first blocks.
    owner: Option<Inst>,
    regions: Vec<Join>,
    /// The position of the region that is open.
    position: usize,
    /// The goals of the jumps that are relayed through its merge block.
    relayed: Vec<Goal>,
    /// Where a loop's phis wait for the back edge.
    back_edge_slots: Vec<usize>,
    start: usize,
}

impl Frame {
    fn is_in_continuing(&self) -> bool {
        self.kind == Kind::Loop && self.position == 1
    }
}

/// How a goal is reached from the open block: by the frame at this depth.
#[derive(Clone, Copy)]
enum Route {
    Merge(usize),
    NextRegion(usize),
    Relay(usize),
}

/// A goal that jumps are relayed to.
#[derive(Clone)]
struct Relay {
    number: Id,
    variables: Vec<(Id, Type)>,
}

#[derive(Default)]
pub(super) struct Flow {
    frames: Vec<Frame>,
    /// The goals that some jump reaches from within a nested construct.
    distant: HashSet<Goal>,
    relays: HashMap<Goal, Relay>,
    /// The code of the closed constructs that have gained a way out, in order and disjoint.
    bypassed: Vec<Range<usize>>,
}

impl Flow {
    /// Whether a branch that the IR does not have leads from before this place in the code to here.
    pub fn is_bypassed(&self, at: usize) -> bool {
        let next = self.bypassed.partition_point(|range| range.end <= at);
        self.bypassed.get(next).is_some_and(|range| range.contains(&at))
    }

    fn route(&self, module: &Module, goal: Goal) -> Route {
        let owner = match goal {
            Goal::Start(region) => module.region(region).construct().map(InstRef::id),
            Goal::End(_) => None,
        };
        let mut breakable = None;
        for (depth, frame) in self.frames.iter().enumerate().rev() {
            let is_in_reach = breakable.is_none() || frame.kind == Kind::Loop;
            if frame.goal == Some(goal) && is_in_reach {
                return Route::Merge(depth);
            }
            if owner.is_some() && frame.owner == owner && is_in_reach {
                return Route::NextRegion(depth);
            }
            match frame.kind {
                Kind::Selection => {}
                Kind::Switch => breakable = breakable.or(Some(depth)),
                Kind::Loop => return Route::Relay(breakable.unwrap_or(depth)),
            }
        }
        Route::Relay(breakable.unwrap_or(0))
    }
}

/// The goal of each jump in a function, and the goals that are reached from a nested construct.
fn goals(module: &Module, body: Region) -> (HashMap<Inst, Goal>, HashSet<Goal>) {
    let (mut goals, mut distant, mut next_region) =
        (HashMap::new(), HashSet::new(), HashMap::new());
    for event in module.events(body) {
        match event {
            Event::Enter(region) => {
                let region = module.region(region);
                next_region.extend(region.construct().map(InstRef::id).zip(region.next_sibling()));
            }
            Event::Inst(inst) => {
                let inst = module.inst(inst);
                let Some(target) = inst.target() else { continue };
                let goal = match next_region.get(&target) {
                    Some(&next) if inst.op() != Op::Exit => Goal::Start(next),
                    _ => Goal::End(target),
                };
                goals.insert(inst.id(), goal);
                if module.region(inst.parent()).construct().map(InstRef::id) != Some(target) {
                    distant.insert(goal);
                }
            }
            _ => {}
        }
    }
    (goals, distant)
}

impl Writer<'_> {
    /// Writes a function's code. What cannot be reached is left out.
    pub(super) fn region(&mut self, body: Region) {
        let module = self.module;
        let (goals, distant) = goals(module, body);
        self.body.flow.distant = distant;
        let mut skipped = None;
        for event in module.events(body) {
            match event {
                _ if self.error.is_some() => return,
                Event::End(construct) if skipped == Some(construct) => skipped = None,
                _ if skipped.is_some() => {}
                Event::Inst(inst) if self.body.block.is_none() => {
                    skipped = Some(inst).filter(|_| !module.inst(inst).regions().is_empty());
                }
                Event::Inst(inst) => self.step(module.inst(inst), goals.get(&inst).copied()),
                Event::Enter(region) => self.enter(region),
                Event::Leave(region) => self.leave(region),
                Event::End(construct) => self.end(module.inst(construct)),
            }
        }
    }

    fn step(&mut self, inst: InstRef<'_>, goal: Option<Goal>) {
        self.prepare(inst);
        match (inst.op(), goal) {
            (_, Some(goal)) => self.jump(goal, inst.operands()),
            (Op::Scope, _) => self.wrap_if_distant(Goal::End(inst.id())),
            (Op::If, _) => self.begin_if(inst),
            (Op::Switch, _) => self.begin_switch(inst),
            (Op::Loop, _) => self.begin_loop(inst),
            (Op::Repeat | Op::RepeatIf, _) => self.repeat(inst),
            (Op::Return, _) => self.leave_function(inst.operands()),
            (Op::Unreachable, _) => self.dead_end(),
            _ => self.instruction(inst),
        }
    }

    pub(super) fn begin_block(&mut self, label: Id) {
        self.effect(Spv::Label, &[label]);
        self.body.block = Some(label);
    }

    pub(super) fn end_block(&mut self, op: Spv, operands: &[u32]) {
        self.effect(op, operands);
        (self.body.block, self.body.line) = (None, None);
    }

    /// A block that the open one is about to branch to, if it is given values.
    fn join(&mut self, values: Option<Words>) -> Join {
        let edges = self.body.block.zip(values.map(Cargo::Values)).into_iter().collect();
        Join { label: self.fresh(), edges }
    }

    fn open(
        &mut self,
        kind: Kind,
        goal: Option<Goal>,
        merge: Id,
        owner: Option<Inst>,
        regions: Vec<Join>,
    ) {
        if self.body.flow.frames.len() >= MAX_NESTING {
            self.fail(Error::Limit("the nesting of control flow"));
        }
        self.body.flow.frames.push(Frame {
            kind,
            goal,
            merge: Join { label: merge, edges: Vec::new() },
            owner,
            regions,
            position: 0,
            relayed: Vec::new(),
            back_edge_slots: Vec::new(),
            start: self.body.code.len(),
        });
    }

    fn is_distant(&self, goal: Goal) -> bool {
        self.body.flow.distant.contains(&goal)
    }

    fn wrap_if_distant(&mut self, goal: Goal) {
        if self.is_distant(goal) {
            let (merge, inside, selector) = (self.fresh(), self.fresh(), self.uint(0));
            self.effect(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
            self.end_block(Spv::Switch, &[selector, inside]);
            self.open(Kind::Switch, Some(goal), merge, None, Vec::new());
            self.begin_block(inside);
        }
    }

    fn selection_merge(&mut self, inst: InstRef<'_>) -> Id {
        let hints = inst.hints().unwrap_or_default();
        let control = match (hints.contains(Hints::FLATTEN), hints.contains(Hints::DONT_FLATTEN)) {
            (true, false) => SelectionControl::FLATTEN,
            (false, true) => SelectionControl::DONT_FLATTEN,
            _ => SelectionControl::NONE,
        };
        let merge = self.fresh();
        self.effect(Spv::SelectionMerge, &[merge, control.bits()]);
        merge
    }

    fn begin_if(&mut self, inst: InstRef<'_>) {
        let goal = Goal::End(inst.id());
        self.wrap_if_distant(goal);
        let condition = self.get(inst.operands()[0]);
        let arms = vec![self.join(Some(Words::new())), self.join(Some(Words::new()))];
        let merge = self.selection_merge(inst);
        self.end_block(Spv::BranchConditional, &[condition, arms[0].label, arms[1].label]);
        let goal = Some(goal).filter(|&goal| !self.is_distant(goal));
        self.open(Kind::Selection, goal, merge, Some(inst.id()), arms);
    }

    fn begin_switch(&mut self, inst: InstRef<'_>) {
        let (selector, mut arguments) = (inst.operands()[0], &inst.operands()[1..]);
        let is_wide = self.module.type_of(selector) == Type::I64;
        let (mut operands, mut cases) = (vec![self.get(selector), 0], Vec::new());
        for &region in inst.regions() {
            let region = self.module.region(region);
            let own;
            (own, arguments) = arguments.split_at(region.params().len());
            let is_listed = region.is_default() || !region.cases().is_empty();
            let values = is_listed.then(|| self.get_all(own));
            let case = self.join(values);
            if region.is_default() {
                operands[1] = case.label;
            }
            for &number in region.cases() {
                operands.push(number as u32);
                operands.extend(is_wide.then_some((number >> 32) as u32));
                operands.push(case.label);
            }
            cases.push(case);
        }
        let merge = self.selection_merge(inst);
        self.end_block(Spv::Switch, &operands);
        self.open(Kind::Switch, Some(Goal::End(inst.id())), merge, Some(inst.id()), cases);
    }

    fn begin_loop(&mut self, inst: InstRef<'_>) {
        let initial = self.get_all(inst.operands());
        let before = self.body.block.unwrap_or(0);
        let (header, continuing) = (self.join(None), self.join(None));
        self.end_block(Spv::Branch, &[header.label]);
        self.begin_block(header.label);

        let params = self.module.region(inst.regions()[0]).params();
        let (mut phis, mut slots) = (Words::new(), Vec::new());
        for (&param, first) in params.iter().zip(initial) {
            phis.push(self.phi(self.module.type_of(param), &[first, before, 0, 0]));
            slots.push(self.body.code.len() - 2);
        }
        self.define_all(params, &phis);

        let (merge, body) = (self.fresh(), self.fresh());
        let control = self.loop_control(inst);
        self.body.code.push_parts(Spv::LoopMerge, &[&[merge, continuing.label], &control]);
        self.end_block(Spv::Branch, &[body]);
        let goal = Some(Goal::End(inst.id()));
        self.open(Kind::Loop, goal, merge, Some(inst.id()), vec![header, continuing]);
        if let Some(frame) = self.body.flow.frames.last_mut() {
            frame.back_edge_slots = slots;
        }
        self.begin_block(body);
    }

    fn loop_control(&mut self, inst: InstRef<'_>) -> Words {
        let hints = inst.hints().unwrap_or_default();
        let mut words = Words::from_slice(&[0]);
        for (hint, control, version) in [
            (Hints::UNROLL, LoopControl::UNROLL, 0),
            (Hints::DONT_UNROLL, LoopControl::DONT_UNROLL, 0),
            (Hints::INDEPENDENT, LoopControl::DEPENDENCY_INFINITE, 1),
        ] {
            if hints.contains(hint) {
                words[0] |= control.bits();
                self.needs.version(version);
            }
        }
        for (number, control, version) in [
            (inst.dependency_length(), LoopControl::DEPENDENCY_LENGTH, 1),
            (inst.min_iterations(), LoopControl::MIN_ITERATIONS, 4),
            (inst.max_iterations(), LoopControl::MAX_ITERATIONS, 4),
            (inst.iteration_multiple(), LoopControl::ITERATION_MULTIPLE, 4),
            (inst.peel_count(), LoopControl::PEEL_COUNT, 4),
            (inst.partial_count(), LoopControl::PARTIAL_COUNT, 4),
        ] {
            if let Some(number) = number {
                words[0] |= control.bits();
                words.push(number);
                self.needs.version(version);
            }
        }
        words
    }

    /// The goal of a `fallthrough` from `region`, if that is a case.
    fn next_case(&self, region: Region) -> Option<Goal> {
        let region = self.module.region(region);
        region.construct().filter(|construct| construct.op() == Op::Switch)?;
        region.next_sibling().map(Goal::Start)
    }

    fn enter(&mut self, region: Region) {
        let view = self.module.region(region);
        let (owner, position) = (view.construct().map(InstRef::id), view.position());
        let Some(frame) = self.body.flow.frames.last_mut() else { return };
        if frame.owner != owner || frame.kind == Kind::Loop && position == 0 {
            return;
        }
        frame.position = position;
        let (label, is_loop) = (frame.regions[position].label, frame.kind == Kind::Loop);
        let edges = std::mem::take(&mut frame.regions[position].edges);
        if !edges.is_empty() {
            self.begin_block(label);
            let ids = self.merge_values(view.params(), &edges);
            self.define_all(view.params(), &ids);
            self.next_case(region).into_iter().for_each(|goal| self.wrap_if_distant(goal));
        } else if is_loop {
            self.begin_block(label);
            self.dead_end();
        }
    }

    fn leave(&mut self, region: Region) {
        let Some(goal @ Goal::Start(next)) = self.next_case(region) else { return };
        if self.body.flow.frames.last().is_some_and(|frame| frame.goal == Some(goal))
            && let Some(values) = self.close(self.module.region(next).params(), false)
        {
            self.branch(self.body.flow.route(self.module, goal), Cargo::Values(values));
        }
    }

    fn end(&mut self, construct: InstRef<'_>) {
        let is_wrapped = self.is_distant(Goal::End(construct.id()));
        match construct.op() {
            Op::Scope if !is_wrapped => return,
            Op::If if is_wrapped => drop(self.close(&[], false)),
            _ => {}
        }
        self.close(construct.results(), true);
    }

    /// Writes the innermost frame's merge block. Gives the ids for `values`, which it may also
    /// define, unless no jump ends there.
    fn close(&mut self, values: &[Value], defines: bool) -> Option<Words> {
        let Frame { merge: Join { label, edges }, relayed, start, .. } =
            self.body.flow.frames.pop()?;
        let arrivals = edges.iter().filter(|edge| matches!(edge.1, Cargo::Values(_))).count();
        if arrivals < edges.len() {
            let bypassed = &mut self.body.flow.bypassed;
            bypassed.truncate(bypassed.partition_point(|range| range.start < start));
            bypassed.push(start..self.body.code.len());
        }
        self.begin_block(label);
        let ids = (arrivals > 0).then(|| self.merge_values(values, &edges));
        let number = (!relayed.is_empty()).then(|| self.merge_numbers(&edges));
        if let Some(ids) = ids.as_ref().filter(|_| defines) {
            self.define_all(values, ids);
        }
        match number {
            Some(number) => self.send_on(number, relayed, arrivals > 0),
            None if arrivals == 0 => self.dead_end(),
            None => {}
        }
        ids
    }

    fn phi(&mut self, ty: Type, operands: &[Id]) -> Id {
        self.need_variable_pointers(ty);
        self.value(Spv::Phi, ty, operands)
    }

    /// The one id that all edges bring, or else a phi of what they bring.
    fn merge(
        &mut self,
        ty: Type,
        edges: &[(Id, Cargo)],
        bring: impl Fn(&Cargo) -> Option<Id>,
    ) -> Id {
        let first = edges.first().and_then(|edge| bring(&edge.1));
        if let Some(id) = first.filter(|_| edges.iter().all(|edge| bring(&edge.1) == first)) {
            return id;
        }
        let (type_id, mut operands) = (self.bare(ty), Vec::new());
        for (block, cargo) in edges {
            operands.extend([bring(cargo).unwrap_or_else(|| self.undef(type_id)), *block]);
        }
        self.phi(ty, &operands)
    }

    fn merge_values(&mut self, values: &[Value], edges: &[(Id, Cargo)]) -> Words {
        let merge = |(position, &value): (usize, &Value)| {
            self.merge(self.module.type_of(value), edges, |cargo| match cargo {
                Cargo::Values(ids) => Some(ids[position]),
                _ => None,
            })
        };
        values.iter().enumerate().map(merge).collect()
    }

    /// The number of the goal that an invocation is on its way to, or 0 when it has arrived.
    fn merge_numbers(&mut self, edges: &[(Id, Cargo)]) -> Id {
        let arrived = self.uint(0);
        self.merge(Type::I32, edges, |cargo| match cargo {
            Cargo::Relay(number) => Some(*number),
            _ => Some(arrived),
        })
    }

    fn define_all(&mut self, values: &[Value], ids: &[Id]) {
        values.iter().zip(ids).for_each(|(&value, &id)| self.define(value, id));
    }

    fn branch(&mut self, route: Route, cargo: Cargo) {
        let frames = &mut self.body.flow.frames;
        let join = match route {
            Route::Merge(depth) | Route::Relay(depth) => &mut frames[depth].merge,
            Route::NextRegion(depth) => {
                let frame = &mut frames[depth];
                &mut frame.regions[frame.position + 1]
            }
        };
        join.edges.extend(self.body.block.map(|block| (block, cargo)));
        let label = join.label;
        self.end_block(Spv::Branch, &[label]);
    }

    fn jump(&mut self, goal: Goal, values: &[Value]) {
        let module = self.module;
        if let Goal::End(scope) = goal
            && module.inst(scope).op() == Op::Scope
            && !self.is_distant(goal)
        {
            let results = module.inst(scope).results().iter().zip(values);
            return results.for_each(|(&result, &value)| self.values.alias(result, value));
        }
        let (route, ids) = (self.body.flow.route(module, goal), self.get_all(values));
        let Route::Relay(depth) = route else { return self.branch(route, Cargo::Values(ids)) };
        let relay = self.relay(goal, values);
        for (&(variable, _), id) in relay.variables.iter().zip(ids) {
            self.effect(Spv::Store, &[variable, id]);
        }
        self.pass(depth, relay.number, &[goal]);
    }

    fn relay(&mut self, goal: Goal, values: &[Value]) -> Relay {
        if let Some(relay) = self.body.flow.relays.get(&goal) {
            return relay.clone();
        }
        let types = values.iter().map(|&value| self.module.type_of(value));
        let variables = types.map(|ty| (self.temporary(ty), ty)).collect();
        let relay = Relay { number: self.uint(self.body.flow.relays.len() as u32 + 1), variables };
        self.body.flow.relays.insert(goal, relay.clone());
        relay
    }

    /// Breaks from the frame at `depth`, on the way to whichever of `goals` has `number`.
    fn pass(&mut self, depth: usize, number: Id, goals: &[Goal]) {
        let relayed = &mut self.body.flow.frames[depth].relayed;
        relayed.extend_from_slice(goals);
        self.branch(Route::Relay(depth), Cargo::Relay(number));
    }

    /// After a merge block, sends each relayed jump to its goal or to the next relay.
    fn send_on(&mut self, number: Id, mut goals: Vec<Goal>, some_stay: bool) {
        let mut seen = HashSet::new();
        goals.retain(|&goal| seen.insert(goal));
        let (mut near, mut far, mut next_relay) = (Vec::new(), Vec::new(), None);
        for goal in goals {
            match self.body.flow.route(self.module, goal) {
                Route::Relay(depth) => {
                    far.push(goal);
                    next_relay = Some(depth);
                }
                route => near.push((route, self.body.flow.relays[&goal].clone())),
            }
        }
        while let Some((route, relay)) = near.pop() {
            let is_last = near.is_empty() && far.is_empty() && !some_stay;
            let test =
                (!is_last).then(|| self.value(Spv::IEqual, Type::BOOL, &[number, relay.number]));
            self.when(test, |writer| {
                let load = |&(variable, ty): &(Id, Type)| writer.value(Spv::Load, ty, &[variable]);
                let values = relay.variables.iter().map(load).collect();
                writer.branch(route, Cargo::Values(values));
            });
        }
        if let Some(depth) = next_relay {
            let arrived = self.uint(0);
            let test =
                some_stay.then(|| self.value(Spv::INotEqual, Type::BOOL, &[number, arrived]));
            self.when(test, |writer| writer.pass(depth, number, &far));
        }
    }

    /// Writes code that ends in a branch, under a condition if there is one.
    fn when(&mut self, condition: Option<Id>, write: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return write(self) };
        let (taken, merge) = (self.fresh(), self.fresh());
        self.effect(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.end_block(Spv::BranchConditional, &[condition, taken, merge]);
        self.begin_block(taken);
        write(self);
        self.begin_block(merge);
    }

    fn repeat(&mut self, inst: InstRef<'_>) {
        let ids = self.get_all(inst.operands());
        let Some(frame) = self.body.flow.frames.last_mut() else { return };
        let (header, merge) = (frame.regions[0].label, frame.merge.label);
        if inst.op() == Op::Repeat {
            self.fill_header(&ids);
            return self.end_block(Spv::Branch, &[header]);
        }
        let (params, results) = ids[1..].split_at(frame.back_edge_slots.len());
        frame
            .merge
            .edges
            .extend(self.body.block.map(|block| (block, Cargo::Values(results.into()))));
        self.fill_header(params);
        self.end_block(Spv::BranchConditional, &[ids[0], header, merge]);
    }

    /// Makes the open block the back edge in the innermost loop's phis.
    fn fill_header(&mut self, ids: &[Id]) {
        let (Some(frame), Some(block)) = (self.body.flow.frames.last(), self.body.block) else {
            return;
        };
        for (&slot, &id) in frame.back_edge_slots.iter().zip(ids) {
            self.body.code.patch(slot, &[id, block]);
        }
    }

    /// Ends a block that is never run. In a continue construct, even that must lead to the back edge.
    fn dead_end(&mut self) {
        let frames = &self.body.flow.frames;
        match frames.last() {
            Some(frame) if frame.is_in_continuing() => {
                let header = frame.regions[0].label;
                let body = frame.owner.map(|owner| self.module.inst(owner).regions()[0]);
                let params = body.map_or(&[][..], |body| self.module.region(body).params());
                let ids = self.get_all(params);
                self.fill_header(&ids);
                self.end_block(Spv::Branch, &[header]);
            }
            _ if frames.iter().any(Frame::is_in_continuing) => {
                self.branch(Route::Merge(frames.len() - 1), Cargo::Nothing);
            }
            _ => self.end_block(Spv::Unreachable, &[]),
        }
    }

    /// Writes a loop that runs `write` with each index below `count`, which is not 0.
    pub(super) fn counted_loop(&mut self, count: u32, write: impl FnOnce(&mut Self, Id)) {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.fresh());
        let [zero, one, count] = [0, 1, count].map(|number| self.uint(number));
        let before = self.body.block.unwrap_or(0);
        self.end_block(Spv::Branch, &[header]);
        self.begin_block(header);
        let index = self.phi(Type::I32, &[zero, before, 0, continuing]);
        let slot = self.body.code.len() - 2;
        self.effect(Spv::LoopMerge, &[merge, continuing, LoopControl::NONE.bits()]);
        self.end_block(Spv::Branch, &[body]);
        self.begin_block(body);
        write(self, index);
        self.end_block(Spv::Branch, &[continuing]);
        self.begin_block(continuing);
        let next = self.value(Spv::IAdd, Type::I32, &[index, one]);
        self.body.code.patch(slot, &[next]);
        let goes_on = self.value(Spv::ULessThan, Type::BOOL, &[next, count]);
        self.end_block(Spv::BranchConditional, &[goes_on, header, merge]);
        self.begin_block(merge);
    }
}
