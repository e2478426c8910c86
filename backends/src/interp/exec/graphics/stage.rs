//! One stage alone, from given inputs to its outputs.

use std::io::Write;

use spv2ir_ir::Stage;

use super::check::{launch, mismatch};
use super::feedback::Feedback;
use super::packs_inputs;
use crate::dispatch::{Dispatch, Place};
use crate::draw::{Shader, StageInput, StageOutput};
use crate::interp::error::Result;
use crate::interp::exec::{Machine, Subgroup};
use crate::interp::memory::Memory;
use crate::interp::{Options, decode};

const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::TessControl, Stage::TessEval, Stage::Geometry, Stage::Task, Stage::Mesh];
const ROLE: &str = "only vertex, tessellation, geometry, task and mesh shaders run on `inputs`";

pub(in crate::interp) fn run_stage(
    shader: Shader<'_>,
    inputs: &[StageInput],
    dispatch: &Dispatch,
    options: &Options,
    log: &mut dyn Write,
) -> Result<(Vec<StageOutput>, Memory)> {
    let launch = launch(shader, &STAGES, ROLE, dispatch)?;
    let mut places = dispatch.buffers.iter().map(|buffer| buffer.place);
    if let Some(place) = places.find(|it| it.is_graphics() && !matches!(it, Place::Feedback(_))) {
        return Err(mismatch(format_args!("{place} is only for a `draw`")));
    }
    let (stage, lone) = (launch.entry.stage, [StageInput::default()]);
    let is_grid = matches!(stage, Stage::Task | Stage::Mesh);
    let inputs = if is_grid && inputs.is_empty() { &lone } else { inputs };
    if is_grid && inputs.len() > 1 {
        return Err(mismatch(format_args!(
            "a {stage} shader takes one input, for all its `groups`"
        )));
    }
    let (mut programs, memory) = decode::decode(&[(shader.module, launch)], dispatch, options)?;
    let batch = if packs_inputs(stage) { programs[0].lanes } else { 1 };
    if !is_grid {
        let groups = u32::try_from(inputs.len().div_ceil(batch)).ok();
        let groups = groups.filter(|it| it.checked_mul(launch.local[0]).is_some());
        programs[0].groups = [groups.ok_or_else(|| mismatch("there are too many `inputs`"))?, 1, 1];
    }
    let program = &programs[0];
    let mut feedback = Feedback::new(program, &dispatch.buffers)?;
    let mut machine = Machine::new(program, memory, options, log);
    machine.check_traced_invocation()?;
    let mut subgroups: Vec<_> =
        (0..program.subgroups()).map(|n| Subgroup::new(program, n)).collect();
    let mut outputs = Vec::new();
    for number in 0..program.groups.map(u128::from).iter().product() {
        (machine.workgroup, machine.progress.done) = (machine.workgroup_id(number), number as u64);
        if !is_grid || number == 0 {
            let first = number as usize * batch;
            machine.graphics.inputs = inputs[first..inputs.len().min(first + batch)].to_vec();
            machine.graphics.first_input = first as u32;
        }
        let invocations =
            if packs_inputs(stage) { machine.graphics.inputs.len() } else { program.invocations() };
        if stage == Stage::Geometry {
            machine.graphics.emitted = vec![Default::default(); invocations];
        }
        machine.shade(&mut subgroups, invocations)?;
        for output in machine.take_outputs()? {
            feedback.capture_output(&mut machine, &output)?;
            outputs.push(output);
        }
    }
    Ok((outputs, machine.memory))
}
