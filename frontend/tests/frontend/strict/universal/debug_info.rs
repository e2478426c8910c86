use super::check;

#[test]
fn non_semantic_instructions_refer_forward_only_when_they_say_so() {
    check(
        "",
        r#"valid: %S = OpTypeStruct %u32; OpMemberName %S 0 "a"
         it must follow an OpSource: OpSourceContinued "a"
         valid: %ns = OpExtInstImport "NonSemantic.X"
            OpExtension "SPV_KHR_relaxed_extended_instruction"; %r = OpExtInst %void %ns 1 %u32_1
            %later = OpExtInst %void %ns 1
         comes later, which needs OpExtInstWithForwardRefsKHR: %ns = OpExtInstImport "NonSemantic.X"
            OpExtension "SPV_KHR_relaxed_extended_instruction"; %r = OpExtInst %void %ns 1 %later
            %later = OpExtInst %void %ns 1
         non-semantic, and refer to a later id: %ns = OpExtInstImport "NonSemantic.X"
            OpExtension "SPV_KHR_relaxed_extended_instruction"
            %r = OpExtInstWithForwardRefsKHR %void %ns 1 %u32_1; %later = OpExtInst %void %ns 1
         valid: %ns = OpExtInstImport "NonSemantic.ClspvReflection.1"; %r = OpExtInst %void %ns !0
         DebugInfoNone must stand outside a function: %ns = OpExtInstImport "NonSemantic.Shader.DebugInfo.99"
            %r = OpExtInst %void %ns !0"#,
    );
}

#[test]
fn shader_debug_info_has_operands_of_the_right_kinds() {
    check(
        r#"%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"; %s = OpString "a"
         %file = OpExtInst %void %debug DebugSource %s
         %unit = OpExtInst %void %debug DebugCompilationUnit %u32_1 %u32_4 %file %u32_2
         %int = OpExtInst %void %debug DebugTypeBasic %s %u32_32 %u32_4 %u32_0"#,
        r#"valid: %x = OpExtInst %void %debug DebugSource %s %s %s
         DebugSource has too few operands: %x = OpExtInst %void %debug DebugSource
         must be a debug type: %x = OpExtInst %void %debug DebugTypePointer %file %u32_7 %u32_0
         must be a 32-bit unsigned OpConstant: %x = OpExtInst %void %debug DebugTypePointer %int %i32_7 %u32_0
         DebugTypeVector must be from 1 to 4: %x = OpExtInst %void %debug DebugTypeVector %int %u32_5
         an integer, or a variable's debug information: %x = OpExtInst %void %debug DebugTypeArray %int %f32_1
         DebugFunction or a DebugLexicalBlock or a DebugTypeComposite: %x = OpExtInst %void %debug DebugLexicalBlock %file %u32_1 %u32_1 %int
         DebugScope must stand inside a function: %x = OpExtInst %void %debug DebugScope %unit
         must be an OpConstant and an OpString: %x = OpExtInst %void %debug DebugTypeEnum %s %int %file %u32_1 %u32_1 %unit %u32_32 %u32_0 %s %s
         size of DebugTypeEnum must be above 0: %x = OpExtInst %void %debug DebugTypeEnum %s %int %file %u32_1 %u32_1 %unit %u32_0 %u32_0
         must be a DebugTypeComposite or a DebugFunction: %x = OpExtInst %void %debug DebugTypeTemplate %int
         the result type must be void: %x = OpExtInst %u32 %debug DebugInfoNone
         valid: %x = OpExtInst %void %debug DebugLine %file %u32_1 %u32_1 %u32_1 %u32_1
         lines are numbered from 1: %x = OpExtInst %void %debug DebugLine %file %u32_0 %u32_1 %u32_1 %u32_1
         it cannot end before it starts: %x = OpExtInst %void %debug DebugLine %file %u32_1 %u32_1 %u32_2 %u32_1
         valid: %t = OpString "ab"; %f = OpExtInst %void %debug DebugSource %s %t
            %x = OpExtInst %void %debug DebugLine %f %u32_1 %u32_1 %u32_1 %u32_2
         is outside the source text: %t = OpString "ab"
            %f = OpExtInst %void %debug DebugSource %s %t
            %x = OpExtInst %void %debug DebugLine %f %u32_1 %u32_1 %u32_1 %u32_9"#,
    );
}

#[test]
fn opencl_debug_info_has_operands_of_the_right_kinds() {
    check(
        r#"%debug = OpExtInstImport "OpenCL.DebugInfo.100"; %s = OpString "a"
         %file = OpExtInst %void %debug DebugSource %s
         %unit = OpExtInst %void %debug DebugCompilationUnit 1 4 %file GLSL
         %int = OpExtInst %void %debug DebugTypeBasic %s %u32_32 Signed"#,
        "valid: %x = OpExtInst %void %debug DebugTypeVector %int 4
         must be a DebugTypeBasic: %x = OpExtInst %void %debug DebugTypeVector %unit 4
         count of DebugTypeArray must be above 0: %x = OpExtInst %void %debug DebugTypeArray %int %u32_0
         DebugTypeVector has too many operands: %x = OpExtInst %void %debug DebugTypeVector %int !4 !4
         is not defined before this use: %x = OpExtInst %void %debug DebugTypeVector %later 4
            %later = OpExtInst %void %debug DebugTypeBasic %s %u32_32 Signed",
    );
}
