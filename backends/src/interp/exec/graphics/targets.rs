//! Vertex fetch, the depth test, and writes to colour targets.

use spv2ir_ir::{BuiltIn, Modes, Scalar};

use super::fragment::Fragment;
use crate::dispatch::{Buffer, Channel, Place, TexelLayout};
use crate::draw::{Port, Varyings};
use crate::interp::error::Result;
use crate::interp::exec::Machine;
use crate::interp::memory::Pointer;

/// The type that holds a format's channels whole.
fn scalar_of(layout: TexelLayout) -> Scalar {
    match layout.widths[0] {
        64 => Scalar::I64,
        _ if layout.is_integer() => Scalar::I32,
        _ => Scalar::F32,
    }
}

/// Reads a vertex's attributes from buffers that are known to be long enough.
pub(super) fn fetch(buffers: &[Buffer], vertex: u32, instance: u32, into: &mut Varyings) {
    for buffer in buffers {
        let Place::Attribute { location, format, per_instance } = buffer.place else { continue };
        let Some(layout) = TexelLayout::of(format) else { continue };
        let (index, size) = (if per_instance { instance } else { vertex } as usize, layout.bytes());
        let (mut bytes, scalar) = ([0; 16], scalar_of(layout));
        bytes[..size].copy_from_slice(&buffer.bytes[index * size..][..size]);
        let components = layout.decode(u128::from_le_bytes(bytes), scalar);
        // Vulkan gives no defaults to the components that a 64-bit format lacks.
        let count = if scalar == Scalar::I64 { 1 } else { 4 };
        for (component, bits) in (0..count).zip(components) {
            into.set(Port::Location(location), component, scalar, bits);
        }
    }
}

struct Colour {
    start: Pointer,
    port: Port,
    layout: TexelLayout,
}

pub(super) struct Targets {
    colours: Vec<Colour>,
    depth: Option<Pointer>,
    width: u32,
}

impl Machine<'_> {
    pub(super) fn bytes_at(&mut self, pointer: Pointer, size: usize) -> Result<&mut [u8]> {
        let start = self.memory.locate(pointer, size as u64, 0)?;
        Ok(&mut self.memory.bytes[start..][..size])
    }

    pub(super) fn tests_early(&self) -> bool {
        self.program.launch.entry.info.modes.contains(Modes::EARLY_FRAGMENT_TESTS)
    }
}

impl Targets {
    pub fn new(buffers: &[Buffer], width: u32) -> Self {
        let mut targets = Self { colours: Vec::new(), depth: None, width };
        for (position, buffer) in buffers.iter().enumerate() {
            let start = Pointer::to(position + 1);
            match buffer.place {
                Place::Target { location, format } => {
                    targets.colours.extend(TexelLayout::of(format).map(|layout| Colour {
                        start,
                        port: Port::Location(location),
                        layout,
                    }))
                }
                Place::DepthTarget => targets.depth = Some(start),
                _ => {}
            }
        }
        targets
    }

    fn texel<'m>(
        &self,
        machine: &'m mut Machine<'_>,
        start: Pointer,
        [x, y]: [u32; 2],
        size: usize,
    ) -> Result<&'m mut [u8]> {
        let index = i64::from(y) * i64::from(self.width) + i64::from(x);
        machine.bytes_at(start.advance(index * size as i64), size)
    }

    /// Whether a depth is less than the target's, which it then replaces.
    pub fn test_depth(
        &self,
        machine: &mut Machine<'_>,
        pixel: [u32; 2],
        depth: f32,
    ) -> Result<bool> {
        let Some(start) = self.depth else { return Ok(true) };
        let (texel, depth) = (self.texel(machine, start, pixel, 4)?, depth.clamp(0.0, 1.0));
        let passes = texel.first_chunk().is_some_and(|&old| depth < f32::from_le_bytes(old));
        if passes {
            texel.copy_from_slice(&depth.to_le_bytes());
        }
        Ok(passes)
    }

    /// What follows the shader for a fragment that it has not discarded.
    pub fn write(
        &self,
        machine: &mut Machine<'_>,
        fragment: &Fragment,
        outputs: &Varyings,
    ) -> Result {
        let builtin = |builtin, scalar| outputs.get(Port::BuiltIn(builtin), 0, scalar);
        let depth = builtin(BuiltIn::FragDepth, Scalar::F32)
            .map_or(fragment.point.depth as f32, |bits| f32::from_bits(bits as u32));
        if builtin(BuiltIn::SampleMask, Scalar::I32).is_some_and(|mask| mask & 1 == 0)
            || !machine.tests_early() && !self.test_depth(machine, fragment.pixel, depth)?
        {
            return Ok(());
        }
        for &Colour { start, port, layout } in
            self.colours.iter().filter(|it| outputs.len(it.port) > 0)
        {
            let (scalar, size) = (scalar_of(layout), layout.bytes());
            let component = |component| match outputs.scalar(port, component) {
                Some(own) if own.is_int() && layout.channel == Channel::Signed => {
                    let bits = outputs.get(port, component, own).unwrap_or(0);
                    own.sign_extend(bits) as u64 & scalar.mask()
                }
                _ => outputs.get(port, component, scalar).unwrap_or(0),
            };
            let texel = layout.encode([0, 1, 2, 3].map(component), scalar).to_le_bytes();
            self.texel(machine, start, fragment.pixel, size)?.copy_from_slice(&texel[..size]);
        }
        Ok(())
    }
}
