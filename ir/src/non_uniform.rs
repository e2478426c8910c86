//! Where [`Flags::NON_UNIFORM`] belongs: on each pick of a descriptor that may differ between
//! invocations, and on each access through it.
//!
//! A *resource* is a handle, or a pointer to a descriptor or into a buffer or an image. A *choice*
//! is a resource that can differ even where those that it is made from do not: a pick with a dynamic
//! index, a merge, or one that comes from memory or from outside the module.
//!
//! A source language may mark any value from the index to the operand of the access. So a marked
//! resource leads back to its choices, and those and the other marked values lead forward to the
//! accesses. Both ways follow one graph of the whole module, in linear time. In it, a pointer to a
//! local or a private variable stands for all that the variable holds.

use slotmap::SecondaryMap;

use crate::bit_graph::{BitGraph, Node};
use crate::{
    Class, Def, Flags, Function, Inst, InstRef, Module, Op, Properties, Space, Type, TypeKind,
    Value,
};

const MARKED: u8 = 1;

impl Module {
    /// Flags each pick and each access whose descriptor may differ, given values that may.
    #[doc(hidden)]
    #[cold]
    pub fn spread_non_uniform(&mut self, marked: impl IntoIterator<Item = Value>) {
        let mut graph = Graph::of(self);
        for value in marked.into_iter().filter(|&value| !self.is_constant(value)) {
            let flow =
                if is_resource(self, value) { &mut graph.backward } else { &mut graph.forward };
            flow.mark(value, MARKED);
        }
        for &choice in &graph.choices {
            graph.forward.mark(choice, graph.backward.bits(choice));
        }
        let reached = self.insts().filter(|&inst| graph.reaches(inst));
        for inst in reached.map(InstRef::id).collect::<Vec<_>>() {
            self.set_flags(inst, self.inst(inst).flags() | Flags::NON_UNIFORM);
        }
    }

    /// Spreads the flags that are there, once linking has joined the ends of their paths.
    pub fn respread_non_uniform(&mut self) {
        let flagged = self.insts().filter(|inst| inst.is_non_uniform());
        let marked: Vec<_> = flagged.flat_map(|inst| resources(self, inst)).collect();
        if !marked.is_empty() {
            self.spread_non_uniform(marked);
        }
    }

    /// The flagged accesses that neither a flagged pick nor any other kind of choice leads to.
    #[cold]
    pub fn needlessly_non_uniform(&self) -> Vec<Inst> {
        let mut graph = Graph::of(self);
        for &choice in &graph.choices {
            if self.producer(choice).is_none_or(|it| it.is_non_uniform() || !is_pick(self, it)) {
                graph.forward.mark(choice, MARKED);
            }
        }
        let flagged = self.insts().filter(|inst| inst.is_non_uniform());
        flagged.filter(|&inst| !graph.reaches(inst)).map(InstRef::id).collect()
    }

    /// The flags of an instruction, as they apply to an access through one of its pointers. A copy
    /// has one `non_uniform` for two pointers, and either may be the reason.
    pub fn flags_through(&self, inst: InstRef<'_>, pointer: Value) -> Flags {
        let is_copy = matches!(inst.op(), Op::Copy | Op::CopyBytes);
        if inst.is_non_uniform() && is_copy && !may_differ(self, pointer) {
            return inst.flags() - Flags::NON_UNIFORM;
        }
        inst.flags()
    }
}

impl InstRef<'_> {
    /// Whether it has [`Flags::NON_UNIFORM`].
    pub fn is_non_uniform(self) -> bool {
        self.flags().contains(Flags::NON_UNIFORM)
    }
}

/// Whether a pointer is not plainly into one descriptor that all invocations share.
fn may_differ(module: &Module, mut pointer: Value) -> bool {
    /// Keeps a long chain of derefs from being followed by each copy.
    const MAX_STEPS: usize = 64;
    if !is_resource(module, pointer) {
        return false;
    }
    for _ in 0..MAX_STEPS {
        match module.producer(pointer) {
            None => return !matches!(module.def(pointer), Def::Variable(_)),
            Some(step) if step.op() == Op::Descriptor => return step.is_non_uniform(),
            Some(step) if step.is_non_uniform() || step.info().class != Class::Deref => break,
            Some(step) => pointer = step.operands()[0],
        }
    }
    true
}

fn is_resource(module: &Module, value: Value) -> bool {
    match module.types.kind(module.type_of(value)) {
        TypeKind::Pointer(space, _) => {
            matches!(space, Space::Uniform | Space::Storage | Space::Resource | Space::Texel)
        }
        kind => matches!(
            kind,
            TypeKind::Image(_)
                | TypeKind::SampledImage(_)
                | TypeKind::Sampler
                | TypeKind::AccelerationStructure
                | TypeKind::Buffer(_)
        ),
    }
}

/// Whether it points to an invocation's own variable.
fn is_cell(module: &Module, value: Value) -> bool {
    matches!(module.type_of(value).space(), Some(Space::Function | Space::Private))
}

/// Whether it steps among descriptors, and not within a buffer.
fn is_pick(module: &Module, inst: InstRef<'_>) -> bool {
    let is_buffers = |ty: Type| module.types.is_block(module.types.innermost(ty));
    let leads_to_descriptors = |ty: Type| match ty.space() {
        Some(Space::Uniform | Space::Storage) => module.types.pointee(ty).is_some_and(is_buffers),
        space => space == Some(Space::Resource),
    };
    match inst.op() {
        Op::Index | Op::Element => leads_to_descriptors(module.type_of(inst.result())),
        op => op == Op::Descriptor,
    }
}

