//! How the operands, attributes and results of an op must relate, where its row cannot say.

use super::check::{Checked, require};
use crate::{
    Attr, Class, Module, NewInst, Op, Roles, Rule, SignatureError, Space, Type, TypeKind, Value,
};

/// The value of an attribute of a [`NewInst`].
macro_rules! attr {
    ($inst:expr, $variant:ident) => {
        $inst.attrs.iter().find_map(|attr| match attr {
            Attr::$variant(value) => Some(*value),
            _ => None,
        })
    };
}
pub(super) use attr;

/// An instruction that meets the table's rules.
pub(super) struct Check<'a> {
    pub module: &'a Module,
    pub inst: &'a NewInst<'a>,
    pub first: Type,
    pub result: Type,
    pub roles: Roles,
}

impl Check<'_> {
    /// `op` is the instruction's own. Where it is a constant, the rules of other ops compile away.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run(&self, op: Op, class: Class) -> Checked {
        match class {
            Class::Alu => self.alu(op),
            Class::Deref => self.deref(op),
            Class::Memory => self.memory(op),
            Class::Texture => self.texture(),
            Class::Matrix => self.matrix(),
            _ => self.other(),
        }
    }

    #[inline]
    pub fn operand(&self, position: usize) -> Type {
        self.module.type_of(self.inst.operands[position])
    }

    #[inline]
    pub fn operand_types(&self) -> impl Iterator<Item = Type> {
        self.inst.operands.iter().map(|&value| self.module.type_of(value))
    }

    pub fn by_role(&self) -> impl Iterator<Item = (Roles, Value)> {
        let fixed = self.inst.op.info().operands.len();
        self.roles.iter().zip(self.inst.operands.iter().skip(fixed).copied())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn index(&self) -> u32 {
        attr!(self.inst, Index).unwrap_or(0)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn alu(&self, op: Op) -> Checked {
        let Self { first, result, .. } = *self;
        match op {
            Op::Extract | Op::Insert => {
                require(self.index() < first.count(), "the index is past the vector's end")
            }
            Op::Vector => require(
                self.inst.operands.len() == result.count() as usize
                    && self.operand_types().all(|ty| ty == result.with_count(1)),
                "it needs one scalar for each component of the result",
            ),
            Op::Splat => require(
                first == result.with_count(1),
                "the operand must be of the result's component type",
            ),
            Op::Swizzle => {
                let lanes = attr!(self.inst, Lanes).unwrap_or_default();
                require(lanes.are_below(first.count()), "a component is past the vector's end")?;
                let fits = lanes.iter().len() == result.count() as usize
                    && first.with_count(1).signless() == result.with_count(1);
                require(fits, "the result must have the chosen components")
            }
            Op::Select => require(
                first.is_scalar() || first.count() == result.count(),
                "the condition must be one bool, or one for each component",
            ),
            Op::Bitcast => require(
                bit_size(first) == bit_size(result),
                "the result must have as many bits as the operand",
            ),
            Op::BitsToF => require(
                first.is_int() && result.is_sub_byte(),
                "it makes a float of under 8 bits from an integer",
            ),
            Op::FToBits => require(first.is_sub_byte(), "the operand must have under 8 bits"),
            Op::Cross => require(
                matches!(first.count(), 3 | 4),
                "the operands must have three or four components",
            ),
            Op::UDot | Op::SDot | Op::SUDot | Op::UDotAddSat | Op::SDotAddSat | Op::SUDotAddSat => {
                require(
                    first == Type::I32
                        || first.is_vector() && bit_size(first.with_count(1)) <= bit_size(result),
                    "the operands must be packed in 32 bits, or be vectors no wider than the result",
                )
            }
            _ => Ok(()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn deref(&self, op: Op) -> Checked {
        let types = &self.module.types;
        let (base, target) = (types.pointee(self.first), types.pointee(self.result));
        let keeps_space = self.result.is_in_space_of(self.first);
        let (from, to) = (|| self.first.space(), || self.result.space());
        let is_in_generic =
            |space| matches!(space, Some(Space::Function | Space::Workgroup | Space::Global));
        match op {
            Op::Local => require(
                to() == Some(Space::Function) && target.is_some(),
                "the result must be a typed function pointer",
            ),
            Op::Member => {
                let members = base.map_or(&[][..], |ty| types.members(ty));
                let member = members.get(self.index() as usize);
                require(
                    keeps_space && member.is_some_and(|member| target == Some(member.ty)),
                    "the result must point to that member of a struct",
                )
            }
            Op::Index => require(
                keeps_space && target.is_some() && base.and_then(|ty| types.element(ty)) == target,
                "the result must point to an element of the base",
            ),
            Op::Cast => require(
                keeps_space
                    || from() == Some(Space::Generic) && is_in_generic(to())
                    || to() == Some(Space::Generic) && is_in_generic(from()),
                "the address space may change only between generic and function, workgroup or global",
            ),
            Op::TryCast => require(
                from() == Some(Space::Generic) && is_in_generic(to()),
                "it must go from the generic space to function, workgroup or global",
            ),
            Op::BufferPointer => {
                require(self.result.points_into_buffer(), "the result must point to a buffer")
            }
            Op::PointerAt => require(keeps_space, "the result must be in the base's address space"),
            Op::BufferStart => {
                require(self.first.points_into_buffer(), "it needs a pointer into a buffer")
            }
            Op::Descriptor => require(
                self.result.points_into_buffer()
                    || to() == Some(Space::Resource)
                    || !self.result.is_numeric() && !self.result.is_pointer(),
                "the result must be a handle, or a pointer to a buffer or to a descriptor",
            ),
            Op::TexelPointer => {
                let TypeKind::Image(image) = types.kind(base.unwrap_or(self.first)) else {
                    return require(false, "the first operand must point to an image");
                };
                require(to() == Some(Space::Texel), "the result must point to a texel")?;
                self.coordinate(image.texel_coordinates())?;
                self.image_roles(image)
            }
            _ => Ok(()),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn memory(&self, op: Op) -> Checked {
        let types = &self.module.types;
        let pointee = |position: usize| types.pointee(self.operand(position));
        let is_int = || self.result.is_int() && self.result.is_scalar();
        let writable = || self.writable();
        match op {
            Op::Store | Op::CopyBytes | Op::StoreAt | Op::StoreIf | Op::AtomicStoreAt => writable(),
            Op::BufferSize | Op::BufferAddress | Op::InBuffer => {
                require(self.first.points_into_buffer(), "it needs a pointer to a buffer")
            }
            Op::HandleAddress => {
                use TypeKind::{Image, SampledImage, Sampler};
                let is_handle =
                    matches!(types.kind(self.first), Image(_) | Sampler | SampledImage(_));
                require(is_handle, "it needs an image or a sampler")?;
                let address = self.module.environment().address_type();
                require(self.result == address, "the result must be as wide as an address")
            }
            Op::Copy => {
                let alike =
                    pointee(0).zip(pointee(1)).is_some_and(|(to, from)| types.same_shape(to, from));
                require(alike, "both pointers must point to types of one shape")?;
                writable()
            }
            Op::AsyncCopy => require(
                pointee(0)
                    .zip(pointee(1))
                    .is_some_and(|(to, from)| to.is_numeric() && to.signless() == from.signless()),
                "both pointers must point to one scalar or vector type",
            )
            .and_then(|()| writable()),
            Op::ArrayLength => {
                let member = pointee(0).and_then(|ty| types.members(ty).get(self.index() as usize));
                let kind = member.map(|member| types.kind(member.ty));
                require(
                    matches!(kind, Some(TypeKind::Array(array)) if array.length.is_none()),
                    "that member must be a runtime array",
                )
            }
            Op::AtomicLoad => require(
                self.result.is_int() || self.result.is_float(),
                "it works on integers and floats",
            ),
            Op::AtomicStore => {
                require(
                    self.operand(1).is_int() || self.operand(1).is_float(),
                    "it works on integers and floats",
                )?;
                writable()
            }
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeAt => {
                require(is_int(), "it works on integer scalars").and_then(|()| writable())
            }
            Op::Atomic | Op::AtomicAt => {
                let fits = match attr!(self.inst, Atomic) {
                    Some(crate::AtomicOp::Exchange) => is_int() || self.result.is_float(),
                    Some(op) if op.is_float() => self.result.is_float(),
                    _ => is_int(),
                };
                require(fits, "the operation does not suit the type in memory")
                    .and_then(|()| writable())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn writable(&self) -> Checked {
        require(
            !self.first.space().is_some_and(Space::is_read_only),
            "it writes to read-only memory",
        )
    }

    fn other(&self) -> Checked {
        for (role, value) in self.by_role() {
            let rule = match role {
                Roles::PARTITION => Rule::Is(Type::I32.with_count(4)),
                Roles::PAYLOAD => Rule::Pointer,
                Roles::TIME => Rule::Is(Type::F32),
                _ => Rule::Is(Type::I32),
            };
            if !rule.allows(&self.module.types, self.module.type_of(value), self.first) {
                let position =
                    self.inst.operands.iter().rposition(|&other| other == value).unwrap_or(0);
                return Err(SignatureError::Operand { position, rule });
            }
        }
        let matches = |params: &[Type], results: &[Type]| {
            require(
                self.operand_types().eq(params.iter().copied()),
                "the arguments must match the parameters",
            )?;
            require(self.inst.results == results, "the results must match the declaration")
        };
        match self.inst.op {
            Op::Call => attr!(self.inst, Callee).map_or(Ok(()), |callee| {
                match self.module.functions.get(callee) {
                    Some(callee) => matches(callee.split().params(), callee.split().results()),
                    None => require(false, "the callee has been removed"),
                }
            }),
            Op::Intrinsic => self.intrinsic(),
            Op::RayQueryGet | Op::HitObjectGet => {
                attr!(self.inst, Property).map_or(Ok(()), |property| {
                    let (ty, count) = property.values();
                    require(
                        self.inst.results.iter().eq(std::iter::repeat_n(&ty, count)),
                        "the result must be of the property's type",
                    )
                })
            }
            Op::SubgroupReduce | Op::WorkgroupReduce => {
                let fits = match attr!(self.inst, Alu) {
                    Some(Op::IAdd | Op::IMul | Op::UMin | Op::UMax | Op::SMin | Op::SMax) => {
                        self.first.is_int()
                    }
                    Some(Op::FAdd | Op::FMul | Op::FMin | Op::FMax | Op::NMin | Op::NMax) => {
                        self.first.is_float()
                    }
                    Some(Op::And | Op::Or | Op::Xor) => !self.first.is_float(),
                    _ => false,
                };
                require(
                    fits,
                    "the operation must be a sum, product, minimum, maximum or bitwise op that suits the operand",
                )
            }
            Op::WorkgroupBroadcast => {
                require(self.operand(1).count() <= 3, "the id must have up to three components")
            }
            Op::QuadSwap => require(self.index() < 3, "the direction must be 0, 1 or 2"),
            Op::Clock => require(bit_size(self.result) == 64, "the result must have 64 bits"),
            Op::AccelerationStructure => {
                require(bit_size(self.first) == 64, "the address must have 64 bits")
            }
            _ => self.interface(),
        }
    }

    /// The ops on inputs and outputs.
    fn interface(&self) -> Checked {
        match self.inst.op {
            Op::InterpolateAtOffset if self.operand(1).count() != 2 => {
                require(false, "the offset must have two components")
            }
            Op::InterpolateAtCentroid
            | Op::InterpolateAtSample
            | Op::InterpolateAtOffset
            | Op::InterpolateAtVertex => require(
                self.first.points_into(Space::Input) && self.result.is_numeric(),
                "it needs a pointer to a scalar or vector input",
            ),
            Op::InterpolateInput
                if self.first != Type::I32
                    && !(self.first.is_float() && self.first.count() == 2) =>
            {
                require(false, "it needs a 32-bit sample number or two floats")
            }
            Op::BarycentricInput if self.first != Type::F32.with_count(3) => {
                require(false, "it needs three 32-bit weights")
            }
            Op::LoadInput | Op::InterpolateInput | Op::BarycentricInput | Op::LoadOutput => {
                self.slot(self.result, 1)
            }
            Op::StoreOutput => self.slot(self.operand(2), 1),
            Op::SystemValue | Op::SystemValueNow => self.slot(self.result, 0),
            _ => Ok(()),
        }
    }
}

#[inline]
pub(super) fn bit_size(ty: Type) -> u32 {
    ty.element().map_or(0, |scalar| scalar.bits()) * ty.count()
}
