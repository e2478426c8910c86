//! Work that repeats for each entry point, or for each part of an interface.

use spv2ir_ir::{Module, Op};
use spv2ir_passes::analysis::Usage;
use spv2ir_passes::lower::{Alu, Distances, Groups};
use spv2ir_passes::{Error, LinkError, link, link_stages};

use crate::parse;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// A module whose entry points all start at `@main`, with room for 131,072 steps.
fn sharing(count: usize, stage: &str, modes: &str, declared: &str, code: &str) -> Module {
    let entries = lines(count, |it| format!("entry {stage} \"m{it}\" @main {modes}"));
    let mut module = parse(&format!("{declared}\n{entries}fn @main() {{\n{code}\n}}"));
    module.set_memory_limit(1 << 20);
    module
}

fn zeroing(entries: usize, stores: usize) -> Module {
    let code = "store @w, i32 1\n".repeat(stores);
    sharing(entries, "compute", "workgroup_size=1x1x1", "var @w: workgroup i32 = i32 0", &code)
}

#[track_caller]
fn assert_refused(result: Result<bool, Error>) {
    assert!(matches!(result, Err(Error::EntryPoints(_))), "{result:?}");
}

#[test]
fn code_is_not_analysed_for_any_number_of_entry_points() {
    let mut module = zeroing(1000, 1000);
    assert!(Usage::try_of_each(&module).take_while(Result::is_ok).count() < 100);
    assert_refused(Groups::new(32).zero_memory(true).run(&mut module));
}

#[test]
fn calls_are_not_followed_for_any_number_of_entry_points_after_linking() {
    let code = "call @f()\n".repeat(1000);
    let mut module = sharing(1000, "vertex", "", "fn @f() import=\"f\"", &code);
    let library = parse("fn @f() export=\"f\" {\nreturn\n}");
    assert!(matches!(link(&mut module, &[&library]), Err(LinkError::EntryPoints(_))));
}

#[test]
fn entry_points_that_share_nothing_are_within_the_limit() {
    let entry = |it| format!("entry vertex \"m{it}\" @f{it}\nfn @f{it}() {{\nreturn\n}}");
    let mut module = parse(&lines(1000, entry));
    module.set_memory_limit(1 << 20);
    assert_eq!(Usage::try_of_each(&module).flatten().count(), 1000);
    assert_eq!(Distances::default().run(&mut module), Ok(false));
}

#[test]
fn a_shared_body_zeroes_its_memory_once() {
    let mut module = zeroing(3, 1);
    assert_eq!(Groups::new(32).zero_memory(true).run(&mut module), Ok(true));
    assert_eq!(module.insts_of(Op::Barrier).count(), 1);
}

#[test]
fn a_large_block_is_not_taken_apart_for_any_number_of_entry_points() {
    let members = lines(1000, |it| format!("m{it}: f32"));
    let block = format!("struct $B block {{\n{members}}}\nvar @o: output $B location=0");
    assert_refused(Distances::default().run(&mut sharing(1000, "vertex", "(@o)", &block, "")));
}

#[test]
fn modes_are_not_read_for_any_number_of_entry_points_and_instructions() {
    let code = lines(2500, |it| format!("%v{it}: f32 = tanh f32 1.0"));
    assert_refused(Alu::default().run(&mut sharing(2500, "vertex", "", "", &code)));
}

#[test]
fn members_that_take_no_location_count_when_stages_are_linked() {
    let empty = lines(5000, |it| format!("m{it}: $E"));
    let types = format!("struct $E {{\n}}\nstruct $S {{\nx: f32\n{empty}}}");
    let declared = format!("{types}\nvar @o: output [250 x $S] location=0");
    let code = "%s: ptr<output $S> = index @o, i32 0\n\
                %x: ptr<output f32> = member %s index=0\nstore %x, f32 1.0";
    let mut stages =
        [sharing(1, "vertex", "(@o)", &declared, code), sharing(1, "fragment", "", "", "")];
    let error = link_stages(&mut stages).unwrap_err().to_string();
    assert!(error.ends_with("the vertex shader's outputs have more than 1048576 parts"), "{error}");
}
