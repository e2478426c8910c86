//! Projective and offset texture forms.

use insta::assert_snapshot;
use spv2ir_passes::lower::Textures;

use crate::lowered;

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
    assert_snapshot!(lowered(text, |module| Textures::default().run(module)));
}

#[test]
fn four_offsets_become_four_gathers_and_one_residency_code() {
    let text = "fn @f(%t: sampled_image<d2 f32 sampled>, %uv: f32x2, %out: ptr<function f32x4>) -> i32 {
      %texels: f32x4, %code: i32 = tex_gather %t, %uv, component: i32 1, offsets: i32x8 (1, 2, 3, 4, 5, 6, 7, 8)
      store %out, %texels
      return %code
    }";
    assert_snapshot!(lowered(text, |module| Textures::default().offsets(false).run(module)));
}
