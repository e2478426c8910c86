use super::{kernel, shader};

/// What `%r` is in six invocations, in subgroups of four, where invocation 1 sits out.
#[track_caller]
fn result(code: &str) -> Vec<u32> {
    let body = format!(
        "%x = iadd %i, 10
        %low = ult %i, 3
        %takes_part = ine %i, 1
        if %takes_part {{
          {}
          store %out, %r
        }}",
        code.replace(';', "\n")
    );
    shader(6, "", &body).subgroups_of(4).output()
}

#[test]
fn votes_count_only_active_lanes() {
    let cases = [
        ("subgroup_elect", [1, 0, 0, 0, 1, 0]),
        ("subgroup_any %low", [1, 0, 1, 1, 0, 0]),
        ("subgroup_all %takes_part", [1, 0, 1, 1, 1, 1]),
        ("subgroup_all_equal %low", [0, 0, 0, 0, 1, 1]),
        ("subgroup_all_equal f32 nan", [0; 6]),
        ("quad_all %low", [0; 6]),
        ("quad_any %low", [1, 0, 1, 1, 0, 0]),
        ("inverse_ballot i32x4 (9, 0, 0, 0)", [1, 0, 0, 1, 1, 0]),
        ("ballot_bit i32x4 (4, 0, 0, 0), %i", [0, 0, 1, 0, 0, 0]),
    ];
    for (op, expected) in cases {
        assert_eq!(
            result(&format!("%b: bool = {op}; %r: i32 = select %b, i32 1, i32 0")),
            expected,
            "{op}"
        );
    }
}

#[test]
fn ballots_stop_at_the_subgroup_size() {
    assert_eq!(result("%b = subgroup_ballot %low; %r = extract %b index=0"), [5, 0, 5, 5, 0, 0]);
    assert_eq!(result("%b = subgroup_partition %low; %r = extract %b index=0"), [5, 0, 5, 8, 3, 3]);
    assert_eq!(result("%r: i32 = ballot_count i32x4 -1"), [4, 0, 4, 4, 4, 4]);
    assert_eq!(result("%r: i32 = ballot_count i32x4 -1 scan=exclusive"), [0, 0, 2, 3, 0, 1]);
    assert_eq!(result("%r: i32 = ballot_lsb i32x4 6"), [1, 0, 1, 1, 1, 1]);
    assert_eq!(result("%r: i32 = ballot_msb i32x4 -1"), [3, 0, 3, 3, 3, 3]);
}

#[test]
fn a_ballot_spans_128_lanes() {
    let body =
        "%last = ieq %i, 127\n%b = subgroup_ballot %last\n%r = extract %b index=3\nstore %out, %r";
    assert_eq!(shader(128, "", body).subgroups_of(128).output(), [1 << 31; 128]);
}

#[test]
fn shuffles_read_the_lane_that_they_name() {
    let cases = [
        ("subgroup_first %x", [10, 0, 10, 10, 14, 14]),
        ("subgroup_broadcast %x, i32 2", [12, 0, 12, 12, 0, 0]),
        ("subgroup_shuffle %x, i32 0", [10, 0, 10, 10, 14, 14]),
        ("subgroup_shuffle_xor %x, i32 1", [0, 0, 13, 12, 15, 14]),
        ("subgroup_shuffle_up %x, i32 1", [0, 0, 0, 12, 0, 14]),
        ("subgroup_shuffle_down %x, i32 2", [12, 0, 0, 0, 0, 0]),
        ("subgroup_rotate %x, i32 1", [0, 0, 13, 10, 15, 0]),
        ("subgroup_rotate %x, i32 1 cluster=2", [0, 0, 13, 12, 15, 14]),
        ("quad_broadcast %x, i32 3", [13, 0, 13, 13, 0, 0]),
        ("quad_swap %x index=1", [12, 0, 10, 0, 0, 0]),
        ("quad_swizzle %x, i32x4 (3, 0, 2, 0)", [13, 0, 12, 10, 0, 14]),
        ("masked_swizzle %x, i32x3 (1, 2, 1)", [13, 0, 13, 12, 0, 0]),
        ("write_invocation %x, i32 7, i32 0", [7, 0, 12, 13, 7, 15]),
    ];
    for (op, expected) in cases {
        assert_eq!(result(&format!("%r = {op}")), expected, "{op}");
    }
}

#[test]
fn scans_start_from_the_identity() {
    let cases = [
        ("alu=iadd", [35, 0, 35, 35, 29, 29]),
        ("alu=iadd cluster=2", [10, 0, 25, 25, 29, 29]),
        ("alu=iadd scan=inclusive", [10, 0, 22, 35, 14, 29]),
        ("alu=imul scan=exclusive", [1, 0, 10, 120, 1, 14]),
        ("alu=smax scan=exclusive", [1 << 31, 0, 10, 12, 1 << 31, 14]),
        ("alu=and scan=exclusive", [u32::MAX, 0, 10, 8, u32::MAX, 14]),
    ];
    for (attrs, expected) in cases {
        assert_eq!(result(&format!("%r = subgroup_reduce %x {attrs}")), expected, "{attrs}");
    }
    let partitioned =
        "%p = subgroup_partition %low; %r = subgroup_reduce %x, partition: %p alu=iadd";
    assert_eq!(result(partitioned), [22, 0, 22, 13, 29, 29]);
    let least =
        result("%f = subgroup_reduce f32 1.0 alu=fmin scan=exclusive; %r: i32 = bitcast %f");
    assert_eq!(least[..3], [0x7f80_0000, 0, 0x3f80_0000]);
}

#[test]
fn workgroup_ops_span_subgroups() {
    let cases = [
        ("%r = workgroup_reduce %i alu=iadd", [10; 5]),
        ("%r = workgroup_reduce %i alu=iadd scan=exclusive", [0, 0, 1, 3, 6]),
        ("%r = workgroup_broadcast %i, i64 4", [4; 5]),
        ("%c = ieq %i, 4\n%b = workgroup_any %c\n%r: i32 = select %b, i32 1, i32 2", [1; 5]),
        ("%c = ine %i, 4\n%b = workgroup_all %c\n%r: i32 = select %b, i32 1, i32 2", [2; 5]),
    ];
    for (code, expected) in cases {
        let test = kernel(64, 5, "", "", &format!("{code}\nstore %out, %r"));
        assert_eq!(test.subgroups_of(2).output(), expected, "{code}");
    }
}

#[test]
fn builtins_describe_the_subgroups() {
    let cases = [
        ("subgroup_size", [4; 6]),
        ("num_subgroups", [2; 6]),
        ("subgroup_id", [0, 0, 0, 0, 1, 1]),
        ("subgroup_local_invocation_id", [0, 1, 2, 3, 0, 1]),
        ("subgroup_gt_mask", [14, 12, 8, 0, 14, 12]),
        ("subgroup_le_mask", [1, 3, 7, 15, 1, 3]),
    ];
    for (builtin, expected) in cases {
        let body = format!("%r: i32 = system_value i32 0 builtin={builtin}\nstore %out, %r");
        assert_eq!(shader(6, "", &body).subgroups_of(4).output(), expected, "{builtin}");
    }
    let size = kernel(
        32,
        6,
        "var @size: input i32 builtin=subgroup_size",
        "",
        "%r = load @size\nstore %out, %r",
    );
    assert_eq!(size.subgroups_of(4).output(), [4, 4, 4, 4, 2, 2]);
}
