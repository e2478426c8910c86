//! Carries `volatile` and `coherent` from declarations to the accesses that their pointers and
//! images reach through merges, calls and memory, and to copies of the members that have them.
//!
//! It follows one graph of the whole module, in linear time. An access that any qualified
//! declaration can reach is qualified, as doing so needlessly is always sound.

use hashbrown::HashMap;
use slotmap::SecondaryMap;

use crate::bit_graph::{BitGraph, Node};
use crate::{
    Access, Attr, AttrKey, Class, Function, Inst, InstRef, Module, Op, Properties, Space, Type,
    TypeKind, Types, Value,
};

impl Access {
    /// The qualifiers that pass from a declaration to each access.
    pub const INHERITED: Self = Self::VOLATILE.union(Self::COHERENT);
}

impl Module {
    /// Qualifies each access that a qualified variable, member or one of `marked` can reach.
    #[doc(hidden)]
    #[cold]
    pub fn spread_access(&mut self, marked: impl IntoIterator<Item = (Value, Access)>) {
        let mut graph = Graph::of(self);
        marked.into_iter().for_each(|(value, access)| graph.mark(value, access));
        let changes: Vec<_> = self.insts().filter_map(|inst| graph.requalified(inst)).collect();
        for (inst, attrs) in changes {
            self.set_attrs(inst, &attrs);
        }
    }

    /// Spreads the declared qualifiers again, once linking has joined the ends of their paths.
    pub fn respread_access(&mut self) {
        let of_variables = self.variables().map(|(_, def)| def.qualifiers.access);
        let of_members = self.types.all_members().map(|member| member.qualifiers.access);
        if of_variables.chain(of_members).any(|access| access.intersects(Access::INHERITED)) {
            self.spread_access([]);
        }
    }
}

fn is_image(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Image(_) | TypeKind::SampledImage(_))
}

/// Whether its qualifiers are about the texels of the images that it points to, not their handles.
fn points_to_handles(module: &Module, pointer: Value) -> bool {
    let (types, ty) = (&module.types, module.type_of(pointer));
    ty.points_into(Space::Resource)
        || types.pointee(ty).is_some_and(|pointee| is_image(types, types.innermost(pointee)))
}

/// A pointer or an image.
#[derive(Clone, Copy)]
struct Carrier {
    /// The qualifiers of an access through it.
    own: Node,
    /// Those of any pointer or image in the memory that it leads to.
    held: Node,
}

struct Graph<'m> {
    module: &'m Module,
    flow: BitGraph,
    /// The node [`Carrier::held`] of each value.
    held: Vec<Node>,
    results: SecondaryMap<Function, Vec<Carrier>>,
    of_members: HashMap<Type, Access>,
}

impl<'m> Graph<'m> {
    fn of(module: &'m Module) -> Self {
        let (mut flow, mut results) = (BitGraph::new(module), SecondaryMap::new());
        let held = (0..module.value_count()).map(|_| flow.add_node()).collect();
        for (function, def) in module.functions() {
            let add = |_| Carrier { own: flow.add_node(), held: flow.add_node() };
            results.insert(function, def.split().results().iter().map(add).collect());
        }
        let mut graph = Self { module, flow, held, results, of_members: HashMap::new() };
        for (_, def) in module.variables() {
            graph.mark(def.pointer(), def.qualifiers.access);
            def.initializer.into_iter().for_each(|value| graph.store(def.pointer(), value));
        }
        for (function, def) in module.functions() {
            let Some(body) = def.body() else { continue };
            module.insts_in(body).for_each(|inst| graph.add_inst(function, inst));
        }
        graph
    }

    fn mark(&mut self, value: Value, access: Access) {
        self.flow.mark(value, (access & Access::INHERITED).bits() as u8);
    }

    /// Null and undefined values are shared by unrelated code, so they carry nothing.
    fn carrier(&self, value: Value) -> Option<Carrier> {
        let ty = self.module.type_of(value);
        let carries = (ty.is_pointer() || is_image(&self.module.types, ty))
            && self.module.as_constant(value).is_none();
        carries.then(|| Carrier { own: value.into(), held: self.held[value.index()] })
    }

    /// Both lead to the same memory, so a store through either reaches both.
    fn pass_on(&mut self, from: Option<Carrier>, to: Option<Carrier>) {
        if let Some((from, to)) = from.zip(to) {
            self.flow.connect(from.own, to.own);
            self.flow.connect(from.held, to.held);
            self.flow.connect(to.held, from.held);
        }
    }

    fn pass_all_on(&mut self, from: &[Value], to: &[Value]) {
        for (&from, &to) in from.iter().zip(to) {
            self.pass_on(self.carrier(from), self.carrier(to));
        }
    }

