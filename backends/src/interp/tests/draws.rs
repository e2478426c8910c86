//! Draws, each run as written and again with its inputs and outputs lowered.

use spv2ir_ir::{ImageFormat, Module};
use spv2ir_passes::lower::{Io, SystemValues};

use super::{binding, bytes, floats};
use crate::dispatch::{Buffer, Dispatch, Place};
use crate::draw::{Draw, Shader};
use crate::interp::{self, Error, ErrorKind, Invocation, Options};

/// A triangle over the whole target.
const COVER: [[f32; 4]; 3] = [[-1.0, -1.0, 0.5, 1.0], [3.0, -1.0, 0.5, 1.0], [-1.0, 3.0, 0.5, 1.0]];
/// The same on the screen, with its second vertex three times as far away.
const SLANTED: [[f32; 4]; 3] = [COVER[0], [9.0, -3.0, 1.5, 3.0], COVER[2]];
/// In a target of 2 by 2, it covers only the top left pixel.
const CORNER: [[f32; 4]; 3] = [COVER[0], [0.5, -1.0, 0.5, 1.0], [-1.0, 0.5, 0.5, 1.0]];
const UNTOUCHED: f32 = -1.0;

struct Scene {
    module: Module,
    draw: Draw,
    dispatch: Dispatch,
    options: Options,
}

struct Picture {
    colours: Vec<f32>,
    depths: Vec<f32>,
    words: Vec<u32>,
    log: String,
}

pub(super) fn lowered(module: &Module) -> Module {
    let mut module = module.clone();
    let changed = Io::default().run(&mut module).unwrap();
    assert!(changed | SystemValues::default().run(&mut module).unwrap());
    module.verify().unwrap();
    module
}

/// The vertex shader has its index as the float `%n`. The fragment shader has its column as `%x`
/// and `%fx`, and stores `%result` in a target of floats. Both have a buffer of words.
fn scene(
    size: [u32; 2],
    corners: &[[f32; 4]],
    declarations: &str,
    vertex: &str,
    fragment: &str,
) -> Scene {
    let text = format!(
        r#"
        struct $Words block {{ words: [u32 stride=4] offset=0 }}
        var @buffer: storage $Words set=0 binding=0
        var @corner: input f32x4 location=0
        var @index: input u32 builtin=vertex_index
        var @position: output f32x4 builtin=position
        var @coord: input f32x4 builtin=frag_coord
        var @colour: output f32 location=0
        {declarations}
        fn @place() {{
          copy @position, @corner
          %index = load @index
          %n: f32 = u_to_f %index
          %words: ptr<storage [u32 stride=4]> = member @buffer index=0
          {vertex}
        }}
        fn @shade() {{
          %coord = load @coord
          %centre = extract %coord index=0
          %x: i32 = f_to_u %centre
          %fx = floor %centre
          %words: ptr<storage [u32 stride=4]> = member @buffer index=0
          {fragment}
          store @colour, %result
        }}
        entry vertex "place" @place
        entry fragment "shade" @shade"#
    );
    let module = text.parse().unwrap_or_else(|error| panic!("{error}\n{text}"));
    let (location, pixels) = (0, (size[0] * size[1]) as usize);
    let attribute =
        Place::Attribute { location, format: ImageFormat::Rgba32f, per_instance: false };
    let buffers = [
        (Place::Target { location, format: ImageFormat::R32f }, floats(&vec![UNTOUCHED; pixels])),
        (Place::DepthTarget, floats(&vec![1.0; pixels])),
        (binding(0, 0), vec![0; 4]),
        (attribute, floats(corners.as_flattened())),
    ];
    let buffers = buffers.map(|(place, words)| Buffer::new(place, bytes(&words))).into();
    let options = Options::default().check_divergence(true).check_alignment(true);
    let draw = Draw::new(corners.len() as u32, size);
    Scene { module, draw, dispatch: Dispatch { buffers, ..Dispatch::default() }, options }
}

