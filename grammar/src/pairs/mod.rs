//! Each SPIR-V name beside its counterpart in the IR. The frontend reads a table from left to
//! right, and the SPIR-V backend from right to left.
//!
//! Built-ins, scopes, image formats, dimensions and rounding modes need no table: the IR numbers
//! them as SPIR-V does, in its `code` and `from_code`.

use bitflags::Flags;

/// Tables with rows of `Written | AlsoRead => Ir`, or of one name that both sides have.
macro_rules! pairs {
    ($($(#[$doc:meta])+ $table:ident: $left:ident => $right:ident {
        $($first:ident $(| $other:ident)* $(=> $ir:ident)?),+ $(,)?
    })*) => {
        $(pairs!(@ $(#[$doc])+ $table $left $right $([$first $($other)*] [$($ir)? $first])+);)*
    };
    (@ $(#[$doc:meta])+ $table:ident $left:ident $right:ident
        $([$first:ident $($other:ident)*] [$ir:ident $($unused:ident)?])+
    ) => {
        $(#[$doc])+
        pub enum $table {}

        impl $table {
            /// Every pair that is read.
            pub const ALL: &[($left, $right)] =
                &[$(($left::$first, $right::$ir), $(($left::$other, $right::$ir),)*)+];

            /// The pairs that are also written.
            pub const WRITTEN: &[($left, $right)] = &[$(($left::$first, $right::$ir)),+];

            /// What a SPIR-V name is read as.
            #[inline]
            #[allow(unreachable_patterns)]
            pub const fn to_ir(spirv: $left) -> Option<$right> {
                match spirv {
                    $($left::$first $(| $left::$other)* => Some($right::$ir),)+
                    _ => None,
                }
            }

            /// What a name of the IR is written as.
            #[inline]
            #[allow(unreachable_patterns)]
            pub const fn to_spirv(ir: $right) -> Option<$left> {
                match ir {
                    $($right::$ir => Some($left::$first),)+
                    _ => None,
                }
            }
        }
    };
}

mod arithmetic;
mod declarations;
mod groups;
mod masks;
mod modes;
mod rays;
mod stages;
mod textures;

pub use {
    arithmetic::*, declarations::*, groups::*, masks::*, modes::*, rays::*, stages::*, textures::*,
};

/// The second name in a row of a table's `ALL`, which is a vendor's form of the first.
pub fn other_name<S: Copy, I: PartialEq>(pairs: &[(S, I)], ir: I) -> Option<S> {
    pairs.iter().filter(|pair| pair.1 == ir).nth(1).map(|pair| pair.0)
}

/// The flags that stand for the set bits of a SPIR-V mask.
#[inline]
pub fn flags_of<S: Flags<Bits = u32>, I: Flags + Copy>(mask: u32, pairs: &[(S, I)]) -> I {
    let set = pairs.iter().filter(|pair| mask & pair.0.bits() != 0);
    set.fold(I::empty(), |flags, pair| flags.union(pair.1))
}

/// The SPIR-V names of the flags that are set, in the table's order.
pub fn names_of<S: Copy, I: Flags + Copy>(flags: I, pairs: &[(S, I)]) -> impl Iterator<Item = S> {
    pairs.iter().filter(move |pair| flags.contains(pair.1)).map(|pair| pair.0)
}

/// The SPIR-V mask that stands for these flags.
pub fn mask_of<S: Flags + Copy, I: Flags + Copy>(flags: I, pairs: &[(S, I)]) -> S {
    names_of(flags, pairs).fold(S::empty(), S::union)
}
