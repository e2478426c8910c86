//! The value of each variable at each point of a walk.
//!
//! A version is one assignment on top of an earlier version, so the versions form a tree in which
//! an ancestor dominates its descendants. Going from one to another costs only the assignments in
//! which they differ. The same holds for a merge, however many variables there are.

use spv2ir_ir::Value;

/// A state of all variables. The default has none assigned, and a child is above its parent.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(u32);

#[derive(Clone, Copy)]
struct Assignment {
    slot: u32,
    old: Option<Value>,
    new: Value,
    parent: Version,
}

#[derive(Default)]
pub(super) struct Versions {
    values: Vec<Option<Value>>,
    assignments: Vec<Assignment>,
    current: Version,
    to_redo: Vec<Assignment>,
}

impl Versions {
    pub(super) fn reset(&mut self, slots: usize, stores: usize) {
        self.values.clear();
        self.values.resize(slots, None);
        self.assignments.clear();
        self.assignments.reserve(stores);
        self.current = Version::default();
    }

    pub(super) fn current(&self) -> Version {
        self.current
    }

    pub(super) fn get(&self, slot: u32) -> Option<Value> {
        self.values[slot as usize]
    }

    pub(super) fn set(&mut self, slot: u32, new: Value) {
        let old = self.values[slot as usize].replace(new);
        if old != Some(new) {
            self.assignments.push(Assignment { slot, old, new, parent: self.current });
            self.current = Version(self.assignments.len() as u32);
        }
    }

    fn last_of(&self, version: Version) -> Assignment {
        self.assignments[version.0 as usize - 1]
    }

    pub(super) fn go_to(&mut self, target: Version) {
        let mut ancestor = target;
        while self.current != ancestor {
            if self.current > ancestor {
                let undone = self.last_of(self.current);
                self.values[undone.slot as usize] = undone.old;
                self.current = undone.parent;
            } else {
                self.to_redo.push(self.last_of(ancestor));
                ancestor = self.last_of(ancestor).parent;
            }
        }
        while let Some(redone) = self.to_redo.pop() {
            self.values[redone.slot as usize] = Some(redone.new);
        }
        self.current = target;
    }

    /// Gives the common ancestor of two versions, and visits each slot assigned on the way to it.
    pub(super) fn compare(
        &self,
        mut a: Version,
        mut b: Version,
        mut visit: impl FnMut(u32),
    ) -> Version {
        while a != b {
            let last = self.last_of(a.max(b));
            visit(last.slot);
            (a, b) = (a.min(b), last.parent);
        }
        a
    }
}
