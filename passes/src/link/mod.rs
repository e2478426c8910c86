//! Resolves a module's imports from libraries.
//!
//! First it finds what is reached and which definition each symbol stands for, without changing
//! anything. Then it copies those definitions, and redirects the module's own code to them.

mod plan;
mod redirect;
mod stages;
mod types;

use spv2ir_ir::{
    CallGraph, Copier, CopyError, Function, Linkage, Module, Name, Space, Stage, TypeError,
    Variable,
};

use crate::analysis::Usage;
use crate::rewrite::query::roots;
use plan::{Item, Plan, Symbols, Thing, Unit};
use redirect::{Redirections, write_adapter};
pub(crate) use stages::pipeline_order;
pub use stages::{StageLinker, link_stages};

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
    /// The modules are not the stages of one graphics pipeline.
    #[error("the stages cannot be linked: {0}")]
    Pipeline(String),
    /// A stage reads an input that the stage before does not give it.
    #[error(
        "the {stage} shader's input {name:?}, at location {location} and component {component}, \
         does not match: {difference}"
    )]
    #[non_exhaustive]
    Interface {
        /// The stage that reads it.
        stage: Stage,
        /// The name of its variable.
        name: String,
        /// Its location.
        location: u32,
        /// Its component there.
        component: u32,
        /// What differs.
        difference: String,
    },
    /// A library's type does not fit in the module.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// The module would outgrow its memory limit.
    #[error(transparent)]
    Memory(#[from] spv2ir_ir::MemoryLimitError),
    /// The entry points are too much work together.
    #[error(transparent)]
    EntryPoints(#[from] crate::EntryPointLimitError),
    /// A library's code cannot be copied, since the library does not verify.
    #[error(transparent)]
    Copy(CopyError),
}

impl From<CopyError> for LinkError {
    fn from(error: CopyError) -> Self {
        match error {
            CopyError::Type(error) => Self::Type(error),
            CopyError::Memory(error) => Self::Memory(error),
            _ => Self::Copy(error),
        }
    }
}

/// Gives `module` the definition of each import that its entry points and exports reach, and
/// returns whether there was any. It takes from the libraries only what those definitions reach,
/// and exports none of it.
///
/// # Errors
/// A missing, duplicate or mismatched symbol leaves the module as it was. After any other error it
/// must be dropped.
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
    linker.own.apply(module);
    for (import, _) in plan.bindings.iter().filter(|(import, _)| import.unit == Unit::Own) {
        match import.thing {
            Thing::Function(it) if module.function(it).body().is_none() => {
                module.remove_function(it)
            }
            Thing::Function(_) => {}
            Thing::Variable(variable) => module.remove_variable(variable),
        }
    }
    declare_interfaces(module)?;
    module.respread_non_uniform();
    module.respread_access();
    Ok(true)
}

/// Copies from libraries into one module, for a pass that turns ops into calls. It never copies
/// anything twice.
pub struct Linker<'l> {
    libraries: Vec<Copier<'l>>,
    symbols: Symbols,
    own: Redirections,
}

