//! Specialization constants that stay open, through passes, SPIR-V output and `specialize`.

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir::backends::draw::Shader;
use spv2ir::backends::reflect::Reflection;
use spv2ir::backends::{interp, llvm, spirv};
use spv2ir::ir::{Module, Specialization};
use spv2ir::passes::{self, Pass, Runner, lower};
use spv2ir::{Options, Translation};
use spv2ir_generator::{structured, unstructured};

use crate::generated::assert_result;
use crate::sandbox::Sandbox;

/// A shader that writes to `%out`, with `%n` (SpecId 0, unsigned, 4), `%s` (SpecId 1, signed, 2) and
/// `%b` (SpecId 2, true). Lines that start with `OpDecorate` and the like go to their sections.
fn shader(declarations: &str, code: &str) -> String {
    let lines = |starts: &[&str], wanted: bool| {
        let picks = |line: &&str| starts.iter().any(|it| line.trim().starts_with(it)) == wanted;
        declarations.lines().filter(picks).collect::<Vec<_>>().join("\n")
    };
    let early = ["OpExecutionMode", "OpDecorate", "OpMemberDecorate"];
    let size = if declarations.contains("LocalSize") {
        ""
    } else {
        "OpExecutionMode %main LocalSize 1 1 1"
    };
    format!(
        r#"; Version: 1.3
        OpCapability Shader
        OpCapability CooperativeMatrixKHR
        OpCapability GroupNonUniformClustered
        OpCapability VulkanMemoryModel
        OpExtension "SPV_KHR_cooperative_matrix"
        OpExtension "SPV_KHR_vulkan_memory_model"
        OpMemoryModel Logical Vulkan
        OpEntryPoint GLCompute %main "main"
        {size}
        {}
        OpDecorate %n SpecId 0
        OpDecorate %s SpecId 1
        OpDecorate %b SpecId 2
        OpDecorate %words ArrayStride 4
        OpDecorate %Out Block
        OpMemberDecorate %Out 0 Offset 0
        OpDecorate %out DescriptorSet 0
        OpDecorate %out Binding 0
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %int = OpTypeInt 32 1
        %uint3 = OpTypeVector %uint 3
        %u0 = OpConstant %uint 0
        %u1 = OpConstant %uint 1
        %u2 = OpConstant %uint 2
        %u3 = OpConstant %uint 3
        %n = OpSpecConstant %uint 4
        %s = OpSpecConstant %int 2
        %b = OpSpecConstantTrue %bool
        %words = OpTypeRuntimeArray %uint
        %Out = OpTypeStruct %words
        %Out_ptr = OpTypePointer StorageBuffer %Out
        %word_ptr = OpTypePointer StorageBuffer %uint
        %out = OpVariable %Out_ptr StorageBuffer
        %signature = OpTypeFunction %void
        {}
        %main = OpFunction %void None %signature
        %start = OpLabel
        {code}
        OpReturn
        OpFunctionEnd"#,
        lines(&early, true),
        lines(&early, false),
    )
}

/// Code that writes these values to the first words of the output.
fn output(values: &[&str]) -> String {
    let store = |(at, value)| {
        format!("%to{at} = OpAccessChain %word_ptr %out %u0 %u{at}\nOpStore %to{at} {value}\n")
    };
    values.iter().enumerate().map(store).collect()
}

fn open_words(words: &[u32]) -> Translation {
    let translation = spv2ir::translate(words, &Options::default().open_spec_constants(true));
    translation.inspect(|it| it.module.verify().unwrap()).unwrap()
}

fn open(text: &str) -> Translation {
    open_words(spv2ir::assemble(text).unwrap().words())
}

fn values(list: &[(u32, i64)]) -> Specialization {
    list.iter().fold(Specialization::default(), |all, &(id, value)| all.set(id, value))
}

