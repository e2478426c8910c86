//! Makes all that feeds an invariant output exact.
//!
//! Two shaders that compute such an output in the same way must get the same bits, so nothing on
//! the way may be rewritten by what else is in the shader. The search goes backwards through
//! operands, phis, the branches that decide whether code runs, memory and calls. Memory is followed
//! by variable, without regard to order.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Class, Def, Destination, Flags, Function, Inst, InstRef, Module, Op, Owner, Properties,
    QualifierFlags, Qualifiers, Region, Space, Type, Types, Value,
};

use crate::analysis::slots::{Step, path};
use crate::rewrite::SideTable;
use crate::rewrite::query::pointee;
use crate::rewrite::walk::Arrivals;

/// Gives the flag `exact` to each float op that an invariant output depends on, and returns whether
/// any lacked it. [`optimize`](super::optimize) does this before it rewrites any arithmetic.
pub fn propagate_invariance(module: &mut Module) -> bool {
    if !has_invariant_output(module) {
        return false;
    }
    let mut search = Search::new(module);
    while let Some(need) = search.pending.pop() {
        search.follow(need);
    }
    let inexact = search.inexact;
    for &inst in &inexact {
        module.set_flags(inst, module.inst(inst).flags() | Flags::EXACT);
    }
    !inexact.is_empty()
}

/// It looks only at declarations.
pub(crate) fn has_invariant_output(module: &Module) -> bool {
    const QUICK_MEMBERS: usize = 8;
    // Many variables may share one long struct.
    let (types, mut seen) = (&module.types, HashSet::new());
    let mut is_new = |ty| types.members(ty).len() <= QUICK_MEMBERS || seen.insert(ty);
    module.variables().filter(|(_, def)| def.space() == Space::Output).any(|(_, def)| {
        let inner = def.ty().map(|ty| types.innermost(ty)).filter(|&ty| is_new(ty));
        is_invariant(&def.qualifiers) || inner.is_some_and(|ty| has_invariant_member(types, ty))
    })
}

fn is_invariant(qualifiers: &Qualifiers) -> bool {
    qualifiers.flags.contains(QualifierFlags::INVARIANT)
}

/// Only the members of a variable's outermost struct can be invariant by themselves.
fn has_invariant_member(types: &Types, ty: Type) -> bool {
    types.members(types.innermost(ty)).iter().any(|member| is_invariant(&member.qualifiers))
}

fn writes_invariant(module: &Module, inst: InstRef<'_>) -> bool {
    let pointer = match (inst.op(), inst.operands()) {
        (Op::StoreOutput, _) => {
            return inst.qualifiers().is_some_and(|it| it.contains(QualifierFlags::INVARIANT));
        }
        (Op::Store | Op::Copy, &[to, _]) if module.type_of(to).points_into(Space::Output) => to,
        _ => return false,
    };
    let Some((variable, steps)) = path(module, pointer) else { return true };
    let (types, def) = (&module.types, module.variable(variable));
    let members = def.ty().map_or(&[][..], |ty| types.members(types.innermost(ty)));
    let member = steps.iter().find_map(|step| match *step {
        Step::Member(index) => members.get(index as usize),
        Step::Index(_) => None,
    });
    is_invariant(&def.qualifiers)
        || match member {
            Some(member) => is_invariant(&member.qualifiers),
            None => pointee(module, pointer).is_some_and(|ty| has_invariant_member(types, ty)),
        }
}

/// A variable or a local, or `None` for all the memory that cannot be told apart.
type Memory = Option<Value>;

/// Something that the output depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Value(Value),
    Inst(Inst),
    /// Whether, and how often, the code of a region runs.
    Control(Region),
    /// Which jump ends a construct, or each of its regions.
    Jumps(Inst),
    /// Whether a function is called, and which of its returns it takes.
    Calls(Function),
    Returned(Function),
    Memory(Memory),
}