/// A varying that is 8 at the second vertex and 0 at the others, as `@in`.
fn ramp(size: [u32; 2], corners: &[[f32; 4]], qualifiers: &str, fragment: &str) -> Scene {
    let declarations =
        format!("var @out: output f32 location=1\nvar @in: input f32 location=1 {qualifiers}");
    let vertex =
        "%is_second = ieq %index, 1\n%v = select %is_second, f32 8.0, f32 0.0\nstore @out, %v";
    scene(size, corners, &declarations, vertex, fragment)
}

impl Scene {
    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn options(self, change: impl FnOnce(Options) -> Options) -> Self {
        Self { options: change(self.options), ..self }
    }

    fn run(&self, module: &Module) -> Result<Picture, Error> {
        let (mut dispatch, mut log) = (self.dispatch.clone(), Vec::new());
        interp::draw(
            &[Shader::new(module, None); 2],
            &self.draw,
            &mut dispatch,
            &self.options,
            &mut log,
        )?;
        let [colours, depths, words] = [0, 1, 2].map(|position| {
            let words = dispatch.buffers[position].bytes.chunks(4);
            words.map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect::<Vec<_>>()
        });
        let [colours, depths] =
            [colours, depths].map(|it| it.into_iter().map(f32::from_bits).collect());
        Ok(Picture { colours, depths, words, log: String::from_utf8(log).unwrap() })
    }

    #[track_caller]
    fn picture(&self) -> Picture {
        let [plain, lowered] = [&self.module, &lowered(&self.module)]
            .map(|module| self.run(module).unwrap_or_else(|error| panic!("{error}")));
        assert_eq!(
            (&plain.colours, &plain.depths, &plain.words),
            (&lowered.colours, &lowered.depths, &lowered.words)
        );
        plain
    }

    #[track_caller]
    fn fails(&self, kind: ErrorKind, message: &str) {
        for module in [&self.module, &lowered(&self.module)] {
            let error = self.run(module).err().expect("it ran");
            assert!(error.kind() == kind && error.to_string().contains(message), "{error:?}");
        }
    }
}

#[test]
fn each_qualifier_interpolates_its_own_way() {
    // The second vertex weighs 1/8 and 3/8 on the screen, and so 1/22 and 1/6 with perspective.
    let smooth = [8.0 / 22.0, 8.0 / 6.0];
    let cases = [
        ("", smooth),
        ("centroid", smooth),
        ("sample", smooth),
        ("no_perspective", [1.0, 3.0]),
        ("flat", [0.0; 2]),
    ];
    for (qualifier, want) in cases {
        let scene = ramp([2, 1], &SLANTED, qualifier, "%result = load @in");
        assert_eq!(scene.picture().colours, want, "{qualifier}");
    }
}

#[test]
fn an_input_can_be_interpolated_elsewhere() {
    for (op, want) in [
        ("interpolate_at_offset @in, f32x2 (0.25, -0.5)", [1.5, 3.5]),
        ("interpolate_at_centroid @in", [1.0, 3.0]),
        ("interpolate_at_sample @in, i32 0", [1.0, 3.0]),
        ("interpolate_at_vertex @in, i32 1", [8.0, 8.0]),
    ] {
        assert_eq!(
            ramp([2, 1], &COVER, "", &format!("%result = {op}")).picture().colours,
            want,
            "{op}"
        );
    }
}

#[test]
fn barycentrics_weigh_the_values_of_the_vertices() {
    for (builtin, want) in
        [("bary_coord", [1.0 / 22.0, 1.0 / 6.0]), ("bary_coord_no_persp", [0.125, 0.375])]
    {
        let declarations = format!(
            "var @out: output f32 location=1
             var @each: input [3 x f32] location=1 per_vertex
             var @weights: input f32x3 builtin={builtin}"
        );
        let fragment = "%weights = load @weights
            %weight = extract %weights index=1
            %second = index @each, i32 1
            %one = load %second
            %result = fmul %weight, %one";
        let mut scene = scene([2, 1], &SLANTED, &declarations, "store @out, %n", fragment);
        // Only its stage tells the lowering that an array is over vertices.
        let each = scene.module.variables().find(|(_, it)| scene.module.text(it.name) == "each");
        let each = each.unwrap().0;
        scene.module.entry_points[1].interface.push(each);
        assert_eq!(scene.picture().colours, want, "{builtin}");
    }
}

