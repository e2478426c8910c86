//! What happens to a handle that is stale or belongs to another module, as `Module`'s docs say.

use std::panic::{AssertUnwindSafe, catch_unwind};

use spv2ir_ir::{Module, Op, Space, Type};

use crate::{find, parse};

const TEXT: &str = r#"
    struct $S { a: i32 }
    var @v: private $S
    intrinsic @i(i32)
    fn @g() { }
    fn @f(%x: i32) {
      %y = ineg %x
      intrinsic @i(%y)
      call @g()
    }"#;

fn panics<T>(run: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(run)).is_err()
}

/// Two modules with equal indices. Other tests take brands too, so a pair may share one.
fn twins() -> [Module; 2] {
    let are_told_apart = |[a, b]: &[Module; 2]| find(a, Op::INeg) != find(b, Op::INeg);
    let mut pairs = std::iter::repeat_with(|| [parse(TEXT), parse(TEXT)]).take(20);
    pairs.find(|pair| are_told_apart(pair) || !cfg!(debug_assertions)).unwrap()
}

/// Whether looking up each kind of `owner`'s handles in `module` panics.
fn lookups(owner: &Module, module: &Module) -> [bool; 8] {
    let inst = owner.inst(find(owner, Op::INeg));
    let (variable, def) = owner.variables().next().unwrap();
    [
        panics(|| module.inst(inst.id())),
        panics(|| module.region(inst.parent())),
        panics(|| module.type_of(inst.result())),
        panics(|| module.function(owner.functions().next().unwrap().0)),
        panics(|| module.variable(variable)),
        panics(|| module.intrinsic(owner.intrinsics().next().unwrap().0)),
        panics(|| module.types.kind(def.ty().unwrap())),
        panics(|| module.text(def.name)),
    ]
}

#[test]
fn a_foreign_handle_panics_with_debug_assertions() {
    let [ours, theirs] = twins();
    assert_eq!(lookups(&theirs, &ours), [cfg!(debug_assertions); 8]);
    assert_eq!(ours.contains_inst(find(&theirs, Op::INeg)), !cfg!(debug_assertions));
}

#[test]
fn a_handle_that_is_out_of_range_panics_in_any_build() {
    assert_eq!(lookups(&parse(TEXT), &parse("")), [true; 8]);
}

#[test]
fn a_clone_takes_its_originals_handles_and_any_module_takes_numeric_types() {
    let [mut ours, theirs] = twins();
    assert_eq!(lookups(&ours, &ours.clone()), [false; 8]);
    let pointer = ours.types.pointer(Space::Global, Type::F32).unwrap();
    assert_eq!(theirs.types.pointee(pointer), Some(Type::F32));
    assert_eq!(theirs.text(ours.add_name("")), "");
}

#[test]
fn a_removed_thing_panics_and_its_value_keeps_its_type() {
    let mut module = parse(TEXT);
    let (negate, (variable, _)) = (find(&module, Op::INeg), module.variables().next().unwrap());
    let (result, body) = (module.inst(negate).result(), module.inst(negate).parent());
    let (function, _) = module.functions().last().unwrap();
    module.remove_function(function);
    module.remove_variable(variable);
    // These take the slots again.
    module.add_function(Vec::new(), None).unwrap();
    module.add_variable(Space::Private, None).unwrap();
    assert!(panics(|| module.inst(negate)) && panics(|| module.region(body)));
    assert!(panics(|| module.function(function)) && panics(|| module.variable(variable)));
    assert!(panics(|| module.producer(result)));
    assert_eq!(module.type_of(result), Type::I32);
}

#[test]
#[cfg(debug_assertions)]
fn the_verifier_reports_a_foreign_operand_callee_or_intrinsic() {
    let [ours, theirs] = twins();
    for (op, message) in [
        (Op::INeg, "operand 1: it belongs to another module"),
        (Op::Intrinsic, "the intrinsic belongs to another module"),
        (Op::Call, "the callee has been removed"),
    ] {
        let (mut module, inst, foreign) = (ours.clone(), find(&ours, op), find(&theirs, op));
        match theirs.inst(foreign).attrs() {
            [] => module.set_operands(inst, theirs.inst(foreign).operands()),
            attrs => module.set_attrs(inst, attrs),
        }
        assert_eq!(module.verify().unwrap_err().message(), message);
    }
}

#[test]
fn an_index_leads_back_to_its_handle_until_that_is_removed() {
    let mut module = parse(TEXT);
    let inst = find(&module, Op::INeg);
    let (value, region) = (module.inst(inst).result(), module.inst(inst).parent());
    assert_eq!(module.inst_at(inst.index()), Some(inst));
    assert_eq!(module.value_at(value.index()), Some(value));
    assert_eq!(module.region_at(region.index()), Some(region));
    module.remove(inst);
    assert_eq!((module.inst_at(inst.index()), module.value_at(module.value_count())), (None, None));
}
