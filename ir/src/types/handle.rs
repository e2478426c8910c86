//! The four-byte [`Type`].
//!
//! Scalars, vectors and pointers are spelt out in the handle's bits, so making or inspecting one
//! needs no table. From the low end: 27 bits of base, then the address space plus one (0 for a
//! type that is no pointer). A base is a numeric type (scalar, sign, count), `UNTYPED`, or a
//! position in [`Types`](crate::Types).

use std::fmt;

use crate::Space;
use crate::brand::Brand;
use crate::vocabulary::Word;

named_enum! {
    /// The element of a scalar or vector type. Integers are signless: signedness lives in the op.
    Scalar {
        Bool => "bool",
        I8 => "i8",
        I16 => "i16",
        I32 => "i32",
        I64 => "i64",
        F16 => "f16",
        F32 => "f32",
        F64 => "f64",
        BF16 => "bf16",
        E4M3 => "e4m3",
        E5M2 => "e5m2",
        /// The exponent alone: a power of two, or NaN.
        E8M0 => "e8m0",
        /// A signed byte that counts 64ths.
        MxInt8 => "mxint8",
        E2M3 => "e2m3",
        E3M2 => "e3m2",
        E2M1 => "e2m1",
    }
}

impl Scalar {
    /// The integer of this width.
    pub const fn int(bits: u32) -> Option<Self> {
        match bits {
            8 => Some(Self::I8),
            16 => Some(Self::I16),
            32 => Some(Self::I32),
            64 => Some(Self::I64),
            _ => None,
        }
    }

    /// Its width; a bool has one bit.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::E2M1 => 4,
            Self::E2M3 | Self::E3M2 => 6,
            Self::I8 | Self::E4M3 | Self::E5M2 | Self::E8M0 | Self::MxInt8 => 8,
            Self::I16 | Self::F16 | Self::BF16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 => 64,
        }
    }

    /// The bytes that it takes in memory; a bool takes four, and a float of under 8 bits one.
    #[inline]
    pub const fn bytes(self) -> u32 {
        if matches!(self, Self::Bool) { 4 } else { self.bits().div_ceil(8) }
    }

    /// The value with all of its bits set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// Reads the low bits of `bits` as a signed integer of this width.
    #[inline]
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }

    /// Whether it is an integer.
    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether it is a float of any format.
    #[inline]
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    /// Whether it is a float of a format other than IEEE 754's three.
    pub const fn is_small_float(self) -> bool {
        self as u8 >= Self::BF16 as u8
    }

    /// Whether it is one of OCP's microscaling formats, which are only moved and converted.
    pub const fn is_microscaling(self) -> bool {
        self as u8 >= Self::E8M0 as u8
    }
}

named_enum! {
    /// The signedness that an integer keeps in memory and image types.
    Sign {
        Signed => "signed",
        Unsigned => "unsigned",
    }
}

/// A type. Two handles of one module are equal exactly when they are the same type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

const SCALAR_MASK: u32 = 0xf;
const _: () = assert!(Scalar::ALL.len() <= SCALAR_MASK as usize + 1);
const SIGN_SHIFT: u32 = 4;
const SIGN_MASK: u32 = 3 << SIGN_SHIFT;
const COUNT_SHIFT: u32 = 6;
const COUNT_MASK: u32 = 0xf << COUNT_SHIFT;
const UNTYPED: u32 = 1 << 10;
const FIRST_ENTRY: u32 = UNTYPED + 1;
const SPACE_SHIFT: u32 = 27;
const BASE_MASK: u32 = (1 << SPACE_SHIFT) - 1;

/// It takes the top five bits of a position in the table.
pub(super) type TypeBrand = Brand<{ SPACE_SHIFT - 5 }>;

impl Type {
    /// `bool`
    pub const BOOL: Self = Self::scalar(Scalar::Bool);
    /// `i32`
    pub const I32: Self = Self::scalar(Scalar::I32);
    /// `i64`
    pub const I64: Self = Self::scalar(Scalar::I64);
    /// `f32`
    pub const F32: Self = Self::scalar(Scalar::F32);
    /// The most components that a vector has.
    pub const MAX_COMPONENTS: u32 = 16;

