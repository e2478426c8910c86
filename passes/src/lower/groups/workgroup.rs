//! What a whole workgroup does together, through its memory.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Access, Array, Attr, Builder, BuiltIn, Constant, Cursor, InstBuf, MemoryModel, Module, Op,
    Scalar, Scope, Semantics, Sign, Space, Type, TypeKind, Value, Values,
};

use super::subgroup::identity;
use super::{Group, Lowering};
use crate::Error;
use crate::analysis::Usage;
use crate::rewrite::query::{align_after, pointee};
use crate::rewrite::{Term, formula};

/// The bytes of a subgroup's slot in the scratch memory.
const SLOT: u32 = 8;

impl Lowering<'_> {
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
            let parts = whole.parts().iter().map(|&part| fill(module, part, known));
            parts.max().unwrap_or(Fill::Nothing)
        }
        _ => Fill::Other,
    };
    known.insert(value, found);
    found
}

/// Has each entry point start by zeroing the workgroup variables that ask for it, and drops the
/// initializers that ask for nothing.
pub(super) fn zero_variables(module: &mut Module, lowering: &Lowering<'_>) -> Result<bool, Error> {
    let mut known = HashMap::new();
    let fills: HashMap<_, _> = (module.variables())
        .filter(|(_, def)| def.space() == Space::Workgroup)
        .filter_map(|(variable, def)| Some((variable, fill(module, def.initializer?, &mut known))))
        .filter(|&(_, fill)| fill != Fill::Other)
        .collect();
    if fills.is_empty() {
        return Ok(false);
    }
    let zeroed_in = |usage: Usage| -> Vec<_> {
        let zeroed = usage.variables().iter().filter(|it| fills.get(&it.0) == Some(&Fill::Zeros));
        zeroed.map(|it| module.variable(it.0).pointer()).collect()
    };
    let (mut plans, mut seen) = (Vec::new(), HashSet::new());
    for (entry, usage) in module.entry_points.iter().zip(Usage::try_of_each(module)) {
        let zeroed = zeroed_in(usage?);
        let body = module.function(entry.function).body();
        let body = body.filter(|_| !zeroed.is_empty() && seen.insert(entry.function));
        plans.extend(body.map(|body| (body, zeroed)));
    }
    for (body, zeroed) in plans {
        formula(&mut Builder::new(module, Cursor::Start(body)), |f| {
            let group = lowering.group(f);
            zeroed.into_iter().for_each(|pointer| group.zero(pointer));
            group.barrier(Scope::Workgroup, Semantics::WORKGROUP);
        });
        module.check_room(0)?;
    }
    fills.keys().for_each(|&variable| module.variable_mut(variable).initializer = None);
    Ok(true)
}

impl<'f> Group<'f> {
    fn barrier(self, scope: Scope, memory: Semantics) {
        let semantics = Attr::Semantics(Semantics::ACQUIRE | Semantics::RELEASE | memory);
        let attrs = [Attr::Scope(scope), Attr::MemoryScope(scope), semantics];
        self.f.builder().effect(Op::Barrier, &[], &attrs);
    }

    /// The attributes of an access that a barrier must order. In the Vulkan memory model, it does not
    /// order a plain one.
    fn shared_access(self, align: u32, direction: Access) -> Vec<Attr> {
        let mut attrs = vec![Attr::Align(align)];
        if self.f.module().memory_model == MemoryModel::Vulkan {
            let access = Access::NON_PRIVATE | direction;
            attrs.extend([Attr::Access(access), Attr::MemoryScope(Scope::Workgroup)]);
        }
        attrs
    }

    fn store(self, base: Value, offset: Term<'f>, value: Term<'f>) {
        let attrs = self.shared_access(value.scalar().bytes(), Access::MAKE_AVAILABLE);
        self.f.builder().effect(Op::StoreAt, &[base, offset.value, value.value], &attrs);
    }

    /// The size and the alignment of what a pointer points to.
    fn layout(self, pointer: Value) -> (u64, u32) {
        let module = self.f.module();
        let ty = pointee(&module, pointer).unwrap_or(Type::I32);
        (module.types.size(ty), module.types.align(ty))
    }

    fn zero(self, variable: Value) {
        let (size, align) = self.layout(variable);
        let unit = if size % 4 == 0 && align >= 4 { 4 } else { 1 };
        let scalar = if unit == 4 { Scalar::I32 } else { Scalar::I8 };
        let count = self.f.constant(Type::I32, (size / unit) as i64);
        self.f.stride(self.local_index(), count, self.invocations(), [], |index, []| {
            self.store(variable, index * unit as i64, self.f.constant(Type::scalar(scalar), 0));
            []
        });
    }

