//! Loads, stores and copies.

use spv2ir_ir::{InstRef, Space, Type};

use super::{BYTES_PER_STEP, Machine, Subgroup, lanes_of};
use crate::interp::error::Result;
use crate::interp::memory::{Memory, Pointer};
use crate::interp::program::{Content, Register, Shape};
use crate::interp::races::Access;

impl Machine<'_> {
    /// Checks a lane's access, and gives its position in memory.
    #[inline]
    pub(super) fn access(
        &mut self,
        pointer: Pointer,
        size: u64,
        lane: usize,
        access: Access,
    ) -> Result<usize> {
        let position = self.memory.locate(pointer, size, self.current.first + lane)?;
        if self.races.is_some() {
            self.check_race(pointer, position..position + size as usize, lane, access)?;
        }
        Ok(position)
    }

    /// The same for a value, which leaves alone what lies between its components.
    #[inline(always)]
    pub(super) fn access_value(
        &mut self,
        pointer: Pointer,
        shape: Shape,
        lane: usize,
        access: Access,
    ) -> Result<usize> {
        let position = self.memory.locate(pointer, shape.span(), self.current.first + lane)?;
        if self.races.is_some() {
            self.access_components(pointer, shape, lane, access)?;
        }
        Ok(position)
    }

    #[inline(never)]
    fn access_components(
        &mut self,
        pointer: Pointer,
        shape: Shape,
        lane: usize,
        access: Access,
    ) -> Result {
        let mut offsets = (0..shape.count).map(|index| i64::from(index) * i64::from(shape.stride));
        offsets.try_for_each(|offset| {
            self.access(pointer.advance(offset), shape.bytes.into(), lane, access).map(drop)
        })
    }

    /// A load that goes row by row, for when every lane takes part and nothing needs a report.
    fn quick_load(&mut self, pointer: Register, result: Register, shape: Shape) -> Option<()> {
        let Subgroup { active, present, first, .. } = self.current;
        if active != present || self.races.is_some() || shape.content != Content::Bits {
            return None;
        }
        let gather = match shape.bytes {
            4 => Memory::gather::<4>,
            8 => Memory::gather::<8>,
            _ => return None,
        };
        let (earlier, result) = self.current.split(result);
        let pointers = &earlier[pointer.words()][..present.count_ones() as usize];
        let mut rows = result.chunks_exact_mut(self.program.lanes).zip(0u32..);
        rows.try_for_each(|(row, index)| {
            gather(&self.memory, pointers, index.checked_mul(shape.stride)?, first, row)
        })
    }

    pub(super) fn load(&mut self, pointer: Register, result: Register, shape: Shape) -> Result {
        if self.quick_load(pointer, result, shape).is_some() {
            return Ok(());
        }
        let lanes = self.program.lanes;
        self.each_lane(|m, lane| {
            let start = m.access_value(m.pointer(pointer, lane), shape, lane, Access::Read)?;
            for index in 0..shape.count as usize {
                m.current.registers[result.start as usize + index * lanes + lane] =
                    m.memory.read(start + index * shape.stride as usize, shape);
            }
            Ok(())
        })
    }

    pub(super) fn store(&mut self, pointer: Register, value: Register, shape: Shape) -> Result {
        let lanes = self.program.lanes;
        self.each_lane(|m, lane| {
            let start = m.access_value(m.pointer(pointer, lane), shape, lane, Access::Write)?;
            for index in 0..shape.count as usize {
                let word = m.current.registers[value.start as usize + index * lanes + lane];
                m.memory.write(start + index * shape.stride as usize, shape, word);
            }
            Ok(())
        })
    }

    /// Writes the bytes at a position that has been checked.
    pub(super) fn copy_range(
        &mut self,
        to: Pointer,
        from: usize,
        size: u64,
        lane: usize,
    ) -> Result {
        let to = self.access(to, size, lane, Access::Write)?;
        self.spend(size / BYTES_PER_STEP)?;
        self.memory.bytes.copy_within(from..from + size as usize, to);
        Ok(())
    }

    fn copy_bytes(&mut self, to: Pointer, from: Pointer, size: u64, lane: usize) -> Result {
        if size == 0 {
            return Ok(());
        }
        let from = self.access(from, size, lane, Access::Read)?;
        self.copy_range(to, from, size, lane)
    }

    fn copy_leaves(&mut self, to: (Pointer, Type), from: (Pointer, Type), lane: usize) -> Result {
        let types = &self.module.types;
        if !types.is_aggregate(to.1) {
            let (to_shape, from_shape) = (self.program.shape(to.1), self.program.shape(from.1));
            if !from.1.is_numeric()
                && let Some(resource) = self.follow_descriptor(from.0)?
            {
                let target = self.access_value(to.0, to_shape, lane, Access::Write)?;
                self.memory.write(target, to_shape, super::handle_of(resource));
                return Ok(());
            }
            let source = self.access_value(from.0, from_shape, lane, Access::Read)?;
            let target = self.access_value(to.0, to_shape, lane, Access::Write)?;
            for index in 0..to_shape.count as usize {
                let start = source + index * from_shape.stride as usize;
                let component = start..start + from_shape.bytes as usize;
                self.memory.bytes.copy_within(component, target + index * to_shape.stride as usize);
            }
            return Ok(());
        }
        for index in 0..types.child_count(to.1).unwrap_or(0) {
            self.spend(1)?;
            let child = |(pointer, ty): (Pointer, Type)| {
                types
                    .child(ty, index)
                    .map(|(child, offset)| (pointer.advance(offset as i64), child))
            };
            if let (Some(to), Some(from)) = (child(to), child(from)) {
                self.copy_leaves(to, from, lane)?;
            }
        }
        Ok(())
    }
}

