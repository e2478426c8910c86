//! Transform feedback: the outputs of whole primitives, written to buffers.

use std::collections::BTreeMap;

use spv2ir_ir::{Modes, Primitive, Space};

use super::check::mismatch;
use crate::dispatch::{Buffer, Place};
use crate::draw::{StageOutput, Varyings};
use crate::interp::error::Result;
use crate::interp::exec::Machine;
use crate::interp::interface::{Cell, Declared};
use crate::interp::memory::Pointer;
use crate::interp::program::Program;

/// A buffer that captures.
struct Sink {
    /// Where the next vertex goes.
    next: Pointer,
    room: u64,
    stride: u64,
    stream: u32,
    cells: Vec<(u64, Cell)>,
}

pub(super) struct Feedback {
    sinks: Vec<Sink>,
}

impl Feedback {
    pub fn new(program: &Program<'_>, buffers: &[Buffer]) -> Result<Self> {
        let mut captured = BTreeMap::<u32, Vec<&Declared>>::new();
        if program.launch.entry.info.modes.contains(Modes::TRANSFORM_FEEDBACK) {
            for declared in program.interface.declared(Space::Output) {
                let Some(capture) = declared.capture else { continue };
                captured.entry(capture.buffer).or_default().push(declared);
            }
            // Once stores name a buffer, the declarations no longer count.
            let stored =
                program.interface.captures.iter().filter_map(|it| Some((it.capture?.buffer, it)));
            stored.clone().for_each(|(buffer, _)| drop(captured.remove(&buffer)));
            stored
                .for_each(|(buffer, declared)| captured.entry(buffer).or_default().push(declared));
        }
        let mut sinks = Vec::new();
        for (position, buffer) in buffers.iter().enumerate() {
            let Place::Feedback(number) = buffer.place else { continue };
            let Some(declared) = captured.get(&number) else {
                return Err(mismatch(format_args!("no output is captured in {}", buffer.place)));
            };
            let cells: Vec<_> =
                declared.iter().filter_map(|it| Some((it.capture?.offset, it.cell))).collect();
            let ends = cells.iter().map(|(offset, cell)| offset + u64::from(cell.scalar.bytes()));
            let strides = declared.iter().filter_map(|it| it.capture?.stride.map(u64::from));
            sinks.push(Sink {
                next: Pointer::to(position + 1),
                room: buffer.bytes.len() as u64,
                stride: strides.chain(ends).max().unwrap_or(0),
                stream: declared[0].stream,
                cells,
            });
        }
        Ok(Self { sinks })
    }

    /// Writes a primitive, unless a buffer of its stream lacks the room. An output that was not
    /// written leaves its bytes as they are.
    pub fn capture(
        &mut self,
        machine: &mut Machine<'_>,
        stream: u32,
        vertices: &[&Varyings],
    ) -> Result {
        let count = vertices.len() as u64;
        if self.sinks.iter().any(|sink| sink.stream == stream && sink.room < sink.stride * count) {
            return Ok(());
        }
        for sink in self.sinks.iter_mut().filter(|sink| sink.stream == stream) {
            for vertex in vertices {
                for &(offset, Cell { port, component, scalar, .. }) in &sink.cells {
                    let Some(bits) = vertex.get(port, component, scalar) else { continue };
                    let bytes = &bits.to_le_bytes()[..scalar.bytes() as usize];
                    machine
                        .bytes_at(sink.next.advance(offset as i64), bytes.len())?
                        .copy_from_slice(bytes);
                }
                (sink.next, sink.room) =
                    (sink.next.advance(sink.stride as i64), sink.room - sink.stride);
            }
        }
        Ok(())
    }

    /// Captures a stage that runs alone: a lone vertex as a point, and a strip as a list.
    pub fn capture_output(&mut self, machine: &mut Machine<'_>, output: &StageOutput) -> Result {
        if super::packs_inputs(machine.program.stage()) {
            return self.capture(machine, 0, &[&output.values]);
        }
        let corners = match machine.program.launch.entry.info.output_primitive {
            Some(Primitive::TriangleStrip) => 3,
            Some(Primitive::LineStrip) => 2,
            _ => 1,
        };
        for strip in &output.strips {
            for (number, window) in
                output.vertices[strip.vertices.clone()].windows(corners).enumerate()
            {
                let mut vertices: Vec<_> = window.iter().collect();
                // Every other triangle of a strip is turned, and keeps its first vertex.
                if corners == 3 && number % 2 == 1 {
                    vertices.swap(1, 2);
                }
                self.capture(machine, strip.stream, &vertices)?;
            }
        }
        Ok(())
    }
}
