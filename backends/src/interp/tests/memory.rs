use super::{binding, bytes, floats, shader};
use crate::dispatch::Place;

#[test]
fn a_barrier_shares_workgroup_memory_which_each_workgroup_has_afresh() {
    let body = "
        %lane = and %i, 3
        %own: ptr<workgroup u32> = index @shared, %lane
        %before = load %own
        %sum = iadd %before, %i
        store %own, %sum
        barrier scope=workgroup
        %opposite = xor %lane, 3
        %other: ptr<workgroup u32> = index @shared, %opposite
        %r = load %other
        store %out, %r";
    let test = shader(4, "var @shared: workgroup [4 x u32]", body).with(binding(0, 0), &[0; 8]);
    assert_eq!(test.groups(2).subgroups_of(2).output(), [3, 2, 1, 0, 7, 6, 5, 4]);
}

#[test]
fn workgroup_blocks_alias() {
    let blocks = "
        struct $A block { a: u32 offset=0 }
        struct $B block { b: [8 x u8 stride=1] offset=0 }
        var @a: workgroup $A
        var @b: workgroup $B";
    let body = "
        %a: ptr<workgroup u32> = member @a index=0
        store %a, i32 0x04030201
        %b: ptr<workgroup [8 x u8 stride=1]> = member @b index=0
        %byte: ptr<workgroup u8> = index %b, %i
        %x = load %byte
        %r: i32 = uconvert %x
        store %out, %r";
    assert_eq!(shader(5, blocks, body).output(), [1, 2, 3, 4, 0]);
}

#[test]
fn atomics_give_the_old_value_in_the_order_of_the_lanes() {
    let run = |op: &str| {
        let body = format!(
            "%cell: ptr<storage u32> = index %words, i32 3\n%r = {op} memory_scope=device\nstore %out, %r"
        );
        shader(3, "", &body).with(binding(0, 0), &[0, 0, 0, 1]).output()
    };
    assert_eq!(run("atomic %cell, %i atomic=iadd"), [1, 1, 2, 4]);
    assert_eq!(run("atomic %cell, i32 -1 atomic=smin"), [1, u32::MAX, u32::MAX, u32::MAX]);
    assert_eq!(run("atomic %cell, %i atomic=exchange"), [1, 0, 1, 2]);
    assert_eq!(run("atomic_compare_exchange %cell, %i, i32 9"), [1, 1, 9, 9]);
}

#[test]
fn each_lane_picks_its_own_descriptor() {
    let body = "
        %row: ptr<storage [2 x $Words]> = index @table, %i non_uniform
        %block: ptr<storage $Words> = index %row, i32 1
        %length: i32 = array_length %block index=0
        store %out, %length";
    let test = shader(2, "var @table: storage [[2 x $Words]] set=0 binding=1", body);
    assert_eq!(test.with(binding(1, 1), &[0; 5]).with(binding(1, 3), &[0; 7]).output(), [5, 7]);
}

#[test]
fn a_device_address_travels_in_the_push_constants() {
    let push =
        "struct $Push block { n: u32 offset=0\n p: u64 offset=8 }\nvar @push: push_constant $Push";
    let body = "
        %field: ptr<push_constant u64> = member @push index=1
        %start = load %field
        %address = iadd %start, 4
        %p: ptr<global u32> = int_to_ptr %address
        %r = load %p align=4
        store %out, %r";
    let mut test = shader(1, push, body).with(Place::PushAddress(8), &[5, 6]);
    test.dispatch.push = bytes(&[1]);
    assert_eq!(test.output(), [6]);
}

#[test]
fn a_copy_changes_the_layout_and_spares_the_padding() {
    let declarations = "
        struct $M block { m: matrix<2 x f32x2 stride=12 row_major> offset=0 }
        var @m: storage $M set=0 binding=1
        var @source: private matrix<2 x f32x2> = matrix<2 x f32x2> {f32x2 (1.0, 2.0), f32x2 (3.0, 4.0)}";
    let body = "%to: ptr<storage matrix<2 x f32x2 stride=12 row_major>> = member @m index=0\ncopy %to, @source";
    let test = shader(1, declarations, body).with(binding(1, 0), &floats(&[9.0; 5]));
    assert_eq!(test.buffer(1), floats(&[1.0, 3.0, 9.0, 2.0, 4.0]));
}

#[test]
fn an_untyped_pointer_reads_a_buffer_as_any_type() {
    let body = "
        %halves: ptr<storage [u16 stride=2]> = cast @raw
        %half: ptr<storage u16> = index %halves, %i
        %x = load %half
        %r: i32 = uconvert %x
        store %out, %r";
    let test = shader(2, "var @raw: storage untyped set=0 binding=1", body);
    assert_eq!(test.with(binding(1, 0), &[0x0007_0005]).output(), [5, 7]);
}

#[test]
fn lowered_accesses_go_by_descriptor_and_offset() {
    let body = "
        %start: ptr<storage> = descriptor i32 0 set=0 binding=1
        %size: i32 = buffer_size %start
        %offset = shl %i, i32 2
        %x: i32 = load_at %start, %offset align=4
        %old: i32 = atomic_at %start, i32 8, %x align=4 atomic=iadd memory_scope=device
        %inside: ptr<storage> = pointer_at %start, %offset
        %again = buffer_start %inside
        %sum = iadd %old, %size
        store_at %again, %offset, %sum align=4";
    assert_eq!(shader(2, "", body).with(binding(1, 0), &[1, 2, 100]).buffer(1), [112, 113, 103]);
}

#[test]
fn float_controls_reach_the_arithmetic() {
    let body = "%x: f32 = bitcast %i\n%sum = fadd %x, %x\n%r: i32 = bitcast %sum\nstore %out, %r";
    assert_eq!(shader(2, "", body).output(), [0, 2]);
    let mut flushing = shader(2, "", body);
    flushing.module.entry_points[0].info.f32_controls =
        Some(spv2ir_ir::FloatControls::FLUSH_DENORMS);
    assert_eq!(flushing.output(), [0, 0]);
}
