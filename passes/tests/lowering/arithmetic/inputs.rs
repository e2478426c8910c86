//! Operands to try, and where and how closely each op is defined.

use spv2ir_ir::{Flags, Op, Scalar};

use super::Form;

pub struct Inputs(u64);

impl Inputs {
    pub fn new(form: &Form) -> Self {
        Self(form.op as u64)
    }

    fn random(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (mixed ^ mixed >> 29).wrapping_mul(0x94d0_49bb_1331_11eb) ^ mixed >> 32
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.random() % limit
    }

    fn integer(&mut self, scalar: Scalar) -> u64 {
        let width = u64::from(scalar.bits());
        let magnitude = match self.below(6) {
            0 => self.below(3),
            1 => self.below(width + 1),
            2 => (1_u64 << self.below(width)).wrapping_add(self.below(3)).wrapping_sub(1),
            // Two far bits make the ties of a conversion to a float.
            3 => 1 << self.below(width) | 1 << self.below(width) | self.below(2),
            4 => self.random() >> self.below(64),
            _ => self.random(),
        };
        (if self.below(3) == 0 { magnitude.wrapping_neg() } else { magnitude }) & scalar.mask()
    }

    fn float(&mut self, scalar: Scalar, is_moderate: bool) -> u64 {
        let edges =
            [0.0, 0.5, 1.0, 1.5, 2.5, 2f64.powi(-14), 2f64.powi(31), 2f64.powi(63), f64::INFINITY];
        let sign = self.below(2) << (scalar.bits() - 1);
        sign ^ match self.below(if is_moderate { 2 } else { 6 }) {
            0 => scalar.encode_float(self.below(1 << 20) as f64 / f64::from(1 << 20)),
            1 => scalar.encode_float(self.below(1 << 20) as f64 / f64::from(1 << 18)),
            2 => scalar.encode_float(edges[self.below(9) as usize]),
            3 => {
                (scalar.encode_float(edges[self.below(9) as usize]) + self.below(3)).wrapping_sub(1)
            }
            4 => scalar.encode_float(self.integer(Scalar::I64) as f64),
            _ => self.integer(Scalar::int(scalar.bits()).unwrap()),
        } & scalar.mask()
    }

    pub fn next(&mut self, form: &Form) -> Vec<Vec<u64>> {
        let is_moderate = tolerance(form).is_some();
        let mut component = |scalar: Scalar| match scalar {
            Scalar::Bool => self.below(2),
            _ if scalar.is_float() => self.float(scalar, is_moderate),
            _ => self.integer(scalar),
        };
        let operands = form.operands.iter();
        operands
            .map(|ty| (0..ty.count()).map(|_| component(ty.element().unwrap())).collect())
            .collect()
    }
}

/// The error that an inexact expansion may have, relative to the result or to 1.
pub fn tolerance(form: &Form) -> Option<f64> {
    use Op::*;
    let ulps = match form.op {
        Radians | Degrees | CubeCoord | Length | Distance | Normalize | Log | Log10 => 4.0,
        Atan | Atan2 | Asin | Acos | Tan | Tanh | Asinh | Atanh => 4.0,
        Exp | Exp10 | Sinh | Cosh | Acosh | FMod | FRem => 16.0,
        Pow | Powr => 64.0,
        _ => return None,
    };
    Some(
        ulps * 0.5f64.powi(match form.result.element()? {
            Scalar::F16 => 10,
            Scalar::F32 => 23,
            _ => 52,
        }),
    )
}

/// Whether the op promises a result for these operands.
pub fn is_defined(form: &Form, arguments: &[Vec<u64>]) -> bool {
    use Op::*;
    let (from, to) = (form.operands[0].element().unwrap(), form.result.element().unwrap());
    let width = u64::from(from.bits());
    let all =
        |at: usize, holds: &dyn Fn(u64) -> bool| arguments[at].iter().all(|&bits| holds(bits));
    let real = |bits: u64| from.decode_float(bits);
    let span = 2f64.powi(to.bits() as i32);
    let is_far_from_whole = |(&a, &b): (&u64, &u64)| {
        let quotient = real(a) / real(b);
        quotient.abs() < 16.0 && (quotient - quotient.round()).abs() > 0.05
    };
    match form.op {
        Shl | UShr | SShr => all(1, &|count| count < width),
        UDiv | URem => all(1, &|b| b != 0),
        SDiv | SRem | SMod => {
            all(1, &|b| b != 0)
                && (all(1, &|b| b != from.mask()) || all(0, &|a| a != 1 << (width - 1)))
        }
        UBitfieldExtract | SBitfieldExtract => {
            arguments[1][0].saturating_add(arguments[2][0]) <= width
        }
        BitfieldInsert => arguments[2][0].saturating_add(arguments[3][0]) <= width,
        ExtractDynamic => arguments[1][0] < form.operands[0].count().into(),
        FToU | FToS if form.flags.contains(Flags::SATURATE) => true,
        FToU => all(0, &|a| real(a) >= 0.0 && real(a).ceil() < span),
        FToS => all(0, &|a| real(a).floor() >= -span / 2.0 && real(a).ceil() < span / 2.0),
        // Only the last sum is clamped.
        UDotAddSat | SDotAddSat | SUDotAddSat => {
            let factor_bits = if form.operands[0].is_scalar() { 8 } else { from.bits() };
            to.bits() > 2 * factor_bits + 2 || (0..2).all(|at| all(at, &|it| it < 4))
        }
        FrexpExponent | Ilogb => to.bits() > 8,
        Pow | Powr => all(0, &|a| real(a) > 0.1),
        FMod | FRem => arguments[0].iter().zip(&arguments[1]).all(is_far_from_whole),
        Atan2 => all(1, &|x| real(x) != 0.0),
        Acosh => all(0, &|a| real(a) > 1.01),
        Normalize | Length => all(0, &|a| real(a).abs() > 0.01),
        PackSnorm4x8 | PackSnorm2x16 | PackUnorm4x8 | PackUnorm2x16 | FaceForward | CubeFace
        | PackHalf2x16 => (0..arguments.len()).all(|at| all(at, &|it| !real(it).is_nan())),
        _ => true,
    }
}
