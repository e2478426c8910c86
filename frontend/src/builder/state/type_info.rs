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
    /// A pointer whose OpTypePointer is yet to come.
    Forward(StorageClass),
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
    #[inline(always)]
    pub fn type_id(&self, id: Id) -> Result<TypeId> {
        self.type_and_value(id).map(|(ty, _)| ty)
    }

    /// A type, and its [`TypeInfo::value`].
    #[inline(always)]
    pub fn type_and_value(&self, id: Id) -> Result<(TypeId, Option<Type>)> {
        match self.ids.get(id).meaning {
            Meaning::Type(ty, value) => Ok((ty, value)),
            _ => Err(self.not_a(id, "a type")),
        }
    }

    #[inline(always)]
    pub fn info(&self, ty: TypeId) -> &TypeInfo {
        &self.types[ty.0 as usize]
    }

    #[inline(always)]
    pub fn kind(&self, ty: TypeId) -> Kind {
        self.info(ty).kind
    }

    #[inline(always)]
    pub fn memory_type(&self, ty: TypeId) -> Result<Type> {
        let info = self.info(ty);
        info.memory.ok_or_else(|| error!(Invalid, "no object can have the type %{}", info.id))
    }

    #[inline]
    pub fn value_type(&self, ty: TypeId) -> Result<Type> {
        self.info(ty).value.ok_or_else(|| self.not_a_value_type(ty))
    }

    #[cold]
    pub fn not_a_value_type(&self, ty: TypeId) -> crate::Error {
        error!(Invalid, "the type %{} is not a scalar, vector, pointer or handle", self.info(ty).id)
    }

    #[inline(always)]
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
    #[inline(always)]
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

    /// How many children an aggregate has. An array of open length may have as many as are `given`.
    #[inline]
    pub fn constituent_count(&self, ty: Type, given: usize) -> Option<u32> {
        self.module.types.child_count(ty).or_else(|| self.open_length(ty).map(|_| given as u32))
    }

    #[cold]
    pub fn open_length(&self, ty: Type) -> Option<Value> {
        let TypeKind::Array(array) = self.module.types.kind(ty) else { return None };
        Some(array.open_length?.value)
    }

    pub fn has_runtime_length(&self, ty: Type) -> bool {
        self.module.types.traits(ty).contains(spv2ir_ir::TypeTraits::RUNTIME_ARRAY)
    }

    #[inline(always)]
    pub fn add_type(&mut self, id: Id, kind: Kind, memory: Option<Type>) -> (TypeId, Option<Type>) {
        let value = memory.and_then(|ty| self.module.types.value_type(ty));
        self.types.push(TypeInfo::new(id, kind, memory, value));
        (TypeId(self.types.len() as u32 - 1), value)
    }

    #[inline(always)]
    pub fn define_type(&mut self, kind: Kind, memory: Option<Type>) -> Result {
        self.note_type(kind, memory);
        let (ty, value) = self.add_type(self.outcome.id, kind, memory);
        self.define_as(Meaning::Type(ty, value))
    }

    /// Completes the aggregate type that was just defined.
    pub fn mark_aggregate(&mut self, is_buffer_block: bool, holds: Holds) {
        if let Some(latest) = self.types.last_mut() {
            (latest.is_buffer_block, latest.holds) = (is_buffer_block, holds);
        }
    }
}
