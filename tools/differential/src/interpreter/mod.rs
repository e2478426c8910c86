//! Runs a [`Plan`] in the interpreter.

mod bindings;
mod fusing;
mod varyings;

use anyhow::{Context, Result, ensure};
use ash::vk::PrimitiveTopology as Topology;
use spv2ir_backends::dispatch::Dispatch;
use spv2ir_backends::draw::{Draw, Shader, StageInput, StageOutput};
use spv2ir_backends::interp::{self, ErrorKind, Options};
use spv2ir_backends::llvm;
use spv2ir_frontend::translate;
use spv2ir_ir::{Module, Space, Stage};
use spv2ir_passes::lower::Addresses;

use self::bindings::Bindings;
use crate::blocks::Trial;
use crate::checks::Case;
use crate::compare::Engine;
use crate::judge::{Memory, Outcome};
use crate::partner;
use crate::plan::{FIRST_INSTANCE, Plan, Sides};
use crate::stages::{Graphics, PRIMITIVES};

/// The steps that an original gets by default. Seeded data can make a loop endless.
pub const STEPS: u64 = 400_000;
/// How many times as many a rewritten shader gets, since a lowering makes several ops of one.
const LOWERED_STEPS: u64 = 100;
/// The interpreter's default.
pub const SUBGROUP_SIZE: u32 = 32;

/// A module for each stage under test, with just that entry point.
pub type Program = Vec<Module>;

pub struct Interpreter<'a> {
    plan: &'a Plan,
    case: &'a Case,
    partners: Vec<Module>,
    /// Whether it adds bounds checks to the buffers of what it loads.
    is_robust: bool,
}

pub fn is_out_of_bounds(error: &anyhow::Error) -> bool {
    error.downcast_ref::<interp::Error>().is_some_and(|it| it.kind() == ErrorKind::OutOfBounds)
}

/// The translation of one entry point.
pub fn entry_module(words: &[u32], entry: usize) -> Result<Module> {
    let mut module = translate(words, &Default::default())?.module;
    ensure!(entry < module.entry_points.len(), "there is no such entry point");
    module.entry_points = vec![module.entry_points.swap_remove(entry)];
    Ok(module)
}

impl<'a> Interpreter<'a> {
    pub fn new(plan: &'a Plan, case: &'a Case, is_robust: bool) -> Result<Self> {
        let partners = plan.graphics.iter().flat_map(|graphics| &graphics.partners);
        let partners = partners.map(|(_, words)| entry_module(words, 0)).collect::<Result<_>>()?;
        Ok(Self { plan, case, partners, is_robust })
    }

    pub fn run_rewritten(&self, program: &Program, inputs: &Memory) -> Result<Outcome> {
        self.run_with(self.rewritten_options(), program, inputs)
    }

    /// Gives the same dispatch to the LLVM engine.
    pub fn run_natively(&self, module: &Module, inputs: &Memory) -> Result<Outcome> {
        let (mut bindings, scratch) = (Bindings::new(self.plan, inputs), tempfile::tempdir()?);
        llvm::Engine::new("clang-19").run(module, &mut bindings.dispatch, scratch.path())?;
        Ok(bindings.read_back().into())
    }

    fn rewritten_options(&self) -> Options {
        Options::default().max_steps(self.case.steps.saturating_mul(LOWERED_STEPS))
    }

    fn run_with(&self, options: Options, program: &Program, inputs: &Memory) -> Result<Outcome> {
        let mut bindings = Bindings::new(self.plan, inputs);
        let mut runs = Runs { dispatch: &mut bindings.dispatch, options: &options };
        let outputs = match (&self.plan.graphics, program[0].entry_points[0].stage) {
            (None, Stage::Compute) => runs.dispatch(&program[0])?,
            (None, _) => {
                let mut input = StageInput::default();
                input.payload = self.plan.payload.map_or(Vec::new(), |block| inputs[block].clone());
                runs.stage(&program[0], &[input])?
            }
            (Some(graphics), _) if graphics.stage == Stage::Fragment => {
                runs.draw(self.partners.iter().chain(program), graphics, self.plan.sides)?
            }
            (Some(graphics), _) => {
                let given = self.stage_inputs(&mut runs, graphics, inputs)?;
                runs.stage(&program[0], &given)?
            }
        };
        let payload = self.plan.payload.map(|block| &self.plan.blocks[block]);
        Ok(Outcome { memory: bindings.read_back(), outputs: varyings::listed(&outputs, payload) })
    }

