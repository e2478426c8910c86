use spv2ir_ir::{ImageFormat, LiteralSampler, SamplerAddressing, Scalar};

use super::{ErrorKind, binding, bytes, floats, kernel, shader};
use crate::dispatch::{Buffer, Place, TexelLayout, Texels};

fn image(place: Place, format: ImageFormat, size: [u32; 3], words: &[u32]) -> Buffer {
    Buffer { image: Some(Texels::new(format, size)), ..Buffer::new(place, bytes(words)) }
}

#[test]
fn formats_encode_and_decode_their_texels() {
    use ImageFormat::*;
    let cases = [
        (Rgba8, [0.0, 1.0, 0.2, 1.0], 0xff33_ff00),
        (Rg16Snorm, [-1.0, 1.0, 0.0, 1.0], 0x7fff_8001),
        (R16f, [-2.0, 0.0, 0.0, 1.0], 0xc000),
        (Rg32f, [1.0, 2.0, 0.0, 1.0], 0x4000_0000_3f80_0000),
        (Rgb10A2, [1.0, 0.0, 1.0, 1.0], 0xfff0_03ff),
        (R11fG11fB10f, [1.0, 2.0, 0.5, 1.0], 0x3c0 | 0x400 << 11 | 0x1c0 << 22),
    ];
    for (format, components, texel) in cases {
        let (layout, components) =
            (TexelLayout::of(format).unwrap(), components.map(|x| Scalar::F32.encode_float(x)));
        assert_eq!(layout.encode(components, Scalar::F32), texel, "{format}");
        assert_eq!(layout.decode(texel, Scalar::F32), components, "{format}");
    }
    let signed = TexelLayout::of(Rg8i).unwrap();
    assert_eq!(signed.decode(0x01ff, Scalar::I32), [0xffff_ffff, 1, 0, 1]);
    assert_eq!(signed.encode([0xffff_ffff, 1, 9, 9], Scalar::I32), 0x01ff);
    assert_eq!(
        ImageFormat::ALL.iter().filter(|&&format| TexelLayout::of(format).is_none()).count(),
        1
    );
}

#[test]
fn a_shader_reads_and_writes_a_storage_image_and_may_overshoot() {
    let body = "
        %image = load @image
        %from: i32x2 = vector %i, i32 0
        %to: i32x2 = vector %i, i32 1
        %texel: f32x4 = image_load %image, %from
        %swapped: f32x4 = swizzle %texel lanes=wzyx
        image_store %image, %to, %swapped
        %size: i32x2 = image_size %image
        %r = extract %size index=1
        store %out, %r";
    let test = || {
        shader(3, "var @image: resource image<d2 f32 rgba8 storage> set=0 binding=1", body)
            .with_buffer(image(
                binding(1, 0),
                ImageFormat::Rgba8,
                [2, 2, 1],
                &[0x0102_0304, 0xff, 0, 0],
            ))
    };
    assert_eq!(test().buffer(1), [0x0102_0304, 0xff, 0x0403_0201, 0xff00_0000]);
    assert_eq!(test().output(), [2; 3]);
    test()
        .with(binding(1, 0), &[0])
        .fails(ErrorKind::Dispatch, "buffers[1] (set 0 binding 1) needs `image`");
}

