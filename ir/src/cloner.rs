//! Copying code within a module.

use hashbrown::HashMap;

use crate::inst::InstData;
use crate::region::RegionData;
use crate::value::{StoredDef, ValueData};
use crate::value_list::ValueList;
use crate::{Attr, Cursor, Event, Inst, Module, NewInst, Region, Value, Walk};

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
        if !module.inst(inst).has_regions() {
            return copy;
        }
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
    #[inline(always)]
    fn clone_shell(&mut self, module: &mut Module, inst: Inst, at: Cursor) -> Inst {
        let InstData { op, flags, operands, results, attrs, regions, origin, .. } =
            module.insts[inst];
        let copy = module.insert_inlined(at, NewInst::new(op, &[], &[]).flags(flags), origin).0;
        let results = self.define(module, results, StoredDef::Result(copy));
        let data = &mut module.insts[copy];
        data.results = results;
        data.operands = operands.map(|operand| self.value(operand), &mut module.value_lists);
        if !attrs.is_empty() {
            data.attrs = module.attrs.duplicate(attrs, |attr| match attr {
                Attr::Target(old) => Attr::Target(*self.constructs.get(&old).unwrap_or(&old)),
                _ => attr,
            });
        }
        if !regions.is_empty() {
            self.clone_empty_regions(module, inst, copy);
        }
        copy
    }

    #[inline(never)]
    fn clone_empty_regions(&mut self, module: &mut Module, inst: Inst, copy: Inst) {
        let regions = module.insts[inst].regions;
        self.map_construct(inst, copy);
        for position in 0..module.add_regions(copy, module.region_lists[regions].len()).len() {
            let [old, new] = [inst, copy].map(|inst| module.inst(inst).regions()[position]);
            let RegionData { params, cases, is_default, .. } = module.regions[old];
            let params = self.define(module, params, StoredDef::Param(new));
            let data = &mut module.regions[new];
            (data.params, data.cases, data.is_default) =
                (params, module.bits.duplicate(cases, |case| case), is_default);
        }
    }

    /// New values with the types and the names of these.
    #[inline(always)]
    fn define(
        &mut self,
        module: &mut Module,
        values: ValueList<1>,
        def: StoredDef,
    ) -> ValueList<1> {
        let twin = |old: Value| {
            let ValueData { ty, name, .. } = module.values[old];
            let new = module.values.add(ty, def);
            module.values[new].name = name;
            self.map_value(old, new);
            new
        };
        values.map(twin, &mut module.value_lists)
    }
}
