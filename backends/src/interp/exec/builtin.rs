//! Invocation ids, and the other built-in inputs.
//!
//! Subgroups take a workgroup's invocations in the order of their local index, unless they
//! form quads.

use spv2ir_ir::{BuiltIn, InstRef};

use super::Machine;
use super::group::ballot;
use crate::interp::error::{Error, Result};
use crate::interp::program::{Mask, Register};

/// From the local index of an invocation to the components of its value.
pub(super) type Source = fn(&Machine<'_>, usize) -> [u64; 4];

fn source(builtin: BuiltIn) -> Option<Source> {
    use BuiltIn::*;
    Some(match builtin {
        NumWorkgroups => |m, _| triple(m.program.groups),
        WorkgroupSize | EnqueuedWorkgroupSize => |m, _| triple(m.program.launch.local),
        GlobalSize => |m, _| triple(m.global_size()),
        WorkgroupId => |m, _| triple(m.workgroup),
        LocalInvocationId => |m, n| triple(m.local_id(n)),
        GlobalInvocationId => |m, n| m.with_global_offset(m.global_id(n)),
        LocalInvocationIndex => |m, n| [m.program.launch.index_in(n as u64); 4],
        GlobalLinearId => |m, n| [linear(m.global_id(n).map(u64::from), m.global_size()); 4],
        WorkDim => |m, _| [m.program.launch.dimensions.into(); 4],
        GlobalOffset => |m, _| m.with_global_offset([0; 3]),
        DeviceIndex => |_, _| [0; 4],
        // A kernel's last subgroup can be smaller than the others.
        SubgroupSize => |m, n| match m.module.environment().is_kernel() {
            true => [m.program.lanes.min(m.program.invocations() - (n - m.lane(n))) as u64; 4],
            false => [m.program.launch.subgroup_size.into(); 4],
        },
        SubgroupMaxSize => |m, _| [m.program.launch.subgroup_size.into(); 4],
        NumSubgroups | NumEnqueuedSubgroups => |m, _| [m.program.subgroups() as u64; 4],
        SubgroupId => |m, n| [(n / m.program.lanes) as u64; 4],
        SubgroupLocalInvocationId => |m, n| [m.lane(n) as u64; 4],
        SubgroupEqMask => |m, n| m.lane_mask(1 << m.lane(n)),
        SubgroupGeMask => |m, n| m.lane_mask(Mask::MAX << m.lane(n)),
        SubgroupGtMask => |m, n| m.lane_mask(Mask::MAX << 1 << m.lane(n)),
        SubgroupLeMask => |m, n| m.lane_mask(!(Mask::MAX << 1 << m.lane(n))),
        SubgroupLtMask => |m, n| m.lane_mask(!(Mask::MAX << m.lane(n))),
        _ => return None,
    })
}

pub(super) fn supplied(builtin: BuiltIn) -> Result<Source> {
    source(builtin).ok_or_else(|| Error::unsupported(format_args!("the built-in `{builtin}`")))
}

pub(in crate::interp) fn check_builtin(builtin: BuiltIn) -> Result {
    supplied(builtin).map(drop)
}

fn triple([x, y, z]: [u32; 3]) -> [u64; 4] {
    [x, y, z, 0].map(u64::from)
}

fn linear(id: [u64; 3], size: [u32; 3]) -> u64 {
    id.iter()
        .zip(size)
        .rev()
        .fold(0, |index: u64, (&id, size)| index.wrapping_mul(size.into()).wrapping_add(id))
}

/// The components of a built-in for a value of this shape. A mask may be one 64-bit integer.
fn fit(mut components: [u64; 4], builtin: BuiltIn, bytes: u32) -> [u64; 4] {
    if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&builtin) && bytes == 8 {
        components[0] |= components[1] << 32;
    }
    components.map(|bits| bits & u64::MAX >> (64 - 8 * bytes))
}

impl Machine<'_> {
    pub(super) fn global_size(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.program.groups[axis] * self.program.launch.local[axis])
    }

    fn with_global_offset(&self, id: [u32; 3]) -> [u64; 4] {
        let [x, y, z] =
            [0, 1, 2].map(|axis| self.program.global_offset[axis] + u64::from(id[axis]));
        [x, y, z, 0]
    }

    pub(super) fn workgroup_id(&self, number: u128) -> [u32; 3] {
        let [xs, ys, _] = self.program.groups.map(u128::from);
        [number % xs, number / xs % ys, number / xs / ys].map(|id| id as u32)
    }

    fn local_id(&self, index: usize) -> [u32; 3] {
        let launch = &self.program.launch;
        let ([xs, ys, _], index) = (launch.local, launch.index_in(index as u64) as u32);
        [index % xs, index / xs % ys, index / xs / ys]
    }

    pub(super) fn local_index(&self, id: [u64; 3]) -> u64 {
        self.program.launch.lane_of(linear(id, self.program.launch.local))
    }

    pub(super) fn global_id(&self, index: usize) -> [u32; 3] {
        self.global_id_in(self.workgroup, index)
    }

    pub(super) fn global_id_in(&self, workgroup: [u32; 3], index: usize) -> [u32; 3] {
        let id = self.local_id(index);
        [0, 1, 2].map(|axis| workgroup[axis] * self.program.launch.local[axis] + id[axis])
    }

    fn lane(&self, index: usize) -> usize {
        index % self.program.lanes
    }

    /// A bit for each lane that a subgroup has room for.
    pub(super) fn whole_subgroup(&self) -> Mask {
        Mask::MAX >> (128 - self.program.launch.subgroup_size)
    }

    fn lane_mask(&self, mask: Mask) -> [u64; 4] {
        ballot(mask & self.whole_subgroup())
    }

    pub(super) fn write_builtins(&mut self) -> Result {
        for &(builtin, pointer, shape) in &self.program.builtins {
            let source = supplied(builtin)?;
            self.spend(self.program.subgroups() as u64)?;
            for invocation in 0..self.program.invocations() {
                let start = self.memory.locate(pointer, shape.span(), invocation)?;
                let components = fit(source(self, invocation), builtin, shape.bytes);
                for (index, bits) in components.into_iter().take(shape.count as usize).enumerate() {
                    self.memory.write(start + index * shape.stride as usize, shape, bits);
                }
            }
        }
        Ok(())
    }
}

pub(super) fn system_value(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let builtin = inst.builtin().unwrap_or(BuiltIn::Position);
    let (source, scalar) = (supplied(builtin)?, machine.scalar(inst.result()));
    machine.define_components(inst, |m, lane| {
        let components = fit(source(m, m.current.first + lane), builtin, scalar.bytes());
        Ok(components.map(|bits| bits & scalar.mask()))
    })
}
