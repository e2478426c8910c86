//! Writes docs/support.md, by offering the translator each opcode and enumerant of the grammar.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rspirv::grammar::OperandKind;

use crate::grammar::{self, Enumerant, Requirement};
use crate::{Options, assemble, translate};

const MARKER: &str = "<!-- The rest is generated from the frontend. -->\n";

const RESERVED: &str = "The specification reserves these, and no valid module has them.";

/// Why something is refused, and the opcodes, enumerants or capabilities that it is true of.
/// Whatever is core, KHR or EXT needs a reason.
const REASONS: &[(&str, &str)] = &[
    ("Pipes need queues that the OpenCL runtime keeps.", "Pipes PipeStorage"),
    (
        "Device-side enqueue needs a scheduler on the device.",
        "DeviceEnqueue OpGetKernelLocalSizeForSubgroupCount OpGetKernelMaxNumSubgroups",
    ),
    ("The IR's barriers span a whole scope, and have no names.", "NamedBarrier"),
    (
        RESERVED,
        "OpImageSparseSampleProjImplicitLod OpImageSparseSampleProjExplicitLod \
         OpImageSparseSampleProjDrefImplicitLod OpImageSparseSampleProjDrefExplicitLod",
    ),
    (
        "The IR's integers have 8, 16, 32 or 64 bits.",
        "Int4TypeINTEL Int4CooperativeMatrixINTEL ArbitraryPrecisionIntegersALTERA",
    ),
    ("Work graphs are provisional, and the IR has no node payloads.", "ShaderEnqueueAMDX"),
    (
        "An entry point has no record of its use of opacity micromaps.",
        "RayTracingOpacityMicromapExecutionModeKHR",
    ),
    (
        "The IR records a hit only from a trace or a query.",
        "OpHitObjectRecordHitNV OpHitObjectRecordHitMotionNV OpHitObjectRecordHitWithIndexNV \
         OpHitObjectRecordHitWithIndexMotionNV",
    ),
];

/// Instructions that use an enumerant, which stands with its parameters at `?`.
const USES: &[(OperandKind, &str)] = &[
    (OperandKind::ExecutionMode, "OpEntryPoint GLCompute %main \"\" OpExecutionMode %main ? $"),
    (OperandKind::Decoration, "OpDecorate %main ? $"),
    (OperandKind::BuiltIn, "OpDecorate %main BuiltIn ? $"),
    (OperandKind::FunctionParameterAttribute, "OpDecorate %main FuncParamAttr ? $"),
    (OperandKind::FPFastMathMode, "OpDecorate %main FPFastMathMode ? $"),
    (OperandKind::StorageClass, "%it = OpTypePointer ? %main $"),
    (OperandKind::Dim, "%none = OpTypeVoid %it = OpTypeImage %none ? 0 0 0 0 0 $"),
    (OperandKind::ImageFormat, "%none = OpTypeVoid %it = OpTypeImage %none 2D 0 0 0 0 ? $"),
    (OperandKind::MemoryAccess, "$ OpStore %cell %one ?"),
    (OperandKind::RawAccessChainOperands, "$ %it = OpRawAccessChainNV %ptr %cell %one %one %one ?"),
    (OperandKind::LoopControl, "$ OpLoopMerge %end %start ? OpBranch %end %end = OpLabel"),
];

/// What stands at `$`.
const FUNCTION: &str = "%void = OpTypeVoid %int = OpTypeInt 32 0 %one = OpConstant %int 1
    %ptr = OpTypePointer Function %int %fn = OpTypeFunction %void
    %main = OpFunction %void None %fn %entry = OpLabel %cell = OpVariable %ptr Function
    OpBranch %start %start = OpLabel";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Translated,
    Partly,
    Refused,
}

/// An opcode or an enumerant.
struct Item {
    name: String,
    capabilities: Vec<String>,
    extensions: &'static [&'static str],
    is_refused: bool,
}

