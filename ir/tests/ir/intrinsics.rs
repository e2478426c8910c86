//! A driver's own ops: their declarations, and each use against its declaration.

use spv2ir_ir::{
    Attr, AttrKey, Builder, Cloner, Cursor, Flags, IntrinsicDef, Op, Properties, Rule, Scope, Type,
};

use crate::{find, parse, refusal, round_trip};

fn module_with(inst: &str) -> String {
    format!(
        "intrinsic @load<base, cache>(i32) -> any_numeric reads takes=access|align
        intrinsic @min(any_float, same) -> same, bools pure
        intrinsic @put(ptr<global>, any, same_as 2) writes
        fn @f(%i: i32, %x: f32, %v: f16x3, %p: ptr<global>) {{\n{inst}\n}}"
    )
}

#[test]
fn one_declaration_serves_each_type_that_its_rules_allow() {
    let text = round_trip(&parse(&module_with(
        "%a, %b = intrinsic @min(%x, 1)
        %c, %d = intrinsic @min(%v, 2)
        %e: i64x2 = intrinsic @load<base=0x10, cache=-1>(4) align=16
        intrinsic @put(%p, %v, 0)",
    )));
    for line in [
        "%a: f32, %b: bool = intrinsic @min(%x, f32 1.0)",
        "%c: f16x3, %d: boolx3 = intrinsic @min(%v, f16x3 2.0)",
        "%e: i64x2 = intrinsic @load<base=16, cache=-1>(i32 4) align=16",
        "intrinsic @put(%p, %v, f16x3 0.0)",
    ] {
        assert!(text.contains(line), "{line}\n{text}");
    }
}

#[test]
fn each_departure_from_a_declaration_is_named() {
    let load = |rest: &str| format!("%r: f32 = intrinsic @load{rest}");
    for (inst, message) in [
        ("%a, %b = intrinsic @min(%i, %i)".into(), "operand 1 must be a float scalar or vector"),
        ("%a, %b = intrinsic @min(%x, %v)".into(), "operand 2 must be of the first operand's type"),
        ("%a, %b = intrinsic @min(%x)".into(), "it has the wrong number of operands"),
        ("%a = intrinsic @min(%x, %x)".into(), "it has the wrong number of results"),
        (
            "%a: f64, %b = intrinsic @min(%x, %x)".into(),
            "the result must be of the first operand's type",
        ),
        ("intrinsic @put(%p, %x, %i)".into(), "operand 3 must be of the type of operand 2"),
        ("intrinsic @put(%i, %x, %x)".into(), "the arguments must match the parameters"),
        ("intrinsic @put(%p, %x, %x) align=4".into(), "it does not take the attribute align"),
        ("%r = intrinsic @load<base=0, cache=0>(0)".into(), "`%r` needs its type, as in `%x: f32`"),
        (load("<base=0>(0)"), "it must have each declared immediate once"),
        (load("<cache=0, base=0>(0)"), "`cache` is not the next immediate of `@load`"),
        (load("<base=0, cache=0>(0) align=3"), "an alignment must be a power of two"),
        (load("<base=0, cache=0>(0) align=4 align=4"), "it has an attribute twice"),
        (load("<base=0>(0) immediate=1"), "immediates follow the intrinsic, as in `@load<base=4>`"),
    ] {
        assert_eq!(refusal(&module_with(&inst)).message(), message, "{inst}");
    }
}

#[test]
fn declarations_are_checked() {
    let long = format!("<{}>()", "n".repeat(IntrinsicDef::MAX_IMMEDIATE_NAME_BYTES + 1));
    for (signature, message) in [
        ("(same)", "a rule must refer to an earlier operand"),
        ("(i32) -> i32, same_as 2", "a rule must refer to an earlier operand"),
        ("(i32, same_as 0)", "expected an operand's number, from 1, found `0`"),
        ("<a, a>()", "it has an immediate twice"),
        (&long, "it may have 32 immediates, with names of 1 to 64 bytes"),
        ("() takes=callee", "an intrinsic cannot take the attribute callee"),
        ("() takes=align|align", "it takes an attribute twice"),
        ("() takes=colour", "expected attributes, as in `access|align`, found `colour`"),
    ] {
        assert_eq!(refusal(&format!("intrinsic @i{signature}")).message(), message);
    }
    let mut module = parse("");
    module.add_intrinsic(IntrinsicDef::new("i", &[Rule::Many], &[], Properties::PURE));
    assert_eq!(module.verify().unwrap_err().message(), "an intrinsic cannot use the rule Many");
}

#[test]
fn what_the_builder_writes_is_read_back_from_a_clone() {
    let mut module = parse("fn @f() { return }");
    let def = IntrinsicDef::new("swap", &[Rule::Any], &[Rule::Same, Rule::Int], Properties::PURE)
        .immediates(&["row", "bank"])
        .attrs(&[AttrKey::Scope]);
    let swap = module.add_intrinsic(def.clone());
    assert_eq!(module.add_intrinsic(def), swap);
    let (end, zero) = (Cursor::Before(find(&module, Op::Return)), module.zero(Type::F32));
    let first = Builder::new(&mut module, end)
        .intrinsic(swap)
        .attr(Attr::Scope(Scope::Subgroup))
        .immediate("bank", 7)
        .flags(Flags::EXACT)
        .result(Type::I64)
        .inst(&[zero]);
    let copy = Cloner::new().clone_inst(&mut module, first, end);
    let copy = module.inst(copy);
    assert!(copy.immediates().eq([0, 7]));
    assert_eq!(["bank", "lane"].map(|name| copy.immediate_named(name)), [Some(7), None]);
    let line = "%2: f32, %3: i64 = intrinsic @swap<row=0, bank=7>(f32 0.0) scope=subgroup exact";
    assert!(round_trip(&module).contains(line), "{module}");
}
