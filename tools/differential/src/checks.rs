//! What is compared with what.

use anyhow::{Result, ensure};
use spv2ir_ir::Module;

use crate::compare::{Engine, Reference, Verdict};
use crate::interpreter::{Interpreter, entry_module, is_out_of_bounds};
use crate::plan::{Plan, Sides};
use crate::rewrites::Rewrite;
use crate::stages::Subject;
use crate::vulkan::{Bench, Device};

/// An entry point, or a vertex and a fragment shader that are drawn together.
pub struct Case {
    pub binaries: Vec<Vec<u32>>,
    /// The position of the entry point in each.
    pub entries: Vec<usize>,
    /// How many sets of inputs to try.
    pub trials: usize,
    /// The interpreter's step limit for the original.
    pub steps: u64,
}

impl Case {
    fn plan(&self, sides: Sides) -> Result<Plan> {
        let modules = self.binaries.iter().zip(&self.entries);
        let modules = modules
            .map(|(words, &entry)| entry_module(words, entry))
            .collect::<Result<Vec<_>>>()?;
        let subject = |at: usize| Subject::new(&modules[at], &modules[at].entry_points[0]);
        match &modules[..] {
            [module] => Plan::new(module, &module.entry_points[0], &self.binaries[0], sides),
            _ => Plan::for_pair(&subject(0), &subject(1)),
        }
    }

    fn reference<'a, E: Engine>(
        &'a self,
        engine: &'a E,
        plan: &'a Plan,
    ) -> Result<Reference<'a, E>> {
        Reference::new(engine, &plan.blocks, &self.binaries, self.trials)
    }

    fn reference_on_device<'a>(
        &'a self,
        bench: &'a Bench<'a>,
        plan: &'a Plan,
    ) -> Result<Reference<'a, Bench<'a>>> {
        ensure!(plan.blocks.iter().any(|block| block.is_output), "it has no output");
        let reference = self.reference(bench, plan)?;
        reference.check().map(|()| reference)
    }

    /// The device runs the original and `rewritten`. `if_cut_off` is as for [`Reference::judge`].
    pub fn against_binary(
        &self,
        device: &Device,
        rewritten: Vec<u32>,
        if_cut_off: impl Fn(Verdict),
    ) -> Result<Verdict> {
        let plan = self.plan(Sides::Device)?;
        if_cut_off(Verdict::NotCompared("the original".into()));
        let bench = Bench::new(device, &plan)?;
        let mut reference = self.reference_on_device(&bench, &plan)?;
        if_cut_off(Verdict::Differs("the rewritten shader".into()));
        Ok(match bench.load(&[rewritten]) {
            Ok(pipeline) => reference.judge(|inputs| bench.run(&pipeline, inputs), if_cut_off),
            Err(error) => Verdict::does_not_run(&error),
        })
    }

    /// The device and the interpreter each run the original.
    pub fn against_interpreter(
        &self,
        device: &Device,
        if_cut_off: impl Fn(Verdict),
    ) -> Result<Verdict> {
        let plan = self.plan(Sides::Mixed)?;
        if_cut_off(Verdict::NotCompared("the original".into()));
        let bench = Bench::new(device, &plan)?;
        let mut reference = self.reference_on_device(&bench, &plan)?;
        if_cut_off(Verdict::Differs("the interpreter".into()));
        let interpreter = Interpreter::new(&plan, self, false)?;
        let program = interpreter.load(&self.binaries)?;
        let run = |inputs: &_| match interpreter.run_rewritten(&program, inputs) {
            // The device has robust buffers.
            Err(error) if is_out_of_bounds(&error) => {
                let robust = Interpreter::new(&plan, self, true)?;
                robust.run_rewritten(&robust.load(&self.binaries)?, inputs)
            }
            outcome => outcome,
        };
        Ok(reference.judge(run, if_cut_off))
    }

    /// The interpreter runs the original, and what each rewrite makes of it.
    pub fn against_rewrites(&self, rewrites: &[Rewrite]) -> Result<Verdict> {
        let plan = self.plan(Sides::Interpreter)?;
        let interpreter = Interpreter::new(&plan, self, false)?;
        let mut plain = self.reference(&interpreter, &plan)?;
        // Trials that leave a buffer are the only ones in which a bounds check fails.
        let leaves_buffers = plain.faults.iter().any(is_out_of_bounds);
        let checked = leaves_buffers.then(|| Interpreter::new(&plan, self, true)).transpose()?;
        let mut robust = checked.as_ref().map(|it| self.reference(it, &plan)).transpose()?;
        let original = interpreter.load(&self.binaries)?;

        let mut verdicts = Vec::new();
        for rewrite in rewrites {
            let reference = robust.as_mut().filter(|_| rewrite.is_robust()).unwrap_or(&mut plain);
            let mut program = original.clone();
            let verdict = reference.check().map(|()| match rewrite.apply(&mut program) {
                Ok(()) => {
                    reference.judge(|inputs| interpreter.run_rewritten(&program, inputs), drop)
                }
                Err(error) => Verdict::does_not_run(&error),
            });
            verdicts.push((&*rewrite.name, Verdict::or_not_compared(verdict)));
        }
        Ok(worst(verdicts))
    }

    /// The interpreter and the LLVM engine each run the original.
    pub fn against_llvm(&self) -> Result<Verdict> {
        let plan = self.plan(Sides::Interpreter)?;
        let mut interpreter = Interpreter::new(&plan, self, false)?;
        // Both get bounds checks if the inputs need them.
        if self.reference(&interpreter, &plan)?.faults.iter().any(is_out_of_bounds) {
            interpreter = Interpreter::new(&plan, self, true)?;
        }
        let mut reference = self.reference(&interpreter, &plan)?;
        reference.check()?;
        let program = interpreter.load(&self.binaries)?;
        Ok(reference.judge(|inputs| interpreter.run_natively(&program[0], inputs), drop))
    }

    /// The interpreter runs the original and `rewritten`.
    pub fn against_module(&self, rewritten: Module) -> Result<Verdict> {
        let plan = self.plan(Sides::Interpreter)?;
        let (interpreter, program) = (Interpreter::new(&plan, self, false)?, vec![rewritten]);
        let mut reference = self.reference(&interpreter, &plan)?;
        reference.check()?;
        Ok(reference.judge(|inputs| interpreter.run_rewritten(&program, inputs), drop))
    }
}

/// The first difference, with the names of all rewrites that have one, or else the weakest verdict.
fn worst(verdicts: Vec<(&str, Verdict)>) -> Verdict {
    let differing = verdicts.iter().filter_map(|(name, verdict)| match verdict {
        Verdict::Differs(how) => Some((*name, &**how)),
        _ => None,
    });
    let (names, hows): (Vec<_>, Vec<_>) = differing.unzip();
    if let Some(how) = hows.first() {
        return Verdict::Differs(format!("after {}: {how}", names.join(" and ")));
    }
    let weakest = verdicts.into_iter().map(|(_, verdict)| verdict).max();
    weakest.unwrap_or(Verdict::NotCompared("no rewrite has that name".into()))
}
