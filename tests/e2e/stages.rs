//! Linking stages, and the lowerings of graphics stages that need options, checked by running them.

use std::io::sink;

use spv2ir::backends::dispatch::Dispatch;
use spv2ir::backends::draw::{Port, Shader, StageInput, StageOutput, Varyings};
use spv2ir::backends::interp::{self, Options};
use spv2ir::backends::job::Job;
use spv2ir::ir::{BuiltIn, Module, Op, Scalar, Space};
use spv2ir::passes::analysis::InterfacePart;
use spv2ir::passes::lower::{Multiview, Swizzle, Ycbcr, YcbcrConversion, YcbcrModel};
use spv2ir::passes::{Profile, link_stages, prepare, prepare_pipeline};

#[track_caller]
fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// Draws one pixel, whose weights are 1/2, 1/4 and 1/4 for the vertices with the values 1, 5 and 9.
#[track_caller]
fn draws(stages: &[Module], color: [f32; 4], more_buffers: &str) {
    let text = format!(
        r#"{{"stages": [{{"module": ""}}, {{"module": ""}}], "draw": {{"vertices": 3, "size": [1, 1]}},
        "tolerance": 1e-5, "buffers": [
          {{"attribute": {{"location": 0, "format": "rg32f"}}, "type": "f32", "data": [-1, -1, 3, -1, -1, 3]}},
          {{"attribute": {{"location": 1, "format": "r32f"}}, "type": "f32", "data": [1, 5, 9]}},
          {{"target": {{"location": 0, "format": "rgba32f"}}, "type": "f32", "data": [-1, -1, -1, -1], "expect": {color:?}}}
          {more_buffers}]}}"#
    );
    let mut job = Job::parse(&text, "".as_ref()).unwrap();
    stages.iter().for_each(|module| module.verify().unwrap());
    job.interpret(&Vec::from_iter(stages), &Options::default(), &mut sink()).unwrap();
    job.check().unwrap_or_else(|miss| panic!("{miss}\n{}\n{}", stages[0], stages[1]));
}

/// The names of the variables that these lines declare.
fn listed(declarations: &str) -> String {
    let names = declarations.split("var ").skip(1).filter_map(|it| it.split(':').next());
    names.map(|name| format!(", {name}")).collect()
}

/// `%x` is the vertex's value.
fn vertex(outputs: &str, modes: &str, code: &str) -> Module {
    parse(&format!(
        "var @corner: input f32x4 location=0
        var @x: input f32 location=1
        var @position: output f32x4 builtin=position
        {outputs}
        entry vertex \"main\" @main (@corner, @x, @position{}) {modes}
        fn @main() {{
          %corner = load @corner
          store @position, %corner
          %x = load @x
          {code}
        }}",
        listed(outputs)
    ))
}

/// The code defines `%color`.
fn fragment(inputs: &str, code: &str) -> Module {
    parse(&format!(
        "var @color: output f32x4 location=0
        {inputs}
        entry fragment \"main\" @main (@color{})
        fn @main() {{
          {code}
          store @color, %color
        }}",
        listed(inputs)
    ))
}

/// A fragment shader whose colour is its inputs `@a` to `@d`.
fn showing(inputs: &str) -> Module {
    let loads = ["a", "b", "c", "d"].map(|it| format!("%{it} = load @{it}\n")).concat();
    fragment(inputs, &(loads + "%color: f32x4 = vector %a, %b, %c, %d"))
}

/// The linked stages, once they have drawn the colour before linking, after it, and as prepared.
#[track_caller]
fn linked(mut stages: [Module; 2], color: [f32; 4], more_buffers: &str) -> [Module; 2] {
    draws(&stages, color, more_buffers);
    for profile in Profile::SHIPPED.map(|name| Profile::named(name).unwrap()) {
        let mut prepared = stages.clone();
        prepare_pipeline(&mut prepared, &profile).unwrap();
        draws(&prepared, color, more_buffers);
    }
    link_stages(&mut stages).unwrap();
    draws(&stages, color, more_buffers);
    stages
}

/// The location and the component of each variable that has one.
fn places(module: &Module, space: Space) -> Vec<(u32, u32)> {
    let parts = InterfacePart::all(module, &module.entry_points[0], space).map(|it| it.qualifiers);
    let mut places: Vec<_> =
        parts.filter_map(|it| Some((it.location?, it.component.unwrap_or(0)))).collect();
    places.sort_unstable();
    places
}

fn count(module: &Module, op: Op) -> usize {
    module.insts().filter(|it| it.op() == op).count()
}

