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
