//! Regions, instructions and their attributes.

use std::ffi::c_char;

use spv2ir::ir::{Attr, AttrKey, InstRef, Printer, RegionRef, Roles};

use crate::handles::*;
use crate::module::View;
use crate::numbers::*;
use crate::pointers::*;
use crate::status::*;

impl spv2ir_module {
    fn region<R>(
        self,
        region: spv2ir_region,
        work: impl FnOnce(&View, RegionRef<'_>) -> Result<R>,
    ) -> Result<R> {
        self.view(|view| work(view, view.module.region(view.take(region)?)))
    }

    fn inst<R>(
        self,
        inst: spv2ir_inst,
        work: impl FnOnce(&View, InstRef<'_>) -> Result<R>,
    ) -> Result<R> {
        self.view(|view| work(view, view.module.inst(view.take(inst)?)))
    }
}

/// A region.
#[repr(C)]
pub struct spv2ir_region_info {
    /// Its first instruction, and its terminator.
    first: spv2ir_inst,
    last: spv2ir_inst,
    /// The construct that it is part of. It is null for a function's body.
    construct: spv2ir_inst,
    param_count: usize,
    /// The values of a switch's selector that lead to it, zero-extended.
    cases: *const u64,
    case_count: usize,
    /// Its place among its construct's regions.
    position: u32,
    /// Whether every other value of the selector leads to it.
    is_default: u32,
}

/// Describes a region.
///
/// Ownership: the module lends the handles and the array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_region_get(
    module: spv2ir_module,
    region: spv2ir_region,
    info: *mut spv2ir_region_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View, region: RegionRef<'_>| {
        Ok(spv2ir_region_info {
            first: view.stamp.give(region.first()),
            last: view.stamp.give(region.last()),
            construct: view.stamp.give(region.construct().map(InstRef::id)),
            param_count: region.params().len(),
            cases: region.cases().as_ptr(),
            case_count: region.cases().len(),
            position: region.position() as u32,
            is_default: region.is_default().into(),
        })
    };
    unsafe { answer_sized(info, info_size, || module.region(region, describe)) }
}

/// Gives a value that a region receives.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_region_param(
    module: spv2ir_module,
    region: spv2ir_region,
    index: usize,
    param: *mut spv2ir_value,
) -> spv2ir_status {
    unsafe {
        answer(param, || {
            module.region(region, |view, it| Ok(view.stamp.give(*nth(it.params(), index)?)))
        })
    }
}

/// An instruction. A handle that it lacks is null, and a string that it lacks is empty.
#[repr(C)]
pub struct spv2ir_inst_info {
    op: spv2ir_op,
    flags: spv2ir_inst_flags,
    /// Its op's, or its declaration's for an intrinsic.
    properties: spv2ir_properties,
    /// The optional operands that follow the fixed ones.
    roles: spv2ir_roles,
    operand_count: usize,
    result_count: usize,
    attr_count: usize,
    region_count: usize,
    /// Its first result.
    result: spv2ir_value,
    /// The region that it is in, and its neighbours there.
    parent: spv2ir_region,
    prev: spv2ir_inst,
    next: spv2ir_inst,
    /// The construct that a jump refers to.
    target: spv2ir_inst,
    /// The function that it calls.
    callee: spv2ir_function,
    /// The name of the driver's own op that it is.
    intrinsic: *const c_char,
    /// The format string of a `printf`.
    format: *const c_char,
    /// Where it came from, in the source and in the SPIR-V. A number that is unknown is 0.
    source_file: *const c_char,
    source_line: u32,
    source_column: u32,
    word_offset: usize,
}

/// Describes an instruction.
///
/// Ownership: the module lends the handles and the strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_get(
    module: spv2ir_module,
    inst: spv2ir_inst,
    info: *mut spv2ir_inst_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view @ View { module, stamp, strings, .. }: &View, inst: InstRef<'_>| {
        let line = inst.origin().line.map(|id| module.source_line(id));
        Ok(spv2ir_inst_info {
            op: inst.op().number(),
            flags: inst.flags().number(),
            properties: inst.properties().number(),
            roles: inst.roles().unwrap_or_default().number(),
            operand_count: inst.operands().len(),
            result_count: inst.results().len(),
            attr_count: inst.attrs().len(),
            region_count: inst.regions().len(),
            result: stamp.give(inst.results().first().copied()),
            parent: stamp.give(inst.parent()),
            prev: stamp.give(inst.prev()),
            next: stamp.give(inst.next()),
            target: stamp.give(inst.target()),
            callee: stamp.give(inst.callee()),
            intrinsic: strings.lend(inst.intrinsic().map_or("", |id| &module.intrinsic(id).name)),
            format: view.name(inst.format()),
            source_file: strings.lend(line.map_or("", |it| module.source_path(it.file))),
            source_line: line.map_or(0, |it| it.line),
            source_column: line.map_or(0, |it| it.column),
            word_offset: inst.origin().word as usize,
        })
    };
    unsafe { answer_sized(info, info_size, || module.inst(inst, describe)) }
}

