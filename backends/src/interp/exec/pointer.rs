//! The ops that make, compare and measure pointers.

use spv2ir_ir::{InstRef, Op, Space, Type, TypeKind};
use spv2ir_passes::rewrite::query::is_descriptor_array;

use super::{Handler, Machine, handle_of};
use crate::interp::error::Result;
use crate::interp::memory::{DESCRIPTOR_BYTES, Pointer, Role};
use crate::interp::program::Register;

pub(super) fn handler(op: Op) -> Option<Handler> {
    Some(match op {
        Op::IntToPtr => |machine, inst, _| {
            machine.define(inst, |m, lane| Ok(m.memory.pointer(m.operand(inst, 0, lane)).0))
        },
        Op::PtrToInt | Op::BufferAddress => {
            |machine, inst, _| machine.define(inst, |m, lane| Ok(m.address(inst, 0, lane)))
        }
        Op::PtrEq => |machine, inst, _| {
            machine.define(inst, |m, lane| {
                Ok((m.address(inst, 0, lane) == m.address(inst, 1, lane)).into())
            })
        },
        Op::PtrDiff => difference,
        Op::TryCast => |machine, inst, pointer| {
            let space = machine.module.type_of(inst.result()).space();
            machine.define(inst, |m, lane| {
                let pointer = m.pointer(pointer, lane);
                Ok(if Some(m.memory.object(pointer).space) == space { pointer.0 } else { 0 })
            })
        },
        Op::BufferStart => |machine, inst, pointer| {
            machine.define(inst, |m, lane| {
                Ok(Pointer::to(m.pointer(pointer, lane).tamed().object()).0)
            })
        },
        Op::BufferSize => |machine, inst, pointer| {
            machine.define(inst, |m, lane| m.memory.size(m.pointer(pointer, lane)))
        },
        Op::InBuffer => |machine, inst, pointer| {
            machine.define(inst, |m, lane| {
                let end = m.operand(inst, 1, lane) + u64::from(inst.stride().unwrap_or(1).max(1));
                Ok((end <= m.memory.size(m.pointer(pointer, lane))?).into())
            })
        },
        Op::ArrayLength => array_length,
        Op::Descriptor => descriptor,
        _ => return None,
    })
}

impl Machine<'_> {
    fn address(&self, inst: InstRef<'_>, position: usize, lane: usize) -> u64 {
        self.memory.address(Pointer(self.operand(inst, position, lane)))
    }

    pub(super) fn pointee(&self, inst: InstRef<'_>, position: usize) -> Type {
        let pointer = self.module.type_of(inst.operands()[position]);
        self.module.types.pointee(pointer).unwrap_or(Type::BOOL)
    }

    /// What is bound at the descriptor that a pointer into a binding has reached.
    pub(super) fn follow_descriptor(&mut self, pointer: Pointer) -> Result<Option<Pointer>> {
        let Role::Binding { set, binding } = self.memory.object(pointer).role else {
            return Ok(None);
        };
        match u32::try_from(pointer.offset() / i64::from(DESCRIPTOR_BYTES)) {
            Ok(index) if pointer == pointer.tamed() => {
                self.memory.descriptor(set, binding, index).map(Some)
            }
            _ => Err(self.memory.fault(pointer.stray_if(true), 0)),
        }
    }
}

fn difference(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let stride = i64::from(inst.stride().unwrap_or(1).max(1));
    machine.define(inst, |m, lane| {
        let bytes = m.address(inst, 0, lane).wrapping_sub(m.address(inst, 1, lane));
        Ok((bytes as i64 / stride) as u64)
    })
}

fn array_length(machine: &mut Machine<'_>, inst: InstRef<'_>, block: Register) -> Result {
    let types = &machine.module.types;
    let array = types.members(machine.pointee(inst, 0))[inst.index().unwrap_or(0) as usize];
    machine.define(inst, |m, lane| {
        let start = m.pointer(block, lane).advance(array.offset().into());
        let bytes = m.memory.size(start)?.saturating_sub(start.offset() as u64);
        Ok(bytes.checked_div(types.stride(array.ty).into()).unwrap_or(0))
    })
}

fn descriptor(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (set, binding) = (inst.set().unwrap_or(0), inst.binding().unwrap_or(0));
    let ty = machine.module.type_of(inst.result());
    // What a call is passed: a pointer to a handle, or to an array of descriptors.
    if ty.points_into(Space::Resource) || is_descriptor_array(&machine.module.types, ty) {
        let first = machine.memory.binding(set, binding)?;
        return machine.define(inst, |m, lane| {
            let index = m.operand(inst, 0, lane) as u32;
            Ok(first.advance(i64::from(index) * i64::from(DESCRIPTOR_BYTES)).0)
        });
    }
    let is_buffer = ty.is_pointer();
    machine.define(inst, |m, lane| {
        let bound = m.memory.descriptor(set, binding, m.operand(inst, 0, lane) as u32)?;
        Ok(if is_buffer { bound.0 } else { handle_of(bound) })
    })
}

/// `index` into an array of blocks. An array of arrays takes its descriptors row by row.
pub(in crate::interp) fn pick_descriptor(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    base: Register,
) -> Result {
    let (types, array) = (&machine.module.types, machine.pointee(inst, 0));
    let length = |ty: Type| match types.kind(ty) {
        TypeKind::Array(array) => Some(array.length.map_or(i64::MAX, i64::from)),
        _ => None,
    };
    let elements = std::iter::successors(types.element(array), |&ty| types.element(ty));
    let row = elements.map_while(length).reduce(i64::saturating_mul);
    let (bound, scalar) = (length(array).unwrap_or(0), machine.scalar(inst.operands()[1]));
    machine.define(inst, |m, lane| {
        let (base, index) = (m.pointer(base, lane), scalar.sign_extend(m.operand(inst, 1, lane)));
        let stride = match m.memory.object(base).role {
            Role::Binding { .. } => row.unwrap_or(1).saturating_mul(DESCRIPTOR_BYTES.into()),
            _ => types.stride(array).into(),
        };
        let picked =
            base.advance(index.saturating_mul(stride)).stray_if(!(0..bound).contains(&index));
        // A stray pointer is an error only if it is used.
        let is_final = row.is_none() && picked == picked.tamed();
        Ok(if is_final { m.follow_descriptor(picked)?.unwrap_or(picked) } else { picked }.0)
    })
}
