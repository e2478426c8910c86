//! OpenCL.std, but for its loads and stores.

use spirv::OpenclStd100Op as Cl;

use super::{Set, fail_with_instruction};
use crate::builder::prelude::*;

/// The op and precision of an instruction that has the same operands in the same order.
fn alu_op(instruction: Cl) -> Option<(Op, Flags)> {
    macro_rules! ops {
        ($($flags:expr => { $($($from:ident)|+ $to:ident,)* })*) => {
            match instruction {
                $($($(Cl::$from)|+ => Some((Op::$to, $flags)),)*)*
                _ => None,
            }
        };
    }
    ops! {
        Flags::empty() => {
            acos Acos, acosh Acosh, acospi AcosPi, asin Asin, asinh Asinh, asinpi AsinPi, atan Atan, atan2 Atan2, atanh Atanh,
            atanpi AtanPi, atan2pi Atan2Pi, cbrt Cbrt, ceil Ceil, copysign CopySign, cos Cos, cosh Cosh, cospi CosPi, erfc Erfc,
            erf Erf, exp Exp, exp2 Exp2, exp10 Exp10, expm1 Expm1, fabs FAbs, fdim FDim, floor Floor, fma Fma, fmax NMax,
            fmin NMin, fmod FRem, hypot Hypot, ilogb Ilogb, ldexp Ldexp, lgamma Lgamma, log Log, log2 Log2, log10 Log10,
            log1p Log1p, logb Logb, mad FMad, maxmag MaxMag, minmag MinMag, nan Nan, nextafter NextAfter, pow Pow, pown Pown,
            powr Powr, remainder Remainder, rint RoundEven, rootn Rootn, round Round, rsqrt Rsqrt, sin Sin, sinh Sinh,
            sinpi SinPi, sqrt Sqrt, tan Tan, tanh Tanh, tanpi TanPi, tgamma Tgamma, trunc Trunc,
            fclamp NClamp, degrees Degrees, fmax_common FMax, fmin_common FMin, mix Mix, radians Radians, step Step,
            smoothstep SmoothStep, sign FSign, cross Cross, distance Distance, length Length, normalize Normalize,
            s_abs IAbs, s_abs_diff SAbsDiff, u_abs_diff UAbsDiff, s_add_sat SAddSat, u_add_sat UAddSat, s_hadd SHadd,
            u_hadd UHadd, s_rhadd SRhadd, u_rhadd URhadd, s_clamp SClamp, u_clamp UClamp, clz Clz, ctz Ctz, s_mad_sat SMadSat,
            u_mad_sat UMadSat, s_max SMax, u_max UMax, s_min SMin, u_min UMin, s_mul_hi SMulHigh, u_mul_hi UMulHigh,
            rotate Rotate, s_sub_sat SSubSat, u_sub_sat USubSat, popcount BitCount, s_mul24 SMul24, u_mul24 UMul24,
        }
        Flags::COARSE => {
            half_cos Cos, half_divide FDiv, half_exp Exp, half_exp2 Exp2, half_exp10 Exp10, half_log Log, half_log2 Log2,
            half_log10 Log10, half_powr Powr, half_rsqrt Rsqrt, half_sin Sin, half_sqrt Sqrt, half_tan Tan,
            fast_distance Distance, fast_length Length, fast_normalize Normalize,
        }
        Flags::NATIVE => {
            native_cos Cos, native_divide FDiv, native_exp Exp, native_exp2 Exp2, native_exp10 Exp10, native_log Log,
            native_log2 Log2, native_log10 Log10, native_powr Powr, native_rsqrt Rsqrt, native_sin Sin, native_sqrt Sqrt,
            native_tan Tan,
        }
    }
}

impl<'w> Builder<'w> {
    pub(super) fn opencl(&mut self, number: u32, operands: &mut Operands<'w>) -> Result {
        let instruction =
            Cl::from_u32(number).ok_or_else(|| fail_with_instruction(Set::OpenCl, number))?;
        if let Some((op, precision)) = alu_op(instruction) {
            self.outcome.flags |= precision;
            return self.direct_alu(operands, op);
        }
        match instruction {
            Cl::fract => self.with_stored_result::<1>(operands, Op::FractClamped, Op::Floor),
            Cl::frexp => {
                self.with_stored_result::<1>(operands, Op::FrexpFraction, Op::FrexpExponent)
            }
            Cl::modf => self.with_stored_result::<1>(operands, Op::ModfFraction, Op::Trunc),
            Cl::lgamma_r => self.with_stored_result::<1>(operands, Op::Lgamma, Op::LgammaSign),
            Cl::sincos => self.with_stored_result::<1>(operands, Op::Sin, Op::Cos),
            Cl::remquo => self.with_stored_result::<2>(operands, Op::Remainder, Op::RemquoQuotient),
            Cl::half_recip => self.reciprocal(operands, Flags::COARSE),
            Cl::native_recip => self.reciprocal(operands, Flags::NATIVE),
            Cl::s_mad_hi => self.product_plus(operands, Op::SMulHigh),
            Cl::u_mad_hi => self.product_plus(operands, Op::UMulHigh),
            Cl::s_mad24 => self.product_plus(operands, Op::SMul24),
            Cl::u_mad24 => self.product_plus(operands, Op::UMul24),
            Cl::u_abs => {
                let [value] = self.values(operands)?;
                ensure!(
                    self.type_of(value).is_int(),
                    "the operand must be an integer scalar or vector"
                );
                self.define(value)
            }
            Cl::u_upsample | Cl::s_upsample => self.upsample(operands),
            Cl::bitselect => self.bit_select(operands),
            Cl::select => self.select_by_sign(operands),
            Cl::shuffle => self.shuffle_by_mask::<1>(operands),
            Cl::shuffle2 => self.shuffle_by_mask::<2>(operands),
            Cl::printf => self.direct(operands, Op::Printf),
            _ => self.opencl_memory(instruction, operands),
        }
    }

