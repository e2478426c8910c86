//! `NonUniform`, from any place where a source puts it to each descriptor and access.

mod audit;

use std::collections::BTreeSet;

use spv2ir::ir::{Module, Op};
use spv2ir::passes::{self, lower};
use spv2ir::{Options, assemble, translate, words_from_bytes};
use walkdir::WalkDir;

use audit::{Counts, audit};

const IMAGES: u32 = 0;
const FOG: u32 = 1;
const BUFFERS: u32 = 3;
const OTHERS: u32 = 4;

/// Four arrays of descriptors and a sampler. `%i` and `%j` are divergent, and `%x` is marked.
fn shader(capabilities: &str, body: &str, functions: &str) -> Vec<u32> {
    let bindings: String = (["images", "fog", "sampler", "buffers", "others"].iter().zip(0..))
        .map(|(name, at)| {
            format!("OpDecorate %{name} DescriptorSet 0 OpDecorate %{name} Binding {at}\n")
        })
        .collect();
    let marks = if body.contains("%x =") || functions.contains("%x =") {
        "OpDecorate %x NonUniform"
    } else {
        ""
    };
    let text = format!(
        r#"OpCapability Shader OpCapability ShaderNonUniform OpCapability VariablePointers
        {capabilities}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %id %images %fog %sampler %buffers %others
        OpExecutionMode %main LocalSize 4 1 1
        OpDecorate %id BuiltIn LocalInvocationIndex
        {bindings} {marks}
        OpDecorate %Row ArrayStride 4 OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0
        %void = OpTypeVoid %bool = OpTypeBool %u32 = OpTypeInt 32 0 %f32 = OpTypeFloat 32
        %v2 = OpTypeVector %f32 2 %v4 = OpTypeVector %u32 4
        %zero = OpConstant %u32 0 %one = OpConstant %u32 1 %n = OpConstant %u32 64
        %lod = OpConstant %f32 0 %uv = OpConstantNull %v2
        %Image = OpTypeImage %u32 2D 0 0 0 1 Unknown %Sampler = OpTypeSampler
        %Pair = OpTypeSampledImage %Image %Images = OpTypeArray %Image %n
        %Row = OpTypeArray %u32 %n %Block = OpTypeStruct %Row %Blocks = OpTypeArray %Block %n
        %pImages = OpTypePointer UniformConstant %Images %pImage = OpTypePointer UniformConstant %Image
        %pSampler = OpTypePointer UniformConstant %Sampler %pIn = OpTypePointer Input %u32
        %pBlocks = OpTypePointer StorageBuffer %Blocks %pRow = OpTypePointer StorageBuffer %Row
        %pWord = OpTypePointer StorageBuffer %u32
        %pOwnWord = OpTypePointer Function %u32 %pOwnPointer = OpTypePointer Function %pWord
        %Main = OpTypeFunction %void %Sample = OpTypeFunction %u32 %pImage
        %Write = OpTypeFunction %void %pWord %Find = OpTypeFunction %pWord %u32
        %images = OpVariable %pImages UniformConstant %fog = OpVariable %pImages UniformConstant
        %sampler = OpVariable %pSampler UniformConstant %id = OpVariable %pIn Input
        %buffers = OpVariable %pBlocks StorageBuffer %others = OpVariable %pBlocks StorageBuffer
        %main = OpFunction %void None %Main
        %start = OpLabel
        %own_word = OpVariable %pOwnWord Function %own_pointer = OpVariable %pOwnPointer Function
        %i = OpLoad %u32 %id %j = OpIAdd %u32 %i %one %is_first = OpIEqual %bool %i %zero
        {body}
        OpReturn OpFunctionEnd
        {functions}"#
    );
    assemble(&text).unwrap().into_words()
}

/// A function that samples the image that it is given, through a pair with this name.
fn sample(pair: &str) -> String {
    format!(
        "%sample = OpFunction %u32 None %Sample %slot = OpFunctionParameter %pImage %in = OpLabel
        %image = OpLoad %Image %slot %filter = OpLoad %Sampler %sampler
        {pair} = OpSampledImage %Pair %image %filter
        %texel = OpImageSampleExplicitLod %v4 {pair} %uv Lod %lod
        %red = OpCompositeExtract %u32 %texel 0 OpReturnValue %red OpFunctionEnd"
    )
}

