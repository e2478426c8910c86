//! Jumps: which are a plain branch, and how the others are relayed.

use hashbrown::{HashMap, HashSet};
use spirv::{Op as Spv, SelectionControl};
use spv2ir_ir::{Event, Inst, InstRef, Module, Op, Region, Type, Value};

use super::{Cargo, Flow, Goal, Kind};
use crate::spirv::{Id, Writer};

/// How a goal is reached from the open block: by the frame at this depth.
#[derive(Clone, Copy)]
pub(super) enum Route {
    Merge(usize),
    NextRegion(usize),
    Relay(usize),
}

/// A goal that jumps are relayed to.
#[derive(Clone)]
pub(super) struct Relay {
    number: Id,
    variables: Vec<(Id, Type)>,
}

impl Flow {
    pub(super) fn route(&self, module: &Module, goal: Goal) -> Route {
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
pub(super) fn goals(module: &Module, body: Region) -> (HashMap<Inst, Goal>, HashSet<Goal>) {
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
    pub(super) fn branch(&mut self, route: Route, cargo: Cargo) {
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

    pub(super) fn jump(&mut self, goal: Goal, values: &[Value]) {
        let module = self.module;
        if let Goal::End(scope) = goal
            && module.inst(scope).op() == Op::Scope
            && !self.is_distant(goal)
        {
            let results = module.inst(scope).results().iter().zip(values);
            return results.for_each(|(&result, &value)| self.values.alias(result, value));
        }
        let (route, ids) = (self.body.flow.route(module, goal), self.get_all_working(values));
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
        let variable = |&value: &Value| {
            let ty = self.working_type(self.module.type_of(value));
            (self.temporary(ty), ty)
        };
        let variables = values.iter().map(variable).collect();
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
    pub(super) fn send_on(&mut self, number: Id, mut goals: Vec<Goal>, some_stay: bool) {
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
}
