//! The ops that name a texel by integers, and the queries.

use fastrand::Rng;
use serde_json::json;
use spv2ir_ir::{Channel, ImageFormat};

use crate::program::{INVOCATIONS, Program, vector};
use crate::shapes::{self, CANVAS, Shape, component};

/// Each format of these channels, once declared and once not.
fn formats(channels: &[Channel]) -> impl Iterator<Item = (ImageFormat, bool)> {
    let is_wanted = |it: &ImageFormat| it.channel().is_some_and(|it| channels.contains(&it));
    let formats =
        ImageFormat::ALL.iter().copied().filter(is_wanted).filter(|it| it.widths() != [64]);
    formats.flat_map(|format| [(format, true), (format, false)])
}

fn storage(p: &mut Program, shape: Shape, format: ImageFormat, is_declared: bool) -> String {
    let content =
        format!("{} {}", component(format).0, if is_declared { format.name() } else { "" });
    let image = shape.image(&mut p.random, format);
    p.handle(&format!("image<{}>", shape.spelt(&content, "storage")), image)
}

/// Reads each format, and writes what it read to another image, so that nothing needs rounding.
pub fn copy(p: &mut Program, channels: &[Channel]) {
    let (from, to) = (CANVAS.texel(p, 0, 0), CANVAS.own_texel(p));
    for (format, is_declared) in formats(channels) {
        let [source, target] = [0; 2].map(|_| storage(p, CANVAS, format, is_declared));
        let texel = p.keep(component(format).1, 4, &format!("image_load {source}, {from}"));
        p.line(&format!("image_store {target}, {to}, {texel}"));
    }
}

