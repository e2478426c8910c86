//! Images of one level and one sample, and samplers.
//!
//! A handle holds the number of an image's object in its low half, and a sampler's in its high half.

use spv2ir_ir::{
    Dim, ImageFlags, InstRef, LiteralSampler, Module, Op, Roles, SamplerAddressing, Scalar, Type,
    Value,
};

use super::{Handler, Machine};
use crate::dispatch::{Channel, TexelLayout, Texels};
use crate::inspect::image_of;
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::memory::{Pointer, Role};
use crate::interp::program::Register;
use crate::interp::races::Access;

const IMAGE_HALF: u64 = u32::MAX as u64;

pub(in crate::interp) fn handle_of(resource: Pointer) -> u64 {
    resource.object() as u64 * (IMAGE_HALF + 2)
}

pub(in crate::interp) fn load_handle(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    pointer: Register,
) -> Result {
    let shape = machine.program.shape(Type::I64);
    machine.define(inst, |m, lane| match m.follow_descriptor(m.pointer(pointer, lane))? {
        Some(resource) => Ok(handle_of(resource)),
        None => m
            .access(m.pointer(pointer, lane), 8, lane, Access::Read)
            .map(|at| m.memory.read(at, shape)),
    })
}

pub(super) fn handler(module: &Module, inst: InstRef<'_>) -> Result<Handler> {
    let (op, image) = (inst.op(), image_of(module, inst));
    let refuse = |what: &str| Err(Error::unsupported(format_args!("`{op}`{what}")));
    let is_cube = image.is_some_and(|image| image.dim == Dim::Cube);
    Ok(match op {
        _ if image.is_some_and(|image| image.flags.contains(ImageFlags::MULTISAMPLED)) => {
            return refuse(" on a multisampled image");
        }
        _ if inst.results().len() > 1 => return refuse(" on a sparse image"),
        Op::TexSampleLod if is_cube => return refuse(" on a cube"),
        Op::TexSampleLod if inst.operand(Roles::COMPARE).is_some() => {
            return refuse(" with a depth reference");
        }
        Op::TexSampleLod => sample,
        Op::TexFetch | Op::ImageLoad => load,
        Op::ImageStore => store,
        Op::SampledImage => |m, inst, _| {
            m.define(inst, |m, lane| {
                Ok(m.operand(inst, 0, lane) & IMAGE_HALF | m.operand(inst, 1, lane) & !IMAGE_HALF)
            })
        },
        Op::ImageSize => size,
        Op::ImageLevels | Op::ImageSamples => |m, inst, _| m.define(inst, |_, _| Ok(1)),
        Op::ImageChannelOrder => {
            |m, inst, _| m.define(inst, |m, lane| Ok(channel_order(m.view(inst, lane)?.layout)))
        }
        Op::ImageChannelType => {
            |m, inst, _| m.define(inst, |m, lane| Ok(channel_type(m.view(inst, lane)?.layout)))
        }
        _ => return refuse(""),
    })
}

/// The image that a lane uses.
#[derive(Clone, Copy)]
struct View {
    start: Pointer,
    size: [i64; 3],
    layout: TexelLayout,
}

impl View {
    fn texel(self, position: [i64; 3]) -> Option<Pointer> {
        let is_inside = position.iter().zip(self.size).all(|(at, size)| (0..size).contains(at));
        let index =
            || position.iter().zip(self.size).rev().fold(0, |index, (at, size)| index * size + at);
        is_inside.then(|| self.start.advance(index() * self.layout.bytes() as i64))
    }
}

