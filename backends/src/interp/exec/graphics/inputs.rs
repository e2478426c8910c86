//! Where an input's value comes from: the given inputs, or what the pipeline itself knows.

use spv2ir_ir::{BuiltIn, Space, Stage};

use super::ports::Span;
use crate::draw::Port;
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::exec::{Machine, Words, builtin};
use crate::interp::interface::{Cell, Rate};

/// Where a fragment shader evaluates an input.
#[derive(Clone, Copy)]
pub(super) enum At {
    Centre,
    Offset([f64; 2]),
    Vertex(u32),
    Weights([f64; 3]),
}

impl Machine<'_> {
    pub(super) fn read_input(&mut self, span: Span, at: At, lane: usize) -> Result<Words> {
        let (stage, invocation) = (self.program.stage(), self.current.first + lane);
        if stage == Stage::Fragment {
            return self.read_fragment_input(span, at, lane);
        }
        let input = &self.graphics.inputs[self.input_position(invocation)];
        let rate = span.first.rate(stage, Space::Input);
        let record = match rate {
            Rate::Once => Some(&input.values),
            _ => input.vertices.get(span.vertex as usize),
        };
        let read = |cell: Cell| {
            let Some(record) = record else { return Ok(0) };
            match (record.get(cell.port, cell.component, cell.scalar), cell.port) {
                (Some(bits), _) => Ok(bits),
                (None, Port::BuiltIn(builtin))
                    if rate == Rate::Once && record.len(cell.port) == 0 =>
                {
                    self.supply(builtin, cell, invocation)
                }
                (None, Port::Location(_)) if record.len(span.first.port) == 0 => {
                    Err(missing(stage, cell.port))
                }
                _ => Ok(0),
            }
        };
        span.cells().map(read).collect()
    }

    /// A built-in that no input gives.
    pub(super) fn supply(&self, builtin: BuiltIn, cell: Cell, invocation: usize) -> Result<u64> {
        use BuiltIn::*;
        let position = self.input_position(invocation);
        Ok(match builtin {
            VertexIndex | VertexId | PrimitiveId => {
                u64::from(self.graphics.first_input) + position as u64
            }
            InvocationId => invocation as u64,
            PatchVertices => self.graphics.inputs[position].vertices.len() as u64,
            InstanceIndex | InstanceId | BaseVertex | BaseInstance | DrawIndex | ViewIndex => 0,
            MeshViewIndices => 0,
            MeshViewCount => 1,
            TessCoord | TessLevelOuter | TessLevelInner => {
                return Err(missing(self.program.stage(), cell.port));
            }
            _ => {
                let components = builtin::supplied(builtin)?(self, invocation);
                components.get(cell.component as usize).map_or(0, |bits| bits & cell.scalar.mask())
            }
        })
    }
}

fn missing(stage: Stage, port: Port) -> Error {
    let giver = if stage == Stage::Vertex { "attribute or input" } else { "input" };
    Error::new(ErrorKind::Dispatch, format_args!("no {giver} gives {port}"))
}
