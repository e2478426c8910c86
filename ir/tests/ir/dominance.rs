//! The verifier's dominators against the definition, on random control flow.

use spv2ir_ir::{Inst, Module, Op, Region};

use crate::{parse, round_trip};

/// Writes random constructs, with a value `%vN` at the start of each stretch of code.
struct Writer {
    state: u64,
    text: String,
    values: usize,
    /// The jumps that may be made from here.
    jumps: Vec<String>,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }

    fn mark(&mut self) {
        self.text += &format!("%v{0} = ineg i32 {0}\n;{0};\n", self.values);
        self.values += 1;
    }

    fn region(&mut self, heading: &str, jumps: &[String], depth: u32) {
        let outer = self.jumps.len();
        self.jumps.extend_from_slice(jumps);
        self.text += heading;
        self.mark();
        for _ in 0..self.below(3).min(depth as usize) {
            self.construct(depth - 1);
            self.mark();
        }
        let choice = self.below(self.jumps.len() + 2);
        self.text += self.jumps.get(choice).map_or("", String::as_str);
        self.jumps.truncate(outer);
    }

    fn construct(&mut self, depth: u32) {
        let label = self.values;
        let [exit, next, fall] =
            ["exit", "continue", "fallthrough"].map(|op| format!("{op} ^{label}\n"));
        match self.below(3) {
            0 => {
                self.region(&format!("if ^{label} %c {{\n"), &[exit], depth);
                self.region("} else {\n", &["return\n".into()], depth);
            }
            1 => {
                self.region(&format!("loop ^{label} {{\n"), &[exit, next], depth);
                self.text += "} continuing {\n";
                self.mark();
                let ending = ["repeat\n", "repeat_if %c\n"][self.below(2)];
                self.text += ending;
            }
            _ => {
                self.region(
                    &format!("switch ^{label} i32 0 {{\ncase 1:\n"),
                    &[exit.clone(), fall],
                    depth,
                );
                self.region("default:\n", &[exit], depth);
            }
        }
        self.text += "}\n";
    }
}

fn successors(module: &Module, inst: Inst) -> Vec<Inst> {
    let inst = module.inst(inst);
    let start = |region: &Region| module.region(*region).first();
    let Some(construct) = inst
        .target()
        .map(|id| module.inst(id))
        .or(module.region(inst.parent()).construct())
        .filter(|_| inst.next().is_none())
    else {
        return match inst.op() {
            Op::If | Op::Switch => inst.regions().iter().filter_map(start).collect(),
            Op::Loop => inst.regions()[..1].iter().filter_map(start).collect(),
            _ => inst.next().into_iter().collect(),
        };
    };
    let region = |position: usize| start(&construct.regions()[position]);
    let targets = match inst.op() {
        Op::Exit => [construct.next(), None],
        Op::Continue | Op::Fallthrough => [region(1), None],
        Op::Repeat => [region(0), None],
        Op::RepeatIf => [region(0), construct.next()],
        _ => [None, None],
    };
    targets.into_iter().flatten().collect()
}

/// The instructions that a path from `start` reaches without passing `barrier`.
fn reached(module: &Module, start: Inst, barrier: Inst) -> Vec<Inst> {
    let (mut found, mut pending) = (Vec::new(), vec![start]);
    while let Some(inst) = pending.pop() {
        if inst != barrier && !found.contains(&inst) {
            found.push(inst);
            pending.extend(successors(module, inst));
        }
    }
    found
}

#[test]
fn an_escape_is_accepted_exactly_when_no_path_avoids_its_value() {
    let mut verdicts = [0, 0];
    for seed in 0..200 {
        let mut writer = Writer { state: seed, text: String::new(), values: 0, jumps: Vec::new() };
        writer.region("fn @f(%c: bool) {\n", &[], 4);
        writer.text += "}";
        let module = parse(&writer.text);
        round_trip(&module);
        let body = module.functions().find_map(|(_, def)| def.body()).unwrap();
        let marks: Vec<Inst> = module
            .insts_in(body)
            .filter(|inst| inst.op() == Op::INeg)
            .map(|inst| inst.id())
            .collect();
        for _ in 0..marks.len().min(10) {
            let used = writer.below(marks.len());
            let defined = writer.below(used + 1);
            let text =
                writer.text.replace(&format!(";{used};"), &format!("%e = escape %v{defined}"));
            let dominates = !reached(&module, marks[0], marks[defined]).contains(&marks[used]);
            assert_eq!(text.parse::<Module>().is_ok(), dominates, "{text}");
            verdicts[usize::from(dominates)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}
