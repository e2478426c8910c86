use super::check;

/// A function that takes one `%T`.
const CALLEE: &str = "%ft = OpTypeFunction %void %T; %f = OpFunction %void None %ft
    %a = OpFunctionParameter %T; %l = OpLabel; OpReturn; OpFunctionEnd";

#[test]
fn a_call_passes_a_whole_object_of_the_exact_type() {
    check(
        &format!("%T = OpTypePointer Function %u32; {CALLEE}"),
        "valid: %v = OpVariable %T Function; %r = OpFunctionCall %void %f %v
         must have the type: %v = OpVariable %Function.u32 Function; %r = OpFunctionCall %void %f %v
         must be a variable or a parameter: %v = OpVariable %Function.a2u32 Function
            %p = OpAccessChain %T %v %u32_0; %r = OpFunctionCall %void %f %p",
    );
}

#[test]
fn only_some_storage_classes_can_be_passed() {
    check(
        &format!("%T = OpTypePointer Input %u32; {CALLEE}"),
        "Input cannot be passed: %v = OpVariable %T Input; %r = OpFunctionCall %void %f %v",
    );
    check(
        &format!(
            "%T = OpTypePointer StorageBuffer %u32; {CALLEE}
             %v = OpVariable %T StorageBuffer; %r = OpFunctionCall %void %f %v"
        ),
        "valid: OpCapability VariablePointersStorageBuffer
         needs the capability VariablePointersStorageBuffer: OpNoLine",
    );
}

#[test]
fn functions_are_declared_as_their_types_say_and_in_order() {
    check(
        "",
        r#"it cannot point to a function: %ft = OpTypeFunction %u32; %p = OpTypePointer Private %ft
         the function's type says: %p = OpTypePointer Function %u32; %ft = OpTypeFunction %void %p
            %f = OpFunction %void None %ft; %a = OpFunctionParameter %Function.u32
            %l = OpLabel; OpReturn; OpFunctionEnd
         must come before those that have one: OpDecorate %g LinkageAttributes "g" Import
            %f = OpFunction %void None %main-type; %l = OpLabel; OpReturn; OpFunctionEnd
            %g = OpFunction %void None %main-type; OpFunctionEnd
         cannot have LinkageAttributes: OpCapability Linkage; OpEntryPoint Vertex %main "main"
            OpDecorate %main LinkageAttributes "main" Export"#,
    );
}
