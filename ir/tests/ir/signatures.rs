//! Each instruction is checked against its op's row in the table.

use spv2ir_ir::Op;

use crate::{parse, refusal};

fn module_with(inst: &str) -> String {
    format!(
        "struct $S {{ a: f32, b: [u32] }}
        var @buffer: storage $S
        var @uniform: uniform f32
        var @counter: workgroup u32
        fn @f(%i: i32, %x: f32, %v: f32x3, %t: sampled_image<d2 f32 sampled>, %m: image<d2 u32 multisampled storage>) {{
            {inst}
        }}"
    )
}

#[test]
fn instructions_that_fit_their_signatures_are_accepted() {
    for inst in [
        "%r = shl %i, i64 3",
        "%r: f32x3 = select true, %v, %v",
        "%r: i16x2 = bitcast %x",
        "%r: i32 = array_length @buffer index=1",
        "%r = atomic @counter, 1 atomic=umax memory_scope=workgroup",
        "%r: f32x4 = tex_sample_lod %t, f32x2 0, ddy: f32x2 1, ddx: f32x2 2",
        "%r: i32x4 = image_load %m, i32x2 0, sample: %i",
        "%r = subgroup_reduce %x alu=fmin scan=exclusive cluster=4",
    ] {
        parse(&module_with(inst));
    }
}

#[test]
fn each_departure_from_a_signature_is_named() {
    for (inst, message) in [
        ("%r = iadd %i", "it has the wrong number of operands"),
        ("iadd %i, %i", "it has the wrong number of results"),
        ("%r = iadd %x, %x", "operand 1 must be an integer scalar or vector"),
        ("%r = fadd %x, %v", "operand 2 must be of the first operand's type"),
        (
            "%r: bool = flt %v, %v",
            "the result must be a bool for each component of the first operand",
        ),
        (
            "%r: u32 = ineg %i",
            "u32 is a type for memory; a value is a signless scalar or vector, a pointer or a handle",
        ),
        ("%r = extract %v", "it needs the attribute index"),
        ("%r = extract %v index=3", "the index is past the vector's end"),
        ("%r = extract %v index=0 index=1", "it has an attribute twice"),
        ("%r = ineg %i align=4", "it does not take the attribute align"),
        ("%r = load @counter align=3", "an alignment must be a power of two"),
        ("%r: i64 = bitcast %x", "the result must have as many bits as the operand"),
        (
            "%r: ptr<storage i32> = member @buffer index=0",
            "the result must point to that member of a struct",
        ),
        ("%r: f32 = load @buffer", "the result must be of the type that the pointer points to"),
        ("store @uniform, %x", "it writes to read-only memory"),
        (
            "cmat_store @uniform, cmat<8 x 8 x f32 subgroup a> zero, i32 8 order=row_major",
            "it writes to read-only memory",
        ),
        ("copy @counter, @uniform", "both pointers must point to types of one shape"),
        (
            "%r = atomic @counter, 1 atomic=fadd memory_scope=device",
            "the operation does not suit the type in memory",
        ),
        (
            "%r: f32x4 = tex_sample %t, %v",
            "the coordinate must have a component for each dimension of the image",
        ),
        ("%r: f32x4 = tex_sample %t, f32x2 0, lod: %x", "it does not take the operand lod"),
        ("%r: f32x4 = tex_sample_lod %t, f32x2 0", "it needs a level of detail or derivatives"),
        (
            "%r: i32x4 = image_load %m, i32x2 0",
            "it takes a sample exactly when the image is multisampled",
        ),
        ("call @f(%i)", "the arguments must match the parameters"),
        (
            "debug_printf [1 x f32] zero format=\"\"",
            "operand 1 must be a scalar, vector, pointer or handle",
        ),
    ] {
        assert_eq!(refusal(&module_with(inst)).message(), message, "{inst}");
    }
}

#[test]
fn every_op_is_found_by_its_name() {
    for &op in Op::ALL {
        assert_eq!(Op::from_name(op.info().name), Some(op));
    }
}
