//! Which open specialization constants a size depends on.

use hashbrown::HashMap;
use spv2ir_ir::{self as ir, Open, OpenWalk, Space, TypeTraits, Value};
use spv2ir_passes::analysis::Usage;

use super::{Error, Reflector};

/// The sorted ids behind each open constant and each type so far.
#[derive(Default)]
pub(super) struct Dependencies {
    walk: OpenWalk,
    values: HashMap<Value, Vec<u32>>,
    types: HashMap<ir::Type, Vec<u32>>,
}

impl Reflector<'_> {
    /// The ids behind each of a list of sizes, or an empty list if none is open.
    pub(super) fn constants_of_each(
        &mut self,
        sizes: impl IntoIterator<Item = Option<Value>>,
    ) -> Result<Vec<Vec<u32>>, Error> {
        let each = sizes.into_iter().map(|it| it.map_or(Ok(Vec::new()), |it| self.behind(it)));
        let lists = each.collect::<Result<Vec<_>, _>>()?;
        Ok(if lists.iter().all(Vec::is_empty) { Vec::new() } else { lists })
    }

    /// The ids behind the size of a type.
    pub(super) fn size_constants(&mut self, ty: Option<ir::Type>) -> Result<Vec<u32>, Error> {
        let types = &self.module.types;
        let Some(ty) = ty.filter(|&ty| types.traits(ty).contains(TypeTraits::OPEN_SIZE)) else {
            return Ok(Vec::new());
        };
        let mut ids = self.dependencies.types.get(&ty).cloned().unwrap_or_default();
        if ids.is_empty() {
            for size in types.kind(ty).open_sizes() {
                ids.extend(self.behind(size)?);
            }
            for part in types.members(ty).iter().map(|it| it.ty).chain(types.element(ty)) {
                ids.extend(self.size_constants(Some(part))?);
            }
        }
        let ids = self.sorted(ids)?;
        Ok(self.dependencies.types.entry(ty).or_insert(ids).clone())
    }

    pub(super) fn workgroup_memory_constants(&mut self, usage: &Usage) -> Result<Vec<u32>, Error> {
        let (module, mut ids) = (self.module, Vec::new());
        let variables = usage.variables().iter().map(|&(variable, _)| module.variable(variable));
        for def in variables.filter(|def| def.space() == Space::Workgroup) {
            ids.extend(self.size_constants(def.ty())?);
        }
        self.sorted(ids)
    }

    fn behind(&mut self, root: Value) -> Result<Vec<u32>, Error> {
        let module = self.module;
        for value in self.dependencies.walk.value(module, root) {
            let open = module.as_open(value);
            let operands = open.map_or(&[][..], Open::operands).iter();
            let inherited = operands.filter_map(|it| self.dependencies.values.get(it)).flatten();
            let ids = self.sorted(inherited.copied().chain(open.and_then(Open::id)).collect())?;
            self.dependencies.values.insert(value, ids);
        }
        self.sorted(self.dependencies.values.get(&root).cloned().unwrap_or_default())
    }

    /// Pays for a list of ids, and gives each once.
    fn sorted(&mut self, mut ids: Vec<u32>) -> Result<Vec<u32>, Error> {
        self.spend(size_of_val(ids.as_slice()))?;
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }
}
