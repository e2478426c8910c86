//! A draw: vertices a subgroup at a time, then the quads of each triangle that they complete.

use std::collections::VecDeque;
use std::io::Write;

use spv2ir_ir::{BuiltIn, Scalar, Stage};

use super::check::{check_draw, check_formats, launch, mismatch};
use super::feedback::Feedback;
use super::fragment::Fragment;
use super::targets::{Targets, fetch};
use crate::dispatch::{Buffer, Dispatch};
use crate::draw::raster::{Corner, Triangle, centre};
use crate::draw::{Draw, Port, Shader, StageInput, Varyings};
use crate::interp::error::{Invocation, Result};
use crate::interp::exec::{Machine, Subgroup};
use crate::interp::memory::Memory;
use crate::interp::program::{Mask, Program};
use crate::interp::{Options, decode};

const STAGES: [(Stage, &str); 2] = [
    (Stage::Vertex, "a draw starts with a vertex shader"),
    (Stage::Fragment, "a draw's second stage is a fragment shader; others run alone, on `inputs`"),
];

struct Pipeline<'a> {
    machine: Machine<'a>,
    /// The program and the one subgroup of each stage.
    stages: Vec<(&'a Program<'a>, [Subgroup; 1])>,
    draw: &'a Draw,
    buffers: &'a [Buffer],
    targets: Targets,
    feedback: Feedback,
}