const FOUR_OUTPUTS: &str = "var @a: output f32 location=1 var @b: output f32 location=3
    var @c: output f32 location=5 var @d: output f32 location=7";
const FOUR_INPUTS: &str = "var @a: input f32 location=1 var @b: input f32 location=3
    var @c: input f32 location=5 var @d: input f32 location=7";

fn on_lines(declarations: &str) -> String {
    declarations.replace(" var ", "\nvar ")
}

#[test]
fn unread_constant_and_duplicate_outputs_go_with_their_code() {
    let outputs = on_lines(FOUR_OUTPUTS) + "\nvar @unread: output f32 location=0";
    let code = "%sine = sin %x\n store @unread, %sine\n %twice = fadd %x, %x
        store @a, %x\n store @b, f32 0.5\n store @c, %twice\n store @d, %x";
    let stages = [vertex(&outputs, "", code), showing(&on_lines(FOUR_INPUTS))];
    let [from, to] = linked(stages, [4.0, 0.5, 8.0, 4.0], "");
    assert_eq!(places(&from, Space::Output), [(0, 0), (0, 1)]);
    assert_eq!(places(&to, Space::Input), [(0, 0), (0, 1)]);
    assert_eq!(
        (count(&from, Op::Sin), count(&from, Op::StoreOutput), count(&to, Op::LoadInput)),
        (0, 2, 1)
    );
}

#[test]
fn inputs_that_are_interpolated_differently_stay_apart() {
    let code =
        "%twice = fadd %x, %x\n store @a, %x\n store @b, %x\n store @c, %twice\n store @d, %twice";
    let inputs = on_lines(FOUR_INPUTS)
        .replace("location=3", "location=3 flat")
        .replace("location=7", "location=7 flat");
    let stages = [vertex(&on_lines(FOUR_OUTPUTS), "", code), showing(&inputs)];
    let [_, to] = linked(stages, [4.0, 1.0, 8.0, 2.0], "");
    assert_eq!(places(&to, Space::Input), [(0, 0), (0, 1), (1, 0), (1, 1)]);
}

#[test]
fn outputs_that_are_equal_only_on_some_paths_stay_apart() {
    let code = "store @a, %x\n store @b, %x\n store @c, f32 2.0\n store @d, f32 2.0
        %is_late = flt f32 2.0, %x
        if %is_late {\n store @b, f32 1.0\n store @d, f32 4.0\n }";
    let stages = [vertex(&on_lines(FOUR_OUTPUTS), "", code), showing(&on_lines(FOUR_INPUTS))];
    let [_, to] = linked(stages, [4.0, 1.0, 2.0, 3.0], "");
    assert_eq!(places(&to, Space::Input).len(), 3);
}

#[test]
fn a_captured_output_stays_where_it_is() {
    let outputs = "var @kept: output f32 location=0 offset=0 xfb_buffer=0 xfb_stride=4
        var @a: output f32 location=6";
    let from = vertex(outputs, "transform_feedback", "store @kept, f32 7.0\n store @a, %x");
    let to = fragment("var @a: input f32 location=6", "%a = load @a\n %color: f32x4 = splat %a");
    let feedback =
        r#", {"feedback": {"buffer": 0}, "type": "f32", "data": [0, 0, 0], "expect": [7, 7, 7]}"#;
    let [from, _] = linked([from, to], [4.0; 4], feedback);
    assert_eq!(places(&from, Space::Output), [(0, 0), (1, 0)]);
}

#[test]
fn an_array_with_a_dynamic_index_stays_whole_and_doubles_stay_aligned() {
    let outputs = "var @list: output [2 x f32] location=1
        var @index: output s32 location=4
        var @wide: output f64 location=5";
    let code = "%0: ptr<output f32> = index @list, i32 0\n store %0, f32 3.0
        %1: ptr<output f32> = index @list, i32 1\n store %1, %x
        %index: i32 = f_to_s %x\n store @index, %index\n %wide: f64 = fconvert %x\n store @wide, %wide";
    let inputs = "var @list: input [2 x f32] location=1
        var @index: input s32 location=4 flat
        var @wide: input f64 location=5 flat";
    let shade =
        "%index = load @index\n %0: ptr<input f32> = index @list, %index\n %picked = load %0
        %wide = load @wide\n %narrow: f32 = fconvert %wide
        %color: f32x4 = vector %picked, %narrow, %picked, %narrow";
    let stages = [vertex(outputs, "", code), fragment(inputs, shade)];
    let [_, to] = linked(stages, [4.0, 1.0, 4.0, 1.0], "");
    assert_eq!(places(&to, Space::Input), [(0, 0), (1, 0), (3, 0)]);
}

