//! Macros that define an enum, a flag set or a record together with its spelling in IR text
//! and its binary form.

use std::fmt::{self, Display, Write};

/// An enum whose variants have a word in the text form.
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
            /// Every variant. A later release may add more, at any position.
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

        impl $crate::vocabulary::Word for $name {
            fn parse(word: &str) -> Option<Self> {
                Self::from_name(word)
            }
        }

        $crate::binary::stored::stored_word!($name);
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

/// A flag set, spelt as its flags' names in lower case. Its width shows in `bits` and cannot change
/// later, so it is `u32` wherever space allows.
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

        impl $crate::vocabulary::Word for $name {
            fn parse(word: &str) -> Option<Self> {
                $crate::vocabulary::parse_flags(word)
            }
        }

        $crate::binary::stored::stored_word!($name);

        impl $crate::vocabulary::Field for $name {
            fn read(&mut self, _: &str, key: &str, value: Option<&str>) -> bool {
                let flags = $crate::vocabulary::parse_flags(key).filter(|_| value.is_none());
                flags.map(|flags| self.insert(flags)).is_some()
            }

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

        impl $name {
            /// Takes a bare flag or a `key=value`, and tells whether it is one of this record's.
            pub(crate) fn read(&mut self, key: &str, value: Option<&str>) -> bool {
                $($crate::vocabulary::Field::read(&mut self.$field, stringify!($field), key, value))||*
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                $($crate::vocabulary::Field::write(&self.$field, stringify!($field), f)?;)*
                Ok(())
            }
        }

        /// The name and the value of each field that is set, and then the empty word.
        impl $crate::binary::stored::Stored for $name {
            fn store(&self, to: &mut $crate::binary::Writer<'_>) {
                $(if self.$field != <$ty>::default() {
                    to.word(stringify!($field)).put(&self.$field);
                })*
                to.word("");
            }

            fn load(from: &mut $crate::binary::Reader<'_>) -> $crate::binary::Result<Self> {
                let mut record = Self::default();
                loop {
                    match from.word()? {
                        "" => return Ok(record),
                        $(stringify!($field) => record.$field = from.get()?,)*
                        word => return Err($crate::binary::unknown(word)),
                    }
                }
            }
        }
    };
}

/// A field of a record: flags are bare words, and anything else is `key=value`.
pub(crate) trait Field {
    /// Takes `key` or `key=value` if that sets this field, which is called `name`.
    fn read(&mut self, name: &str, key: &str, value: Option<&str>) -> bool;
    fn write(&self, key: &str, out: &mut dyn Write) -> fmt::Result;
}

/// What can stand to the right of `key=`.
pub(crate) trait FieldValue: Sized {
    fn read(word: &str) -> Option<Self>;
    fn write(&self, out: &mut dyn Write) -> fmt::Result;
}

impl<T: FieldValue> Field for Option<T> {
    fn read(&mut self, name: &str, key: &str, value: Option<&str>) -> bool {
        let value = value.filter(|_| key == name).and_then(T::read);
        value.map(|value| *self = Some(value)).is_some()
    }

    fn write(&self, key: &str, out: &mut dyn Write) -> fmt::Result {
        let Some(value) = self else { return Ok(()) };
        write!(out, " {key}=")?;
        value.write(out)
    }
}

impl FieldValue for [u32; 3] {
    fn read(word: &str) -> Option<Self> {
        let sizes: Option<Vec<u32>> = word.split('x').map(|size| size.parse().ok()).collect();
        sizes?.try_into().ok()
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        let [x, y, z] = self;
        write!(out, "{x}x{y}x{z}")
    }
}

/// A type whose `Display` is one word of IR text.
pub(crate) trait Word: Display + Sized {
    fn parse(word: &str) -> Option<Self>;
}

impl Word for u32 {
    fn parse(word: &str) -> Option<Self> {
        word.parse().ok()
    }
}

impl<T: Word> FieldValue for T {
    fn read(word: &str) -> Option<Self> {
        T::parse(word)
    }

    fn write(&self, out: &mut dyn Write) -> fmt::Result {
        write!(out, "{self}")
    }
}

pub(crate) fn write_lowercase(out: &mut dyn Write, name: &str) -> fmt::Result {
    name.chars().try_for_each(|letter| out.write_char(letter.to_ascii_lowercase()))
}

/// Reads `none`, or flags joined by `|`.
pub(crate) fn parse_flags<F: bitflags::Flags>(word: &str) -> Option<F> {
    if word == "none" {
        return Some(F::empty());
    }
    word.split('|').try_fold(F::empty(), |flags, name| {
        let flag = F::FLAGS.iter().find(|flag| flag.name().eq_ignore_ascii_case(name))?;
        Some(flags.union(F::from_bits_retain(flag.value().bits())))
    })
}