fn run(module: &Module) -> Result<Vec<u32>, interp::Error> {
    let mut dispatch = Dispatch::default();
    let place = Place::Descriptor { set: 0, binding: 0, index: 0 };
    dispatch.buffers.push(Buffer::new(place, vec![0; 16]));
    interp::run(module, &mut dispatch, &interp::Options::default(), &mut std::io::sink())?;
    let words = dispatch.buffers[0].bytes.chunks(4);
    Ok(words.map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect())
}

/// Every way to specialize late gives these words, and the reflection of specializing at once.
#[track_caller]
fn assert_gives(text: &str, list: &[(u32, i64)], expected: &[u32]) {
    let options = list.iter().fold(Options::default(), |all, &(id, it)| all.specialize(id, it));
    let closed = spv2ir::translate(spv2ir::assemble(text).unwrap().words(), &options).unwrap();
    assert_eq!(run(&closed.module).unwrap()[..expected.len()], *expected);
    let Translation { module: plain, warnings, .. } = open(text);
    assert_eq!(warnings, []);
    let mut optimized = plain.clone();
    passes::optimize(&mut optimized).unwrap();
    passes::unroll_loops(&mut optimized, &Default::default()).unwrap();
    let read = optimized.to_string().parse().unwrap();
    let written = [&plain, &optimized].map(|it| open_words(&spirv::emit(it).unwrap()).module);
    for (way, mut module) in [plain, optimized, read].into_iter().chain(written).enumerate() {
        let done = passes::specialize(&mut module, &values(list)).unwrap();
        module.verify().unwrap();
        assert_eq!(run(&module).unwrap()[..expected.len()], *expected, "way {way}\n{module}");
        if way == 0 {
            assert_eq!(Reflection::of(&module), Reflection::of(&closed.module));
            assert_eq!(done.warnings.len(), closed.warnings.len());
        }
    }
}

#[test]
fn each_integer_operation_is_computed_from_the_late_values() {
    let (n, s) = (13_u32, -6_i32);
    for (operation, expected) in [
        ("IAdd %n %s", 7),
        ("ISub %n %s", 19),
        ("IMul %n %s", -78_i32 as u32),
        ("UDiv %n %u3", 4),
        ("UMod %n %u3", 1),
        ("SDiv %n %s", -2_i32 as u32),
        ("SRem %n %s", 1),
        ("SMod %n %s", -5_i32 as u32),
        ("SNegate %s", 6),
        ("Not %n", !n),
        ("ShiftLeftLogical %n %u2", 52),
        ("ShiftRightLogical %s %u1", s as u32 >> 1),
        ("ShiftRightArithmetic %s %u1", -3_i32 as u32),
        ("BitwiseAnd %n %s", n & s as u32),
        ("BitwiseOr %n %s", n | s as u32),
        ("BitwiseXor %n %s", n ^ s as u32),
        ("Select %b %u3 %n", n),
    ] {
        let text = shader(&format!("%x = OpSpecConstantOp %uint {operation}"), &output(&["%x"]));
        assert_gives(&text, &[(0, n.into()), (1, s.into()), (2, 0)], &[expected]);
    }
}

#[test]
fn each_comparison_is_computed_from_the_late_values() {
    for (operation, holds) in [
        ("IEqual %n %u3", true),
        ("INotEqual %n %u3", false),
        ("ULessThan %n %s", true),
        ("SLessThan %n %s", false),
        ("UGreaterThan %n %s", false),
        ("SGreaterThan %n %s", true),
        ("ULessThanEqual %n %u3", true),
        ("SGreaterThanEqual %s %u0", false),
        ("LogicalNot %b", true),
        ("LogicalAnd %b %true", false),
        ("LogicalOr %b %b", false),
        ("LogicalEqual %b %true", false),
        ("LogicalNotEqual %b %true", true),
    ] {
        let declarations = format!(
            "%true = OpConstantTrue %bool
             %holds = OpSpecConstantOp %bool {operation}
             %x = OpSpecConstantOp %uint Select %holds %u2 %u1"
        );
        let text = shader(&declarations, &output(&["%x"]));
        assert_gives(&text, &[(0, 3), (1, -1), (2, 0)], &[1 + u32::from(holds)]);
    }
}

