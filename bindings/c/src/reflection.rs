//! What an application or a pipeline layout needs of reflection. The JSON has the rest.

use std::ffi::c_char;

use spv2ir::Message;
use spv2ir::backends::reflect::{BaseType, DescriptorKind, EntryPoint, Literal, Reflection};
use spv2ir::ir::Space;

use crate::diagnostics::report;
use crate::handles::*;
use crate::numbers::*;
use crate::objects::Object;
use crate::pointers::*;
use crate::status::*;

pub struct Reflected {
    data: Reflection,
    strings: Strings,
}

impl spv2ir_reflection {
    fn entry<R>(
        self,
        index: usize,
        work: impl FnOnce(&EntryPoint, &Strings) -> Result<R>,
    ) -> Result<R> {
        self.read(|it| work(nth(&it.data.entry_points, index)?, &it.strings))
    }
}

/// Describes a module's interface. Lowering replaces variables, so do this before `spv2ir_prepare`.
/// `SPV2IR_FORMAT_JSON` has the same facts, and also the members of structs and a kernel's arguments.
///
/// Ownership: the caller owns `*reflection` and `*diagnostics`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_reflect(
    module: spv2ir_module,
    reflection: *mut spv2ir_reflection,
    diagnostics: *mut spv2ir_diagnostics,
) -> spv2ir_status {
    unsafe {
        report(diagnostics, |notes| {
            answer(reflection, || {
                let refuse = |error| notes.refuse(Message::error("limit", error));
                let data = module.view(|it| Reflection::of(&it.module).map_err(refuse))?;
                Ok(Object::create(Reflected { data, strings: Strings::default() }))
            })
        })
    }
}

/// An entry point, as an application sees it.
#[repr(C)]
pub struct spv2ir_reflected_entry_point {
    name: *const c_char,
    /// The bytes of workgroup memory that it uses.
    workgroup_memory: u64,
    /// Where its push constants start and end, in bytes. Both are 0 if it declares none.
    push_constants_start: u64,
    push_constants_end: u64,
    /// Three zeros if it has none.
    workgroup_size: [u32; 3],
    stage: spv2ir_stage,
}

/// Gives an entry point, in the module's order.
///
/// Ownership: the reflection lends the name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_reflection_entry_point(
    reflection: spv2ir_reflection,
    index: usize,
    info: *mut spv2ir_reflected_entry_point,
    info_size: usize,
) -> spv2ir_status {
    let describe = |entry: &EntryPoint, strings: &Strings| {
        let blocks = || entry.push_constants.iter();
        Ok(spv2ir_reflected_entry_point {
            name: strings.lend(&entry.name),
            workgroup_memory: entry.workgroup_memory,
            push_constants_start: blocks().map(|it| it.offset.into()).min().unwrap_or(0),
            push_constants_end: blocks().map(|it| it.size).max().unwrap_or(0),
            workgroup_size: entry.workgroup_size.unwrap_or_default(),
            stage: entry.stage.number(),
        })
    };
    unsafe { answer_sized(info, info_size, || reflection.entry(index, describe)) }
}

/// What a descriptor is. Those that Vulkan has are numbered as in `VkDescriptorType`.
#[repr(C)]
pub enum spv2ir_descriptor_kind {
    SPV2IR_DESCRIPTOR_SAMPLER = 0,
    SPV2IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
    SPV2IR_DESCRIPTOR_SAMPLED_IMAGE = 2,
    SPV2IR_DESCRIPTOR_STORAGE_IMAGE = 3,
    SPV2IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
    SPV2IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
    SPV2IR_DESCRIPTOR_UNIFORM_BUFFER = 6,
    SPV2IR_DESCRIPTOR_STORAGE_BUFFER = 7,
    SPV2IR_DESCRIPTOR_INPUT_ATTACHMENT = 10,
    SPV2IR_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
    SPV2IR_DESCRIPTOR_SAMPLE_WEIGHT_IMAGE = 1000440000,
    SPV2IR_DESCRIPTOR_BLOCK_MATCH_IMAGE = 1000440001,
    /// One of OpenGL's atomic counters.
    SPV2IR_DESCRIPTOR_ATOMIC_COUNTER = -1,
    /// A heap of descriptors.
    SPV2IR_DESCRIPTOR_HEAP = -2,
    /// It is of a kind that this header does not name.
    SPV2IR_DESCRIPTOR_OTHER = -3,
}

