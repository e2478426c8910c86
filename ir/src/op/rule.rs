//! The constraints that the op table puts on types.

use std::fmt;

use crate::{Module, Scalar, Type, TypeKind, Types, Value};

/// The types that an operand or a result may have. Several refer to the first operand's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// Any value.
    Any,
    /// Any number of values, which the op's summary describes.
    Many,
    /// This type.
    Is(Type),
    /// A scalar or vector.
    Numeric,
    /// A vector.
    Vector,
    /// An integer or float, or a vector of them.
    Number,
    /// An integer or bool, or a vector of them.
    Bits,
    /// An integer or a vector of them.
    Int,
    /// A float or a vector of them.
    Float,
    /// A bool or a vector of them.
    Bool,
    /// One integer.
    IntScalar,
    /// One float.
    FloatScalar,
    /// The type of the first operand.
    Same,
    /// The type of the operand at this position.
    SameAs(u8),
    /// One component of the first operand.
    Element,
    /// As many bools as the first operand has components.
    Bools,
    /// As many integers, of any width, as the first operand has components.
    Ints,
    /// As many floats, of any format, as the first operand has components.
    Floats,
    /// A pointer.
    Pointer,
    /// The value that the first operand points to.
    Pointee,
    /// An image.
    Image,
    /// A sampler.
    Sampler,
    /// An image with a sampler.
    SampledImage,
    /// A residency code, which is left out unless the access is sparse.
    Residency,
    /// An acceleration structure.
    AccelerationStructure,
    /// A pointer to a ray query.
    RayQuery,
    /// A pointer to a hit object.
    HitObject,
    /// An event.
    Event,
    /// A cooperative matrix.
    Matrix,
}

impl Rule {
    /// The word in IR text for each rule that an intrinsic may use, but `Is` and `SameAs`.
    pub(crate) const WORDS: [(Self, &str); 20] = [
        (Self::Any, "any"),
        (Self::Numeric, "any_numeric"),
        (Self::Vector, "any_vector"),
        (Self::Number, "any_number"),
        (Self::Bits, "any_bits"),
        (Self::Int, "any_int"),
        (Self::Float, "any_float"),
        (Self::Bool, "any_bool"),
        (Self::IntScalar, "any_int_scalar"),
        (Self::FloatScalar, "any_float_scalar"),
        (Self::Pointer, "any_pointer"),
        (Self::Image, "any_image"),
        (Self::SampledImage, "any_sampled_image"),
        (Self::Matrix, "any_cmat"),
        (Self::Same, "same"),
        (Self::Element, "element"),
        (Self::Bools, "bools"),
        (Self::Ints, "ints"),
        (Self::Floats, "floats"),
        (Self::Pointee, "pointee"),
    ];

    pub(crate) fn word(self) -> Option<&'static str> {
        Self::WORDS.iter().find(|(rule, _)| *rule == self).map(|(_, word)| *word)
    }

    pub(crate) fn as_type(self) -> Option<Type> {
        if let Self::Is(ty) = self { Some(ty) } else { None }
    }

    /// The position of the operand that it refers to.
    pub(crate) fn referent(self) -> Option<usize> {
        use Rule::*;
        match self {
            SameAs(position) => Some(position.into()),
            Same | Element | Bools | Ints | Floats | Pointee => Some(0),
            _ => None,
        }
    }

    /// The one type that it allows beside these operands, if there is just one.
    pub fn implied_by(self, module: &Module, operands: &[Value]) -> Option<Type> {
        let operand = |position: usize| operands.get(position).map(|&value| module.type_of(value));
        match self {
            Self::Is(ty) => Some(ty),
            Self::SameAs(position) => operand(position.into()),
            _ => self.implied(&module.types, operand(0)?),
        }
    }

    /// The one type that it allows when the first operand has type `first`, if there is just one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn implied(self, types: &Types, first: Type) -> Option<Type> {
        match self {
            Self::Is(ty) => Some(ty),
            Self::Same => Some(first),
            Self::Element => types.element(first).or(Some(first)).map(Type::signless),
            Self::Bools => Some(first.with_element(Scalar::Bool)),
            Self::Pointee => types.value_type(types.pointee(first)?),
            Self::Residency => Some(Type::I32),
            _ => None,
        }
    }

    /// Whether it allows `ty`. [`Self::SameAs`] is for the caller to check.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn allows(self, types: &Types, ty: Type, first: Type) -> bool {
        let points_to = |kind: TypeKind| types.pointee(ty).is_some_and(|to| types.kind(to) == kind);
        match self {
            Self::Same => ty == first,
            Self::Any | Self::Many | Self::SameAs(_) => !types.is_aggregate(ty),
            Self::Numeric => ty.is_numeric(),
            Self::Vector => ty.is_vector(),
            Self::Number => ty.is_numeric() && !ty.is_bool(),
            Self::Bits => ty.is_numeric() && !ty.is_float(),
            Self::Int => ty.is_int(),
            Self::Float => ty.is_float(),
            Self::Bool => ty.is_bool(),
            Self::IntScalar => ty.is_scalar() && ty.is_int(),
            Self::FloatScalar => ty.is_scalar() && ty.is_float(),
            Self::Ints => ty.is_int() && ty.count() == first.count(),
            Self::Floats => ty.is_float() && ty.count() == first.count(),
            Self::Pointer => ty.is_pointer(),
            Self::Is(_) | Self::Element | Self::Bools | Self::Pointee | Self::Residency => {
                self.implied(types, first) == Some(ty)
            }
            Self::Image => matches!(types.kind(ty), TypeKind::Image(_)),
            Self::Sampler => types.kind(ty) == TypeKind::Sampler,
            Self::SampledImage => matches!(types.kind(ty), TypeKind::SampledImage(_)),
            Self::AccelerationStructure => types.kind(ty) == TypeKind::AccelerationStructure,
            Self::RayQuery => points_to(TypeKind::RayQuery),
            Self::HitObject => points_to(TypeKind::HitObject),
            Self::Event => types.kind(ty) == TypeKind::Event,
            Self::Matrix => types.as_matrix(ty).is_some(),
        }
    }
}

/// A phrase that completes "must be".
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Is(ty) => return write!(f, "{ty}"),
            Self::SameAs(position) => return write!(f, "of the type of operand {}", position + 1),
            Self::Any | Self::Many => "a scalar, vector, pointer or handle",
            Self::Numeric => "a scalar or vector",
            Self::Vector => "a vector",
            Self::Number => "an integer or float scalar or vector",
            Self::Bits => "an integer or bool scalar or vector",
            Self::Int => "an integer scalar or vector",
            Self::Float => "a float scalar or vector",
            Self::Bool => "a bool scalar or vector",
            Self::IntScalar => "an integer scalar",
            Self::FloatScalar => "a float scalar",
            Self::Same => "of the first operand's type",
            Self::Element => "of the first operand's component type",
            Self::Bools => "a bool for each component of the first operand",
            Self::Ints => "an integer for each component of the first operand",
            Self::Floats => "a float for each component of the first operand",
            Self::Pointer => "a pointer",
            Self::Pointee => "of the type that the pointer points to",
            Self::Image => "an image",
            Self::Sampler => "a sampler",
            Self::SampledImage => "a sampled image",
            Self::Residency => "i32",
            Self::AccelerationStructure => "an acceleration structure",
            Self::RayQuery => "a pointer to a ray query",
            Self::HitObject => "a pointer to a hit object",
            Self::Event => "an event",
            Self::Matrix => "a cooperative matrix",
        })
    }
}
