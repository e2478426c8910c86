//! Cooperative matrix ops that name a function or change a use.

use spv2ir::ir::{Module, Op};
use spv2ir::{Options, assemble, passes, translate};

use super::{assembly, run, written_back};

/// Adds `100 * row + 10 * column` to each component of a 2x8 matrix, sums each block of two by two
/// with a function that is also called, and stores the transpose as floats.
const SHADER: &str = r#"
    OpCapability Shader
    OpCapability VulkanMemoryModel
    OpCapability CooperativeMatrixKHR
    OpCapability CooperativeMatrixConversionsEXT
    OpCapability CooperativeMatrixGetCoordinateEXT
    OpCapability CooperativeMatrixPerElementOperationsEXT
    OpCapability CooperativeMatrixReductionsEXT
    OpExtension "SPV_KHR_cooperative_matrix"
    OpExtension "SPV_EXT_cooperative_matrix_maintenance1"
    OpMemoryModel Logical Vulkan
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 4 1 1
    OpDecorate %words ArrayStride 4
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    OpDecorate %result CooperativeMatrixTransposeEXT
    %void = OpTypeVoid
    %u32 = OpTypeInt 32 0
    %f32 = OpTypeFloat 32
    %zero = OpConstant %u32 0
    %one = OpConstant %u32 1
    %two = OpConstant %u32 2
    %subgroup = OpConstant %u32 3
    %four = OpConstant %u32 4
    %eight = OpConstant %u32 8
    %ten = OpConstant %u32 10
    %large = OpTypeCooperativeMatrixKHR %u32 %subgroup %two %eight %two
    %small = OpTypeCooperativeMatrixKHR %u32 %subgroup %one %four %two
    %tall = OpTypeCooperativeMatrixKHR %f32 %subgroup %four %one %zero
    %words = OpTypeRuntimeArray %u32
    %block = OpTypeStruct %words
    %block_pointer = OpTypePointer StorageBuffer %block
    %word_pointer = OpTypePointer StorageBuffer %u32
    %buffer = OpVariable %block_pointer StorageBuffer
    %pair = OpTypeArray %u32 %two
    %pair_pointer = OpTypePointer Function %pair
    %own_pointer = OpTypePointer Function %u32
    %nullary = OpTypeFunction %void
    %binary = OpTypeFunction %u32 %u32 %u32
    %placed = OpTypeFunction %u32 %u32 %u32 %u32 %u32

    %main = OpFunction %void None %nullary
    %main_start = OpLabel
    %start = OpAccessChain %word_pointer %buffer %zero %zero
    %loaded = OpCooperativeMatrixLoadKHR %large %start %zero %eight
    %marked = OpCooperativeMatrixPerElementOpEXT %large %loaded %mark %ten
    %sums = OpCooperativeMatrixReduceEXT %small %marked 2x2 %add
    %result = OpConvertUToF %tall %sums
    OpCooperativeMatrixStoreKHR %start %result %zero %two
    OpReturn
    OpFunctionEnd

    %mark = OpFunction %u32 None %placed
    %row = OpFunctionParameter %u32
    %column = OpFunctionParameter %u32
    %own = OpFunctionParameter %u32
    %base = OpFunctionParameter %u32
    %mark_start = OpLabel
    %table = OpVariable %pair_pointer Function
    %slot = OpAccessChain %own_pointer %table %row
    OpStore %slot %column
    %low = OpLoad %u32 %slot
    %high = OpIMul %u32 %row %base
    %digits = OpIAdd %u32 %high %low
    %shifted = OpIMul %u32 %digits %base
    %all = OpFunctionCall %u32 %add %shifted %own
    OpReturnValue %all
    OpFunctionEnd

    %add = OpFunction %u32 None %binary
    %a = OpFunctionParameter %u32
    %b = OpFunctionParameter %u32
    %add_start = OpLabel
    %sum = OpIAdd %u32 %a %b
    OpReturnValue %sum
    OpFunctionEnd"#;

fn plain_and_optimized(shader: &str) -> [Module; 2] {
    let words = assemble(shader).unwrap().into_words();
    let plain = translate(&words, &Options::default().strict(true)).unwrap().module;
    let mut optimized = plain.clone();
    passes::optimize(&mut optimized).unwrap();
    [plain, optimized]
}

fn without_coordinates() -> String {
    SHADER.replace("OpCapability CooperativeMatrixGetCoordinateEXT", "")
}

#[test]
fn a_per_element_operation_is_rebuilt_where_no_coordinate_can_be_asked_for() {
    for module in plain_and_optimized(&without_coordinates()) {
        let text = assembly(&module);
        assert!(text.contains("OpCooperativeMatrixPerElementOp"), "{text}");
        assert!(!text.contains("GetCoordinate") && !text.contains("OpLoopMerge"), "{text}");
    }
}

#[test]
fn the_result_survives_optimizing_and_writing_back() {
    let expected = [226.0, 306.0, 386.0, 466.0].map(f32::to_bits);
    for module in [SHADER, &without_coordinates()].into_iter().flat_map(plain_and_optimized) {
        for module in [written_back(&module), module] {
            let words = run(&module, &[&[[1; 8], [2; 8]].concat()]).remove(0);
            assert_eq!([0, 2, 4, 6].map(|at| words[at]), expected);
        }
    }
}

#[test]
fn only_the_function_of_a_reduction_outlasts_inlining() {
    let [_, optimized] = plain_and_optimized(SHADER);
    assert_eq!(optimized.functions().count(), 2);
    assert!(optimized.insts().all(|inst| inst.op() != Op::Call));
    assert!(assembly(&optimized).contains("OpCooperativeMatrixReduce"));
}
