//! All that the targets differ in.

mod amdgpu;
mod host;
mod nvptx;

use spv2ir_ir::{AtomicOp, BuiltIn, Op, Scalar, Scope, Semantics, Space};

use super::syntax::{Code, Ty, Val, emit};
use super::{Argument, ArgumentKind, Kernel, Target};

impl Target {
    pub(super) fn machine(self) -> &'static dyn Machine {
        match self {
            Self::Amdgpu => &amdgpu::Amdgpu,
            Self::Nvptx => &nvptx::Nvptx,
            Self::Host => &host::Host,
        }
    }
}

/// The forms that one target has.
pub(super) trait Machine {
    /// Starts the module, and returns its first lines.
    fn header(&self, code: &mut Code) -> &'static str;

    /// What each kernel's symbol starts with.
    fn symbol_prefix(&self) -> &'static str {
        ""
    }

    /// The number of an address space. Private and generic pointers are always flat.
    fn space(&self, space: Space) -> u32;

    /// Starts a kernel. Returns the head of its definition, and each argument as [`parameter`]
    /// types it.
    fn kernel(&self, code: &mut Code, kernel: &Kernel, uses_lanes: bool) -> (String, Vec<Val>);

    /// The memory of a kernel's workgroup variables.
    fn shared(&self, code: &mut Code, kernel: &Kernel, align: u32) -> Val {
        let (space, size) = (self.space(Space::Workgroup), kernel.shared_bytes);
        let (linkage, content) = match kernel.dynamic_shared_bytes {
            0 => ("internal", format!("[{size} x i8] undef")),
            _ => ("external", "[0 x i8]".into()),
        };
        let memory = code.global(space);
        code.define(format_args!(
            "{} = {linkage} addrspace({space}) global {content}, align {align}",
            memory.name
        ));
        memory
    }

    /// The workgroup memory whose size the launch gives.
    fn dynamic_shared(&self, code: &mut Code, _: &Kernel) -> Val {
        let (name, space) = ("@__spv2ir_dynamic", self.space(Space::Workgroup));
        let align = super::abi::MAX_ALIGN;
        code.declare(name, || {
            format!("{name} = external addrspace({space}) global [0 x i8], align {align}")
        });
        Ty::Pointer(space).word(name)
    }

    /// One `i32` component of a built-in that [`Groups`](spv2ir_passes::lower::Groups) leaves.
    fn id(&self, code: &mut Code, builtin: BuiltIn, axis: u32) -> Option<Val>;

    /// An integer with a bit for each active lane in which the condition holds.
    fn ballot(&self, code: &mut Code, lanes: Lanes, condition: Val) -> Val;

    /// An `i32` as another lane has it.
    fn shuffle(&self, code: &mut Code, lanes: Lanes, value: Val, source: Val) -> Val;

    /// Waits for the active lanes of the subgroup.
    fn subgroup_barrier(&self, code: &mut Code, lanes: Lanes);

    /// Waits for the workgroup.
    fn workgroup_barrier(&self, code: &mut Code);

    /// The text that gives one of LLVM's own atomics a scope.
    fn sync_scope(&self, _: Scope) -> &'static str {
        ""
    }

    fn fence(&self, code: &mut Code, order: Order, scope: Scope) {
        emit!(code, "fence{} {}", self.sync_scope(scope), order.name());
    }

    /// Returns what the memory held.
    fn atomic(&self, code: &mut Code, atomic: &Atomic) -> Val {
        atomic.write(code, self.sync_scope(atomic.scope))
    }

    /// The function that computes an op on `f32` or `f64`. If `is_loose`, Vulkan's precision will do.
    fn math(&self, op: Op, scalar: Scalar, is_loose: bool) -> Option<String>;

    /// Whether a flat pointer points into global, workgroup or function memory.
    fn points_into(&self, code: &mut Code, pointer: Val, space: Space) -> Val;

    /// Prints as C's `printf` does. `size` counts the format's bytes, with its terminator.
    fn printf(&self, code: &mut Code, format: Val, size: u64, arguments: &[Val]);

    /// An `i64` counter.
    fn clock(&self, code: &mut Code, scope: Scope) -> Val;
}

/// Which lanes of a subgroup run an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lanes {
    /// All that have not ended.
    All,
    /// Perhaps fewer.
    Some,
}

