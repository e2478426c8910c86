//! Copying between modules, taking an entry point out, and compacting.

use spv2ir_ir::{
    Cloner, Copier, CopyError, Cursor, Environment, Function, Module, NewInst, Op, Origin, Region,
};

use crate::{TOUR, find, parse, round_trip};

fn function(module: &Module, name: &str) -> Function {
    module.functions().find(|(_, def)| module.text(def.name) == name).unwrap().0
}

fn body(module: &Module, name: &str) -> Region {
    module.function(function(module, name)).body().unwrap()
}

const STAGES: &str = r#"module shader memory_model=vulkan
descriptor_sizes image=64
file 0 "other.frag"
file 1 "stage.vert"
spec 3 count: u32 = 8 default 4
struct $Pair { a: f32, b: ptr<private> }
var @unused: private i32
var @color: output f32 location=0
var @position: output f32x4 builtin=position
var @pair: private $Pair = {1.0, ptr<private> address(@target, 4)}
var @target: private [2 x f32] = repeat(2.0)
intrinsic @other()
intrinsic @touch<base>(ptr<private $Pair>, any) writes takes=access
entry fragment "main" @fragment (@color)
entry vertex "main" @vertex (@position)
fn @fragment() {
  store @color, 1.0 at 0:1
  call @shared()
}
fn @shared() {
  intrinsic @touch<base=2>(@pair, true) access=volatile at 1:7:3
}
fn @vertex() {
  call @shared()
  call @shared()
}"#;

#[test]
fn an_extracted_entry_point_has_what_it_reaches_and_nothing_else() {
    let mut module = parse(STAGES);
    module.set_memory_limit(1 << 20);
    let vertex = module.extract(&module.entry_points[1]).unwrap();
    let expected = r#"module shader memory_model=vulkan
        descriptor_sizes image=64
        file 0 "stage.vert"
        spec 3 count: u32 = 8 default 4
        struct $Pair { a: f32, b: ptr<private> }
        var @position: output f32x4 builtin=position
        var @pair: private $Pair = {1.0, ptr<private> address(@target, 4)}
        var @target: private [2 x f32] = repeat(2.0)
        intrinsic @touch<base>(ptr<private $Pair>, any) writes takes=access
        entry vertex "main" @vertex (@position)
        fn @vertex() {
          call @shared()
          call @shared()
        }
        fn @shared() {
          intrinsic @touch<base=2>(@pair, true) access=volatile at 0:7:3
        }"#;
    assert_eq!(round_trip(&vertex), parse(expected).to_string());
    assert_eq!(vertex.memory_limit(), 1 << 20);
}

#[test]
fn an_extracted_kernel_keeps_the_initializers_and_finalizers() {
    let module = parse(
        r#"module kernel64
        entry kernel "first" @f initializer
        entry kernel "a" @f
        entry kernel "b" @f
        entry kernel "last" @f finalizer
        fn @f() { }"#,
    );
    for (position, expected) in [(2, "b first last"), (3, "last first")] {
        let kernel = module.extract(&module.entry_points[position]).unwrap();
        let names: Vec<_> = kernel.entry_points.iter().map(|it| kernel.text(it.name)).collect();
        assert_eq!(names.join(" "), expected);
    }
}

#[test]
fn compacting_keeps_the_text_and_gives_back_the_memory_of_removed_code() {
    let mut module = parse(TOUR);
    module.compact().unwrap();
    let (used, construct) = (module.memory_used(), find(&module, Op::Loop));
    for number in 0..100 {
        let copy = Cloner::new().clone_inst(&mut module, construct, Cursor::Before(construct));
        module.remove(copy);
        module.splat(spv2ir_ir::Type::I64, number);
        module.add_name("unused");
    }
    module.set_memory_limit(used);
    assert!(module.check_room(0).is_err());
    module.compact().unwrap();
    assert_eq!((module.memory_used(), module.memory_limit()), (used, used));
    assert_eq!(round_trip(&module), parse(TOUR).to_string());
}

