//! An access stays coherent or volatile when no declaration says so.

use spv2ir::ir::{Access, MemoryModel, Module, Op, Semantics, Space};

use super::{compute, run, written_back};

const ADDRESS: &str = "%address: i64 = uconvert %word";

/// The qualifiers with which the written-back module accesses a space, in order.
fn accesses(module: &Module, space: Space) -> Vec<Access> {
    let module = written_back(module);
    let accesses =
        module.insts().filter(|inst| matches!(inst.op(), Op::Load | Op::Store | Op::Atomic));
    accesses
        .filter(|inst| module.type_of(inst.operands()[0]).space() == Some(space))
        .map(|inst| inst.access().unwrap_or_default())
        .collect()
}

#[test]
fn an_access_through_a_device_address_keeps_its_qualifiers() {
    let declarations = "struct $Turn block {
          count: u32 offset=0
          turn: matrix<2 x f32x2 stride=16 row_major> offset=16
        }";
    for (pointee, steps) in [
        ("u32", "%p = element %base, %word stride=4"),
        ("[u32 stride=8]", "%p = index %base, %word"),
        ("$Turn", "%turn = member %base index=1\n%p = index %turn, i32 1"),
    ] {
        let body = format!(
            "{ADDRESS}
            %base: ptr<global {pointee}> = int_to_ptr %address
            {steps}
            %first = load %p access=coherent
            %second = load %p
            store %p, %first access=coherent|volatile"
        );
        let module = compute(declarations, &body);
        let expected = [Access::COHERENT, Access::empty(), Access::COHERENT | Access::VOLATILE];
        assert_eq!(accesses(&module, Space::Global), expected, "{pointee}");
        let pointees = |module: &Module| -> Vec<String> {
            let stores = module.insts().filter(|inst| inst.op() == Op::Store);
            stores
                .map(|it| module.display_type(module.type_of(it.operands()[0])).to_string())
                .collect()
        };
        assert_eq!(pointees(&written_back(&module)), pointees(&module));
    }
}

#[test]
fn each_side_of_a_copy_keeps_its_own_qualifiers() {
    let body = format!(
        "{ADDRESS}
        %p: ptr<global [2 x u32 stride=4]> = int_to_ptr %address
        copy %p, %p source_access=coherent"
    );
    assert_eq!(accesses(&compute("", &body), Space::Global), [Access::COHERENT, Access::empty()]);
}

#[test]
fn an_access_through_a_chosen_pointer_qualifies_each_buffer() {
    let body = "%more = member @more index=0
        %other = index %more, %index
        %is_first: bool = ieq %word, i32 0
        %chosen = select %is_first, %own, %other
        store %chosen, i32 7 access=coherent";
    let module = written_back(&compute("var @more: storage $Words set=0 binding=1", body));
    let buffers = module.variables().filter(|(_, def)| def.space() == Space::Storage);
    assert_eq!(
        buffers.map(|(_, def)| def.qualifiers.access).collect::<Vec<_>>(),
        [Access::COHERENT; 2]
    );
    let words = [0, 1, 0, 1, 0, 1, 0, 1];
    assert_eq!(
        run(&module, &[&words, &[0; 8]]),
        [[7, 1, 7, 1, 7, 1, 7, 1], [0, 7, 0, 7, 0, 7, 0, 7]]
    );
}

#[test]
fn an_access_to_an_image_that_was_passed_qualifies_its_variable() {
    let image = "image<d2 f32 r32f storage>";
    let declarations = format!(
        "var @image: resource {image} set=0 binding=1
        fn @paint(%image: {image}) {{ image_store %image, i32x2 0, f32x4 1.0 access=coherent }}"
    );
    let text = written_back(&compute(&declarations, "%image = load @image\ncall @paint(%image)"));
    assert!(text.to_string().contains("set=0 binding=1 coherent"), "{text}");
}

#[test]
fn an_atomic_op_stays_volatile_in_both_memory_models() {
    let body = format!(
        "{ADDRESS}
        %p: ptr<global u32> = int_to_ptr %address
        %old = atomic %p, %word atomic=iadd memory_scope=workgroup access=volatile"
    );
    let mut module = compute("", &body);
    assert_eq!(accesses(&module, Space::Global), [Access::VOLATILE]);
    module.memory_model = MemoryModel::Vulkan;
    let module = written_back(&module);
    assert_eq!(module.insts().find_map(|inst| inst.semantics()), Some(Semantics::VOLATILE));
}

#[test]
fn an_image_of_unknown_origin_leaves_samplers_unqualified() {
    let declarations = "var @written: resource image<d1 u32 r32ui storage> set=1 binding=0
        var @read: resource sampled_image<d1 f32 sampled> set=1 binding=1
        var @filter: resource sampler set=1 binding=2
        fn @poll(%image: image<d1 u32 r32ui storage>) {
          %texel: i32x4 = image_load %image, i32 0 access=coherent
        }";
    let module = compute(declarations, "%image = load @written\ncall @poll(%image)");
    let text = super::assembly(&module);
    let coherent: Vec<_> = text.lines().filter(|line| line.ends_with(" Coherent")).collect();
    assert!(coherent.len() == 1 && text.contains("OpTypeSampler"), "{text}");
}
