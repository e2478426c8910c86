//! The descriptors and kernel arguments of a skeleton.

use hashbrown::HashSet;
use spv2ir_ir::{self as ir, Dim, ImageFlags, ImageFormat, Scalar, Sign};

use super::draw::SIZE;
use super::{Fields, Result, Shader, fields, object, quoted};
use crate::dispatch::ImageKind;
use crate::job::content::Room;
use crate::job::element::ElementType;
use crate::job::members::{Layout, Part};
use crate::job::views::{Merged, View, merge};
use crate::reflect::{ArgumentKind, BaseType, Descriptor, DescriptorKind, Element, Image};

/// The most descriptors of one binding that are written out.
const MAX_DESCRIPTORS: u32 = 64;

pub struct Buffers {
    pub lines: Vec<String>,
    names: HashSet<String>,
    /// The length of each runtime array.
    length: u32,
    room: Room,
}

impl Buffers {
    pub fn new(length: u32, room: Room) -> Self {
        Self { lines: Vec::new(), names: HashSet::new(), length, room }
    }

    pub fn add(&mut self, name: &str, place: Fields, content: Fields) {
        let mut name = if name.is_empty() { "buffer" } else { name }.to_owned();
        while !self.names.insert(name.clone()) {
            name = format!("{name}_{}", self.lines.len());
        }
        self.lines.push(object(&[fields! { "name": quoted(name) }, place, content].concat()));
    }

    pub fn add_address(&mut self, name: &str, offset: u32, pointee: Option<Part>) -> Result<()> {
        let place = fields! { "address_in": object(&fields! { "push_offset": offset }) };
        let content = self.zeros(pointee)?;
        self.add(name, place, content);
        Ok(())
    }

    pub fn add_arguments(&mut self, kernel: &Shader<'_>) -> Result<()> {
        let structs = &kernel.reflection.structs;
        for (position, argument) in kernel.entry.arguments.iter().enumerate() {
            let content = match &argument.ty.base {
                BaseType::Image(ty) => self.image(ty),
                BaseType::Sampler => sampler(false),
                BaseType::Pointer { pointee, .. } => {
                    let pointee = pointee.as_ref().map(|ty| Part::of(structs, ty));
                    match argument.kind {
                        ArgumentKind::Local => fields! { "local_bytes": self.numbers(pointee)?.1 },
                        _ => self.zeros(pointee)?,
                    }
                }
                _ => {
                    let value = self.blank(Part::of(structs, &argument.ty))?;
                    fields! { "by_value": true, "members": value }
                }
            };
            self.add(&argument.name, fields! { "arg": position }, content);
        }
        Ok(())
    }

