//! Linking.

use insta::assert_snapshot;
use spv2ir_ir::Module;
use spv2ir_passes::{LinkError, link};

use crate::{checked_text, parse};

fn linked(module: &str, libraries: &[&str]) -> Result<String, LinkError> {
    let kernel = |text: &str| parse(&format!("module kernel64\n{text}"));
    let (mut module, libraries) =
        (kernel(module), libraries.iter().map(|it| kernel(it)).collect::<Vec<_>>());
    link(&mut module, &libraries.iter().collect::<Vec<&Module>>())?;
    Ok(checked_text(&module))
}

const CALLER: &str = r#"
entry kernel "main" @main
fn @f(x: f32) -> f32 import="f"
fn @main() { %0: f32 = call @f(f32 1.0) }"#;

const CALLEE: &str = r#"fn @f(%x: f32) -> f32 export="f" { return %x }"#;

#[test]
fn only_what_is_reached_is_copied_with_its_names_and_lines() {
    let first = r#"
    file 0 "first.cl"
    var @table: constant [2 x f32] export="table" = [2 x f32] {f32 1.0, f32 2.0}
    var @spare: constant f32 export="spare" = f32 3.0
    var @id: input i64x3 builtin=global_invocation_id
    fn @g(x: f32) -> f32 import="g"
    fn @nowhere() import="nowhere"
    fn @unreached() export="unreached" { call @nowhere() }
    fn @f(%x: f32) -> f32 export="f" {
      %ids = load @id
      %i = extract %ids index=0
      %entry: ptr<constant f32> = index @table, %i
      %y = load %entry at 0:7:3
      %z: f32 = call @g(%y)
      return %z
    }"#;
    let second = r#"fn @g(%x: f32) -> f32 export="g" {
      %negative = flt %x, 0.0
      if %negative { return 0.0 }
      return %x
    }"#;
    assert_snapshot!(linked(CALLER, &[first, second]).unwrap());
}

#[test]
fn structs_match_by_layout_in_signatures_and_in_variables() {
    let module = r#"
    struct $Mine { a: i32 }
    var @state: global $Mine import="state"
    var @alias: global ptr<global $Mine> = @state
    entry kernel "main" @main
    fn @touch(p: ptr<global $Mine>) import="touch"
    fn @main() { call @touch(@state) }"#;
    let library = r#"
    struct $Theirs { b: i32 }
    var @state: global $Theirs export="state" = $Theirs zero
    fn @touch(%p: ptr<global $Theirs>) export="touch" { copy %p, @state }"#;
    assert_snapshot!(linked(module, &[library]).unwrap());
}

#[test]
fn an_import_that_nothing_reaches_may_stay_undefined() {
    let module = format!("{CALLER}\nfn @h() import=\"h\"\nfn @dead() {{ call @h() }}");
    let text = linked(&module, &[CALLEE]).unwrap();
    assert!(text.contains("import=\"h\"") && !text.contains("import=\"f\""), "{text}");
}

#[test]
fn a_missing_symbol_is_named() {
    assert_eq!(linked(CALLER, &[]), Err(LinkError::Missing("f".into())));
}

#[test]
fn a_duplicate_symbol_is_named_unless_it_is_link_once() {
    assert_eq!(linked(CALLER, &[CALLEE, CALLEE]), Err(LinkError::Duplicate("f".into())));
    let weak = r#"fn @weak(%x: f32) -> f32 link_once="f" { return 0.0 }"#;
    assert_eq!(linked(CALLER, &[weak, CALLEE, weak]), linked(CALLER, &[CALLEE]));
}

#[test]
fn a_mismatched_symbol_is_named_with_the_difference() {
    let cases = [
        (r#"fn @f(%x: i32) -> f32 export="f" { return 0.0 }"#, "the type of parameter 1"),
        (r#"fn @f() -> f32 export="f" { return 0.0 }"#, "their numbers of parameters"),
        (r#"fn @f(%x: f32) export="f" { }"#, "their result types"),
        (r#"var @f: global f32 export="f""#, "kind: one is a function, and the other a variable"),
    ];
    for (library, difference) in cases {
        let (symbol, difference) = ("f".into(), difference.into());
        assert_eq!(linked(CALLER, &[library]), Err(LinkError::Mismatched { symbol, difference }));
    }
}

#[test]
fn a_library_for_other_pointers_serves_no_symbol() {
    let (mut module, narrow) =
        (parse(&format!("module kernel64{CALLER}")), parse(&format!("module kernel32\n{CALLEE}")));
    assert!(link(&mut module, &[&narrow]).unwrap_err().to_string().contains("addressing models"));
}

#[test]
fn recursion_across_modules_is_refused() {
    let module = r#"fn @pong() import="pong"
    fn @ping() export="ping" { call @pong() }"#;
    let library = r#"fn @ping() import="ping"
    fn @pong() export="pong" { call @ping() }"#;
    assert!(matches!(linked(module, &[library]), Err(LinkError::Recursive(_))));
}

#[test]
fn a_library_s_constant_addresses_come_with_their_variables() {
    let module = r#"
    var @holder: global i64 import="holder"
    var @tombstone: global ptr<global> import="tombstone"
    entry kernel "main" @main
    fn @main() {
      %0 = load @holder
      %1 = load @tombstone
    }"#;
    let library = r#"
    var @table: global [4 x i32]
    var @holder: global i64 export="holder" = i64 address(@table, 4)
    var @tombstone: global ptr<global> export="tombstone" = ptr<global> absolute(1)"#;
    let text = linked(module, &[library]).unwrap();
    assert!(text.contains("i64 address(@table, 4)") && text.contains("absolute(0x1)"), "{text}");
}

#[test]
fn an_intrinsic_is_shared_only_with_an_equal_declaration() {
    let declaration = "intrinsic @swap<lanes>(any) -> same convergent takes=scope";
    let library = format!(
        r#"{declaration}
        fn @f(%x: f32) -> f32 export="f" {{
          %y = intrinsic @swap<lanes=2>(%x) scope=subgroup
          return %y
        }}"#
    );
    for (own, name) in [(declaration, "@swap"), (&declaration.replace("lanes", "rows"), "@swap#2")]
    {
        let text = linked(&format!("{own}{CALLER}"), &[&library]).unwrap();
        assert!(
            text.contains(&format!("= intrinsic {name}<lanes=2>(%x) scope=subgroup")),
            "{text}"
        );
    }
}

#[test]
fn a_variable_stays_volatile_in_the_function_of_a_library() {
    let module = r#"
    var @flag: global i32 volatile
    entry kernel "main" @main
    fn @raise(p: ptr<global i32>) import="raise"
    fn @main() { call @raise(@flag) }"#;
    let library = r#"fn @raise(%p: ptr<global i32>) export="raise" { store %p, i32 1 }"#;
    let text = linked(module, &[library]).unwrap();
    assert!(text.contains("store %p, i32 1 access=volatile"), "{text}");
}
