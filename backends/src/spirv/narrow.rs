//! The 8- and 16-bit values of a module that may only load, convert and store them.
//!
//! Passes fold such values into constants, and choose and merge them. Each of those steps is written
//! in 32 bits, between conversions that lose nothing, so the output needs no narrow arithmetic.

use spirv::{Capability, Op as Spv};
use spv2ir_ir::{Constant, InstRef, Op, Scalar, Sign, Type, Value};

use super::section::Words;
use super::types::declaring;
use super::{Id, Writer};

/// How an op's narrow integers are widened, if the op gives the same result on wide operands.
fn extension_for(op: Op) -> Option<Sign> {
    use Op::*;
    match op {
        Select | Vector | Splat | Swizzle | Extract | Insert | ExtractDynamic | InsertDynamic
        | IEq | INe | ULt | ULe | UMin | UMax | UToF | FToU | FToS | And | Or | Xor | Not
        | IAdd | ISub | IMul | INeg | UDiv | URem | UClamp | Shl | UShr | BitCount => {
            Some(Sign::Unsigned)
        }
        SLt | SLe | SMin | SMax | SClamp | IAbs | SDiv | SRem | SMod | SShr | SToF => {
            Some(Sign::Signed)
        }
        // A single has over twice the digits of a half, so rounding twice changes no result.
        FAdd | FSub | FMul | FDiv | FNeg | FAbs | FMin | FMax | FClamp | NMin | NMax | NClamp
        | FEq | FNe | FLt | FLe | FEqU | FNeU | FLtU | FLeU | IsNan | IsInf => Some(Sign::Unsigned),
        _ => None,
    }
}

