//! What is reached, and which definition each symbol stands for.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{Def, Function, Linkage, Module, Value, Variable};

use super::types::Comparison;
use super::{LinkError, Linker};

/// One of the modules that take part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    /// The module that is linked into.
    Own,
    Library(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Thing {
    Function(Function),
    Variable(Variable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub unit: Unit,
    pub thing: Thing,
}

#[derive(Clone, Copy)]
enum Symbol {
    Export(Item),
    LinkOnce(Item),
    Duplicate,
    /// Only a library for another environment has it.
    Foreign,
}

#[derive(Default)]
pub(super) struct Symbols(HashMap<String, Symbol>);

fn linkages(module: &Module) -> impl Iterator<Item = (Thing, Linkage)> {
    let functions = module.functions().map(|(it, def)| (Thing::Function(it), def.linkage));
    functions.chain(module.variables().map(|(it, def)| (Thing::Variable(it), def.linkage)))
}

impl Symbols {
    pub fn add_exports(&mut self, unit: Unit, module: &Module) {
        for (thing, linkage) in linkages(module) {
            let (name, new) = match linkage {
                Linkage::Export(name) => (name, Symbol::Export(Item { unit, thing })),
                Linkage::LinkOnce(name) => (name, Symbol::LinkOnce(Item { unit, thing })),
                _ => continue,
            };
            let held = self.0.entry_ref(module.text(name)).or_insert(Symbol::Foreign);
            *held = match (*held, new) {
                (Symbol::Export(_), Symbol::Export(_)) => Symbol::Duplicate,
                (Symbol::Foreign, _) | (Symbol::LinkOnce(_), Symbol::Export(_)) => new,
                (Symbol::LinkOnce(_), _) if unit == Unit::Own => new,
                (held, _) => held,
            };
        }
    }

    pub fn add_foreign(&mut self, module: &Module) {
        for name in
            linkages(module).filter(|(_, it)| it.is_exported()).filter_map(|(_, it)| it.symbol())
        {
            self.0.entry_ref(module.text(name)).or_insert(Symbol::Foreign);
        }
    }

    pub fn find(&self, symbol: &str) -> Result<Item, LinkError> {
        match self.0.get(symbol) {
            Some(&(Symbol::Export(item) | Symbol::LinkOnce(item))) => Ok(item),
            Some(Symbol::Duplicate) => Err(LinkError::Duplicate(symbol.into())),
            Some(Symbol::Foreign) => Err(LinkError::Mismatched {
                symbol: symbol.into(),
                difference: "their modules' addressing models".into(),
            }),
            None => Err(LinkError::Missing(symbol.into())),
        }
    }
}

#[derive(Default)]
pub(super) struct Plan {
    /// What must be copied from the libraries.
    pub definitions: Vec<Item>,
    /// Each import, and each link-once definition that gives way, with what stands for it.
    pub bindings: Vec<(Item, Item)>,
}

impl Linker<'_> {
    pub(super) fn plan(&self, module: &Module, mut pending: Vec<Item>) -> Result<Plan, LinkError> {
        let (mut plan, mut seen, mut constants) = (Plan::default(), HashSet::new(), HashSet::new());
        let mut next = 0;
        while let Some(&item) = pending.get(next) {
            next += 1;
            if !seen.insert(item) || self.copy_of(item).is_some() {
                continue;
            }
            let source = self.source(module, item.unit);
            if let Some(definition) = self.resolve(module, item)? {
                plan.bindings.push((item, definition));
                pending.push(definition);
                continue;
            }
            plan.definitions.extend((item.unit != Unit::Own).then_some(item));
            let is_new = |value| constants.insert((item.unit, value));
            references(source, item.thing, is_new, |thing| pending.push(Item { thing, ..item }));
        }
        Ok(plan)
    }

    /// The other item that stands for this one, if there is one.
    fn resolve(&self, module: &Module, item: Item) -> Result<Option<Item>, LinkError> {
        let source = self.source(module, item.unit);
        let linkage = match item.thing {
            Thing::Function(function) => source.function(function).linkage,
            Thing::Variable(it) if source.variable(it).qualifiers.builtin.is_some() => {
                return Ok(None);
            }
            Thing::Variable(variable) => source.variable(variable).linkage,
        };
        // The module's own definitions stay, whatever the libraries hold.
        let is_own = item.unit == Unit::Own && linkage.is_exported();
        let Some(symbol) = linkage.symbol().filter(|_| !is_own).map(|name| source.text(name))
        else {
            return Ok(None);
        };
        let definition = self.symbols.find(symbol)?;
        if definition == item {
            return Ok(None);
        }
        let mut comparison = Comparison::new(source, self.source(module, definition.unit));
        match comparison.difference(item.thing, definition.thing) {
            Some(difference) => Err(LinkError::Mismatched { symbol: symbol.into(), difference }),
            None => Ok(Some(definition)),
        }
    }
}

/// Calls `visit` with what a function's code or a variable's initializer names.
fn references(
    module: &Module,
    thing: Thing,
    mut is_new: impl FnMut(Value) -> bool,
    mut visit: impl FnMut(Thing),
) {
    let mut pending = Vec::new();
    match thing {
        Thing::Variable(variable) => pending.extend(module.variable(variable).initializer),
        Thing::Function(function) => {
            for inst in
                module.function(function).body().into_iter().flat_map(|it| module.insts_in(it))
            {
                inst.callee().into_iter().for_each(|callee| visit(Thing::Function(callee)));
                pending.extend(inst.operands().iter().filter(|&&it| module.home(it).is_none()));
            }
        }
    }
    while let Some(value) = pending.pop() {
        match module.def(value) {
            Def::Variable(variable) => visit(Thing::Variable(variable)),
            Def::Constant(constant) if is_new(value) => pending.extend(constant.parts()),
            _ => {}
        }
    }
}
