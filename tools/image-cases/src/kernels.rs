//! OpenCL's images and samplers.

use serde_json::json;
use spv2ir_ir::ImageFormat::{R16f, R32ui, Rg8Snorm, Rgb10A2, Rgba8, Rgba16i};

use crate::program::Program;
use crate::sampling::{ADDRESSING, sampler};
use crate::shapes::{self, CANVAS, Shape, component};

pub fn kernel(p: &mut Program) {
    p.is_kernel = true;
    let given = p.handle("sampler", json!({"sampler": sampler("repeat", true)}));
    let is_odd = p.ints(|_, id| vec![id % 2]);
    let is_odd = p.value("bool", &format!("ine {is_odd}, i32 0"));
    let either = format!("select {is_odd}, {given}, sampler literal(clamp, normalized, nearest)");
    let either = p.value("sampler", &either);
    let shapes = shapes::FLAT.into_iter().map(Shape::one_level).cycle();
    let formats = [Rgba8, R16f, Rg8Snorm, Rgb10A2, Rgba16i, R32ui];
    for ((format, shape), addressing) in
        formats.into_iter().zip(shapes).zip(ADDRESSING.iter().cycle())
    {
        let (spelt, scalar) = (shape.spelt("", "readable"), component(format).1);
        let image = shape.image(&mut p.random, format);
        let image = p.handle(&format!("image<{spelt}>"), image);
        p.keep("i32", 1, &format!("image_channel_order {image}"));
        p.keep("i32", 1, &format!("image_channel_type {image}"));
        p.keep("i32", shape.size.len(), &format!("image_size {image}"));

        let (point, texel) = (shape.point(p), shape.texel(p, 0, 2));
        let lookups = [
            (&format!("sampler literal({addressing}, normalized, linear)"), &point),
            (&"sampler literal(clamp, unnormalized, nearest)".into(), &texel),
            (&either, &point),
        ];
        for (sampler, at) in lookups {
            let pair = p.value(
                &format!("sampled_image<{spelt}>"),
                &format!("sampled_image {image}, {sampler}"),
            );
            p.keep(scalar, 4, &format!("tex_sample_lod {pair}, {at}, lod: f32 0.0"));
        }

        let target = CANVAS.image(&mut p.random, format);
        let target = p.handle("image<d2 writable>", target);
        let (from, to) = (shape.texel(p, 0, 0), CANVAS.own_texel(p));
        let texel = p.keep(scalar, 4, &format!("image_load {image}, {from}"));
        p.line(&format!("image_store {target}, {to}, {texel}"));
    }
}
