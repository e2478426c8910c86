//! Constants are readable and exact.

use spv2ir_ir::{Environment, Module, Printer, Scalar, Space, Type};

use crate::{parse, refusal};

fn spell(scalar: Scalar, bits: u64) -> String {
    let mut module = Module::new(Environment::Shader);
    let value = module.splat(Type::scalar(scalar), bits);
    Printer::new(&module).value(value).to_string()
}

fn initializers(module: &Module) -> Vec<u64> {
    module.variables().map(|(_, def)| module.as_scalar(def.initializer.unwrap()).unwrap()).collect()
}

fn read(ty: &str, word: &str) -> u64 {
    initializers(&parse(&format!("var @x: private {ty} = {word}")))[0]
}

#[test]
fn numbers_print_as_people_write_them() {
    use Scalar::*;
    for (scalar, bits, text) in [
        (F32, 0x3dcc_cccd, "f32 0.1"),
        (F32, 0x8000_0000, "f32 -0.0"),
        (F32, 1, "f32 1e-45"),
        (F32, 0xff80_0000, "f32 -inf"),
        (F32, 0x7fc0_0000, "f32 nan"),
        (F32, 0xff80_0123, "f32 -nan.0x123"),
        (F64, 0x4009_21fb_5444_2d18, "f64 3.141592653589793"),
        (F16, 0x2e66, "f16 0.1"),
        (F16, 0x7bff, "f16 65504.0"),
        (BF16, 0x4049, "bf16 3.14"),
        (E4M3, 0x7e, "e4m3 448.0"),
        (E4M3, 0x7f, "e4m3 nan"),
        (E5M2, 0x7c, "e5m2 inf"),
        (I32, 0xffff_ffff, "i32 -1"),
        (I32, 0x9e37_79b9, "i32 0x9e3779b9"),
        (Bool, 1, "true"),
    ] {
        assert_eq!(spell(scalar, bits), text);
    }
}

#[test]
fn every_scalar_type_reads_back_bit_for_bit() {
    for &scalar in Scalar::ALL {
        let scattered = (0..1024u64).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let near_the_top = (0..256).map(|n| u64::MAX >> (65 - scalar.bits().max(2)) ^ n);
        let patterns: Vec<u64> =
            scattered.chain(near_the_top).map(|bits| bits & scalar.mask()).collect();
        let (mut module, ty) = (Module::new(Environment::Shader), Type::scalar(scalar));
        for &bits in &patterns {
            let variable = module.add_variable(Space::Private, Some(ty)).unwrap();
            module.variable_mut(variable).initializer = Some(module.splat(ty, bits));
        }
        assert_eq!(initializers(&parse(&module.to_string())), patterns, "{scalar}");
    }
}

#[test]
fn narrow_floats_round_to_nearest_even() {
    assert_eq!(read("f16", "2049"), 0x6800);
    assert_eq!(read("f16", "2051"), 0x6802);
    assert_eq!(read("f16", "6e-8"), 1);
}

#[test]
fn integers_are_read_signed_unsigned_or_as_bits() {
    assert_eq!(["-128", "128", "0x80"].map(|word| read("i8", word)), [0x80; 3]);
    assert_eq!(read("f32", "0x3f800000"), u64::from(1f32.to_bits()));
}

#[test]
fn a_number_that_does_not_fit_is_refused() {
    for (ty, word) in [
        ("i8", "256"),
        ("i8", "-129"),
        ("i32", "1.5"),
        ("f16", "65520"),
        ("f32", "1e39"),
        ("e4m3", "inf"),
        ("f32", "nan.0x0"),
    ] {
        let error = refusal(&format!("var @x: private {ty} = {ty} {word}"));
        assert_eq!(error.message(), format!("expected a value that fits in {ty}, found `{word}`"));
    }
}

#[test]
fn a_nan_with_a_payload_may_leave_out_its_type() {
    assert_eq!(initializers(&parse("var @x: private f32 = nan.0x123")), [0x7f80_0123]);
}
