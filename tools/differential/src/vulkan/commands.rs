//! One run: upload, draw or dispatch, read back.

use std::collections::BTreeMap;
use std::ffi::CString;

use anyhow::{Result, ensure};
use ash::vk;

use super::Device;
use super::descriptors::Descriptors;
use super::pipeline::{self, AREA, Pass};
use super::resources::{Buffer, Image};
use crate::blocks::Trial;
use crate::compare::Engine;
use crate::judge::{Memory, Outcome};
use crate::plan::{FIRST_INSTANCE, GROUPS, Plan};
use crate::stages::Graphics;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// All that the original and the rewritten shader share.
pub struct Bench<'a> {
    device: &'a Device,
    plan: &'a Plan,
    /// One for each block.
    buffers: Vec<Buffer>,
    images: BTreeMap<usize, Image>,
    descriptors: Descriptors,
    pass: Pass,
    commands: vk::CommandBuffer,
}

impl<'a> Bench<'a> {
    pub fn new(device: &'a Device, plan: &'a Plan) -> Result<Self> {
        let captures = plan.graphics.as_ref().is_some_and(|graphics| graphics.capture.is_some());
        ensure!(!captures || device.feedback.is_some(), "the device lacks transform feedback");
        let buffers = plan
            .blocks
            .iter()
            .map(|block| Buffer::new(device, block.size))
            .collect::<Result<Vec<_>>>()?;
        let images =
            plan.images.iter().map(|(&block, &shape)| Ok((block, Image::new(device, shape)?)));
        let images = images.collect::<Result<_>>()?;
        let descriptors = Descriptors::new(device, plan, &buffers, &images)?;
        let pass =
            plan.graphics.as_ref().map(|graphics| Pass::new(device, plan, graphics, &images));
        let pass = pass.transpose()?.unwrap_or_default();
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(device.family);
        let pool = unsafe { device.raw.create_command_pool(&info, None) }?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }?[0];
        Ok(Self { device, plan, buffers, images, descriptors, pass, commands })
    }
}

impl Engine for Bench<'_> {
    type Program = vk::Pipeline;

    fn load(&self, binaries: &[Vec<u32>]) -> Result<vk::Pipeline> {
        let words = &binaries[0];
        let (name, layout) = (CString::new(&*self.plan.entry_name)?, self.descriptors.layout);
        let Some(graphics) = &self.plan.graphics else {
            return pipeline::compute(self.device, layout, words, &name);
        };
        let captured =
            graphics.capture.as_ref().map(|(capture, _)| capture.add_to(words)).transpose()?;
        pipeline::graphics(
            self.device,
            (layout, self.pass),
            graphics,
            captured.as_deref().unwrap_or(words),
            &name,
        )
    }

    fn inputs(&self, trial: Trial) -> Memory {
        let addresses: Vec<_> = self.buffers.iter().map(|buffer| buffer.address).collect();
        trial.fill(&self.plan.blocks, &addresses)
    }

    fn run(&self, &pipeline: &vk::Pipeline, inputs: &Memory) -> Result<Outcome> {
        self.buffers.iter().zip(inputs).for_each(|(buffer, bytes)| buffer.write(bytes));
        let (raw, commands) = (&self.device.raw, self.commands);
        unsafe { raw.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default()) }?;
        self.images.iter().for_each(|(&block, image)| self.upload(image, &self.buffers[block]));
        self.barrier(&[]);
        self.bind(pipeline, inputs);
        match &self.plan.graphics {
            Some(graphics) => self.draw(graphics),
            None => unsafe { raw.cmd_dispatch(commands, GROUPS[0], GROUPS[1], GROUPS[2]) },
        }
        self.barrier(&[]);
        for (&block, image) in
            self.images.iter().filter(|image| self.plan.blocks[*image.0].is_output)
        {
            unsafe {
                raw.cmd_copy_image_to_buffer(
                    commands,
                    image.raw,
                    GENERAL,
                    self.buffers[block].raw,
                    &image.copies(),
                )
            };
        }
        self.barrier(&[]);
        unsafe {
            raw.end_command_buffer(commands)?;
            raw.queue_submit(
                self.device.queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            raw.queue_wait_idle(self.device.queue)?;
        }
        Ok(self.buffers.iter().map(Buffer::read).collect::<Memory>().into())
    }
}

impl Bench<'_> {
    /// Orders everything before it with everything after it, the host included.
    fn barrier(&self, images: &[vk::ImageMemoryBarrier<'_>]) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        unsafe {
            self.device.raw.cmd_pipeline_barrier(
                self.commands,
                before,
                after,
                Default::default(),
                &[memory],
                &[],
                images,
            )
        };
    }

    fn upload(&self, image: &Image, texels: &Buffer) {
        let (raw, commands) = (&self.device.raw, self.commands);
        self.barrier(&[vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .new_layout(GENERAL)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image.raw)
            .subresource_range(image.range)]);
        if !image.shape.is_multisampled {
            return unsafe {
                raw.cmd_copy_buffer_to_image(
                    commands,
                    texels.raw,
                    image.raw,
                    GENERAL,
                    &image.copies(),
                )
            };
        }
        let color = vk::ClearColorValue { uint32: image.shape.texel.flat_colour() };
        unsafe { raw.cmd_clear_color_image(commands, image.raw, GENERAL, &color, &[image.range]) };
    }

    fn bind(&self, pipeline: vk::Pipeline, inputs: &Memory) {
        let (raw, commands, layout) = (&self.device.raw, self.commands, self.descriptors.layout);
        let is_compute = self.plan.graphics.is_none();
        let point = if is_compute {
            vk::PipelineBindPoint::COMPUTE
        } else {
            vk::PipelineBindPoint::GRAPHICS
        };
        unsafe {
            raw.cmd_bind_pipeline(commands, point, pipeline);
            raw.cmd_bind_descriptor_sets(commands, point, layout, 0, &self.descriptors.sets, &[]);
            if let Some(block) = self.plan.push_constants {
                raw.cmd_push_constants(
                    commands,
                    layout,
                    vk::ShaderStageFlags::ALL,
                    0,
                    &inputs[block],
                );
            }
        }
    }

    fn draw(&self, graphics: &Graphics) {
        let (raw, commands) = (&self.device.raw, self.commands);
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass.raw)
            .framebuffer(self.pass.framebuffer);
        let feedback = self
            .device
            .feedback
            .as_ref()
            .map(|feedback| feedback.fp())
            .zip(graphics.capture.as_ref());
        let null = std::ptr::null::<u64>();
        unsafe {
            raw.cmd_begin_render_pass(
                commands,
                &begin.render_area(AREA),
                vk::SubpassContents::INLINE,
            );
            for (binding, &(_, block)) in (0..).zip(graphics.attributes.values()) {
                raw.cmd_bind_vertex_buffers(commands, binding, &[self.buffers[block].raw], &[0]);
            }
            if let Some((feedback, &(_, block))) = feedback {
                (feedback.cmd_bind_transform_feedback_buffers_ext)(
                    commands,
                    0,
                    1,
                    &self.buffers[block].raw,
                    &0,
                    &vk::WHOLE_SIZE,
                );
                (feedback.cmd_begin_transform_feedback_ext)(commands, 0, 0, null.cast(), null);
            }
            raw.cmd_draw(commands, graphics.vertices, 1, 0, FIRST_INSTANCE);
            if let Some((feedback, _)) = feedback {
                (feedback.cmd_end_transform_feedback_ext)(commands, 0, 0, null.cast(), null);
            }
            raw.cmd_end_render_pass(commands);
        }
    }
}
