//! Predicated accesses, on hardware that has none.

use smallvec::SmallVec;
use spv2ir_ir::{
    Access, Array, Attr, Builder, Constant, Cursor, Inst, Module, Op, Properties, Space, Type,
    TypeKind, Value, Values,
};

use super::Split;
use crate::Error;
use crate::rewrite::query::{is_object, pointee};

/// The bytes of the largest value.
const ZERO_BYTES: u32 = 128;
/// The most instructions that may lie between two accesses which share a branch.
const MAX_DISTANCE: usize = 16;

/// What a GPU does with an access that must happen only where a condition holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Predicates {
    /// It has `load_if` and `store_if`.
    #[default]
    Native,
    /// A load from a variable or from an address goes to a safe place. The rest take a branch.
    Clamp,
    /// Each takes a branch, which neighbours with the same condition share.
    Branch,
}

#[derive(Default)]
pub(super) struct Guards {
    /// The last `if` that was written.
    last: Option<Inst>,
    /// The address of some zeros in global memory.
    zeros: Option<Value>,
}

impl Guards {
    /// Has a load that must not happen read the start of its variable, or zeros.
    pub fn clamp(
        &mut self,
        b: &mut Builder<'_>,
        mut load: Split,
        condition: Value,
    ) -> Result<Values, Error> {
        let (base, offset) = (load.inst.operands()[0], load.inst.operands()[1]);
        let address =
            b.module.producer(base).filter(|it| it.op() == Op::IntToPtr && it.binding().is_some());
        let address = address.map(|it| it.to_buf());
        let size = pointee(b.module, base).map_or(0, |ty| b.module.types.size(ty));
        let has_room = is_object(b.module, base)
            && !b.module.type_of(base).points_into_buffer()
            && size >= b.module.types.extent(load.ty);
        if address.is_none() && !has_room
            || load.inst.access().is_some_and(|it| it.contains(Access::VOLATILE))
        {
            return Ok(self.branch(b, &load, condition));
        }
        load.inst.operands_mut()[1] = b.select(condition, offset, 0);
        let Some(mut address) = address else {
            let loaded = load.write(b, None)[0];
            let zero = b.module.zero(load.ty);
            return Ok(b.select(condition, loaded, zero).into());
        };
        let zeros = self.zeros(b.module)?;
        address.operands_mut()[0] = b.select(condition, address.operands()[0], zeros);
        load.inst.operands_mut()[0] = b.fold(address.as_new());
        load.inst.set_attr(Attr::Align(load.align().min(ZERO_BYTES)));
        Ok(load.write(b, None))
    }

    fn zeros(&mut self, module: &mut Module) -> Result<Value, Error> {
        if let Some(zeros) = self.zeros {
            return Ok(zeros);
        }
        let ty = module.types.intern(TypeKind::Array(Array::new(
            Type::I32,
            Some(ZERO_BYTES / 4),
            None,
        )))?;
        let (name, content) = (module.add_name("zeros"), module.zero(ty));
        let variable = module.add_variable(Space::Constant, Some(ty))?;
        let def = module.variable_mut(variable);
        (def.name, def.initializer, def.qualifiers.align) = (name, Some(content), Some(ZERO_BYTES));
        let pointer = def.pointer();
        Ok(*self.zeros.insert(module.constant(Type::I64, Constant::Address(pointer, 0))))
    }

    /// Writes an access in an `if`: that of the access before it, if that has the same condition.
    pub fn branch(&mut self, b: &mut Builder<'_>, access: &Split, condition: Value) -> Values {
        let shared = self.last.filter(|&it| b.module.inst(it).operands() == [condition]);
        let Some(choice) = shared.filter(|&it| make_adjacent(b.module, it, access)) else {
            let results = b.when(condition, |b| access.write(b, None));
            self.last = b.module.inst(access.inst.id()).prev();
            return results;
        };
        let arms = b.module.inst(choice).regions();
        let [Some(taken), Some(skipped)] = [0, 1].map(|arm| b.module.region(arms[arm]).last())
        else {
            return Values::new();
        };
        b.cursor = Cursor::Before(taken);
        let values = access.write(b, None);
        let types = b.module.types_of(&values);
        let zeros: Values = types.iter().map(|&ty| b.module.zero(ty)).collect();
        b.module.add_operands(taken, &values);
        b.module.add_operands(skipped, &zeros);
        let before = b.module.inst(choice).results().len();
        b.module.add_results(choice, &types);
        b.module.inst(choice).results()[before..].into()
    }
}

/// Moves all that lies between an `if` and an access to before the `if`, if nothing depends on
/// their order, and tells whether it did.
fn make_adjacent(module: &mut Module, choice: Inst, access: &Split) -> bool {
    let results = module.inst(choice).results();
    let is_free = |operands: &[Value]| {
        !operands.iter().any(|&it| module.producer(it).is_some_and(|it| it.id() == choice))
    };
    let (mut between, mut next) =
        (SmallVec::<[Inst; MAX_DISTANCE]>::new(), module.inst(access.inst.id()).prev());
    while next != Some(choice) {
        let Some(inst) = next.map(|it| module.inst(it)) else { return false };
        let is_pure =
            inst.properties() & (Properties::PURE | Properties::CONVERGENT) == Properties::PURE;
        if !is_pure || !is_free(inst.operands()) || between.len() == MAX_DISTANCE {
            return false;
        }
        between.push(inst.id());
        next = inst.prev();
    }
    if !is_free(access.inst.operands()) || results.len() >= MAX_DISTANCE {
        return false;
    }
    between.into_iter().rev().for_each(|inst| module.move_inst(inst, Cursor::Before(choice)));
    true
}
