//! Specialization constants.

use spv2ir_ir::{Scalar, Sign};

use super::{Element, Error, Reflector};

stored! {
    /// A constant that the application can set.
    pub struct SpecConstant {
        /// The id by which it is set.
        pub id: u32,
        /// Its source name, which may be empty.
        pub name: String,
        /// Its type.
        pub element: Element,
        /// The bytes that it takes in Vulkan's specialization data.
        pub size: u32,
        /// The value that the module gives it.
        pub default: Literal,
        /// The value in effect, which every size in the reflection follows.
        pub value: Literal,
        /// Whether it is still open. Its value is then the default.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
        pub open: bool,
    }
}

/// The value of a scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Literal {
    /// A bool.
    Bool(bool),
    /// An integer. One with no sign is read as unsigned.
    Integer(i128),
    /// A float of any format. Rounding it to that format gives the exact value.
    Float(f64),
}

impl Literal {
    fn of(Element { scalar, sign }: Element, bits: u64) -> Self {
        match (scalar, sign) {
            (Scalar::Bool, _) => Self::Bool(bits != 0),
            _ if scalar.is_float() => Self::Float(widen(scalar, bits)),
            (_, Some(Sign::Signed)) => Self::Integer(scalar.sign_extend(bits).into()),
            _ => Self::Integer(bits.into()),
        }
    }
}

fn widen(scalar: Scalar, bits: u64) -> f64 {
    let exact = scalar.decode_float(bits);
    if scalar == Scalar::F32 { (exact as f32).to_string().parse().unwrap_or(exact) } else { exact }
}

impl Reflector<'_> {
    pub(super) fn spec_constants(&mut self) -> Result<Vec<SpecConstant>, Error> {
        let mut constants = Vec::new();
        for constant in &self.module.spec_constants {
            let Some(element) = Element::of(constant.ty) else { continue };
            constants.push(SpecConstant {
                id: constant.id,
                name: self.name(constant.name)?,
                element,
                size: element.scalar.bytes(),
                default: Literal::of(element, constant.default),
                value: Literal::of(element, constant.value),
                open: constant.open.is_some(),
            });
        }
        constants.sort_by_key(|constant| constant.id);
        Ok(constants)
    }
}
