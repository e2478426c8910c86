//! The values that pass between stages.

use std::fmt;

use spv2ir_ir::{BuiltIn, Scalar};

/// A place in a stage's interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Port {
    /// A built-in. Its components are numbered straight through its elements.
    BuiltIn(BuiltIn),
    /// A location, which has four components of 32 bits.
    Location(u32),
    /// The second source for blending, at a location.
    SecondSource(u32),
}

impl Port {
    /// Carries a component past the fourth into the locations that follow.
    pub(crate) fn carry(self, component: u32) -> (Self, u32) {
        let further = |location: u32| location.saturating_add(component / 4);
        match self {
            Self::BuiltIn(_) => (self, component),
            Self::Location(location) => (Self::Location(further(location)), component % 4),
            Self::SecondSource(location) => (Self::SecondSource(further(location)), component % 4),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(builtin) => write!(f, "the built-in `{builtin}`"),
            Self::Location(location) => write!(f, "location {location}"),
            Self::SecondSource(location) => write!(f, "location {location} index 1"),
        }
    }
}

/// One component, with the type of the scalar that it is or is half of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Word {
    at: (Port, u32),
    scalar: Scalar,
    bits: u32,
}

/// The scalars of one vertex, primitive or patch, by port and component.
///
/// A 64-bit scalar takes two components, and a narrow one takes a whole component. A component past
/// a location's fourth lies in the next location.
///
/// ```
/// # use spv2ir_backends::draw::{Port, Varyings};
/// # use spv2ir_ir::Scalar;
/// let mut vertex = Varyings::default().with_floats(Port::Location(0), &[0.5, 2.0]);
/// vertex.set(Port::Location(1), 2, Scalar::I64, 1 << 40);
/// assert_eq!(vertex.floats(Port::Location(0)), [0.5, 2.0]);
/// assert_eq!(vertex.get(Port::Location(1), 3, Scalar::I32), Some(1 << 8));
/// assert_eq!(vertex.get(Port::Location(1), 0, Scalar::I32), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Varyings {
    /// In order.
    words: Vec<Word>,
}

impl Varyings {
    /// Sets the scalar that starts at a component.
    pub fn set(&mut self, port: Port, component: u32, scalar: Scalar, bits: u64) {
        for half in 0..scalar.bits().div_ceil(32) {
            let at = port.carry(component.saturating_add(half));
            let word = Word { at, scalar, bits: ((bits & scalar.mask()) >> (32 * half)) as u32 };
            match self.position(at) {
                Ok(position) => self.words[position] = word,
                Err(position) => self.words.insert(position, word),
            }
        }
    }

    /// The scalar that starts at a component, if that was set. Floats of up to 32 bits are
    /// converted to each other. Any other type takes the bits as they are.
    pub fn get(&self, port: Port, component: u32, scalar: Scalar) -> Option<u64> {
        let low = self.word(port, component)?;
        let bits = u64::from(low.bits);
        let is_short_float = |it: Scalar| it.is_float() && it != Scalar::F64;
        Some(match (low.scalar, scalar) {
            (from, to) if from != to && is_short_float(from) && is_short_float(to) => {
                scalar.encode_float(low.scalar.decode_float(bits))
            }
            (_, Scalar::F64 | Scalar::I64) => {
                let high = self.word(port, component.saturating_add(1)).map_or(0, |it| it.bits);
                bits | u64::from(high) << 32
            }
            _ => bits & scalar.mask(),
        })
    }

    /// Sets 32-bit floats, from a port's first component on.
    #[must_use]
    pub fn with_floats(mut self, port: Port, values: &[f32]) -> Self {
        for (component, value) in (0..).zip(values) {
            self.set(port, component, Scalar::F32, value.to_bits().into());
        }
        self
    }

    /// The components of a port as 32-bit floats, up to the last that was set. A gap is zero.
    pub fn floats(&self, port: Port) -> Vec<f32> {
        (0..self.len(port)).map(|component| self.float(port, component)).collect()
    }

    /// Each scalar in order, as its port, its first component, its type and its bits.
    pub fn iter(&self) -> impl Iterator<Item = (Port, u32, Scalar, u64)> {
        let firsts = self.words.iter().filter(|it| it.scalar.bits() <= 32 || it.at.1 % 2 == 0);
        firsts.filter_map(|&Word { at: (port, component), scalar, .. }| {
            Some((port, component, scalar, self.get(port, component, scalar)?))
        })
    }

    /// One more than the last component of a port that was set, or 0.
    pub fn len(&self, port: Port) -> u32 {
        let end = self.words.partition_point(|word| word.at.0 <= port);
        let last = self.words[..end].last().filter(|word| word.at.0 == port);
        last.map_or(0, |word| word.at.1.saturating_add(1))
    }

    /// Whether nothing was set.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub(crate) fn float(&self, port: Port, component: u32) -> f32 {
        f32::from_bits(self.get(port, component, Scalar::F32).unwrap_or(0) as u32)
    }

    /// The type that a component was set as.
    pub(crate) fn scalar(&self, port: Port, component: u32) -> Option<Scalar> {
        self.word(port, component).map(|word| word.scalar)
    }

    pub(crate) fn bytes(&self) -> u64 {
        (size_of::<Self>() + self.words.len() * size_of::<Word>()) as u64
    }

    pub(crate) fn clear(&mut self) {
        self.words.clear();
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(Port, u32) -> bool) {
        self.words.retain(|word| keeps(word.at.0, word.at.1));
    }

    fn position(&self, at: (Port, u32)) -> Result<usize, usize> {
        self.words.binary_search_by_key(&at, |word| word.at)
    }

    fn word(&self, port: Port, component: u32) -> Option<Word> {
        self.position(port.carry(component)).ok().map(|position| self.words[position])
    }
}
