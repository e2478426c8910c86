//! Array lengths, matrix sizes and workgroup sizes that specialization makes 0, or less.
//!
//! No pipeline may run such a module, but its defaults are often placeholders that the real values
//! replace. The IR has no size of 0, so 1 stands in.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use crate::builder::prelude::*;
use crate::decode::{HEADER_WORDS, instructions};

/// The ids that each specialization constant is made from.
pub type SpecOperands<'w> = HashMap<Id, &'w [Id]>;

fn spec_operands(words: &[u32]) -> SpecOperands<'_> {
    use Spv::*;
    let op = |number: u32| Spv::from_u32(number);
    let all = instructions(words, HEADER_WORDS as u32).map(|(_, instruction)| instruction);
    let constants = all.take_while(|it| !it.is(Function)).filter_map(|mut instruction| {
        let &[_, id, ref rest @ ..] = instruction.operands.rest() else { return None };
        let ids = match (op(instruction.opcode.into())?, rest) {
            (SpecConstant | SpecConstantTrue | SpecConstantFalse, _) => &[],
            (SpecConstantComposite | SpecConstantCompositeReplicateEXT, _) => rest,
            (SpecConstantOp, &[operation, ref operands @ ..]) => match op(operation)? {
                CompositeExtract => operands.get(..1)?,
                CompositeInsert | VectorShuffle => operands.get(..2)?,
                _ => operands,
            },
            _ => return None,
        };
        Some((id, ids))
    });
    constants.collect()
}

impl<'w> Builder<'w> {
    /// None unless `id` is a specialization constant.
    fn spec_operands_of(&self, id: Id) -> Option<&'w [Id]> {
        self.spec_operands.get_or_init(|| spec_operands(self.words)).get(&id).copied()
    }

    /// The SpecIds that a constant depends on.
    fn spec_ids_behind(&mut self, id: Id) -> Result<BTreeSet<u32>> {
        let (mut spec_ids, mut seen, mut pending) = (BTreeSet::new(), HashSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            self.charge(1)?;
            if let Some(operands) = self.spec_operands_of(id).filter(|_| seen.insert(id)) {
                spec_ids.extend(self.spec_id_of(id)?);
                pending.extend(operands);
            }
        }
        Ok(spec_ids)
    }

    /// Whether the unsigned length of the current array, if its top bit is set, comes from a
    /// subtraction that went below 0. In a shader, only a buffer could hold an array that long.
    pub fn has_wrapped(&self, id: Id) -> bool {
        let is_computed = self.spec_operands_of(id).is_some_and(|operands| !operands.is_empty());
        let is_in_buffer = self
            .notes_of(self.outcome.id)
            .any(|note| note.kind == NoteKind::Decoration(spirv::Decoration::ArrayStride));
        is_computed && !is_in_buffer && !self.is_kernel()
    }

    /// Whether 1 may stand in for a constant that is below it, which it does with a warning.
    #[cold]
    pub fn excuse_size(&mut self, id: Id, what: &str, size: i64) -> Result<bool> {
        if self.spec_operands_of(id).is_none() {
            return Ok(false);
        }
        if self.warnings.len() < crate::limits::WARNINGS {
            let spec_ids: Vec<_> = self.spec_ids_behind(id)?.iter().map(u32::to_string).collect();
            let cause = match &spec_ids[..] {
                [] => "and no SpecId can change it".into(),
                [only] => format!("with the present value of SpecId {only}"),
                all => format!("with the present values of SpecIds {}", all.join(", ")),
            };
            self.warn(error!(Invalid, "the {what} %{id} is {size} {cause}, so 1 stands in for it"));
        }
        Ok(true)
    }

    /// A size that the constant `id` gives, or the 1 that stands in for it.
    pub fn size_or_one(&mut self, id: Id, what: &str, size: u32) -> Result<u32> {
        Ok(if size == 0 && self.excuse_size(id, what, 0)? { 1 } else { size })
    }

    /// Three extents as an open workgroup size, if they can be one.
    pub fn open_extents(&self, size: [Value; 3]) -> Option<[Value; 3]> {
        let is_open = |&it: &Value| self.module.as_open(it).is_some();
        let is_positive = |it: &Value| self.module.as_scalar(*it).is_some_and(|bits| bits > 0);
        let suits = |it: &Value| self.type_of(*it) == Type::I32 && (is_open(it) || is_positive(it));
        (size.iter().any(is_open) && size.iter().all(suits)).then_some(size)
    }

    /// The workgroup size that the current instruction's result stands for.
    pub fn workgroup_extents(&mut self, mut size: [u32; 3]) -> Result<[u32; 3]> {
        if size.contains(&0) {
            let whole = self.outcome.id;
            let is_composite = self.read(self.origin.word)?.is(Spv::SpecConstantComposite);
            let parts = self.spec_operands_of(whole).filter(|_| is_composite).unwrap_or_default();
            for (axis, extent) in size.iter_mut().enumerate() {
                *extent = self.size_or_one(
                    *parts.get(axis).unwrap_or(&whole),
                    "workgroup size",
                    *extent,
                )?;
            }
        }
        Ok(size)
    }
}