struct Search<'m> {
    module: &'m Module,
    roots: SideTable<Value, Memory>,
    /// For a parameter or a construct's result, its place among those.
    positions: SideTable<Value, u32>,
    arrivals: Arrivals,
    writers: HashMap<Memory, Vec<Inst>>,
    /// The variables and locals that can be reached through a pointer with no known root.
    escaped: HashSet<Value>,
    callers: HashMap<Function, Vec<Inst>>,
    returns: HashMap<Function, Vec<Inst>>,
    seen: HashSet<Need>,
    pending: Vec<Need>,
    inexact: Vec<Inst>,
}

impl<'m> Search<'m> {
    fn new(module: &'m Module) -> Self {
        let (roots, positions, arrivals, writers, escaped) = Default::default();
        let (callers, returns, seen, pending, inexact) = Default::default();
        let mut search = Self {
            module,
            roots,
            positions,
            arrivals,
            writers,
            escaped,
            callers,
            returns,
            seen,
            pending,
            inexact,
        };
        for (function, def) in module.functions() {
            let Some(body) = def.body() else { continue };
            search.number(module.region(body).params());
            module.insts_in(body).for_each(|inst| search.note(function, inst));
        }
        search
    }

    fn number(&mut self, values: &[Value]) {
        (0..).zip(values).for_each(|(position, &value)| self.positions[value] = position);
    }

    fn root(&self, pointer: Value) -> Memory {
        // Two buffers may be bound to the same memory.
        let is_shared =
            matches!(self.module.type_of(pointer).space(), Some(Space::Storage | Space::Global));
        match self.module.def(pointer) {
            Def::Variable(_) if !is_shared => Some(pointer),
            _ => self.roots[pointer],
        }
    }

    fn note(&mut self, function: Function, inst: InstRef<'_>) {
        let (module, op, operands) = (self.module, inst.op(), inst.operands());
        let first = operands.first().and_then(|&it| self.root(it));
        match op {
            Op::Local => self.roots[inst.result()] = Some(inst.result()),
            Op::Member | Op::Index | Op::Element | Op::Cast => self.roots[inst.result()] = first,
            Op::Load | Op::LoadAt | Op::Copy | Op::LifetimeStart | Op::LifetimeEnd => {}
            _ => {
                let kept = operands.iter().skip(matches!(op, Op::Store | Op::StoreAt).into());
                let roots: Vec<Value> = kept.filter_map(|&it| self.root(it)).collect();
                self.escaped.extend(roots);
            }
        }
        if op.is(Properties::CONSTRUCT) || op.is(Properties::TERMINATOR) {
            self.number(inst.results());
            inst.regions().iter().for_each(|&it| self.number(module.region(it).params()));
            self.arrivals.add(module, inst, ());
        }
        match inst.callee() {
            Some(callee) => self.callers.entry(callee).or_default().push(inst.id()),
            None if op == Op::Return => self.returns.entry(function).or_default().push(inst.id()),
            None if inst.properties().contains(Properties::WRITES) && op != Op::StoreOutput => {
                self.writers.entry(first).or_default().push(inst.id());
            }
            None => {}
        }
        if writes_invariant(module, inst) {
            self.need(Need::Inst(inst.id()));
        }
    }

    fn need(&mut self, need: Need) {
        if self.seen.insert(need) {
            self.pending.push(need);
        }
    }

    fn need_all(&mut self, needs: impl FnOnce(&Self) -> Vec<Need>) {
        needs(self).into_iter().for_each(|need| self.need(need));
    }

    fn follow(&mut self, need: Need) {
        let module = self.module;
        let control = |inst: Inst| Need::Control(module.inst(inst).parent());
        match need {
            Need::Value(value) => self.follow_value(value),
            Need::Inst(inst) => self.follow_inst(module.inst(inst)),
            Need::Control(region) => match module.region(region).owner() {
                Owner::Function(function) => self.need(Need::Calls(function)),
                _ => self.need_all(|_| {
                    Vec::from_iter(module.region(region).construct().map(|it| Need::Jumps(it.id())))
                }),
            },
            Need::Jumps(construct) => self.follow_jumps(module.inst(construct)),
            Need::Calls(function) => self.need_all(|it| {
                let sites =
                    [&it.callers, &it.returns].into_iter().filter_map(|it| it.get(&function));
                sites.flatten().copied().map(control).collect()
            }),
            Need::Returned(function) => self.need_all(|it| {
                it.returns.get(&function).into_iter().flatten().copied().map(Need::Inst).collect()
            }),
            Need::Memory(memory) => self.follow_memory(memory),
        }
    }

