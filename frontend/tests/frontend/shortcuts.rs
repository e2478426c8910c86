//! The shortcuts for common instructions must do just what the general handlers do.

use spv2ir_frontend::{Options, disassemble, translate};

use crate::translation::{inputs, words};

const VERSION: usize = 1;
const BOUND: usize = 3;
const FIRST_INSTRUCTION: usize = 5;

/// Takes each shortcut.
const PLAIN: &str = "
    OpEntryPoint Fragment %main \"main\"
    OpExecutionMode %main OriginUpperLeft
    OpSource GLSL 450
    OpMemberName %block 0 \"rows\"
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %a2v4f32 ArrayStride 16
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 1
    OpDecorate %position BuiltIn FragCoord
    OpDecorate %color Location 0
    %block = OpTypeStruct %a2v4f32
    %buffer = OpVariable %Uniform.block Uniform
    %position = OpVariable %Input.v4f32 Input
    %color = OpVariable %Output.v4f32 Output
    %local = OpVariable %Function.i32 Function
    OpStore %local %i32_1 Aligned 4
    %i = OpLoad %i32 %local Aligned 4
    %v = OpLoad %v4f32 %position
    %cell = OpAccessChain %Uniform.f32 %buffer %u32_0 %i %u32_1
    %x = OpLoad %f32 %cell
    %y = OpCompositeExtract %f32 %v 1
    %sum = OpFAdd %f32 %x %y
    %whole = OpConvertFToS %i32 %sum
    %pair = OpVectorShuffle %v2f32 %v %v 2 0
    %dot = OpDot %f32 %pair %v2f32_1_2
    %clamped = OpExtInst %f32 %glsl FClamp %dot %x %y
    %built = OpCompositeConstruct %v4f32 %pair %clamped %f32_1
    %scaled = OpVectorTimesScalar %v4f32 %built %x
    OpStore %color %scaled";

