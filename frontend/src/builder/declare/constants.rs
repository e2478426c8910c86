//! Constants and undefined values.

use rspirv::grammar::OperandKind;
use spirv::Decoration;
use spv2ir_ir::{BuiltIn, Constant, LiteralSampler, Open, SamplerAddressing, Sign};

use crate::builder::prelude::*;
use crate::builder::rules::composites::check_constituent_count;

handlers! {
    Declarations {
        ConstantTrue => constant_bool(true, false),
        ConstantFalse => constant_bool(false, false),
        SpecConstantTrue => constant_bool(true, true),
        SpecConstantFalse => constant_bool(false, true),
        Constant => constant_number(false),
        SpecConstant => constant_number(true),
        ConstantComposite | SpecConstantComposite => constant_composite(),
        ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => constant_replicate(),
        ConstantDataKHR => constant_data(false),
        SpecConstantDataKHR => constant_data(true),
        ConstantNull => constant_null(),
        ConstantSampler => constant_sampler(),
        ConstantSizeOfEXT => descriptor_size(),
        SpecConstantOp => spec_constant_op(),
    }
    Either { Undef | PoisonKHR => undef(), }
}

impl<'w> Builder<'w> {
    fn define_constant(&mut self, constant: Value) -> Result {
        self.note_workgroup_size(constant)?;
        self.define_repr(self.constant_repr(constant))
    }

    #[inline(always)]
    pub fn note_workgroup_size(&mut self, constant: Value) -> Result {
        self.for_each_decoration(self.outcome.id, |builder, decoration, mut operands| {
            match decoration {
                Decoration::BuiltIn => builder.built_in_constant(operands.literal()?, constant),
                _ => Ok(()),
            }
        })
    }

    #[cold]
    fn built_in_constant(&mut self, built_in: u32, constant: Value) -> Result {
        ensure!(
            built_in == BuiltIn::WorkgroupSize.code(),
            "the only built-in that a constant can be is WorkgroupSize"
        );
        if let Some(&[x, y, z]) = self.module.as_open(constant).map(Open::operands)
            && let Some(size) = self.open_extents([x, y, z])
        {
            (self.workgroup_size, self.open.built_in_size) = (None, Some(size));
            return Ok(());
        }
        let (is_int, constant) = (self.type_of(constant).is_int(), self.fix(constant));
        let Some(&[x, y, z]) = self.module.as_bits(constant).filter(|_| is_int) else {
            invalid!("the built-in WorkgroupSize must be a vector of three integers");
        };
        let size = [x, y, z].map(|extent| extent.try_into().unwrap_or(u32::MAX));
        self.workgroup_size = Some(self.workgroup_extents(size)?);
        self.open.built_in_size = None;
        Ok(())
    }

    #[inline(always)]
    fn define_scalar(&mut self, ty: Type, default: u64, is_specializable: bool) -> Result {
        let constant = match is_specializable {
            true => self.specialize(default)?,
            false => self.module.constant(ty, Constant::Bits(&[default])),
        };
        self.note_workgroup_size(constant)?;
        self.define_value(constant)
    }

    fn constant_bool(
        &mut self,
        _: &mut Operands<'w>,
        value: bool,
        is_specializable: bool,
    ) -> Result {
        ensure!(self.result_type()? == Type::BOOL, "the result type must be bool");
        self.define_scalar(Type::BOOL, value.into(), is_specializable)
    }

    #[inline(always)]
    fn constant_number(&mut self, operands: &mut Operands<'w>, is_specializable: bool) -> Result {
        let ty = self.memory_type(self.outcome.ty)?;
        let Some(scalar) = ty.element().filter(|_| ty.is_scalar() && !ty.is_bool()) else {
            invalid!("the result type must be an integer or float scalar");
        };
        let literal = operands.number(scalar.bits())?;
        let bits = literal & scalar.mask();
        let is_negative = ty.sign() == Some(Sign::Signed) && scalar.sign_extend(bits) < 0;
        self.check_high_bits(literal, scalar, is_negative)?;
        if is_negative && !is_specializable {
            self.negative_constants.add(self.outcome.id);
        }
        self.define_scalar(ty.signless(), bits, is_specializable)
    }