impl Writer<'_> {
    /// Whether the module has a capability to store a narrow type that it may not compute with.
    pub(super) fn has_only_stored_types(&self) -> bool {
        [Scalar::I8, Scalar::I16, Scalar::F16].into_iter().any(|scalar| {
            self.is_only_stored(Type::scalar(scalar))
                && declaring(scalar).iter().any(|&it| self.needs.is_granted(it))
        })
    }

    pub(super) fn is_only_stored(&self, ty: Type) -> bool {
        match ty.element() {
            Some(Scalar::I8) => self.needs.lacks(Capability::Int8),
            Some(Scalar::I16) => self.needs.lacks(Capability::Int16),
            Some(Scalar::F16) => self.needs.lacks(Capability::Float16),
            _ => false,
        }
    }

    /// The type in which a value is computed with, merged or kept in a variable.
    pub(super) fn working_type(&self, ty: Type) -> Type {
        match ty.element() {
            _ if !self.is_only_stored(ty) => ty,
            Some(Scalar::F16) => Type::F32.with_count(ty.count()),
            _ => Type::I32.with_count(ty.count()),
        }
    }

    /// The id of a value in its working type.
    pub(super) fn get_working(&mut self, value: Value) -> Id {
        self.widened(value, Sign::Unsigned)
    }

    pub(super) fn get_all_working(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.get_working(value)).collect()
    }

    pub(super) fn widened(&mut self, value: Value, sign: Sign) -> Id {
        let (value, ty) = (self.values.resolve(value), self.module.type_of(value));
        if !self.is_only_stored(ty) {
            return self.get(value);
        }
        let (wide, op) = (self.working_type(ty), resizing(ty, sign));
        let mut bits = [0; Type::MAX_COMPONENTS as usize];
        let bits = &mut bits[..ty.count() as usize];
        match self.module.as_constant(value) {
            Some(Constant::Bits(narrow)) => {
                bits.iter_mut().zip(narrow).for_each(|(wide, &it)| *wide = widen(ty, sign, it));
            }
            Some(Constant::Zero | Constant::Undef) => {}
            _ => {
                let narrow = self.get_loose(value);
                return self.value(op, wide, &[narrow]);
            }
        }
        self.components(wide, bits)
    }

    /// An id of the working type of `ty`, as a `ty`.
    pub(super) fn narrowed(&mut self, id: Id, ty: Type) -> Id {
        if !self.is_only_stored(ty) {
            return id;
        }
        self.value(resizing(ty, ty.sign().unwrap_or(Sign::Unsigned)), ty, &[id])
    }

    /// Defines a value by an id of its working type.
    pub(super) fn define_working(&mut self, value: Value, id: Id) {
        let id = self.narrowed(id, self.module.type_of(value));
        self.define(value, id);
    }

    /// Writes a bitcast as shifts of 32-bit words.
    pub(super) fn repack(&mut self, inst: InstRef<'_>) {
        let (from, to) = (self.module.type_of(inst.operands()[0]), self.result_type_of(inst));
        let [from_bits, to_bits] = [from, to].map(|ty| ty.element().map_or(32, Scalar::bits));
        let source = self.get_working(inst.operands()[0]);
        let source =
            self.recast(source, self.working_type(from), Type::I32.with_count(from.count()));
        let mut words = Words::new();
        for start in (0..to.count()).map(|index| index * to_bits) {
            let mut word = None;
            for at in (start..start + to_bits).step_by(from_bits as usize) {
                let mut part = source;
                if from.is_vector() {
                    part = self.value(Spv::CompositeExtract, Type::I32, &[source, at / from_bits]);
                }
                let shifts =
                    [(Spv::ShiftRightLogical, at % from_bits), (Spv::ShiftLeftLogical, at - start)];
                for (op, count) in shifts.into_iter().filter(|shift| shift.1 != 0) {
                    let count = self.uint(count);
                    part = self.value(op, Type::I32, &[part, count]);
                }
                word = Some(
                    word.map_or(part, |it| self.value(Spv::BitwiseOr, Type::I32, &[it, part])),
                );
            }
            words.extend(word);
        }
        let wide = Type::I32.with_count(to.count());
        let id = match words[..] {
            [only] => only,
            _ => self.value(Spv::CompositeConstruct, wide, &words),
        };
        let id = self.recast(id, wide, self.working_type(to));
        self.define_working(inst.result(), id);
    }

    /// Takes each component to or from a 32-bit word.
    fn recast(&mut self, id: Id, from: Type, to: Type) -> Id {
        let op = if from.is_float() || to.is_float() { Spv::Bitcast } else { Spv::UConvert };
        if from == to { id } else { self.value(op, to, &[id]) }
    }

    /// How an instruction widens its integers, if it is to be written in working types.
    pub(super) fn widening(&self, inst: InstRef<'_>) -> Option<Sign> {
        let mut values = inst.operands().iter().chain(inst.results());
        // Unpacking a half may change its bits.
        let is_plain = |&value: &Value| {
            let scalar = self.module.type_of(value).element();
            scalar.is_some_and(|it| it.is_int() && it.bits() <= 32 || it == Scalar::F32)
        };
        let repacks = inst.op() == Op::Bitcast && values.clone().all(is_plain);
        (extension_for(inst.op()).or(repacks.then_some(Sign::Unsigned)))
            .filter(|_| values.any(|&value| self.is_only_stored(self.module.type_of(value))))
    }
}

/// The opcode that converts to or from a narrow type.
pub(super) fn resizing(narrow: Type, sign: Sign) -> Spv {
    match (narrow.element(), sign) {
        (Some(Scalar::F16), _) => Spv::FConvert,
        (_, Sign::Signed) => Spv::SConvert,
        _ => Spv::UConvert,
    }
}

fn widen(narrow: Type, sign: Sign, bits: u64) -> u64 {
    match (narrow.element(), sign) {
        (Some(Scalar::F16), _) => Scalar::F32.encode_float(Scalar::F16.decode_float(bits)),
        (Some(scalar), Sign::Signed) => scalar.sign_extend(bits) as u64,
        _ => bits,
    }
}
