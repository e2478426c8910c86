//! What stands outside of code: the module's own facts, entry points, functions and variables.

use std::ffi::c_char;

use spv2ir::ir::{Def, Linkage, Qualifiers, Scalar};

use crate::handles::*;
use crate::module::View;
use crate::numbers::*;
use crate::pointers::*;
use crate::status::*;

/// A module as a whole.
#[repr(C)]
pub struct spv2ir_module_info {
    entry_point_count: usize,
    function_count: usize,
    variable_count: usize,
    inst_count: usize,
    /// The largest `id` that a `spv2ir_value` can have.
    value_count: usize,
    environment: spv2ir_environment,
    memory_model: spv2ir_memory_model,
}

/// Describes a module.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_get(
    module: spv2ir_module,
    info: *mut spv2ir_module_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view @ View { module, .. }: &View| {
        Ok(spv2ir_module_info {
            entry_point_count: module.entry_points.len(),
            function_count: view.functions().len(),
            variable_count: view.variables().len(),
            inst_count: module.inst_count(),
            value_count: module.value_count(),
            environment: module.environment().number(),
            memory_model: module.memory_model.number(),
        })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// An entry point, with its execution modes. A number or an enum that it does not give is 0.
#[repr(C)]
pub struct spv2ir_entry_point_info {
    name: *const c_char,
    function: spv2ir_function,
    stage: spv2ir_stage,
    modes: spv2ir_modes,
    workgroup_size: [u32; 3],
    workgroup_size_hint: [u32; 3],
    /// The size that it requires of a subgroup, and their number in a workgroup.
    subgroup_size: u32,
    subgroups: u32,
    /// How many times a geometry shader runs for each primitive.
    invocations: u32,
    input_primitive: spv2ir_primitive,
    output_primitive: spv2ir_primitive,
    output_vertices: u32,
    output_primitives: u32,
    /// The two counts, once clip and cull distances have been merged.
    clip_distances: u32,
    cull_distances: u32,
    spacing: spv2ir_spacing,
    winding: spv2ir_winding,
    depth: spv2ir_bound,
    stencil_front: spv2ir_bound,
    stencil_back: spv2ir_bound,
    interlock: spv2ir_interlock,
    derivative_group: spv2ir_derivative_group,
    /// For floats of 16, 32 and 64 bits.
    float_controls: [spv2ir_float_controls; 3],
    /// The default of float ops of each of those widths, or `SPV2IR_NONE` if it sets none.
    fast_math: [spv2ir_fast_math; 3],
}

/// Gives an entry point.
///
/// Ownership: the module lends the name and the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_entry_point(
    module: spv2ir_module,
    index: usize,
    info: *mut spv2ir_entry_point_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let entry = nth(&view.module.entry_points, index)?;
        let (info, floats) = (&entry.info, [Scalar::F16, Scalar::F32, Scalar::F64]);
        Ok(spv2ir_entry_point_info {
            name: view.name(entry.name),
            function: view.stamp.give(entry.function),
            stage: entry.stage.number(),
            modes: info.modes.number(),
            workgroup_size: info.workgroup_size.unwrap_or_default(),
            workgroup_size_hint: info.workgroup_size_hint.unwrap_or_default(),
            subgroup_size: info.subgroup_size.unwrap_or(0),
            subgroups: info.subgroups.unwrap_or(0),
            invocations: info.invocations.unwrap_or(0),
            input_primitive: number_or_zero(info.input_primitive),
            output_primitive: number_or_zero(info.output_primitive),
            output_vertices: info.output_vertices.unwrap_or(0),
            output_primitives: info.output_primitives.unwrap_or(0),
            clip_distances: info.clip_distances.unwrap_or(0),
            cull_distances: info.cull_distances.unwrap_or(0),
            spacing: number_or_zero(info.spacing),
            winding: number_or_zero(info.winding),
            depth: number_or_zero(info.depth),
            stencil_front: number_or_zero(info.stencil_front),
            stencil_back: number_or_zero(info.stencil_back),
            interlock: number_or_zero(info.interlock),
            derivative_group: number_or_zero(info.derivative_group),
            float_controls: floats.map(|it| info.float_controls(it).number()),
            fast_math: floats.map(|it| info.fast_math(it).map_or(SPV2IR_NONE, Numbered::number)),
        })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// Gives a function.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_function(
    module: spv2ir_module,
    index: usize,
    function: *mut spv2ir_function,
) -> spv2ir_status {
    unsafe {
        answer(function, || {
            module.view(|view| Ok(view.stamp.give(nth(view.functions(), index)?.function)))
        })
    }
}

/// A function. Its parameters are those of its body.
#[repr(C)]
pub struct spv2ir_function_info {
    name: *const c_char,
    /// The name by which it is imported or exported, or empty.
    symbol: *const c_char,
    /// Null if it is imported.
    body: spv2ir_region,
    param_count: usize,
    result_count: usize,
}

