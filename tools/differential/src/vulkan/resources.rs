//! Buffers and images.

use anyhow::Result;
use ash::vk;

use super::Device;
use crate::blocks::Cell;
use crate::image::{SAMPLES, Shape};

/// A buffer that the host has mapped, for any use.
pub struct Buffer {
    pub raw: vk::Buffer,
    pub address: u64,
    mapped: *mut u8,
    size: usize,
}

impl Buffer {
    pub fn new(device: &Device, size: usize) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let mut usage = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER;
        usage |= Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        usage |= Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        if device.feedback.is_some() {
            usage |= Usage::TRANSFORM_FEEDBACK_BUFFER_EXT;
        }
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let host = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let raw = device.raw.create_buffer(&info, None)?;
            let memory = device.allocate(device.raw.get_buffer_memory_requirements(raw), host)?;
            device.raw.bind_buffer_memory(raw, memory, 0)?;
            let mapped =
                device.raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            let address = device
                .raw
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(raw));
            Ok(Self { raw, address, mapped, size })
        }
    }

    /// Its content. The device must be idle.
    pub fn read(&self) -> Vec<u8> {
        // SAFETY: the mapping is never undone, covers `size` bytes, and is never lent out.
        unsafe { std::slice::from_raw_parts(self.mapped, self.size) }.to_vec()
    }

    /// Sets its content. The device must be idle.
    pub fn write(&self, bytes: &[u8]) {
        // SAFETY: as for `read`, and the raw pointer keeps `self` to one thread.
        unsafe { std::slice::from_raw_parts_mut(self.mapped, self.size) }.copy_from_slice(bytes);
    }
}

/// An image, which is always in the general layout.
pub struct Image {
    pub raw: vk::Image,
    pub view: vk::ImageView,
    pub shape: Shape,
    pub range: vk::ImageSubresourceRange,
}

fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

impl Image {
    pub fn new(device: &Device, shape: Shape) -> Result<Self> {
        use vk::{ImageCreateFlags as Flags, ImageType, ImageViewType as View};
        let (kind, flags) = match shape.view {
            View::TYPE_1D | View::TYPE_1D_ARRAY => (ImageType::TYPE_1D, Flags::empty()),
            View::TYPE_3D => (ImageType::TYPE_3D, Flags::empty()),
            View::CUBE | View::CUBE_ARRAY => (ImageType::TYPE_2D, Flags::CUBE_COMPATIBLE),
            _ => (ImageType::TYPE_2D, Flags::empty()),
        };
        let samples = if shape.is_multisampled {
            vk::SampleCountFlags::from_raw(SAMPLES)
        } else {
            vk::SampleCountFlags::TYPE_1
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(shape.texel.0)
            .extent(extent(shape.extent))
            .mip_levels(shape.levels)
            .array_layers(shape.layers)
            .samples(samples)
            .usage(
                shape.usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST,
            );
        let is_depth = shape.texel.2 == Cell::Depth;
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(if is_depth {
                vk::ImageAspectFlags::DEPTH
            } else {
                vk::ImageAspectFlags::COLOR
            })
            .level_count(shape.levels)
            .layer_count(shape.layers);
        let view = vk::ImageViewCreateInfo::default()
            .view_type(shape.view)
            .format(shape.texel.0)
            .subresource_range(range);
        unsafe {
            let raw = device.raw.create_image(&info, None)?;
            let memory = device
                .allocate(device.raw.get_image_memory_requirements(raw), Default::default())?;
            device.raw.bind_image_memory(raw, memory, 0)?;
            Ok(Self {
                raw,
                view: device.raw.create_image_view(&view.image(raw), None)?,
                shape,
                range,
            })
        }
    }

    /// Where each level lies in the image's block.
    pub fn copies(&self) -> Vec<vk::BufferImageCopy> {
        let mut offset = 0;
        let copy = |level| {
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(self.range.aspect_mask)
                .mip_level(level)
                .layer_count(self.shape.layers);
            let copy =
                vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers);
            offset += (self.shape.level_cells(level) * self.shape.texel.2.size()) as u64;
            copy.image_extent(extent(self.shape.level_extent(level)))
        };
        (0..self.shape.levels).map(copy).collect()
    }
}