fn any_float(random: &mut Rng) -> f32 {
    const EDGES: [f32; 11] = [
        0.0,
        -0.0,
        0.5,
        1.0,
        -1.0,
        65519.0,
        65520.0,
        1e-6,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    match random.u8(0..4) {
        0 => EDGES[random.usize(..EDGES.len())],
        // Next to a tie.
        1 => (f32::from(random.u16(..)) + 0.5) / 65535.0,
        _ => (random.f32() - 0.3) * 3.0,
    }
}

/// Writes numbers that each format must round or clamp, and reads them back.
pub fn rounding(p: &mut Program) {
    use Channel::*;
    let at = CANVAS.own_texel(p);
    let reals = p.floats(|random| (0..4).map(|_| any_float(random)).collect());
    let integers =
        p.ints(|random, _| (0..4).map(|_| random.i32(..) >> random.u32(0..32)).collect());
    for (format, is_declared) in formats(&[Float, Unorm, Snorm, Signed, Unsigned]) {
        let image = storage(p, CANVAS, format, is_declared);
        let texel = if format.is_integer() { &integers } else { &reals };
        p.line(&format!("image_store {image}, {at}, {texel}"));
        p.keep(component(format).1, 4, &format!("image_load {image}, {at}"));
    }
}

/// Reads, writes and measures each kind of image, up to `margin` outside it.
pub fn shapes(p: &mut Program, margin: i32) {
    for shape in shapes::ALL {
        let (format, count) = (ImageFormat::Rg32ui, shape.axes() + usize::from(shape.is_arrayed()));
        let (flat, is_declared) = (shape.one_level(), shape.is_arrayed());
        let (source, from) = (storage(p, flat, format, is_declared), flat.texel(p, 0, margin));
        let texel = p.keep("i32", 4, &format!("image_load {source}, {from}"));
        p.keep("i32", count, &format!("image_size {source}"));
        if margin > 0 || shape.size.iter().product::<i32>() >= INVOCATIONS {
            let (target, to) = (storage(p, flat, format, !is_declared), flat.own_texel(p));
            p.line(&format!("image_store {target}, {to}, {texel}"));
        }

        let mut resource = shape.image(&mut p.random, format);
        resource["usage"] = json!("sampled");
        let image = p.handle(&format!("image<{}>", shape.spelt("u32", "sampled")), resource);
        let levels = -margin..shape.levels as i32 + margin;
        let level = p.ints(|random, _| vec![random.i32(levels.clone())]);
        p.keep("i32", count, &format!("image_size {image}, lod: {level}"));
        p.keep("i32", 1, &format!("image_levels {image}"));
        if !shape.is_cube() {
            let (anywhere, small) =
                (shape.texel(p, 0, margin), shape.texel(p, shape.levels - 1, margin));
            p.keep("i32", 4, &format!("tex_fetch {image}, {anywhere}, lod: i32 0"));
            p.keep("i32", 4, &format!("tex_fetch {image}, {small}, lod: {level}"));
            let (zero, offset) = (vector("i32", count) + " 0", shape.offset().replace('-', ""));
            p.keep("i32", 4, &format!("tex_fetch {image}, {zero}, lod: i32 0, offset: {offset}"));
        }
    }
}

/// Applies atomics to a texel of each invocation's own, and to texels that they share.
pub fn atomics(p: &mut Program) {
    let shape = Shape { size: &[4, 4, 2], levels: 1, ..shapes::RECTANGLES };
    let (own, operand) = (shape.own_texel(p), p.ints(|random, _| vec![random.i32(..)]));
    let pointer = |p: &mut Program, format: ImageFormat, at: &str| {
        let (scalar, image) = (component(format).0, shape.image(&mut p.random, format));
        let ty = format!("image<{}>", shape.spelt(&format!("{scalar} {format}"), "storage"));
        let image = p.variable(&ty, [image]);
        p.value(&format!("ptr<texel {scalar}>"), &format!("texel_pointer {image}, {at}"))
    };
    for format in [ImageFormat::R32ui, ImageFormat::R32i] {
        let texel = pointer(p, format, &own);
        let (least, greatest) =
            if format == ImageFormat::R32i { ("smin", "smax") } else { ("umin", "umax") };
        for op in ["iadd", least, "xor", greatest, "or", "and", "exchange"] {
            p.keep("i32", 1, &format!("atomic {texel}, {operand} atomic={op} memory_scope=device"));
        }
        p.keep(
            "i32",
            1,
            &format!("atomic_compare_exchange {texel}, {operand}, %id memory_scope=device"),
        );
        p.line(&format!("atomic_store {texel}, {operand} memory_scope=device"));
        p.keep("i32", 1, &format!("atomic_load {texel} memory_scope=device"));
    }
    let shared = shape.texel(p, 0, 0);
    let texel = pointer(p, ImageFormat::R32ui, &shared);
    p.value("i32", &format!("atomic {texel}, {operand} atomic=iadd memory_scope=device"));

    // A barrier that orders images must still order them once they are in memory.
    let image = CANVAS.image(&mut p.random, ImageFormat::R32ui);
    let image = p.handle("image<d2 u32 r32ui storage>", image);
    let (mine, any) = (CANVAS.own_texel(p), CANVAS.texel(p, 0, 0));
    let texel = p.value("i32x4", &format!("splat {operand}"));
    p.line(&format!("image_store {image}, {mine}, {texel} access=coherent"));
    p.line("barrier scope=workgroup memory_scope=workgroup semantics=acquire|release|image");
    p.keep("i32", 4, &format!("image_load {image}, {any} access=coherent"));
}

/// Texel buffers, several samples a texel, and texels and coordinates that have other than 32 bits.
pub fn buffers_and_samples(p: &mut Program) {
    let row = Shape { dim: "buffer", size: &[INVOCATIONS], levels: 1, ..shapes::ROW };
    let (any, [source, target]) =
        (row.texel(p, 0, 0), [true, false].map(|it| storage(p, row, ImageFormat::Rgba16f, it)));
    let halves = p.value("f16x4", &format!("image_load {source}, {any}"));
    p.line(&format!("image_store {target}, %id, {halves}"));
    p.keep("i32", 1, &format!("image_size {source}"));
    let uniform = row.image(&mut p.random, ImageFormat::Rg8Snorm);
    let uniform = p.handle("image<buffer f32 rgba32f sampled>", uniform);
    for ty in ["i16", "i64"] {
        let at = p.value(ty, &format!("sconvert {any}"));
        p.keep("f32", 4, &format!("tex_fetch {uniform}, {at}"));
    }

    let long = row.image(&mut p.random, ImageFormat::R64ui);
    let variable = p.variable("image<buffer u64 r64ui storage>", [long]);
    let long = p.value("image<buffer u64 r64ui storage>", &format!("load {variable}"));
    let pointer = p.value("ptr<texel u64>", &format!("texel_pointer {variable}, %id"));
    p.value("i64", &format!("atomic {pointer}, i64 0x123456789 atomic=iadd memory_scope=device"));
    let texel = p.value("i64x4", &format!("image_load {long}, %id"));
    p.keep("i32", 4, &format!("uconvert {texel}"));
    let texel = p.value("i64x4", &format!("not {texel}"));
    p.line(&format!("image_store {long}, %id, {texel}"));

    let sample = p.ints(|random, _| vec![random.i32(-1..5)]);
    let [source, target] =
        ["f32 multisampled sampled", "f32 rgba8 multisampled storage"].map(|ty| {
            let mut image =
                Shape { size: &[32, 4], ..CANVAS }.image(&mut p.random, ImageFormat::Rgba8);
            (image["image"]["size"], image["image"]["samples"]) = (json!(CANVAS.size), json!(4));
            p.handle(&format!("image<d2 {ty}>"), image)
        });
    let (from, to) = (CANVAS.texel(p, 0, 1), CANVAS.own_texel(p));
    let texel = p.keep("f32", 4, &format!("tex_fetch {source}, {from}, sample: {sample}"));
    p.line(&format!("image_store {target}, {to}, {texel}, sample: {sample}"));
    p.keep("i32", 1, &format!("image_samples {source}"));
}
