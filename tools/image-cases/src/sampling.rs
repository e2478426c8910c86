//! The ops that go through a sampler.

use serde_json::{Value as Json, json};
use spv2ir_ir::ImageFormat::{self, R16, R32f, Rg16i, Rgba8ui, Rgba32f};

use crate::program::Program;
use crate::shapes::{self, CUBE, CUBES, RECTANGLE, RECTANGLES, Shape, component, sixty_fourths};

pub const ADDRESSING: [&str; 4] = ["clamp_to_edge", "clamp", "repeat", "repeat_mirrored"];
const COMPARISONS: [&str; 8] =
    ["never", "less", "equal", "less_equal", "greater", "not_equal", "greater_equal", "always"];
const FOUR_OFFSETS: &str = "offsets: i32x8 (0, 1, -2, 3, 4, -5, 2, 2)";

pub fn sampler(addressing: &str, linear: bool) -> Json {
    json!({"addressing": addressing, "normalized": true, "linear": linear, "mip_linear": linear})
}

/// A combined image and sampler.
fn texture(p: &mut Program, shape: Shape, format: ImageFormat, sampler: Json) -> String {
    let mut resource = shape.image(&mut p.random, format);
    if format == R32f && sampler.get("compare").is_some() {
        // Depths are quarters, so that some equal the reference.
        let count = resource["data"].as_array().map_or(0, Vec::len) / 4;
        let depths: Vec<_> = (0..count).map(|_| f32::from(p.random.u8(0..5)) / 4.0).collect();
        (resource["type"], resource["data"]) = (json!("f32"), json!(depths));
        resource["image"]["format"] = json!("d32f");
    }
    resource["sampler"] = sampler;
    p.handle(&format!("sampled_image<{}>", shape.spelt(component(format).0, "sampled")), resource)
}

fn lod(p: &mut Program) -> String {
    p.floats(|random| vec![sixty_fourths(random, -1, 4)])
}

fn with(mut sampler: Json, field: &str, value: impl Into<Json>) -> Json {
    sampler[field] = value.into();
    sampler
}

/// Each addressing mode and filter on each kind of image, with an offset where it has layers.
pub fn addressing(p: &mut Program) {
    let lod = lod(p);
    for shape in shapes::FLAT {
        let point = shape.point(p);
        for (addressing, linear) in ADDRESSING.into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            let texture = texture(p, shape, Rgba32f, sampler(addressing, linear));
            let moves = shape.is_arrayed() || shape.axes() == 3;
            let offset =
                if moves { format!(", offset: {}", shape.offset()) } else { String::new() };
            p.keep("f32", 4, &format!("tex_sample_lod {texture}, {point}, lod: {lod}{offset}"));
        }
    }
}

/// How a level is picked, and the coordinates that are not normalized.
pub fn levels(p: &mut Program) {
    let shape = Shape { size: &[8, 8], levels: 4, ..RECTANGLE };
    let (point, lod) = (shape.point(p), lod(p));
    let states = [
        ("mip_linear", json!(false)),
        ("linear", json!(false)),
        ("lod_bias", json!(0.75)),
        ("min_lod", json!(1.25)),
        ("max_lod", json!(1.5)),
    ];
    for (field, value) in states {
        let texture = texture(p, shape, Rgba32f, with(sampler("repeat", true), field, value));
        p.keep("f32", 4, &format!("tex_sample_lod {texture}, {point}, lod: {lod}"));
    }
    for format in [Rgba8ui, Rg16i] {
        let texture = texture(p, shape, format, sampler("repeat_mirrored", false));
        p.keep("i32", 4, &format!("tex_sample_lod {texture}, {point}, lod: {lod}"));
    }

    // A device may estimate the level, but not for a step along an axis that is a power of two.
    let plain = texture(p, shape, Rgba32f, sampler("clamp_to_edge", true));
    let step = p.floats(|random| vec![f32::from(1_u8 << random.u8(0..6)) / 16.0, 0.0]);
    let steps = format!("ddx: f32x2 (0.0, 0.0625), ddy: {step}");
    p.keep("f32", 4, &format!("tex_sample_lod {plain}, {point}, {steps}"));
    p.keep("f32", 4, &format!("tex_sample_lod {plain}, {point}, projector: f32 -2.0, lod: {lod}"));

    let texel = p.floats(|random| (0..2).map(|_| sixty_fourths(random, -2, 10)).collect());
    for (addressing, linear) in [("clamp_to_edge", true), ("clamp", true), ("clamp", false)] {
        let state = json!({"addressing": addressing, "normalized": false, "linear": linear});
        let texture = texture(p, shape.one_level(), Rgba32f, state);
        p.keep("f32", 4, &format!("tex_sample_lod {texture}, {texel}, lod: f32 0.0"));
    }
}

