//! Reads and writes a texel, in place if its format is declared, and else by a shared function.

use spv2ir_ir::{Image, ImageFormat, Scalar, Sign, Type};

use super::Images;
use super::code::{Library, Manner, Signature, branch, int};
use super::format::Format;
use super::image::{Spot, Stored};
use crate::rewrite::Term;

/// The texels of one op.
#[derive(Clone, Copy)]
pub(super) struct Texels<'l> {
    pub library: &'l Library,
    pub manner: Manner,
    /// What a component is read as: `f32`, `i32` or `i64`.
    pub scalar: Scalar,
    /// Unknown where the descriptor must tell.
    pub format: ImageFormat,
}

impl<'l> Texels<'l> {
    /// For an op that gives or takes a `texel`.
    pub fn new(library: &'l Library, manner: Manner, image: Image, texel: Type) -> Self {
        let scalar = match texel.element() {
            Some(Scalar::I64) => Scalar::I64,
            _ if texel.is_float() => Scalar::F32,
            _ => Scalar::I32,
        };
        let fits = |it: &ImageFormat| it.is_integer() == scalar.is_int() && it.widths() != [64];
        let format = match scalar {
            Scalar::I64 => ImageFormat::R64ui,
            _ => Images::fixed_format(image).filter(fits).unwrap_or(ImageFormat::Unknown),
        };
        Self { library, manner, scalar, format }
    }

    /// The type of what [`Self::read`] gives.
    pub fn ty(self) -> Type {
        Type::vector(self.scalar, 4)
    }

    /// The address of a texel, and whether it may be touched. An image whose texels are not of the
    /// declared size has none that may.
    fn locate<'f>(self, image: Stored<'f>, spot: Spot<'f>) -> (Term<'f>, Term<'f>) {
        let bytes = image.texel_bytes();
        if self.format == ImageFormat::Unknown {
            return (spot.address(bytes), spot.is_inside);
        }
        let declared = int(bytes.formula, self.format.texel_bytes());
        (spot.address(declared), spot.is_inside & bytes.eq(declared))
    }

    pub fn read<'f>(self, image: Stored<'f>, spot: Spot<'f>) -> Term<'f> {
        let (address, is_inside) = self.locate(image, spot);
        self.read_at(image, address.or_else(is_inside, image.zeros()))
    }

    pub fn read_at<'f>(self, image: Stored<'f>, address: Term<'f>) -> Term<'f> {
        let (Self { manner, scalar, .. }, f) = (self, address.formula);
        match self.format {
            ImageFormat::Unknown => self.library.value(
                (format!("image_read_{scalar}"), manner, self.ty()),
                [image.0, address],
                |[image, address]| Format::stored(Stored(image)).load(address, manner, scalar),
            ),
            _ if scalar == Scalar::I64 => {
                let red = manner.load(address, 0, Type::I64);
                f.vector([red, red.constant(0), red.constant(0), red.constant(1)])
            }
            format => Format::declared(f, format).load(address, manner, scalar),
        }
    }

    /// Components that `texel` lacks are zero.
    pub fn write<'f>(self, image: Stored<'f>, spot: Spot<'f>, texel: Term<'f>) {
        let (f, manner, zero) = (texel.formula, self.manner, texel.get(0).constant(0));
        let texel = f.vector(texel.components().chain([zero; 3]).take(4));
        let (address, is_inside) = self.locate(image, spot);
        let write = || {
            match self.format {
                ImageFormat::Unknown => {
                    let name = format!("image_write_{}", texel.scalar());
                    let (signature, arguments) =
                        (Signature { name, manner, result: None }, [image.0, address, texel]);
                    self.library.call(signature, arguments, |[image, address, texel]| {
                        Format::stored(Stored(image)).store(address, manner, texel);
                        None
                    });
                }
                _ if self.scalar == Scalar::I64 => manner.store(address, texel.get(0)),
                format => Format::declared(f, format).store(address, manner, texel),
            }
            None
        };
        branch(is_inside, write, || None);
    }
}

/// The first components of a vector, as the numbers that an op gives.
pub(super) fn narrowed(vector: Term<'_>, ty: Type) -> Term<'_> {
    let scalar = ty.element().unwrap_or(Scalar::I32);
    let last = vector.ty().count() - 1;
    let kept = vector.formula.vector((0..ty.count()).map(|at| vector.get(at.min(last))));
    if scalar.is_float() { kept.convert(scalar) } else { kept.resize(Sign::Unsigned, scalar) }
}
