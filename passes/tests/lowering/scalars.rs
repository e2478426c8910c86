//! Vectors to scalars.

use insta::assert_snapshot;
use spv2ir_ir::Op;
use spv2ir_passes::lower::Scalars;

use crate::machine::call;
use crate::{function, lowered, parse};

const LOOP: &str = "
fn @f(%start: i32x2) -> i32x2 {
  loop ^0 (%pair: i32x2 = %start) {
    %swapped: i32x2 = swizzle %pair lanes=yx
    %sum = iadd %pair, %swapped
    %large = ult i32x2 100, %sum
    %done = any %large
    if %done { exit ^0 }
  } continuing {
    %next = imul %pair, i32x2 (2, 3)
    repeat %next
  }
  %last = escape %pair
  %total = escape %sum
  %result = isub %total, %last
  return %result
}";

#[test]
fn phis_stay_whole_on_request() {
    let mut module = parse(LOOP);
    Scalars::default().split_phis(false).run(&mut module).unwrap();
    assert!(module.to_string().contains("%pair: i32x2 = %start"));
    assert_eq!(call(&module, function(&module, "f"), &[vec![1, 1]]), [243, 32]);
}

#[test]
fn subgroup_ops_split_their_data_and_a_kept_op_stays_whole() {
    let text = "fn @f(%a: f16x2, %n: i32) -> bool {
      %packed = fadd %a, %a
      %moved = subgroup_shuffle %packed, %n
      %same = subgroup_all_equal %moved
      return %same
    }";
    let pass = Scalars::default().keep(|_, inst| inst.op() == Op::FAdd);
    assert_snapshot!(lowered(text, |module| pass.run(module)));
}
