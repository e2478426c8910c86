//! The cases. Each reads the buffers `%a`, `%b` and `%c`, and writes `%out`. Their results do not
//! depend on which lane holds which component, or on the order of a sum.

use crate::Case;

const SIGNED: &str = "a_signed|b_signed|c_signed|result_signed";
const SATURATING: &str = "a_signed|b_signed|c_signed|result_signed|saturating";

/// The types of `a`, `b`, `c` and the result; M, N and K; the four orders; and the signs.
const PRODUCTS: &[(&str, [u32; 3], &str, &str)] = &[
    // Lavapipe's.
    ("f16 f16 f16 f16", [8, 8, 8], "rrrr", ""),
    ("f16 f16 f32 f32", [8, 8, 8], "crrc", ""),
    ("u8 u8 u32 u32", [8, 8, 8], "rccr", ""),
    ("s8 s8 s32 s32", [8, 8, 8], "cccc", SIGNED),
    // NVIDIA's.
    ("f16 f16 f32 f32", [16, 8, 8], "rcrr", ""),
    ("f16 f16 f16 f16", [16, 8, 8], "crcc", ""),
    ("bf16 bf16 f32 f32", [16, 8, 8], "rrrc", ""),
    ("f16 f16 f32 f32", [16, 8, 16], "rcrr", ""),
    ("s8 s8 s32 s32", [16, 8, 32], "rcrr", SIGNED),
    // AMD's, which are two of NVIDIA's.
    ("f16 f16 f32 f32", [16, 16, 16], "rrrr", ""),
    ("f16 f16 f16 f16", [16, 16, 16], "rcrc", ""),
    ("bf16 bf16 f32 f32", [16, 16, 16], "cccr", ""),
    ("u8 u8 u32 u32", [16, 16, 16], "rcrr", ""),
    ("s8 u8 s32 s32", [16, 16, 16], "crcr", "a_signed|c_signed|result_signed"),
    ("u8 s8 s32 s32", [16, 16, 32], "rrrr", "b_signed|c_signed|result_signed"),
    // By tiling, and by widening.
    ("f16 f16 f32 f32", [32, 32, 32], "rcrr", ""),
    ("f16 f16 f32 f32", [16, 24, 24], "rrrr", ""),
    ("f16 f16 f32 f32", [48, 96, 16], "rcrc", ""),
    ("s8 s8 s32 s32", [16, 16, 64], "rcrr", SATURATING),
    ("u8 u8 u32 u32", [16, 16, 32], "rcrr", "saturating"),
    ("bf16 bf16 bf16 bf16", [16, 16, 16], "rcrr", ""),
    ("e4m3 e5m2 f16 f32", [16, 16, 16], "rcrr", ""),
    ("s8 s8 s8 s16", [16, 16, 16], "rcrr", SIGNED),
    // No instruction's.
    ("f32 f32 f32 f32", [16, 16, 16], "rcrr", ""),
    ("f64 f64 f64 f64", [8, 8, 4], "rrcc", ""),
    ("f16 f32 f16 f32", [3, 5, 7], "rccr", ""),
    ("s16 u32 s32 s64", [4, 32, 2], "crrr", "a_signed|c_signed|result_signed"),
    ("s8 s8 u32 s32", [8, 4, 32], "rrrr", "a_signed|b_signed|result_signed|saturating"),
    ("u8 u8 s32 u32", [8, 8, 8], "rrrr", "c_signed|saturating"),
    ("s8 s8 s64 s32", [8, 8, 8], "rrrr", SATURATING),
];

/// The shapes that lavapipe has.
fn is_lavapipes(&(types, size, _, signs): &(&str, [u32; 3], &str, &str)) -> bool {
    size == [8; 3]
        && !signs.contains("saturating")
        && ["f16 f16 f16 f16", "f16 f16 f32 f32", "u8 u8 u32 u32", "s8 s8 s32 s32"].contains(&types)
}

