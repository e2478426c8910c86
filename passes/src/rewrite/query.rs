//! Small questions about a module.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Attr, BuiltIn, CallGraph, Class, Constant, Def, EntryPoint, Function, Hints, Inst,
    InstRef, Module, Op, Properties, Region, Rule, Space, Type, TypeKind, Types, Value, Variable,
};

/// The body of each function that has one.
pub fn bodies(module: &Module) -> SmallVec<[Region; 8]> {
    let mut bodies = SmallVec::new();
    module.functions().filter_map(|(_, def)| def.body()).for_each(|body| bodies.push(body));
    bodies
}

/// The exports, then the function of each entry point.
pub fn roots(module: &Module) -> impl Iterator<Item = Function> {
    let exports = module.functions().filter(|(_, def)| def.linkage.is_exported());
    let entries = module.entry_points.iter().map(|entry| entry.function);
    exports.map(|(function, _)| function).chain(entries)
}

/// Refuses a module whose specialization constants are still open, in the name of a pass. Every
/// lowering starts here, so it also refuses one whose entry points are too much work together.
pub fn require_specialized(module: &Module, pass: &'static str) -> Result<(), crate::Error> {
    let refusal = |reason| crate::Error::Unsupported { pass, reason };
    module.check_specialized().map_err(|open| refusal(open.to_string()))?;
    Ok(crate::entry_budget::check_lowering(module)?)
}

/// Whether a value is the undefined constant.
#[inline]
pub fn is_undef(module: &Module, value: Value) -> bool {
    matches!(module.as_constant(value), Some(Constant::Undef))
}

/// What a typed pointer points to.
#[inline]
pub fn pointee(module: &Module, pointer: Value) -> Option<Type> {
    module.types.pointee(module.type_of(pointer))
}

/// Whether an access must happen as written, even when nothing uses what it reads or writes.
#[inline]
pub fn is_observable(inst: InstRef<'_>) -> bool {
    let observable = Access::VOLATILE | Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE;
    inst.attrs().iter().any(|attr| match attr {
        Attr::Access(access) | Attr::SourceAccess(access) => access.intersects(observable),
        _ => false,
    })
}

/// Whether values of a type may meet in a parameter or a result. Backends trace a shader's handles,
/// and most of its pointers, back to one variable.
pub fn can_merge(module: &Module, ty: Type) -> bool {
    module.environment().is_kernel()
        || match module.types.kind(ty) {
            TypeKind::Numeric(_) | TypeKind::CooperativeMatrix(_) => true,
            TypeKind::Pointer(space, _) => {
                matches!(space, Space::Global | Space::Storage | Space::Workgroup)
            }
            _ => false,
        }
}

/// The case of a switch that a selector leads to.
pub fn taken_case(module: &Module, switch: InstRef<'_>, selector: u64) -> Option<Region> {
    let cases = || switch.regions().iter().copied();
    cases()
        .find(|&case| module.region(case).cases().contains(&selector))
        .or_else(|| cases().find(|&case| module.region(case).is_default()))
}

/// The variable that a chain of `member` and `index` starts at.
#[inline]
pub fn root_variable(module: &Module, mut pointer: Value) -> Option<Variable> {
    while let Some(deref) =
        module.producer(pointer).filter(|it| matches!(it.op(), Op::Member | Op::Index))
    {
        pointer = deref.operands()[0];
    }
    match module.def(pointer) {
        Def::Variable(variable) => Some(variable),
        _ => None,
    }
}

/// The number that a signed index has, if it is constant and not negative.
#[inline]
pub fn signed_index(module: &Module, index: Value) -> Option<u32> {
    module.type_of(index).element()?.sign_extend(module.as_scalar(index)?).try_into().ok()
}

/// Whether an op can take a pointer. Of arithmetic, only `select` can.
#[inline(always)]
pub fn may_use_pointer(op: Op) -> bool {
    op.info().class != Class::Alu || op == Op::Select
}

/// Whether an instruction has a pointer among its operands.
#[inline]
pub fn uses_pointer(module: &Module, inst: InstRef<'_>) -> bool {
    may_use_pointer(inst.op())
        && inst.operands().iter().any(|&operand| module.type_of(operand).is_pointer())
}

/// Whether an op reads or writes at a base and an offset, which are its first two operands.
#[inline]
pub fn is_access_at(op: Op) -> bool {
    use Op::*;
    matches!(op, LoadAt | StoreAt | LoadIf | StoreIf)
        || matches!(op, AtomicLoadAt | AtomicStoreAt | AtomicAt | AtomicCompareExchangeAt)
}

/// The type of the value that such an access moves, or one to a lowered input or output.
pub fn accessed_type(module: &Module, access: InstRef<'_>) -> Type {
    module.type_of(access.results().first().copied().unwrap_or_else(|| access.operands()[2]))
}

/// The condition of a `load_if` or a `store_if`.
pub fn predicate(access: InstRef<'_>) -> Option<Value> {
    access.operands().last().copied().filter(|_| matches!(access.op(), Op::LoadIf | Op::StoreIf))
}

/// Whether a pointer is a variable or a `local`.
pub fn is_object(module: &Module, pointer: Value) -> bool {
    matches!(module.def(pointer), Def::Variable(_))
        || module.producer(pointer).is_some_and(|inst| inst.op() == Op::Local)
}

