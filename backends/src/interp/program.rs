//! The decoded form of a module: flat steps over registers and masks.
//!
//! A jump only *parks* the active lanes in the slot of the place that they go to. Steps run in the
//! order of the text, and the [`Step::Join`] at that place wakes whatever has been parked, which is
//! how lanes reconverge. The only way back is a loop's [`Step::Repeat`].

use std::ops::Range;

use smallvec::SmallVec;
use spv2ir_ir::{EvalMode, Evaluator, Inst, Module, Scalar, Stage, Type, TypeKind, Value};

use super::exec::{Collective, Handler};
use super::interface::Interface;
use super::memory::Pointer;
use crate::dispatch::Launch;

/// A bit for each lane of a subgroup.
pub(super) type Mask = u128;

/// The lanes of a mask, in order.
#[inline]
pub(super) fn lanes_of(mask: Mask) -> impl Iterator<Item = usize> {
    let (mut low, mut high, mut base) = (mask as u64, (mask >> 64) as u64, 0);
    std::iter::from_fn(move || {
        if low == 0 {
            (low, base) = (std::mem::take(&mut high), 64);
        }
        let lane = (low != 0).then(|| base + low.trailing_zeros() as usize);
        low &= low.wrapping_sub(1);
        lane
    })
}

/// The words of a subgroup's register file that hold a value, laid out as [`Evaluator`] wants.
///
/// A step may write anything to the inactive lanes of its result, as they will not read it before
/// they have run that step themselves. What must outlive that goes through a [`Step::Move`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Register {
    pub start: u32,
    pub len: u32,
}

impl Register {
    #[inline]
    pub fn words(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// How a value lies in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub count: u32,
    /// The size of a component.
    pub bytes: u32,
    pub stride: u32,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Bits,
    Bool,
    Pointer,
}

impl Shape {
    /// The shape of a memory type that is no aggregate, when a subgroup has this many lanes.
    pub fn of(module: &Module, ty: Type, lanes: usize) -> Self {
        let numeric = |ty: Type, count: u32, stride: u32| Self {
            count,
            bytes: ty.element().map_or(0, Scalar::bytes),
            stride,
            content: if ty.is_bool() { Content::Bool } else { Content::Bits },
        };
        let stride = module.types.stride(ty);
        match module.types.kind(ty) {
            TypeKind::Numeric(vector) | TypeKind::Strided(vector, _) => {
                numeric(vector, vector.count(), stride)
            }
            TypeKind::CooperativeMatrix(matrix) => {
                let components = u32::from(matrix.rows) * u32::from(matrix.columns);
                numeric(matrix.component, components.div_ceil(lanes as u32), stride)
            }
            _ => {
                let bytes = module.types.size(ty) as u32;
                let content = if ty.is_pointer() { Content::Pointer } else { Content::Bits };
                Self { count: 1, bytes, stride: bytes, content }
            }
        }
    }

    /// The bytes from its first to its last.
    #[inline]
    pub fn span(self) -> u64 {
        u64::from(self.count - 1) * u64::from(self.stride) + u64::from(self.bytes)
    }
}

/// Where lanes wait.
pub(super) type Slot = u32;

pub(super) struct Alu {
    pub evaluator: Evaluator,
    pub operands: SmallVec<[Register; 4]>,
    /// It lies after the operands.
    pub result: Register,
}

/// Adds a scaled index to a pointer.
pub(super) struct Advance {
    pub base: Register,
    pub index: Register,
    pub result: Register,
    pub stride: u32,
    /// The type to widen the index from, with its sign; `I64` for an unsigned one.
    pub signed: Scalar,
    /// The index from which on the result must not be accessed.
    pub bound: Option<u64>,
}

pub(super) struct Switch {
    pub selector: Register,
    /// Sorted by value.
    pub cases: Vec<(u64, Slot)>,
    pub default: Slot,
}

/// The function that reduces a cooperative matrix.
pub(super) struct Reduce {
    pub start: u32,
    pub params: [Register; 2],
    pub result: Register,
    /// Its first word counts the components that each lane has taken in.
    pub progress: Register,
}

pub(super) enum Step {
    Alu(Box<Alu>),
    /// Copies all lanes.
    Copy {
        to: Register,
        from: Register,
    },
    /// Copies the active lanes.
    Move {
        to: Register,
        from: Register,
    },
    /// Adds a constant to a pointer.
    Offset {
        base: Register,
        result: Register,
        bytes: u32,
    },
    Advance(Advance),
    Load {
        pointer: Register,
        result: Register,
        shape: Shape,
    },
    Store {
        pointer: Register,
        value: Register,
        shape: Shape,
    },
    /// Gives a callee its own copy of what a parameter points to.
    CopyArgument {
        to: Register,
        from: Register,
        bytes: u64,
    },
    /// An op that is too rare to decode. `pointer` is its address, where it has one.
    Other {
        handler: Handler,
        pointer: Register,
    },
    /// Stops the subgroup until all of its workgroup are here.
    Collective(Collective),

    /// Parks the lanes in which the condition fails, and goes to `skip` if none are left.
    Branch {
        condition: Register,
        slot: Slot,
        skip: u32,
    },
    /// Parks every lane at its case.
    Switch(Box<Switch>),
    Park(Slot),
    /// Wakes a slot's lanes. If there are none it goes to `skip`, the next join that can have some.
    Join {
        slot: Slot,
        skip: u32,
    },
    /// Goes back to the start of a loop.
    Repeat(u32),
    Call(u32),
    /// Calls a function on the next pair of components, and comes back here until all are combined.
    Reduce(Box<Reduce>),
    Return,

    /// Logs the instruction, or some of the values that it has defined.
    Trace {
        is_heading: bool,
        values: Box<[Value]>,
    },
    CheckUniform(Value),
    CheckAlignment {
        pointer: Register,
        align: u32,
    },
}

pub(super) struct Program<'m> {
    pub module: &'m Module,
    pub launch: Launch<'m>,
    pub groups: [u32; 3],
    pub global_offset: [u64; 3],
    pub mode: EvalMode,
    /// The width of a register: a subgroup's size, unless the workgroup is smaller.
    pub lanes: usize,
    pub steps: Vec<Step>,
    /// The instruction that each step comes from.
    pub insts: Vec<Inst>,
    pub entry: u32,
    /// By [`Value::index`].
    pub registers: Vec<Register>,
    pub register_words: usize,
    /// The rows that hold the same word in all lanes from the start, by where they start.
    pub constants: Vec<(u32, u64)>,
    pub slots: u32,
    /// The built-in inputs that are read from memory.
    pub builtins: Vec<(spv2ir_ir::BuiltIn, Pointer, Shape)>,
    pub interface: Interface,
}

impl Program<'_> {
    #[inline]
    pub fn register(&self, value: Value) -> Register {
        self.registers[value.index()]
    }

    pub fn stage(&self) -> Stage {
        self.launch.entry.stage
    }

    pub fn shape(&self, ty: Type) -> Shape {
        Shape::of(self.module, ty, self.lanes)
    }

    pub fn invocations(&self) -> usize {
        self.launch.invocations() as usize
    }

    pub fn subgroups(&self) -> usize {
        self.invocations().div_ceil(self.lanes)
    }
}
