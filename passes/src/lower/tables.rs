//! Constant tables to constant memory.
//!
//! Compilers give an indexed constant array to each invocation as a variable that it fills in. Such
//! a table is an object whose stores all write constants at constant indices, and never disagree.
//! Where the stores stand does not matter, since a read before them may give anything.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Constant, Def, Inst, InstRef, Linkage, Module, Op, Space, Substitution, Type,
    TypeTraits, Value,
};

use crate::Error;
use crate::rewrite::query::{
    bodies, is_object, is_observable, pointee, require_specialized, signed_index,
};
use crate::rewrite::swept;
use crate::rewrite::walk::for_each_non_arithmetic;

/// A table may have this many leaves for each that is stored. The others are zero.
const MAX_LEAVES_PER_STORE: usize = 4;

/// Replaces each local or private aggregate that only ever holds one constant with a variable in
/// constant memory. Run it after `-O` and before [`Addresses`](super::Addresses).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tables {}

/// The member and element numbers that lead to a leaf.
type Path = SmallVec<[u32; 4]>;

/// What the code does with an object.
#[derive(Default)]
struct Object {
    leaves: BTreeMap<Path, Value>,
    /// The object that is copied over all of it.
    source: Option<Value>,
    writes: Vec<Inst>,
    derefs: Vec<Value>,
    is_read: bool,
    is_no_table: bool,
}

impl Tables {
    /// Runs it, and returns whether it changed the module.
    pub fn run(&self, module: &mut Module) -> Result<bool, Error> {
        require_specialized(module, "lower-tables")?;
        let is_changed = self.run_unswept(module)?;
        Ok(swept(module, is_changed))
    }

    /// The same, where a later step removes the derefs of the stores.
    pub(crate) fn run_unswept(&self, module: &mut Module) -> Result<bool, Error> {
        let objects = survey(module);
        let mut tables = Vec::new();
        for (&pointer, object) in objects.iter().filter(|(_, it)| it.is_read && !it.is_no_table) {
            tables.push((pointer, object));
        }
        tables.sort_unstable_by_key(|(pointer, _)| pointer.index());
        let tables: Vec<_> = (tables.into_iter())
            .filter_map(|(it, object)| Some((it, object, content(module, it, &objects)?)))
            .collect();
        if tables.is_empty() {
            return Ok(false);
        }
        let (mut variables, mut substitution) = (HashMap::new(), Substitution::new());
        for &(pointer, object, constant) in &tables {
            let ty = pointee(module, pointer);
            let variable = match variables.get(&(ty, constant)) {
                Some(&variable) => variable,
                None => module.add_variable(Space::Constant, ty)?,
            };
            variables.insert((ty, constant), variable);
            let (name, align) = match module.def(pointer) {
                Def::Variable(old) => {
                    (module.variable(old).name, module.variable(old).qualifiers.align)
                }
                _ => {
                    (module.value_name(pointer), module.producer(pointer).and_then(InstRef::align))
                }
            };
            let def = module.variable_mut(variable);
            (def.name, def.initializer) = (name, Some(constant));
            def.qualifiers.align = def.qualifiers.align.max(align);
            def.qualifiers.access |= Access::READ_ONLY;
            substitution.replace(pointer, def.pointer());
            object.writes.iter().for_each(|&write| module.remove(write));
            for &deref in &object.derefs {
                module.set_type(deref, module.type_of(deref).in_space(Space::Constant));
            }
        }
        bodies(module).into_iter().for_each(|body| substitution.apply_in(module, body));
        remove_objects(module, tables.iter().map(|table| table.0));
        module.check_room(0)?;
        Ok(true)
    }
}

fn remove_objects(module: &mut Module, pointers: impl Iterator<Item = Value>) {
    let mut removed = hashbrown::HashSet::new();
    for pointer in pointers {
        match module.def(pointer) {
            Def::Result(local) => module.remove(local),
            Def::Variable(variable) => {
                module.remove_variable(variable);
                removed.insert(variable);
            }
            _ => {}
        }
    }
    for entry in &mut module.entry_points {
        entry.interface.retain(|it| !removed.contains(it));
    }
}

fn is_candidate(module: &Module, pointer: Value) -> bool {
    let is_data = |ty| {
        module.types.is_aggregate(ty) && !module.types.traits(ty).intersects(TypeTraits::PROTECTED)
    };
    let is_internal = match module.def(pointer) {
        Def::Variable(variable) => module.variable(variable).linkage == Linkage::Internal,
        _ => true,
    };
    is_object(module, pointer) && is_internal && pointee(module, pointer).is_some_and(is_data)
}

