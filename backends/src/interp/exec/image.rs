//! Images, and the ops that name their texels by integers.
//!
//! A handle holds the number of an image's object in its low half, and a sampler's in its high half.
//! In an `image_view`, the top bits of the low half tell which kind of image was bound.

use std::fmt::Display;

use spv2ir_ir::{Dim, Image, InstRef, Op, Roles, Scalar, Type, Value};
use spv2ir_passes::lower::SamplerDescriptor;

use super::{Handler, Machine, sample};
use crate::dispatch::{ImageKind, TexelLayout, Texels};
use crate::inspect::image_of;
use crate::interp::error::{Error, ErrorKind, Invocation, Result};
use crate::interp::memory::{Pointer, Role};
use crate::interp::program::Register;
use crate::interp::races::Access;
use crate::interp::sampler::Level;

const IMAGE_HALF: u64 = u32::MAX as u64;
const KIND_SHIFT: u32 = 29;
const OBJECT_BITS: u64 = (1 << KIND_SHIFT) - 1;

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

pub(super) fn handler(op: Op) -> Option<Handler> {
    Some(match op {
        Op::TexSample | Op::TexSampleLod => sample::sample,
        Op::TexGather => sample::gather,
        Op::TexQueryLod => sample::query_lod,
        Op::TexFetch | Op::ImageLoad => load,
        Op::ImageStore => store,
        Op::SampledImage => |m, inst, _| {
            m.define(inst, |m, lane| {
                Ok(m.operand(inst, 0, lane) & IMAGE_HALF | m.operand(inst, 1, lane) & !IMAGE_HALF)
            })
        },
        Op::ImageView => image_view,
        Op::ImageOutside => |m, inst, _| {
            m.define_texels(inst, |m, lane| {
                m.read_texel(m.view_of(inst, lane)?, None, m.scalar(inst.result()), lane)
            })
        },
        Op::ImageSize => size,
        Op::ImageLevels => |m, inst, _| m.query(inst, |view| view.image.levels.into()),
        Op::ImageSamples => |m, inst, _| m.query(inst, |view| view.image.samples.into()),
        Op::ImageChannelOrder => {
            |m, inst, _| m.query(inst, |view| view.image.format.channel_order().into())
        }
        Op::ImageChannelType => {
            |m, inst, _| m.query(inst, |view| view.image.format.channel_type().into())
        }
        Op::TexelsResident => |m, inst, _| m.define(inst, |_, _| Ok(1)),
        _ => return None,
    })
}

/// The image that a lane uses.
#[derive(Clone, Copy)]
pub(super) struct View {
    start: Pointer,
    pub image: Texels,
    pub layout: TexelLayout,
    /// Its layers are the faces of cubes, though its type does not say so.
    pub has_faces: bool,
}

impl View {
    fn pointer(self, texel: u64) -> Pointer {
        self.start.advance(texel as i64 * self.layout.bytes() as i64)
    }
}