impl Machine<'_> {
    /// One part of a resource, which the dispatch must have given to it.
    fn resource<T>(&self, object: u64, part: &str, pick: impl Fn(Role) -> Option<T>) -> Result<T> {
        let start = Pointer::to(object as usize);
        let object = self.memory.object(start);
        pick(object.role).ok_or_else(|| match object.role {
            Role::Missing => self.memory.fault(start, 0),
            Role::Resource { .. } => {
                Error::new(ErrorKind::Dispatch, format_args!("{} needs `{part}`", object.name))
            }
            _ => Error::new(ErrorKind::Undefined, format_args!("the {part} is undefined")),
        })
    }

    fn view(&self, inst: InstRef<'_>, lane: usize) -> Result<View> {
        self.view_of(self.operand(inst, 0, lane))
    }

    fn view_of(&self, handle: u64) -> Result<View> {
        let start = Pointer::to((handle & IMAGE_HALF) as usize);
        self.resource(handle & IMAGE_HALF, "image", |role| match role {
            Role::Resource { image: Some(Texels { format, size }), .. } => {
                Some(View { start, size: size.map(i64::from), layout: TexelLayout::of(format)? })
            }
            _ => None,
        })
    }

    /// The view, once it is known to hold the kind of number that `texel` does.
    fn view_for(&self, inst: InstRef<'_>, texel: Value, lane: usize) -> Result<View> {
        let view = self.view(inst, lane)?;
        if view.layout.is_integer() == self.scalar(texel).is_int() {
            return Ok(view);
        }
        let (name, scalar) = (&self.memory.object(view.start).name, self.scalar(texel));
        Err(Error::new(
            ErrorKind::Dispatch,
            format_args!("the format of {name} does not hold {scalar} texels"),
        ))
    }

    /// Up to three signed integers. Those that are not there are 0.
    fn ints(&self, value: Option<Value>, lane: usize) -> [i64; 3] {
        let Some(value) = value else { return [0; 3] };
        let words = self.get(value, lane);
        [0, 1, 2]
            .map(|axis| words.get(axis).map_or(0, |&bits| self.scalar(value).sign_extend(bits)))
    }

    /// The texel that an instruction names. A shader may go outside a storage image, as in Vulkan.
    fn texel(&self, inst: InstRef<'_>, view: View, lane: usize) -> Result<Option<Pointer>> {
        let [at, offset, level] =
            [Some(inst.operands()[1]), inst.operand(Roles::OFFSET), inst.operand(Roles::LOD)]
                .map(|value| self.ints(value, lane));
        let position = [0, 1, 2].map(|axis| at[axis].saturating_add(offset[axis]));
        let texel = view.texel(position).filter(|_| level[0] == 0);
        let is_buffer = image_of(self.module, inst).is_some_and(|image| image.dim == Dim::Buffer);
        if texel.is_some() || !is_buffer && !self.module.environment().is_kernel() {
            return Ok(texel);
        }
        let (name, size) = (&self.memory.object(view.start).name, view.size);
        let message =
            format!("access out of bounds: texel {position:?} of {name}, whose size is {size:?}");
        Err(Error::new(ErrorKind::OutOfBounds, message))
    }

    /// No texel reads as zeros.
    fn read_texel(
        &mut self,
        view: View,
        texel: Option<Pointer>,
        scalar: Scalar,
        lane: usize,
    ) -> Result<[u64; 4]> {
        let (mut bytes, size) = ([0; 16], view.layout.bytes());
        if let Some(texel) = texel {
            let start = self.access(texel, size as u64, lane, Access::Read)?;
            bytes[..size].copy_from_slice(&self.memory.bytes[start..][..size]);
        }
        Ok(view.layout.decode(u128::from_le_bytes(bytes), scalar))
    }
}

fn load(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.define_components(inst, |m, lane| {
        let view = m.view_for(inst, inst.result(), lane)?;
        m.read_texel(view, m.texel(inst, view, lane)?, m.scalar(inst.result()), lane)
    })
}

fn store(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let value = inst.operands()[2];
    machine.each_lane(|m, lane| {
        let view = m.view_for(inst, value, lane)?;
        let Some(texel) = m.texel(inst, view, lane)? else { return Ok(()) };
        let (words, size) = (m.get(value, lane), view.layout.bytes());
        let components = [0, 1, 2, 3].map(|index| words.get(index).copied().unwrap_or(0));
        let bytes = view.layout.encode(components, m.scalar(value)).to_le_bytes();
        let start = m.access(texel, size as u64, lane, Access::Write)?;
        m.memory.bytes[start..][..size].copy_from_slice(&bytes[..size]);
        Ok(())
    })
}

pub(super) fn texel_pointer(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    image: Register,
) -> Result {
    // Once descriptors are lowered, the operand is the image itself.
    let is_pointer = machine.module.type_of(inst.operands()[0]).is_pointer();
    machine.define(inst, |m, lane| {
        let handle = match is_pointer {
            true => m.follow_descriptor(m.pointer(image, lane))?.map_or(0, handle_of),
            false => m.operand(inst, 0, lane),
        };
        let view = m.view_of(handle)?;
        let texel = view.texel(m.ints(Some(inst.operands()[1]), lane));
        Ok(texel.unwrap_or(view.start.stray_if(true)).0)
    })
}

