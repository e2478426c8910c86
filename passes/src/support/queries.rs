//! Questions about a module that several passes ask.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Attr, Constant, Def, Function, Inst, InstRef, Module, NewInst, Op, Region, Space,
    StructFlags, Type, TypeKind, Types, Value, Variable,
};

/// The body of each function that has one.
pub(crate) fn bodies(module: &Module) -> SmallVec<[Region; 8]> {
    let mut bodies = SmallVec::new();
    module.functions().filter_map(|(_, def)| def.body()).for_each(|body| bodies.push(body));
    bodies
}

/// The exports, then the function of each entry point.
pub(crate) fn roots(module: &Module) -> impl Iterator<Item = Function> {
    let exports = module.functions().filter(|(_, def)| def.linkage.is_exported());
    let entries = module.entry_points.iter().map(|entry| entry.function);
    exports.map(|(function, _)| function).chain(entries)
}

pub(crate) fn types_of(module: &Module, values: &[Value]) -> SmallVec<[Type; 8]> {
    values.iter().map(|&value| module.type_of(value)).collect()
}

#[inline]
pub(crate) fn is_undef(module: &Module, value: Value) -> bool {
    matches!(module.as_constant(value), Some(Constant::Undef))
}

#[inline]
pub(crate) fn pointee(module: &Module, pointer: Value) -> Option<Type> {
    module.types.pointee(module.type_of(pointer))
}

/// Whether an access must happen as written, even when nothing uses what it reads or writes.
#[inline]
pub(crate) fn is_observable(inst: InstRef<'_>) -> bool {
    let observable = Access::VOLATILE | Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE;
    inst.attrs().iter().any(|attr| match attr {
        Attr::Access(access) | Attr::SourceAccess(access) => access.intersects(observable),
        _ => false,
    })
}

/// Whether values of a type may meet in a parameter or a result. Backends trace a shader's handles,
/// and most of its pointers, back to one variable.
pub(crate) fn can_merge(module: &Module, ty: Type) -> bool {
    module.environment().is_kernel()
        || match module.types.kind(ty) {
            TypeKind::Numeric(_) | TypeKind::CooperativeMatrix(_) => true,
            TypeKind::Pointer(space, _) => {
                matches!(space, Space::Global | Space::Storage | Space::Workgroup)
            }
            _ => false,
        }
}

/// The constant that an ALU instruction would give on these operands.
pub(crate) fn fold(module: &mut Module, inst: Inst, operands: &[Value]) -> Option<Value> {
    let view = module.inst(inst);
    let attrs = SmallVec::<[Attr; 2]>::from_slice(view.attrs());
    let ty = module.type_of(*view.results().first()?);
    module.fold(&NewInst::new(view.op(), operands, &[ty]).attrs(&attrs).flags(view.flags()))
}

/// The case of a switch that a selector leads to.
pub(crate) fn taken_case(module: &Module, switch: InstRef<'_>, selector: u64) -> Option<Region> {
    let cases = || switch.regions().iter().copied();
    cases()
        .find(|&case| module.region(case).cases().contains(&selector))
        .or_else(|| cases().find(|&case| module.region(case).is_default()))
}

/// The variable that a chain of `member` and `index` starts at.
#[inline]
pub(crate) fn root_variable(module: &Module, mut pointer: Value) -> Option<Variable> {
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
pub(crate) fn signed_index(module: &Module, index: Value) -> Option<u32> {
    module.type_of(index).element()?.sign_extend(module.as_scalar(index)?).try_into().ok()
}

/// The values that a constant is made of, or points into.
pub(crate) fn parts_of<'c>(constant: &'c Constant<'_>) -> &'c [Value] {
    match constant {
        Constant::Aggregate(children) => children,
        Constant::Repeat(inner) | Constant::Address(inner, _) => std::slice::from_ref(inner),
        _ => &[],
    }
}

/// What a type's nested arrays hold. Any other type gives itself.
pub(crate) fn innermost_element(types: &Types, mut ty: Type) -> Type {
    while let TypeKind::Array(array) = types.kind(ty) {
        ty = array.element;
    }
    ty
}

pub(crate) fn is_block(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Struct(it) if it.flags.contains(StructFlags::BLOCK))
}

/// The alignment of an address that lies a multiple of `offset` from one aligned to `align`.
pub(crate) fn align_after(align: u32, offset: u64) -> u32 {
    1 << align.trailing_zeros().min(offset.trailing_zeros())
}
