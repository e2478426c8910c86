use super::check;

#[test]
fn opencl_functions_have_fixed_widths_and_address_spaces() {
    check(
        "OpCapability {Kernel GenericPointer Vector16 Float16Buffer}
         %g = OpFunctionParameter %CrossWorkgroup.f32
         %k = OpFunctionParameter %UniformConstant.f32
         %s = OpFunctionParameter %UniformConstant.u8
         %gi = OpFunctionParameter %CrossWorkgroup.u32
         %gl = OpFunctionParameter %CrossWorkgroup.u64; %w = OpFunctionParameter %Workgroup.f32
         %in = OpVariable %Input.f32 Input; %h = OpFunctionParameter %CrossWorkgroup.f16
         %fi = OpFunctionParameter %Function.u8",
        "valid: %r = OpExtInst %v2f32 %cl vloadn %u64_0 %g 2
         an integer as wide as a pointer: %r = OpExtInst %v2f32 %cl vloadn %u32_0 %g 2
         be into one of OpenCL's address spaces: %r = OpExtInst %v2f32 %cl vloadn %u64_0 %in 2
         vstore_half needs 32- or 64-bit floats: %r = OpExtInst %void %cl vstore_half %f16_1 %u64_0 %h
         needs a format of bytes in UniformConstant: %r = OpExtInst %u32 %cl printf %fi
         prefetch needs a pointer into CrossWorkgroup: %r = OpExtInst %void %cl prefetch %w %u64_1
         frexp needs a pointer to 32-bit integers: %r = OpExtInst %f32 %cl frexp %f32_1 %gl
         remquo needs a pointer to 32-bit integers: %r = OpExtInst %f32 %cl remquo %f32_1 %f32_1 %gl
         lgamma_r needs a pointer to 32-bit integers: %r = OpExtInst %f32 %cl lgamma_r %f32_1 %gl
         ilogb needs a 32-bit result: %r = OpExtInst %u64 %cl ilogb %f32_1
         ldexp needs a 32-bit exponent: %r = OpExtInst %f32 %cl ldexp %f32_1 %u64_1
         pown needs a 32-bit exponent: %r = OpExtInst %f32 %cl pown %f32_1 %u64_1
         rootn needs a 32-bit exponent: %r = OpExtInst %f32 %cl rootn %f32_1 %u16_1
         an operand as wide as its result: %r = OpExtInst %f32 %cl nan %u64_1
         s_mul24 needs a 32-bit result: %r = OpExtInst %u64 %cl s_mul24 %u64_1 %u64_1
         u_mad24 needs a 32-bit result: %r = OpExtInst %u64 %cl u_mad24 %u64_1 %u64_1 %u64_1
         length needs at most 4 components: %r = OpExtInst %f32 %cl length %v8f32_1_1_1_1_1_1_1_1
         normalize needs at most 4 components: %r = OpExtInst %v8f32 %cl normalize %v8f32_1_1_1_1_1_1_1_1
         distance needs at most 4 components: %r = OpExtInst %f32 %cl distance %v8f32_1_1_1_1_1_1_1_1 %v8f32_1_1_1_1_1_1_1_1
         a condition as wide as its result: %r = OpExtInst %f32 %cl select %f32_1 %f32_1 %u64_1
         and a mask as wide as they: %r = OpExtInst %v3f32 %cl shuffle %v2f32_1_1 %v3u32_1_1_1
         an operand as wide as its result: %r = OpExtInst %u32 %cl popcount %u64_1",
    );
}
