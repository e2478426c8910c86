//! Links the stages of a graphics pipeline.
//!
//! It works on scalar accesses, each of which names one component of one location. A sweep from the
//! first stage forwards constants and duplicates. A sweep from the last removes what is no longer
//! read, and packs the rest. Each stage is optimized before its neighbour is looked at, so a
//! constant can travel down the whole pipeline, and an unread output back up it.

mod forward;
mod interface;
mod pack;
mod vectors;

use spv2ir_ir::{Builder, InstBuf, InstRef, Module, Op, QualifierFlags, Stage, Values};

use self::interface::Interface;
use super::LinkError;
use crate::analysis::slots::reads_input;
use crate::lower::{Io, IoScalars, OutputTemporaries};
use crate::opt::Goal;
use crate::rewrite::{Lowering, lower_together};
use crate::{Error, Runner};

/// Links a graphics pipeline's stages with the default options of [`StageLinker`].
///
/// # Errors
/// When the modules are not one pipeline, or a stage reads what the one before does not output.
///
/// # Examples
/// ```
/// # use spv2ir_ir::Module;
/// let vertex: Module = r#"
///     var @shade: output f32 location=3
///     entry vertex "main" @main (@shade)
///     fn @main() { store @shade, f32 0.5 }"#
/// .parse()?;
/// let fragment: Module = r#"
///     var @shade: input f32 location=3
///     var @color: output f32 location=0
///     entry fragment "main" @main (@shade, @color)
///     fn @main() {
///       %shade = load @shade
///       store @color, %shade
///     }"#
/// .parse()?;
/// let mut stages = [vertex, fragment];
/// spv2ir_passes::link_stages(&mut stages)?;
/// assert!(!stages[0].to_string().contains("@shade"));
/// assert!(stages[1].to_string().contains("f32 0.5 location=0"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn link_stages(stages: &mut [Module]) -> Result<(), Error> {
    StageLinker::default().run(stages)
}

/// Makes the stages of a graphics pipeline pass only what they must. They then work only together.
///
/// Each module has one entry point, and they may come in any order. It optimizes them, and lowers
/// their inputs and outputs if that is still to do. The first stage's inputs and the last one's
/// outputs stay where they are.
#[derive(Clone, Debug)]
pub struct StageLinker {
    packs: bool,
    vectors: bool,
    goal: Goal,
}

impl Default for StageLinker {
    fn default() -> Self {
        Self { packs: true, vectors: true, goal: Goal::PORTABLE }
    }
}

impl StageLinker {
    /// Whether components move, so as to take fewer locations. By default, yes.
    pub fn pack(self, packs: bool) -> Self {
        Self { packs, ..self }
    }

    /// Whether accesses to neighbouring components become one. By default, yes.
    pub fn vectors(self, vectors: bool) -> Self {
        Self { vectors, ..self }
    }

    /// What the stages are optimized for on the way.
    pub(crate) fn goal(self, goal: Goal) -> Self {
        Self { goal, ..self }
    }

    /// Links the stages.
    pub fn run(&self, stages: &mut [Module]) -> Result<(), Error> {
        self.run_in(&mut Runner::new(), stages)
    }

    /// Links the stages, and runs each step in `runner`.
    pub fn run_in(&self, runner: &mut Runner<'_>, stages: &mut [Module]) -> Result<(), Error> {
        let order = pipeline_order(stages)?;
        for module in &mut *stages {
            runner.run_with(module, "inline", |it| crate::inline(it, &Default::default()))?;
            runner.run_with(module, "lower-output-temporaries", |it| OutputTemporaries.run(it))?;
            runner.optimize_for(module, self.goal)?;
            runner.run_with(module, "lower-io", |it| Io::default().run(it))?;
        }
        self.link_lowered(stages, &order, runner)
    }

