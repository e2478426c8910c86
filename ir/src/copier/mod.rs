//! Copying from one module into another.
//!
//! A function or variable is first declared and later defined, so a definition may name any other
//! without recursion. What a copy names and nobody has declared is declared on the spot, and
//! defined before the public call returns.

mod code;
mod data;
mod whole;

use hashbrown::HashMap;

use crate::{
    Annotated, EntryPoint, Function, Inst, Intrinsic, Linkage, MemoryLimitError, Module, Name,
    OpenWalk, Param, Region, SourceFile, SourceLineId, Type, TypeError, Value, Variable,
};

/// Why something cannot be copied. The target may hold half a copy, and must be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CopyError {
    /// The modules are for different environments, so their pointers differ.
    #[error("the two modules are for different environments")]
    Environment,
    /// Code uses a value, or jumps to a construct, that has been neither copied nor mapped.
    #[error("the code uses a value or a construct that was not copied with it")]
    Undefined,
    /// A type does not fit in the target.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// The target would outgrow its memory limit.
    #[error(transparent)]
    Memory(#[from] MemoryLimitError),
}

type Result<T = ()> = std::result::Result<T, CopyError>;

/// What stands in the target for each handle of the source that has been copied or mapped.
#[derive(Clone, Debug, Default)]
pub struct Copies {
    functions: HashMap<Function, Function>,
    variables: HashMap<Variable, Variable>,
    intrinsics: HashMap<Intrinsic, Intrinsic>,
    values: HashMap<Value, Value>,
    types: HashMap<Type, Type>,
}

impl Copies {
    /// What stands for a function.
    pub fn function(&self, old: Function) -> Option<Function> {
        self.functions.get(&old).copied()
    }

    /// What stands for a variable.
    pub fn variable(&self, old: Variable) -> Option<Variable> {
        self.variables.get(&old).copied()
    }

    /// What stands for an intrinsic.
    pub fn intrinsic(&self, old: Intrinsic) -> Option<Intrinsic> {
        self.intrinsics.get(&old).copied()
    }

    /// What stands for a result or a parameter, or for a constant or a variable's address that a
    /// copy uses.
    pub fn value(&self, old: Value) -> Option<Value> {
        self.values.get(&old).copied()
    }

    /// What stands for a type.
    pub fn ty(&self, old: Type) -> Option<Type> {
        if old.is_numeric() { Some(old) } else { self.types.get(&old).copied() }
    }
}

/// Copies from one module, the source, into another, the target. Each copy brings all that it
/// reaches, and no declaration is copied twice, so every call must get the same target.
/// [`Cloner`](crate::Cloner) copies within a module.
///
/// Names, linkage, annotations and source lines carry over. Word offsets do not, as they would point
/// into the wrong input. The first open constant that is copied brings the source's other open
/// specialization constants, except those that the target already has.
///
/// ```
/// use spv2ir_ir::{Copier, Module};
///
/// let source: Module = "
///     var @theirs: private i32
///     fn @reset() { store @theirs, 0 }
///     fn @unused() { }".parse()?;
/// let mut target: Module = "var @ours: private i32".parse()?;
///
/// let mut copier = Copier::new(&source);
/// let [theirs, ours] = [&source, &target].map(|it| it.variables().next().unwrap().0);
/// copier.map_variable(theirs, ours);
/// copier.function(&mut target, source.functions().next().unwrap().0)?;
/// assert!(target.to_string().ends_with("fn @reset() {\n  store @ours, i32 0\n  return\n}\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Copier<'s> {
    source: &'s Module,
    copies: Copies,
    constructs: HashMap<Inst, Inst>,
    names: HashMap<Name, Name>,
    files: HashMap<SourceFile, SourceFile>,
    lines: HashMap<SourceLineId, SourceLineId>,
    /// What the copier declared of its own accord, and has yet to define.
    undefined_functions: Vec<Function>,
    undefined_variables: Vec<Variable>,
    /// What has been copied without its annotation, which may lead to more.
    unannotated: Vec<(Annotated, Annotated)>,
    /// Whether the target stands for the same input as the source.
    keeps_words: bool,
    open: OpenWalk,
    /// Whether the open specialization constants have been copied.
    has_spec_constants: bool,
}

impl<'s> Copier<'s> {
    /// A copier that has copied nothing. The source must verify.
    pub fn new(source: &'s Module) -> Self {
        Self {
            source,
            copies: Copies::default(),
            constructs: HashMap::new(),
            names: HashMap::new(),
            files: HashMap::new(),
            lines: HashMap::new(),
            undefined_functions: Vec::new(),
            undefined_variables: Vec::new(),
            unannotated: Vec::new(),
            keeps_words: false,
            open: OpenWalk::default(),
            has_spec_constants: false,
        }
    }

