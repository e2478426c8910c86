//! Memory: objects in one array of bytes, and pointers that remember their object.

use hashbrown::HashMap;
use spv2ir_ir::{LiteralSampler, Space};

use super::error::{Error, ErrorKind, Result};
use super::program::{Content, Shape};
use crate::dispatch::{Buffer, Place, Sampling, Texels, describe};

/// An object's number and a biased offset into it. Arithmetic never leaves the object, so an
/// access out of bounds cannot pass for one to a neighbour. In a 64-bit program, it is the address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Pointer(pub u64);

const OFFSET_BITS: u32 = 40;
const OFFSET_MASK: u64 = (1 << OFFSET_BITS) - 1;
const BIAS: u64 = 1 << (OFFSET_BITS - 1);
/// Set by an index that is past its array, although it may be within the object.
const STRAY: u64 = 1 << 63;
const MAX_OBJECTS: usize = 1 << 22;
/// The bytes on each side of an object that count as its own among 32-bit addresses.
const MARGIN: u64 = 256;

impl Pointer {
    pub fn to(object: usize) -> Self {
        Self((object as u64) << OFFSET_BITS | BIAS)
    }

    #[inline]
    pub fn object(self) -> usize {
        (self.0 >> OFFSET_BITS) as usize
    }

    #[inline]
    pub fn offset(self) -> i64 {
        (self.0 & OFFSET_MASK) as i64 - BIAS as i64
    }

    #[inline]
    pub fn advance(self, bytes: i64) -> Self {
        self.nudge(bytes.clamp(-(1 << OFFSET_BITS), 1 << OFFSET_BITS))
    }

    /// [`Self::advance`] by too little to overflow an `i64`: up to 2^63 - 2^40 bytes.
    #[inline]
    pub fn nudge(self, bytes: i64) -> Self {
        let biased = (self.0 & OFFSET_MASK) as i64 + bytes;
        Self(self.0 & !OFFSET_MASK | biased.clamp(0, OFFSET_MASK as i64) as u64)
    }

    #[inline]
    pub fn stray_if(self, strays: bool) -> Self {
        Self(self.0 | if strays { STRAY } else { 0 })
    }

    #[inline]
    pub fn tamed(self) -> Self {
        Self(self.0 & !STRAY)
    }
}

/// Who shares an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    Device,
    Workgroup,
    Invocation,
}

/// What is known of an object beyond its bytes.
#[derive(Clone, Debug)]
pub(super) struct Object {
    /// For messages.
    pub name: String,
    pub space: Space,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    Data,
    /// What the dispatch binds, or a sampler that a kernel spells out.
    Resource {
        image: Option<Texels>,
        sampler: Option<LiteralSampler>,
        sampling: Sampling,
    },
    /// The descriptors of a binding, each [`DESCRIPTOR_BYTES`] long.
    Binding {
        set: u32,
        binding: u32,
    },
    /// What the dispatch should have bound.
    Missing,
}

/// The size that the IR gives a handle.
pub(super) const DESCRIPTOR_BYTES: u32 = 8;

#[derive(Clone, Copy, Debug)]
struct Extent {
    start: usize,
    size: u64,
    /// The distance between the copies of two invocations; 0 when they share it.
    pitch: usize,
    home: Home,
    address: u64,
}

#[derive(Default)]
pub(super) struct Memory {
    /// The device's memory, the current workgroup's, and each of its invocations' in turn.
    pub bytes: Vec<u8>,
    /// What a workgroup's and an invocation's memory start as.
    templates: [Vec<u8>; 2],
    device_bytes: usize,
    extents: Vec<Extent>,
    objects: Vec<Object>,
    descriptors: HashMap<Place, Pointer>,
    bindings: HashMap<(u32, u32), Pointer>,
    /// The dispatch's images and samplers that have no descriptor in memory yet.
    undescribed: Vec<Pointer>,
    /// The descriptor in memory of each other one, by its object.
    descriptions: HashMap<usize, Pointer>,
    invocations: usize,
    has_short_addresses: bool,
    /// 3 in a program with widened accesses, which may reach the end of an object's last word.
    pub slack: u64,
    limit: u64,
    used: u64,
}

impl Memory {
    pub fn new(invocations: usize, has_short_addresses: bool, limit: u64) -> Self {
        let nothing = Object { name: String::new(), space: Space::Generic, role: Role::Data };
        Self {
            extents: vec![Extent { start: 0, size: 0, pitch: 0, home: Home::Device, address: 0 }],
            objects: vec![nothing],

            invocations,
            has_short_addresses,
            limit,
            ..Self::default()
        }
    }

