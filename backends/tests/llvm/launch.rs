//! The launch ABI, and the engine that follows it.

use spv2ir_backends::dispatch::{Buffer, Dispatch, Place};
use spv2ir_backends::llvm::{self, Engine, Options, RunError, Staging, Target};

use crate::{dispatch, emit, interpret, parse, tools};

const SHADER: &str = r#"
struct $Data block { x: u32 offset=0 }
struct $Push block { at: u64 offset=8 }
var @many: storage [$Data] set=0 binding=4
var @one: uniform $Data set=1 binding=0
var @push: push_constant $Push
entry compute "main" @main workgroup_size=2x1x1
fn @main() {
  %index: i32 = load_at @push, i32 0 align=4
  %x: i32 = load_at @one, i32 0 align=4
  %buffer: ptr<storage $Data> = index @many, %index
  store_at %buffer, i32 0, %x align=4
}"#;

fn words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

#[test]
fn a_shader_takes_a_descriptor_table_and_its_push_constants() {
    let program = llvm::emit(&parse(SHADER), &Options::new(Target::Nvptx)).unwrap();
    assert_eq!(
        program.kernels[0].to_string(),
        "entry point \"main\", in workgroups of 2x1x1
  argument 0: the descriptor table's address, size 8
  argument 1: the push constants, size 16
  descriptor 0: set 0 binding 4, an array
  descriptor 1: set 1 binding 0"
    );
    let mut job = Dispatch::default();
    job.push = vec![1];
    job.buffers = vec![
        Buffer::new(Place::Descriptor { set: 0, binding: 4, index: 1 }, vec![7; 4]),
        Buffer::new(Place::PushAddress(8), vec![8; 4]),
    ];
    let error = Staging::new(&program.kernels[0], &job).unwrap_err();
    assert_eq!(error.to_string(), "nothing is bound at set 1 binding 0");

    job.buffers.push(Buffer::new(Place::Descriptor { set: 1, binding: 0, index: 0 }, vec![9; 12]));
    let staging = Staging::new(&program.kernels[0], &job).unwrap();
    let memory = staging.memory(0x1000);
    assert_eq!(words(&memory[..64]), [2, 2, 0x1180, 12, 0, 0, 0x1080, 4]);
    assert_eq!(words(&staging.arguments(0x1000).concat()), [0x1000, 1, 0x1100]);
    assert_eq!(staging.read_back(&memory)[2].bytes, [9; 12]);
}

#[test]
fn a_name_stays_text_and_gives_a_symbol_of_its_own() {
    let module = parse(
        r#"entry compute "a b" @f workgroup_size=1x1x1
           entry compute "a\nb" @f workgroup_size=1x1x1
           entry compute "__nv_sinf" @f workgroup_size=1x1x1
           fn @f() {}"#,
    );
    let program = llvm::emit(&module, &Options::new(Target::Nvptx)).unwrap();
    let symbols: Vec<_> = program.kernels.iter().map(|kernel| kernel.symbol.as_str()).collect();
    assert_eq!(symbols, ["a_b", "a_b_1", "k___nv_sinf"]);
    assert!(program.text.contains("; entry point \"a\\nb\""));
}

#[test]
fn float_flags_follow_the_instruction_and_then_the_entry_point() {
    let flags = |modes: &str, qualifiers: &str| {
        let module = parse(&format!(
            "module kernel64 memory_model=opencl
             entry kernel \"main\" @main {modes}
             fn @main(%out: ptr<global f32>, %x: f32) {{
               %sum = fadd %x, %x {qualifiers}
               store %out, %sum
             }}"
        ));
        let text = emit(&module, Target::Amdgpu);
        text.split_once("fadd").unwrap().1.split_once(" float").unwrap().0.trim().to_owned()
    };
    assert_eq!(flags("", ""), "contract");
    assert_eq!(flags("", "exact"), "");
    assert_eq!(flags("contraction_off", ""), "");
    assert_eq!(flags("f32_fast_math=reciprocal", ""), "arcp");
    assert_eq!(flags("f32_fast_math=no_nan", "fast_math=no_inf"), "");
    assert_eq!(flags("f32_fast_math=no_nan", ""), "");
    assert_eq!(flags("f16_fast_math=reciprocal", ""), "");
    assert_eq!(flags("f32_fast_math=reciprocal", "fast_math=reassociate"), "reassoc");
}

#[test]
fn a_shaders_fmad_is_fused_when_it_may_not_be_contracted_at_will() {
    let is_fused = |modes: &str, qualifiers: &str| {
        let module = parse(&format!(
            "var @cell: workgroup f32
             entry compute \"main\" @main workgroup_size=1x1x1 {modes}
             fn @main() {{
               %x = load @cell
               %sum = fmad %x, %x, %x {qualifiers}
               store @cell, %sum
             }}"
        ));
        emit(&module, Target::Host).contains("llvm.fma.")
    };
    assert!(!is_fused("", "") && !is_fused("f32_fast_math=contract", ""));
    assert!(is_fused("", "exact") && is_fused("f32_fast_math=no_nan", ""));
}

