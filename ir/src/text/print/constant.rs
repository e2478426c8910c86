//! Operands and constants as text.

use std::fmt::{self, Display, Formatter};

use super::names::{is_declared, spell};
use super::{Printer, commas};
use crate::text::number;
use crate::{Constant, Def, Scalar, Type, Value};

/// The children of an aggregate that share a line.
const CHILDREN_A_LINE: usize = 8;

impl Printer<'_> {
    pub(super) fn write_value(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        if !self.module.values.contains(value) {
            return f.write_str("%?");
        }
        let symbol = self.names.values[value.index()];
        match self.module.def(value) {
            Def::Variable(variable) => self.variable(variable).fmt(f),
            Def::Constant(content) if is_declared(self.module, content) => {
                spell(self.module, '&', symbol).fmt(f)
            }
            Def::Constant(content) => self.write_constant(f, self.module.type_of(value), content),
            Def::Result(_) | Def::Param(_) => spell(self.module, '%', symbol).fmt(f),
        }
    }

    pub(super) fn write_constant(
        &self,
        f: &mut Formatter<'_>,
        ty: Type,
        content: Constant<'_>,
    ) -> fmt::Result {
        if ty != Type::BOOL || content == Constant::Undef {
            write!(f, "{} ", self.ty(ty))?;
        }
        if let Some(text) = self.c_string(ty, content) {
            return write!(f, "{text:?}");
        }
        match content {
            Constant::Undef => f.write_str("undef"),
            Constant::Open(_) => f.write_str("open"),
            Constant::Zero if self.module.types.is_aggregate(ty) => f.write_str("zero"),
            Constant::Zero => f.write_str("null"),
            Constant::Bits([first, rest @ ..]) if rest.iter().all(|bits| bits == first) => {
                number::write(f, ty, *first)
            }
            Constant::Bits(components) => {
                f.write_str("(")?;
                commas(f, components, |f, &bits| number::write(f, ty, bits))?;
                f.write_str(")")
            }
            Constant::Aggregate(children) if children.len() <= CHILDREN_A_LINE => {
                f.write_str("{")?;
                self.write_values(f, children)?;
                f.write_str("}")
            }
            Constant::Aggregate(children) => {
                f.write_str("{\n")?;
                for line in children.chunks(CHILDREN_A_LINE) {
                    f.write_str("  ")?;
                    self.write_values(f, line)?;
                    f.write_str(",\n")?;
                }
                f.write_str("}")
            }
            Constant::Repeat(child) => write!(f, "repeat({})", self.value(child)),
            Constant::Address(base, offset) => write!(f, "address({}, {offset})", self.value(base)),
            Constant::Absolute(address) => write!(f, "absolute({address:#x})"),
            Constant::Sampler(sampler) => {
                let coordinates = if sampler.normalized { "normalized" } else { "unnormalized" };
                let filter = if sampler.linear { "linear" } else { "nearest" };
                write!(f, "literal({}, {coordinates}, {filter})", sampler.addressing)
            }
        }
    }

    /// An array of bytes as text, when it is ASCII that ends in a zero, as a `printf` format does.
    fn c_string(&self, ty: Type, content: Constant<'_>) -> Option<String> {
        let Constant::Aggregate([letters @ .., last]) = content else { return None };
        let byte = |value: Value| {
            let is_byte = self.module.type_of(value) == Type::scalar(Scalar::I8);
            self.module.as_scalar(value).filter(|_| is_byte).map(|bits| char::from(bits as u8))
        };
        let is_plain = |letter: &char| letter.is_ascii_graphic() || letter.is_ascii_whitespace();
        let end =
            byte(*last).filter(|&letter| letter == '\0' && self.module.types.element(ty).is_some());
        letters.iter().map(|&letter| byte(letter).filter(is_plain)).chain([end]).collect()
    }

    pub(super) fn write_values(&self, f: &mut Formatter<'_>, values: &[Value]) -> fmt::Result {
        commas(f, values, |f, &value| self.write_value(f, value))
    }
}
