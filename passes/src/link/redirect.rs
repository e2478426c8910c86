//! Points the module's own code at the definitions of what it imports.

use hashbrown::HashMap;
use spv2ir_ir::{
    Attr, Builder, Constant, Cursor, Def, Function, FunctionFlags, Inst, InstRef, Linkage, Module,
    NewInst, Op, Type, Value, Variable,
};

/// What stands for each import of the module.
#[derive(Default)]
pub(super) struct Redirections {
    pub functions: HashMap<Function, Function>,
    pub variables: HashMap<Variable, Variable>,
    values: HashMap<Value, Value>,
}

impl Redirections {
    /// Replaces each use of the imports.
    pub fn apply(&mut self, module: &mut Module) {
        let insts: Vec<Inst> = module.insts().map(InstRef::id).collect();
        for inst in insts {
            for position in 0..module.inst(inst).operands().len() {
                let operand = module.inst(inst).operands()[position];
                module.operands_mut(inst)[position] = self.value(module, operand);
            }
            for attr in module.attrs_mut(inst) {
                if let Attr::Callee(callee) = attr {
                    *callee = *self.functions.get(callee).unwrap_or(callee);
                }
            }
        }
        let initializers = module.variables().filter_map(|(it, def)| Some((it, def.initializer?)));
        for (variable, initializer) in initializers.collect::<Vec<_>>() {
            module.variable_mut(variable).initializer = Some(self.value(module, initializer));
        }
        for entry in &mut module.entry_points {
            entry.interface.retain(|variable| !self.variables.contains_key(variable));
        }
    }

    /// The recursion follows an aggregate's type.
    fn value(&mut self, module: &mut Module, value: Value) -> Value {
        let ty = module.type_of(value);
        match module.def(value) {
            Def::Variable(variable) => match self.variables.get(&variable) {
                Some(&definition) => module.variable_address(definition, ty),
                None => value,
            },
            Def::Constant(constant) if !constant.parts().is_empty() => {
                if let Some(&known) = self.values.get(&value) {
                    return known;
                }
                let mut parts = constant.parts().to_vec();
                // This one holds no borrow of the module.
                let model = match constant {
                    Constant::Repeat(child) => Constant::Repeat(child),
                    Constant::Address(base, offset) => Constant::Address(base, offset),
                    _ => Constant::Aggregate(&[]),
                };
                parts.iter_mut().for_each(|part| *part = self.value(module, *part));
                *self.values.entry(value).or_insert(module.constant_with_parts(ty, model, &parts))
            }
            _ => value,
        }
    }
}

/// Gives `import` a body that calls `definition`.
pub(super) fn write_adapter(module: &mut Module, import: Function, definition: Function) {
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