    /// Of several variables with one binding, the first that is used decides the kind.
    pub fn add_descriptors(&mut self, shaders: &[Shader<'_>]) -> Result<()> {
        let mut all = Vec::new();
        for shader in shaders {
            let used = shader.entry.descriptors.iter().filter(|descriptor| descriptor.used);
            all.extend(used.map(|descriptor| (descriptor, shader)));
        }
        let place = |descriptor: &Descriptor| (descriptor.set.unwrap_or(0), descriptor.binding);
        all.sort_by_key(|(it, _)| (place(it), it.kind == DescriptorKind::Sampler));
        for aliases in all.chunk_by(|a, b| place(a.0) == place(b.0)) {
            let (descriptor, shader) = aliases[0];
            let (set, binding) = place(descriptor);
            let refusal = || format!("a job cannot give the descriptor {:?}", descriptor.name);
            let binding = binding.ok_or_else(refusal)?;
            let content = self.descriptor(aliases)?.ok_or_else(refusal)?;
            let name = match descriptor.ty.base {
                BaseType::Struct { index } if descriptor.name.is_empty() => {
                    &shader.reflection.structs[index].name
                }
                _ => &descriptor.name,
            };
            for index in 0..descriptor.count.unwrap_or(1).min(MAX_DESCRIPTORS) {
                let mut place = fields! { "set": set, "binding": binding };
                if !descriptor.ty.array.is_empty() {
                    place.extend(fields! { "index": index });
                }
                self.room.take((object(&content).len() + name.len()) as u128)?;
                self.add(name, place, content.clone());
            }
        }
        Ok(())
    }

    fn descriptor(&mut self, aliases: &[(&Descriptor, &Shader<'_>)]) -> Result<Option<Fields>> {
        let (descriptor, shader) = aliases[0];
        let has_sampler = aliases.iter().any(|(it, _)| it.kind == DescriptorKind::Sampler);
        let parts = aliases.iter().map(|(it, shader)| Part::of(&shader.reflection.structs, &it.ty));
        let views: Vec<_> = parts.map(|part| View::used(part.without_arrays())).collect();
        let block = views[0].part;
        // A sampler that can compare serves the ops without a reference too.
        let compares = |descriptor: &Descriptor| match descriptor.ty.base {
            BaseType::Image(ty) | BaseType::SampledImage(ty) => {
                ty.flags.contains(ImageFlags::DEPTH)
            }
            _ => false,
        };
        let any_compares = || shader.entry.descriptors.iter().any(compares);
        Ok(Some(match (&descriptor.ty.base, descriptor.kind) {
            (BaseType::Sampler, _) => sampler(any_compares()),
            (BaseType::Image(ty), _) if !has_sampler => {
                let mut fields = self.image(ty);
                fields.extend(descriptor.attachment.into_iter().flat_map(|index| {
                    fields! { "input_attachment": index }
                }));
                fields
            }
            (BaseType::Image(ty) | BaseType::SampledImage(ty), _) => {
                [self.image(ty), sampler(compares(descriptor))].concat()
            }
            (BaseType::Opaque, DescriptorKind::StorageBuffer | DescriptorKind::UniformBuffer) => {
                self.zeros(None)?
            }
            (_, DescriptorKind::StorageBuffer) if is_plain_array(block) => {
                self.zeros(Some(block))?
            }
            (_, DescriptorKind::StorageBuffer | DescriptorKind::UniformBuffer) => {
                let members = if block.is_struct() {
                    self.blank_members(&views)?
                } else {
                    self.blank(block)?
                };
                fields! { "members": members }
            }
            _ => return Ok(None),
        }))
    }

    fn image(&self, ty: &Image) -> Fields {
        let kind = ImageKind::of(ir::Image::new(ty.dim, None, ty.format, ty.flags));
        let size = match (ty.dim, kind) {
            (Dim::Buffer, _) => vec![self.length],
            (Dim::Subpass, _) => SIZE.into(),
            (_, ImageKind::D1) => vec![4],
            (_, ImageKind::D2 | ImageKind::D1Array) => vec![4, 4],
            _ => vec![4, 4, if kind.is_cube() { 6 } else { 4 }],
        };
        let format = match ty.format {
            ImageFormat::Unknown if ty.flags.contains(ImageFlags::DEPTH) => "d32f",
            ImageFormat::Unknown => format_for(ty.element, 4).name(),
            format => format.name(),
        };
        let image =
            fields! { "format": quoted(format), "size": format!("{size:?}"), "kind": quoted(kind) };
        fields! { "image": object(&image), "fill": "1.0" }
    }

    fn zeros(&mut self, content: Option<Part<'_>>) -> Result<Fields> {
        let (ty, bytes) = self.numbers(content)?;
        Ok(
            fields! { "type": quoted(ty), "count": bytes.div_ceil(ty.size() as u64), "fill": zero(ty) },
        )
    }

    /// The type of the first number in some memory, and a size that suits it: that of the content
    /// itself if it ends in a runtime array, or else of an array of it.
    fn numbers(&mut self, content: Option<Part<'_>>) -> Result<(ElementType, u64)> {
        let length = u64::from(self.length);
        let Some(content) = content else { return Ok((ElementType::U32, 16 * length)) };
        let first = |part: &Part<'_>| match part.layout() {
            Layout::Number(ty, _) => Some(ty),
            _ => None,
        };
        let inner = std::iter::successors(Some(content), |part| match part.layout() {
            Layout::List { element, .. } => Some(element),
            Layout::Members(members) => Some(part.member(members.first()?)),
            _ => None,
        });
        let ty = inner.last().as_ref().and_then(first).unwrap_or(ElementType::U8);
        let bytes = match runtime_array(content) {
            Some((offset, stride)) => u64::from(offset) + u64::from(stride) * length,
            None => content.stride().saturating_mul(length),
        };
        Ok((ty, bytes))
    }

    /// The members that a job can give by name, which are those that the `views` agree on.
    pub fn members<'r>(&mut self, views: &[View<'r>]) -> Result<Vec<Merged<'r>>> {
        let mut members = merge(views, &mut self.room)?;
        members.retain(|member| member.conflict.is_none());
        Ok(members)
    }

    fn blank_members(&mut self, views: &[View<'_>]) -> Result<String> {
        let mut fields = Fields::new();
        for member in self.members(views)? {
            let value = self.blank(member.part())?;
            fields.push((member.name, value));
        }
        Ok(object(&fields))
    }

    /// A value of zeros, but for square matrices, which are the identity.
    pub fn blank(&mut self, part: Part<'_>) -> Result<String> {
        let text = match part.layout() {
            Layout::List { element, length, is_array: true, .. } => {
                let count = length.unwrap_or(self.length);
                object(&fields! { "count": count, "fill": self.blank(element)? })
            }
            Layout::List { length: Some(length), .. } if part.is_square_matrix() => {
                let column = |x| (0..length).map(|y| u8::from(x == y)).collect();
                format!("{:?}", (0..length).map(column).collect::<Vec<Vec<_>>>())
            }
            Layout::List { element, length, .. } => {
                format!("[{}]", vec![self.blank(element)?; length.unwrap_or(0) as usize].join(", "))
            }
            Layout::Members(_) => self.blank_members(&[View::used(part)])?,
            Layout::Number(ty, _) => zero(ty).to_string(),
            Layout::Opaque => "0".into(),
        };
        self.room.take(text.len() as u128).map(|_| text)
    }
}

