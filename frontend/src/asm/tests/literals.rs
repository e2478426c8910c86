//! Typed numbers.

use spv2ir_ir::Scalar;

use super::super::float::FloatFormat;
use super::{Random, assemble, last_operands};

const HALF: &str = "Float 16";
const SINGLE: &str = "Float 32";
const DOUBLE: &str = "Float 64";
const BFLOAT16: &str = "Float 16 BFloat16KHR";
const E4M3: &str = "Float 8 Float8E4M3EXT";
const E5M2: &str = "Float 8 Float8E5M2EXT";

fn constant(ty: &str, literal: &str) -> String {
    format!("%1 = OpType{ty} %2 = OpConstant %1 {literal}")
}

fn assert_bits(cases: &[(&str, &str, u64)]) {
    for &(ty, literal, expected) in cases {
        let words = last_operands(&constant(ty, literal));
        let bits = words[2..].iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        assert_eq!(bits, expected, "{ty}: {literal}");
    }
}

#[test]
fn integers_are_extended_by_their_signedness() {
    assert_bits(&[
        ("Int 8 1", "-128", 0xffff_ff80),
        ("Int 16 1", "0xffff", 0xffff_ffff),
        ("Int 16 0", "65535", 0xffff),
        ("Int 32 0", "010", 8),
        ("Int 32 1", "-0x10", 0xffff_fff0),
        ("Int 64 0", "18446744073709551615", u64::MAX),
        ("Int 64 1", "-9223372036854775808", 1 << 63),
    ]);
}

#[test]
fn decimal_floats_round_to_nearest() {
    assert_bits(&[
        (DOUBLE, "0.1", 0x3fb9_9999_9999_999a),
        (DOUBLE, "5e-324", 1),
        (SINGLE, "-0", 0x8000_0000),
        (SINGLE, "3.40282347e+38", 0x7f7f_ffff),
        (SINGLE, "1e-50", 0),
        (HALF, "65519", 0x7bff),
        (HALF, "6e-8", 1),
        (BFLOAT16, ".1", 0x3dcd),
        (E4M3, "448", 0x7e),
        ("Float 4 Float4E2M1EXT", "-6", 0xf),
        ("Float 6 Float6E3M2EXT", "0x1.8p+0", 0xe),
        ("Float 8 Float8UnsignedE8M0EXT", "0x1p-127", 0),
        ("Float 8 MXInt8EXT", "-0.5", 0xe0),
        (E5M2, "-57344", 0xfb),
    ]);
}

#[test]
fn digits_beyond_a_double_break_a_tie() {
    assert_bits(&[
        (HALF, "2049", 0x6800),
        (HALF, "2049.00000000000000000001", 0x6801),
        (HALF, "2051", 0x6802),
        (HALF, "2050.99999999999999999999", 0x6801),
        (SINGLE, "16777217.000000000000000001", 0x4b80_0001),
        (E4M3, "99.999999999999999999999", 0x6c),
        (E4M3, "100.000000000000000000001", 0x6d),
    ]);
}

#[test]
fn hexadecimal_floats_round_to_nearest() {
    assert_bits(&[
        (SINGLE, "0x1.8p+1", 0x4040_0000),
        (SINGLE, "0x.1p4", 0x3f80_0000),
        (SINGLE, "0x1p-149", 1),
        (SINGLE, "0x1p-150", 0),
        (SINGLE, "0x1p-2147483648", 0),
        (SINGLE, "0x1.000001p0", 0x3f80_0000),
        (SINGLE, "0x1.0000010000000000000000000000000000000001p0", 0x3f80_0001),
        (HALF, "0x1.ffep-15", 0x0400),
    ]);
}

#[test]
fn the_exponent_above_the_largest_gives_infinities_and_nans() {
    assert_bits(&[
        (SINGLE, "-0x1p+128", 0xff80_0000),
        (SINGLE, "0x1.0002p+128", 0x7f80_0100),
        (SINGLE, "0x1.8p+2147483647", 0x7f80_0000),
        (DOUBLE, "0x1.8p+1024", 0x7ff8 << 48),
        (HALF, "0x1.8p+16", 0x7e00),
        (BFLOAT16, "0x1p+128", 0x7f80),
        (E5M2, "0x1p+16", 0x7c),
        (E4M3, "0x1.ep+8", 0x7f),
    ]);
}

#[test]
fn literals_that_do_not_fit_or_parse_are_refused() {
    for (ty, literal, message) in [
        ("Int 8 1", "128", "`128` does not fit in a signed 8-bit integer"),
        ("Int 32 0", "-1", "`-1` does not fit in an unsigned 32-bit integer"),
        ("Int 32 0", "1.5", "expected an unsigned 32-bit integer, found `1.5`"),
        ("Int 32 1", "-+1", "expected a signed 32-bit integer, found `-+1`"),
        (HALF, "65520", "`65520` does not fit in a 16-bit float"),
        (DOUBLE, "1e400", "`1e400` does not fit in a 64-bit float"),
        ("Float 4 Float4E2M1EXT", "7", "`7` does not fit in an E2M1 float"),
        ("Float 8 Float8UnsignedE8M0EXT", "0", "`0` does not fit in an E8M0 float"),
        (E4M3, "0x1p+9", "`0x1p+9` does not fit in an E4M3 float"),
        (SINGLE, "inf", "expected a 32-bit float, found `inf`"),
        (SINGLE, "0x10", "expected a 32-bit float, found `0x10`"),
    ] {
        assert_eq!(assemble(&constant(ty, literal)).unwrap_err().message(), message);
    }
}

#[test]
fn floats_read_back_as_the_same_bits() {
    let mut random = Random(1);
    for &scalar in Scalar::ALL.iter().filter(|it| it.is_float()) {
        let (width, encoding) = (scalar.bits(), spv2ir_grammar::pairs::float_encoding(scalar));
        let format = FloatFormat::declared(width, encoding).unwrap();
        for _ in 0..5000 {
            let bits = random.next() >> (64 - width);
            assert_eq!(format.parse(&format.format(bits)), Ok(bits), "{}", format.description());
        }
    }
}

#[test]
fn singles_agree_with_the_standard_library() {
    let mut random = Random(2);
    for _ in 0..5000 {
        let text = format!("{}e-{}", random.next() >> random.below(64), random.below(66));
        let expected = text.parse::<f32>().unwrap().to_bits();
        assert_eq!(FloatFormat::SINGLE.parse(&text), Ok(expected.into()), "{text}");
    }
}
