use super::check_variable;

/// The built-in that a VUID is about.
fn subject(vuid: &str) -> &str {
    vuid.split('-').nth(1).unwrap()
}

#[test]
fn a_mesh_shader_has_a_built_in_for_each_primitive() {
    for (ty, [decoration, of_type, length, block_length]) in [
        (
            "bool",
            [
                "VUID-CullPrimitiveEXT-CullPrimitiveEXT-07038",
                "VUID-CullPrimitiveEXT-CullPrimitiveEXT-07036",
                "VUID-CullPrimitiveEXT-CullPrimitiveEXT-10589",
                "VUID-CullPrimitiveEXT-CullPrimitiveEXT-10590",
            ],
        ),
        (
            "u32",
            [
                "VUID-Layer-Layer-07039",
                "VUID-Layer-Layer-10592",
                "VUID-Layer-Layer-10593",
                "VUID-Layer-Layer-10594",
            ],
        ),
        (
            "u32",
            [
                "VUID-PrimitiveId-PrimitiveId-07040",
                "VUID-PrimitiveId-PrimitiveId-10595",
                "VUID-PrimitiveId-PrimitiveId-10596",
                "VUID-PrimitiveId-PrimitiveId-10597",
            ],
        ),
        (
            "u32",
            [
                "VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-07059",
                "VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-10598",
                "VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-10599",
                "VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-10600",
            ],
        ),
        (
            "u32",
            [
                "VUID-ViewportIndex-ViewportIndex-07060",
                "VUID-ViewportIndex-ViewportIndex-10601",
                "VUID-ViewportIndex-ViewportIndex-10602",
                "VUID-ViewportIndex-ViewportIndex-10603",
            ],
        ),
    ] {
        let name = subject(decoration);
        let variable = format!("OpDecorate %v BuiltIn {name}; OpDecorate %v PerPrimitiveEXT");
        let block = format!(
            "OpDecorate %s Block; OpMemberDecorate %s 0 BuiltIn {name}
             OpMemberDecorate %s 0 PerPrimitiveEXT"
        );
        check_variable(
            &format!(
                "OpCapability FragmentShadingRateKHR; OpExecutionMode %main OutputPoints
                %s = OpTypeStruct %{ty}"
            ),
            &format!(
                "valid: MeshEXT Output a2{ty}; {variable}
                 valid: MeshEXT Output a2s; {block}
                 {decoration}: MeshEXT Output a2{ty}; OpDecorate %v BuiltIn {name}
                 {of_type}: MeshEXT Output a2f32; {variable}
                 {of_type}: MeshEXT Output {ty}; {variable}
                 {length}: MeshEXT Output a3{ty}; {variable}
                 {block_length}: MeshEXT Output a3s; {block}"
            ),
        );
    }
}

#[test]
fn a_mesh_shader_writes_arrays_that_a_fragment_shader_reads() {
    check_variable(
        "OpCapability MeshShadingEXT; OpDecorate %v Location 0; OpDecorate %v PerPrimitiveEXT",
        "valid: Fragment Input f32
         only an Input can be PerPrimitiveEXT: Fragment Output f32
         must be an array: MeshEXT Output f32; OpExecutionMode %main OutputPoints",
    );
}

#[test]
fn only_a_mesh_shader_culls_primitives() {
    check_variable(
        "OpCapability MeshShadingEXT; OpDecorate %v BuiltIn CullPrimitiveEXT
         OpDecorate %v PerPrimitiveEXT",
        "VUID-CullPrimitiveEXT-CullPrimitiveEXT-07034: Vertex Output a2bool
         VUID-CullPrimitiveEXT-CullPrimitiveEXT-07035: Vertex Input a2bool
         VUID-CullPrimitiveEXT-CullPrimitiveEXT-10591: MeshEXT Output a2bool
            OpExecutionMode %main OutputPoints; %w = OpVariable %Output.a2bool Output
            OpDecorate %w BuiltIn CullPrimitiveEXT; OpDecorate %w PerPrimitiveEXT",
    );
}

