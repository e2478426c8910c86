//! Removes what no effect depends on, by marking from the effects and sweeping the rest.
//!
//! Each of these is assumed dead until something live needs it, so dead cycles go too:
//! - a parameter or result needs the operands that the edges to it carry;
//! - an instruction needs its construct, which needs its condition and every jump to it;
//! - a local or private variable whose pointer is needed needs the stores to it.

use slotmap::SecondaryMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Constant, Def, Destination, Event, Function, Inst, InstRef, Linkage, Module, Op,
    Properties, Region, Space, Value, Variable, VariableDef, Walk,
};

use super::Outcome;
use super::simplify::is_selection;
use crate::support::{Arrivals, Dense, is_observable};

/// Removes dead instructions, parameters, results and constructs, the locals and private variables
/// that are never read, and the functions that no entry point or export reaches.
pub fn remove_dead_code(module: &mut Module) -> bool {
    run(module).progress
}

pub(super) fn run(module: &mut Module) -> Outcome {
    let mut marks = Marks {
        values: Dense::with_len(module.value_count()),
        pending: Vec::with_capacity(module.inst_count().min(256)),
        ..Marks::default()
    };
    let functions = marks.survey_module(module);
    marks.propagate(module);
    let mut outcome = Outcome::default();
    let all: SmallVec<[Function; 8]> = module.functions().map(|(function, _)| function).collect();
    for function in all {
        if !functions.contains_key(function) {
            module.remove_function(function);
            outcome.progress = true;
        } else if let Some(body) = module.function(function).body() {
            outcome |= marks.sweep(module, body);
        }
    }
    outcome.progress |= marks.sweep_variables(module);
    outcome
}

/// Whether nothing outside the module's code can tell that a variable is there.
fn is_internal(def: &VariableDef) -> bool {
    matches!(def.space(), Space::Private | Space::Constant) && def.linkage == Linkage::Internal
}

#[derive(Clone, Copy, Default)]
struct Facts {
    is_live: bool,
    /// For a parameter, or the result of a construct: its place among those.
    position: u32,
    /// For a pointer: the local or internal variable that it points into.
    root: Option<Value>,
    /// For such a root: the last of its links in [`Marks::stores`].
    stores: Option<u32>,
}

#[derive(Clone, Copy)]
struct Arrival {
    from: Inst,
    first_operand: u32,
    is_reachable: bool,
}

/// Something live, whose needs are not marked yet.
enum Pending {
    Inst(Inst),
    Value(Value),
}

#[derive(Default)]
struct Marks {
    insts: Dense<Inst, bool>,
    values: Dense<Value, Facts>,
    arrivals: Arrivals<Arrival>,
    stores: Vec<(Inst, Option<u32>)>,
    pending: Vec<Pending>,
}

impl Marks {
    /// Marks the effects of the functions that can run, and returns those functions.
    fn survey_module(&mut self, module: &Module) -> SecondaryMap<Function, ()> {
        for (_, def) in module.variables() {
            match (is_internal(def), def.initializer) {
                (true, _) => self.values[def.pointer()].root = Some(def.pointer()),
                (false, Some(initializer)) => self.mark_value(initializer),
                (false, None) => {}
            }
        }
        let exports = module.functions().filter(|(_, def)| def.linkage.is_exported());
        let entries = module.entry_points.iter().map(|entry| entry.function);
        let mut waiting: SmallVec<[Function; 8]> =
            exports.map(|(function, _)| function).chain(entries).collect();
        let mut reached = SecondaryMap::new();
        while let Some(function) = waiting.pop() {
            if let (None, Some(body)) =
                (reached.insert(function, ()), module.function(function).body())
            {
                self.survey(module, body, &mut waiting);
            }
        }
        reached
    }

