//! GLSL.std.450.

use spirv::{Capability, GlslStd450Op as Glsl};

use super::{Set, fail_with_instruction};
use crate::builder::prelude::*;

impl<'w> Builder<'w> {
    pub(super) fn glsl(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        let instruction =
            Glsl::from_u32(number).ok_or_else(|| fail_with_instruction(Set::Glsl, number))?;
        if let Some(op) = pairs::GlslAlu::to_ir(instruction) {
            return self.direct_alu(operands, op);
        }
        let (halves, double) = (Type::I32.with_count(2), Type::scalar(Scalar::F64));
        match instruction {
            Glsl::Determinant => self.determinant(operands),
            Glsl::MatrixInverse => self.matrix_inverse(operands),
            Glsl::Modf => self.with_stored_result::<1>(operands, Op::ModfFraction, Op::Trunc),
            Glsl::Frexp => {
                self.with_stored_result::<1>(operands, Op::FrexpFraction, Op::FrexpExponent)
            }
            Glsl::ModfStruct => self.two_parts(operands, Op::ModfFraction, Op::Trunc),
            Glsl::FrexpStruct => self.two_parts(operands, Op::FrexpFraction, Op::FrexpExponent),
            Glsl::PackDouble2x32 => self.repack(operands, halves, double),
            Glsl::UnpackDouble2x32 => self.repack(operands, double, halves),
            Glsl::Refract => self.refract(operands),
            _ => match pairs::Interpolations::to_ir(instruction) {
                Some(op) => self.interpolate(operands, op),
                None => Err(fail_with_instruction(Set::Glsl, number)),
            },
        }
    }

    fn two_parts(&mut self, operands: &mut Operands<'w>, first: Op, second: Op) -> Result {
        let ([value], second_type) =
            (self.values(operands)?, self.value_type(self.child_type(self.outcome.ty, 1)?)?);
        let parts = [self.compute(first, &[value])?, self.alu(second, &[value], second_type)?];
        self.define_pair(parts)
    }

    fn repack(&mut self, operands: &mut Operands<'w>, from: Type, to: Type) -> Result {
        let [value] = self.values(operands)?;
        ensure!(self.type_of(value) == from, "the operand must be {from}");
        let packed = self.reinterpret(value, to)?;
        self.define(packed)
    }

    /// The ratio may have another width than the vectors.
    fn refract(&mut self, operands: &mut Operands<'w>) -> Result {
        let [incident, normal, mut eta] = self.values(operands)?;
        let component = self.type_of(incident).with_count(1);
        if self.type_of(eta) != component {
            eta = self.alu(Op::FConvert, &[eta], component)?;
        }
        self.define_alu(Op::Refract, &[incident, normal, eta])
    }

    fn interpolate(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        self.require_any(&[Capability::InterpolationFunction], &"interpolation")?;
        self.direct(operands, op)
    }
}