#[test]
fn an_interface_that_does_not_match_is_reported() {
    let start = "the fragment shader's input \"a\", at location 2 and component ";
    for (output, input, end) in [
        (
            "f32x4 location=3",
            "f32x4 location=2",
            "0, does not match: the vertex shader has no output there",
        ),
        (
            "f32x3 location=2",
            "f32x4 location=2",
            "3, does not match: the vertex shader has no output there",
        ),
        (
            "u32x4 location=2",
            "f32x4 location=2",
            "0, does not match: it is f32, and the vertex shader outputs i32",
        ),
        (
            "f32x4 location=2",
            "f32x4 location=2 per_primitive",
            "0, does not match: only one of it and the vertex shader's output belongs to a primitive",
        ),
    ] {
        let from = vertex(&format!("var @a: output {output}"), "", "");
        let to = fragment(&format!("var @a: input {input}"), "%color = load @a");
        assert_eq!(link_stages(&mut [to, from]).unwrap_err().to_string(), [start, end].concat());
    }
    let twice = link_stages(&mut [vertex("", "", ""), vertex("", "", "")]).unwrap_err();
    assert_eq!(
        twice.to_string(),
        "the stages cannot be linked: a vertex shader cannot follow a vertex shader"
    );
}

fn run_stage(module: &Module, input: StageInput) -> StageOutput {
    module.verify().unwrap();
    let (shader, dispatch) = (Shader::new(module, None), &mut Dispatch::default());
    interp::run_stage(shader, &[input], dispatch, &Options::default(), &mut sink())
        .unwrap()
        .remove(0)
}

const CONTROL: &str = r#"
    var @in: input [32 x f32] location=5
    var @unused: input [32 x f32] location=6
    var @id: input s32 builtin=invocation_id
    var @scratch: output [2 x f32] location=3
    var @unread: output [2 x f32] location=4
    var @own: output [2 x f32] location=8
    var @sum: output f32 location=9 patch
    entry tess_control "main" @main (@in, @unused, @id, @scratch, @unread, @own, @sum) output_vertices=2
    fn @main() {
      %id = load @id
      %0: ptr<input f32> = index @in, %id
      %x = load %0
      %1: ptr<output f32> = index @scratch, %id
      store %1, %x
      %2: ptr<input f32> = index @unused, %id
      %unused = load %2
      %3: ptr<output f32> = index @unread, %id
      store %3, %unused
      barrier scope=workgroup
      %other = xor %id, 1
      %4: ptr<output f32> = index @scratch, %other
      %y = load %4
      %5: ptr<output f32> = index @own, %id
      store %5, %y
      %sum = fadd %x, %y
      store @sum, %sum
    }"#;

const EVALUATION: &str = r#"
    var @own: input [32 x f32] location=8
    var @sum: input f32 location=9 patch
    var @out: output f32x2 location=7
    entry tess_eval "main" @main (@own, @sum, @out) input_primitive=isolines
    fn @main() {
      %0: ptr<input f32> = index @own, i32 0
      %own = load %0
      %sum = load @sum
      %out: f32x2 = vector %own, %sum
      store @out, %out
    }"#;

#[test]
fn a_control_shader_keeps_what_it_reads_and_removal_travels_back() {
    let outputs = "var @a: output f32 location=5\n var @b: output f32 location=6";
    let first = vertex(outputs, "", "store @a, %x\n %sine = sin %x\n store @b, %sine");
    let mut stages = [first, parse(CONTROL), parse(EVALUATION)];
    link_stages(&mut stages).unwrap();
    assert_eq!((count(&stages[0], Op::Sin), count(&stages[0], Op::StoreOutput)), (0, 1));
    assert_eq!(places(&stages[1], Space::Output), [(0, 0), (1, 0), (2, 0)]);

    let mut patch = StageInput::default();
    for x in [2.0, 5.0] {
        let mut input = StageInput::default();
        input.values = Varyings::default().with_floats(Port::Location(1), &[x]);
        patch.vertices.push(run_stage(&stages[0], input).values);
    }
    let (controlled, mut point) = (run_stage(&stages[1], patch), StageInput::default());
    (point.values, point.vertices) = (controlled.values, controlled.vertices);
    assert_eq!(run_stage(&stages[2], point).values.floats(Port::Location(7)), [5.0, 7.0]);
}

