//! Quick ways through the commonest instructions, in their plainest forms.
//!
//! A shortcut never fails. It either does just what the opcode's handler would, or
//! returns `None` having written nothing, and then the handler runs. So it needs no messages and no
//! decorations, and its state stays in registers. The tests and the fuzz targets translate with and
//! without shortcuts, and require the same result.

mod arithmetic;
mod declarations;
mod memory;

use std::sync::LazyLock;

use super::prelude::*;
use super::type_info::TypeInfo;
use crate::decode::Instruction;

/// Takes all of an instruction's operands, and the ALU op that it is.
type Take = for<'w> fn(&mut Builder<'w>, &'w [u32], Op) -> Option<()>;

#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    take: Option<Take>,
    op: Op,
}

/// The shortcuts by opcode. Any module may use each of these opcodes in any stage.
#[derive(Clone, Copy, Default)]
pub(super) struct Shortcuts {
    pub before_functions: &'static [Shortcut],
    pub in_blocks: &'static [Shortcut],
}

macro_rules! shortcuts {
    ($($($op:ident)|+ => $method:ident,)*) => {
        |opcode: Spv| -> Option<Take> {
            match opcode {
                $($(Spv::$op)|+ => Some(|builder, operands, _| builder.$method(operands)),)*
                _ => None,
            }
        }
    };
}

impl Shortcuts {
    pub fn all() -> Self {
        static ALL: LazyLock<[[Shortcut; 256]; 2]> = LazyLock::new(|| {
            let before_functions = shortcuts! {
                Name => quick_name,
                MemberName => quick_member_name,
                Decorate => quick_decorate,
                MemberDecorate => quick_member_decorate,
                TypeVector => quick_vector_type,
                TypePointer => quick_pointer_type,
                Constant => quick_constant,
                ConstantComposite => quick_constant_vector,
                Variable => quick_variable,
            };
            let in_blocks = shortcuts! {
                Variable => quick_local,
                Load => quick_load,
                Store => quick_store,
                AccessChain | InBoundsAccessChain => quick_access_chain,
                CompositeExtract => quick_extract,
                CompositeConstruct => quick_vector,
                VectorShuffle => quick_swizzle,
                VectorTimesScalar => quick_scale,
                Dot => quick_dot,
                ExtInst => quick_glsl,
                Return => quick_return,
            };
            let other = |take: Option<Take>| Shortcut { take, op: Op::Unreachable };
            [
                std::array::from_fn(|number| {
                    other(Spv::from_u32(number as u32).and_then(before_functions))
                }),
                std::array::from_fn(|number| {
                    let opcode = Spv::from_u32(number as u32);
                    opcode.and_then(arithmetic::direct).unwrap_or(other(opcode.and_then(in_blocks)))
                }),
            ]
        });
        let [before_functions, in_blocks] = &*ALL;
        Self { before_functions, in_blocks }
    }
}

/// Goes on only when the condition holds.
#[inline(always)]
fn given(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// An id that nothing has defined or decorated, and the type that it is to have.
#[derive(Clone, Copy)]
struct Fresh {
    id: Id,
    ty: TypeId,
}

impl<'w> Builder<'w> {
    /// Translates an instruction by its shortcut in a table, if that applies.
    #[inline(always)]
    pub(super) fn take_shortcut(
        &mut self,
        table: &[Shortcut],
        mut instruction: Instruction<'w>,
    ) -> Option<()> {
        let shortcut = table.get(usize::from(instruction.opcode))?;
        (shortcut.take?)(self, instruction.operands.rest(), shortcut.op)
    }

    #[inline(always)]
    fn known_type(&self, id: Id) -> Option<(TypeId, &TypeInfo)> {
        let Meaning::Type(ty) = self.ids.dense(id)?.meaning else { return None };
        Some((ty, self.types.get(ty.0 as usize)?))
    }

    #[inline(always)]
    fn is_fresh(&self, id: Id) -> bool {
        let entry = self.ids.dense(id).filter(|_| id != 0);
        entry.is_some_and(|entry| matches!(entry.meaning, Meaning::Undefined) && entry.notes == 0)
    }

    /// An instruction's result, from its first two operands.
    #[inline(always)]
    fn fresh(&self, ty: Id, id: Id) -> Option<(Fresh, &TypeInfo)> {
        let (ty, info) = self.known_type(ty)?;
        self.is_fresh(id).then_some((Fresh { id, ty }, info))
    }

    /// The value and type of an operand that has no qualifiers, and that is usable as it is.
    #[inline(always)]
    fn operand(&self, id: Id) -> Option<(Value, TypeId)> {
        let Meaning::Object(object) = &self.ids.dense(id)?.meaning else { return None };
        let Repr::One(value) = object.repr else { return None };
        let is_usable = object.is_unqualified()
            && (self.is_at_hand(object) || self.is_within_reach(object, value));
        is_usable.then_some((value, object.ty))
    }

    #[inline(always)]
    fn finish(&mut self, result: Fresh, value: Value) -> Option<()> {
        let entry = self.ids.dense_mut(result.id)?;
        entry.meaning = Meaning::Object(Object::unqualified(result.ty, value, self.body.block));
        let name = entry.name;
        if !name.is_empty() {
            self.name_value(value, name);
        }
        Some(())
    }

    fn quick_return(&mut self, operands: &[u32]) -> Option<()> {
        given(operands.is_empty() && matches!(self.kind(self.body.result), Kind::Void))?;
        self.append_effect(Op::Return, &[], &[]);
        Some(())
    }

    #[inline(always)]
    fn append_plain(&mut self, op: Op, operands: &[Value], attrs: &[Attr], ty: Type) -> Value {
        self.append_value(op, operands, attrs, Flags::empty(), ty)
    }
}
