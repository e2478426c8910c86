//! Execution modes.

use rspirv::grammar::OperandKind;
use spirv::ExecutionMode::{self, *};
use spv2ir_ir::{
    Bound, DerivativeGroup, FloatControls, Interlock, Modes, Primitive, ShaderInfo, Spacing,
    Winding,
};

use super::prelude::*;

fn flag_of(mode: ExecutionMode) -> Option<Modes> {
    Some(match mode {
        OriginUpperLeft => Modes::empty(),
        OriginLowerLeft => Modes::ORIGIN_LOWER_LEFT,
        PixelCenterInteger => Modes::PIXEL_CENTER_INTEGER,
        EarlyFragmentTests => Modes::EARLY_FRAGMENT_TESTS,
        EarlyAndLateFragmentTestsAMD => Modes::EARLY_AND_LATE_FRAGMENT_TESTS,
        PostDepthCoverage => Modes::POST_DEPTH_COVERAGE,
        DepthReplacing => Modes::DEPTH_REPLACING,
        StencilRefReplacingEXT => Modes::STENCIL_REPLACING,
        PointMode => Modes::POINT_MODE,
        Xfb => Modes::TRANSFORM_FEEDBACK,
        ContractionOff => Modes::CONTRACTION_OFF,
        SubgroupUniformControlFlowKHR => Modes::SUBGROUP_UNIFORM_CONTROL_FLOW,
        MaximallyReconvergesKHR => Modes::MAXIMAL_RECONVERGENCE,
        QuadDerivativesKHR => Modes::QUAD_DERIVATIVES,
        RequireFullQuadsKHR => Modes::FULL_QUADS,
        NonCoherentColorAttachmentReadEXT => Modes::NON_COHERENT_COLOR_READS,
        NonCoherentDepthAttachmentReadEXT => Modes::NON_COHERENT_DEPTH_READS,
        NonCoherentStencilAttachmentReadEXT => Modes::NON_COHERENT_STENCIL_READS,
        Shader64BitIndexingEXT => Modes::WIDE_INDEXING,
        Initializer => Modes::INITIALIZER,
        Finalizer => Modes::FINALIZER,
        _ => return None,
    })
}

/// Fills a slot that no other mode has filled differently.
fn set<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> Result {
    ensure!(
        slot.replace(value).is_none_or(|other| other == value),
        "it contradicts another mode of the entry point"
    );
    Ok(())
}

impl<'w> Builder<'w> {
    pub(super) fn apply_mode(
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
                let mut extent = || {
                    let id = operands.id()?;
                    self.constant_u32(id).and_then(|value| self.workgroup_extent(id, value))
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
            InputPoints => set(&mut info.input_primitive, Primitive::Points),
            InputLines => set(&mut info.input_primitive, Primitive::Lines),
            InputLinesAdjacency => set(&mut info.input_primitive, Primitive::LinesAdjacency),
            Triangles => set(&mut info.input_primitive, Primitive::Triangles),
            InputTrianglesAdjacency => {
                set(&mut info.input_primitive, Primitive::TrianglesAdjacency)
            }
            Quads => set(&mut info.input_primitive, Primitive::Quads),
            Isolines => set(&mut info.input_primitive, Primitive::Isolines),
            OutputPoints => set(&mut info.output_primitive, Primitive::Points),
            OutputLineStrip => set(&mut info.output_primitive, Primitive::LineStrip),
            OutputTriangleStrip => set(&mut info.output_primitive, Primitive::TriangleStrip),
            OutputLinesEXT => set(&mut info.output_primitive, Primitive::Lines),
            OutputTrianglesEXT => set(&mut info.output_primitive, Primitive::Triangles),
            SpacingEqual => set(&mut info.spacing, Spacing::Equal),
            SpacingFractionalEven => set(&mut info.spacing, Spacing::FractionalEven),
            SpacingFractionalOdd => set(&mut info.spacing, Spacing::FractionalOdd),
            VertexOrderCw => set(&mut info.winding, Winding::Clockwise),
            VertexOrderCcw => set(&mut info.winding, Winding::CounterClockwise),
            DepthGreater => set(&mut info.depth, Bound::Greater),
            DepthLess => set(&mut info.depth, Bound::Less),
            DepthUnchanged => set(&mut info.depth, Bound::Unchanged),
            StencilRefGreaterFrontAMD => set(&mut info.stencil_front, Bound::Greater),
            StencilRefLessFrontAMD => set(&mut info.stencil_front, Bound::Less),
            StencilRefUnchangedFrontAMD => set(&mut info.stencil_front, Bound::Unchanged),
            StencilRefGreaterBackAMD => set(&mut info.stencil_back, Bound::Greater),
            StencilRefLessBackAMD => set(&mut info.stencil_back, Bound::Less),
            StencilRefUnchangedBackAMD => set(&mut info.stencil_back, Bound::Unchanged),
            PixelInterlockOrderedEXT => set(&mut info.interlock, Interlock::PixelOrdered),
            PixelInterlockUnorderedEXT => set(&mut info.interlock, Interlock::PixelUnordered),
            SampleInterlockOrderedEXT => set(&mut info.interlock, Interlock::SampleOrdered),
            SampleInterlockUnorderedEXT => set(&mut info.interlock, Interlock::SampleUnordered),
            ShadingRateInterlockOrderedEXT => {
                set(&mut info.interlock, Interlock::ShadingRateOrdered)
            }
            ShadingRateInterlockUnorderedEXT => {
                set(&mut info.interlock, Interlock::ShadingRateUnordered)
            }
            DerivativeGroupQuadsKHR => set(&mut info.derivative_group, DerivativeGroup::Quads),
            DerivativeGroupLinearKHR => set(&mut info.derivative_group, DerivativeGroup::Linear),
            DenormPreserve => add_control(info, number()?, FloatControls::PRESERVE_DENORMS),
            DenormFlushToZero => add_control(info, number()?, FloatControls::FLUSH_DENORMS),
            SignedZeroInfNanPreserve => {
                add_control(info, number()?, FloatControls::PRESERVE_SPECIALS)
            }
            RoundingModeRTE => add_control(info, number()?, FloatControls::ROUND_TO_EVEN),
            RoundingModeRTZ => add_control(info, number()?, FloatControls::ROUND_TO_ZERO),
            FPFastMathDefault => self.fast_math_default(info, operands),
            _ => {
                info.modes |= flag_of(mode)
                    .ok_or_else(|| self.fail_with_enum(OperandKind::ExecutionMode, mode as u32))?;
                Ok(())
            }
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
