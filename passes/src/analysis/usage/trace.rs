//! Carries the uses of each pointer and handle back to the variables that it may come from.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::bit_graph::{BitGraph, Node};
use spv2ir_ir::{
    Class, Constant, Def, Destination, Event, Function, Inst, InstRef, Module, Op, Properties,
    Region, Roles, Space, Type, Value, Variable,
};

use super::Uses;

/// What has uses: a value, or something that makes the uses of several values one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Junction {
    Value(Value),
    /// All that memory holds of one handle type, or of pointers into one space.
    Memory(Type),
    /// A set and a binding.
    Binding(u32, u32),
    /// A result of a function.
    Result(Function, usize),
}

impl From<Value> for Junction {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// A flow with nodes only for what is met, so that an entry point costs what it reaches, however
/// large its module.
#[derive(Default)]
struct SparseFlow {
    flow: BitGraph,
    nodes: HashMap<Junction, Node>,
}

impl SparseFlow {
    fn node(&mut self, junction: impl Into<Junction>) -> Node {
        *self.nodes.entry(junction.into()).or_insert_with(|| self.flow.add_node())
    }

    fn connect(&mut self, from: impl Into<Junction>, to: impl Into<Junction>) {
        let (from, to) = (self.node(from), self.node(to));
        self.flow.connect(from, to);
    }

    fn mark(&mut self, value: Value, uses: Uses) {
        const { assert!(Uses::all().bits() <= u8::MAX as u32) };
        let node = self.node(value);
        self.flow.mark(node, uses.bits() as u8);
    }

    fn uses(&self, value: Value) -> Uses {
        let bits = self.nodes.get(&Junction::Value(value)).map_or(0, |&node| self.flow.bits(node));
        Uses::from_bits_retain(bits.into())
    }
}

fn memory(ty: Type) -> Junction {
    Junction::Memory(ty.space().map_or(ty, Type::untyped_pointer))
}

/// The variables at each set and binding. They are listed when a `descriptor` op first asks.
#[derive(Default)]
pub(super) struct Bindings(OnceCell<HashMap<(u32, u32), Vec<Value>>>);

impl Bindings {
    fn pointers(&self, module: &Module, set: u32, binding: u32) -> &[Value] {
        let all = self.0.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::new();
            for (_, def) in module.variables() {
                let Some(binding) = def.qualifiers.binding else { continue };
                let place = (def.qualifiers.set.unwrap_or(0), binding);
                all.entry(place).or_default().push(def.pointer());
            }
            all
        });
        all.get(&(set, binding)).map_or(&[], Vec::as_slice)
    }
}

struct Tracer<'m> {
    module: &'m Module,
    bindings: &'m Bindings,
    flow: SparseFlow,
    /// The variables' pointers and the constants that have been met.
    seen: HashSet<Value>,
    named: Vec<Variable>,
    /// The case that follows the current one in each switch.
    next_cases: HashMap<Inst, Option<Region>>,
    steps: usize,
}

/// The variables that the functions name, sorted, with their uses; and the steps that it took.
pub(super) fn variables(
    module: &Module,
    functions: &[Function],
    bindings: &Bindings,
) -> (Vec<(Variable, Uses)>, usize) {
    let (flow, seen, named, next_cases) = Default::default();
    let mut tracer = Tracer { module, bindings, flow, seen, named, next_cases, steps: 0 };
    for &function in functions {
        for event in module.function(function).body().into_iter().flat_map(|it| module.events(it)) {
            match event {
                Event::Enter(region) => {
                    let region = module.region(region);
                    let next = region.construct().map(|it| (it.id(), region.next_sibling()));
                    tracer.next_cases.extend(next);
                }
                Event::Inst(inst) => tracer.inst(function, module.inst(inst)),
                _ => {}
            }
        }
    }
    tracer.named.sort_unstable();
    let uses = |it| tracer.flow.uses(module.variable(it).pointer());
    (tracer.named.iter().map(|&variable| (variable, uses(variable))).collect(), tracer.steps)
}

impl<'m> Tracer<'m> {
    fn is_traced(&self, value: Value) -> bool {
        !self.module.type_of(value).is_numeric()
    }

    fn derive(&mut self, derived: impl Into<Junction>, source: Value) {
        if self.is_traced(source) {
            self.flow.connect(derived, source);
        }
    }

    fn derive_each(&mut self, derived: &[Value], sources: &[Value]) {
        derived.iter().zip(sources).for_each(|(&derived, &source)| self.derive(derived, source));
    }

    /// Notes the variables that a constant or a variable's pointer leads to.
    fn meet(&mut self, value: Value) {
        let mut pending = Vec::new();
        let mut next = Some(value).filter(|&value| self.module.home(value).is_none());
        while let Some(value) = next.take().or_else(|| pending.pop()) {
            self.steps += 1;
            let is_address = matches!(self.module.as_constant(value), Some(Constant::Address(..)));
            if !(is_address || self.is_traced(value)) || !self.seen.insert(value) {
                continue;
            }
            let held_from = pending.len();
            match self.module.def(value) {
                Def::Variable(variable) => {
                    self.named.push(variable);
                    pending.extend(self.module.variable(variable).initializer);
                }
                Def::Constant(Constant::Address(base, _)) => {
                    match self.is_traced(value) {
                        true => self.derive(value, base),
                        // As with `ptr_to_int`, an integer may go anywhere.
                        false => self.flow.mark(base, Uses::READ | Uses::WRITE),
                    }
                    next = Some(base);
                }
                Def::Constant(constant) => pending.extend(constant.parts()),
                _ => {}
            }
            pending[held_from..].iter().for_each(|&held| self.store(held));
        }
    }