fn kernel(body: &str) -> spv2ir_ir::Module {
    parse(&format!(
        "module kernel64 memory_model=opencl
         entry kernel \"main\" @main f32_controls=flush_denorms
         fn @main(%out: ptr<global i64>) {{\n{body}\n}}"
    ))
}

#[test]
fn a_missing_compiler_is_named() {
    let (mut job, scratch) = (dispatch([1; 3], &[&[0]]), tempfile::tempdir().unwrap());
    let error =
        Engine::new("no-such-clang").run(&kernel(""), &mut job, scratch.path()).unwrap_err();
    assert!(error.to_string().starts_with("cannot run \"no-such-clang\": "), "{error}");
}

#[test]
#[ignore = "needs clang"]
fn a_program_that_crashes_or_never_ends_is_an_error() {
    let run = |body| tools::run(&kernel(body), &dispatch([1; 3], &[&[0]]), 2);
    assert!(matches!(run("unreachable"), Err(RunError::Crashed(_))));
    assert!(matches!(run("loop {}\n unreachable"), Err(RunError::TimedOut(2))));
}

#[test]
#[ignore = "needs clang"]
fn denormals_are_flushed_on_demand() {
    let (least_normal, denormal) = (f32::MIN_POSITIVE.to_bits().into(), 0x8001_16c2);
    for (op, input, output) in [
        ("fmul %x, f32 -0.5", least_normal, 0x8000_0000),
        ("fneg %x", denormal, 0),
        ("fabs %x", denormal, 0),
        ("fsign %x", denormal, 0x8000_0000),
    ] {
        let module = kernel(&format!(
            "%x: f32 = load_at %out, i64 0 align=8
             %y = {op}
             store_at %out, i64 0, %y align=8"
        ));
        assert_eq!(tools::run_natively(&module, &dispatch([1; 3], &[&[input]])), [output], "{op}");
    }
}

#[test]
#[ignore = "needs clang, llc and ptxas"]
fn a_format_prints_what_it_is_given_and_asks_for_no_more() {
    let module = kernel(
        r#"debug_printf i32 -2, f32x2 (0.5, 3.0), i32 65, i32 511 format="%d %5.1v2f %c %hhx 5%% %n %s""#,
    );
    let (_, printed) = tools::run(&module, &dispatch([1; 3], &[&[0]]), 60).unwrap();
    assert_eq!(printed, "-2   0.5,  3.0 A ff 5% %n %s\n");
    tools::compile_for_gpus(&module);
}

#[test]
fn a_kernel_s_literal_strings_become_part_of_the_format() {
    let module = parse(
        "module kernel64 memory_model=opencl
         var @text: constant [6 x i8] = [6 x i8] {i8 37, i8 115, i8 0, i8 37, i8 110, i8 0}
         entry kernel \"main\" @main
         fn @main() {
           %format: ptr<constant i8> = cast @text
           %string: ptr<constant i8> = index @text, i32 3
           %status: i32 = printf %format, %string
         }",
    );
    assert!(emit(&module, Target::Nvptx).contains(r#"constant [4 x i8] c"\25\25\6E\00""#));
}

/// Each function calls the next twice, and the last is so long that inlining cannot pay for all.
fn tree_of_calls() -> spv2ir_ir::Module {
    let level = |n: u32| {
        format!(
            "fn @f{n}(%x: i64) -> i64 {{
               %low = and %x, 1
               %odd = ine %low, 0
               %rest = ushr %x, i32 1
               if %odd {{
                 %a: i64 = call @f{next}(%rest)
                 return %a
               }}
               %b: i64 = call @f{next}(%rest)
               return %b
             }}\n",
            next = n + 1
        )
    };
    parse(&format!(
        "module kernel64 memory_model=opencl
         var @ballast: global i64
         var @bias: private i64 = i64 100
         entry kernel \"main\" @main
         fn @main(%out: ptr<global i64>) {{
           %id: i64 = system_value i32 0 builtin=global_linear_id
           %path = urem %id, 3
           store @bias, %path
           %sum: i64 = call @f0(%path)
           %place: ptr<global i64> = element %out, %id stride=8
           store %place, %sum
         }}
         {}
         fn @f4(%x: i64) -> i64 {{
           {}
           %bias: i64 = load @bias
           %sum: i64 = subgroup_reduce %bias alu=iadd
           return %sum
         }}",
        (0..4).map(level).collect::<String>(),
        "prefetch @ballast, %x\n".repeat(50_000)
    ))
}

#[test]
#[ignore = "needs clang"]
fn calls_that_stay_see_the_kernel_s_variables_and_only_their_own_lanes() {
    let (module, job) = (tree_of_calls(), dispatch([7, 1, 1], &[&[9; 7]]));
    assert!(emit(&module, Target::Host).contains("define internal"));
    assert_eq!(interpret(&module, &job), [0, 2, 4, 0, 2, 4, 0]);
    assert_eq!(tools::run_natively(&module, &job), [0, 2, 4, 0, 2, 4, 0]);
}

