//! Types and layouts. Structs are listed once and arrays are flat, so the data never nests deeply.

use std::fmt;

use spv2ir_ir::{self as ir, Dim, ImageFlags, ImageFormat, Scalar, Sign, Space, TypeKind};

#[cfg(feature = "serde")]
use super::json;
use super::{Access, Error, RECORD_COST, Reflector};

stored! {
    /// A type: a base, perhaps in arrays.
    pub struct Type {
        /// What is left without the arrays.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub base: BaseType,
        /// The arrays, outermost first.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub array: Vec<Dimension>,
        /// For each array, the ids of the open specialization constants that its length depends on.
        /// It is empty when no length is open.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub length_constants: Vec<Vec<u32>>,
    }

    /// One level of array.
    #[derive(Copy, Eq)]
    pub struct Dimension {
        /// The number of elements, unless it is known only at run time.
        pub length: Option<u32>,
        /// The bytes from one element to the next. Arrays of descriptors have none.
        pub stride: Option<u32>,
    }

    /// A type that is no array.
    #[cfg_attr(feature = "serde", serde(tag = "kind"))]
    pub enum BaseType {
        /// A number or a bool.
        #[non_exhaustive]
        Scalar {
            /// Which.
            element: Element,
        },
        /// A vector.
        #[non_exhaustive]
        Vector {
            /// What it holds.
            element: Element,
            /// How many.
            components: u32,
        },
        /// A matrix.
        #[non_exhaustive]
        Matrix {
            /// What it holds.
            element: Element,
            /// The number of columns.
            columns: u32,
            /// The number of rows.
            rows: u32,
            /// The bytes from one column, or row, to the next.
            stride: u32,
            /// Whether the components of a row are adjacent.
            row_major: bool,
        },
        /// A struct.
        #[non_exhaustive]
        Struct {
            /// Its place in [`Reflection::structs`](super::Reflection::structs).
            index: usize,
        },
        /// A pointer.
        #[non_exhaustive]
        Pointer {
            /// Where it points.
            #[cfg_attr(feature = "serde", serde(with = "json::word"))]
            space: Space,
            /// What it points to, unless it is untyped or is itself a pointee.
            pointee: Option<Box<Type>>,
        },
        /// An image.
        Image(Image),
        /// An image together with a sampler.
        SampledImage(Image),
        /// A sampler.
        Sampler,
        /// An acceleration structure.
        AccelerationStructure,
        /// Any other handle, or the content of a descriptor heap.
        Opaque,
    }

    /// An image type.
    #[derive(Copy, Eq)]
    pub struct Image {
        /// Its shape.
        #[cfg_attr(feature = "serde", serde(with = "json::word"))]
        pub dim: Dim,
        /// What its texels' components are read as. A kernel's images do not say.
        pub element: Option<Element>,
        /// Its storage format.
        #[cfg_attr(feature = "serde", serde(with = "json::word"))]
        pub format: ImageFormat,
        /// Layers, samples and use.
        #[cfg_attr(feature = "serde", serde(with = "json::flags"))]
        pub flags: ImageFlags,
    }

    /// A struct with its layout: the declared one, or else that of OpenCL C.
    pub struct Struct {
        /// Its source name, which may be empty.
        pub name: String,
        /// Its size in bytes, in which a runtime array counts as empty.
        pub size: u64,
        /// The ids of the open specialization constants that its size depends on.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub size_constants: Vec<u32>,
        /// Its members.
        pub members: Vec<Member>,
    }

    /// A member of a struct.
    pub struct Member {
        /// Its source name, which may be empty.
        pub name: String,
        /// Its offset in bytes.
        pub offset: u32,
        /// Its size in bytes, in which a runtime array counts as empty.
        pub size: u64,
        /// What its own declaration allows.
        pub access: Access,
        /// Its own interpolation, precision and the like.
        #[cfg_attr(feature = "serde", serde(default, with = "json::flags"))]
        pub flags: ir::QualifierFlags,
        /// Its HLSL semantic, such as `TEXCOORD0`.
        #[cfg_attr(feature = "serde", serde(default))]
        pub semantic: Option<String>,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
    }
}

/// A scalar type with its sign. It displays as in IR text: `f32`, `u8`, `s32`, or a kernel's `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// Its width and format.
    pub scalar: Scalar,
    /// The sign of an integer. Those of kernels have none.
    pub sign: Option<Sign>,
}

