//! Sets of ops, types and the IR's other words.

use std::fmt;
use std::marker::PhantomData;

use spv2ir_ir::{AtomicOp, BuiltIn, Dim, Op, Scalar, Space, Stage};

const WORDS: usize = 8;

/// An enum of the IR whose variants have names, and that a [`Set`] can hold.
pub trait Named: Copy + PartialEq + 'static {
    /// What an error calls one of them.
    const KIND: &'static str;
    /// Every variant.
    const ALL: &'static [Self];
    /// The word for it in IR text.
    fn name(self) -> &'static str;
    /// Its place in [`Self::ALL`].
    fn position(self) -> usize;
}

impl Named for Op {
    const KIND: &'static str = "op";
    const ALL: &'static [Self] = Op::ALL;

    fn name(self) -> &'static str {
        self.info().name
    }

    #[inline]
    fn position(self) -> usize {
        self as usize
    }
}

macro_rules! named {
    ($($name:ident $kind:literal)*) => {$(
        impl Named for $name {
            const KIND: &'static str = $kind;
            const ALL: &'static [Self] = $name::ALL;

            fn name(self) -> &'static str {
                $name::name(self)
            }

            #[inline]
            fn position(self) -> usize {
                // Unless a registry numbers them, they count from 0.
                match Self::ALL.get(self as usize) {
                    Some(&it) if it == self => self as usize,
                    _ => Self::ALL.iter().position(|&it| it == self).unwrap_or_default(),
                }
            }
        }
    )*};
}

named! {
    AtomicOp "atomic op"
    BuiltIn "built-in"
    Dim "dimensionality"
    Scalar "type"
    Space "address space"
    Stage "stage"
}

/// A set of ops, of address spaces, or of the like. In JSON it is a list of their names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Set<T>([u64; WORDS], PhantomData<T>);

impl<T: Named> Set<T> {
    /// The empty set.
    pub const fn new() -> Self {
        const { assert!(T::ALL.len() <= WORDS * 64) };
        Self([0; WORDS], PhantomData)
    }

    /// The set of everything.
    pub fn all() -> Self {
        let count_in = |word: usize| T::ALL.len().saturating_sub(word * 64).min(64);
        Self(std::array::from_fn(|word| ((1_u128 << count_in(word)) - 1) as u64), PhantomData)
    }

    /// Whether it holds this.
    #[inline]
    pub fn contains(&self, member: T) -> bool {
        let position = member.position();
        self.0[position / 64] >> (position % 64) & 1 != 0
    }

    /// Adds a member.
    #[inline]
    pub fn insert(&mut self, member: T) {
        let position = member.position();
        self.0[position / 64] |= 1 << (position % 64);
    }

    /// Takes a member out.
    pub fn remove(&mut self, member: T) {
        let position = member.position();
        self.0[position / 64] &= !(1 << (position % 64));
    }

    /// Whether it has no member.
    pub fn is_empty(&self) -> bool {
        self.0 == [0; WORDS]
    }

    /// Its members.
    pub fn iter(&self) -> impl Iterator<Item = T> + use<T> {
        let (mut words, mut word) = (self.0, 0);
        std::iter::from_fn(move || {
            while *words.get(word)? == 0 {
                word += 1;
            }
            let bit = words[word].trailing_zeros() as usize;
            words[word] &= words[word] - 1;
            Some(T::ALL[word * 64 + bit])
        })
    }
}

impl<T: Named> Default for Set<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Named> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Self {
        let mut set = Self::new();
        members.into_iter().for_each(|member| set.insert(member));
        set
    }
}

impl<T: Named, const N: usize> From<[T; N]> for Set<T> {
    fn from(members: [T; N]) -> Self {
        members.into_iter().collect()
    }
}

impl<T> std::hash::Hash for Set<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // A whole array would be hashed in the host's byte order, and a cache key must not be.
        self.0.iter().for_each(|word| word.hash(state));
    }
}

impl<T: Named> fmt::Debug for Set<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(T::name)).finish()
    }
}

#[cfg(feature = "serde")]
impl<T: Named> serde::Serialize for Set<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(T::name))
    }
}

#[cfg(feature = "serde")]
impl<'de, T: Named> serde::Deserialize<'de> for Set<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let member = |name: &String| {
            let found = T::ALL.iter().copied().find(|it| it.name() == name);
            found.ok_or_else(|| serde::de::Error::custom(format!("unknown {} {name:?}", T::KIND)))
        };
        Vec::<String>::deserialize(deserializer)?.iter().map(member).collect()
    }
}
