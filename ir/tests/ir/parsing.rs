//! What the parser takes besides the printer's own text, and what it says of the rest.

use spv2ir_ir::Module;

use crate::{TOUR, parse, refusal, round_trip};

#[test]
fn handwritten_text_may_leave_out_what_follows_from_the_rest() {
    let text = "struct $S { a: f32, b: [2 x u32] }
        var @s: private $S = {1, {2, 3}}
        fn @f(%c: bool) {
            %b = member @s index=1
            %p = index %b, 1
            %x = load %p
            %y = call @g(7)
            %z: i32 = if ^pick %c { exit ^pick 4 } else { exit %y }
            store %p, 5
        }
        fn @g(_: i32) -> i32 { return 6 }";
    let expected = "spv2ir 1
module shader memory_model=glsl

struct $S {
  a: f32
  b: [2 x u32]
}

const &0 = [2 x u32] {i32 2, i32 3}
const &1 = $S {f32 1.0, &0}

var @s: private $S = &1

fn @f(%c: bool) {
  %b: ptr<private [2 x u32]> = member @s index=1  ; b
  %p: ptr<private u32> = index %b, i32 1
  %x: i32 = load %p
  %y: i32 = call @g(i32 7)
  %z: i32 = if %c {
    exit i32 4
  } else {
    exit %y
  }
  store %p, i32 5
  return
}

fn @g(%0: i32) -> i32 {
  return i32 6
}
";
    assert_eq!(round_trip(&parse(text)), expected);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    for variant in [
        TOUR.replace('\n', "\r\n"),
        format!("\u{feff}{TOUR}"),
        TOUR.replace("  ", "\t"),
        format!("; a note\n\n{}", TOUR.replace('\n', " ; a } \" note\n\n")),
        TOUR.trim_end().to_owned(),
    ] {
        assert_eq!(parse(&variant).to_string(), TOUR);
    }
}

#[test]
fn a_newer_version_is_refused_before_anything_else() {
    assert_eq!(
        refusal("spv2ir 2\nsomething new").to_string(),
        "1:8: this is version 2 of IR text, and this release of spv2ir reads up to version 1"
    );
}

#[test]
fn errors_give_the_line_the_column_and_the_cause() {
    for (text, expected) in [
        ("fn @f() {\n  frob\n}", "2:3: expected an op, found `frob`"),
        ("fn @f() {\n  %a = ineg %b\n}", "2:13: there is no value `%b` at this point"),
        ("fn @f(%a: i32) {\n  %a = ineg %a\n}", "2:3: `%a` is defined twice"),
        ("fn @f() {\n  %a = ineg 1\n}", "2:13: this constant needs its type, as in `i32 1`"),
        ("fn @f() {\n  %a = u_to_f i32 1\n}", "2:3: `%a` needs its type, as in `%x: f32`"),
        (
            "fn @f() {\n  scope { exit ^out }\n}",
            "2:16: there is no enclosing construct `^out` at this point",
        ),
        ("fn @f() {\n  scope {\n", "3:1: expected `}`, found the end of the text"),
        ("fn @f() {\n  barrier scope=town\n}", "2:11: `scope` with `town` is not an attribute"),
        ("var @\"é\": input f32 flatt", "1:21: `flatt` is not a qualifier"),
        ("\u{feff}var @v: input [0 x f32]", "1:15: the parts of the type do not fit its kind"),
        (
            "file 0 \"open\nfile 1 \"b\"",
            "1:8: this string has an unknown escape or no closing quote",
        ),
        ("\u{1b}", "1:1: expected a declaration, such as `var` or `fn`, found `\\u{1b}`"),
        ("fn @f() -> i32 {\n}", "2:1: the values of `return` must be (i32), not ()"),
    ] {
        assert_eq!(refusal(text).to_string(), expected);
    }
}

#[test]
fn types_and_constants_nested_without_end_are_refused() {
    for text in [
        format!("var @v: private {}", "[".repeat(100_000)),
        format!("var @v: private f32 = {}", "[f32] {".repeat(100_000)),
    ] {
        assert!(refusal(&text).message().starts_with("this nests over 64 deep"));
    }
}

#[test]
fn damaged_text_is_refused_in_place_or_reads_back() {
    let pieces: Vec<&str> = TOUR.split_inclusive([' ', '\n', '(', '=', '<', ',']).collect();
    let mut accepted = 0;
    for at in 0..pieces.len() {
        let stranger = pieces[(at * 7919 + 13) % pieces.len()];
        let text =
            [&pieces[..at].concat(), [stranger, ""][at % 2], &pieces[at + 1..].concat()].concat();
        match text.parse::<Module>() {
            Ok(module) => accepted += usize::from(!round_trip(&module).is_empty()),
            Err(error) => assert!(text.get(error.span()).is_some(), "{error}"),
        }
    }
    assert!(accepted > 0 && accepted < pieces.len());
}