#[test]
fn a_freeze_stops_the_poison_of_a_broken_promise() {
    let body =
        "%x = load %out\n%sum = iadd %x, %x no_signed_wrap\n%any = freeze %sum\nstore %out, %any";
    assert!(emit(&kernel(body), Target::Amdgpu).contains("= freeze i64 "));
}

const READS_RANGE: &str = r#"
module kernel64 memory_model=opencl
entry kernel "id" @id
entry kernel "dimensions" @dimensions
fn @id(%out: ptr<global i64x3>) {
  %id: i64x3 = system_value i32 0 builtin=global_invocation_id
  store %out, %id
}
fn @dimensions(%out: ptr<global i32>) {
  %dimensions: i32 = system_value i32 0 builtin=work_dim
  store %out, %dimensions
}"#;

#[test]
fn only_a_kernel_that_needs_the_range_takes_it() {
    let arguments = |has_offset: bool, kernel: usize, job: &Dispatch| {
        let options = Options::new(Target::Amdgpu).global_offset(has_offset);
        let program = llvm::emit(&parse(READS_RANGE), &options).unwrap();
        Staging::new(&program.kernels[kernel], job).map(|it| words(&it.arguments(0x1000).concat()))
    };
    let mut job = dispatch([1, 2, 1], &[&[0; 4]]);
    assert_eq!(arguments(false, 0, &job).unwrap(), [0x1000]);
    assert_eq!(arguments(false, 1, &job).unwrap(), [0x1000, 0, 0, 0, 2]);
    (job.global_offset, job.dimensions) = ([7, 8, 0], Some(3));
    assert_eq!(arguments(true, 0, &job).unwrap(), [0x1000, 7, 8, 0, 3]);
    assert!(arguments(false, 0, &job).unwrap_err().to_string().contains("a global offset"));
}

#[test]
#[ignore = "needs llc and ptxas"]
fn the_range_compiles_for_both_gpus() {
    tools::compile_for_gpus(&parse(READS_RANGE));
}

#[test]
fn the_table_has_a_binding_whose_use_only_the_optimizer_can_remove() {
    let text = SHADER
        .replace("store_at %buffer, i32 0, %x", "%y = and %x, 0\n store_at %buffer, i32 0, %y");
    let mut module = parse(&text);
    let bindings = |module: &_| {
        llvm::emit(module, &Options::new(Target::Host)).unwrap().kernels[0].bindings.len()
    };
    assert_eq!(bindings(&module), 2);
    spv2ir_passes::optimize(&mut module).unwrap();
    assert_eq!(bindings(&module), 1);
}

fn with_tile(words: u32) -> spv2ir_ir::Module {
    parse(&format!(
        "module kernel64 memory_model=opencl
         var @tile: workgroup [{words} x i32]
         entry kernel \"main\" @main
         fn @main(%more: ptr<workgroup i32>) {{
           %at: i32 = load %more
           %cell: ptr<workgroup i32> = index @tile, %at
           store %cell, %at access=volatile
         }}"
    ))
}

#[test]
fn nvidia_s_variables_of_over_48_kib_come_first_in_dynamic_shared_memory() {
    let mut job = Dispatch::default();
    job.buffers.push(Buffer::new(Place::WorkgroupArgument { argument: 0, bytes: 8 }, Vec::new()));
    let launch = |words, target| {
        let program = llvm::emit(&with_tile(words), &Options::new(target)).unwrap();
        let staging = Staging::new(&program.kernels[0], &job).unwrap();
        let offset = u32::from_le_bytes(staging.arguments(0)[0][..].try_into().unwrap());
        [program.kernels[0].dynamic_shared_bytes, offset, staging.shared_bytes()]
    };
    assert_eq!(launch(12288, Target::Nvptx), [0, 0, 8]);
    assert_eq!(launch(12289, Target::Nvptx), [49156, 49280, 49288]);
    assert_eq!(launch(12289, Target::Amdgpu), [0, 0, 8]);
}

#[test]
#[ignore = "needs llc and ptxas"]
fn ptxas_takes_variables_of_over_48_kib() {
    assert!(tools::assembly(&with_tile(20000), Target::Nvptx).contains(".extern .shared"));
}

#[test]
fn an_initializer_is_marked_and_an_abort_traps() {
    let module = parse(
        "module kernel64 memory_model=opencl
         entry kernel \"main\" @main initializer
         fn @main() {}",
    );
    let program = llvm::emit(&module, &Options::new(Target::Nvptx)).unwrap();
    assert!(program.kernels[0].is_initializer && !program.kernels[0].is_finalizer);
    assert!(program.text.contains("to launch once before all others"));
    let module = parse(
        "entry compute \"main\" @main workgroup_size=1x1x1
         fn @main() {
           %message: ptr<function i32> = local
           abort %message
         }",
    );
    assert!(emit(&module, Target::Amdgpu).contains("call void @llvm.trap()"));
}