    /// Counts bytes against the limit.
    pub fn reserve(&mut self, bytes: u64, what: &str) -> Result {
        self.used = self.used.saturating_add(bytes);
        if self.used <= self.limit.min(isize::MAX as u64) {
            return Ok(());
        }
        let limit = self.limit;
        let message = format!("{what} takes the run past its memory limit of {limit} bytes");
        Err(Error::new(ErrorKind::MemoryLimit, message))
    }

    fn area(&mut self, home: Home) -> &mut Vec<u8> {
        match home {
            Home::Device => &mut self.bytes,
            Home::Workgroup => &mut self.templates[0],
            Home::Invocation => &mut self.templates[1],
        }
    }

    /// Adds an object of zeros.
    pub fn add(&mut self, object: Object, home: Home, size: u64) -> Result<Pointer> {
        // Whole words keep the race check's cells apart.
        let padded = size.saturating_add(3) & !3;
        let copies = if home == Home::Invocation { self.invocations as u64 } else { 1 };
        self.reserve(padded.saturating_mul(copies).saturating_add(MARGIN), &object.name)?;
        let area = self.area(home);
        let start = area.len();
        area.resize(start + padded as usize, 0);
        self.place(object, Extent { start, size, pitch: 0, home, address: 0 })
    }

    /// Adds an object that shares the first bytes of another.
    pub fn add_alias(&mut self, object: Object, of: Pointer, size: u64) -> Result<Pointer> {
        self.place(object, Extent { size, ..self.extents[of.object()] })
    }

    fn place(&mut self, object: Object, extent: Extent) -> Result<Pointer> {
        let last = self.extents[self.extents.len() - 1];
        let address = (last.address + last.size).next_multiple_of(MARGIN) + 2 * MARGIN;
        let end = if self.has_short_addresses { address + extent.size } else { extent.size >> 7 };
        if self.objects.len() == MAX_OBJECTS || end > u32::MAX.into() {
            let message = format!("the address space has no room for {}", object.name);
            return Err(Error::new(ErrorKind::MemoryLimit, message));
        }
        self.extents.push(Extent { address, ..extent });
        self.objects.push(object);
        Ok(Pointer::to(self.objects.len() - 1))
    }

    /// Adds the buffers of a dispatch. They come before any other object.
    pub fn bind(&mut self, buffers: &[Buffer]) -> Result<Vec<Pointer>> {
        let bind = |(position, buffer): (usize, &Buffer)| {
            let (home, space, size) = match buffer.place {
                Place::WorkgroupArgument { bytes, .. } => {
                    (Home::Workgroup, Space::Workgroup, bytes as usize)
                }
                Place::ValueArgument(_) => (Home::Invocation, Space::Function, buffer.bytes.len()),
                _ => (Home::Device, Space::Global, buffer.bytes.len()),
            };
            let name = format!("buffers[{position}] ({})", buffer.place);
            let Buffer { image, sampler, sampling, .. } = *buffer;
            let role = Role::Resource { image, sampler, sampling };
            let pointer = self.add(Object { name, space, role }, home, size as u64)?;
            if home != Home::Workgroup {
                self.initial_bytes(pointer).copy_from_slice(&buffer.bytes);
            }
            self.descriptors.extend(buffer.places().map(|place| (place, pointer)));
            self.undescribed.extend((image.is_some() || sampler.is_some()).then_some(pointer));
            Ok(pointer)
        };
        buffers.iter().enumerate().map(bind).collect()
    }

    /// Gives each of the dispatch's images and samplers the descriptor that lowered code reads.
    pub fn describe_resources(&mut self) -> Result {
        for resource in std::mem::take(&mut self.undescribed) {
            let Object { name, role, .. } = self.object(resource);
            let Role::Resource { image, sampler, sampling } = *role else { continue };
            let sampler = sampler.map(|modes| (modes, sampling));
            let bytes = describe(image, sampler, self.address(resource)).unwrap_or_default();
            let name = format!("the descriptor of {name}");
            let object = Object { name, space: Space::Global, role: Role::Data };
            let pointer = self.add(object, Home::Device, bytes.len() as u64)?;
            self.initial_bytes(pointer).copy_from_slice(&bytes);
            self.descriptions.insert(resource.object(), pointer);
        }
        Ok(())
    }

