//! The table of a module's types. A type refers only to earlier ones, so none is recursive.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::handle::TypeBrand;
use super::layout::Facts;
use super::{
    CooperativeMatrix, Matrix, MatrixLayout, Member, Struct, StructFlags, Type, TypeKind,
    TypeTraits,
};
use crate::brand::Brand;
use crate::list::Pool;
use crate::{Name, Space};

/// Why a type cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TypeError {
    /// It nests deeper than [`Types::MAX_DEPTH`].
    #[error("types nest more than {} deep", Types::MAX_DEPTH)]
    TooDeep,
    /// A member's offset or an array's stride does not fit in 32 bits.
    #[error("a member's offset or an array's stride would be 4 GiB or more")]
    TooLarge,
    /// The table is full.
    #[error("there are too many types")]
    TooMany,
    /// Its parts are not what its kind needs, such as a matrix of integers.
    #[error("the parts of the type do not fit its kind")]
    Malformed,
}

/// Allocators serve up to a kibibyte fastest.
const FIRST_ROOM: usize = 1024 / size_of::<Entry>();

#[derive(Clone, Debug)]
struct Entry {
    kind: TypeKind,
    facts: Facts,
    /// The type of each child of an array or matrix.
    child: Option<Type>,
}

/// The types of a module.
#[derive(Clone, Debug)]
pub struct Types {
    entries: Vec<Entry>,
    members: Pool<Member>,
    /// The first `hashed` entries. A table with few is searched instead.
    interned: HashTable<u32>,
    hashed: u32,
    hasher: DefaultHashBuilder,
    all_traits: TypeTraits,
    /// Whether some struct has a protected member, so that a pointer to a number may lie beside one.
    pub(crate) has_protected_members: bool,
    pub(crate) pointer_bytes: u32,
    brand: TypeBrand,
}

impl Types {
    /// The deepest nesting of a type. Code may recurse over a type's parts.
    pub const MAX_DEPTH: u32 = 300;
    /// The most leaves that an aggregate is split into. A larger one stays in memory.
    pub const MAX_SPLIT_LEAVES: u32 = 32;

    pub(crate) fn new(pointer_bytes: u32, brand: Brand) -> Self {
        Self {
            entries: Vec::new(),
            members: Pool::with_capacity(0),
            interned: HashTable::new(),
            hashed: 0,
            hasher: DefaultHashBuilder::default(),
            all_traits: TypeTraits::empty(),
            has_protected_members: false,
            pointer_bytes,
            brand: brand.narrow(),
        }
    }

