//! Lists the open constants that values and types depend on.

use hashbrown::HashSet;

use crate::{Module, Open, Type, TypeKind, TypeTraits, Value};

/// Finds open constants without recursion on their depth. It gives each only once, after those that
/// it is computed from, so any number of calls take linear time together.
#[derive(Clone, Debug, Default)]
pub struct OpenWalk {
    values: HashSet<Value>,
    types: HashSet<Type>,
}

impl OpenWalk {
    /// The new ones among `root` and all that it is computed from.
    pub fn value(&mut self, module: &Module, root: Value) -> Vec<Value> {
        let mut found = Vec::new();
        self.add_value(module, root, &mut found);
        found
    }

    /// The new ones behind the sizes in a type, and in all that it points to.
    pub fn ty(&mut self, module: &Module, ty: Type) -> Vec<Value> {
        let mut found = Vec::new();
        if module.types.all_traits().contains(TypeTraits::OPEN_SIZE) {
            self.add_type(module, ty, &mut found);
        }
        found
    }

    fn add_value(&mut self, module: &Module, root: Value, found: &mut Vec<Value>) {
        let mut pending = vec![(root, false)];
        while let Some((value, has_operands)) = pending.pop() {
            let open = module.values.contains(value).then(|| module.as_open(value)).flatten();
            if has_operands {
                found.push(value);
            } else if let Some(open) = open.filter(|_| self.values.insert(value)) {
                pending.push((value, true));
                pending.extend(Open::operands(open).iter().rev().map(|&it| (it, false)));
            }
        }
    }

    fn add_type(&mut self, module: &Module, ty: Type, found: &mut Vec<Value>) {
        if ty.is_numeric() || !self.types.insert(ty) {
            return;
        }
        let (types, kind) = (&module.types, module.types.kind(ty));
        kind.open_sizes().for_each(|size| self.add_value(module, size, found));
        let inner = if let TypeKind::Array(array) = kind { Some(array.element) } else { None };
        for part in types.members(ty).iter().map(|it| it.ty).chain(inner).chain(types.pointee(ty)) {
            self.add_type(module, part, found);
        }
    }
}