/// The resources that an instruction's flag speaks of: the one that it picks, or those that it uses.
fn resources<'m>(module: &'m Module, inst: InstRef<'m>) -> impl Iterator<Item = Value> {
    let values = match (inst.op(), inst.info().class) {
        _ if is_pick(module, inst) => inst.results(),
        (Op::Store | Op::StoreAt | Op::TexelPointer | Op::BufferPointer, _) => {
            &inst.operands()[..1]
        }
        (Op::PtrEq | Op::PtrDiff | Op::Freeze, _) => &[],
        (_, Class::Alu | Class::Deref | Class::Control) => &[],
        _ => inst.operands(),
    };
    values.iter().copied().filter(|&value| is_resource(module, value))
}

struct Graph<'m> {
    module: &'m Module,
    /// From each value to those that are computed from it.
    forward: BitGraph,
    /// From each resource to those that it is made from.
    backward: BitGraph,
    choices: Vec<Value>,
    /// For each function, a node for each result.
    results: SecondaryMap<Function, Vec<Node>>,
}

impl<'m> Graph<'m> {
    fn of(module: &'m Module) -> Self {
        let (mut flow, mut results) = (BitGraph::new(module), SecondaryMap::new());
        for (function, def) in module.functions() {
            let nodes = def.split().results().iter().map(|_| flow.add_node());
            results.insert(function, nodes.collect());
        }
        let (forward, backward, choices) = (flow.clone(), flow, Vec::new());
        let mut graph = Self { module, forward, backward, choices, results };
        for (function, def) in module.functions() {
            let Some(body) = def.body() else { continue };
            if def.linkage.is_exported() {
                graph.add_choices(module.region(body).params());
            }
            module.insts_in(body).for_each(|inst| graph.add_inst(function, inst));
        }
        graph
    }

    fn reaches(&self, inst: InstRef<'_>) -> bool {
        resources(self.module, inst).any(|resource| self.forward.bits(resource) != 0)
    }

    fn add_choices(&mut self, values: &[Value]) {
        self.choices.extend(values.iter().filter(|&&value| is_resource(self.module, value)));
    }

    fn connect(&mut self, from: Value, to: impl Into<Node> + Copy) {
        self.forward.connect(from, to);
        if is_resource(self.module, from) || is_cell(self.module, from) {
            self.backward.connect(to, from);
        }
    }

    /// Where `to` is another pointer to the same variable, a store through either reaches both.
    fn pass_on(&mut self, from: Value, to: Value) {
        self.connect(from, to);
        if is_cell(self.module, from) && is_cell(self.module, to) {
            self.connect(to, from);
        }
    }

    fn pass_all_on(&mut self, from: &[Value], to: &[Value]) {
        from.iter().zip(to).for_each(|(&from, &to)| self.pass_on(from, to));
    }

    fn add_inst(&mut self, function: Function, inst: InstRef<'_>) {
        let (module, operands) = (self.module, inst.operands());
        match inst.op() {
            Op::Store | Op::Copy | Op::CopyBytes if is_cell(module, operands[0]) => {
                self.connect(operands[1], operands[0]);
            }
            Op::StoreAt if is_cell(module, operands[0]) => self.connect(operands[2], operands[0]),
            Op::Return => {
                for (position, &value) in operands.iter().enumerate() {
                    self.connect(value, self.results[function][position]);
                }
            }
            Op::Call => self.add_call(inst),
            op if op.is(Properties::CONSTRUCT) || op.is(Properties::TERMINATOR) => {
                for edge in module.edges(inst.id()) {
                    self.pass_all_on(&operands[edge.operands], module.received(edge.to));
                    self.add_choices(module.received(edge.to));
                }
            }
            _ if inst.properties().contains(Properties::UNIFORM) => {}
            _ => self.add_computation(inst),
        }
    }

    fn add_call(&mut self, call: InstRef<'_>) {
        let Some(callee) = call.callee() else { return };
        if let Some(body) = self.module.function(callee).body() {
            self.pass_all_on(call.operands(), self.module.region(body).params());
        }
        for (&node, &result) in self.results[callee].iter().zip(call.results()) {
            self.forward.connect(node, result);
            self.backward.connect(result, node);
        }
        self.add_choices(call.results());
    }

    fn add_computation(&mut self, inst: InstRef<'_>) {
        let (module, operands) = (self.module, inst.operands());
        let [result, others @ ..] = inst.results() else { return };
        let (sources, is_choice) = match inst.op() {
            _ if is_pick(module, inst) => {
                let is_dynamic = operands.last().is_some_and(|&it| !module.is_constant(it));
                (operands, is_dynamic || inst.is_non_uniform())
            }
            // A place within a resource has no bearing on which resource it is.
            Op::Index | Op::Element | Op::PointerAt | Op::TexelPointer
                if is_resource(module, *result) =>
            {
                (&operands[..1], false)
            }
            Op::Load => (operands, !module.type_of(operands[0]).points_into(Space::Resource)),
            Op::Escape | Op::SampledImage | Op::ImageOf | Op::ImageView => (operands, false),
            _ => (operands, inst.info().class != Class::Deref),
        };
        sources.iter().for_each(|&source| self.pass_on(source, *result));
        others.iter().for_each(|&other| self.connect(*result, other));
        if is_choice {
            self.add_choices(inst.results());
        }
    }
}