    fn survey(&mut self, module: &Module, body: Region, callees: &mut SmallVec<[Function; 8]>) {
        let (mut is_reachable, mut loops) = (true, SmallVec::<[Inst; 8]>::new());
        for event in module.events(body) {
            match event {
                Event::Enter(region) if region != body => {
                    is_reachable = self.arrive(module, Destination::Start(region));
                }
                Event::Inst(inst) => {
                    let inst = module.inst(inst);
                    match (inst.op(), loops.last()) {
                        (Op::Call, _) => callees.extend(inst.callee()),
                        (Op::Loop, _) => loops.push(inst.id()),
                        (_, Some(&around)) if may_be_polling(module, inst) => {
                            self.mark_inst(around)
                        }
                        _ => {}
                    }
                    self.classify(module, inst, is_reachable);
                }
                Event::End(construct) => {
                    if loops.last() == Some(&construct) {
                        loops.pop();
                    }
                    is_reachable = self.arrive(module, Destination::End(construct));
                    // Without it, the code that follows would run.
                    if !is_reachable {
                        self.mark_inst(construct);
                    }
                }
                Event::Enter(_) | Event::Leave(_) => {}
            }
        }
    }

    /// Numbers the values of a destination, and returns whether control can reach it.
    fn arrive(&mut self, module: &Module, at: Destination) -> bool {
        for (position, &value) in module.received(at).iter().enumerate() {
            self.values[value].position = position as u32;
        }
        self.arrivals.at(module, at).any(|arrival| arrival.is_reachable)
    }

