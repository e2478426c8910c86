//! The initializers of private variables as code, since scratch memory starts with no content.

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Access, Builder, Cursor, Function, Inst, InstRef, Linkage, Module, Op, Space, Value, Values,
    Variable,
};

use crate::Error;
use crate::analysis::Usage;
use crate::rewrite::query::is_undef;
use crate::rewrite::{copy::store_constant, use_counts};

/// Has each entry point start by storing the initializers of the private variables that it uses.
pub(super) fn store_initializers(module: &mut Module) -> Result<bool, Error> {
    if module.variables().all(|(variable, _)| initial_value(module, variable).is_none()) {
        return Ok(false);
    }
    let copied = store_in_place_of_copies(module)?;
    // Another module's entry point may come to use what this one exports, and needs the values too.
    let is_library = module.functions().any(|(_, def)| def.linkage.is_exported())
        || module.variables().any(|(_, def)| def.linkage.is_exported());
    let called: HashSet<Function> = module.insts().filter_map(InstRef::callee).collect();
    let (mut starts, mut stored) = (HashMap::new(), HashSet::new());
    for (position, stores) in initializers_of_each_entry_point(module)?.into_iter().enumerate() {
        let function = module.entry_points[position].function;
        if let Some(&start) = starts.get(&function) {
            module.entry_points[position].function = start;
            continue;
        }
        let is_callable =
            called.contains(&function) || module.function(function).linkage.is_exported();
        let needs_caller = is_callable && !stores.is_empty();
        let start = if needs_caller { add_caller(module, function)? } else { function };
        starts.insert(function, start);
        module.entry_points[position].function = start;
        let Some(body) = module.function(start).body() else { continue };
        let b = &mut Builder::new(module, Cursor::Start(body));
        for (variable, constant) in stores {
            let pointer = b.module.variable(variable).pointer();
            store_constant(b, pointer, constant, true)?;
            stored.insert(variable);
        }
    }
    for &variable in &stored {
        let def = module.variable_mut(variable);
        def.qualifiers.access -= Access::READ_ONLY;
        def.initializer = def.initializer.filter(|_| is_library);
    }
    Ok(copied || !stored.is_empty())
}

fn initializers_of_each_entry_point(module: &Module) -> Result<Vec<Vec<(Variable, Value)>>, Error> {
    let mut spent = 0;
    let mut initializers = |usage: Usage| {
        let used = usage.variables().iter();
        let found: Vec<_> =
            used.filter_map(|&(it, _)| Some((it, initial_value(module, it)?))).collect();
        spent += size_of_val(found.as_slice());
        module.check_size(spent)?;
        Ok(found)
    };
    Usage::try_of_each(module).map(|usage| initializers(usage?)).collect()
}

fn initial_value(module: &Module, variable: Variable) -> Option<Value> {
    let def = module.variable(variable);
    def.initializer.filter(|&it| def.space() == Space::Private && !is_undef(module, it))
}

/// A large `local` gets its first value by a copy from a private variable. Where that is the
/// variable's only use, the value goes straight to the `local`, and the variable takes no memory.
fn store_in_place_of_copies(module: &mut Module) -> Result<bool, Error> {
    let internal = module.variables().filter(|(_, def)| def.linkage == Linkage::Internal);
    let sources: HashMap<Value, Value> = internal
        .filter_map(|(variable, def)| Some((def.pointer(), initial_value(module, variable)?)))
        .collect();
    let mut uses = use_counts(module);
    let mut count = |values: &[Value]| values.iter().for_each(|&value| uses[value] += 1);
    module.variables().for_each(|(_, def)| count(def.initializer.as_slice()));
    module.constants().filter_map(|it| module.as_constant(it)).for_each(|it| count(it.parts()));
    let plain = module.insts_of(Op::Copy).filter(|inst| inst.attrs().is_empty());
    let copies: Vec<(Inst, Value, Value)> = plain
        .map(|inst| (inst.id(), inst.operands()[0], inst.operands()[1]))
        .filter(|&(_, to, _)| module.type_of(to).points_into(Space::Function))
        .filter(|&(_, _, from)| uses[from] == 1 && sources.contains_key(&from))
        .collect();
    for &(copy, to, from) in &copies {
        store_constant(&mut Builder::replacing(module, copy), to, sources[&from], true)?;
        module.remove(copy);
    }
    Ok(!copies.is_empty())
}

/// A function that only calls this one, for what must happen once and not at each call.
fn add_caller(module: &mut Module, callee: Function) -> Result<Function, Error> {
    let caller = module.add_function(module.function(callee).params.clone(), None)?;
    module.function_mut(caller).name = module.function(callee).name;
    let body = module.add_body(caller);
    let arguments: Values = module.region(body).params().into();
    let mut builder = Builder::new(module, Cursor::End(body));
    builder.call(&arguments, callee, &[]);
    builder.effect(Op::Return, &[], &[]);
    Ok(caller)
}
