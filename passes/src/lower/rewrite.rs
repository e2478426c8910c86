//! The walk that every lowering shares.

use smallvec::SmallVec;
use spv2ir_ir::{
    Attr, Class, Event, Flags, Inst, InstRef, Module, NewInst, Op, Properties, Region, Roles,
    Substitution, Type, Value, Walk,
};

use crate::Error;
use crate::support::{Values, bodies, inherit_name};

/// What stands for an instruction's results, or none when the instruction stays.
pub(super) type Lowered = Result<Option<Values>, Error>;

/// The replacement of an instruction that has one result.
pub(super) fn replaced_by(value: Value) -> Lowered {
    Ok(Some(Values::from_slice(&[value])))
}

/// A copy of an instruction, which can be read while the module changes.
#[derive(Clone)]
pub(super) struct Old {
    pub op: Op,
    pub operands: Values,
    pub results: SmallVec<[Type; 2]>,
    pub attrs: SmallVec<[Attr; 4]>,
    pub flags: Flags,
}

impl Old {
    pub fn of(module: &Module, inst: Inst) -> Self {
        let inst = module.inst(inst);
        Self {
            op: inst.op(),
            operands: inst.operands().into(),
            results: inst.results().iter().map(|&result| module.type_of(result)).collect(),
            attrs: inst.attrs().into(),
            flags: inst.flags(),
        }
    }

    pub fn as_new(&self) -> NewInst<'_> {
        NewInst::new(self.op, &self.operands, &self.results).attrs(&self.attrs).flags(self.flags)
    }

    /// Sets, or removes, the optional operand that has this role.
    pub fn set_operand(&mut self, role: Roles, value: Option<Value>) {
        let mut roles = Roles::empty();
        self.attrs.retain(|attr| match *attr {
            Attr::Roles(present) => {
                roles = present;
                false
            }
            _ => true,
        });
        let earlier = (roles.bits() & (role.bits() - 1)).count_ones() as usize;
        let position = self.op.info().operands.len() + earlier;
        if roles.contains(role) {
            self.operands.remove(position);
        }
        self.operands.insert_many(position, value);
        roles.set(role, value.is_some());
        self.attrs.insert_many(0, (!roles.is_empty()).then_some(Attr::Roles(roles)));
    }
}

/// Offers every instruction to `lower`, which may write a replacement before it. A replacement's
/// instructions are offered in turn, so each must be simpler than what it replaces.
pub(super) fn rewrite(
    module: &mut Module,
    lower: impl FnMut(&mut Module, Inst) -> Lowered,
) -> Result<bool, Error> {
    rewrite_in(module, &bodies(module), lower)
}

/// [`rewrite`] for some functions' bodies.
pub(super) fn rewrite_in(
    module: &mut Module,
    bodies: &[Region],
    mut lower: impl FnMut(&mut Module, Inst) -> Lowered,
) -> Result<bool, Error> {
    let (mut substitution, mut pending, mut changed) =
        (Substitution::new(), Vec::new(), Vec::new());
    for &body in bodies {
        let mut walk = Walk::new(body);
        while let Some(event) = walk.step(module) {
            pending.extend(if let Event::Inst(inst) = event { Some(inst) } else { None });
            while let Some(inst) = pending.pop() {
                substitution.apply(module, inst);
                let before = module.inst(inst).prev();
                let Some(values) = lower(module, inst)? else { continue };
                module.check_room(0)?;
                queue_between(module, before, inst, &mut pending);
                for (position, value) in values.into_iter().enumerate() {
                    let old = module.inst(inst).results()[position];
                    inherit_name(module, old, value);
                    substitution.replace(old, value);
                }
                module.remove(inst);
                changed.extend((changed.last() != Some(&body)).then_some(body));
            }
        }
    }
    sweep(module, &changed);
    Ok(!changed.is_empty())
}

/// Pushes all that lies after `before` and before `end`, so that it pops in the order of the text.
fn queue_between(module: &Module, before: Option<Inst>, end: Inst, pending: &mut Vec<Inst>) {
    let mut next = module.inst(end).prev();
    while let Some(inst) = next.filter(|_| next != before).map(|inst| module.inst(inst)) {
        let start = pending.len();
        let inner = inst.regions().iter().flat_map(|&region| module.insts_in(region));
        pending.extend([inst].into_iter().chain(inner).map(InstRef::id));
        pending[start..].reverse();
        next = inst.prev();
    }
}

/// Removes the arithmetic and the derefs that lowering has left unused.
pub(super) fn sweep(module: &mut Module, bodies: &[Region]) {
    let mut is_used = vec![false; if bodies.is_empty() { 0 } else { module.value_count() }];
    for &body in bodies {
        let insts: Vec<Inst> = module.insts_in(body).map(InstRef::id).collect();
        for id in insts.into_iter().rev() {
            let inst = module.inst(id);
            let is_glue = inst.op() == Op::Escape
                || matches!(inst.info().class, Class::Alu | Class::Deref | Class::Memory)
                    && inst.op().is(Properties::PURE);
            if is_glue && !is_used[inst.result().index()] {
                module.remove(id);
            } else {
                inst.operands().iter().for_each(|operand| is_used[operand.index()] = true);
            }
        }
    }
}