    /// That descriptor. A sampler that a kernel spells out has none.
    pub fn description(&self, resource: Pointer) -> Option<Pointer> {
        self.descriptions.get(&resource.object()).copied()
    }

    pub fn read_back(&self, buffers: &mut [Buffer]) {
        for (buffer, extent) in buffers.iter_mut().zip(&self.extents[1..]) {
            if extent.home == Home::Device {
                buffer.bytes.copy_from_slice(&self.bytes[extent.start..][..extent.size as usize]);
            }
        }
    }

    /// What is bound at a place. When nothing is, that is an error only once it is used.
    pub fn descriptor(&mut self, set: u32, binding: u32, index: u32) -> Result<Pointer> {
        let place = Place::Descriptor { set, binding, index };
        if let Some(&pointer) = self.descriptors.get(&place) {
            return Ok(pointer);
        }
        let missing = Object { name: place.to_string(), space: Space::Global, role: Role::Missing };
        let pointer = self.add(missing, Home::Device, 0)?;
        self.descriptors.insert(place, pointer);
        Ok(pointer)
    }

    /// The descriptors of a binding, for code that has no variable for them.
    pub fn binding(&mut self, set: u32, binding: u32) -> Result<Pointer> {
        if let Some(&pointer) = self.bindings.get(&(set, binding)) {
            return Ok(pointer);
        }
        let name = Place::Descriptor { set, binding, index: 0 }.to_string();
        let object = Object { name, space: Space::Resource, role: Role::Binding { set, binding } };
        let pointer = self.add(object, Home::Device, 0)?;
        self.bindings.insert((set, binding), pointer);
        Ok(pointer)
    }

    /// What an object starts as. It can be set until [`Self::lay_out`].
    pub fn initial_bytes(&mut self, object: Pointer) -> &mut [u8] {
        let Extent { start, size, home, .. } = self.extents[object.object()];
        &mut self.area(home)[start..][..size as usize]
    }

    /// Gives each object its final place.
    pub fn lay_out(&mut self) {
        self.device_bytes = self.bytes.len();
        let private_start = self.private_start();
        for extent in &mut self.extents {
            match extent.home {
                Home::Device => {}
                Home::Workgroup => extent.start += self.device_bytes,
                Home::Invocation => {
                    extent.start += private_start;
                    extent.pitch = self.templates[1].len();
                }
            }
        }
    }

    fn private_start(&self) -> usize {
        self.device_bytes + self.templates[0].len()
    }

    /// Resets all but the device's memory, and tells how many bytes that is.
    pub fn start_workgroup(&mut self) -> usize {
        self.bytes.truncate(self.device_bytes);
        self.bytes
            .reserve_exact(self.templates[0].len() + self.invocations * self.templates[1].len());
        self.bytes.extend_from_slice(&self.templates[0]);
        for _ in 0..self.invocations {
            self.bytes.extend_from_slice(&self.templates[1]);
        }
        self.bytes.len() - self.device_bytes
    }

    /// Who shares the byte at a position in [`Self::bytes`].
    pub fn home_of(&self, position: usize) -> Home {
        if position < self.device_bytes {
            Home::Device
        } else if position < self.private_start() {
            Home::Workgroup
        } else {
            Home::Invocation
        }
    }

    /// The object of a pointer; the nameless first one, when it has none.
    pub fn object(&self, pointer: Pointer) -> &Object {
        self.objects.get(pointer.tamed().object()).unwrap_or(&self.objects[0])
    }

    /// The size of the object of a pointer.
    pub fn size(&self, pointer: Pointer) -> Result<u64> {
        match self.object(pointer).role {
            Role::Missing => Err(self.fault(pointer, 0)),
            _ => Ok(self.extents.get(pointer.object()).map_or(0, |extent| extent.size)),
        }
    }

    /// The position in [`Self::bytes`] of an access by an invocation of the current workgroup.
    #[inline]
    pub fn locate(&self, pointer: Pointer, size: u64, invocation: usize) -> Result<usize> {
        self.position(pointer, size, invocation).ok_or_else(|| self.fault(pointer, size))
    }

    #[inline(always)]
    fn position(&self, pointer: Pointer, size: u64, invocation: usize) -> Option<usize> {
        let (extent, offset) = (self.extents.get(pointer.object())?, pointer.offset() as u64);
        (offset <= ((extent.size + self.slack) & !self.slack).checked_sub(size)?)
            .then(|| extent.start + invocation * extent.pitch + offset as usize)
    }