impl Machine<'_> {
    /// One part of a resource, which the dispatch must have given to it.
    pub(super) fn resource<T>(
        &self,
        object: u64,
        part: &str,
        pick: impl Fn(Role) -> Option<T>,
    ) -> Result<T> {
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

    pub(super) fn image_type(&self, inst: InstRef<'_>) -> Result<Image> {
        image_of(self.module, inst).ok_or_else(|| Error::unsupported("an image of no known type"))
    }

    #[cold]
    pub(super) fn lacks(&self, view: View, what: impl Display) -> Error {
        let name = &self.memory.object(view.start).name;
        Error::new(ErrorKind::Dispatch, format_args!("the image of {name} needs {what}"))
    }

    /// The image of a handle, whose format and levels must be as its type has them.
    pub(super) fn view(&self, ty: Image, handle: u64) -> Result<View> {
        let (object, viewed) = (handle & OBJECT_BITS, (handle & IMAGE_HALF) >> KIND_SHIFT);
        let viewed = (viewed as usize).checked_sub(1).map(|at| ImageKind::NAMED[at].1);
        let (start, has_faces) =
            (Pointer::to(object as usize), viewed.is_some_and(ImageKind::is_cube));
        let mut view = self.resource(object, "image", |role| match role {
            Role::Resource { image: Some(image), .. } => {
                Some(View { start, image, has_faces, layout: TexelLayout::of(image.format)? })
            }
            _ => None,
        })?;
        if let Some(what) = view.image.format_lack(ty) {
            return Err(self.lacks(view, what));
        }
        let (image, kind) = (view.image, viewed.unwrap_or(ImageKind::of(ty)));
        let fits = image.can_be(kind);
        if viewed.is_some() {
            let [width, layers, _] = image.size;
            view.image.kind = Some(ImageKind::of(ty));
            view.image.size =
                if kind == ImageKind::D1Array { [width, 1, layers] } else { image.size };
        }
        if fits { Ok(view) } else { Err(self.lacks(view, format_args!("the `kind` {kind}"))) }
    }

    fn view_of(&self, inst: InstRef<'_>, lane: usize) -> Result<View> {
        self.view(self.image_type(inst)?, self.operand(inst, 0, lane))
    }

    /// Checks that the image holds the kind of number that `texel` does.
    pub(super) fn check_texel(&self, view: View, texel: Value) -> Result {
        if view.layout.is_integer() == self.scalar(texel).is_int() {
            return Ok(());
        }
        let (name, scalar) = (&self.memory.object(view.start).name, self.scalar(texel));
        Err(Error::new(
            ErrorKind::Dispatch,
            format_args!("the format of {name} does not hold {scalar} texels"),
        ))
    }

    /// The first components of a value. Those that are not there are 0.
    pub(super) fn words<const N: usize>(&self, value: Value, lane: usize) -> [u64; N] {
        let words = &self.current.registers[self.program.register(value).words()];
        std::array::from_fn(|index| *words.get(index * self.program.lanes + lane).unwrap_or(&0))
    }

    /// The same for signed integers.
    pub(super) fn ints<const N: usize>(&self, value: Option<Value>, lane: usize) -> [i64; N] {
        let Some(value) = value else { return [0; N] };
        let scalar = self.scalar(value);
        self.words(value, lane).map(|bits| scalar.sign_extend(bits))
    }

    /// The texel that an instruction names. A shader may go outside an image, as in Vulkan.
    fn texel(&self, inst: InstRef<'_>, view: View, lane: usize) -> Result<Option<u64>> {
        let dim = self.image_type(inst)?.dim;
        let at: [i64; 3] = self.ints(Some(inst.operands()[1]), lane);
        let offset = match dim {
            Dim::Subpass => self.pixel(lane),
            _ => self.ints(inst.operand(Roles::OFFSET), lane),
        };
        let [[level], [sample]] =
            [Roles::LOD, Roles::SAMPLE].map(|role| self.ints(inst.operand(role), lane));
        let position = [0, 1, 2].map(|axis| at[axis].saturating_add(offset[axis]));
        let texel = Level::of(&view.image, level).and_then(|level| level.texel(position, sample));
        if texel.is_some() || dim != Dim::Buffer && !self.module.environment().is_kernel() {
            return Ok(texel);
        }
        let (name, size) = (&self.memory.object(view.start).name, view.image.size);
        let message =
            format!("access out of bounds: texel {position:?} of {name}, whose size is {size:?}");
        Err(Error::new(ErrorKind::OutOfBounds, message))
    }

    /// Where a fragment reads its input attachments.
    fn pixel(&self, lane: usize) -> [i64; 3] {
        match self.invocation(lane) {
            Invocation::Pixel([x, y])
            | Invocation::Helper([x, y])
            | Invocation::Global([x, y, _]) => [x.into(), y.into(), 0],
            Invocation::Vertex { .. } => [0; 3],
        }
    }

    /// No texel reads as zeros.
    pub(super) fn read_texel(
        &mut self,
        view: View,
        texel: Option<u64>,
        scalar: Scalar,
        lane: usize,
    ) -> Result<[u64; 4]> {
        let (mut bytes, size) = ([0; 16], view.layout.bytes());
        if let Some(texel) = texel {
            let start = self.access(view.pointer(texel), size as u64, lane, Access::Read)?;
            bytes[..size].copy_from_slice(&self.memory.bytes[start..][..size]);
        }
        Ok(view.layout.decode(u128::from_le_bytes(bytes), scalar))
    }

    /// Sets the texels that an instruction reads. All are resident, which is a code of 0.
    pub(super) fn define_texels(
        &mut self,
        inst: InstRef<'_>,
        mut texel: impl FnMut(&mut Self, usize) -> Result<[u64; 4]>,
    ) -> Result {
        let code = inst.results().get(1);
        self.define_components(inst, |m, lane| {
            code.inspect(|&&code| m.set(code, lane, &[0]));
            texel(m, lane)
        })
    }

    fn query(&mut self, inst: InstRef<'_>, answer: fn(View) -> u64) -> Result {
        self.define(inst, |m, lane| m.view_of(inst, lane).map(answer))
    }
}

