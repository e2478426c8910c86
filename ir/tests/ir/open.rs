//! Open specialization constants.

use spv2ir_ir::{Copier, Environment, Module, Name, NewInst, Op, Type, TypeTraits};

use crate::{parse, refusal, round_trip};

const SAMPLE: &str = include_str!("open.ir");

#[test]
fn the_text_reads_back_and_survives_compacting() {
    let mut module = parse(SAMPLE);
    assert_eq!(round_trip(&module), SAMPLE.replace("\r\n", "\n"));
    module.compact().unwrap();
    assert_eq!(round_trip(&module), SAMPLE.replace("\r\n", "\n"));
    assert_eq!(module.check_specialized().unwrap_err().id, 0);
    assert_eq!(module.default_workgroup_size(&module.entry_points[0]), Some([64, 16, 1]));
}

#[test]
fn a_copy_shares_the_constants_that_the_target_has() {
    let (source, mut target) = (parse(SAMPLE), parse("spec 0 ours: u32 = 64 open &ours"));
    Copier::new(&source).entry_point(&mut target, &source.entry_points[0]).unwrap();
    assert!(round_trip(&target).contains("udiv &ours, i32 4"));
    assert_eq!(target.spec_constants.iter().map(|it| it.id).collect::<Vec<_>>(), [0, 1, 2, 3, 5]);
}

#[test]
fn an_open_constant_is_not_folded_at_its_default() {
    let mut module = Module::new(Environment::Shader);
    let open = module.add_open_constant(0, Name::EMPTY, Type::I32, 6);
    assert_eq!(module.fold(&NewInst::new(Op::IAdd, &[open, open], &[Type::I32])), None);
    let sum = module.computed(Op::IAdd, &[open, open], Type::I32).unwrap();
    assert_eq!((module.as_bits(sum), module.default_size(sum, false)), (None, Some(12_u32)));
}

#[test]
fn an_array_of_open_length_is_large_and_has_a_shape_of_its_own() {
    let module = parse(
        "spec 0 n: u32 = 2 open &n
         var @a: private [&n x f32]
         var @b: private [2 x f32]
         var @c: private [&n x f32 stride=16]",
    );
    let all: Vec<_> = module.variables().filter_map(|(_, def)| def.ty()).collect();
    let types = &module.types;
    assert_eq!((types.split_count(all[0]), types.child_count(all[0])), (None, None));
    assert!(types.traits(all[0]).contains(TypeTraits::OPEN_SIZE));
    assert!(!types.same_shape(all[0], all[1]) && types.same_shape(all[0], all[2]));
}

#[test]
fn a_long_chain_of_expressions_needs_no_stack() {
    let mut module = parse("var @v: private i32");
    let first = module.add_open_constant(0, Name::EMPTY, Type::I32, 1);
    let last = (0..30_000)
        .fold(first, |sum, _| module.computed(Op::IAdd, &[sum, first], Type::I32).unwrap());
    let variable = module.variables().next().unwrap().0;
    module.variable_mut(variable).initializer = Some(last);
    module.compact().unwrap();
    assert_eq!(round_trip(&module).matches("iadd").count(), 30_000);
}

#[test]
fn misuse_is_refused() {
    for (text, message) in [
        ("open &e: f32 = iadd &n, 1", "cannot make a constant f32"),
        ("open &e: i32 = load &n", "cannot make a constant"),
        ("var @v: private [&f x f32]", "must be an open integer"),
        ("var @v: private [&other x f32]", "there is no open constant"),
        ("entry compute \"m\" @m workgroup_size(&n, 1)\nfn @m() {}", "three extents"),
        ("entry compute \"m\" @m workgroup_size(&n, &f, 1)\nfn @m() {}", "three `i32`"),
        ("entry compute \"m\" @m workgroup_size(&n, 1, 1) workgroup_size=1x1x1\nfn @m() {}", "two"),
    ] {
        let error =
            refusal(&format!("spec 0 n: u32 = 2 open &n\nspec 1 f: f32 = 1.0 open &f\n{text}"));
        assert!(error.message().contains(message), "{text}: {error}");
    }
    let mut module = parse("spec 0 n: u32 = 2 open &n\nvar @v: private [&n x f32]");
    module.spec_constants.clear();
    assert!(module.verify().unwrap_err().message().contains("not declared open"));
}
