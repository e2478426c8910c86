//! The oracle's arithmetic, at the edges that the specification defines.

use spirv::{GlslStd450Op as Math, Op};

use crate::operations::{extended, float, scalar};

fn word(op: Op, operands: &[i32]) -> i32 {
    let mut values = [0; 4];
    for (value, operand) in values.iter_mut().zip(operands) {
        *value = operand.cast_unsigned().into();
    }
    scalar(op, 32, values) as i32
}

#[test]
fn a_remainder_has_the_sign_of_the_dividend_and_a_modulus_that_of_the_divisor() {
    for (operands, expected) in [
        ([7, 3], [2, 1, 1]),
        ([-7, 3], [-2, -1, 2]),
        ([7, -3], [-2, 1, -2]),
        ([-7, -3], [2, -1, -1]),
        ([6, -3], [-2, 0, 0]),
    ] {
        assert_eq!([Op::SDiv, Op::SRem, Op::SMod].map(|op| word(op, &operands)), expected);
    }
}

#[test]
fn the_sign_is_the_top_bit_of_the_operands_width() {
    assert_eq!(word(Op::ShiftRightArithmetic, &[i32::MIN, 31]), -1);
    assert_eq!(word(Op::ShiftRightLogical, &[i32::MIN, 31]), 1);
    assert_eq!(word(Op::SLessThan, &[i32::MIN, 0]), 1);
    assert_eq!(scalar(Op::SLessThan, 64, [1 << 31, 0, 0, 0]), 0);
    assert_eq!(scalar(Op::SConvert, 32, [1 << 31, 0, 0, 0]), 0xffff_ffff_8000_0000);
}

#[test]
fn bit_fields_may_be_empty_or_reach_the_top() {
    assert_eq!(word(Op::BitFieldSExtract, &[-1, 5, 0]), 0);
    assert_eq!(word(Op::BitFieldSExtract, &[i32::MIN, 15, 17]), -0x1_0000);
    assert_eq!(word(Op::BitFieldUExtract, &[i32::MIN, 15, 17]), 0x1_0000);
    assert_eq!(word(Op::BitFieldInsert, &[0x1234, -1, 4, 0]), 0x1234);
    assert_eq!(word(Op::BitFieldInsert, &[0x1234, -1, 4, 8]), 0x1ff4);
}

#[test]
fn extended_results_have_their_second_member_in_the_high_word() {
    let all = u64::from(u32::MAX);
    assert_eq!(extended(Op::IAddCarry, all, 2), 0x1_0000_0001);
    assert_eq!(extended(Op::ISubBorrow, 0, 1), 0x1_ffff_ffff);
    assert_eq!(extended(Op::UMulExtended, all, all), 0xffff_fffe_0000_0001);
    assert_eq!(extended(Op::SMulExtended, all, 2), 0xffff_ffff_ffff_fffe);
}

#[test]
fn each_rounding_to_a_whole_number_has_its_direction() {
    let roundings = [Math::Floor, Math::Ceil, Math::Trunc, Math::RoundEven];
    for (x, expected) in [(-2.5f32, [-3.0, -2.0, -2.0, -2.0]), (1.5, [1.0, 2.0, 1.0, 2.0])] {
        let operands = [x.to_bits().into(), 0, 0, 0];
        let rounded = roundings.map(|it| float(Op::ExtInst, &[it as u32], operands).unwrap());
        assert_eq!(rounded, expected);
    }
    assert_eq!(word(Op::ConvertFToS, &[(-2.5f32).to_bits().cast_signed()]), -2);
}
