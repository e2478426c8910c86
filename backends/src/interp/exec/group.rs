//! The ops that work across a subgroup or a workgroup.
//!
//! A lane that is inactive or does not exist reads as zero.

use smallvec::smallvec;
use spv2ir_ir::{InstRef, Op, Roles, Scalar, Scan, Type, Value};

use super::{Handler, Machine, Subgroup, Words};
use crate::interp::error::Result;
use crate::interp::program::{Mask, Register, lanes_of};

pub(super) fn handler(op: Op) -> Option<Handler> {
    Some(match op {
        Op::SubgroupElect => {
            |m, inst, _| m.define(inst, |m, lane| Ok((lane == m.current.first_lane()).into()))
        }
        Op::SubgroupAll | Op::SubgroupAny | Op::QuadAll | Op::QuadAny => vote,
        Op::SubgroupAllEqual => |m, inst, _| {
            let all_equal =
                m.equal_to(inst.operands()[0], m.current.first_lane()) == m.current.active;
            m.define(inst, |_, _| Ok(all_equal.into()))
        },
        Op::SubgroupBallot => |m, inst, condition| {
            let holds = m.current.holds(condition) & m.current.active;
            m.define_components(inst, |_, _| Ok(ballot(holds)))
        },
        Op::SubgroupPartition => |m, inst, _| {
            let value = inst.operands()[0];
            m.define_components(inst, |m, lane| Ok(ballot(m.equal_to(value, lane) | 1 << lane)))
        },
        Op::InverseBallot => {
            |m, inst, _| m.read_ballot(inst, |_, mask, lane| (mask >> lane) as u64)
        }
        Op::BallotBit => |m, inst, _| {
            m.read_ballot(inst, |m, mask, lane| (mask >> (m.operand(inst, 1, lane) % 128)) as u64)
        },
        Op::BallotCount => |m, inst, _| {
            m.read_ballot(inst, |_, mask, lane| {
                (mask & scanned(inst.scan(), lane)).count_ones().into()
            })
        },
        Op::BallotLsb => |m, inst, _| {
            m.read_ballot(inst, |_, mask, _| {
                lanes_of(mask).next().map_or(u64::MAX, |lane| lane as u64)
            })
        },
        Op::BallotMsb => |m, inst, _| {
            m.read_ballot(inst, |_, mask, _| mask.checked_ilog2().map_or(u64::MAX, u64::from))
        },
        Op::SubgroupReduce => subgroup_reduce,
        Op::WriteInvocation => |m, inst, _| {
            m.define_components(inst, |m, lane| {
                let is_chosen = m.operand(inst, 2, lane) == lane as u64;
                Ok(m.get(inst.operands()[usize::from(is_chosen)], lane))
            })
        },
        _ => return source(op).and(Some(shuffle as Handler)),
    })
}

/// From a lane to the lane that it reads.
type Source = fn(&Machine<'_>, InstRef<'_>, u64) -> u64;

fn source(op: Op) -> Option<Source> {
    fn n(machine: &Machine<'_>, inst: InstRef<'_>, lane: u64) -> u64 {
        machine.operand(inst, 1, lane as usize)
    }
    Some(match op {
        Op::SubgroupFirst => |m, _, _| m.current.first_lane() as u64,
        Op::SubgroupBroadcast | Op::SubgroupShuffle => n,
        Op::SubgroupShuffleXor => |m, inst, lane| lane ^ n(m, inst, lane),
        Op::SubgroupShuffleUp => |m, inst, lane| lane.wrapping_sub(n(m, inst, lane)),
        Op::SubgroupShuffleDown => |m, inst, lane| lane.saturating_add(n(m, inst, lane)),
        Op::SubgroupRotate => |m, inst, lane| {
            let within = u64::from(
                inst.cluster().unwrap_or(u32::MAX).min(m.program.launch.subgroup_size) - 1,
            );
            lane & !within | lane.wrapping_add(n(m, inst, lane)) & within
        },
        Op::QuadBroadcast => |m, inst, lane| lane & !3 | n(m, inst, lane) & 3,
        Op::QuadSwap => |_, inst, lane| lane ^ u64::from(inst.index().unwrap_or(0) + 1),
        Op::QuadSwizzle => |m, inst, lane| {
            lane & !3 | m.get(inst.operands()[1], lane as usize)[lane as usize & 3] & 3
        },
        Op::MaskedSwizzle => |m, inst, lane| {
            let masks = m.get(inst.operands()[1], lane as usize);
            lane & !31 | ((lane & masks[0] | masks[1]) ^ masks[2]) & 31
        },
        _ => return None,
    })
}

fn shuffle(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let Some(source) = source(inst.op()) else { return Ok(()) };
    machine.define_components(inst, |m, lane| match source(m, inst, lane as u64) {
        from @ 0..128 if m.current.active >> from & 1 == 1 => {
            Ok(m.get(inst.operands()[0], from as usize))
        }
        _ => Ok(smallvec![0; m.module.type_of(inst.result()).count() as usize]),
    })
}

fn vote(machine: &mut Machine<'_>, inst: InstRef<'_>, condition: Register) -> Result {
    let holds = machine.current.holds(condition);
    let size = if matches!(inst.op(), Op::QuadAll | Op::QuadAny) { 4 } else { 128 };
    machine.define(inst, |m, lane| {
        let voters = m.current.active & cluster(size, lane);
        let is_any = matches!(inst.op(), Op::SubgroupAny | Op::QuadAny);
        Ok(if is_any { voters & holds != 0 } else { voters & !holds == 0 }.into())
    })
}

pub(super) fn ballot(mask: Mask) -> [u64; 4] {
    [0, 32, 64, 96].map(|shift| u64::from((mask >> shift) as u32))
}

