//! The output stays within the version, the capabilities and the extensions of its input.

use std::collections::BTreeSet;

use spv2ir::backends::spirv::{self, Error};
use spv2ir::ir::{Module, Version};
use spv2ir::{Options, disassemble, passes, translate};

use super::{assembly, compute, parse, run, written_back};

const MAIN: &str = "entry compute \"main\" @main workgroup_size=1x1x1";

/// The assembly of an output that is valid, and declares just what the module does.
#[track_caller]
fn within(module: &Module) -> String {
    let back = written_back(module);
    let names = |it: &Module| it.features.names().map(String::from).collect::<BTreeSet<_>>();
    assert_eq!((back.features.version, names(&back)), (module.features.version, names(module)));
    assembly(module)
}

fn as_version(module: &Module, minor: u8) -> Result<String, Error> {
    let options = spirv::Options::default().version(Version::new(1, minor));
    let words = spirv::emit_with(module, &options)?;
    let back = translate(&words, &Options::default().strict(true)).unwrap().module;
    assert_eq!(back.features.version, Some(Version::new(1, minor)));
    Ok(disassemble(&words))
}

#[test]
fn every_version_is_kept_and_an_old_one_has_buffer_blocks() {
    for minor in 0..=6 {
        let module = compute(&format!("spirv 1.{minor} Shader"), "store %own, %index");
        assert_eq!(within(&module).contains("BufferBlock"), minor < 3);
        assert_eq!(run(&written_back(&module), &[&[9; 8]])[0], [0, 1, 2, 3, 4, 5, 6, 7]);
    }
    let with_class = compute("spirv 1.0 Shader SPV_KHR_storage_buffer_storage_class", "");
    assert!(!within(&with_class).contains("BufferBlock"));
}

#[test]
fn what_was_declared_survives_text_passes_and_copies() {
    let mut module = compute("spirv 1.6 Shader StorageBufferArrayNonUniformIndexing", "");
    let features = module.features.clone();
    passes::optimize(&mut module).unwrap();
    module.compact().unwrap();
    let module: Module =
        module.extract(&module.entry_points[0]).unwrap().to_string().parse().unwrap();
    assert_eq!(module.features, features);
    within(&module);
}

#[test]
fn linking_adds_what_the_libraries_that_it_uses_declared() {
    let mut module = parse(
        &format!(
            "spirv 1.0 Shader Linkage\n{MAIN}\nfn @f() import=\"f\"\nfn @main() {{ call @f }}"
        )
        .replace("call @f", "call @f()"),
    );
    let used = parse("spirv 1.3 Shader Linkage Int64\nfn @f() export=\"f\" { }");
    let unused = parse("spirv 1.6 Shader Linkage Float64\nfn @g() export=\"g\" { }");
    passes::link(&mut module, &[&unused, &used]).unwrap();
    let features = written_back(&module).features;
    assert_eq!(features.version, Some(Version::new(1, 3)));
    assert!(features.names().eq(["Shader", "Int64"]));
}

#[test]
fn what_the_code_needs_beyond_the_declaration_is_refused_unless_it_may_be_added() {
    let first = "%first: i32 = subgroup_first %word";
    for (header, body, lacking) in [
        ("spirv 1.0 Shader", first, "SPIR-V 1.3"),
        ("spirv 1.3 Shader", first, "the capability GroupNonUniformBallot"),
        ("spirv 1.3 Shader", "%wide: i64 = uconvert %word", "the capability Int64"),
        ("spirv 1.3 Shader StorageBuffer8BitAccess", "", "the extension SPV_KHR_8bit_storage"),
    ] {
        let module = compute(header, body);
        let refusal = spirv::emit(&module).unwrap_err();
        assert!(matches!(&refusal, Error::Undeclared(it) if it.starts_with(lacking)), "{refusal}");
        let words = spirv::emit_with(&module, &spirv::Options::default().add_features(true));
        translate(&words.unwrap(), &Options::default().strict(true)).unwrap();
    }
}