    fn follow_value(&mut self, value: Value) {
        let (module, position) = (self.module, self.positions[value] as usize);
        let (at, control) = match module.def(value) {
            Def::Result(inst) if module.inst(inst).op().is(Properties::CONSTRUCT) => {
                (Destination::End(inst), Need::Jumps(inst))
            }
            Def::Result(inst) => return self.need(Need::Inst(inst)),
            Def::Param(region) => (Destination::Start(region), Need::Control(region)),
            _ => return,
        };
        self.need(control);
        self.need_all(|it| {
            if let Destination::Start(region) = at
                && let Owner::Function(function) = module.region(region).owner()
            {
                let calls = it.callers.get(&function).into_iter().flatten();
                let passed = calls.filter_map(|&call| module.inst(call).operands().get(position));
                return passed.copied().map(Need::Value).collect();
            }
            it.arrivals
                .at(module, at)
                .map(|edge| Need::Value(edge.source(module, position)))
                .collect()
        });
    }

    fn follow_inst(&mut self, inst: InstRef<'_>) {
        if !inst.flags().contains(Flags::EXACT) && computes_floats(self.module, inst) {
            self.inexact.push(inst.id());
        }
        self.need(Need::Control(inst.parent()));
        inst.operands().iter().for_each(|&operand| self.need(Need::Value(operand)));
        match (inst.op(), inst.callee()) {
            (_, Some(callee)) => self.need(Need::Returned(callee)),
            (Op::LoadOutput, _) => self.need(Need::Memory(None)),
            (op, _) if inst.properties().contains(Properties::READS) => {
                let source = inst.operands().get(usize::from(op == Op::Copy));
                let is_fixed =
                    |it: Value| self.module.type_of(it).space().is_some_and(Space::is_read_only);
                if let Some(&source) = source.filter(|&&it| !is_fixed(it)) {
                    self.need(Need::Memory(self.root(source)));
                }
            }
            _ => {}
        }
    }

    fn follow_jumps(&mut self, construct: InstRef<'_>) {
        let module = self.module;
        let starts = construct.regions().iter().map(|&region| Destination::Start(region));
        self.need_all(|it| {
            let places = starts.chain([Destination::End(construct.id())]);
            let jumps =
                places.flat_map(|at| it.arrivals.at(module, at)).map(|it| module.inst(it.from));
            let decided = jumps.chain([construct]).flat_map(|jump| {
                let is_branch = matches!(jump.op(), Op::If | Op::Switch | Op::RepeatIf);
                let condition = is_branch.then(|| Need::Value(jump.operands()[0]));
                condition.into_iter().chain([Need::Control(jump.parent())])
            });
            decided.collect()
        });
    }

    fn follow_memory(&mut self, memory: Memory) {
        let module = self.module;
        self.need_all(|it| {
            let writers = it.writers.get(&memory).into_iter().flatten().copied().map(Need::Inst);
            let Some(root) = memory else {
                let escaped = it.escaped.iter().map(|&root| Need::Memory(Some(root)));
                return writers.chain(escaped).collect();
            };
            writers.chain(it.escaped.contains(&root).then_some(Need::Memory(None))).collect()
        });
        if memory.is_none() && module.has_op(Op::LoadOutput) {
            let stores = module.insts_of(Op::StoreOutput);
            stores.for_each(|store| self.need(Need::Inst(store.id())));
        }
    }
}

/// Whether it is an op on floats that does more than move them.
fn computes_floats(module: &Module, inst: InstRef<'_>) -> bool {
    use Op::*;
    let moves = matches!(
        inst.op(),
        Vector
            | Splat
            | Swizzle
            | Extract
            | Insert
            | ExtractDynamic
            | InsertDynamic
            | Select
            | Bitcast
    );
    let mut values = inst.operands().iter().chain(inst.results());
    inst.info().class == Class::Alu && !moves && values.any(|&it| module.type_of(it).is_float())
}
