//! Specialization constants that are left open, and the expressions over them.
//!
//! An open constant is a [`Constant`] like any other: interned, uniform and visible everywhere. It
//! has no [`Module::as_bits`], so whatever reads bits takes it as unknown. Expressions are scalar,
//! but for the `vector` that gathers them, and each keeps what it gives at the defaults. They may
//! nest to any depth, so their operands are not [`Constant::parts`]; an [`OpenWalk`] lists them.

mod values;
mod walk;

use smallvec::SmallVec;

pub use self::values::{ParseSpecValueError, SpecValue, Specialization, SpecializationError};
pub use self::walk::OpenWalk;
use crate::{
    Class, Constant, EntryPoint, EvalMode, Evaluator, Flags, Module, Name, NewInst, Op, Properties,
    Scope, SpecConstant, Type, Value, Values,
};

/// A scalar or vector constant whose value is chosen later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Open<'m> {
    /// A specialization constant, made by [`Module::add_open_constant`].
    Spec {
        /// The id by which the application sets it.
        id: u32,
        /// What it is otherwise.
        default: Value,
    },
    /// An expression, made by [`Module::computed`].
    Computed {
        /// `vector`, or an ALU op on scalars.
        op: Op,
        /// Scalar constants, of which at least one is open.
        operands: &'m [Value],
        /// What it gives at the defaults.
        default: Value,
    },
}

impl<'m> Open<'m> {
    /// The id of a specialization constant. An expression has none.
    pub fn id(self) -> Option<u32> {
        if let Self::Spec { id, .. } = self { Some(id) } else { None }
    }

    /// The constants that it is computed from.
    pub fn operands(self) -> &'m [Value] {
        match self {
            Self::Spec { .. } => &[],
            Self::Computed { operands, .. } => operands,
        }
    }
}

/// The length of an array, when an open constant gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct OpenLength {
    /// An open integer scalar.
    pub value: Value,
    /// Whether its top bit makes it negative, and so the array empty.
    pub is_signed: bool,
}

impl OpenLength {
    /// The length that this constant gives.
    pub const fn new(value: Value, is_signed: bool) -> Self {
        Self { value, is_signed }
    }
}

/// Something cannot be done while a specialization constant is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the specialization constant {id} is open, so the pass `specialize` must run first")]
#[non_exhaustive]
pub struct StillOpen {
    /// The id of the first one that is open.
    pub id: u32,
}

impl Module {
    /// Checks that no specialization constant is open. It reads only [`Self::spec_constants`].
    pub fn check_specialized(&self) -> Result<(), StillOpen> {
        let open = self.spec_constants.iter().find(|spec| spec.open.is_some());
        open.map_or(Ok(()), |spec| Err(StillOpen { id: spec.id }))
    }

    /// Adds an open specialization constant of a scalar type, and gives the value that stands for it.
    pub fn add_open_constant(&mut self, id: u32, name: Name, ty: Type, default: u64) -> Value {
        let content = Open::Spec { id, default: self.splat(ty, default) };
        let value = self.constant(ty.signless(), Constant::Open(content));
        let closed = SpecConstant::new(id, name, ty, default, default);
        self.spec_constants.push(SpecConstant { open: Some(value), ..closed });
        value
    }