    /// One carrier for all that a pointer leads to, through any number of other pointers.
    fn content(&self, pointer: Value) -> Option<Carrier> {
        self.carrier(pointer).map(|Carrier { held, .. }| Carrier { own: held, held })
    }

    fn store(&mut self, pointer: Value, value: Value) {
        self.pass_on(self.carrier(value), self.content(pointer));
    }

    fn read(&mut self, pointer: Value, to: Option<Carrier>) {
        self.pass_on(self.content(pointer), to);
        if points_to_handles(self.module, pointer) {
            self.pass_on(self.carrier(pointer), to);
        }
    }

    fn add_inst(&mut self, function: Function, inst: InstRef<'_>) {
        let (module, operands) = (self.module, inst.operands());
        match inst.op() {
            Op::Load | Op::LoadAt => self.read(operands[0], self.carrier(inst.result())),
            Op::Copy | Op::CopyBytes => self.read(operands[1], self.content(operands[0])),
            Op::Store => self.store(operands[0], operands[1]),
            Op::StoreAt => self.store(operands[0], operands[2]),
            Op::Return => {
                for (position, &value) in operands.iter().enumerate() {
                    self.pass_on(self.carrier(value), Some(self.results[function][position]));
                }
            }
            Op::Call => self.add_call(inst),
            op if op.is(Properties::CONSTRUCT) || op.is(Properties::TERMINATOR) => {
                for edge in module.edges(inst.id()) {
                    self.pass_all_on(&operands[edge.operands], module.received(edge.to));
                }
            }
            _ => self.add_computation(inst),
        }
    }

    fn add_call(&mut self, call: InstRef<'_>) {
        let Some(callee) = call.callee() else { return };
        if let Some(body) = self.module.function(callee).body() {
            self.pass_all_on(call.operands(), self.module.region(body).params());
        }
        for (position, &result) in call.results().iter().enumerate() {
            self.pass_on(Some(self.results[callee][position]), self.carrier(result));
        }
    }

    fn add_computation(&mut self, inst: InstRef<'_>) {
        let (module, operands) = (self.module, inst.operands());
        let &[result] = inst.results() else { return };
        operands.iter().for_each(|&operand| self.pass_all_on(&[operand], &[result]));
        if inst.op() == Op::Member
            && let Some((whole, index)) =
                module.types.pointee(module.type_of(operands[0])).zip(inst.index())
            && let Some(member) = module.types.members(whole).get(index as usize)
        {
            self.mark(result, member.qualifiers.access);
        }
    }

    /// The qualifiers of all members, at any depth. [`Types::MAX_DEPTH`] bounds the recursion.
    fn member_access(&mut self, ty: Type) -> Access {
        let types = &self.module.types;
        let ty = types.innermost(ty);
        if let Some(&known) = self.of_members.get(&ty) {
            return known;
        }
        let access = types.members(ty).iter().fold(Access::empty(), |all, member| {
            all | member.qualifiers.access & Access::INHERITED | self.member_access(member.ty)
        });
        self.of_members.insert(ty, access);
        access
    }

    /// What an access of the whole of a pointer's pointee, or of an image's texel, inherits.
    fn inherited(&mut self, through: Value) -> Access {
        if points_to_handles(self.module, through) {
            return Access::empty();
        }
        let pointee = self.module.types.pointee(self.module.type_of(through));
        Access::from_bits_retain(self.flow.bits(through).into())
            | pointee.map_or(Access::empty(), |ty| self.member_access(ty))
    }

    /// The attributes that an instruction needs, if it lacks a qualifier.
    fn requalified(&mut self, inst: InstRef<'_>) -> Option<(Inst, Vec<Attr>)> {
        let is_access = matches!(inst.info().class, Class::Memory | Class::Matrix)
            || matches!(inst.op(), Op::ImageLoad | Op::ImageStore);
        let sides = [
            (AttrKey::Access, inst.access(), Attr::Access as fn(Access) -> Attr),
            (AttrKey::SourceAccess, inst.source_access(), Attr::SourceAccess),
        ];
        let mut changed: Option<Vec<Attr>> = None;
        for (&through, (key, stated, attr)) in inst.operands().iter().zip(sides) {
            if !is_access || !inst.info().may.contains(&key) {
                break;
            }
            let stated = stated.unwrap_or_default();
            let access = stated | self.inherited(through);
            if access != stated {
                let attrs = changed.get_or_insert_with(|| inst.attrs().to_vec());
                attrs.retain(|other| other.key() != key);
                attrs.push(attr(access));
            }
        }
        changed.map(|attrs| (inst.id(), attrs))
    }
}
