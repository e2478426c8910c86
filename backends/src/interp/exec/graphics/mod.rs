//! The graphics stages: their ops, and the pipeline that feeds them.
//!
//! A stage runs as a series of workgroups. One holds a subgroup of vertices, of points of patches or
//! of one triangle's quads, or else all the invocations of a patch, a primitive or a mesh.

mod check;
mod draw;
mod emit;
mod feedback;
mod fragment;
mod inputs;
mod ports;
mod stage;
mod targets;

use hashbrown::HashSet;
use spv2ir_ir::{InstRef, Op, Stage};

use super::{Handler, Machine, Subgroup};
use crate::draw::raster::Triangle;
use crate::draw::{Port, StageInput, StageOutput, Varyings};
use crate::interp::error::{Error, ErrorKind, Invocation, Result};
use crate::interp::program::{Mask, Program};
pub(in crate::interp) use draw::draw;
pub(in crate::interp) use fragment::{derivative, hide_helpers, is_derivative, show_helpers};
pub(in crate::interp) use ports::{port, scalars_of};
pub(in crate::interp) use stage::run_stage;

/// What the current workgroup of a graphics stage takes and gives.
#[derive(Default)]
pub(super) struct Graphics<'a> {
    /// One for each invocation, or one for all.
    inputs: Vec<StageInput>,
    /// The same.
    outputs: Vec<StageOutput>,
    /// The number of the first input among all, or of the triangle in its instance.
    first_input: u32,
    /// What a draw calls its invocations. It is empty for other work.
    pub names: Vec<Invocation>,
    /// For the race check: the program and the names of each workgroup of a draw so far.
    pub history: Vec<(&'a Program<'a>, Vec<Invocation>)>,
    /// The bytes that the outputs take.
    held: u64,
    triangle: Triangle,
    fragments: Vec<fragment::Fragment>,
    /// The fragments that write nothing: uncovered, hidden, demoted or discarded.
    pub helpers: Mask,
    /// The active helpers, while they sit an instruction out.
    hidden: Mask,
    /// The stage before the fragment shader.
    supplier: Option<&'a Program<'a>>,
    /// The unwritten inputs that have been reported.
    reported: HashSet<Port>,
    /// What each invocation of a geometry shader has emitted.
    emitted: Vec<emit::Emitted>,
    /// A number for each shared output component, for the race check.
    shared_words: hashbrown::HashMap<ports::SharedWord, usize>,
    /// The numbers of vertices and primitives that a mesh shader has set.
    mesh_size: Option<[u32; 2]>,
}

/// The code for an op that takes an input or an output, or that only a graphics stage has.
pub(in crate::interp) fn handler(stage: Stage, inst: InstRef<'_>) -> Result<Option<Handler>> {
    use Op::*;
    let (handler, only): (Handler, _) = match inst.op() {
        Load => (ports::load, None),
        Store => (ports::store, None),
        Copy => (ports::copy, None),
        LoadInput | LoadOutput | SystemValue | SystemValueNow => (ports::load_lowered, None),
        StoreOutput => (ports::store_lowered, None),
        InterpolateInput | BarycentricInput => (ports::load_lowered, Some(Stage::Fragment)),
        InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset | InterpolateAtVertex => {
            (ports::load, Some(Stage::Fragment))
        }
        Demote | Discard | Terminate => (fragment::demote, Some(Stage::Fragment)),
        IsHelper => (fragment::is_helper, Some(Stage::Fragment)),
        BeginInterlock | EndInterlock => (fragment::interlock, Some(Stage::Fragment)),
        EmitVertex => (emit::emit_vertex, Some(Stage::Geometry)),
        EndPrimitive => (emit::end_primitive, Some(Stage::Geometry)),
        SetMeshOutputs => (emit::set_mesh_outputs, Some(Stage::Mesh)),
        WritePackedIndices => (emit::write_packed_indices, Some(Stage::Mesh)),
        EmitMeshTasks => (emit::emit_mesh_tasks, Some(Stage::Task)),
        _ => return Ok(None),
    };
    match only {
        Some(only) if only != stage => {
            Err(Error::unsupported(format_args!("`{}` in a {stage} shader", inst.op())))
        }
        _ => Ok(Some(handler)),
    }
}

/// Whether the invocations of a workgroup write the same outputs.
fn shares_outputs(stage: Stage) -> bool {
    matches!(stage, Stage::TessControl | Stage::Task | Stage::Mesh)
}

/// Whether each invocation of a workgroup has an input of its own.
fn packs_inputs(stage: Stage) -> bool {
    matches!(stage, Stage::Vertex | Stage::TessEval)
}

impl<'a> Machine<'a> {
    fn input_position(&self, invocation: usize) -> usize {
        if packs_inputs(self.program.stage()) { invocation } else { 0 }
    }

    fn output_position(&self, invocation: usize) -> usize {
        if shares_outputs(self.program.stage()) { 0 } else { invocation }
    }

    /// Counts more bytes of outputs against the memory limit.
    fn hold(&mut self, bytes: u64) -> Result {
        self.graphics.held = self.graphics.held.saturating_add(bytes);
        let limit = self.options.max_memory;
        if self.graphics.held <= limit {
            return Ok(());
        }
        let message = format!("the outputs take the run past its memory limit of {limit} bytes");
        Err(Error::new(ErrorKind::MemoryLimit, message))
    }

    /// Runs a workgroup of this many invocations on the inputs, and leaves the outputs.
    fn shade(&mut self, subgroups: &mut [Subgroup], invocations: usize) -> Result {
        let (stage, info) = (self.program.stage(), &self.program.launch.entry.info);
        if let [only] = subgroups {
            only.present = Mask::MAX >> (128 - invocations);
        }
        let outputs = if shares_outputs(stage) { 1 } else { invocations };
        self.graphics.outputs.resize_with(outputs, StageOutput::default);
        self.graphics.outputs.iter_mut().for_each(|output| output.values.clear());
        if shares_outputs(stage) {
            let [vertices, primitives] =
                [info.output_vertices, info.output_primitives].map(|it| it.unwrap_or(0) as usize);
            self.hold((vertices as u64 + primitives as u64) * Varyings::default().bytes())?;
            self.spend((vertices as u64 + primitives as u64) / 16)?;
            self.graphics.outputs[0].vertices = vec![Varyings::default(); vertices];
            self.graphics.outputs[0].primitives = vec![Varyings::default(); primitives];
        }
        self.start_workgroup(subgroups)?;
        self.give_payload()?;
        self.initialize_outputs(outputs)?;
        self.finish_workgroup(subgroups)
    }
}