    /// The module that it copies from.
    pub fn source(&self) -> &'s Module {
        self.source
    }

    /// What has been copied or mapped so far.
    pub fn copies(&self) -> &Copies {
        &self.copies
    }

    /// Makes later copies call a function of the target, which has the same split signature.
    pub fn map_function(&mut self, old: Function, new: Function) {
        self.copies.functions.insert(old, new);
    }

    /// Makes later copies use a variable of the target, which has the same space and layout.
    pub fn map_variable(&mut self, old: Variable, new: Variable) {
        self.copies.variables.insert(old, new);
        self.copies.values.remove(&self.source.variable(old).pointer());
    }

    /// Makes later copies use a value of the target.
    pub fn map_value(&mut self, old: Value, new: Value) {
        self.copies.values.insert(old, new);
    }

    /// Copies a function.
    pub fn function(&mut self, target: &mut Module, function: Function) -> Result<Function> {
        self.whole(target, |copier, target| copier.reach_function(target, function))
    }

    /// Copies a variable.
    pub fn variable(&mut self, target: &mut Module, variable: Variable) -> Result<Variable> {
        self.whole(target, |copier, target| copier.reach_variable(target, variable))
    }

    /// Copies a constant or a variable's address, or finds the copy of any other value.
    pub fn value(&mut self, target: &mut Module, value: Value) -> Result<Value> {
        self.whole(target, |copier, target| copier.reach_value(target, value))
    }

    /// Copies what `from` holds, its terminator too, to the end of the target's region `to`. The
    /// caller first maps the parameters of `from`, and the values from outside it that it uses.
    pub fn region(&mut self, target: &mut Module, from: Region, to: Region) -> Result {
        self.whole(target, |copier, target| copier.code(target, from, to))
    }

    /// Copies an entry point with its interface, and adds it after the target's others.
    pub fn entry_point(&mut self, target: &mut Module, entry: &EntryPoint) -> Result {
        let interface = entry.interface.iter().map(|&variable| self.variable(target, variable));
        let interface = interface.collect::<Result<_>>()?;
        let (name, function) =
            (self.name(target, entry.name), self.function(target, entry.function)?);
        let mut copy = EntryPoint { name, function, interface, ..*entry };
        for extent in copy.open_workgroup_size.iter_mut().flatten() {
            *extent = self.value(target, *extent)?;
        }
        target.entry_points.push(copy);
        Ok(())
    }

    /// Adds a function with the same signature, and leaves its body to the caller or to
    /// [`Self::define_function`]. A linker declares all that it takes before it defines any.
    pub fn declare_function(&mut self, target: &mut Module, old: Function) -> Result<Function> {
        self.check(target)?;
        let def = self.source.function(old);
        let params = def.params.iter().map(|param| {
            let ty = self.ty(target, param.ty)?;
            Ok(Param::new(self.name(target, param.name), ty, param.qualifiers))
        });
        let params = params.collect::<Result<_>>()?;
        let result = def.result.map(|ty| self.ty(target, ty)).transpose()?;
        let (name, linkage) = (self.name(target, def.name), self.linkage(target, def.linkage));
        let new = target.add_function(params, result)?;
        let copy = target.function_mut(new);
        (copy.name, copy.linkage) = (name, linkage);
        (copy.flags, copy.result_flags) = (def.flags, def.result_flags);
        self.map_function(old, new);
        Ok(new)
    }

    /// Adds a variable, and leaves its initializer to the caller or to [`Self::define_variable`].
    pub fn declare_variable(&mut self, target: &mut Module, old: Variable) -> Result<Variable> {
        self.check(target)?;
        let def = self.source.variable(old);
        let ty = def.ty().map(|ty| self.ty(target, ty)).transpose()?;
        let (name, linkage) = (self.name(target, def.name), self.linkage(target, def.linkage));
        let new = target.add_variable(def.space(), ty)?;
        let copy = target.variable_mut(new);
        (copy.name, copy.linkage, copy.qualifiers) = (name, linkage, def.qualifiers);
        self.map_variable(old, new);
        self.annotate_later(Annotated::Variable(old), Annotated::Variable(new));
        Ok(new)
    }

    /// Copies the body of a function that has been declared or mapped.
    pub fn define_function(&mut self, target: &mut Module, old: Function) -> Result {
        self.whole(target, |copier, target| copier.body(target, old))
    }

    /// Copies the initializer of a variable that has been declared or mapped.
    pub fn define_variable(&mut self, target: &mut Module, old: Variable) -> Result {
        self.whole(target, |copier, target| copier.initializer(target, old))
    }

    /// Copies something, and then defines all that this has declared.
    fn whole<T>(
        &mut self,
        target: &mut Module,
        copy: impl FnOnce(&mut Self, &mut Module) -> Result<T>,
    ) -> Result<T> {
        self.check(target)?;
        let copied = copy(self, target)?;
        while let Some(function) = self.undefined_functions.pop() {
            self.body(target, function)?;
        }
        // No initializer names a function.
        while !self.undefined_variables.is_empty() || !self.unannotated.is_empty() {
            while let Some(variable) = self.undefined_variables.pop() {
                self.initializer(target, variable)?;
            }
            self.annotations(target)?;
        }
        Ok(copied)
    }

    fn check(&self, target: &Module) -> Result {
        match target.environment() == self.source.environment() {
            true => Ok(target.check_room(0)?),
            false => Err(CopyError::Environment),
        }
    }

    fn reach_function(&mut self, target: &mut Module, old: Function) -> Result<Function> {
        let Some(new) = self.copies.function(old) else {
            self.undefined_functions.push(old);
            return self.declare_function(target, old);
        };
        Ok(new)
    }

    fn reach_variable(&mut self, target: &mut Module, old: Variable) -> Result<Variable> {
        let Some(new) = self.copies.variable(old) else {
            self.undefined_variables.push(old);
            return self.declare_variable(target, old);
        };
        Ok(new)
    }

    fn linkage(&mut self, target: &mut Module, linkage: Linkage) -> Linkage {
        match linkage {
            Linkage::Internal => Linkage::Internal,
            Linkage::Export(symbol) => Linkage::Export(self.name(target, symbol)),
            Linkage::LinkOnce(symbol) => Linkage::LinkOnce(self.name(target, symbol)),
            Linkage::Import(symbol) => Linkage::Import(self.name(target, symbol)),
        }
    }
}
