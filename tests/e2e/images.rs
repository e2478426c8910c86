//! Images in memory give the interpreter's own results, and stay within their texels.

use std::path::Path;

use spv2ir::backends::dispatch::{Buffer, Dispatch, Place, Texels};
use spv2ir::backends::interp;
use spv2ir::backends::job::Job;
use spv2ir::ir::{ImageFormat, Module, Op, Type};
use spv2ir::passes::lower::{ImageDescriptor, ImageLevel, Images};
use spv2ir::passes::rewrite::rewrite;
use spv2ir::passes::{Profile, prepare};
use spv2ir_image_cases::{Case, FLOAT_RESULTS, INPUTS, cases};

fn parsed(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn lowered(mut module: Module) -> Module {
    assert!(Images::default().run(&mut module).unwrap());
    module.verify().unwrap();
    assert!(!module.insts().any(|inst| Images::replaces(inst.op())));
    module
}

fn in_memory(name: &str) -> Profile {
    let mut profile = Profile::named(name).unwrap();
    profile.textures.in_memory = true;
    profile
}

fn dispatch(case: &Case) -> Dispatch {
    Job::parse(&case.job, Path::new("")).unwrap().dispatch
}

fn named(name: &str) -> Case {
    cases(0).find(|case| case.name == name).unwrap()
}

fn run(module: &Module, mut dispatch: Dispatch) -> Result<Vec<Buffer>, interp::Error> {
    let checks = interp::Options::default().check_alignment(true).check_divergence(true);
    interp::run(module, &mut dispatch, &checks.check_races(true), &mut std::io::sink())?;
    Ok(dispatch.buffers)
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Compares a case's results before and after a change to its module.
fn assert_same(case: &Case, change: impl FnOnce(Module) -> Module) {
    let (name, module) = (case.name, parsed(&case.module));
    let results = |module: &Module| {
        run(module, dispatch(case)).unwrap_or_else(|error| panic!("{name}: {error}"))
    };
    let (before, after) = (results(&module), results(&change(module)));
    assert!(before[..2].iter().any(|it| it.bytes.iter().any(|&byte| byte != 0)), "{name}");
    for (position, (want, got)) in before.iter().zip(&after).enumerate() {
        assert!(position == FLOAT_RESULTS || want.bytes == got.bytes, "{name}: {}", want.place);
    }
    let [want, got] = [before, after].map(|it| words(&it[FLOAT_RESULTS].bytes));
    for (index, (&want, &got)) in want.iter().zip(&got).enumerate() {
        let [x, y] = [want, got].map(f32::from_bits);
        let is_close = (x - y).abs() < case.tolerance * x.abs().max(1.0);
        assert!(want == got || is_close, "{name}: float {index} is {y}, not {x}");
    }
}

#[test]
fn what_vulkan_defines_keeps_its_results() {
    cases(1).filter(|case| case.is_portable).for_each(|case| assert_same(&case, lowered));
}

#[test]
fn what_vulkan_leaves_open_keeps_its_results() {
    cases(1).filter(|case| !case.is_portable).for_each(|case| assert_same(&case, lowered));
}

#[test]
fn a_kernel_may_have_short_addresses() {
    let case = named("kernel");
    assert_same(&Case { module: case.module.replace("kernel64", "kernel32"), ..case }, lowered);
}

#[test]
fn the_cases_use_each_op() {
    let text: String = cases(0).map(|case| case.module).collect();
    let is_unused = |op: &&Op| Images::replaces(**op) && !text.contains(&format!(" {op} "));
    let unused: Vec<_> = Op::ALL.iter().filter(is_unused).map(Op::to_string).collect();
    // Other lowerings write the first and the sixth, and this one refuses the rest.
    let expected = "image_view tex_sample_weighted tex_box_filter tex_block_match_sad \
        tex_block_match_ssd image_outside fragment_mask_fetch fragment_fetch";
    assert_eq!(unused.join(" "), expected);
}

#[test]
fn the_checks_of_robust_images_may_come_first() {
    assert_same(&named("outside"), |mut module| {
        spv2ir::passes::lower::RobustImages::default().run(&mut module).unwrap();
        assert!(module.insts().any(|inst| inst.op() == Op::ImageOutside));
        lowered(module)
    });
}

#[test]
fn each_profile_may_have_them() {
    let names = ["handles", "atomics", "kernel", "cubes", "buffers-and-samples", "levels"];
    for (at, name) in names.into_iter().enumerate() {
        let mut profile = in_memory(Profile::SHIPPED[at % 3]);
        profile.textures.shared_functions = at != 0;
        if at < 2 {
            profile.robustness.check_everything();
        }
        assert_same(&named(name), |mut module| {
            assert!(profile.check(&module).is_err());
            prepare(&mut module, &profile).unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(profile.textures.shared_functions || module.functions().count() == 1);
            module
        });
    }
}

/// The interpreter faults on any byte outside an image or a descriptor.
#[test]
fn no_number_leads_outside_an_image() {
    let mut random = fastrand::Rng::with_seed(1);
    let edges = [f32::NAN, f32::INFINITY, -f32::MAX, 2e9, -0.0].map(f32::to_bits);
    let edges = [&edges[..], &[0, 1, u32::MAX, i32::MAX as u32]].concat();
    for name in ["outside", "atomics", "buffers-and-samples", "gradients", "rarities", "kernel"] {
        let case = named(name);
        let mut dispatch = dispatch(&case);
        for word in dispatch.buffers[INPUTS].iter_mut().flat_map(|it| it.bytes.as_chunks_mut().0) {
            let bits = edges.get(random.usize(..12)).copied().unwrap_or(random.u32(..));
            *word = bits.to_le_bytes();
        }
        let (module, options) = (lowered(parsed(&case.module)), interp::Options::default());
        interp::run(&module, &mut dispatch, &options, &mut std::io::sink())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

/// The distinct results of 64 samples, at scattered points and levels, of an image with one value.
fn samples_of_flat(ty: &str, operands: &str, buffer: &str) -> Vec<u32> {
    let count = if operands.contains("compare") { "" } else { "x4" };
    let module = parsed(&format!(
        "spv2ir 1
        module kernel64 memory_model=opencl
        entry kernel \"k\" @k workgroup_size=1x1x1
        fn @k(%out: ptr<global>, %texture: sampled_image<{ty} f32 sampled>) {{
          {}
        }}",
        String::from_iter((0..64).map(|n| {
            let [x, y, z] = [0.137, 0.291, 0.713].map(|step| (n as f32 * step).fract() - 0.51);
            format!(
                "%t{n}: f32{count} = tex_sample_lod %texture, f32x3 ({x}, {y}, {z}), {operands}
                store_at %out, i64 {}, %t{n} align=4\n",
                4 * n
            )
        }))
    ));
    let job = format!(
        r#"{{"module": "flat.ir", "buffers": [{{"arg": 0, "type": "f32", "count": 67}},
        {{"arg": 1, {buffer},
        "sampler": {{"addressing": "repeat", "normalized": true, "linear": true,
        "mip_linear": true, "compare": "less_equal"}}}}]}}"#
    );
    let dispatch = Job::parse(&job, Path::new("")).unwrap().dispatch;
    let mut results = words(&run(&lowered(module), dispatch).unwrap()[0].bytes[..256]);
    results.dedup();
    results
}

#[test]
fn equal_texels_blend_to_just_their_value() {
    let volume = r#""size": [2, 2, 2], "levels": 2, "kind": "3d""#;
    for (ty, shape, operands, want) in [
        ("d3", volume, "lod: f32 0.3", 0.9_f32),
        ("cube", r#""size": [1, 1, 6]"#, "lod: f32 0.0", 0.9),
        ("cube", r#""size": [1, 1, 6]"#, "compare: f32 0.5, lod: f32 0.0", 1.0),
    ] {
        let buffer = format!(r#""fill": 0.9, "image": {{"format": "r32f", {shape}}}"#);
        assert_eq!(samples_of_flat(ty, operands, &buffer), [want.to_bits()], "{ty} {operands}");
    }
}

#[test]
fn only_a_number_against_an_unsigned_fraction_is_clamped() {
    for (format, reference, want) in
        [("r16", "2.0", 1.0_f32), ("r16", "nan", 0.0), ("r16_snorm", "2.0", 0.0)]
    {
        let buffer =
            format!(r#""fill": 1.0, "image": {{"format": "{format}", "size": [1, 1, 6]}}"#);
        let operands = format!("compare: f32 {reference}, lod: f32 0.0");
        let got = samples_of_flat("cube", &operands, &buffer);
        assert_eq!(got, [want.to_bits()], "{format} {reference}");
    }
}

#[test]
fn entry_points_with_other_modes_share_no_filter() {
    let shader = |name: &str, mode: &str| {
        format!(
            "entry compute \"{name}\" @{name} (@texture, @out) workgroup_size=2x2x1 {mode}
            fn @{name}() {{
              %t = load @texture
              %texel: f32x4 = tex_sample_lod %t, f32x2 (0.25, 0.5), lod: f32 0.0
              %at = member @out index=0
              store %at, %texel
              return
            }}\n"
        )
    };
    let declarations = "struct $Out block { texel: f32x4 offset=0 }
        var @out: storage $Out set=0 binding=0
        var @texture: resource sampled_image<d2 f32 sampled> set=0 binding=1\n";
    let mut profile = in_memory("default");
    (profile.groups.derivatives, profile.floats.directed_rounding) = (false, false);
    for (mode, functions) in
        [("", 3), ("derivative_group=quads", 2), ("f32_controls=round_to_zero", 2)]
    {
        let mut module = parsed(&[declarations, &shader("a", ""), &shader("b", mode)].concat());
        prepare(&mut module, &profile).unwrap();
        assert_eq!(module.functions().count(), functions, "{mode}");
    }
}

#[test]
fn samples_share_one_filter() {
    let prepared = |count: usize| {
        let sample = |n| format!("%{}: f32x4 = tex_sample_lod %t, %{n}, lod: %lod\n", n + 1);
        let samples: String = (0..count).map(sample).collect();
        let mut module = parsed(&format!(
            "fn @f(%t: sampled_image<cube f32 arrayed sampled>, %0: f32x4, %lod: f32) -> f32x4 export=\"f\" {{
            {samples} return %{count} }}"
        ));
        prepare(&mut module, &in_memory("default")).unwrap();
        (module.functions().count(), module.inst_count())
    };
    let ((once, _), (twice, two), (often, hundred)) = (prepared(1), prepared(2), prepared(100));
    assert_eq!([once, twice, often], [1, 2, 2]);
    assert!(hundred - two <= 98 * 6, "{two} instructions grew to {hundred}");
}

/// Reads the texel (1, 1, 1) and the size through a descriptor whose first level lies at `texels`.
fn read_through(descriptor: Vec<u8>, texels: &[u8]) -> Vec<u32> {
    let mut module = lowered(parsed(
        "spv2ir 1
        module kernel64 memory_model=opencl
        entry kernel \"k\" @k workgroup_size=1x1x1
        fn @k(%descriptor: ptr<global>, %texels: ptr<global>, %out: ptr<global>) {
          %address: i64 = ptr_to_int %texels
          store_at %descriptor, i64 112, %address align=8
          %texel: i32x4 = image_load image<d3 readable> undef, i32x3 1
          store_at %out, i64 0, %texel align=16
          %size: i32x3 = image_size image<d3 readable> undef, lod: i32 5
          store_at %out, i64 16, %size align=16
        }",
    ));
    let body = module.function(module.entry_points[0].function).body().unwrap();
    let given = module.region(body).params()[0];
    rewrite(&mut module, |b, it| {
        (it.op() == Op::HandleAddress).then(|| b.ptr_to_int(given, Type::I64))
    })
    .unwrap();
    let mut dispatch = Dispatch::default();
    let contents = [descriptor, texels.into(), vec![0; 28]].into_iter().zip(0..);
    dispatch.buffers =
        contents.map(|(bytes, at)| Buffer::new(Place::Argument(at), bytes)).collect();
    words(&run(&module, dispatch).unwrap()[2].bytes)
}

#[test]
fn a_driver_may_choose_pitches_and_the_order_of_components() {
    let mut level = ImageLevel::packed(0, [2, 2, 2]);
    (level.row_pitch, level.slice_pitch) = (3, 10);
    let mut descriptor = ImageDescriptor::new(ImageFormat::Rgba8ui, vec![level]).to_bytes();
    let header = [[0; 4], [1, 1, 4, 0], [8; 4], [0, 8, 16, 24], [5, 10, 0, 0], [0; 4]];
    assert_eq!(words(&descriptor), [header.as_flattened(), &[2, 2, 2, 3, 0, 0, 10, 0]].concat());
    let texels: Vec<u8> = (0..60).collect();
    assert_eq!(read_through(descriptor.clone(), &texels), [56, 57, 58, 59, 2, 2, 2]);
    descriptor.swap(48, 56);
    assert_eq!(read_through(descriptor, &texels), [58, 57, 56, 59, 2, 2, 2]);
}

#[test]
fn a_null_image_has_no_texels() {
    assert_eq!(read_through(vec![0; ImageDescriptor::NULL_BYTES], &[]), [0, 0, 0, 1, 0, 0, 0]);
}

#[test]
fn a_pair_may_go_through_a_call_a_select_and_an_escape() {
    let mut case = named("kernel");
    let pair = "sampled_image<d2 readable>";
    let end = case.module.rfind('}').unwrap();
    case.module.truncate(end);
    case.module += &format!(
        "scope {{
          %linear: {pair} = sampled_image %r7, %r4
        }}
        %escaped: {pair} = escape %linear
        %nearest: {pair} = sampled_image %r7, sampler literal(clamp, normalized, nearest)
        %is_low = ult %id, i32 16
        %pair: {pair} = select %is_low, %escaped, %nearest
        %first: f32x4 = tex_sample_lod %pair, f32x2 0.3, lod: f32 0.0
        %second: f32x4 = call @look(%nearest)
        %sum = fadd %first, %second
        %out: ptr<global f32x4> = element %f32_results, %id stride=16
        store %out, %sum
        }}
        fn @look(%pair: {pair}) -> f32x4 {{
          %texel: f32x4 = tex_sample_lod %pair, f32x2 0.6, lod: f32 0.0
          return %texel
        }}"
    );
    assert_same(&case, lowered);
}

