//! A walk over nested regions that follows their links, so it needs no stack and holds no borrow.

use crate::{Inst, InstRef, Module, Owner, Region};

/// A step of a [`Walk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A region starts.
    Enter(Region),
    /// An instruction. For a construct, its regions follow.
    Inst(Inst),
    /// A region ends.
    Leave(Region),
    /// A construct ends, after the last of its regions.
    End(Inst),
}

/// Visits a region and everything in it, in the order of the text.
///
/// The walk is one step ahead of its caller, who may therefore change the instruction just
/// visited, insert before it, or remove it (a construct, at its [`Event::End`]).
#[derive(Clone, Debug)]
pub struct Walk {
    root: Region,
    next: Option<Event>,
}

impl Walk {
    /// A walk from the start of `root` to its end.
    pub fn new(root: Region) -> Self {
        Self { root, next: Some(Event::Enter(root)) }
    }

    /// Makes `event`, which lies within the root, the next step.
    pub fn resume(&mut self, event: Event) {
        self.next = Some(event);
    }

    /// The next step.
    #[inline(always)]
    pub fn step(&mut self, module: &Module) -> Option<Event> {
        // Most steps go from a plain instruction to the next, so that much is inlined.
        if let Some(Event::Inst(inst)) = self.next {
            let data = &module.insts[inst];
            if let (Some(next), true) = (data.next, data.regions.is_empty()) {
                self.next = Some(Event::Inst(next));
                return Some(Event::Inst(inst));
            }
        }
        let event = self.next?;
        self.next = self.after(module, event);
        Some(event)
    }

    /// The next step, passing over each instruction that `is_wanted` refuses. A refused construct's
    /// other events still come.
    #[inline(always)]
    pub fn step_to(
        &mut self,
        module: &Module,
        mut is_wanted: impl FnMut(InstRef<'_>) -> bool,
    ) -> Option<Event> {
        while let Some(Event::Inst(first)) = self.next {
            let mut inst = module.inst(first);
            while let (Some(next), false) = (inst.next(), inst.has_regions()) {
                if is_wanted(inst) {
                    self.next = Some(Event::Inst(next));
                    return Some(Event::Inst(inst.id()));
                }
                inst = module.inst(next);
            }
            self.next = Some(step_after(inst));
            if is_wanted(inst) {
                return Some(Event::Inst(inst.id()));
            }
        }
        let event = self.next?;
        self.next = self.after(module, event);
        Some(event)
    }

    fn after(&self, module: &Module, event: Event) -> Option<Event> {
        match event {
            Event::Enter(region) => {
                Some(module.region(region).first().map_or(Event::Leave(region), Event::Inst))
            }
            Event::Inst(inst) => Some(step_after(module.inst(inst))),
            Event::Leave(region) => match module.region(region).owner() {
                Owner::Construct(inst) if region != self.root => Some(
                    module.region(region).next_sibling().map_or(Event::End(inst), Event::Enter),
                ),
                _ => None,
            },
            Event::End(inst) => Some(step_past(module.inst(inst))),
        }
    }
}

#[inline]
fn step_after(inst: InstRef<'_>) -> Event {
    inst.regions().first().map_or_else(|| step_past(inst), |&region| Event::Enter(region))
}

/// The step after an instruction and all that it holds.
#[inline]
fn step_past(inst: InstRef<'_>) -> Event {
    inst.next().map_or(Event::Leave(inst.parent()), Event::Inst)
}

impl Module {
    /// Every step of a walk over `root`.
    pub fn events(&self, root: Region) -> impl Iterator<Item = Event> {
        let mut walk = Walk::new(root);
        std::iter::from_fn(move || walk.step(self))
    }

    /// Every instruction in `root`, at any depth, in the order of the text.
    pub fn insts_in(&self, root: Region) -> impl Iterator<Item = InstRef<'_>> {
        self.events(root).filter_map(|event| match event {
            Event::Inst(inst) => Some(self.inst(inst)),
            _ => None,
        })
    }
}