    /// What the stages before the one under test give it.
    fn stage_inputs(
        &self,
        runs: &mut Runs<'_>,
        graphics: &Graphics,
        inputs: &Memory,
    ) -> Result<Vec<StageInput>> {
        let vertices = varyings::attributes(graphics, inputs);
        let Some(feeder) = self.partners.first() else { return Ok(vertices) };
        let size = (graphics.vertices / PRIMITIVES) as usize;
        let primitives = varyings::primitives(&runs.stage(feeder, &vertices)?, size);
        if graphics.stage != Stage::TessEval {
            return Ok(primitives);
        }
        let control = self.partners.get(1).context("there is no control shader")?;
        Ok(varyings::points(&runs.stage(control, &primitives)?))
    }
}

impl Engine for Interpreter<'_> {
    type Program = Program;

    fn load(&self, binaries: &[Vec<u32>]) -> Result<Program> {
        let capture = self.plan.graphics.as_ref().and_then(|graphics| graphics.capture.as_ref());
        let mut program = Vec::new();
        for (words, &entry) in binaries.iter().zip(&self.case.entries) {
            let captured = capture.map(|(capture, _)| capture.add_to(words)).transpose()?;
            let mut module = entry_module(captured.as_deref().unwrap_or(words), entry)?;
            if self.is_robust {
                Addresses::default()
                    .check_bounds([Space::Uniform, Space::Storage])
                    .run(&mut module)?;
            }
            program.push(module);
        }
        if let [vertex, _] = &mut program[..] {
            partner::place(vertex)?;
        }
        Ok(program)
    }

    fn inputs(&self, trial: Trial) -> Memory {
        trial.fill(&self.plan.blocks, &vec![0; self.plan.blocks.len()])
    }

    fn run(&self, program: &Program, inputs: &Memory) -> Result<Outcome> {
        self.run_with(Options::default().max_steps(self.case.steps), program, inputs)
    }

    fn vary(&self, program: &mut Program, seed: u64) -> Result<()> {
        program.iter_mut().try_for_each(|module| fusing::fuse_at_random(module, seed))
    }

    /// An undefined derivative is one of a range that reaches every level of a texture.
    fn run_varied(&self, program: &Program, inputs: &Memory, seed: u64) -> Result<Outcome> {
        let derivative = (-0.5_f64).powi((seed % 7) as i32);
        self.run_with(
            self.rewritten_options().undefined_derivative(Some(derivative)),
            program,
            inputs,
        )
    }
}

/// The interpreter's three ways to run, on one set of buffers.
struct Runs<'a> {
    dispatch: &'a mut Dispatch,
    options: &'a Options,
}

impl Runs<'_> {
    fn dispatch(&mut self, module: &Module) -> Result<Vec<StageOutput>> {
        interp::run(module, self.dispatch, self.options, &mut std::io::sink())?;
        Ok(Vec::new())
    }

    fn stage(&mut self, module: &Module, inputs: &[StageInput]) -> Result<Vec<StageOutput>> {
        let (shader, log) = (Shader::new(module, None), &mut std::io::sink());
        Ok(interp::run_stage(shader, inputs, self.dispatch, self.options, log)?)
    }

    fn draw<'m>(
        &mut self,
        modules: impl Iterator<Item = &'m Module>,
        graphics: &Graphics,
        sides: Sides,
    ) -> Result<Vec<StageOutput>> {
        let is_like_device = graphics.topology == Topology::TRIANGLE_LIST;
        ensure!(is_like_device || sides == Sides::Interpreter, "the interpreter draws no points");
        let shaders: Vec<_> = modules.map(|module| Shader::new(module, None)).collect();
        let mut draw = Draw::new(graphics.vertices, [sides.target_size(); 2]);
        draw.first_instance = FIRST_INSTANCE;
        interp::draw(&shaders, &draw, self.dispatch, self.options, &mut std::io::sink())?;
        Ok(Vec::new())
    }
}
