//! Layouts, signs and pointers.

use spv2ir::ir::Op;

use super::{assembly, compute, run, written_back};

const LAID_OUT: &str = "struct $Item {
      weight: s32 offset=4
      turn: matrix<2 x f32x2 stride=8 row_major> offset=8
    }
    struct $Items block {
      items: [40 x $Item stride=24] offset=0
    }
    struct $Packed {
      weight: u32 offset=0
      turn: matrix<2 x f32x2 stride=8> offset=4
    }
    struct $Copy block {
      items: [40 x $Packed stride=20] offset=0
    }
    var @from: storage $Items set=0 binding=1
    var @to: storage $Copy set=0 binding=2
    var @between: private $Items";

#[test]
fn a_copy_between_layouts_and_signs_moves_each_leaf_and_needs_no_newer_version() {
    let module = compute(LAID_OUT, "copy @between, @from\ncopy @to, @between");
    let from: Vec<u32> = (0..240).collect();
    let copied = run(&written_back(&module), &[&[0; 8], &from, &[0; 200]]).remove(2);
    assert_eq!(copied[..5], [1, 2, 4, 3, 5]);
    assert_eq!(copied[195..], [235, 236, 238, 237, 239]);
    assert!(assembly(&module).contains("; Version: 1.0"));
}

#[test]
fn a_type_has_no_layout_in_private_memory() {
    let module = written_back(&compute(LAID_OUT, "copy @between, @from"));
    let private = module.variables().find(|(_, def)| module.text(def.name) == "between").unwrap().1;
    assert_eq!(module.types.members(private.ty().unwrap())[0].qualifiers.offset, None);
}

#[test]
fn half_floats_that_are_only_converted_need_no_half_arithmetic() {
    let declarations = "struct $Halves block {\nhalf: f16 offset=0\n}\nvar @halves: storage $Halves set=0 binding=1";
    let load = "%p: ptr<storage f16> = member @halves index=0\n%half: f16 = load %p\n";
    let converted = assembly(&compute(declarations, &format!("{load}%wide: f32 = fconvert %half")));
    assert!(
        converted.contains("StorageBuffer16BitAccess") && !converted.contains("Capability Float16")
    );
    let added = assembly(&compute(declarations, &format!("{load}%sum: f16 = fadd %half, %half")));
    assert!(added.contains("Capability Float16"));
}

#[test]
fn a_device_address_in_two_words_needs_no_64_bit_integers() {
    let body = "%pair: i32x2 = splat %word
        %address: i64 = bitcast %pair
        %pointer: ptr<global u32> = int_to_ptr %address
        %next: ptr<global u32> = element %pointer, i32 1 stride=12
        %back: i64 = ptr_to_int %next
        %again: i32x2 = bitcast %back
        store %next, %word";
    let text = assembly(&compute("", body));
    assert!(!text.contains("Int64"), "{text}");
    assert!(text.contains("ArrayStride 12") && text.contains("Aligned 4"), "{text}");
}

#[test]
fn choosing_between_buffers_needs_full_variable_pointers() {
    let body =
        "%first: bool = ieq %word, i32 0\n%chosen: ptr<storage u32> = select %first, %own, %own";
    assert!(assembly(&compute("", body)).contains("Capability VariablePointersStorageBuffer\n"));
    let second = "var @more: storage $Words set=0 binding=1";
    assert!(assembly(&compute(second, body)).contains("Capability VariablePointers\n"));
}

#[test]
fn reinterpreted_storage_goes_through_untyped_pointers() {
    let module = compute("", "%float: ptr<storage f32> = cast %own\nstore %float, f32 1.0");
    assert!(assembly(&module).contains("UntypedPointersKHR"));
    assert_eq!(run(&written_back(&module), &[&[0; 8]])[0], [1f32.to_bits(); 8]);
}

#[test]
fn a_long_chain_of_addresses_that_index_each_other_is_written_once() {
    let mut body = "%a0: i64 = uconvert %word
        %base: ptr<global [4 x u32 stride=4]> = int_to_ptr %a0\n"
        .to_owned();
    for (previous, n) in (0..).zip(1..=5000) {
        body += &format!("%p{n}: ptr<global u32> = index %base, %a{previous}\n");
        body += &format!("%a{n}: i64 = ptr_to_int %p{n}\n");
    }
    body += "%low: i32 = uconvert %a5000\nstore %own, %low";
    assert_eq!(assembly(&compute("", &body)).matches("OpConvertPtrToU").count(), 5000);
}

#[test]
fn a_coherent_or_volatile_access_to_an_image_qualifies_its_variable() {
    let image = "image<d2 f32 r32f storage>";
    for access in ["coherent", "volatile"] {
        let body = format!(
            "%image: {image} = load @image\nimage_store %image, i32x2 0, f32x4 1.0 access={access}"
        );
        let module = compute(&format!("var @image: resource {image} set=0 binding=1"), &body);
        let text = written_back(&module).to_string();
        assert!(text.contains(&format!("set=0 binding=1 {access}")), "{text}");
    }
}

#[test]
fn an_abort_keeps_the_layout_of_its_message() {
    let body = "%message: ptr<function $Message> = local
        %code: ptr<function u32> = member %message index=1
        store %code, %word
        %fails: bool = ine %word, i32 0
        if %fails { abort %message }";
    let declarations = "struct $Message {\nkind: u32 offset=0\ncode: u32 offset=16\n}";
    let module = written_back(&compute(declarations, body));
    let abort = module.insts().find(|inst| inst.op() == Op::Abort).unwrap();
    let message = module.types.pointee(module.type_of(abort.operands()[0])).unwrap();
    assert_eq!(module.types.members(message)[1].offset(), 16);
}

#[test]
fn an_undefined_pointer_is_accessed_through_a_chain() {
    for pointer in ["ptr<function u32> undef", "ptr<private u32> zero", "ptr<storage u32> undef"] {
        let text = assembly(&compute("", &format!("copy {pointer}, %own")));
        let defined_by = |op: &str| text.lines().find_map(|line| line.trim().split_once(op));
        let (undefined, _) = defined_by(" = OpUndef").unwrap();
        let chain = text.lines().find(|line| line.ends_with(&format!(" {undefined}"))).unwrap();
        let (address, _) = chain.trim().split_once(" = OpAccessChain").unwrap();
        assert!(text.contains(&format!("OpStore {address} ")), "{text}");
    }
}

#[test]
fn a_narrow_type_that_is_only_converted_has_its_capability() {
    for (body, capability) in [
        ("%narrow: f16 = fconvert %float", "Float16"),
        ("%narrow: i16 = uconvert %word", "Int16"),
        ("%narrow: i8 = uconvert %word", "Int8"),
    ] {
        let text = assembly(&compute("", &format!("%float: f32 = bitcast %word\n{body}")));
        assert!(text.contains(&format!("OpCapability {capability}\n")), "{text}");
    }
}

#[test]
fn a_cast_to_a_pointer_to_half_floats_needs_half_arithmetic() {
    let start = "%address: i64 = uconvert %word\n%halves: ptr<global f16> = int_to_ptr %address";
    for (body, is_needed) in [
        ("%half = load %halves", false),
        ("%half = load %halves access=coherent", true),
        ("%pairs: ptr<global [2 x f16 stride=2]> = cast %halves", true),
    ] {
        let text = assembly(&compute("", &format!("{start}\n{body}")));
        assert_eq!(text.contains("Capability Float16"), is_needed, "{text}");
    }
}
