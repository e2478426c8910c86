//! Atomics and barriers. Memory is always coherent here, so ordering matters only to the race check.

use spv2ir_ir::{AtomicOp, Evaluator, Flags, InstRef, Op, Scope, Semantics, Stage, Type};

use super::{Machine, Subgroup, Words, takes_offset};
use crate::inspect::barrier_semantics;
use crate::interp::error::{Error, Result};
use crate::interp::program::{Register, lanes_of};
use crate::interp::races::Access;

impl Machine<'_> {
    /// A binary op on values of one type.
    pub(super) fn combiner(
        &self,
        op: Op,
        ty: Type,
    ) -> Result<impl Fn(&[u64], &[u64]) -> Words + use<>> {
        let evaluator = Evaluator::new(op, &[ty, ty], ty, &[], Flags::empty(), self.program.mode)
            .ok_or_else(|| Error::unsupported(format_args!("`{op}` here")))?;
        Ok(move |a: &[u64], b: &[u64]| {
            let mut result = Words::from_slice(a);
            evaluator.run(&[a, b], &mut result);
            result
        })
    }
}

pub(super) fn atomic(machine: &mut Machine<'_>, inst: InstRef<'_>, pointer: Register) -> Result {
    let data = &inst.operands()[1 + usize::from(takes_offset(inst.op()))..];
    let ty = machine.module.type_of(data.first().copied().unwrap_or_else(|| inst.result()));
    let shape = machine.program.shape(ty);
    let combine =
        inst.atomic().and_then(AtomicOp::alu_op).map(|op| machine.combiner(op, ty)).transpose()?;
    let access = if data.is_empty() { Access::AtomicRead } else { Access::AtomicWrite };
    machine.each_lane(|m, lane| {
        let start = m.access(m.pointer(pointer, lane), shape.span(), lane, access)?;
        let positions =
            (0..shape.count as usize).map(|index| start + index * shape.stride as usize);
        let old: Words = positions.clone().map(|position| m.memory.read(position, shape)).collect();
        let new = match (data, &combine) {
            (&[value], Some(combine)) => combine(&old, &m.get(value, lane)),
            (&[value], None) => m.get(value, lane),
            (&[expected, value], _) if m.get(expected, lane) == old => m.get(value, lane),
            _ => Words::new(),
        };
        if let Some(races) = &mut m.races {
            let (reads, writes) = (!inst.results().is_empty(), !new.is_empty());
            races.synchronize(
                m.current.first + lane,
                start,
                reads,
                writes,
                inst.semantics().unwrap_or_default(),
            );
        }
        positions.zip(new).for_each(|(position, word)| m.memory.write(position, shape, word));
        if let Some(&result) = inst.results().first() {
            m.set(result, lane, &old);
        }
        Ok(())
    })
}

pub(super) fn memory_barrier(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (semantics, first) = (barrier_semantics(machine.module, inst), machine.current.first);
    if let Some(races) = &mut machine.races {
        lanes_of(machine.current.active).for_each(|lane| races.fence(first + lane, semantics));
    }
    Ok(())
}

/// The active lanes are together already.
pub(super) fn subgroup_barrier(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    none: Register,
) -> Result {
    memory_barrier(machine, inst, none)?;
    let first = machine.current.first;
    if let Some(races) = machine.races.as_mut().filter(|_| inst.scope() == Some(Scope::Subgroup)) {
        races
            .meet(lanes_of(machine.current.active).map(|lane| first + lane), machine.program.lanes);
    }
    Ok(())
}

pub(super) fn workgroup_barrier(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    _: &mut [Subgroup],
) -> Result {
    let mut semantics = barrier_semantics(machine.module, inst);
    if machine.program.stage() == Stage::TessControl {
        semantics |= Semantics::OUTPUT;
    }
    if let Some(races) = &mut machine.races {
        races.barrier(semantics);
    }
    Ok(())
}
