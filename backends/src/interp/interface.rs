//! The inputs and outputs of a graphics stage.
//!
//! Their variables take no memory. A pointer into one counts scalars in place of bytes, and so
//! picks a [`Cell`]. The lowered ops name cells too, so both forms share everything from there on.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::interface::BuiltInType;
use spv2ir_ir::{BuiltIn, Environment, QualifierFlags, Scalar, ShaderInfo, Space, Stage};

use super::memory::Pointer;
use crate::draw::Port;

/// More than any device has.
pub(super) const MAX_LOCATIONS: u32 = 256;
pub(super) const MAX_BUILTIN_COMPONENTS: u32 = 2048;

/// One scalar of an input or output.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub port: Port,
    pub component: u32,
    pub scalar: Scalar,
    pub flags: QualifierFlags,
}

/// What there is one of a cell for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Rate {
    Once,
    Vertex,
    Primitive,
}

impl Cell {
    /// The scalar that lies this many further on in a vector.
    pub fn next(self, scalars: u32) -> Self {
        let further = scalars.saturating_mul(self.scalar.bits().div_ceil(32));
        let (port, component) = self.port.carry(self.component.saturating_add(further));
        Self { port, component, ..self }
    }

    pub fn is_in_range(self) -> bool {
        match self.port {
            Port::BuiltIn(_) => self.component < MAX_BUILTIN_COMPONENTS,
            Port::Location(location) | Port::SecondSource(location) => location < MAX_LOCATIONS,
        }
    }

    pub fn rate(self, stage: Stage, space: Space) -> Rate {
        use BuiltIn::*;
        let (may_be_arrayed, is_of_primitive) = match self.port {
            Port::BuiltIn(builtin) => (
                BuiltInType::of(builtin, Environment::Shader).may_be_arrayed,
                matches!(
                    builtin,
                    PrimitiveId
                        | CullPrimitive
                        | PrimitivePointIndices
                        | PrimitiveLineIndices
                        | PrimitiveTriangleIndices
                ),
            ),
            _ => (!self.flags.contains(QualifierFlags::PATCH), false),
        };
        let is_of_primitive = is_of_primitive || self.flags.contains(QualifierFlags::PER_PRIMITIVE);
        match (stage, space) {
            _ if !may_be_arrayed => Rate::Once,
            (Stage::Mesh, Space::Output) if is_of_primitive => Rate::Primitive,
            _ if is_of_primitive => Rate::Once,
            (Stage::TessControl, _)
            | (Stage::TessEval | Stage::Geometry, Space::Input)
            | (Stage::Mesh, Space::Output) => Rate::Vertex,
            _ => Rate::Once,
        }
    }
}

/// Where transform feedback puts a scalar.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capture {
    pub buffer: u32,
    pub offset: u64,
    pub stride: Option<u32>,
}

/// A cell as a variable declares it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Declared {
    pub cell: Cell,
    pub stream: u32,
    pub view: u32,
    pub capture: Option<Capture>,
}

pub(super) struct PortVariable {
    pub space: Space,
    /// Of one vertex or primitive, if it is an array over those. One with no location is none.
    pub scalars: Vec<Option<Declared>>,
}

#[derive(Default)]
pub(super) struct Interface {
    /// By the number of their object.
    pub variables: HashMap<usize, PortVariable>,
    /// The outputs that a variable or an op names.
    pub outputs: HashSet<Port>,
    /// The stream of each output component that is not in stream 0.
    pub streams: HashMap<(Port, u32), u32>,
    /// The scalars of the outputs' initializers.
    pub initial: Vec<(Pointer, u64)>,
    pub payload: Option<Pointer>,
    /// What lowered stores say that transform feedback captures.
    pub captures: Vec<Declared>,
    /// How many clip distances and cull distances its inputs, and its outputs, declare.
    pub distances: HashMap<(Space, BuiltIn), u32>,
}

impl Interface {
    /// The cull distance that a cell is, if it lies where merging the two arrays puts one.
    pub fn unmerged(&self, cell: Cell, space: Space) -> Cell {
        let count = |builtin| self.distances.get(&(space, builtin)).copied().unwrap_or(0);
        let component = (ShaderInfo::MERGED_DISTANCES - 1).wrapping_sub(cell.component);
        let is_cull = cell.port == Port::BuiltIn(BuiltIn::ClipDistance)
            && cell.component >= count(BuiltIn::ClipDistance)
            && component < count(BuiltIn::CullDistance);
        if is_cull {
            Cell { port: Port::BuiltIn(BuiltIn::CullDistance), component, ..cell }
        } else {
            cell
        }
    }

    /// In no particular order.
    pub fn declared(&self, space: Space) -> impl Iterator<Item = &Declared> {
        let variables = self.variables.values().filter(move |variable| variable.space == space);
        variables.flat_map(|variable| variable.scalars.iter().flatten())
    }
}

pub(super) fn is_graphics(stage: Stage) -> bool {
    !matches!(stage, Stage::Compute | Stage::Kernel)
}

pub(super) fn is_interface(space: Option<Space>) -> bool {
    matches!(space, Some(Space::Input | Space::Output))
}