/// The type in which an argument arrives. A value arrives as a pointer to its bytes.
fn parameter(machine: &dyn Machine, argument: &Argument) -> Ty {
    match argument.kind {
        ArgumentKind::Descriptors => Ty::Pointer(machine.space(Space::Constant)),
        ArgumentKind::Address => Ty::Pointer(machine.space(Space::Global)),
        ArgumentKind::SharedOffset => Ty::I32,
        ArgumentKind::Handle => Ty::I64,
        ArgumentKind::PushConstants | ArgumentKind::Value | ArgumentKind::Range => {
            Ty::Pointer(machine.space(Space::PushConstant))
        }
    }
}

/// A GPU kernel's parameter list and parameters. `passing` is the attribute that marks a value.
fn parameters(
    machine: &dyn Machine,
    code: &mut Code,
    kernel: &Kernel,
    passing: &str,
) -> (String, Vec<Val>) {
    let values: Vec<_> =
        kernel.arguments.iter().map(|it| code.register(parameter(machine, it))).collect();
    let declared = kernel.arguments.iter().zip(&values).map(|(argument, value)| match *argument {
        Argument { kind, size, align } if kind.is_bytes() => {
            format!("{} {passing}([{size} x i8]) align {align} {}", value.ty, value.name)
        }
        _ => value.to_string(),
    });
    (super::syntax::list(declared), values)
}

/// The name of an op in C's math library, and so in the vendors' too.
fn c_name(op: Op) -> Option<&'static str> {
    use Op::*;
    match op {
        FRem => Some("fmod"),
        Cbrt | Exp | Exp2 | Expm1 | Log | Log2 | Log10 | Log1p | Sin | Cos | Tan | Asin | Acos
        | Atan | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Erf | Erfc | Lgamma
        | Tgamma | Hypot | Remainder | Pow => Some(op.info().name),
        _ => None,
    }
}

/// A memory ordering.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Order {
    pub fn of(semantics: Semantics) -> Self {
        match (semantics.contains(Semantics::ACQUIRE), semantics.contains(Semantics::RELEASE)) {
            _ if semantics.contains(Semantics::SEQUENTIAL) => Self::Sequential,
            (false, false) => Self::Relaxed,
            (true, false) => Self::Acquire,
            (false, true) => Self::Release,
            (true, true) => Self::AcquireRelease,
        }
    }

    fn name(self) -> &'static str {
        ["monotonic", "acquire", "release", "acq_rel", "seq_cst"][self as usize]
    }
}

/// An atomic access.
#[derive(Clone, Copy)]
pub(super) struct Atomic {
    pub action: Action,
    pub pointer: Val,
    /// The type in memory.
    pub ty: Ty,
    pub order: Order,
    pub scope: Scope,
    pub is_volatile: bool,
}

/// What an [`Atomic`] does.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Load,
    Store(Val),
    Modify(AtomicOp, Val),
    CompareExchange { expected: Val, value: Val, failure: Order },
}

impl Atomic {
    /// Writes it as one of LLVM's own instructions.
    fn write(&self, code: &mut Code, scope: &str) -> Val {
        let Self { pointer, ty, .. } = *self;
        let volatile = if self.is_volatile { " volatile" } else { "" };
        let (order, align) = (self.order.name(), ty.bits() / 8);
        let align = if let Ty::Number(ty) = ty { align * ty.count() } else { align };
        let tail = format!("{scope} {order}, align {align}");
        match self.action {
            Action::Load => emit!(code, ty, "load atomic{volatile} {ty}, {pointer}{tail}"),
            Action::Store(value) => {
                emit!(code, Ty::Void, "store atomic{volatile} {value}, {pointer}{tail}")
            }
            Action::Modify(op, value) => {
                let op = match op {
                    AtomicOp::Exchange => "xchg",
                    AtomicOp::IAdd => "add",
                    AtomicOp::ISub => "sub",
                    AtomicOp::SMin => "min",
                    AtomicOp::SMax => "max",
                    _ => op.name(),
                };
                emit!(code, ty, "atomicrmw{volatile} {op} {pointer}, {value}{tail}")
            }
            Action::CompareExchange { expected, value, failure } => {
                let orders = format!("{scope} {order} {}, align {align}", failure.name());
                let pair =
                    emit!(code, ty, "cmpxchg{volatile} {pointer}, {expected}, {value}{orders}");
                emit!(code, ty, "extractvalue {{ {ty}, i1 }} {}, 0", pair.name)
            }
        }
    }
}
