//! The software rounding, against the host's arithmetic and the `half` crate.

use crate::eval::format::Format;
use crate::eval::wide::Wide;
use crate::{Rounding, Scalar};

/// Finite doubles of every size, half of them near 1 so that sums cancel and carry.
fn doubles() -> impl Iterator<Item = [f64; 3]> {
    let mut state = 1u64;
    let mut next = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let bits = state ^ state >> 29;
        f64::from_bits(if state >> 40 & 1 == 0 {
            bits
        } else {
            bits & !(0x7fe << 52) | 0x3fe << 52
        })
    };
    let triples = std::iter::repeat_with(move || [next(), next(), next()]);
    triples.filter(|triple| triple.iter().all(|x| x.is_finite())).take(20_000)
}

#[test]
fn wide_arithmetic_rounds_as_the_host_does() {
    let format = Format::new(Scalar::F64);
    for [a, b, c] in doubles() {
        let (x, y) = (Wide::new(a), Wide::new(b));
        assert_eq!(format.round(x.plus(y, false)), (a + b).to_bits(), "{a:e} + {b:e}");
        assert_eq!(format.round(x.times(y)), (a * b).to_bits(), "{a:e} * {b:e}");
        assert_eq!(format.round(x.over(y)), (a / b).to_bits(), "{a:e} / {b:e}");
        assert_eq!(format.round(Wide::new(a.abs()).sqrt()), a.abs().sqrt().to_bits(), "{a:e}");
        assert_eq!(format.fma(a, b, c).to_bits(), a.mul_add(b, c).to_bits(), "{a:e} {b:e} {c:e}");
        assert_eq!(Format::new(Scalar::F32).round(x), (a as f32).to_bits().into(), "{a:e}");
    }
}

#[test]
fn directed_roundings_bracket_the_nearest() {
    let toward = |rounding| Format { rounding, ..Format::new(Scalar::F64) };
    for [a, b, _] in doubles() {
        for op in [Format::add, Format::mul, Format::div] {
            let [down, nearest, up, inward] =
                [Rounding::Down, Rounding::NearestEven, Rounding::Up, Rounding::TowardZero]
                    .map(|rounding| op(toward(rounding), a, b));
            assert!(up == down || up == down.next_up(), "{a:e} {b:e}");
            assert!(nearest == down || nearest == up, "{a:e} {b:e}");
            assert_eq!(inward, if up > 0.0 { down } else { up }, "{a:e} {b:e}");
        }
    }
}

#[test]
fn narrow_formats_agree_with_the_half_crate() {
    for bits in 0..=u16::MAX {
        let values = [
            (Scalar::F16, half::f16::from_bits(bits).to_f64()),
            (Scalar::BF16, half::bf16::from_bits(bits).to_f64()),
        ];
        for (scalar, value) in values.into_iter().filter(|(_, value)| !value.is_nan()) {
            assert_eq!(scalar.decode_float(bits.into()).to_bits(), value.to_bits());
            assert_eq!(scalar.encode_float(value), bits.into());
        }
        let single = f32::from_bits(0x3300_0000 + u32::from(bits) * 0x1800);
        let nearest = half::f16::from_f32(single).to_bits();
        assert_eq!(Scalar::F16.encode_float(single.into()), nearest.into());
    }
}
