//! The CPU. Each invocation is a fiber of `runtime.c`, which says how they meet at a site.

use spv2ir_ir::{BuiltIn, Op, Scalar, Scope, Space};

use super::{Lanes, Machine, c_name, parameter};
use crate::llvm::Kernel;
use crate::llvm::abi::MAX_ALIGN;
use crate::llvm::syntax::{Code, Ty, Val, emit, list};

pub(super) struct Host;

/// Sites are numbered in the order of the text, with callees before their callers.
fn site(code: &mut Code) -> Val {
    code.sites += 1;
    Ty::I32.constant(code.sites.into())
}

impl Machine for Host {
    fn header(&self, _: &mut Code) -> &'static str {
        "; For any 64-bit little-endian CPU.\n"
    }

    fn symbol_prefix(&self) -> &'static str {
        "spv2ir_kernel_"
    }

    fn space(&self, _: Space) -> u32 {
        0
    }

    /// It takes an array with a pointer to each argument, as a GPU's launch call does.
    fn kernel(&self, code: &mut Code, kernel: &Kernel, _: bool) -> (String, Vec<Val>) {
        let array = code.register(Ty::FLAT);
        let values = kernel.arguments.iter().zip(0..).map(|(argument, position)| {
            let bytes = code.load_invariant(Ty::FLAT, array, 8 * position);
            match argument.kind {
                kind if kind.is_bytes() => bytes,
                _ => code.load_invariant(parameter(self, argument), bytes, 0),
            }
        });
        let values = values.collect();
        (format!("define void @{}({array}) convergent nounwind", kernel.symbol), values)
    }

    fn shared(&self, code: &mut Code, _: &Kernel, _: u32) -> Val {
        code.call(Ty::FLAT, "spv2ir_shared", &[])
    }

    fn dynamic_shared(&self, code: &mut Code, kernel: &Kernel) -> Val {
        let shared = self.shared(code, kernel, MAX_ALIGN);
        code.offset(
            shared,
            Ty::I64.constant(kernel.shared_bytes.next_multiple_of(MAX_ALIGN).into()),
        )
    }

    fn id(&self, code: &mut Code, builtin: BuiltIn, axis: u32) -> Option<Val> {
        use BuiltIn::*;
        let rows = [
            LocalInvocationId,
            WorkgroupId,
            WorkgroupSize,
            NumWorkgroups,
            SubgroupLocalInvocationId,
        ];
        let row = rows.iter().position(|&it| it == builtin)? as u64;
        let name = "@spv2ir_ids";
        code.declare(name, || format!("{name} = external global [5 x [3 x i32]]"));
        let pointer =
            code.offset(Ty::FLAT.word(name), Ty::I64.constant(12 * row + 4 * u64::from(axis)));
        Some(emit!(code, Ty::I32, "load i32, {pointer}"))
    }

    fn ballot(&self, code: &mut Code, _: Lanes, condition: Val) -> Val {
        let arguments = [site(code), code.cast("zext", condition, Ty::I32)];
        code.call_together(Ty::I64, "spv2ir_ballot", &arguments)
    }

    fn shuffle(&self, code: &mut Code, _: Lanes, value: Val, source: Val) -> Val {
        let site = site(code);
        code.call_together(Ty::I32, "spv2ir_shuffle", &[site, value, source])
    }

    fn subgroup_barrier(&self, code: &mut Code, lanes: Lanes) {
        self.ballot(code, lanes, Ty::BOOL.constant(0));
    }

    fn workgroup_barrier(&self, code: &mut Code) {
        code.call_together(Ty::Void, "spv2ir_barrier", &[]);
    }

    fn math(&self, op: Op, scalar: Scalar, _: bool) -> Option<String> {
        Some(format!("{}{}", c_name(op)?, if scalar == Scalar::F32 { "f" } else { "" }))
    }

    fn points_into(&self, code: &mut Code, pointer: Val, space: Space) -> Val {
        let wanted = [Space::Workgroup, Space::Function].iter().position(|&it| it == space);
        let found = code.call(Ty::I32, "spv2ir_space", &[pointer]);
        code.compare("icmp eq", found, Ty::I32.constant(wanted.unwrap_or(2) as u64))
    }

    fn printf(&self, code: &mut Code, format: Val, _: u64, arguments: &[Val]) {
        code.declare("spv2ir_printf", || "declare void @spv2ir_printf(ptr, ...)".into());
        emit!(
            code,
            "call void (ptr, ...) @spv2ir_printf({})",
            list([&format].into_iter().chain(arguments))
        );
    }

    fn clock(&self, code: &mut Code, _: Scope) -> Val {
        code.call(Ty::I64, "spv2ir_clock", &[])
    }
}
