//! A compute dispatch with its memory, as every engine that runs one takes it.

mod descriptor;
mod image;
mod launch;
mod texel;

use std::fmt;

use spv2ir_ir::{ImageFormat, LiteralSampler};

pub(crate) use descriptor::describe;
pub use image::{Compare, ImageKind, Sampling, Texels};
pub(crate) use launch::initializer_or_finalizer;
pub use launch::{Launch, Mismatch};
pub(crate) use spv2ir_ir::Channel;
pub(crate) use texel::TexelLayout;

/// What to run and on which memory. An engine leaves its results in the buffers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatch {
    /// The entry point's name. Without it, the module must have just one that computes.
    pub entry: Option<String>,
    /// The number of workgroups.
    pub groups: [u32; 3],
    /// A kernel's number of work dimensions, from 1 to 3. Without it, the fewest that hold the
    /// sizes and the offset.
    pub dimensions: Option<u32>,
    /// What a kernel's global ids start at.
    pub global_offset: [u64; 3],
    /// The size of a workgroup, for a kernel that does not fix it.
    pub local: Option<[u32; 3]>,
    /// A power of two up to 128. Without it, the size that a kernel requires, or else 32.
    pub subgroup_size: Option<u32>,
    /// The push constants.
    pub push: Vec<u8>,
    /// The buffers, images, samplers and kernel arguments.
    pub buffers: Vec<Buffer>,
}

impl Default for Dispatch {
    fn default() -> Self {
        let (push, buffers) = Default::default();
        Self {
            entry: None,
            groups: [1; 3],
            dimensions: None,
            global_offset: [0; 3],
            local: None,
            subgroup_size: None,
            push,
            buffers,
        }
    }
}

impl Dispatch {
    /// The number of work dimensions, in workgroups of the size `local`.
    pub(crate) fn dimensions(&self, local: [u32; 3]) -> u32 {
        self.dimensions.unwrap_or(self.fewest_dimensions(local))
    }

    /// The fewest dimensions that hold the offset, and the groups if they have the size `local`.
    fn fewest_dimensions(&self, local: [u32; 3]) -> u32 {
        let is_used =
            |axis: usize| self.groups[axis] > 1 || local[axis] > 1 || self.global_offset[axis] > 0;
        (0..3).rposition(is_used).map_or(1, |axis| axis as u32 + 1)
    }

    /// Each place that has a buffer, with that buffer's position.
    pub(crate) fn places(&self) -> impl Iterator<Item = (usize, Place)> {
        let all = self.buffers.iter().enumerate();
        all.flat_map(|(position, buffer)| buffer.places().map(move |place| (position, place)))
    }

    /// The push constants with the addresses in them. `address` takes a buffer's position.
    pub(crate) fn push_constants(&self, address: impl Fn(usize) -> u64) -> Vec<u8> {
        let mut push = self.push.clone();
        for (position, place) in self.places() {
            let Place::PushAddress(at) = place else { continue };
            push.resize(push.len().max(at as usize + 8), 0);
            push[at as usize..][..8].copy_from_slice(&address(position).to_le_bytes());
        }
        push
    }
}

/// Bytes, and how a program reaches them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Buffer {
    /// Where it is bound.
    pub place: Place,
    /// The other descriptors, addresses and pointer arguments that reach the same memory.
    pub also: Vec<Place>,
    /// Its content.
    pub bytes: Vec<u8>,
    /// What makes it an image or a texel buffer.
    pub image: Option<Texels>,
    /// What makes it a sampler or, with an image, a sampled image.
    pub sampler: Option<LiteralSampler>,
    /// The rest of the sampler's state.
    pub sampling: Sampling,
}

impl Buffer {
    /// A plain buffer.
    pub fn new(place: Place, bytes: Vec<u8>) -> Self {
        let (also, sampling) = Default::default();
        Self { place, also, bytes, image: None, sampler: None, sampling }
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = Place> {
        std::iter::once(self.place).chain(self.also.iter().copied())
    }
}

/// Where a [`Buffer`] is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// In a descriptor.
    Descriptor {
        /// The descriptor set.
        set: u32,
        /// The binding in the set.
        binding: u32,
        /// The place in the binding's array.
        index: u32,
    },
    /// At a device address, which is written at this byte of the push constants.
    PushAddress(u32),
    /// A kernel's argument points to it, or is its handle.
    Argument(u32),
    /// Its bytes are a kernel's argument.
    ValueArgument(u32),
    /// A kernel's argument points to workgroup memory. The buffer's own bytes are not used.
    WorkgroupArgument {
        /// The argument's position.
        argument: u32,
        /// The size of the memory.
        bytes: u32,
    },
    /// A draw's vertex attribute, as tightly packed elements.
    Attribute {
        /// The input of the vertex shader.
        location: u32,
        /// The encoding of an element.
        format: ImageFormat,
        /// Whether there is an element for each instance index, rather than each vertex index.
        per_instance: bool,
    },
    /// A draw's colour target, as packed texels with the top row first.
    Target {
        /// The output of the fragment shader.
        location: u32,
        /// The encoding of a texel.
        format: ImageFormat,
    },
    /// A draw's depth target, as 32-bit floats.
    DepthTarget,
    /// The transform feedback buffer of this number.
    Feedback(u32),
}

impl Place {
    /// The kernel argument that it is.
    pub fn argument(self) -> Option<u32> {
        match self {
            Self::Argument(argument)
            | Self::ValueArgument(argument)
            | Self::WorkgroupArgument { argument, .. } => Some(argument),
            _ => None,
        }
    }

    /// Whether only graphics work has it.
    pub(crate) fn is_graphics(self) -> bool {
        self.argument().is_none() && !matches!(self, Self::Descriptor { .. } | Self::PushAddress(_))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Descriptor { set, binding, index: 0 } => write!(f, "set {set} binding {binding}"),
            Self::Descriptor { set, binding, index } => {
                write!(f, "set {set} binding {binding} index {index}")
            }
            Self::PushAddress(offset) => write!(f, "the address at push offset {offset}"),
            Self::Argument(argument)
            | Self::ValueArgument(argument)
            | Self::WorkgroupArgument { argument, .. } => write!(f, "argument {argument}"),
            Self::Attribute { location, .. } => write!(f, "attribute {location}"),
            Self::Target { location, .. } => write!(f, "target {location}"),
            Self::DepthTarget => f.write_str("the depth target"),
            Self::Feedback(buffer) => write!(f, "transform feedback buffer {buffer}"),
        }
    }
}
