use spv2ir_ir::ImageFormat;

use super::*;

fn texture(kind: ImageKind, size: [u32; 3], levels: u32) -> Texture {
    let image = Texels { levels, kind: Some(kind), ..Texels::new(ImageFormat::R8, size) };
    let sampler = LiteralSampler::new(SamplerAddressing::Repeat, true, true);
    Texture { image, kind, has_faces: false, sampler, sampling: Sampling::default() }
}

/// Each texel's number and weight, in the order of the numbers.
fn taps(texture: &Texture, point: Point, level: f64) -> Vec<(u64, f64)> {
    let mut taps = Taps::new();
    texture.sample(&point, level, &mut taps);
    assert!(!taps.spilled());
    let mut taps: Vec<_> = taps.iter().map(|tap| (tap.texel.unwrap(), tap.weight)).collect();
    taps.sort_by_key(|&(texel, _)| texel);
    taps
}

fn at(position: [f64; 3]) -> Point {
    Point { position, ..Point::default() }
}

#[test]
fn the_longer_gradient_gives_the_level_of_detail() {
    let flat = texture(ImageKind::D2, [16, 8, 1], 5);
    assert_eq!(flat.lod([0.0; 3], [[0.25, 0.0, 0.0], [0.0, 0.25, 0.0]]), 2.0);
    assert_eq!(flat.lod([0.0; 3], [[0.0; 3], [0.125, 0.25, 0.0]]), 1.5);
    assert_eq!(flat.lod([0.0; 3], [[0.0; 3]; 2]), f64::NEG_INFINITY);
    // On a face 2 away, a step of 1 is a quarter of the side. Moving outwards changes nothing.
    let cube = texture(ImageKind::Cube, [16, 16, 6], 5);
    assert_eq!(cube.lod([0.0, -2.0, 1.0], [[1.0, 0.0, 0.0], [0.0, -8.0, 4.0]]), 2.0);
}

#[test]
fn the_bias_comes_before_the_clamps_and_a_half_rounds_down() {
    let mut texture = texture(ImageKind::D2, [16, 16, 1], 4);
    let levels = |texture: &Texture, min_lod| {
        [f64::NAN, -1.0, 0.5, 0.75, 1.5, 9.0].map(|lod| texture.level(lod, min_lod))
    };
    assert_eq!(levels(&texture, 0.0), [0.0, 0.0, 0.0, 1.0, 1.0, 3.0]);
    texture.sampling =
        Sampling { mip_linear: true, lod_bias: 0.5, min_lod: 0.25, max_lod: 2.5, compare: None };
    assert_eq!(levels(&texture, 0.0), [0.25, 0.25, 1.0, 1.25, 2.0, 2.5]);
    assert_eq!(levels(&texture, 1.125), [1.125, 1.125, 1.125, 1.25, 2.0, 2.5]);
}

#[test]
fn an_offset_counts_texels_of_each_level() {
    let rows = texture(ImageKind::D1Array, [4, 3, 1], 2);
    let point = Point { position: [0.25, 0.0, 0.0], layer: 1.5, offset: [1, 0, 0] };
    assert_eq!(taps(&rows, point, 0.25), [(9, 0.375), (10, 0.375), (17, 0.25)]);
}

#[test]
fn two_levels_of_a_volume_take_sixteen_taps() {
    let taps = taps(&texture(ImageKind::D3, [4; 3], 2), at([0.5; 3]), 0.5);
    let texels = [21, 22, 25, 26, 37, 38, 41, 42, 64, 65, 66, 67, 68, 69, 70, 71];
    assert_eq!(taps, texels.map(|texel| (texel, 0.0625)));
}

#[test]
fn a_filter_crosses_the_edges_and_corners_of_a_cube() {
    let cube = texture(ImageKind::Cube, [2, 2, 6], 1);
    // The top of +z's right edge meets the top of +x's left.
    assert_eq!(taps(&cube, at([1.0, 0.5, 1.0]), 0.0), [(0, 0.5), (17, 0.5)]);
    let mut corner = [0.0; 24];
    for (texel, weight) in taps(&cube, at([1.0; 3]), 0.0) {
        corner[texel as usize] += weight;
    }
    assert_eq!([0, 11, 17].map(|texel| corner[texel] * 3.0), [1.0; 3]);
}

#[test]
fn every_edge_of_a_cube_leads_back() {
    let outwards = |n| [[-1, n], [4, n], [n, -1], [n, 4]];
    for (face, outside) in (0..6).flat_map(|face| (0..4).flat_map(outwards).map(move |p| (face, p)))
    {
        let (next, [x, y]) = cube::across_edge(face, outside, 4);
        assert_ne!(next / 2, face / 2);
        let around = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]];
        let home = (face, outside.map(|at| at.clamp(0, 3)));
        assert!(around.iter().any(|&texel| cube::across_edge(next, texel, 4) == home));
    }
}

#[test]
fn a_coordinate_that_is_no_number_reads_a_texel() {
    for texture in [texture(ImageKind::D3, [3; 3], 2), texture(ImageKind::CubeArray, [3, 3, 12], 2)]
    {
        for x in [0.0, f64::NAN, f64::INFINITY, f64::MIN] {
            let point = Point { position: [x; 3], layer: x, offset: [i64::MAX; 3] };
            let total: f64 = taps(&texture, point, texture.level(x, x)).iter().map(|t| t.1).sum();
            assert!((total - 1.0).abs() < 1e-12, "{x}: {total}");
        }
    }
}