#[test]
fn a_mesh_shader_s_primitives_and_vertices_share_no_location() {
    let mesh = parse(
        r#"var @a: output [1 x f32] location=4
        var @b: output [1 x f32] location=6 per_primitive
        var @group: input u32x3 builtin=num_workgroups
        entry mesh "main" @main (@a, @b, @group) workgroup_size=1x1x1 output_primitive=points output_vertices=1 output_primitives=1
        fn @main() {
          set_mesh_outputs i32 1, i32 1
          %group = load @group
          %first = extract %group index=0
          %x: f32 = u_to_f %first
          %0: ptr<output f32> = index @a, i32 0
          store %0, %x
          %1: ptr<output f32> = index @b, i32 0
          store %1, %x
        }"#,
    );
    let inputs =
        "var @a: input f32 location=4 flat\n var @b: input f32 location=6 flat per_primitive";
    let mut stages = [
        mesh,
        fragment(inputs, "%a = load @a\n %b = load @b\n %color: f32x4 = vector %a, %a, %b, %b"),
    ];
    link_stages(&mut stages).unwrap();
    assert_eq!(places(&stages[1], Space::Input), [(0, 0), (1, 0)]);
    assert!(Multiview::new(0b100).run(&mut stages[0]).unwrap());
    let made = run_stage(&stages[0], StageInput::default());
    assert_eq!(made.vertices[0].floats(Port::Location(0)), [1.0]);
    assert_eq!(made.primitives[0].floats(Port::Location(1)), [1.0]);
    assert_eq!(made.primitives[0].get(Port::BuiltIn(BuiltIn::Layer), 0, Scalar::I32), Some(2));
}

#[test]
fn a_view_becomes_a_layer() {
    let view = "var @view: input s32 builtin=view_index";
    let shade = "%view = load @view\n %real: f32 = s_to_f %view\n %color: f32x4 = splat %real";
    let lowered = |mask| {
        [vertex("", "", ""), fragment(view, shade)].map(|mut module| {
            Multiview::new(mask).run(&mut module).unwrap();
            assert!(!Multiview::new(mask).run(&mut module).unwrap());
            module
        })
    };
    draws(&lowered(0), [0.0; 4], "");
    draws(&lowered(0b1000), [3.0; 4], "");

    // With two views, the vertex shader is told which, and the fragment shader reads its layer.
    let ([first, last], [third_view, _]) = (lowered(0b1001), lowered(0b1000));
    let mut input = StageInput::default();
    input.values = Varyings::default()
        .with_floats(Port::Location(0), &[0.0; 4])
        .with_floats(Port::Location(1), &[0.0]);
    input.values.set(Port::BuiltIn(BuiltIn::ViewIndex), 0, Scalar::I32, 3);
    assert_eq!(
        run_stage(&first, input).values.get(Port::BuiltIn(BuiltIn::Layer), 0, Scalar::I32),
        Some(3)
    );
    draws(&[third_view, last], [3.0; 4], "");
}

/// Samples at `s`, from planes that are given as a format, a width and bytes.
#[track_caller]
fn converts(conversion: &YcbcrConversion, s: f32, planes: &[(&str, u32, &[u8])], color: [f32; 4]) {
    let code =
        format!("%video = load @video\n %color: f32x4 = tex_sample %video, f32x2 ({s:?}, 0.5)");
    let module =
        fragment("var @video: resource sampled_image<d2 f32 sampled> set=0 binding=3", &code);
    let plane = |(index, (format, width, bytes)): (usize, &(&str, u32, &[u8]))| {
        format!(
            r#", {{"set": 0, "binding": 3, "index": {index}, "image": {{"format": "{format}", "size": [{width}, 1]}},
            "sampler": {{"addressing": "clamp_to_edge", "normalized": true, "linear": true}}, "type": "u8", "data": {bytes:?}}}"#
        )
    };
    let buffers: String = planes.iter().enumerate().map(plane).collect();
    let (mut profile, mut stages) = (Profile::minimal(), [vertex("", "", ""), module.clone()]);
    profile.textures.ycbcr = vec![conversion.clone()];
    assert!(Ycbcr::new(&profile.textures.ycbcr).run(&mut stages[1]).unwrap());
    assert!(!Ycbcr::new(&profile.textures.ycbcr).run(&mut stages[1]).unwrap());
    draws(&stages, color, &buffers);
    stages[1] = module;
    prepare(&mut stages[1], &profile).unwrap();
    draws(&stages, color, &buffers);
}