fn size(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let is_cube = image_of(machine.module, inst).is_some_and(|image| image.dim == Dim::Cube);
    let mask = machine.scalar(inst.result()).mask();
    machine.define_components(inst, |m, lane| {
        let [x, y, z] = m.view(inst, lane)?.size.map(|n| n as u64);
        Ok([x, y, if is_cube { z / 6 } else { z }].map(|n| n & mask))
    })
}

/// Numbered as SPIR-V's R, RG, RGB and RGBA.
fn channel_order(layout: TexelLayout) -> u64 {
    [0, 2, 4, 5][layout.widths.len() - 1]
}

/// Numbered as SPIR-V's Image Channel Data Type, in which wider types follow narrower ones.
fn channel_type(layout: TexelLayout) -> u64 {
    let wider = u64::from((layout.widths[0] / 8).ilog2());
    match layout.channel {
        Channel::Unorm if layout.widths[0] == 10 => 16,
        Channel::Snorm => wider,
        Channel::Unorm => 2 + wider,
        Channel::Signed => 7 + wider,
        Channel::Unsigned => 10 + wider,
        Channel::Float => 12 + wider.max(1),
    }
}

fn sample(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let scalar = machine.scalar(inst.result());
    machine.define_components(inst, |m, lane| {
        let view = m.view_for(inst, inst.result(), lane)?;
        let taps = taps(m, inst, view, lane)?;
        if let [(position, _)] = taps[..] {
            return m.read_texel(view, view.texel(position), scalar, lane);
        }
        let mut sum = [0.0; 4];
        for (position, weight) in taps {
            let components = m.read_texel(view, view.texel(position), Scalar::F64, lane)?;
            for (sum, bits) in sum.iter_mut().zip(components) {
                *sum += weight * f64::from_bits(bits);
            }
        }
        Ok(sum.map(|x| scalar.encode_float(x)))
    })
}

/// The texels that a sample reads, with their weights. The border lies outside the image.
fn taps(
    machine: &Machine<'_>,
    inst: InstRef<'_>,
    view: View,
    lane: usize,
) -> Result<Vec<([i64; 3], f64)>> {
    let sampler: LiteralSampler =
        machine.resource(machine.operand(inst, 0, lane) >> 32, "sampler", |role| match role {
            Role::Resource { sampler, .. } => sampler,
            _ => None,
        })?;
    let reals = |value: Value| {
        let scalar = machine.scalar(value);
        let real = move |bits| {
            if scalar.is_float() {
                scalar.decode_float(bits)
            } else {
                scalar.sign_extend(bits) as f64
            }
        };
        machine.get(value, lane).into_iter().map(real)
    };
    let axes = image_of(machine.module, inst).map_or(0, |image| image.dim.coordinates());
    let projector =
        inst.operand(Roles::PROJECTOR).and_then(|value| reals(value).next()).unwrap_or(1.0);
    let offset = machine.ints(inst.operand(Roles::OFFSET), lane);
    let is_linear = sampler.linear && !view.layout.is_integer();
    let mut taps = vec![([0; 3], 1.0)];
    for (axis, coordinate) in reals(inst.operands()[1]).enumerate().take(3) {
        let size = view.size[axis];
        let scale = if sampler.normalized { size as f64 } else { 1.0 };
        let at = coordinate / projector * scale + offset[axis] as f64
            - if is_linear { 0.5 } else { 0.0 };
        let (texel, fraction) = (at.floor() as i64, at - at.floor());
        let address = |texel: i64| wrap(texel, size, sampler.addressing);
        let choices = if axis >= axes as usize {
            vec![((coordinate.round_ties_even() as i64).clamp(0, size - 1), 1.0)]
        } else if is_linear && fraction > 0.0 {
            vec![(address(texel), 1.0 - fraction), (address(texel.saturating_add(1)), fraction)]
        } else {
            vec![(address(texel), 1.0)]
        };
        let extend = |&(mut position, weight): &([i64; 3], f64)| {
            choices.iter().map(move |&(texel, share)| {
                position[axis] = texel;
                (position, weight * share)
            })
        };
        taps = taps.iter().flat_map(extend).collect();
    }
    Ok(taps)
}

fn wrap(texel: i64, size: i64, addressing: SamplerAddressing) -> i64 {
    match addressing {
        SamplerAddressing::Clamp => texel,
        SamplerAddressing::Repeat => texel.rem_euclid(size),
        SamplerAddressing::RepeatMirrored => {
            let turn = texel.rem_euclid(2 * size);
            turn.min(2 * size - 1 - turn)
        }
        _ => texel.clamp(0, size - 1),
    }
}