/// An image's further planes are the buffers that follow it in the dispatch.
fn image_view(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let kind = ImageKind::of(machine.image_type(inst)?);
    let number = ImageKind::NAMED.iter().position(|it| it.1 == kind).map_or(0, |at| at as u64 + 1);
    machine.define(inst, |m, lane| {
        let handle = m.operand(inst, 0, lane);
        let plane = handle.wrapping_add(inst.index().unwrap_or(0).into()) & OBJECT_BITS;
        let earlier = handle & IMAGE_HALF & !OBJECT_BITS;
        Ok(handle & !IMAGE_HALF | if earlier == 0 { number << KIND_SHIFT } else { earlier } | plane)
    })
}

fn load(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.define_texels(inst, |m, lane| {
        let view = m.view_of(inst, lane)?;
        m.check_texel(view, inst.result())?;
        m.read_texel(view, m.texel(inst, view, lane)?, m.scalar(inst.result()), lane)
    })
}

fn store(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let value = inst.operands()[2];
    machine.each_lane(|m, lane| {
        let view = m.view_of(inst, lane)?;
        m.check_texel(view, value)?;
        let Some(texel) = m.texel(inst, view, lane)? else { return Ok(()) };
        let size = view.layout.bytes();
        let bytes = view.layout.encode(m.words(value, lane), m.scalar(value)).to_le_bytes();
        let start = m.access(view.pointer(texel), size as u64, lane, Access::Write)?;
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
    let ty = machine.image_type(inst)?;
    machine.define(inst, |m, lane| {
        let handle = match is_pointer {
            true => m.follow_descriptor(m.pointer(image, lane))?.map_or(0, handle_of),
            false => m.operand(inst, 0, lane),
        };
        let view = m.view(ty, handle)?;
        let position = m.ints(Some(inst.operands()[1]), lane);
        let [sample] = m.ints(inst.operand(Roles::SAMPLE), lane);
        let texel = Level::of(&view.image, 0).and_then(|level| level.texel(position, sample));
        Ok(texel.map_or(view.start.stray_if(true), |texel| view.pointer(texel)).0)
    })
}

/// What is not bound gives an address that faults only once it is used.
pub(super) fn handle_address(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let ty = image_of(machine.module, inst);
    machine.define(inst, |m, lane| {
        let handle = m.operand(inst, 0, lane);
        let number = if ty.is_some() { handle & OBJECT_BITS } else { handle >> 32 };
        let object = Pointer::to(number as usize);
        let Role::Resource { sampler, .. } = m.memory.object(object).role else {
            return Ok(m.memory.address(object));
        };
        match ty {
            Some(ty) => {
                let view = m.view(ty, handle)?;
                view.image.lack(ty).map_or(Ok(()), |what| Err(m.lacks(view, what)))?;
            }
            None => m.resource(number, "sampler", |_| sampler).map(drop)?,
        }
        let literal = || sampler.map_or(0, SamplerDescriptor::literal_handle);
        Ok(m.memory.description(object).map_or_else(literal, |it| m.memory.address(it)))
    })
}

/// A level that does not exist has the size of the last.
fn size(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let faces = if machine.image_type(inst)?.dim == Dim::Cube { 6 } else { 1 };
    let mask = machine.scalar(inst.result()).mask();
    machine.define_components(inst, |m, lane| {
        let [level] = m.ints(inst.operand(Roles::LOD), lane);
        let image = m.view_of(inst, lane)?.image;
        let level =
            Level::of(&image, level).or_else(|| Level::of(&image, i64::from(image.levels) - 1));
        let [x, y, z] = level.map_or([0; 3], |level| level.size);
        Ok([x, y, z / faces].map(|n| n as u64 & mask))
    })
}
