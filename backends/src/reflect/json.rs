//! How the IR's vocabulary is stored: as the words of IR text, which never change.

use std::fmt::{self, Display};

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use spv2ir_ir::{BuiltIn, Dim, ImageFormat, Scalar, Sign, Space, Stage};

use super::{Element, FORMAT_VERSION, Literal};

pub fn version<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    match u32::deserialize(input)? {
        version @ 1..=FORMAT_VERSION => Ok(version),
        version => Err(Error::custom(format_args!(
            "the reflection has version {version}, and this release reads up to {FORMAT_VERSION}"
        ))),
    }
}

/// What is stored as its `Display`.
pub trait Word: Display + Sized {
    fn from_word(word: &str) -> Option<Self>;
}

macro_rules! words {
    ($($ty:ty),*) => {$(
        impl Word for $ty {
            fn from_word(word: &str) -> Option<Self> {
                Self::from_name(word)
            }
        }
    )*};
}

words!(BuiltIn, Dim, ImageFormat, Space, Stage);

impl Word for Element {
    fn from_word(word: &str) -> Option<Self> {
        let signs = [None, Some(Sign::Signed), Some(Sign::Unsigned)];
        let mut all =
            Scalar::ALL.iter().flat_map(|&scalar| signs.map(|sign| Self { scalar, sign }));
        all.find(|element| element.to_string() == word)
    }
}

fn known<T, E: Error>(word: &str, meaning: Option<T>) -> Result<T, E> {
    meaning.ok_or_else(|| E::custom(format_args!("unknown word {word:?}")))
}

pub mod word {
    use super::*;

    pub fn serialize<S: Serializer>(word: &impl Word, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(word)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Word>(input: D) -> Result<T, D::Error> {
        let word = String::deserialize(input)?;
        known(&word, T::from_word(&word))
    }
}

pub mod optional_word {
    use super::*;

    pub fn serialize<S: Serializer>(word: &Option<impl Word>, out: S) -> Result<S::Ok, S::Error> {
        word.as_ref().map(ToString::to_string).serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Word>(
        input: D,
    ) -> Result<Option<T>, D::Error> {
        let word = Option::<String>::deserialize(input)?;
        word.map(|word| known(&word, T::from_word(&word))).transpose()
    }
}

/// A set of flags is a list of their names in lower case.
pub mod flags {
    use bitflags::Flags;

    use super::*;

    pub fn serialize<S: Serializer>(flags: &impl Flags, out: S) -> Result<S::Ok, S::Error> {
        let names: Vec<_> = flags.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        names.serialize(out)
    }

    pub fn deserialize<'de, D: Deserializer<'de>, F: Flags>(input: D) -> Result<F, D::Error> {
        Vec::<String>::deserialize(input)?.iter().try_fold(F::empty(), |flags, word| {
            Ok(flags.union(known(word, F::from_name(&word.to_uppercase()))?))
        })
    }
}

impl Serialize for Element {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        word::serialize(self, out)
    }
}

impl<'de> Deserialize<'de> for Element {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        word::deserialize(input)
    }
}

/// JSON has no number for an infinity or a NaN, so those are the strings `inf`, `-inf` and `NaN`.
impl Serialize for Literal {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Bool(value) => out.serialize_bool(value),
            Self::Integer(value @ ..0) => out.serialize_i64(value as i64),
            Self::Integer(value) => out.serialize_u64(value as u64),
            Self::Float(value) if value.is_finite() => out.serialize_f64(value),
            Self::Float(value) => out.collect_str(&value),
        }
    }
}

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(LiteralVisitor)
    }
}

struct LiteralVisitor;

impl Visitor<'_> for LiteralVisitor {
    type Value = Literal;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bool or a number")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Literal, E> {
        Ok(Literal::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Literal, E> {
        Ok(Literal::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Literal, E> {
        Ok(Literal::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Literal, E> {
        Ok(Literal::Float(value))
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<Literal, E> {
        known(word, word.parse().ok().map(Literal::Float))
    }
}