#[test]
fn composites_are_taken_apart_and_put_together() {
    let declarations = "
        %pair = OpTypeArray %uint3 %u2
        %v = OpSpecConstantComposite %uint3 %n %u1 %u2
        %square = OpSpecConstantOp %uint3 IMul %v %v
        %mixed = OpSpecConstantOp %uint3 VectorShuffle %v %square 3 0 5
        %both = OpSpecConstantComposite %pair %v %mixed
        %changed = OpSpecConstantOp %pair CompositeInsert %n %both 1 2
        %chosen = OpSpecConstantOp %pair Select %b %both %changed
        %x = OpSpecConstantOp %uint CompositeExtract %chosen 1 0
        %y = OpSpecConstantOp %uint CompositeExtract %chosen 1 2";
    let text = shader(declarations, &output(&["%x", "%y"]));
    assert_gives(&text, &[(0, 7)], &[49, 4]);
    assert_gives(&text, &[(0, 7), (2, 0)], &[49, 7]);
}

/// Writes 3 to the last element of an array of `%n * 2`, in a function that takes and returns it.
const PASSED_ARRAY: [&str; 2] = [
    "%length = OpSpecConstantOp %uint IMul %n %u2
     %last = OpSpecConstantOp %uint ISub %length %u1
     %array = OpTypeArray %uint %length
     %zeros = OpConstantNull %array
     %array_ptr = OpTypePointer Function %array
     %local_ptr = OpTypePointer Function %uint
     %mapping = OpTypeFunction %array %array
     %mark = OpFunction %array DontInline %mapping
     %given = OpFunctionParameter %array
     %top = OpLabel
     %own = OpVariable %array_ptr Function
     OpStore %own %given
     %end = OpAccessChain %local_ptr %own %last
     OpStore %end %u3
     %marked = OpLoad %array %own
     OpReturnValue %marked
     OpFunctionEnd",
    "%kept = OpVariable %array_ptr Function
     %result = OpFunctionCall %array %mark %zeros
     OpStore %kept %result
     %at = OpAccessChain %local_ptr %kept %last
     %x = OpLoad %uint %at
     %y = OpCompositeExtract %uint %result 1",
];

#[test]
fn an_array_of_open_length_is_passed_and_copied_whole() {
    let text = shader(PASSED_ARRAY[0], &format!("{}\n{}", PASSED_ARRAY[1], output(&["%x", "%y"])));
    for (n, second) in [(1, 3), (4, 0), (100, 0)] {
        assert_gives(&text, &[(0, n)], &[3, second]);
    }
}

#[test]
fn an_array_that_turns_out_empty_is_left_alone() {
    let declarations = "
        OpDecorate %array ArrayStride 4
        OpDecorate %Both Block
        OpMemberDecorate %Both 0 Offset 0
        OpMemberDecorate %Both 1 Offset 4
        OpDecorate %view DescriptorSet 0
        OpDecorate %view Binding 0
        %array = OpTypeArray %uint %s
        %Both = OpTypeStruct %uint %array
        %Both_ptr = OpTypePointer StorageBuffer %Both
        %view = OpVariable %Both_ptr StorageBuffer
        %zeros = OpConstantNull %Both";
    let code = format!("{}OpStore %view %zeros", output(&["%u3", "%u3", "%u3"]));
    let text = shader(declarations, &code);
    assert_gives(&text, &[(1, 1)], &[0, 0, 3]);
    assert_gives(&text, &[(1, 0)], &[0, 3, 3]);
    assert_gives(&text, &[(1, -5)], &[0, 3, 3]);
    let indexed =
        shader(declarations, "%p = OpAccessChain %word_ptr %view %u1 %u2\nOpStore %p %u1");
    assert_gives(&indexed, &[(1, 0)], &[0, 1, 0, 0]);
    let warnings =
        passes::specialize(&mut open(&text).module, &values(&[(1, -5)])).unwrap().warnings;
    assert_eq!(
        warnings,
        ["a length is -5 with the present value of SpecId 1, so 1 stands in for it"]
    );
}

