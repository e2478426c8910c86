//! What the IR allows and a shader's instructions do not. It is refused by name.

use spv2ir_grammar::pairs;
use spv2ir_ir::{
    Access, Class, Dim, Image, ImageFlags, InstRef, MemoryModel, Op, Roles, Scalar, Scope,
    Semantics, Space, Type, TypeKind,
};

use super::Writer;

/// Whether the instruction for an op takes a first operand of type `ty`.
fn takes(op: Op, ty: Type) -> bool {
    use Op::*;
    let element = ty.element();
    match op {
        FConvert | FToU | FToS | Bitcast | Fence => true,
        Vector | Splat | Swizzle | Extract | Insert | ExtractDynamic | InsertDynamic => true,
        Dot if ty.is_vector() && element == Some(Scalar::BF16) => true,
        _ if ty.is_small_float() => {
            !matches!(op.info().class, Class::Alu | Class::Group | Class::Stage)
        }
        UFindMsb | SFindMsb => element == Some(Scalar::I32),
        QuantizeF16 => element == Some(Scalar::F32),
        Exp | Exp2 | Log | Log2 | Pow | Powr | Radians | Degrees => element != Some(Scalar::F64),
        Sin | Cos | Tan | Asin | Acos | Atan | Atan2 => element != Some(Scalar::F64),
        Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => element != Some(Scalar::F64),
        _ if pairs::Derivatives::to_spirv(op).is_some() => element != Some(Scalar::F64),
        Cross => ty.count() == 3,
        Freeze => ty.space().is_none_or(|space| space == Space::Global),
        _ => true,
    }
}

/// Whether the instruction for an op takes this image.
fn takes_image(inst: InstRef<'_>, image: Image) -> bool {
    let is_sampled = image.flags.contains(ImageFlags::SAMPLED);
    let is_multisampled = image.flags.contains(ImageFlags::MULTISAMPLED);
    let has_levels = matches!(image.dim, Dim::D1 | Dim::D2 | Dim::D3 | Dim::Cube);
    match inst.op() {
        Op::TexFetch => is_sampled && image.dim != Dim::Cube,
        Op::ImageLoad => !is_sampled,
        Op::ImageStore => !is_sampled && image.dim != Dim::Subpass,
        Op::ImageSize if inst.operand(Roles::LOD).is_some() => has_levels && !is_multisampled,
        Op::ImageSize if has_levels => is_multisampled || !is_sampled,
        Op::ImageSize => matches!(image.dim, Dim::Buffer | Dim::Rect),
        Op::ImageLevels => has_levels,
        Op::ImageSamples => image.dim == Dim::D2 && is_multisampled,
        _ => true,
    }
}

impl Writer<'_> {
    /// Refuses an instruction for its types or its attributes.
    pub(super) fn admit(&mut self, inst: InstRef<'_>) {
        let (module, op) = (self.module, inst.op());
        let first = inst.operands().first().map(|&value| module.type_of(value));
        let suits = |ty: Type| match module.types.kind(ty) {
            TypeKind::Image(image) => takes_image(inst, image),
            _ => takes(op, ty),
        };
        if let Some(ty) = first.filter(|&ty| !suits(ty)) {
            self.refuse(format_args!("`{op}` of {}", module.display_type(ty)));
        }
        let arithmetic = inst.alu().unwrap_or(op);
        if inst.rounding().is_some() && arithmetic != Op::FConvert {
            self.refuse(format_args!("`{arithmetic}` with a rounding mode"));
        }
        if op == Op::IntToPtr && !self.result_type_of(inst).points_into(Space::Global) {
            self.refuse("an address of memory that is not global");
        }
        let is_volatile = inst.semantics().is_some_and(|it| it.contains(Semantics::VOLATILE));
        if is_volatile && matches!(op, Op::Barrier | Op::MemoryBarrier) {
            self.refuse(format_args!("a volatile `{op}`"));
        }
        self.admit_to_memory_model(inst);
    }

    fn admit_to_memory_model(&mut self, inst: InstRef<'_>) {
        let access = inst.access().unwrap_or_default() | inst.source_access().unwrap_or_default();
        let semantics =
            inst.semantics().unwrap_or_default() | inst.failure_semantics().unwrap_or_default();
        let (lacked_access, lacked_semantics) = if self.module.memory_model == MemoryModel::Vulkan {
            (Access::COHERENT, Semantics::SEQUENTIAL)
        } else {
            if [inst.memory_scope(), inst.source_scope()].contains(&Some(Scope::QueueFamily)) {
                self.refuse_in_memory_model(Scope::QueueFamily);
            }
            (
                Access::MAKE_AVAILABLE | Access::MAKE_VISIBLE | Access::NON_PRIVATE,
                Semantics::MAKE_AVAILABLE
                    | Semantics::MAKE_VISIBLE
                    | Semantics::VOLATILE
                    | Semantics::OUTPUT,
            )
        };
        if access.intersects(lacked_access) {
            self.refuse_in_memory_model(access & lacked_access);
        }
        if semantics.intersects(lacked_semantics) {
            self.refuse_in_memory_model(semantics & lacked_semantics);
        }
    }

    pub(super) fn refuse_in_memory_model(&mut self, word: impl std::fmt::Display) {
        let model = self.module.memory_model;
        self.refuse(format_args!("`{word}` in the {model} memory model"));
    }

    /// Refuses an atomic op for its memory or its type.
    pub(super) fn admit_atomic(&mut self, op: Op, space: Space, ty: Type) {
        if matches!(space, Space::Function | Space::Private | Space::Input | Space::Output) {
            self.refuse(format_args!("`{op}` in {space} memory"));
        }
        let is_packed = ty.element() == Some(Scalar::F16) && matches!(ty.count(), 2 | 4);
        if ty.is_small_float() || ty.is_vector() && !(is_packed && op == Op::Atomic) {
            self.refuse(format_args!("`{op}` of {ty}"));
        }
    }

    /// Refuses a choice between images or samplers, by `select` or by control flow.
    pub(super) fn admit_choice(&mut self, ty: Type) {
        use TypeKind::{Image, SampledImage, Sampler};
        if matches!(self.module.types.kind(ty), Image(_) | SampledImage(_) | Sampler) {
            self.refuse(format_args!("a choice of {}", self.module.display_type(ty)));
        }
        self.need_variable_pointers(ty);
    }
}
