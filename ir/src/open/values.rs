//! The values that an application gives to specialization constants.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use crate::{Environment, EvalMode, Evaluator, Flags, Module, Op, Scalar, Sign, Type};

/// Values for specialization constants, by id.
#[derive(Clone, Debug, Default, Hash)]
pub struct Specialization {
    /// Sorted by id.
    given: Vec<(u32, Given)>,
}

#[derive(Clone, Debug)]
enum Given {
    Typed(SpecValue),
    Bytes(Vec<u8>),
}

impl Hash for Given {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Bytes(bytes) => (0_u8, bytes).hash(state),
            Self::Typed(SpecValue::Bool(value)) => (1_u8, value).hash(state),
            Self::Typed(SpecValue::Int(value)) => (2_u8, value).hash(state),
            Self::Typed(SpecValue::Float(value)) => (3_u8, value.to_bits()).hash(state),
        }
    }
}

/// A [`Specialization`] does not fit a module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecializationError(String);

impl Specialization {
    /// Sets a constant. The module must have this id, with a type that holds the value.
    #[must_use]
    pub fn set(self, id: u32, value: impl Into<SpecValue>) -> Self {
        self.with(id, Given::Typed(value.into()))
    }

    /// Sets a constant as Vulkan does: to as many bytes as its type has (four for a bool), in the
    /// host's order. An id that the module lacks is ignored.
    #[must_use]
    pub fn set_bytes(self, id: u32, bytes: &[u8]) -> Self {
        self.with(id, Given::Bytes(bytes.to_vec()))
    }

    fn with(mut self, id: u32, value: Given) -> Self {
        match self.position(id) {
            Ok(position) => self.given[position].1 = value,
            Err(position) => self.given.insert(position, (id, value)),
        }
        self
    }

    fn position(&self, id: u32) -> Result<usize, usize> {
        self.given.binary_search_by_key(&id, |entry| entry.0)
    }

    fn get(&self, id: u32) -> Option<&Given> {
        self.position(id).ok().map(|position| &self.given[position].1)
    }

    /// The bits that it gives to a constant of this id and scalar type, if it sets that id.
    pub fn bits(&self, id: u32, ty: Type) -> Result<Option<u64>, SpecializationError> {
        let bits = match self.get(id) {
            None => return Ok(None),
            Some(Given::Bytes(bytes)) => bits_from_bytes(bytes, ty)
                .ok_or_else(|| format!("does not take {} bytes", bytes.len())),
            Some(Given::Typed(value)) => {
                value.bits(ty).ok_or_else(|| format!("cannot hold {value}"))
            }
        };
        bits.map(Some).map_err(|fault| {
            SpecializationError(format!(
                "the specialization constant {id} has the type {ty}, which {fault}"
            ))
        })
    }

    /// The bytes that it gives to a constant array of this id and size, if it sets that id.
    #[doc(hidden)]
    pub fn data(&self, id: u32, size: usize) -> Result<Option<&[u8]>, SpecializationError> {
        match self.get(id) {
            None => Ok(None),
            Some(Given::Bytes(bytes)) if bytes.len() == size => Ok(Some(bytes)),
            Some(_) => Err(SpecializationError(format!(
                "the specialization constant {id} takes {size} bytes of data"
            ))),
        }
    }

    /// Checks that a module has each id that [`Self::set`] was given.
    #[doc(hidden)]
    pub fn check_ids(&self, module: &Module) -> Result<(), SpecializationError> {
        let constants = &module.spec_constants;
        let typed = self.given.iter().filter(|(_, given)| matches!(given, Given::Typed(_)));
        let Some(id) = typed.map(|it| it.0).find(|&id| constants.iter().all(|it| it.id != id))
        else {
            return Ok(());
        };
        let known: Vec<_> = constants.iter().map(|it| format!("{} ({})", it.id, it.ty)).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(SpecializationError(format!(
            "the module has no specialization constant {id}; it has {known}"
        )))
    }
}

fn bits_from_bytes(bytes: &[u8], ty: Type) -> Option<u64> {
    let bits = match *bytes {
        [byte] => byte.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    };
    // OpenCL gives a bool as one byte.
    if ty.is_bool() {
        return matches!(bytes.len(), 1 | 4).then_some((bits != 0).into());
    }
    let scalar = ty.element()?;
    (bytes.len() == scalar.bytes() as usize).then_some(bits & scalar.mask())
}

/// A value for a specialization constant. It parses from `true`, `-3`, `0xff` or `2.5`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SpecValue {
    /// For a bool.
    Bool(bool),
    /// For an integer that can hold it, for a float, or, as 0 or 1, for a bool.
    Int(i128),
    /// For a float, to which it is rounded.
    Float(f64),
}

impl SpecValue {
    /// Its bits in a scalar type that holds it.
    fn bits(self, ty: Type) -> Option<u64> {
        let scalar = ty.element()?;
        let float = match self {
            Self::Bool(value) => return ty.is_bool().then_some(value.into()),
            Self::Int(value) if !ty.is_float() => {
                let half = 1i128 << (scalar.bits() - 1);
                let least =
                    if ty.is_bool() || ty.sign() == Some(Sign::Unsigned) { 0 } else { -half };
                let end = if ty.sign() == Some(Sign::Signed) { half } else { 2 * half };
                return (least..end).contains(&value).then_some(value as u64 & scalar.mask());
            }
            Self::Int(value) => value as f64,
            Self::Float(value) => ty.is_float().then_some(value)?,
        };
        if ty.is_microscaling() {
            return crate::Format::new(ty.element()?).encode_in_range(float);
        }
        let apply = |op, from, to, bits: u64| {
            let (mode, mut result) = (EvalMode::new(Environment::Shader), [0]);
            Evaluator::new(op, &[from], to, &[], Flags::empty(), mode)?
                .run(&[&[bits]], &mut result);
            Some(result[0])
        };
        let rounded = apply(Op::FConvert, Type::scalar(Scalar::F64), ty, float.to_bits())?;
        let is_finite = apply(Op::IsFinite, ty, Type::BOOL, rounded)? == 1;
        (is_finite == float.is_finite()).then_some(rounded)
    }
}

macro_rules! spec_value_from {
    ($($variant:ident: $($ty:ty)*;)*) => {
        $($(impl From<$ty> for SpecValue {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        })*)*
    };
}

spec_value_from! { Bool: bool; Int: i8 u8 i16 u16 i32 u32 i64 u64; Float: f32 f64; }

/// The text is not a [`SpecValue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected true, false, an integer or a float")]
#[non_exhaustive]
pub struct ParseSpecValueError;

impl FromStr for SpecValue {
    type Err = ParseSpecValueError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let int = match text.split_once("0x") {
            Some((sign @ ("" | "+" | "-"), digits)) if !digits.starts_with(['+', '-']) => {
                i128::from_str_radix(&format!("{sign}{digits}"), 16)
            }
            _ => text.parse(),
        };
        let value = int.ok().map(Self::Int).or_else(|| text.parse().ok().map(Self::Bool));
        value.or_else(|| text.parse().ok().map(Self::Float)).ok_or(ParseSpecValueError)
    }
}

impl fmt::Display for SpecValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
        }
    }
}