/// Gives an operand: the fixed ones come first, and then those of its roles.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_operand(
    module: spv2ir_module,
    inst: spv2ir_inst,
    index: usize,
    operand: *mut spv2ir_value,
) -> spv2ir_status {
    unsafe {
        answer(operand, || {
            module.inst(inst, |view, it| Ok(view.stamp.give(*nth(it.operands(), index)?)))
        })
    }
}

/// Gives the optional operand that has one role, or `SPV2IR_ERROR_INDEX` if the instruction lacks it.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_find_operand(
    module: spv2ir_module,
    inst: spv2ir_inst,
    role: spv2ir_roles,
    operand: *mut spv2ir_value,
) -> spv2ir_status {
    let find = |view: &View, inst: InstRef<'_>| {
        let role = Roles::from_number(role)
            .filter(|_| role.is_power_of_two())
            .ok_or(SPV2IR_ERROR_ARGUMENT)?;
        Ok(view.stamp.give(inst.operand(role).ok_or(SPV2IR_ERROR_INDEX)?))
    };
    unsafe { answer(operand, || module.inst(inst, find)) }
}

/// Gives a result.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_result(
    module: spv2ir_module,
    inst: spv2ir_inst,
    index: usize,
    result: *mut spv2ir_value,
) -> spv2ir_status {
    unsafe {
        answer(result, || {
            module.inst(inst, |view, it| Ok(view.stamp.give(*nth(it.results(), index)?)))
        })
    }
}

/// Gives a region of a construct: a scope's body, an if's two arms, a switch's cases, or a loop's body
/// and continuing region.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_region(
    module: spv2ir_module,
    inst: spv2ir_inst,
    index: usize,
    region: *mut spv2ir_region,
) -> spv2ir_status {
    unsafe {
        answer(region, || {
            module.inst(inst, |view, it| Ok(view.stamp.give(*nth(it.regions(), index)?)))
        })
    }
}

/// An attribute. `spv2ir_attr_key` says what the value of each key is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct spv2ir_attr {
    value: u64,
    key: spv2ir_attr_key,
    /// It is 0.
    reserved: u32,
}

impl spv2ir_attr {
    pub fn to_attr(self) -> Option<Attr> {
        attr_from_bits(AttrKey::from_number(self.key)?, self.value).filter(|_| self.reserved == 0)
    }
}

/// Gives an attribute. A backend that meets one that it does not know should refuse the instruction.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_attr(
    module: spv2ir_module,
    inst: spv2ir_inst,
    index: usize,
    attr: *mut spv2ir_attr,
) -> spv2ir_status {
    let convert = |&attr: &Attr| spv2ir_attr {
        value: attr_bits(attr),
        key: attr.key().number(),
        reserved: 0,
    };
    unsafe { answer(attr, || module.inst(inst, |_, it| nth(it.attrs(), index).map(convert))) }
}

/// Gives the value of the attribute that has this key. If the instruction lacks it, the status is
/// `SPV2IR_ERROR_INDEX` and the value is 0.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_find_attr(
    module: spv2ir_module,
    inst: spv2ir_inst,
    key: spv2ir_attr_key,
    value: *mut u64,
) -> spv2ir_status {
    let find = |_: &View, inst: InstRef<'_>| {
        let key = AttrKey::from_number(key).ok_or(SPV2IR_ERROR_ARGUMENT)?;
        inst.attrs()
            .iter()
            .find(|it| it.key() == key)
            .map(|&it| attr_bits(it))
            .ok_or(SPV2IR_ERROR_INDEX)
    };
    unsafe { answer(value, || module.inst(inst, find)) }
}

/// Spells an attribute as IR text does, such as `builtin=position`.
///
/// Ownership: the module lends `*text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_attr_text(
    module: spv2ir_module,
    inst: spv2ir_inst,
    index: usize,
    text: *mut *const c_char,
) -> spv2ir_status {
    let spell = |view: &View, inst: InstRef<'_>| {
        Ok(view.strings.lend(&nth(inst.attrs(), index)?.to_string()))
    };
    unsafe { answer(text, || module.inst(inst, spell)) }
}

/// Spells an instruction as IR text does. It takes time in the size of the module, so keep it for an
/// error message.
///
/// Ownership: the module lends `*text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_inst_text(
    module: spv2ir_module,
    inst: spv2ir_inst,
    text: *mut *const c_char,
) -> spv2ir_status {
    let spell = |view: &View, inst: InstRef<'_>| {
        Ok(view.strings.lend(Printer::new(&view.module).inst(inst.id()).to_string().trim()))
    };
    unsafe { answer(text, || module.inst(inst, spell)) }
}
