//! Follows each handle and texel pointer to the numbers that stand for it.
//!
//! A handle that was bound or passed in is one address. What an op derives from such handles is
//! two numbers, which no one value can hold, so those ops must all end up unused.

use hashbrown::HashMap;
use spv2ir_ir::{
    Builder, Class, Constant, Flags, Inst, InstBuf, InstRef, Module, NewInst, Op, Space, TypeKind,
    Value,
};

use super::descriptor::SamplerDescriptor;
use super::{ordering, refusal};
use crate::Error;
use crate::rewrite::query::pointee;

pub(super) fn derives(op: Op) -> bool {
    matches!(op, Op::SampledImage | Op::ImageOf | Op::ImageView | Op::TexelPointer)
}

/// Whether an instruction gives a handle or a texel pointer that is one of its operands.
pub(super) fn passes_on(module: &Module, inst: InstRef<'_>) -> bool {
    matches!(inst.op(), Op::Escape | Op::Select | Op::Cast)
        && matches!(
            module.types.kind(module.type_of(inst.result())),
            TypeKind::Image(_) | TypeKind::SampledImage(_) | TypeKind::Pointer(Space::Texel, _)
        )
}

/// Whether something derived goes to a call, to memory or to a phi.
pub(super) fn any_travels(module: &Module) -> bool {
    let is_derived = |&value: &Value| module.producer(value).is_some_and(|it| derives(it.op()));
    module.insts().any(|inst| {
        inst.info().class != Class::Texture
            && !derives(inst.op())
            && ordering::at_offset(inst.op()).is_none()
            && !passes_on(module, inst)
            && inst.operands().iter().any(is_derived)
    })
}

#[derive(Default)]
pub(super) struct Handles {
    /// For a handle, the addresses of its image and its sampler. For a texel pointer, its address
    /// and the bytes that may be touched there.
    parts: HashMap<Value, [Value; 2]>,
    /// The instructions that made those, in order.
    derivations: Vec<Inst>,
}

impl Handles {
    pub fn known(&self, value: Value) -> Option<[Value; 2]> {
        self.parts.get(&value).copied()
    }

    pub fn define(&mut self, module: &Module, inst: &InstBuf, parts: [Value; 2]) {
        self.parts.insert(module.inst(inst.id()).result(), parts);
        self.derivations.push(inst.id());
    }

    /// The addresses for an operand of `user`, which is a handle or points to one.
    pub fn addresses(&self, b: &mut Builder<'_>, user: &InstBuf, position: usize) -> [Value; 2] {
        let (mut handle, flags) = (user.operands()[position], user.flags() & Flags::NON_UNIFORM);
        let ty = b.module.environment().address_type();
        if let Some(parts) = self.known(handle) {
            return parts;
        }
        if let Some(Constant::Sampler(literal)) = b.module.as_constant(handle) {
            return [b.int(ty, SamplerDescriptor::literal_handle(literal) as i64); 2];
        }
        if let Some(pointee) = pointee(b.module, handle) {
            handle = b.fold(NewInst::new(Op::Load, &[handle], &[pointee]).flags(flags));
        }
        [b.results(NewInst::new(Op::HandleAddress, &[handle], &[ty]).flags(flags))[0]; 2]
    }

    /// Notes what an op that only pairs, parts or moves handles gives.
    pub fn follow(&mut self, b: &mut Builder<'_>, inst: &InstBuf) {
        let (operands, is_texel) = (inst.operands(), inst.ty().is_pointer());
        let known = |position: usize| self.known(operands[position]).is_some();
        let parts = match inst.op() {
            Op::SampledImage => [self.addresses(b, inst, 0)[0], self.addresses(b, inst, 1)[1]],
            Op::ImageOf | Op::ImageView => self.addresses(b, inst, 0),
            Op::Cast if known(0) => self.addresses(b, inst, 0),
            Op::Escape if known(0) => self.addresses(b, inst, 0).map(|part| b.escape(part)),
            Op::Select if if is_texel { known(1) && known(2) } else { known(1) || known(2) } => {
                let [then, otherwise] = [1, 2].map(|position| self.addresses(b, inst, position));
                [0, 1].map(|part| b.select(operands[0], then[part], otherwise[part]))
            }
            _ => return,
        };
        self.define(b.module, inst, parts);
    }

    /// Removes the derivations, once the ops that used them are gone.
    pub fn finish(self, module: &mut Module) -> Result<(), Error> {
        let mut uses = vec![0_u32; module.value_count()];
        module.insts().flat_map(|it| it.operands()).for_each(|value| uses[value.index()] += 1);
        for inst in self.derivations.into_iter().rev() {
            let view = module.inst(inst);
            if uses[view.result().index()] != 0 {
                let op = view.op();
                return Err(refusal(format_args!(
                    "the result of `{op}` goes through a phi, a call or memory, and is no one address"
                )));
            }
            view.operands().iter().for_each(|value| uses[value.index()] -= 1);
            module.remove(inst);
        }
        Ok(())
    }
}
