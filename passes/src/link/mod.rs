//! Resolves a module's imports from libraries.
//!
//! First it finds what is reached and which definition each symbol stands for, without changing
//! anything. Then it copies those definitions, and redirects the module's own code to them.

mod code;
mod data;
mod plan;
mod types;

use hashbrown::HashMap;
use spv2ir_ir::{
    CallGraph, Function, Linkage, Module, Name, SourceFile, SourceLineId, Space, Type, TypeError,
    Value, Variable,
};

use crate::analysis::Usage;
use crate::rewrite::query::roots;
use plan::{Item, Plan, Symbols, Thing, Unit};

/// Why modules cannot be linked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// An import is reached, and nothing exports it.
    #[error("missing symbol {0:?}: it is imported, and no library exports it")]
    Missing(String),
    /// A symbol is reached, and has two definitions of which neither is link-once.
    #[error("duplicate symbol {0:?}: it is exported more than once")]
    Duplicate(String),
    /// An import and its export disagree.
    #[error("mismatched symbol {symbol:?}: the import and the export differ in {difference}")]
    Mismatched {
        /// The symbol.
        symbol: String,
        /// What differs.
        difference: String,
    },
    /// Once linked, the function with this name would call itself.
    #[error("the function {0:?} is recursive once it is linked")]
    Recursive(String),
    /// A library's type does not fit in the module.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// The module would outgrow its memory limit.
    #[error(transparent)]
    Memory(#[from] spv2ir_ir::MemoryLimitError),
}

/// Gives `module` the definition of each import that its entry points and exports reach, and
/// returns whether there was any. It takes from the libraries only what those definitions reach,
/// and exports none of it.
///
/// # Errors
/// After [`LinkError::Recursive`], [`LinkError::Type`] or [`LinkError::Memory`] the module must be
/// dropped. The other errors leave it as it was.
pub fn link(module: &mut Module, libraries: &[&Module]) -> Result<bool, LinkError> {
    let variables = module.variables().filter(|(_, it)| it.linkage.is_exported()).map(|(it, _)| it);
    let roots = roots(module).map(Thing::Function).chain(variables.map(Thing::Variable));
    let roots: Vec<Item> = roots.map(|thing| Item { unit: Unit::Own, thing }).collect();
    let mut linker = Linker::new(module, libraries);
    linker.symbols.add_exports(Unit::Own, module);
    let plan = linker.plan(module, roots)?;
    if plan.bindings.is_empty() {
        return Ok(false);
    }
    linker.carry_out(module, &plan)?;
    linker.redirect_own_code(module, &plan)?;
    declare_interfaces(module)?;
    module.respread_non_uniform();
    Ok(true)
}

/// Copies from libraries into one module. It never copies anything twice.
pub(crate) struct Linker<'l> {
    libraries: Vec<&'l Module>,
    symbols: Symbols,
    /// What stands in the module for each thing of a unit.
    functions: HashMap<(Unit, Function), Function>,
    variables: HashMap<(Unit, Variable), Variable>,
    values: HashMap<(Unit, Value), Value>,
    types: HashMap<(Unit, Type), Type>,
    files: HashMap<(Unit, SourceFile), SourceFile>,
    lines: HashMap<(Unit, SourceLineId), SourceLineId>,
}

impl<'l> Linker<'l> {
    pub fn new(module: &Module, libraries: &[&'l Module]) -> Self {
        let mut symbols = Symbols::default();
        for (position, library) in libraries.iter().enumerate() {
            match library.environment() == module.environment() {
                true => symbols.add_exports(Unit::Library(position), library),
                false => symbols.add_foreign(library),
            }
        }
        let (functions, variables, values, types, files, lines) = Default::default();
        Self {
            libraries: libraries.into(),
            symbols,
            functions,
            variables,
            values,
            types,
            files,
            lines,
        }
    }

    fn source<'a>(&self, module: &'a Module, unit: Unit) -> &'a Module
    where
        'l: 'a,
    {
        self.library(unit).unwrap_or(module)
    }

    fn library(&self, unit: Unit) -> Option<&'l Module> {
        match unit {
            Unit::Own => None,
            Unit::Library(position) => Some(self.libraries[position]),
        }
    }

    /// The library and the function that a symbol stands for.
    pub fn find(&self, symbol: &str) -> Option<(&'l Module, Function)> {
        match self.symbols.find(symbol).ok()? {
            Item { unit: Unit::Library(at), thing: Thing::Function(it) } => {
                Some((self.libraries[at], it))
            }
            _ => None,
        }
    }

    /// Copies an exported function with all that it reaches, and lists the functions that are new.
    pub fn take(
        &mut self,
        module: &mut Module,
        symbol: &str,
        new: &mut Vec<Function>,
    ) -> Result<Function, LinkError> {
        let item = self.symbols.find(symbol)?;
        let plan = self.plan(module, vec![item])?;
        self.carry_out(module, &plan)?;
        new.extend(plan.definitions.iter().filter_map(|&item| self.function(item)));
        self.function(item).ok_or_else(|| LinkError::Missing(symbol.into()))
    }

    fn function(&self, item: Item) -> Option<Function> {
        let Thing::Function(function) = item.thing else { return None };
        self.functions.get(&(item.unit, function)).copied()
    }

    /// Declares everything before it defines anything, since a definition may name any other.
    fn carry_out(&mut self, module: &mut Module, plan: &Plan) -> Result<(), LinkError> {
        for &Item { unit, thing } in &plan.definitions {
            match thing {
                Thing::Function(function) => drop(self.declare_function(module, unit, function)?),
                Thing::Variable(variable) => self.declare_variable(module, unit, variable)?,
            }
        }
        for &(Item { unit, thing }, definition) in &plan.bindings {
            match (thing, definition.thing) {
                (Thing::Function(import), Thing::Function(own)) => {
                    self.bind_function(
                        module,
                        unit,
                        import,
                        self.function(definition).unwrap_or(own),
                    )?;
                }
                (Thing::Variable(import), Thing::Variable(own)) => {
                    let copy = self.variables.get(&(definition.unit, own)).copied();
                    self.variables.insert((unit, import), copy.unwrap_or(own));
                }
                _ => {}
            }
        }
        plan.definitions.iter().try_for_each(|&Item { unit, thing }| match thing {
            Thing::Function(function) => self.define_function(module, unit, function),
            Thing::Variable(variable) => self.initialize(module, unit, variable),
        })
    }
}

/// Refuses recursion, and adds to each entry point's interface the built-ins that it now reads.
fn declare_interfaces(module: &mut Module) -> Result<(), LinkError> {
    let functions = module.functions().map(|(function, _)| function);
    if let Err(function) = CallGraph::of(module).callees_first(functions) {
        return Err(LinkError::Recursive(module.text(module.function(function).name).into()));
    }
    for position in 0..module.entry_points.len() {
        let entry = &module.entry_points[position];
        let usage = Usage::of(module, entry);
        let is_lacking = |variable: &Variable| {
            matches!(module.variable(*variable).space(), Space::Input | Space::Output)
                && !entry.interface.contains(variable)
        };
        let lacking: Vec<_> =
            usage.variables().iter().map(|&(it, _)| it).filter(is_lacking).collect();
        module.entry_points[position].interface.extend(lacking);
    }
    Ok(())
}

/// The name of a copy: its source name, or else its symbol.
fn name_of(library: &Module, name: Name, linkage: Linkage) -> &str {
    library.text(linkage.symbol().filter(|_| name.is_empty()).unwrap_or(name))
}
