//! What the caller's options change.

use spv2ir_frontend::{Options, translate, translate_bytes};
use spv2ir_ir::Stage;

use super::{ir, pin, words};

cases! {
    several_entry_points: "
        OpEntryPoint Vertex %main \"main\" %position
        OpEntryPoint Fragment %paint \"main\" %color
        OpEntryPoint Fragment %paint \"early\" %color
        OpExecutionMode %paint OriginUpperLeft
        %{position color} = OpVariable %Output.v4f32 Output
        %paint = OpFunction %void None %main-type
        %start = OpLabel
        OpStore %color %v4f32_1_0_0_1
        OpReturn
        OpFunctionEnd
        OpStore %position %v4f32_0_0_0_1"

    default_specialization: "
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionModeId %main LocalSizeId %width %u32_2 %u32_1
        OpDecorate %width SpecId 0
        OpDecorate %scale SpecId 1
        OpDecorate %on SpecId 2
        OpDecorate %bias SpecId 3
        %width = OpSpecConstant %u32 8
        %scale = OpSpecConstant %f16 1
        %on = OpSpecConstantFalse %bool
        %bias = OpSpecConstant %i64 0
        %twice = OpSpecConstantOp %u32 IMul %width %u32_2
        %tile = OpTypeArray %f16 %twice
        %shared = OpVariable %Workgroup.tile Workgroup
        %chosen = OpSelect %i64 %on %bias %i64_1
        %scaled = OpFNegate %f16 %scale"

    constant_data: "
        OpCapability ConstantDataKHR
        OpExtension \"SPV_KHR_constant_data\"
        OpDecorate %a5u8 UTFEncodedKHR
        OpDecorate %pair SpecId 4
        %text = OpConstantDataKHR %a5u8 0x6c6c6568 0x6f
        %wide = OpConstantDataKHR %a1u64 1 2
        %pair = OpSpecConstantDataKHR %a2u16 0x00020001
        %a = OpVariable %Private.a5u8 Private %text
        %b = OpVariable %Private.a1u64 Private %wide
        %c = OpVariable %Private.a2u16 Private %pair"
}

const ENTRY_POINTS: &str = INPUTS[0].1;
const SPECIALIZABLE: &str = INPUTS[1].1;
const DATA: &str = INPUTS[2].1;

#[test]
fn a_name_and_a_stage_pick_an_entry_point_and_what_it_reaches() {
    let options = Options::default().entry_point("main").stage(Stage::Fragment);
    pin(module_path!(), "one_entry_point", &ir(ENTRY_POINTS, options));
}

#[test]
fn a_parameter_may_be_decorated_in_a_function_that_is_imported_or_not_reached() {
    let text = "
        OpCapability Linkage
        OpEntryPoint GLCompute %main \"main\"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %imported LinkageAttributes \"imported\" Import
        OpDecorate %{a b} Restrict
        OpDecorate %{a b} Volatile
        %signature = OpTypeFunction %void %Workgroup.u32
        %imported = OpFunction %void None %signature
        %a = OpFunctionParameter %Workgroup.u32
        OpFunctionEnd
        %unused = OpFunction %void None %signature
        %b = OpFunctionParameter %Workgroup.u32
        %start = OpLabel
        OpReturn
        OpFunctionEnd";
    assert_eq!(ir(text, Options::default()), ir(text, Options::default().entry_point("main")));
    let by_value = words(&text.replace("%Workgroup.u32", "%u32"));
    let error = translate(&by_value, &Options::default().strict(true)).unwrap_err();
    assert!(error.to_string().contains("Restrict has no meaning"), "{error}");
}

fn specialized() -> Options {
    Options::default().specialize(0, 32).specialize(1, 2.5).specialize(2, true).specialize(3, -2)
}

#[test]
fn specialization_reaches_lengths_and_workgroup_sizes() {
    pin(module_path!(), "specialized", &ir(SPECIALIZABLE, specialized()));
}

#[test]
fn bytes_specialize_as_values_do_and_ignore_absent_ids() {
    let options = Options::default()
        .specialize_bytes(0, &32u32.to_ne_bytes())
        .specialize_bytes(1, &0x4100u16.to_ne_bytes())
        .specialize_bytes(2, &1u32.to_ne_bytes())
        .specialize_bytes(3, &(-2i64).to_ne_bytes())
        .specialize_bytes(99, &[1]);
    assert_eq!(ir(SPECIALIZABLE, options), ir(SPECIALIZABLE, specialized()));
}

#[test]
fn data_is_specialized_by_as_many_bytes_as_it_has() {
    let bytes = [7u16, 8].map(u16::to_ne_bytes).concat();
    let options = |bytes| Options::default().specialize_bytes(4, bytes);
    assert_eq!(
        ir(DATA, options(&bytes)),
        ir(&DATA.replace("0x00020001", "0x00080007"), Options::default())
    );
    let error = translate(&words(DATA), &options(&bytes[1..])).unwrap_err();
    assert_eq!(error.to_string(), "the specialization constant 4 takes 4 bytes of data");
}

#[test]
fn descriptor_sizes_lay_out_the_heaps() {
    let text = "
        OpCapability DescriptorHeapEXT
        %image = OpTypeImage %f32 2D 0 0 0 1 Unknown
        %sampler = OpTypeSampler
        %buffer = OpTypeBufferEXT Uniform
        %*_size = OpConstantSizeOfEXT %u32 %{image sampler buffer}
        %sizes = OpConstantComposite %v3u32 %image_size %sampler_size %buffer_size
        %variable = OpVariable %Private.v3u32 Private %sizes";
    pin(
        module_path!(),
        "descriptor_sizes",
        &ir(text, Options::default().descriptor_sizes(48, 16, 8)),
    );
}

#[test]
fn a_repaired_pointer_follows_its_variable() {
    let text = "
        %table = OpVariable %Workgroup.a4u32 Workgroup
        %cell = OpAccessChain %Function.u32 %table %u32_1
        %same = OpCopyObject %Function.u32 %cell
        OpStore %same %u32_7";
    let right = text.replace("%Function", "%Workgroup");
    assert!(translate(&words(text), &Options::default()).is_err());
    assert_eq!(
        ir(text, Options::default().fix_storage_class(true)),
        ir(&right, Options::default())
    );
}

#[test]
fn either_byte_order_gives_the_same_ir() {
    let (words, options) = (words(ENTRY_POINTS), Options::default());
    let expected = translate(&words, &options).unwrap().module.to_string();
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<u8> = words.iter().copied().flat_map(to_bytes).collect();
        assert_eq!(translate_bytes(&bytes, &options).unwrap().module.to_string(), expected);
    }
    let swapped: Vec<u32> = words.iter().map(|word| word.swap_bytes()).collect();
    assert_eq!(translate(&swapped, &options).unwrap().module.to_string(), expected);
}