    /// Links stages whose inputs and outputs are lowered.
    pub(crate) fn link_lowered(
        &self,
        stages: &mut [Module],
        order: &[usize],
        runner: &mut Runner<'_>,
    ) -> Result<(), Error> {
        let pairs = order.windows(2).map(|pair| [pair[0], pair[1]]);
        let pairs: Vec<_> =
            pairs.filter(|pair| pair.iter().all(|&at| has_locations(&stages[at]))).collect();
        for (position, module) in stages.iter_mut().enumerate() {
            let [outputs, inputs] =
                [0, 1].map(|side| pairs.iter().any(|pair| pair[side] == position));
            let linked = &mut Linked { inputs, outputs };
            runner.run_with(module, "lower-io-scalars", |it| lower_together(it, &mut [linked]))?;
            runner.optimize_for(module, self.goal)?;
        }
        for &[from, to] in &pairs {
            let interface = Interface::between(&stages[from], &stages[to])?;
            interface.check(&stages[to])?;
            let plan = forward::Plan::of(&interface, &stages[from], &stages[to]);
            if runner.run_with(&mut stages[to], "forward-outputs", |it| plan.apply(it))? {
                runner.optimize_for(&mut stages[to], self.goal)?;
            }
        }
        for &[from, to] in pairs.iter().rev() {
            let interface = Interface::between(&stages[from], &stages[to])?;
            let remove = |it: &mut Module| Ok(interface.remove_unread(it));
            if runner.run_with(&mut stages[from], "remove-outputs", remove)? {
                runner.optimize_for(&mut stages[from], self.goal)?;
            }
            let interface = Interface::between(&stages[from], &stages[to])?;
            let layout = pack::Layout::of(&interface, self.packs);
            for (at, side) in [(from, &interface.outputs), (to, &interface.inputs)] {
                runner.run_with(&mut stages[at], "pack-components", |it| layout.apply(it, side))?;
            }
        }
        for module in stages.iter_mut().filter(|_| self.vectors) {
            runner.run_with(module, "join-components", |it| Ok(vectors::join(it)))?;
        }
        Ok(())
    }
}

/// The positions of the modules, from the pipeline's first stage to its last.
pub(crate) fn pipeline_order(modules: &[Module]) -> Result<Vec<usize>, LinkError> {
    use Stage::*;
    let mut stages = Vec::new();
    for (position, module) in modules.iter().enumerate() {
        let [entry] = &module.entry_points[..] else {
            let count = module.entry_points.len();
            return Err(LinkError::Pipeline(format!(
                "a module has {count} entry points, and not one"
            )));
        };
        let all = [Vertex, TessControl, TessEval, Geometry, Task, Mesh, Fragment];
        let rank = all.iter().position(|&it| it == entry.stage);
        let problem = || LinkError::Pipeline(format!("{} is no graphics stage", entry.stage));
        stages.push((rank.ok_or_else(problem)?, entry.stage, position));
    }
    stages.sort_unstable();
    for pair in stages.windows(2) {
        match (pair[0].1, pair[1].1) {
            (Vertex, TessControl) | (TessControl, TessEval) | (Task, Mesh) => {}
            (Vertex | TessEval, Geometry) | (Vertex | TessEval | Geometry | Mesh, Fragment) => {}
            (from, to) => {
                return Err(LinkError::Pipeline(format!(
                    "a {to} shader cannot follow a {from} shader"
                )));
            }
        }
    }
    Ok(stages.into_iter().map(|(.., position)| position).collect())
}

/// A task shader passes a payload, and a passthrough geometry shader what it never names in code.
fn has_locations(module: &Module) -> bool {
    let (types, entry) = (&module.types, &module.entry_points[0]);
    let passes_through = entry.interface.iter().map(|&it| module.variable(it)).any(|def| {
        let members = def.ty().into_iter().flat_map(|ty| types.members(types.innermost(ty)));
        let mut all = members.map(|it| it.qualifiers).chain([def.qualifiers]);
        all.any(|it| it.flags.contains(QualifierFlags::PASSTHROUGH))
    });
    entry.stage != Stage::Task && !passes_through
}

/// [`IoScalars`], for what passes between two of the stages.
struct Linked {
    inputs: bool,
    outputs: bool,
}

impl Lowering for Linked {
    fn wants(&self, op: Op) -> bool {
        IoScalars.wants(op) && if reads_input(op) { self.inputs } else { self.outputs }
    }

    fn accepts(&self, module: &Module, inst: InstRef<'_>) -> bool {
        inst.location().is_some() && IoScalars.accepts(module, inst)
    }

    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error> {
        IoScalars.lower(b, inst)
    }
}
