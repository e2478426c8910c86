//! The rules of structure, visibility and declarations.

use spv2ir_ir::{Attr, Constant, Module, Op, Type};

use crate::{find, parse, refusal};

/// A function with this body, whose statements are separated by `/`.
fn function(body: &str) -> String {
    format!("fn @f(%c: bool, %n: i32) {{\n{}\n}}", body.replace('/', "\n"))
}

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    for (body, message) in cases {
        assert_eq!(refusal(&function(body)).message(), *message, "{body}");
    }
}

fn fault(module: &Module) -> String {
    module.verify().unwrap_err().to_string()
}

#[test]
fn terminators_stand_only_where_they_belong() {
    assert_refused(&[
        ("return / demote", "a terminator must be the last instruction of its region"),
        ("loop { repeat }", "it must end a continuing region"),
        ("loop { } continuing { if %c { repeat } }", "it must end a continuing region"),
        ("loop { } continuing { exit }", "a jump must not leave a continuing region"),
        (
            "scope ^s { loop { } continuing { if %c { exit ^s } } }",
            "a jump must not leave a continuing region",
        ),
        (
            "loop { } continuing { scope { return } }",
            "a continuing region must not return or end the invocation",
        ),
        (
            "loop { } continuing { terminate }",
            "a continuing region must not return or end the invocation",
        ),
        ("scope { continue }", "the target of `continue` must be a loop"),
        ("loop { fallthrough }", "the target of `fallthrough` must be a switch"),
        ("switch %n { default: fallthrough }", "the last case has none to fall through to"),
        (
            "scope { %p: ptr<function f32> = local }",
            "a local must stand in its function's outermost region",
        ),
    ]);
    parse(&function("loop { } continuing { loop ^inner { if %c { exit ^inner } } }"));
}

#[test]
fn jumps_carry_what_their_targets_take() {
    assert_refused(&[
        ("%x: f32 = scope { exit %n }", "the values of `exit` must be (f32), not (i32)"),
        ("%x: i32 = if %c { exit %n }", "the values of `exit` must be (i32), not ()"),
        ("loop { continue %n }", "the values of `continue` must be (), not (i32)"),
        ("loop (%i: i32 = %n) { }", "the values of `repeat` must be (i32), not ()"),
        (
            "%x: bool = loop (%i: i32 = 0) { } continuing { repeat_if %c, %c, %n }",
            "the values of `repeat_if` must be (i32, bool), not (bool, i32)",
        ),
        ("loop (%i: i32 = %c) { exit }", "the arguments must be (i32), not (bool)"),
        ("switch %n { default (%p: i32): }", "the arguments must be (i32), not ()"),
        ("return %n", "the values of `return` must be (), not (i32)"),
        ("if %c { } else (%p: i32) { }", "the regions of a scope or an if have no parameters"),
        ("loop (%i: u32 = 0) { exit }", "the arguments must be (u32), not (i32)"),
    ]);
}

#[test]
fn a_switch_has_one_default_and_distinct_cases() {
    assert_refused(&[
        ("switch %n { case 1: }", "a switch must have exactly one default"),
        ("switch %n { default: / default: }", "a switch must have exactly one default"),
        (
            "switch %n { case -1: / case 0xffffffff, default: }",
            "a switch must not list a value twice",
        ),
    ]);
}

#[test]
fn a_value_is_visible_to_the_end_of_its_region() {
    let ended = "operand 1: its region has ended, so only `escape` may use it";
    assert_refused(&[
        ("scope { %x = ineg %n } / %y = ineg %x", ended),
        ("if %c { %x = ineg %n } else { %y = ineg %x }", ended),
        ("loop { %x = ineg %n } continuing { %y = ineg %x }", ended),
        ("loop (%i: i32 = 0) { exit } continuing { repeat %i } / %y = ineg %i", ended),
        ("%x: i32 = scope { exit %x }", "operand 1: it is not defined earlier in this function"),
    ]);
}

#[test]
fn an_escape_takes_a_value_that_dominates_it() {
    for body in [
        "scope { scope { %x = ineg %n } }",
        "if %c { %x = ineg %n } else { return }",
        "loop ^l { %x = ineg %n / if %c { exit ^l } }",
        "loop { } continuing { %x = ineg %n / repeat_if %c }",
        "switch %n { case 0: %x = ineg %n / fallthrough / case: / default: return }",
        "scope ^s { if %c { %x = ineg %n / exit ^s } / unreachable }",
        "if %c { %x = ineg %n } / loop { }",
    ] {
        parse(&function(&format!("{body} / %y = escape %x")));
    }
}

