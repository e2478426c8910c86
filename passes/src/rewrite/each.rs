//! The walk that offers each instruction for replacement.

use smallvec::SmallVec;
use spv2ir_ir::{
    Builder, Class, Event, Inst, InstBuf, InstRef, Module, Op, Properties, Region, Substitution,
    Value, Values, Walk,
};

use super::edit::inherit_name;
use super::query::{bodies, first_after};
use super::walk::step_back;
use crate::Error;

/// Offers each instruction to `lower`, in the order of the text, and returns whether it changed any.
///
/// `lower` gets a builder that writes before the instruction. It returns `None` to keep the
/// instruction, or what stands for its results: a `Value`, or [`Values`] for none or several. What
/// it wrote is then offered in turn, so each op must be simpler than the one that it replaces. It
/// may also give the instruction another op or other operands in place and return `None`, which is
/// quicker. With another op, it is offered again.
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
pub struct Rewriter<'r, F = fn(&Module, InstRef<'_>) -> bool> {
    filter: &'r F,
    bodies: Option<&'r [Region]>,
    skips_new: bool,
    leaves_unused: bool,
}

/// How many instructions may be written between two checks of the memory limit.
const UNCHECKED_INSTS: usize = 64;

impl<F> Clone for Rewriter<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Rewriter<'_, F> {}

impl Default for Rewriter<'_> {
    fn default() -> Self {
        const ALL: fn(&Module, InstRef<'_>) -> bool = |_, _| true;
        Self::only(&ALL)
    }
}

impl<'r, F: Fn(&Module, InstRef<'_>) -> bool> Rewriter<'r, F> {
    /// Offers only the instructions that `filter` accepts, which saves copying the others.
    pub fn only(filter: &'r F) -> Self {
        Self { filter, bodies: None, skips_new: false, leaves_unused: false }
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
        let mut edits = Edits { revisits: !self.skips_new, ..Edits::default() };
        let mut changed = SmallVec::<[Region; 4]>::new();
        for body in self.bodies.map_or_else(|| bodies(module), Into::into) {
            let (mut walk, mut is_changed) = (Walk::new(body), false);
            while let Some(inst) = self.next_offer(module, &mut walk, &mut edits.substitution) {
                let view = module.inst(inst);
                let (old, before) = (view.to_buf(), view.prev());
                let new = lower(&mut Builder::replacing(module, inst), &old)?.map(Into::into);
                let kept = (new.is_none() && module.contains_inst(inst)).then(|| module.inst(inst));
                if new.is_some() || kept.is_some_and(|it| it.op() != old.op()) {
                    edits.accept(module, &mut walk, (before, inst), new.as_deref())?;
                    is_changed = true;
                } else {
                    is_changed =
                        is_changed || kept.is_some_and(|it| it.operands() != old.operands());
                }
            }
            if is_changed {
                check_room(module)?;
                changed.push(body);
            }
        }
        if !self.leaves_unused {
            remove_unused(module, &changed);
        }
        Ok(!changed.is_empty())
    }

    /// Walks on to the next instruction that the filter accepts.
    #[inline(never)]
    fn next_offer(
        &self,
        module: &mut Module,
        walk: &mut Walk,
        substitution: &mut Substitution,
    ) -> Option<Inst> {
        loop {
            let (mut is_stale, fixed) = (false, &*module);
            let step = walk.step_to(
                module,
                #[inline(always)]
                |inst| {
                    is_stale = substitution.changes(inst);
                    is_stale || (self.filter)(fixed, inst)
                },
            );
            let Event::Inst(inst) = step? else { continue };
            if is_stale {
                substitution.apply(module, inst);
            }
            if !is_stale || (self.filter)(module, module.inst(inst)) {
                return Some(inst);
            }
        }
    }
}

#[derive(Default)]
struct Edits {
    revisits: bool,
    substitution: Substitution,
    /// The number of the first instruction that was written after the last check of the memory limit.
    checked: usize,
}

impl Edits {
    /// Follows up a lowering of `inst`, which wrote its code after `before`. Without `new` values,
    /// it changed the instruction in place.
    #[inline(always)]
    fn accept(
        &mut self,
        module: &mut Module,
        walk: &mut Walk,
        (before, inst): (Option<Inst>, Inst),
        new: Option<&[Value]>,
    ) -> Result<(), Error> {
        let view = module.inst(inst);
        let last = view.prev().filter(|&it| Some(it) != before);
        if let Some(last) = last.filter(|it| it.index() > self.checked + UNCHECKED_INSTS) {
            self.checked = last.index();
            check_room(module)?;
        }
        if self.revisits && (last.is_some() || new.is_none()) {
            walk.resume(Event::Inst(first_after(module, before, inst)));
        } else if new.is_some() && view.has_regions() {
            // The walk is about to enter a construct that goes.
            walk.resume(Event::End(inst));
            walk.step(module);
        }
        if let Some(new) = new {
            replace(module, inst, new, &mut self.substitution);
        }
        Ok(())
    }
}

#[cold]
fn check_room(module: &Module) -> Result<(), Error> {
    Ok(module.check_room(0)?)
}

#[inline(never)]
fn replace(module: &mut Module, inst: Inst, values: &[Value], substitution: &mut Substitution) {
    assert_eq!(values.len(), module.inst(inst).results().len(), "each result needs one value");
    for (position, &new) in values.iter().enumerate() {
        let old = module.inst(inst).results()[position];
        inherit_name(module, old, new);
        substitution.reserve(module);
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
            next = step_back(module, inst);
            if matches!(*inst.results(), [result] if !is_used[result.index()]) && is_glue(inst.op())
            {
                module.remove(inst.id());
            } else if let &[a, b] = inst.operands() {
                (is_used[a.index()], is_used[b.index()]) = (true, true);
            } else {
                inst.operands().iter().for_each(|operand| is_used[operand.index()] = true);
            }
        }
    }
}

fn is_glue(op: Op) -> bool {
    let is_plain = matches!(op.info().class, Class::Alu | Class::Deref | Class::Memory);
    op == Op::Escape || is_plain && op.is(Properties::PURE)
}

/// Removes what a pass has left unused, if it changed the module, and returns whether it did.
pub(crate) fn swept(module: &mut Module, is_changed: bool) -> bool {
    if is_changed {
        remove_unused(module, &bodies(module));
    }
    is_changed
}