    fn classify(&mut self, module: &Module, inst: InstRef<'_>, is_reachable: bool) {
        let root = || self.values[inst.operands()[0]].root;
        match inst.op() {
            Op::Local => self.values[inst.result()].root = Some(inst.result()),
            Op::Member | Op::Index | Op::Element | Op::Cast => {
                self.values[inst.result()].root = root()
            }
            Op::Store | Op::Copy | Op::LifetimeStart | Op::LifetimeEnd => {
                match root().filter(|_| !is_observable(inst)) {
                    Some(root) => {
                        let earlier = self.values[root].stores.replace(self.stores.len() as u32);
                        self.stores.push((inst.id(), earlier));
                    }
                    None => self.mark_inst(inst.id()),
                }
            }
            op if op == Op::Return
                || inst.properties().contains(Properties::WRITES)
                || is_observable(inst) =>
            {
                self.mark_inst(inst.id());
            }
            op if has_edges(op) => {
                for edge in module.edges(inst.id()) {
                    let first_operand = edge.operands.start as u32;
                    self.arrivals.add(
                        module,
                        edge.to,
                        Arrival { from: inst.id(), first_operand, is_reachable },
                    );
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn mark_inst(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.insts[inst], true) {
            self.pending.push(Pending::Inst(inst));
        }
    }

    #[inline]
    fn mark_value(&mut self, value: Value) {
        if !std::mem::replace(&mut self.values[value].is_live, true) {
            self.pending.push(Pending::Value(value));
        }
    }

    fn propagate(&mut self, module: &Module) {
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Inst(inst) => self.mark_inst_needs(module, module.inst(inst)),
                Pending::Value(value) => self.mark_value_needs(module, value),
            }
        }
    }

    fn mark_inst_needs(&mut self, module: &Module, inst: InstRef<'_>) {
        if let Some(construct) = module.region(inst.parent()).construct() {
            self.mark_inst(construct.id());
        }
        let used = match inst.op() {
            Op::If | Op::Switch | Op::RepeatIf => &inst.operands()[..1],
            op if has_edges(op) => &[],
            _ => inst.operands(),
        };
        used.iter().for_each(|&operand| self.mark_value(operand));
        if inst.op().is(Properties::CONSTRUCT) {
            let starts = inst.regions().iter().map(|&region| Destination::Start(region));
            for at in starts.chain([Destination::End(inst.id())]) {
                for Arrival { from, .. } in self.arrivals.at(module, at) {
                    if !std::mem::replace(&mut self.insts[from], true) {
                        self.pending.push(Pending::Inst(from));
                    }
                }
            }
        }
    }

    fn mark_value_needs(&mut self, module: &Module, value: Value) {
        let mut link = self.values[value].stores;
        while let Some((store, earlier)) = link.map(|link| self.stores[link as usize]) {
            self.mark_inst(store);
            link = earlier;
        }
        match module.def(value) {
            Def::Result(inst) => {
                self.mark_inst(inst);
                if module.inst(inst).op().is(Properties::CONSTRUCT) {
                    self.mark_sources(module, Destination::End(inst), value);
                }
            }
            Def::Param(region) => self.mark_sources(module, Destination::Start(region), value),
            Def::Variable(variable) => {
                module
                    .variable(variable)
                    .initializer
                    .into_iter()
                    .for_each(|it| self.mark_value(it));
            }
            Def::Constant(Constant::Aggregate(children)) => {
                children.iter().for_each(|&child| self.mark_value(child));
            }
            Def::Constant(Constant::Repeat(inner) | Constant::Address(inner, _)) => {
                self.mark_value(inner)
            }
            _ => {}
        }
    }

    fn mark_sources(&mut self, module: &Module, at: Destination, received: Value) {
        let position = self.values[received].position;
        for Arrival { from, first_operand, .. } in self.arrivals.at(module, at) {
            let source = module.inst(from).operands()[(first_operand + position) as usize];
            if !std::mem::replace(&mut self.values[source].is_live, true) {
                self.pending.push(Pending::Value(source));
            }
        }
        if let Destination::Start(region) = at
            && let Some(construct) = module.region(region).construct()
        {
            self.mark_inst(construct.id());
        }
    }

    fn sweep(&self, module: &mut Module, body: Region) -> Outcome {
        let (mut outcome, mut walk) = (Outcome::default(), Walk::new(body));
        while let Some(event) = walk.step(module) {
            let (Event::Inst(inst) | Event::End(inst)) = event else { continue };
            let op = module.inst(inst).op();
            let stays = self.insts[inst] || op.is(Properties::TERMINATOR);
            match event {
                Event::Inst(_) if !stays && op.is(Properties::CONSTRUCT) => {
                    walk.resume(Event::End(inst))
                }
                _ if !stays => {
                    module.remove(inst);
                    outcome.progress = true;
                }
                Event::Inst(_) if has_edges(op) => self.trim_edges(module, inst),
                Event::End(_) => {
                    outcome.progress |= self.trim_construct(module, inst);
                    outcome.unsettled |= is_selection(module, module.inst(inst));
                }
                _ => {}
            }
        }
        outcome
    }

    /// Drops the operands that go to dead parameters and results.
    fn trim_edges(&self, module: &mut Module, inst: Inst) {
        let mut kept = SmallVec::<[bool; 32]>::from_elem(true, module.inst(inst).operands().len());
        for edge in module.edges(inst) {
            for (position, &value) in edge.operands.zip(module.received(edge.to)) {
                kept[position] = self.values[value].is_live;
            }
        }
        module.retain_operands(inst, |position, _| kept[position]);
    }

    fn trim_construct(&self, module: &mut Module, construct: Inst) -> bool {
        let mut progress = false;
        let mut keep = |_, value: Value| {
            progress |= !self.values[value].is_live;
            self.values[value].is_live
        };
        module.retain_results(construct, &mut keep);
        for position in 0..module.inst(construct).regions().len() {
            module.retain_params(module.inst(construct).regions()[position], &mut keep);
        }
        progress
    }

    fn sweep_variables(&self, module: &mut Module) -> bool {
        let is_dead = |def: &VariableDef| is_internal(def) && !self.values[def.pointer()].is_live;
        let dead = module.variables().filter(|(_, def)| is_dead(def));
        let dead: SmallVec<[Variable; 8]> = dead.map(|(variable, _)| variable).collect();
        if dead.is_empty() {
            return false;
        }
        let mut entry_points = std::mem::take(&mut module.entry_points);
        for entry in &mut entry_points {
            entry.interface.retain(|&variable| !is_dead(module.variable(variable)));
        }
        module.entry_points = entry_points;
        dead.into_iter().for_each(|variable| module.remove_variable(variable));
        true
    }
}

/// Whether it reads what another invocation writes, so that a loop around it may be a wait.
fn may_be_polling(module: &Module, inst: InstRef<'_>) -> bool {
    matches!(inst.op(), Op::Load | Op::LoadAt | Op::ImageLoad)
        && (inst.access().is_some_and(|access| access.contains(Access::COHERENT))
            || module.type_of(inst.operands()[0]).space() == Some(Space::Workgroup))
}

fn has_edges(op: Op) -> bool {
    op.is(Properties::CONSTRUCT)
        || matches!(op, Op::Exit | Op::Continue | Op::Fallthrough | Op::Repeat | Op::RepeatIf)
}