impl Element {
    /// The element of a scalar or a vector.
    pub(super) fn of(ty: ir::Type) -> Option<Self> {
        Some(Self { scalar: ty.element()?, sign: ty.sign() })
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sign.into_iter().fold(ir::Type::scalar(self.scalar), ir::Type::with_sign).fmt(f)
    }
}

impl Image {
    fn of(ir::Image { dim, texel, format, flags, .. }: ir::Image) -> Self {
        Self { dim, element: texel.and_then(Element::of), format, flags }
    }
}

impl Reflector<'_> {
    pub(super) fn ty(&mut self, ty: ir::Type) -> Result<Type, Error> {
        self.describe(ty, true)
    }

    /// The type of a variable, whose arrays count descriptors or vertices and so have no strides.
    pub(super) fn type_without_strides(&mut self, ty: Option<ir::Type>) -> Result<Type, Error> {
        let Some(ty) = ty else {
            return Ok(Type { base: BaseType::Opaque, array: vec![], length_constants: vec![] });
        };
        let mut described = self.ty(ty)?;
        described.array.iter_mut().for_each(|dimension| dimension.stride = None);
        Ok(described)
    }

    pub(super) fn pointee(&mut self, ty: ir::Type) -> Result<Box<Type>, Error> {
        self.describe(ty, false).map(Box::new)
    }

    fn describe(&mut self, mut ty: ir::Type, with_pointee: bool) -> Result<Type, Error> {
        let (types, mut array) = (&self.module.types, Vec::new());
        let mut open = smallvec::SmallVec::<[_; 4]>::new();
        while let TypeKind::Array(ir::Array { element, length, open_length, .. }) = types.kind(ty) {
            open.push(open_length.map(|it| it.value));
            self.spend(RECORD_COST)?;
            array.push(Dimension { length, stride: Some(types.stride(ty)) });
            ty = element;
        }
        let base = match types.kind(ty) {
            TypeKind::Struct(declared) => {
                BaseType::Struct { index: self.add_struct(ty, declared)? }
            }
            TypeKind::Pointer(space, pointee) => {
                let pointee = pointee.filter(|_| with_pointee).map(|ty| self.pointee(ty));
                BaseType::Pointer { space, pointee: pointee.transpose()? }
            }
            _ => leaf(types, ty).unwrap_or(BaseType::Opaque),
        };
        Ok(Type { base, array, length_constants: self.constants_of_each(open)? })
    }

    fn add_struct(&mut self, ty: ir::Type, declared: ir::Struct) -> Result<usize, Error> {
        if let Some(&index) = self.struct_indices.get(&ty) {
            return Ok(index);
        }
        let (types, mut members) = (&self.module.types, Vec::new());
        for (position, member) in (0..).zip(types.members(ty)) {
            let size = match member.ty.element() {
                // A declared layout may put the next member where C would pad a 3-vector.
                Some(scalar) if member.qualifiers.offset.is_some() => {
                    (scalar.bytes() * member.ty.count()).into()
                }
                _ => types.size(member.ty),
            };
            members.push(Member {
                name: self.name(member.name)?,
                offset: member.offset(),
                size,
                access: Access::allowed_by(member.qualifiers.access),
                flags: member.qualifiers.flags,
                semantic: self.semantic(ir::Annotated::Member(ty, position))?,
                ty: self.ty(member.ty)?,
            });
        }
        let (name, index) = (self.name(declared.name)?, self.structs.len());
        let size_constants = self.size_constants(Some(ty))?;
        self.structs.push(Struct { name, size: types.size(ty), size_constants, members });
        self.struct_types.push(ty);
        self.struct_indices.insert(ty, index);
        Ok(index)
    }
}

fn leaf(types: &ir::Types, ty: ir::Type) -> Option<BaseType> {
    Some(match types.kind(ty) {
        TypeKind::Numeric(_) if ty.is_scalar() => BaseType::Scalar { element: Element::of(ty)? },
        TypeKind::Numeric(_) => {
            BaseType::Vector { element: Element::of(ty)?, components: ty.count() }
        }
        TypeKind::Matrix(ir::Matrix { column, columns, layout, .. }) => BaseType::Matrix {
            element: Element::of(column)?,
            columns,
            rows: column.count(),
            stride: layout.map_or(types.stride(ty), |layout| layout.stride),
            row_major: layout.is_some_and(|layout| layout.row_major),
        },
        TypeKind::Image(image) => BaseType::Image(Image::of(image)),
        TypeKind::SampledImage(image) => BaseType::SampledImage(Image::of(image)),
        TypeKind::Sampler => BaseType::Sampler,
        TypeKind::AccelerationStructure => BaseType::AccelerationStructure,
        _ => return None,
    })
}