#[test]
fn compacting_tells_the_new_handles() {
    let mut module = parse(STAGES);
    let (unused, _) = module.variables().next().unwrap();
    module.remove_variable(unused);
    let (color, touch) =
        (module.entry_points[0].interface[0], module.intrinsics().last().unwrap().0);
    let (shared, pair) = (function(&module, "shared"), module.intrinsic(touch).params[0]);
    let one = module.inst(find(&module, Op::Store)).operands()[1];
    let copies = module.compact().unwrap();
    assert_eq!(module.text(module.variable(copies.variable(color).unwrap()).name), "color");
    assert_eq!(copies.function(shared), Some(function(&module, "shared")));
    assert_eq!(
        module.intrinsic(copies.intrinsic(touch).unwrap()).params,
        [copies.ty(pair).unwrap()]
    );
    assert_eq!(module.as_scalar(copies.value(one).unwrap()), Some(1f32.to_bits().into()));
}

#[test]
fn word_offsets_stay_only_in_a_module_for_the_same_input() {
    let mut module = parse("entry compute \"m\" @f\nfn @f() { }");
    let mut origin = Origin::default();
    origin.word = 40;
    module.insert(Cursor::Start(body(&module, "f")), NewInst::new(Op::Demote, &[], &[]), origin);
    let mut other = Module::new(Environment::Shader);
    Copier::new(&module).function(&mut other, function(&module, "f")).unwrap();
    let extracted = module.extract(&module.entry_points[0]).unwrap();
    module.compact().unwrap();
    let word = |module: &Module| module.inst(find(module, Op::Demote)).origin().word;
    assert_eq!([&module, &extracted, &other].map(word), [40, 40, 0]);
}

#[test]
fn two_entry_points_share_the_copy_of_what_both_reach() {
    let (source, mut target) = (parse(STAGES), parse("intrinsic @other()"));
    let mut copier = Copier::new(&source);
    source.entry_points.iter().for_each(|entry| copier.entry_point(&mut target, entry).unwrap());
    source.intrinsics().for_each(|(it, _)| _ = copier.intrinsic(&mut target, it).unwrap());
    round_trip(&target);
    let counts =
        [target.functions().count(), target.variables().count(), target.intrinsics().count()];
    assert_eq!(counts, [3, 4, 2]);
}

#[test]
fn a_region_is_copied_with_the_values_that_the_caller_maps() {
    let source = parse("fn @twice(%x: i32) -> i32 {\n%sum = iadd %x, %x\nreturn %sum\n}");
    let mut target = parse("fn @f() -> i32 { return 21 }");
    let (from, to) = (body(&source, "twice"), body(&target, "f"));
    let end = find(&target, Op::Return);
    let argument = target.inst(end).operands()[0];
    target.remove(end);
    let mut copier = Copier::new(&source);
    assert_eq!(copier.region(&mut target, from, to), Err(CopyError::Undefined));
    copier.map_value(source.region(from).params()[0], argument);
    copier.region(&mut target, from, to).unwrap();
    assert!(round_trip(&target).ends_with("%sum: i32 = iadd i32 21, i32 21\n  return %sum\n}\n"));
}

#[test]
fn a_target_must_have_the_same_environment_and_enough_room() {
    let source = parse(STAGES);
    let copy =
        |mut target: Module| Copier::new(&source).entry_point(&mut target, &source.entry_points[0]);
    assert_eq!(copy(Module::new(Environment::Kernel32)), Err(CopyError::Environment));
    let mut small = Module::new(Environment::Shader);
    small.set_memory_limit(500);
    assert!(matches!(copy(small), Err(CopyError::Memory(_))));
}

#[test]
fn a_long_chain_of_calls_and_initializers_takes_no_stack() {
    let links = (0..5000).map(|n| {
        let next = n + 1;
        format!("var @v{n}: global ptr<global> = ptr<global> address(@v{next}, 0)\nfn @f{n}() {{ call @f{next}() }}\n")
    });
    let ends = "var @v5000: global i32\nfn @f5000() { %0 = load @v0 }\nentry compute \"m\" @f0";
    let module = parse(&(links.collect::<String>() + ends));
    let copy = module.extract(&module.entry_points[0]).unwrap();
    assert_eq!((copy.functions().count(), copy.variables().count()), (5001, 5001));
}
