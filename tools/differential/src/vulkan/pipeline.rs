//! The render pass and the pipelines.

use std::collections::BTreeMap;
use std::ffi::CStr;

use anyhow::{Result, ensure};
use ash::vk;
use spv2ir_ir::Stage;

use super::Device;
use super::resources::Image;
use crate::image::{TARGET_SIZE, Texel};
use crate::plan::Plan;
use crate::stages::Graphics;

pub const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: TARGET_SIZE, height: TARGET_SIZE },
};

/// The bytes of one vertex's attribute.
const ATTRIBUTE_STRIDE: u32 = 16;

#[derive(Clone, Copy, Default)]
pub struct Pass {
    pub raw: vk::RenderPass,
    pub framebuffer: vk::Framebuffer,
}

/// The entries of a map at every key up to its last.
fn dense<T: Copy>(map: &BTreeMap<u32, T>) -> impl Iterator<Item = Option<T>> {
    (0..map.keys().next_back().map_or(0, |last| last + 1)).map(|key| map.get(&key).copied())
}

impl Pass {
    /// Attachments keep their seeded texels, so that a discarded fragment shows.
    pub fn new(
        device: &Device,
        plan: &Plan,
        graphics: &Graphics,
        images: &BTreeMap<usize, Image>,
    ) -> Result<Self> {
        let most = device.limits.max_color_attachments;
        let mut indices = graphics.targets.keys().chain(plan.input_attachments.keys());
        ensure!(indices.all(|&index| index < most), "the device has too few attachments");
        let (mut attachments, mut views) = (Vec::new(), Vec::new());
        let mut refer = |block: Option<usize>| {
            let reference = vk::AttachmentReference::default().layout(vk::ImageLayout::GENERAL);
            let Some(image) = block.map(|block| &images[&block]) else {
                return reference.attachment(vk::ATTACHMENT_UNUSED);
            };
            views.push(image.view);
            attachments.push(
                vk::AttachmentDescription::default()
                    .format(image.shape.texel.0)
                    .samples(vk::SampleCountFlags::TYPE_1)
                    .initial_layout(vk::ImageLayout::GENERAL)
                    .final_layout(vk::ImageLayout::GENERAL),
            );
            reference.attachment(views.len() as u32 - 1)
        };
        let colors: Vec<_> = dense(&graphics.targets)
            .map(|target| refer(target.map(|target| target.block)))
            .collect();
        let inputs: Vec<_> = dense(&plan.input_attachments).map(&mut refer).collect();
        let depth = refer(graphics.depth);
        let subpass =
            vk::SubpassDescription::default().color_attachments(&colors).input_attachments(&inputs);
        let subpasses = [subpass.depth_stencil_attachment(&depth)];
        let info =
            vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
        let raw = unsafe { device.raw.create_render_pass(&info, None) }?;
        let info = vk::FramebufferCreateInfo::default().render_pass(raw).attachments(&views);
        let info = info.width(TARGET_SIZE).height(TARGET_SIZE).layers(1);
        Ok(Self { raw, framebuffer: unsafe { device.raw.create_framebuffer(&info, None) }? })
    }
}

fn shader<'a>(
    device: &Device,
    stage: Stage,
    words: &[u32],
    name: &'a CStr,
) -> Result<vk::PipelineShaderStageCreateInfo<'a>> {
    let flag = match stage {
        Stage::Vertex => vk::ShaderStageFlags::VERTEX,
        Stage::TessControl => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::TessEval => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Fragment => vk::ShaderStageFlags::FRAGMENT,
        _ => vk::ShaderStageFlags::COMPUTE,
    };
    let info = vk::ShaderModuleCreateInfo::default().code(words);
    let module = unsafe { device.raw.create_shader_module(&info, None) }?;
    Ok(vk::PipelineShaderStageCreateInfo::default().stage(flag).module(module).name(name))
}

pub fn compute(
    device: &Device,
    layout: vk::PipelineLayout,
    words: &[u32],
    name: &CStr,
) -> Result<vk::Pipeline> {
    let info = vk::ComputePipelineCreateInfo::default()
        .stage(shader(device, Stage::Compute, words, name)?)
        .layout(layout);
    let made =
        unsafe { device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|failure| failure.1)?[0])
}

pub fn graphics(
    device: &Device,
    (layout, pass): (vk::PipelineLayout, Pass),
    graphics: &Graphics,
    words: &[u32],
    name: &CStr,
) -> Result<vk::Pipeline> {
    let mut stages = vec![shader(device, graphics.stage, words, name)?];
    for (stage, words) in &graphics.partners {
        stages.push(shader(device, *stage, words, c"main")?);
    }
    let describe = |(binding, (&location, &(Texel(format, ..), _)))| {
        let buffer =
            vk::VertexInputBindingDescription::default().binding(binding).stride(ATTRIBUTE_STRIDE);
        (buffer, vk::VertexInputAttributeDescription { location, binding, format, offset: 0 })
    };
    let (buffers, attributes): (Vec<_>, Vec<_>) =
        (0..).zip(&graphics.attributes).map(describe).unzip();
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(graphics.topology);
    let patches = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(graphics.patch_size);
    let viewports = [vk::Viewport::default()
        .width(TARGET_SIZE as f32)
        .height(TARGET_SIZE as f32)
        .max_depth(1.0)];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(graphics.stage != Stage::Fragment)
        .line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(graphics.depth.is_some())
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::ALWAYS);
    let masks: Vec<_> = dense(&graphics.targets)
        .map(|target| vk::ColorComponentFlags::from_raw(target.map_or(0, |target| target.channels)))
        .map(|mask| vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask))
        .collect();
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&masks);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&patches)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass.raw);
    let made =
        unsafe { device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|failure| failure.1)?[0])
}
