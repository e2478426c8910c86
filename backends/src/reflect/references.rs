//! What the forward-declared pointers in structs point to, which is how GLSL's buffer references
//! arrive. No IR type is recursive, so such a pointer is untyped in memory. An annotation
//! gives its pointee, and in IR that has none, the cast that follows a load does.

use hashbrown::HashMap;
use spv2ir_ir::{self as ir, InstRef, Module, Op};
use spv2ir_passes::rewrite::query;

use super::{BaseType, Error, Reflector};

/// A struct, and the position of a member.
type Place = (ir::Type, u32);

impl Reflector<'_> {
    /// Gives a pointee to each such pointer. That may add structs, which may
    /// hold more of them.
    pub(super) fn resolve_references(&mut self) -> Result<(), Error> {
        let module = self.module;
        let mut pointees: HashMap<Place, ir::Type> = HashMap::new();
        for (place, pointee) in module.insts().filter_map(|inst| reference(module, inst)) {
            pointees.entry(place).or_insert(pointee);
        }
        let mut index = 0;
        while let Some(&holder) = self.struct_types.get(index) {
            for position in 0..self.structs[index].members.len() {
                let cast = pointees.get(&(holder, position as u32)).copied();
                let Some(target) = module.declared_pointee(holder, position as u32).or(cast) else {
                    continue;
                };
                let target = self.pointee(target)?;
                let member = &mut self.structs[index].members[position];
                if let BaseType::Pointer { pointee, .. } = &mut member.ty.base {
                    *pointee = Some(target);
                }
            }
            index += 1;
        }
        Ok(())
    }
}

/// The member whose untyped pointer an instruction casts, and the pointee that it gives it.
fn reference(module: &Module, cast: InstRef<'_>) -> Option<(Place, ir::Type)> {
    let source = |inst: InstRef<'_>| module.producer(*inst.operands().first()?);
    let load = source(Some(cast).filter(|it| it.op() == Op::Cast)?)?;
    if load.op() != Op::Load || !module.type_of(load.result()).is_untyped_pointer() {
        return None;
    }
    let mut steps = std::iter::successors(source(load), |&step| source(step));
    let member = steps.find(|step| step.op() != Op::Index).filter(|it| it.op() == Op::Member)?;
    let pointee = |pointer| query::pointee(module, pointer);
    Some(((pointee(member.operands()[0])?, member.index()?), pointee(cast.result())?))
}
