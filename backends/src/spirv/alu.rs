//! Arithmetic. What only OpenCL has is expanded first, and refused where it has no expansion.

use std::borrow::Cow;

use spirv::{Capability, GlslStd450Op as Glsl, Op as Spv, PackedVectorFormat};
use spv2ir_grammar::sets::{AMD_GCN, GLSL};
use spv2ir_grammar::{numbers, pairs};
use spv2ir_ir::{Class, InstRef, Module, Op, Scalar, Sign, Space, Type, TypeKind, Value};
use spv2ir_passes::lower;
use spv2ir_passes::rewrite::lower_together;

use super::pointers::{ADDRESS_WORDS, address_words, is_two_words};
use super::section::Words;
use super::{Error, Id, Writer};

/// The opcode that takes the same operands as an op on numbers.
pub(super) fn opcode(op: Op) -> Option<Spv> {
    match op {
        Op::Bitcast => Some(Spv::Bitcast),
        Op::Dot => Some(Spv::Dot),
        Op::Vector => Some(Spv::CompositeConstruct),
        _ => (pairs::Alu::to_spirv(op).or(pairs::Bitwise::to_spirv(op)))
            .or(pairs::Resizes::to_spirv(op))
            .or(pairs::DynamicComponents::to_spirv(op)),
    }
}

pub(super) fn logical_opcode(op: Op) -> Option<Spv> {
    let op = if op == Op::Xor { Op::INe } else { op };
    pairs::Logical::to_spirv(op).or(pairs::BoolReductions::to_spirv(op))
}

fn dot_opcode(op: Op) -> Option<Spv> {
    pairs::IntegerDots::to_spirv(op).or(pairs::AccumulatingDots::to_spirv(op))
}

fn glsl_op(op: Op) -> Option<Glsl> {
    match op {
        Op::Powr => Some(Glsl::Pow),
        Op::Refract => Some(Glsl::Refract),
        _ => pairs::GlslAlu::to_spirv(op),
    }
}

/// Whether a shader has an instruction for an op that [`lower::Alu`] could expand.
fn is_in_shaders(op: Op) -> bool {
    use Op::*;
    opcode(op)
        .or(logical_opcode(op))
        .or(pairs::HighHalves::to_spirv(op))
        .or(dot_opcode(op))
        .is_some()
        || glsl_op(op).is_some()
        || matches!(op, ModfFraction | FrexpFraction | FrexpExponent | CubeFace | CubeCoord)
        || matches!(op, Splat | Swizzle | Extract | Insert | Select | BitsToF)
}

/// The module, with the ops that shaders lack expanded in a copy if it has any.
pub(super) fn with_shader_ops(module: &Module) -> Result<Cow<'_, Module>, Error> {
    let mut module = Cow::Borrowed(module);
    if module.has_any_op(|op| op.info().class == Class::Alu && !is_in_shaders(op)) {
        let mut alu = lower::Alu::except(Op::ALL.iter().copied().filter(|&op| is_in_shaders(op)));
        // Its own `run` would refuse open constants, which SPIR-V keeps.
        lower_together(module.to_mut(), &mut [&mut alu])?;
    }
    Ok(module)
}

/// Whether an opcode wants its integer operands to have the sign of its result.
fn needs_one_sign(op: Spv) -> bool {
    use Spv::*;
    matches!(op, UDiv | UMod | BitReverse | BitFieldInsert | BitFieldUExtract | BitFieldSExtract)
        || matches!(op, CompositeConstruct | VectorExtractDynamic | VectorInsertDynamic | Bitcast)
}