/// Lines to add to [`PLAIN`], each at the edge of what a shortcut takes. Many are invalid.
const EDGES: &[&str] = &[
    "OpCapability Shader",
    "OpCapability Kernel",
    "OpCapability Kernel\n OpCapability Shader",
    "OpCapability VulkanMemoryModel",
    "OpCapability Kernel\n OpMemoryModel Logical GLSL450",
    "OpMemoryModel Logical GLSL450\n OpMemoryModel Logical GLSL450",
    "OpExecutionMode %main LocalSize 1 2 3",
    "OpSource WGSL 1",
    "OpName %v \"vé\"\n OpMemberName %block 0 \"é\"",
    "OpName %nothing \"four\"\n OpMemberName %color 0 \"\"",
    "OpDecorate %color Location {0 1}",
    "OpDecorate %color {Flat Block RelaxedPrecision}",
    "OpDecorate %color Offset 4",
    "OpMemberDecorate %color 0 Location 1",
    "OpDecorate %color BuiltIn {SampleMask ClipDistance}",
    "OpDecorate %color BuiltIn SampleId",
    "OpDecorate %{f32 Input.v4f32 f32_1 local x sum} RelaxedPrecision",
    "OpDecorate %{buffer position} Volatile",
    "OpMemberDecorate %block 0 Coherent",
    "%a = OpTypeFunction %f32\n %b = OpTypeFunction %void",
    "%a = OpTypeVector %v2f32 2",
    "%a = OpTypePointer Function %void\n %b = OpTypePointer Function %Function.i32",
    "%a = OpVariable %StorageBuffer.block StorageBuffer",
    "%a = OpVariable %Image.f32 Image",
    "%a = OpVariable %Private.f32 Output",
    "%a = OpVariable %Private.f32 Private %f32_1\n %b = OpVariable %Private.void Private",
    "%p = OpTypePointer Private %f32\n %a = OpVariable %Private.p Private",
    "%color = OpVariable %Output.v4f32 Output",
    "%position = OpConstant %f32 3",
    "%position = OpTypeStruct %f32",
    "OpDecorate %old BufferBlock\n %old = OpTypeStruct %f32 %f32
     %a = OpVariable %Uniform.old Uniform\n %b = OpAccessChain %Uniform.f32 %a %u32_1
     OpStore %b %x",
    "%a = OpConstantComposite %v2f32 %f32_1",
    "%a = OpConstantComposite %v2u32 %u32_1 %i32_1",
    "%u = OpUndef %f32\n %a = OpConstantComposite %v2f32 %u %f32_1",
    "%a = OpVariable %Function.f32 Function",
    "%a = OpVariable %Private.f32 Function",
    "%r = OpTypeRuntimeArray %f32\n %a = OpVariable %Function.r Function",
    "%a = OpLoad %u32 %local",
    "%a = OpLoad %i32 %local Aligned|Volatile 4\n OpStore %local %a Aligned|Nontemporal 4",
    "%a = OpLoad %f32 %x",
    "OpStore %local %u32_1",
    "OpStore %position %v",
    "%a = OpAccessChain %Uniform.block %buffer",
    "%a = OpAccessChain %Uniform.a2v4f32 %buffer %i",
    "%a = OpAccessChain %Uniform.a2v4f32 %buffer %u32_1",
    "%a = OpAccessChain %Input.f32 %position %x",
    "%a = OpAccessChain %Input.f32 %position %v2u32_0_0",
    "%a = OpAccessChain %Input.f32 %position %i32_-1",
    "%a = OpAccessChain %Input.f32 %position %i %i",
    "%a = OpAccessChain %Input.i32 %position %i",
    "%a = OpAccessChain %Function.f32 %color %i\n OpStore %a %x",
    "%a = OpVariable %Private.a1a1a1a1v2f32 Private
     %b = OpAccessChain %Private.f32 %a %i %i %i %i %i",
    "%p = OpTypePointer Private %f32\n %r = OpTypeArray %p %u32_2
     %a = OpVariable %Private.r Private\n %b = OpAccessChain %Private.p %a %i
     %c = OpLoad %p %b\n OpStore %b %c",
    "OpMemberDecorate %s 0 RowMajor\n OpMemberDecorate %s 0 MatrixStride 16
     %s = OpTypeStruct %m2v2f32\n %a = OpVariable %Private.s Private
     %b = OpAccessChain %Private.v2f32 %a %u32_0 %i\n %c = OpLoad %v2f32 %b\n OpStore %b %c
     %d = OpAccessChain %Private.f32 %b %i",
    "%a = OpIAdd %u32 %i %i\n %b = OpIAdd %i32 %i %u32_1",
    "%a = OpIAdd %f32 %x %x",
    "%a = OpFNegate %i32 %x",
    "%a = OpDot %f32 %x %x",
    "%a = OpExtInst %f32 %cl sqrt %x",
    "%a = OpExtInst %v2f32 %glsl Refract %pair %pair %x",
    "%a = OpVectorTimesScalar %v2f32 %pair %f32_1",
    "%a = OpVectorTimesScalar %v2f32 %v2f32_1_2 %f32_1\n %u = OpUndef %f32
     %b = OpVectorTimesScalar %v2f32 %pair %u",
    "%a = OpVectorTimesScalar %f32 %x %x",
    "%a = OpVectorTimesScalar %v2u32 %v2u32_0_0 %i",
    "%a = OpVectorTimesScalar %v2f32 %v %x",
    "%a = OpCompositeExtract %f32 %v2f32_1_2 1\n %u = OpUndef %v2f32
     %b = OpCompositeExtract %f32 %u 1",
    "%a = OpCompositeExtract %f32 %v 4",
    "%a = OpCompositeExtract %i32 %v 0",
    "%a = OpCompositeConstruct %v2f32 %f32_1 %f32_2
     %b = OpCompositeConstruct %v3f32 %x %v2f32_1_2
     %c = OpCompositeConstruct %v4f32 %pair %pair\n %d = OpCompositeConstruct %v2f32 %pair",
    "%a = OpCompositeConstruct %v2f32 %x %pair",
    "%a = OpCompositeConstruct %v2f32 %x %i",
    "%a = OpCompositeConstruct %f32 %x",
    "OpCapability Vector16\n %a = OpCompositeConstruct %v8f32 %v %v",
    "%a = OpVectorShuffle %v2f32 %pair %pair 0 1\n %b = OpVectorShuffle %v2f32 %pair %v 1 0
     %c = OpVectorShuffle %v2f32 %v %built 1 4\n %d = OpVectorShuffle %v2f32 %v %v 1 0xffffffff
     %e = OpVectorShuffle %v2f32 %v2f32_1_2 %pair 1 0",
    "%a = OpVectorShuffle %v2u32 %v %v 1 0",
    "%a = OpVectorShuffle %v2f32 %v %v 1 0 2",
    "OpCapability LongVectorEXT\n %a = OpVariable %Private.v1f32 Private
     %b = OpAccessChain %Private.f32 %a %i\n %c = OpLoad %v1f32 %a
     %d = OpCompositeExtract %f32 %c 0\n %e = OpVectorTimesScalar %v1f32 %c %x
     %f = OpDot %f32 %c %c\n %g = OpConstantComposite %v1f32 %f32_1",
    "%t = OpTypeFunction %f32\n %f = OpFunction %f32 None %t\n %l = OpLabel\n OpReturn
     OpFunctionEnd",
    "%f = OpFunction %void None %main-type\n %l = OpLabel\n %a = OpFNegate %f32 %f32_1\n OpReturn
     OpFunctionEnd\n %b = OpFNegate %f32 %a",
    "OpSelectionMerge %after None\n OpBranchConditional %true %arm %after\n %arm = OpLabel
     %a = OpFNegate %f32 %x\n OpBranch %after\n %after = OpLabel\n %b = OpFNegate %f32 %a",
    "OpReturn\n %dead = OpLabel\n %a = OpFNegate %f32 %x\n %b = OpFNegate %f32 %a",
];

