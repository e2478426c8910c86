//! Specialization constants, and the operations on them, which are evaluated at once.

use spirv::Decoration;
use spv2ir_ir::{Sign, SpecConstant};

use crate::SpecValue;
use crate::builder::prelude::*;
use crate::options::Specialization;

impl<'w> Builder<'w> {
    pub fn spec_id(&mut self) -> Result<Option<u32>> {
        self.spec_id_of(self.outcome.id)
    }

    pub fn spec_id_of(&mut self, id: Id) -> Result<Option<u32>> {
        let mut spec_id = None;
        self.for_each_decoration(id, |_, decoration, mut operands| {
            if decoration == Decoration::SpecId {
                spec_id = Some(operands.literal()?);
            }
            Ok(())
        })?;
        Ok(spec_id)
    }

    /// The bits that the current scalar specialization constant has under the options.
    pub fn specialize(&mut self, default: u64) -> Result<u64> {
        let Some(id) = self.spec_id()? else { return Ok(default) };
        let (ty, given) = (self.memory_type(self.outcome.ty)?, &self.options.specialization);
        let value = match given.binary_search_by_key(&id, |entry| entry.0).map(|place| &given[place].1) {
            Err(_) => default,
            Ok(Specialization::Bytes(bytes)) => bits_from_bytes(bytes, ty).ok_or_else(|| {
                error!(Options, "the specialization constant {id} has the type {ty}, which does not take {} bytes", bytes.len())
            })?,
            Ok(&Specialization::Typed(value)) => self.bits_from_value(value, ty).ok_or_else(|| {
                error!(Options, "the specialization constant {id} has the type {ty}, which cannot hold {value}")
            })?,
        };
        let name = self.name_of(self.outcome.id);
        self.module.spec_constants.push(SpecConstant::new(id, name, ty, default, value));
        Ok(value)
    }

    fn bits_from_value(&mut self, value: SpecValue, ty: Type) -> Option<u64> {
        let scalar = ty.element()?;
        let float = match value {
            SpecValue::Bool(value) => return ty.is_bool().then_some(value.into()),
            SpecValue::Int(value) if !ty.is_float() => {
                let half = 1i128 << (scalar.bits() - 1);
                let least =
                    if ty.is_bool() || ty.sign() == Some(Sign::Unsigned) { 0 } else { -half };
                let end = if ty.sign() == Some(Sign::Signed) { half } else { 2 * half };
                return (least..end).contains(&value).then_some(value as u64 & scalar.mask());
            }
            SpecValue::Int(value) => value as f64,
            SpecValue::Float(value) => ty.is_float().then_some(value)?,
        };
        let wide = self.module.splat(Type::scalar(Scalar::F64), float.to_bits());
        let rounded = self.module.fold(&NewInst::new(Op::FConvert, &[wide], &[ty]))?;
        let is_finite = self.module.fold(&NewInst::new(Op::IsFinite, &[rounded], &[Type::BOOL]))?;
        self.module
            .as_scalar(rounded)
            .filter(|_| self.module.as_scalar(is_finite) == Some(float.is_finite().into()))
    }

    pub fn check_specialization_was_used(&self) -> Result {
        let constants = &self.module.spec_constants;
        let typed = self
            .options
            .specialization
            .iter()
            .filter(|(_, given)| matches!(given, Specialization::Typed(_)));
        let Some(id) = typed
            .map(|entry| entry.0)
            .find(|&id| constants.iter().all(|constant| constant.id != id))
        else {
            return Ok(());
        };
        let known: Vec<String> =
            constants.iter().map(|constant| format!("{} ({})", constant.id, constant.ty)).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Err(error!(Options, "the module has no specialization constant {id}; it has {known}"))
    }

    /// Runs the operation's own handler, with each instruction that it writes evaluated instead.
    pub fn spec_constant_op(&mut self, operands: &mut Operands<'w>) -> Result {
        let op = self.check_spec_operation(operands.literal()?)?;
        let row = self.row(op as u16)?;
        self.check_opcode(row)?;
        self.folding = true;
        self.run_handler(row, operands.rest().into())?;
        self.folding = false;
        if let Repr::One(constant) = self.object(self.outcome.id)?.repr {
            self.note_workgroup_size(constant)?;
        }
        Ok(())
    }
}

fn bits_from_bytes(bytes: &[u8], ty: Type) -> Option<u64> {
    let bits = match *bytes {
        [byte] => byte.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    };
    // OpenCL gives a bool as one byte.
    if ty.is_bool() {
        return matches!(bytes.len(), 1 | 4).then_some((bits != 0).into());
    }
    (bytes.len() == ty.element()?.bytes() as usize).then_some(bits)
}
