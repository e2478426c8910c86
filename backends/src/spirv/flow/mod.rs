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

mod jumps;
mod loops;

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use spirv::{Op as Spv, SelectionControl};
use spv2ir_grammar::pairs;
use spv2ir_ir::{Event, Inst, InstRef, Op, Region, Type, Value};

use super::section::Words;
use super::{Error, Id, Writer};
use jumps::{Relay, Route, goals};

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
                _ if self.has_failed() => return,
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
        self.source_line(inst);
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
        self.leave_block();
    }

    /// Follows a terminator.
    pub(super) fn leave_block(&mut self) {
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
        let mut control = pairs::mask_of(hints, pairs::SelectionHints::WRITTEN);
        if control.is_all() {
            control = SelectionControl::NONE;
        }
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
        self.need_arithmetic(self.working_type(self.module.type_of(selector)));
        let is_wide = self.module.type_of(selector) == Type::I64;
        let (mut operands, mut cases) = (vec![self.get_working(selector), 0], Vec::new());
        for &region in inst.regions() {
            let region = self.module.region(region);
            let own;
            (own, arguments) = arguments.split_at(region.params().len());
            let is_listed = region.is_default() || !region.cases().is_empty();
            let values = is_listed.then(|| self.get_all_working(own));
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
        self.admit_choice(ty);
        self.need_arithmetic(ty);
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
            self.merge(self.working_type(self.module.type_of(value)), edges, |cargo| match cargo {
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
        values.iter().zip(ids).for_each(|(&value, &id)| self.define_working(value, id));
    }
}
