//! Arithmetic, logic, comparisons, conversions and matrices.

cases! {
    integers: "
        %{a b} = OpFunctionParameter %u32
        %* = Op{SNegate Not BitReverse BitCount} %u32 %a
        %* = Op{IAdd ISub IMul UDiv SDiv UMod SRem SMod BitwiseAnd BitwiseOr BitwiseXor} %u32 %a %b
        %* = OpShift{LeftLogical RightLogical RightArithmetic} %u32 %a %u8_3
        %* = OpBitField{SExtract UExtract} %u32 %a %u32_4 %u32_8
        %insert = OpBitFieldInsert %u32 %a %b %u32_4 %u32_8"

    carries_and_wide_products: "
        %pair = OpTypeStruct %v2u32 %v2u32
        %{a b} = OpFunctionParameter %v2u32
        %* = Op{IAddCarry ISubBorrow UMulExtended SMulExtended} %pair %a %b
        %high = OpCompositeExtract %v2u32 %SMulExtended 1
        %used = OpNot %v2u32 %high"

    floats: "
        OpCapability {FMAKHR ArithmeticFenceEXT}
        %{a b c} = OpFunctionParameter %v2f32
        %* = Op{FNegate QuantizeToF16 ArithmeticFenceEXT} %v2f32 %a
        %* = Op{FAdd FSub FMul FDiv FRem FMod} %v2f32 %a %b
        %fma = OpFmaKHR %v2f32 %a %b %c
        %dot = OpDot %f32 %a %b
        %scaled = OpVectorTimesScalar %v2f32 %a %dot"

    logic: "
        %{a b} = OpFunctionParameter %v2bool
        %not = OpLogicalNot %v2bool %a
        %* = OpLogical{And Or Equal NotEqual} %v2bool %a %b
        %* = Op{Any All} %bool %a"

    integer_comparisons: "
        %{a b} = OpFunctionParameter %i32
        %* = Op{IEqual INotEqual ULessThan ULessThanEqual UGreaterThan UGreaterThanEqual
            SLessThan SLessThanEqual SGreaterThan SGreaterThanEqual} %bool %a %b"

    float_comparisons: "
        %{a b} = OpFunctionParameter %f32
        %* = OpF{OrdEqual OrdNotEqual OrdLessThan OrdLessThanEqual OrdGreaterThan
            OrdGreaterThanEqual UnordEqual UnordNotEqual UnordLessThan UnordLessThanEqual
            UnordGreaterThan UnordGreaterThanEqual} %bool %a %b
        %* = Op{IsNan IsInf} %bool %a"

    conversions: "
        %x = OpFunctionParameter %f32
        %n = OpFunctionParameter %u32
        %* = OpConvert{FToU FToS} %u16 %x
        %* = OpConvert{UToF SToF} %f64 %n
        %* = Op{UConvert SConvert} %u64 %n
        %narrow = OpFConvert %f16 %x
        %halves = OpBitcast %v2f16 %n
        %signed = OpBitcast %i32 %n
        %used = OpSNegate %i32 %signed"

    narrow_floats: "
        OpCapability {BFloat16TypeKHR BFloat16DotProductKHR Float8EXT}
        OpDecorate %clamped SaturatedToLargestFloat8NormalConversionEXT
        %brain = OpTypeFloat 16 BFloat16KHR
        %brains = OpTypeVector %brain 2
        %e4 = OpTypeFloat 8 Float8E4M3EXT
        %e5 = OpTypeFloat 8 Float8E5M2EXT
        %x = OpFunctionParameter %f32
        %pair = OpFunctionParameter %brains
        %*-x = OpFConvert %{brain e4 e5} %x
        %clamped = OpFConvert %e4 %x
        %dot = OpDot %brain %pair %pair"

    microscaling_formats: "
        OpCapability {Float4EXT Float6EXT Float8UnsignedE8M0EXT MXInt8EXT BitcastExtractEXT}
        OpExtension \"SPV_EXT_ocp_microscaling_types\"
        %fp4 = OpTypeFloat 4 Float4E2M1EXT
        %fp4s = OpTypeVector %fp4 2
        %fp6 = OpTypeFloat 6 Float6E3M2EXT
        %power = OpTypeFloat 8 Float8UnsignedE8M0EXT
        %fixed = OpTypeFloat 8 MXInt8EXT
        %half = OpConstant %fixed -0.5
        %byte = OpFunctionParameter %u8
        %{word offset} = OpFunctionParameter %u32
        %words = OpFunctionParameter %v2u32
        %pair = OpBitcast %fp4s %byte
        %fields = OpBitcastExtractEXT %fp4s %words %offset
        %lowest = OpBitcastExtractEXT %fp6 %word %u32_0
        %scale = OpBitcastExtractEXT %power %word %u32_8
        %*-wide = OpFConvert %f32 %{lowest scale half}"

    decorations_of_results: "
        OpDecorate %exact NoContraction
        OpDecorate %relaxed RelaxedPrecision
        OpDecorate %signed NoSignedWrap
        OpDecorate %unsigned NoUnsignedWrap
        OpDecorate %rounded FPRoundingMode RTZ
        OpCapability StorageInputOutput16
        %out = OpVariable %Output.f16 Output
        %x = OpFunctionParameter %f32
        %n = OpFunctionParameter %u32
        %{exact relaxed} = OpFMul %f32 %x %x
        %{signed unsigned} = OpIAdd %u32 %n %n
        %rounded = OpFConvert %f16 %x
        OpStore %out %rounded"

    fast_math: "
        OpCapability {FloatControls2 GroupNonUniformArithmetic}
        OpDecorate %{strict product sum root} FPFastMathMode None
        OpDecorate %loose FPFastMathMode NotNaN|NotInf|NSZ|AllowRecip
        OpDecorate %free FPFastMathMode AllowContract|AllowReassoc|AllowTransform
        %x = OpFunctionParameter %v2f32
        %matrix = OpFunctionParameter %m2v2f32
        %{strict loose free} = OpFAdd %v2f32 %x %x
        %product = OpMatrixTimesVector %v2f32 %matrix %x
        %root = OpExtInst %v2f32 %glsl Sqrt %x
        %sum = OpGroupNonUniformFAdd %v2f32 %u32_3 Reduce %x"

    integer_dot_products: "
        OpCapability {DotProduct DotProductInputAll DotProductInput4x8BitPacked}
        %{a b} = OpFunctionParameter %v2u16
        %{p q} = OpFunctionParameter %u32
        %* = Op{UDot SDot SUDot} %u32 %a %b
        %*Sat = Op{UDot SDot SUDot}AccSat %u64 %p %q %u64_5 PackedVectorFormat4x8Bit"

    assumptions: "
        OpCapability ExpectAssumeKHR
        %holds = OpFunctionParameter %bool
        OpAssumeTrueKHR %holds
        %likely = OpExpectKHR %bool %holds %true"

    matrices: "
        %tall = OpFunctionParameter %m2v3f32
        %square = OpFunctionParameter %m2v2f32
        %two = OpFunctionParameter %v2f32
        %three = OpFunctionParameter %v3f32
        %scaled = OpMatrixTimesScalar %m2v3f32 %tall %f32_2
        %column = OpMatrixTimesVector %v3f32 %tall %two
        %row = OpVectorTimesMatrix %v2f32 %three %tall
        %product = OpMatrixTimesMatrix %m2v3f32 %tall %square
        %outer = OpOuterProduct %m2v3f32 %three %two
        %wide = OpTranspose %m3v2f32 %tall"

    cooperative_matrices: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel ReplicatedCompositesEXT}
        OpMemoryModel Logical Vulkan
        %left = OpTypeCooperativeMatrixKHR %i8 %u32_3 %u32_16 %u32_8 %u32_0
        %right = OpTypeCooperativeMatrixKHR %u8 %u32_3 %u32_8 %u32_4 %u32_1
        %sum = OpTypeCooperativeMatrixKHR %i32 %u32_3 %u32_16 %u32_4 %u32_2
        %real = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_4 %u32_2
        %ones = OpConstantComposite %sum %i32_1
        %tile = OpVariable %Workgroup.a64v4u32 Workgroup
        %n = OpFunctionParameter %u8
        %start = OpAccessChain %Workgroup.v4u32 %tile %u32_2
        %a = OpCooperativeMatrixLoadKHR %left %start %u32_0 %u32_5 MakePointerVisible|NonPrivatePointer %u32_2
        %b = OpCompositeConstruct %right %n
        %c = OpCooperativeMatrixMulAddKHR %sum %a %b %ones MatrixASignedComponentsKHR|SaturatingAccumulationKHR
        %less = OpISub %sum %c %ones
        %converted = OpConvertSToF %real %less
        %scaled = OpMatrixTimesScalar %real %converted %f32_2
        %length = OpCooperativeMatrixLengthKHR %u32 %real
        %first = OpCompositeExtract %f32 %scaled 0
        %changed = OpCompositeInsert %real %first %scaled 1
        %filled = OpCompositeConstructReplicateEXT %real %first
        %bits = OpBitcast %sum %filled
        OpCooperativeMatrixStoreKHR %start %changed %u32_1 %u32_7"

    cooperative_matrices_through_untyped_pointers: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel UntypedPointersKHR}
        OpMemoryModel Logical Vulkan
        %matrix = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_2
        %buffer = OpUntypedVariableKHR %StorageBuffer.untyped StorageBuffer
        %value = OpCooperativeMatrixLoadKHR %matrix %buffer %u32_0 %u32_32
        OpCooperativeMatrixStoreKHR %buffer %value %u32_1 %u32_64"

    cooperative_matrices_change_their_use: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel CooperativeMatrixConversionsNV}
        OpMemoryModel Logical Vulkan
        %sum = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_2
        %left = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_0
        %narrow = OpTypeCooperativeMatrixKHR %f16 %u32_3 %u32_16 %u32_8 %u32_1
        %wide = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_16 %u32_1
        %whole = OpTypeCooperativeMatrixKHR %i32 %u32_3 %u32_8 %u32_16 %u32_1
        %m = OpFunctionParameter %sum
        %a = OpCooperativeMatrixConvertNV %left %m
        %b = OpFConvert %narrow %m
        %transposed = OpCooperativeMatrixTransposeNV %wide %m
        %truncated = OpCooperativeMatrixTransposeNV %whole %m"

    cooperative_matrices_change_their_use_in_the_ext_form: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel}
        OpCapability CooperativeMatrix{Conversions GetCoordinate}EXT
        OpExtension \"SPV_EXT_cooperative_matrix_maintenance1\"
        OpMemoryModel Logical Vulkan
        OpDecorate %{transposed truncated} CooperativeMatrixTransposeEXT
        %sum = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_2
        %left = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_0
        %wide = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_16 %u32_0
        %whole = OpTypeCooperativeMatrixKHR %u32 %u32_3 %u32_8 %u32_16 %u32_1
        %a = OpFunctionParameter %left
        %m = OpCooperativeMatrixConvertUseEXT %sum %a
        %transposed = OpCooperativeMatrixConvertUseEXT %wide %m
        %truncated = OpConvertFToU %whole %m
        %place = OpCooperativeMatrixGetCoordinateEXT %v2u32 %a %u32_1"

    cooperative_matrix_reductions: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel CooperativeMatrixReductionsEXT}
        OpExtension \"SPV_EXT_cooperative_matrix_maintenance1\"
        OpMemoryModel Logical Vulkan
        %large = OpTypeCooperativeMatrixKHR %i32 %u32_3 %u32_16 %u32_16 %u32_2
        %small = OpTypeCooperativeMatrixKHR %i32 %u32_3 %u32_8 %u32_8 %u32_2
        %binary = OpTypeFunction %i32 %i32 %i32
        %add = OpFunction %i32 None %binary
        %{a b} = OpFunctionParameter %i32
        %start = OpLabel
        %sum = OpIAdd %i32 %a %b
        OpReturnValue %sum
        OpFunctionEnd
        %m = OpFunctionParameter %large
        %rows = OpCooperativeMatrixReduceEXT %large %m Row %add
        %columns = OpCooperativeMatrixReduceEXT %large %m Column %add
        %all = OpCooperativeMatrixReduceEXT %small %m Row|Column %add
        %quads = OpCooperativeMatrixReduceEXT %small %m 2x2 %add"

    a_per_element_operation_is_a_loop: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel CooperativeMatrixPerElementOperationsNV}
        OpMemoryModel Logical Vulkan
        %matrix = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_16 %u32_8 %u32_2
        %signature = OpTypeFunction %f32 %u32 %u32 %f32 %a2f32 %f32
        %add = OpFunction %f32 None %signature
        %{row column} = OpFunctionParameter %u32
        %own = OpFunctionParameter %f32
        %pair = OpFunctionParameter %a2f32
        %other = OpFunctionParameter %f32
        %start = OpLabel
        %sum = OpFAdd %f32 %own %other
        OpReturnValue %sum
        OpFunctionEnd
        %{m n} = OpFunctionParameter %matrix
        %extra = OpFunctionParameter %a2f32
        %result = OpCooperativeMatrixPerElementOpNV %matrix %m %add %extra %n"

    long_vectors: "
        OpCapability LongVectorEXT
        OpDecorate %count SpecId 0
        %count = OpSpecConstant %u32 7
        %long = OpTypeVectorIdEXT %f32 %count
        %a = OpFunctionParameter %long
        %b = OpFunctionParameter %v5f32
        %sum = OpFAdd %long %a %a
        %last = OpCompositeExtract %f32 %sum 6
        %reversed = OpVectorShuffle %v5f32 %b %b 4 3 2 1 0"

    mixed_float_dot_products: "
        OpCapability DotProduct{Float16AccFloat32 Float16AccFloat16 Float8AccFloat32}VALVE
        OpExtension \"SPV_{VALVE_mixed_float_dot_product EXT_float8}\"
        %e4 = OpTypeFloat 8 Float8E4M3EXT
        %e5 = OpTypeFloat 8 Float8E5M2EXT
        %{a b} = OpFunctionParameter %v2f16
        %*s = OpFunctionParameter %v4{e4 e5}
        %wide = OpFDot2MixAcc32VALVE %f32 %a %b %f32_1
        %narrow = OpFDot2MixAcc16VALVE %f16 %a %b %f16_1
        %bytes = OpFDot4MixAcc32VALVE %f32 %e4s %e5s %f32_1"

    intel_integer_functions: "
        OpCapability IntegerFunctions2INTEL
        %{a b} = OpFunctionParameter %u32
        %* = OpUCount{Leading Trailing}ZerosINTEL %u32 %a
        %* = Op{AbsISub AbsUSub IAddSat UAddSat ISubSat USubSat IAverage UAverage IAverageRounded
            UAverageRounded IMul32x16 UMul32x16}INTEL %u32 %a %b"

    poison_and_freeze: "
        OpCapability PoisonFreezeKHR
        OpExtension \"SPV_KHR_poison_freeze\"
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        OpExecutionMode %main ArithmeticPoisonKHR
        OpDecorate %may_wrap NoSignedWrap
        %poison = OpPoisonKHR %a2u32
        %may_wrap = OpIAdd %i32 %i32_1 %i32_2
        %stable = OpFreezeKHR %i32 %may_wrap
        %both = OpFreezeKHR %a2u32 %poison"

    operations_on_constant_cooperative_matrices: "
        OpCapability {CooperativeMatrixKHR VulkanMemoryModel}
        OpMemoryModel Logical Vulkan
        %ints = OpTypeCooperativeMatrixKHR %i32 %u32_3 %u32_8 %u32_8 %u32_2
        %sevens = OpSpecConstantComposite %ints %i32_7
        %zeros = OpConstantNull %ints
        %difference = OpSpecConstantOp %ints ISub %zeros %sevens
        %variable = OpVariable %Private.ints Private %difference"
}