fn survey(module: &Module) -> HashMap<Value, Object> {
    let mut objects = HashMap::<Value, Object>::new();
    let mut note_uses = |inst: InstRef<'_>| {
        for (position, &operand) in inst.operands().iter().enumerate() {
            let ty = module.type_of(operand);
            if ty.points_into(Space::Function) || ty.points_into(Space::Private) {
                let root = module.deref_root(operand);
                if objects.contains_key(&root) || is_candidate(module, root) {
                    let object = objects.entry(root).or_default();
                    object.is_no_table |= object.note(module, inst, position).is_none();
                }
            }
        }
    };
    bodies(module).into_iter().for_each(|it| for_each_non_arithmetic(module, it, &mut note_uses));
    if !objects.is_empty() {
        let constants = module.constants().filter_map(|it| module.as_constant(it));
        let mut pin = |pointer: &Value| objects.get_mut(pointer).map(|it| it.is_no_table = true);
        constants.for_each(|it| it.parts().iter().filter_map(&mut pin).for_each(drop));
        module.variables().filter_map(|(_, def)| pin(&def.initializer?)).for_each(drop);
    }
    objects
}

impl Object {
    /// Notes a use, unless a table can have none like it.
    fn note(&mut self, module: &Module, user: InstRef<'_>, position: usize) -> Option<()> {
        let operands = user.operands();
        match (user.op(), position) {
            _ if self.is_no_table || is_observable(user) => return None,
            (Op::Member | Op::Index, 0) => self.derefs.push(user.result()),
            (Op::Load, 0) | (Op::Copy, 1) => self.is_read = true,
            (Op::Store, 0) => {
                let value = operands[1];
                module.as_constant(value)?;
                let held = *self.leaves.entry(path(module, operands[0])?).or_insert(value);
                (held == value).then_some(())?;
                self.writes.push(user.id());
            }
            (Op::Copy, 0) if is_object(module, operands[0]) => {
                (*self.source.get_or_insert(operands[1]) == operands[1]).then_some(())?;
                self.writes.push(user.id());
            }
            _ => return None,
        }
        Some(())
    }
}

/// The path to a whole leaf, if it is constant and inside the object.
fn path(module: &Module, mut pointer: Value) -> Option<Path> {
    let mut path = Path::new();
    while let Some(step) = module.producer(pointer).filter(|it| it.op() != Op::Local) {
        pointer = step.operands()[0];
        let index = step.index().or_else(|| signed_index(module, step.operands()[1]))?;
        (index < module.types.child_count(pointee(module, pointer)?)?).then_some(())?;
        path.push(index);
    }
    path.reverse();
    Some(path)
}

/// The constant that an object holds whenever it holds anything.
fn content(module: &mut Module, pointer: Value, objects: &HashMap<Value, Object>) -> Option<Value> {
    let initializer = |pointer| match module.def(pointer) {
        Def::Variable(variable) => module.variable(variable).initializer,
        _ => None,
    };
    let (object, ty) = (&objects[&pointer], pointee(module, pointer)?);
    match (initializer(pointer), object.source, object.leaves.len()) {
        (Some(constant), None, 0) => Some(constant),
        (None, Some(source), 0) => {
            let is_fixed =
                objects.get(&source).is_some_and(|it| !it.is_no_table && it.writes.is_empty())
                    || module.type_of(source).points_into(Space::Constant);
            initializer(source).filter(|_| is_fixed)
        }
        (None, None, stores)
            if module.types.weight(ty) as usize <= stores * MAX_LEAVES_PER_STORE =>
        {
            Some(assemble(module, ty, &mut Path::new(), &object.leaves))
        }
        _ => None,
    }
}

fn assemble(
    module: &mut Module,
    ty: Type,
    path: &mut Path,
    leaves: &BTreeMap<Path, Value>,
) -> Value {
    if let Some(leaf) = module.types.value_type(ty) {
        return leaves.get(path).copied().unwrap_or_else(|| module.zero(leaf));
    }
    let mut children = Vec::new();
    for index in 0..module.types.child_count(ty).unwrap_or(0) {
        let Some((child, _)) = module.types.child(ty, index) else { break };
        path.push(index);
        children.push(assemble(module, child, path, leaves));
        path.pop();
    }
    module.constant(ty, Constant::Aggregate(&children))
}
