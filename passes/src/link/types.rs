//! Compares types across modules.

use hashbrown::HashSet;
use spv2ir_ir::{Module, Scalar, Type, TypeKind, Types};

use super::plan::Thing;

/// Compares an import with an export by structure and layout, without names and signs.
pub(super) struct Comparison<'m> {
    import: &'m Module,
    export: &'m Module,
    agreed: HashSet<(Type, Type)>,
}

impl<'m> Comparison<'m> {
    pub fn new(import: &'m Module, export: &'m Module) -> Self {
        Self { import, export, agreed: HashSet::new() }
    }

    /// A phrase that completes "they differ in".
    pub fn difference(&mut self, import: Thing, export: Thing) -> Option<String> {
        match (import, export) {
            (Thing::Function(a), Thing::Function(b)) => {
                let (a, b) = (self.import.function(a), self.export.function(b));
                if a.params.len() != b.params.len() {
                    return Some("their numbers of parameters".into());
                }
                match a.params.iter().zip(&b.params).position(|(a, b)| !self.agree(a.ty, b.ty)) {
                    Some(position) => Some(format!("the type of parameter {}", position + 1)),
                    None => {
                        (!self.both_agree(a.result, b.result)).then(|| "their result types".into())
                    }
                }
            }
            (Thing::Variable(a), Thing::Variable(b)) => {
                let (a, b) = (self.import.variable(a), self.export.variable(b));
                if a.space() != b.space() {
                    return Some("their address spaces".into());
                }
                (!self.both_agree(a.ty(), b.ty())).then(|| "their types".into())
            }
            _ => Some("kind: one is a function, and the other a variable".into()),
        }
    }

    fn both_agree(&mut self, a: Option<Type>, b: Option<Type>) -> bool {
        a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| self.agree(a, b))
    }

    fn agree(&mut self, a: Type, b: Type) -> bool {
        // A disagreement ends the whole comparison, so a pair that was met before agreed.
        if !self.agreed.insert((a, b)) {
            return true;
        }
        let (ours, theirs) = (&self.import.types, &self.export.types);
        match (ours.kind(a), theirs.kind(b)) {
            // Each module has its own open constants.
            (a, b) if a.open_sizes().chain(b.open_sizes()).next().is_some() => false,
            (TypeKind::Numeric(_), TypeKind::Numeric(_)) => a.signless() == b.signless(),
            (TypeKind::Pointer(space, a), TypeKind::Pointer(other, b)) => {
                let pointees =
                    a.filter(|&a| !is_opaque(ours, a)).zip(b.filter(|&b| !is_opaque(theirs, b)));
                space == other && pointees.is_none_or(|(a, b)| self.agree(a, b))
            }
            (TypeKind::Array(x), TypeKind::Array(y)) => {
                (x.length, ours.stride(a)) == (y.length, theirs.stride(b))
                    && self.agree(x.element, y.element)
            }
            (TypeKind::Struct(_), TypeKind::Struct(_)) => {
                let (a, b) = (ours.members(a), theirs.members(b));
                a.len() == b.len()
                    && a.iter()
                        .zip(b)
                        .all(|(a, b)| a.offset() == b.offset() && self.agree(a.ty, b.ty))
            }
            (a, b) => a == b,
        }
    }
}

/// Whether it is what a compiler writes for a pointee that it does not know: a byte, or a struct
/// with no members.
fn is_opaque(types: &Types, pointee: Type) -> bool {
    pointee.signless() == Type::scalar(Scalar::I8) || types.child_count(pointee) == Some(0)
}
