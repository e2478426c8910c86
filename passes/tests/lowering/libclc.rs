//! A kernel's math to calls.

use insta::assert_snapshot;
use spv2ir_passes::lower::Libclc;

use crate::{lowered, parse};

#[test]
fn without_a_library_each_op_imports_its_mangled_name() {
    let text = "module kernel64
    fn @f(%v: f32x2, %d: f64, %h: f16, %n: i64, %out: ptr<global f32x2>) {
      %sines = sin %v
      store %out, %sines
      %apart = distance %v, %sines
      %scaled = ldexp %d, i32 3
      %exponent: i32 = frexp_exponent %d
      %power = pow %h, %h
      %clamped = umad_sat %n, %n, %n
      %quick = cos %apart native
      %both = insert %v, %quick index=0
      store %out, %both
    }";
    assert_snapshot!(lowered(text, |module| Libclc::default().run(module)));
}

#[test]
fn the_library_s_own_ops_are_lowered_unless_they_define_themselves() {
    let library = parse(
        r#"module kernel64
        fn @tan(%x: f32) -> f32 export="_Z3tanf" {
          %s = sin %x
          %c = cos %x
          %t = fdiv %s, %c
          return %t
        }
        fn @sin(%x: f32) -> f32 export="_Z3sinf" { return %x }
        fn @cos(%x: f32) -> f32 export="_Z3cosf" {
          %c = cos %x
          return %c
        }
        fn @exp(%x: f32) -> f32 export="_Z3expf" { return %x }"#,
    );
    let text = "module kernel64
    fn @f(%x: f32) -> f32 {
      %t = tan %x
      %s = sin %t
      %l = log %s
      return %l
    }";
    assert_snapshot!(lowered(text, |module| Libclc::default().libraries(&[&library]).run(module)));
}