impl Item {
    /// `text` follows the memory model, and uses what has this number.
    fn probe(name: String, number: u32, needs: Requirement, text: &str) -> Self {
        let capabilities: Vec<_> =
            needs.capabilities.iter().map(|&it| grammar::capability_name(it).to_owned()).collect();
        let first = capabilities.first().map_or("Shader", String::as_str);
        let is_refused = refuses(first, text, number);
        Self { name, capabilities, extensions: needs.extensions, is_refused }
    }

    fn reason(&self) -> Option<&'static str> {
        std::iter::once(&self.name).chain(&self.capabilities).find_map(|name| reason(name))
    }
}

fn reason(name: &str) -> Option<&'static str> {
    REASONS.iter().find(|(_, names)| names.split(' ').any(|it| it == name)).map(|row| row.0)
}

fn refuses(capability: &str, text: &str, number: u32) -> bool {
    let text = format!(
        "OpCapability Shader OpCapability Kernel OpCapability Linkage OpCapability {capability}
         OpMemoryModel Logical GLSL450 {} OpReturn OpFunctionEnd",
        text.replace('$', FUNCTION)
    );
    let assembly = assemble(&text).unwrap_or_else(|error| panic!("{error} in {text}"));
    translate(assembly.words(), &Options::default()).is_err_and(|error| {
        let message = error.to_string();
        let is_unhandled = message.starts_with("Unhandled");
        is_unhandled && message.contains(&format!(" ({number})"))
            || message.starts_with("Unhandled capability")
    })
}

fn enumerants(kind: OperandKind) -> &'static [Enumerant] {
    grammar::enumeration(kind).unwrap().enumerants()
}

fn items() -> Vec<Item> {
    let opcodes = grammar::OPCODES.iter().map(|info| {
        let text = format!("OpUnknown({}, 1) $", info.number);
        Item::probe(format!("Op{}", info.name), info.number.into(), info.requirement, &text)
    });
    let uses = USES.iter().flat_map(|&(kind, text)| {
        enumerants(kind).iter().map(move |it| {
            let parameters = it.parameters.iter().map(|parameter| match parameter.kind {
                OperandKind::IdRef => " %one",
                OperandKind::LiteralInteger => " 32",
                _ => " 0",
            });
            let parameters: String = parameters.collect();
            let mut text = text.replace('?', &format!("!{}{parameters}", it.value));
            if parameters.contains('%') {
                text = text.replace("OpExecutionMode", "OpExecutionModeId");
            }
            Item::probe(it.name.into(), it.value, it.requirement, &text)
        })
    });
    opcodes.chain(uses).collect()
}

fn join(statuses: impl Iterator<Item = Status>) -> Option<Status> {
    statuses.reduce(|a, b| if a == b { a } else { Status::Partly })
}

fn status_of<'i>(items: impl Iterator<Item = &'i Item>) -> Option<Status> {
    let items = items.filter(|item| reason(&item.name) != Some(RESERVED));
    join(items.map(|item| if item.is_refused { Status::Refused } else { Status::Translated }))
}

fn is_vendor_name(name: &str) -> bool {
    const VENDORS: &[&str] =
        &["ALTERA", "AMD", "AMDX", "ARM", "GOOGLE", "INTEL", "NV", "QCOM", "SAMSUNG", "VALVE"];
    VENDORS.iter().any(|vendor| name.trim_end_matches("Mask").ends_with(vendor))
}

/// A vendor's capabilities that widen what is translated, and so bring no item of their own.
const WIDENING: &[&str] =
    &["AtomicFloat16VectorNV", "Float16ImageAMD", "ImageGatherBiasLodAMD", "ImageReadWriteLodAMD"];