#[test]
fn a_helper_gives_derivatives_and_writes_nothing() {
    let fragment = "%word = index %words, %x
        %old = atomic %word, i32 1 atomic=iadd memory_scope=device
        %v = load @in
        %result = ddx %v";
    let picture = ramp([2, 2], &CORNER, "", fragment).picture();
    assert_eq!(picture.words, [1, 0, 0, 0]);
    assert!((picture.colours[0] - 8.0 / 1.5).abs() < 1e-5);
    assert_eq!(picture.colours[1..], [UNTOUCHED; 3]);
}

#[test]
fn a_coarse_derivative_takes_the_top_row_or_the_left_column() {
    for (op, want) in [
        ("ddx_fine", [0.5, 0.5, 1.5, 1.5]),
        ("ddy_fine", [0.5, 1.5, 0.5, 1.5]),
        ("ddx_coarse", [0.5; 4]),
        ("fwidth_fine", [1.0, 2.0, 2.0, 3.0]),
    ] {
        let fragment =
            format!("%y = extract %coord index=1\n%xy = fmul %centre, %y\n%result = {op} %xy");
        assert_eq!(scene([2, 2], &COVER, "", "", &fragment).picture().colours, want, "{op}");
    }
}

#[test]
fn a_coarse_derivative_takes_the_bottom_row_when_the_top_one_is_inactive() {
    let fragment = "%y = extract %coord index=1
        %is_top = flt %y, f32 1.0
        if %is_top { terminate }
        %xy = fmul %centre, %y
        %result = ddx_coarse %xy";
    let colours = scene([2, 2], &COVER, "", "", fragment).picture().colours;
    assert_eq!(colours, [UNTOUCHED, UNTOUCHED, 1.5, 1.5]);
}

#[test]
fn only_the_derivatives_of_a_partly_inactive_quad_take_the_value_for_undefined_ones() {
    let fragment = "%is_last = ieq %x, 3\nif %is_last { terminate }\n%result = ddx %fx";
    let mut scene = scene([4, 1], &COVER, "", "", fragment);
    scene.options = scene.options.undefined_derivative(Some(0.25));
    assert_eq!(scene.picture().colours, [1.0, 1.0, 0.25, UNTOUCHED]);
}

#[test]
fn a_demoted_fragment_still_feeds_its_quad_and_a_terminated_one_does_not() {
    for (op, slope) in [("demote", 1.0), ("terminate", 0.0), ("discard", 0.0)] {
        let fragment = format!(
            "%is_right = ieq %x, 1
             if %is_right {{ {op} }}
             %word = index %words, %x
             store %word, i32 7
             %result = ddx %fx"
        );
        let picture = scene([2, 1], &COVER, "", "", &fragment).picture();
        assert_eq!(picture.colours, [slope, UNTOUCHED], "{op}");
        assert_eq!((picture.depths, picture.words), (vec![0.5, 1.0], vec![7, 0, 0, 0]), "{op}");
    }
}

#[test]
fn nothing_runs_after_a_call_that_ends_every_invocation() {
    let fragment = "if true {\n call @drop()\n unreachable\n }\n%result = floor %fx";
    let scene = scene([2, 1], &COVER, "fn @drop() { terminate }", "", fragment);
    assert_eq!(scene.picture().colours, [UNTOUCHED; 2]);
}

