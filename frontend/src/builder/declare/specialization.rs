//! Specialization constants, and the operations on them, which are evaluated at once unless open.

use hashbrown::HashSet;
use spirv::Decoration;
use spv2ir_ir::{Constant, SpecConstant};

use crate::builder::prelude::*;

/// The operations that depend on a cooperative matrix's length, which only the device knows. Each
/// function that names one of them starts by computing them.
#[derive(Default)]
pub struct Deferred {
    offsets: Vec<u32>,
    ids: Option<HashSet<Id>>,
}

impl Deferred {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    pub fn contains(&self, id: &Id) -> bool {
        self.ids.as_ref().is_some_and(|ids| ids.contains(id))
    }

    fn takes(&self, op: Spv, operands: &[u32]) -> bool {
        let id_count = match op {
            Spv::CooperativeMatrixLengthKHR => return true,
            Spv::CompositeExtract => 1,
            Spv::CompositeInsert | Spv::VectorShuffle => 2,
            _ => operands.len(),
        };
        operands.iter().take(id_count).any(|id| self.contains(id))
    }
}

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

    /// What the current scalar specialization constant is under the options.
    pub fn specialize(&mut self, default: u64) -> Result<Value> {
        let ty = self.memory_type(self.outcome.ty)?;
        let Some(id) = self.spec_id()? else { return Ok(self.module.splat(ty, default)) };
        let (name, given) =
            (self.name_of(self.outcome.id), self.options.specialization.bits(id, ty)?);
        if given.is_none() && self.leaves_open(id) {
            return Ok(self.module.add_open_constant(id, name, ty, default));
        }
        let value = given.unwrap_or(default);
        self.module.spec_constants.push(SpecConstant::new(id, name, ty, default, value));
        Ok(self.module.splat(ty, value))
    }

    pub fn check_specialization_was_used(&self) -> Result {
        Ok(self.options.specialization.check_ids(&self.module)?)
    }

    /// Runs the operation's own handler, with each instruction that it writes evaluated instead.
    pub fn spec_constant_op(&mut self, operands: &mut Operands<'w>) -> Result {
        let op = self.check_spec_operation(operands.literal()?)?;
        let row = self.row(op as u16)?;
        self.check_opcode(row)?;
        let operands = operands.rest();
        if self.deferred.takes(op, operands) {
            self.deferred.offsets.push(self.origin.word);
            self.deferred.ids.get_or_insert_default().insert(self.outcome.id);
            return self.bind(self.outcome.id, Meaning::Nothing).map(drop);
        }
        self.folding = true;
        self.run_handler(row, operands.into())?;
        self.folding = false;
        if let Repr::One(constant) = self.object(self.outcome.id)?.repr {
            self.note_workgroup_size(constant)?;
            // No valid shader could say it again.
            if !spv2ir_grammar::is_spec_operation(op, self.is_kernel()) {
                self.fix(constant);
            }
        }
        Ok(())
    }

    /// Writes the deferred operations, if the function with these words may use one.
    #[cold]
    pub fn write_deferred(&mut self, function: &[u32]) -> Result {
        if !function.iter().any(|word| self.deferred.contains(word)) {
            return Ok(());
        }
        for place in 0..self.deferred.offsets.len() {
            let mut operands = self.read(self.deferred.offsets[place])?.operands;
            self.charge(operands.len())?;
            let (ty, id) = (self.type_id(operands.id()?)?, operands.id()?);
            self.ids.get_mut(id)?.meaning = Meaning::Undefined;
            self.start_result(id, ty, self.info(ty).value)?;
            self.run_handler(self.row(operands.literal()? as u16)?, operands)?;
        }
        Ok(())
    }

    /// The constant that an open condition chooses between two aggregates, matrices or pointers.
    pub fn select_constant(&mut self, condition: Value, [a, b]: [Value; 2]) -> Result<Value> {
        let ty = self.type_of(a);
        self.charge(1)?;
        if a == b || ty.is_numeric() {
            return if a == b { Ok(a) } else { self.alu(Op::Select, &[condition, a, b], ty) };
        }
        let is_matrix = self.module.types.as_matrix(ty).is_some();
        let Some(count) = self.module.types.child_count(ty).or(is_matrix.then_some(1)) else {
            return Ok(if self.needed_scalar(condition) == Some(0) { b } else { a });
        };
        let mut children = Vec::new();
        for index in 0..count {
            let [Some(a), Some(b)] = [a, b].map(|it| self.module.constant_child(it, index)) else {
                invalid!("a constant lacks a constituent")
            };
            children.push(self.select_constant(condition, [a, b])?);
        }
        let content =
            if is_matrix { Constant::Repeat(children[0]) } else { Constant::Aggregate(&children) };
        Ok(self.module.constant(ty, content))
    }
}
