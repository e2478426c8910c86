//! Checks graphics work against its shaders, before anything runs.

use std::fmt::Display;

use hashbrown::HashSet;
use spv2ir_ir::{EntryPoint, Modes, Space, Stage};

use crate::dispatch::{Buffer, Dispatch, Launch, Place, TexelLayout};
use crate::draw::{Draw, Port, Shader};
use crate::interp::error::{Error, ErrorKind, Invocation, Result};
use crate::interp::interface::MAX_LOCATIONS;
use crate::interp::program::Program;

/// The greatest width or height of a target.
const MAX_SIZE: u32 = 1 << 14;

pub(super) fn mismatch(message: impl Display) -> Error {
    Error::new(ErrorKind::Dispatch, message)
}

fn entry_point<'m>(shader: Shader<'m>, stages: &[Stage], role: &str) -> Result<&'m EntryPoint> {
    let name = |entry: &EntryPoint| shader.module.text(entry.name);
    let (fitting, others): (Vec<_>, Vec<_>) = (shader.module.entry_points.iter())
        .filter(|entry| shader.entry.is_none_or(|wanted| wanted == name(entry)))
        .partition(|entry| stages.contains(&entry.stage));
    let names: Vec<_> = shader.module.entry_points.iter().map(name).collect();
    Err(mismatch(match (fitting.as_slice(), others.first(), shader.entry) {
        ([entry], ..) => return Ok(entry),
        ([], Some(other), _) => {
            format!("{:?} is a {} shader, but {role}", name(other), other.stage)
        }
        ([], None, Some(wanted)) => format!("no entry point is named {wanted:?} in {names:?}"),
        ([], None, None) => "the module has no entry point".into(),
        _ => format!("`entry` must pick one of the entry points {names:?}"),
    }))
}

/// Picks an entry point of one of these stages, and the size of its workgroups.
pub(super) fn launch<'m>(
    shader: Shader<'m>,
    stages: &[Stage],
    role: &str,
    dispatch: &Dispatch,
) -> Result<Launch<'m>> {
    let entry = entry_point(shader, stages, role)?;
    let (info, subgroup_size) = (&entry.info, dispatch.subgroup_size(entry)?);
    let refused = Modes::ORIGIN_LOWER_LEFT | Modes::PIXEL_CENTER_INTEGER;
    if info.modes.intersects(refused) {
        return Err(Error::unsupported(format_args!("the mode {}", info.modes & refused)));
    }
    let row = |count: Option<u32>| count.map(|count| [count, 1, 1]);
    let local = match entry.stage {
        Stage::Fragment if subgroup_size < 4 => {
            return Err(mismatch(format_args!(
                "`subgroup_size` is {subgroup_size}, but a fragment shader needs 4 for a quad"
            )));
        }
        Stage::TessControl => row(info.output_vertices.or(dispatch.local.map(|it| it[0]))),
        Stage::Geometry => row(info.invocations.or(Some(1))),
        Stage::Task | Stage::Mesh => info.workgroup_size,
        _ => row(Some(subgroup_size)),
    };
    let local = local.ok_or_else(|| {
        mismatch("the entry point does not fix its number of invocations, so `local` must")
    })?;
    dispatch.check_size(local)?;
    dispatch.check_buffers()?;
    Ok(Launch { entry, local, subgroup_size, dimensions: 3 })
}

pub(super) fn check_draw(draw: &Draw, buffers: &[Buffer], traced: Option<Invocation>) -> Result {
    let Draw { vertices, instances, first_vertex, first_instance, size } = *draw;
    if !size.iter().all(|side| (1..=MAX_SIZE).contains(side)) {
        return Err(mismatch(format_args!("`draw.size` is {size:?}, but must be 1 to {MAX_SIZE}")));
    }
    let (Some(vertex_end), Some(instance_end)) =
        (first_vertex.checked_add(vertices), first_instance.checked_add(instances))
    else {
        return Err(mismatch("`draw` gives a vertex or instance index past 32 bits"));
    };
    let mut taken = HashSet::new();
    for Buffer { place, bytes, .. } in buffers {
        let texels = u64::from(size[0]) * u64::from(size[1]);
        let (location, format, count) = match *place {
            Place::Attribute { location, format, per_instance } => (
                location,
                Some(format),
                if per_instance { instance_end } else { vertex_end }.into(),
            ),
            Place::Target { location, format } => (location, Some(format), texels),
            Place::DepthTarget => (0, None, texels),
            _ => continue,
        };
        let each = format.map_or(Some(4), |it| TexelLayout::of(it).map(TexelLayout::bytes));
        let each = each.ok_or_else(|| mismatch(format_args!("{place} needs a format")))?;
        let (got, needed) = (bytes.len() as u64, count * each as u64);
        let is_attribute = matches!(place, Place::Attribute { .. });
        return Err(mismatch(match () {
            () if location >= MAX_LOCATIONS => format!("{place} must be below {MAX_LOCATIONS}"),
            () if !taken.insert((std::mem::discriminant(place), location)) => {
                format!("{place} is given twice")
            }
            () if got == needed || is_attribute && got > needed => continue,
            () => format!("{place} has {got} bytes, but {count} elements of {each} take {needed}"),
        }));
    }
    match traced {
        Some(Invocation::Pixel([x, y]) | Invocation::Helper([x, y]))
            if x < size[0] && y < size[1] =>
        {
            Ok(())
        }
        Some(Invocation::Vertex { index, instance })
            if (first_vertex..vertex_end).contains(&index)
                && (first_instance..instance_end).contains(&instance) =>
        {
            Ok(())
        }
        Some(other) => Err(mismatch(format_args!(
            "cannot trace {other} in a draw of {size:?} pixels, the vertices {first_vertex}..{vertex_end} and the instances {first_instance}..{instance_end}"
        ))),
        None => Ok(()),
    }
}

/// An attribute or a target must hold the kind of number that the shader declares there.
pub(super) fn check_formats(program: &Program<'_>, buffers: &[Buffer]) -> Result {
    for buffer in buffers {
        let (space, location, format) = match (buffer.place, program.stage()) {
            (Place::Attribute { location, format, .. }, Stage::Vertex) => {
                (Space::Input, location, format)
            }
            (Place::Target { location, format }, Stage::Fragment) => {
                (Space::Output, location, format)
            }
            _ => continue,
        };
        let is_integer = TexelLayout::of(format).is_some_and(TexelLayout::is_integer);
        let mut cells = program.interface.declared(space).map(|declared| declared.cell);
        // No format here holds doubles, so they come as their bits.
        let clash = cells.find(|it| {
            it.port == Port::Location(location)
                && (it.scalar.is_int() || it.scalar.bits() == 64) != is_integer
        });
        if let Some(cell) = clash {
            let (place, scalar) = (buffer.place, cell.scalar);
            return Err(mismatch(format_args!(
                "{place} is {format}, but the shader has {scalar} there"
            )));
        }
    }
    Ok(())
}