/// The faces are small, so that most samples cross an edge or a corner.
pub fn cubes(p: &mut Program) {
    for shape in [CUBE, CUBES] {
        let [nearest, linear] =
            [false, true].map(|it| texture(p, shape, Rgba32f, sampler("clamp_to_edge", it)));
        let integers = texture(p, shape, Rgba8ui, sampler("clamp_to_edge", false));
        for _ in 0..2 {
            let (point, lod) = (shape.point(p), lod(p));
            p.keep("f32", 4, &format!("tex_sample_lod {nearest}, {point}, lod: {lod}"));
            p.keep("f32", 4, &format!("tex_sample_lod {linear}, {point}, lod: {lod}"));
            p.keep("i32", 4, &format!("tex_sample_lod {integers}, {point}, lod: {lod}"));
            p.keep("f32", 4, &format!("tex_gather {linear}, {point}, component: i32 1"));
        }
    }
}

pub fn gathers(p: &mut Program) {
    for (component, addressing) in ADDRESSING.into_iter().enumerate() {
        for (shape, format, scalar) in [(RECTANGLE, Rgba32f, "f32"), (RECTANGLES, Rgba8ui, "i32")] {
            let (texture, point) =
                (texture(p, shape, format, sampler(addressing, false)), shape.point(p));
            let gather = format!("tex_gather {texture}, {point}, component: i32 {component}");
            let offset = p.ints(|random, _| vec![random.i32(-8..8), random.i32(-8..8)]);
            p.keep(scalar, 4, &gather);
            p.keep(scalar, 4, &format!("{gather}, offset: {offset}"));
            p.keep(scalar, 4, &format!("{gather}, {FOUR_OFFSETS}"));
        }
    }
}

pub fn comparisons(p: &mut Program) {
    let (lod, reference) = (lod(p), p.floats(|random| vec![f32::from(random.u8(0..5)) / 4.0]));
    let shapes = [RECTANGLE, RECTANGLES, CUBE].into_iter().cycle();
    for (test, shape) in COMPARISONS.into_iter().zip(shapes) {
        let state = with(sampler("repeat", true), "compare", test);
        let (texture, point) = (texture(p, shape, R32f, state), shape.point(p));
        let operands = format!("{texture}, {point}, compare: {reference}");
        // Vulkan leaves open how comparisons are blended at the corner of a cube.
        if shape.is_cube() {
            let state = with(sampler("repeat", false), "compare", test);
            let nearest = self::texture(p, shape, R32f, state);
            p.keep(
                "f32",
                1,
                &format!("tex_sample_lod {nearest}, {point}, compare: {reference}, lod: {lod}"),
            );
        } else {
            p.keep("f32", 1, &format!("tex_sample_lod {operands}, lod: {lod}"));
            p.keep("f32", 4, &format!("tex_gather {operands}"));
        }
    }
}

/// Arrays of separate images and samplers, which go through a call.
pub fn handles(p: &mut Program) {
    const IMAGE: &str = "image<d2 f32 sampled>";
    const PAIR: &str = "sampled_image<d2 f32 sampled>";
    p.declarations += &format!(
        "fn @look(%image: {IMAGE}, %sampler: sampler, %point: f32x2) -> f32x4 {{
  %pair: {PAIR} = sampled_image %image, %sampler
  %texel: f32x4 = tex_sample_lod %pair, %point, lod: f32 0.25
  return %texel
}}
"
    );
    let images = [0; 3].map(|_| with(RECTANGLE.image(&mut p.random, Rgba32f), "usage", "sampled"));
    let images = p.variable(&format!("[3 x {IMAGE}]"), images);
    let samplers =
        p.variable("[4 x sampler]", ADDRESSING.map(|it| json!({"sampler": sampler(it, true)})));
    for flag in ["", "non_uniform"] {
        let [image, sampler] =
            [(&images, IMAGE, 3), (&samplers, "sampler", 4)].map(|(array, ty, count)| {
                let index = p
                    .ints(|random, _| vec![if flag.is_empty() { 2 } else { random.i32(0..count) }]);
                let pointer = p.value(
                    &format!("ptr<resource {ty}>"),
                    &format!("index {array}, {index} {flag}"),
                );
                p.value(ty, &format!("load {pointer} {flag}"))
            });
        let point = RECTANGLE.point(p);
        if flag.is_empty() {
            p.keep("f32", 4, &format!("call @look({image}, {sampler}, {point})"));
        }
        let pair = p.value(PAIR, &format!("sampled_image {image}, {sampler} {flag}"));
        p.keep("f32", 4, &format!("tex_sample_lod {pair}, {point}, lod: f32 1.0 {flag}"));
    }
    let combined = texture(p, RECTANGLE, Rgba32f, sampler("repeat", true));
    let (image, at) = (p.value(IMAGE, &format!("image_of {combined}")), RECTANGLE.texel(p, 1, 0));
    p.keep("f32", 4, &format!("tex_fetch {image}, {at}, lod: i32 1"));
}

