//! What several backends ask about aggregate constants.

use spv2ir_ir::{Constant, Module, Type, Value};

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
