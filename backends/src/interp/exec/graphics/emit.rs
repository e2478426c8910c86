//! How geometry, task and mesh shaders hand on what they make.

use std::collections::BTreeMap;

use spv2ir_ir::{BuiltIn, InstRef, Modes, QualifierFlags, Scalar, Space, Stage};

use super::ports::Span;
use crate::draw::{Port, StageOutput, Strip, Varyings};
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::exec::{BYTES_PER_STEP, Machine};
use crate::interp::interface::Cell;
use crate::interp::memory::Pointer;
use crate::interp::program::Register;

/// The vertices of one invocation of a geometry shader.
#[derive(Clone, Default)]
pub(super) struct Emitted {
    /// The strips of each stream, of which the last is open.
    streams: BTreeMap<u32, Vec<Vec<Varyings>>>,
    count: u32,
}

/// The outputs keep their values, which Vulkan leaves undefined.
pub(super) fn emit_vertex(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (stream, program) = (inst.stream().unwrap_or(0), machine.program);
    let most = program.launch.entry.info.output_vertices.unwrap_or(u32::MAX);
    machine.each_lane(|m, lane| {
        let invocation = m.current.first + lane;
        let mut vertex = m.graphics.outputs[invocation].values.clone();
        let stream_of = |at| program.interface.streams.get(&at).copied().unwrap_or(0);
        vertex.retain(|port, component| stream_of((port, component)) == stream);
        m.hold(vertex.bytes())?;
        let emitted = &mut m.graphics.emitted[invocation];
        if emitted.count == most {
            let message = format!("it emits more vertices than the {most} that it declares");
            return Err(Error::new(ErrorKind::Undefined, message));
        }
        emitted.count += 1;
        let strips = emitted.streams.entry(stream).or_default();
        match strips.last_mut() {
            Some(open) => open.push(vertex),
            None => strips.push(vec![vertex]),
        }
        Ok(())
    })
}

pub(super) fn end_primitive(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.each_lane(|m, lane| {
        let streams = &mut m.graphics.emitted[m.current.first + lane].streams;
        let strips = streams.entry(inst.stream().unwrap_or(0)).or_default();
        if strips.last().is_some_and(|open| !open.is_empty()) {
            strips.push(Vec::new());
        }
        Ok(())
    })
}

/// Vulkan takes the counts from the workgroup's first invocation, and all must agree.
pub(super) fn set_mesh_outputs(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    _: Register,
) -> Result {
    let info = &machine.program.launch.entry.info;
    let most = [info.output_vertices, info.output_primitives].map(|it| it.unwrap_or(0));
    let size = [0, 1].map(|it| machine.operand(inst, it, machine.current.first_lane()) as u32);
    if size[0] > most[0] || size[1] > most[1] {
        let message = format!(
            "it sets {} vertices and {} primitives, but declares at most {} and {}",
            size[0], size[1], most[0], most[1]
        );
        return Err(Error::new(ErrorKind::Undefined, message));
    }
    machine.graphics.mesh_size.get_or_insert(size);
    Ok(())
}

pub(super) fn write_packed_indices(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    _: Register,
) -> Result {
    let (port, flags) = (Port::BuiltIn(BuiltIn::PrimitiveIndices), QualifierFlags::empty());
    machine.each_lane(|m, lane| {
        let [component, packed] = [0, 1].map(|position| m.operand(inst, position, lane) as u32);
        let first = Cell { port, component, scalar: Scalar::I32, flags };
        let span = Span { space: Space::Output, vertex: 0, first, count: 4, view: 0 };
        m.write(span, &packed.to_le_bytes().map(u64::from), lane)
    })
}

/// The payload is read once every invocation has ended.
pub(super) fn emit_mesh_tasks(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let groups = [0, 1, 2].map(|it| machine.operand(inst, it, machine.current.first_lane()) as u32);
    machine.graphics.outputs[0].mesh_groups.get_or_insert(groups);
    Ok(())
}

impl Machine<'_> {
    /// Where the task payload lies in memory. It is empty if the shader does not use one.
    fn payload(&self) -> Result<std::ops::Range<usize>> {
        let pointer = self.program.interface.payload.unwrap_or(Pointer::to(0));
        let size = self.memory.size(pointer)?;
        self.memory.locate(pointer, size, 0).map(|start| start..start + size as usize)
    }

    pub(super) fn give_payload(&mut self) -> Result {
        if self.program.stage() == Stage::Mesh {
            let (range, given) = (self.payload()?, &self.graphics.inputs[0].payload);
            self.memory.bytes[range].iter_mut().zip(given).for_each(|(to, &from)| *to = from);
        }
        Ok(())
    }

    /// Takes what a workgroup has made: an output for each input that it had.
    pub(super) fn take_outputs(&mut self) -> Result<Vec<StageOutput>> {
        let mut outputs = std::mem::take(&mut self.graphics.outputs);
        self.graphics.shared_words.clear();
        match self.program.stage() {
            Stage::Geometry => outputs = vec![joined(std::mem::take(&mut self.graphics.emitted))],
            Stage::Task => {
                outputs[0].payload = self.memory.bytes[self.payload()?].to_vec();
                self.spend(outputs[0].payload.len() as u64 / BYTES_PER_STEP)?;
                self.hold(outputs[0].payload.len() as u64)?;
            }
            Stage::Mesh if !self.program.launch.entry.info.modes.contains(Modes::NV_MESH) => {
                let [vertices, primitives] = self.graphics.mesh_size.take().unwrap_or_default();
                outputs[0].vertices.truncate(vertices as usize);
                outputs[0].primitives.truncate(primitives as usize);
            }
            _ => {}
        }
        self.hold((outputs.len() * size_of::<StageOutput>()) as u64)?;
        Ok(outputs)
    }
}

fn joined(invocations: Vec<Emitted>) -> StageOutput {
    let mut output = StageOutput::default();
    for (stream, strips) in invocations.into_iter().flat_map(|emitted| emitted.streams) {
        for strip in strips.into_iter().filter(|strip| !strip.is_empty()) {
            let start = output.vertices.len();
            output.vertices.extend(strip);
            output.strips.push(Strip { stream, vertices: start..output.vertices.len() });
        }
    }
    output
}
