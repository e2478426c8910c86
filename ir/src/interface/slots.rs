//! Where the parts of an input or output lie in a stage's interface, by Vulkan's rules.

use crate::{
    BuiltIn, QualifierFlags, Qualifiers, Space, Stage, Type, TypeKind, Types, VariableDef,
};

/// The number of locations that a type takes. It saturates.
pub fn location_count(types: &Types, ty: Type, counts: &mut Counts) -> u32 {
    match (types.kind(ty), types.element(ty)) {
        (TypeKind::Struct(_), _) => counts.0.get(&ty).copied().unwrap_or_else(|| {
            let members = types.members(ty).iter();
            let each = members
                .map(|it| location_count(types, one_view(types, it.ty, it.qualifiers), counts));
            let count = each.fold(0, u32::saturating_add);
            counts.0.insert(ty, count);
            count
        }),
        (TypeKind::Array(array), _) => {
            location_count(types, array.element, counts).saturating_mul(array.length.unwrap_or(1))
        }
        (TypeKind::Matrix(_), Some(element)) => location_count(types, element, counts)
            .saturating_mul(types.child_count(ty).unwrap_or(1)),
        _ => {
            let value = types.value_type(ty).unwrap_or(ty);
            (value.count() * components_per_scalar(value)).div_ceil(4)
        }
    }
}

/// What a declaration holds for one view. An array over views takes no locations of its own.
fn one_view(types: &Types, ty: Type, qualifiers: Qualifiers) -> Type {
    match types.kind(ty) {
        TypeKind::Array(array)
            if qualifiers.flags.contains(QualifierFlags::PER_VIEW)
                && qualifiers.builtin.is_none() =>
        {
            array.element
        }
        _ => ty,
    }
}

/// The location counts that are already known. Types share their parts, so counting afresh could
/// take exponential time.
#[derive(Clone, Debug, Default)]
pub struct Counts(hashbrown::HashMap<Type, u32>);

/// How many of a location's four components one scalar of the type takes. A pointer passes as its
/// address.
pub fn components_per_scalar(ty: Type) -> u32 {
    ty.element().map_or(2, |scalar| scalar.bits().div_ceil(32))
}

/// The flags that all members of a struct share, or of the struct in an array. GLSL puts a block's
/// qualifiers on each of its members.
pub fn flags_of_every_member(types: &Types, ty: Type) -> QualifierFlags {
    let members = types.members(types.innermost(ty)).iter();
    members.map(|it| it.qualifiers.flags).reduce(QualifierFlags::intersection).unwrap_or_default()
}

/// Whether a variable's outermost array picks a vertex or a primitive, and so takes no locations.
pub fn is_arrayed(types: &Types, variable: &VariableDef, stage: Stage) -> bool {
    is_arrayed_given(types, variable, stage, |element| flags_of_every_member(types, element))
}

/// As [`is_arrayed`], for a caller that remembers what [`flags_of_every_member`] gives.
pub(super) fn is_arrayed_given(
    types: &Types,
    variable: &VariableDef,
    stage: Stage,
    member_flags: impl FnOnce(Type) -> QualifierFlags,
) -> bool {
    let Some(TypeKind::Array(array)) = variable.ty().map(|ty| types.kind(ty)) else { return false };
    let flags = variable.qualifiers.flags | member_flags(types.innermost(array.element));
    let builtin = variable.qualifiers.builtin;
    let is_of_vertex = !flags.contains(QualifierFlags::PATCH)
        && !matches!(
            builtin,
            Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner | BuiltIn::MeshViewIndices)
        );
    match (stage, variable.space()) {
        (Stage::TessControl, _) | (Stage::TessEval | Stage::Geometry, Space::Input) => is_of_vertex,
        (Stage::Fragment, Space::Input) => flags.contains(QualifierFlags::PER_VERTEX),
        (Stage::Mesh, Space::Output) => builtin != Some(BuiltIn::PrimitiveIndices),
        _ => false,
    }
}

/// Whether qualifiers name a location or a built-in.
pub fn is_placed(qualifiers: &Qualifiers) -> bool {
    qualifiers.builtin.is_some() || qualifiers.location.is_some()
}

/// A part of an input or output.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Its type.
    pub ty: Type,
    /// Its own qualifiers over those of all that it is part of. The location is its first.
    pub qualifiers: Qualifiers,
    /// The locations of the earlier elements of the arrays that it is in.
    skipped: u32,
    is_over_views: bool,
}

impl Slot {
    /// All of a variable, or, when it is arrayed, of one of its vertices.
    pub fn of(types: &Types, variable: &VariableDef, stage: Stage) -> Option<Self> {
        let whole = variable.ty()?;
        let ty = if is_arrayed(types, variable, stage) { types.element(whole)? } else { whole };
        let is_over_views = one_view(types, ty, variable.qualifiers) != ty;
        Some(Self { ty, qualifiers: variable.qualifiers, skipped: 0, is_over_views })
    }

    /// Whether it is an array with an element for each view, all of which have the same locations.
    pub fn is_over_views(self) -> bool {
        self.is_over_views
    }

    /// The number of locations that it takes.
    pub fn locations(self, types: &Types, counts: &mut Counts) -> u32 {
        let one_view = types.element(self.ty).filter(|_| self.is_over_views);
        location_count(types, one_view.unwrap_or(self.ty), counts)
    }

    /// The members of a struct. One with no location of its own follows the one before.
    pub fn members(self, types: &Types, counts: &mut Counts) -> impl Iterator<Item = Self> {
        let mut next = self.qualifiers.location;
        types.members(self.ty).iter().map(move |member| {
            let (own, mut qualifiers) = (member.qualifiers, self.qualifiers);
            qualifiers.location = own.location.map(|it| it.saturating_add(self.skipped)).or(next);
            qualifiers.component = own.component;
            qualifiers.builtin = own.builtin.or(qualifiers.builtin);
            qualifiers.stream = own.stream.or(qualifiers.stream);
            qualifiers.flags |= own.flags;
            qualifiers.access |= own.access;
            let is_over_views = one_view(types, member.ty, own) != member.ty;
            let slot = Self { ty: member.ty, qualifiers, is_over_views, ..self };
            let count = slot.locations(types, counts);
            next = qualifiers.location.map(|first| first.saturating_add(count));
            slot
        })
    }

    /// An element of an array or a column of a matrix.
    pub fn element(mut self, types: &Types, index: u32, counts: &mut Counts) -> Option<Self> {
        self.ty = types.element(self.ty)?;
        if std::mem::take(&mut self.is_over_views) {
            return Some(self);
        }
        let skipped = location_count(types, self.ty, counts).saturating_mul(index);
        self.qualifiers.location = self.qualifiers.location.map(|it| it.saturating_add(skipped));
        self.skipped = self.skipped.saturating_add(skipped);
        Some(self)
    }
}