    /// No struct is ever looked up by its definition, so its hash may go stale.
    pub(crate) fn strip_names(&mut self) {
        for entry in &mut self.entries {
            if let TypeKind::Struct(declared) = &mut entry.kind {
                declared.name = Name::EMPTY;
                self.members[declared.members].iter_mut().for_each(|it| it.name = Name::EMPTY);
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.entries.as_slice()) + self.members.bytes()
    }

    /// The type of a kind. Structs are made by [`Self::add_struct`].
    #[inline]
    pub fn intern(&mut self, kind: TypeKind) -> Result<Type, TypeError> {
        let child = match kind {
            TypeKind::Numeric(ty) if ty.is_numeric() => return Ok(ty),
            TypeKind::Pointer(space, None) => return Ok(Type::untyped_pointer(space)),
            TypeKind::Pointer(space, Some(pointee)) => return self.pointer(space, pointee),
            _ if !is_well_formed(kind) => return Err(TypeError::Malformed),
            TypeKind::Matrix(Matrix { column, layout, .. }) => Some(match layout {
                Some(MatrixLayout { stride, row_major: true }) => {
                    self.intern(TypeKind::Strided(column, stride))?
                }
                _ => column,
            }),
            TypeKind::Array(array) => Some(array.element),
            TypeKind::Strided(vector, _) => Some(vector.with_count(1)),
            TypeKind::CooperativeMatrix(matrix) => Some(matrix.component),
            _ => None,
        };
        self.find_or_add(kind, child)
    }

    /// A pointer type.
    #[inline(always)]
    pub fn pointer(&mut self, space: Space, pointee: Type) -> Result<Type, TypeError> {
        // A handle has room for one address space, so an inner pointer moves into the table.
        let base = if pointee.is_pointer() { self.inner_pointer(pointee)? } else { pointee };
        Ok(base.behind(space))
    }

    #[inline(never)]
    fn inner_pointer(&mut self, pointer: Type) -> Result<Type, TypeError> {
        self.find_or_add(self.kind(pointer), Some(pointer))
    }

    /// Declares a struct, and sets the offset of each of `members`.
    pub fn add_struct(
        &mut self,
        name: Name,
        flags: StructFlags,
        members: &mut [Member],
    ) -> Result<Type, TypeError> {
        let facts = self.place(members, flags)?;
        self.members.start_with(members.len().max(1024 / size_of::<Member>()));
        let kind = TypeKind::Struct(Struct { name, flags, members: self.members.add(members) });
        self.add(Entry { kind, facts, child: None })
    }

    fn find_or_add(&mut self, kind: TypeKind, child: Option<Type>) -> Result<Type, TypeError> {
        let Self { entries, hasher, interned, .. } = self;
        let found = match entries.len() < FIRST_ROOM {
            true => entries.iter().position(|entry| entry.kind == kind),
            false => {
                let hash = |&index: &u32| hasher.hash_one(entries[index as usize].kind);
                for index in
                    std::mem::replace(&mut self.hashed, entries.len() as u32)..entries.len() as u32
                {
                    interned.insert_unique(hash(&index), index, hash);
                }
                let is_kind = |&index: &u32| entries[index as usize].kind == kind;
                interned.find(hasher.hash_one(kind), is_kind).map(|&index| index as usize)
            }
        };
        if let Some(index) = found {
            return Ok(Type::from_entry(index, self.brand));
        }
        let facts = self.measure(kind, Type::from_entry(self.entries.len(), self.brand))?;
        self.add(Entry { kind, facts, child })
    }

    #[inline]
    fn add(&mut self, entry: Entry) -> Result<Type, TypeError> {
        if u32::from(entry.facts.depth) > Self::MAX_DEPTH {
            return Err(TypeError::TooDeep);
        }
        if self.entries.len() >= Type::MAX_ENTRIES {
            return Err(TypeError::TooMany);
        }
        // Most modules have a handful, so skip the smallest sizes.
        if self.entries.capacity() == 0 {
            self.entries = Vec::with_capacity(FIRST_ROOM);
        }
        self.all_traits |= entry.facts.traits;
        self.has_protected_members |= matches!(entry.kind, TypeKind::Struct(_))
            && entry.facts.traits.intersects(TypeTraits::PROTECTED);
        self.entries.push(entry);
        Ok(Type::from_entry(self.entries.len() - 1, self.brand))
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&Entry> {
        ty.entry(self.brand).map(|index| &self.entries[index])
    }

    #[inline(always)]
    pub(super) fn facts(&self, ty: Type) -> Facts {
        match self.entry(ty) {
            Some(entry) => entry.facts,
            None if ty.is_numeric() => Facts::numeric(ty),
            None => Facts {
                depth: ty
                    .base()
                    .and_then(|base| self.entry(base))
                    .map_or(0, |base| base.facts.depth + 1),
                ..Facts::pointer(ty, self.pointer_bytes)
            },
        }
    }

    /// The members of every struct so far.
    pub(crate) fn all_members(&self) -> impl Iterator<Item = &Member> {
        (0..self.entries.len()).flat_map(|index| self.members(Type::from_entry(index, self.brand)))
    }

    /// What is true of any aggregate or handle so far, or of a pointer that is pointed to.
    #[inline]
    pub fn all_traits(&self) -> TypeTraits {
        self.all_traits
    }

    /// The definition of a type.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        match (self.entry(ty), ty.space()) {
            (Some(entry), _) => entry.kind,
            (None, Some(space)) => TypeKind::Pointer(space, self.pointee(ty)),
            (None, None) => TypeKind::Numeric(ty),
        }
    }

    /// What a typed pointer points to.
    #[inline(always)]
    pub fn pointee(&self, ty: Type) -> Option<Type> {
        let base = ty.base()?;
        match self.entry(base) {
            Some(&Entry { kind: TypeKind::Pointer(..), child, .. }) => child,
            _ => Some(base),
        }
    }

    /// The members of a struct; none for any other type.
    #[inline(always)]
    pub fn members(&self, ty: Type) -> &[Member] {
        match self.entry(ty) {
            Some(Entry { kind: TypeKind::Struct(declared), .. }) => &self.members[declared.members],
            _ => &[],
        }
    }

    /// What indexing a vector, matrix, array or cooperative matrix gives.
    #[inline(always)]
    pub fn element(&self, ty: Type) -> Option<Type> {
        match self.entry(ty) {
            Some(entry) => entry.child,
            None => ty.is_vector().then(|| ty.with_count(1)),
        }
    }

