//! Side tables and queries that several passes share.

mod arrivals;
mod dense;
mod order;
mod visibility;

pub(crate) use arrivals::{Arrival, Arrivals};
pub(crate) use dense::Dense;
pub(crate) use order::{
    first_at, for_each_inst, for_each_non_arithmetic, is_branch, place_after, place_after_region,
};
pub(crate) use visibility::Visibility;

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Attr, Constant, Cursor, Function, Inst, InstRef, Module, NewInst, Op, Origin, Region,
    Space, Type, TypeKind, Value,
};

/// A short list of values that no longer borrows the module.
pub(crate) type Values = SmallVec<[Value; 8]>;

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

/// Turns a jump into an exit from `construct` that carries the same values.
pub(crate) fn make_exit(module: &mut Module, jump: Inst, construct: Inst) {
    module.set_op(jump, Op::Exit);
    module.set_attrs(jump, &[Attr::Target(construct)]);
}

/// Moves all that a region holds.
pub(crate) fn move_content(module: &mut Module, from: Region, to: Cursor) {
    if let (Some(first), Some(last)) = (module.region(from).first(), module.region(from).last()) {
        module.move_run(first, last, to);
    }
}

/// Adds an empty scope, and returns it with its region.
pub(crate) fn add_scope(
    module: &mut Module,
    at: Cursor,
    results: &[Type],
    origin: Origin,
) -> (Inst, Region) {
    let scope = module.insert(at, NewInst::new(Op::Scope, &[], results), origin);
    (scope, module.add_regions(scope, 1)[0])
}
