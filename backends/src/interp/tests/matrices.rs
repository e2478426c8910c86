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
