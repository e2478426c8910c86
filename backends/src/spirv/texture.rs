//! Sampling, and reading, writing and querying images.

use spirv::{Capability, Decoration, ImageOperands, Op as Spv};
use spv2ir_grammar::{OperandKind, pairs};
use spv2ir_ir::{
    Access, Dim, Flags, Image, ImageFormat, InstRef, Op, Roles, Scalar, Scope, Sign, Type, Value,
};

use super::section::Words;
use super::{Id, Writer};
use crate::inspect::image_of;

/// The opcode that gives an instruction's texel, with or without a residency code.
fn texel_opcode(inst: InstRef<'_>, is_sparse: bool) -> Option<Spv> {
    let op = inst.op();
    let has = |role| if inst.operand(role).is_some() { role } else { Roles::empty() };
    let fixed = match op {
        Op::TexGather if has(Roles::COMPARE).is_empty() => Roles::COMPONENT,
        Op::TexGather => Roles::COMPARE,
        _ => has(Roles::COMPARE) | has(Roles::PROJECTOR),
    };
    let read = pairs::TexelRead { op, fixed, is_sparse };
    let others = pairs::FragmentFetches::to_spirv(op).or(pairs::AttachmentReads::to_spirv(op));
    let row = pairs::TEXEL_READS.iter().find(|row| row.1 == read);
    row.map(|row| row.0).or(others.filter(|_| !is_sparse))
}

/// A mask of image operands, and the ids that follow it.
struct Optional(ImageOperands, Words);

impl Optional {
    fn add(&mut self, operand: ImageOperands, id: Option<Id>) {
        self.0 |= operand;
        self.1.extend(id);
    }
}

