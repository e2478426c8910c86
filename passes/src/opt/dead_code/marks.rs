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

use crate::rewrite::SideTable;
use crate::rewrite::query::{is_observable, roots};
use crate::rewrite::walk::Arrivals;

/// Whether nothing outside the module's code can tell that a variable is there.
pub(super) fn is_internal(def: &VariableDef) -> bool {
    matches!(def.space(), Space::Private | Space::Constant) && def.linkage == Linkage::Internal
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Nothing needs it so far, and the scan has yet to get to it, if it ever does.
    Ahead,
    /// Nothing needs it so far. If that changes, the work list must see to what it needs.
    Passed,
    Live,
}

/// Something live, whose needs are not marked yet.
enum Pending {
    Inst(Inst),
    Value(Value),
}

#[derive(Default)]
pub(super) struct Marks {
    /// The functions that can run. Most modules have only the one.
    first_function: Option<Function>,
    other_functions: SecondaryMap<Function, ()>,
    /// The instructions that were not live when the scan passed, other than terminators.
    pub doubtful: SmallVec<[Inst; 16]>,
    pub constructs: SmallVec<[Inst; 8]>,
    /// The parameters and results of the constructs.
    pub received: SmallVec<[Value; 8]>,
    /// The branches that carry values to those.
    pub carriers: SmallVec<[Inst; 8]>,
    pub has_locals: bool,
    pub has_internal_variables: bool,
    values: Vec<State>,
    /// Which of the doubtful instructions and the jumps have been found to be live.
    insts: SideTable<Inst, bool>,
    /// For a parameter, or the result of a construct: its place among those.
    positions: SideTable<Value, u32>,
    /// The note says whether the jump needs anything that its target does not.
    arrivals: Arrivals<bool>,
    /// For each variable, the stores that the scan passed before anything read it.
    stores: HashMap<Value, SmallVec<[Inst; 2]>>,
    pending: SmallVec<[Pending; 16]>,
    callees: SmallVec<[Function; 8]>,
    open_loops: SmallVec<[Inst; 8]>,
}

impl Marks {
    pub(super) fn of(module: &Module) -> Self {
        let mut marks =
            Self { values: vec![State::Ahead; module.value_count()], ..Self::default() };
        marks.prepare_variables(module);
        roots(module).for_each(|root| marks.callees.push(root));
        while let Some(function) = marks.callees.pop() {
            if marks.needs_function(function) {
                continue;
            }
            if *marks.first_function.get_or_insert(function) != function {
                marks.other_functions.insert(function, ());
            }
            if let Some(body) = module.function(function).body() {
                marks.scan(module, body);
            }
        }
        marks.propagate(module);
        marks
    }

    pub(super) fn needs(&self, value: Value) -> bool {
        self.values[value.index()] == State::Live
    }

    pub(super) fn needs_function(&self, function: Function) -> bool {
        self.first_function == Some(function) || self.other_functions.contains_key(function)
    }

    pub(super) fn needs_inst(&self, inst: Inst) -> bool {
        self.insts[inst]
    }

    /// The scan passes neither variables nor the constants that point to them.
    fn prepare_variables(&mut self, module: &Module) {
        self.has_internal_variables = module.variables().any(|(_, def)| is_internal(def));
        if !self.has_internal_variables {
            return;
        }
        let may_point = |&it: &Value| !matches!(module.as_constant(it), Some(Constant::Bits(_)));
        for value in module.constants().filter(may_point) {
            self.values[value.index()] = State::Passed;
        }
        module.variables().for_each(|(_, def)| self.values[def.pointer().index()] = State::Passed);
        for (_, def) in module.variables().filter(|(_, def)| !is_internal(def)) {
            self.mark(def.pointer());
        }
    }

