//! Types as text.

use std::fmt::{self, Display, Formatter};

use super::names::{Names, Symbol, spell};
use super::{display, words};
use crate::{Array, CooperativeMatrix, Image, ImageFormat, Matrix, Module, Type, TypeKind, Value};

#[derive(Clone, Copy)]
pub(super) struct TypeText<'a> {
    pub module: &'a Module,
    pub names: Option<&'a Names>,
    pub ty: Type,
}

impl Display for TypeText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self
            .names
            .filter(|_| !self.ty.is_numeric())
            .and_then(|names| names.types.get(&self.ty))
        {
            Some(&symbol) => spell(self.module, '$', Some(symbol)).fmt(f),
            None => self.spell_out(f),
        }
    }
}

impl TypeText<'_> {
    /// Writes the definition, even of a type that has a name.
    pub fn spell_out(self, f: &mut Formatter<'_>) -> fmt::Result {
        let part = |ty: Type| Self { ty, ..self };
        match self.module.types.kind(self.ty) {
            TypeKind::Pointer(space, Some(pointee)) => write!(f, "ptr<{space} {}>", part(pointee)),
            TypeKind::Array(Array { element, length, stride, open_length }) => {
                let is_signed = open_length.is_some_and(|open| open.is_signed);
                f.write_str(if is_signed { "[signed " } else { "[" })?;
                let open = open_length.map(|open| open.value);
                length.map_or(Ok(()), |length| write!(f, "{} x ", self.size(length, open)))?;
                part(element).fmt(f)?;
                stride.map_or(Ok(()), |stride| write!(f, " stride={stride}"))?;
                f.write_str("]")
            }
            kind => write_leaf(f, self, kind),
        }
    }

    /// A length or a scope, or the name of the open constant that gives it.
    fn size(self, number: impl Display, open: Option<Value>) -> impl Display {
        let symbol = |value: Value| *self.names?.values.get(value.index())?;
        let open = open.map(symbol);
        display(move |f| match open {
            Some(symbol) => spell(self.module, '&', symbol).fmt(f),
            None => number.fmt(f),
        })
    }
}

/// Kept apart from the recursion over pointers and arrays, whose frames then stay small.
fn write_leaf(f: &mut Formatter<'_>, text: TypeText<'_>, kind: TypeKind) -> fmt::Result {
    let module = text.module;
    match kind {
        TypeKind::Numeric(ty) => write!(f, "{ty}"),
        TypeKind::Pointer(space, _) => write!(f, "ptr<{space}>"),
        TypeKind::Array(_) => f.write_str("array"),
        TypeKind::Strided(vector, stride) => write!(f, "strided<{vector} stride={stride}>"),
        TypeKind::Matrix(Matrix { column, columns, layout }) => {
            write!(f, "matrix<{columns} x {column}")?;
            if let Some(layout) = layout {
                let order = if layout.row_major { " row_major" } else { "" };
                write!(f, " stride={}{order}", layout.stride)?;
            }
            f.write_str(">")
        }
        TypeKind::Struct(declared) if declared.name.is_empty() => f.write_str("struct"),
        TypeKind::Struct(declared) => spell(module, '$', Some(Symbol::plain(declared.name))).fmt(f),
        TypeKind::Image(image) => write_image(f, "image", image),
        TypeKind::SampledImage(image) => write_image(f, "sampled_image", image),
        TypeKind::Sampler => f.write_str("sampler"),
        TypeKind::AccelerationStructure => f.write_str("acceleration_structure"),
        TypeKind::Buffer(space) => write!(f, "buffer<{space}>"),
        TypeKind::RayQuery => f.write_str("ray_query"),
        TypeKind::HitObject => f.write_str("hit_object"),
        TypeKind::Event => f.write_str("event"),
        TypeKind::CooperativeMatrix(CooperativeMatrix {
            component,
            scope,
            rows,
            columns,
            usage,
            open_rows,
            open_columns,
            open_scope,
        }) => {
            let scope = text.size(scope, open_scope);
            let rows = text.size(rows, open_rows);
            let columns = text.size(columns, open_columns);
            write!(f, "cmat<{rows} x {columns} x {component} {scope} {usage}>")
        }
    }
}

fn write_image(f: &mut Formatter<'_>, keyword: &str, image: Image) -> fmt::Result {
    write!(f, "{keyword}<{}", image.dim)?;
    image.texel.map_or(Ok(()), |texel| write!(f, " {texel}"))?;
    if image.format != ImageFormat::Unknown {
        write!(f, " {}", image.format)?;
    }
    write!(f, "{}>", words(image.flags))
}
