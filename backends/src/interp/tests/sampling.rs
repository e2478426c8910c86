//! From the operands of texture ops to their results. The sampler's own tests cover its formulas.

use spv2ir_ir::{DerivativeGroup, ImageFormat, LiteralSampler, SamplerAddressing};

use super::{ErrorKind, Test, binding, bytes, floats, shader};
use crate::dispatch::{Buffer, Compare, ImageKind, Texels};

/// Each texel holds its own number.
fn numbered(image: Texels) -> Buffer {
    let numbers: Vec<_> = (0..image.level_start(image.levels)).map(|n| n as f32).collect();
    let sampler = Some(LiteralSampler::new(SamplerAddressing::Repeat, true, false));
    Buffer { image: Some(image), sampler, ..Buffer::new(binding(1, 0), bytes(&floats(&numbers))) }
}

/// The levels start at 0, 64, 80 and 84.
fn pyramid() -> Buffer {
    numbered(Texels { levels: 4, ..Texels::new(ImageFormat::R32f, [8, 8, 1]) })
}

/// Runs `body` with `%t` as the texture and `%x` as the invocation's number, and stores `%r`.
fn test(invocations: usize, ty: &str, texture: Buffer, body: &str) -> Test {
    let body = format!(
        "%t = load @t
        %image: image<{ty} sampled> = image_of %t
        %x: f32 = u_to_f %i
        {body}
        %bits: i32 = bitcast %r
        store %out, %bits"
    );
    let declaration = format!("var @t: resource sampled_image<{ty} sampled> set=0 binding=1");
    shader(invocations, &declaration, &body).with_buffer(texture)
}

/// Each invocation of four takes one component of what `op` gives.
fn components(ty: &str, texture: Buffer, op: &str) -> Test {
    test(4, ty, texture, &format!("%texel: f32x4 = {op}\n %r = extract_dynamic %texel, %i"))
}

fn red(ty: &str, texture: Buffer, op: &str) -> f32 {
    f32::from_bits(components(ty, texture, op).output()[0])
}

#[test]
fn the_operands_pick_the_level() {
    let gradients = "ddx: f32x2 (0.25, 0.0), ddy: f32x2 (0.0, 0.125)";
    let cases = [
        ("lod: f32 2.0".into(), 80.0),
        (gradients.into(), 64.0),
        (format!("{gradients}, min_lod: f32 3.0"), 84.0),
        (format!("{gradients}, offset: i32x2 (-1, 1)"), 71.0),
    ];
    for (operands, texel) in cases {
        let op = format!("tex_sample_lod %t, f32x2 (0.0, 0.0), {operands}");
        assert_eq!(red("d2 f32", pyramid(), &op), texel, "{operands}");
    }
    assert_eq!(red("d2 f32", pyramid(), "tex_fetch %image, i32x2 (1, 1), lod: i32 2"), 83.0);
    assert_eq!(red("d2 f32", pyramid(), "tex_fetch %image, i32x2 (2, 0), lod: i32 2"), 0.0);
}

#[test]
fn each_quad_has_its_own_implicit_level() {
    // The step along x is 1/8 in the first quad, and 1/8 * 9 in the second.
    let run = |op: &str| {
        let body = format!(
            "%square = fmul %x, %x
            %s = fdiv %square, f32 8.0
            %at: f32x2 = vector %s, f32 0.0
            {op}
            %r = extract %texel index=0"
        );
        let mut test = test(8, "d1 f32 arrayed", rows(), &body);
        test.module.entry_points[0].info.derivative_group = Some(DerivativeGroup::Linear);
        test.output()
    };
    fn rows() -> Buffer {
        let kind = Some(ImageKind::D1Array);
        numbered(Texels { levels: 4, kind, ..Texels::new(ImageFormat::R32f, [8, 1, 1]) })
    }
    // Along y the first quad moves 4 texels, so that level 2 is read.
    let plain = [12.0, 12.0, 13.0, 12.0, 14.0, 14.0, 14.0, 14.0];
    assert_eq!(run("%texel: f32x4 = tex_sample %t, %at"), floats(&plain));
    let biased = [0.0, 1.0, 4.0, 1.0, 12.0, 12.0, 13.0, 12.0];
    assert_eq!(run("%texel: f32x4 = tex_sample %t, %at, bias: f32 -2.0"), floats(&biased));
    let levels = [2.0, 2.0, 2.0, 2.0, 3.0, 3.0, 3.0, 3.0];
    assert_eq!(run("%texel: f32x2 = tex_query_lod %t, %s"), floats(&levels));
}

