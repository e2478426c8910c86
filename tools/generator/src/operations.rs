//! What the arithmetic and logical instructions compute.

use spirv::{GlslStd450Op as Math, Op};

fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// One component of the result, not yet cut to its width. `bits` is the first operand's width.
#[expect(clippy::unreachable, reason = "the generator emits no other op, whatever the seed")]
pub fn scalar(op: Op, bits: u32, [a, b, c, d]: [u64; 4]) -> u64 {
    let (signed_a, signed_b) = (signed(a, bits), signed(b, bits));
    let (x, y) = (real(a), real(b));
    let ones = |count: u64| (1u64 << count) - 1;
    match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::SNegate => a.wrapping_neg(),
        Op::UDiv => a / b,
        Op::UMod => a % b,
        Op::SDiv => (signed_a / signed_b) as u64,
        Op::SRem => (signed_a % signed_b) as u64,
        Op::SMod => {
            let divisor = i128::from(signed_b);
            ((i128::from(signed_a) % divisor + divisor) % divisor) as u64
        }
        Op::Not | Op::LogicalNot => !a,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::ShiftLeftLogical => a << b,
        Op::ShiftRightLogical => a >> b,
        Op::ShiftRightArithmetic => (signed_a >> b) as u64,
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => a.reverse_bits() >> (64 - bits),
        Op::BitFieldUExtract => a >> b & ones(c),
        Op::BitFieldSExtract if c == 0 => 0,
        Op::BitFieldSExtract => signed(a >> b, c as u32) as u64,
        Op::BitFieldInsert => a & !(ones(d) << c) | (b & ones(d)) << c,
        Op::UConvert | Op::Bitcast => a,
        Op::ConvertFToS => x as i64 as u64,
        Op::FOrdEqual => (x == y).into(),
        Op::FUnordNotEqual => (x != y).into(),
        Op::FOrdLessThan | Op::FUnordLessThan => (x < y).into(),
        Op::FOrdLessThanEqual => (x <= y).into(),
        Op::FOrdGreaterThan => (x > y).into(),
        Op::FUnordGreaterThanEqual => (x >= y).into(),
        Op::SConvert => signed_a as u64,
        Op::Select if a == 0 => c,
        Op::Select => b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (signed_a < signed_b).into(),
        Op::SLessThanEqual => (signed_a <= signed_b).into(),
        Op::SGreaterThan => (signed_a > signed_b).into(),
        Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
        _ => unreachable!("Op{op:?} has no evaluation"),
    }
}

pub fn real(bits: u64) -> f64 {
    f32::from_bits(bits as u32).into()
}

/// One component of a float result, before it is rounded; none for an op that [`scalar`] has.
/// `literals` name an extended instruction.
pub fn float(op: Op, literals: &[u32], [a, b, c, _]: [u64; 4]) -> Option<f64> {
    let [x, y, z] = [a, b, c].map(real);
    Some(match (op, literals.first().copied().and_then(Math::from_u32)) {
        (Op::FAdd, _) => x + y,
        (Op::FSub, _) => x - y,
        (Op::FMul | Op::VectorTimesScalar, _) => x * y,
        (Op::FDiv, _) => x / y,
        (Op::FNegate, _) => -x,
        (Op::ConvertSToF, _) => signed(a, 32) as f64,
        (Op::ConvertUToF, _) => a as f64,
        (_, Some(Math::FAbs)) => x.abs(),
        (_, Some(Math::Floor)) => x.floor(),
        (_, Some(Math::Ceil)) => x.ceil(),
        (_, Some(Math::Trunc)) => x.trunc(),
        (_, Some(Math::RoundEven)) => x.round_ties_even(),
        (_, Some(Math::FMin)) => x.min(y),
        (_, Some(Math::FMax)) => x.max(y),
        (_, Some(Math::FClamp)) => x.max(y).min(z),
        (_, Some(Math::Fma)) => x * y + z,
        (_, Some(Math::FMix)) => x * (1.0 - z) + y * z,
        (_, Some(Math::Sqrt)) => x.sqrt(),
        (_, Some(Math::Pow)) => (0..y as u32).map(|_| x).product(),
        _ => return None,
    })
}

/// The result of an extended instruction on words, if it is one.
pub fn integer_math(op: Op, literals: &[u32], [a, b, c, _]: [u64; 4]) -> Option<u64> {
    let [x, y, z] = [a, b, c].map(|it| signed(it, 32));
    Some(match Math::from_u32(*literals.first().filter(|_| op == Op::ExtInst)?)? {
        Math::UMin => a.min(b),
        Math::UMax => a.max(b),
        Math::UClamp => a.max(b).min(c),
        Math::SMin => x.min(y) as u64,
        Math::SMax => x.max(y) as u64,
        Math::SClamp => x.max(y).min(z) as u64,
        Math::SAbs => x.unsigned_abs(),
        _ => return None,
    })
}

/// What an atomic leaves in a word. Only a compare-and-swap has a `comparator`.
pub fn atomic(op: Op, old: u64, value: u64, comparator: u64) -> u64 {
    match op {
        Op::AtomicIAdd => (old + value) & 0xffff_ffff,
        Op::AtomicAnd => old & value,
        Op::AtomicOr => old | value,
        Op::AtomicXor => old ^ value,
        Op::AtomicUMax => old.max(value),
        Op::AtomicCompareExchange if old != comparator => old,
        _ => value,
    }
}

/// Both members of the result, for 32-bit operands: the first in the low word.
pub fn extended(op: Op, a: u64, b: u64) -> u64 {
    match op {
        Op::IAddCarry => a + b,
        Op::ISubBorrow => a.wrapping_sub(b) & 0x1_ffff_ffff,
        Op::UMulExtended => a * b,
        _ => (signed(a, 32) * signed(b, 32)) as u64,
    }
}
