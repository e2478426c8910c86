//! Unusual forms of the commonest instructions, whose handlers are tuned for the usual ones.

use std::fmt::Write;

use spv2ir_frontend::{Options, translate};

use crate::translation::words;

/// A valid shader with each of the commonest instructions.
pub const COMMON: &str = "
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

/// Lines to add to [`COMMON`], each with an unusual form of one of them. Many are invalid.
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
    "OpDecorate %color BuiltIn SecondaryPositionNV",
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

/// The snapshot shows each case with its diagnostics, and the lines of IR that it adds or changes.
#[test]
fn unusual_forms_of_common_instructions() {
    let common = translate(&words(COMMON), &Options::default().strict(true)).unwrap();
    let (common, mut report) = (common.module.to_string(), String::new());
    for edge in EDGES {
        edge.lines().for_each(|line| writeln!(report, "{}", line.trim()).unwrap());
        match translate(&words(&format!("{COMMON}\n{edge}")), &Options::default()) {
            Ok(mut translation) => {
                translation.module.features = Default::default();
                translation.module.verify().unwrap();
                for warning in translation.warnings {
                    writeln!(report, "    warning: {warning}").unwrap();
                }
                let ir = translation.module.to_string();
                for line in ir.lines().filter(|&line| common.lines().all(|old| old != line)) {
                    writeln!(report, "    + {}", line.trim()).unwrap();
                }
            }
            Err(error) => writeln!(report, "    error: {error}").unwrap(),
        }
        report.push('\n');
    }
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(report);
    });
}