    pub(super) const MAX_ENTRIES: usize =
        ((BASE_MASK & TypeBrand::MAX_INDEX) - FIRST_ENTRY) as usize;

    /// A scalar type.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self(scalar as u32)
    }

    /// A vector type, or the scalar when `count` is 1.
    ///
    /// # Panics
    /// When `count` is 0 or over [`Self::MAX_COMPONENTS`].
    #[inline]
    pub const fn vector(scalar: Scalar, count: u32) -> Self {
        Self::scalar(scalar).with_count(count)
    }

    /// A pointer with no pointee type.
    #[inline]
    pub const fn untyped_pointer(space: Space) -> Self {
        Self(UNTYPED).behind(space)
    }

    /// Whether it is a scalar or a vector.
    pub const fn is_numeric(self) -> bool {
        self.0 < UNTYPED
    }

    /// Whether it is a scalar.
    pub const fn is_scalar(self) -> bool {
        self.0 < 1 << COUNT_SHIFT
    }

    /// Whether it is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.is_numeric() && !self.is_scalar()
    }

    /// Whether it is a bool or a vector of them.
    #[inline]
    pub const fn is_bool(self) -> bool {
        self.has_element_in(Scalar::Bool, Scalar::Bool)
    }

    /// Whether it is an integer or a vector of them.
    pub const fn is_int(self) -> bool {
        self.has_element_in(Scalar::I8, Scalar::I64)
    }

    /// Whether it is a float or a vector of them.
    pub const fn is_float(self) -> bool {
        self.has_element_in(Scalar::F16, Scalar::E2M1)
    }

    /// Whether its element is [a small float](Scalar::is_small_float).
    pub const fn is_small_float(self) -> bool {
        self.has_element_in(Scalar::BF16, Scalar::E2M1)
    }

    /// Whether its element is [a microscaling format](Scalar::is_microscaling).
    pub const fn is_microscaling(self) -> bool {
        self.has_element_in(Scalar::E8M0, Scalar::E2M1)
    }

    /// Whether its element is a float of under 8 bits, which no integer is as wide as.
    pub const fn is_sub_byte(self) -> bool {
        self.has_element_in(Scalar::E2M3, Scalar::E2M1)
    }

    /// Whether it is a scalar or vector of an element from `first` to `last`.
    #[inline]
    pub(crate) const fn has_element_in(self, first: Scalar, last: Scalar) -> bool {
        // Any other type keeps a high bit through the mask.
        (self.0 & !(SIGN_MASK | COUNT_MASK)).wrapping_sub(first as u32)
            <= last as u32 - first as u32
    }

    /// Whether it is a pointer.
    pub const fn is_pointer(self) -> bool {
        self.0 > BASE_MASK
    }

    /// Whether it is a pointer with no pointee type.
    #[inline]
    pub const fn is_untyped_pointer(self) -> bool {
        self.0 & BASE_MASK == UNTYPED
    }

    /// The element of a scalar or vector.
    #[inline]
    pub const fn element(self) -> Option<Scalar> {
        if self.is_numeric() { Some(Scalar::ALL[(self.0 & SCALAR_MASK) as usize]) } else { None }
    }

    /// The number of components of a vector; 1 for any other type.
    pub const fn count(self) -> u32 {
        if self.is_numeric() { (self.0 >> COUNT_SHIFT) + 1 } else { 1 }
    }

    /// The same element and sign with another count. Any other type stays as it is.
    ///
    /// # Panics
    /// When `count` is 0 or over [`Self::MAX_COMPONENTS`].
    #[inline]
    pub const fn with_count(self, count: u32) -> Self {
        assert!(count >= 1 && count <= Self::MAX_COMPONENTS, "a vector has 1 to 16 components");
        if self.is_numeric() {
            Self(self.0 & !COUNT_MASK | (count - 1) << COUNT_SHIFT)
        } else {
            self
        }
    }

    /// As many components of another element.
    #[inline]
    pub const fn with_element(self, scalar: Scalar) -> Self {
        Self::vector(scalar, self.count())
    }

    /// The signedness of an integer memory type.
    pub const fn sign(self) -> Option<Sign> {
        match (self.is_numeric(), (self.0 & SIGN_MASK) >> SIGN_SHIFT) {
            (true, 1) => Some(Sign::Signed),
            (true, 2) => Some(Sign::Unsigned),
            _ => None,
        }
    }

    /// An integer type with a sign, for use in memory. Any other type stays as it is.
    #[inline]
    pub const fn with_sign(self, sign: Sign) -> Self {
        if self.is_int() { Self(self.signless().0 | (sign as u32 + 1) << SIGN_SHIFT) } else { self }
    }

    /// The type without its sign.
    pub const fn signless(self) -> Self {
        if self.is_numeric() { Self(self.0 & !SIGN_MASK) } else { self }
    }

    /// The address space of a pointer.
    #[inline]
    pub const fn space(self) -> Option<Space> {
        match self.0 >> SPACE_SHIFT {
            0 => None,
            tag => Some(Space::ALL[tag as usize - 1]),
        }
    }

    /// Whether it is a pointer into this space.
    #[inline]
    pub const fn points_into(self, space: Space) -> bool {
        self.0 >> SPACE_SHIFT == space as u32 + 1
    }

    /// Whether it is a pointer into a uniform or a storage buffer.
    #[inline]
    pub const fn points_into_buffer(self) -> bool {
        self.points_into(Space::Uniform) || self.points_into(Space::Storage)
    }

    /// The same pointee in another address space. Any other type stays as it is.
    #[inline]
    pub const fn in_space(self, space: Space) -> Self {
        if self.is_pointer() { self.behind(space) } else { self }
    }

    /// Whether both are pointers into one space, or neither is a pointer.
    pub(crate) const fn is_in_space_of(self, other: Self) -> bool {
        self.0 >> SPACE_SHIFT == other.0 >> SPACE_SHIFT
    }

    pub(super) const fn behind(self, space: Space) -> Self {
        Self(self.0 & BASE_MASK | (space as u32 + 1) << SPACE_SHIFT)
    }

    /// The base of a typed pointer.
    pub(super) const fn base(self) -> Option<Self> {
        let base = self.0 & BASE_MASK;
        if self.is_pointer() && base != UNTYPED { Some(Self(base)) } else { None }
    }

    #[inline]
    pub(super) fn from_entry(index: usize, brand: TypeBrand) -> Self {
        Self(brand.stamp(index) + FIRST_ENTRY)
    }

    #[inline]
    pub(super) fn entry(self, brand: TypeBrand) -> Option<usize> {
        if self.is_numeric() || self.is_pointer() {
            None
        } else {
            Some(brand.index(self.0 - FIRST_ENTRY))
        }
    }

    /// A number that no other type of its module has.
    #[doc(hidden)]
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The inverse of [`Self::bits`], for a number that came from there.
    #[doc(hidden)]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// Scalars and vectors appear as in IR text. Other types need
/// [`Module::display_type`](crate::Module::display_type).
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(scalar) = self.element() else { return write!(f, "type#{:x}", self.0) };
        match self.sign() {
            Some(Sign::Signed) => write!(f, "s{}", scalar.bits())?,
            Some(Sign::Unsigned) => write!(f, "u{}", scalar.bits())?,
            None => f.write_str(scalar.name())?,
        }
        if self.is_vector() { write!(f, "x{}", self.count()) } else { Ok(()) }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Word for Type {
    fn parse(word: &str) -> Option<Self> {
        let (element, count) = (word.rsplit_once('x'))
            .filter(|(_, count)| count.starts_with(|first: char| first.is_ascii_digit()))
            .unwrap_or((word, "1"));
        let count =
            count.parse().ok().filter(|count| (1..=Self::MAX_COMPONENTS).contains(count))?;
        let int = |bits: &str, sign: Sign| {
            Some(Self::vector(Scalar::int(bits.parse().ok()?)?, count).with_sign(sign))
        };
        match element.split_at_checked(1)? {
            ("s", bits) => int(bits, Sign::Signed),
            ("u", bits) => int(bits, Sign::Unsigned),
            _ => Some(Self::vector(Scalar::from_name(element)?, count)),
        }
    }
}
