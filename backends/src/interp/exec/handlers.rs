//! Which code runs each op that is not decoded into a step of its own.

use spv2ir_ir::{Class, InstRef, Module, Op};

use super::{
    Collective, Handler, Machine, access, atomic, builtin, group, image, matrix, pointer, printf,
};
use crate::interp::error::{Error, ErrorKind, Result};
use crate::interp::program::Register;

/// The code for an op when the whole workgroup takes part.
pub(in crate::interp) fn collective(op: Op) -> Option<Collective> {
    Some(match op {
        Op::Barrier | Op::WaitEvents => atomic::workgroup_barrier,
        Op::AsyncCopy => |machine, inst, subgroups| {
            machine.with(&mut subgroups[0], |machine| {
                access::async_copy(machine, inst, Register::default())
            })
        },
        Op::WorkgroupAll | Op::WorkgroupAny | Op::WorkgroupReduce => group::workgroup_reduce,
        Op::WorkgroupBroadcast => group::workgroup_broadcast,
        _ => return None,
    })
}

/// Whether an op's second operand is added to its first to give its address.
pub(in crate::interp) fn takes_offset(op: Op) -> bool {
    op == Op::PointerAt || spv2ir_passes::rewrite::query::is_access_at(op)
}

pub(in crate::interp) fn handler(module: &Module, inst: InstRef<'_>) -> Result<Handler> {
    let op = inst.op();
    let handler = match op.info().class {
        Class::Texture => image::handler(op),
        Class::Group => group::handler(op),
        Class::Matrix => matrix::handler(op),
        _ => pointer::handler(op).or(other(op)),
    };
    if let (Some(_), Some(builtin)) = (handler, inst.builtin()) {
        builtin::check_builtin(builtin)?;
    }
    let name =
        inst.intrinsic().map_or(op.info().name, |intrinsic| &module.intrinsic(intrinsic).name);
    handler.ok_or_else(|| Error::unsupported(format_args!("`{}`", name.escape_debug())))
}

fn other(op: Op) -> Option<Handler> {
    Some(match op {
        Op::Copy => access::copy,
        Op::LoadIf | Op::StoreIf => access::predicated,
        Op::CopyBytes => access::copy_bytes,
        Op::AsyncCopy => access::async_copy,
        Op::AtomicLoad | Op::AtomicStore | Op::Atomic | Op::AtomicCompareExchange => atomic::atomic,
        Op::AtomicLoadAt | Op::AtomicStoreAt | Op::AtomicAt | Op::AtomicCompareExchangeAt => {
            atomic::atomic
        }
        Op::Barrier | Op::WaitEvents => atomic::subgroup_barrier,
        Op::MemoryBarrier => atomic::memory_barrier,
        Op::HandleAddress => image::handle_address,
        Op::TexelPointer => image::texel_pointer,
        Op::SystemValue | Op::SystemValueNow => builtin::system_value,
        Op::DebugPrintf => printf::debug_printf,
        Op::Printf => printf::printf,
        Op::Assume => assume,
        Op::Clock => clock,
        _ => return None,
    })
}

pub(in crate::interp) fn unreachable(_: &mut Machine<'_>, _: InstRef<'_>, _: Register) -> Result {
    Err(Error::new(ErrorKind::Undefined, "an invocation reached code that is marked unreachable"))
}

fn assume(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    machine.each_lane(|machine, lane| match machine.operand(inst, 0, lane) {
        0 => Err(Error::new(ErrorKind::Undefined, "an assumption does not hold")),
        _ => Ok(()),
    })
}

/// Time is counted in steps, so that a run can be repeated.
fn clock(machine: &mut Machine<'_>, inst: InstRef<'_>, _: Register) -> Result {
    let (now, scalar) =
        (machine.options.max_steps - machine.steps_left, machine.scalar(inst.result()));
    let parts: Vec<u64> =
        (0..64).step_by(scalar.bits() as usize).map(|shift| now >> shift & scalar.mask()).collect();
    machine.define_components(inst, |_, _| Ok(&parts))
}
