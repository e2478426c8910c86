//! Entry points, their modes, interfaces and stages, and calls.

use spv2ir_frontend::{Options, assemble, translate};

use super::pin;

#[test]
fn entry_points() {
    let cases = r#"
        same_name: OpEntryPoint Vertex %main "main"; OpEntryPoint Vertex %main "main"
        shader_after_kernel: OpCapability {Kernel Shader}; OpEntryPoint {Kernel Vertex} %main "main"
        shader_in_opencl: OpCapability {Kernel Shader}; OpEntryPoint Vertex %main "main"
        kernel_after_shader: OpCapability {Kernel Shader}; OpMemoryModel Logical GLSL450
            OpEntryPoint {Vertex Kernel} %main "main"
        not_a_function: OpEntryPoint Vertex %u32 "main"
        parameters: OpEntryPoint Vertex %main "main"; %x = OpFunctionParameter %f32
        listed_constant: OpEntryPoint Vertex %main "main" %u32_1
        listed_twice: OpEntryPoint Vertex %main "main" %v %v; %v = OpVariable %Input.f32 Input
        listed_private: #Version: 1.3; OpEntryPoint Vertex %main "main" %v
            %v = OpVariable %Private.f32 Private
        unlisted: OpEntryPoint Vertex %main "main" %a; %{a b} = OpVariable %Output.f32 Output
            OpStore %b %f32_1
        unlisted_in_callee: OpEntryPoint Vertex %main "main" %a
            %{a b} = OpVariable %Private.f32 Private; %r = OpFunctionCall %void %f
            %f = OpFunction %void None %main-type; %l = OpLabel
            OpStore %b %f32_1; OpReturn; OpFunctionEnd
        mode_without_entry_point: OpExecutionMode %main OriginUpperLeft
        mode_of_another_stage: OpEntryPoint Vertex %main "main"
            OpExecutionMode %main LocalSize 1 1 1
        no_origin: OpEntryPoint Fragment %main "main"
        two_origins: OpEntryPoint Fragment %main "main"
            OpExecutionMode %main Origin{Upper Lower}Left
        two_sizes: OpEntryPoint GLCompute %main "main"; OpExecutionMode %main LocalSize 1 1 {1 2}
        empty_workgroup: OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main LocalSize 1 0 1
        no_input_primitive: OpCapability Geometry; OpEntryPoint Geometry %main "main"
        return_after_emit: OpCapability MeshShadingEXT; OpEntryPoint TaskEXT %main "main"
            OpEmitMeshTasksEXT %u32_1 %u32_1 %u32_1; OpReturn
        kill_in_vertex: OpEntryPoint Vertex %main "main"; OpKill
        kill_in_callee: OpEntryPoint Vertex %main "main"; %r = OpFunctionCall %void %f
            %f = OpFunction %void None %main-type; %l = OpLabel; OpKill
            OpFunctionEnd
        emit_in_compute: OpCapability Geometry; OpEntryPoint GLCompute %main "main"; OpEmitVertex
        derivative_in_vertex: OpEntryPoint Vertex %main "main"; %d = OpDPdx %f32 %f32_1
        implicit_level_in_compute: OpEntryPoint GLCompute %main "main"
            %t = OpTypeImage %f32 2D 0 0 0 1 Unknown; %st = OpTypeSampledImage %t; %i = OpUndef %st
            %x = OpImageSampleImplicitLod %v4f32 %i %v2f32_0_0"#;
    pin("entry_points", "", cases);
}

#[test]
fn functions() {
    let common = "
        %t = OpTypeFunction %f32 %f32; %f = OpFunction %f32 None %t";
    let cases = "
        missing_parameter: %l = OpLabel; OpReturnValue %f32_1; OpFunctionEnd
        extra_parameter: %{x y} = OpFunctionParameter %f32; OpFunctionEnd
        parameter_type: %x = OpFunctionParameter %u32; OpFunctionEnd
        no_body: %x = OpFunctionParameter %f32; OpFunctionEnd
        no_terminator: %x = OpFunctionParameter %f32; %l = OpLabel; OpFunctionEnd
        outside_block: %x = OpFunctionParameter %f32; OpReturnValue %x; OpFunctionEnd
        returns_nothing: %x = OpFunctionParameter %f32; %l = OpLabel; OpReturn; OpFunctionEnd
        recursion: %x = OpFunctionParameter %f32; %l = OpLabel; %r = OpFunctionCall %f32 %f %x
            OpReturnValue %r; OpFunctionEnd
        argument_count: %x = OpFunctionParameter %f32; %l = OpLabel; OpReturnValue %x
            OpFunctionEnd; %r = OpFunctionCall %f32 %f
        foreign_value: %x = OpFunctionParameter %f32; %l = OpLabel; OpReturnValue %x
            OpFunctionEnd; %y = OpFNegate %f32 %x";
    pin("functions", common, cases);
}

#[test]
fn an_unlisted_variable_joins_the_interface() {
    let text = crate::shorthand::expand(
        "OpEntryPoint Vertex %main \"main\" %listed
        %{listed used unused} = OpVariable %Output.f32 Output
        OpStore %used %f32_1",
    );
    let module = translate(assemble(&text).unwrap().words(), &Options::default()).unwrap().module;
    let interface = module.entry_points[0].interface.iter();
    let names: Vec<_> = interface.map(|&it| module.text(module.variable(it).name)).collect();
    assert_eq!(names, ["listed", "used"]);
}