#[test]
fn what_translation_tolerated_as_missing_is_added() {
    let text = assembly(&compute("spirv 1.3 Shader Int64", "%wide: i64 = uconvert %word"));
    let words = spv2ir::assemble(&text.replace("OpCapability Int64", "")).unwrap().into_words();
    let translation = translate(&words, &Options::default()).unwrap();
    assert!(translation.warnings[0].message.contains("Int64"));
    assert!(written_back(&translation.module).features.names().any(|name| name == "Int64"));
}

#[test]
fn narrow_values_are_computed_and_repacked_without_narrow_arithmetic() {
    let header = "spirv 1.5 Shader StorageBuffer8BitAccess StorageBuffer16BitAccess";
    let start = "%pair: i16x2 = bitcast %word
        %a: i16 = extract %pair index=0
        %b: i16 = extract %pair index=1
        %x: f16 = s_to_f %a
        %bytes: i8x4 = bitcast %pair
        %turned: i8x4 = swizzle %bytes lanes=yzwx
        %whole: i32 = bitcast %turned";
    let integers = ["shl", "ushr", "sshr", "udiv", "urem", "sdiv", "srem", "smod"]
        .map(|op| format!("%r: i16 = {op} %a, %b\n%out: i32 = uconvert %r"));
    let floats = ["fadd", "fmul", "fdiv", "fmin"].map(|op| {
        format!("%h: f16 = {op} %x, f16 0.3\n%f: f32 = fconvert %h\n%out: i32 = bitcast %f")
    });
    let input = [0x3_fff1, 0x1_0007, 0x5_8123, 0x7_7fff, 0x2_00ff, 0xf_ff00, 0x9_1234, 0x4_0000];
    for step in integers.into_iter().chain(floats).chain(["%out: i32 = not %whole".into()]) {
        let module = compute(header, &format!("{start}\n{step}\nstore %own, %out"));
        within(&module);
        assert_eq!(run(&written_back(&module), &[&input]), run(&module, &[&input]), "{step}");
    }
}

#[test]
fn narrow_values_are_chosen_and_merged_without_narrow_arithmetic() {
    let declarations = "spirv 1.5 Shader StorageBuffer8BitAccess StorageBuffer16BitAccess
        struct $Narrow block { half: f16 offset=0, short: s16 offset=2, plain: u16 offset=4, byte: s8 offset=6 }
        var @narrow: storage $Narrow set=0 binding=1";
    let body = "%half: ptr<storage f16> = member @narrow index=0
        %short: ptr<storage s16> = member @narrow index=1
        %plain: ptr<storage u16> = member @narrow index=2
        %byte: ptr<storage s8> = member @narrow index=3
        %is_first: bool = ieq %index, i32 0
        if %is_first {
          %old: i16 = load %short
          store %plain, %old
          %is_negative: bool = slt %old, i16 -1
          %h: f16 = load %half
          %chosen: f16 = select %is_negative, f16 -1.5, %h
          store %half, %chosen
          %b: i8 = load %byte
          %merged: i8 = if ^choice %is_negative { exit ^choice i8 -3 } else { exit ^choice %b }
          store %byte, %merged
          %last: i16 = loop ^count (%s: i16 = %old) {
            continue ^count
          } continuing {
            %next: i16 = iadd %s, i16 1
            %again: bool = ine %next, i16 2
            repeat_if %again, %next, %next
          }
          store %short, %last
        }";
    let module = compute(declarations, body);
    within(&module);
    let narrow = &run(&written_back(&module), &[&[0; 8], &[0xfffb_3c00, 0x0007_0000]])[1];
    assert_eq!(narrow, &[0x0002_be00, 0x00fd_fffb]);
}

#[test]
fn the_older_subgroup_extensions_stay() {
    let header = "spirv 1.0 Shader SubgroupBallotKHR SubgroupVoteKHR Groups Int64 \
        SPV_KHR_shader_ballot SPV_KHR_subgroup_vote SPV_AMD_shader_ballot SPV_AMD_gcn_shader TimeAMD";
    let body = "%odd: bool = ult %index, i32 3
        %ballot: i32x4 = subgroup_ballot %odd
        %any: bool = subgroup_any %odd
        %read: i32 = subgroup_broadcast %word, %word
        %sum: i32 = subgroup_reduce %word alu=iadd
        %below: i32 = ballot_count %ballot scan=exclusive
        %now: i64 = clock scope=subgroup";
    let text = within(&compute(header, body));
    for op in ["BallotKHR", "AnyKHR", "ReadInvocationKHR", "IAddNonUniformAMD", "Mbcnt", "TimeAMD"]
    {
        assert!(text.contains(op), "{op}\n{text}");
    }
}