#[test]
fn an_escape_is_refused_when_a_path_skips_the_value() {
    for body in [
        "if %c { %x = ineg %n } / %y = escape %x",
        "if %c { %x = ineg %n } else { %y = escape %x }",
        "loop ^l { if %c { exit ^l } / %x = ineg %n } / %y = escape %x",
        "loop ^l { if %c { continue ^l } / %x = ineg %n } continuing { %y = escape %x }",
        "loop ^l { if %c { exit ^l } } continuing { %x = ineg %n / repeat_if %c } / %y = escape %x",
        "switch %n { case 0: %x = ineg %n / fallthrough / default: %y = escape %x }",
        "scope ^s { scope { exit ^s } / %x = ineg %n } / %y = escape %x",
    ] {
        assert_refused(&[(body, "operand 1: a path leads here that does not define it")]);
    }
}

#[test]
fn dominance_holds_along_a_long_run_of_breaks() {
    let steps = |range: std::ops::Range<u32>| -> String {
        range.map(|step| format!("%v{step} = ineg %n / scope {{ }} / ")).collect()
    };
    for first_break in [1, 2, 7, 64, 100] {
        let body = format!(
            "loop ^l {{ {} if %c {{ exit ^l }} / {} exit }}",
            steps(0..first_break),
            steps(first_break..130)
        );
        parse(&function(&format!("{body} / %y = escape %v0 / %z = escape %v{}", first_break - 1)));
        refusal(&function(&format!("{body} / %y = escape %v{first_break}")));
    }
}

#[test]
fn a_shader_cannot_forge_a_reference_or_outgrow_a_variable() {
    let pair = "struct $Pair {\na: [2 x u32]\np: ptr<storage u32>\n}\nvar @pair: private $Pair";
    let odd = "struct $Odd block { x: u32 offset=1 }\nvar @odd: storage $Odd";
    for (declarations, code, message) in [
        ("var @v: workgroup ptr<storage u32>", "", "only in function or private memory"),
        ("var @v: workgroup sampler", "", "only in a descriptor"),
        ("var @v: workgroup [u32]", "", "gets no memory"),
        ("var @v: storage [2 x [u32]]", "", "the last thing in its buffer"),
        ("var @v: workgroup [2 x u32x4 stride=4]", "", "a stride is less"),
        (
            "struct $U {\na: u64 offset=0\np: ptr<storage> offset=0\n}\nvar @v: private $U",
            "",
            "as another type",
        ),
        (
            "struct $B block { x: u32 }\nstruct $O { b: [2 x $B] }\nvar @v: storage $O",
            "",
            "an array of blocks",
        ),
        ("var @v: private ptr<storage> = ptr<storage> absolute(8)", "", "from an address"),
        ("fn @g(_: ptr<function ptr<function u32>>) { }", "", "outlive"),
        (
            "var @v: private ptr<function u32>",
            "%l: ptr<function u32> = local\nstore @v, %l",
            "outlive",
        ),
        ("", "%p: ptr<workgroup u32> = int_to_ptr i32 8", "from an address"),
        ("var @v: private u64", "%p: ptr<private ptr<storage>> = cast @v", "as another type"),
        ("var @v: private u64", "%p: ptr<storage> = load_at @v, i32 0 align=8", "as another type"),
        ("var @v: storage u64", "%p: ptr<storage> = load_at @v, i32 0 align=8", "only in function"),
        (pair, "%a = member @pair index=0\n%b = element %a, i32 1 stride=8", "as another type"),
        (
            pair,
            "%a: ptr<private u32> = pointer_at @pair, i32 0\n%b = element %a, i32 1 stride=8",
            "as another type",
        ),
        (
            pair,
            "%a = member @pair index=0\n%b = select true, %a, %a\n%c = element %b, i32 1 stride=8",
            "as another type",
        ),
        (odd, "%x = member @odd index=0\n%y = atomic_load %x memory_scope=device", "its alignment"),
    ] {
        let text = format!("{declarations}\nfn @f() {{\n{code}\n}}");
        let error = text.parse::<Module>().map(drop).unwrap_err().to_string();
        assert!(error.contains(message), "{text}\n{error}");
    }
}

