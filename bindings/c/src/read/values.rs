//! Values, with constants and divergence.

use spv2ir::ir::{Constant, Def, Module, Value};
use spv2ir::passes::analysis::Divergence;

use crate::handles::*;
use crate::module::View;
use crate::numbers::*;
use crate::pointers::*;
use crate::status::*;

/// What defines a value. All but a result and a parameter are visible everywhere.
#[repr(C)]
#[derive(Default)]
pub enum spv2ir_value_kind {
    /// It is of a kind that this header does not name.
    #[default]
    SPV2IR_VALUE_OTHER = 0,
    /// A result of `inst`.
    SPV2IR_VALUE_RESULT = 1,
    /// A parameter of `region`.
    SPV2IR_VALUE_PARAM = 2,
    /// The pointer to a variable, which `spv2ir_variable_get` describes.
    SPV2IR_VALUE_VARIABLE = 3,
    /// A constant scalar or vector. `bits` has its first component, and `spv2ir_constant_bits` each.
    SPV2IR_VALUE_BITS = 4,
    /// Any value of the type.
    SPV2IR_VALUE_UNDEF = 5,
    /// A null pointer or handle, or an aggregate that is zero throughout.
    SPV2IR_VALUE_ZERO = 6,
    /// An initializer, whose children `spv2ir_constant_part` gives.
    SPV2IR_VALUE_AGGREGATE = 7,
    /// An array or a matrix whose children are all part 0.
    SPV2IR_VALUE_REPEAT = 8,
    /// The address that is `(int64_t)bits` bytes into the variable that is part 0.
    SPV2IR_VALUE_ADDRESS = 9,
    /// The pointer whose address is `bits`.
    SPV2IR_VALUE_ABSOLUTE = 10,
    /// A kernel's literal sampler. Bit 0 of `bits` says that coordinates are normalized, bit 1 that it
    /// filters linearly, and `bits >> 2` is a `spv2ir_sampler_addressing`.
    SPV2IR_VALUE_SAMPLER = 11,
    /// It depends on a specialization constant that is still open.
    SPV2IR_VALUE_OPEN = 12,
}

/// A value. A field that its kind lacks is 0.
#[repr(C)]
#[derive(Default)]
pub struct spv2ir_value_info {
    r#type: spv2ir_type,
    inst: spv2ir_inst,
    region: spv2ir_region,
    /// The content of a constant. A component is zero-extended.
    bits: u64,
    kind: spv2ir_value_kind,
    /// The element of its type, that element's width and their number, if it is a scalar or a vector.
    scalar: spv2ir_scalar,
    bit_size: u32,
    components: u32,
}

impl spv2ir_value_info {
    pub fn without_origin(module: &Module, stamp: Stamp, value: Value) -> Self {
        use spv2ir_value_kind::*;
        let (kind, bits) = match module.def(value) {
            Def::Result(_) => (SPV2IR_VALUE_RESULT, 0),
            Def::Param(_) => (SPV2IR_VALUE_PARAM, 0),
            Def::Variable(_) => (SPV2IR_VALUE_VARIABLE, 0),
            Def::Constant(Constant::Bits(&[first, ..])) => (SPV2IR_VALUE_BITS, first),
            Def::Constant(Constant::Undef) => (SPV2IR_VALUE_UNDEF, 0),
            Def::Constant(Constant::Zero) => (SPV2IR_VALUE_ZERO, 0),
            Def::Constant(Constant::Aggregate(_)) => (SPV2IR_VALUE_AGGREGATE, 0),
            Def::Constant(Constant::Repeat(_)) => (SPV2IR_VALUE_REPEAT, 0),
            Def::Constant(Constant::Address(_, offset)) => (SPV2IR_VALUE_ADDRESS, offset as u64),
            Def::Constant(Constant::Absolute(address)) => (SPV2IR_VALUE_ABSOLUTE, address),
            Def::Constant(Constant::Sampler(it)) => {
                let modes = it.addressing.number() << 2
                    | u32::from(it.linear) << 1
                    | u32::from(it.normalized);
                (SPV2IR_VALUE_SAMPLER, modes.into())
            }
            Def::Constant(Constant::Open(_)) => (SPV2IR_VALUE_OPEN, 0),
            _ => (SPV2IR_VALUE_OTHER, 0),
        };
        let ty = module.type_of(value);
        let (scalar, bit_size, components) =
            ty.element().map_or((0, 0, 0), |it| (it.number(), it.bits(), ty.count()));
        Self { r#type: stamp.give(ty), bits, kind, scalar, bit_size, components, ..Self::default() }
    }
}

/// Describes a value.
///
/// Ownership: the module lends the handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_value_get(
    module: spv2ir_module,
    value: spv2ir_value,
    info: *mut spv2ir_value_info,
    info_size: usize,
) -> spv2ir_status {
    let describe = |view: &View| {
        let value = view.take(value)?;
        let mut info = spv2ir_value_info::without_origin(&view.module, view.stamp, value);
        match view.module.def(value) {
            Def::Result(inst) => info.inst = view.stamp.give(inst),
            Def::Param(region) => info.region = view.stamp.give(region),
            _ => {}
        }
        Ok(info)
    };
    unsafe { answer_sized(info, info_size, || module.view(describe)) }
}

/// Gives a component of a constant scalar or vector, zero-extended. Any other value has none.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_constant_bits(
    module: spv2ir_module,
    value: spv2ir_value,
    index: usize,
    bits: *mut u64,
) -> spv2ir_status {
    let find = |view: &View| {
        nth(view.module.as_bits(view.take(value)?).unwrap_or_default(), index).copied()
    };
    unsafe { answer(bits, || module.view(find)) }
}

/// Gives a value that a constant is made of, or points into.
///
/// Ownership: the module lends the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_constant_part(
    module: spv2ir_module,
    value: spv2ir_value,
    index: usize,
    part: *mut spv2ir_value,
) -> spv2ir_status {
    let find = |view: &View| {
        let constant = view.module.as_constant(view.take(value)?).ok_or(SPV2IR_ERROR_INDEX)?;
        Ok(view.stamp.give(*nth(constant.parts(), index)?))
    };
    unsafe { answer(part, || module.view(find)) }
}

/// Whether all active invocations of a subgroup agree on a value. A branch is uniform if its selector is.
///
/// Ownership: nothing changes hands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spv2ir_value_is_uniform(
    module: spv2ir_module,
    value: spv2ir_value,
    is_uniform: *mut bool,
) -> spv2ir_status {
    let find = |view: &View| {
        let value = view.take(value)?;
        Ok(view.facts.divergence.get_or_init(|| Divergence::of(&view.module)).is_uniform(value))
    };
    unsafe { answer(is_uniform, || module.view(find)) }
}