#[test]
fn nvidia_s_ray_tracing_stays() {
    let module = parse(
        r#"spirv 1.0 RayTracingNV SPV_NV_ray_tracing
        var @scene: resource acceleration_structure set=0 binding=0
        var @payload: ray_payload f32 location=7
        entry ray_generation "generate" @generate
        entry any_hit "hit" @hit
        fn @generate() {
          %scene: acceleration_structure = load @scene
          trace_ray %scene, i32 1, i32 2, i32 3, i32 4, i32 5, f32x3 6.0, f32 0.0, f32x3 8.0, f32 9.0, @payload
        }
        fn @hit() { ignore_intersection }"#,
    );
    let text = within(&module);
    assert!(text.contains("OpTraceNV") && text.contains("OpIgnoreIntersectionNV"), "{text}");
    assert!(written_back(&module).to_string().contains("f32 9.0, @payload"));
}

#[test]
fn an_atomic_on_halves_needs_only_its_own_extension() {
    let module = compute(
        "struct $Halves block { pair: f16x2 offset=0 }\nvar @halves: storage $Halves set=0 binding=1",
        "%pair: ptr<storage f16x2> = member @halves index=0
        %old: f16x2 = atomic %pair, f16x2 1.0 atomic=fadd memory_scope=device",
    );
    let text = assembly(&module);
    assert!(text.contains("SPV_NV_shader_atomic_fp16_vector") && !text.contains("float_add"));
}

#[test]
fn a_barrier_that_orders_nothing_is_left_out() {
    assert!(!assembly(&compute("", "memory_barrier memory_scope=workgroup")).contains("Barrier"));
}

#[test]
fn a_fragment_shader_s_barrier_needs_version_1_3() {
    let module = parse(
        "entry fragment \"main\" @main\nfn @main() { barrier scope=subgroup memory_scope=subgroup }",
    );
    assert_eq!(written_back(&module).features.version, Some(Version::new(1, 3)));
}

#[test]
fn another_version_takes_extensions_or_is_refused_by_name() {
    let module = compute("spirv 1.6 Shader StorageBuffer8BitAccess", "");
    let old = as_version(&module, 0).unwrap();
    assert!(old.contains("SPV_KHR_8bit_storage") && old.contains("BufferBlock"), "{old}");
    assert!(!as_version(&compute("spirv 1.0 Shader", ""), 4).unwrap().contains("BufferBlock"));

    let refusal = |header: &str, body: &str, minor| {
        as_version(&compute(header, body), minor).unwrap_err().to_string()
    };
    assert_eq!(
        refusal("spirv 1.3 Shader GroupNonUniform", "", 0),
        "the capability GroupNonUniform needs SPIR-V 1.3, and cannot be written as 1.0"
    );
    let broadcast = refusal("", "%read: i32 = subgroup_broadcast %word, %word", 4);
    assert!(broadcast.starts_with("a broadcast from") && broadcast.contains("1.5"), "{broadcast}");
    assert!(refusal("", "", 7).contains("1.0 to 1.6"));
    assert!(refusal("spirv 1.0 Shadr", "", 0).contains("\"Shadr\""));
}

#[test]
fn explicit_workgroup_layout_is_declared_only_for_blocks() {
    let header = "spirv 1.4 Shader WorkgroupMemoryExplicitLayoutKHR \
        SPV_KHR_workgroup_memory_explicit_layout";
    let plain = compute(&format!("{header}\nvar @shared: workgroup [4 x u32]"), "");
    assert!(!assembly(&plain).contains("WorkgroupMemoryExplicitLayoutKHR"));
    let block = "struct $Shared block { word: u32 offset=0 }\nvar @shared: workgroup $Shared";
    within(&compute(&format!("{header}\n{block}"), ""));
}
