//! GLSL.std.450.

use spirv::{Capability, GlslStd450Op as Glsl};

use super::{Set, fail_with_instruction};
use crate::builder::prelude::*;

/// The op of an instruction that has the same operands in the same order.
pub(in crate::builder) fn glsl_op(number: u32) -> Option<Op> {
    macro_rules! ops {
        ($($same:ident)*; $($from:ident => $to:ident,)*) => {
            match Glsl::from_u32(number)? {
                $(Glsl::$same => Some(Op::$same),)*
                $(Glsl::$from => Some(Op::$to),)*
                _ => None,
            }
        };
    }
    ops! {
        RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh
        Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt FMin UMin SMin FMax UMax SMax FClamp UClamp SClamp NMin NMax NClamp Step
        SmoothStep Ldexp Length Distance Cross Normalize FaceForward Reflect PackSnorm4x8 PackUnorm4x8 PackSnorm2x16
        PackUnorm2x16 PackHalf2x16 UnpackSnorm4x8 UnpackUnorm4x8 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16;
        // The direction of a half is left open.
        Round => RoundEven,
        // It may be rounded twice.
        Fma => FMad,
        SAbs => IAbs,
        SSign => ISign,
        InverseSqrt => Rsqrt,
        FMix => Mix,
        FindILsb => FindLsb,
        FindSMsb => SFindMsb,
        FindUMsb => UFindMsb,
    }
}

impl<'w> Builder<'w> {
    pub(super) fn glsl(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        let instruction =
            Glsl::from_u32(number).ok_or_else(|| fail_with_instruction(Set::Glsl, number))?;
        if let Some(op) = glsl_op(number) {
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
            Glsl::InterpolateAtCentroid => self.interpolate(operands, Op::InterpolateAtCentroid),
            Glsl::InterpolateAtSample => self.interpolate(operands, Op::InterpolateAtSample),
            Glsl::InterpolateAtOffset => self.interpolate(operands, Op::InterpolateAtOffset),
            _ => Err(fail_with_instruction(Set::Glsl, number)),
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