    fn reciprocal(&mut self, operands: &mut Operands<'w>, precision: Flags) -> Result {
        let [value] = self.values(operands)?;
        let ty = self.type_of(value);
        let one = self.module.splat(ty.with_element(Scalar::I32), 1);
        let one = self.fold(Op::UToF, &[one], &[], Flags::empty(), &[ty])?;
        self.outcome.flags |= precision;
        self.define_alu(Op::FDiv, &[one, value])
    }

    fn product_plus(&mut self, operands: &mut Operands<'w>, multiply: Op) -> Result {
        let [a, b, c] = self.values(operands)?;
        let product = self.compute(multiply, &[a, b])?;
        self.define_alu(Op::IAdd, &[product, c])
    }

    fn upsample(&mut self, operands: &mut Operands<'w>) -> Result {
        let ([high, low], ty) = (self.values(operands)?, self.result_type()?);
        let half = self.type_of(high).element().map_or(0, Scalar::bits);
        let fits = self.type_of(high) == self.type_of(low)
            && ty.is_int()
            && ty.element().map(Scalar::bits) == Some(2 * half);
        ensure!(fits, "both operands must be half as wide as the result");
        let (high, low, count) =
            (self.resize(high, ty)?, self.resize(low, ty)?, self.module.splat(ty, half.into()));
        let shifted = self.compute(Op::Shl, &[high, count])?;
        self.define_alu(Op::Or, &[shifted, low])
    }

    /// Each bit of `b` where that of the mask is set, and else of `a`.
    fn bit_select(&mut self, operands: &mut Operands<'w>) -> Result {
        let (mut values, ty) = (self.values::<3>(operands)?, self.result_type()?);
        let integer = ty
            .element()
            .and_then(|scalar| Scalar::int(scalar.bits()))
            .filter(|_| values.iter().all(|&value| self.type_of(value) == ty));
        let Some(integer) = integer else {
            invalid!("the operands and the result must have one integer or float type")
        };
        for value in &mut values {
            *value = self.reinterpret(*value, ty.with_element(integer))?;
        }
        let [a, b, mask] = values;
        let differences = self.compute(Op::Xor, &[a, b])?;
        let flips = self.compute(Op::And, &[differences, mask])?;
        let bits = self.compute(Op::Xor, &[a, flips])?;
        let result = self.reinterpret(bits, ty)?;
        self.define(result)
    }

    /// A scalar chooses `b` when it is not zero, and a vector's component when it is negative.
    fn select_by_sign(&mut self, operands: &mut Operands<'w>) -> Result {
        let [a, b, chooser] = self.values(operands)?;
        let ty = self.type_of(chooser);
        ensure!(
            ty.is_int() && ty.count() == self.type_of(a).count(),
            "the last operand must have an integer for each component"
        );
        let zero = self.module.zero(ty);
        let condition =
            self.compute(if ty.is_scalar() { Op::INe } else { Op::SLt }, &[chooser, zero])?;
        self.define_alu(Op::Select, &[condition, b, a])
    }

    /// Only the bits of the mask that can number a component count.
    fn shuffle_by_mask<const N: usize>(&mut self, operands: &mut Operands<'w>) -> Result {
        let (sources, mask, ty) =
            (self.values::<N>(operands)?, self.value(operands.id()?)?, self.result_type()?);
        let (count, mask_type) = (self.type_of(sources[0]).count(), self.type_of(mask));
        let is_alike =
            sources.iter().all(|&source| self.type_of(source) == self.type_of(sources[0]));
        ensure!(
            is_alike && count.is_power_of_two() && mask_type.is_int(),
            "it needs vectors of 2, 4, 8 or 16 components, and an integer mask"
        );
        let [within, second] =
            [count - 1, count].map(|bits| self.module.splat(mask_type, bits.into()));
        let (positions, mut indices) = (self.compute(Op::And, &[mask, within])?, Values::new());
        self.push_components(positions, &mut indices)?;
        let mut picked = sources;
        for source in &mut picked {
            let components = indices
                .iter()
                .map(|&index| self.compute(Op::ExtractDynamic, &[*source, index]))
                .collect::<Result<Values>>()?;
            *source = self.gather(&components, ty)?;
        }
        let [from_first, from_second] = *picked.as_slice() else { return self.define(picked[0]) };
        let side = self.compute(Op::And, &[mask, second])?;
        let is_second = self.compute(Op::IEq, &[side, second])?;
        self.define_alu(Op::Select, &[is_second, from_second, from_first])
    }
}
