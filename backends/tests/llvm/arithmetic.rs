//! Each componentwise op and each conversion, on pairs of edge values, against the evaluator.

use std::fmt::Write;

use spv2ir_backends::dispatch::Dispatch;
use spv2ir_ir::{Class, Module, Op, Properties, Rule, Scalar};
use spv2ir_passes::lower;

use crate::{dispatch, interpret, parse, tools};

const FLOATS: [f64; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -2.5,
    3.0,
    0.1,
    -7.25,
    1000.3,
    1e-7,
    1e-40,
    -3e38,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
const INTEGERS: [i64; 16] = [
    0,
    1,
    2,
    3,
    -1,
    -2,
    -3,
    7,
    127,
    -128,
    0x7fff,
    0x0100_0001,
    0x7fff_ffff,
    -0x8000_0000,
    i64::MAX,
    i64::MIN,
];
const PAIRS: usize = FLOATS.len() * FLOATS.len();
const FLOAT_TYPES: [Scalar; 3] = [Scalar::F16, Scalar::F32, Scalar::F64];

/// A kernel that applies many ops to one type.
struct Sweep {
    module: Module,
    dispatch: Dispatch,
    inputs: [u64; 16],
    /// The result's type and the text of each instruction.
    rows: Vec<(Scalar, String)>,
}

/// The instruction for an op, with operands for which it has one right result.
fn row(op: Op, scalar: Scalar) -> Option<(Scalar, String)> {
    use Op::*;
    let (info, name) = (op.info(), op.info().name);
    let takes = if scalar.is_float() { &[Rule::Float][..] } else { &[Rule::Int, Rule::Bits] };
    let is_loose = matches!(op, FMad | UMul24 | SMul24 | FMin | FMax | FClamp | FToU | FToS | Nan);
    if info.class != Class::Alu
        || !op.is(Properties::COMPONENTWISE)
        || is_loose
        || !takes.contains(&info.operands[0].rule)
        || op == QuantizeF16 && scalar != Scalar::F32
    {
        return None;
    }
    let operands = info.operands.iter().zip(["%a", "%b", "%c", ""]).map(|(operand, plain)| {
        match operand.rule {
            Rule::IntScalar => "i32 3",
            Rule::Ints if scalar.is_float() => "%n",
            Rule::Ints => "%count",
            _ if plain == "%b" && matches!(op, UDiv | SDiv | URem | SRem | SMod) => "%divisor",
            _ => plain,
        }
    });
    let result = match info.results[0] {
        Rule::Bools => Scalar::Bool,
        Rule::Ints => Scalar::I32,
        Rule::Floats => Scalar::F32,
        _ => scalar,
    };
    Some((result, format!("{name} {} exact", operands.collect::<Vec<_>>().join(", "))))
}

fn other_rows(scalar: Scalar) -> Vec<(Scalar, String)> {
    let mut rows = Vec::new();
    for rounding in ["nearest_even", "toward_zero", "up", "down"] {
        let mut add =
            |to, op: &str, flag| rows.push((to, format!("{op} %a rounding={rounding} {flag}")));
        for to in [Scalar::F16, Scalar::F32] {
            match scalar.is_float() {
                true if to.bits() < scalar.bits() => add(to, "fconvert", ""),
                true => {}
                false => ["u_to_f", "s_to_f"].into_iter().for_each(|op| add(to, op, "")),
            }
        }
        if scalar.is_float() {
            add(Scalar::I32, "f_to_s", "saturate");
            add(Scalar::I8, "f_to_u", "saturate");
        }
    }
    if scalar.is_float() {
        rows.extend(["length %pair", "extract %unit index=0"].map(|text| (scalar, text.into())));
    }
    rows
}

fn sweep(scalar: Scalar) -> Sweep {
    let rows: Vec<_> =
        Op::ALL.iter().filter_map(|&op| row(op, scalar)).chain(other_rows(scalar)).collect();
    sweep_of(scalar, rows, "")
}

/// The ops that must be correctly rounded, under the mode `round_to_zero`.
fn truncating_sweep(scalar: Scalar) -> Sweep {
    let sums = ["fadd %a, %b", "fsub %a, %b", "fmul %a, %b"].map(|text| (scalar, text));
    let rest = match scalar {
        Scalar::F64 => [(Scalar::F16, "fconvert %a"), (Scalar::F32, "fconvert %a")],
        _ => [(scalar, "fma %a, %b, %c"), (scalar, "s_to_f %large")],
    };
    let rows = sums.into_iter().chain(rest).map(|(ty, text)| (ty, text.into())).collect();
    let modes = FLOAT_TYPES.map(|it| format!("{it}_controls=round_to_zero")).join(" ");
    sweep_of(scalar, rows, &modes)
}

fn sweep_of(scalar: Scalar, rows: Vec<(Scalar, String)>, modes: &str) -> Sweep {
    let mut text = format!(
        "module kernel64 memory_model=opencl
         entry kernel \"main\" @main {modes}
         fn @main(%out: ptr<global>, %in: ptr<global>) {{
           %id: i64x3 = system_value i32 0 builtin=local_invocation_id
           %x: i64 = extract %id index=0
           %y: i64 = extract %id index=1
           %z = xor %x, %y
           %x8 = imul %x, 8
           %y8 = imul %y, 8
           %z8 = imul %z, 8
           %a: {scalar} = load_at %in, %x8 align=8
           %b: {scalar} = load_at %in, %y8 align=8
           %c: {scalar} = load_at %in, %z8 align=8
           %row = imul %y8, 16
           %place = iadd %row, %x8
           %n32: i32 = uconvert %y
           %n = isub %n32, 7
           %large = imul %n, 0x1234567
           %count = and %n32, 7\n"
    );
    text += &match scalar.is_float() {
        true => format!("%pair: {scalar}x2 = vector %a, %b\n %unit = normalize %pair\n"),
        false => "%odd = or %b, 1\n %divisor = and %odd, -3\n".into(),
    };
    for (number, (ty, inst)) in rows.iter().enumerate() {
        writeln!(
            text,
            "%r{number}: {ty} = {inst}\n %p{number} = iadd %place, {}",
            number * PAIRS * 8
        )
        .unwrap();
        let stored = if *ty == Scalar::Bool { "w" } else { "r" };
        if *ty == Scalar::Bool {
            writeln!(text, "%w{number}: i32 = select %r{number}, i32 1, i32 0").unwrap();
        }
        writeln!(text, "store_at %out, %p{number}, %{stored}{number} align=8").unwrap();
    }
    let inputs = match scalar.is_float() {
        true => FLOATS.map(|float| scalar.encode_float(float)),
        false => INTEGERS.map(|integer| integer as u64 & scalar.mask()),
    };
    let dispatch = dispatch([16, 16, 1], &[&vec![0; rows.len() * PAIRS], &inputs]);
    Sweep { module: parse(&(text + "}")), dispatch, inputs, rows }
}

/// Conversions are exact. Other floats may differ by 4 places, and a minimum in a zero's sign.
fn agree((ty, inst): &(Scalar, String), got: u64, want: u64, has_modes: bool) -> bool {
    let (x, y) = if ty.is_float() {
        (ty.decode_float(got), ty.decode_float(want))
    } else {
        return got == want;
    };
    let picks = ["nmin", "nmax", "nclamp", "minmag", "maxmag", "smoothstep"]
        .iter()
        .any(|op| inst.starts_with(op));
    let places = match inst {
        _ if has_modes || inst.contains("rounding") => 0,
        // OpenCL sets no bound, and C libraries differ near its zeros.
        _ if inst.starts_with("lgamma") => 64,
        _ => 4,
    };
    x.is_nan() && y.is_nan() || picks && x == y || got.abs_diff(want) <= places
}

impl Sweep {
    /// A line for each op that is wrong somewhere.
    fn failures(&self, got: &[u64]) -> String {
        let want = interpret(&self.module, &self.dispatch);
        let has_modes = self.module.entry_points[0].info.f32_controls.is_some();
        let rows = self.rows.iter().zip(got.chunks(PAIRS).zip(want.chunks(PAIRS)));
        let failures = rows.filter_map(|(row, (got, want))| {
            let at = (0..PAIRS).find(|&at| !agree(row, got[at], want[at], has_modes))?;
            let (a, b) = (self.inputs[at % 16], self.inputs[at / 16]);
            Some(format!(
                "{row:?} of {a:#x}, {b:#x} (pair {at}) is {:#x}, not {:#x}\n",
                got[at], want[at]
            ))
        });
        failures.collect()
    }
}

#[test]
fn expansions_for_a_c_library_keep_a_kernel_s_precision() {
    let mut failures = String::new();
    for sweep in FLOAT_TYPES.into_iter().chain([Scalar::I32, Scalar::I64]).map(sweep) {
        let mut lowered = sweep.module.clone();
        lower::Alu::default().with_c_library().run(&mut lowered).unwrap();
        let is_left = |op| matches!(op, Op::Length | Op::SinPi | Op::Rootn | Op::RemquoQuotient);
        assert!(!lowered.insts().any(|inst| is_left(inst.op()) || inst.rounding().is_some()));
        failures += &sweep.failures(&interpret(&lowered, &sweep.dispatch));
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn rounding_to_zero_is_built_from_rounding_to_nearest() {
    for sweep in FLOAT_TYPES.map(truncating_sweep) {
        let mut lowered = sweep.module.clone();
        lower::DirectedRounding::default().run(&mut lowered).unwrap();
        assert!(!lowered.to_string().contains("round"));
        assert_eq!(sweep.failures(&interpret(&lowered, &sweep.dispatch)), "");
    }
}

#[test]
#[ignore = "needs clang"]
fn each_op_gives_the_evaluator_s_result() {
    let mut failures = String::new();
    let sweeps = FLOAT_TYPES.into_iter().chain([Scalar::I8, Scalar::I32, Scalar::I64]).map(sweep);
    for sweep in sweeps.chain(FLOAT_TYPES.map(truncating_sweep)) {
        failures += &sweep.failures(&tools::run_natively(&sweep.module, &sweep.dispatch));
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[ignore = "needs llc, ptxas and the vendors' libraries"]
fn each_op_compiles_for_both_gpus() {
    for sweep in FLOAT_TYPES.into_iter().chain([Scalar::I8, Scalar::I64]).map(sweep) {
        tools::compile_for_gpus(&sweep.module);
    }
}