/// The bindings whose descriptors are flagged after `-O`, in a module that passes the audit.
#[track_caller]
fn flagged_bindings(words: &[u32]) -> Vec<u32> {
    audit(words, &mut Counts::default()).unwrap();
    let mut module = translate(words, &Options::default()).unwrap().module;
    passes::optimize(&mut module).unwrap();
    lower::Descriptors::default().run(&mut module).unwrap();
    let flagged = module.insts().filter(|inst| inst.is_non_uniform());
    Vec::from_iter(flagged.filter_map(|inst| inst.binding()).collect::<BTreeSet<_>>())
}

#[track_caller]
fn check(body: &str, functions: &str, expected: &[u32]) {
    assert_eq!(flagged_bindings(&shader("", body, functions)), expected);
}

const STORE_SUM: &str = "%sum = OpIAdd %u32 %a %b
    %out = OpAccessChain %pWord %others %j %zero %zero OpStore %out %sum";

#[test]
fn a_mark_in_a_callee_reaches_the_index_of_each_caller() {
    let body = format!(
        "%p = OpAccessChain %pImage %images %i %a = OpFunctionCall %u32 %sample %p
        %q = OpAccessChain %pImage %fog %j %b = OpFunctionCall %u32 %sample %q {STORE_SUM}"
    );
    check(&body, &sample("%x"), &[IMAGES, FOG]);
}

#[test]
fn a_mark_in_a_caller_reaches_only_its_own_copy_of_the_callee() {
    let body = format!(
        "%x = OpAccessChain %pImage %images %i %a = OpFunctionCall %u32 %sample %x
        %q = OpAccessChain %pImage %fog %j %b = OpFunctionCall %u32 %sample %q {STORE_SUM}"
    );
    check(&body, &sample("%pair"), &[IMAGES]);
}

#[test]
fn a_pointer_keeps_its_mark_into_and_out_of_a_call() {
    let functions = "%write = OpFunction %void None %Write %to = OpFunctionParameter %pWord
        %in = OpLabel OpStore %to %one OpReturn OpFunctionEnd
        %find = OpFunction %pWord None %Find %at = OpFunctionParameter %u32 %in2 = OpLabel
        %found = OpAccessChain %pWord %buffers %at %zero %zero OpReturnValue %found OpFunctionEnd";
    let body = "%x = OpFunctionCall %pWord %find %i %done = OpFunctionCall %void %write %x";
    check(body, functions, &[BUFFERS]);
}

#[test]
fn a_mark_leads_back_through_selects_phis_and_locals() {
    let picks = "%p = OpAccessChain %pWord %buffers %i %zero %zero
        %q = OpAccessChain %pWord %others %j %zero %zero";
    let phi = "OpSelectionMerge %end None OpBranchConditional %is_first %then %end
        %then = OpLabel OpStore %q %i OpBranch %end
        %end = OpLabel %x = OpPhi %pWord %p %start %q %then";
    for (merge, expected) in [
        ("%x = OpSelect %pWord %is_first %p %q", &[BUFFERS, OTHERS][..]),
        (phi, &[BUFFERS, OTHERS]),
        ("OpStore %q %i OpStore %own_pointer %p %x = OpLoad %pWord %own_pointer", &[BUFFERS]),
    ] {
        check(&format!("{picks} {merge} OpStore %x %one"), "", expected);
    }
}

#[test]
fn a_choice_between_fixed_buffers_flags_the_access() {
    let body = "%p = OpAccessChain %pWord %buffers %zero %zero %zero
        %q = OpAccessChain %pWord %buffers %one %zero %zero
        %x = OpSelect %pWord %is_first %p %q OpStore %x %one";
    let words = shader("", body, "");
    assert!(flagged_bindings(&words).is_empty());
    assert_eq!(flagged_ops(&translate(&words, &Options::default()).unwrap().module), [Op::Store]);
}

#[test]
fn a_marked_index_is_followed_through_arithmetic_and_locals() {
    let body = "%x = OpIMul %u32 %i %i OpStore %own_word %x %k = OpLoad %u32 %own_word
        %next = OpIAdd %u32 %k %one %p = OpAccessChain %pWord %buffers %next %zero %zero OpStore %p %one";
    check(body, "", &[BUFFERS]);
}

