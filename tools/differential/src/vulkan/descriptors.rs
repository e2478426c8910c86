//! Descriptor sets and the pipeline layout.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use ash::vk;

use super::Device;
use super::resources::{Buffer, Image};
use crate::plan::{Binding, Plan, Resource, Sampler};

pub struct Descriptors {
    pub layout: vk::PipelineLayout,
    pub sets: Vec<vk::DescriptorSet>,
}

impl Descriptors {
    pub fn new(
        device: &Device,
        plan: &Plan,
        buffers: &[Buffer],
        images: &BTreeMap<usize, Image>,
    ) -> Result<Self> {
        let count = plan.bindings.keys().next_back().map_or(1, |&(set, _)| set.saturating_add(1));
        ensure!(
            count <= device.limits.max_bound_descriptor_sets,
            "the device has too few descriptor sets"
        );
        let layouts =
            (0..count).map(|set| set_layout(device, plan, set)).collect::<Result<Vec<_>>>()?;
        let push_size = plan.push_constants.map(|block| plan.blocks[block].size as u32);
        ensure!(
            push_size <= Some(device.limits.max_push_constants_size),
            "the device has too few push constants"
        );
        let range = push_size.map(|size| {
            vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(size)
        });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(range.as_slice());
        let layout = unsafe { device.raw.create_pipeline_layout(&info, None) }?;

        let size = |b: &Binding| vk::DescriptorPoolSize {
            ty: b.kind,
            descriptor_count: b.elements.len() as u32,
        };
        let sizes: Vec<_> = plan.bindings.values().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        let pool = unsafe { device.raw.create_descriptor_pool(&info, None) }?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let sets = unsafe { device.raw.allocate_descriptor_sets(&info) }?;

        for (&(set, number), binding) in &plan.bindings {
            for (element, &resource) in (0..).zip(&binding.elements) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[set as usize])
                    .dst_binding(number)
                    .dst_array_element(element)
                    .descriptor_type(binding.kind);
                let sampler = || sampler(device, plan.sampler(number, element, binding));
                update(device, write, resource, sampler, buffers, images)?;
            }
        }
        Ok(Self { layout, sets })
    }
}

fn set_layout(device: &Device, plan: &Plan, set: u32) -> Result<vk::DescriptorSetLayout> {
    let describe = |(&(_, number), binding): (&(u32, u32), &Binding)| {
        let is_attachment = binding.kind == vk::DescriptorType::INPUT_ATTACHMENT;
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(binding.kind)
            .descriptor_count(binding.elements.len() as u32)
            .stage_flags(if is_attachment {
                vk::ShaderStageFlags::FRAGMENT
            } else {
                vk::ShaderStageFlags::ALL
            })
    };
    let bindings: Vec<_> = plan.bindings.range((set, 0)..=(set, u32::MAX)).map(describe).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    Ok(unsafe { device.raw.create_descriptor_set_layout(&info, None) }?)
}

fn sampler(device: &Device, state: Sampler) -> Result<vk::Sampler> {
    use vk::{Filter, SamplerAddressMode as Address, SamplerMipmapMode as Mipmap};
    let (filter, mipmap) = if state.is_linear {
        (Filter::LINEAR, Mipmap::LINEAR)
    } else {
        (Filter::NEAREST, Mipmap::NEAREST)
    };
    let address = if state.mirrors { Address::MIRRORED_REPEAT } else { Address::REPEAT };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mipmap)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .mip_lod_bias(state.bias)
        .compare_enable(state.compares)
        .compare_op(vk::CompareOp::LESS)
        .max_lod(vk::LOD_CLAMP_NONE);
    Ok(unsafe { device.raw.create_sampler(&info, None) }?)
}

fn update(
    device: &Device,
    write: vk::WriteDescriptorSet<'_>,
    resource: Resource,
    sampler: impl Fn() -> Result<vk::Sampler>,
    buffers: &[Buffer],
    images: &BTreeMap<usize, Image>,
) -> Result<()> {
    let (buffer, view, image);
    let write = match resource {
        Resource::Buffer(block) => {
            buffer = [vk::DescriptorBufferInfo::default()
                .buffer(buffers[block].raw)
                .range(vk::WHOLE_SIZE)];
            write.buffer_info(&buffer)
        }
        Resource::TexelBuffer(block, texel) => {
            let info = vk::BufferViewCreateInfo::default()
                .buffer(buffers[block].raw)
                .format(texel.0)
                .range(vk::WHOLE_SIZE);
            view = [unsafe { device.raw.create_buffer_view(&info, None) }?];
            write.texel_buffer_view(&view)
        }
        Resource::Image(block) => {
            let info = vk::DescriptorImageInfo::default().image_view(images[&block].view);
            image = [info.image_layout(vk::ImageLayout::GENERAL).sampler(sampler()?)];
            write.image_info(&image)
        }
        Resource::Sampler => {
            image = [vk::DescriptorImageInfo::default().sampler(sampler()?)];
            write.image_info(&image)
        }
    };
    unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
    Ok(())
}
