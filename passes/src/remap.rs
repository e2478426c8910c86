//! Moves descriptors to other sets and bindings.

use std::fmt;

use spv2ir_ir::{Attr, Module, Op};

/// The place of a descriptor. It displays as `set:binding`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BindingPoint {
    /// Its set.
    pub set: u32,
    /// Its binding in the set.
    pub binding: u32,
}

impl BindingPoint {
    /// The binding `binding` of the set `set`.
    pub const fn new(set: u32, binding: u32) -> Self {
        Self { set, binding }
    }
}

impl fmt::Display for BindingPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.set, self.binding)
    }
}

/// Moves each variable that has a binding, and each `descriptor` op, to the place that `map` gives
/// for its old one. Returns whether any moved. A variable with no set, as in OpenGL, counts as being
/// in set 0, and gains a set only if it moves to another.
///
/// ```
/// # use spv2ir_passes::{BindingPoint, remap_bindings};
/// let mut module = "var @nearest: resource sampler set=1 binding=4".parse()?;
/// remap_bindings(&mut module, |old| BindingPoint::new(0, 16 * old.set + old.binding));
/// assert!(module.to_string().contains("set=0 binding=20"));
/// # Ok::<(), spv2ir_ir::ParseError>(())
/// ```
pub fn remap_bindings(
    module: &mut Module,
    mut map: impl FnMut(BindingPoint) -> BindingPoint,
) -> bool {
    let mut progress = false;
    let mut moved = |set: Option<u32>, binding: Option<u32>| {
        let old = BindingPoint::new(set.unwrap_or(0), binding?);
        let new = map(old);
        progress |= new != old;
        Some(new)
    };
    let variables: Vec<_> = module.variables().map(|(variable, _)| variable).collect();
    for variable in variables {
        let qualifiers = &mut module.variable_mut(variable).qualifiers;
        if let Some(new) = moved(qualifiers.set, qualifiers.binding) {
            qualifiers.set = (qualifiers.set.is_some() || new.set != 0).then_some(new.set);
            qualifiers.binding = Some(new.binding);
        }
    }
    let descriptors = module.insts_of(Op::Descriptor);
    let moves: Vec<_> =
        descriptors.filter_map(|it| Some((it.id(), moved(it.set(), it.binding())?))).collect();
    for (inst, new) in moves {
        for attr in module.attrs_mut(inst) {
            match attr {
                Attr::Set(set) => *set = new.set,
                Attr::Binding(binding) => *binding = new.binding,
                _ => {}
            }
        }
    }
    progress
}