/// The lanes in the same aligned group of `size` as `lane`.
fn cluster(size: u32, lane: usize) -> Mask {
    let size = size.min(128) as usize;
    Mask::MAX >> (128 - size) << (lane - lane % size)
}

/// The lanes that a scan covers for `lane`.
fn scanned(scan: Option<Scan>, lane: usize) -> Mask {
    match scan {
        None => Mask::MAX,
        Some(Scan::Exclusive) => !(Mask::MAX << lane),
        Some(_) => !(Mask::MAX << 1 << lane),
    }
}

impl Machine<'_> {
    /// The active lanes whose value equals that in `lane`, as floats if it holds floats.
    fn equal_to(&self, value: Value, lane: usize) -> Mask {
        let (scalar, own) = (self.scalar(value), self.get(value, lane));
        let equal = |(&a, b): (&u64, u64)| {
            if scalar.is_float() {
                scalar.decode_float(a) == scalar.decode_float(b)
            } else {
                a == b
            }
        };
        let peers = lanes_of(self.current.active)
            .filter(|&other| own.iter().zip(self.get(value, other)).all(equal));
        peers.map(|other| 1 << other).sum()
    }

    fn mask(&self, ballot: Value, lane: usize) -> Mask {
        let mask = self
            .get(ballot, lane)
            .iter()
            .rev()
            .fold(0, |mask, &word| mask << 32 | Mask::from(word));
        mask & self.whole_subgroup()
    }

    fn read_ballot(
        &mut self,
        inst: InstRef<'_>,
        word: impl Fn(&Self, Mask, usize) -> u64,
    ) -> Result {
        self.define(inst, |m, lane| Ok(word(m, m.mask(inst.operands()[0], lane), lane)))
    }

    /// Replaces the values of a group's members, in order, by their results.
    fn reduce(&self, inst: InstRef<'_>, values: &mut [Words]) -> Result {
        let op = inst.alu().unwrap_or(if inst.op() == Op::WorkgroupAll { Op::And } else { Op::Or });
        let ty = self.module.type_of(inst.result());
        let combine = self.combiner(op, ty)?;
        for next in 1..values.len() {
            values[next] = combine(&values[next - 1], &values[next]);
        }
        match (inst.scan(), values.last().cloned()) {
            (None, Some(total)) => values.fill(total),
            (Some(Scan::Exclusive), Some(_)) => {
                values.rotate_right(1);
                values[0] = identity(op, ty);
            }
            _ => {}
        }
        Ok(())
    }
}

fn identity(op: Op, ty: Type) -> Words {
    let scalar = ty.element().unwrap_or(Scalar::Bool);
    let bits = match op {
        Op::IMul => 1,
        Op::UMin | Op::And => scalar.mask(),
        Op::SMin => scalar.mask() >> 1,
        Op::SMax => (scalar.mask() >> 1) + 1,
        Op::FMul => scalar.encode_float(1.0),
        Op::FMin | Op::NMin => scalar.encode_float(f64::INFINITY),
        Op::FMax | Op::NMax => scalar.encode_float(f64::NEG_INFINITY),
        _ => 0,
    };
    smallvec![bits; ty.count() as usize]
}

fn subgroup_reduce(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let mut left = machine.current.active;
    while let Some(leader) = lanes_of(left).next() {
        let partition =
            inst.operand(Roles::PARTITION).map_or(Mask::MAX, |ballot| machine.mask(ballot, leader));
        let members =
            left & partition & cluster(inst.cluster().unwrap_or(128), leader) | 1 << leader;
        let mut values: Vec<_> =
            lanes_of(members).map(|lane| machine.get(inst.operands()[0], lane)).collect();
        machine.reduce(inst, &mut values)?;
        lanes_of(members)
            .zip(values)
            .for_each(|(lane, words)| machine.set(inst.result(), lane, &words));
        left &= !members;
    }
    Ok(())
}

/// A value in each invocation of the workgroup.
fn gather(machine: &Machine<'_>, value: Value, subgroups: &[Subgroup]) -> Vec<Words> {
    let (program, lanes) = (machine.program, machine.program.lanes);
    let register = program.register(value);
    (0..program.invocations())
        .map(|n| subgroups[n / lanes].lane(program, register, n % lanes))
        .collect()
}

fn scatter(machine: &Machine<'_>, value: Value, subgroups: &mut [Subgroup], values: &[Words]) {
    let (program, lanes) = (machine.program, machine.program.lanes);
    for (n, words) in values.iter().enumerate() {
        subgroups[n / lanes].set_lane(program, program.register(value), n % lanes, words);
    }
}

pub(super) fn workgroup_reduce(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    subgroups: &mut [Subgroup],
) -> Result {
    let mut values = gather(machine, inst.operands()[0], subgroups);
    machine.reduce(inst, &mut values)?;
    scatter(machine, inst.result(), subgroups, &values);
    Ok(())
}

pub(super) fn workgroup_broadcast(
    machine: &mut Machine<'_>,
    inst: InstRef<'_>,
    subgroups: &mut [Subgroup],
) -> Result {
    let mut values = gather(machine, inst.operands()[0], subgroups);
    let id = subgroups[0].lane(machine.program, machine.program.register(inst.operands()[1]), 0);
    let index = machine.local_index([0, 1, 2].map(|axis| id.get(axis).copied().unwrap_or(0)));
    let chosen =
        values.get(index as usize).cloned().unwrap_or_else(|| smallvec![0; values[0].len()]);
    values.fill(chosen);
    scatter(machine, inst.result(), subgroups, &values);
    Ok(())
}
