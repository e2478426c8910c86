use super::check;

#[test]
fn operands_have_the_exact_type_and_signedness() {
    check(
        "OpCapability {DotProduct DotProductInputAll DotProductInput4x8BitPacked IntegerFunctions2INTEL ExpectAssumeKHR}
         %u = OpCopyObject %u32 %u32_1; %i = OpCopyObject %i32 %i32_1; %vu = OpUndef %v2u32
         %vi = OpUndef %v2i32; %f = OpCopyObject %f32 %f32_1; %vf = OpUndef %v2f32",
        r#"valid: %r = OpUDiv %u32 %u %u
         the result type must be unsigned: %r = OpUDiv %i32 %i %i
         must have the result's type: %r = OpUDiv %u32 %i %u
         the result type must be unsigned: %r = OpUMod %i32 %i %i
         must have the result's type: %r = OpUMod %u32 %i %u
         must have the result's type: %r = OpExpectKHR %u32 %i %u
         valid: %r = OpBitCount %u32 %i
         must have the result's type: %r = OpBitReverse %u32 %i
         valid: %r = OpBitFieldInsert %u32 %u %u %i %i
         must have the result's type: %r = OpBitFieldInsert %u32 %u %i %i %i
         valid: %r = OpBitFieldSExtract %u32 %u %i %i
         must have the result's type: %r = OpBitFieldSExtract %u32 %i %i %i
         must have the result's type: %r = OpBitFieldUExtract %u32 %i %i %i
         valid: %r = OpConvertFToS %u32 %f
         the result type must be unsigned: %r = OpConvertFToU %i32 %f
         the result type must be unsigned: %r = OpUConvert %i64 %u
         it must work on 32-bit floats: %r = OpQuantizeToF16 %f64 %f64_1
         valid: %S = OpTypeStruct %u32 %u32; %r = OpIAddCarry %S %u %u
         must be unsigned: %S = OpTypeStruct %u32 %u32; %r = OpIAddCarry %S %i %i
         must be unsigned: %S = OpTypeStruct %u32 %u32; %r = OpUMulExtended %S %i %i
         and both members must have one type: %S = OpTypeStruct %u32 %u32
            %r = OpSMulExtended %S %i %i
         must be unsigned: %S = OpTypeStruct %u32 %u32; %r = OpISubBorrow %S %i %i
         and both members must have one type: %S = OpTypeStruct %i32 %i32
            %r = OpIAddCarry %S %u %u
         and both members must have one type: %S = OpTypeStruct %i32 %i32
            %r = OpUMulExtended %S %u %u
         and both members must have one type: %S = OpTypeStruct %i32 %i32
            %r = OpISubBorrow %S %u %u
         valid: %r = OpSDot %u32 %vu %vu
         must be unsigned: %r = OpUDot %u32 %vi %vi
         the result type must be unsigned: %r = OpUDot %i32 %vu %vu
         must be unsigned: %r = OpSUDot %u32 %vi %vi
         valid: %r = OpSDotAccSat %u32 %vu %vu %u
         must have the result's type: %r = OpSDotAccSat %u32 %vu %vu %i
         must have the result's type: %r = OpUDotAccSat %u32 %vu %vu %i
         valid: %r = OpSelect %v2u32 %true %vu %vu
         must have the result's component type: %r = OpCompositeConstruct %v2u32 %u %i
         a vector needs at least two constituents: %r = OpCompositeConstruct %v2u32 %vu
         must have the result's component type: %r = OpVectorShuffle %v2u32 %vu %vi 0 1
         must have the result's component type: %r = OpVectorExtractDynamic %i32 %vu %u
         must have the result's component type: %r = OpVectorInsertDynamic %v2u32 %vu %i %u
         valid: #Version: 1.3; %a = OpUndef %a2u32; %r = OpSelect %u32 %true %u %u
         for a whole composite needs SPIR-V 1.4: #Version: 1.3; %a = OpUndef %a2u32
            %r = OpSelect %v2u32 %true %vu %vu
         valid: %r = OpExtInst %i32 %glsl UMin %i %u
         FindUMsb works only on 32 bits: %r = OpExtInst %i64 %glsl FindUMsb %u64_1
         Sin cannot work on 64-bit floats: %r = OpExtInst %f64 %glsl Sin %f64_1
         valid: %S = OpTypeStruct %f32 %f32; %r = OpExtInst %S %glsl ModfStruct %f
         the exponent must have 32 bits: %S = OpTypeStruct %f32 %i64
            %r = OpExtInst %S %glsl FrexpStruct %f
         valid: OpCapability InterpolationFunction; OpEntryPoint Fragment %main "main"
            OpExecutionMode %main OriginUpperLeft; %v = OpVariable %Input.f32 Input
            %r = OpExtInst %f32 %glsl InterpolateAtCentroid %v
         cannot be used in the vertex stage: OpCapability InterpolationFunction
            OpEntryPoint Vertex %main "main"; %v = OpVariable %Input.f32 Input
            %r = OpExtInst %f32 %glsl InterpolateAtCentroid %v
         valid: %S = OpTypeStruct %u32; %T = OpTypeStruct %u32; %s = OpUndef %S
            %r = OpCopyLogical %T %s
         result type must differ from the operand's: %S = OpTypeStruct %u32; %T = OpTypeStruct %u32
            %s = OpUndef %S; %r = OpCopyLogical %S %s
         must be one type: %S = OpTypeStruct %u32; %T = OpTypeStruct %i32; %s = OpUndef %S
            %r = OpCopyLogical %T %s
         it cannot choose between images or samplers: %I = OpTypeImage %f32 2D 0 0 0 1 Unknown
            %SI = OpTypeSampledImage %I; %x = OpUndef %I; %r = OpSelect %I %true %x %x
         it cannot choose between images or samplers: %I = OpTypeImage %f32 2D 0 0 0 1 Unknown
            %SI = OpTypeSampledImage %I; %x = OpUndef %I; OpBranch %a; %a = OpLabel
            %r = OpPhi %I %x %entry"#,
    );
}

#[test]
fn cooperative_matrices_have_few_operations_and_one_use() {
    check(
        "OpCapability {CooperativeMatrixKHR VulkanMemoryModel}; OpMemoryModel Logical Vulkan
         %A = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_0
         %B = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_1
         %C = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_2
         %I = OpTypeCooperativeMatrixKHR %i32 %u32_3 %u32_8 %u32_8 %u32_0; %a = OpUndef %A
         %b = OpUndef %B; %c = OpUndef %C; %i = OpUndef %I",
        "valid: %r = OpCooperativeMatrixMulAddKHR %C %a %b %c
         must have the use MatrixAKHR: %r = OpCooperativeMatrixMulAddKHR %C %b %a %c
         it cannot work on a cooperative matrix: %r = OpFRem %A %a %a
         FAbs cannot work on a cooperative matrix: %r = OpExtInst %A %glsl FAbs %a",
    );
}
