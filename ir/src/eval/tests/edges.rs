//! Edge values from the SPIR-V, GLSL.std.450 and OpenCL specifications.
//!
//! A line of a table is an op and cases, separated by `;`. A case is operands, `=` (or `~` for
//! "within a few units in the last place") and the result. `TYPE:` sets the element type of the
//! values that follow on the line, commas join components, `0x` gives bits, and `@` marks an
//! attribute, flag or mode of one case.

use crate::{
    Attr, Class, Constant, Environment, EvalMode, Evaluator, Flags, FloatControls, Lanes, Module,
    NewInst, Op, Rounding, Scalar, ShaderInfo, Type,
};

const TABLES: [&str; 3] =
    [include_str!("integer.txt"), include_str!("float.txt"), include_str!("vector.txt")];

struct Case {
    text: String,
    op: Op,
    /// The operands, and then the result.
    values: Vec<(Type, Vec<u64>)>,
    attrs: Vec<Attr>,
    flags: Flags,
    mode: EvalMode,
    is_exact: bool,
}

fn component(scalar: Scalar, text: &str) -> u64 {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).unwrap(),
        None if scalar.is_float() => scalar.encode_float(text.parse().expect(text)),
        None => text.parse::<i128>().expect(text) as u64 & scalar.mask(),
    }
}

impl Case {
    fn parse(op: Op, text: &str, scalar: &mut Scalar) -> Self {
        let mut case = Self {
            text: format!("{op} {text}"),
            op,
            values: Vec::new(),
            attrs: Vec::new(),
            flags: Flags::empty(),
            mode: EvalMode::default(),
            is_exact: !text.contains('~'),
        };
        for word in text.split_whitespace().filter(|word| !matches!(*word, "=" | "~")) {
            if let Some(mark) = word.strip_prefix('@') {
                case.mark(mark);
                continue;
            }
            let (name, list) = word.split_once(':').unwrap_or((scalar.name(), word));
            *scalar = Scalar::from_name(name).expect(name);
            let bits: Vec<u64> = list.split(',').map(|text| component(*scalar, text)).collect();
            case.values.push((Type::vector(*scalar, bits.len() as u32), bits));
        }
        case
    }

    fn mark(&mut self, mark: &str) {
        let controlled = |controls| {
            let mut info = ShaderInfo::default();
            [info.f16_controls, info.f32_controls, info.f64_controls] = [Some(controls); 3];
            EvalMode::default().float_controls(&info)
        };
        match mark.split_once('/').unwrap_or((mark, "")) {
            ("sat", _) => self.flags = Flags::SATURATE,
            ("kernel", _) => self.mode = EvalMode::new(Environment::Kernel64),
            ("flush", _) => self.mode = controlled(FloatControls::FLUSH_DENORMS),
            ("rtz", _) => self.mode = controlled(FloatControls::ROUND_TO_ZERO),
            ("index", n) => self.attrs.push(Attr::Index(n.parse().unwrap())),
            ("lanes", digits) => {
                let lanes = digits.chars().map(|digit| digit.to_digit(16).unwrap());
                self.attrs.push(Attr::Lanes(Lanes::new(lanes)));
            }
            (name, _) => self.attrs.push(Attr::Rounding(Rounding::from_name(name).expect(name))),
        }
    }

    /// Runs it in the middle one of three lanes, between lanes whose operands are `neighbour`.
    fn run(&self, neighbour: u64) -> Vec<u64> {
        let ((ty, _), operands) = self.values.split_last().unwrap();
        let types: Vec<Type> = operands.iter().map(|&(ty, _)| ty).collect();
        let widen = |(ty, bits): &(Type, Vec<u64>)| {
            let other = neighbour & ty.element().unwrap().mask();
            bits.iter().flat_map(|&bits| [other, bits, other]).collect()
        };
        let rows: Vec<Vec<u64>> = operands.iter().map(widen).collect();
        let mut result = vec![u64::MAX; 3 * ty.count() as usize];
        Evaluator::new(self.op, &types, *ty, &self.attrs, self.flags, self.mode)
            .expect(&self.text)
            .run(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut result);
        let mask = ty.element().unwrap().mask();
        assert!(result.iter().all(|&bits| bits <= mask), "{}: not zero-extended", self.text);
        result.chunks(3).map(|row| row[1]).collect()
    }

    fn holds(&self, got: &[u64]) -> bool {
        let slack = if self.is_exact { 0 } else { 4 };
        let (_, want) = self.values.last().unwrap();
        got.iter().zip(want).all(|(got, want)| got.abs_diff(*want) <= slack)
    }
}

fn cases() -> Vec<Case> {
    let lines = TABLES.iter().flat_map(|table| table.lines());
    let mut cases = Vec::new();
    for line in lines.filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let (name, rest) = line.split_once(' ').unwrap();
        let (op, mut scalar) = (Op::from_name(name).expect(name), Scalar::I32);
        cases.extend(rest.split(';').map(|text| Case::parse(op, text.trim(), &mut scalar)));
    }
    cases
}

#[test]
fn edge_values_are_those_of_the_specifications() {
    let mut misses = Vec::new();
    for case in cases() {
        let got = case.run(0);
        if !case.holds(&got) {
            misses.push(format!("{} gave {got:x?}", case.text));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn every_alu_op_has_several_edge_values() {
    let cases = cases();
    let lacking: Vec<_> = (Op::ALL.iter())
        .filter(|op| op.info().class == Class::Alu)
        .filter(|&&op| cases.iter().filter(|case| case.op == op).count() < 2)
        .collect();
    assert!(lacking.is_empty(), "{lacking:?}");
}

#[test]
fn every_case_meets_its_signature() {
    let mut module = Module::new(Environment::Shader);
    for case in cases() {
        let ((ty, _), operands) = case.values.split_last().unwrap();
        let operands: Vec<_> =
            operands.iter().map(|(ty, bits)| module.constant(*ty, Constant::Bits(bits))).collect();
        let results = [*ty];
        let inst = NewInst::new(case.op, &operands, &results).attrs(&case.attrs);
        assert_eq!(module.check_signature(&inst), Ok(()), "{}", case.text);
    }
}

#[test]
fn extreme_operands_neither_panic_nor_disturb_other_lanes() {
    let extremes = [1, 32, 64, 0x80, 0x7c00, 0x8000, 0x7f80_0000, 1 << 31, 1 << 63, u64::MAX];
    for case in cases() {
        let alone = case.run(0);
        for neighbour in extremes {
            assert_eq!(case.run(neighbour), alone, "{}", case.text);
        }
    }
}
