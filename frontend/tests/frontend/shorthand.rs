//! Makes a whole module of the few lines that a test is about.
//!
//! - A line with `{A B}` stands once for each word, and `*` in it is that word too.
//! - Lines may come in any order: each goes to its section. What is neither a declaration nor
//!   inside an `OpFunction` is a parameter or the body of `%main`, which ends in `OpReturn`.
//! - `%main` is exported unless there is an entry point, whose interface is then every variable.
//! - The version is 1.6 unless a comment gives one.
//! - The module is a shader unless it declares `Kernel`. A capability brings its extension.
//! - Ids such as these declare themselves: `%void`, `%bool`, `%true`, `%u32`, `%i8`, `%f64`, the
//!   vector `%v3f32`, the matrix `%m2v3f32`, the array `%a4u32`, the pointers `%Input.f32` and
//!   `%Uniform.untyped`, the constants `%u32_7` and `%v2f32_1_2`, and the sets `%glsl` and `%cl`.
//! - Any other result is named after its id, unless that starts with `_`.

use std::collections::HashSet;

use rspirv::dr::Operand;
use spirv::{Capability, StorageClass};

/// The sections before the declarations, in order, by how their opcodes start.
const PREAMBLE: &[&[&str]] = &[
    &[";"],
    &["Capability"],
    &["Extension"],
    &["ExtInstImport"],
    &["MemoryModel"],
    &["EntryPoint"],
    &["ExecutionMode"],
    &["String", "Source"],
    &["Name", "MemberName"],
    &["ModuleProcessed"],
    &["Decorat", "MemberDecorate", "GroupDecorate", "GroupMemberDecorate"],
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// A row of [`PREAMBLE`].
    Preamble(usize),
    Declarations,
    Functions,
    Header,
    Parameters,
    Label,
    Body,
}

#[derive(Default)]
struct Writer {
    lines: Vec<(Place, String)>,
    defined: HashSet<String>,
    is_in_function: bool,
}

/// The assembly text of the module that `text` stands for.
pub fn expand(text: &str) -> String {
    let lines = unfold(text);
    let defined = lines.iter().filter_map(|line| result(line)).map(String::from).collect();
    let mut writer = Writer { defined, ..Writer::default() };
    for line in &lines {
        writer.add(line);
        if let Some(id) = result(line).filter(|id| !id.starts_with("%_")) {
            writer.add(&format!("OpName {id} \"{}\"", &id[1..]));
        }
    }
    writer.complete();
    writer.lines.sort_by_key(|&(place, _)| place);
    writer.lines.into_iter().map(|(_, line)| line + "\n").collect()
}

