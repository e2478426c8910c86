//! Sampling, fetching, reading, writing and querying images.

use std::ops::Range;

use rspirv::grammar::OperandKind;
use spirv::ImageOperands;
use spv2ir_ir::{Def, Dim, Image, ImageFlags, QualifierFlags, Roles, Sign};

use crate::builder::prelude::*;

const COMPARE: Roles = Roles::COMPARE;
const PROJECT: Roles = Roles::PROJECTOR;

handlers! {
    Functions {
        SampledImage => sampled_image(),
        Image => direct(Op::ImageOf),
        read in pairs::TEXEL_READS => texel_read(read),
        ImageSparseTexelsResident => direct(Op::TexelsResident),
        ImageWrite => image_write(),
        ImageTexelPointer => texel_pointer(true),
        UntypedImageTexelPointerEXT => texel_pointer(false),
        op in pairs::ImageQueries::ALL => query(op, Roles::empty()),
        ImageQuerySizeLod => query(Op::ImageSize, Roles::LOD),
        ImageQueryLod => query_lod(),
        ImageQueryFormat => direct(Op::ImageChannelType),
        ImageQueryOrder => direct(Op::ImageChannelOrder),
        op in pairs::FragmentFetches::ALL => fragment_fetch(op),
        ImageSampleWeightedQCOM => process(Op::TexSampleWeighted, &[2], QualifierFlags::WEIGHT_TEXTURE),
        ImageBoxFilterQCOM => direct(Op::TexBoxFilter),
        op in pairs::BlockMatches::ALL => process(op, &[0, 2], QualifierFlags::BLOCK_MATCH_TEXTURE),
    }
}

/// An image or a sampled image, as an operand.
#[derive(Clone, Copy)]
struct ImageOperand {
    value: Value,
    ty: Image,
    access: Access,
}

/// The optional operands of an instruction, gathered in any order.
#[derive(Default)]
struct Optional {
    roles: Roles,
    values: Values,
}

impl Optional {
    fn add(&mut self, role: Roles, value: Value) -> Result {
        ensure!(!self.roles.contains(role), "it has more than one {role} operand");
        match self.roles.bits() < role.bits() {
            true => self.values.push(value),
            false => {
                let earlier = self.roles.bits() & (role.bits() - 1);
                self.values.insert(earlier.count_ones() as usize, value)
            }
        }
        self.roles |= role;
        Ok(())
    }

    /// All the operands of the instruction. Their roles join `attrs`.
    #[inline(always)]
    fn after(&self, fixed: &[Value], attrs: &mut Attrs) -> Values {
        if !self.roles.is_empty() {
            attrs.insert(0, Attr::Roles(self.roles));
        }
        let mut all = Values::from_slice(fixed);
        self.values.iter().for_each(|&value| all.push(value));
        all
    }
}

impl<'w> Builder<'w> {
    #[inline(always)]
    fn image(&mut self, id: Id) -> Result<ImageOperand> {
        let (value, object) = self.typed_value(id)?;
        match self.module.types.kind(self.type_of(value)) {
            TypeKind::Image(ty) | TypeKind::SampledImage(ty) => {
                Ok(ImageOperand { value, ty, access: object.access() })
            }
            _ => Err(self.not_a(id, "an image")),
        }
    }

    fn sampled_image(&mut self, operands: &mut Operands<'w>) -> Result {
        let (image, sampler) = (self.image(operands.id()?)?, self.value(operands.id()?)?);
        self.check_sampled_dim(image.ty, "Type of Image operand of OpSampledImage")?;
        ensure!(!image.ty.flags.contains(ImageFlags::STORAGE), "a storage image cannot be sampled");
        self.define_op(Op::SampledImage, &[image.value, sampler], &[])
    }

    /// The first `count` components of a coordinate, which may have more.
    fn coordinate(&mut self, given: Value, count: u32) -> Result<Value> {
        let ty = self.type_of(given);
        ensure!(
            ty.is_numeric() && ty.count() >= count,
            "the coordinate must have at least {count} components"
        );
        self.operand_part(given, 0..count)
    }

    /// Some components of an operand, which do not take the texel's precision.
    fn operand_part(&mut self, given: Value, lanes: Range<u32>) -> Result<Value> {
        let flags = std::mem::take(&mut self.outcome.flags);
        let part = self.swizzle(given, lanes);
        self.outcome.flags = flags;
        part
    }

