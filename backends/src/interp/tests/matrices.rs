use super::{ErrorKind, binding, floats, shader};

/// Multiplies the 2x3 and 3x2 matrices that both lie at the start of the buffer, and adds `c`.
fn product(component: &str, c: &str, attrs: &str, words: &[u32], lanes: usize) -> Vec<u32> {
    let body = format!(
        "%p: ptr<storage u32> = index %words, i32 0
        %a: cmat<2 x 3 x {component} subgroup a> = cmat_load %p, i32 3 order=row_major
        %b: cmat<3 x 2 x {component} subgroup b> = cmat_load %p, i32 3 order=column_major
        %c: cmat<2 x 2 x {component} subgroup accumulator> = cmat_splat {c}
        %d: cmat<2 x 2 x {component} subgroup accumulator> = cmat_mul_add %a, %b, %c {attrs}
        cmat_store %p, %d, i32 2 order=row_major"
    );
    shader(lanes, "", &body).subgroups_of(lanes as u32).with(binding(0, 0), words).output()[..4]
        .to_vec()
}

#[test]
fn a_product_is_the_same_however_many_lanes_share_it() {
    for lanes in [1, 4, 32] {
        let result = product("f32", "f32 0.5", "", &floats(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), lanes);
        assert_eq!(result, floats(&[14.5, 32.5, 32.5, 77.5]));
    }
}

#[test]
fn an_integer_product_follows_its_signs_and_saturates() {
    let (words, max) = ([-1i32 as u32, 0, 0, 2, 0, 0], i32::MAX as u32);
    let attrs = "matrix_operands=a_signed|b_signed|c_signed|result_signed|saturating";
    assert_eq!(product("s32", "i32 0x7ffffffe", attrs, &words, 2), [max, max - 3, max - 3, max]);
    assert_eq!(
        product("u32", "i32 0", "matrix_operands=saturating", &words, 2),
        [u32::MAX, u32::MAX, u32::MAX, 4]
    );
}

#[test]
fn lanes_reach_their_components_by_value_and_through_memory() {
    let body = "
        %m: ptr<function cmat<2 x 2 x u32 subgroup a>> = local
        %ones: cmat<2 x 2 x u32 subgroup a> = cmat_splat i32 1
        %length = cmat_length %ones
        %changed = cmat_insert %ones, %i, i32 1
        %doubled: cmat<2 x 2 x u32 subgroup a> = cmat_map %changed, %changed alu=iadd
        store %m, %doubled
        %first: ptr<function u32> = index %m, i32 0
        %second: i32 = cmat_extract %doubled, i32 1
        %sum = iadd %second, %length
        store %first, %sum
        %result = load %m
        %p: ptr<storage u32> = index %words, i32 0
        cmat_store %p, %result, i32 2 order=row_major";
    assert_eq!(shader(2, "", body).with(binding(0, 0), &[9; 4]).output(), [2, 4, 0, 2]);
}

#[test]
fn a_load_needs_the_whole_subgroup() {
    let body = "
        %first = ieq %i, 0
        if %first {
          %a: cmat<1 x 1 x u32 subgroup a> = cmat_load %out, i32 1 order=row_major
        }";
    shader(2, "", body)
        .fails(ErrorKind::Barrier, "not all invocations reach this cmat_load: 1,0,0");
}

/// Runs `code` on `%m`, which is the 2x4 matrix of 1 to 8, and stores the `%r` that it defines.
fn rearranged(code: &str, columns: usize, lanes: usize) -> Vec<u32> {
    let digits = "fn @digits(%a: u32, %b: u32) -> u32 {
          %tens = imul %a, 10
          %both = iadd %tens, %b
          return %both
        }";
    let body = format!(
        "%p: ptr<storage u32> = index %words, i32 0
        %m: cmat<2 x 4 x u32 subgroup accumulator> = cmat_load %p, i32 4 order=row_major
        {code}
        cmat_store %p, %r, i32 {columns} order=row_major"
    );
    let shader = shader(lanes, digits, &body).subgroups_of(lanes as u32);
    shader.with(binding(0, 0), &[1, 2, 3, 4, 5, 6, 7, 8]).output()
}

#[test]
fn a_reduction_combines_each_part_however_many_lanes_share_it() {
    for (reduction, rows, columns, expected) in [
        ("row", 2, 3, &[1234, 1234, 1234, 5678, 5678, 5678][..]),
        ("column", 2, 4, &[15, 26, 37, 48, 15, 26, 37, 48]),
        ("whole", 1, 3, &[12345678; 3]),
        ("quad", 1, 2, &[1256, 3478]),
    ] {
        let ty = format!("cmat<{rows} x {columns} x u32 subgroup accumulator>");
        let code = format!("%r: {ty} = cmat_reduce @digits(%m) reduction={reduction}");
        for lanes in [1, 4, 32] {
            assert_eq!(rearranged(&code, columns, lanes)[..expected.len()], *expected, "{code}");
        }
    }
}

#[test]
fn a_change_of_use_can_transpose_and_convert() {
    let transpose = "%r: cmat<4 x 2 x u32 subgroup b> = cmat_transpose %m";
    assert_eq!(rearranged(transpose, 2, 4), [1, 5, 2, 6, 3, 7, 4, 8]);
    let both = "%r: cmat<4 x 2 x f32 subgroup a> = cmat_transpose %m alu=u_to_f";
    assert_eq!(rearranged(both, 2, 32), floats(&[1.0, 5.0, 2.0, 6.0, 3.0, 7.0, 4.0, 8.0]));
    let convert = "%r: cmat<2 x 4 x f32 subgroup a> = cmat_convert %m alu=u_to_f";
    assert_eq!(rearranged(convert, 4, 2), floats(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]));
}

#[test]
fn a_coordinate_needs_a_place_for_each_component() {
    let body = "
        %m: cmat<1 x 3 x u32 subgroup a> = cmat_splat i32 1
        %place = cmat_coordinate %m, 0";
    shader(2, "", body).fails(ErrorKind::Unsupported, "2 lanes cannot share equally");
}
