//! The known bits and the ranges of integers.
//!
//! They are worked out on demand from the few instructions that lead to a value, so there is no
//! table to keep up to date while a pass changes the code.

mod search;

use spv2ir_ir::{Op, Scalar};

pub(crate) use search::Memo;

/// What holds for an integer or a bool, or for every component of a vector of them.
///
/// ```
/// # use spv2ir_ir::{Module, Op};
/// # use spv2ir_passes::analysis::Known;
/// let module: Module = "fn @f(%x: i32) -> i32 {
///       %low = and %x, 7
///       %offset = shl %low, i32 4
///       return %offset\n}".parse()?;
/// let offset = module.insts_of(Op::Shl).next().unwrap().result();
/// let known = Known::of(&module, offset);
/// assert_eq!((known.unsigned(), known.trailing_zeros()), ([0, 112], 4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    scalar: Scalar,
    /// The bits that may be set.
    possible: u64,
    ones: u64,
    unsigned: [u64; 2],
    signed: [i64; 2],
}

impl Known {
    /// The least and the greatest value, as unsigned.
    pub fn unsigned(self) -> [u64; 2] {
        self.unsigned
    }

    /// The least and the greatest value, as signed.
    pub fn signed(self) -> [i64; 2] {
        self.signed
    }

    /// The bits that may be set.
    pub fn possible_bits(self) -> u64 {
        self.possible
    }

    /// The bits that are set.
    pub fn set_bits(self) -> u64 {
        self.ones
    }

    /// How many of the lowest bits are clear.
    pub fn trailing_zeros(self) -> u32 {
        self.possible.trailing_zeros().min(self.scalar.bits())
    }

    /// Whether it is the same as signed and as unsigned.
    pub fn is_non_negative(self) -> bool {
        self.signed[0] >= 0
    }

    /// The bits, if all are known.
    pub fn constant(self) -> Option<u64> {
        (self.unsigned[0] == self.unsigned[1]).then_some(self.unsigned[0])
    }

    pub(crate) fn any(scalar: Scalar) -> Self {
        let (mask, most) = (scalar.mask(), (scalar.mask() >> 1) as i64);
        Self { scalar, possible: mask, ones: 0, unsigned: [0, mask], signed: [-most - 1, most] }
    }

    pub(crate) fn exactly(scalar: Scalar, bits: u64) -> Self {
        let signed = [scalar.sign_extend(bits); 2];
        Self { scalar, possible: bits, ones: bits, unsigned: [bits; 2], signed }
    }

    /// Narrows it to a range of exact results. One that the type cannot hold has wrapped.
    pub(crate) fn within_unsigned(mut self, [least, most]: [i128; 2]) -> Self {
        if least >= 0 && most <= self.scalar.mask().into() && least <= most {
            self.unsigned = overlap(self.unsigned, [least as u64, most as u64]);
        }
        self
    }

    /// As [`Self::within_unsigned`].
    pub(crate) fn within_signed(mut self, [least, most]: [i128; 2]) -> Self {
        let [lowest, highest] = Self::any(self.scalar).signed.map(i128::from);
        if least >= lowest && most <= highest && least <= most {
            self.signed = overlap(self.signed, [least as i64, most as i64]);
        }
        self
    }

    fn with_bits(self, possible: u64, ones: u64) -> Self {
        let (possible, ones) = (self.possible & possible, self.ones | ones & self.scalar.mask());
        Self { possible, ones, ..self }
    }

    /// Lets the bits and the two ranges narrow each other.
    pub(crate) fn tightened(mut self) -> Self {
        let (scalar, mask) = (self.scalar, self.scalar.mask());
        self.unsigned = overlap(self.unsigned, [self.ones, self.possible]);
        if (self.signed[0] < 0) == (self.signed[1] < 0) {
            self.unsigned = overlap(self.unsigned, self.signed.map(|it| it as u64 & mask));
        }
        let as_signed = self.unsigned.map(|it| scalar.sign_extend(it));
        if (as_signed[0] < 0) == (as_signed[1] < 0) {
            self.signed = overlap(self.signed, as_signed);
        }
        let [least, most] = self.unsigned;
        let varying = u64::MAX.checked_shr((least ^ most).leading_zeros()).unwrap_or(0);
        self.with_bits(least | varying, least & !varying)
    }

