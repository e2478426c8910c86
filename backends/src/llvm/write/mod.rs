//! Writes a prepared module. Each kernel gets its own copy of the functions that it still calls,
//! since they follow its float modes and its descriptor table.

mod alu;
mod float;
mod function;
mod globals;
mod kernel;
mod lanes;
mod matrix;
mod memory;
mod printf;
mod sync;

use hashbrown::{HashMap, HashSet};
use spv2ir_ir::{
    Class, Constant, Def, Function, InstRef, Module, Op, Region, Scope, ShaderInfo, Space, Type,
    TypeKind, Value, Variable,
};
use spv2ir_passes::analysis::{Divergence, Usage};
use spv2ir_passes::lower::SamplerDescriptor;

pub(super) use alu::is_direct;

use super::syntax::{Code, Ty, Val, emit};
use super::targets::Machine;
use super::{Kernel, Program, Result, Target, unsupported};

pub(super) fn program(
    module: &Module,
    mut kernels: Vec<Kernel>,
    target: Target,
) -> Result<Program> {
    let (machine, mut code, mut globals) = (target.machine(), Code::default(), Default::default());
    let header = machine.header(&mut code);
    let divergence = (target == Target::Nvptx).then(|| Divergence::of(module));
    let entries = module.entry_points.iter().zip(Usage::of_each(module));
    for (kernel, (entry, usage)) in kernels.iter_mut().zip(entries) {
        kernel.measure(&usage, target)?;
        let body = module.function(entry.function).body();
        let mut writer = Writer {
            module,
            target,
            machine,
            code: &mut code,
            globals: &mut globals,
            info: &entry.info,
            kernel,
            usage: &usage,
            whole: lanes::whole_regions(module, body, divergence.as_ref()),
            callees: HashMap::new(),
            context: Context::default(),
            values: HashMap::new(),
            written: 0,
        };
        writer.kernel(entry.function)?;
        writer.check_size()?;
    }
    Ok(Program { text: code.finish(header), kernels })
}

/// Writes one kernel.
struct Writer<'a> {
    module: &'a Module,
    target: Target,
    machine: &'static dyn Machine,
    code: &'a mut Code,
    globals: &'a mut globals::Globals,
    info: &'a ShaderInfo,
    kernel: &'a Kernel,
    usage: &'a Usage,
    /// The regions that all lanes of a subgroup run together.
    whole: HashSet<Region>,
    callees: HashMap<Function, function::Callee>,
    context: Context,
    values: HashMap<Value, Val>,
    /// The bytes of the current function's finished blocks.
    written: usize,
}

/// What a kernel sets up, and hands to each function that it calls.
#[derive(Clone, Default)]
struct Context {
    descriptors: Option<Val>,
    push_constants: Option<Val>,
    range: Option<Val>,
    shared: Option<Val>,
    /// Sorted.
    privates: Vec<(Variable, Val)>,
}

impl Context {
    fn values(&mut self) -> impl Iterator<Item = &mut Val> {
        let fixed =
            [&mut self.descriptors, &mut self.push_constants, &mut self.range, &mut self.shared];
        fixed.into_iter().flatten().chain(self.privates.iter_mut().map(|(_, value)| value))
    }
}