const SIZES: &str = "
    OpDecorate %size BuiltIn WorkgroupSize
    %size = OpSpecConstantComposite %uint3 %n %u2 %u1
    %area = OpSpecConstantOp %uint IMul %n %s
    %tile = OpTypeArray %uint %area
    %tile_ptr = OpTypePointer Workgroup %tile
    %shared_ptr = OpTypePointer Workgroup %uint
    %shared = OpVariable %tile_ptr Workgroup";
const USE_SHARED: &str = "%cell = OpAccessChain %shared_ptr %shared %u0\nOpStore %cell %u0";

#[test]
fn reflection_names_the_constants_behind_each_size() {
    let mut module =
        open_words(&spirv::emit(&open(&shader(SIZES, USE_SHARED)).module).unwrap()).module;
    let entry = Reflection::of(&module).unwrap().entry_points.remove(0);
    assert_eq!((entry.workgroup_size, entry.workgroup_memory), (Some([4, 2, 1]), 32));
    assert_eq!(entry.workgroup_size_constants, [vec![0], vec![], vec![]]);
    assert_eq!(entry.workgroup_memory_constants, [0, 1]);
    passes::specialize(&mut module, &values(&[(0, 16), (1, 3)])).unwrap();
    let entry = Reflection::of(&module).unwrap().entry_points.remove(0);
    assert_eq!((entry.workgroup_size, entry.workgroup_memory), (Some([16, 2, 1]), 192));
    assert!(entry.workgroup_size_constants.is_empty());

    let module = "spec 5 n: u32 = 3 open &n
        struct $Block block { rows: [2 x [&n x f32 stride=4] stride=64] offset=0 }
        var @blocks: uniform [&n x $Block] set=0 binding=0
        entry vertex \"main\" @main
        fn @main() {}";
    let reflection = Reflection::of(&module.parse().unwrap()).unwrap();
    let blocks = &reflection.entry_points[0].descriptors[0];
    assert_eq!((blocks.count, &blocks.ty.length_constants), (Some(3), &vec![vec![5]]));
    assert_eq!(blocks.size_constants, [5]);
    assert_eq!(reflection.structs[0].members[0].ty.length_constants, [vec![], vec![5]]);
    assert!(reflection.spec_constants[0].open);
}

#[test]
fn entry_points_keep_open_workgroup_sizes_of_their_own() {
    let module = "spec 0 n: u32 = 8 open &n
        entry compute \"a\" @a workgroup_size(&n, 1, 1)
        entry compute \"b\" @b workgroup_size=2x2x2
        fn @a() {}
        fn @b() {}";
    let mut module = open_words(&spirv::emit(&module.parse().unwrap()).unwrap()).module;
    passes::specialize(&mut module, &values(&[(0, 32)])).unwrap();
    let sizes: Vec<_> = module.entry_points.iter().map(|it| it.info.workgroup_size).collect();
    assert_eq!(sizes, [Some([32, 1, 1]), Some([2, 2, 2])]);
}

#[test]
fn matrix_sizes_must_agree_only_once_they_are_known() {
    let declarations = "
        %A = OpTypeCooperativeMatrixKHR %uint %u3 %n %n %u0
        %B = OpTypeCooperativeMatrixKHR %uint %u3 %s %n %u1
        %C = OpTypeCooperativeMatrixKHR %uint %u3 %n %n %u2
        %ma = OpConstantComposite %A %u1
        %mb = OpConstantComposite %B %u1
        %mc = OpSpecConstantComposite %C %n";
    let code = "%product = OpCooperativeMatrixMulAddKHR %C %ma %mb %mc
        %x = OpCompositeExtract %uint %product 0";
    let text = shader(declarations, &format!("{code}\n{}", output(&["%x"])));
    let mut module = open_words(&spirv::emit(&open(&text).module).unwrap()).module;
    let refusal = passes::specialize(&mut module.clone(), &values(&[])).unwrap_err().to_string();
    assert!(refusal.contains("sizes must agree"), "{refusal}");
    let refusal = passes::specialize(&mut module.clone(), &values(&[(0, 70_000)])).unwrap_err();
    assert!(refusal.to_string().contains("over the limit"), "{refusal}");
    passes::specialize(&mut module, &values(&[(0, 8), (1, 8)])).unwrap();
    assert!(module.to_string().contains("cmat<8 x 8 x u32 subgroup b>"), "{module}");
}