    fn constant_composite(&mut self, operands: &mut Operands<'w>) -> Result {
        let (composite, ty) = (self.outcome.ty, self.memory_type(self.outcome.ty)?);
        if matches!(self.kind(composite), Kind::CooperativeMatrix(_)) {
            return self.constant_replicate(operands);
        }
        // The constituents of an empty array are for another specialization.
        if self.info(composite).is_empty_array {
            for &id in operands.rest() {
                self.constant_operand(id, self.child_type(composite, 0)?, "a constituent")?;
            }
            return self.constant_null(operands);
        }
        let count = if matches!(self.kind(composite), Kind::Vector(_)) {
            Some(ty.count())
        } else {
            self.constituent_count(ty, operands.len())
        };
        check_constituent_count(count, operands.len())?;
        let mut children = Values::new();
        for (&id, index) in operands.rest().iter().zip(0..) {
            let child =
                self.constant_operand(id, self.child_type(composite, index)?, "a constituent")?;
            children.push(self.constant_as_child(child, ty, index)?);
        }
        let constant = self.constant_of(ty, &children)?;
        self.define_constant(constant)
    }

    /// The composite of these constants. An undefined component of a vector becomes zero.
    fn constant_of(&mut self, ty: Type, children: &[Value]) -> Result<Value> {
        if !ty.is_numeric() {
            let is_undef = |&child: &Value| self.module.as_constant(child) == Some(Constant::Undef);
            let is_blank = !children.is_empty() && children.iter().all(is_undef);
            let content = if is_blank { Constant::Undef } else { Constant::Aggregate(children) };
            return Ok(self.module.constant(ty, content));
        }
        if children.iter().any(|&child| self.module.as_open(child).is_some()) {
            return match *children {
                [only] => Ok(only),
                _ => self.fold(Op::Vector, children, &[], Flags::empty(), &[ty.signless()]),
            };
        }
        let mut bits = [0; Type::MAX_COMPONENTS as usize];
        for (bits, &child) in bits.iter_mut().zip(children) {
            match self.module.as_constant(child) {
                Some(Constant::Bits(&[component])) => *bits = component,
                Some(Constant::Address(..)) => return Err(self.not_constant(Op::Vector)),
                _ => {}
            }
        }
        Ok(self.module.constant(ty.signless(), Constant::Bits(&bits[..ty.count() as usize])))
    }

    fn constant_replicate(&mut self, operands: &mut Operands<'w>) -> Result {
        let (composite, ty, id) =
            (self.outcome.ty, self.memory_type(self.outcome.ty)?, operands.id()?);
        ensure!(
            !self.has_runtime_length(ty),
            "the result type must be a composite of a fixed size"
        );
        let constant = if matches!(self.kind(composite), Kind::Vector(_) | Kind::Struct(_)) {
            let count = self.module.types.child_count(ty).unwrap_or(ty.count());
            self.charge(count as usize)?;
            let child = |index: u32| {
                let child =
                    self.constant_operand(id, self.child_type(composite, index)?, "the value")?;
                self.constant_as_child(child, ty, index)
            };
            let children = (0..count).map(child).collect::<Result<Values>>()?;
            self.constant_of(ty, &children)?
        } else {
            let child = self.constant_operand(id, self.child_type(composite, 0)?, "the value")?;
            let child = self.constant_as_child(child, ty, 0)?;
            self.module.constant(ty, Constant::Repeat(child))
        };
        self.define_constant(constant)
    }

    fn constant_null(&mut self, _: &mut Operands<'w>) -> Result {
        let ty = self.memory_type(self.outcome.ty)?;
        let is_opaque = self.kind(self.outcome.ty) == Kind::Handle
            && self.module.types.kind(ty) != TypeKind::Event;
        ensure!(
            !is_opaque && !self.has_runtime_length(ty),
            "the type %{} has no null value",
            self.info(self.outcome.ty).id
        );
        let constant = self.module.zero(ty);
        self.define_constant(constant)
    }

