//! What several backends ask about a module.

use spv2ir_ir::{
    Constant, Image, InstRef, MemoryModel, Module, Op, Semantics, Type, TypeKind, Value,
};
use spv2ir_passes::analysis::Usage;

/// The children that a constant spells out or repeats, each with its type and offset in a `ty`.
pub(crate) fn children(
    module: &Module,
    aggregate: Value,
    ty: Type,
) -> impl Iterator<Item = (Value, Type, u64)> {
    (0..module.types.child_count(ty).unwrap_or(0)).map_while(move |index| {
        let child = match module.as_constant(aggregate)? {
            Constant::Aggregate(children) => *children.get(index as usize)?,
            Constant::Repeat(child) => child,
            _ => return None,
        };
        module.types.child(ty, index).map(|(ty, offset)| (child, ty, offset))
    })
}

/// The instructions that an entry point reaches.
pub(crate) fn reached<'m>(module: &'m Module, usage: &Usage) -> impl Iterator<Item = InstRef<'m>> {
    let bodies = usage.functions().iter().filter_map(|&function| module.function(function).body());
    bodies.flat_map(|body| module.insts_in(body))
}

/// The type of the image that an instruction's first operand is, or points to.
pub(crate) fn image_of(module: &Module, inst: InstRef<'_>) -> Option<Image> {
    let ty = module.type_of(inst.operands()[0]);
    match module.types.kind(module.types.pointee(ty).unwrap_or(ty)) {
        TypeKind::Image(image) | TypeKind::SampledImage(image) => Some(image),
        _ => None,
    }
}

/// What a barrier orders. GLSL's `barrier()` covers shared variables whether or not its compiler
/// says so.
pub(crate) fn barrier_semantics(module: &Module, inst: InstRef<'_>) -> Semantics {
    let implied = match (inst.op(), module.memory_model) {
        (Op::WaitEvents, _) => Semantics::WORKGROUP | Semantics::GLOBAL,
        (Op::Barrier, MemoryModel::Glsl) => Semantics::WORKGROUP,
        _ => Semantics::empty(),
    };
    inst.semantics().unwrap_or_default() | implied
}
