//! The optimizer goes by an intrinsic's declaration, and by the attributes of each use.

use spv2ir_ir::Op;
use spv2ir_passes::optimize;

use crate::{count, parse};

/// How many intrinsics are left of a body, after which `%a` and `%b` are used.
fn left_of(body: &str) -> usize {
    let mut module = parse(&format!(
        "intrinsic @pure<base>(i32) -> any_int pure takes=access
        intrinsic @reads<base>(i32) -> any_int reads takes=access
        fn @f(%n: i32) -> i32 export=\"f\" {{\n{body}\n%sum = iadd %a, %b\nreturn %sum\n}}"
    ));
    optimize(&mut module).unwrap();
    count(&module, Op::Intrinsic)
}

#[test]
fn equal_uses_merge_unless_memory_may_have_changed() {
    for (name, access, left) in [
        ("pure", "none", 1),
        ("pure", "volatile", 2),
        ("reads", "none", 2),
        ("reads", "read_only", 2),
        ("reads", "read_only|restrict", 1),
        ("reads", "read_only|restrict|coherent", 2),
        ("reads", "read_only|restrict|volatile", 2),
    ] {
        let call = format!("i32 = intrinsic @{name}<base=4>(%n) access={access}");
        assert_eq!(left_of(&format!("%a: {call}\n%b: {call}")), left, "{call}");
    }
}

#[test]
fn uses_that_differ_in_an_immediate_or_a_type_stay_apart() {
    let first = "%a: i32 = intrinsic @pure<base=4>(%n)";
    assert_eq!(left_of(&format!("{first}\n%b: i32 = intrinsic @pure<base=8>(%n)")), 2);
    let wide = "%wide: i64 = intrinsic @pure<base=4>(%n)\n%b: i32 = uconvert %wide";
    assert_eq!(left_of(&format!("{first}\n{wide}")), 2);
}

#[test]
fn an_unused_read_goes_unless_it_is_volatile_or_may_be_awaited() {
    let read = |access| format!("%unused: i32 = intrinsic @reads<base=0>(%n) access={access}");
    let awaited = |access| {
        format!("loop ^0 {{\n{}\n%done = ieq %unused, 0\nif %done {{ exit ^0 }}\n}}", read(access))
    };
    for (code, left) in [
        (read("coherent"), 0),
        (read("volatile"), 1),
        (awaited("none"), 0),
        (awaited("coherent"), 1),
    ] {
        assert_eq!(left_of(&format!("{code}\n%a = ineg %n\n%b = not %n")), left, "{code}");
    }
}