    /// What holds where both do.
    pub(crate) fn and(self, other: Self) -> Self {
        let (unsigned, signed) =
            (overlap(self.unsigned, other.unsigned), overlap(self.signed, other.signed));
        Self { unsigned, signed, ..self }.with_bits(other.possible, other.ones)
    }

    /// What holds where either does.
    fn or(self, other: Self) -> Self {
        Self {
            scalar: self.scalar,
            possible: self.possible | other.possible,
            ones: self.ones & other.ones,
            unsigned: hull(self.unsigned, other.unsigned),
            signed: hull(self.signed, other.signed),
        }
    }

    fn as_shift(self, shifted: Scalar) -> Option<u32> {
        self.constant().filter(|&count| count < shifted.bits().into()).map(|count| count as u32)
    }

    /// The result of an op on two operands, of which the first has the result's type.
    pub(crate) fn after(op: Op, a: Self, b: Self) -> Self {
        let (scalar, any) = (a.scalar, Self::any(a.scalar));
        let is_unbounded = a == any || b == any;
        if is_unbounded && loses_all(op) {
            return any;
        }
        let [ua, ub] = [a, b].map(|it| it.unsigned.map(i128::from));
        let [sa, sb] = [a, b].map(|it| it.signed.map(i128::from));
        let low_zeros = |count: u32| any.with_bits(u64::MAX.checked_shl(count).unwrap_or(0), 0);
        let ranged = |start: Self, range: fn([i128; 2], [i128; 2]) -> [i128; 2]| {
            start.within_unsigned(range(ua, ub)).within_signed(range(sa, sb))
        };
        let lesser = |a: [i128; 2], b: [i128; 2]| [a[0].min(b[0]), a[1].min(b[1])];
        let greater = |a: [i128; 2], b: [i128; 2]| [a[0].max(b[0]), a[1].max(b[1])];
        let common_zeros = low_zeros(a.trailing_zeros().min(b.trailing_zeros()));
        match (op, b.as_shift(scalar)) {
            (Op::And, _) => any
                .with_bits(a.possible & b.possible, a.ones & b.ones)
                .within_unsigned([0, ua[1].min(ub[1])]),
            (Op::Or, _) => any.with_bits(a.possible | b.possible, a.ones | b.ones),
            (Op::Xor, _) => any.with_bits(
                (a.possible | b.possible) & !(a.ones & b.ones),
                a.ones & !b.possible | b.ones & !a.possible,
            ),
            (Op::IAdd, _) => {
                let carries = a.possible & b.possible != 0;
                let bits = if carries { common_zeros } else { Self::after(Op::Or, a, b) };
                ranged(bits, |a, b| [a[0] + b[0], a[1] + b[1]])
            }
            (Op::ISub, _) => ranged(common_zeros, |a, b| [a[0] - b[1], a[1] - b[0]]),
            (Op::IMul, _) => ranged(low_zeros(a.trailing_zeros() + b.trailing_zeros()), products),
            (Op::Shl, Some(count)) => any
                .with_bits(a.possible << count, a.ones << count)
                .within_unsigned(products(ua, [1 << count; 2]))
                .within_signed(products(sa, [1 << count; 2])),
            (Op::UShr, Some(count)) => any
                .with_bits(a.possible >> count, a.ones >> count)
                .within_unsigned(ua.map(|it| it >> count)),
            (Op::SShr, Some(count)) => any.within_signed(sa.map(|it| it >> count)),
            (Op::UShr, None) if ub[1] < scalar.bits().into() => any.within_unsigned([0, ua[1]]),
            (Op::UDiv, _) if ub[0] > 0 => any.within_unsigned([ua[0] / ub[1], ua[1] / ub[0]]),
            (Op::URem, _) if ub[0] > 0 => any.within_unsigned([0, ua[1].min(ub[1] - 1)]),
            (Op::SMod, _) if sb[0] > 0 => any.within_signed([0, sb[1] - 1]),
            (Op::UMin, _) => a.or(b).within_unsigned(lesser(ua, ub)),
            (Op::UMax, _) => a.or(b).within_unsigned(greater(ua, ub)),
            (Op::SMin, _) => a.or(b).within_signed(lesser(sa, sb)),
            (Op::SMax, _) => a.or(b).within_signed(greater(sa, sb)),
            _ => any,
        }
        .tightened()
    }