fn unfold(mut text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    while let Some((line, rest)) =
        text.split_once('\n').or((!text.is_empty()).then_some((text, "")))
    {
        let Some((before, _)) = line.split_once('{') else {
            lines.extend((!line.trim().is_empty()).then(|| line.trim().to_owned()));
            text = rest;
            continue;
        };
        let (words, rest) = text[before.len() + 1..].split_once('}').unwrap();
        let (after, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let line = |word| format!("{}{word}{after}", before.trim_start()).replace('*', word);
        lines.extend(words.split_whitespace().map(line));
        text = rest;
    }
    lines
}

fn result(line: &str) -> Option<&str> {
    line.split_once(" = ").map(|(id, _)| id).filter(|id| id.starts_with('%'))
}

/// The opcode without its `Op`, and the operands.
fn instruction(line: &str) -> (&str, Vec<&str>) {
    let mut words = line.split_whitespace().skip(if result(line).is_some() { 2 } else { 0 });
    (words.next().unwrap().trim_start_matches("Op"), words.collect())
}

impl Writer {
    fn add(&mut self, line: &str) {
        let (opcode, operands) = instruction(line);
        operands.iter().for_each(|operand| self.declare(operand));
        let place = self.place(opcode, &operands);
        let may_repeat = !matches!(opcode, ";" | "Capability" | "Extension");
        if may_repeat || self.lines.iter().all(|(_, other)| other != line) {
            self.lines.push((place, line.to_owned()));
        }
        if let ("Capability", Ok(capability)) = (opcode, operands.concat().parse::<Capability>()) {
            for extension in Operand::Capability(capability).required_extensions() {
                self.add(&format!("OpExtension \"{extension}\""));
            }
        }
    }

    fn place(&mut self, opcode: &str, operands: &[&str]) -> Place {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|it| opcode.starts_with(it));
        let row = PREAMBLE.iter().position(|starts| starts_with_any(starts));
        if let Some(row) = row.filter(|_| opcode != "NamedBarrierInitialize") {
            return Place::Preamble(row);
        }
        match opcode {
            _ if starts_with_any(&["Type", "Constant", "SpecConstant"]) => Place::Declarations,
            "Variable" | "UntypedVariableKHR" if operands[1] != "Function" => Place::Declarations,
            "Function" | "FunctionEnd" => {
                self.is_in_function = opcode == "Function";
                Place::Functions
            }
            _ if self.is_in_function => Place::Functions,
            "FunctionParameter" => Place::Parameters,
            "Undef" | "PoisonKHR" => Place::Declarations,
            "ExtInst" | "ExtInstWithForwardRefsKHR"
                if operands[1] == "%debug" && !operands[2].contains("Line") =>
            {
                Place::Declarations
            }
            _ => Place::Body,
        }
    }

    fn declare(&mut self, id: &str) {
        let Some(name) = id.strip_prefix('%').filter(|_| !self.defined.contains(id)) else {
            return;
        };
        let Some(definition) = self.definition(name) else { return };
        self.defined.insert(id.to_owned());
        self.add(&format!("{id} = {definition}"));
    }

    fn definition(&mut self, name: &str) -> Option<String> {
        if let Some((class, pointee)) = name.split_once('.') {
            class.parse::<StorageClass>().ok()?;
            return Some(match pointee {
                "untyped" => format!("OpTypeUntypedPointerKHR {class}"),
                _ => format!("OpTypePointer {class} %{pointee}"),
            });
        }
        let (letter, rest) = name.split_at(1);
        let inner = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let number = &rest[..rest.len() - inner.len()];
        Some(match (name, letter, name.split_once('_')) {
            ("void", ..) => "OpTypeVoid".into(),
            ("bool", ..) => "OpTypeBool".into(),
            ("true", ..) => "OpConstantTrue %bool".into(),
            ("false", ..) => "OpConstantFalse %bool".into(),
            ("glsl", ..) => "OpExtInstImport \"GLSL.std.450\"".into(),
            ("cl", ..) => "OpExtInstImport \"OpenCL.std\"".into(),
            _ if number.is_empty() => return None,
            (_, "v" | "a", Some((ty, values))) => {
                let element = inner.split('_').next()?;
                let parts: String =
                    values.split('_').map(|it| format!(" %{element}_{it}")).collect();
                format!("OpConstantComposite %{ty}{parts}")
            }
            (_, _, Some((ty, value))) => format!("OpConstant %{ty} {value}"),
            (_, "v", _) => format!("OpTypeVector %{inner} {number}"),
            (_, "m", _) => format!("OpTypeMatrix %{inner} {number}"),
            (_, "a", _) => format!("OpTypeArray %{inner} %u32_{number}"),
            _ => {
                let kind = if letter == "f" { "Float" } else { "Int" };
                if number != "32" {
                    self.add(&format!("OpCapability {kind}{number}"));
                }
                let sign = match letter {
                    "u" => " 0",
                    "i" => " 1",
                    _ => "",
                };
                format!("OpType{kind} {number}{sign}")
            }
        })
    }

    fn lines_in(&self, place: Place) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |line| line.0 == place).map(|(_, line)| line.as_str())
    }

    fn lines_of<'w>(&'w self, opcode: &'w str) -> impl Iterator<Item = &'w str> {
        let lines = self.lines.iter().map(|(_, line)| line.as_str());
        lines.filter(move |line| instruction(line).0 == opcode)
    }

    /// Adds what every module has.
    fn complete(&mut self) {
        let is_kernel = self.lines_of("Capability").any(|line| line.ends_with(" Kernel"));
        self.add(if is_kernel { "OpCapability Addresses" } else { "OpCapability Shader" });
        if self.lines_of("MemoryModel").count() == 0 {
            let model = if is_kernel { "Physical64 OpenCL" } else { "Logical GLSL450" };
            self.add(&format!("OpMemoryModel {model}"));
        }
        if self.lines_of("EntryPoint").count() == 0 {
            self.add("OpCapability Linkage");
            self.add("OpDecorate %main LinkageAttributes \"main\" Export");
        }
        let lists_all = self.lines_of(";").all(|line| !line.contains("Version"));
        if lists_all {
            self.add("; Version: 1.6");
        }
        let variables = self.lines_in(Place::Declarations).filter(|line| {
            let (opcode, operands) = instruction(line);
            opcode.contains("Variable") && (lists_all || matches!(operands[1], "Input" | "Output"))
        });
        let interface: String =
            variables.map(|line| format!(" {}", result(line).unwrap())).collect();
        for (_, line) in &mut self.lines {
            if instruction(line).0 == "EntryPoint" && line.ends_with('"') {
                line.push_str(&interface);
            }
        }
        let types = self.lines_in(Place::Parameters).map(|line| instruction(line).1[0]);
        let types = types.collect::<Vec<_>>().join(" ");
        self.add(&format!("%main-type = OpTypeFunction %void {types}"));
        self.add("OpName %main \"main\"");
        self.lines.extend([
            (Place::Header, "%main = OpFunction %void None %main-type".into()),
            (Place::Label, "%entry = OpLabel".into()),
        ]);
        let last = self.lines_in(Place::Body).last().map(|line| instruction(line).0);
        if !last.is_some_and(ends_block) {
            self.add("OpReturn");
        }
        self.lines.push((Place::Body, "OpFunctionEnd".into()));
    }
}

fn ends_block(opcode: &str) -> bool {
    ["Branch", "Return", "Unreachable", "Kill", "TerminateInvocation", "EmitMeshTasks", "Abort"]
        .iter()
        .any(|start| opcode.starts_with(start))
        || matches!(opcode, "IgnoreIntersectionKHR" | "TerminateRayKHR")
}
