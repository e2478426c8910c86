//! What only OpenCL kernels have.

cases! {
    entry_point_and_arguments: "
        OpCapability {Kernel SubgroupDispatch Linkage}
        OpEntryPoint Kernel %main \"main\"
        OpExecutionMode %main ContractionOff
        OpExecutionMode %main VecTypeHint 0x40005
        OpExecutionMode %main SubgroupSize 16
        OpExecutionModeId %main LocalSizeHintId %u32_8 %u32_4 %u32_2
        OpExecutionModeId %main SubgroupsPerWorkgroupId %u32_4
        OpDecorate %id BuiltIn GlobalInvocationId
        OpDecorate %id Constant
        OpDecorate %id LinkageAttributes \"__spirv_BuiltInGlobalInvocationId\" Import
        OpDecorate %record FuncParamAttr ByVal
        OpDecorate %in FuncParamAttr {NoAlias NoCapture NoWrite}
        OpDecorate %in Alignment 16
        OpDecorate %in MaxByteOffset 64
        OpDecorate %scratch Volatile
        OpDecorate %byte FuncParamAttr Sext
        %pair = OpTypeStruct %u8 %u32
        %id = OpVariable %Input.v3u64 Input
        %record = OpFunctionParameter %Function.pair
        %in = OpFunctionParameter %CrossWorkgroup.f32
        %scratch = OpFunctionParameter %Workgroup.f32
        %byte = OpFunctionParameter %u8
        OpStore %scratch %f32_1"

    layout_follows_c: "
        OpCapability {Kernel Vector16}
        OpDecorate %packed CPacked
        OpDecorate %aligned Alignment 64
        OpDecorateId %cell AlignmentId %u32_32
        %{padded packed} = OpTypeStruct %u8 %v3f32 %u16 %v16u8 %v8f64
        %hidden = OpTypeOpaque \"hidden\"
        %aligned = OpVariable %CrossWorkgroup.padded CrossWorkgroup
        %handle = OpFunctionParameter %CrossWorkgroup.hidden
        %tight = OpFunctionParameter %CrossWorkgroup.packed
        %cell = OpVariable %Function.u32 Function
        %padded_size = OpSizeOf %u32 %aligned
        %packed_size = OpSizeOf %u32 %tight
        %sizes = OpISub %u32 %padded_size %packed_size"

    pointer_arithmetic_with_32_bit_addresses: "
        OpCapability Kernel
        OpMemoryModel Physical32 OpenCL
        %base = OpFunctionParameter %CrossWorkgroup.v3f32
        %n = OpFunctionParameter %u32
        %next = OpPtrAccessChain %CrossWorkgroup.v3f32 %base %n
        %y = OpInBoundsPtrAccessChain %CrossWorkgroup.f32 %base %n %u32_1
        %distance = OpPtrDiff %u32 %next %base
        %address = OpConvertPtrToU %u64 %y
        %pointer = OpConvertUToPtr %Workgroup.u8 %n
        %bytes = OpBitcast %CrossWorkgroup.u8 %base
        %number = OpBitcast %u32 %bytes"

    generic_pointers: "
        OpCapability {Kernel GenericPointer}
        %local = OpFunctionParameter %Workgroup.u32
        %generic = OpPtrCastToGeneric %Generic.u32 %local
        %surely = OpGenericCastToPtr %Workgroup.u32 %generic
        %perhaps = OpGenericCastToPtrExplicit %CrossWorkgroup.u32 %generic CrossWorkgroup
        %fence = OpGenericPtrMemSemantics %u32 %generic"

    addresses_in_initializers: "
        OpCapability {Kernel GenericPointer}
        %table = OpVariable %CrossWorkgroup.a4u32 CrossWorkgroup
        %third = OpSpecConstantOp %CrossWorkgroup.u32 InBoundsPtrAccessChain %table %u64_0 %u64_2
        %bytes = OpSpecConstantOp %CrossWorkgroup.u8 Bitcast %third
        %generic = OpSpecConstantOp %Generic.u8 PtrCastToGeneric %bytes
        %null = OpConstantNull %CrossWorkgroup.u8
        %half = OpSpecConstantOp %f32 FDiv %f32_1 %f32_2
        %all = OpTypeStruct %Generic.u8 %CrossWorkgroup.u8 %f32
        %values = OpSpecConstantComposite %all %generic %null %half
        %variable = OpVariable %UniformConstant.all UniformConstant %values"

    saturation_rounding_and_classification: "
        ; Version: 1.2
        OpCapability Kernel
        OpDecorate %{clamped narrowed} SaturatedConversion
        OpDecorate %{clamped up} FPRoundingMode RTP
        OpDecorate %fast FPFastMathMode Fast
        %{a b} = OpFunctionParameter %f32
        %n = OpFunctionParameter %u32
        %clamped = OpConvertFToS %u8 %a
        %narrowed = OpUConvert %u8 %n
        %up = OpConvertUToF %f32 %n
        %* = OpSatConvert{SToU UToS} %u16 %n
        %fast = OpFAdd %f32 %a %b
        %* = Op{IsFinite IsNormal SignBitSet} %bool %a
        %* = Op{Ordered Unordered LessOrGreater} %bool %a %b"

    sized_copies_and_lifetimes: "
        OpCapability Kernel
        %from = OpFunctionParameter %CrossWorkgroup.u8
        %buffer = OpVariable %Function.a8u8 Function
        OpLifetimeStart %buffer 0
        OpCopyMemorySized %buffer %from %u64_8 Aligned 4 Volatile|Aligned 2
        OpLifetimeStop %buffer 0"

    images_and_literal_samplers: "
        OpCapability {Kernel ImageBasic ImageReadWrite LiteralSampler ImageQuery}
        %input = OpTypeImage %void 2D 0 1 0 0 Unknown ReadOnly
        %output = OpTypeImage %void 3D 0 0 0 0 Unknown WriteOnly
        %depths = OpTypeImage %void 2D 1 0 0 0 Unknown ReadWrite
        %sampler = OpTypeSampler
        %texture = OpTypeSampledImage %input
        %nearest = OpConstantSampler %sampler ClampToEdge 0 Nearest
        %smooth = OpConstantSampler %sampler RepeatMirrored 1 Linear
        %in = OpFunctionParameter %input
        %out = OpFunctionParameter %output
        %z = OpFunctionParameter %depths
        %t-* = OpSampledImage %texture %in %{nearest smooth}
        %ints = OpImageSampleExplicitLod %v4u32 %t-nearest %v4u32_1_2_3_0 Lod %f32_0
        %floats = OpImageSampleExplicitLod %v4f32 %t-smooth %v4f32_1_2_3_0 Lod %f32_0
        %depth = OpImageRead %f32 %z %v2u32_1_2
        OpImageWrite %out %v4u32_1_2_3_0 %ints
        %* = OpImageQuery{Format Order} %u32 %in
        %size = OpImageQuerySizeLod %v3u64 %in %u32_0"

    asynchronous_copies: "
        OpCapability Kernel
        %event = OpTypeEvent
        %none = OpConstantNull %event
        %global = OpFunctionParameter %CrossWorkgroup.v2f32
        %local = OpFunctionParameter %Workgroup.v2f32
        %events = OpVariable %Function.event Function
        %in = OpGroupAsyncCopy %event %u32_2 %local %global %u64_64 %u64_3 %none
        %out = OpGroupAsyncCopy %event %u32_2 %global %local %u64_64 %u64_1 %in
        OpStore %events %out
        OpGroupWaitEvents %u32_2 %u32_1 %events"

    untyped_copies_and_prefetches: "
        OpCapability {Kernel UntypedPointersKHR}
        %event = OpTypeEvent
        %none = OpConstantNull %event
        %global = OpFunctionParameter %CrossWorkgroup.untyped
        %local = OpFunctionParameter %Workgroup.untyped
        %bytes = OpFunctionParameter %u64
        OpUntypedPrefetchKHR %global %u64_256 %u32_0 %u32_3 %u32_1
        %in = OpUntypedGroupAsyncCopyKHR %event %u32_2 %local %global %u32_8 %u64_64 %u64_24 %none
        %out = OpUntypedGroupAsyncCopyKHR %event %u32_2 %global %local %u32_32 %u64_64 %bytes %in Volatile Aligned 4
        %fraction = OpExtInst %v2f32 %cl frexp %v2f32_1_2 %local"

    imports_and_exports: "
        OpCapability Kernel
        OpExtension \"SPV_KHR_linkonce_odr\"
        OpDecorate %sine LinkageAttributes \"_Z3sinf\" Import
        OpDecorate %sine FuncParamAttr Zext
        OpDecorate %theirs LinkageAttributes \"theirs\" Import
        OpDecorate %ours LinkageAttributes \"ours\" LinkOnceODR
        %{theirs ours} = OpVariable %CrossWorkgroup.f32 CrossWorkgroup
        %type = OpTypeFunction %u8 %f32
        %sine = OpFunction %u8 None %type
        %angle = OpFunctionParameter %f32
        OpFunctionEnd
        %result = OpFunctionCall %u8 %sine %f32_1"
}

#[test]
fn a_kernel_makes_a_kernel_module_under_any_memory_model() {
    let text = r#"
        OpCapability {Kernel Shader}
        OpMemoryModel Physical64 GLSL450
        OpEntryPoint Kernel %main "main""#;
    let text = super::ir(text, Default::default());
    assert!(text.contains("module kernel64 memory_model=glsl"), "{text}");
}