    /// Reads `BYTES` from `offset` past each pointer, for the invocations from `first` on. It gives
    /// up at the first fault.
    pub fn gather<const BYTES: usize>(
        &self,
        pointers: &[u64],
        offset: u32,
        first: usize,
        row: &mut [u64],
    ) -> Option<()> {
        for ((slot, &pointer), invocation) in row.iter_mut().zip(pointers).zip(first..) {
            let start =
                self.position(Pointer(pointer), u64::from(offset) + BYTES as u64, invocation)?;
            let mut word = [0; 8];
            word[..BYTES].copy_from_slice(
                self.bytes.get(start + offset as usize..)?.first_chunk::<BYTES>()?,
            );
            *slot = u64::from_le_bytes(word);
        }
        Some(())
    }

    #[cold]
    pub fn fault(&self, pointer: Pointer, size: u64) -> Error {
        let Object { name, role, .. } = self.object(pointer);
        let (address, offset) = (self.address(pointer), pointer.offset());
        let problem = match (role, self.extents.get(pointer.object())) {
            (Role::Missing, _) => {
                return Error::new(ErrorKind::Dispatch, format!("nothing is bound at {name}"));
            }
            (Role::Binding { .. }, Some(_)) => {
                return Error::unsupported(format_args!("{name}, which is no image or sampler"));
            }
            _ if name.is_empty() && address < MARGIN => "the pointer is null".into(),
            _ if name.is_empty() => format!("no object has the address {address:#x}"),
            (Role::Resource { image: Some(_), .. }, None) => format!("the texel is outside {name}"),
            (_, None) => format!("an index is outside its array, at offset {offset} of {name}"),
            (_, Some(extent)) => {
                format!("{size} bytes at offset {offset} of {name}, which has {}", extent.size)
            }
        };
        Error::new(ErrorKind::OutOfBounds, format!("access out of bounds: {problem}"))
    }

    /// A pointer as the program sees it.
    pub fn address(&self, pointer: Pointer) -> u64 {
        if !self.has_short_addresses {
            let is_stray = pointer.tamed().object() < self.extents.len();
            return if is_stray { pointer.tamed().0 } else { pointer.0 };
        }
        let address = match self.extents.get(pointer.object()) {
            Some(extent) if pointer.object() != 0 => {
                extent.address.wrapping_add_signed(pointer.offset())
            }
            _ => pointer.0,
        };
        address & u64::from(u32::MAX)
    }

    /// The inverse of [`Self::address`].
    pub fn pointer(&self, address: u64) -> Pointer {
        if !self.has_short_addresses {
            return Pointer(address);
        }
        let address = address & u64::from(u32::MAX);
        match self.extents.partition_point(|extent| extent.address <= address + MARGIN) - 1 {
            0 => Pointer(address),
            object => {
                Pointer::to(object).advance(address as i64 - self.extents[object].address as i64)
            }
        }
    }

    /// One component of a value.
    #[inline]
    pub fn read(&self, position: usize, shape: Shape) -> u64 {
        self.read_from(&self.bytes[position..], shape)
    }

    /// The component that starts `bytes`.
    #[inline]
    pub fn read_from(&self, bytes: &[u8], shape: Shape) -> u64 {
        let bits = read_bits(bytes, shape.bytes);
        match shape.content {
            Content::Bits => bits,
            Content::Bool => (bits != 0).into(),
            Content::Pointer => self.pointer(bits).0,
        }
    }

    #[inline]
    pub fn write(&mut self, position: usize, shape: Shape, word: u64) {
        let bits = self.stored_bits(word, shape);
        write_bits(&mut self.bytes[position..], shape.bytes, bits);
    }

    /// A component as memory holds it.
    #[inline]
    pub fn stored_bits(&self, word: u64, shape: Shape) -> u64 {
        if shape.content == Content::Pointer { self.address(Pointer(word)) } else { word }
    }
}

#[inline]
fn read_bits(from: &[u8], bytes: u32) -> u64 {
    let word = from.first_chunk().map_or_else(
        || from.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        |&chunk| u64::from_le_bytes(chunk),
    );
    word & u64::MAX >> (64 - 8 * bytes)
}

#[inline]
pub(super) fn write_bits(to: &mut [u8], bytes: u32, bits: u64) {
    let word = bits.to_le_bytes();
    // Fixed lengths compile to single stores.
    match bytes {
        4 => to[..4].copy_from_slice(&word[..4]),
        8 => to[..8].copy_from_slice(&word),
        2 => to[..2].copy_from_slice(&word[..2]),
        _ => to[0] = word[0],
    }
}