    /// Each invocation copies its share at once, so the event has nothing to track.
    pub(super) fn async_copy(self, old: &InstBuf) -> Term<'f> {
        let [to, from, count, stride, event] =
            [0, 1, 2, 3, 4].map(|at| self.f.term(old.operands()[at]));
        let (first, step) = match old.scope() {
            Some(Scope::Subgroup) => (self.lane(), self.builtin(BuiltIn::SubgroupSize, Type::I32)),
            _ => (self.local_index(), self.invocations()),
        };
        let [first, step] = [first, step].map(|it| it.resize(Sign::Unsigned, count.scalar()));
        let (size, natural) = self.layout(to.value);
        let (size, unit) = (size as u32, old.stride().unwrap_or(size as u32));
        let is_dense = |side: Term<'_>| side.ty().points_into(Space::Workgroup);
        let bytes = |side| if is_dense(side) { size } else { unit };
        let align = |side, given: Option<u32>| {
            let align = align_after(given.unwrap_or(natural), bytes(side).into());
            Some(align).filter(|&align| align != natural)
        };
        let attrs = [
            old.access().map(Attr::Access),
            align(to, old.align()).map(Attr::Align),
            old.memory_scope().map(Attr::MemoryScope),
            old.source_access().map(Attr::SourceAccess),
            align(from, old.source_align()).map(Attr::SourceAlign),
            old.source_scope().map(Attr::SourceScope),
        ];
        let attrs: Vec<_> = attrs.into_iter().flatten().collect();
        self.f.stride(first, count, step, [], |index, []| {
            let elements = [to, from].map(|side| {
                let (index, bytes) =
                    (if is_dense(side) { index } else { index * stride }, bytes(side));
                self.f.builder().element(side, index, bytes)
            });
            self.f.builder().effect(Op::Copy, &elements, &attrs);
            []
        });
        event
    }

    pub(super) fn wait_events(self, old: &InstBuf) -> Values {
        let scope = old.scope().unwrap_or(Scope::Workgroup);
        self.barrier(scope, Semantics::WORKGROUP | Semantics::GLOBAL);
        Values::new()
    }

    pub(super) fn workgroup_vote(self, old: &InstBuf) -> Term<'f> {
        let op = if old.op() == Op::WorkgroupAll { Op::And } else { Op::Or };
        self.f.build(|b| b.workgroup_reduce(old.operands()[0], op))
    }

    /// A reduction or a broadcast. The second barrier frees the scratch memory for the next one.
    pub(super) fn through_memory(self, old: &InstBuf, scratch: Value) -> Term<'f> {
        let given = self.f.term(old.operands()[0]);
        let a = if given.ty().is_bool() { self.number(1).or_else(given, 0) } else { given };
        let (op, scan, ty) = (old.alu(), old.scan(), a.ty());
        let publish = |writes: Term<'f>, slot: Term<'f>, value| {
            let choice = self.f.builder().begin_if(writes.value);
            self.store(scratch, slot * i64::from(SLOT), value);
            self.f.builder().end_if(choice, &[]);
            self.barrier(Scope::Workgroup, Semantics::WORKGROUP);
        };
        let read = |slot: Term<'f>| {
            let offset = slot * i64::from(SLOT);
            let attrs = self.shared_access(SLOT, Access::MAKE_VISIBLE);
            self.f.build(|b| b.value(Op::LoadAt, &[scratch, offset.value], &attrs, ty))
        };
        let result = if let Some(op) = op {
            let reduce = |attrs: &[Attr]| {
                self.f.build(|b| b.apply_with(Op::SubgroupReduce, &[a.value], attrs, ty))
            };
            let own = scan.map(|scan| reduce(&[Attr::Alu(op), Attr::Scan(scan)]));
            publish(self.lane().eq(0), self.subgroup_id(), reduce(&[Attr::Alu(op)]));
            let end = if own.is_some() { self.subgroup_id() } else { self.subgroups() };
            let (first, step, start) = (self.number(0), self.number(1), [identity(op, a)]);
            let [sum] =
                self.f.stride(first, end, step, start, |slot, [sum]| [sum.with(op, read(slot))]);
            own.map_or(sum, |own| sum.with(op, own))
        } else {
            let chosen = self.index_of(self.f.term(old.operands()[1]));
            publish(self.local_index().eq(chosen), self.number(0), a);
            read(self.number(0))
        };
        self.barrier(Scope::Workgroup, Semantics::WORKGROUP);
        if given.ty().is_bool() { result.ne(0) } else { result }
    }
}