impl<'l> Linker<'l> {
    /// A linker for `module`, which draws on the libraries that have its environment.
    pub fn new(module: &Module, libraries: &[&'l Module]) -> Self {
        let mut symbols = Symbols::default();
        for (position, library) in libraries.iter().enumerate() {
            match library.environment() == module.environment() {
                true => symbols.add_exports(Unit::Library(position), library),
                false => symbols.add_foreign(library),
            }
        }
        let libraries = libraries.iter().map(|library| Copier::new(library)).collect();
        Self { libraries, symbols, own: Redirections::default() }
    }

    fn source<'a>(&'a self, module: &'a Module, unit: Unit) -> &'a Module {
        match unit {
            Unit::Own => module,
            Unit::Library(position) => self.libraries[position].source(),
        }
    }

    /// The library and the function that a symbol stands for.
    pub fn find(&self, symbol: &str) -> Option<(&'l Module, Function)> {
        match self.symbols.find(symbol).ok()? {
            Item { unit: Unit::Library(at), thing: Thing::Function(it) } => {
                Some((self.libraries[at].source(), it))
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

    /// What stands in the module for a thing of a library, once that is settled.
    fn copy_of(&self, item: Item) -> Option<Thing> {
        let Unit::Library(position) = item.unit else { return None };
        let copies = self.libraries[position].copies();
        match item.thing {
            Thing::Function(function) => copies.function(function).map(Thing::Function),
            Thing::Variable(variable) => copies.variable(variable).map(Thing::Variable),
        }
    }

    fn function(&self, item: Item) -> Option<Function> {
        if let Thing::Function(copy) = self.copy_of(item)? { Some(copy) } else { None }
    }

    /// Declares everything before it defines anything, since a definition may name any other.
    fn carry_out(&mut self, module: &mut Module, plan: &Plan) -> Result<(), CopyError> {
        for (position, library) in self.libraries.iter().enumerate() {
            if plan.definitions.iter().any(|item| item.unit == Unit::Library(position)) {
                module.features.merge(&library.source().features);
            }
        }
        plan.definitions.iter().try_for_each(|&item| self.declare(module, item))?;
        for &(import, definition) in &plan.bindings {
            self.bind(module, import, self.copy_of(definition).unwrap_or(definition.thing))?;
        }
        plan.definitions.iter().try_for_each(|item| match (item.unit, item.thing) {
            (Unit::Own, _) => Ok(()),
            (Unit::Library(at), Thing::Function(it)) => {
                self.libraries[at].define_function(module, it)
            }
            (Unit::Library(at), Thing::Variable(it)) => {
                self.libraries[at].define_variable(module, it)
            }
        })
    }

    /// Declares a library's thing as internal. A built-in that the module has is shared.
    fn declare(&mut self, module: &mut Module, item: Item) -> Result<(), CopyError> {
        let Unit::Library(position) = item.unit else { return Ok(()) };
        let copier = &mut self.libraries[position];
        match item.thing {
            Thing::Function(function) => {
                let copy = copier.declare_function(module, function)?;
                let def = module.function_mut(copy);
                make_internal(&mut def.name, &mut def.linkage);
            }
            Thing::Variable(variable) => {
                let def = copier.source().variable(variable);
                let ty = def.ty().map(|ty| copier.ty(module, ty)).transpose()?;
                let same_builtin = def.qualifiers.builtin.and_then(|_| {
                    let key = (def.qualifiers.builtin, def.space(), ty);
                    module
                        .variables()
                        .find(|(_, it)| (it.qualifiers.builtin, it.space(), it.ty()) == key)
                });
                if let Some((existing, _)) = same_builtin {
                    copier.map_variable(variable, existing);
                } else {
                    let copy = copier.declare_variable(module, variable)?;
                    let def = module.variable_mut(copy);
                    make_internal(&mut def.name, &mut def.linkage);
                }
            }
        }
        Ok(())
    }

    /// Makes uses of `import` reach `definition`, which is in the module. When the pointers of two
    /// functions are not of the very same types, calls go through a body that casts them.
    fn bind(
        &mut self,
        module: &mut Module,
        import: Item,
        definition: Thing,
    ) -> Result<(), CopyError> {
        match (import.unit, import.thing, definition) {
            (unit, Thing::Function(old), Thing::Function(new)) => {
                self.declare(module, import)?;
                let declared = self.function(import).unwrap_or(old);
                if module.function(declared).split() != module.function(new).split() {
                    write_adapter(module, declared, new);
                } else if let Unit::Library(at) = unit {
                    module.remove_function(declared);
                    self.libraries[at].map_function(old, new);
                } else {
                    self.own.functions.insert(old, new);
                }
            }
            (Unit::Library(at), Thing::Variable(old), Thing::Variable(new)) => {
                self.libraries[at].map_variable(old, new);
            }
            (Unit::Own, Thing::Variable(old), Thing::Variable(new)) => {
                self.own.variables.insert(old, new);
            }
            _ => {}
        }
        Ok(())
    }
}

/// A copy with no source name goes by its symbol.
fn make_internal(name: &mut Name, linkage: &mut Linkage) {
    *name = std::mem::take(linkage).symbol().filter(|_| name.is_empty()).unwrap_or(*name);
}

/// Refuses recursion, and adds to each entry point's interface the built-ins that it now reads.
fn declare_interfaces(module: &mut Module) -> Result<(), LinkError> {
    let functions = module.functions().map(|(function, _)| function);
    if let Err(function) = CallGraph::of(module).callees_first(functions) {
        return Err(LinkError::Recursive(module.text(module.function(function).name).into()));
    }
    let mut lacking = Vec::<Vec<_>>::new();
    for (entry, usage) in module.entry_points.iter().zip(Usage::try_of_each(module)) {
        let is_lacking = |variable: &Variable| {
            matches!(module.variable(*variable).space(), Space::Input | Space::Output)
                && !entry.interface.contains(variable)
        };
        lacking.push(usage?.variables().iter().map(|&(it, _)| it).filter(is_lacking).collect());
    }
    for (entry, lacking) in module.entry_points.iter_mut().zip(lacking) {
        entry.interface.extend(lacking);
    }
    Ok(())
}
