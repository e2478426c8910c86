//! Copies functions, and points calls at definitions.

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Cursor, Event, Function, FunctionFlags, Inst, InstRef, Linkage, Module, NewInst,
    Op, Origin, Param, Region, SourceLine, Type, Value,
};

use super::plan::{Plan, Thing, Unit};
use super::{LinkError, Linker, name_of};

impl Linker<'_> {
    pub(super) fn declare_function(
        &mut self,
        module: &mut Module,
        unit: Unit,
        function: Function,
    ) -> Result<Function, LinkError> {
        let Some(library) = self.library(unit) else { return Ok(function) };
        let def = library.function(function);
        let mut params = Vec::new();
        for param in &def.params {
            let name = module.add_name(library.text(param.name));
            params.push(Param::new(name, self.ty(module, unit, param.ty)?, param.qualifiers));
        }
        let result = def.result.map(|ty| self.ty(module, unit, ty)).transpose()?;
        let copy = module.add_function(params, result)?;
        let name = module.add_name(name_of(library, def.name, def.linkage));
        let new = module.function_mut(copy);
        (new.name, new.flags, new.result_flags) = (name, def.flags, def.result_flags);
        self.functions.insert((unit, function), copy);
        Ok(copy)
    }

    /// Makes calls of `import` reach `definition`: directly, or, when their pointers' types are
    /// not the very same, through a body that casts them.
    pub(super) fn bind_function(
        &mut self,
        module: &mut Module,
        unit: Unit,
        import: Function,
        definition: Function,
    ) -> Result<(), LinkError> {
        let declared = self.declare_function(module, unit, import)?;
        if module.function(declared).split() != module.function(definition).split() {
            write_adapter(module, declared, definition);
            return Ok(());
        }
        if unit != Unit::Own {
            module.remove_function(declared);
        }
        self.functions.insert((unit, import), definition);
        Ok(())
    }

    pub(super) fn define_function(
        &mut self,
        module: &mut Module,
        unit: Unit,
        function: Function,
    ) -> Result<(), LinkError> {
        let Some(library) = self.library(unit) else { return Ok(()) };
        let Some(body) = library.function(function).body() else { return Ok(()) };
        let mut regions = HashMap::<Region, Region>::new();
        let mut constructs = HashMap::<Inst, Inst>::new();
        regions.insert(body, module.add_body(self.functions[&(unit, function)]));
        for event in library.events(body) {
            module.check_room(0)?;
            match event {
                Event::Enter(old) => {
                    let (new, old) = (regions[&old], library.region(old));
                    if old.construct().is_some() {
                        let types = self.types_of(module, unit, old.params())?;
                        module.add_params(new, &types);
                        module.set_cases(new, old.cases(), old.is_default());
                    }
                    let params = module.region(new).params().to_vec();
                    self.define_values(module, unit, old.params(), &params);
                }
                Event::Inst(old) => {
                    let old = library.inst(old);
                    let new =
                        self.copy_inst(module, unit, old, regions[&old.parent()], &constructs)?;
                    if !old.regions().is_empty() {
                        constructs.insert(old.id(), new);
                        let added = module.add_regions(new, old.regions().len());
                        regions.extend(old.regions().iter().copied().zip(added.iter().copied()));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn types_of(
        &mut self,
        module: &mut Module,
        unit: Unit,
        values: &[Value],
    ) -> Result<Vec<Type>, LinkError> {
        let copy = |&value: &Value| {
            let ty = self.source(module, unit).type_of(value);
            Ok(self.ty(module, unit, ty)?)
        };
        values.iter().map(copy).collect()
    }

    fn define_values(&mut self, module: &mut Module, unit: Unit, old: &[Value], new: &[Value]) {
        let Some(library) = self.library(unit) else { return };
        for (&old, &new) in old.iter().zip(new) {
            let name = module.add_name(library.text(library.value_name(old)));
            module.set_value_name(new, name);
            self.values.insert((unit, old), new);
        }
    }

    fn copy_inst(
        &mut self,
        module: &mut Module,
        unit: Unit,
        old: InstRef<'_>,
        region: Region,
        constructs: &HashMap<Inst, Inst>,
    ) -> Result<Inst, LinkError> {
        let operands = old.operands().iter().map(|&operand| self.value(module, unit, operand));
        let operands: Vec<Value> = operands.collect::<Result<_, _>>()?;
        let types = self.types_of(module, unit, old.results())?;
        let attrs = old.attrs().iter().map(|&attr| match attr {
            Attr::Target(target) => Ok(Attr::Target(constructs[&target])),
            _ => self.attr(module, unit, attr),
        });
        let attrs: Vec<Attr> = attrs.collect::<Result<_, _>>()?;
        let origin = self.origin(module, unit, old.origin());
        let new = NewInst::new(old.op(), &operands, &types).attrs(&attrs).flags(old.flags());
        let new = module.insert(Cursor::End(region), new, origin);
        let results = module.inst(new).results().to_vec();
        self.define_values(module, unit, old.results(), &results);
        Ok(new)
    }

    fn attr(&mut self, module: &mut Module, unit: Unit, attr: Attr) -> Result<Attr, LinkError> {
        Ok(match (attr, self.library(unit)) {
            (Attr::Callee(callee), _) => {
                Attr::Callee(*self.functions.get(&(unit, callee)).unwrap_or(&callee))
            }
            (Attr::Format(text), Some(library)) => {
                Attr::Format(module.add_name(library.text(text)))
            }
            (Attr::Intrinsic(intrinsic), Some(library)) => {
                let def = library.intrinsic(intrinsic);
                let (mut params, mut results) = (def.params.clone(), def.results.clone());
                for ty in params.iter_mut().chain(&mut results) {
                    *ty = self.ty(module, unit, *ty)?;
                }
                Attr::Intrinsic(module.declare_intrinsic(
                    &def.name,
                    &params,
                    &results,
                    def.properties,
                ))
            }
            _ => attr,
        })
    }

    /// The source line carries over. The word offset would point into the wrong input.
    fn origin(&mut self, module: &mut Module, unit: Unit, old: Origin) -> Origin {
        let mut origin = Origin::default();
        origin.line = old.line.zip(self.library(unit)).map(|(id, library)| {
            *self.lines.entry((unit, id)).or_insert_with(|| {
                let line = library.source_line(id);
                let file = *self.files.entry((unit, line.file)).or_insert_with(|| {
                    let path = module.add_name(library.source_path(line.file));
                    module.add_source_file(path)
                });
                module.add_source_line(SourceLine::new(file, line.line, line.column))
            })
        });
        origin
    }

    /// Replaces each use of the module's resolved imports, and removes them.
    pub(super) fn redirect_own_code(
        &mut self,
        module: &mut Module,
        plan: &Plan,
    ) -> Result<(), LinkError> {
        let insts: Vec<Inst> = module.insts().map(InstRef::id).collect();
        for inst in insts {
            for position in 0..module.inst(inst).operands().len() {
                let operand = module.inst(inst).operands()[position];
                if module.type_of(operand).is_pointer() {
                    module.operands_mut(inst)[position] = self.value(module, Unit::Own, operand)?;
                }
            }
            for attr in module.attrs_mut(inst) {
                if let Attr::Callee(callee) = attr {
                    *callee = *self.functions.get(&(Unit::Own, *callee)).unwrap_or(callee);
                }
            }
        }
        let variables: Vec<_> = module.variables().map(|(variable, _)| variable).collect();
        variables.into_iter().try_for_each(|it| self.initialize(module, Unit::Own, it))?;
        for entry in &mut module.entry_points {
            entry
                .interface
                .retain(|&variable| !self.variables.contains_key(&(Unit::Own, variable)));
        }
        for (import, _) in plan.bindings.iter().filter(|(import, _)| import.unit == Unit::Own) {
            match import.thing {
                Thing::Function(it) if module.function(it).body().is_none() => {
                    module.remove_function(it)
                }
                Thing::Function(_) => {}
                Thing::Variable(variable) => module.remove_variable(variable),
            }
        }
        Ok(())
    }
}

/// Gives `import` a body that calls `definition`.
fn write_adapter(module: &mut Module, import: Function, definition: Function) {
    let [ours, theirs] = [import, definition].map(|it| module.function(it).split().clone());
    let def = module.function_mut(import);
    def.linkage = Linkage::Internal;
    def.flags |= FunctionFlags::INLINE;
    let body = module.add_body(import);
    let params = module.region(body).params().to_vec();
    let mut builder = Builder::new(module, Cursor::End(body));
    let arguments = cast_each(&mut builder, params, theirs.params());
    let callee = [Attr::Callee(definition)];
    let call = builder.inst(NewInst::new(Op::Call, &arguments, theirs.results()).attrs(&callee));
    let results = builder.module.inst(call).results().to_vec();
    let results = cast_each(&mut builder, results, ours.results());
    builder.effect(Op::Return, &results, &[]);
}

fn cast_each(builder: &mut Builder<'_>, mut values: Vec<Value>, types: &[Type]) -> Vec<Value> {
    for (value, &ty) in values.iter_mut().zip(types) {
        if builder.module.type_of(*value) != ty {
            *value = builder.value(Op::Cast, &[*value], &[], ty);
        }
    }
    values
}
