//! Each ALU op gives the same value after being written back, or is refused by name.

use spv2ir::backends::spirv::{Error, emit};
use spv2ir::ir::{Class, Op, Rule};

use super::{compute, run, written_back};

/// A type for an operand or a result, where the first operand is of `first`.
fn example(rule: Rule, first: &str) -> Option<&str> {
    match rule {
        Rule::Int | Rule::Ints | Rule::Bits | Rule::IntScalar => Some("i32"),
        Rule::Float | Rule::Floats => Some("f32"),
        Rule::Same | Rule::Element => Some(first),
        Rule::Bools => Some("bool"),
        _ => None,
    }
}

/// A shader's body that applies `op` to scalars made from its word, if it takes scalars.
fn body(op: Op) -> Option<(String, &'static str)> {
    let info = op.info();
    let first = example(info.operands.first()?.rule, "i32")
        .filter(|_| info.class == Class::Alu && op != Op::Cross)?;
    let mut operands = Vec::new();
    for (position, operand) in info.operands.iter().enumerate() {
        let is_float = example(operand.rule, first)? == "f32";
        operands.push(
            [["%word", "i32 5", "i32 9", "i32 3"], ["%float", "f32 1.75", "f32 2.5", ""]]
                [usize::from(is_float)][position],
        );
    }
    let ty = example(info.results[0], first)?;
    let bits = if ty == "bool" { "select %result, i32 1, i32 0" } else { "bitcast %result" };
    let text = format!(
        "%whole: f32 = s_to_f %word
         %float: f32 = fdiv %whole, f32 8.0
         %result: {ty} = {op} {}
         %bits: i32 = {bits}
         store %own, %bits",
        operands.join(", ")
    );
    Some((text, ty))
}

#[test]
fn each_scalar_op_keeps_its_value_or_is_refused_by_name() {
    let input = [1, 2, 4, 5, 7, 12, 20, -6i32 as u32];
    let mut refused = Vec::new();
    for (op, (body, ty)) in Op::ALL.iter().filter_map(|&op| Some((op, body(op)?))) {
        let module = compute("", &body);
        if let Err(error) = emit(&module) {
            assert!(
                matches!(&error, Error::Unsupported(what) if what.starts_with(&format!("`{op}`"))),
                "{error}"
            );
            refused.push(op.to_string());
            continue;
        }
        let [expected, found] = [run(&module, &[&input]), run(&written_back(&module), &[&input])];
        for (&expected, &found) in expected[0].iter().zip(&found[0]) {
            let [x, y] = [expected, found].map(f32::from_bits);
            let is_close =
                ty == "f32" && (!x.is_finite() || (x - y).abs() <= 1e-4 * x.abs().max(1.0));
            assert!(expected == found || is_close, "{op}: {found:#x}, not {expected:#x}");
        }
    }
    let only_in_libclc = "lgamma_sign cbrt expm1 log1p sinpi cospi tanpi asinpi acospi atanpi erf erfc \
        lgamma tgamma hypot remainder atan2pi remquo_quotient pown rootn";
    assert_eq!(refused.join(" "), only_in_libclc);
}

#[test]
fn a_narrow_value_that_is_only_stored_has_no_name() {
    let body = "%wide = load @from\n%half: f16 = fconvert %wide\nstore @to, %half";
    let declarations = "var @from: input f32 location=0\nvar @to: output f16 location=0";
    let text = super::assembly(&compute(declarations, body));
    assert!(text.contains("\"wide\"") && !text.contains("\"half\""), "{text}");
}

#[test]
fn a_freeze_stays_a_freeze() {
    let module = written_back(&compute("", "%frozen: i32 = freeze %index\nstore %own, %frozen"));
    assert!(module.to_string().contains("%frozen: i32 = freeze "), "{module}");
    assert_eq!(run(&module, &[&[0; 8]])[0], [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn an_exponent_of_any_width_keeps_its_sign() {
    let body = "%whole: f32 = u_to_f %word
        %float: f32 = fdiv %whole, f32 16.0
        %wide: i64 = frexp_exponent %float
        %high: i64 = sshr %wide, i32 1
        %half: i32 = uconvert %high
        store %own, %half";
    let module = written_back(&compute("", body));
    let found = run(&module, &[&[1, 2, 4, 8, 16, 32, 64, 128]]).remove(0);
    assert_eq!(found, [-2, -1, -1, 0, 0, 1, 1, 2].map(i32::cast_unsigned));
    assert!(module.to_string().contains(": i32 = frexp_exponent"), "{module}");
}

#[test]
fn a_derivative_of_half_floats_is_taken_in_32_bits() {
    let text = "fn @f(%x: f16x2) -> f16x2 export=\"f\" {\n%y = ddx %x\nreturn %y\n}";
    let module = written_back(&super::parse(text));
    let ops: Vec<_> = module.insts().map(|inst| inst.op()).collect();
    assert_eq!(ops, [Op::FConvert, Op::Ddx, Op::FConvert, Op::Return]);
}
