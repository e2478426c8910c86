//! Makes the alignment that a checked access of a shader states true, whatever the shader does.

use spv2ir_ir::{Builder, Def, Module, Op, Value};

use super::Lowering;
use super::limits::is_confined;
use super::place::is_bound;
use crate::rewrite::query::is_object;

/// The most instructions that are looked at to learn an offset's alignment.
const MAX_STEPS: u32 = 64;

impl Lowering<'_> {
    /// As much of a stated alignment as the base has. `natural` is the size of the scalars.
    pub(super) fn vouch(&self, module: &mut Module, base: Value, stated: u32, natural: u32) -> u32 {
        let ty = module.type_of(base);
        let needed = stated.min(natural);
        if is_bound(ty) {
            return stated.min(self.options.buffer_align).max(needed);
        }
        if is_confined(ty) && !matches!(module.def(base), Def::Variable(_)) {
            return stated.min(match is_object(module, base) {
                true => self.base_align(module, base),
                false => self.confined_align(module, base),
            });
        }
        // An untyped pointer may see a variable as a wider type than it was declared with.
        let objects = if is_object(module, base) { &[base] } else { self.travellers.targets(ty) };
        objects.iter().fold(stated, |align, &object| {
            let has = self.base_align(module, object);
            if let (Def::Variable(variable), true) = (module.def(object), has < needed) {
                module.variable_mut(variable).qualifiers.align = Some(needed);
            }
            align.min(has.max(needed))
        })
    }

    /// The alignment of a pointer to function or private memory that goes on as a value.
    pub(super) fn confined_align(&self, module: &Module, pointer: Value) -> u32 {
        match self.has_misaligned_layouts {
            true => 1,
            false => module.pointee_traits(module.type_of(pointer)).scalar_align(),
        }
    }
}

/// An offset, rounded down unless it is known to be a multiple of `align`.
pub(super) fn aligned(b: &mut Builder<'_>, offset: Value, align: u32) -> Value {
    match known_align(b.module, offset, align) == align {
        true => offset,
        false => b.and(offset, -i64::from(align)),
    }
}

/// The greatest power of two, up to `most`, that an offset is known to be a multiple of.
pub(super) fn known_align(module: &Module, offset: Value, most: u32) -> u32 {
    1 << low_zeros(module, offset, &mut { MAX_STEPS }).min(most.trailing_zeros())
}

/// How many of an integer's lowest bits are sure to be zero.
fn low_zeros(module: &Module, value: Value, steps: &mut u32) -> u32 {
    if let Some(bits) = module.as_scalar(value) {
        return bits.trailing_zeros();
    }
    let Some(inst) = module.producer(value).filter(|_| *steps > 0) else { return 0 };
    *steps -= 1;
    let mut operand = |position: usize| low_zeros(module, inst.operands()[position], steps);
    let constant = inst.operands().get(1).and_then(|&it| module.as_scalar(it));
    match (inst.op(), constant) {
        (Op::IMul | Op::And, Some(bits)) if bits.trailing_zeros() > 0 => bits.trailing_zeros(),
        (Op::Shl, Some(count @ ..8)) => count as u32,
        (Op::IAdd | Op::ISub | Op::UMin, _) => operand(1).min(operand(0)),
        (Op::SConvert | Op::UConvert, _) => operand(0),
        _ => 0,
    }
}
