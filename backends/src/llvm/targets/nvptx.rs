//! NVIDIA GPUs. LLVM 19 cannot select a fence, and drops an atomic's ordering and scope, so both
//! are inline PTX.

use spv2ir_ir::{AtomicOp, BuiltIn, Op, Scalar, Scope, Space};

use super::{Action, Atomic, Lanes, Machine, Order, c_name, parameters};
use crate::llvm::Kernel;
use crate::llvm::syntax::{Code, Ty, Val, emit, list};

pub(super) struct Nvptx;

const HEADER: &str = "\
target datalayout = \"e-i64:64-i128:128-v16:16-v32:32-n16:32:64\"
target triple = \"nvptx64-nvidia-cuda\"
";

impl Machine for Nvptx {
    fn header(&self, _: &mut Code) -> &'static str {
        HEADER
    }

    fn space(&self, space: Space) -> u32 {
        match space {
            // A launch can only pass buffers that lie in global memory.
            Space::Global | Space::Constant => 1,
            Space::Workgroup => 3,
            _ => 0,
        }
    }

    fn kernel(&self, code: &mut Code, kernel: &Kernel, _: bool) -> (String, Vec<Val>) {
        let symbol = &kernel.symbol;
        let sizes = ["reqntidx", "reqntidy", "reqntidz"]
            .into_iter()
            .zip(kernel.workgroup_size.into_iter().flatten());
        let facts = list(
            [("kernel", 1)].into_iter().chain(sizes).map(|(key, n)| format!("!\"{key}\", i32 {n}")),
        );
        code.annotate("nvvm.annotations", format_args!("ptr @{symbol}, {facts}"));
        let (declared, values) = parameters(self, code, kernel, "byval");
        (format!("define ptx_kernel void @{symbol}({declared}) convergent nounwind"), values)
    }

    fn id(&self, code: &mut Code, builtin: BuiltIn, axis: u32) -> Option<Val> {
        let letter = ["x", "y", "z"][axis as usize];
        let register = match builtin {
            BuiltIn::LocalInvocationId => format!("tid.{letter}"),
            BuiltIn::WorkgroupId => format!("ctaid.{letter}"),
            BuiltIn::WorkgroupSize => format!("ntid.{letter}"),
            BuiltIn::NumWorkgroups => format!("nctaid.{letter}"),
            BuiltIn::SubgroupLocalInvocationId => "laneid".into(),
            _ => return None,
        };
        Some(code.call(Ty::I32, &format!("llvm.nvvm.read.ptx.sreg.{register}"), &[]))
    }

    fn ballot(&self, code: &mut Code, lanes: Lanes, condition: Val) -> Val {
        let members = members(code, lanes);
        code.call_together(Ty::I32, "llvm.nvvm.vote.ballot.sync", &[members, condition])
    }

    fn shuffle(&self, code: &mut Code, lanes: Lanes, value: Val, source: Val) -> Val {
        let arguments = [members(code, lanes), value, source, Ty::I32.constant(31)];
        code.call_together(Ty::I32, "llvm.nvvm.shfl.sync.idx.i32", &arguments)
    }

    fn subgroup_barrier(&self, code: &mut Code, lanes: Lanes) {
        let members = members(code, lanes);
        code.call_together(Ty::Void, "llvm.nvvm.bar.warp.sync", &[members]);
    }

    fn workgroup_barrier(&self, code: &mut Code) {
        code.call_together(Ty::Void, "llvm.nvvm.barrier0", &[]);
    }

    fn fence(&self, code: &mut Code, order: Order, scope: Scope) {
        let order = if order == Order::Sequential { "sc" } else { "acq_rel" };
        assemble(code, Ty::Void, &format!("fence.{order}.{};", scope_name(scope)), &[]);
    }

    fn atomic(&self, code: &mut Code, atomic: &Atomic) -> Val {
        // PTX builds a sequentially consistent access from a fence and a weaker access.
        if atomic.order == Order::Sequential {
            self.fence(code, Order::Sequential, atomic.scope);
        }
        native_atomic(code, atomic).unwrap_or_else(|| self.fenced_atomic(code, atomic))
    }

    fn math(&self, op: Op, scalar: Scalar, is_loose: bool) -> Option<String> {
        use Op::*;
        let (name, suffix) = (op.info().name, if scalar == Scalar::F32 { "f" } else { "" });
        Some(match op {
            Sin | Cos | Exp | Log | Log2 if is_loose && scalar == Scalar::F32 => {
                format!("__nv_fast_{name}f")
            }
            Rsqrt | Exp10 | SinPi | CosPi => format!("__nv_{name}{suffix}"),
            _ => format!("__nv_{}{suffix}", c_name(op)?),
        })
    }

    fn points_into(&self, code: &mut Code, pointer: Val, space: Space) -> Val {
        let name = match space {
            Space::Workgroup => "shared",
            Space::Function => "local",
            _ => "global",
        };
        code.call(Ty::BOOL, &format!("llvm.nvvm.isspacep.{name}"), &[pointer])
    }

    /// The arguments travel in memory, laid out as a struct.
    fn printf(&self, code: &mut Code, format: Val, _: u64, arguments: &[Val]) {
        let (fields, mut end) = (code.allocate_in_frame(8 * arguments.len().max(1)), 0_u64);
        for argument in arguments {
            let size = u64::from(argument.ty.bits() / 8);
            let field = code.offset(fields, Ty::I64.constant(end.next_multiple_of(size)));
            emit!(code, "store {argument}, {field}");
            end = end.next_multiple_of(size) + size;
        }
        code.call(Ty::I32, "vprintf", &[format, fields]);
    }

    fn clock(&self, code: &mut Code, scope: Scope) -> Val {
        let register = if scope == Scope::Subgroup { "clock64" } else { "globaltimer" };
        code.call(Ty::I64, &format!("llvm.nvvm.read.ptx.sreg.{register}"), &[])
    }
}

