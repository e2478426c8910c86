use super::{check, check_variable};

#[test]
fn inputs_and_outputs_have_locations() {
    check_variable(
        "%s = OpTypeStruct %f32 %f32",
        "valid: Vertex Output s; OpDecorate %v Location 0
         valid: Vertex Output s; OpDecorate %s Block; OpMemberDecorate %s {0 1} Location *
         VUID-StandaloneSpirv-Location-04915: Vertex Output f32; OpDecorate %v Location 0
            OpDecorate %v BuiltIn PointSize
         VUID-StandaloneSpirv-Location-04916: Vertex Output f32
         VUID-StandaloneSpirv-Location-04917: Vertex Output s
         VUID-StandaloneSpirv-Location-04918: Vertex Output s; OpDecorate %v Location 0
            OpMemberDecorate %s 0 Location 0
         VUID-StandaloneSpirv-Location-04919: Vertex Output s; OpDecorate %s Block
            OpMemberDecorate %s 0 Location 0
         VUID-StandaloneSpirv-Location-06672: Vertex Private f32; OpDecorate %v Location 0
         valid: Fragment Output f32; OpDecorate %v {Location Index} 0
         VUID-StandaloneSpirv-Offset-04716: Vertex Output s; OpDecorate %v Location 0
            OpMemberDecorate %s 0 Offset 0
         VUID-StandaloneSpirv-Offset-12509: Vertex Input s; OpDecorate %v Location 0
            OpMemberDecorate %s 0 Offset 0
         can have an Index: Vertex Output f32; OpDecorate %v {Location Index} 0",
    );
}

#[test]
fn a_component_stays_in_its_location() {
    check_variable(
        "OpDecorate %v Location 0",
        "valid: Vertex Output a2v2f32; OpDecorate %v Component 2
         VUID-StandaloneSpirv-Component-04920: Vertex Output f32; OpDecorate %v Component 4
         VUID-StandaloneSpirv-Component-04921: Vertex Output v2f32; OpDecorate %v Component 3
         VUID-StandaloneSpirv-Component-04922: Vertex Output v2f64; OpDecorate %v Component 2
         VUID-StandaloneSpirv-Component-04923: Vertex Output f64; OpDecorate %v Component 1
         VUID-StandaloneSpirv-Component-07703: Vertex Output v3f64; OpDecorate %v Component 0
         VUID-StandaloneSpirv-Component-10583: Vertex Output m2v2f32; OpDecorate %v Component 0
         warns VUID-StandaloneSpirv-Execution-10584: Vertex Input a2a2f32; OpDecorate %v Component 0
         warns VUID-StandaloneSpirv-Execution-10585: Vertex Output a2a2f32; OpDecorate %v Component 0",
    );
}

#[test]
fn no_two_outputs_share_a_component() {
    check_variable(
        "OpDecorate %v Location 0; %w = OpVariable %Output.f32 Output; OpDecorate %w Location 1
         OpDecorate %w Component 2",
        "valid: Vertex Output a2v2f32
         valid: Vertex Output v3f64
         valid: Vertex Input a2v4f32
         valid: Fragment Output a2v4f32; OpDecorate %v Index 1
         valid: TessellationControl Output a2v4f32
         valid: TessellationControl Output a2v4f32; OpDecorate %v Patch
         VUID-StandaloneSpirv-OpEntryPoint-08722: Vertex Output a2v3f32
         VUID-StandaloneSpirv-OpEntryPoint-08722: Vertex Output v4f64
         VUID-StandaloneSpirv-OpEntryPoint-08722: Vertex Output m2v2f32
         VUID-StandaloneSpirv-OpEntryPoint-08722: Vertex Output s; %s = OpTypeStruct %f32 %f32",
    );
}

#[test]
fn inputs_share_a_location_only_when_they_are_alike() {
    check_variable(
        "%w = OpVariable %Input.f32 Input; OpDecorate %{v w} Location 0; OpDecorate %w Component 1",
        "valid: Fragment Input f32
         VUID-StandaloneSpirv-OpEntryPoint-08721: Fragment Input v2f32
         warns VUID-StandaloneSpirv-Input-10604: Fragment Input f32; OpDecorate %v Flat",
    );
}

#[test]
fn only_some_inputs_and_outputs_are_interpolated() {
    check_variable(
        "OpCapability FragmentBarycentricKHR; OpDecorate %v Location 0",
        "valid: Fragment Input u32; OpDecorate %v Flat
         valid: Fragment Input a3f32; OpDecorate %v PerVertexKHR
         VUID-StandaloneSpirv-Flat-04670: Vertex Input f32; %w = OpVariable %Private.f32 Private
            OpDecorate %w Flat
         VUID-StandaloneSpirv-Flat-04744: Fragment Input v2u32
         VUID-StandaloneSpirv-Flat-06201: Fragment Output f32; OpDecorate %v Centroid
         VUID-StandaloneSpirv-Flat-06202: Vertex Input f32; OpDecorate %v NoPerspective
         VUID-StandaloneSpirv-PerVertexKHR-06777: Vertex Input a3f32; OpDecorate %v PerVertexKHR
         VUID-StandaloneSpirv-PerVertexKHR-06777: Fragment Output a3f32; OpDecorate %v PerVertexKHR
         VUID-StandaloneSpirv-Input-06778: Fragment Input f32; OpDecorate %v PerVertexKHR
         VUID-StandaloneSpirv-Invariant-04677: Vertex Input f32
            %w = OpVariable %Private.f32 Private; OpDecorate %w Invariant",
    );
}