#[test]
fn indices_suit_the_primitives_of_their_mesh() {
    for (mode, ty, [stage, of_mode, class, of_type, length]) in [
        (
            "OutputPoints",
            "u32",
            [
                "VUID-PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-07041",
                "VUID-PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-07042",
                "VUID-PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-07043",
                "VUID-PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-07044",
                "VUID-PrimitivePointIndicesEXT-PrimitivePointIndicesEXT-07046",
            ],
        ),
        (
            "OutputLinesEXT",
            "v2u32",
            [
                "VUID-PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-07047",
                "VUID-PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-07048",
                "VUID-PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-07049",
                "VUID-PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-07050",
                "VUID-PrimitiveLineIndicesEXT-PrimitiveLineIndicesEXT-07052",
            ],
        ),
        (
            "OutputTrianglesEXT",
            "v3u32",
            [
                "VUID-PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-07053",
                "VUID-PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-07054",
                "VUID-PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-07055",
                "VUID-PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-07056",
                "VUID-PrimitiveTriangleIndicesEXT-PrimitiveTriangleIndicesEXT-07058",
            ],
        ),
    ] {
        let other = if mode == "OutputPoints" { "OutputLinesEXT" } else { "OutputPoints" };
        check_variable(
            &format!("OpCapability MeshShadingEXT; OpDecorate %v BuiltIn {}", subject(stage)),
            &format!(
                "valid: MeshEXT Output a2{ty}; OpExecutionMode %main {mode}
                 {stage}: Vertex Output a2{ty}
                 {of_mode}: MeshEXT Output a2{ty}; OpExecutionMode %main {other}
                 {class}: MeshEXT Input a2{ty}; OpExecutionMode %main {mode}
                 {of_type}: MeshEXT Output {ty}; OpExecutionMode %main {mode}
                 {length}: MeshEXT Output a3{ty}; OpExecutionMode %main {mode}"
            ),
        );
    }
}

#[test]
fn a_built_in_for_each_view_is_decorated_so() {
    for (ty, [stage, class, decoration, of_type]) in [
        (
            "a2a2f32",
            [
                "VUID-ClipDistancePerViewNV-ClipDistancePerViewNV-04192",
                "VUID-ClipDistancePerViewNV-ClipDistancePerViewNV-04193",
                "VUID-ClipDistancePerViewNV-ClipDistancePerViewNV-04194",
                "VUID-ClipDistancePerViewNV-ClipDistancePerViewNV-04195",
            ],
        ),
        (
            "a2a2f32",
            [
                "VUID-CullDistancePerViewNV-CullDistancePerViewNV-04201",
                "VUID-CullDistancePerViewNV-CullDistancePerViewNV-04202",
                "VUID-CullDistancePerViewNV-CullDistancePerViewNV-04203",
                "VUID-CullDistancePerViewNV-CullDistancePerViewNV-04204",
            ],
        ),
        (
            "a2u32",
            [
                "VUID-LayerPerViewNV-LayerPerViewNV-04277",
                "VUID-LayerPerViewNV-LayerPerViewNV-04278",
                "VUID-LayerPerViewNV-LayerPerViewNV-04279",
                "VUID-LayerPerViewNV-LayerPerViewNV-04280",
            ],
        ),
    ] {
        check_variable(
            &format!("OpCapability MeshShadingNV; OpDecorate %v BuiltIn {}", subject(stage)),
            &format!(
                "valid: MeshNV Output {ty}; OpDecorate %v PerViewNV
                 warns {stage}: Vertex Output {ty}
                 warns {class}: MeshNV Input {ty}
                 warns {decoration}: MeshNV Output {ty}
                 warns {of_type}: MeshNV Output {}",
                &ty[ty.len() - 3..]
            ),
        );
    }
}