pub(in crate::interp) fn draw(
    shaders: &[Shader<'_>],
    draw: &Draw,
    dispatch: &Dispatch,
    options: &Options,
    log: &mut dyn Write,
) -> Result<Memory> {
    if !(1..=STAGES.len()).contains(&shaders.len()) {
        return Err(mismatch("`stages` must be a vertex shader, and perhaps a fragment shader"));
    }
    check_draw(draw, &dispatch.buffers, options.trace)?;
    let mut launches = Vec::new();
    for (position, (&shader, (stage, role))) in shaders.iter().zip(STAGES).enumerate() {
        let launch = launch(shader, &[stage], role, dispatch);
        launches.push((shader.module, launch.map_err(|error| error.in_stage(position))?));
    }
    let (programs, memory) = decode::decode(&launches, dispatch, options)?;
    programs.iter().try_for_each(|program| check_formats(program, &dispatch.buffers))?;
    let mut pipeline = Pipeline {
        machine: Machine::new(&programs[0], memory, options, log),
        stages: programs.iter().map(|program| (program, [Subgroup::new(program, 0)])).collect(),
        draw,
        buffers: &dispatch.buffers,
        targets: Targets::new(&dispatch.buffers, draw.size[0]),
        feedback: Feedback::new(&programs[0], &dispatch.buffers)?,
    };
    pipeline.machine.graphics.supplier = Some(&programs[0]);
    pipeline.machine.progress.total = u64::from(draw.vertices / 3) * u64::from(draw.instances);
    for instance in (0..draw.instances).take_while(|_| draw.vertices > 0) {
        pipeline.instance(draw.first_instance + instance)?;
    }
    Ok(pipeline.machine.memory)
}

impl Pipeline<'_> {
    fn instance(&mut self, instance: u32) -> Result {
        let Draw { vertices, first_vertex, .. } = *self.draw;
        let (lanes, end) = (self.stages[0].0.lanes, first_vertex + vertices);
        let (mut shaded, mut number) = (VecDeque::new(), 0);
        for first in (first_vertex..end).step_by(lanes) {
            self.shade_vertices(first..end.min(first.saturating_add(lanes as u32)), instance)?;
            let outputs = self.machine.graphics.outputs.iter_mut();
            shaded.extend(outputs.map(|output| std::mem::take(&mut output.values)));
            while shaded.len() >= 3 {
                self.triangle(shaded.drain(..3).collect(), number)?;
                number += 1;
                self.machine.progress.done += 1;
            }
        }
        Ok(())
    }

    fn switch_to(&mut self, stage: usize) {
        let (machine, program) = (&mut self.machine, self.stages[stage].0);
        if !std::ptr::eq(machine.program, program) {
            (machine.program, machine.module) = (program, program.module);
            std::mem::swap(&mut machine.printer, &mut machine.other_printer);
        }
    }

    /// Runs a stage for the invocations that are named.
    fn shade(&mut self, stage: usize) -> Result {
        let machine = &mut self.machine;
        let names = &machine.graphics.names;
        if machine.races.is_some() {
            let bytes = 64 + size_of_val(names.as_slice()) as u64;
            machine.memory.reserve(bytes, "the race check")?;
            machine.graphics.history.push((machine.program, names.clone()));
        }
        machine.graphics.held = 0;
        let shaded = machine.shade(&mut self.stages[stage].1, machine.graphics.names.len());
        shaded.map_err(|error| error.in_stage(stage))
    }

    fn shade_vertices(&mut self, indices: std::ops::Range<u32>, instance: u32) -> Result {
        self.switch_to(0);
        // Fetching is a step for each buffer.
        self.machine.spend(self.buffers.len() as u64)?;
        let graphics = &mut self.machine.graphics;
        graphics.helpers = 0;
        graphics.names.clear();
        graphics.names.extend(indices.clone().map(|index| Invocation::Vertex { index, instance }));
        graphics.inputs.resize_with(indices.len(), StageInput::default);
        for (StageInput { values, .. }, index) in graphics.inputs.iter_mut().zip(indices) {
            for (builtin, value) in [
                (BuiltIn::VertexId, index),
                (BuiltIn::InstanceId, instance - self.draw.first_instance),
                (BuiltIn::VertexIndex, index),
                (BuiltIn::InstanceIndex, instance),
                (BuiltIn::BaseVertex, self.draw.first_vertex),
                (BuiltIn::BaseInstance, self.draw.first_instance),
            ] {
                values.set(Port::BuiltIn(builtin), 0, Scalar::I32, value.into());
            }
            fetch(self.buffers, index, instance, values);
        }
        self.shade(0)
    }

    fn triangle(&mut self, vertices: Vec<Varyings>, number: u32) -> Result {
        let three = [&vertices[0], &vertices[1], &vertices[2]];
        self.feedback.capture(&mut self.machine, 0, &three)?;
        let Some(triangle) = Triangle::new(&three.map(corner), self.draw.size) else {
            return Ok(());
        };
        let has_shader = self.stages.len() > 1;
        self.switch_to(self.stages.len() - 1);
        let graphics = &mut self.machine.graphics;
        (graphics.inputs[0].vertices, graphics.first_input) = (vertices, number);
        let quads = triangle.quads();
        graphics.triangle = triangle;
        let tests_early = !has_shader || self.machine.tests_early();
        for (count, quad) in quads.enumerate() {
            // Looking at a subgroup's worth of pixels is a step.
            self.machine.spend((count % 8 == 0).into())?;
            let live = self.live_pixels(quad, tests_early)?;
            if has_shader && live.contains(&true) {
                self.add_quad(quad, live)?;
            }
        }
        self.shade_fragments()
    }

    fn live_pixels(&mut self, quad: [[u32; 2]; 4], tests_early: bool) -> Result<[bool; 4]> {
        let mut live = quad.map(|pixel| self.machine.graphics.triangle.covers(pixel));
        for (is_live, pixel) in live.iter_mut().zip(quad).filter(|(it, _)| **it && tests_early) {
            let depth = self.machine.graphics.triangle.at(centre(pixel)).depth as f32;
            *is_live = self.targets.test_depth(&mut self.machine, pixel, depth)?;
        }
        Ok(live)
    }

    fn add_quad(&mut self, quad: [[u32; 2]; 4], live: [bool; 4]) -> Result {
        let graphics = &mut self.machine.graphics;
        for (pixel, is_live) in quad.into_iter().zip(live) {
            let point = graphics.triangle.at(centre(pixel));
            graphics.fragments.push(Fragment { pixel, point, is_live });
        }
        let is_full = graphics.fragments.len() == self.machine.program.lanes;
        if is_full { self.shade_fragments() } else { Ok(()) }
    }

    fn shade_fragments(&mut self) -> Result {
        let graphics = &mut self.machine.graphics;
        if graphics.fragments.is_empty() {
            return Ok(());
        }
        let fragments = graphics.fragments.iter();
        graphics.helpers =
            fragments.clone().rev().fold(0, |mask, it| mask << 1 | Mask::from(!it.is_live));
        graphics.names.clear();
        graphics.names.extend(fragments.map(|it| match it.is_live {
            true => Invocation::Pixel(it.pixel),
            false => Invocation::Helper(it.pixel),
        }));
        if let Some(traced) = self.machine.options.trace.filter(|it| graphics.names.contains(it)) {
            let heading = format!("{traced} in triangle {}:\n", graphics.first_input);
            self.machine.print(&heading)?;
        }
        self.shade(1)?;
        let outputs = std::mem::take(&mut self.machine.graphics.outputs);
        for (lane, output) in outputs.iter().enumerate() {
            let fragment = self.machine.graphics.fragments[lane];
            if self.machine.graphics.helpers >> lane & 1 == 0 {
                self.targets.write(&mut self.machine, &fragment, &output.values)?;
            }
        }
        self.machine.graphics.outputs = outputs;
        self.machine.graphics.fragments.clear();
        Ok(())
    }
}

fn corner(vertex: &Varyings) -> Corner {
    Corner {
        position: [0, 1, 2, 3].map(|axis| vertex.float(Port::BuiltIn(BuiltIn::Position), axis)),
        clip_distances: vertex.floats(Port::BuiltIn(BuiltIn::ClipDistance)),
        cull_distances: vertex.floats(Port::BuiltIn(BuiltIn::CullDistance)),
    }
}
