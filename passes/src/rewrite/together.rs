//! Many lowerings in one walk.

use std::cell::{Cell, RefCell};

use spv2ir_ir::{Builder, Inst, InstBuf, InstRef, Module, Op, Value, Values};

use super::Rewriter;
use crate::Error;

/// A lowering that looks at one instruction at a time, so that it can share a walk with others.
pub trait Lowering {
    /// Whether it may replace an instruction of this op. A walk asks once for each op.
    fn wants(&self, op: Op) -> bool;

    /// Whether it replaces such an op only where the result or the first operand is a vector.
    fn needs_vector(&self, _op: Op) -> bool {
        false
    }

    /// Whether it may replace this instruction, whose op it wants. Saying no here saves a copy.
    fn accepts(&self, _module: &Module, _inst: InstRef<'_>) -> bool {
        true
    }

    /// Writes a replacement and returns its results, as the closure of
    /// [`try_rewrite`](super::try_rewrite) does.
    fn lower(&mut self, b: &mut Builder<'_>, inst: &InstBuf) -> Result<Option<Values>, Error>;
}

/// Runs lowerings in one walk, and returns whether any changed the module.
///
/// An instruction goes to the first that replaces it. What that one writes is offered to all of
/// them in turn.
///
/// ```
/// # use spv2ir_ir::{Module, Op};
/// # use spv2ir_passes::{lower, rewrite::lower_together};
/// let mut module: Module = "fn @f(%a: f32x3) -> f32 {\n %b = length %a\n return %b\n}".parse()?;
/// lower_together(&mut module, &mut [&mut lower::Alu::default(), &mut lower::Scalars::default()])?;
/// assert_eq!(module.insts_of(Op::FMul).count(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// When there are more than 30 lowerings.
pub fn lower_together(
    module: &mut Module,
    lowerings: &mut [&mut dyn Lowering],
) -> Result<bool, Error> {
    let is_changed = lower_together_unswept(module, lowerings)?;
    Ok(super::swept(module, is_changed))
}

/// The same, where a later step removes what is unused.
pub(crate) fn lower_together_unswept(
    module: &mut Module,
    lowerings: &mut [&mut dyn Lowering],
) -> Result<bool, Error> {
    /// Set for an op that no lowering wants on scalars.
    const VECTORS_ONLY: u32 = 1 << 31;
    const UNASKED: u32 = u32::MAX;
    assert!(lowerings.len() < 31, "too many lowerings for one walk");
    let lowerings = RefCell::new(lowerings);
    // For each op, a bit for each lowering that wants it.
    let wanting = [const { Cell::new(UNASKED) }; Op::ALL.len()];
    // The first lowering that accepts the instruction at hand, and those after it that want its op.
    let candidates = Cell::new(0);
    let ask = |op| {
        let lowerings = lowerings.borrow();
        let wants = lowerings.iter().zip(0..).filter(|(it, _)| it.wants(op));
        let mask = wants.fold(VECTORS_ONLY, |mask, (it, at)| {
            (mask | 1 << at) & if it.needs_vector(op) { u32::MAX } else { !VECTORS_ONLY }
        });
        if mask == VECTORS_ONLY { 0 } else { mask }
    };
    let is_vector = |module: &Module, list: &[Value]| {
        list.first().is_some_and(|&it| module.type_of(it).is_vector())
    };
    let find_candidates = |module: &Module, inst: Inst| {
        let inst = module.inst(inst);
        let wanting = &wanting[inst.op() as usize];
        if wanting.get() == UNASKED {
            wanting.set(ask(inst.op()));
        }
        let (mask, lowerings) = (wanting.get() & !VECTORS_ONLY, lowerings.borrow());
        let first = positions(mask).find(|&at| lowerings[at].accepts(module, inst));
        first.map(|first| candidates.set(mask >> first << first)).is_some()
    };
    let is_accepted = |module: &Module, inst: InstRef<'_>| {
        let mask = wanting[inst.op() as usize].get();
        let has_vector = || is_vector(module, inst.results()) || is_vector(module, inst.operands());
        mask != 0
            && (mask & VECTORS_ONLY == 0 || mask == UNASKED || has_vector())
            && out_of_line(|| find_candidates(module, inst.id()))
    };
    Rewriter::only(&is_accepted).sweep(false).run(module, |b, inst| {
        let mut lowerings = lowerings.borrow_mut();
        for (rank, at) in positions(candidates.get()).enumerate() {
            if rank == 0 || lowerings[at].accepts(b.module, b.module.inst(inst.id())) {
                let results = lowerings[at].lower(b, inst)?;
                if results.is_some() || b.module.inst(inst.id()).op() != inst.op() {
                    return Ok(results);
                }
            }
        }
        Ok(None)
    })
}

/// Keeps a rare step from crowding the loop around it.
#[inline(never)]
fn out_of_line<T>(step: impl FnOnce() -> T) -> T {
    step()
}

/// The positions of the set bits, lowest first.
fn positions(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
