//! Replacing values. There are no use lists, so a pass notes each replacement and applies them all
//! to the instructions that it meets later.

use crate::{Event, Inst, InstRef, Module, Region, Value, Walk};

/// A map from values to those that replace them. A replacement may itself be replaced.
///
/// A definition comes before its uses in the text, so a pass that walks forward and calls
/// [`Self::apply`] on each instruction first needs no second walk.
#[derive(Clone, Debug, Default)]
pub struct Substitution {
    /// One more than the bits of each replacement, or 0.
    replacements: Vec<u32>,
}

impl Substitution {
    /// A map that replaces nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it replaces nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty()
    }

    /// Forgets every replacement.
    pub fn clear(&mut self) {
        self.replacements.clear();
    }

    /// Makes room for all of a module's values at once, unless it is already in use.
    #[inline]
    pub fn reserve(&mut self, module: &Module) {
        if self.is_empty() {
            self.replacements.reserve(module.value_count());
        }
    }

    /// Notes that `new` stands for `old`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old.index() >= self.replacements.len() {
            self.grow(old);
        }
        self.replacements[old.index()] = if new == old { 0 } else { new.0 + 1 };
    }

    #[cold]
    fn grow(&mut self, old: Value) {
        let len = (old.index() + old.index() / 2 + 32).max(self.replacements.capacity());
        self.replacements.resize(len, 0);
    }

    /// Notes that each of `new` stands for the one of `old` at its position.
    #[inline]
    pub fn replace_all(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.replace(old, new));
    }

    #[inline]
    fn step(&self, value: Value) -> Option<Value> {
        self.replacements.get(value.index())?.checked_sub(1).map(Value)
    }

    /// Whether it replaces an operand of this instruction.
    #[inline(always)]
    pub fn changes(&self, inst: InstRef<'_>) -> bool {
        let is_replaced = |value| self.step(value).is_some();
        !self.is_empty()
            && match *inst.operands() {
                [a, b] => is_replaced(a) || is_replaced(b),
                ref operands => operands.iter().copied().any(is_replaced),
            }
    }

    /// What stands for a value: itself, unless it has been replaced.
    #[inline]
    pub fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(next) = self.step(value) {
            // Halving the path keeps long chains cheap.
            let Some(further) = self.step(next) else { return next };
            self.replacements[value.index()] = further.0 + 1;
            value = further;
        }
        value
    }

    /// Replaces the operands of one instruction.
    #[inline]
    pub fn apply(&mut self, module: &mut Module, inst: Inst) {
        if !self.is_empty() {
            for operand in module.operands_mut(inst) {
                *operand = self.resolve(*operand);
            }
        }
    }

    /// Replaces the operands of every instruction in `root`, at any depth.
    pub fn apply_in(&mut self, module: &mut Module, root: Region) {
        if self.is_empty() {
            return;
        }
        let mut walk = Walk::new(root);
        while let Some(event) = walk.step_to(module, |inst| self.changes(inst)) {
            if let Event::Inst(inst) = event {
                self.apply(module, inst);
            }
        }
    }
}