    /// `fixed` names the operands that the opcode has outside its mask.
    fn texel_read(&mut self, operands: &mut Operands<'w>, read: pairs::TexelRead) -> Result {
        let pairs::TexelRead { op, fixed, is_sparse } = read;
        let (image, given) = (self.image(operands.id()?)?, self.value(operands.id()?)?);
        let samples = !matches!(op, Op::TexFetch | Op::ImageLoad);
        let count =
            if samples { image.ty.sample_coordinates() } else { image.ty.texel_coordinates() };
        let (coordinate, mut optional) = (self.coordinate(given, count)?, Optional::default());
        if fixed.contains(PROJECT) {
            ensure!(
                image.ty.dim != Dim::Cube && !image.ty.flags.contains(ImageFlags::ARRAYED),
                "a cube or an array cannot be projected"
            );
            ensure!(
                self.type_of(given).count() > count,
                "the coordinate lacks the component to divide by"
            );
            optional.add(PROJECT, self.operand_part(given, count..count + 1)?)?;
        }
        for role in fixed - PROJECT {
            optional.add(role, self.value(operands.id()?)?)?;
        }
        let mut attrs = self.image_operands(operands, image, op, &mut optional)?;
        self.check_image_use(image.ty, op, optional.roles)?;
        self.check_coordinate(image.ty, op, given)?;
        let values = optional.after(&[image.value, coordinate], &mut attrs);

        let texel = self.value_type(if is_sparse {
            self.child_type(self.outcome.ty, 1)?
        } else {
            self.outcome.ty
        })?;
        let is_comparison = fixed.contains(COMPARE) && op != Op::TexGather;
        let components = if is_comparison { 1 } else { 4 };
        ensure!(
            op == Op::ImageLoad || self.is_kernel() || texel.count() == components,
            "the texel must have {components} components"
        );
        self.check_texel(image.ty, texel, op)?;
        if !is_sparse {
            return self.define_op(op, &values, &attrs);
        }
        let results = self.produce_all(op, &values, &attrs, &[texel, Type::I32])?;
        self.define_pair([results[1], results[0]])
    }

    fn image_operands(
        &mut self,
        operands: &mut Operands<'w>,
        image: ImageOperand,
        op: Op,
        optional: &mut Optional,
    ) -> Result<Attrs> {
        let bits = operands.optional().unwrap_or(0);
        self.check_mask(OperandKind::ImageOperands, bits, ImageOperands::all().bits())?;
        let mask = ImageOperands::from_bits_retain(bits);
        for &(bit, role) in pairs::IMAGE_VALUES.iter().filter(|(bit, _)| mask.contains(*bit)) {
            let id = operands.id()?;
            let value =
                if role == Roles::OFFSETS { self.gather_offsets(id)? } else { self.value(id)? };
            if bit.intersects(ImageOperands::CONST_OFFSET | ImageOperands::CONST_OFFSETS) {
                self.check_constant_offset(id, value)?;
            }
            optional.add(role, value)?;
        }
        let flags = pairs::flags_of(bits, pairs::TexelAccesses::ALL)
            | pairs::flags_of(bits, pairs::ScopedTexelAccesses::ALL);
        let mut access = MemoryAccess { access: flags, ..MemoryAccess::default() };
        for (bit, user) in [
            (ImageOperands::MAKE_TEXEL_AVAILABLE, Op::ImageStore),
            (ImageOperands::MAKE_TEXEL_VISIBLE, Op::ImageLoad),
        ] {
            if mask.contains(bit) {
                ensure!(
                    op == user,
                    "only a write can make a texel available, and only a read can make it visible"
                );
                access.scope = Some(self.memory_scope(operands.id()?)?);
            }
        }
        if mask.contains(ImageOperands::OFFSETS) {
            optional.add(Roles::OFFSETS, self.gather_offsets(operands.id()?)?)?;
        }
        if matches!(op, Op::ImageLoad | Op::ImageStore) {
            access.access |= image.access;
        }
        let mut attrs = access.attrs();
        match (mask.contains(ImageOperands::SIGN_EXTEND), mask.contains(ImageOperands::ZERO_EXTEND))
        {
            (true, true) => invalid!("it cannot have both SignExtend and ZeroExtend"),
            (true, false) => attrs.push(Attr::Extend(Sign::Signed)),
            (false, true) => attrs.push(Attr::Extend(Sign::Unsigned)),
            (false, false) => {}
        }
        Ok(attrs)
    }