#[test]
fn a_cluster_size_stays_open() {
    let code = "%x = OpGroupNonUniformIAdd %uint %u3 ClusteredReduce %u3 %n";
    let text =
        shader("OpExecutionMode %main LocalSize 16 1 1", &format!("{code}\n{}", output(&["%x"])));
    for size in [1, 2, 8, 16] {
        assert_gives(&text, &[(0, size)], &[3 * size as u32]);
    }
}

#[test]
fn the_scope_and_the_layout_of_a_matrix_stay_open() {
    let code = "%first = OpAccessChain %word_ptr %out %u0 %u0
        %m = OpCooperativeMatrixLoadKHR %M %first %n %u2
        OpCooperativeMatrixStoreKHR %first %m %u0 %u2";
    let text = shader("%M = OpTypeCooperativeMatrixKHR %uint %s %u2 %u2 %u2", code);
    let open = open_words(&spirv::emit(&open(&text).module).unwrap()).module;
    for (layout, order) in [(0, "order=row_major"), (1, "order=column_major")] {
        let mut module = open.clone();
        passes::specialize(&mut module, &values(&[(0, layout), (1, 3)])).unwrap();
        passes::optimize(&mut module).unwrap();
        let text = module.to_string();
        let loads: Vec<_> = text.lines().filter(|line| line.contains("cmat_load")).collect();
        assert!(
            matches!(loads[..], [it] if it.contains(order) && it.contains("subgroup")),
            "{text}"
        );
        assert!(!text.contains("assume"), "{text}");
    }
}

#[test]
fn a_setting_that_does_not_exist_is_refused_as_in_translation() {
    let load = "%first = OpAccessChain %word_ptr %out %u0 %u0
        %m = OpCooperativeMatrixLoadKHR %M %first %n %u2";
    let reduce = "%sum = OpGroupNonUniformIAdd %uint %three ClusteredReduce %u2 %n";
    let declarations = "%three = OpConstant %uint 3
        %M = OpTypeCooperativeMatrixKHR %uint %three %u2 %u2 %u2";
    for (code, words) in [
        (load, "a cooperative matrix layout is neither row-major nor column-major"),
        (reduce, "a cluster size is not a power of two"),
    ] {
        let text = shader(declarations, code);
        let input = spv2ir::assemble(&text).unwrap().into_words();
        assert!(spv2ir::translate(&input, &Options::default().specialize(0, 3)).is_err());
        let mut module = open(&text).module;
        passes::optimize(&mut module).unwrap();
        let late = passes::specialize(&mut module, &values(&[(0, 3)])).unwrap_err().to_string();
        assert_eq!(late, format!("specialize: {words} with the present value of SpecId 0"));
    }
}

#[test]
fn values_that_make_memory_unsafe_are_refused_as_in_translation() {
    let declarations = "
        OpDecorate %outer ArrayStride 16
        OpDecorate %inner ArrayStride 4
        %inner = OpTypeArray %uint %n
        %outer = OpTypeArray %inner %u2
        %outer_ptr = OpTypePointer Private %outer
        %table = OpVariable %outer_ptr Private";
    let text = shader(declarations, "");
    let words = spv2ir::assemble(&text).unwrap().into_words();
    let early = spv2ir::translate(&words, &Options::default().specialize(0, 9)).unwrap_err();
    let late = passes::specialize(&mut open(&text).module, &values(&[(0, 9)])).unwrap_err();
    for refusal in [early.to_string(), late.to_string()] {
        assert!(refusal.contains("a stride is less than its element"), "{refusal}");
    }
}

