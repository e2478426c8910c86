//! Floats of 16 bits or fewer are stored and converted on every target.

use std::fmt::Write;

use spv2ir_ir::{Module, Scalar};
use spv2ir_passes::lower::SmallFloats;

use crate::{dispatch, interpret, parse, tools};

const LANES: usize = 256;

/// Each invocation narrows its double in several ways, and stores each result, which it then loads,
/// merges in a phi and widens again. Returns the kernel and how many words an invocation writes.
fn conversions() -> (Module, usize) {
    let ways = [
        "fconvert %double",
        "fconvert %single rounding=up",
        "fconvert %double rounding=toward_zero saturate",
        "s_to_f %whole",
    ];
    let (mut body, mut row) = (String::new(), 0);
    for (scalar, way) in SmallFloats::formats().flat_map(|it| ways.map(|way| (it, way))) {
        write!(
            body,
            "%small{row}: {scalar} = {way}
            %at{row} = iadd %offset, {}
            %word{row}: ptr<global i64> = pointer_at %out, %at{row}
            %cell{row}: ptr<global {scalar}> = cast %word{row}
            store %cell{row}, %small{row} access=volatile
            %held{row}: {scalar} = if %is_odd {{
              %loaded{row} = load %cell{row} access=volatile
              exit %loaded{row}
            }} else {{
              exit %small{row}
            }}
            %wide{row}: f32 = fconvert %held{row}
            %is_nan{row} = is_nan %wide{row}
            %number{row} = select %is_nan{row}, f32 7.0, %wide{row}
            %high{row} = iadd %at{row}, 4
            store_at %out, %high{row}, %number{row} align=4\n",
            8 * LANES * row
        )
        .unwrap();
        row += 1;
    }
    let text = format!(
        r#"spv2ir 1
        module kernel64 memory_model=opencl
        var @id: input i64x3 builtin=global_invocation_id
        entry kernel "main" @main (@id)
        fn @main(%out: ptr<global i64>, %in: ptr<global f64>) {{
          %ids = load @id
          %lane = extract %ids index=0
          %offset = imul %lane, 8
          %low = and %lane, 1
          %is_odd = ine %low, 0
          %double: f64 = load_at %in, %offset align=8
          %single: f32 = fconvert %double
          %whole: i64 = f_to_s %double saturate
          {body}
        }}"#
    );
    (parse(&text), row)
}

#[test]
#[ignore = "needs clang, llc and ptxas"]
fn each_format_is_stored_and_converted_as_in_the_interpreter() {
    // Every E5M2 is here, and every third is moved to a tie of bf16 or just past one.
    let input = |bits: u64| {
        let scale = [1.0, 1.0 + 1.0 / 256.0, 1.0 + 1.0 / 256.0 + 1e-12][bits as usize % 3];
        (Scalar::E5M2.decode_float(bits) * scale).to_bits()
    };
    let inputs: Vec<u64> = (0..LANES as u64).map(input).collect();
    let (module, rows) = conversions();
    let dispatch = dispatch([LANES as u32, 1, 1], &[&vec![0; LANES * rows], &inputs]);
    let (expected, found) =
        (interpret(&module, &dispatch), tools::run_natively(&module, &dispatch));
    assert!(expected.iter().filter(|&&word| word != 0).count() > LANES * rows / 2);
    for (at, (expected, found)) in expected.into_iter().zip(found).enumerate() {
        assert_eq!(found, expected, "row {}, lane {}", at / LANES, at % LANES);
    }
    tools::compile_for_gpus(&module);
}