    /// What a type's nested arrays hold. Any other type gives itself.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(array) = self.kind(ty) {
            ty = array.element;
        }
        ty
    }

    /// The shape of a cooperative matrix type.
    pub fn as_matrix(&self, ty: Type) -> Option<CooperativeMatrix> {
        match self.kind(ty) {
            TypeKind::CooperativeMatrix(matrix) => Some(matrix),
            _ => None,
        }
    }

    /// Whether it is a struct that is the whole content of a buffer or of an interface block.
    pub fn is_block(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Struct(it) if it.flags.contains(StructFlags::BLOCK))
    }

    /// The number of members, elements or columns of an aggregate with a fixed size. An array of
    /// open length has none.
    #[inline]
    pub fn child_count(&self, ty: Type) -> Option<u32> {
        match self.entry(ty)?.kind {
            TypeKind::Struct(declared) => Some(self.members[declared.members].len() as u32),
            TypeKind::Array(array) => array.length.filter(|_| array.open_length.is_none()),
            TypeKind::Matrix(matrix) => Some(matrix.columns),
            _ => None,
        }
    }

    /// The type and byte offset of a member, element, column or component.
    #[inline]
    pub fn child(&self, ty: Type, index: u32) -> Option<(Type, u64)> {
        match self.element(ty) {
            Some(element) => Some((element, u64::from(self.stride(ty)) * u64::from(index))),
            None => {
                self.members(ty).get(index as usize).map(|member| (member.ty, member.offset.into()))
            }
        }
    }

    /// Whether it is a matrix, an array or a struct, which no value can have as its type.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        self.entry(ty).is_some_and(|entry| {
            matches!(entry.kind, TypeKind::Matrix(_) | TypeKind::Array(_) | TypeKind::Struct(_))
        })
    }

    /// The type of the value that loading a memory type gives; none for an aggregate.
    #[inline(always)]
    pub fn value_type(&self, ty: Type) -> Option<Type> {
        match self.entry(ty).map(|entry| entry.kind) {
            None => Some(ty.signless()),
            Some(TypeKind::Strided(vector, _)) => Some(vector),
            Some(TypeKind::Matrix(_) | TypeKind::Array(_) | TypeKind::Struct(_)) => None,
            Some(_) => Some(ty),
        }
    }

    /// Its size in bytes, in which a runtime array counts as empty.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        self.facts(ty).size
    }

    /// Its alignment in C's layout.
    #[inline]
    pub fn align(&self, ty: Type) -> u32 {
        self.facts(ty).align
    }

    /// The bytes from one element, column or component to the next.
    #[inline]
    pub fn stride(&self, ty: Type) -> u32 {
        self.facts(ty).stride
    }

    /// Whether two types differ at most in layout, names, signs and pointees.
    pub fn same_shape(&self, a: Type, b: Type) -> bool {
        a == b || self.facts(a).shape == self.facts(b).shape
    }

    /// The number of values that stand for one of this type, unless it is too large to split.
    #[inline]
    pub fn split_count(&self, ty: Type) -> Option<u32> {
        let Some(Entry { facts, .. }) = self.entry(ty) else { return Some(1) };
        (facts.weight <= Self::MAX_SPLIT_LEAVES).then_some(facts.leaves)
    }

    /// The number of leaves, in which an empty struct counts as one. It saturates.
    pub fn weight(&self, ty: Type) -> u32 {
        self.facts(ty).weight
    }

    /// Calls `visit` with the memory type and byte offset of each scalar, vector, pointer and
    /// handle in `ty`, in order. The work grows with the lengths of its arrays.
    pub fn for_each_leaf(&self, ty: Type, offset: u64, visit: &mut impl FnMut(Type, u64)) {
        if !self.is_aggregate(ty) {
            return visit(ty, offset);
        }
        for index in 0..self.child_count(ty).unwrap_or(0) {
            if let Some((child, at)) = self.child(ty, index) {
                self.for_each_leaf(child, offset.saturating_add(at), visit);
            }
        }
    }
}

fn is_well_formed(kind: TypeKind) -> bool {
    let is_column = |ty: Type| ty.is_vector() && ty.is_float();
    let is_number = |ty: Type| ty.is_scalar() && !ty.is_bool();
    match kind {
        TypeKind::Numeric(_) | TypeKind::Struct(_) => false,
        TypeKind::Strided(vector, _) => is_column(vector),
        TypeKind::Matrix(matrix) => is_column(matrix.column) && (2..=4).contains(&matrix.columns),
        TypeKind::Array(array) => array.length.map_or(array.open_length.is_none(), |it| it > 0),
        TypeKind::Image(image) | TypeKind::SampledImage(image) => image.texel.is_none_or(is_number),
        TypeKind::CooperativeMatrix(matrix) => {
            is_number(matrix.component)
                && !matrix.component.is_microscaling()
                && matrix.rows > 0
                && matrix.columns > 0
        }
        _ => true,
    }
}
