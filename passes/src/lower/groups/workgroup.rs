//! What a whole workgroup does together, through its memory.

use hashbrown::HashMap;
use spv2ir_ir::{
    Array, Attr, BuiltIn, Constant, Cursor, Inst, Module, NewInst, Op, Scalar, Scope, Semantics,
    Sign, Space, Type, TypeKind, Value,
};

use super::subgroup::identity;
use super::{Group, Lowering};
use crate::Error;
use crate::analysis::Usage;
use crate::lower::copies::pointee;
use crate::lower::emit::Emitter;
use crate::lower::rewrite::Old;
use crate::lower::term::Term;
use crate::support::{Values, align_after, parts_of};

/// The bytes of a subgroup's slot in the scratch memory.
const SLOT: u32 = 8;

impl Lowering {
    pub(super) fn scratch(&mut self, module: &mut Module) -> Result<Value, Error> {
        if let Some(scratch) = self.scratch {
            return Ok(scratch);
        }
        let length = Some(self.options.max_invocations.div_ceil(self.options.subgroup_size));
        let slots = TypeKind::Array(Array::new(Type::I64, length, None));
        let ty = module.types.intern(slots)?;
        let variable = module.add_variable(Space::Workgroup, Some(ty))?;
        Ok(*self.scratch.insert(module.variable(variable).pointer()))
    }
}

/// What a constant asks of memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fill {
    Nothing,
    Zeros,
    Other,
}

/// The recursion follows the constant's type.
fn fill(module: &Module, value: Value, known: &mut HashMap<Value, Fill>) -> Fill {
    if let Some(&fill) = known.get(&value) {
        return fill;
    }
    let found = match module.as_constant(value) {
        Some(Constant::Undef) => Fill::Nothing,
        Some(Constant::Zero) => Fill::Zeros,
        Some(Constant::Bits(bits)) if bits.iter().all(|&it| it == 0) => Fill::Zeros,
        Some(whole @ (Constant::Aggregate(_) | Constant::Repeat(_))) => {
            let parts = parts_of(&whole).iter().map(|&part| fill(module, part, known));
            parts.max().unwrap_or(Fill::Nothing)
        }
        _ => Fill::Other,
    };
    known.insert(value, found);
    found
}

/// Has each entry point start by zeroing the workgroup variables that ask for it, and drops the
/// initializers that ask for nothing.
pub(super) fn zero_variables(module: &mut Module, size: u32) -> bool {
    let mut known = HashMap::new();
    let fills: HashMap<_, _> = (module.variables())
        .filter(|(_, def)| def.space() == Space::Workgroup)
        .filter_map(|(variable, def)| Some((variable, fill(module, def.initializer?, &mut known))))
        .filter(|&(_, fill)| fill != Fill::Other)
        .collect();
    if fills.is_empty() {
        return false;
    }
    let zeroed_in = |usage: Usage| -> Vec<_> {
        let zeroed = usage.variables().iter().filter(|it| fills.get(&it.0) == Some(&Fill::Zeros));
        zeroed.map(|it| module.variable(it.0).pointer()).collect()
    };
    let bodies = module.entry_points.iter().map(|entry| module.function(entry.function).body());
    for (body, zeroed) in bodies.zip(Usage::of_each(module).map(zeroed_in)).collect::<Vec<_>>() {
        let Some(body) = body.filter(|_| !zeroed.is_empty()) else { continue };
        let e = Emitter::at(module, Cursor::Start(body));
        let group = Group { e: &e, size };
        zeroed.into_iter().for_each(|pointer| group.zero(e.term(pointer)));
        group.barrier(Scope::Workgroup, Semantics::WORKGROUP);
    }
    fills.keys().for_each(|&variable| module.variable_mut(variable).initializer = None);
    true
}

impl<'e> Group<'e> {
    fn barrier(self, scope: Scope, memory: Semantics) {
        let semantics = Attr::Semantics(Semantics::ACQUIRE | Semantics::RELEASE | memory);
        let attrs = [Attr::Scope(scope), Attr::MemoryScope(scope), semantics];
        self.e.builder().effect(Op::Barrier, &[], &attrs);
    }

    fn store(self, base: Value, offset: Term<'e>, value: Term<'e>) {
        let align = Attr::Align(value.scalar().bytes());
        self.e.builder().effect(Op::StoreAt, &[base, offset.value, value.value], &[align]);
    }

    fn zero(self, variable: Term<'e>) {
        let ty = pointee(variable);
        let (size, align) = (self.e.module().types.size(ty), self.e.module().types.align(ty));
        let unit = if size % 4 == 0 && align >= 4 { 4 } else { 1 };
        let scalar = if unit == 4 { Scalar::I32 } else { Scalar::I8 };
        let count = self.e.splat(Type::I32, size / unit);
        self.e.stride(self.local_index(), count, self.invocations(), [], |index, []| {
            self.store(variable.value, index * unit as i64, self.e.splat(Type::scalar(scalar), 0));
            []
        });
    }