impl Writer<'_> {
    fn ty(&self, ty: Type) -> Result<Ty> {
        use Space::*;
        Ok(match self.module.types.kind(ty) {
            // It is left only in signatures and around matrix instructions, where it is its bits.
            TypeKind::Numeric(ty) if ty.is_small_float() => {
                Ty::Number(ty.with_element(Ty::int(8 * Ty::Number(ty).scalar().bytes()).scalar()))
            }
            TypeKind::Numeric(ty) => Ty::Number(ty.signless()),
            // A handle is the address of its descriptor.
            TypeKind::Image(_) | TypeKind::SampledImage(_) | TypeKind::Sampler => Ty::I64,
            TypeKind::Event => Ty::I64,
            // It is a buffer's descriptor, and points to its entry in the table.
            TypeKind::Pointer(Uniform | Storage, _) => self.pointer(Constant),
            TypeKind::Pointer(
                space @ (Function | Private | PushConstant | Workgroup | Global | Constant
                | Generic | Input),
                _,
            ) => self.pointer(space),
            _ => return unsupported(format_args!("the type `{}`", self.module.display_type(ty))),
        })
    }

    fn pointer(&self, space: Space) -> Ty {
        Ty::Pointer(self.machine.space(space))
    }

    fn result_ty(&self, inst: InstRef<'_>) -> Result<Ty> {
        self.ty(self.module.type_of(inst.result()))
    }

    fn value(&mut self, value: Value) -> Result<Val> {
        if let Some(&known) = self.values.get(&value) {
            return Ok(known);
        }
        let ty = self.ty(self.module.type_of(value))?;
        Ok(match (self.module.def(value), ty) {
            (Def::Variable(variable), _) => self.variable(variable)?,
            (Def::Constant(Constant::Bits(bits)), _) => {
                let components = bits.iter().map(|&bits| Ty::of(ty.scalar()).constant(bits));
                self.vector(ty, &components.collect::<Vec<_>>())
            }
            (Def::Constant(Constant::Address(base, offset)), _) => {
                let base = self.value(base)?;
                let address = self.code.offset(base, Ty::I32.constant(offset as u64));
                match ty {
                    Ty::Pointer(_) => self.code.cast("addrspacecast", address, ty),
                    _ => self.pointer_to_integer(address, ty),
                }
            }
            (Def::Constant(Constant::Absolute(address)), _) => {
                self.integer_to_pointer(Ty::I64.constant(address), ty)
            }
            (Def::Constant(Constant::Sampler(modes)), _) => {
                ty.constant(SamplerDescriptor::literal_handle(modes))
            }
            // Null is not address 0 in every space.
            (_, Ty::Pointer(_)) => self.code.cast("addrspacecast", Ty::FLAT.word("null"), ty),
            // Undef is zero too, since a branch on LLVM's undef is undefined behaviour.
            _ => ty.word("zeroinitializer"),
        })
    }

    fn operands(&mut self, inst: InstRef<'_>) -> Result<Vec<Val>> {
        inst.operands().iter().map(|&operand| self.value(operand)).collect()
    }

    /// The vector of these scalars, or the one scalar.
    fn vector(&mut self, ty: Ty, components: &[Val]) -> Val {
        match components {
            &[only] => only,
            _ => {
                components.iter().zip(0..).fold(ty.word("poison"), |vector, (component, index)| {
                    emit!(self.code, ty, "insertelement {vector}, {component}, i32 {index}")
                })
            }
        }
    }

    /// Copies of functions and constants can make the text far longer than the module.
    fn check_size(&self) -> Result {
        let bytes = self.code.definitions.len() + self.written + self.code.block.len();
        Ok(self.module.check_size(bytes)?)
    }

    fn inst(&mut self, inst: InstRef<'_>) -> Result {
        self.check_size()?;
        let result = match (inst.op(), inst.info().class) {
            (Op::Call, _) => return self.call(inst),
            (Op::Prefetch | Op::LifetimeStart | Op::LifetimeEnd, _) => return Ok(()),
            (Op::Escape | Op::Expect | Op::HandleAddress, _) => self.value(inst.operands()[0])?,
            (Op::Freeze, _) => {
                let value = self.value(inst.operands()[0])?;
                emit!(self.code, value.ty, "freeze {value}")
            }
            (Op::Assume, _) => {
                let condition = self.operands(inst)?;
                self.code.call(Ty::Void, "llvm.assume", &condition)
            }
            (Op::Printf | Op::DebugPrintf, _) => self.printf(inst)?,
            (Op::Clock, _) => {
                let ticks = self.machine.clock(self.code, inst.scope().unwrap_or(Scope::Device));
                let ty = self.result_ty(inst)?;
                self.code.cast("bitcast", ticks, ty)
            }
            (Op::SystemValue | Op::SystemValueNow, _) => self.system_value(inst)?,
            (Op::Barrier | Op::MemoryBarrier, _) => return self.barrier(inst),
            (Op::TileMulAdd, _) => self.tile_mul_add(inst)?,
            (_, Class::Alu) => self.alu(inst)?,
            (_, Class::Deref | Class::Memory) => self.memory(inst)?,
            (_, Class::Group) => self.subgroup_op(inst)?,
            _ => return refuse(inst),
        };
        self.values.extend(inst.results().first().map(|&value| (value, result)));
        Ok(())
    }
}

fn refuse<T>(inst: InstRef<'_>) -> Result<T> {
    match (inst.op(), inst.info().class) {
        (op, Class::Ray) => unsupported(format_args!("ray tracing (`{op}`)")),
        (op, _) => unsupported(format_args!("the op `{op}`")),
    }
}