#[test]
fn each_colour_model_gives_its_colours() {
    let mut conversion = YcbcrConversion::default();
    (conversion.binding, conversion.planes, conversion.narrow_range) = (3, 3, true);
    // Y is 1, Cb is -1/4 and Cr is 1/2.
    let planes: [(_, _, &[u8]); 3] = [("r8", 1, &[235]), ("r8", 1, &[72]), ("r8", 1, &[240])];
    for (model, color) in [
        (YcbcrModel::RgbIdentity, [240.0 / 255.0, 235.0 / 255.0, 72.0 / 255.0, 1.0]),
        (YcbcrModel::YcbcrIdentity, [0.5, 1.0, -0.25, 1.0]),
        (YcbcrModel::Bt601, [1.701, 0.728_966, 0.557, 1.0]),
        (YcbcrModel::Bt709, [1.7874, 0.812_769, 0.5361, 1.0]),
        (YcbcrModel::Bt2020, [1.7373, 0.755_462, 0.529_65, 1.0]),
    ] {
        conversion.model = model;
        converts(&conversion, 0.5, &planes, color);
    }
}

#[test]
fn chroma_is_found_in_its_plane_and_at_its_place() {
    let mut conversion = YcbcrConversion::default();
    (conversion.binding, conversion.planes, conversion.model) = (3, 2, YcbcrModel::YcbcrIdentity);
    // The second luma texel is a quarter of the way between the chroma texels, or half if cosited.
    let planes: [(_, _, &[u8]); 2] = [("r8", 4, &[0, 51, 0, 0]), ("rg8", 2, &[128, 128, 230, 26])];
    converts(&conversion, 0.375, &planes, [-0.1, 0.2, 0.1, 1.0]);
    conversion.cosited = [true, false];
    converts(&conversion, 0.375, &planes, [-0.2, 0.2, 0.2, 1.0]);
    conversion.planes = 1;
    conversion.components = [Swizzle::B, Swizzle::A, Swizzle::R, Swizzle::Zero];
    converts(&conversion, 0.5, &[("rgba8", 1, &[179, 0, 77, 102])], [-0.2, 0.4, 0.2, 0.0]);
}

#[test]
fn optimizing_keeps_what_feeds_an_invariant_output_exact() {
    let code = "%kept = fadd %x, 0.0\n store @a, %kept\n %twice = fadd %x, %x\n %dropped = fadd %twice, 0.0\n store @b, %dropped";
    let mut module =
        vertex("var @a: output f32 location=0 invariant\n var @b: output f32 location=1", "", code);
    spv2ir::passes::optimize(&mut module).unwrap();
    let text = module.to_string();
    assert!(
        text.contains("%kept: f32 = fadd %x, f32 0.0 exact") && text.matches("exact").count() == 1,
        "{text}"
    );
    assert!(!text.contains("%dropped"), "{text}");
}

#[test]
fn the_final_check_names_a_form_that_the_profile_lacks() {
    let handles = "%cube: sampled_image<cube f32 sampled>, %row: image<d1 f32 sampled>, %i: i32";
    for (code, form) in [
        ("%a: f32x2 = load_input i32 0, i32 0 location=0", "`load_input` on a vector"),
        ("store_output i32 0, i32 0, f64 1.0 location=0", "`store_output` on other than 32 bits"),
        ("%a: f32 = load_input i32 0, %i location=0 locations=2", "with a dynamic offset"),
        ("store_output i32 0, i32 0, f32 1.0 builtin=cull_distance", "on cull distances"),
        ("%a: f32x4 = tex_sample %cube, f32x3 1.0", "`tex_sample` on a cube"),
        ("%a: f32x4 = tex_fetch %row, %i", "`tex_fetch` on a one-dimensional image"),
    ] {
        let module = parse(&format!("fn @f({handles}) {{\n{code}\n}}"));
        let error = Profile::minimal().check(&module).unwrap_err().to_string();
        assert!(error.contains(form), "{error}");
    }
}

#[test]
fn a_non_uniform_image_may_change_its_kind() {
    let inputs = "var @rows: resource [2 x sampled_image<d1 f32 sampled>] set=0 binding=0
        var @a: input f32 location=0 flat";
    let code = "%a = load @a\n %index: i32 = f_to_s %a
        %0: ptr<resource sampled_image<d1 f32 sampled>> = index @rows, %index non_uniform
        %row = load %0 non_uniform
        %color: f32x4 = tex_sample_lod %row, f32 0.5, lod: f32 0.0 non_uniform";
    let second = r#", {"set": 0, "binding": 0, "index": 1, "image": {"format": "r32f", "size": [1]},
        "sampler": {"addressing": "clamp", "normalized": true, "linear": true}, "type": "f32", "data": [6]}"#;
    let stages =
        [vertex("var @a: output f32 location=0", "", "store @a, %x"), fragment(inputs, code)];
    linked(stages, [6.0, 0.0, 0.0, 1.0], second);
}