#[test]
fn some_types_cannot_pass_between_stages() {
    check_variable(
        "OpDecorate %v Location 0",
        "VUID-StandaloneSpirv-Input-07290: Vertex Output s; %s = OpTypeStruct %v2bool
         VUID-StandaloneSpirv-Input-09557: Vertex Output PhysicalStorageBuffer.f32
            OpCapability PhysicalStorageBufferAddresses
            OpMemoryModel PhysicalStorageBuffer64 GLSL450
         VUID-StandaloneSpirv-OpTypeFloat-10370: Vertex Output t; OpCapability BFloat16TypeKHR
            %t = OpTypeFloat 16 BFloat16KHR
         VUID-StandaloneSpirv-OpTypeFloat-10823: Vertex Output t; OpCapability Float8EXT
            %t = OpTypeFloat 8 Float8E4M3EXT",
    );
}

#[test]
fn captured_outputs_agree_on_their_buffer() {
    check_variable(
        "OpCapability {TransformFeedback GeometryStreams}; OpExecutionMode %main Xfb
         %w = OpVariable %Output.v2f32 Output; OpDecorate %w {Location XfbBuffer Offset} 0
         OpDecorate %w XfbStride 32; OpDecorate %v Location 1",
        "valid: Vertex Output f64; OpDecorate %v XfbBuffer 0; OpDecorate %v XfbStride 32
            OpDecorate %v Offset 8
         warns VUID-StandaloneSpirv-Offset-04687: Vertex Output f64; OpDecorate %v Offset 12
         warns VUID-StandaloneSpirv-Offset-04691: Vertex Output f32; OpDecorate %v Offset 10
         warns VUID-StandaloneSpirv-Offset-04692: Vertex Output f16; OpDecorate %v Offset 8
         warns VUID-StandaloneSpirv-XfbBuffer-04693: Vertex Output f32
            OpDecorate %v {XfbBuffer XfbStride} 0
         warns VUID-StandaloneSpirv-Stream-04694: Geometry Output f32; OpDecorate %v XfbBuffer 0
            OpDecorate %v Offset 8; OpDecorate %v Stream 1
         warns VUID-StandaloneSpirv-XfbBuffer-04696: Vertex Output f32; OpDecorate %v XfbBuffer 0
            OpDecorate %v Offset 4",
    );
    check_variable(
        "OpCapability TransformFeedback; OpExecutionMode %main Xfb; OpDecorate %v Location 0
         %s = OpTypeStruct %f32 %f64; OpDecorate %s Block; OpDecorate %v XfbBuffer 0
         OpMemberDecorate %s 1 Offset 8",
        "valid: Vertex Output s; OpDecorate %v XfbStride 16
         warns VUID-StandaloneSpirv-Offset-04689: Vertex Output s; OpDecorate %v XfbStride 20
         warns VUID-StandaloneSpirv-Offset-04690: Vertex Output s; OpMemberDecorate %s 0 Offset 4
         warns VUID-StandaloneSpirv-XfbBuffer-04697: Vertex Output s; OpMemberDecorate %s 0 XfbBuffer 1",
    );
}

#[test]
fn a_viewport_is_picked_in_one_way() {
    check_variable(
        "OpCapability ShaderViewportMaskNV",
        "warns VUID-StandaloneSpirv-ViewportRelativeNV-04672: Vertex Output f32
            OpDecorate %v BuiltIn PointSize; OpDecorate %v ViewportRelativeNV
         warns VUID-StandaloneSpirv-ViewportRelativeNV-04673: Vertex Output u32
            OpDecorate %v BuiltIn Layer; OpDecorate %v ViewportRelativeNV
         warns VUID-StandaloneSpirv-ViewportMaskNV-04674: Vertex Output a1u32
            OpDecorate %v BuiltIn ViewportMaskNV; %w = OpVariable %Output.u32 Output
            OpDecorate %w BuiltIn ViewportIndex; OpStore %w %u32_0",
    );
}

#[test]
fn an_interface_lists_a_variable_that_is_only_named() {
    check(
        "",
        r#"OpEntryPoint Vertex %main "main" %v; %{v w} = OpVariable %Private.f32 Private"#,
        "valid: %x = OpCopyObject %Private.f32 %v
         does not list it: %x = OpCopyObject %Private.f32 %w",
    );
}

#[test]
fn built_ins_stand_in_one_block_of_their_own() {
    check(
        "",
        r#"OpEntryPoint Vertex %main "main"; %s = OpTypeStruct %f32
           OpMemberDecorate %s 0 BuiltIn PointSize"#,
        "valid: OpDecorate %s Block; %v = OpVariable %Output.s Output
         must be decorated Block: %v = OpVariable %Output.s Output
         only one block of built-ins: OpDecorate %s Block; %{v w} = OpVariable %Output.s Output
         cannot be a member of a struct: %outer = OpTypeStruct %s
         cannot hold another: %a = OpTypeStruct %f32; %b = OpTypeStruct %a2a; %c = OpTypeStruct %b
            OpDecorate %{a c} Block",
    );
}
