//! Finds what is live. Everything is dead until something live needs it, so dead cycles stay dead:
//! - a parameter or result needs the operands that the edges to it carry;
//! - an instruction needs its construct, which needs its condition and every jump to it;
//! - a local or private variable whose pointer is needed needs the stores to it.
//!
//! A scan from the end of each function meets most uses before their definitions, and settles those
//! on the spot. What turns out to be needed after the scan has passed it goes on a work list.

use hashbrown::HashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Constant, Def, Destination, Function, Inst, InstRef, Linkage, Module, Op, Properties,
    Region, Space, Value, VariableDef,
};

use crate::support::{Arrivals, Dense, is_observable};

/// Whether nothing outside the module's code can tell that a variable is there.
pub(super) fn is_internal(def: &VariableDef) -> bool {
    matches!(def.space(), Space::Private | Space::Constant) && def.linkage == Linkage::Internal
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// Nothing needs it so far, and the scan has yet to get to it, if it ever does.
    #[default]
    Ahead,
    /// Nothing needs it so far. If that changes, the work list must see to what it needs.
    Passed,
    Live,
}

#[derive(Clone, Copy)]
struct Arrival {
    from: Inst,
    first_operand: u32,
}

/// Something live, whose needs are not marked yet.
enum Pending {
    Inst(Inst),
    Value(Value),
}

#[derive(Default)]
pub(super) struct Marks {
    pub functions: SecondaryMap<Function, ()>,
    /// The instructions that were not live when the scan passed, other than terminators.
    pub doubtful: Vec<Inst>,
    /// The constructs and the jumps.
    pub branches: Vec<Inst>,
    values: Dense<Value, State>,
    /// For those two lists: the instructions that have been found to be live.
    insts: Dense<Inst, bool>,
    /// For a parameter, or the result of a construct: its place among those.
    positions: Dense<Value, u32>,
    arrivals: Arrivals<Arrival>,
    /// For each variable, the stores that the scan passed before anything read it.
    stores: HashMap<Value, SmallVec<[Inst; 2]>>,
    pending: Vec<Pending>,
    callees: SmallVec<[Function; 8]>,
    open_loops: SmallVec<[Inst; 8]>,
    /// The region of the last live instruction, whose construct is already marked.
    live_region: Option<Region>,
}

impl Marks {
    pub(super) fn of(module: &Module) -> Self {
        let mut marks = Self { values: Dense::with_len(module.value_count()), ..Self::default() };
        marks.prepare_variables(module);
        let exports = module.functions().filter(|(_, def)| def.linkage.is_exported());
        let entries = module.entry_points.iter().map(|entry| entry.function);
        marks.callees = exports.map(|(function, _)| function).chain(entries).collect();
        while let Some(function) = marks.callees.pop() {
            if let (None, Some(body)) =
                (marks.functions.insert(function, ()), module.function(function).body())
            {
                marks.scan(module, body);
            }
        }
        marks.propagate(module);
        marks
    }

    pub(super) fn needs(&self, value: Value) -> bool {
        self.values[value] == State::Live
    }

    pub(super) fn needs_inst(&self, inst: Inst) -> bool {
        self.insts[inst]
    }

    /// The scan passes neither variables nor the constants that point to them.
    fn prepare_variables(&mut self, module: &Module) {
        if !module.variables().any(|(_, def)| is_internal(def)) {
            return;
        }
        for value in module.constants().filter(|&it| !module.type_of(it).is_numeric()) {
            self.values[value] = State::Passed;
        }
        module.variables().for_each(|(_, def)| self.values[def.pointer()] = State::Passed);
        for (_, def) in module.variables().filter(|(_, def)| !is_internal(def)) {
            self.mark(def.pointer());
        }
    }

    fn scan(&mut self, module: &Module, body: Region) {
        let (mut region, mut next) = (body, module.region(body).last());
        loop {
            while let Some(inst) = next.map(|inst| module.inst(inst)) {
                if inst.op().is(Properties::CONSTRUCT) {
                    region = self.enter_construct(module, inst);
                    next = module.region(region).last();
                } else {
                    self.visit(module, inst);
                    next = inst.prev();
                }
            }
            let Some(construct) = module.region(region).construct() else { return };
            (region, next) = match module.region(region).position().checked_sub(1) {
                Some(earlier) => (
                    construct.regions()[earlier],
                    module.region(construct.regions()[earlier]).last(),
                ),
                None => {
                    self.leave_construct(module, construct);
                    (construct.parent(), construct.prev())
                }
            };
        }
    }

