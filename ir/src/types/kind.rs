//! What a [`Type`] stands for.

use crate::list::List;
use crate::{Image, Name, OpenLength, Qualifiers, Scope, Space, Type, Value};

/// The definition of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// A scalar or a vector, which [`Type`]'s own methods describe.
    Numeric(Type),
    /// A pointer, and its pointee unless it is untyped.
    Pointer(Space, Option<Type>),
    /// A column of a row-major matrix: a vector whose components lie this many bytes apart.
    Strided(Type, u32),
    /// A matrix in memory.
    Matrix(Matrix),
    /// An array in memory.
    Array(Array),
    /// A struct in memory. Each declaration is a type of its own.
    Struct(Struct),
    /// The handle of an image.
    Image(Image),
    /// The handle of a sampler.
    Sampler,
    /// The handle of an image together with a sampler.
    SampledImage(Image),
    /// The handle of an acceleration structure.
    AccelerationStructure,
    /// A buffer's descriptor in a descriptor heap.
    Buffer(Space),
    /// The state of a ray query.
    RayQuery,
    /// The record of a ray's hit or miss.
    HitObject,
    /// The handle of an asynchronous copy.
    Event,
    /// A matrix spread over the invocations of a scope.
    CooperativeMatrix(CooperativeMatrix),
}

impl TypeKind {
    /// The open constants that give its own length, rows, columns or scope.
    pub fn open_sizes(self) -> impl Iterator<Item = Value> {
        let sizes = match self {
            Self::Array(array) => [array.open_length.map(|length| length.value), None, None],
            Self::CooperativeMatrix(matrix) => {
                [matrix.open_rows, matrix.open_columns, matrix.open_scope]
            }
            _ => [None; 3],
        };
        sizes.into_iter().flatten()
    }
}

/// A matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Matrix {
    /// The vector type of a column.
    pub column: Type,
    /// The number of columns.
    pub columns: u32,
    /// The declared layout.
    pub layout: Option<MatrixLayout>,
}

impl Matrix {
    /// A matrix with no declared layout.
    pub const fn new(column: Type, columns: u32) -> Self {
        Self { column, columns, layout: None }
    }
}

/// How a matrix lies in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MatrixLayout {
    /// The bytes from one column, or row, to the next.
    pub stride: u32,
    /// Whether the components of a row are adjacent.
    pub row_major: bool,
}

impl MatrixLayout {
    /// A layout of columns, or of rows, that are `stride` bytes apart.
    pub const fn new(stride: u32, row_major: bool) -> Self {
        Self { stride, row_major }
    }
}

/// An array type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Array {
    /// The type of an element.
    pub element: Type,
    /// The number of elements, unless it is known only at run time.
    pub length: Option<u32>,
    /// The declared stride. [`Types::stride`](crate::Types::stride) gives the one in effect.
    pub stride: Option<u32>,
    /// What gives the length, while that is open. `length` is then only what the defaults give.
    pub open_length: Option<OpenLength>,
}

impl Array {
    /// An array of this length, or of one known at run time.
    pub const fn new(element: Type, length: Option<u32>, stride: Option<u32>) -> Self {
        Self { element, length, stride, open_length: None }
    }
}

named_flags! {
    /// What kind of struct it is.
    StructFlags: u32 {
        /// It is the whole content of a buffer or of an interface block.
        BLOCK = 0,
        /// Its members have no padding.
        PACKED = 1,
    }
}

/// A struct type. [`Types::members`](crate::Types::members) gives its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    /// Its source name.
    pub name: Name,
    /// What kind of struct it is.
    pub flags: StructFlags,
    pub(super) members: List<Member>,
}

/// A member of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// Its source name.
    pub name: Name,
    /// Its memory type.
    pub ty: Type,
    /// Its declared offset, interface slot and access.
    pub qualifiers: Qualifiers,
    pub(crate) offset: u32,
}

impl Member {
    /// A member for [`Types::add_struct`](crate::Types::add_struct).
    pub fn new(name: Name, ty: Type, qualifiers: Qualifiers) -> Self {
        Self { name, ty, qualifiers, offset: 0 }
    }

    /// The byte offset in effect: the declared one when every member has one, or else C's.
    pub fn offset(&self) -> u32 {
        self.offset
    }
}

registry_enum! {
    /// The place of a cooperative matrix in `A * B + C`.
    MatrixUse {
        A = 0 => "a",
        B = 1 => "b",
        Accumulator = 2 => "accumulator",
    }
}

/// A cooperative matrix type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CooperativeMatrix {
    /// The scalar type of a component, with its sign.
    pub component: Type,
    /// The invocations that hold it.
    pub scope: Scope,
    /// The number of rows.
    pub rows: u16,
    /// The number of columns.
    pub columns: u16,
    /// Its place in a product.
    pub usage: MatrixUse,
    /// The open constant that gives the rows, if one does. `rows` is then only its default.
    pub open_rows: Option<Value>,
    /// The same for the columns.
    pub open_columns: Option<Value>,
    /// The same for the scope, as its number in the Khronos registry.
    pub open_scope: Option<Value>,
}

impl CooperativeMatrix {
    /// A matrix of `rows` by `columns` components.
    pub const fn new(
        component: Type,
        scope: Scope,
        rows: u16,
        columns: u16,
        usage: MatrixUse,
    ) -> Self {
        Self {
            component,
            scope,
            rows,
            columns,
            usage,
            open_rows: None,
            open_columns: None,
            open_scope: None,
        }
    }
}
