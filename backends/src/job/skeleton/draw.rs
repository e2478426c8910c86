//! The attributes and targets of a skeleton.

use spv2ir_ir::ImageFormat;

use super::buffers::{Buffers, format_for};
use super::{Fields, Shader, fields, object, quoted};
use crate::dispatch::TexelLayout;
use crate::job::element::ElementType;
use crate::reflect::{BaseType, Element, InterfaceVariable};

pub const SIZE: [u32; 2] = [16, 16];

/// Every float attribute holds these, so that whichever is the position draws a triangle.
const CORNERS: [[f32; 4]; 3] =
    [[0.0, -0.75, 0.5, 1.0], [-0.75, 0.75, 0.5, 1.0], [0.75, 0.75, 0.5, 1.0]];

/// More locations than any device has.
const MAX_LOCATIONS: usize = 64;

pub fn fields() -> Fields {
    fields! { "vertices": CORNERS.len(), "size": format!("{SIZE:?}") }
}

/// One vertex of zeros, for a vertex shader that runs alone.
pub fn inputs(vertex: &Shader<'_>) -> String {
    let values =
        locations(&vertex.entry.inputs).into_iter().map(|(location, count, element, _)| {
            let data = format!("{:?}", vec![0; count.min(4) as usize]);
            let value = match element.map_or(ElementType::F32, ElementType::of) {
                ElementType::F32 => data,
                ty => object(&fields! { "type": quoted(ty), "data": data }),
            };
            (location.to_string(), value)
        });
    format!("[{}]", object(&fields! { "values": object(&values.collect()) }))
}

pub fn add_buffers(vertex: &Shader<'_>, fragment: &Shader<'_>, buffers: &mut Buffers) {
    let at = |location: u32, format: ImageFormat| {
        object(&fields! { "location": location, "format": quoted(format) })
    };
    for (location, count, element, name) in locations(&vertex.entry.inputs) {
        let format = format_for(element, count);
        let layout = TexelLayout::of(format).filter(|layout| !layout.is_integer());
        let content = match layout.map(|layout| layout.widths.len()) {
            Some(count) => {
                let data: Vec<_> = CORNERS.iter().flat_map(|corner| &corner[..count]).collect();
                fields! { "type": quoted("f32"), "data": format!("{data:?}") }
            }
            None => fields! { "type": quoted("u32"), "count": 4 * CORNERS.len(), "fill": 0 },
        };
        buffers.add(name, fields! { "attribute": at(location, format) }, content);
    }
    for (location, count, element, name) in locations(&fragment.entry.outputs) {
        let format = format_for(element, count);
        let format = if format == ImageFormat::Rgba32f { ImageFormat::Rgba8 } else { format };
        buffers.add(name, fields! { "target": at(location, format) }, fields! { "fill": 0 });
    }
    let depth = object(&fields! { "format": quoted("d32f") });
    buffers.add("depth", fields! { "target": depth }, fields! { "fill": 1 });
}

/// Each location with its number of components, and the element and the name of a variable there.
fn locations(variables: &[InterfaceVariable]) -> Vec<(u32, u32, Option<Element>, &str)> {
    let mut all = Vec::new();
    for variable in variables.iter().filter(|variable| variable.builtin.is_none()) {
        let (element, count) = match variable.ty.base {
            BaseType::Scalar { element } => (Some(element), 1),
            BaseType::Vector { element, components: count }
            | BaseType::Matrix { element, rows: count, .. } => (Some(element), count),
            _ => (None, 4),
        };
        let first = variable.location.unwrap_or(0);
        let taken = (first..first.saturating_add(variable.locations)).take(MAX_LOCATIONS);
        let end = count.saturating_add(variable.component);
        all.extend(taken.map(|location| (location, end, element, &*variable.name)));
    }
    all.sort_by_key(|&(location, end, ..)| (location, std::cmp::Reverse(end)));
    all.dedup_by_key(|&mut (location, ..)| location);
    all
}