    /// Hands a construct's results and parameters to the work list, and gives its last region.
    fn enter_construct(&mut self, module: &Module, construct: InstRef<'_>) -> Region {
        for at in destinations(construct) {
            for (position, &value) in module.received(at).iter().enumerate() {
                self.positions[value] = position as u32;
                match self.values[value] {
                    State::Live => self.pending.push(Pending::Value(value)),
                    _ => self.values[value] = State::Passed,
                }
            }
        }
        if construct.op() == Op::Loop {
            self.open_loops.push(construct.id());
        }
        construct.regions()[construct.regions().len() - 1]
    }

    fn leave_construct(&mut self, module: &Module, construct: InstRef<'_>) {
        if construct.op() == Op::Loop {
            self.open_loops.pop();
        }
        self.add_edges(module, construct.id());
        self.doubtful.push(construct.id());
        // Where nothing arrives, the code is unreachable. Without the construct it might not be.
        if destinations(construct).any(|at| self.arrivals.at(module, at).next().is_none()) {
            self.mark_inst(construct.id());
        }
        // The more is known now, the more the rest of the scan can settle on the spot.
        if module.region(construct.parent()).construct().is_none() {
            self.propagate(module);
        }
    }

    fn add_edges(&mut self, module: &Module, from: Inst) {
        self.branches.push(from);
        for edge in module.edges(from) {
            self.arrivals.add(
                module,
                edge.to,
                Arrival { from, first_operand: edge.operands.start as u32 },
            );
        }
    }

    #[inline]
    fn visit(&mut self, module: &Module, inst: InstRef<'_>) {
        let (op, results) = (inst.op(), inst.results());
        let is_live = match op {
            Op::Exit | Op::Continue | Op::Fallthrough | Op::Repeat | Op::RepeatIf => {
                return self.add_edges(module, inst.id());
            }
            Op::Unreachable => return,
            Op::Store | Op::Copy | Op::LifetimeStart | Op::LifetimeEnd => {
                self.is_read(module, inst)
            }
            Op::Call => {
                self.callees.extend(inst.callee());
                true
            }
            _ => {
                results.iter().any(|&result| self.needs(result))
                    || op == Op::Return
                    || inst.properties().contains(Properties::WRITES)
                    || is_observable(inst)
            }
        };
        if let Some(&around) = self.open_loops.last().filter(|_| may_be_polling(module, inst)) {
            self.mark_inst(around);
        }
        if !is_live {
            results.iter().for_each(|&result| self.values[result] = State::Passed);
            return self.doubtful.push(inst.id());
        }
        inst.operands().iter().for_each(|&operand| self.mark(operand));
        if op == Op::Local && !self.stores.is_empty() {
            self.pending.push(Pending::Value(results[0]));
        }
        if self.live_region.replace(inst.parent()) != Some(inst.parent()) {
            self.mark_construct_of(module, inst.parent());
        }
    }

    /// Whether what an instruction writes is known to matter. If not, it waits for its variable.
    #[inline]
    fn is_read(&mut self, module: &Module, store: InstRef<'_>) -> bool {
        let root = internal_root(module, store.operands()[0]);
        let Some(root) = root.filter(|&root| !self.needs(root) && !is_observable(store)) else {
            return true;
        };
        self.stores.entry(root).or_default().push(store.id());
        false
    }