fn capability_status(capability: &Enumerant, items: &[Item]) -> Status {
    let name = capability.name;
    let is_newer = spirv::Capability::from_u32(capability.value).is_none();
    let by_itself = if is_newer {
        refuses(name, "$", capability.value)
    } else {
        reason(name).is_some() || is_vendor_name(name) && !WIDENING.contains(&name)
    };
    let enabled = items.iter().filter(|item| item.capabilities.iter().any(|it| it == name));
    // A vendor's capability is judged by its own items, before those that it shares with the core.
    let own = enabled.clone().filter(|item| is_vendor_name(&item.name) == is_vendor_name(name));
    let otherwise = if by_itself { Status::Refused } else { Status::Translated };
    status_of(own).or_else(|| status_of(enabled)).unwrap_or(otherwise)
}

fn write_statuses(page: &mut String, title: &str, statuses: &BTreeMap<&str, Status>) {
    write!(page, "\n## {title}\n").unwrap();
    for (status, label) in [
        (Status::Translated, "Translated"),
        (Status::Partly, "In part"),
        (Status::Refused, "Refused"),
    ] {
        let names = statuses.iter().filter(|entry| *entry.1 == status).map(|entry| *entry.0);
        let mut line = format!("**{label}** ({}):", names.clone().count());
        for name in names {
            if line.len() + name.len() > 120 {
                write!(page, "\n{}", std::mem::take(&mut line)).unwrap();
            }
            write!(line, "{}`{name}`", if line.is_empty() { "" } else { " " }).unwrap();
        }
        writeln!(page, "\n{line}").unwrap();
    }
}

fn write_refusals(page: &mut String, items: &[Item], capabilities: &BTreeMap<&str, Status>) {
    const OTHER: &str =
        "The IR has no form for these, nor for what the other refused vendor capabilities bring.";
    page.push_str("\n## Refused opcodes and operands\n\n| reason | what is refused |\n|---|---|\n");
    let is_partial = |name: &String| capabilities[name.as_str()] != Status::Refused;
    let listed_reason =
        |item: &Item| item.reason().or(item.capabilities.iter().any(is_partial).then_some(OTHER));
    for why in REASONS.iter().map(|row| row.0).chain([OTHER]) {
        let items = items.iter().filter(|item| item.is_refused && listed_reason(item) == Some(why));
        let mut names: BTreeSet<&str> = items.map(|item| item.name.as_str()).collect();
        let refused = capabilities
            .iter()
            .filter(|(name, status)| **status == Status::Refused && reason(name) == Some(why));
        names.extend(refused.map(|entry| entry.0));
        let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
        writeln!(page, "| {why} | {} |", names.join(" ")).unwrap();
    }
}

fn page() -> String {
    let (items, known) = (items(), enumerants(OperandKind::Capability));
    let capabilities: BTreeMap<_, _> =
        known.iter().map(|it| (it.name, capability_status(it, &items))).collect();
    let extensions = grammar::extensions().map(|extension| {
        let name = extension.name;
        let is_named = |listed: &[&str]| listed.contains(&name);
        let brought = known.iter().filter(|it| is_named(it.requirement.extensions));
        let own = status_of(items.iter().filter(|item| is_named(item.extensions)));
        (
            name,
            join(brought.map(|it| capabilities[it.name]).chain(own)).unwrap_or(Status::Translated),
        )
    });
    let mut page = String::new();
    write_refusals(&mut page, &items, &capabilities);
    write_statuses(&mut page, "Extensions", &extensions.collect());
    write_statuses(&mut page, "Capabilities", &capabilities);
    page
}

#[test]
fn whatever_is_refused_and_is_core_khr_or_ext_has_a_reason() {
    let items = items();
    let unexplained = items
        .iter()
        .filter(|it| it.is_refused && !is_vendor_name(&it.name) && it.reason().is_none());
    assert_eq!(unexplained.map(|item| item.name.as_str()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs the repository's docs, which the packaged crate lacks"]
fn the_support_page_is_current() {
    check_page("support.md", &page());
}

/// Checks or renews the generated part of a page of the manual.
pub fn check_page(name: &str, generated: &str) {
    let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let current = format!("{}{MARKER}{generated}", text.split_once(MARKER).unwrap().0);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(
            text == current,
            "docs/{name} is stale: run `UPDATE_DOCS=1 .ci/checks/support-page`"
        );
    }
}
