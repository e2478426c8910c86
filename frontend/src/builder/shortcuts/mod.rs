//! Quick ways through the commonest instructions, in their plainest forms.
//!
//! A shortcut never fails. It either does just what the opcode's handler would, or
//! returns `None` having written nothing, and then the handler runs. So it needs no messages and no
//! decorations, and its state stays in registers. The tests and the fuzz targets translate with and
//! without shortcuts, and require the same result.
//!
//! One thing differs: a shortcut makes only a few values, so it does not check the limit on work. A
//! module that is past that limit may be refused at a later instruction, or just get through.

mod arithmetic;
mod declarations;
mod memory;
mod preamble;

use spv2ir_ir::Name;

use super::prelude::*;
use super::state::ids::Entry;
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

/// The opcodes that have a shortcut are all below this.
const OPCODES: usize = 256;

macro_rules! shortcuts {
    ($($($op:ident)|+ => $method:ident,)*) => {{
        let mut table = [Shortcut { take: None, op: Op::Unreachable }; OPCODES];
        $($(table[Spv::$op as usize].take = Some(|builder, operands, _| builder.$method(operands));)+)*
        table
    }};
}

static BEFORE_FUNCTIONS: [Shortcut; OPCODES] = shortcuts! {
    Capability => quick_capability,
    MemoryModel => quick_memory_model,
    ExecutionMode => quick_execution_mode,
    Source => quick_source,
    Name => quick_name,
    MemberName => quick_member_name,
    Decorate => quick_decorate,
    MemberDecorate => quick_member_decorate,
    TypeVoid => quick_void_type,
    TypeFunction => quick_function_type,
    TypeInt => quick_int_type,
    TypeFloat => quick_float_type,
    TypeVector => quick_vector_type,
    TypePointer => quick_pointer_type,
    Constant => quick_constant,
    ConstantComposite => quick_constant_vector,
    Variable => quick_variable,
};

static IN_BLOCKS: [Shortcut; OPCODES] = arithmetic::with_alu(shortcuts! {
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
});

impl Shortcuts {
    pub fn all() -> Self {
        Self { before_functions: &BEFORE_FUNCTIONS, in_blocks: &IN_BLOCKS }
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

    /// A type, and the IR type of its values.
    #[inline(always)]
    fn known_type(&self, id: Id) -> Option<(TypeId, Option<Type>)> {
        let Meaning::Type(ty, value) = self.ids.dense(id)?.meaning else { return None };
        Some((ty, value))
    }

    #[inline(always)]
    fn is_fresh(&self, id: Id) -> bool {
        let is_blank =
            |entry: &Entry| matches!(entry.meaning, Meaning::Undefined) && entry.notes == 0;
        id != 0 && self.ids.dense(id).is_some_and(is_blank)
    }

    /// The result of an instruction, from its first two operands, and its IR type.
    #[inline(always)]
    fn fresh(&self, ty: Id, id: Id) -> Option<(Fresh, Type)> {
        let (ty, value) = self.known_type(ty)?;
        // With no vector to grow, the simplest shortcuts make no call.
        given(self.is_fresh(id) && self.module.has_room())?;
        Some((Fresh { id, ty }, value?))
    }

    #[inline(always)]
    fn operand(&self, id: Id) -> Option<(Value, TypeId)> {
        self.at_hand(id).map(|plain| (plain.value, plain.ty))
    }

    /// Defines a result as a constant or a variable, and returns its name.
    #[inline(always)]
    fn finish_unnamed(&mut self, result: Fresh, value: Value) -> Option<Name> {
        let meaning = self.plain(result.ty, value);
        let entry = self.ids.dense_mut(result.id)?;
        entry.meaning = meaning;
        Some(entry.name)
    }

    /// Defines a result as a value that is new.
    #[inline(always)]
    fn finish(&mut self, result: Fresh, value: Value) -> Option<()> {
        let name = self.finish_unnamed(result, value)?;
        self.module.set_value_name(value, name);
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
