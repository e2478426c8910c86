//! Built-ins, components and locations that no backend could place.

use super::pin;

#[test]
fn interface_ranges() {
    let cases = "
        long_position: OpDecorate %v BuiltIn Position; %v = OpVariable %Output.a1000f32 Output
        integer_position: OpDecorate %v BuiltIn Position; %v = OpVariable %Output.v4u32 Output
        built_in_member: OpMemberDecorate %s 0 BuiltIn PointSize; %s = OpTypeStruct %v2f32
            %v = OpVariable %Output.s Output
        built_in_component: OpDecorate %v BuiltIn Position; OpDecorate %v Component 999
            %v = OpVariable %Output.v4f32 Output
        late_component: OpDecorate %v {Location Component} 3; %v = OpVariable %Output.v4f32 Output
        last_location: OpDecorate %v Location 4294967295; %v = OpVariable %Input.m2v2f32 Input
    ";
    pin("interface_ranges", "OpEntryPoint Vertex %main \"main\"", cases);
}

/// The IR of a shader that copies a built-in of this type to an output.
fn copying(built_in: &str, ty: &str) -> String {
    let text = format!(
        r#"OpCapability {{Float16 StorageInputOutput16}}
        OpEntryPoint Fragment %main "main"; OpExecutionMode %main OriginUpperLeft
        OpDecorate %in BuiltIn {built_in}; OpDecorate %out Location 0
        %in = OpVariable %Input.{ty} Input; %out = OpVariable %Output.{ty} Output
        %x = OpLoad %{ty} %in; OpStore %out %x"#
    );
    let words = crate::translation::words(&text.replace(';', "\n"));
    let translation = spv2ir_frontend::translate(&words, &Default::default()).unwrap();
    assert!(translation.warnings.iter().any(|it| it.message.contains("is converted from that")));
    translation.module.verify().unwrap();
    translation.module.to_string()
}

#[test]
fn a_built_in_that_keeps_its_hlsl_type_is_converted() {
    for (built_in, ty, declaration, conversion) in [
        ("FrontFacing", "u32", "input bool builtin=front_facing", "select %0, i32 1, i32 0"),
        ("FrontFacing", "f32", "input bool builtin=front_facing", "select %0, f32 1.0, f32 0.0"),
        ("FragCoord", "v4f16", "input f32x4 builtin=frag_coord", "f16x4 = fconvert %0"),
    ] {
        let ir = copying(built_in, ty);
        assert!(ir.contains(declaration) && ir.contains(conversion), "{ir}");
    }
}