    /// The outcome of a comparison, if the operands decide it.
    pub(crate) fn compared(op: Op, a: Self, b: Self) -> Option<bool> {
        fn less<T: Ord>(a: [T; 2], b: [T; 2]) -> Option<bool> {
            if a[1] < b[0] { Some(true) } else { (a[0] >= b[1]).then_some(false) }
        }
        match op {
            Op::ULt => less(a.unsigned, b.unsigned),
            Op::SLt => less(a.signed, b.signed),
            Op::ULe => less(b.unsigned, a.unsigned).map(|it| !it),
            Op::SLe => less(b.signed, a.signed).map(|it| !it),
            Op::IEq | Op::INe => {
                let is_below = |a: Self, b: Self| {
                    a.unsigned[1] < b.unsigned[0]
                        || a.signed[1] < b.signed[0]
                        || b.ones & !a.possible != 0
                };
                let are_equal = a.constant().is_some() && a.constant() == b.constant();
                (are_equal || is_below(a, b) || is_below(b, a))
                    .then_some(are_equal == (op == Op::IEq))
            }
            _ => None,
        }
    }
}

/// Whether nothing is known of an op's result when nothing is known of one operand.
fn loses_all(op: Op) -> bool {
    matches!(op, Op::IAdd | Op::ISub | Op::Xor)
}

/// Ranges that share nothing are met only in code that never runs, where any will do.
fn overlap<T: Ord + Copy>(a: [T; 2], b: [T; 2]) -> [T; 2] {
    Some([a[0].max(b[0]), a[1].min(b[1])]).filter(|[least, most]| least <= most).unwrap_or(a)
}

fn hull<T: Ord + Copy>(a: [T; 2], b: [T; 2]) -> [T; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn products(a: [i128; 2], b: [i128; 2]) -> [i128; 2] {
    let [p, q, r, s] =
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j): (usize, usize)| a[i].saturating_mul(b[j]));
    [p.min(q).min(r).min(s), p.max(q).max(r).max(s)]
}

#[cfg(test)]
mod tests {
    use spv2ir_ir::{Environment, Module, NewInst, Op, Scalar, Type};

    use super::Known;

    const I8: Type = Type::scalar(Scalar::I8);

    /// Sets of bytes, each with what is known of all its members.
    fn sets() -> Vec<(Vec<u64>, Known)> {
        let sets: [&[u64]; 12] = [
            &[0],
            &[1],
            &[3],
            &[7],
            &[128],
            &[255],
            &[0, 1, 5],
            &[4, 12, 28],
            &[100, 127],
            &[126, 130],
            &[0, 2, 250],
            &[200, 240, 255],
        ];
        let known = |set: &[u64]| {
            set.iter().map(|&it| Known::exactly(Scalar::I8, it)).reduce(Known::or).unwrap()
        };
        sets.iter().map(|set| (set.to_vec(), known(set))).collect()
    }

    #[test]
    fn every_result_lies_within_what_is_known_of_it() {
        use Op::*;
        let mut module = Module::new(Environment::Shader);
        let arithmetic = [
            And, Or, Xor, IAdd, ISub, IMul, Shl, UShr, SShr, UDiv, URem, SMod, UMin, UMax, SMin,
            SMax,
        ];
        let comparisons = [ULt, ULe, SLt, SLe, IEq, INe];
        let sets = sets();
        for ((xs, a), (ys, b)) in sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b))) {
            for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                let mut evaluate = |op, ty| {
                    let operands = [x, y].map(|it| module.splat(I8, it));
                    let result = module.fold(&NewInst::new(op, &operands, &[ty]))?;
                    module.as_scalar(result)
                };
                for op in arithmetic {
                    let Some(result) = evaluate(op, I8) else { continue };
                    let known = Known::after(op, *a, *b);
                    assert_eq!(known.or(Known::exactly(Scalar::I8, result)), known, "{op} {x} {y}");
                }
                for op in comparisons {
                    let result = evaluate(op, Type::BOOL) == Some(1);
                    assert_ne!(Known::compared(op, *a, *b), Some(!result), "{op} {x} {y}");
                }
            }
        }
    }
}