#[test]
fn a_pointer_that_is_rebuilt_after_its_loop_keeps_its_mark() {
    let body = "OpBranch %head %head = OpLabel %x = OpAccessChain %pWord %buffers %i %zero %zero
        %word = OpLoad %u32 %x %again = OpIEqual %bool %word %zero
        OpLoopMerge %end %head None OpBranchConditional %again %head %end
        %end = OpLabel OpStore %x %zero";
    check(body, "", &[BUFFERS]);
}

#[test]
fn a_mark_does_not_spread_by_a_stored_value_an_offset_or_a_copy() {
    for body in [
        "%x = OpAccessChain %pWord %buffers %i %zero %zero %word = OpLoad %u32 %x
        %to = OpAccessChain %pWord %others %j %zero %word OpStore %to %word",
        "%x = OpAccessChain %pRow %buffers %i %zero %row = OpAccessChain %pRow %others %j %zero
        OpCopyMemory %row %x OpCopyMemory %x %row",
    ] {
        check(body, "", &[BUFFERS]);
    }
}

#[test]
fn merging_keeps_a_flagged_pick_apart_from_an_equal_plain_one() {
    let (plain, marked) = (
        "%p = OpAccessChain %pWord %buffers %i %zero %zero OpStore %p %one",
        "%x = OpAccessChain %pWord %buffers %i %zero %zero OpStore %x %zero",
    );
    for body in [format!("{plain} {marked}"), format!("{marked} {plain}")] {
        let mut module = translate(&shader("", &body, ""), &Options::default()).unwrap().module;
        passes::optimize(&mut module).unwrap();
        assert_eq!(flagged_ops(&module), [Op::Index, Op::Store]);
    }
}

#[test]
fn with_descriptor_heaps_each_dynamic_index_is_flagged() {
    let heaps = r#"OpCapability DescriptorHeapEXT OpExtension "SPV_EXT_descriptor_heap"
        OpExtension "SPV_KHR_untyped_pointers""#;
    let body = "%p = OpAccessChain %pWord %buffers %i %zero %zero OpStore %p %one
        %q = OpAccessChain %pWord %others %one %zero %i OpStore %q %one";
    assert_eq!(flagged_bindings(&shader(heaps, body, "")), [BUFFERS]);
}

fn flagged_ops(module: &Module) -> Vec<Op> {
    module.insts().filter(|inst| inst.is_non_uniform()).map(|inst| inst.op()).collect()
}

#[test]
fn linking_joins_a_flag_to_the_other_end_of_its_path() {
    for (on_index, on_load) in [("non_uniform", ""), ("", "non_uniform")] {
        let mut module: Module = format!(
            r#"var @samplers: resource [4 x sampler] set=0 binding=0
            fn @read(slot: ptr<resource sampler>) import="read"
            fn @f(%i: i32) export="f" {{
              %slot: ptr<resource sampler> = index @samplers, %i {on_index}
              call @read(%slot)
            }}"#
        )
        .parse()
        .unwrap();
        let library = format!(
            r#"fn @read(%slot: ptr<resource sampler>) export="read" {{
              %sampler: sampler = load %slot {on_load}
            }}"#
        );
        passes::link(&mut module, &[&library.parse().unwrap()]).unwrap();
        assert_eq!(flagged_ops(&module), [Op::Index, Op::Load]);
    }
}

#[test]
#[ignore = "needs the modules that .ci/checks/non-uniform names"]
fn real_modules_pass_the_audit() {
    let (mut counts, mut failures) = (Counts::default(), Vec::new());
    let folders = std::env::var_os("MODULES").unwrap();
    for entry in std::env::split_paths(&folders).flat_map(WalkDir::new) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "spv") {
            let words = words_from_bytes(&std::fs::read(&path).unwrap()).unwrap();
            failures.extend(
                audit(&words, &mut counts).err().map(|it| format!("{}: {it}", path.display())),
            );
        }
    }
    println!("{counts:#?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(
        counts.marked_divergent_paths > 0 && counts.decorated_outputs > 0,
        "nothing was checked"
    );
}
