//! Copying code within a module.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::{Attr, Cursor, Event, Inst, Module, NewInst, Region, Type, Value, Walk};

/// Copies instructions, and remembers the copy of each value and construct for the operands and
/// jumps of later copies. What it has no copy of stays as it is.
#[derive(Clone, Debug, Default)]
pub struct Cloner {
    values: Vec<Option<Value>>,
    constructs: HashMap<Inst, Inst>,
}

impl Cloner {
    /// A cloner that has copied nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes later copies use `new` where the original uses `old`.
    #[inline]
    pub fn map_value(&mut self, old: Value, new: Value) {
        if old.index() >= self.values.len() {
            self.values.resize((old.index() + 1).next_power_of_two().max(64), None);
        }
        self.values[old.index()] = Some(new);
    }

    /// Makes later copies of jumps to `old` go to `new`.
    pub fn map_construct(&mut self, old: Inst, new: Inst) {
        self.constructs.insert(old, new);
    }

    /// The latest copy of a value, or else the value itself.
    #[inline]
    pub fn value(&self, old: Value) -> Value {
        self.values.get(old.index()).copied().flatten().unwrap_or(old)
    }

    /// Copies what `from` holds to the end of `to`, which lies outside it. The caller maps the
    /// parameters of `from`.
    pub fn clone_region(&mut self, module: &mut Module, from: Region, to: Region) {
        let mut next = module.region(from).first();
        while let Some(inst) = next {
            next = module.inst(inst).next();
            self.clone_inst(module, inst, Cursor::End(to));
        }
    }

    /// Copies an instruction, with all that its regions hold, to a place outside it.
    pub fn clone_inst(&mut self, module: &mut Module, inst: Inst, at: Cursor) -> Inst {
        let copy = self.clone_shell(module, inst, at);
        for position in 0..module.inst(inst).regions().len() {
            let mut walk = Walk::new(module.inst(inst).regions()[position]);
            let (mut construct, mut region) = (copy, module.inst(copy).regions()[position]);
            while let Some(event) = walk.step(module) {
                match event {
                    Event::Enter(old) => {
                        region = module.inst(construct).regions()[module.region(old).position()];
                    }
                    Event::Inst(old) => {
                        construct = self.clone_shell(module, old, Cursor::End(region))
                    }
                    Event::Leave(_) => {
                        construct = module.region(region).construct().map_or(copy, |it| it.id());
                    }
                    Event::End(_) => region = module.inst(construct).parent(),
                }
            }
        }
        copy
    }

    /// Copies an instruction. A construct gets its regions and their parameters, but no content.
    fn clone_shell(&mut self, module: &mut Module, inst: Inst, at: Cursor) -> Inst {
        let old = module.inst(inst);
        let operands: SmallVec<[Value; 8]> =
            old.operands().iter().map(|&operand| self.value(operand)).collect();
        let attrs: SmallVec<[Attr; 4]> = (old.attrs().iter())
            .map(|&attr| match attr {
                Attr::Target(target) => {
                    Attr::Target(*self.constructs.get(&target).unwrap_or(&target))
                }
                _ => attr,
            })
            .collect();
        let types = types_of(module, old.results());
        let regions = old.regions().len();
        let new = NewInst::new(old.op(), &operands, &types).attrs(&attrs).flags(old.flags());
        let copy = module.insert(at, new, old.origin());
        for position in 0..types.len() {
            let [old, new] = [inst, copy].map(|inst| module.inst(inst).results()[position]);
            self.define(module, old, new);
        }
        if regions > 0 {
            self.map_construct(inst, copy);
            module.add_regions(copy, regions);
        }
        for position in 0..regions {
            let [old, new] = [inst, copy].map(|inst| module.inst(inst).regions()[position]);
            self.clone_heading(module, old, new);
        }
        copy
    }

    fn clone_heading(&mut self, module: &mut Module, from: Region, to: Region) {
        let old = module.region(from);
        let types = types_of(module, old.params());
        let cases: SmallVec<[u64; 4]> = old.cases().into();
        module.set_cases(to, &cases, old.is_default());
        module.add_params(to, &types);
        for position in 0..types.len() {
            let [old, new] = [from, to].map(|region| module.region(region).params()[position]);
            self.define(module, old, new);
        }
    }

    fn define(&mut self, module: &mut Module, old: Value, new: Value) {
        module.set_value_name(new, module.value_name(old));
        self.map_value(old, new);
    }
}

fn types_of(module: &Module, values: &[Value]) -> SmallVec<[Type; 4]> {
    values.iter().map(|&value| module.type_of(value)).collect()
}
