use super::{COMPUTE, MESH, RAY_GENERATION, VULKAN, check};

#[test]
fn an_environment_takes_only_its_versions_capabilities_and_models() {
    check(
        "--target-env vulkan1.1",
        COMPUTE,
        r#"valid: #Version: 1.3; OpCapability GroupNonUniform; OpCapability ShaderClockKHR
           valid: #Version: 1.3; OpCapability Groups; OpExtension "SPV_AMD_shader_ballot"
           takes SPIR-V up to 1.3: #Version: 1.4
           does not have the capability Linkage: #Version: 1.3; OpCapability Linkage
           VUID-StandaloneSpirv-None-04635: #Version: 1.3
              OpCapability Addresses; OpMemoryModel Physical64 GLSL450"#,
    );
}

#[test]
fn local_size_id_needs_vulkan_1_3_or_its_flag() {
    let common = r#"#Version: 1.5; OpEntryPoint GLCompute %main "main""#;
    let mode = "OpExecutionModeId %main LocalSizeId %u32_1 %u32_1 %u32_1";
    check(
        "--target-env vulkan1.2",
        common,
        &format!("VUID-RuntimeSpirv-LocalSizeId-06434: {mode}"),
    );
    check("--target-env vulkan1.2 --allow-localsizeid", common, &format!("valid: {mode}"));
    check(VULKAN, common, &format!("valid: {mode}"));
}

#[test]
fn an_entry_point_has_the_function_and_the_modes_that_vulkan_asks() {
    check(
        VULKAN,
        COMPUTE,
        "VUID-StandaloneSpirv-None-04633: %p = OpFunctionParameter %u32
         VUID-StandaloneSpirv-None-04634: %f = OpFunction %void None %main-type; %l = OpLabel
            %again = OpFunctionCall %void %f; OpReturn; OpFunctionEnd; %call = OpFunctionCall %void %f",
    );
    check(
        VULKAN,
        r#"OpEntryPoint Fragment %main "main""#,
        "VUID-StandaloneSpirv-OriginLowerLeft-04653: OpExecutionMode %main OriginLowerLeft
         VUID-StandaloneSpirv-PixelCenterInteger-04654: OpExecutionMode %main {OriginUpperLeft PixelCenterInteger}",
    );
    check(
        VULKAN,
        RAY_GENERATION,
        r#"VUID-StandaloneSpirv-TileShadingQCOM-10686: OpCapability TileShadingQCOM
           VUID-StandaloneSpirv-MaximallyReconvergesKHR-09565: OpExtension "SPV_KHR_maximal_reconvergence"; OpExecutionMode %main MaximallyReconvergesKHR
              %data = OpVariable %CallableDataKHR.u32 CallableDataKHR; OpExecuteCallableKHR %u32_0 %data"#,
    );
}

#[test]
fn a_workgroup_has_a_size_that_suits_its_derivatives() {
    check(
        VULKAN,
        r#"OpEntryPoint GLCompute %main "main""#,
        "VUID-StandaloneSpirv-None-10685: OpNop
         valid: OpDecorate %v3u32_1_2_3 BuiltIn WorkgroupSize
         VUID-StandaloneSpirv-DerivativeGroupQuadsNV-04684: OpCapability ComputeDerivativeGroupQuadsKHR
            OpExecutionMode %main DerivativeGroupQuadsKHR; OpExecutionMode %main LocalSize 4 1 1
         VUID-StandaloneSpirv-DerivativeGroupLinearNV-04778: OpCapability ComputeDerivativeGroupLinearKHR
            OpExecutionMode %main DerivativeGroupLinearKHR; OpExecutionMode %main LocalSize 2 3 1",
    );
    // A comment after a capability keeps the shorthand from adding its extensions.
    check(
        VULKAN,
        r#"OpEntryPoint GLCompute %main "main"; OpCapability ComputeDerivativeGroupQuadsKHR #alone
           OpCapability ComputeDerivativeGroupLinearKHR #alone; OpExtension "SPV_KHR_compute_shader_derivatives""#,
        "valid: OpExecutionMode %main DerivativeGroupLinearKHR; OpExecutionMode %main LocalSize 2 3 2
         VUID-StandaloneSpirv-DerivativeGroupQuadsKHR-10151: OpExecutionMode %main DerivativeGroupQuadsKHR
            OpExecutionMode %main LocalSize 4 1 1
         VUID-StandaloneSpirv-DerivativeGroupLinearKHR-10152: OpExecutionMode %main DerivativeGroupLinearKHR
            OpExecutionMode %main LocalSize 2 3 1",
    );
}

#[test]
fn a_mesh_shader_has_outputs_that_it_only_writes() {
    check(
        VULKAN,
        MESH,
        r#"valid: OpExecutionMode %main {OutputVertices OutputPrimitivesEXT} 1
           VUID-StandaloneSpirv-MeshEXT-07330: OpExecutionMode %main OutputVertices 0; OpExecutionMode %main OutputPrimitivesEXT 1
           VUID-StandaloneSpirv-MeshEXT-07331: OpExecutionMode %main OutputVertices 1; OpExecutionMode %main OutputPrimitivesEXT 0
           VUID-StandaloneSpirv-MeshEXT-07102: OpExecutionMode %main {OutputVertices OutputPrimitivesEXT} 1
              OpCapability MeshShadingNV; OpEntryPoint TaskNV %f "f"; OpExecutionMode %f LocalSize 1 1 1
              %f = OpFunction %void None %main-type; %l = OpLabel; OpReturn; OpFunctionEnd
           VUID-StandaloneSpirv-MeshEXT-07107: OpExecutionMode %main {OutputVertices OutputPrimitivesEXT} 1
              %out = OpVariable %Output.a1f32 Output; OpDecorate %out Location 0; %read = OpLoad %a1f32 %out"#,
    );
}