fn descriptor_kind(kind: DescriptorKind) -> spv2ir_descriptor_kind {
    use {DescriptorKind::*, spv2ir_descriptor_kind::*};
    match kind {
        Sampler => SPV2IR_DESCRIPTOR_SAMPLER,
        CombinedImageSampler => SPV2IR_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
        SampledImage => SPV2IR_DESCRIPTOR_SAMPLED_IMAGE,
        StorageImage => SPV2IR_DESCRIPTOR_STORAGE_IMAGE,
        UniformTexelBuffer => SPV2IR_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
        StorageTexelBuffer => SPV2IR_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
        UniformBuffer => SPV2IR_DESCRIPTOR_UNIFORM_BUFFER,
        StorageBuffer => SPV2IR_DESCRIPTOR_STORAGE_BUFFER,
        InputAttachment => SPV2IR_DESCRIPTOR_INPUT_ATTACHMENT,
        AccelerationStructure => SPV2IR_DESCRIPTOR_ACCELERATION_STRUCTURE,
        SampleWeightImage => SPV2IR_DESCRIPTOR_SAMPLE_WEIGHT_IMAGE,
        BlockMatchImage => SPV2IR_DESCRIPTOR_BLOCK_MATCH_IMAGE,
        AtomicCounter => SPV2IR_DESCRIPTOR_ATOMIC_COUNTER,
        Heap => SPV2IR_DESCRIPTOR_HEAP,
        _ => SPV2IR_DESCRIPTOR_OTHER,
    }
}

/// A binding that an entry point declares. A `uint32_t` that does not apply is `SPV2IR_NONE`.
#[repr(C)]
pub struct spv2ir_reflected_descriptor {
    name: *const c_char,
    /// The bytes of a buffer, without a last array of unknown length. It is 0 for anything else.
    size: u64,
    set: u32,
    binding: u32,
    /// The number of descriptors, unless that varies.
    count: u32,
    /// The input attachment that it reads.
    attachment: u32,
    kind: spv2ir_descriptor_kind,
    uses: spv2ir_uses,
    /// Whether the entry point's code names it.
    is_used: u32,
    reserved: u32,
}

/// Gives a descriptor of an entry point.
///
/// Ownership: the reflection lends the name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_reflection_descriptor(
    reflection: spv2ir_reflection,
    entry_point: usize,
    index: usize,
    info: *mut spv2ir_reflected_descriptor,
    info_size: usize,
) -> spv2ir_status {
    let describe = |entry: &EntryPoint, strings: &Strings| {
        let descriptor = nth(&entry.descriptors, index)?;
        Ok(spv2ir_reflected_descriptor {
            name: strings.lend(&descriptor.name),
            size: descriptor.size.unwrap_or(0),
            set: descriptor.set.unwrap_or(SPV2IR_NONE),
            binding: descriptor.binding.unwrap_or(SPV2IR_NONE),
            count: descriptor.count.unwrap_or(SPV2IR_NONE),
            attachment: descriptor.attachment.unwrap_or(SPV2IR_NONE),
            kind: descriptor_kind(descriptor.kind),
            uses: descriptor.uses.number(),
            is_used: descriptor.used.into(),
            reserved: 0,
        })
    };
    unsafe { answer_sized(info, info_size, || reflection.entry(entry_point, describe)) }
}

