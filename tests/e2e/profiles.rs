//! Profiles, and the pipeline that they steer.

use std::fs;
use std::path::Path;

use spv2ir::ir::{Builder, InstBuf, Module, Op, Values};
use spv2ir::passes::rewrite::Lowering;
use spv2ir::passes::{Error, Prepare, Profile, Runner, Step, prepare};

use crate::sandbox::Sandbox;

#[test]
fn the_shipped_files_are_the_shipped_profiles() {
    for name in Profile::SHIPPED {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("passes/profiles/{name}.json"));
        let profile = Profile::named(name).unwrap();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, profile.to_json()).unwrap();
        }
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        assert!(text == profile.to_json(), "run `UPDATE_DOCS=1 cargo test --test e2e profiles`");
        assert_eq!(Profile::from_json(&text), Ok(profile));
    }
}

#[test]
fn a_field_that_is_left_out_has_its_default() {
    let mut expected = Profile::default();
    assert_eq!(Profile::from_json("{}").as_ref(), Ok(&expected));
    expected.arithmetic.int64 = false;
    let text = "\u{feff}{\r\n// No longs.\r\n\"arithmetic\": {\"int64\": false,}}";
    assert_eq!(Profile::from_json(text), Ok(expected));
}

#[test]
fn a_mistake_is_named() {
    for (text, start) in [
        (r#"{"arithmetc": {}}"#, "arithmetc: unknown field `arithmetc`"),
        (r#"{"arithmetic": {"int46": true}}"#, "arithmetic.int46: unknown field `int46`"),
        (r#"{"arithmetic": {"int64": 1}}"#, "arithmetic.int64: invalid type"),
        (r#"{"arithmetic": {"composite_ops": ["dto"]}}"#, "arithmetic.composite_ops: unknown op"),
        (r#"{"new": 1, "version": 2}"#, "version: this release reads versions up to 1"),
        ("[]", "a profile is a JSON object"),
    ] {
        let error = Profile::from_json(text).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

fn exported(types: &str, code: &str) -> Module {
    let text = format!(
        "fn @f(%a: {types}, %b: {types}) -> {types} export=\"f\" {{\n%c{code}\nreturn %c\n}}"
    );
    text.parse().unwrap()
}

#[test]
fn the_check_names_what_a_profile_lacks() {
    for (ty, code, lacking) in [
        ("f32", " = pow %a, %b", "`pow`, and this is left: %c: f32 = pow %a, %b"),
        ("i32", " = udiv %a, %b", "`udiv`,"),
        ("i32x2", " = iadd %a, %b", "`iadd` on this many components"),
        ("i32x2", ": i32x2 = swizzle %a lanes=yx", "`swizzle`,"),
        ("i16", " = iadd %a, %b", "`iadd` on under 32 bits"),
        ("i64", " = iadd %a, %b", "`iadd` on 64-bit integers"),
        ("f64", " = sqrt %a", "`sqrt` on doubles"),
        ("f32", " = subgroup_first %a", "`subgroup_first`,"),
        ("f32", " = subgroup_shuffle %a, i32 1", "`subgroup_shuffle` on anything but `i32`"),
        (
            "i32",
            ": i32 = system_value i32 0 builtin=subgroup_id",
            "`system_value` of this built-in",
        ),
        ("f32x2", ": f32x2 = load_input i32 0, i32 0 location=0", "`load_input` on a vector"),
        ("i32x2", ": i32x2 = scope { exit %a }", "`scope` that carries a vector"),
    ] {
        let (mut module, profile) = (exported(ty, code), Profile::minimal());
        let error = profile.check(&module).unwrap_err().to_string();
        assert!(error.starts_with(&format!("prepare: the profile has no {lacking}")), "{error}");
        assert!(code.contains("load_input") || prepare(&mut module, &profile).is_ok(), "{code}");
    }
}

#[test]
fn the_check_names_the_accesses_and_textures_that_prepare_lowers() {
    for (body, lacking) in [
        ("%r = load @word", "`load` on this pointer"),
        ("%at = index @words, %n\n%r = load %at", "`index` on this pointer"),
        ("%s: i32x2 = image_size %flat, lod: %n\n%r = extract %s index=0", "`image_size` of a"),
        ("%s: i32x3 = image_size %cubes, lod: i32 0\n%r = extract %s index=2", "`image_size` of a"),
        (
            "%t: i32x4 = tex_fetch %flat, i32x2 1, lod: %n, offset: i32x2 2\n%r = extract %t index=0",
            "`tex_fetch` with offsets",
        ),
    ] {
        let text = format!(
            "var @word: workgroup u32
            var @words: workgroup [4 x u32]
            fn @f(%n: i32, %flat: image<d2 u32 sampled>, %cubes: image<cube u32 arrayed sampled>) -> i32 export=\"f\" {{
              {body}
              return %r
            }}"
        );
        let (mut module, profile): (Module, _) = (text.parse().unwrap(), Profile::minimal());
        let error = profile.check(&module).unwrap_err().to_string();
        assert!(error.contains(lacking), "{error}");
        prepare(&mut module, &profile).unwrap();
    }
}

#[test]
fn a_whole_number_may_have_a_point() {
    let profile = Profile::from_json(r#"{"version": 1.0, "groups": {"subgroup_size":16.00}}"#);
    assert_eq!(profile.unwrap().groups.subgroup_size, 16);
    assert!(Profile::from_json(r#"{"groups": {"subgroup_size": 16.50}}"#).is_err());
}

#[test]
fn a_loop_in_place_of_a_wide_atomic_is_lowered_in_turn() {
    let mut module = "var @sum: workgroup u64
        entry compute \"main\" @main workgroup_size=2x1x1
        fn @main() { %old = atomic @sum, i64 1 atomic=iadd memory_scope=workgroup }"
        .parse()
        .unwrap();
    prepare(&mut module, &Profile::minimal()).unwrap();
    assert!(module.insts().any(|inst| inst.op() == Op::AtomicCompareExchangeAt));
}

#[test]
fn an_op_that_no_lowering_supplies_is_an_error() {
    let error = prepare(&mut exported("f32", " = erf %a"), &Profile::default()).unwrap_err();
    assert!(error.to_string().contains("has no `erf`"), "{error}");
}

struct Subtraction;

impl Lowering for Subtraction {
    fn wants(&self, op: Op) -> bool {
        op == Op::FSub
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        Ok(Some(b.fma(inst.operands()[1], -1.0, inst.operands()[0]).into()))
    }
}

#[test]
fn a_driver_s_lowering_sees_what_expansions_write_and_an_observer_sees_the_steps() {
    let (mut module, profile) = (exported("f32x2", " = mix %a, %b, %a"), Profile::default());
    let mut steps = Vec::new();
    let mut observer = |step: Step<'_>| steps.push(step.pass);
    let mut how = Prepare::new(&profile).lowering(Subtraction);
    assert_eq!(Runner::observed(&mut observer).prepare(&mut module, &mut how), Ok(true));
    assert!(module.insts().all(|inst| inst.op() != Op::FSub), "{module}");
    assert!(steps.contains(&"lower-arithmetic") && !steps.contains(&"lower-groups"), "{steps:?}");
}

#[test]
fn the_command_takes_a_name_or_a_file() {
    let module = exported("i32", " = udiv %a, %b").to_string();
    let sandbox = (Sandbox::new().with("f.ir", &module))
        .with("gpu.json", r#"{"arithmetic": {"division": false}}"#)
        .with("typo.json", r#"{"arithmetic": {"divison": false}}"#);
    let run =
        |profile: &str| sandbox.run(&format!("--passes prepare --profile {profile} --print f.ir"));
    assert!(run("default").success().contains("udiv"));
    assert!(!run("minimal").success().contains("udiv"));
    assert!(!run("gpu.json").success().contains("udiv"));
    assert!(run("typo.json").stderr.contains("unknown field `divison`"));
    assert!(run("tiny").stderr.contains("none of default, minimal, vector"));
}

#[test]
fn a_value_that_describes_no_gpu_is_an_error_that_names_its_field() {
    for (json, message) in [
        (r#"{"memory": {"buffer_align": 12}}"#, "memory.buffer_align: 12 is not a power of two"),
        (r#"{"memory": {"accesses": {"align": 0}}}"#, "memory.accesses.align: 0 is not"),
        (r#"{"arithmetic": {"lanes": {"bits16": 0}}}"#, "arithmetic.lanes.bits16: 0 is not"),
        (r#"{"memory": {"accesses": [4]}}"#, "memory.accesses: expected an object"),
        (r#"{"robustness": {"images": true}, "robustness": {}}"#, "\"robustness\" is given twice"),
    ] {
        let error = Profile::from_json(json).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn what_lowerings_write_for_an_invariant_output_is_exact() {
    for code in [
        "%r: f32x4 = normalize %p",
        "%t = load @texture\n %uv: f32x2 = swizzle %p lanes=xy\n %w = extract %p index=3
         %r: f32x4 = tex_sample_lod %t, %uv, projector: %w, lod: f32 0.0",
    ] {
        let text = format!(
            "var @texture: resource sampled_image<d2 f32 sampled> set=0 binding=0
            var @in: input f32x4 location=0
            var @out: output f32x4 builtin=position invariant
            entry vertex \"main\" @main (@in, @out, @texture)
            fn @main() {{\n %p: f32x4 = load @in\n {code}\n store @out, %r\n}}"
        );
        let mut module: spv2ir::ir::Module = text.parse().unwrap();
        prepare(&mut module, &Profile::default()).unwrap();
        let is_arithmetic = |op| matches!(op, Op::FAdd | Op::FMul | Op::FDiv | Op::Fma);
        let arithmetic: Vec<_> = module.insts().filter(|it| is_arithmetic(it.op())).collect();
        let is_exact = |it: &spv2ir::ir::InstRef<'_>| it.flags().contains(spv2ir::ir::Flags::EXACT);
        assert!(!arithmetic.is_empty() && arithmetic.iter().all(is_exact), "{module}");
    }
}