    #[inline(never)]
    fn scan(&mut self, module: &Module, body: Region) {
        let (mut region, mut next) = (body, module.region(body).last());
        loop {
            while let Some(construct) = self.scan_run(module, region, next) {
                region = self.enter_construct(module, module.inst(construct));
                next = module.region(region).last();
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

    /// Scans back from an instruction, and gives the construct that it stops at.
    #[inline(never)]
    fn scan_run(
        &mut self,
        module: &Module,
        region: Region,
        mut next: Option<Inst>,
    ) -> Option<Inst> {
        let (mut has_live, is_in_loop) = (false, !self.open_loops.is_empty());
        while let Some(inst) = next.map(|inst| module.inst(inst)) {
            let properties = inst.info().properties;
            let is_live = match inst.results() {
                &[result] if properties.contains(Properties::PURE) && self.needs(result) => true,
                _ if properties.contains(Properties::CONSTRUCT) => break,
                _ => self.visit(module, inst, is_in_loop),
            };
            if is_live {
                match *inst.operands() {
                    [a, b] => [a, b].into_iter().for_each(|it| self.mark(it)),
                    ref operands => operands.iter().for_each(|&it| self.mark(it)),
                }
                has_live = true;
            }
            next = inst.prev();
        }
        if has_live {
            self.mark_construct_of(module, region);
        }
        next
    }

    /// Leaves an instruction that is not live so far to the work list.
    #[inline(never)]
    fn pass(&mut self, module: &Module, inst: Inst) {
        let inst = module.inst(inst);
        inst.results().iter().for_each(|&result| self.values[result.index()] = State::Passed);
        self.doubtful.push(inst.id());
    }

    /// Notes a construct's results and parameters, and gives its last region. The sources of those
    /// that are live already are marked at each edge; the work list sees to the others.
    fn enter_construct(&mut self, module: &Module, construct: InstRef<'_>) -> Region {
        for at in destinations(construct) {
            for (position, &value) in module.received(at).iter().enumerate() {
                self.received.push(value);
                self.positions[value] = position as u32;
                match self.values[value.index()] {
                    State::Live => self.mark_inst(construct.id()),
                    _ => self.values[value.index()] = State::Passed,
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
        if matches!(construct.op(), Op::Loop | Op::Switch) {
            self.add_edges(module, construct.id());
        }
        self.constructs.push(construct.id());
        if !self.insts[construct.id()] {
            self.doubtful.push(construct.id());
        } else if matches!(construct.op(), Op::If | Op::Switch) {
            self.mark(construct.operands()[0]);
        }
        // Where nothing arrives, the code is unreachable. Without the construct it might not be.
        if destinations(construct).any(|at| self.arrivals.at(module, at).next().is_none()) {
            self.mark_inst(construct.id());
        }
        // The more is known now, the more the rest of the scan can settle on the spot.
        if module.region(construct.parent()).construct().is_none() {
            self.propagate(module);
        }
    }

    #[inline(never)]
    fn add_edges(&mut self, module: &Module, from: Inst) {
        let from = module.inst(from);
        if !from.operands().is_empty() {
            self.carriers.push(from.id());
            match (from.op(), from.target()) {
                (Op::Exit, Some(target)) => {
                    self.mark_flows(from.operands(), module.inst(target).results())
                }
                _ => module.edges(from.id()).for_each(|edge| {
                    self.mark_flows(&from.operands()[edge.operands], module.received(edge.to));
                }),
            }
        }
        let around = || module.region(from.parent()).construct().map(InstRef::id);
        let is_far = from.target().is_some_and(|target| Some(target) != around());
        self.arrivals.add(module, from, is_far || from.op() == Op::RepeatIf);
    }

    #[inline(always)]
    fn mark_flows(&mut self, sources: &[Value], received: &[Value]) {
        for (&source, &value) in sources.iter().zip(received) {
            if self.needs(value) {
                self.mark(source);
            }
        }
    }

    /// Returns whether an instruction is known to be live, with all of its operands.
    #[inline(always)]
    fn visit(&mut self, module: &Module, inst: InstRef<'_>, is_in_loop: bool) -> bool {
        if is_in_loop && may_be_polling(module, inst) {
            self.mark_inst(self.open_loops[self.open_loops.len() - 1]);
        }
        let is_live = match inst.op() {
            Op::Load => self.needs(inst.result()) || is_observable(inst),
            Op::Store | Op::Copy | Op::LifetimeStart | Op::LifetimeEnd => {
                self.is_read(module, inst)
            }
            Op::Exit | Op::Continue | Op::Fallthrough | Op::Repeat | Op::RepeatIf => {
                self.add_edges(module, inst.id());
                return false;
            }
            Op::Unreachable => return false,
            Op::Return => true,
            Op::Local => self.visit_local(inst.result()),
            Op::Call | Op::CmatReduce => {
                self.callees.extend(inst.callee());
                true
            }
            _ => {
                inst.results().iter().any(|&result| self.needs(result))
                    || inst.properties().contains(Properties::WRITES)
                    || is_observable(inst)
            }
        };
        if !is_live {
            self.pass(module, inst.id());
        }
        is_live
    }

    fn visit_local(&mut self, pointer: Value) -> bool {
        self.has_locals = true;
        if self.needs(pointer) && !self.stores.is_empty() {
            self.pending.push(Pending::Value(pointer));
        }
        self.needs(pointer)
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

    #[inline(always)]
    fn mark(&mut self, value: Value) {
        if std::mem::replace(&mut self.values[value.index()], State::Live) == State::Passed {
            self.come_back_to(value);
        }
    }

    #[cold]
    fn come_back_to(&mut self, value: Value) {
        self.pending.push(Pending::Value(value));
    }

    /// Runs only where the scan is inside no construct, so all edges to a destination are known.
    #[inline(never)]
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
                for jump in self.arrivals.at(module, at).filter(|jump| jump.note) {
                    if !std::mem::replace(&mut self.insts[jump.from], true) {
                        self.pending.push(Pending::Inst(jump.from));
                    }
                }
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
            Def::Constant(constant) => constant.parts().iter().for_each(|&it| self.mark(it)),
            _ => {}
        }
    }

    fn mark_sources(&mut self, module: &Module, at: Destination, received: Value) {
        let position = self.positions[received];
        for arrival in self.arrivals.at(module, at) {
            let source = arrival.source(module, position as usize);
            if std::mem::replace(&mut self.values[source.index()], State::Live) == State::Passed {
                self.pending.push(Pending::Value(source));
            }
        }
    }
}

/// Where jumps can lead in a construct, and values be received.
#[inline(always)]
fn destinations(construct: InstRef<'_>) -> impl Iterator<Item = Destination> {
    let is_jumped_into = matches!(construct.op(), Op::Loop | Op::Switch);
    let regions = if is_jumped_into { construct.regions() } else { &[] };
    let starts = regions.iter().map(|&region| Destination::Start(region));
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
    let (source, access) = match inst.op() {
        Op::Load | Op::LoadAt | Op::LoadIf | Op::CmatLoad | Op::ImageLoad | Op::Intrinsic => {
            (inst.operands().first(), inst.access())
        }
        Op::Copy | Op::CopyBytes => (inst.operands().get(1), inst.source_access()),
        _ => return false,
    };
    let space = source.and_then(|&pointer| module.type_of(pointer).space());
    access.is_some_and(|access| access.contains(Access::COHERENT))
        || matches!(space, Some(Space::Workgroup | Space::TaskPayload | Space::Generic))
}