#[test]
fn the_sample_mask_and_the_written_depth_decide_what_is_kept() {
    let declarations = "var @mask: output [1 x u32] builtin=sample_mask\nvar @depth: output f32 builtin=frag_depth";
    let fragment = "%first = index @mask, i32 0
        store %first, %x
        %result = fmul %fx, f32 0.375
        store @depth, %result";
    let picture = scene([4, 1], &COVER, declarations, "", fragment).picture();
    assert_eq!(picture.colours, [UNTOUCHED, 0.375, UNTOUCHED, UNTOUCHED]);
    assert_eq!(picture.depths, [1.0, 0.375, 1.0, 1.0]);
}

const COUNT: &str = "%word = index %words, %x
    %count = load %word
    %more = iadd %count, 1
    store %word, %more
    %result: f32 = u_to_f %more";

#[test]
fn early_tests_keep_a_hidden_fragment_from_running() {
    let twice = || scene([2, 1], &[COVER, COVER].concat(), "", "", COUNT);
    let late = twice().picture();
    assert_eq!((late.colours, late.words), (vec![1.0; 2], vec![2, 2, 0, 0]));
    let early = twice()
        .with(|it| it.module.entry_points[1].info.modes = spv2ir_ir::Modes::EARLY_FRAGMENT_TESTS);
    assert_eq!(early.picture().words, [1, 1, 0, 0]);
}

#[test]
fn distances_clip_pixels_and_cull_triangles() {
    for (builtin, shift, want) in [
        ("clip_distance", 1.0, [UNTOUCHED, UNTOUCHED, 2.0, 3.0]),
        ("cull_distance", 1.0, [0.0, 1.0, 2.0, 3.0]),
        ("cull_distance", 9.0, [UNTOUCHED; 4]),
    ] {
        let declarations = format!("var @distances: output [2 x f32] builtin={builtin}");
        let vertex = format!(
            "%corner = load @corner
             %right = extract %corner index=0
             %distance = fsub %right, f32 {:?}
             %second = index @distances, i32 1
             store %second, %distance",
            shift - 1.0f32
        );
        let scene = scene([4, 1], &COVER, &declarations, &vertex, "%result = floor %fx");
        assert_eq!(scene.picture().colours, want, "{builtin}");
    }
}

#[test]
fn attributes_are_fetched_by_vertex_or_instance_index() {
    let declarations =
        "var @level: input f32x4 location=3\nvar @instance: input u32 builtin=instance_index";
    let vertex = "%instance = load @instance
        %word = index %words, %instance
        %level = load @level
        %sum = dot %level, f32x4 (255.0, 1.0, 1.0, 1000.0)
        %whole: i32 = f_to_u %sum
        store %word, %whole";
    let scene = scene([1, 1], &COVER, declarations, vertex, "%result = floor %fx").with(|it| {
        let place = Place::Attribute { location: 3, format: ImageFormat::R8, per_instance: true };
        it.dispatch.buffers.push(Buffer::new(place, vec![9, 255, 0]));
        (it.draw.first_instance, it.draw.instances) = (1, 2);
    });
    assert_eq!(scene.picture().words, [0, 1255, 1000, 0]);
}

#[test]
fn triangles_span_subgroups_of_any_size() {
    let nearer = |n: u8| COVER.map(|[x, y, _, w]| [x, y, 1.0 / f32::from(n + 2), w]);
    let corners: Vec<_> = (0..5).flat_map(nearer).collect();
    for size in [4, 8, 128] {
        let fragment = "%id = load @id\n%result: f32 = u_to_f %id";
        let scene =
            scene([5, 3], &corners, "var @id: input u32 builtin=primitive_id flat", "", fragment);
        assert_eq!(
            scene.with(|it| it.dispatch.subgroup_size = Some(size)).picture().colours,
            [4.0; 15]
        );
    }
}

