//! Layouts, signs and pointers.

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
