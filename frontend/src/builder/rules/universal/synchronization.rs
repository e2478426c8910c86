//! Scopes, memory semantics and atomics.

use spirv::{MemorySemantics as Mask, Scope};

use crate::builder::rules::survey::prelude::*;
use crate::builder::rules::vulkan::scopes::{self, ACQUIRES, RELEASES};
use crate::grammar::OperandKind;

pub fn check(s: &Survey<'_>) {
    let has_model = s.has(Capability::VulkanMemoryModel);
    for inst in s.each(&[Spv::Capability]).filter(|_| !has_model && s.has(Capability::Shader)) {
        require!(
            s,
            inst,
            inst.arg(0) != Capability::CooperativeMatrixKHR as u32,
            "in a shader it needs the capability VulkanMemoryModel"
        );
    }
    for inst in s.scoped_instructions().filter(|inst| inst.op != Spv::TypeCooperativeMatrixKHR) {
        let mut equal = None;
        s.for_each_operand(inst, |kind, place| {
            if !matches!(kind, OperandKind::IdScope | OperandKind::IdMemorySemantics) {
                return;
            }
            let id = inst.arg(place);
            let Some(bits) = s.constant(id).map(|bits| bits as u32) else {
                let is_kernel = !s.has(Capability::Shader);
                return require!(s, inst, is_kernel, "in a shader %{id} must be an OpConstant");
            };
            if kind == OperandKind::IdMemorySemantics {
                let mask = Mask::from_bits_retain(bits);
                semantics(s, inst, mask, equal.replace(mask));
            } else if has_model && bits == Scope::Device as u32 && is_memory_scope(inst, place) {
                require!(
                    s,
                    inst,
                    s.has(Capability::VulkanMemoryModelDeviceScope),
                    "the memory scope Device needs the capability VulkanMemoryModelDeviceScope"
                );
            }
        });
    }
    s.each_where(|info| info.name.starts_with("Atomic")).for_each(|inst| atomic(s, inst));
    for barrier in s.each(&[Spv::ControlBarrier]).filter(|_| s.version < Version::new(1, 3)) {
        use Stage::{Compute, Kernel, Mesh, Task, TessControl};
        if let Some(stage) = s.stages(barrier).outside(&[TessControl, Compute, Kernel, Task, Mesh])
        {
            require!(s, barrier, false, "before SPIR-V 1.3 it cannot be used in the {stage} stage");
        }
    }
}

/// An execution scope, or a clock's, is always the first operand.
fn is_memory_scope(inst: &Inst<'_>, place: usize) -> bool {
    place != 0 || inst.op == Spv::MemoryBarrier
}

/// `equal` is given for the Unequal semantics of a compare-and-exchange.
fn semantics(s: &Survey<'_>, inst: &Inst<'_>, mask: Mask, equal: Option<Mask>) {
    let lacks_shader = mask.contains(Mask::UNIFORM_MEMORY) && !s.has(Capability::Shader);
    require!(s, inst, !lacks_shader, "UniformMemory needs the capability Shader");
    let acquires = inst.op == Spv::AtomicFlagClear && mask.intersects(ACQUIRES);
    require!(s, inst, !acquires, "a store cannot acquire");
    if s.options.target_env.is_some() {
        // Vulkan's rules include the rest.
    } else if s.has(Capability::VulkanMemoryModel) {
        scopes::semantics(s, inst, mask, None);
        equal.into_iter().for_each(|equal| scopes::unequal_semantics(s, inst, mask, equal));
    } else if let Some(equal) = equal {
        let strength = |mask: Mask| match () {
            _ if mask.contains(Mask::SEQUENTIALLY_CONSISTENT) => 2,
            _ => u8::from(mask.intersects(ACQUIRES | RELEASES)),
        };
        require!(
            s,
            inst,
            !mask.intersects(RELEASES) && strength(mask) <= strength(equal),
            "the Unequal semantics can neither release nor be stronger than the Equal ones"
        );
    }
}

/// An atomic on floats of some width, and the capability that it needs.
const FLOAT_ATOMICS: &[(&[Spv], u32, Capability)] = {
    use Capability::*;
    const ADD: &[Spv] = &[Spv::AtomicFAddEXT];
    const MIN_MAX: &[Spv] = &[Spv::AtomicFMinEXT, Spv::AtomicFMaxEXT];
    &[
        (ADD, 16, AtomicFloat16AddEXT),
        (ADD, 32, AtomicFloat32AddEXT),
        (ADD, 64, AtomicFloat64AddEXT),
        (MIN_MAX, 16, AtomicFloat16MinMaxEXT),
        (MIN_MAX, 32, AtomicFloat32MinMaxEXT),
        (MIN_MAX, 64, AtomicFloat64MinMaxEXT),
    ]
};

fn atomic(s: &Survey<'_>, inst: &Inst<'_>) {
    use StorageClass::*;
    if let Some(class) = s.type_of(inst.arg(0)).class() {
        let is_shared = match class {
            Uniform
            | StorageBuffer
            | PhysicalStorageBuffer
            | Workgroup
            | CrossWorkgroup
            | Generic
            | AtomicCounter
            | Image
            | TaskPayloadWorkgroupEXT => true,
            _ => class == Function && !s.has(Capability::Shader),
        };
        // Vulkan's own list is shorter.
        let is_reported = s.options.target_env.is_some();
        require!(s, inst, is_shared || is_reported, "an atomic cannot work on {class:?}");
    }
    let ty = if inst.op == Spv::AtomicStore { s.type_of(inst.arg(3)) } else { s.def(inst.ty) };
    if ty.op == Spv::TypeVector {
        let is_halves = s.scalar_of(ty.id).is_float(16) && matches!(ty.arg(1), 2 | 4);
        let modifies = !matches!(inst.op, Spv::AtomicLoad | Spv::AtomicStore);
        require!(
            s,
            inst,
            is_halves && modifies,
            "an atomic can only modify a vector, of 2 or 4 16-bit floats"
        );
    }
    for (_, _, needed) in
        FLOAT_ATOMICS.iter().filter(|row| ty.is_float(row.1) && row.0.contains(&inst.op))
    {
        require!(s, inst, s.has(*needed), "it needs the capability {needed:?}");
    }
}
