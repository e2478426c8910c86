//! How each of the IR's plain values is stored. A struct or an enum is taken apart whole here, so
//! one that gains a field or a variant does not compile until it is stored too.

use super::{Reader, Result, Writer, invalid, unknown};
use crate::{
    Annotation, Array, AttrKey, CooperativeMatrix, EntryPoint, Function, Image, Inst, Intrinsic,
    Lanes, Linkage, LiteralSampler, Matrix, MatrixLayout, Member, Name, Op, OpenLength, Param,
    Rule, SourceFile, SourceLine, SpecConstant, Tile, Type, TypeKind, Value, Variable, Version,
};

/// Something with a binary form.
pub(crate) trait Stored: Sized {
    fn store(&self, to: &mut Writer<'_>);
    fn load(from: &mut Reader<'_>) -> Result<Self>;
}

/// Stores a [`Word`](crate::vocabulary::Word) as that.
macro_rules! stored_word {
    ($name:ident) => {
        impl $crate::binary::stored::Stored for $name {
            fn store(&self, to: &mut $crate::binary::Writer<'_>) {
                to.word(self);
            }

            fn load(from: &mut $crate::binary::Reader<'_>) -> $crate::binary::Result<Self> {
                from.parsed_word()
            }
        }
    };
}
pub(crate) use stored_word;

stored_word!(Op);
stored_word!(Lanes);
stored_word!(Tile);

macro_rules! stored_numbers {
    ($($ty:ty)*) => {$(
        impl Stored for $ty {
            fn store(&self, to: &mut Writer<'_>) {
                to.number(*self as u64);
            }

            #[inline]
            fn load(from: &mut Reader<'_>) -> Result<Self> {
                from.number()?.try_into().map_err(|_| invalid("a number is out of range"))
            }
        }
    )*};
}

stored_numbers!(u8 u16 u32 u64 usize);

/// Stores every field in turn.
macro_rules! stored_structs {
    ($($name:ident { $($field:ident)* })*) => {$(
        impl Stored for $name {
            fn store(&self, to: &mut Writer<'_>) {
                let Self { $($field),* } = self;
                $($field.store(to);)*
            }

            fn load(from: &mut Reader<'_>) -> Result<Self> {
                Ok(Self { $($field: from.get()?),* })
            }
        }
    )*};
}

stored_structs! {
    Annotation { semantics user_type counter pointee }
    Array { element length stride open_length }
    CooperativeMatrix { component scope rows columns usage open_rows open_columns open_scope }
    EntryPoint { name stage function interface info open_workgroup_size }
    Image { dim texel format flags }
    LiteralSampler { addressing normalized linear }
    Matrix { column columns layout }
    MatrixLayout { stride row_major }
    OpenLength { value is_signed }
    Param { name ty qualifiers }
    SourceLine { file line column }
    SpecConstant { id name ty default value open }
    Version { major minor }
}

/// Stores a variant's number and its fields. The variants after `except` are stored another way.
macro_rules! stored_enum {
    ($name:ident { $($tag:literal $variant:ident $(($($field:ident),*))?,)* } $(except $other:pat)?) => {
        impl Stored for $name {
            fn store(&self, to: &mut Writer<'_>) {
                match self {
                    $(Self::$variant $(($($field),*))? => {
                        to.number($tag);
                        $($($field.store(to);)*)?
                    })*
                    $($other => {})?
                }
            }

            fn load(from: &mut Reader<'_>) -> Result<Self> {
                match from.number()? {
                    $($tag => {
                        $($(let $field = from.get()?;)*)?
                        Ok(Self::$variant $(($($field),*))?)
                    })*
                    tag => Err(unknown(&format!("{} {tag}", stringify!($name)))),
                }
            }
        }
    };
}

stored_enum!(Linkage { 0 Internal, 1 Export(symbol), 2 LinkOnce(symbol), 3 Import(symbol), });

stored_enum!(TypeKind {
    0 Pointer(space, pointee),
    1 Strided(vector, stride),
    2 Matrix(matrix),
    3 Array(array),
    4 Image(image),
    5 Sampler,
    6 SampledImage(image),
    7 AccelerationStructure,
    8 Buffer(space),
    9 RayQuery,
    10 HitObject,
    11 Event,
    12 CooperativeMatrix(matrix),
} except TypeKind::Numeric(_) | TypeKind::Struct(_));

impl Stored for bool {
    fn store(&self, to: &mut Writer<'_>) {
        to.number((*self).into());
    }

    #[inline]
    fn load(from: &mut Reader<'_>) -> Result<Self> {
        Ok(from.number()? != 0)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn store(&self, to: &mut Writer<'_>) {
        self.is_some().store(to);
        self.iter().for_each(|it| it.store(to));
    }

    #[inline]
    fn load(from: &mut Reader<'_>) -> Result<Self> {
        if from.get()? { from.get().map(Some) } else { Ok(None) }
    }
}

impl<T: Stored> Stored for [T; 3] {
    fn store(&self, to: &mut Writer<'_>) {
        self.iter().for_each(|it| it.store(to));
    }

    fn load(from: &mut Reader<'_>) -> Result<Self> {
        Ok([from.get()?, from.get()?, from.get()?])
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn store(&self, to: &mut Writer<'_>) {
        to.list(self);
    }

    fn load(from: &mut Reader<'_>) -> Result<Self> {
        let count = from.count(size_of::<T>())?;
        let mut items = Self::with_capacity(count);
        for _ in 0..count {
            items.push(from.get()?);
        }
        Ok(items)
    }
}

impl Stored for String {
    fn store(&self, to: &mut Writer<'_>) {
        to.text(self);
    }

    fn load(from: &mut Reader<'_>) -> Result<Self> {
        from.text().map(Self::from)
    }
}

impl Stored for AttrKey {
    fn store(&self, to: &mut Writer<'_>) {
        to.word(self.name());
    }

    fn load(from: &mut Reader<'_>) -> Result<Self> {
        let word = from.word()?;
        Self::from_name(word).ok_or_else(|| unknown(word))
    }
}

impl Stored for Member {
    fn store(&self, to: &mut Writer<'_>) {
        let Self { name, ty, qualifiers, offset: _ } = self;
        to.put(name).put(ty).put(qualifiers);
    }

    fn load(from: &mut Reader<'_>) -> Result<Self> {
        Ok(Self::new(from.get()?, from.get()?, from.get()?))
    }
}

impl Stored for Rule {
    fn store(&self, to: &mut Writer<'_>) {
        match self {
            Self::Is(ty) => to.word("is").put(ty),
            Self::SameAs(position) => to.word("same_as").put(position),
            _ => to.word(self.word().unwrap_or_default()),
        };
    }

    fn load(from: &mut Reader<'_>) -> Result<Self> {
        match from.word()? {
            "is" => from.get().map(Self::Is),
            "same_as" => from.get().map(Self::SameAs),
            word => {
                let known = Self::WORDS.into_iter().find(|(_, it)| *it == word);
                known.map(|(rule, _)| rule).ok_or_else(|| unknown(word))
            }
        }
    }
}

/// A handle is its position in a table of the file.
macro_rules! stored_handles {
    ($($name:ident: $number:ident $find:ident,)*) => {$(
        impl Stored for $name {
            fn store(&self, to: &mut Writer<'_>) {
                let position = to.$number(*self);
                to.put(&position);
            }

            #[inline]
            fn load(from: &mut Reader<'_>) -> Result<Self> {
                let position = from.get()?;
                from.$find(position)?.ok_or_else(|| invalid("it refers to what it does not declare"))
            }
        }
    )*};
}

stored_handles! {
    Function: function_number function_at,
    Intrinsic: intrinsic_number intrinsic_at,
    Name: name_number name_at,
    SourceFile: file_number file_at,
    Type: type_number type_at,
    Value: global_number global_at,
    Variable: variable_number variable_at,
}

/// Jumps to different constructs share a form, so each instruction gives its own target.
impl Stored for Inst {
    fn store(&self, _: &mut Writer<'_>) {}

    fn load(_: &mut Reader<'_>) -> Result<Self> {
        Ok(Self::default())
    }
}