    /// The content of a value that is an open constant.
    #[inline]
    pub fn as_open(&self, value: Value) -> Option<Open<'_>> {
        if let Constant::Open(open) = self.as_constant(value)? { Some(open) } else { None }
    }

    /// What an open constant is at the defaults. Any other value gives itself.
    pub fn at_defaults(&self, value: Value) -> Value {
        match self.as_open(value) {
            Some(Open::Spec { default, .. } | Open::Computed { default, .. }) => default,
            None => value,
        }
    }

    /// The constant that `vector` or a componentwise ALU op gives on scalar or vector constants. It
    /// is open if it depends on one that is. Undef counts as zero, a division by zero gives zero,
    /// and float controls do not apply. There is none when the op or its operands do not suit.
    pub fn computed(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        let is_scalar_op = op.info().class == Class::Alu && op.is(Properties::COMPONENTWISE);
        let suits = (is_scalar_op || op == Op::Vector)
            && ty.is_numeric()
            && ty == ty.signless()
            && self.check_signature(&NewInst::new(op, operands, &[ty])).is_ok();
        suits.then_some(())?;
        let lane = |module: &mut Self, index: u32| -> Option<Values> {
            operands.iter().map(|&it| module.constant_component(it, index)).collect()
        };
        let components = match op {
            Op::Vector => lane(self, 0)?,
            _ => (0..ty.count())
                .map(|index| {
                    let operands = lane(self, index)?;
                    self.computed_scalar(op, &operands, ty.with_count(1))
                })
                .collect::<Option<Values>>()?,
        };
        if ty.is_scalar() {
            return components.first().copied();
        }
        let bits = self.default_bits(&components)?;
        let default = self.constant(ty, Constant::Bits(&bits));
        Some(self.open_unless_known(Op::Vector, &components, default))
    }

    /// One component of a vector constant, open or not. A scalar is each of its own.
    pub fn constant_component(&mut self, constant: Value, index: u32) -> Option<Value> {
        let ty = Some(self.type_of(constant)).filter(|ty| ty.is_numeric())?;
        let index = if ty.is_scalar() { 0 } else { index as usize };
        let bits = match self.as_constant(constant)? {
            Constant::Open(_) if ty.is_scalar() => return Some(constant),
            Constant::Open(vector) => return vector.operands().get(index).copied(),
            Constant::Bits(bits) => *bits.get(index)?,
            Constant::Undef => 0,
            _ => return None,
        };
        Some(self.splat(ty.with_count(1), bits))
    }

    fn computed_scalar(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        if let (Op::Select, &[condition, a, b]) = (op, operands)
            && let Some(holds) = self.as_scalar(condition)
        {
            return Some(if holds == 0 { b } else { a });
        }
        let bits = self.evaluate_at_defaults(op, operands, ty)?;
        let default = self.splat(ty, bits);
        Some(self.open_unless_known(op, operands, default))
    }

    fn open_unless_known(&mut self, op: Op, operands: &[Value], default: Value) -> Value {
        if operands.iter().all(|&operand| self.as_open(operand).is_none()) {
            return default;
        }
        let content = Open::Computed { op, operands, default };
        self.constant(self.type_of(default), Constant::Open(content))
    }

    pub(crate) fn default_bits(&self, scalars: &[Value]) -> Option<SmallVec<[u64; 4]>> {
        scalars.iter().map(|&it| self.as_scalar(self.at_defaults(it))).collect()
    }

    pub(crate) fn evaluate_at_defaults(&self, op: Op, scalars: &[Value], ty: Type) -> Option<u64> {
        let bits = self.default_bits(scalars)?;
        // Defaults are often placeholders. With 0, a size that follows is empty and not gigabytes.
        if matches!((op, &bits[..]), (Op::UDiv | Op::SDiv | Op::URem | Op::SRem | Op::SMod, [_, 0]))
        {
            return Some(0);
        }
        let types: SmallVec<[Type; 4]> = scalars.iter().map(|&it| self.type_of(it)).collect();
        let rows: SmallVec<[&[u64]; 4]> = bits.iter().map(std::slice::from_ref).collect();
        let (mode, mut result) = (EvalMode::new(self.environment()), [0]);
        Evaluator::new(op, &types, ty, &[], Flags::empty(), mode)?.run(&rows, &mut result);
        Some(result[0])
    }

    /// The number that an integer scalar constant is at the defaults.
    pub fn default_number(&self, constant: Value, is_signed: bool) -> Option<i128> {
        let scalar = self.type_of(constant).element().filter(|scalar| scalar.is_int())?;
        let bits = self.as_scalar(self.at_defaults(constant))?;
        Some(if is_signed { scalar.sign_extend(bits).into() } else { bits.into() })
    }

    /// The size that an integer scalar constant gives at the defaults, if it fits in a `T`. Where it
    /// is below 1, that stands in.
    pub fn default_size<T: TryFrom<i128>>(&self, constant: Value, is_signed: bool) -> Option<T> {
        self.default_number(constant, is_signed)?.max(1).try_into().ok()
    }

    /// The scope that an `i32` constant names at the defaults.
    pub fn default_scope(&self, constant: Value) -> Option<Scope> {
        let bits = self.as_scalar(self.at_defaults(constant))?;
        Scope::from_code(bits as u32).filter(|_| self.type_of(constant) == Type::I32)
    }

    /// An entry point's workgroup size, with the defaults of the constants that are open.
    pub fn default_workgroup_size(&self, entry: &EntryPoint) -> Option<[u32; 3]> {
        let Some(open) = entry.open_workgroup_size else { return entry.info.workgroup_size };
        Some(open.map(|extent| self.default_size(extent, false).unwrap_or(1)))
    }
}