#[test]
fn declarations_are_checked() {
    for (text, message) in [
        ("var @v: private f32 = i32 1", "the initializer must have the variable's type"),
        (
            "var @v: private [2 x f32] = {1}",
            "an aggregate constant must have a child of the right type for each of its type's",
        ),
        (
            "var @v: private [2 x f32] = repeat(i32 1)",
            "a repeated constant must be an array or matrix of its child's type",
        ),
        (
            "var @v: private ptr<private> = ptr<private> address(i32 0, 4)",
            "an address constant must be a pointer into a variable",
        ),
        (
            "spec 0 s: f32x2 = 1",
            "a specialization constant must be a scalar, with values that fit its type",
        ),
        ("var @v: private f32 align=0", "an alignment must be a power of two"),
        ("fn @f(_: ptr<global> align=3) { }", "an alignment must be a power of two"),
        ("intrinsic @i() terminator", "an intrinsic is neither a construct nor a terminator"),
        ("fn @f()", "a function must have a body unless it is imported"),
        ("fn @f() import=\"f\" { }", "an imported function has no body"),
        ("entry compute \"m\" @f\nfn @f(_: i32) { }", "only a kernel has parameters"),
        ("entry kernel \"m\" @f\nfn @f() import=\"f\"", "an entry point must have a body"),
        ("fn @f() { call @g() }\nfn @g() { call @f() }", "it calls itself, directly or not"),
    ] {
        assert_eq!(refusal(text).message(), message);
    }
}

#[test]
fn entry_points_are_distinct_and_suit_their_module() {
    let text = |environment: &str, stages: &[&str]| {
        let entries = stages.iter().map(|stage| format!("entry {stage} \"m\" @f\n"));
        format!("module {environment}\n{}fn @f() {{ }}", entries.collect::<String>())
    };
    let [shader, kernel] = ["shader memory_model=glsl", "kernel32 memory_model=opencl"];
    parse(&text(shader, &["vertex", "fragment"]));
    parse(&text(kernel, &["kernel"]));
    assert_eq!(
        refusal(&text(shader, &["vertex", "fragment", "vertex"])).message(),
        "its stage already has an entry point of this name"
    );
    for mixed in [text(shader, &["kernel"]), text(kernel, &["kernel", "compute"])] {
        assert_eq!(
            refusal(&mixed).message(),
            "a kernel module has only kernels, and a shader module has none"
        );
    }
}

#[test]
fn constants_that_share_an_id_are_set_together() {
    parse("spec 0 a: u32 = 1\nspec 0 b: u32 = 2");
    parse("spec 0 a: u32 = 2 default 1\nspec 0 b: u32 = 2\nspec 0 c: f32 = 2.0 default 0.5");
    for second in ["3", "3 default 4"] {
        let text = format!("spec 0 a: u32 = 2 default 1\nspec 0 b: u32 = {second}");
        assert_eq!(refusal(&text).message(), "its id is set to another value of this type");
    }
}

#[test]
fn what_a_pass_leaves_behind_is_named_and_shown() {
    let valid = parse(
        "var @v: private i32\nfn @g() { }\nfn @f() {\n%x = load @v\n%y = ineg %x\ncall @g()\nscope { }\n}",
    );
    let broken = |edit: &dyn Fn(&mut Module)| {
        let mut module = valid.clone();
        edit(&mut module);
        fault(&module)
    };
    let (variable, callee) =
        (valid.variables().next().unwrap().0, valid.functions().next().unwrap().0);
    let [load, negate, exit] = [Op::Load, Op::INeg, Op::Exit].map(|op| find(&valid, op));
    assert_eq!(
        broken(&|module| module.remove(load)),
        "`%y: i32 = ineg %?` in @f: operand 1: its instruction has been removed"
    );
    assert_eq!(
        broken(&|module| module.remove_variable(variable)),
        "`%x: i32 = load @?` in @f: operand 1: it uses a variable that has been removed"
    );
    assert_eq!(
        broken(&|module| module.remove_function(callee)),
        "`call @?()` in @f: the callee has been removed"
    );
    assert_eq!(
        broken(&|module| module.remove(exit)),
        "`scope` in @f: each region must end in a terminator"
    );
    assert_eq!(
        broken(&|module| module.set_attrs(exit, &[Attr::Target(load)])),
        "`exit ^?` in @f: its target must be a construct that encloses it"
    );
    let too_wide = |module: &mut Module| {
        let constant = module.constant(Type::I32, Constant::Bits(&[1 << 32]));
        module.set_operands(negate, &[constant]);
    };
    assert_eq!(
        broken(&too_wide),
        "`%y: i32 = ineg i32 0x100000000` in @f: operand 1: a constant's bits must fit its type"
    );
}