/// Whether a pointer points to an array of buffers, whose elements are not side by side in memory.
pub fn is_descriptor_array(types: &Types, pointer: Type) -> bool {
    let is_array = |ty: Type| !ty.is_numeric() && matches!(types.kind(ty), TypeKind::Array(_));
    let holds_blocks = |ty| is_array(ty) && types.is_block(types.innermost(ty));
    pointer.points_into_buffer() && types.pointee(pointer).is_some_and(holds_blocks)
}

/// The number of descriptors in a type, unless it is open or known only at run time.
pub fn descriptor_count(types: &Types, mut ty: Type) -> Option<u64> {
    let mut count = 1_u64;
    while let TypeKind::Array(array) = types.kind(ty) {
        (count, ty) = (count.saturating_mul(types.child_count(ty)?.into()), array.element);
    }
    Some(count)
}

/// Whether an op gives its first operand as some other invocation has it.
pub fn moves_between_invocations(op: Op) -> bool {
    op.info().class == Class::Group
        && op.info().results == [Rule::Same]
        && !matches!(op, Op::SubgroupReduce | Op::WorkgroupReduce | Op::WriteInvocation)
}

/// Whether a built-in can have another value after a repack.
pub fn changes_at_repack(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        builtin,
        SubgroupSize
            | SubgroupId
            | NumSubgroups
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
            | WarpId
            | SmId
            | CoreIdArm
            | WarpIdArm
    )
}

/// Whether a pure op may depend on the invocation's place in its subgroup, or on that one's size.
pub fn depends_on_subgroup(inst: InstRef<'_>) -> bool {
    match inst.op() {
        Op::SystemValue => inst.builtin().is_some_and(changes_at_repack),
        Op::Intrinsic => inst.properties().intersects(Properties::DIVERGENT | Properties::UNIFORM),
        _ => matches!(inst.info().class, Class::Group | Class::Matrix),
    }
}

/// Whether an instruction itself may repack. An imported shader function may do anything.
pub fn may_repack(module: &Module, inst: InstRef<'_>) -> bool {
    let is_import = |callee| module.function(callee).body().is_none();
    inst.properties().contains(Properties::REPACKS)
        || inst.op() == Op::Call
            && !module.environment().is_kernel()
            && inst.callee().is_some_and(is_import)
}

/// The exits of an `if` that does nothing but choose between numbers, and may become a `select`.
#[inline]
pub fn selection_exits<'m>(module: &'m Module, construct: InstRef<'m>) -> Option<[InstRef<'m>; 2]> {
    let exit = |position: usize| {
        let first = module.inst(module.region(construct.regions()[position]).first()?);
        (first.op() == Op::Exit && first.target() == Some(construct.id())).then_some(first)
    };
    (construct.op() == Op::If).then(|| Some([exit(0)?, exit(1)?]))?.filter(|_| {
        construct.results().iter().all(|&result| module.type_of(result).is_numeric())
            && !construct.hints().is_some_and(|hints| hints.contains(Hints::DONT_FLATTEN))
    })
}

/// The alignment of an address that lies a multiple of `offset` from one aligned to `align`.
pub fn align_after(align: u32, offset: u64) -> u32 {
    1 << align.trailing_zeros().min(offset.trailing_zeros())
}

/// The first of what was written between `before` and `inst`, or else `inst`.
#[inline]
pub fn first_after(module: &Module, before: Option<Inst>, inst: Inst) -> Inst {
    let first = match before {
        Some(before) => module.inst(before).next(),
        None => module.region(module.inst(inst).parent()).first(),
    };
    first.unwrap_or(inst)
}

/// The bodies that only the entry points that `picks` accepts run, and whether they share any other
/// function with the rest.
pub(crate) fn own_bodies(
    module: &Module,
    picks: impl Fn(&EntryPoint) -> bool,
) -> (Vec<Region>, bool) {
    if !module.entry_points.iter().any(&picks) {
        return (Vec::new(), false);
    }
    let graph = CallGraph::of(module);
    let [picked, mut others] = [true, false].map(|wanted| {
        let entries = module.entry_points.iter().filter(|entry| picks(entry) == wanted);
        graph.callees_first(entries.map(|entry| entry.function)).unwrap_or_default()
    });
    others.sort_unstable();
    let is_own = |function: &&Function| others.binary_search(function).is_err();
    let own = picked.iter().filter(is_own).filter_map(|&it| module.function(it).body());
    (own.collect(), !picked.iter().all(|it| is_own(&it)))
}

/// The bodies that run under the entry points with some mode, which is named `what`.
///
/// # Errors
/// When another entry point runs one of them too.
pub(crate) fn bodies_under(
    module: &Module,
    pass: &'static str,
    what: &str,
    has_mode: impl Fn(&EntryPoint) -> bool,
) -> Result<Vec<Region>, crate::Error> {
    let (bodies, is_shared) = own_bodies(module, has_mode);
    if is_shared {
        let reason = format!("entry points that share code differ in {what}, so take each alone");
        return Err(crate::Error::Unsupported { pass, reason });
    }
    Ok(bodies)
}