    /// An array of four offsets, as one vector.
    fn gather_offsets(&mut self, id: Id) -> Result<Value> {
        let (object, mut components) = (self.object(id)?, Values::new());
        let offsets = self.leaves_of(object)?;
        ensure!(
            offsets.len() == 4 && matches!(self.kind(object.ty), Kind::Array(_)),
            "the offsets must be an array of four vectors"
        );
        offsets.iter().try_for_each(|&offset| self.push_components(offset, &mut components))?;
        self.gather(&components, self.type_of(offsets[0]).with_count(8))
    }

    fn image_write(&mut self, operands: &mut Operands<'w>) -> Result {
        let (image, [given, texel]) = (self.image(operands.id()?)?, self.values(operands)?);
        ensure!(image.ty.dim != Dim::Subpass, "an image with Dim SubpassData cannot be written");
        self.check_texel(image.ty, self.type_of(texel), Op::ImageStore)?;
        let (coordinate, mut optional) =
            (self.coordinate(given, image.ty.texel_coordinates())?, Optional::default());
        let mut attrs = self.image_operands(operands, image, Op::ImageStore, &mut optional)?;
        self.check_image_use(image.ty, Op::ImageStore, optional.roles)?;
        let values = optional.after(&[image.value, coordinate, texel], &mut attrs);
        self.effect(Op::ImageStore, &values, &attrs)
    }

    fn texel_pointer(&mut self, operands: &mut Operands<'w>, is_typed: bool) -> Result {
        let named = if is_typed { None } else { Some(self.type_id(operands.id()?)?) };
        let (pointer, [coordinate, sample]) =
            (self.pointer(operands.id()?)?, self.values(operands)?);
        let image =
            named.map_or(Ok(pointer.value), |ty| self.pointer_to(pointer, ty, "the image"))?;
        let TypeKind::Image(ty) = self.module.types.kind(self.pointee(image)?) else {
            invalid!("Image must point to an image")
        };
        let (mut optional, mut attrs) = (Optional::default(), Attrs::new());
        ensure!(
            self.type_of(sample).is_int() && self.type_of(sample).is_scalar(),
            "the sample must be an integer scalar"
        );
        if ty.flags.contains(ImageFlags::MULTISAMPLED) {
            optional.add(Roles::SAMPLE, sample)?;
        }
        let values = optional.after(&[image, coordinate], &mut attrs);
        self.outcome.access |= pointer.access;
        self.define_op(Op::TexelPointer, &values, &attrs)
    }

    fn query(&mut self, operands: &mut Operands<'w>, op: Op, roles: Roles) -> Result {
        let image = self.image({ *operands }.id()?)?;
        self.check_image_use(image.ty, op, roles)?;
        self.direct_with(operands, op, (!roles.is_empty()).then_some(Attr::Roles(roles)).as_slice())
    }

    fn query_lod(&mut self, operands: &mut Operands<'w>) -> Result {
        let (image, given) = (self.image(operands.id()?)?, self.value(operands.id()?)?);
        let coordinate = self.coordinate(given, image.ty.dim.coordinates())?;
        self.check_image_use(image.ty, Op::TexQueryLod, Roles::empty())?;
        self.define_op(Op::TexQueryLod, &[image.value, coordinate], &[])
    }

    /// An op whose `dedicated` operands need descriptors of their own kind. Compilers decorate
    /// the pointer to an array's element, so the variable is marked from here.
    fn process(
        &mut self,
        operands: &mut Operands<'w>,
        op: Op,
        dedicated: &[usize],
        flag: QualifierFlags,
    ) -> Result {
        use Op::{Escape, Index, Load, SampledImage};
        let values = self.remaining_values(operands)?;
        self.define_op(op, &values, &[])?;
        for mut source in dedicated.iter().map(|&position| values[position]) {
            while let Some(step) = self.module.producer(source)
                && matches!(step.op(), SampledImage | Load | Index | Escape)
            {
                source = step.operands()[0];
                self.charge(1)?;
            }
            if let Def::Variable(variable) = self.module.def(source)
                && self.type_of(source).points_into(Space::Resource)
            {
                self.module.variable_mut(variable).qualifiers.flags |= flag;
            }
        }
        Ok(())
    }

    fn fragment_fetch(&mut self, operands: &mut Operands<'w>, op: Op) -> Result {
        let (image, given) = (self.image(operands.id()?)?, self.value(operands.id()?)?);
        let mut values = Values::from_slice(&[
            image.value,
            self.coordinate(given, image.ty.texel_coordinates())?,
        ]);
        values.extend(self.remaining_values(operands)?);
        self.define_op(op, &values, &[])
    }
}
