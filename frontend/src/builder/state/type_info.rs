//! What the builder knows of a SPIR-V type, beyond the IR type that it became.

use std::ops::Range;

use spirv::{Capability, StorageClass};

use crate::builder::prelude::*;

/// A place in [`Builder::types`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

/// A run of [`Builder::type_lists`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TypeList {
    pub start: u32,
    pub len: u32,
}

impl TypeList {
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PointerType {
    pub class: StorageClass,
    /// None for an untyped pointer.
    pub pointee: Option<TypeId>,
    pub stride: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Void,
    Scalar,
    Vector(TypeId),
    Matrix(TypeId),
    Array(TypeId),
    Struct(TypeList),
    Pointer(PointerType),
    /// A pointer whose OpTypePointer is yet to come, and the offset of its announcement.
    Forward(StorageClass, u32),
    Function(TypeId, TypeList),
    CooperativeMatrix(TypeId),
    Handle,
}

/// What a type is, or has among its parts.
#[derive(Clone, Copy, Default)]
pub struct Holds {
    /// A handle or a cooperative matrix, whose bits only the device knows.
    pub opaque: bool,
    pub empty_array: bool,
}

impl std::ops::BitOrAssign for Holds {
    #[inline]
    fn bitor_assign(&mut self, part: Self) {
        self.opaque |= part.opaque;
        self.empty_array |= part.empty_array;
    }
}

#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub id: Id,
    pub kind: Kind,
    /// None for void and functions.
    pub memory: Option<Type>,
    /// None for aggregates too.
    pub value: Option<Type>,
    /// It is a struct decorated BufferBlock, or an array of them.
    pub is_buffer_block: bool,
    /// It is a struct that a buffer has already been found to hold.
    pub is_layout_checked: bool,
    /// It is an array whose length is specialized to 0, and which has one element in the IR.
    pub is_empty_array: bool,
    pub holds: Holds,
}

impl TypeInfo {
    #[inline(always)]
    pub fn new(id: Id, kind: Kind, memory: Option<Type>, value: Option<Type>) -> Self {
        let opaque = matches!(kind, Kind::Handle | Kind::CooperativeMatrix(_));
        Self {
            id,
            kind,
            memory,
            value,
            is_buffer_block: false,
            is_layout_checked: false,
            is_empty_array: false,
            holds: Holds { opaque, empty_array: false },
        }
    }
}

impl Builder<'_> {
    #[inline]
    pub fn type_id(&self, id: Id) -> Result<TypeId> {
        match self.ids.get(id).meaning {
            Meaning::Type(ty, _) => Ok(ty),
            _ => Err(self.not_a(id, "a type")),
        }
    }

    #[inline]
    pub fn info(&self, ty: TypeId) -> &TypeInfo {
        &self.types[ty.0 as usize]
    }

    #[inline]
    pub fn kind(&self, ty: TypeId) -> Kind {
        self.info(ty).kind
    }

    #[inline]
    pub fn memory_type(&self, ty: TypeId) -> Result<Type> {
        let info = self.info(ty);
        info.memory.ok_or_else(|| error!(Invalid, "no object can have the type %{}", info.id))
    }

    #[inline]
    pub fn value_type(&self, ty: TypeId) -> Result<Type> {
        let info = self.info(ty);
        info.value.ok_or_else(|| {
            error!(Invalid, "the type %{} is not a scalar, vector, pointer or handle", info.id)
        })
    }

    /// The IR type of the current instruction's result, which is not an aggregate.
    #[inline]
    pub fn result_type(&self) -> Result<Type> {
        self.value_type(self.outcome.ty)
    }

    #[inline]
    pub fn pointer_type(&self, ty: TypeId) -> Result<PointerType> {
        match self.kind(ty) {
            Kind::Pointer(pointer) => Ok(pointer),
            _ => invalid!("the type %{} is not a pointer", self.info(ty).id),
        }
    }

    /// Whether a value of this type can be a SPIR-V vector. One of one component is an IR scalar.
    #[inline]
    pub fn can_be_vector(&self, ty: Type) -> bool {
        ty.is_vector() || ty.is_scalar() && self.declared.has(Capability::LongVectorEXT)
    }

    /// The type of a member, element, column or component.
    #[inline]
    pub fn child_type(&self, ty: TypeId, index: u32) -> Result<TypeId> {
        match self.kind(ty) {
            Kind::Vector(child)
            | Kind::Matrix(child)
            | Kind::Array(child)
            | Kind::CooperativeMatrix(child) => Ok(child),
            Kind::Struct(members) if index < members.len => {
                Ok(self.type_lists[(members.start + index) as usize])
            }
            Kind::Struct(_) => invalid!("the struct %{} has no member {index}", self.info(ty).id),
            _ => invalid!("the type %{} is not a composite", self.info(ty).id),
        }
    }

    /// The type itself, unless it is an array.
    #[inline]
    pub fn innermost_element(&self, mut ty: TypeId) -> TypeId {
        while let Kind::Array(element) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// Checks that `what` has the type that it must have.
    #[inline]
    pub fn check_type(&mut self, found: TypeId, expected: TypeId, what: &str) -> Result {
        if found == expected { Ok(()) } else { self.check_distinct_types(found, expected, what) }
    }

    /// Whether two aggregates differ at most in layout, names and signs.
    pub fn are_twins(&self, a: TypeId, b: TypeId) -> bool {
        let types = &self.module.types;
        self.info(a).memory.zip(self.info(b).memory).is_some_and(|(a, b)| {
            types.is_aggregate(a)
                && types.is_aggregate(b)
                && types.same_shape(a, b)
                && types.split_count(a) == types.split_count(b)
        })
    }

    #[cold]
    pub fn wrong_type(&self, found: TypeId, expected: TypeId, what: &str) -> crate::Error {
        let (found, expected) = (self.info(found).id, self.info(expected).id);
        error!(Invalid, "{what} must have the type %{expected}, but has %{found}")
    }

    #[cold]
    fn check_distinct_types(&mut self, found: TypeId, expected: TypeId, what: &str) -> Result {
        let (a, b) = (*self.info(found), *self.info(expected));
        let error = self.wrong_type(found, expected, what);
        match (a.kind, b.kind) {
            (Kind::Pointer(from), Kind::Pointer(to)) if from.class != to.class => {
                Err(self.class_mismatch(from.class, to.class, what))
            }
            (Kind::Pointer(from), Kind::Pointer(to)) if from.pointee == to.pointee => Ok(()),
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) => Err(error),
            // A second declaration, or the other signedness: the bits mean the same.
            _ if a.value.is_some() && a.value == b.value => self.tolerate(error),
            _ if a.memory.is_some() && a.memory == b.memory => self.tolerate(error),
            _ => Err(error),
        }
    }
}
