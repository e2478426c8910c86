//! The fixed set of types that programs use.

use spirv::StorageClass;

/// Long enough for a translator to keep the array in memory instead of splitting it.
pub const LONG_ARRAY_LENGTH: usize = 34;

/// Only every so many elements of a long array are written, so a hash of those sees every write.
pub const LONG_ARRAY_STEP: usize = 11;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    Bool,
    U32,
    U64,
    F32,
    BVec3,
    UVec2,
    UVec3,
    U64Vec3,
    Vec3,
    Vec4,
    Pair,
    Record,
    Nested,
    ShortArray,
    LongArray,
    LongRecord,
    Particle,
    Vectors,
    /// An invocation's part of workgroup memory.
    Slot,
    Slots,
    RuntimeArray,
    Buffer,
    RuntimePairs,
    PairBuffer,
    /// Push constants that hold the address of the output twice.
    Addresses,
}

pub enum Layout {
    Scalar { bits: u32 },
    Vector(Data, usize),
    Array(Data, usize),
    Struct(&'static [Data]),
}

impl Data {
    pub fn layout(self) -> Layout {
        use Data::*;
        match self {
            Bool => Layout::Scalar { bits: 1 },
            U32 | F32 => Layout::Scalar { bits: 32 },
            U64 => Layout::Scalar { bits: 64 },
            BVec3 => Layout::Vector(Bool, 3),
            UVec2 => Layout::Vector(U32, 2),
            UVec3 => Layout::Vector(U32, 3),
            U64Vec3 => Layout::Vector(U64, 3),
            Vec3 => Layout::Vector(F32, 3),
            Vec4 => Layout::Vector(F32, 4),
            Pair => Layout::Struct(&[U32, U32]),
            Record => Layout::Struct(&[U32, UVec2, U64]),
            Nested => Layout::Struct(&[Bool, Pair, U32]),
            ShortArray => Layout::Array(U32, 4),
            LongArray => Layout::Array(U32, LONG_ARRAY_LENGTH),
            LongRecord => Layout::Struct(&[U32, LongArray]),
            Particle => Layout::Struct(&[Vec3, F32, U32]),
            Vectors => Layout::Array(Vec4, 2),
            Slot => Layout::Struct(&[ShortArray, Vec3]),
            Slots => Layout::Array(Slot, 8),
            RuntimePairs => Layout::Array(UVec2, 0),
            PairBuffer => Layout::Struct(&[RuntimePairs]),
            Addresses => Layout::Struct(&[U64, U64]),
            RuntimeArray => Layout::Array(U32, 0),
            Buffer => Layout::Struct(&[RuntimeArray]),
        }
    }

    /// How many members, elements or components it has; none for a scalar.
    pub fn arity(self) -> usize {
        match self.layout() {
            Layout::Scalar { .. } => 0,
            Layout::Vector(_, length) | Layout::Array(_, length) => length,
            Layout::Struct(members) => members.len(),
        }
    }

    pub fn member(self, index: usize) -> Data {
        match self.layout() {
            Layout::Scalar { .. } => self,
            Layout::Vector(element, _) | Layout::Array(element, _) => element,
            Layout::Struct(members) => members[index],
        }
    }

    /// The distance between the members that a program may write.
    pub fn step(self) -> usize {
        if self == Data::LongArray { LONG_ARRAY_STEP } else { 1 }
    }

    /// How many scalars come before that member.
    pub fn offset(self, index: usize) -> usize {
        match self.layout() {
            Layout::Scalar { .. } => 0,
            Layout::Vector(element, _) | Layout::Array(element, _) => index * element.size(),
            Layout::Struct(members) => members[..index].iter().map(|member| member.size()).sum(),
        }
    }

    /// How many scalars it holds.
    pub fn size(self) -> usize {
        self.offset(self.arity()).max(1)
    }

    /// The width of its first scalar.
    pub fn bits(self) -> u32 {
        match self.layout() {
            Layout::Scalar { bits } => bits,
            _ => self.member(0).bits(),
        }
    }

    /// What a shader's buffer, or a kernel's pointer to this, is an array of.
    pub fn buffer_element(self) -> Data {
        match self {
            Data::Buffer | Data::PairBuffer => self.member(0).member(0),
            Data::Addresses => Data::U32,
            _ => self,
        }
    }

    /// As many words as it has floats, if there is such a type.
    pub fn words(self) -> Option<Data> {
        match self {
            Data::F32 => Some(Data::U32),
            Data::Vec3 => Some(Data::UVec3),
            _ => None,
        }
    }

    pub fn holds_bool(self) -> bool {
        self == Data::Bool || (0..self.arity()).any(|index| self.member(index).holds_bool())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Void,
    Data(Data),
    Pointer(StorageClass, Data),
}

impl Type {
    /// The type itself, or what it points to.
    pub fn data(self) -> Data {
        match self {
            Type::Data(data) | Type::Pointer(_, data) => data,
            Type::Void => Data::Bool,
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Type::Pointer(..))
    }

    pub fn is_address(self) -> bool {
        matches!(self, Type::Pointer(StorageClass::PhysicalStorageBuffer, _))
    }

    /// A pointer to `pointee` in the same storage class, or `pointee` itself if this is no pointer.
    pub fn with_data(self, pointee: Data) -> Type {
        match self {
            Type::Pointer(class, _) => Type::Pointer(class, pointee),
            _ => Type::Data(pointee),
        }
    }
}

impl From<Data> for Type {
    fn from(data: Data) -> Self {
        Type::Data(data)
    }
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}
