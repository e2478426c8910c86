//! Execution modes.

use rspirv::grammar::OperandKind;
use spirv::ExecutionMode::{self, *};
use spv2ir_ir::{FloatControls, ShaderInfo};

use crate::builder::prelude::*;

/// Fills a slot that no other mode has filled differently.
fn set<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> Result {
    ensure!(
        slot.replace(value).is_none_or(|other| other == value),
        "it contradicts another mode of the entry point"
    );
    Ok(())
}

impl<'w> Builder<'w> {
    pub fn apply_mode(
        &mut self,
        info: &mut ShaderInfo,
        mode: ExecutionMode,
        mut operands: Operands<'w>,
    ) -> Result {
        let takes_ids = matches!(mode, LocalSizeHintId | SubgroupsPerWorkgroupId);
        let mut number =
            || if takes_ids { self.constant_u32(operands.id()?) } else { operands.literal() };
        match mode {
            LocalSize => set(&mut info.workgroup_size, [number()?, number()?, number()?]),
            LocalSizeId => {
                let size = self.values(&mut { operands }).ok();
                if let Some(size) = size.and_then(|size| self.open_extents(size)) {
                    return set(&mut self.open.mode_size, size);
                }
                let mut extent = || {
                    let id = operands.id()?;
                    self.constant_u32(id)
                        .and_then(|value| self.size_or_one(id, "workgroup size", value))
                };
                set(&mut info.workgroup_size, [extent()?, extent()?, extent()?])
            }
            LocalSizeHint | LocalSizeHintId => {
                set(&mut info.workgroup_size_hint, [number()?, number()?, number()?])
            }
            SubgroupSize => set(&mut info.subgroup_size, number()?),
            SubgroupsPerWorkgroup | SubgroupsPerWorkgroupId => set(&mut info.subgroups, number()?),
            VecTypeHint => set(&mut info.vector_hint, hinted_type(number()?)?),
            Invocations => set(&mut info.invocations, number()?),
            OutputVertices => set(&mut info.output_vertices, number()?),
            OutputPrimitivesEXT => set(&mut info.output_primitives, number()?),
            FPFastMathDefault => self.fast_math_default(info, operands),
            OriginUpperLeft => Ok(()),
            _ => match pairs::FloatModes::to_ir(mode) {
                Some(control) => add_control(info, number()?, control),
                None => apply_bare_mode(info, mode).unwrap_or_else(|| {
                    Err(self.fail_with_enum(OperandKind::ExecutionMode, mode as u32))
                }),
            },
        }
    }

    fn fast_math_default(&mut self, info: &mut ShaderInfo, mut operands: Operands<'w>) -> Result {
        let ty = self.value_type(self.type_id(operands.id()?)?)?;
        let mask = self.constant_u32(operands.id()?)?;
        let slot = match ty.element().filter(|_| ty.is_scalar()) {
            Some(Scalar::F16) => &mut info.f16_fast_math,
            Some(Scalar::F32) => &mut info.f32_fast_math,
            Some(Scalar::F64) => &mut info.f64_fast_math,
            _ => invalid!("the target type must be a 16-, 32- or 64-bit IEEE float"),
        };
        set(slot, self.fast_math(mask)?)
    }
}

/// Applies a mode that takes no operand, if it is translated.
fn apply_bare_mode(info: &mut ShaderInfo, mode: ExecutionMode) -> Option<Result> {
    if let Some(flag) = pairs::ModeFlags::to_ir(mode) {
        info.modes |= flag;
        return Some(Ok(()));
    }
    macro_rules! choices {
        ($($slot:ident: $table:ident,)*) => {
            None$(.or_else(|| Some(set(&mut info.$slot, pairs::$table::to_ir(mode)?))))*
        };
    }
    choices! {
        input_primitive: InputPrimitives, output_primitive: OutputPrimitives,
        spacing: Spacings, winding: Windings, interlock: Interlocks,
        derivative_group: DerivativeGroups, depth: DepthBounds,
        stencil_front: FrontStencilBounds, stencil_back: BackStencilBounds,
    }
}

fn add_control(info: &mut ShaderInfo, width: u32, control: FloatControls) -> Result {
    let slot = match width {
        16 => &mut info.f16_controls,
        32 => &mut info.f32_controls,
        64 => &mut info.f64_controls,
        _ => return Err(error!(Unsupported, "Unhandled float bit size: {width}")),
    };
    let controls = *slot.insert(slot.unwrap_or_default() | control);
    let denorms = FloatControls::PRESERVE_DENORMS | FloatControls::FLUSH_DENORMS;
    let roundings = FloatControls::ROUND_TO_EVEN | FloatControls::ROUND_TO_ZERO;
    ensure!(
        !controls.contains(denorms) && !controls.contains(roundings),
        "it contradicts another mode of the entry point"
    );
    Ok(())
}

/// The low half of the hint is the component type, and the high half the count.
fn hinted_type(hint: u32) -> Result<Type> {
    use Scalar::*;
    let (scalar, count) =
        ([I8, I16, I32, I64, F16, F32, F64].get(hint as usize & 0xffff), (hint >> 16).max(1));
    let ty =
        scalar.filter(|_| count <= Type::MAX_COMPONENTS).map(|&scalar| Type::vector(scalar, count));
    ty.ok_or_else(|| error!(Invalid, "{hint:#x} is not a vector type hint"))
}
