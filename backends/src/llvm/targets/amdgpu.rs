//! AMD GPUs, with version 5 of the HSA code object.

use spv2ir_ir::{BuiltIn, Op, Scalar, Scope, Space};

use super::{Lanes, Machine, c_name, parameters};
use crate::llvm::syntax::{Code, Ty, Val};
use crate::llvm::{Kernel, MAX_INVOCATIONS};

pub(super) struct Amdgpu;

const HEADER: &str = "\
target datalayout = \"e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32\
-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128\
-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9\"
target triple = \"amdgcn-amd-amdhsa\"
";

/// Where the three 32-bit workgroup counts and 16-bit sizes lie among the hidden arguments.
const HIDDEN_BLOCK_COUNT: u32 = 0;
const HIDDEN_GROUP_SIZE: u32 = 12;

impl Machine for Amdgpu {
    fn header(&self, code: &mut Code) -> &'static str {
        let version = format_args!("i32 1, !\"amdhsa_code_object_version\", i32 500");
        code.annotate("llvm.module.flags", version);
        HEADER
    }

    fn space(&self, space: Space) -> u32 {
        match space {
            Space::Global => 1,
            Space::Workgroup => 3,
            Space::Constant | Space::PushConstant => 4,
            Space::Function => 5,
            _ => 0,
        }
    }

    fn kernel(&self, code: &mut Code, kernel: &Kernel, uses_lanes: bool) -> (String, Vec<Val>) {
        let (declared, values) = parameters(self, code, kernel, "byref");
        let fixed = kernel.workgroup_size.map(|size| size.iter().product::<u32>());
        let (least, most) = (fixed.unwrap_or(1), fixed.unwrap_or(MAX_INVOCATIONS));
        let waves = if uses_lanes { " \"target-features\"=\"+wavefrontsize32\"" } else { "" };
        let head = format!(
            "define amdgpu_kernel void @{}({declared}) convergent nounwind \
             \"amdgpu-flat-work-group-size\"=\"{least},{most}\" \"uniform-work-group-size\"=\"true\"{waves}",
            kernel.symbol
        );
        (head, values)
    }

    fn id(&self, code: &mut Code, builtin: BuiltIn, axis: u32) -> Option<Val> {
        let letter = ["x", "y", "z"][axis as usize];
        let mut hidden = |ty, offset| {
            let arguments = code.call(Ty::Pointer(4), "llvm.amdgcn.implicitarg.ptr", &[]);
            let value = code.load_invariant(ty, arguments, offset);
            code.cast("zext", value, Ty::I32)
        };
        Some(match builtin {
            BuiltIn::NumWorkgroups => hidden(Ty::I32, HIDDEN_BLOCK_COUNT + 4 * axis),
            BuiltIn::WorkgroupSize => hidden(Ty::I16, HIDDEN_GROUP_SIZE + 2 * axis),
            BuiltIn::WorkgroupId => {
                code.call(Ty::I32, &format!("llvm.amdgcn.workgroup.id.{letter}"), &[])
            }
            BuiltIn::LocalInvocationId => {
                let (callee, range) =
                    (format!("llvm.amdgcn.workitem.id.{letter}"), " range(i32 0, 1024)");
                code.call_with([range, ""], Ty::I32, &callee, &[])
            }
            BuiltIn::SubgroupLocalInvocationId => code.call(
                Ty::I32,
                "llvm.amdgcn.mbcnt.lo",
                &[u64::MAX, 0].map(|it| Ty::I32.constant(it)),
            ),
            _ => return None,
        })
    }

    fn ballot(&self, code: &mut Code, _: Lanes, condition: Val) -> Val {
        code.call_together(Ty::I32, "llvm.amdgcn.ballot.i32", &[condition])
    }

    fn shuffle(&self, code: &mut Code, _: Lanes, value: Val, source: Val) -> Val {
        let address = code.binary("shl", source, Ty::I32.constant(2));
        code.call_together(Ty::I32, "llvm.amdgcn.ds.bpermute", &[address, value])
    }

    fn subgroup_barrier(&self, code: &mut Code, _: Lanes) {
        code.call_together(Ty::Void, "llvm.amdgcn.wave.barrier", &[]);
    }

    fn workgroup_barrier(&self, code: &mut Code) {
        code.call_together(Ty::Void, "llvm.amdgcn.s.barrier", &[]);
    }

    fn sync_scope(&self, scope: Scope) -> &'static str {
        match scope {
            Scope::CrossDevice => "",
            Scope::Workgroup => " syncscope(\"workgroup\")",
            Scope::Subgroup => " syncscope(\"wavefront\")",
            Scope::Invocation => " syncscope(\"singlethread\")",
            _ => " syncscope(\"agent\")",
        }
    }

    fn math(&self, op: Op, scalar: Scalar, is_loose: bool) -> Option<String> {
        use Op::*;
        let name = op.info().name;
        Some(match op {
            Sin | Cos | Exp | Exp2 | Log | Log2 | Rsqrt if is_loose && scalar == Scalar::F32 => {
                format!("__ocml_native_{name}_f32")
            }
            Rsqrt | Exp10 | SinPi | CosPi | TanPi | AsinPi | AcosPi | AtanPi | Atan2Pi | Powr => {
                format!("__ocml_{name}_{scalar}")
            }
            _ => format!("__ocml_{}_{scalar}", c_name(op)?),
        })
    }

    fn points_into(&self, code: &mut Code, pointer: Val, space: Space) -> Val {
        let mut is =
            |name: &str| code.call(Ty::BOOL, &format!("llvm.amdgcn.is.{name}"), &[pointer]);
        match space {
            Space::Workgroup => is("shared"),
            Space::Function => is("private"),
            _ => {
                let (shared, private) = (is("shared"), is("private"));
                code.compare("icmp eq", shared, private)
            }
        }
    }

    fn printf(&self, code: &mut Code, format: Val, size: u64, arguments: &[Val]) {
        let (zero, one) = (Ty::I64.constant(0), Ty::I32.constant(1));
        let is_last = |sent: usize| Ty::I32.constant((sent == arguments.len()).into());
        let message = code.call(Ty::I64, "__ockl_printf_begin", &[zero]);
        let string = [message, format, Ty::I64.constant(size), is_last(0)];
        let mut message = code.call(Ty::I64, "__ockl_printf_append_string_n", &string);
        for (&argument, sent) in arguments.iter().zip(1..) {
            let word = code.cast(
                if argument.ty == Ty::I32 { "zext" } else { "bitcast" },
                argument,
                Ty::I64,
            );
            let packet = [&[message, one, word][..], &[zero; 6], &[is_last(sent)]].concat();
            message = code.call(Ty::I64, "__ockl_printf_append_args", &packet);
        }
    }

    fn clock(&self, code: &mut Code, scope: Scope) -> Val {
        let counter = if scope == Scope::Subgroup { "cycle" } else { "steady" };
        code.call(Ty::I64, &format!("llvm.read{counter}counter"), &[])
    }
}
