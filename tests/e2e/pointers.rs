//! Pointer arithmetic, from SPIR-V to its result.

use crate::compute::check;
use crate::sandbox::Sandbox;

/// Steps once from the first of four workgroup words, which hold 10 to 13.
fn word_after_the_first(decorations: &str) -> String {
    let stores: String = (0..4)
        .map(|n| {
            format!("%at{n} = OpAccessChain %to_word %shared %c0 %c{n}\nOpStore %at{n} %c1{n}\n")
        })
        .collect();
    let constants: String =
        [0, 1, 2, 3, 4, 10, 11, 12, 13].map(|n| format!("%c{n} = OpConstant %word {n}\n")).concat();
    let module = format!(
        r#"OpCapability Shader
        OpCapability VariablePointers
        OpCapability WorkgroupMemoryExplicitLayoutKHR
        OpExtension "SPV_KHR_workgroup_memory_explicit_layout"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %shared %buffer
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Buffer Block
        OpMemberDecorate %Buffer 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        {decorations}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %word = OpTypeInt 32 0
        {constants}
        %array = OpTypeArray %word %c4
        %Shared = OpTypeStruct %array
        %Buffer = OpTypeStruct %word
        %to_word = OpTypePointer Workgroup %word
        %to_shared = OpTypePointer Workgroup %Shared
        %to_buffer = OpTypePointer StorageBuffer %Buffer
        %to_output = OpTypePointer StorageBuffer %word
        %shared = OpVariable %to_shared Workgroup
        %buffer = OpVariable %to_buffer StorageBuffer
        %main = OpFunction %void None %signature
        %start = OpLabel
        {stores}
        %next = OpPtrAccessChain %to_word %at0 %c1
        %value = OpLoad %word %next
        %output = OpAccessChain %to_output %buffer %c0
        OpStore %output %value
        OpReturn
        OpFunctionEnd"#
    );
    let job = r#"{"module": "m.spvasm", "buffers": [{"set": 0, "binding": 0, "type": "u32", "data": [0]}]}"#;
    let output =
        Sandbox::new().with("m.spvasm", module).with("job.json", job).run("run job.json").success();
    output.matches(char::is_numeric).collect()
}

#[test]
fn a_workgroup_pointer_has_its_own_stride_only_in_a_block() {
    let wide_pointer = "OpDecorate %to_word ArrayStride 8";
    let block = "OpDecorate %Shared Block
        OpMemberDecorate %Shared 0 Offset 0
        OpDecorate %array ArrayStride 4";
    assert_eq!(word_after_the_first(wide_pointer), "11");
    assert_eq!(word_after_the_first("OpDecorate %array ArrayStride 16"), "11");
    assert_eq!(word_after_the_first(&format!("{wide_pointer}\n{block}")), "12");
}

#[test]
fn a_stored_pointer_to_a_matrix_keeps_the_layout_of_its_member() {
    let declarations = "%float = OpTypeFloat 32
        %column = OpTypeVector %float 2
        %matrix = OpTypeMatrix %column 2
        %to_matrix = OpTypePointer StorageBuffer %matrix
        %to_float = OpTypePointer StorageBuffer %float
        %to_pointer = OpTypePointer Function %to_matrix
        %Buffer = OpTypeStruct %matrix
        %zero = OpConstant %float 0";
    let body = "%kept = OpVariable %to_pointer Function
        %member = OpAccessChain %to_matrix %buffer %c0
        OpStore %kept %member
        %again = OpLoad %to_matrix %kept
        %cell = OpAccessChain %to_float %again %c1 %c0
        OpStore %cell %zero";
    for (order, expect) in [("ColMajor", [9, 9, 9, 9, 0, 9]), ("RowMajor", [9, 0, 9, 9, 9, 9])] {
        let decorations = format!(
            "OpMemberDecorate %Buffer 0 Offset 0
            OpMemberDecorate %Buffer 0 MatrixStride 16
            OpMemberDecorate %Buffer 0 {order}"
        );
        assert_eq!(check(&decorations, declarations, body, [&[9; 6], &expect]), "");
    }
}