fn product(row: &(&'static str, [u32; 3], &str, &str)) -> Case {
    let (types, [m, n, k], orders, signs) = *row;
    let [a, b, c, d] = Vec::from_iter(types.split(' ')).try_into().unwrap();
    let order = |at: usize| if &orders[at..=at] == "r" { "row_major" } else { "column_major" };
    let (stride, signs) = (m.max(n).max(k).next_multiple_of(16) + 16, signs.to_owned());
    let [oa, ob, oc, od] = [0, 1, 2, 3].map(|at| format!("i32 {stride} order={}", order(at)));
    let saturates = if signs.contains("saturating") { "-saturating" } else { "" };
    let signs = if signs.is_empty() { signs } else { format!("matrix_operands={signs}") };
    let code = format!(
        "%x: <{m} {k} {a} a> = cmat_load %a, {oa}
        %y: <{k} {n} {b} b> = cmat_load %b, {ob}
        %z: <{m} {n} {c} c> = cmat_load %c, {oc}
        %sum: <{m} {n} {d} c> = cmat_mul_add %x, %y, %z {signs}
        cmat_store %out, %sum, {od}"
    );
    let name = format!("product-{m}x{n}x{k}-{a}-{b}-{c}-{d}{saturates}");
    Case {
        lavapipe: is_lavapipes(row),
        length: stride * m.max(n).max(k),
        ..Case::new(name, types, "", &code)
    }
}

/// A name, the buffers' types, declarations, and code. `N` stands for each size that it is run with.
const OTHERS: &[(&str, &str, &str, &str)] = &[
    (
        "tiled-product",
        "f16 f16 f32 f32",
        "",
        "%zero: <N N f32 c> = cmat_splat f32 0.5
        %sum: <N N f32 c> = loop (%k: i32 = i32 0, %so_far: <N N f32 c> = %zero) {
          %left: ptr<storage f16> = index %a.all, %k
          %x: <N N f16 a> = cmat_load %left, i32 64 order=row_major
          %rows = imul %k, 16
          %top: ptr<storage f16> = index %b.all, %rows
          %y: <N N f16 b> = cmat_load %top, i32 16 order=row_major
          %next: <N N f32 c> = cmat_mul_add %x, %y, %so_far
          continue %next
        } continuing (%carried: <N N f32 c>) {
          %after = iadd %k, N
          %more = ult %after, 64
          repeat_if %more, %after, %carried, %carried
        }
        cmat_store %out, %sum, i32 32 order=row_major",
    ),
    (
        "arithmetic",
        "f16 s8 f32 f32",
        "",
        "%x: <N N f16 c> = cmat_load %a, i32 32 order=row_major
        %z: <N N f32 c> = cmat_load %c, i32 32 order=column_major
        %wide: <N N f32 c> = cmat_map %x alu=fconvert
        %four: <N N f32 c> = cmat_splat f32 4.0
        %part: <N N f32 c> = cmat_map %wide, %four alu=fdiv
        %minus: <N N f32 c> = cmat_map %z alu=fneg
        %both: <N N f32 c> = cmat_map %part, %minus alu=fmul
        %all: <N N f32 c> = cmat_map %both, %z alu=fsub
        cmat_store %out, %all, i32 32 order=row_major",
    ),
    (
        "conversion-of-a-factor",
        "s8 s8 s8 f16",
        "",
        "%x: <N N s8 a> = cmat_load %a, i32 32 order=row_major
        %real: <N N f16 a> = cmat_map %x alu=s_to_f
        cmat_store %out, %real, i32 32 order=column_major",
    ),
    (
        "other-elements",
        "u32x4 u32 u16 u32x2",
        "",
        "%x: <N N u8 a> = cmat_load %a, i32 2 order=row_major
        %y: <N N u8 b> = cmat_load %b, i32 0 order=column_major
        %z: <N N u32 c> = cmat_load %c, i32 32 order=row_major
        %sum: <N N u32 c> = cmat_mul_add %x, %y, %z
        cmat_store %out, %sum, i32 16 order=column_major",
    ),
    (
        "workgroup-memory",
        "f16 f16 f16 f16",
        "var @tile: workgroup [256 x u32x2]",
        "%x: <N N f16 b> = cmat_load %a, i32 32 order=row_major
        %tile: ptr<workgroup u32x2> = index @tile, i32 0
        cmat_store %tile, %x, i32 8 order=column_major
        barrier scope=workgroup memory_scope=workgroup semantics=acquire|release|workgroup
        %turned: <N N f16 a> = cmat_load %tile, i32 8 order=row_major
        cmat_store %out, %turned, i32 32 order=row_major",
    ),
    (
        "components",
        "u32 u32 u32 u32",
        "",
        "%variable: ptr<function <N N u32 c>> = local
        %x: <N N u32 c> = cmat_load %a, i32 32 order=row_major
        %y: <N N u32 c> = cmat_load %b, i32 32 order=column_major
        store %variable, %y
        %length = cmat_length %x
        %all: <N N u32 c> = loop (%i: i32 = i32 0, %so_far: <N N u32 c> = %x) {
          %own = cmat_extract %so_far, %i
          %place: ptr<function u32> = index %variable, %i
          %other = load %place
          %mixed = xor %own, %other
          store %place, %own
          %changed = cmat_insert %so_far, %mixed, %i
          continue %changed
        } continuing (%carried: <N N u32 c>) {
          %next = iadd %i, 1
          %more = ult %next, %length
          repeat_if %more, %next, %carried, %carried
        }
        %kept = load %variable
        %sum: <N N u32 c> = cmat_map %all, %kept alu=iadd
        cmat_store %out, %sum, i32 32 order=row_major",
    ),
    (
        "variables-and-calls",
        "u32 u32 u32 u32",
        "struct $Pair { count: u32, matrices: [2 x <N N u32 c>], flag: u32 }
        var @kept: private [2 x <N N u32 c>] = [2 x <N N u32 c>] repeat(<N N u32 c> repeat(i32 7))
        fn @turn(pair: $Pair as (%count, %x, %y, %flag), %to: ptr<function <N N u32 c>>) -> $Pair dont_inline {
          %less: <N N u32 c> = cmat_map %x, %y alu=isub
          store %to, %x
          return %flag, %y, %less, %count
        }",
        "%many: ptr<function [40 x <N N u32 c>]> = local
        %given: ptr<function <N N u32 c>> = local
        %x: <N N u32 c> = cmat_load %a, i32 32 order=row_major
        %word = load %b
        %at = and %word, 31
        %slot: ptr<function <N N u32 c>> = index %many, %at
        %one: i32, %y: <N N u32 c>, %z: <N N u32 c>, %two: i32 = call @turn(i32 2, %x, <N N u32 c> repeat(i32 3), i32 1, %given)
        copy %slot, %given
        %second: ptr<private <N N u32 c>> = index @kept, %one
        %seven = load %second
        %again = load %slot
        %twos: <N N u32 c> = cmat_splat %two
        %u: <N N u32 c> = cmat_map %seven, %again alu=imul
        %v: <N N u32 c> = cmat_map %y, %z alu=imul
        %w: <N N u32 c> = cmat_map %u, %v alu=iadd
        %all: <N N u32 c> = cmat_map %w, %twos alu=isub
        cmat_store %out, %all, i32 32 order=row_major",
    ),
    (
        "phis",
        "u32 u32 u32 u32",
        "",
        "%x: <N N u32 c> = cmat_load %a, i32 32 order=row_major
        %y: <N N u32 c> = cmat_load %b, i32 32 order=row_major
        %word = load %c
        %few = and %word, 1
        %trips = iadd %few, 3
        loop (%p: <N N u32 c> = %x, %i: i32 = i32 0, %q: <N N u32 c> = %y) {
          %sum: <N N u32 c> = cmat_map %p, %q alu=iadd
          continue %sum
        } continuing (%carried: <N N u32 c>) {
          %next = iadd %i, 1
          %more = ult %next, %trips
          repeat_if %more, %carried, %next, %p
        }
        %last: <N N u32 c> = escape %q
        %chosen: <N N u32 c> = switch %few, %x {
        case 0, 1:
          fallthrough %last
        case 2 (%given: <N N u32 c>):
          exit %given
        default:
          exit <N N u32 c> zero
        }
        cmat_store %out, %chosen, i32 32 order=row_major",
    ),
    (
        "change-of-use",
        "f16 f16 f32 f32",
        "",
        "%z: <N N f32 c> = cmat_load %c, i32 32 order=row_major
        %x: <N N f16 a> = cmat_convert %z alu=fconvert
        %y: <N N f16 b> = cmat_transpose %z alu=fconvert
        %given: <N N f16 b> = cmat_load %b, i32 32 order=row_major
        %start: <N N f32 c> = cmat_convert %given alu=fconvert
        %sum: <N N f32 c> = cmat_mul_add %x, %y, %start
        cmat_store %out, %sum, i32 32 order=row_major",
    ),
    (
        "transpose",
        "u8 u8 u8 u8",
        "",
        "%x: <N 32 u8 c> = cmat_load %a, i32 32 order=row_major
        %turned: <32 N u8 a> = cmat_transpose %x
        cmat_store %out, %turned, i32 32 order=row_major",
    ),
    (
        "reductions",
        "u32 u32 u32 u32",
        "fn @add(%x: u32, %y: u32) -> u32 {
          %sum = iadd %x, %y
          return %sum
        }",
        "%x: <N N u32 c> = cmat_load %a, i32 32 order=row_major
        %wide: <N 32 u32 c> = cmat_load %b, i32 32 order=row_major
        %large: <2N 2N u32 c> = cmat_load %c, i32 32 order=row_major
        %rows: <N N u32 c> = cmat_reduce @add(%wide) reduction=row
        %columns: <N N u32 c> = cmat_reduce @add(%x) reduction=column
        %whole: <N N u32 c> = cmat_reduce @add(%x) reduction=whole
        %quads: <N N u32 c> = cmat_reduce @add(%large) reduction=quad
        %u: <N N u32 c> = cmat_map %rows, %columns alu=isub
        %v: <N N u32 c> = cmat_map %whole, %quads alu=imul
        %all: <N N u32 c> = cmat_map %u, %v alu=iadd
        cmat_store %out, %all, i32 32 order=row_major",
    ),
    (
        "coordinates",
        "u32 u32 u32 u32",
        "",
        "%x: <16 2N u32 c> = cmat_load %a, i32 32 order=row_major
        %length = cmat_length %x
        %all: <16 2N u32 c> = loop (%i: i32 = i32 0, %so_far: <16 2N u32 c> = %x) {
          %place = cmat_coordinate %x, %i
          %row = extract %place index=0
          %column = extract %place index=1
          %own = cmat_extract %x, %i
          %scaled = imul %own, %row
          %marked = iadd %scaled, %column
          %changed = cmat_insert %so_far, %marked, %i
          continue %changed
        } continuing (%carried: <16 2N u32 c>) {
          %next = iadd %i, 1
          %more = ult %next, %length
          repeat_if %more, %next, %carried, %carried
        }
        cmat_store %out, %all, i32 32 order=row_major",
    ),
];

/// These need more than `VK_KHR_cooperative_matrix`.
const EXTENDED: [&str; 4] = ["change-of-use", "transpose", "reductions", "coordinates"];

pub(crate) fn all() -> Vec<Case> {
    let sized = |&(name, types, declarations, code): &(&str, &'static str, &str, &str)| {
        [6, 8, 16].map(|size| {
            let [declarations, code] = [declarations, code].map(|it| {
                it.replace("2N", &(2 * size).to_string()).replace('N', &size.to_string())
            });
            let lavapipe = size == 8 && !EXTENDED.contains(&name);
            Case { lavapipe, ..Case::new(format!("{name}-{size}"), types, &declarations, &code) }
        })
    };
    // Its tiles would start at addresses that are not aligned.
    let is_valid = |case: &Case| case.name != "tiled-product-6";
    PRODUCTS.iter().map(product).chain(OTHERS.iter().flat_map(sized).filter(is_valid)).collect()
}