#[test]
fn a_constant_whose_value_is_needed_is_fixed_by_name() {
    let barrier = "OpControlBarrier %scope %u2 %u0";
    let text = shader("%scope = OpSpecConstantOp %uint IAdd %s %u0", barrier);
    let Translation { mut module, warnings, .. } = open(&text);
    let messages: Vec<_> = warnings.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(
        messages,
        ["SpecId 1 cannot stay open, so the default is used: OpControlBarrier needs SpecId 1"]
    );
    let is_open: Vec<_> = module.spec_constants.iter().map(|it| it.open.is_some()).collect();
    assert_eq!(is_open, [true, false, true]);
    let bytes = Specialization::default().set_bytes(1, &3_u32.to_ne_bytes());
    let refusal = passes::specialize(&mut module, &bytes).unwrap_err();
    assert!(refusal.to_string().contains("constant 1 is not open"), "{refusal}");

    let sandbox = Sandbox::new().with("in.spvasm", &text);
    let refusal = sandbox.run("-o out.spv in.spvasm").failure(1);
    assert!(refusal.contains("needs SpecId 1") && refusal.contains("--freeze-spec"), "{refusal}");
    sandbox.run("--spec 1=2 -o out.spv in.spvasm").success();
    sandbox.run("--freeze-spec -o out.spv in.spvasm").success();
}

#[test]
fn a_matrix_s_length_is_computed_where_it_is_used() {
    let declarations = "%matrix = OpTypeCooperativeMatrixKHR %uint %u3 %n %n %u2
        %length = OpSpecConstantOp %uint CooperativeMatrixLengthKHR %matrix
        %more = OpSpecConstantOp %uint IAdd %length %n";
    let text = shader(declarations, &output(&["%length", "%more"]));
    // The only invocation holds the whole matrix.
    assert_gives(&text, &[(0, 16)], &[256, 272]);

    let text = shader(&format!("{declarations}\n%array = OpTypeArray %uint %more"), "");
    let refusal = spv2ir::translate(spv2ir::assemble(&text).unwrap().words(), &Options::default());
    assert!(refusal.unwrap_err().to_string().contains("length of a cooperative matrix"));
}

#[test]
fn what_needs_the_values_asks_for_specialize() {
    let module = open(&shader(SIZES, USE_SHARED)).module;
    let lowerings =
        Pass::all().iter().filter(|it| it.name().starts_with("lower") || it.name() == "prepare");
    let mut refusals: Vec<String> = lowerings
        .map(|&pass| Runner::new().run(&mut module.clone(), pass).unwrap_err().to_string())
        .collect();
    refusals.push(lower::Multiview::new(3).run(&mut module.clone()).unwrap_err().to_string());
    refusals.push(run(&module).unwrap_err().to_string());
    let (shader, options) = (Shader::new(&module, None), interp::Options::default());
    let alone = interp::run_stage(shader, &[], &mut Dispatch::default(), &options, &mut Vec::new());
    refusals.push(alone.err().unwrap().to_string());
    let host = llvm::Options::new(llvm::Target::Host);
    refusals.push(llvm::emit(&module, &host).err().unwrap().to_string());
    for refusal in refusals {
        assert!(refusal.ends_with("is open, so the pass `specialize` must run first"), "{refusal}");
    }
}

#[test]
fn the_command_keeps_constants_open_in_spirv_unless_it_is_told_otherwise() {
    let sandbox = Sandbox::new().with("in.spvasm", shader(SIZES, USE_SHARED));
    let after = |flags: &str| {
        sandbox.run(&format!("{flags} -o out.spv in.spvasm")).success();
        sandbox.run("--print --keep-spec-open out.spv").success()
    };
    assert!(after("-O").contains("workgroup_size(&0, i32 2, i32 1)"));
    let partly = after("--spec 0=8");
    assert!(partly.contains("workgroup_size=8x2x1") && partly.contains("spec 1 _: s32 = 2 open"));
    assert!(!after("--freeze-spec").contains("spec "));
    assert!(!sandbox.run("--print in.spvasm").success().contains("open"));
    sandbox.run("--keep-spec-open -o open.ir in.spvasm").success();
    for input in ["in.spvasm", "open.ir"] {
        let late = sandbox.run(&format!("--print --passes specialize --spec 0=8 {input}"));
        assert!(late.success().contains("workgroup [16 x u32]"));
    }
}