#[test]
fn half_floats_pass_between_stages() {
    let declarations = "var @out: output f16 location=1\nvar @in: input f16 location=1";
    let vertex = "%half: f16 = fconvert %n\nstore @out, %half";
    let fragment = "%half = load @in\n%result: f32 = fconvert %half";
    assert_eq!(
        scene([2, 1], &COVER, declarations, vertex, fragment).picture().colours,
        [0.625, 0.875]
    );
}

#[test]
fn an_input_that_no_stage_wrote_is_reported() {
    let (input, fragment) = ("var @in: input f32 location=2", "%result = load @in");
    scene([1, 1], &COVER, input, "", fragment)
        .fails(ErrorKind::Undefined, "pixel 0,0: no stage wrote the input at location 2");

    let declarations = format!("{input}\nvar @out: output f32 location=2");
    let picture =
        scene([2, 1], &COVER, &declarations, "if false { store @out, %n }", fragment).picture();
    assert_eq!(picture.colours, [0.0; 2]);
    assert_eq!(picture.log.matches("warning: no stage wrote the input at location 2").count(), 1);
}

#[test]
fn a_fault_names_its_stage_and_its_pixel_or_vertex() {
    let faulty = scene([5, 1], &COVER, "", "", COUNT);
    faulty.fails(ErrorKind::OutOfBounds, "pixel 4,0: access out of bounds");
    let error = faulty.run(&faulty.module).err().unwrap();
    assert_eq!((error.stage(), error.culprit()), (1, Some(Invocation::Pixel([4, 0]))));

    let vertex = "%far = imul %index, 2\n%word = index %words, %far\nstore %word, i32 1";
    scene([1, 1], &COVER, "", vertex, COUNT).fails(ErrorKind::OutOfBounds, "vertex 2: access");
}

#[test]
fn fragments_of_one_pixel_race_unless_they_interlock() {
    let twice = |fragment: &str| {
        scene([2, 1], &[COVER, COVER].concat(), "", "", fragment).options(|it| it.check_races(true))
    };
    twice(COUNT).fails(ErrorKind::Race, "this read is not ordered with the write by pixel 0,0");
    assert_eq!(
        twice(&format!("begin_interlock\n{COUNT}\nend_interlock")).picture().words,
        [2, 2, 0, 0]
    );
}

#[test]
fn a_trace_follows_one_pixel_or_vertex() {
    let log = |traced| {
        let scene = ramp([2, 1], &COVER, "", "%result = load @in");
        scene.options(|it| it.trace_invocation(Some(traced))).picture().log
    };
    let pixel = log(Invocation::Pixel([1, 0]));
    assert!(pixel.starts_with("pixel 1,0 in triangle 0:\n"), "{pixel}");
    assert_eq!(pixel.matches("= load @in  => 3.0\n").count(), 1, "{pixel}");
    let vertex = log(Invocation::Vertex { index: 2, instance: 0 });
    assert!(vertex.contains("= load @index  => 2\n") && !vertex.contains("@coord"), "{vertex}");
}

#[test]
fn a_draw_that_does_not_fit_its_buffers_or_shaders_is_refused() {
    type Change = fn(&mut Scene);
    let cases: [(Change, &str); 7] = [
        (|it| it.draw.vertices = 6, "attribute 0 has 48 bytes, but 6 elements of 16 take 96"),
        (|it| it.draw.size = [3, 1], "target 0 has 8 bytes, but 3 elements of 4 take 12"),
        (|it| it.draw.size = [0, 1], "`draw.size` is [0, 1]"),
        (|it| it.draw.first_vertex = u32::MAX, "past 32 bits"),
        (|it| it.dispatch.subgroup_size = Some(2), "needs 4 for a quad"),
        (|it| it.dispatch.buffers.truncate(3), "vertex 0: no attribute or input gives location 0"),
        (|it| it.options = Options::default().trace(Some([0; 3])), "cannot trace invocation 0,0,0"),
    ];
    for (change, message) in cases {
        scene([2, 1], &COVER, "", "", COUNT).with(change).fails(ErrorKind::Dispatch, message);
    }
}