fn all_options() -> [Options; 5] {
    let plain = Options::default;
    [
        plain(),
        plain().strict(true),
        plain().fix_storage_class(true),
        plain().entry_point("main"),
        plain().capabilities([]),
    ]
}

fn assert_agreement(name: &str, words: &[u32], options: &Options) {
    let [with, without] = [options.clone(), options.clone().without_shortcuts()].map(|options| {
        let translation = translate(words, &options).map_err(|error| error.diagnostic().clone());
        translation.map(|translation| {
            let origins: Vec<_> = translation.module.insts().map(|inst| inst.origin()).collect();
            (translation.module.to_string(), origins, translation.warnings)
        })
    });
    assert!(
        with == without,
        "{name}, {options:?}:\n{}\n{with:#?}\n{without:#?}",
        disassemble(words)
    );
}

/// Where each instruction is.
fn spans(words: &[u32]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let from = |at: usize| words.get(at).map(|first| at..at + (first >> 16) as usize);
    std::iter::successors(from(FIRST_INSTRUCTION), move |span| from(span.end))
}

#[test]
fn a_valid_module_gives_the_same_ir_without_shortcuts() {
    translate(&words(PLAIN), &Options::default().strict(true)).unwrap();
    for (name, words) in inputs().chain([("plain", words(PLAIN))]) {
        all_options().iter().for_each(|options| assert_agreement(name, &words, options));
    }
}

#[test]
fn the_edges_of_each_shortcut_give_the_same_result_without_it() {
    for edge in EDGES {
        let mut words = words(&format!("{PLAIN}\n{edge}"));
        all_options().iter().for_each(|options| assert_agreement(edge, &words, options));
        for minor in [0, 3] {
            words[VERSION] = 1 << 16 | minor << 8;
            assert_agreement(edge, &words, &Options::default());
        }
    }
}

#[test]
fn a_module_with_one_word_changed_gives_the_same_result_without_shortcuts() {
    let options = all_options();
    for (name, words) in inputs() {
        for at in (FIRST_INSTRUCTION..words.len()).step_by(7) {
            let mut changed = words.clone();
            changed[at] = match at % 3 {
                0 => words[at].wrapping_add(1),
                1 => words[at].wrapping_sub(1),
                _ => at as u32 * 31 % words[BOUND],
            };
            assert_agreement(name, &changed, &options[at % options.len()]);
        }
    }
}

#[test]
fn any_wrong_operand_of_a_plain_instruction_gives_the_same_result_without_shortcuts() {
    let (words, options) = (words(PLAIN), all_options());
    for at in spans(&words).flat_map(|span| span.skip(1)) {
        for word in [0, words[at].wrapping_sub(1), words[at] + 1, words[BOUND]] {
            let mut changed = words.clone();
            changed[at] = word;
            assert_agreement("plain", &changed, &options[at % options.len()]);
        }
    }
}

#[test]
fn a_plain_instruction_that_is_resized_or_misplaced_gives_the_same_result_without_shortcuts() {
    let words = words(PLAIN);
    let function =
        spans(&words).find(|span| words[span.start] as u16 == spirv::Op::Function as u16);
    for span in spans(&words) {
        let (before, own, after) = (&words[..span.start], &words[span.clone()], &words[span.end..]);
        let longer = [&[own[0] + (1 << 16)], &own[1..], &[1]].concat();
        let mut shorter = own[..own.len() - 1].to_vec();
        shorter.iter_mut().take(1).for_each(|first| *first -= 1 << 16);
        let changed =
            [longer, shorter, Vec::new(), own.repeat(2)].map(|own| [before, &own, after].concat());
        let copied = [FIRST_INSTRUCTION, function.as_ref().unwrap().start]
            .map(|at| [&words[..at], own, &words[at..]].concat());
        for words in changed.iter().chain(&copied) {
            assert_agreement("plain", words, &Options::default());
        }
    }
}