#[test]
fn generated_programs_give_their_results_when_specialized_late() {
    for program in (0..40).flat_map(|seed| [structured(seed), unstructured(seed)]) {
        let (words, list) = program.with_spec_constants();
        let (mut module, name) = (open_words(&words).module, program.name());
        passes::optimize(&mut module).unwrap();
        if !program.is_kernel() && list.len() % 2 == 0 {
            module = open_words(&spirv::emit(&module).unwrap()).module;
        }
        assert!(module.spec_constants.iter().all(|it| it.open.is_some()), "{name}");
        let set = |all: Specialization, (id, bytes): &(u32, Vec<u8>)| all.set_bytes(*id, bytes);
        passes::specialize(&mut module, &list.iter().fold(Specialization::default(), set)).unwrap();
        module.verify().unwrap();
        assert_result(&program, &module, 8, &name);
        passes::optimize(&mut module).unwrap();
        assert_result(&program, &module, 8, &name);
    }
}

/// Narrows a vector of the constant with SpecId 3 and a fixed one, which are both `value`.
fn narrowing(mode: &str, value: &str) -> String {
    let declarations = format!(
        "OpExecutionMode %main {mode} 16
        OpDecorate %x SpecId 3
        %float = OpTypeFloat 32
        %half = OpTypeFloat 16
        %float2 = OpTypeVector %float 2
        %half2 = OpTypeVector %half 2
        %x = OpSpecConstant %float {value}
        %fixed = OpConstant %float {value}
        %wide = OpSpecConstantComposite %float2 %x %fixed
        %narrow = OpSpecConstantOp %half2 FConvert %wide"
    );
    let code = format!("%bits = OpBitcast %uint %narrow\n{}", output(&["%bits"]));
    let capabilities = format!("OpCapability Shader\nOpCapability Float16\nOpCapability {mode}");
    (shader(&declarations, &code).replace("OpCapability Shader", &capabilities)).replacen(
        "OpExtension",
        "OpExtension \"SPV_KHR_float_controls\"\nOpExtension",
        1,
    )
}

#[test]
fn a_conversion_follows_the_float_controls() {
    assert_gives(&narrowing("RoundingModeRTE", "1.0009"), &[], &[0x3c01_3c01]);
    assert_gives(&narrowing("RoundingModeRTZ", "1.0009"), &[], &[0x3c00_3c00]);
    assert_gives(&narrowing("DenormPreserve", "0.00001"), &[], &[0x00a8_00a8]);
    assert_gives(&narrowing("DenormFlushToZero", "0.00001"), &[], &[0]);
}

#[test]
fn entry_points_must_agree_on_a_conversion() {
    let text = narrowing("RoundingModeRTZ", "1.0009")
        .replace("%fixed = OpConstant %float 1.0009", "%fixed = OpConstant %float 1")
        .replace("\"main\"", "\"main\"\nOpEntryPoint Vertex %other \"other\"")
        + "\n%other = OpFunction %void None %signature\n%only = OpLabel\nOpReturn\nOpFunctionEnd";
    let words = spv2ir::assemble(&text).unwrap().into_words();
    let early = spv2ir::translate(&words, &Options::default()).unwrap_err();
    let late = passes::specialize(&mut open(&text).module, &values(&[])).unwrap_err();
    for message in [early.to_string(), late.to_string()] {
        assert!(message.contains("float controls of the entry points"), "{message}");
    }
    let chosen = spv2ir::translate(&words, &Options::default().entry_point("main")).unwrap();
    assert_eq!(run(&chosen.module).unwrap()[0], 0x3c00_3c00);
}