/// A load or a store by the lanes whose condition holds. The others load zero.
pub(super) fn predicated(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    pointer: Register,
) -> Result {
    let (active, loaded) = (machine.current.active, inst.results().first().copied());
    let value = loaded.unwrap_or(inst.operands()[2]);
    let (register, shape) =
        (machine.program.register(value), machine.program.shape(machine.module.type_of(value)));
    for lane in lanes_of(active) {
        if machine.operand(inst, inst.operands().len() - 1, lane) == 0 {
            machine.current.active &= !(1 << lane);
            loaded.inspect(|&it| machine.set(it, lane, &[0; 16][..shape.count as usize]));
        }
    }
    if let Some(align) = inst.align().filter(|_| machine.options.check_alignment) {
        machine.check_alignment(pointer, align)?;
        machine.spend(1)?;
    }
    let outcome = match loaded {
        Some(_) => machine.load(pointer, register, shape),
        None => machine.store(pointer, register, shape),
    };
    machine.current.active = active;
    outcome
}

pub(super) fn copy(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (module, to_type, from_type) =
        (machine.module, machine.pointee(inst, 0), machine.pointee(inst, 1));
    // Nothing else can lie in the padding of an invocation's own memory, or be missing from it.
    let is_own = |&pointer: &_| {
        matches!(module.type_of(pointer).space(), Some(Space::Function | Space::Private))
    };
    let is_plain = to_type == from_type && inst.operands().iter().all(is_own);
    machine.each_lane(|m, lane| {
        let [to, from] = [0, 1].map(|position| Pointer(m.operand(inst, position, lane)));
        if is_plain {
            m.copy_bytes(to, from, module.types.size(to_type), lane)
        } else {
            m.copy_leaves((to, to_type), (from, from_type), lane)
        }
    })
}

pub(super) fn copy_bytes(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.each_lane(|m, lane| {
        let [to, from, size] = [0, 1, 2].map(|position| m.operand(inst, position, lane));
        m.copy_bytes(Pointer(to), Pointer(from), size, lane)
    })
}

/// The first invocation of the group makes the whole copy at once. Every event is null.
pub(super) fn async_copy(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let lane = machine.current.first_lane();
    let [to, from, count, stride] =
        [0, 1, 2, 3].map(|position| machine.operand(inst, position, lane));
    let size = machine.module.types.size(machine.pointee(inst, 0));
    let gathers = machine.module.type_of(inst.operands()[0]).points_into(Space::Workgroup);
    let stride = stride.saturating_mul(inst.stride().map_or(size, u64::from));
    let (to_stride, from_stride) = if gathers { (size, stride) } else { (stride, size) };
    for index in 0..count {
        machine.spend(1)?;
        let element = |start: u64, stride: u64| {
            Pointer(start).advance(index.saturating_mul(stride).try_into().unwrap_or(i64::MAX))
        };
        machine.copy_bytes(element(to, to_stride), element(from, from_stride), size, lane)?;
    }
    Ok(())
}
