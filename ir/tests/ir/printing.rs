//! The text of a module: complete, safe to show, and linear in size.

use spv2ir_ir::{
    Attr, Builder, Constant, Cursor, Environment, Event, Module, Op, PrintOptions, Printer, Space,
    Type, Types,
};

use crate::{TOUR, find, parse, round_trip};

#[test]
fn every_form_reads_back_as_it_was_written() {
    assert_eq!(parse(TOUR).to_string(), TOUR);
}

#[test]
fn the_parts_of_the_text_add_up_to_the_whole() {
    let module = parse(TOUR);
    let printer = Printer::new(&module);
    let mut text = printer.declarations().to_string();
    for (function, def) in module.functions() {
        match def.body() {
            Some(body) => text.extend(
                module.events(body).filter_map(|event| Some(format!("{}\n", printer.line(event)?))),
            ),
            None => text += &printer.signature(function).to_string(),
        }
    }
    assert!(text.split_whitespace().eq(TOUR.split_whitespace()));
}

#[test]
fn an_omitted_exit_can_still_be_printed_alone() {
    let module = parse("fn @f() { scope { } }");
    let (printer, exit) = (Printer::new(&module), find(&module, Op::Exit));
    assert!(printer.line(Event::Inst(exit)).is_none());
    assert_eq!(printer.inst(exit).to_string(), "exit");
}

#[test]
fn odd_names_are_quoted_and_escaped() {
    for (name, symbol) in [
        ("a.b_1", "@a.b_1"),
        ("7", r#"@"7""#),
        ("_", r#"@"_""#),
        ("x#2", r#"@"x#2""#),
        ("größe", r#"@"größe""#),
        ("\u{1b}[2J\n\"\\\u{202e}\0", r#"@"\u{1b}[2J\n\"\\\u{202e}\0""#),
    ] {
        let mut module = Module::new(Environment::Shader);
        let variable = module.add_variable(Space::Private, Some(Type::F32)).unwrap();
        module.variable_mut(variable).name = module.add_name(name);
        assert_eq!(Printer::new(&module).variable(variable).to_string(), symbol);
        let read = parse(&round_trip(&module));
        assert_eq!(read.text(read.variables().next().unwrap().1.name), name);
    }
}

#[test]
fn stable_numbers_outlast_a_removal() {
    let mut module = parse("fn @f(%a: i32) {\n%0 = ineg %a\n%1 = iabs %a\n}");
    let abs = find(&module, Op::IAbs);
    let line = |module: &Module, stable: bool| {
        Printer::with_options(module, PrintOptions::default().stable_numbers(stable))
            .inst(abs)
            .to_string()
    };
    assert_eq!(line(&module, true), "%2: i32 = iabs %a#0");
    module.remove(find(&module, Op::INeg));
    assert_eq!(line(&module, true), "%2: i32 = iabs %a#0");
    assert_eq!(line(&module, false), "%0: i32 = iabs %a");
}

#[test]
fn origins_are_comments() {
    let mut module = parse("fn @f() { }");
    let end = find(&module, Op::Return);
    let mut builder = Builder::new(&mut module, Cursor::Before(end));
    builder.origin.word = 42;
    builder.effect(Op::Demote, &[], &[]);
    let noted = Printer::with_options(&module, PrintOptions::default().origins(true)).to_string();
    assert!(noted.contains("  demote  ; word 42\n"));
    assert_eq!(parse(&noted).to_string(), module.to_string());
}

#[test]
fn a_long_name_or_format_is_written_once() {
    let long = "é".repeat(5000);
    let mut module = parse(&format!("var @v \"{long}\": private i32\nfn @f() {{ }}"));
    let (format, end) = (module.add_name(&long), find(&module, Op::Return));
    let pointer = module.variables().next().unwrap().1.pointer();
    let mut builder = Builder::new(&mut module, Cursor::Before(end));
    for _ in 0..50 {
        builder.effect(Op::DebugPrintf, &[pointer], &[Attr::Format(format)]);
    }
    assert_eq!(round_trip(&module).matches(&long).count(), 2);
}

#[test]
fn constants_that_double_at_each_level_stay_small() {
    let mut module = Module::new(Environment::Kernel64);
    let (mut ty, mut value) = (Type::F32, module.splat(Type::F32, 0));
    for _ in 0..Types::MAX_DEPTH - 1 {
        let array = spv2ir_ir::Array::new(ty, Some(2), Some(4));
        ty = module.types.intern(spv2ir_ir::TypeKind::Array(array)).unwrap();
        value = module.constant(ty, Constant::Aggregate(&[value, value]));
    }
    let variable = module.add_variable(Space::Private, Some(ty)).unwrap();
    module.variable_mut(variable).initializer = Some(value);
    assert!(on_a_small_stack(move || round_trip(&module)).len() < 150 * Types::MAX_DEPTH as usize);
}

#[test]
fn deep_nesting_needs_no_stack_and_little_text() {
    const DEPTH: usize = 10_000;
    let text = format!("fn @f() {{\n{}{}}}", "scope {\n".repeat(DEPTH), "}\n".repeat(DEPTH));
    assert!(on_a_small_stack(move || round_trip(&parse(&text))).len() < 150 * DEPTH);
}

fn on_a_small_stack(work: impl FnOnce() -> String + Send + 'static) -> String {
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap()
}