impl Writer<'_> {
    pub(super) fn alu(&mut self, inst: InstRef<'_>) {
        let (op, values, result) = (inst.op(), inst.operands(), inst.result());
        let (first, ty) = (self.module.type_of(values[0]), self.result_type_of(inst));
        let is_identity = match op {
            Op::UConvert | Op::SConvert | Op::FConvert | Op::Bitcast => first == ty,
            Op::Any | Op::All => first.is_scalar(),
            _ => false,
        };
        if is_identity {
            return self.values.alias(result, values[0]);
        }
        if op == Op::BitsToF {
            return self.bitcast_extract(inst);
        }
        if op == Op::Bitcast && self.bitcast_address(inst) {
            return;
        }
        if let Some(sign) = self.widening(inst) {
            return self.alu_in_working_types(inst, sign);
        }
        let direct = match op {
            Op::Dot if first.is_scalar() => Some(Spv::FMul),
            _ => logical_opcode(op).filter(|_| first.is_bool()).or(opcode(op)),
        };
        if op == Op::Dot && first.element() == Some(Scalar::BF16) {
            self.needs.capability(Capability::BFloat16DotProductKHR);
        }
        if let Some(direct) = direct {
            let ids =
                if needs_one_sign(direct) { self.get_all(values) } else { self.loose(values) };
            // A narrow result is mostly stored next, which a bitcast would need a capability for.
            let is_narrow = ty.element().is_some_and(|scalar| scalar.bits() < 32);
            let ty = if op == Op::SConvert && is_narrow { ty.with_sign(Sign::Signed) } else { ty };
            let id = self.value(direct, ty, &ids);
            self.define_as(result, id, ty);
        } else if let Some(glsl) = glsl_op(op) {
            let ids = self.loose(values);
            let id = self.glsl(glsl, ty, &ids);
            self.define(result, id);
        } else if let Some(dot) = dot_opcode(op) {
            self.integer_dot(inst, dot, first);
        } else if let Some(gcn) = pairs::GcnAlu::to_spirv(op) {
            self.plain_extended(inst, AMD_GCN, gcn as u32);
        } else {
            let ids = self.get_all(values);
            let id = self.special(inst, first, ty, &ids);
            self.define(result, id);
        }
    }

    fn alu_in_working_types(&mut self, inst: InstRef<'_>, sign: Sign) {
        if inst.op() == Op::Bitcast {
            return self.repack(inst);
        }
        let ids: Words = inst.operands().iter().map(|&value| self.widened(value, sign)).collect();
        let [first, ty] = [inst.operands()[0], inst.result()]
            .map(|value| self.working_type(self.module.type_of(value)));
        let id = match (opcode(inst.op()), glsl_op(inst.op())) {
            (Some(direct), _) => self.value(direct, ty, &ids),
            (_, Some(glsl)) => self.glsl(glsl, ty, &ids),
            _ => self.special(inst, first, ty, &ids),
        };
        self.define_working(inst.result(), id);
    }

    fn bitcast_extract(&mut self, inst: InstRef<'_>) {
        let (base, offset) = (self.get_working(inst.operands()[0]), self.uint(0));
        let (ty, id) = (self.bare(self.result_type_of(inst)), self.fresh());
        self.body.code.push_numbered(numbers::op::BitcastExtractEXT, &[&[ty, id, base, offset]]);
        self.define(inst.result(), id);
    }

    /// Deals with a bitcast between a device address and its two words, and tells whether it is one.
    fn bitcast_address(&mut self, inst: InstRef<'_>) -> bool {
        let source = self.module.producer(self.values.resolve(inst.operands()[0]));
        let pointer = source.filter(|source| source.op() == Op::PtrToInt).map(|s| s.operands()[0]);
        match pointer.filter(|&pointer| self.module.type_of(pointer).points_into(Space::Global)) {
            Some(pointer) if is_two_words(self.result_type_of(inst)) => {
                let mut id = self.get(pointer);
                if self.result_type_of(inst) != ADDRESS_WORDS {
                    id = self.value(Spv::Bitcast, ADDRESS_WORDS, &[id]);
                }
                self.with_operands(inst, Spv::Bitcast, &[id]);
                true
            }
            _ => address_words(self.module, inst.result()).is_some(),
        }
    }

    pub(super) fn loose(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.get_loose(value)).collect()
    }

    fn glsl(&mut self, op: Glsl, ty: Type, operands: &[Id]) -> Id {
        let ty = self.bare(ty);
        self.extended(GLSL, op as u32, ty, operands)
    }

    /// The ops whose operands SPIR-V arranges otherwise.
    fn special(&mut self, inst: InstRef<'_>, first: Type, ty: Type, ids: &[Id]) -> Id {
        let (op, index) = (inst.op(), inst.index().unwrap_or(0));
        match op {
            Op::Splat => self.broadcast(ids[0], ty),
            Op::Extract => self.value(Spv::CompositeExtract, ty, &[ids[0], index]),
            Op::Insert => self.value(Spv::CompositeInsert, ty, &[ids[1], ids[0], index]),
            Op::Swizzle => {
                let lanes = inst.lanes().unwrap_or_default().iter();
                let operands: Words = [ids[0]; 2].into_iter().chain(lanes).collect();
                self.value(Spv::VectorShuffle, ty, &operands)
            }
            Op::Select => self.select(first, ty, [ids[0], ids[1], ids[2]]),
            _ => match self.half_of_pair(op, first, ty, ids) {
                Some(id) => id,
                None => self.refuse(format_args!("`{op}` of {first}")),
            },
        }
    }

    fn broadcast(&mut self, scalar: Id, ty: Type) -> Id {
        self.value(Spv::CompositeConstruct, ty, &Words::from_elem(scalar, ty.count() as usize))
    }

    fn select(&mut self, condition_type: Type, ty: Type, [mut condition, a, b]: [Id; 3]) -> Id {
        // Before 1.4, one bool chooses only a scalar or a pointer.
        if condition_type.count() != ty.count() {
            condition = self.broadcast(condition, ty.with_element(Scalar::Bool));
        } else if !ty.is_numeric() && !ty.is_pointer() {
            self.needs.version(4, "a `select` of an aggregate");
        }
        self.admit_choice(ty);
        if self.module.types.kind(ty) == TypeKind::AccelerationStructure {
            self.refuse("`select` of an acceleration structure");
        }
        self.value(Spv::Select, ty, &[condition, a, b])
    }

    /// The ops that are one member of a SPIR-V instruction's result.
    fn half_of_pair(&mut self, op: Op, first: Type, ty: Type, ids: &[Id]) -> Option<Id> {
        if let Some(integer) = pairs::HighHalves::to_spirv(op) {
            let pair_type = self.pair(ty, ty);
            let pair = self.typed(integer, pair_type, ids);
            return Some(self.value(Spv::CompositeExtract, ty, &[pair, 1]));
        }
        let (glsl, second, member) = match op {
            Op::ModfFraction => (Glsl::ModfStruct, ty, 0),
            Op::FrexpFraction => (Glsl::FrexpStruct, ty.with_element(Scalar::I32), 0),
            Op::FrexpExponent => (Glsl::FrexpStruct, ty.with_element(Scalar::I32), 1),
            _ => return None,
        };
        let pair_type = self.pair(first, second);
        let pair = self.extended(GLSL, glsl as u32, pair_type, ids);
        let half_type = [first, second][member as usize];
        let half = self.value(Spv::CompositeExtract, half_type, &[pair, member]);
        Some(if half_type == ty { half } else { self.value(Spv::SConvert, ty, &[half]) })
    }

    fn integer_dot(&mut self, inst: InstRef<'_>, op: Spv, first: Type) {
        let mut operands = self.get_all(inst.operands());
        self.needs.capability(if first.is_scalar() {
            operands.push(PackedVectorFormat::PackedVectorFormat4x8Bit as u32);
            Capability::DotProductInput4x8BitPacked
        } else if first == Type::vector(Scalar::I8, 4) {
            Capability::DotProductInput4x8Bit
        } else {
            Capability::DotProductInputAll
        });
        self.with_operands(inst, op, &operands);
    }
}