impl Writer<'_> {
    pub(super) fn texture(&mut self, inst: InstRef<'_>) {
        let op = match inst.op() {
            Op::SampledImage => return,
            Op::TexSample | Op::TexSampleLod | Op::TexGather | Op::TexFetch => {
                return self.read_texel(inst);
            }
            Op::ImageLoad | Op::FragmentFetch => return self.read_texel(inst),
            Op::ImageStore => return self.write_texel(inst),
            Op::TexelsResident => return self.plain(inst, Spv::ImageSparseTexelsResident),
            Op::TexSampleWeighted => return self.process(inst, Spv::ImageSampleWeightedQCOM),
            Op::TexBoxFilter => return self.process(inst, Spv::ImageBoxFilterQCOM),
            Op::ImageOf => Spv::Image,
            Op::TexQueryLod => Spv::ImageQueryLod,
            Op::ImageSize if inst.operand(Roles::LOD).is_some() => Spv::ImageQuerySizeLod,
            op => {
                if let Some(block_match) = pairs::BlockMatches::to_spirv(op) {
                    return self.process(inst, block_match);
                }
                let found =
                    pairs::ImageQueries::to_spirv(op).or(pairs::FragmentFetches::to_spirv(op));
                let Some(found) = found else { return self.unsupported(inst) };
                found
            }
        };
        let mut operands = self.get_all(&inst.operands()[1..]);
        operands.insert(0, self.handle(inst));
        self.with_operands(inst, op, &operands);
        if op == Spv::Image && self.decorated.contains(&(operands[0], Decoration::NonUniform)) {
            self.decorate(self.body.latest, Decoration::NonUniform, &[]);
        }
    }

    /// Writes a filter or a block match.
    fn process(&mut self, inst: InstRef<'_>, op: Spv) {
        let (Some(image), values) = (image_of(self.module, inst), inst.operands()) else { return };
        let operands = self.get_all(values);
        for (position, (&value, &id)) in values.iter().zip(&operands).enumerate() {
            match (inst.op(), position) {
                (Op::TexSampleWeighted, 2) => self.dedicate(value, Decoration::WeightTextureQCOM),
                (Op::TexBlockMatchSad | Op::TexBlockMatchSsd, 0 | 2) => {
                    self.dedicate(value, Decoration::BlockMatchTextureQCOM)
                }
                (_, 0) => {}
                _ => continue,
            }
            if inst.flags().contains(Flags::NON_UNIFORM) {
                self.decorate(id, Decoration::NonUniform, &[]);
            }
        }
        let ty = self.texel_type(image, self.result_type_of(inst));
        let id = self.value(op, ty, &operands);
        self.define_as(inst.result(), id, ty);
    }

    /// Decorates the very pointer that a texture's image was loaded through, as spirv-val asks.
    fn dedicate(&mut self, texture: Value, decoration: Decoration) {
        let texture = self.values.resolve(texture);
        let pair = self.module.producer(texture).filter(|it| it.op() == Op::SampledImage);
        let image = pair.map_or(texture, |pair| self.values.resolve(pair.operands()[0]));
        if let Some(&pointer) = self.values.id(image).and_then(|id| self.body.descriptors.get(&id))
        {
            self.decorate(pointer, decoration, &[]);
        }
    }

    /// The id of an instruction's image, which is what Vulkan wants marked as non-uniform.
    fn handle(&mut self, inst: InstRef<'_>) -> Id {
        let id = self.get(inst.operands()[0]);
        if inst.flags().contains(Flags::NON_UNIFORM) {
            self.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// A texel's type with the sign of the image's components.
    fn texel_type(&mut self, image: Image, ty: Type) -> Type {
        if let Some(declared) = image.texel.filter(|texel| texel.element() != ty.element()) {
            self.refuse(format_args!("a texel of {ty} in an image of {declared}"));
        }
        if ty.element() == Some(Scalar::F16) {
            self.needs.capability(Capability::Float16ImageAMD);
        }
        image.texel.and_then(Type::sign).map_or(ty, |sign| ty.with_sign(sign))
    }

    pub(super) fn read_texel(&mut self, inst: InstRef<'_>) {
        let Some(image) = image_of(self.module, inst) else { return };
        let (reference, projector) = (inst.operand(Roles::COMPARE), inst.operand(Roles::PROJECTOR));
        let Some(op) = texel_opcode(inst, false) else { return self.unsupported(inst) };
        if op == Spv::ImageRead && image.format == ImageFormat::Unknown && image.dim != Dim::Subpass
        {
            self.needs.unless_omitted(Capability::StorageImageReadWithoutFormat);
        }
        let operands = self.texel_operands(inst, projector);
        let wanted = self.texel_type(image, self.result_type_of(inst));
        let is_scalar = reference.is_some() && inst.op() != Op::TexGather;
        let ty = wanted.with_count(if is_scalar { 1 } else { 4 });
        let texel = match (inst.results().get(1), texel_opcode(inst, true)) {
            (None, _) => self.value(op, ty, &operands),
            (Some(&code), Some(op)) => {
                let pair_type = self.pair(Type::I32, ty);
                let pair = self.typed(op, pair_type, &operands);
                let id = self.value(Spv::CompositeExtract, Type::I32, &[pair, 0]);
                self.define(code, id);
                self.value(Spv::CompositeExtract, ty, &[pair, 1])
            }
            (Some(_), None) => self.refuse("a sparse sample with a projector"),
        };
        let id = match wanted.count() {
            count if count == ty.count() => texel,
            1 => self.value(Spv::CompositeExtract, wanted, &[texel, 0]),
            count => self.value(
                Spv::VectorShuffle,
                wanted,
                &[texel, texel, 0, 1, 2][..2 + count as usize],
            ),
        };
        self.define_as(inst.result(), id, wanted);
    }

    fn texel_operands(&mut self, inst: InstRef<'_>, projector: Option<Value>) -> Words {
        let mut operands = Words::from_slice(&[self.handle(inst)]);
        if let Op::FragmentFetch | Op::ReadColor = inst.op() {
            operands.extend(self.get_all(&inst.operands()[1..]));
            return operands;
        }
        let coordinate = inst.operands()[1];
        operands.push(match projector {
            Some(projector) => {
                let (parts, ty) =
                    (self.get_all(&[coordinate, projector]), self.module.type_of(coordinate));
                self.value(Spv::CompositeConstruct, ty.with_count(ty.count() + 1), &parts)
            }
            None => self.get_coordinate(coordinate),
        });
        let third = inst.operand(Roles::COMPARE).or(inst.operand(Roles::COMPONENT));
        operands.extend(third.map(|value| self.get_loose(value)));
        operands.extend(self.image_operands(inst));
        operands
    }

    /// The id of a coordinate or an image operand. Drivers widen a narrow integer by the sign of
    /// its type, and take a narrow float only with an extension.
    fn get_coordinate(&mut self, value: Value) -> Id {
        let ty = self.module.type_of(value);
        if ty.element() == Some(Scalar::F64) {
            return self.refuse(format_args!("an image coordinate or operand of {ty}"));
        }
        if ty.element() == Some(Scalar::F16) {
            let narrow = self.get(value);
            return self.value(Spv::FConvert, ty.with_element(Scalar::F32), &[narrow]);
        }
        if ty.element() == Some(Scalar::I32) && !self.module.is_constant(value) {
            return self.get_loose(value);
        }
        self.get_as(value, ty.with_sign(Sign::Signed))
    }

    fn write_texel(&mut self, inst: InstRef<'_>) {
        let Some(image) = image_of(self.module, inst) else { return };
        if image.format == ImageFormat::Unknown {
            self.needs.unless_omitted(Capability::StorageImageWriteWithoutFormat);
        }
        let (coordinate, texel) = (inst.operands()[1], inst.operands()[2]);
        let ty = self.texel_type(image, self.module.type_of(texel));
        let mut operands =
            vec![self.handle(inst), self.get_coordinate(coordinate), self.get_as(texel, ty)];
        operands.extend(self.image_operands(inst));
        self.effect(Spv::ImageWrite, &operands);
    }

    /// The mask and the optional operands, which come in the order of its bits.
    fn image_operands(&mut self, inst: InstRef<'_>) -> Words {
        let mut optional = Optional(ImageOperands::NONE, Words::new());
        let is_constant = |value: Value| self.is_number(value);
        let constant =
            inst.operand(Roles::OFFSET).or(inst.operand(Roles::OFFSETS)).is_some_and(is_constant);
        for &(operand, role) in pairs::IMAGE_VALUES {
            let applies = match operand {
                ImageOperands::CONST_OFFSET | ImageOperands::CONST_OFFSETS => constant,
                ImageOperands::OFFSET => !constant,
                _ => true,
            };
            if let Some(value) = inst.operand(role).filter(|_| applies) {
                let id = if role == Roles::OFFSETS {
                    self.offsets(value)
                } else {
                    self.get_coordinate(value)
                };
                optional.add(operand, Some(id));
            }
        }
        self.texel_access(inst, &mut optional);
        if let Some(offsets) = inst.operand(Roles::OFFSETS).filter(|_| !constant) {
            optional.add(ImageOperands::OFFSETS, Some(self.offsets(offsets)));
        }
        let Optional(mask, mut words) = optional;
        self.need_image_operands(inst.op(), mask);
        if !mask.is_empty() {
            words.insert(0, mask.bits());
        }
        words
    }

    fn texel_access(&mut self, inst: InstRef<'_>, optional: &mut Optional) {
        let mut access = inst.access().unwrap_or_default();
        if self.module.memory_model == spv2ir_ir::MemoryModel::Vulkan {
            for operand in pairs::names_of(access, pairs::ScopedTexelAccesses::WRITTEN) {
                let scope = self.scope(inst.memory_scope().unwrap_or(Scope::QueueFamily));
                optional.add(operand | ImageOperands::NON_PRIVATE_TEXEL, Some(scope));
            }
        } else {
            self.qualify_image(inst.operands()[0], access);
            access &= Access::NONTEMPORAL;
        }
        optional.add(pairs::mask_of(access, pairs::TexelAccesses::WRITTEN), None);
        optional.0.set(ImageOperands::SIGN_EXTEND, inst.extend() == Some(Sign::Signed));
        optional.0.set(ImageOperands::ZERO_EXTEND, inst.extend() == Some(Sign::Unsigned));
    }

    fn need_image_operands(&mut self, op: Op, mask: ImageOperands) {
        use ImageOperands as Has;
        self.needs.bits(OperandKind::ImageOperands, mask.bits());
        // The grammar leaves these out.
        let is_storage = matches!(op, Op::ImageLoad | Op::ImageStore);
        for (operands, capability, applies) in [
            (Has::OFFSETS, Capability::ImageGatherExtended, true),
            (Has::BIAS | Has::LOD, Capability::ImageGatherBiasLodAMD, op == Op::TexGather),
            (Has::LOD, Capability::ImageReadWriteLodAMD, is_storage),
        ] {
            if applies && mask.intersects(operands) {
                self.needs.unless_omitted(capability);
            }
        }
    }

    /// The array of a gather's four offsets.
    fn offsets(&mut self, value: Value) -> Id {
        let (value, pair) = (self.values.resolve(value), self.module.type_of(value).with_count(2));
        if let Some(bits) = self.module.as_bits(value) {
            let pair = pair.with_sign(Sign::Signed);
            let pairs: Words = bits.chunks(2).map(|bits| self.components(pair, bits)).collect();
            let array = self.array_of(pair, 4);
            return self.declare_constant(Spv::ConstantComposite, array, &pairs);
        }
        if let Some(open) = self.module.as_open(value) {
            let pair = pair.with_sign(Sign::Signed);
            let pairs = open.operands().chunks(2).map(|it| self.constant_vector(it, pair));
            let (pairs, array): (Words, _) = (pairs.collect(), self.array_of(pair, 4));
            return self.composite(Spv::ConstantComposite, array, &pairs);
        }
        let all = self.get(value);
        let pairs =
            [0, 2, 4, 6].map(|x| self.value(Spv::VectorShuffle, pair, &[all, all, x, x + 1]));
        let array = self.array_of(pair, 4);
        self.typed(Spv::CompositeConstruct, array, &pairs)
    }

    pub(super) fn array_of(&mut self, element: Type, length: u32) -> Id {
        let operands = [self.bare(element), self.uint(length)];
        self.declare_type(Spv::TypeArray, &operands)
    }
}