    /// Each invocation copies its share at once, so the event has nothing to track.
    pub(super) fn async_copy(self, inst: Inst, old: &Old) -> Term<'e> {
        let [to, from, count, stride, event] =
            [0, 1, 2, 3, 4].map(|at| self.e.term(old.operands[at]));
        let scope = self.e.module().inst(inst).scope();
        let (first, step) = match scope {
            Some(Scope::Subgroup) => (self.lane(), self.builtin(BuiltIn::SubgroupSize, Type::I32)),
            _ => (self.local_index(), self.invocations()),
        };
        let [first, step] = [first, step].map(|it| it.resize(Sign::Unsigned, count.scalar()));
        let size = self.e.module().types.size(pointee(to)) as u32;
        let unit = self.e.module().inst(inst).stride().unwrap_or(size);
        let is_dense = |side: Term<'_>| side.ty().space() == Some(Space::Workgroup);
        let bytes = |side| if is_dense(side) { size } else { unit };
        let attrs = {
            let module = self.e.module();
            let (view, natural) = (module.inst(inst), module.types.align(pointee(to)));
            let align = |side, given: Option<u32>| {
                let align = align_after(given.unwrap_or(natural), bytes(side).into());
                Some(align).filter(|&align| align != natural)
            };
            [
                view.access().map(Attr::Access),
                align(to, view.align()).map(Attr::Align),
                view.memory_scope().map(Attr::MemoryScope),
                view.source_access().map(Attr::SourceAccess),
                align(from, view.source_align()).map(Attr::SourceAlign),
                view.source_scope().map(Attr::SourceScope),
            ]
        };
        let attrs: Vec<_> = attrs.into_iter().flatten().collect();
        self.e.stride(first, count, step, [], |index, []| {
            let elements = [to, from].map(|side| {
                let operands =
                    [side.value, if is_dense(side) { index } else { index * stride }.value];
                self.e.value(Op::Element, &operands, &[Attr::Stride(bytes(side))], side.ty()).value
            });
            self.e.inst(NewInst::new(Op::Copy, &elements, &[]).attrs(&attrs));
            []
        });
        event
    }

    pub(super) fn wait_events(self, inst: Inst) -> Values {
        let scope = self.e.module().inst(inst).scope().unwrap_or(Scope::Workgroup);
        self.barrier(scope, Semantics::WORKGROUP | Semantics::GLOBAL);
        Values::new()
    }

    pub(super) fn workgroup_vote(self, old: &Old) -> Term<'e> {
        let op = if old.op == Op::WorkgroupAll { Op::And } else { Op::Or };
        self.e.value(Op::WorkgroupReduce, &old.operands, &[Attr::Alu(op)], Type::BOOL)
    }

    /// A reduction or a broadcast. The second barrier frees the scratch memory for the next one.
    pub(super) fn through_memory(self, inst: Inst, old: &Old, scratch: Value) -> Term<'e> {
        let given = self.e.term(old.operands[0]);
        let a = if given.ty().is_bool() { self.number(1).or_else(given, 0) } else { given };
        let (op, scan) = (self.e.module().inst(inst).alu(), self.e.module().inst(inst).scan());
        let publish = |writes: Term<'e>, slot: Term<'e>, value| {
            self.e.when(writes, &[], || {
                self.store(scratch, slot * i64::from(SLOT), value);
                Values::new()
            });
            self.barrier(Scope::Workgroup, Semantics::WORKGROUP);
        };
        let read = |slot: Term<'e>| {
            let operands = [scratch, (slot * i64::from(SLOT)).value];
            self.e.value(Op::LoadAt, &operands, &[Attr::Align(SLOT)], a.ty())
        };
        let result = if let Some(op) = op {
            let reduce =
                |attrs: &[Attr]| self.e.value(Op::SubgroupReduce, &[a.value], attrs, a.ty());
            let own = scan.map(|scan| reduce(&[Attr::Alu(op), Attr::Scan(scan)]));
            publish(self.lane().eq(0), self.subgroup_id(), reduce(&[Attr::Alu(op)]));
            let end = if own.is_some() { self.subgroup_id() } else { self.subgroups() };
            let (first, step, start) = (self.number(0), self.number(1), [identity(op, a)]);
            let [sum] =
                self.e.stride(first, end, step, start, |slot, [sum]| [sum.with(op, read(slot))]);
            own.map_or(sum, |own| sum.with(op, own))
        } else {
            let chosen = self.index_of(self.e.term(old.operands[1]));
            publish(self.local_index().eq(chosen), self.number(0), a);
            read(self.number(0))
        };
        self.barrier(Scope::Workgroup, Semantics::WORKGROUP);
        if given.ty().is_bool() { result.ne(0) } else { result }
    }
}
