//! A dispatch as the launch ABI wants it.

use std::collections::BTreeMap;
use std::ops::Range;

use spv2ir_passes::lower::ImageDescriptor;

use super::abi::{DESCRIPTOR_BYTES, MAX_ALIGN, bounded};
use super::{ArgumentKind, Kernel, RunError, unsupported};
use crate::dispatch::{Buffer, Dispatch, Place};

/// The most elements of a descriptor array.
const MAX_DESCRIPTORS: u32 = 1 << 16;

/// Lays out a dispatch's buffers, images and descriptors in one block of device memory, and makes
/// the arguments that point into it.
#[derive(Clone, Debug)]
pub struct Staging<'a> {
    kernel: &'a Kernel,
    dispatch: &'a Dispatch,
    table: Vec<Entry>,
    /// Where each buffer starts: in the block or, for a workgroup argument, in shared memory.
    offsets: Vec<usize>,
    /// Where the descriptor of each image and sampler lies in the block.
    descriptors: Vec<Option<Range<usize>>>,
    /// Where that of the null image starts.
    null_image: usize,
    size: usize,
    shared_bytes: u32,
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    /// One of the dispatch's buffers.
    Buffer(usize),
    Array {
        first: usize,
        length: usize,
    },
    NullBuffer,
    NullImage,
}

impl<'a> Staging<'a> {
    /// For a dispatch that [`Dispatch::launch`] and [`Dispatch::check_images`] have accepted.
    pub fn new(kernel: &'a Kernel, dispatch: &'a Dispatch) -> Result<Self, RunError> {
        if dispatch.global_offset != [0; 3] && !kernel.has_global_offset {
            unsupported::<()>("a global offset in a kernel that was written without that option")?;
        }
        let table = table(kernel, dispatch)?;
        let mut size = table.len() * DESCRIPTOR_BYTES as usize;
        let mut shared = kernel.dynamic_shared_bytes as usize;
        let offsets = dispatch.buffers.iter().map(|buffer| {
            let (end, bytes) = match buffer.place {
                Place::WorkgroupArgument { bytes, .. } => (&mut shared, bytes as usize),
                _ => (&mut size, buffer.bytes.len()),
            };
            let start = usize::next_multiple_of(*end, MAX_ALIGN as usize);
            *end = start + bytes;
            start
        });
        let offsets = offsets.collect();
        let shared_bytes = bounded(shared as u64, "workgroup memory")?;
        let mut reserve = |bytes: usize| {
            let start = size.next_multiple_of(ImageDescriptor::ALIGN);
            size = start + bytes;
            start..size
        };
        let descriptors = dispatch.buffers.iter().map(|it| Some(reserve(it.descriptor(0)?.len())));
        let descriptors = descriptors.collect();
        let null_image = reserve(ImageDescriptor::NULL_BYTES).start;
        Ok(Self { kernel, dispatch, table, offsets, descriptors, null_image, size, shared_bytes })
    }

    /// The size of the block, whose address must be a multiple of 128.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The bytes of dynamic shared memory that the launch must ask for.
    pub fn shared_bytes(&self) -> u32 {
        self.shared_bytes
    }

    /// The content of the block, if it lies at `address`.
    pub fn memory(&self, address: u64) -> Vec<u8> {
        let words = self.table.iter().flat_map(|entry| match *entry {
            Entry::Buffer(at) => self.bound(at, address),
            Entry::Array { first, length } => [first as u64, length as u64],
            Entry::NullBuffer => [0, 0],
            Entry::NullImage => {
                [address + self.null_image as u64, ImageDescriptor::NULL_BYTES as u64]
            }
        });
        let mut memory: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
        memory.resize(self.size, 0);
        for (buffer, offset) in self.buffers().filter(|(buffer, _)| is_in_block(buffer)) {
            memory[offset..][..buffer.bytes.len()].copy_from_slice(&buffer.bytes);
        }
        for ((buffer, offset), place) in self.buffers().zip(self.descriptors.iter().cloned()) {
            if let Some((place, bytes)) = place.zip(buffer.descriptor(address + offset as u64)) {
                memory[place].copy_from_slice(&bytes);
            }
        }
        memory
    }

