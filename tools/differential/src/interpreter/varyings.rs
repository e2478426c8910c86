//! The inputs and outputs of a stage that the interpreter runs alone.

use std::collections::BTreeMap;

use spv2ir_backends::draw::{Port, StageInput, StageOutput, Varyings};
use spv2ir_ir::{BuiltIn, Scalar};

use crate::blocks::{Block, Cell};
use crate::image::Texel;
use crate::judge::{Memory, Output, Part};
use crate::plan::FIRST_INSTANCE;
use crate::stages::Graphics;

/// The points of each patch at which an evaluation shader runs.
const TESS_COORDS: [[f32; 3]; 3] = [[0.0, 1.0, 0.0], [0.125, 0.25, 0.625], [0.7, 0.2, 0.1]];

/// The inputs of a vertex shader.
pub fn attributes(graphics: &Graphics, inputs: &Memory) -> Vec<StageInput> {
    let vertex = |index: usize| {
        let mut input = StageInput::default();
        for builtin in [BuiltIn::InstanceIndex, BuiltIn::BaseInstance] {
            input.values.set(Port::BuiltIn(builtin), 0, Scalar::I32, FIRST_INSTANCE.into());
        }
        for (&location, &(Texel(_, channels, cell), block)) in &graphics.attributes {
            let scalar = if matches!(cell, Cell::Float(_)) { Scalar::F32 } else { Scalar::I32 };
            for component in 0..channels {
                let bits =
                    cell.bits(&inputs[block][(index * channels + component) * cell.size()..]);
                input.values.set(Port::Location(location), component as u32, scalar, bits);
            }
        }
        input
    };
    (0..graphics.vertices as usize).map(vertex).collect()
}

/// A vertex shader's outputs, in primitives or patches of `size`.
pub fn primitives(vertices: &[StageOutput], size: usize) -> Vec<StageInput> {
    let primitive = |vertices: &[StageOutput]| {
        let mut input = StageInput::default();
        input.vertices = vertices.iter().map(|vertex| vertex.values.clone()).collect();
        input
    };
    vertices.chunks(size).map(primitive).collect()
}

/// A few points of each of a control shader's patches.
pub fn points(patches: &[StageOutput]) -> Vec<StageInput> {
    let point = |patch: &StageOutput, at: [f32; 3]| {
        let mut input = StageInput::default();
        input.values = patch.values.clone().with_floats(Port::BuiltIn(BuiltIn::TessCoord), &at);
        input.vertices = patch.vertices.clone();
        input
    };
    patches.iter().flat_map(|patch| TESS_COORDS.map(|at| point(patch, at))).collect()
}

/// Every number in a stage's outputs. `payload` has the layout of a task shader's.
pub fn listed(outputs: &[StageOutput], payload: Option<&Block>) -> BTreeMap<Output, (Cell, u64)> {
    let mut all = Vec::new();
    for (position, output) in outputs.iter().enumerate() {
        let mut add = |part, cell, bits| all.push((Output(position, part), (cell, bits)));
        let mut scalars = |varyings: &Varyings, part: &dyn Fn(Port, u32) -> Part| {
            for (port, component, scalar, bits) in varyings.iter() {
                add(part(port, component), Cell::holding(scalar), bits);
            }
        };
        scalars(&output.values, &Part::Value);
        for (number, vertex) in output.vertices.iter().enumerate() {
            scalars(vertex, &|port, component| Part::OfVertex(number, port, component));
        }
        for (number, primitive) in output.primitives.iter().enumerate() {
            scalars(primitive, &|port, component| Part::OfPrimitive(number, port, component));
        }
        for &(offset, cell) in payload.iter().flat_map(|block| &block.cells) {
            if let Some(bytes) = output.payload.get(offset..offset + cell.size()) {
                add(Part::PayloadByte(offset), cell, cell.bits(bytes));
            }
        }
        let mut count = |part, count: usize| add(part, Cell::Int(4), count as u64);
        count(Part::Vertices, output.vertices.len());
        count(Part::Primitives, output.primitives.len());
        for (number, strip) in output.strips.iter().enumerate() {
            count(Part::StripEnd(number), strip.vertices.end);
            count(Part::StripStream(number), strip.stream as usize);
        }
        for (axis, &groups) in output.mesh_groups.iter().flatten().enumerate() {
            count(Part::MeshGroups(axis), groups as usize);
        }
    }
    all.into_iter().collect()
}
