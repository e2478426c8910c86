//! Graphics work as plain data: a draw, or the inputs and outputs of one stage that runs alone.
//!
//! Both take their buffers, push constants and subgroup size from a
//! [`Dispatch`](crate::dispatch::Dispatch). [`interp::draw`](crate::interp::draw) and
//! [`interp::run_stage`](crate::interp::run_stage) run them, and `docs/draws.md` gives the rules.

pub(crate) mod raster;
mod varyings;

use std::ops::Range;

use spv2ir_ir::Module;

pub use varyings::{Port, Varyings};

/// An entry point of a graphics stage.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Shader<'m> {
    /// A module that verifies.
    pub module: &'m Module,
    /// The entry point's name. Without it, the module must have just one that fits.
    pub entry: Option<&'m str>,
}

impl<'m> Shader<'m> {
    /// The entry point of this name, or the only one that fits.
    pub fn new(module: &'m Module, entry: Option<&'m str>) -> Self {
        Self { module, entry }
    }
}

/// A list of triangles to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Draw {
    /// The number of vertices in each instance.
    pub vertices: u32,
    /// The number of instances.
    pub instances: u32,
    /// The first vertex index.
    pub first_vertex: u32,
    /// The first instance index.
    pub first_instance: u32,
    /// The width and height of every target.
    pub size: [u32; 2],
}

impl Draw {
    /// One instance, with indices that start at 0.
    pub fn new(vertices: u32, size: [u32; 2]) -> Self {
        Self { vertices, instances: 1, first_vertex: 0, first_instance: 0, size }
    }
}

/// What a stage takes for one vertex, patch, point of a patch, primitive or grid of workgroups.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageInput {
    /// The inputs that are no arrays over vertices: attributes, a patch's own, `tess_coord`.
    pub values: Varyings,
    /// The inputs of each vertex of the patch or primitive.
    pub vertices: Vec<Varyings>,
    /// A mesh shader's task payload. Bytes that it lacks are zero.
    pub payload: Vec<u8>,
}

/// What a stage gives for one [`StageInput`], or for one workgroup of a task or mesh shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageOutput {
    /// The outputs that are no arrays over vertices or primitives. A geometry shader has none.
    pub values: Varyings,
    /// The vertices of the output patch or the mesh, or those that a geometry shader emits.
    pub vertices: Vec<Varyings>,
    /// The primitives of the mesh.
    pub primitives: Vec<Varyings>,
    /// How a geometry shader's vertices form strips, by invocation and then by stream.
    pub strips: Vec<Strip>,
    /// The grid of mesh workgroups that a task shader launches.
    pub mesh_groups: Option<[u32; 3]>,
    /// The payload that it gives them.
    pub payload: Vec<u8>,
}

/// The vertices that a geometry shader emits to one stream before it ends a primitive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Strip {
    /// The vertex stream.
    pub stream: u32,
    /// Its positions in [`StageOutput::vertices`].
    pub vertices: Range<usize>,
}