impl Nvptx {
    /// An atomic that PTX lacks: LLVM's relaxed one, which has the device's scope, between fences.
    fn fenced_atomic(&self, code: &mut Code, atomic: &Atomic) -> Val {
        let mut relaxed = Atomic { order: Order::Relaxed, ..*atomic };
        if let Action::CompareExchange { failure, .. } = &mut relaxed.action {
            *failure = Order::Relaxed;
        }
        if matches!(atomic.order, Order::Release | Order::AcquireRelease) {
            self.fence(code, Order::Release, atomic.scope);
        }
        let old = relaxed.write(code, "");
        if !matches!(atomic.order, Order::Relaxed | Order::Release) {
            self.fence(code, Order::Acquire, atomic.scope);
        }
        old
    }
}

/// The mask of a `.sync` instruction, which waits for each lane in it that has not exited.
fn members(code: &mut Code, lanes: Lanes) -> Val {
    match lanes {
        Lanes::All => Ty::I32.constant(u64::MAX),
        Lanes::Some => code.call_together(Ty::I32, "llvm.nvvm.activemask", &[]),
    }
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::CrossDevice => "sys",
        Scope::Workgroup | Scope::Subgroup | Scope::Invocation => "cta",
        _ => "gpu",
    }
}

/// Inline PTX that may touch any memory. Its result is `$0`, and the operands follow.
fn assemble(code: &mut Code, ty: Ty, ptx: &str, operands: &[Val]) -> Val {
    let class = |ty: Ty| match ty.bits() {
        16 => "h",
        32 => "r",
        _ => "l",
    };
    let output = if ty == Ty::Void { String::new() } else { format!("={},", class(ty)) };
    let inputs: String = operands.iter().flat_map(|operand| [class(operand.ty), ","]).collect();
    let constraints = format!("{output}{inputs}~{{memory}}");
    emit!(code, ty, "call {ty} asm sideeffect \"{ptx}\", \"{constraints}\"({})", list(operands))
}

/// Writes an atomic as one instruction, if PTX has one for it.
fn native_atomic(code: &mut Code, atomic: &Atomic) -> Option<Val> {
    let Atomic { pointer, ty, .. } = *atomic;
    let bits = Some(ty.bits()).filter(|&bits| bits > 8 && ty == Ty::of(ty.scalar()))?;
    let (inst, operation, operands) = match atomic.action {
        Action::Load => ("ld", "b", vec![]),
        Action::Store(value) => ("st", "b", vec![value]),
        Action::CompareExchange { expected, value, .. } => ("atom", "cas.b", vec![expected, value]),
        Action::Modify(AtomicOp::FAdd, value) if bits == 16 => ("atom", "add.noftz.f", vec![value]),
        Action::Modify(_, _) if bits == 16 => return None,
        Action::Modify(AtomicOp::ISub, value) => {
            ("atom", "add.u", vec![code.binary("sub", ty.constant(0), value)])
        }
        Action::Modify(op, value) => ("atom", operation(op)?, vec![value]),
    };
    let order = match (atomic.order, inst) {
        (Order::Relaxed, _) => "relaxed",
        (Order::Acquire, _) | (_, "ld") => "acquire",
        (Order::Release, _) | (_, "st") => "release",
        _ => "acq_rel",
    };
    let space = match pointer.ty {
        Ty::Pointer(1) => ".global",
        Ty::Pointer(3) => ".shared",
        _ => "",
    };
    let places = ["$0, [$1]", "$0, [$1], $2", "$0, [$1], $2, $3"][operands.len()];
    let (result, places) =
        if inst == "st" { (Ty::Void, "[$0], $1") } else { (Ty::int(bits), places) };
    let ptx =
        format!("{inst}.{order}.{}{space}.{operation}{bits} {places};", scope_name(atomic.scope));
    let words = operands.into_iter().map(|it| code.cast("bitcast", it, Ty::int(bits)));
    let operands: Vec<_> = [pointer].into_iter().chain(words).collect();
    let old = assemble(code, result, &ptx, &operands);
    Some(if result == Ty::Void { old } else { code.cast("bitcast", old, ty) })
}

fn operation(op: AtomicOp) -> Option<&'static str> {
    Some(match op {
        AtomicOp::Exchange => "exch.b",
        AtomicOp::IAdd => "add.u",
        AtomicOp::UMin => "min.u",
        AtomicOp::UMax => "max.u",
        AtomicOp::SMin => "min.s",
        AtomicOp::SMax => "max.s",
        AtomicOp::And => "and.b",
        AtomicOp::Or => "or.b",
        AtomicOp::Xor => "xor.b",
        AtomicOp::FAdd => "add.f",
        _ => return None,
    })
}