    #[inline]
    fn mark_inst(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.insts[inst], true) {
            self.pending.push(Pending::Inst(inst));
        }
    }

    fn mark_construct_of(&mut self, module: &Module, region: Region) {
        if let Some(construct) = module.region(region).construct() {
            self.mark_inst(construct.id());
        }
    }

    #[inline]
    fn mark(&mut self, value: Value) {
        if std::mem::replace(&mut self.values[value], State::Live) == State::Passed {
            self.pending.push(Pending::Value(value));
        }
    }

    /// Runs only where the scan is inside no construct, so all edges to a destination are known.
    fn propagate(&mut self, module: &Module) {
        while let Some(pending) = self.pending.pop() {
            match pending {
                Pending::Inst(inst) => self.mark_inst_needs(module, module.inst(inst)),
                Pending::Value(value) => self.mark_value_needs(module, value),
            }
        }
    }

    fn mark_inst_needs(&mut self, module: &Module, inst: InstRef<'_>) {
        self.mark_construct_of(module, inst.parent());
        let used = match inst.op() {
            Op::If | Op::Switch | Op::RepeatIf => &inst.operands()[..1],
            Op::Loop | Op::Exit | Op::Continue | Op::Fallthrough | Op::Repeat => &[],
            _ => inst.operands(),
        };
        used.iter().for_each(|&operand| self.mark(operand));
        if inst.op().is(Properties::CONSTRUCT) {
            for at in destinations(inst) {
                let jumps: SmallVec<[Inst; 8]> =
                    self.arrivals.at(module, at).map(|it| it.from).collect();
                jumps.into_iter().for_each(|jump| self.mark_inst(jump));
            }
        }
    }

    fn mark_value_needs(&mut self, module: &Module, value: Value) {
        if !self.stores.is_empty() {
            self.stores
                .remove(&value)
                .into_iter()
                .flatten()
                .for_each(|store| self.mark_inst(store));
        }
        match module.def(value) {
            Def::Result(inst) => {
                self.mark_inst(inst);
                if module.inst(inst).op().is(Properties::CONSTRUCT) {
                    self.mark_sources(module, Destination::End(inst), value);
                }
            }
            Def::Param(region) => {
                self.mark_construct_of(module, region);
                self.mark_sources(module, Destination::Start(region), value);
            }
            Def::Variable(variable) => {
                module.variable(variable).initializer.into_iter().for_each(|it| self.mark(it))
            }
            Def::Constant(Constant::Aggregate(children)) => {
                children.iter().for_each(|&child| self.mark(child))
            }
            Def::Constant(Constant::Repeat(inner) | Constant::Address(inner, _)) => {
                self.mark(inner)
            }
            _ => {}
        }
    }

    fn mark_sources(&mut self, module: &Module, at: Destination, received: Value) {
        let position = self.positions[received];
        for Arrival { from, first_operand } in self.arrivals.at(module, at) {
            let source = module.inst(from).operands()[(first_operand + position) as usize];
            if std::mem::replace(&mut self.values[source], State::Live) == State::Passed {
                self.pending.push(Pending::Value(source));
            }
        }
    }
}

fn destinations(construct: InstRef<'_>) -> impl Iterator<Item = Destination> {
    let starts = construct.regions().iter().map(|&region| Destination::Start(region));
    starts.chain([Destination::End(construct.id())])
}

/// The local or internal variable that a short chain of derefs starts at.
#[inline]
fn internal_root(module: &Module, mut pointer: Value) -> Option<Value> {
    const MAX_DEREFS: usize = 32;
    let space = module.type_of(pointer).space();
    matches!(space, Some(Space::Function | Space::Private | Space::Generic)).then_some(())?;
    for _ in 0..MAX_DEREFS {
        pointer = match module.def(pointer) {
            Def::Variable(variable) => {
                return is_internal(module.variable(variable)).then_some(pointer);
            }
            Def::Result(inst) => match module.inst(inst).op() {
                Op::Local => return Some(pointer),
                Op::Member | Op::Index | Op::Element | Op::Cast => module.inst(inst).operands()[0],
                _ => return None,
            },
            _ => return None,
        };
    }
    None
}

/// Whether it reads what another invocation writes, so that a loop around it may be a wait.
fn may_be_polling(module: &Module, inst: InstRef<'_>) -> bool {
    matches!(inst.op(), Op::Load | Op::LoadAt | Op::ImageLoad)
        && (inst.access().is_some_and(|access| access.contains(Access::COHERENT))
            || module.type_of(inst.operands()[0]).space() == Some(Space::Workgroup))
}
