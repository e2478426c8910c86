//! A plan's blocks as the interpreter's buffers, and back.

use ash::vk::{DescriptorType as Kind, ImageViewType as View};
use spv2ir_backends::dispatch::{Buffer, Compare, Dispatch, ImageKind, Place, Texels};
use spv2ir_ir::{LiteralSampler, SamplerAddressing, Stage};

use crate::blocks::Cell;
use crate::image::{SAMPLES, Shape, Texel};
use crate::judge::Memory;
use crate::plan::{Binding, GROUPS, Plan, Resource, Sampler};
use crate::stages::Graphics;

/// A depth that every fragment is less than, since on a device every fragment passes.
const FARTHEST: [u8; 4] = f32::INFINITY.to_le_bytes();

pub struct Bindings<'a> {
    plan: &'a Plan,
    inputs: &'a Memory,
    pub dispatch: Dispatch,
    /// The block of each buffer.
    blocks: Vec<Option<usize>>,
}

impl<'a> Bindings<'a> {
    pub fn new(plan: &'a Plan, inputs: &'a Memory) -> Self {
        let mut bindings = Self { plan, inputs, dispatch: Dispatch::default(), blocks: Vec::new() };
        bindings.dispatch.groups = GROUPS;
        plan.bindings.iter().for_each(|(&slot, binding)| bindings.descriptors(slot, binding));
        if let Some(push) = plan.push_constants {
            bindings.dispatch.push = inputs[push].clone();
            // The interpreter takes addresses nowhere else.
            for &(offset, cell) in &plan.blocks[push].cells {
                if let Cell::Address(block) = cell {
                    bindings.add(Place::PushAddress(offset as u32), Some(block));
                }
            }
        }
        plan.graphics.iter().for_each(|graphics| bindings.graphics(graphics));
        bindings
    }

    fn add(&mut self, place: Place, block: Option<usize>) -> &mut Buffer {
        let position = self.blocks.len();
        let bytes = block.map_or(Vec::new(), |block| self.inputs[block].clone());
        self.dispatch.buffers.push(Buffer::new(place, bytes));
        self.blocks.push(block);
        &mut self.dispatch.buffers[position]
    }

    fn descriptors(&mut self, (set, number): (u32, u32), binding: &Binding) {
        let plan = self.plan;
        for (index, &resource) in (0..).zip(&binding.elements) {
            let buffer =
                self.add(Place::Descriptor { set, binding: number, index }, resource.block());
            match resource {
                Resource::TexelBuffer(block, texel) => {
                    let width = (plan.blocks[block].cells.len() / texel.1) as u32;
                    buffer.image = Some(Texels::new(texel.image_format(), [width, 1, 1]));
                }
                Resource::Image(block) => make_image(buffer, plan.images[&block]),
                Resource::Buffer(_) | Resource::Sampler => {}
            }
            if matches!(binding.kind, Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER) {
                make_sampler(buffer, plan.sampler(number, index, binding));
            }
        }
    }

    fn graphics(&mut self, graphics: &Graphics) {
        if let Some((_, block)) = graphics.capture {
            self.add(Place::Feedback(0), Some(block));
        }
        if graphics.stage != Stage::Fragment {
            return;
        }
        for (&location, &(texel, block)) in &graphics.attributes {
            let format = texel.image_format();
            self.add(Place::Attribute { location, format, per_instance: false }, Some(block));
        }
        for (&location, target) in &graphics.targets {
            let format = self.plan.images[&target.block].texel.image_format();
            self.add(Place::Target { location, format }, Some(target.block));
        }
        if graphics.depth.is_some() {
            let buffer = self.add(Place::DepthTarget, graphics.depth);
            buffer.bytes = FARTHEST.repeat(buffer.bytes.len() / FARTHEST.len());
        }
    }

    /// What a device would have left in each block.
    pub fn read_back(self) -> Memory {
        let mut memory = self.inputs.clone();
        let targets = self.plan.graphics.as_ref().map(|graphics| &graphics.targets);
        for (Buffer { place, bytes, .. }, block) in
            self.dispatch.buffers.into_iter().zip(self.blocks)
        {
            let Some(block) = block.filter(|&it| self.plan.blocks[it].is_output) else { continue };
            let channels = match (place, targets) {
                (Place::Target { location, .. }, Some(targets)) => targets[&location].channels,
                (Place::DepthTarget, _) => u32::MAX,
                _ => {
                    memory[block] = bytes;
                    continue;
                }
            };
            let words = memory[block].chunks_exact_mut(4).zip(bytes.chunks_exact(4));
            for (position, (old, new)) in words.enumerate() {
                let is_untouched = place == Place::DepthTarget && new == FARTHEST;
                if channels >> (position % 4) & 1 == 1 && !is_untouched {
                    old.copy_from_slice(new);
                }
            }
        }
        memory
    }
}

fn make_image(buffer: &mut Buffer, shape: Shape) {
    let (kind, [width, height, depth]) = (kind_of(shape.view), shape.extent);
    let size = match kind {
        ImageKind::D1Array => [width, shape.layers, 1],
        _ => [width, height, depth * shape.layers],
    };
    let mut image = Texels::new(shape.texel.image_format(), size);
    (image.kind, image.levels) = (Some(kind), shape.levels);
    if shape.is_multisampled {
        image.samples = SAMPLES;
        let Texel(_, channels, cell) = shape.texel;
        let colour = shape.texel.flat_colour().into_iter().take(channels);
        let texel =
            colour.flat_map(|word| stored(cell, word).to_le_bytes().into_iter().take(cell.size()));
        buffer.bytes = texel.cycle().take(buffer.bytes.len() * SAMPLES as usize).collect();
    }
    buffer.image = Some(image);
}

/// What clearing a channel with this word stores.
fn stored(cell: Cell, word: u32) -> u64 {
    let number = f32::from_bits(word);
    match cell {
        Cell::Float(2) => half::f16::from_f32(number).to_bits().into(),
        Cell::Normalized(size) => (number * ((1u32 << (8 * size)) - 1) as f32).round() as u64,
        _ => word.into(),
    }
}

fn kind_of(view: View) -> ImageKind {
    match view {
        View::TYPE_1D => ImageKind::D1,
        View::TYPE_1D_ARRAY => ImageKind::D1Array,
        View::TYPE_2D_ARRAY => ImageKind::D2Array,
        View::TYPE_3D => ImageKind::D3,
        View::CUBE => ImageKind::Cube,
        View::CUBE_ARRAY => ImageKind::CubeArray,
        _ => ImageKind::D2,
    }
}

fn make_sampler(buffer: &mut Buffer, Sampler { is_linear, mirrors, bias, compares }: Sampler) {
    let addressing =
        if mirrors { SamplerAddressing::RepeatMirrored } else { SamplerAddressing::Repeat };
    buffer.sampler = Some(LiteralSampler::new(addressing, true, is_linear));
    (buffer.sampling.mip_linear, buffer.sampling.lod_bias) = (is_linear, bias);
    buffer.sampling.compare = compares.then_some(Compare::Less);
}
