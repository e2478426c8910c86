//! The walk that offers each instruction for replacement.

use smallvec::SmallVec;
use spv2ir_ir::{
    Builder, Class, Event, Inst, InstBuf, InstRef, Module, Op, Properties, Region, Substitution,
    Value, Values, Walk,
};

use super::edit::inherit_name;
use super::query::{bodies, first_after};
use super::walk::inst_before;
use crate::Error;

/// Offers each instruction to `lower`, in the order of the text, and returns whether it replaced any.
///
/// `lower` gets a builder that writes before the instruction. It returns `None` to keep the
/// instruction, or what stands for its results: a `Value`, or [`Values`] for none or several. What
/// it wrote is then offered in turn, so each op must be simpler than the one that it replaces.
///
/// ```
/// # use spv2ir_ir::{Module, Op};
/// # use spv2ir_passes::rewrite::rewrite;
/// let mut module: Module = "fn @f(%x: i32) -> i32 {\n %y = ineg %x\n return %y\n}".parse()?;
/// rewrite(&mut module, |b, inst| (inst.op() == Op::INeg).then(|| b.isub(0, inst.operands()[0])))?;
/// assert!(module.to_string().contains("isub i32 0, %x"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// When the module outgrows its memory limit, as it does if an op is always replaced by itself.
///
/// # Panics
/// When `lower` does not give one value for each result.
pub fn rewrite<R: Into<Values>>(
    module: &mut Module,
    mut lower: impl FnMut(&mut Builder<'_>, &InstBuf) -> Option<R>,
) -> Result<bool, Error> {
    try_rewrite(module, |b, inst| Ok(lower(b, inst)))
}

/// [`rewrite`] for a lowering that can fail. It stops at the first error.
///
/// ```
/// # use spv2ir_ir::{Module, Op, Values};
/// # use spv2ir_passes::{Error, rewrite::try_rewrite};
/// fn drop_printing(module: &mut Module) -> Result<bool, Error> {
///     try_rewrite(module, |_, inst| match inst.op() {
///         Op::DebugPrintf => Ok(Some(Values::new())),
///         Op::Printf => Err(Error::Unsupported { pass: "drop-printing", reason: "printf".into() }),
///         _ => Ok(None),
///     })
/// }
/// ```
pub fn try_rewrite<R: Into<Values>>(
    module: &mut Module,
    lower: impl FnMut(&mut Builder<'_>, &InstBuf) -> Result<Option<R>, Error>,
) -> Result<bool, Error> {
    Rewriter::default().run(module, lower)
}

/// [`try_rewrite`] with options.
///
/// ```
/// # use spv2ir_ir::{Module, Op};
/// # use spv2ir_passes::rewrite::Rewriter;
/// let mut module: Module = "fn @f(%x: f32) -> f32 {\n %y = sqrt %x\n return %y\n}".parse()?;
/// Rewriter::only(&|_, inst| inst.op() == Op::Sqrt).revisit(false).run(&mut module, |b, inst| {
///     let magnitude = b.fabs(inst.operands()[0]);
///     Ok(Some(b.sqrt(magnitude)))
/// })?;
/// # assert_eq!(module.inst_count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Default)]
pub struct Rewriter<'r> {
    filter: Option<&'r Filter<'r>>,
    bodies: Option<&'r [Region]>,
    skips_new: bool,
    leaves_unused: bool,
}

type Filter<'r> = dyn Fn(&Module, InstRef<'_>) -> bool + 'r;

impl<'r> Rewriter<'r> {
    /// Offers only the instructions that `filter` accepts, which saves copying the others.
    pub fn only(filter: &'r impl Fn(&Module, InstRef<'_>) -> bool) -> Self {
        Self { filter: Some(filter), ..Self::default() }
    }

    /// Visits only the functions that have these bodies.
    pub fn within(self, bodies: &'r [Region]) -> Self {
        Self { bodies: Some(bodies), ..self }
    }

    /// Whether a replacement's instructions are offered in turn. By default, yes.
    pub fn revisit(self, revisits: bool) -> Self {
        Self { skips_new: !revisits, ..self }
    }

    /// Whether the arithmetic and derefs that are left unused are removed. By default, yes.
    pub fn sweep(self, sweeps: bool) -> Self {
        Self { leaves_unused: !sweeps, ..self }
    }

    /// Runs `lower` as [`try_rewrite`] does.
    pub fn run<R: Into<Values>>(
        self,
        module: &mut Module,
        mut lower: impl FnMut(&mut Builder<'_>, &InstBuf) -> Result<Option<R>, Error>,
    ) -> Result<bool, Error> {
        let mut substitution = Substitution::new();
        let mut changed = SmallVec::<[Region; 4]>::new();
        for body in self.bodies.map_or_else(|| bodies(module), Into::into) {
            let mut walk = Walk::new(body);
            while let Some(inst) = self.next_offer(module, &mut walk, &mut substitution) {
                let view = module.inst(inst);
                let (old, before) = (view.to_buf(), view.prev());
                let Some(new) = lower(&mut Builder::replacing(module, inst), &old)? else {
                    continue;
                };
                module.check_room(0)?;
                let first = first_after(module, before, inst);
                if !self.skips_new && first != inst {
                    walk.resume(Event::Inst(first));
                } else if !module.inst(inst).regions().is_empty() {
                    // The walk is about to enter a construct that goes.
                    walk.resume(Event::End(inst));
                    walk.step(module);
                }
                replace(module, inst, &new.into(), &mut substitution);
                if changed.last() != Some(&body) {
                    changed.push(body);
                }
            }
        }
        if !self.leaves_unused {
            remove_unused(module, &changed);
        }
        Ok(!changed.is_empty())
    }

    /// Walks on to the next instruction that the filter accepts.
    fn next_offer(
        self,
        module: &mut Module,
        walk: &mut Walk,
        substitution: &mut Substitution,
    ) -> Option<Inst> {
        loop {
            let Event::Inst(inst) = walk.step(module)? else { continue };
            substitution.apply(module, inst);
            if self.filter.is_none_or(|filter| filter(module, module.inst(inst))) {
                return Some(inst);
            }
        }
    }
}

fn replace(module: &mut Module, inst: Inst, values: &[Value], substitution: &mut Substitution) {
    assert_eq!(values.len(), module.inst(inst).results().len(), "each result needs one value");
    for (position, &new) in values.iter().enumerate() {
        let old = module.inst(inst).results()[position];
        inherit_name(module, old, new);
        substitution.replace(old, new);
    }
    module.remove(inst);
}

/// Removes the unused arithmetic and derefs of these functions, as [`rewrite`] does after a change.
pub fn remove_unused(module: &mut Module, bodies: &[Region]) {
    let mut is_used = vec![false; if bodies.is_empty() { 0 } else { module.value_count() }];
    for &body in bodies {
        let mut next = module.region(body).last();
        while let Some(inst) = next.map(|it| module.inst(it)) {
            let (id, info) = (inst.id(), inst.info());
            next = inst_before(module, inst);
            let is_glue = || {
                inst.op() == Op::Escape
                    || matches!(info.class, Class::Alu | Class::Deref | Class::Memory)
                        && info.properties.contains(Properties::PURE)
            };
            if matches!(*inst.results(), [result] if !is_used[result.index()]) && is_glue() {
                module.remove(id);
            } else {
                inst.operands().iter().for_each(|operand| is_used[operand.index()] = true);
            }
        }
    }
}