    /// The address and the size of what a program is given for a buffer: its descriptor if it has
    /// one, or else its bytes.
    fn bound(&self, at: usize, address: u64) -> [u64; 2] {
        let bytes = self.offsets[at]..self.offsets[at] + self.dispatch.buffers[at].bytes.len();
        let place = self.descriptors[at].clone().unwrap_or(bytes);
        [address + place.start as u64, place.len() as u64]
    }

    /// The bytes of each argument, if the block lies at `address`.
    pub fn arguments(&self, address: u64) -> Vec<Vec<u8>> {
        let buffers = &self.dispatch.buffers;
        let given: BTreeMap<_, _> =
            self.dispatch.places().map(|(at, place)| (place.argument(), at)).collect();
        let arguments = self.kernel.arguments.iter().zip(0..).map(|(argument, position)| {
            let mut bytes = match (argument.kind, given.get(&Some(position))) {
                (ArgumentKind::Descriptors, _) => address.to_le_bytes().into(),
                (ArgumentKind::PushConstants, _) => {
                    self.dispatch.push_constants(|buffer| address + self.offsets[buffer] as u64)
                }
                (ArgumentKind::Range, _) => self.range(),
                (ArgumentKind::Address, Some(&at)) => {
                    (address + self.offsets[at] as u64).to_le_bytes().into()
                }
                (ArgumentKind::Handle, Some(&at)) => {
                    self.bound(at, address)[0].to_le_bytes().into()
                }
                (ArgumentKind::SharedOffset, Some(&at)) => {
                    (self.offsets[at] as u32).to_le_bytes().into()
                }
                (_, given) => given.map(|&at| buffers[at].bytes.clone()).unwrap_or_default(),
            };
            bytes.resize(argument.size as usize, 0);
            bytes
        });
        arguments.collect()
    }

    /// The dispatch's buffers, as the block holds them after the run.
    ///
    /// # Panics
    /// When `memory` is shorter than the block.
    pub fn read_back(&self, memory: &[u8]) -> Vec<Buffer> {
        let mut buffers = self.dispatch.buffers.clone();
        for (buffer, &offset) in
            buffers.iter_mut().zip(&self.offsets).filter(|it| is_in_block(it.0))
        {
            buffer.bytes = memory[offset..][..buffer.bytes.len()].into();
        }
        buffers
    }

    fn range(&self) -> Vec<u8> {
        let dispatch = self.dispatch;
        let local = dispatch.local.or(self.kernel.workgroup_size).unwrap_or([1; 3]);
        let words = dispatch.global_offset.into_iter().chain([dispatch.dimensions(local).into()]);
        words.flat_map(u64::to_le_bytes).collect()
    }

    fn buffers(&self) -> impl Iterator<Item = (&Buffer, usize)> {
        self.dispatch.buffers.iter().zip(self.offsets.iter().copied())
    }
}

fn is_in_block(buffer: &Buffer) -> bool {
    !matches!(buffer.place, Place::WorkgroupArgument { .. })
}

fn table(kernel: &Kernel, dispatch: &Dispatch) -> Result<Vec<Entry>, RunError> {
    let bound = dispatch.places().filter_map(|(at, place)| match place {
        Place::Descriptor { set, binding, index } => Some(((set, binding, index), at)),
        _ => None,
    });
    let bound: BTreeMap<_, _> = bound.collect();
    let mut table = vec![Entry::NullBuffer; kernel.bindings.len()];
    for (position, used) in kernel.bindings.iter().enumerate() {
        let (set, binding) = (used.set, used.binding);
        let last = if used.is_array { MAX_DESCRIPTORS - 1 } else { 0 };
        let Some((&(.., last), &at)) =
            bound.range((set, binding, 0)..=(set, binding, last)).next_back()
        else {
            return Err(RunError::Unbound(Place::Descriptor { set, binding, index: 0 }));
        };
        table[position] = Entry::Buffer(at);
        if used.is_array {
            table[position] = Entry::Array { first: table.len(), length: last as usize + 1 };
            let null = if used.has_handles { Entry::NullImage } else { Entry::NullBuffer };
            let entry =
                |index| bound.get(&(set, binding, index)).map_or(null, |&at| Entry::Buffer(at));
            table.extend((0..=last).map(entry));
        }
    }
    Ok(table)
}
