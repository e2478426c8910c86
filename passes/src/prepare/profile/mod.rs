//! The parts of a [`Profile`], one for each subject. `docs/profiles.md` describes the JSON form.

/// Declares a part of a profile: a struct with public fields, each followed by its default.
macro_rules! subject {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $ty:ty = $default:expr,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields, expecting = "an object"))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $ty,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

mod arithmetic;
mod descriptors;
mod floats;
mod groups;
mod io;
#[cfg(feature = "serde")]
mod json;
mod matrices;
mod memory;
mod ranges;
mod robustness;
mod textures;
mod tuning;

pub use arithmetic::*;
pub use descriptors::*;
pub use floats::*;
pub use groups::*;
pub use io::*;
#[cfg(feature = "serde")]
pub use json::{ParseError, plain_json, whole};
pub use matrices::*;
pub use memory::*;
pub use robustness::*;
pub use textures::*;
pub use tuning::*;

pub use crate::set::{Named, Set};

subject! {
    /// What a GPU has and lacks, and how it binds resources. The default is a scalar GPU with
    /// native 16-, 32- and 64-bit arithmetic, division, subgroup ops and textures.
    ///
    /// ```
    /// # use spv2ir_passes::Profile;
    /// let mut profile = Profile::default();
    /// profile.arithmetic.int64 = false;
    /// ```
    Profile {
        /// Integers, vectors, composite ops and atomics.
        arithmetic: Arithmetic = Arithmetic::default(),
        /// Floats.
        floats: Floats = Floats::default(),
        /// Subgroups, workgroups and helper invocations.
        groups: Groups = Groups::default(),
        /// Cooperative matrices.
        matrices: Matrices = Matrices::default(),
        /// Addresses, and the sizes of accesses.
        memory: Memory = Memory::default(),
        /// How resources are bound.
        descriptors: Descriptors = Descriptors::default(),
        /// What an access out of bounds does.
        robustness: Robustness = Robustness::default(),
        /// Stage inputs and outputs.
        io: Io = Io::default(),
        /// Textures and images.
        textures: Textures = Textures::default(),
        /// How code is optimized.
        tuning: Tuning = Tuning::default(),
    }
}

impl Profile {
    /// The names of the profiles that come with spv2ir.
    pub const SHIPPED: [&'static str; 3] = ["default", "minimal", "vector"];

    /// A GPU that needs nearly every lowering.
    pub fn minimal() -> Self {
        Self {
            arithmetic: Arithmetic::minimal(),
            floats: Floats::minimal(),
            groups: Groups::minimal(),
            matrices: Matrices::minimal(),
            memory: Memory::minimal(),
            descriptors: Descriptors::minimal(),
            robustness: Robustness::minimal(),
            io: Io::minimal(),
            textures: Textures::minimal(),
            tuning: Tuning::default(),
        }
    }

    /// A GPU with vectors and packed 16-bit math.
    pub fn vector() -> Self {
        Self {
            arithmetic: Arithmetic::vector(),
            floats: Floats::vector(),
            groups: Groups::vector(),
            matrices: Matrices::default(),
            memory: Memory::vector(),
            descriptors: Descriptors::vector(),
            robustness: Robustness::vector(),
            io: Io::vector(),
            textures: Textures::vector(),
            tuning: Tuning::default(),
        }
    }

    /// The one of [`Self::SHIPPED`] that has this name.
    pub fn named(name: &str) -> Option<Self> {
        let makers = [Self::default, Self::minimal, Self::vector];
        Some(makers[Self::SHIPPED.iter().position(|&it| it == name)?]())
    }
}
