//! GLSL.std.450, OpenCL.std and AMD's sets.

cases! {
    glsl_floats: "
        %{a b c} = OpFunctionParameter %f32
        %* = OpExtInst %f32 %glsl {Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees
            Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Log Exp2 Log2 Sqrt
            InverseSqrt} %a
        %* = OpExtInst %f32 %glsl {Atan2 Pow FMin FMax NMin NMax Step} %a %b
        %* = OpExtInst %f32 %glsl {FClamp NClamp FMix SmoothStep Fma} %a %b %c
        %Ldexp = OpExtInst %f32 %glsl Ldexp %a %i32_-3"

    glsl_integers: "
        %{a b c} = OpFunctionParameter %i32
        %* = OpExtInst %i32 %glsl {SAbs SSign FindILsb FindSMsb FindUMsb} %a
        %* = OpExtInst %i32 %glsl {UMin SMin UMax SMax} %a %b
        %* = OpExtInst %i32 %glsl {UClamp SClamp} %a %b %c"

    glsl_geometry: "
        %{a b c} = OpFunctionParameter %v3f32
        %Length = OpExtInst %f32 %glsl Length %a
        %Distance = OpExtInst %f32 %glsl Distance %a %b
        %Normalize = OpExtInst %v3f32 %glsl Normalize %a
        %* = OpExtInst %v3f32 %glsl {Cross Reflect} %a %b
        %FaceForward = OpExtInst %v3f32 %glsl FaceForward %a %b %c
        %Refract = OpExtInst %v3f32 %glsl Refract %a %b %f64_2"

    glsl_packing: "
        %two = OpFunctionParameter %v2f32
        %four = OpFunctionParameter %v4f32
        %n = OpFunctionParameter %u32
        %double = OpFunctionParameter %f64
        %* = OpExtInst %u32 %glsl {PackSnorm4x8 PackUnorm4x8} %four
        %* = OpExtInst %u32 %glsl {PackSnorm2x16 PackUnorm2x16 PackHalf2x16} %two
        %* = OpExtInst %v4f32 %glsl {UnpackSnorm4x8 UnpackUnorm4x8} %n
        %* = OpExtInst %v2f32 %glsl {UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16} %n
        %halves = OpExtInst %v2u32 %glsl UnpackDouble2x32 %double
        %whole = OpExtInst %f64 %glsl PackDouble2x32 %halves"

    glsl_two_results: "
        %parts = OpTypeStruct %f32 %f32
        %scaled = OpTypeStruct %f32 %i32
        %a = OpFunctionParameter %f32
        %whole = OpVariable %Function.f32 Function
        %exponent = OpVariable %Function.i32 Function
        %Modf = OpExtInst %f32 %glsl Modf %a %whole
        %Frexp = OpExtInst %f32 %glsl Frexp %a %exponent
        %ModfStruct = OpExtInst %parts %glsl ModfStruct %a
        %FrexpStruct = OpExtInst %scaled %glsl FrexpStruct %a
        %second = OpCompositeExtract %f32 %ModfStruct 1
        OpStore %whole %second"

    glsl_matrices: "
        %three = OpFunctionParameter %m3v3f32
        %two = OpFunctionParameter %m2v2f32
        %determinant = OpExtInst %f32 %glsl Determinant %three
        %inverse = OpExtInst %m2v2f32 %glsl MatrixInverse %two"

    interpolation: "
        OpCapability InterpolationFunction
        OpExtension \"SPV_AMD_shader_explicit_vertex_parameter\"
        %amd = OpExtInstImport \"SPV_AMD_shader_explicit_vertex_parameter\"
        OpDecorate %explicit ExplicitInterpAMD
        %{in explicit} = OpVariable %Input.v2f32 Input
        %y = OpAccessChain %Input.f32 %in %u32_1
        %centroid = OpExtInst %f32 %glsl InterpolateAtCentroid %y
        %sample = OpExtInst %v2f32 %glsl InterpolateAtSample %in %u32_3
        %offset = OpExtInst %v2f32 %glsl InterpolateAtOffset %in %v2f32_0_1
        %vertex = OpExtInst %v2f32 %amd InterpolateAtVertexAMD %explicit %u32_2"

    amd_trinary: "
        OpExtension \"SPV_AMD_shader_trinary_minmax\"
        %amd = OpExtInstImport \"SPV_AMD_shader_trinary_minmax\"
        %* = OpExtInst %f32 %amd F{Min Max Mid}3AMD %f32_1 %f32_2 %f32_3
        %* = OpExtInst %u32 %amd {UMin UMax UMid SMin SMax SMid}3AMD %u32_1 %u32_2 %u32_3"

    amd_ballot_and_gcn: "
        OpExtension \"SPV_AMD_{shader_ballot gcn_shader}\"
        %* = OpExtInstImport \"SPV_AMD_{shader_ballot gcn_shader}\"
        %{a b} = OpFunctionParameter %v3f32
        %mask = OpFunctionParameter %u64
        %quad = OpExtInst %v3f32 %shader_ballot SwizzleInvocationsAMD %a %v4u32_3_2_1_0
        %masked = OpExtInst %v3f32 %shader_ballot SwizzleInvocationsMaskedAMD %a %v3u32_31_2_1
        %written = OpExtInst %v3f32 %shader_ballot WriteInvocationAMD %a %b %u32_5
        %below = OpExtInst %u32 %shader_ballot MbcntAMD %mask
        %face = OpExtInst %f32 %gcn_shader CubeFaceIndexAMD %a
        %place = OpExtInst %v2f32 %gcn_shader CubeFaceCoordAMD %a
        %time = OpExtInst %u64 %gcn_shader TimeAMD"

    opencl_floats: "
        OpCapability Kernel
        %{a b c} = OpFunctionParameter %f32
        %*_ = OpExtInst %f32 %cl {acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos
            cosh cospi erfc erf exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint
            round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees radians sign} %a
        %*_ = OpExtInst %f32 %cl {atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag
            nextafter pow powr remainder fmax_common fmin_common step} %a %b
        %*_ = OpExtInst %f32 %cl {fma mad fclamp mix smoothstep} %a %b %c
        %*_ = OpExtInst %f32 %cl {ldexp pown rootn} %a %u32_3
        %ilogb_ = OpExtInst %u32 %cl ilogb %a
        %nan_ = OpExtInst %f32 %cl nan %u32_3"

    opencl_lower_precision: "
        OpCapability Kernel
        %{a b} = OpFunctionParameter %f32
        %half_* = OpExtInst %f32 %cl half_{cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan} %a
        %half_* = OpExtInst %f32 %cl half_{divide powr} %a %b
        %native_* = OpExtInst %f32 %cl native_{cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan} %a
        %native_* = OpExtInst %f32 %cl native_{divide powr} %a %b"

    opencl_geometry: "
        OpCapability Kernel
        %{a b} = OpFunctionParameter %v4f32
        %*_ = OpExtInst %f32 %cl {length fast_length} %a
        %*_ = OpExtInst %f32 %cl {distance fast_distance} %a %b
        %*_ = OpExtInst %v4f32 %cl {normalize fast_normalize} %a
        %cross_ = OpExtInst %v4f32 %cl cross %a %b"

    opencl_integers: "
        OpCapability Kernel
        %{a b c} = OpFunctionParameter %u32
        %*_ = OpExtInst %u32 %cl {s_abs u_abs clz ctz popcount} %a
        %*_ = OpExtInst %u32 %cl {s_abs_diff u_abs_diff s_add_sat u_add_sat s_hadd u_hadd s_rhadd
            u_rhadd s_max u_max s_min u_min s_mul_hi u_mul_hi rotate s_sub_sat u_sub_sat s_mul24
            u_mul24} %a %b
        %*_ = OpExtInst %u32 %cl {s_clamp u_clamp s_mad_sat u_mad_sat s_mad_hi u_mad_hi s_mad24
            u_mad24} %a %b %c
        %*_ = OpExtInst %u64 %cl {s_upsample u_upsample} %a %b"

    opencl_two_results: "
        OpCapability Kernel
        %{a b} = OpFunctionParameter %f32
        %x = OpFunctionParameter %CrossWorkgroup.f32
        %n = OpFunctionParameter %Function.u32
        %*_ = OpExtInst %f32 %cl {fract modf sincos} %a %x
        %*_ = OpExtInst %f32 %cl {frexp lgamma_r} %a %n
        %remquo_ = OpExtInst %f32 %cl remquo %a %b %n"

    opencl_selection: "
        OpCapability Kernel
        %{a b c} = OpFunctionParameter %v2f32
        %mask = OpFunctionParameter %v2u32
        %bits = OpExtInst %v2f32 %cl bitselect %a %b %c
        %by_sign = OpExtInst %v2f32 %cl select %a %b %mask
        %by_value = OpExtInst %f32 %cl select %f32_1 %f32_2 %u32_3
        %of_one = OpExtInst %v2f32 %cl shuffle %a %mask
        %of_two = OpExtInst %v2f32 %cl shuffle2 %a %b %mask"

    opencl_loads_and_stores: "
        OpCapability Kernel
        %n = OpFunctionParameter %u64
        %floats = OpFunctionParameter %CrossWorkgroup.f32
        %halves = OpFunctionParameter %CrossWorkgroup.f16
        %three = OpExtInst %v3f32 %cl vloadn %n %floats 3
        %one = OpExtInst %f32 %cl vload_half %n %halves
        %*_ = OpExtInst %v3f32 %cl {vload_halfn vloada_halfn} %n %halves 3
        %vstoren_ = OpExtInst %void %cl vstoren %three %n %floats
        %vstore_half_ = OpExtInst %void %cl vstore_half %one %n %halves
        %vstore_half_r_ = OpExtInst %void %cl vstore_half_r %one %n %halves RTP
        %*_ = OpExtInst %void %cl {vstore_halfn vstorea_halfn} %three %n %halves
        %*_ = OpExtInst %void %cl {vstore_halfn_r vstorea_halfn_r} %three %n %halves RTN
        %prefetch_ = OpExtInst %void %cl prefetch %floats %n"

    opencl_printf: "
        OpCapability Kernel
        OpDecorate %format Constant
        %format = OpVariable %UniformConstant.a3u8 UniformConstant %a3u8_37_100_0
        %start = OpInBoundsPtrAccessChain %UniformConstant.u8 %format %u64_0 %u64_0
        %status = OpExtInst %u32 %cl printf %start %u32_7"
}