    fn store(&mut self, value: Value) {
        if self.is_traced(value) {
            self.flow.connect(memory(self.module.type_of(value)), value);
        }
    }

    fn descriptor(&mut self, inst: InstRef<'m>) {
        let (set, binding) = (inst.set().unwrap_or(0), inst.binding().unwrap_or(0));
        let place = Junction::Binding(set, binding);
        if !self.flow.nodes.contains_key(&place) {
            for &pointer in self.bindings.pointers(self.module, set, binding) {
                self.meet(pointer);
                self.flow.connect(place, pointer);
            }
        }
        self.flow.connect(inst.result(), place);
    }

    fn inst(&mut self, function: Function, inst: InstRef<'m>) {
        let (module, operands) = (self.module, inst.operands());
        self.steps += 1 + operands.len();
        operands.iter().for_each(|&operand| self.meet(operand));
        match (inst.op(), inst.callee().and_then(|it| Some((it, module.function(it).body()?)))) {
            (Op::Call, Some((callee, body))) => {
                self.derive_each(module.region(body).params(), operands);
                for (position, &result) in inst.results().iter().enumerate() {
                    self.flow.connect(result, Junction::Result(callee, position));
                }
            }
            (Op::Return, _) => {
                for (position, &value) in operands.iter().enumerate() {
                    self.derive(Junction::Result(function, position), value);
                }
            }
            (Op::Fallthrough, _) => {
                if let Some(&Some(next)) = inst.target().and_then(|it| self.next_cases.get(&it)) {
                    self.derive_each(module.received(Destination::Start(next)), operands);
                }
            }
            (Op::Descriptor | Op::IntToPtr, _) if inst.binding().is_some() => self.descriptor(inst),
            (Op::Load | Op::LoadAt, _) if self.is_traced(inst.result()) => self.load(inst),
            _ if module.destination(inst, 0).is_some() => {
                for edge in module.edges(inst.id()) {
                    self.derive_each(module.received(edge.to), &operands[edge.operands]);
                }
            }
            _ => self.plain(inst),
        }
    }

    /// A load of a pointer or a handle. A descriptor's uses are those of its handle.
    fn load(&mut self, inst: InstRef<'m>) {
        let (pointer, loaded) = (inst.operands()[0], inst.result());
        if let Some(Space::Resource | Space::TileImage) = self.module.type_of(pointer).space() {
            return self.derive(loaded, pointer);
        }
        self.flow.mark(pointer, Uses::READ);
        self.flow.connect(loaded, memory(self.module.type_of(loaded)));
    }

    fn plain(&mut self, inst: InstRef<'m>) {
        for (position, &operand) in inst.operands().iter().enumerate() {
            match role(inst, position) {
                _ if !self.is_traced(operand) => {}
                Role::Passed => inst.results().iter().for_each(|&it| self.derive(it, operand)),
                Role::Stored => self.store(operand),
                Role::Used(uses) => self.flow.mark(operand, uses),
            }
        }
        if inst.op() == Op::Copy {
            self.copy_handles(inst.operands()[1]);
        }
    }

    fn copy_handles(&mut self, from: Value) {
        let types = &self.module.types;
        let ty = self.module.type_of(from);
        if let (Some(Space::Resource), Some(whole)) = (ty.space(), types.pointee(ty)) {
            self.flow.connect(memory(types.innermost(whole)), from);
        }
    }
}

/// What an instruction does with an operand that is a pointer or a handle.
enum Role {
    /// Its results stand for the operand.
    Passed,
    /// It puts the operand itself in memory.
    Stored,
    Used(Uses),
}

fn role(inst: InstRef<'_>, position: usize) -> Role {
    use Op::*;
    let read_write = Uses::READ | Uses::WRITE;
    Role::Used(match (inst.op(), position) {
        (Select | Escape | SampledImage | ImageOf | ImageView, _) => return Role::Passed,
        _ if inst.info().class == Class::Deref => return Role::Passed,
        (Store | StoreAt, 1..) => return Role::Stored,
        (PtrEq | PtrDiff | BufferAddress | Prefetch | LifetimeStart | LifetimeEnd, _) => {
            Uses::empty()
        }
        (Store | StoreAt | StoreIf | ImageStore | CmatStore | Copy | CopyBytes | AsyncCopy, 0) => {
            Uses::WRITE
        }
        (Copy | CopyBytes | AsyncCopy | TexFetch | Printf | EmitMeshTasks, _) => Uses::READ,
        (AtomicLoad | AtomicLoadAt, _) => Uses::ATOMIC | Uses::READ,
        (AtomicStore | AtomicStoreAt, _) => Uses::ATOMIC | Uses::WRITE,
        (Atomic | AtomicAt | AtomicCompareExchange | AtomicCompareExchangeAt, _) => {
            Uses::ATOMIC | read_write
        }
        (TexSample | TexSampleLod | TexGather, _) => match inst.operand(Roles::COMPARE) {
            Some(_) => Uses::READ | Uses::SAMPLE | Uses::COMPARE,
            None => Uses::READ | Uses::SAMPLE,
        },
        (TexSampleWeighted | TexBoxFilter | TexBlockMatchSad | TexBlockMatchSsd, _) => {
            Uses::READ | Uses::SAMPLE
        }
        (ArrayLength | BufferSize | InBuffer, _) => Uses::QUERY,
        _ if inst.info().class == Class::Texture && !inst.op().is(Properties::READS) => Uses::QUERY,
        (TraceRay, 0) | (RayQueryInitialize | HitObjectTrace, 1) => Uses::READ,
        (PtrToInt | Intrinsic, _) => read_write,
        (HandleAddress, _) => Uses::all(),
        _ if inst.properties().contains(Properties::WRITES) => read_write,
        _ => Uses::READ,
    })
}