#[test]
fn a_storage_image_must_have_the_format_that_is_declared() {
    let test = |ty: &str, body: &str, format| {
        let variable = format!("var @image: resource image<{ty}> set=0 binding=1");
        shader(1, &variable, &format!("%image = load @image\n{body}")).with_buffer(image(
            binding(1, 0),
            format,
            [1, 1, 1],
            &[0x0403_0207],
        ))
    };
    let read = |op| format!("%texel: i32x4 = {op}\n%r = extract %texel index=0\nstore %out, %r");
    let load = read("image_load %image, %i");
    let store = "%texel: i32x4 = vector %i, %i, %i, %i\nimage_store %image, %i, %texel";
    let atomic = "%p: ptr<texel u32> = texel_pointer @image, %i
        %old = atomic %p, i32 5 atomic=iadd memory_scope=device";
    for ty in ["d1 u32 r32ui storage", "buffer u32 r32ui storage"] {
        assert_eq!(test(ty, &load, ImageFormat::R32ui).output(), [0x0403_0207]);
        for body in [&load, store, atomic] {
            let message = "(set 0 binding 1) needs the declared `format` r32ui, not rgba8ui";
            test(ty, body, ImageFormat::Rgba8ui).fails(ErrorKind::Dispatch, message);
        }
    }
    let fetch = read("tex_fetch %image, %i");
    assert_eq!(test("buffer u32 r32ui sampled", &fetch, ImageFormat::Rgba8ui).output(), [7]);
    assert_eq!(test("d1 u32 storage", &load, ImageFormat::Rgba8ui).output(), [7]);
    test("d1 u32 storage", &load, ImageFormat::R32f).fails(ErrorKind::Dispatch, "does not hold");
}

#[test]
fn a_texel_buffer_takes_atomics_and_reports_an_overrun() {
    let test = |invocations| {
        let body = "
            %image = load @texels
            %texel: i32x4 = image_load %image, %i
            %p: ptr<texel u32> = texel_pointer @texels, i32 0
            %old = atomic %p, i32 5 atomic=iadd memory_scope=device";
        shader(
            invocations,
            "var @texels: resource image<buffer u32 r32ui storage> set=0 binding=1",
            body,
        )
        .with_buffer(image(binding(1, 0), ImageFormat::R32ui, [2, 1, 1], &[1, 2]))
    };
    assert_eq!(test(2).buffer(1), [11, 2]);
    test(3).fails(ErrorKind::OutOfBounds, "texel [2, 0, 0] of buffers[1]");
}

/// Samples a row of 10, 20, 30 and 40.
fn sample(sampler: &str, x: f32) -> f32 {
    let body = format!(
        "%pair: sampled_image<d1 readable> = sampled_image %image, {sampler}
        %texel: f32x4 = tex_sample_lod %pair, f32 {x:?}, lod: f32 0.0
        %red = extract %texel index=0
        %r: i32 = bitcast %red
        store %out, %r"
    );
    let row =
        image(Place::Argument(1), ImageFormat::R32f, [4, 1, 1], &floats(&[10.0, 20.0, 30.0, 40.0]));
    let mut given = Buffer::new(Place::Argument(2), Vec::new());
    given.sampler = Some(LiteralSampler::new(SamplerAddressing::Repeat, true, true));
    let test = kernel(64, 1, "", ", %image: image<d1 readable>, %sampler: sampler", &body);
    f32::from_bits(test.with_buffer(row).with_buffer(given).output()[0])
}

#[test]
fn a_kernel_samples_with_literal_and_given_samplers() {
    assert_eq!(sample("sampler literal(clamp_to_edge, unnormalized, nearest)", 1.9), 20.0);
    assert_eq!(sample("sampler literal(clamp_to_edge, unnormalized, nearest)", 7.0), 40.0);
    assert_eq!(sample("sampler literal(clamp, unnormalized, nearest)", -0.5), 0.0);
    assert_eq!(sample("sampler literal(clamp, unnormalized, linear)", 1.75), 22.5);
    assert_eq!(sample("sampler literal(repeat_mirrored, normalized, nearest)", 1.3), 30.0);
    assert_eq!(sample("%sampler", 1.0), 25.0);
}

#[test]
fn an_array_of_descriptors_can_be_copied_to_a_local() {
    let images = "[1 x image<d1 u32 r32ui storage>]";
    let body = format!(
        "%copy: ptr<function {images}> = local
        copy %copy, @images
        %first = index %copy, i32 0
        %image = load %first
        %texel: i32x4 = image_load %image, %i
        %r = extract %texel index=0
        store %out, %r"
    );
    let test = shader(1, &format!("var @images: resource {images} set=0 binding=1"), &body);
    let bound = image(binding(1, 0), ImageFormat::R32ui, [1, 1, 1], &[7]);
    assert_eq!(test.with_buffer(bound).output(), [7]);
}