/// An input or an output of a stage, or a member of such a block.
#[repr(C)]
pub struct spv2ir_reflected_variable {
    name: *const c_char,
    /// The name of the member, or empty.
    member: *const c_char,
    /// `SPV2IR_BUILT_IN_MAX_ENUM` if it is none.
    builtin: spv2ir_built_in,
    /// Its first location, or `SPV2IR_NONE`.
    location: u32,
    location_count: u32,
    component: u32,
    blend_index: u32,
    flags: spv2ir_qualifier_flags,
    /// The element of a scalar, a vector or a matrix, or of an array of those.
    scalar: spv2ir_scalar,
    sign: spv2ir_sign,
    /// The number of components of the vector, or of a column.
    components: u32,
    /// Whether the entry point's code uses it.
    is_used: u32,
}

/// Gives an input of an entry point for `SPV2IR_SPACE_INPUT`, or an output for `SPV2IR_SPACE_OUTPUT`.
///
/// Ownership: the reflection lends the names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_reflection_variable(
    reflection: spv2ir_reflection,
    entry_point: usize,
    space: spv2ir_space,
    index: usize,
    info: *mut spv2ir_reflected_variable,
    info_size: usize,
) -> spv2ir_status {
    let describe = |entry: &EntryPoint, strings: &Strings| {
        let variable = match Space::from_number(space) {
            Some(Space::Input) => nth(&entry.inputs, index)?,
            Some(Space::Output) => nth(&entry.outputs, index)?,
            _ => return Err(SPV2IR_ERROR_ARGUMENT),
        };
        let (element, components) = match variable.ty.base {
            BaseType::Scalar { element, .. } => (Some(element), 1),
            BaseType::Vector { element, components, .. } => (Some(element), components),
            BaseType::Matrix { element, rows, .. } => (Some(element), rows),
            _ => (None, 0),
        };
        Ok(spv2ir_reflected_variable {
            name: strings.lend(&variable.name),
            member: strings.lend(variable.member.as_deref().unwrap_or_default()),
            builtin: variable.builtin.map_or(MAX_ENUM, Numbered::number),
            location: variable.location.unwrap_or(SPV2IR_NONE),
            location_count: variable.locations,
            component: variable.component,
            blend_index: variable.blend_index,
            flags: variable.flags.number(),
            scalar: number_or_zero(element.map(|it| it.scalar)),
            sign: number_or_zero(element.and_then(|it| it.sign)),
            components,
            is_used: variable.used.into(),
        })
    };
    unsafe { answer_sized(info, info_size, || reflection.entry(entry_point, describe)) }
}

/// A specialization constant.
#[repr(C)]
pub struct spv2ir_reflected_constant {
    name: *const c_char,
    /// The value in effect of a bool or an integer. A signed one is extended with its sign.
    integer: u64,
    /// The value in effect of a float.
    real: f64,
    id: u32,
    /// The bytes that it takes in Vulkan's specialization data.
    size: u32,
    scalar: spv2ir_scalar,
    sign: spv2ir_sign,
}

/// Gives a specialization constant, in the order of the ids.
///
/// Ownership: the reflection lends the name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_reflection_constant(
    reflection: spv2ir_reflection,
    index: usize,
    info: *mut spv2ir_reflected_constant,
    info_size: usize,
) -> spv2ir_status {
    let describe = |Reflected { data, strings }: &Reflected| {
        let constant = nth(&data.spec_constants, index)?;
        let (integer, real) = match constant.value {
            Literal::Bool(truth) => (truth.into(), 0.0),
            Literal::Integer(integer) => (integer as u64, 0.0),
            Literal::Float(real) => (0, real),
            _ => (0, 0.0),
        };
        Ok(spv2ir_reflected_constant {
            name: strings.lend(&constant.name),
            integer,
            real,
            id: constant.id,
            size: constant.size,
            scalar: constant.element.scalar.number(),
            sign: number_or_zero(constant.element.sign),
        })
    };
    unsafe { answer_sized(info, info_size, || reflection.read(describe)) }
}

/// Frees a reflection.
///
/// Ownership: it ends the handle, and the names that the reflection has lent.
#[unsafe(no_mangle)]
pub extern "C" fn spv2ir_reflection_destroy(reflection: spv2ir_reflection) -> spv2ir_status {
    reflection.destroy()
}