/// Describes a function.
///
/// Ownership: the module lends the names and the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_function_get(
    module: spv2ir_module,
    function: spv2ir_function,
    info: *mut spv2ir_function_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let def = view.module.function(view.function(function)?.function);
        Ok(spv2ir_function_info {
            name: view.name(def.name),
            symbol: view.name(def.linkage.symbol()),
            body: view.stamp.give(def.body()),
            param_count: def.split().params().len(),
            result_count: def.split().results().len(),
        })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// Gives the type of a value that a function returns.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_function_result(
    module: spv2ir_module,
    function: spv2ir_function,
    index: usize,
    r#type: *mut spv2ir_type,
) -> spv2ir_status {
    let find = |view: &View| {
        let def = view.module.function(view.function(function)?.function);
        Ok(view.stamp.give(*nth(def.split().results(), index)?))
    };
    unsafe { answer(r#type, || module.view(find)) }
}

impl View {
    fn variables(&self) -> &[spv2ir::ir::Variable] {
        self.facts.variables.get_or_init(|| self.module.variables().map(|it| it.0).collect())
    }
}

/// Gives a variable, as the value that points to it.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_module_variable(
    module: spv2ir_module,
    index: usize,
    variable: *mut spv2ir_value,
) -> spv2ir_status {
    let find = |view: &View| {
        Ok(view.stamp.give(view.module.variable(*nth(view.variables(), index)?).pointer()))
    };
    unsafe { answer(variable, || module.view(find)) }
}

/// A variable, or a member of a struct. A `uint32_t` that is not declared is `SPV2IR_NONE`.
#[repr(C)]
pub struct spv2ir_variable_info {
    name: *const c_char,
    /// The name by which a variable is imported or exported, or empty.
    symbol: *const c_char,
    /// What it holds. It is null for a descriptor heap.
    r#type: spv2ir_type,
    /// The constant that a variable starts with, or null.
    initializer: spv2ir_value,
    /// The space of a variable.
    space: spv2ir_space,
    /// Whether another module defines it.
    is_imported: u32,
    /// `SPV2IR_BUILT_IN_MAX_ENUM` if it is none.
    builtin: spv2ir_built_in,
    set: u32,
    binding: u32,
    attachment: u32,
    location: u32,
    component: u32,
    blend_index: u32,
    /// The bytes before a member in its struct, or before a variable in its feedback record.
    offset: u32,
    xfb_buffer: u32,
    xfb_stride: u32,
    stream: u32,
    align: u32,
    access: spv2ir_access,
    flags: spv2ir_qualifier_flags,
}

impl spv2ir_variable_info {
    /// What a variable and a member both have.
    fn new(
        view: &View,
        name: spv2ir::ir::Name,
        ty: Option<spv2ir::ir::Type>,
        qualifiers: &Qualifiers,
    ) -> Self {
        let or_none = |number: Option<u32>| number.unwrap_or(SPV2IR_NONE);
        Self {
            name: view.name(name),
            symbol: view.name(None),
            r#type: view.stamp.give(ty),
            initializer: spv2ir_value::default(),
            space: 0,
            is_imported: 0,
            builtin: qualifiers.builtin.map_or(MAX_ENUM, Numbered::number),
            set: or_none(qualifiers.set),
            binding: or_none(qualifiers.binding),
            attachment: or_none(qualifiers.attachment),
            location: or_none(qualifiers.location),
            component: or_none(qualifiers.component),
            blend_index: or_none(qualifiers.blend_index),
            offset: or_none(qualifiers.offset),
            xfb_buffer: or_none(qualifiers.xfb_buffer),
            xfb_stride: or_none(qualifiers.xfb_stride),
            stream: or_none(qualifiers.stream),
            align: or_none(qualifiers.align),
            access: qualifiers.access.number(),
            flags: qualifiers.flags.number(),
        }
    }
}

/// Describes a value of the kind `SPV2IR_VALUE_VARIABLE`.
///
/// Ownership: the module lends the names and the handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_variable_get(
    module: spv2ir_module,
    variable: spv2ir_value,
    info: *mut spv2ir_variable_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let Def::Variable(variable) = view.module.def(view.take(variable)?) else {
            return Err(SPV2IR_ERROR_HANDLE);
        };
        let def = view.module.variable(variable);
        Ok(spv2ir_variable_info {
            symbol: view.name(def.linkage.symbol()),
            initializer: view.stamp.give(def.initializer),
            space: def.space().number(),
            is_imported: matches!(def.linkage, Linkage::Import(_)).into(),
            ..spv2ir_variable_info::new(view, def.name, def.ty(), &def.qualifiers)
        })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// Gives a member of a struct. Any other type has none.
///
/// Ownership: the module lends the name and the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_type_member(
    module: spv2ir_module,
    r#type: spv2ir_type,
    index: usize,
    info: *mut spv2ir_variable_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let member = nth(view.module.types.members(view.take(r#type)?), index)?;
        let declared =
            spv2ir_variable_info::new(view, member.name, Some(member.ty), &member.qualifiers);
        Ok(spv2ir_variable_info { offset: member.offset(), ..declared })
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}
