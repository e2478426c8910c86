//! Ops that take or give a float, with their fast-math flags and the entry point's float modes.

use spv2ir_ir::{FastMath, Flags, FloatControls, InstRef, Modes, Op, Scalar};

use super::{Writer, refuse};
use crate::llvm::syntax::{Ty, Val, emit};
use crate::llvm::{Result, unsupported};

pub(super) fn is_direct(op: Op) -> bool {
    intrinsic(op).is_some() || predicate(op).is_some()
}

fn intrinsic(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::FAbs | Op::Floor | Op::Ceil | Op::Trunc | Op::Sqrt | Op::Fma | Op::CopySign => {
            op.info().name
        }
        // No code changes the rounding mode, and older C libraries lack `roundeven`.
        Op::RoundEven => "rint",
        Op::FMad => "fmuladd",
        Op::FMin | Op::NMin => "minnum",
        Op::FMax | Op::NMax => "maxnum",
        Op::Fence => "arithmetic.fence",
        _ => return None,
    })
}

fn predicate(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::FEq => "oeq",
        Op::FNe => "one",
        Op::FLt => "olt",
        Op::FLe => "ole",
        Op::FEqU => "ueq",
        Op::FNeU => "une",
        Op::FLtU => "ult",
        Op::FLeU => "ule",
        Op::Ordered => "ord",
        Op::Unordered => "uno",
        _ => return None,
    })
}

/// `nnan` and `ninf` are left out: they give poison, which spreads further than an undefined value.
const FLAG_NAMES: [(FastMath, &str); 4] = [
    (FastMath::NO_SIGNED_ZERO, " nsz"),
    (FastMath::RECIPROCAL, " arcp"),
    (FastMath::CONTRACT, " contract"),
    (FastMath::REASSOCIATE, " reassoc"),
];

impl Writer<'_> {
    pub(super) fn float(
        &mut self,
        inst: InstRef<'_>,
        ty: Ty,
        mut operands: Vec<Val>,
    ) -> Result<Val> {
        let op = inst.op();
        if inst.rounding().is_some() || inst.flags().contains(Flags::SATURATE) {
            return unsupported(format_args!("a rounding mode or saturation on `{op}`"));
        }
        // These only move bits. Vulkan has `fneg` and `fabs` flush, as arithmetic does.
        if matches!(op, Op::CopySign | Op::Fence) {
            return self.compute(inst, ty, &operands);
        }
        operands.iter_mut().for_each(|operand| *operand = self.flush(*operand));
        let result = self.compute(inst, ty, &operands)?;
        Ok(self.flush(result))
    }

    fn compute(&mut self, inst: InstRef<'_>, ty: Ty, operands: &[Val]) -> Result<Val> {
        let (op, a, b) = (inst.op(), operands[0], operands[operands.len() - 1]);
        let allowed = self.fast_math(inst, a.ty.scalar());
        let flags: String =
            FLAG_NAMES.iter().filter(|it| allowed.contains(it.0)).map(|it| it.1).collect();
        // Both Vulkan and OpenCL allow this error in a single-precision quotient or root.
        let is_rough = matches!(op, Op::FDiv | Op::Sqrt)
            && ty.scalar() == Scalar::F32
            && (op == Op::Sqrt || !inst.flags().contains(Flags::EXACT));
        let accuracy = if is_rough { ", !fpmath !{float 2.5}" } else { "" };
        if let Some(predicate) = predicate(op) {
            return Ok(self.code.compare(&format!("fcmp {predicate}"), a, b));
        }
        if let Some(name) = intrinsic(op) {
            // LLVM may fold `fmuladd` in one way and run it in the other.
            let is_invariant = inst.flags().contains(Flags::EXACT)
                || !self.module.environment().is_kernel() && !allowed.contains(FastMath::CONTRACT);
            let name = if op == Op::FMad && is_invariant { "fma" } else { name };
            let callee = format!("llvm.{name}.{}", ty.scalar());
            return Ok(self.code.call_with([&flags, accuracy], ty, &callee, operands));
        }
        Ok(match op {
            Op::FNeg => emit!(self.code, ty, "fneg {a}"),
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => {
                emit!(self.code, ty, "{op}{flags} {a}, {}{accuracy}", b.name)
            }
            // C has no such function.
            Op::Rsqrt if self.machine.math(op, ty.scalar(), false).is_none() => {
                let root = self.code.call(ty, &format!("llvm.sqrt.{}", ty.scalar()), operands);
                let one = self.code.cast("uitofp", Ty::I32.constant(1), ty);
                self.code.binary("fdiv", one, root)
            }
            Op::FConvert => self.code.resize("fpext", a, ty),
            Op::UToF => self.code.cast("uitofp", a, ty),
            Op::SToF => self.code.cast("sitofp", a, ty),
            Op::FToU | Op::FToS => {
                let whole = self.code.cast(if op == Op::FToU { "fptoui" } else { "fptosi" }, a, ty);
                emit!(self.code, ty, "freeze {whole}")
            }
            _ => self.library_call(inst, ty, operands)?,
        })
    }

    /// Half floats are computed in single precision.
    fn library_call(&mut self, inst: InstRef<'_>, ty: Ty, operands: &[Val]) -> Result<Val> {
        let wide = if ty.scalar() == Scalar::F16 { Ty::of(Scalar::F32) } else { ty };
        let is_loose =
            !self.module.environment().is_kernel() || inst.flags().contains(Flags::NATIVE);
        let Some(callee) = self.machine.math(inst.op(), wide.scalar(), is_loose) else {
            return refuse(inst);
        };
        let arguments: Vec<_> =
            operands.iter().map(|&it| self.code.cast("fpext", it, wide)).collect();
        let result = self.code.call(wide, &callee, &arguments);
        Ok(self.code.cast("fptrunc", result, ty))
    }

    /// With nothing declared, an op may be fused, and is otherwise as IEEE 754 has it.
    fn fast_math(&self, inst: InstRef<'_>, scalar: Scalar) -> FastMath {
        let default = self.info.fast_math(scalar);
        let mut allowed = inst.fast_math().or(default).unwrap_or(FastMath::CONTRACT);
        if self.info.modes.contains(Modes::CONTRACTION_OFF) {
            allowed.remove(FastMath::CONTRACT);
        }
        if inst.flags().contains(Flags::EXACT) { FastMath::empty() } else { allowed }
    }

    /// LLVM's denormal modes only permit flushing, so an entry point that demands it gets code.
    fn flush(&mut self, value: Val) -> Val {
        let (ty, scalar) = (value.ty, value.ty.scalar());
        if !self.info.float_controls(scalar).contains(FloatControls::FLUSH_DENORMS) {
            return value;
        }
        const SUBNORMAL: u64 = 0x90;
        let class = [value, Ty::I32.constant(SUBNORMAL)];
        let is_denormal = self.code.call(Ty::BOOL, &format!("llvm.is.fpclass.{scalar}"), &class);
        let zero = self.code.call(ty, &format!("llvm.copysign.{scalar}"), &[ty.constant(0), value]);
        self.code.select(is_denormal, zero, value)
    }
}
