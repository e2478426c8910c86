//! Which lanes run together on a GPU. NVIDIA's lanes are scheduled apart, and meet only where an
//! instruction names them.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{Event, Inst, Module, Op, Region};
use spv2ir_passes::analysis::Divergence;

/// The regions of a kernel's body whose own instructions are run by all lanes that have not
/// returned, or by none.
pub(super) fn whole_regions(
    module: &Module,
    body: Option<Region>,
    divergence: Option<&Divergence>,
) -> HashSet<Region> {
    let (Some(body), Some(divergence)) = (body, divergence) else { return HashSet::new() };
    let parted = parted_constructs(module, body, divergence);
    let mut whole = HashSet::from([body]);
    for inst in module.insts_in(body) {
        if whole.contains(&inst.parent()) && !parted.contains(&inst.id()) {
            whole.extend(inst.regions());
        }
    }
    whole
}

/// An open construct. Depths count from the function's body.
struct Open {
    is_divergent: bool,
    /// The depth of the outermost construct that a jump within it refers to.
    reach: usize,
    /// The same, for the jumps that only some lanes take.
    divergent_reach: usize,
}

/// The constructs that branch divergently, and those that a jump takes only some lanes to or past.
fn parted_constructs(module: &Module, body: Region, divergence: &Divergence) -> HashSet<Inst> {
    let (mut open, mut depths, mut parted) = (Vec::<Open>::new(), HashMap::new(), HashSet::new());
    for event in module.events(body) {
        match event {
            Event::Inst(inst) => {
                let inst = module.inst(inst);
                let is_divergent = !divergence.branches_uniformly(inst);
                if !inst.regions().is_empty() {
                    depths.insert(inst.id(), open.len());
                    open.push(Open {
                        is_divergent,
                        reach: usize::MAX,
                        divergent_reach: usize::MAX,
                    });
                } else if let Some(inner) = open.last_mut() {
                    inner.is_divergent |= inst.op() == Op::RepeatIf && is_divergent;
                    inner.reach =
                        inst.target().map_or(inner.reach, |it| inner.reach.min(depths[&it]));
                }
            }
            Event::End(inst) => {
                let Some(inner) = open.pop() else { continue };
                let is_parted = inner.is_divergent || inner.divergent_reach <= open.len();
                parted.extend(is_parted.then_some(inst));
                if let Some(outer) = open.last_mut() {
                    outer.reach = outer.reach.min(inner.reach);
                    if is_parted {
                        outer.divergent_reach = outer.divergent_reach.min(inner.reach);
                    }
                }
            }
            Event::Enter(_) | Event::Leave(_) => {}
        }
    }
    parted
}