#[test]
fn what_has_no_form_in_memory_is_refused_by_name() {
    const IMAGE: &str = "image<d2 f32 multisampled sampled>";
    for (code, reason) in [
        ("%r: i32 = fragment_mask_fetch %i, i32x2 0", "`fragment_mask_fetch` has no form"),
        (&format!("%r: {IMAGE} = image_view %i index=1"), "has no `image_view` as a plane"),
        (
            &format!("%p: sampled_{IMAGE} = sampled_image %i, %s\n call @keep(%p)"),
            "the result of `sampled_image` goes through a phi, a call or memory",
        ),
    ] {
        let mut module = parsed(&format!(
            "fn @keep(p: sampled_{IMAGE}) import=\"keep\"
            fn @f(%i: {IMAGE}, %s: sampler) export=\"f\" {{\n{code}\n}}"
        ));
        let error = Images::default().run(&mut module).unwrap_err().to_string();
        assert!(error.starts_with("lower-images: ") && error.contains(reason), "{error}");
    }
}

#[test]
fn an_image_that_does_not_fit_its_type_is_named() {
    type Fault = fn(&mut Buffer);
    fn texels(buffer: &mut Buffer) -> &mut Texels {
        buffer.image.as_mut().unwrap()
    }
    let faults: [(&str, Fault, &str); 5] = [
        (
            "atomics",
            |it| texels(it).format = ImageFormat::Rgba8ui,
            "the declared `format` r32ui, not rgba8ui",
        ),
        ("cubes", |it| texels(it).format = ImageFormat::Rgba32i, "a `format` of reals"),
        ("cubes", |it| it.image = None, "`image`"),
        ("cubes", |it| it.sampler = None, "`sampler`"),
        ("comparisons", |it| it.sampling.compare = None, "`sampler.compare`"),
    ];
    for (name, spoil, lack) in faults {
        let case = named(name);
        let (module, mut dispatch) = (parsed(&case.module), dispatch(&case));
        assert_eq!(dispatch.check_images(&module, &module.entry_points[0]), Ok(()));
        spoil(&mut dispatch.buffers[INPUTS.end]);
        let error = dispatch.check_images(&module, &module.entry_points[0]).unwrap_err();
        assert_eq!(error.to_string(), format!("set 0 binding 4 needs {lack}"));
        // Lowered code no longer tells what it needs of a combined sampler.
        if !lack.contains("sampler") {
            let error = run(&lowered(module), dispatch).unwrap_err().to_string();
            assert!(error.contains(&format!("needs {lack}")), "{error}");
        }
    }
}
