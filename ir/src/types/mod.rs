//! Types. Values are scalars, vectors, pointers or handles; aggregates exist only in memory.

mod handle;
mod image;
mod kind;
mod layout;
mod table;
mod traits;

pub use handle::{Scalar, Sign, Type};
pub use image::{Channel, Dim, Image, ImageFlags, ImageFormat};
pub use kind::{
    Array, CooperativeMatrix, Matrix, MatrixLayout, MatrixUse, Member, Struct, StructFlags,
    TypeKind,
};
pub use table::{TypeError, Types};
pub use traits::TypeTraits;
