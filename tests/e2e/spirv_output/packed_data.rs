//! Robust raw access chains and microscaling formats give the same words as translated, optimized,
//! prepared and written back.

use spv2ir::ir::Space;
use spv2ir::passes::{Profile, optimize, prepare};
use spv2ir::{Options, assemble, translate};

use super::{run, written_back};

/// Runs a shader whose buffers are `%from` and `%to`. `%first` is the first word of `%from`.
#[track_caller]
fn check(header: &str, declarations: &str, body: &str, [from, expected]: [&[u32]; 2]) {
    let constants: String = (0..=32).map(|n| format!("%c{n} = OpConstant %word {n}\n")).collect();
    let text = format!(
        r#"; Version: 1.6
        OpCapability Shader
        OpCapability RawAccessChainsNV
        {header}
        OpExtension "SPV_NV_raw_access_chains"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %from %to
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %words ArrayStride 4
        OpDecorate %Buffer Block
        OpMemberDecorate %Buffer 0 Offset 0
        OpDecorate %from DescriptorSet 0
        OpDecorate %from Binding 0
        OpDecorate %to DescriptorSet 0
        OpDecorate %to Binding 1
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %bool = OpTypeBool
        %word = OpTypeInt 32 0
        %quad = OpTypeVector %word 4
        %words = OpTypeRuntimeArray %word
        %Buffer = OpTypeStruct %words
        %to_word = OpTypePointer StorageBuffer %word
        %to_quad = OpTypePointer StorageBuffer %quad
        %to_buffer = OpTypePointer StorageBuffer %Buffer
        {constants}
        {declarations}
        %from = OpVariable %to_buffer StorageBuffer
        %to = OpVariable %to_buffer StorageBuffer
        %main = OpFunction %void None %signature
        %start = OpLabel
        %to_first = OpAccessChain %to_word %from %c0 %c0
        %first = OpLoad %word %to_first
        {body}
        OpReturn
        OpFunctionEnd"#
    );
    let words = assemble(&text).unwrap_or_else(|error| panic!("{error}"));
    let translation = translate(words.words(), &Options::default().strict(true));
    let module = translation.unwrap_or_else(|error| panic!("{error}")).module;
    let mut optimized = module.clone();
    optimize(&mut optimized).unwrap();
    let mut robust = Profile::default();
    robust.robustness.spaces = Space::ALL.iter().copied().collect();
    let profiles = Profile::SHIPPED.iter().filter_map(|name| Profile::named(name));
    let prepared = profiles.chain([robust]).map(|profile| {
        let mut module = module.clone();
        prepare(&mut module, &profile).unwrap();
        module
    });
    let cached = spv2ir::ir::Module::from_binary(&module.to_binary()).unwrap();
    for form in prepared.chain([written_back(&module), written_back(&optimized), cached, optimized])
    {
        form.verify().unwrap_or_else(|error| panic!("{error}\n{form}"));
        assert_eq!(run(&form, &[from, &vec![99; expected.len()]])[1], expected, "{form}");
    }
}

#[test]
fn each_component_is_checked_by_itself() {
    let body = "
        %tail = OpRawAccessChainNV %to_quad %from %c0 %c0 %first RobustnessPerComponentNV
        %head = OpRawAccessChainNV %to_quad %to %c0 %c0 %c0 RobustnessPerComponentNV
        %end = OpRawAccessChainNV %to_quad %to %c0 %c0 %c16 RobustnessPerComponentNV
        %read = OpLoad %quad %tail Aligned 4
        OpStore %head %read Aligned 16
        OpStore %end %read Aligned 16";
    check("", "", body, [&[8, 1, 2, 3], &[2, 3, 0, 0, 2, 3, 0]]);
    check("", "", body, [&[0xffff_ff00], &[0; 5]]);
}

#[test]
fn a_store_past_the_end_is_not_read_back() {
    let body = "
        %cell = OpRawAccessChainNV %to_word %from %c8 %first %c4 RobustnessPerElementNV
        OpStore %cell %c7 Aligned 4
        %read = OpLoad %word %cell Aligned 4
        %result = OpAccessChain %to_word %to %c0 %c0
        OpStore %result %read";
    check("", "", body, [&[1, 0, 0, 0], &[7]]);
    check("", "", body, [&[2, 0, 0, 0], &[0]]);
}

#[test]
fn a_robust_chain_outlives_its_loop() {
    let body = "
        OpBranch %loop
        %loop = OpLabel
        %i = OpPhi %word %c0 %start %next %loop
        %element = OpRawAccessChainNV %to_quad %from %c16 %i %c0 RobustnessPerElementNV
        %next = OpIAdd %word %i %c1
        %goes_on = OpULessThan %bool %i %first
        OpLoopMerge %after %loop None
        OpBranchConditional %goes_on %loop %after
        %after = OpLabel
        %read = OpLoad %quad %element Aligned 16
        %result = OpRawAccessChainNV %to_quad %to %c16 %c0 %c0 RobustnessPerElementNV
        OpStore %result %read Aligned 16";
    check("", "", body, [&[1, 0, 0, 0, 4, 5, 6, 7], &[4, 5, 6, 7]]);
    check("", "", body, [&[2, 0, 0, 0, 4, 5, 6, 7], &[0; 4]]);
}

#[test]
fn four_bit_weights_are_unpacked_and_scaled() {
    let header = r#"OpCapability Float4EXT
        OpCapability Float8UnsignedE8M0EXT
        OpCapability BitcastExtractEXT
        OpExtension "SPV_EXT_float8"
        OpExtension "SPV_EXT_ocp_microscaling_types""#;
    let declarations = "
        %float = OpTypeFloat 32
        %floats = OpTypeVector %float 4
        %fp4 = OpTypeFloat 4 Float4E2M1EXT
        %fp4s = OpTypeVector %fp4 4
        %power = OpTypeFloat 8 Float8UnsignedE8M0EXT
        %powers = OpTypeVector %power 4
        %shifts = OpConstantComposite %quad %c0 %c4 %c8 %c12";
    let body = "
        %bytes = OpBitcast %powers %first
        %exponent = OpCompositeExtract %power %bytes 3
        %scale = OpFConvert %float %exponent
        %copies = OpCompositeConstruct %quad %first %first %first %first
        %shifted = OpShiftRightLogical %quad %copies %shifts
        %weights = OpBitcastExtractEXT %fp4s %shifted %c4
        %wide = OpFConvert %floats %weights
        %scaled = OpVectorTimesScalar %floats %wide %scale
        %bits = OpBitcast %quad %scaled
        %result = OpRawAccessChainNV %to_quad %to %c16 %c0 %c0 RobustnessPerElementNV
        OpStore %result %bits Aligned 16";
    check(header, declarations, body, [&[0x8107_d310], &[2.0, 6.0, -12.0, 24.0].map(f32::to_bits)]);
}
