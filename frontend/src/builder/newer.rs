//! The instructions that the `spirv` crate lacks: abort, constant data, poison and mixed dot products.

use spv2ir_ir::Constant;

use super::dispatch::{Handler, Section};
use super::prelude::*;
use crate::grammar::newer::NewerOp;
use crate::options::Specialization;

pub(super) fn handler(op: NewerOp) -> Option<(Section, Handler)> {
    use Section::{Declarations, Either, Functions};
    Some(match op {
        NewerOp::AbortKHR => (Functions, |builder, operands| builder.abort(operands)),
        NewerOp::ConstantDataKHR => {
            (Declarations, |builder, operands| builder.data(operands, false))
        }
        NewerOp::SpecConstantDataKHR => {
            (Declarations, |builder, operands| builder.data(operands, true))
        }
        NewerOp::PoisonKHR => (Either, |builder, operands| builder.undef(operands)),
        NewerOp::FreezeKHR => (Functions, |builder, operands| builder.freeze(operands)),
        NewerOp::FDot2MixAcc32VALVE | NewerOp::FDot2MixAcc16VALVE => {
            (Functions, |builder, operands| builder.mixed_dot(operands, 2))
        }
        NewerOp::FDot4MixAcc32VALVE => {
            (Functions, |builder, operands| builder.mixed_dot(operands, 4))
        }
        NewerOp::CooperativeMatrixGetCoordinateEXT => {
            (Functions, |builder, operands| builder.direct(operands, Op::CmatCoordinate))
        }
        NewerOp::BitcastExtractEXT => return None,
    })
}

impl<'w> Builder<'w> {
    /// The message goes in memory, as its type's layout is part of what the client receives.
    fn abort(&mut self, operands: &mut Operands<'w>) -> Result {
        let ty = self.memory_type(self.type_id(operands.id()?)?)?;
        let message = self.object(operands.id()?)?;
        let (given, types) = (self.memory_type(message.ty)?, &self.module.types);
        ensure!(
            types.same_shape(ty, given) && types.split_count(ty) == types.split_count(given),
            "the message must have the shape of Message Type"
        );
        let pointer = self.spill(message.repr, ty)?;
        self.effect(Op::Abort, &[pointer], &[])
    }

    fn data(&mut self, operands: &mut Operands<'w>, is_specializable: bool) -> Result {
        let ty = self.memory_type(self.outcome.ty)?;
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
        let bytes: Vec<u8> =
            match self.options.specialization.iter().find(|given| Some(given.0) == id) {
                None => {
                    let words = size.div_ceil(4);
                    ensure!(
                        default.len() == words,
                        "the type takes {words} words of data, not {}",
                        default.len()
                    );
                    default.iter().flat_map(|word| word.to_le_bytes()).take(size).collect()
                }
                Some((_, Specialization::Bytes(bytes))) if bytes.len() == size => {
                    let mut bytes = bytes.clone();
                    if cfg!(target_endian = "big") {
                        bytes.chunks_mut(width).for_each(<[u8]>::reverse);
                    }
                    bytes
                }
                Some((id, _)) => {
                    return Err(error!(
                        Options,
                        "the specialization constant {id} takes {size} bytes of data"
                    ));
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

    fn freeze(&mut self, operands: &mut Operands<'w>) -> Result {
        let object = self.object_of_type(operands.id()?, self.outcome.ty, "the value")?;
        let ty = self.memory_type(object.ty)?;
        if self.is_large(ty) {
            return Err(error!(
                Unsupported,
                "Unhandled OpFreezeKHR: the aggregate is too large to split"
            ));
        }
        let mut leaves = self.leaves_of(object)?;
        for leaf in &mut leaves {
            *leaf = self.produce(Op::Freeze, &[*leaf], &[], self.type_of(*leaf))?;
        }
        self.outcome.access |= object.access();
        let repr = self.assemble(ty, &leaves)?;
        self.define_repr(repr)
    }

    fn mixed_dot(&mut self, operands: &mut Operands<'w>, count: u32) -> Result {
        let ([mut a, mut b, sum], ty) = (self.values(operands)?, self.result_type()?);
        ensure!(ty.is_scalar() && ty.is_float(), "the result type must be a float scalar");
        for vector in [&mut a, &mut b] {
            if self.type_of(*vector) != ty.with_count(count) {
                *vector = self.alu(Op::FConvert, &[*vector], ty.with_count(count))?;
            }
        }
        let product = self.compute(Op::Dot, &[a, b])?;
        self.define_alu(Op::FAdd, &[product, sum])
    }
}