    pub fn undef(&mut self, _: &mut Operands<'w>) -> Result {
        let constant = self.module.undef(self.memory_type(self.outcome.ty)?);
        self.define_repr(self.constant_repr(constant))
    }

    fn constant_data(&mut self, operands: &mut Operands<'w>, is_specializable: bool) -> Result {
        let ty = self.memory_type(self.outcome.ty)?;
        self.fix_sizes(ty);
        let element =
            self.module.types.element(ty).filter(|element| element.is_scalar() && element.is_int());
        let (Kind::Array(_), Some(element), Some(length)) =
            (self.kind(self.outcome.ty), element, self.module.types.child_count(ty))
        else {
            invalid!("the result type must be an array of integer scalars");
        };
        let width = self.module.types.size(element) as usize;
        let (size, default) = (width.saturating_mul(length as usize), operands.rest());
        let id = if is_specializable { self.spec_id()? } else { None };
        let given = id.map_or(Ok(None), |id| self.options.specialization.data(id, size))?;
        if let Some(id) = id.filter(|&id| given.is_none() && self.leaves_open(id)) {
            self.give_up_on(&[id].into(), "it is an array of data")?;
        }
        let bytes: Vec<u8> = match given {
            None => {
                let words = size.div_ceil(4);
                ensure!(
                    default.len() == words,
                    "the type takes {words} words of data, not {}",
                    default.len()
                );
                default.iter().flat_map(|word| word.to_le_bytes()).take(size).collect()
            }
            Some(bytes) => {
                let mut bytes = bytes.to_vec();
                if cfg!(target_endian = "big") {
                    bytes.chunks_mut(width).for_each(<[u8]>::reverse);
                }
                bytes
            }
        };
        let bits = |bytes: &[u8]| bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let elements: Values = bytes
            .chunks(width)
            .map(|bytes| self.module.splat(element.signless(), bits(bytes)))
            .collect();
        let constant = self.module.constant(ty, Constant::Aggregate(&elements));
        self.define_constant(constant)
    }

    fn constant_sampler(&mut self, operands: &mut Operands<'w>) -> Result {
        let ty = self.result_type()?;
        ensure!(
            self.module.types.kind(ty) == TypeKind::Sampler,
            "the result type must be a sampler"
        );
        let addressing = self.enum_value(
            OperandKind::SamplerAddressingMode,
            operands.literal()?,
            SamplerAddressing::from_code,
        )?;
        let normalized = operands.literal()? != 0;
        let filter = self.enum_value(
            OperandKind::SamplerFilterMode,
            operands.literal()?,
            spirv::SamplerFilterMode::from_u32,
        )?;
        let sampler =
            LiteralSampler::new(addressing, normalized, filter == spirv::SamplerFilterMode::Linear);
        let constant = self.module.constant(ty, Constant::Sampler(sampler));
        self.define_constant(constant)
    }

    fn descriptor_size(&mut self, operands: &mut Operands<'w>) -> Result {
        let (ty, descriptor) =
            (self.result_type()?, self.memory_type(self.type_id(operands.id()?)?)?);
        ensure!(ty.is_scalar() && ty.is_int(), "the result type must be an integer scalar");
        let (sizes, options) = (&mut self.module.descriptor_sizes, self.options);
        let size = *match self.module.types.kind(descriptor) {
            TypeKind::Image(_) => sizes.image.insert(options.image_descriptor_size),
            TypeKind::Sampler => sizes.sampler.insert(options.sampler_descriptor_size),
            TypeKind::Buffer(_) | TypeKind::AccelerationStructure => {
                sizes.buffer.insert(options.buffer_descriptor_size)
            }
            _ => invalid!("the type must be that of a descriptor"),
        };
        let constant = self.module.splat(ty, size.into());
        self.define_constant(constant)
    }
}