pub fn gradients(p: &mut Program) {
    for shape in shapes::ALL {
        let (texture, point) =
            (texture(p, shape, Rgba32f, sampler("repeat", true)), shape.point(p));
        let (count, scale) = if shape.is_cube() { (3, 8.0) } else { (shape.axes(), 1.0) };
        let [x, y] =
            [0; 2].map(|_| p.floats(|it| (0..count).map(|_| (it.f32() - 0.5) * scale).collect()));
        let (sample, least) =
            (format!("tex_sample_lod {texture}, {point}, ddx: {x}, ddy: {y}"), lod(p));
        p.keep("f32", 4, &sample);
        p.keep("f32", 4, &format!("{sample}, min_lod: {least}"));
    }
}

pub fn implicit_levels(p: &mut Program) {
    p.modes = "derivative_group=linear";
    let bias = p.floats(|random| vec![sixty_fourths(random, -4, 0)]);
    for shape in shapes::ALL {
        let state = with(sampler("repeat_mirrored", true), "lod_bias", -1.5);
        let (texture, point) = (texture(p, shape, Rgba32f, state), shape.point(p));
        p.keep("f32", 4, &format!("tex_sample {texture}, {point}"));
        p.keep("f32", 4, &format!("tex_sample {texture}, {point}, bias: {bias}"));
        if !shape.is_arrayed() {
            p.keep("f32", 2, &format!("tex_query_lod {texture}, {point}"));
        }
    }
}

/// What few devices have, or what Vulkan leaves open.
pub fn rarities(p: &mut Program) {
    let (lod, reference) = (lod(p), p.floats(|random| vec![sixty_fourths(random, -1, 2)]));
    for shape in [RECTANGLE, CUBES] {
        let point = shape.point(p);
        let depths = texture(p, shape, R16, with(sampler("clamp", true), "compare", "less_equal"));
        p.keep(
            "f32",
            1,
            &format!("tex_sample_lod {depths}, {point}, compare: {reference}, lod: {lod}"),
        );
        p.keep("f32", 4, &format!("tex_gather {depths}, {point}, compare: {reference}"));
        // Integers are never filtered.
        let integers = texture(p, shape, Rg16i, sampler("clamp", true));
        p.keep("i32", 4, &format!("tex_sample_lod {integers}, {point}, lod: {lod}"));
        p.keep("i32", 4, &format!("tex_gather {integers}, {point}, component: i32 3"));
        p.keep("i32", 4, &format!("tex_gather {integers}, {point}, component: i32 1, lod: {lod}"));
    }
    let cube = texture(p, CUBE, Rgba32f, sampler("repeat", true));
    let nowhere = p.floats(|random| vec![if random.bool() { 0.0 } else { f32::NAN }; 3]);
    p.keep("f32", 4, &format!("tex_sample_lod {cube}, {nowhere}, lod: {lod}"));
    let point = RECTANGLE.point(p);
    for &format in ImageFormat::ALL.iter().filter(|it| it.channel().is_some() && !it.is_integer()) {
        let texture = texture(p, RECTANGLE, format, sampler("clamp", true));
        p.keep("f32", 4, &format!("tex_sample_lod {texture}, {point}, lod: {lod}"));
    }
    let rectangle = texture(p, Shape { dim: "rect", ..RECTANGLE }, Rgba32f, sampler("none", true));
    p.line(&format!(
        "%sparse: f32x4, %code: i32 = tex_sample_lod {rectangle}, {point}, lod: {lod}"
    ));
    let is_resident = p.value("bool", "texels_resident %code");
    p.keep("f32", 4, &format!("select {is_resident}, %sparse, f32x4 9.0"));
}