#[test]
fn a_derivative_group_of_quads_takes_squares_of_invocations() {
    let body = "%y = extract %ids index=1
        %row = imul %y, i32 4
        %n = iadd %row, %i
        %own: ptr<storage u32> = index %words, %n
        %below = quad_swap %n index=1
        store %own, %below";
    let mut test = shader(8, "", body);
    test.module.entry_points[0].info.workgroup_size = Some([4, 2, 1]);
    test.module.entry_points[0].info.derivative_group = Some(DerivativeGroup::Quads);
    assert_eq!(test.output(), [4, 5, 6, 7, 0, 1, 2, 3]);
}

#[test]
fn a_gather_goes_around_the_footprint() {
    let gather = |operands: &str| {
        let op = format!("tex_gather %t, f32x2 (0.25, 0.25), component: i32 0{operands}");
        components("d2 f32", pyramid(), &op).output()
    };
    assert_eq!(gather(""), floats(&[17.0, 18.0, 10.0, 9.0]));
    assert_eq!(gather(", lod: f32 1.0"), floats(&[68.0, 69.0, 65.0, 64.0]));
    let offsets = ", offsets: i32x8 (0, 0, 1, 0, 0, 1, -2, -2)";
    assert_eq!(gather(offsets), floats(&[9.0, 10.0, 17.0, 63.0]));
}

#[test]
fn texels_are_compared_before_they_are_blended() {
    let op =
        "tex_sample_lod %t, f32x2 (0.5, 0.5), lod: f32 0.0, projector: f32 2.0, compare: f32 35.0";
    components("d2 f32", pyramid(), op).fails(ErrorKind::Dispatch, "needs `sampler.compare`");
    let mut shadow = pyramid();
    shadow.sampler = Some(LiteralSampler::new(SamplerAddressing::Repeat, true, true));
    shadow.sampling.compare = Some(Compare::Less);
    assert_eq!(red("d2 f32", shadow, op), 0.25);
}

#[test]
fn a_rectangle_counts_texels_and_a_cube_array_counts_cubes() {
    let flat = numbered(Texels::new(ImageFormat::R32f, [4, 2, 1]));
    assert_eq!(red("rect f32", flat, "tex_sample_lod %t, f32x2 (2.5, 1.5), lod: f32 0.0"), 6.0);
    let cubes = |faces| numbered(Texels::new(ImageFormat::R32f, [1, 1, faces]));
    let op = "tex_sample_lod %t, f32x4 (0.5, -1.0, 0.0, 7.0), lod: f32 0.0";
    assert_eq!(red("cube f32 arrayed", cubes(12), op), 9.0);
    components("cube f32 arrayed", cubes(5), op)
        .fails(ErrorKind::Dispatch, "[side, side, 6 * cubes]");
}

#[test]
fn a_fetch_picks_a_sample() {
    let image = numbered(Texels { samples: 4, ..Texels::new(ImageFormat::R32f, [2, 1, 1]) });
    let body = "%count: i32 = image_samples %image
        %last = isub %count, i32 1
        %texel: f32x4 = tex_fetch %image, i32x2 (1, 0), sample: %last
        %r = extract %texel index=0";
    assert_eq!(test(1, "d2 f32 multisampled", image, body).output(), floats(&[7.0]));
}

#[test]
fn levels_must_lie_as_the_module_has_them() {
    let layers = numbered(Texels { levels: 2, ..Texels::new(ImageFormat::R32f, [2, 2, 2]) });
    components("d3 f32", layers, "tex_fetch %image, i32x3 (0, 0, 0)")
        .fails(ErrorKind::Dispatch, "needs the `kind` 3d");
    let mut deep = pyramid();
    deep.image.as_mut().unwrap().levels = u32::MAX;
    components("d2 f32", deep, "tex_fetch %image, i32x2 (0, 0)")
        .fails(ErrorKind::Dispatch, "its size allows 1 to 4");
}

#[test]
fn a_projective_quotient_is_not_rounded() {
    // The quotient lies just under 0.75, which is the edge between texels 5 and 6.
    let op = "tex_sample_lod %t, f32x2 (0.750000238, 0.0), lod: f32 0.0, projector: f32 1.00000036";
    assert_eq!(red("d2 f32", pyramid(), op), 5.0);
}
