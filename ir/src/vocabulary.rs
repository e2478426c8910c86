//! Macros that define an enum, a flag set or a record together with its spelling in IR text.

use std::fmt::{self, Display, Write};

/// An enum whose variants have a word in the text form and a stable number.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$doc:meta])* $variant:ident $(= $code:literal)? => $word:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* #[doc = ""] #[doc = concat!("`", $word, "`")] $variant $(= $code)?,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The word for it in IR text.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            /// The inverse of [`Self::name`].
            pub fn from_name(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

/// A [`named_enum`] numbered as in the Khronos registry, which drivers already index tables by.
macro_rules! registry_enum {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$doc:meta])* $variant:ident = $code:literal => $word:literal,)*
    }) => {
        named_enum! { $(#[$meta])* $name { $($(#[$doc])* $variant = $code => $word,)* } }

        impl $name {
            /// Its number in the Khronos registry.
            pub const fn code(self) -> u32 {
                self as u32
            }

            /// The inverse of [`Self::code`].
            pub const fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

/// A flag set, spelt as its flags' names in lower case.
macro_rules! named_flags {
    ($(#[$meta:meta])* $name:ident: $bits:ty { $(#[doc = $doc:literal] $flag:ident = $bit:literal,)* }) => {
        bitflags::bitflags! {
            $(#[$meta])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: $bits {
                $(#[doc = $doc] const $flag = 1 << $bit;)*
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                if self.is_empty() {
                    return f.write_str("none");
                }
                for (position, (name, _)) in self.iter_names().enumerate() {
                    f.write_str(if position == 0 { "" } else { "|" })?;
                    $crate::vocabulary::write_lowercase(f, name)?;
                }
                Ok(())
            }
        }

        impl $crate::vocabulary::Field for $name {
            fn write(&self, _: &str, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
                self.iter_names().try_for_each(|(name, _)| {
                    out.write_char(' ')?;
                    $crate::vocabulary::write_lowercase(out, name)
                })
            }
        }
    };
}

/// A struct of optional facts. It displays those that are set, each after a space.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $ty:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $ty,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $($crate::vocabulary::Field::write(&self.$field, stringify!($field), f)?;)*
                Ok(())
            }
        }
    };
}

/// A field of a record: flags are bare words, and anything else is `key=value`.
pub(crate) trait Field {
    fn write(&self, key: &str, out: &mut dyn Write) -> fmt::Result;
}

/// What can stand to the right of `key=`.
pub(crate) trait FieldValue {
    fn write(&self, out: &mut dyn Write) -> fmt::Result;
}

impl<T: FieldValue> Field for Option<T> {
    fn write(&self, key: &str, out: &mut dyn Write) -> fmt::Result {
        let Some(value) = self else { return Ok(()) };
        write!(out, " {key}=")?;
        value.write(out)
    }
}

impl FieldValue for [u32; 3] {
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let [x, y, z] = self;
        write!(out, "{x}x{y}x{z}")
    }
}

/// Marks the types whose `Display` is their spelling as a field's value.
pub(crate) trait Word: Display {}

impl Word for u32 {}

impl<T: Word> FieldValue for T {
    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        write!(out, "{self}")
    }
}

pub(crate) fn write_lowercase(out: &mut dyn Write, name: &str) -> fmt::Result {
    name.chars().try_for_each(|letter| out.write_char(letter.to_ascii_lowercase()))
}
