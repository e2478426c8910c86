//! Integer division to multiplication.

use spv2ir_ir::{Builder, InstBuf, InstRef, Module, Op, Scalar, Sign, Values};

use super::{Alu, Scalars, int64, run_alone};
use crate::Error;
use crate::rewrite::{Lowering, Term, formula};

/// Replaces integer quotients and remainders with multiplications. Every result is exact.
///
/// A constant divisor becomes a multiplication by its scaled reciprocal. Any other of up to 32 bits
/// starts from a float's reciprocal, and one of 64 bits takes a loop.
#[derive(Clone, Debug)]
pub struct Division {
    variable_divisors: bool,
}

impl Default for Division {
    fn default() -> Self {
        Self { variable_divisors: true }
    }
}

impl Division {
    /// Lowers only the ops whose divisor is a constant.
    pub fn by_constants() -> Self {
        Self { variable_divisors: false }
    }

    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        run_alone(module, "lower-division", self.clone())
    }
}

impl Lowering for Division {
    fn wants(&self, op: Op) -> bool {
        matches!(op, Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::SMod)
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        self.variable_divisors
            || module.as_bits(inst.operands()[1]).is_some_and(|all| !all.contains(&0))
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        let (op, operands) = (inst.op(), inst.operands());
        let constant = (b.module.as_bits(operands[1]))
            .and_then(|all| all.iter().all(|&it| it == all[0] && it != 0).then_some(all[0]));
        if op == Op::SMod {
            return Ok(Alu::expand(b, inst).map(Into::into));
        }
        if constant.is_none() && inst.ty().is_vector() {
            return Ok(Scalars::split(b, inst).map(Into::into));
        }
        super::precision::allow_large_steps(b);
        Ok(Some(formula(b, |f| {
            let (a, divisor) = (f.term(operands[0]), f.term(operands[1]));
            let result = match (op, constant) {
                (Op::UDiv, Some(bits)) => unsigned_by_constant(a, bits),
                (Op::SDiv, Some(bits)) => signed_by_constant(a, a.scalar().sign_extend(bits)),
                (Op::URem, Some(bits)) if bits.is_power_of_two() => a & (bits - 1) as i64,
                (Op::URem, Some(_)) => a - a / divisor * divisor,
                (_, Some(_)) => a - a.with(Op::SDiv, divisor) * divisor,
                (Op::UDiv, _) => unsigned(a, divisor)[0],
                (Op::URem, _) => unsigned(a, divisor)[1],
                _ => signed(op, a, divisor),
            };
            result.value.into()
        })))
    }
}

/// `sdiv` or `srem`, through the unsigned op on the magnitudes.
pub(super) fn signed<'f>(op: Op, a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let (unsigned, sign) = if op == Op::SDiv { (Op::UDiv, a ^ b) } else { (Op::URem, a) };
    let magnitude = a.abs().with(unsigned, b.abs());
    magnitude.except(sign.lt(0), -magnitude)
}

/// `2^bits / divisor` rounded up, and whether that is precise enough for dividends that have
/// `bits - log2(divisor)` bits. This is the test of Granlund and Montgomery.
fn reciprocal(divisor: u64, bits: i64) -> (i64, bool) {
    let scaled = (1_u128 << bits).div_ceil(divisor.into());
    let excess = scaled * u128::from(divisor) - (1 << bits);
    (scaled as i64, excess <= 1 << divisor.ilog2())
}

fn unsigned_by_constant(a: Term<'_>, divisor: u64) -> Term<'_> {
    let (width, log) = (a.width(), i64::from(divisor.ilog2()));
    if divisor.is_power_of_two() {
        return a >> log;
    }
    if log == width - 1 {
        return a.constant(0).or_else(a.ult(divisor as i64), 1);
    }
    if let (factor, true) = reciprocal(divisor, width + log) {
        return a.with(Op::UMulHigh, factor) >> log;
    }
    // One more bit always does. It is the factor's top one, which does not fit, so `a` is added.
    let high = a.with(Op::UMulHigh, reciprocal(divisor, width + log + 1).0);
    (((a - high) >> 1) + high) >> log
}

fn signed_by_constant(a: Term<'_>, divisor: i64) -> Term<'_> {
    let magnitude = divisor.unsigned_abs();
    let (width, log) = (a.width(), i64::from(magnitude.ilog2()));
    let sign = a.sshr(width - 1);
    let quotient = if magnitude == 1 {
        a
    } else if magnitude.is_power_of_two() {
        (a + (sign >> (width - log))).sshr(log)
    } else if let (factor, true) = reciprocal(magnitude, width + log - 1) {
        a.with(Op::SMulHigh, factor).sshr(log - 1) - sign
    } else {
        // This factor reads as negative, which takes `a` from the product.
        (a.with(Op::SMulHigh, reciprocal(magnitude, width + log).0) + a).sshr(log) - sign
    };
    if divisor < 0 { -quotient } else { quotient }
}

/// The quotient and the remainder of scalars.
fn unsigned<'f>(a: Term<'f>, b: Term<'f>) -> [Term<'f>; 2] {
    /// So far below 2^32 that the estimate stays low, with the 2.5 ULP that Vulkan gives `fdiv`.
    const SCALE: f64 = 4_294_967_296.0 - 4096.0;
    let scalar = a.scalar();
    if scalar == Scalar::I64 {
        return int64::divide(a, b);
    }
    let [a, b] = [a, b].map(|it| it.resize(Sign::Unsigned, Scalar::I32));
    let float = b.exact().to(Op::UToF, Scalar::F32);
    let estimate = (float.constant(1.0) / float * SCALE).to(Op::FToU, Scalar::I32);
    // After a step of Newton's method, the quotient is at most 2 too low.
    let inverse = estimate + estimate.with(Op::UMulHigh, -b * estimate);
    let mut quotient = a.with(Op::UMulHigh, inverse);
    let mut rest = a - quotient * b;
    for _ in 0..2 {
        let is_low = b.ule(rest);
        (quotient, rest) = (quotient.except(is_low, quotient + 1), rest.except(is_low, rest - b));
    }
    [quotient, rest].map(|it| it.resize(Sign::Unsigned, scalar))
}