/// A power of two cannot be zero, so 1 stands in for it.
fn zero(ty: ElementType) -> u8 {
    u8::from(ty == ElementType::E8M0)
}

/// The offset and the stride of the runtime array that ends a block.
fn runtime_array(block: Part<'_>) -> Option<(u32, u32)> {
    let Layout::Members([.., last]) = block.layout() else { return None };
    let Layout::List { length: None, stride, .. } = block.member(last).layout() else {
        return None;
    };
    Some((last.offset, stride))
}

/// Whether a block is only a runtime array of numbers or vectors, which a flat list gives best.
fn is_plain_array(block: Part<'_>) -> bool {
    let Layout::Members([only]) = block.layout() else { return false };
    runtime_array(block).is_some() && !matches!(only.ty.base, BaseType::Struct { .. })
}

fn sampler(compares: bool) -> Fields {
    let mut sampler =
        fields! { "addressing": quoted("repeat"), "normalized": true, "linear": true };
    if compares {
        sampler.extend(fields! { "compare": quoted("less_equal") });
    }
    fields! { "sampler": object(&sampler) }
}

/// A format that holds so many components of this kind without loss.
pub fn format_for(element: Option<Element>, components: u32) -> ImageFormat {
    use ImageFormat::*;
    let formats = match element.map(|element| (element.scalar, element.sign)) {
        Some((Scalar::I64, Some(Sign::Signed))) => [R64i; 3],
        Some((Scalar::I64, _)) => [R64ui; 3],
        Some((_, Some(Sign::Signed))) => [R32i, Rg32i, Rgba32i],
        Some((scalar, _)) if scalar.is_int() => [R32ui, Rg32ui, Rgba32ui],
        _ => [R32f, Rg32f, Rgba32f],
    };
    formats[components.clamp(1, 3) as usize - 1]
}
