//! What several backends ask about arrays, blocks and their constants.

use spv2ir_ir::{Constant, Module, StructFlags, Type, TypeKind, Types, Value};

/// A type without the arrays around it.
pub(crate) fn innermost(types: &Types, mut ty: Type) -> Type {
    while let TypeKind::Array(array) = types.kind(ty) {
        ty = array.element;
    }
    ty
}

/// Whether a type is a block, or an array of blocks.
pub(crate) fn is_block(types: &Types, ty: Type) -> bool {
    let kind = types.kind(innermost(types, ty));
    matches!(kind, TypeKind::Struct(declared) if declared.flags.contains(StructFlags::BLOCK))
}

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
