//! Projective and offset texture forms.

use insta::assert_snapshot;
use spv2ir_passes::lower::Textures;

use crate::{lowered, parse};

#[test]
fn the_projector_divides_the_coordinate_and_the_reference() {
    let text = "fn @f(%t: sampled_image<d2 f32 sampled>, %uv: f32x2, %q: f32, %z: f32) {
      %lit: f32 = tex_sample %t, %uv, projector: %q, compare: %z, bias: f32 1.0
    }";
    assert_snapshot!(lowered(text, |module| Textures::default().run(module)));
}

#[test]
fn an_offset_moves_the_position_by_texels_and_leaves_the_layer() {
    let text =
        "fn @f(%t: sampled_image<d1 f32 arrayed sampled>, %at: f32x2, %lod: f32, %texel: i32x2) {
      %sample: f32x4 = tex_sample_lod %t, %at, lod: %lod, offset: i32 -2 non_uniform
      %image: image<d1 f32 arrayed sampled> = image_of %t
      %fetch: f32x4 = tex_fetch %image, %texel, offset: i32 3
    }";
    assert_snapshot!(lowered(text, |module| Textures::default().approximate(true).run(module)));
}

#[test]
fn four_offsets_become_four_gathers_and_one_residency_code() {
    let text = "fn @f(%t: sampled_image<d2 f32 sampled>, %uv: f32x2, %out: ptr<function f32x4>) -> i32 {
      %texels: f32x4, %code: i32 = tex_gather %t, %uv, component: i32 1, offsets: i32x8 (1, 2, 3, 4, 5, 6, 7, 8)
      store %out, %texels
      return %code
    }";
    let pass = Textures::default().offsets(false).approximate(true);
    assert_snapshot!(lowered(text, |module| pass.run(module)));
}

#[test]
fn by_default_only_exact_offsets_are_folded() {
    let four = "component: i32 0, offsets: i32x8 (1, 2, 3, 4, 5, 6, 7, 8)";
    for (is_folded, code) in [
        (false, "= tex_sample %t, %uv, offset: i32x2 1"),
        (false, "= tex_sample %t, %uv, projector: f32 2.0, offset: i32x2 1"),
        (false, "= tex_sample_lod %t, %uv, lod: f32 0.0, offset: i32x2 1"),
        (false, "= tex_sample_lod %t, %uv, ddx: %uv, ddy: %uv, offset: i32x2 1"),
        (false, "= tex_gather %t, %uv, component: i32 0, bias: f32 1.0, offset: i32x2 1"),
        (false, "= tex_gather %t, %uv, component: i32 0, lod: f32 1.0, offset: i32x2 1"),
        (false, &format!(", %code: i32 = tex_gather %t, %uv, {four}")),
        (false, "= tex_sample %rect, %uv, offset: %by"),
        (true, "= tex_sample %rect, %uv, offset: i32x2 1"),
        (true, "= tex_gather %t, %uv, component: i32 0, offset: %by"),
        (true, &format!("= tex_gather %t, %uv, {four}")),
        (true, "= tex_fetch %image, %by, lod: i32 2, offset: i32x2 1"),
    ] {
        let text = format!(
            "fn @f(%t: sampled_image<d2 f32 sampled>, %rect: sampled_image<rect f32 sampled>, \
                   %image: image<d2 f32 sampled>, %uv: f32x2, %by: i32x2) {{
              %texel: f32x4 {code}
            }}"
        );
        for approximate in [false, true] {
            let mut module = parse(&text);
            Textures::default().approximate(approximate).run(&mut module).unwrap();
            module.verify().unwrap();
            assert_eq!(!module.to_string().contains("offset"), is_folded || approximate, "{code}");
        }
    }
}

#[test]
fn a_coordinate_is_computed_at_full_precision() {
    let text = "fn @f(%t: sampled_image<d2 f32 sampled>, %uv: f16x2, %q: f16) {
      %sample: f32x4 = tex_sample %t, %uv, projector: %q relaxed
      %gather: f32x4 = tex_gather %t, %uv, component: i32 0, offset: i32x2 1 relaxed
    }";
    assert_snapshot!(lowered(text, |module| Textures::default().run(module)));
}
